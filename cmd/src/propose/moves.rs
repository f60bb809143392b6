//! Evicting, rebalancing and repairing: one mover, asked for three things.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use bytesize::ByteSize;
use kube::ResourceExt;
use solrcloud_core::apache;
use solrcloud_core::fleet::{Drain, Fleet, NoRoom};
use solrcloud_core::handoff::{HandOff, balance_leaders, plan_hand_offs};
use solrcloud_core::layout::{Layout, ShardView};
use solrcloud_core::mover::{Moves, Purpose, is_beyond_repair, may_rebalance, plan_moves};
use solrcloud_core::request::Ask;
use solrcloud_core::text::{count, shell_word, some_of};

use super::{Proposal, Withdrawal, Write, find_pod, needs_our_controller};
use crate::cluster::Cloud;
use crate::output::{paragraphs, table};
use crate::picture::Picture;

pub enum Wish {
    Evict { pods: Vec<usize>, to: Option<String>, no_room: NoRoom },
    Rebalance,
    Repair { nodes: BTreeSet<String> },
}

impl Wish {
    pub fn evict(picture: &Picture, pods: &[String], to: Option<&str>, no_room: NoRoom) -> Result<Self> {
        let pods = pods.iter().map(|pod| find_pod(picture, pod)).collect::<Result<BTreeSet<_>>>()?;
        let to = to.map(|to| find_pod(picture, to)).transpose()?;
        ensure!(to.is_none_or(|to| !pods.contains(&to)), "--to names a pod that is being evicted");
        let layout = Layout::of(picture.fleet());
        if let Some(&unknown) = pods.iter().find(|&&pod| layout.is_unknown(pod)) {
            bail!(
                "Solr has no node called {}, so what {} holds is unknown",
                picture.pods[unknown].node,
                picture.pods[unknown].name
            );
        }
        Ok(Self::Evict { pods: pods.into_iter().collect(), to: to.map(|to| picture.pods[to].name.clone()), no_room })
    }

    /// Also returns what is dead and will be left so, each with the reason.
    pub fn repair(picture: &Picture, named: &[String]) -> (Self, Vec<String>) {
        let (layout, names) = (Layout::of(picture.fleet()), picture.snapshot.names());
        let (mut nodes, mut left) = (BTreeSet::new(), Vec::new());
        for (view, copy) in layout.searched().flat_map(|view| view.copies.iter().map(move |copy| (view, copy))) {
            let (node, replica) = (&copy.replica.node, &copy.replica.name);
            let is_ours = copy.pod.is_some() || names.ordinal_of_node(node).is_some() || named.contains(node);
            match () {
                () if !copy.state.is_dead() => {}
                () if is_beyond_repair(view) => left.push(format!(
                    "{} cannot be rebuilt: {replica} is {}, and no other copy has its data; restore a backup, or bring its disk back",
                    view.shard, copy.state.describe()
                )),
                () if !view.has_leader() => left.push(format!("{} has no leader to rebuild {replica} from", view.shard)),
                () if !is_ours => left.push(format!(
                    "{replica} of {} is on another cloud's node, which may return; if it will not, add --node {}",
                    view.shard, shell_word(node)
                )),
                () => drop(nodes.insert(node.clone())),
            }
        }
        (Self::Repair { nodes }, left)
    }

    /// The fleet as it is once the wish has been taken up.
    pub fn granted(&self, fleet: &Fleet) -> Fleet {
        let mut fleet = fleet.clone();
        match self {
            Self::Evict { pods, to, no_room } => {
                for (_, member) in fleet.pods.iter_mut().enumerate().filter(|(index, _)| pods.contains(index)) {
                    member.drain = Some(Drain::Evict { to: to.clone(), no_room: *no_room });
                }
            }
            Self::Rebalance => fleet.rebalance = true,
            Self::Repair { nodes } => fleet.repair.extend(nodes.iter().cloned()),
        }
        fleet
    }

    /// The moves that are still to make for it.
    pub fn moves(&self, layout: &Layout) -> Moves {
        let is_for_it = |purpose, source: Option<usize>| match self {
            Self::Evict { pods, .. } => source.is_some_and(|source| pods.contains(&source)),
            Self::Rebalance => purpose == Purpose::Rebalance,
            Self::Repair { .. } => purpose == Purpose::Repair,
        };
        let mut all = plan_moves(layout);
        all.moves.retain(|planned| is_for_it(planned.purpose, planned.source_pod));
        all.stuck.retain(|stuck| is_for_it(stuck.purpose, stuck.source_pod));
        all
    }

