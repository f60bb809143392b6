//! The mover: add a replica on a chosen pod, wait until it is active, and only then delete the source.
//!
//! It remembers nothing. A new copy's core name says which replica it replaces, so every pass reads the moves
//! in flight back from the cluster state, and a crash between any two calls loses nothing.

mod balance;
mod execute;
mod placement;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub use self::execute::execute;
use self::placement::Placement;
use crate::fleet::{Drain, NoRoom, Process};
use crate::layout::{Copy, CopyState, Layout, ShardView};
use crate::solr::ReplicaType;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Purpose {
    Repair,
    Restart,
    ScaleDown,
    Evict,
    Rebalance,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Move {
    pub collection: String,
    pub shard: String,
    /// The replica that is replaced.
    pub replica: String,
    pub core: String,
    #[serde(rename = "type")]
    pub kind: ReplicaType,
    pub from: String,
    /// Absent when the copy is dropped.
    pub to: Option<String>,
    pub purpose: Purpose,
    pub stage: Stage,
    #[serde(skip)]
    pub source_pod: Option<usize>,
    #[serde(skip)]
    pub target_pod: Option<usize>,
    #[serde(skip)]
    pub stranded: Option<Stranded>,
}

/// Why a move in flight is copying nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stranded {
    NoLeader,
    DeadCopy,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub enum Stage {
    Queued,
    Copying,
    /// The source may go.
    Finishing,
    /// The named copy will never serve, and may go.
    Undoing(String),
}

impl Move {
    pub fn shard_name(&self) -> String {
        format!("{}/{}", self.collection, self.shard)
    }

    /// Whether nothing has been done for it yet. A drop is a single step.
    pub fn is_unstarted(&self) -> bool {
        self.stage == Stage::Queued || self.to.is_none()
    }

    /// The replica that is to be deleted now, if any is.
    pub fn doomed(&self) -> Option<&str> {
        match &self.stage {
            Stage::Finishing => Some(&self.replica),
            Stage::Undoing(copy) => Some(copy),
            Stage::Queued | Stage::Copying => None,
        }
    }

    /// Whether the replica that is to be deleted still leads its shard.
    pub fn awaits_hand_off(&self, layout: &Layout) -> bool {
        let is_its_shard =
            |view: &&ShardView| view.shard.name == self.shard && view.shard.collection == self.collection;
        let view = self.doomed().and_then(|doomed| Some((layout.shards.iter().find(is_its_shard)?, doomed)));
        view.is_some_and(|(view, doomed)| crate::handoff::must_stay(layout.fleet, view, doomed))
    }

    /// What its failures are counted under.
    pub fn key(&self) -> String {
        format!("move {} {}", self.shard_name(), self.replica)
    }

    pub fn describe(&self) -> String {
        match &self.to {
            Some(to) if *to == self.from => format!("{} on {to}", self.shard_name()),
            Some(to) => format!("{} from {} to {to}", self.shard_name(), self.from),
            None => format!("{} off {}", self.shard_name(), self.from),
        }
    }
}

/// A copy that should move and cannot, yet or ever.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stuck {
    pub shard: String,
    pub replica: String,
    pub from: String,
    pub purpose: Purpose,
    pub reason: String,
    pub cannot_proceed: bool,
    #[serde(skip)]
    pub source_pod: Option<usize>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Moves {
    /// Those in flight first.
    pub moves: Vec<Move>,
    pub stuck: Vec<Stuck>,
}

impl Moves {
    /// The pods that have left the Service and still have replicas to hand over.
    pub fn evacuating(&self) -> Vec<usize> {
        let moving = self.moves.iter().map(|m| (m.purpose, m.source_pod));
        let waiting = self.stuck.iter().filter(|stuck| !stuck.cannot_proceed).map(|s| (s.purpose, s.source_pod));
        moving.chain(waiting).filter(|(purpose, _)| *purpose == Purpose::Restart).filter_map(|(_, pod)| pod).collect()
    }
}

/// Every move that the fleet calls for.
pub fn plan_moves(layout: &Layout) -> Moves {
    let mut placement = Placement::new(layout);
    let mut all = Moves::default();
    for view in &layout.shards {
        all.moves.extend(view.moves.iter().map(|&(source, copy)| in_flight(layout, view, source, copy)));
    }
    for (index, view) in layout.shards.iter().enumerate() {
        for copy in view.copies.iter().filter(|copy| !copy.is_moving) {
            let Some(purpose) = purpose(layout, view, copy) else { continue };
            match place(&mut placement, index, copy, purpose) {
                Ok(planned) => all.moves.push(planned),
                Err((reason, cannot_proceed)) => all.stuck.push(Stuck {
                    shard: view.shard.to_string(),
                    replica: copy.replica.name.clone(),
                    from: layout.place_of(copy).into(),
                    purpose,
                    reason,
                    cannot_proceed,
                    source_pod: copy.pod,
                }),
            }
        }
    }

    // A drain that cannot finish does not start.
    let hopeless = all.stuck.iter().filter(|stuck| stuck.cannot_proceed);
    let hopeless: Vec<_> = hopeless.map(|stuck| (stuck.purpose, stuck.source_pod)).collect();
    all.moves.retain(|planned| {
        let dooms = |&(purpose, pod): &(Purpose, Option<usize>)| match purpose {
            Purpose::ScaleDown => planned.purpose == purpose,
            Purpose::Evict => planned.purpose == purpose && planned.source_pod == pod,
            _ => false,
        };
        !planned.is_unstarted() || !hopeless.iter().any(dooms)
    });
    let only_evens_out = all.moves.iter().all(|planned| planned.purpose == Purpose::Rebalance);
    if layout.fleet.rebalance && only_evens_out && balance::may_begin(layout) {
        all.moves.extend(balance::even_out(&mut placement));
    }
    all
}

/// Whether the cloud is calm enough to be evened out, so that no move left means that it is even.
pub use self::balance::may_begin as may_rebalance;

/// Why this copy must leave its place, if it must.
fn purpose(layout: &Layout, view: &ShardView, copy: &Copy) -> Option<Purpose> {
    let fleet = layout.fleet;
    let member = copy.pod.map(|pod| &fleet.pods[pod]);
    let died_with_its_pod = copy.state == CopyState::Lost && member.is_some_and(|member| !member.data_persists);
    let can_be_rebuilt = view.has_leader() || (fleet.policy.lose_data && is_beyond_repair(view));
    let is_asked_for = copy.state.is_dead() && fleet.repair.contains(&copy.replica.node);
    if view.is_searched() && (died_with_its_pod || is_asked_for) && can_be_rebuilt {
        return Some(Purpose::Repair);
    }
    let (pod, member) = (copy.pod?, member?);
    let is_leaving = member.leaving_since.is_some() && member.restart.is_some() && member.process != Process::Gone;
    let must_go = !member.data_persists || copy.can_lead();
    match fleet.drain_of(pod) {
        _ if is_leaving && must_go && layout.must_evacuate(pod, view) => Some(Purpose::Restart),
        Some(Drain::ScaleDown) => Some(Purpose::ScaleDown),
        Some(_) => Some(Purpose::Evict),
        None => None,
    }
}

/// No copy that could lead has its data any more.
pub fn is_beyond_repair(view: &ShardView) -> bool {
    let is_gone = |copy: &Copy| matches!(copy.state, CopyState::Lost | CopyState::Vanished);
    view.copies.iter().filter(|copy| copy.can_lead()).all(is_gone)
}

fn place(placement: &mut Placement, index: usize, copy: &Copy, purpose: Purpose) -> Result<Move, (String, bool)> {
    let layout = placement.layout;
    let view = &layout.shards[index];
    let dropped = |stage| Move { to: None, stage, ..describe(layout, view, copy, None, purpose) };
    if purpose == Purpose::Repair && !view.has_leader() {
        return Ok(dropped(Stage::Finishing));
    }
    if view.is_busy {
        return Err((format!("{} is being split or restored", view.shard), purpose == Purpose::Restart));
    }
    if !view.has_leader() {
        let is_hopeless = is_beyond_repair(view) || purpose == Purpose::Restart;
        return Err((format!("{} has no leader to copy from", view.shard), is_hopeless));
    }
    let (only, no_room) = match copy.pod.and_then(|pod| layout.fleet.drain_of(pod)) {
        Some(Drain::Evict { to, no_room }) if purpose == Purpose::Evict => (to.as_deref(), *no_room),
        _ => (None, NoRoom::Refuse),
    };
    let mut found = placement.target(index, copy, only, false);
    if found == Err(placement::NoTarget::Ever) && no_room != NoRoom::Refuse {
        found = match no_room {
            // A pod that is away for a restart is no reason to give up a copy for good.
            _ if placement.has_room_once_all_are_up(index, only) => Err(placement::NoTarget::Yet),
            NoRoom::Stack => placement.target(index, copy, only, true),
            _ => found,
        };
    }
    match found {
        Ok(target) => Ok(placement.assign(index, copy, target, purpose)),
        Err(placement::NoTarget::Yet) => Err((format!("no pod that could take {} is up", view.shard), false)),
        Err(placement::NoTarget::Ever) if no_room == NoRoom::Drop && may_remove(view, copy) => {
            Ok(dropped(Stage::Finishing))
        }
        Err(placement::NoTarget::Ever) => {
            let why = only.map_or("every other pod has a copy of it, or is leaving".into(), |to| {
                format!("{to} has a copy of it, or is leaving")
            });
            Err((format!("no pod can take {} from {}: {why}", view.shard, layout.place_of(copy)), true))
        }
    }
}

fn describe(layout: &Layout, view: &ShardView, source: &Copy, target: Option<usize>, purpose: Purpose) -> Move {
    Move {
        collection: view.shard.collection.clone(),
        shard: view.shard.name.clone(),
        replica: source.replica.name.clone(),
        core: source.replica.core.clone(),
        kind: source.replica.kind,
        from: layout.place_of(source).into(),
        to: target.map(|pod| layout.fleet.pods[pod].name.clone()),
        purpose,
        stage: Stage::Queued,
        source_pod: source.pod,
        target_pod: target,
        stranded: None,
    }
}

fn in_flight(layout: &Layout, view: &ShardView, source: usize, copy: usize) -> Move {
    let fleet = layout.fleet;
    let (source, copy) = (&view.copies[source], &view.copies[copy]);
    let is_bad_place = copy.pod.is_some_and(|pod| {
        let member = &fleet.pods[pod];
        member.fault.is_some() || member.leaving_since.is_some() || fleet.drain_of(pod).is_some()
    });
    let is_done = copy.state == CopyState::Serving && (!is_bad_place || source.state != CopyState::Serving);
    // Another cloud that shares the cluster finishes its own moves.
    let is_ours = |copy: &Copy| copy.pod.is_some() || fleet.names.ordinal_of_node(&copy.replica.node).is_some();
    let is_given_up = copy.state.is_dead() && fleet.repair.contains(&copy.replica.node);
    let stage = match () {
        () if !is_ours(copy) && !is_given_up => Stage::Copying,
        () if is_done && may_remove(view, source) => Stage::Finishing,
        () if !is_done && (is_bad_place || copy.state.is_dead()) && may_remove(view, copy) => {
            Stage::Undoing(copy.replica.name.clone())
        }
        () => Stage::Copying,
    };
    let fallback = if source.state.is_dead() { Purpose::Repair } else { Purpose::Rebalance };
    let purpose = if is_given_up { Purpose::Repair } else { purpose(layout, view, source).unwrap_or(fallback) };
    let stranded = match () {
        () if stage != Stage::Copying => None,
        // A source that is only down will be back to lead.
        () if !view.has_leader() && source.state != CopyState::Down => Some(Stranded::NoLeader),
        () => (view.has_leader() && copy.state.is_dead()).then_some(Stranded::DeadCopy),
    };
    Move {
        to: Some(layout.place_of(copy).into()),
        stage,
        stranded,
        ..describe(layout, view, source, copy.pod, purpose)
    }
}

/// Solr deletes any replica that it is told to, the last one too. This is the only guard.
fn may_remove(view: &ShardView, doomed: &Copy) -> bool {
    let others = || view.copies.iter().filter(|copy| copy.replica.name != doomed.replica.name);
    let has_successor = others().any(|copy| copy.state == CopyState::Serving && copy.can_lead());
    let feeds_a_recovery = doomed.leads() && others().any(|copy| copy.state == CopyState::Recovering);
    view.has_leader() && has_successor && !feeds_a_recovery
}
