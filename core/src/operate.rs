//! Turns the plan, the moves and the wanted size into the next steps, so that none works against another.

use std::collections::HashSet;

use jiff::SignedDuration;

use crate::fleet::{Fleet, Hold, Process};
use crate::handoff::{self, Cause, HandOff, balance_leaders, plan_hand_offs};
use crate::layout::{CopyState, Layout, ShardView};
use crate::mover::{Move, Moves, Purpose, Stage, Stranded, may_rebalance, plan_moves};
use crate::plan::{Phase, Plan, Rule, plan_around};
use crate::text::{count, some_of};

/// How long a pod is out of the common Service before it is deleted. Its preStop hook waits some more.
const DRAIN: SignedDuration = SignedDuration::from_secs(1);

#[derive(Clone, Debug, PartialEq)]
pub enum PodStep {
    Leave(usize),
    /// The rules no longer allow it, or it no longer needs to restart.
    Return(usize),
    Delete(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SolrStep {
    Add(Move),
    Remove(Move),
    /// Gives an empty replica to a shard whose data the user agreed to lose.
    Refill {
        collection: String,
        shard: String,
        node: String,
    },
}

impl SolrStep {
    /// A reason and a sentence for the step, once it is done.
    pub fn describe(&self) -> (&'static str, String) {
        match self {
            Self::Add(planned) => ("ReplicaCopying", format!("copying {}", planned.describe())),
            Self::Remove(planned) if planned.stage != Stage::Finishing => {
                ("MoveUndone", format!("gave up copying {}", planned.describe()))
            }
            Self::Remove(planned) if planned.to.is_none() => {
                ("ReplicaDropped", format!("dropped {}", planned.describe()))
            }
            Self::Remove(planned) if planned.purpose == Purpose::Repair => {
                ("ReplicaRebuilt", format!("rebuilt {}", planned.describe()))
            }
            Self::Remove(planned) => ("ReplicaMoved", format!("moved {}", planned.describe())),
            Self::Refill { collection, shard, .. } => {
                ("ShardRecreated", format!("gave {collection}/{shard} an empty replica"))
            }
        }
    }

    pub fn key(&self) -> String {
        match self {
            Self::Add(planned) | Self::Remove(planned) => planned.key(),
            Self::Refill { collection, shard, .. } => format!("refill {collection}/{shard}"),
        }
    }
}

/// Why the work cannot go on without help.
#[derive(Clone, Debug, PartialEq)]
pub struct Stall {
    pub reason: &'static str,
    pub message: String,
    /// Whether the cause often clears by itself within seconds, and so is reported only once it has lasted.
    pub may_pass: bool,
}

impl Stall {
    pub fn new(reason: &'static str, message: impl Into<String>) -> Self {
        Self { reason, message: message.into(), may_pass: false }
    }

    pub fn unless_it_passes(reason: &'static str, message: impl Into<String>) -> Self {
        Self { may_pass: true, ..Self::new(reason, message) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Operation {
    pub plan: Plan,
    pub moves: Moves,
    pub pod_steps: Vec<PodStep>,
    pub solr_steps: Vec<SolrStep>,
    /// Every change of leader that is called for.
    pub hand_offs: Vec<HandOff>,
    /// Those of them to make now, before the Solr steps.
    pub hand_off_steps: Vec<HandOff>,
    /// Whether no leader is left to move for the sake of balance.
    pub leaders_are_even: bool,
    /// The size that the StatefulSet may have now.
    pub size: usize,
    /// Whether replicas are as even as they can be made.
    pub is_even: bool,
    pub stall: Option<Stall>,
}

pub fn operate(layout: &Layout) -> Operation {
    let fleet = layout.fleet;
    let moves = plan_moves(layout);
    let mut plan = plan_around(layout, &moves.evacuating());
    let is_failing = |planned: &Move| fleet.failures.get(&planned.key()).is_some_and(|failure| failure.is_lasting());
    let goes_first = moves.moves.iter().find(|planned| planned.purpose != Purpose::Restart && !is_failing(planned));
    if let (None, Some(planned)) = (&plan.hold, goes_first) {
        plan.hold = Some(Hold::new(Rule::Moving, format!("replicas are moving first: {}", planned.describe())));
    }

    let leaving: Vec<usize> = plan.under_way().filter(|it| it.phase == Phase::Leaving).map(|it| it.pod).collect();
    let mut hand_offs = plan_hand_offs(layout, &moves, &leaving);
    let is_even = may_rebalance(layout) && moves.moves.is_empty();
    let is_calm =
        is_even && plan.waves.is_empty() && hand_offs.is_empty() && !layout.searched().any(ShardView::is_electing);
    if fleet.balances_leaders && is_calm {
        hand_offs = balance_leaders(layout);
    }
    let leaders_are_even = is_calm && hand_offs.is_empty();
    note_hand_offs(&mut plan, layout, &hand_offs);

    let pod_steps = pod_steps(fleet, &plan);
    let hand_off_steps = hand_off_steps(layout, &hand_offs, &pod_steps);
    let solr_steps = solr_steps(layout, &moves, &pod_steps);
    let (size, cannot_shrink) = size(layout);
    let stall = hand_off_stall(layout, &plan, &hand_offs).or_else(|| stall(layout, &plan, &moves)).or(cannot_shrink);
    Operation { plan, moves, pod_steps, solr_steps, hand_offs, hand_off_steps, leaders_are_even, size, is_even, stall }
}

/// A shard of this pod that is between two leaders.
fn election_on<'a>(layout: &'a Layout, pod: usize) -> Option<&'a ShardView<'a>> {
    let is_waived = layout.fleet.policy.waived == Some(Rule::NoLeader);
    let mut up = layout.counted_copies_on(pod).filter(|(_, copy)| copy.state.is_up() && !is_waived);
    up.find(|(view, _)| view.is_electing()).map(|(view, _)| view)
}

/// A pod that has left the Service is not deleted while it leads, nor before its shards have their new leaders.
fn note_hand_offs(plan: &mut Plan, layout: &Layout, hand_offs: &[HandOff]) {
    let first = plan.waves.iter_mut().take(1).flat_map(|wave| &mut wave.pods);
    for planned in first.filter(|planned| planned.phase == Phase::Leaving) {
        let own = hand_offs.iter().filter(|hand_off| hand_off.leader_pod == planned.pod);
        let own = some_of(own.filter_map(|it| Some(format!("{} to {}", it.shard_name(), it.followers.first()?.place))));
        let election = election_on(layout, planned.pod).map(|view| format!("{} is electing a leader", view.shard));
        if let Some(reason) = Some(own).filter(|own| !own.is_empty()).or(election) {
            (planned.phase, planned.reason) = (Phase::HandingOver, reason);
        }
    }
}

fn hand_off_steps(layout: &Layout, hand_offs: &[HandOff], pod_steps: &[PodStep]) -> Vec<HandOff> {
    let fleet = layout.fleet;
    // A stopping pod must finish its clients' last writes, so nothing that can wait pauses them.
    let is_stopping = |pod: usize| fleet.pods[pod].is_stopping && layout.live[pod];
    let has_last_writes =
        (0..fleet.pods.len()).any(|pod| is_stopping(pod) || pod_steps.contains(&PodStep::Delete(pod)));
    let is_due = |hand_off: &&HandOff| match hand_off.cause {
        Cause::Unfinished => true,
        _ if fleet.failures.get(&hand_off.key()).is_some_and(|failure| failure.is_backing_off(fleet.now)) => false,
        Cause::PodStopping => true,
        Cause::Balance if fleet.is_paused() => false,
        _ => !has_last_writes,
    };
    let mut due: Vec<HandOff> = hand_offs.iter().filter(is_due).cloned().collect();
    // A stopping pod will not wait for a second round, and the balance has its own limit.
    let mut room = handoff::MOST_AT_ONCE;
    due.retain(|hand_off| {
        let is_counted = !matches!(hand_off.cause, Cause::Unfinished | Cause::PodStopping | Cause::Balance);
        !is_counted || room.checked_sub(1).inspect(|left| room = *left).is_some()
    });
    due
}

fn hand_off_stall(layout: &Layout, plan: &Plan, hand_offs: &[HandOff]) -> Option<Stall> {
    let fleet = layout.fleet;
    let failing = hand_offs.iter().filter(|hand_off| hand_off.is_required).find_map(|hand_off| {
        let error = &fleet.failures.get(&hand_off.key()).filter(|failure| failure.is_lasting())?.error;
        let way_out = match hand_off.cause {
            Cause::Unfinished => {
                format!("The shard has no leader until {} answers or is deleted", hand_off.leader.place)
            }
            _ => format!(
                "The leader stays, because deleting it can lose acknowledged writes. Fix the cause, or stop all writes \
                 and run `{} {}`",
                fleet.names.command("rollout waive"),
                Rule::HandOff
            ),
        };
        Some(Stall::new("HandOffFailed", format!("cannot hand {}: {error}. {way_out}", hand_off.describe())))
    });
    failing.or_else(|| {
        let (pod, view) = plan
            .under_way()
            .find_map(|it| Some((&it.name, election_on(layout, it.pod).filter(|_| it.phase == Phase::HandingOver)?)))?;
        Some(Stall::unless_it_passes("ShardHasNoLeader", format!("{pod} cannot restart: {} has no leader", view.shard)))
    })
}

fn pod_steps(fleet: &Fleet, plan: &Plan) -> Vec<PodStep> {
    let first = plan.waves.first().map_or(&[][..], |wave| &wave.pods);
    let step = |pod: usize| {
        let member = &fleet.pods[pod];
        let phase = first.iter().find(|planned| planned.pod == pod).map(|planned| planned.phase);
        let is_idle =
            member.process == Process::NeverRan || (member.process == Process::Stopped && member.data_persists);
        // What holds back serving pods for the cloud's sake must not hold back mending a broken one.
        let is_held = plan
            .hold
            .as_ref()
            .is_some_and(|hold| !is_idle || !matches!(hold.rule, Rule::Moving | Rule::Settle | Rule::Zookeeper));
        match (phase, member.leaving_since) {
            (Some(Phase::Leaving), Some(since)) => {
                (is_idle || fleet.now.duration_since(since).abs() >= DRAIN).then_some(PodStep::Delete(pod))
            }
            (Some(Phase::Moving | Phase::HandingOver), _) => None,
            (_, Some(_)) => (member.process != Process::Gone).then_some(PodStep::Return(pod)),
            (Some(Phase::Next), None) if !is_held => {
                Some(if is_idle { PodStep::Delete(pod) } else { PodStep::Leave(pod) })
            }
            _ => None,
        }
    };
    (0..fleet.pods.len()).filter_map(step).collect()
}

fn solr_steps(layout: &Layout, moves: &Moves, pod_steps: &[PodStep]) -> Vec<SolrStep> {
    let fleet = layout.fleet;
    let is_going = |pod: usize| pod_steps.contains(&PodStep::Leave(pod)) || pod_steps.contains(&PodStep::Delete(pod));
    let is_due = |key: String| !fleet.failures.get(&key).is_some_and(|failure| failure.is_backing_off(fleet.now));
    // A pod that is about to be deleted was judged by the copies that there are now.
    let may_remove = !pod_steps.iter().any(|step| matches!(step, PodStep::Delete(_)));
    let mut free = fleet.policy.concurrent_moves;
    let mut busy_shards = HashSet::new();
    let mut steps = Vec::new();
    for planned in &moves.moves {
        let is_first_of_shard = busy_shards.insert((&planned.collection, &planned.shard));
        let is_held = planned.is_unstarted() && fleet.holds_back(planned.purpose);
        match planned.stage {
            Stage::Queued => {
                let may_start = is_first_of_shard && free > 0 && !is_held;
                if may_start && is_due(planned.key()) && !planned.target_pod.is_some_and(is_going) {
                    free -= 1;
                    steps.push(SolrStep::Add(planned.clone()));
                }
            }
            Stage::Copying => free = free.saturating_sub(1),
            Stage::Finishing | Stage::Undoing(_) => {
                let shard_is_touched = steps
                    .iter()
                    .any(|step| matches!(step, SolrStep::Remove(other) if other.shard_name() == planned.shard_name()));
                free = free.saturating_sub(1);
                let is_free = !shard_is_touched && !planned.awaits_hand_off(layout);
                if may_remove && !is_held && is_free && is_due(planned.key()) {
                    steps.push(SolrStep::Remove(planned.clone()));
                }
            }
        }
    }
    let home = (0..fleet.pods.len()).find(|&pod| layout.is_up(pod) && fleet.pods[pod].restart.is_none());
    if let Some(pod) = home.filter(|_| fleet.policy.lose_data) {
        let emptied = layout.searched().filter(|view| view.copies.is_empty()).map(|view| SolrStep::Refill {
            collection: view.shard.collection.clone(),
            shard: view.shard.name.clone(),
            node: fleet.pods[pod].node.clone(),
        });
        steps.extend(emptied.filter(|step| is_due(step.key())));
    }
    steps
}

/// Up is at once. Down waits until every departing pod is known to be empty.
fn size(layout: &Layout) -> (usize, Option<Stall>) {
    let fleet = layout.fleet;
    let scaling = fleet.scaling;
    let departing = || scaling.target..scaling.size.min(fleet.pods.len());
    let keeps_data = departing().all(|pod| fleet.pods[pod].data_persists);
    let never_ran = departing().all(|pod| matches!(fleet.pods[pod].process, Process::NeverRan | Process::Gone));
    let is_stop = scaling.target == 0 && (keeps_data || fleet.policy.lose_data);
    let skips_vacating = !scaling.vacate && scaling.target > 0;
    if scaling.target >= scaling.size || skips_vacating || is_stop || (never_ran && scaling.never_held_data) {
        return (scaling.target, None);
    }
    let name = |pod: usize| &fleet.pods[pod].name;
    let holds_data =
        |&pod: &usize| layout.copies_on(pod).any(|(_, copy)| scaling.target > 0 || copy.state != CopyState::Lost);
    let stall = if let Err(error) = &fleet.cluster {
        Some(Stall::unless_it_passes("SolrUnreachable", format!("the scale-down needs Solr's state: {error}")))
    } else if let Some(unknown) = unknown_node(layout, departing()) {
        Some(unknown)
    } else if !departing().any(|pod| holds_data(&pod)) {
        return (scaling.target, None);
    } else {
        (scaling.target == 0).then(|| {
            let consent = fleet.names.command("rollout consent");
            let pods = some_of(departing().filter(holds_data).map(name));
            let message = format!(
                "scaling to zero would lose the ephemeral data of {pods}; accept that with `{consent} --lose-data`"
            );
            Stall::new("DataWouldBeLost", message)
        })
    };
    (scaling.size, stall)
}

fn unknown_node(layout: &Layout, mut among: std::ops::Range<usize>) -> Option<Stall> {
    let name = &layout.fleet.pods[among.find(|&pod| layout.is_unknown(pod))?].name;
    Some(Stall::unless_it_passes("UnknownNode", format!("{name} is Ready, but Solr does not know it")))
}

fn stall(layout: &Layout, plan: &Plan, moves: &Moves) -> Option<Stall> {
    let fleet = layout.fleet;
    for planned in &moves.moves {
        if let Some(failure) = fleet.failures.get(&planned.key()).filter(|failure| failure.is_lasting()) {
            return Some(Stall::new(
                "MoveFailed",
                format!("moving {} keeps failing: {}", planned.describe(), failure.error),
            ));
        }
    }
    let is_replaced = |pod: usize| plan.pods().any(|planned| planned.pod == pod) || fleet.is_departing(pod);
    let mut faulty = fleet.pods.iter().enumerate().filter(|(pod, _)| !is_replaced(*pod));
    if let Some((name, fault)) = faulty.find_map(|(_, member)| Some((&member.name, member.fault.as_ref()?))) {
        return Some(Stall::new("PodFailing", format!("{name}: {fault}")));
    }
    if let Some((planned, why)) = moves.moves.iter().find_map(|planned| Some((planned, planned.stranded?))) {
        let (reason, cause) = match why {
            Stranded::NoLeader => ("ShardHasNoLeader", "the shard has no leader to copy from".into()),
            Stranded::DeadCopy => {
                ("DeadReplica", format!("the new copy is dead; see `{}`", fleet.names.command("repair")))
            }
        };
        return Some(Stall::unless_it_passes(reason, format!("moving {} cannot finish: {cause}", planned.describe())));
    }
    let hopeless: Vec<_> = moves.stuck.iter().filter(|s| s.cannot_proceed && s.purpose != Purpose::Restart).collect();
    if let Some(stuck) = hopeless.first() {
        return Some(Stall::new(
            "CannotMove",
            format!("{} cannot move; {}", count(hopeless.len(), "replica"), stuck.reason),
        ));
    }
    // A pod that is still starting has nothing to say yet. One that is Ready should have.
    if let (Err(error), true) = (&fleet.cluster, fleet.pods.iter().any(|pod| pod.ready || pod.drain.is_some())) {
        return Some(Stall::unless_it_passes("SolrUnreachable", format!("Solr's state cannot be read: {error}")));
    }
    // Leaders are evened out only once every pod is up, which an unknown one never is.
    let awaits_balance = fleet.balances_leaders && plan.waves.is_empty() && plan.blocked.is_empty();
    if let Some(unknown) =
        unknown_node(layout, 0..fleet.pods.len()).filter(|_| !moves.stuck.is_empty() || awaits_balance)
    {
        return Some(unknown);
    }

    let is_idle = plan.waves.is_empty() && moves.moves.is_empty();
    let is_users_choice = fleet.hold.as_ref().is_some_and(|hold| matches!(hold.rule, Rule::Paused | Rule::Manual));
    let blocked = plan.blocked.iter().filter(|blocked| blocked.cannot_proceed && is_idle && !is_users_choice);
    let blocked = blocked.min_by_key(|blocked| blocked.rule)?;
    let message = format!("{} cannot restart ({}): {}", blocked.name, blocked.rule, blocked.reason);
    Some(match blocked.rule {
        Rule::KeepData => Stall::new("DataWouldBeLost", message),
        Rule::SingleCopy => Stall::new("SingleCopyShard", message),
        Rule::UnknownState | Rule::OverseerLast => Stall::unless_it_passes("SolrUnreachable", message),
        Rule::UnknownNode => Stall::unless_it_passes("UnknownNode", message),
        Rule::NotLive => Stall::unless_it_passes("PodNotLive", message),
        Rule::NoLeader => Stall::unless_it_passes("ShardHasNoLeader", message),
        _ => Stall::unless_it_passes("DeadReplica", message),
    })
}