    /// The changes of leader that come first, or that are all there is to do.
    fn hand_offs(&self, picture: &Picture, layout: &Layout, left: &Moves) -> Vec<HandOff> {
        let balances = picture.snapshot.spec().update_strategy.managed.balance_leaders != Some(false);
        match self {
            _ if picture.snapshot.is_run_by_apache() => Vec::new(),
            Self::Rebalance if balances && left.moves.is_empty() => balance_leaders(layout),
            _ => plan_hand_offs(layout, left, &[]),
        }
    }

    /// Whether this reading of Solr shows it fulfilled.
    pub fn is_fulfilled(&self, layout: &Layout, left: &Moves) -> bool {
        let is_empty =
            |&pod: &usize| pod >= layout.live.len() || (layout.shards_on[pod].is_empty() && !layout.is_unknown(pod));
        layout.fleet.whole_state().is_ok()
            && left.moves.is_empty()
            && left.stuck.is_empty()
            && !layout.searched().any(ShardView::is_electing)
            && match self {
                Self::Evict { pods, .. } => pods.iter().all(is_empty),
                Self::Rebalance => may_rebalance(layout),
                Self::Repair { nodes } => {
                    let mut dead =
                        layout.searched().filter(|view| !is_beyond_repair(view)).flat_map(|view| &view.copies);
                    !dead.any(|copy| copy.state.is_dead() && nodes.contains(&copy.replica.node))
                }
            }
    }

    pub fn outcome(&self, picture: &Picture) -> String {
        let names = picture.snapshot.names();
        match self {
            Self::Evict { pods, .. } => {
                format!("No replica is on {}.", some_of(pods.iter().map(|pod| names.part(pod))))
            }
            Self::Rebalance => format!("The replicas of {} are even.", names.cloud),
            Self::Repair { .. } => format!("No replica of {} is left to rebuild.", names.cloud),
        }
    }

    fn write(&self, picture: &Picture) -> Write {
        let found = picture.snapshot.solr_pods();
        match self {
            _ if picture.snapshot.is_run_by_apache() => Write::Foreground,
            Self::Evict { pods, to, no_room } => {
                let pods = || pods.iter().filter_map(|pod| found.get(pod));
                let add = pods().map(|pod| Ask::Evict {
                    pod: pod.name_any(),
                    uid: pod.uid().unwrap_or_default(),
                    to: to.clone(),
                    no_room: *no_room,
                });
                Write::Requests {
                    add: add.collect(),
                    withdraw: Withdrawal::Evictions(pods().map(|pod| pod.name_any()).collect()),
                }
            }
            Self::Rebalance => Write::ask(Ask::Rebalance),
            Self::Repair { nodes } => Write::ask(Ask::Repair { nodes: nodes.iter().cloned().collect() }),
        }
    }
}

pub fn refuse_under_lock(picture: &Picture) -> Result<()> {
    match picture.snapshot.stateful_set().and_then(apache::operation).filter(|_| picture.snapshot.is_run_by_apache()) {
        Some(operation) => bail!("{operation}; no replica is moved while it holds its lock. Run this again afterwards"),
        None => Ok(()),
    }
}

