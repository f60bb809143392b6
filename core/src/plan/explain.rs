//! Puts refusals and risks into words.

use solrcloud_crd::SingleCopyShards;

use super::Rule;
use super::rules::Refusal;
use super::scene::Scene;
use crate::layout::{Copy, CopyState, Layout, ShardView};
use crate::solr::Overseer;
use crate::text::{count, shell_word, some_of};

pub(super) struct Explanation {
    pub rule: Rule,
    pub reason: String,
    /// Waiting will not help.
    pub is_lasting: bool,
}

impl Scene<'_> {
    /// Why the pod cannot go in this scene: the strongest rule, and a lasting cause before a passing one.
    pub fn explain(&self, pod: usize) -> Option<Explanation> {
        let refusal = self.refusals(pod).min_by_key(|refusal| (!self.is_lasting(pod, *refusal), refusal.rule));
        let refusal = refusal.or(self.is_recovering(pod).then_some(Refusal { rule: Rule::LetRecover, shard: None }))?;
        let reason = match refusal.shard {
            Some(shard) => self.shard_reason(pod, refusal.rule, &self.layout.shards[shard]),
            None => self.pod_reason(pod, refusal.rule),
        };
        Some(Explanation { rule: refusal.rule, reason, is_lasting: self.is_lasting(pod, refusal) })
    }

    fn is_lasting(&self, pod: usize, refusal: Refusal) -> bool {
        let shard = refusal.shard.map(|shard| &self.layout.shards[shard]);
        match refusal.rule {
            Rule::KeepData => {
                self.wave.is_empty() && !shard.is_some_and(|shard| self.has_a_peer_to_wait_for(pod, shard))
            }
            Rule::SingleCopy => self.wave.is_empty(),
            Rule::NotLive => self.wave.is_empty() && !self.layout.is_up(pod),
            Rule::UnknownState | Rule::UnknownNode | Rule::NoLeader => true,
            Rule::KeepLeader | Rule::ShardBudget => shard.is_some_and(|shard| self.dead_copy(shard).is_some()),
            Rule::OverseerLast => matches!(self.layout.fleet.overseer, Overseer::Unknown(_)),
            _ => false,
        }
    }

    /// Nobody is asked to give up data while another copy may yet come back.
    fn has_a_peer_to_wait_for(&self, pod: usize, shard: &ShardView) -> bool {
        shard.copies.iter().any(|copy| copy.pod != Some(pod) && copy.can_lead() && !self.state(copy).is_dead())
    }

    /// A copy that nothing is going to bring back. In a saved state, that is any on a node that is not live.
    fn dead_copy<'s>(&self, shard: &'s ShardView<'s>) -> Option<&'s Copy<'s>> {
        let is_abandoned = |pod: usize| !self.layout.fleet.is_live && !self.layout.live[pod] && !self.healed[pod];
        let is_replaced =
            |copy: &Copy| copy.is_moving || copy.pod.is_some_and(|pod| self.pending[pod] || self.down[pod]);
        (shard.copies.iter().filter(|copy| !is_replaced(copy)))
            .find(|copy| self.state(copy).is_dead() || copy.pod.is_some_and(is_abandoned))
    }

    fn pod_reason(&self, pod: usize, rule: Rule) -> String {
        let fleet = self.layout.fleet;
        let name = |pod: usize| fleet.pods[pod].name.as_str();
        match (rule, &fleet.overseer) {
            (Rule::KeepData, _) => format!(
                "its data dies with it, and Solr does not say what it holds; accept the loss with `{} --lose-data`",
                fleet.names.command("rollout consent")
            ),
            (Rule::UnknownState, _) => {
                format!("Solr's state cannot be read: {}", fleet.cluster.as_ref().err().map_or("", String::as_str))
            }
            (Rule::UnknownNode, _) => {
                let unknown = &fleet.pods[self.unknown_pod.unwrap_or(pod)];
                format!("{} is Ready, but Solr has no live node called {}", unknown.name, unknown.node)
            }
            (Rule::NotLive, _) => format!(
                "it runs but does not look healthy, so it may be serving, and too much else is down to risk that; \
                 if it is stuck, run `{} {rule}`",
                fleet.names.command("rollout waive")
            ),
            (Rule::LetRecover, _) => "it is recovering, and there is other work to do first".into(),
            (Rule::OverseerLast, Overseer::Unknown(error)) => format!("the overseer cannot be found: {error}"),
            (Rule::OverseerLast, _) if self.overseer != Some(pod) => "the overseer is restarting, alone".into(),
            (Rule::OverseerLast, _) => match self.before_overseer(pod) {
                Some(other) if !self.pending[other] && !self.down[other] => {
                    format!("it is the overseer, which goes last and alone, once {} is live", name(other))
                }
                _ => "it is the overseer, which goes last and alone".into(),
            },
            _ => {
                let down = (0..fleet.pods.len()).filter(|&other| self.unavailable[other]).map(name);
                format!("the budget of {} is spent on {}", count(self.pod_limit(), "pod"), some_of(down))
            }
        }
    }

    fn shard_reason(&self, pod: usize, rule: Rule, view: &ShardView) -> String {
        let (layout, shard) = (self.layout, view.shard);
        let names = &layout.fleet.names;
        let other = |wanted: fn(CopyState) -> bool| {
            let copy = view.copies.iter().find(|copy| copy.pod != Some(pod) && wanted(self.state(copy)));
            copy.map_or_else(String::new, |copy| {
                let is_restarting = copy.pod.is_some_and(|pod| self.down[pod]);
                let state = match () {
                    () if is_restarting => "restarting",
                    () if copy.is_behind => "active, but must recover missed writes",
                    () => copy.state.describe(),
                };
                format!("the copy on {} is {state}", layout.place_of(copy))
            })
        };
        let missing = match self.dead_copy(view) {
            Some(dead) => dead_replica(layout, view, dead),
            None => other(|state| state != CopyState::Serving),
        };
        match rule {
            Rule::KeepData if self.has_a_peer_to_wait_for(pod, view) => {
                format!("its copy of {shard} dies with it, and {missing}")
            }
            Rule::KeepData => format!(
                "{shard} would be lost with this pod's ephemeral storage, and no other pod can take it; \
                 add a pod, or accept the loss with `{} --lose-data`",
                names.command("rollout consent")
            ),
            Rule::Moving => format!("a copy of {shard} is being moved to or from it"),
            Rule::SingleCopy if layout.fleet.policy.single_copy == SingleCopyShards::Move => {
                format!("{shard} can be led only from this pod, and no other pod can take it; add a pod")
            }
            Rule::SingleCopy => format!(
                "{shard} can be led only from this pod, and singleCopyShards is Block; add a replica, or run `{} {rule}`",
                names.command("rollout waive")
            ),
            Rule::ShardBusy => format!("{shard} is being split or restored"),
            Rule::NoLeader => format!("{shard} has no leader"),
            Rule::RecoverySource => {
                format!("it leads {shard}, and {} from it", other(|state| state == CopyState::Recovering))
            }
            Rule::KeepLeader => format!("it has the last active copy of {shard} that can lead: {missing}"),
            _ => {
                let limit = layout.fleet.policy.copies.of(view.copies.len());
                format!("{shard} may lack {} at a time, and {missing}", count(limit, "copy"))
            }
        }
    }
}

/// Names a dead replica, and the command that mends it.
pub fn dead_replica(layout: &Layout, view: &ShardView, dead: &Copy) -> String {
    let names = &layout.fleet.names;
    let is_ours = dead.pod.is_some() || names.ordinal_of_node(&dead.replica.node).is_some();
    let node = if is_ours { String::new() } else { format!(" --node {}", shell_word(&dead.replica.node)) };
    let state = if dead.state == CopyState::Down { CopyState::Vanished } else { dead.state };
    format!(
        "replica {} of {} ({}) is {}; rebuild it with `{}{node}`",
        dead.replica.name,
        view.shard,
        layout.place_of(dead),
        state.describe(),
        names.command("repair")
    )
}

/// The outages that no order of restarts can avoid.
pub fn warnings(layout: &Layout, pod: usize) -> Vec<String> {
    let member = &layout.fleet.pods[pod];
    let shards = layout.shards_on[pod].iter().map(|&shard| &layout.shards[shard]);
    let warning = |view: &ShardView| {
        let has_room = || (0..layout.live.len()).any(|other| layout.is_up(other) && !view.is_on(other));
        let has_readers = view.copies.iter().any(|copy| copy.pod != Some(pod) && copy.state == CopyState::Serving);
        let fate = match () {
            () if layout.must_evacuate(pod, view) && has_room() => return None,
            () if !member.data_persists => "lose its data when",
            () if has_readers => "be read-only while",
            () => "be offline while",
        };
        Some(format!("{} will {fate} {} restarts: no other pod has a copy that can lead", view.shard, member.name))
    };
    shards.filter(|view| view.is_searched() && view.can_lead_only_on(pod)).filter_map(warning).collect()
}