pub async fn propose(cloud: &Cloud, picture: &Picture, wish: &Wish) -> Result<Proposal> {
    refuse_under_lock(picture)?;
    if let Err(error) = picture.fleet().whole_state() {
        bail!("no replica is moved while Solr's state cannot be read: {error}");
    }
    let fleet = wish.granted(picture.fleet());
    let (left, is_fulfilled, hand_offs) = {
        let layout = Layout::of(&fleet);
        let left = wish.moves(&layout);
        let is_fulfilled = wish.is_fulfilled(&layout, &left);
        let hand_offs = wish.hand_offs(picture, &layout, &left);
        (left, is_fulfilled, hand_offs)
    };
    let hopeless: Vec<_> =
        left.stuck.iter().filter(|stuck| stuck.cannot_proceed).map(|stuck| stuck.reason.as_str()).collect();
    if !hopeless.is_empty() {
        let way_out = if matches!(wish, Wish::Evict { .. }) {
            "\nAdd a pod, or say what to do with --if-no-room stack|drop."
        } else {
            ""
        };
        bail!(
            "{} cannot move, so none is moved:\n  {}{way_out}",
            count(hopeless.len(), "replica"),
            hopeless[..hopeless.len().min(10)].join("\n  ")
        );
    }
    match wish {
        // An empty pod is still marked, so that it stays empty.
        Wish::Evict { .. } => {}
        Wish::Rebalance if is_fulfilled && !hand_offs.is_empty() => {}
        _ if is_fulfilled => return Ok(Proposal::nothing(wish.outcome(picture))),
        Wish::Rebalance if left.moves.is_empty() => {
            bail!("replicas are evened out only while every pod is up and nothing else is under way")
        }
        _ => {}
    }

    let sizes =
        cloud.core_sizes(&picture.snapshot, &left.moves.iter().map(|planned| planned.from.clone()).collect()).await;
    let rows = left.moves.iter().map(|planned| {
        let size = sizes.get(&planned.core).map_or("?".into(), |bytes| ByteSize(*bytes).to_string());
        [
            planned.shard_name(),
            planned.kind.as_str().into(),
            planned.from.clone(),
            planned.to.clone().unwrap_or("(dropped)".into()),
            size,
        ]
    });
    let waiting = left.stuck.iter().map(|stuck| format!("Waits: {}", stuck.reason));
    let is_repair = matches!(wish, Wish::Repair { .. });
    let paused = (picture.snapshot.is_paused() && !is_repair)
        .then(|| "Warning: the cloud is paused, and moves start only after `rollout resume`.".into());
    let dropped = left.moves.iter().filter(|planned| planned.to.is_none()).count();
    let (question, done) =
        summary(if is_repair { "Rebuild" } else { "Move" }, left.moves.len() + left.stuck.len() - dropped, dropped);
    let leaders = count(hand_offs.len(), "leader");
    let (question, done) = match question {
        None if !hand_offs.is_empty() => (Some(format!("Hand over {leaders}?")), format!("{leaders} to hand over.")),
        question => (question, done),
    };
    let hand_offs = hand_offs
        .iter()
        .filter_map(|it| Some([it.shard_name(), it.leader.place.clone(), it.followers.first()?.place.clone()]));
    Ok(Proposal {
        preview: paragraphs([
            table(&["SHARD", "LEADER NOW", "NEW LEADER"], hand_offs),
            table(&["SHARD", "TYPE", "FROM", "TO", "SIZE"], rows),
            waiting.chain(paused).collect(),
        ]),
        question,
        write: wish.write(picture),
        done,
    })
}

/// The question, if there is anything to ask, and what to say once the answer is yes.
fn summary(verb: &str, moved: usize, dropped: usize) -> (Option<String>, String) {
    let (copies, lower) = (count(moved, "replica"), verb.to_lowercase());
    match (moved, count(dropped, "replica")) {
        _ if dropped == 0 => ((moved > 0).then(|| format!("{verb} {copies}?")), format!("{copies} to {lower}.")),
        (0, gone) => (Some(format!("Delete {gone}, with no new copy?")), format!("{gone} to delete.")),
        (_, gone) => (
            Some(format!("{verb} {copies}, and delete {gone} with no new copy?")),
            format!("{copies} to {lower}, and {gone} to delete."),
        ),
    }
}

pub fn release(picture: &Picture, pods: &[String]) -> Result<Proposal> {
    needs_our_controller(&picture.snapshot, "cancelling an eviction")?;
    let pods = pods.iter().map(|pod| find_pod(picture, pod)).collect::<Result<Vec<_>>>()?;
    let evicted = pods
        .into_iter()
        .map(|pod| &picture.fleet().pods[pod])
        .filter(|pod| matches!(pod.drain, Some(Drain::Evict { .. })));
    let pods: Vec<String> = evicted.map(|pod| pod.name.clone()).collect();
    if pods.is_empty() {
        return Ok(Proposal::nothing("No such eviction is in force."));
    }
    let done = format!(
        "{} may take replicas again; `{}` fills it.",
        some_of(&pods),
        picture.snapshot.names().command("rebalance")
    );
    Ok(Proposal {
        write: Write::Requests { add: Vec::new(), withdraw: Withdrawal::Evictions(pods) },
        ..Proposal::nothing(done)
    })
}

#[cfg(test)]
mod tests {
    use super::summary;

    #[test]
    fn a_dropped_copy_is_never_called_a_move() {
        assert_eq!(summary("Move", 0, 2).0.unwrap(), "Delete 2 replicas, with no new copy?");
        assert_eq!(summary("Move", 1, 1).1, "1 replica to move, and 1 replica to delete.");
        assert_eq!(summary("Move", 0, 0), (None, "0 replicas to move.".into()));
    }
}
