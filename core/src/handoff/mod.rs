//! Which shards must change their leader now, and to which replica.
//!
//! Solr loses acknowledged writes when a leader's replica is deleted, and fails some when a leader's pod stops. So
//! leadership moves first. Like the mover, this remembers nothing: an unfinished hand-off is read back from ZooKeeper.

mod balance;
mod execute;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub use self::execute::{Calls, Step, execute};
use crate::fleet::{Failure, Fleet};
use crate::layout::{Copy, CopyState, Layout, ShardView};
use crate::mover::{Moves, Purpose};
use crate::plan::Rule;

/// Each one pauses its shard's writes, and ties up a thread in Solr.
pub const MOST_AT_ONCE: usize = 50;
const KEY_PREFIX: &str = "hand-off ";
/// How long an optional hand-off that keeps failing is left alone.
const REST_SECONDS: i64 = 600;

/// Why a shard changes its leader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Cause {
    /// An earlier hand-off stopped halfway, and the shard has no leader until it is finished.
    Unfinished,
    /// Someone else has deleted the leader's pod, whose Solr still runs.
    PodStopping,
    PodRestart,
    ReplicaDeletion,
    /// All of the pod's replicas are moving, so its leaders go first and share one pause.
    PodEmptying,
    NodeCordoned,
    Balance,
}

/// How the leader gives up its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Method {
    /// Through ZooKeeper. Writes wait for the new leader, and none fails.
    PauseWrites,
    /// Through Solr alone. Writes that reach the old leader at that moment fail, and none is lost.
    FailWrites,
}

/// A replica that takes part in a shard's election.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    pub replica: String,
    pub core: String,
    /// Its pod, or its Solr node if that belongs to another cloud.
    pub place: String,
    /// Whether it may lead now.
    #[serde(skip)]
    pub is_fit: bool,
}

/// One shard's change of leader.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HandOff {
    pub collection: String,
    pub shard: String,
    pub leader: Candidate,
    /// The other NRT and TLOG replicas. The first is the wanted successor.
    pub followers: Vec<Candidate>,
    pub cause: Cause,
    pub method: Method,
    /// Whether going on without it could lose writes.
    #[serde(skip)]
    pub is_required: bool,
    #[serde(skip)]
    pub leader_pod: usize,
}

impl HandOff {
    pub fn shard_name(&self) -> String {
        format!("{}/{}", self.collection, self.shard)
    }

    /// What its failures are counted under.
    pub fn key(&self) -> String {
        key(&self.shard_name(), &self.leader.replica)
    }

    pub fn describe(&self) -> String {
        let successor = self.followers.first().map_or("another replica", |successor| &successor.place);
        format!("the leadership of {} from {} to {successor}", self.shard_name(), self.leader.place)
    }
}

fn key(shard: &str, leader: &str) -> String {
    format!("{KEY_PREFIX}{shard} {leader}")
}

/// Whether this is a hand-off's failure that must outlive the work that met it, so that it is not tried at every pass.
pub fn is_remembered(key: &str, failure: &Failure, now: jiff::Timestamp) -> bool {
    key.starts_with(KEY_PREFIX) && now.duration_since(failure.at).as_secs() < REST_SECONDS
}

fn recent_failure<'a>(fleet: &'a Fleet, view: &ShardView, leader: &Copy) -> Option<&'a Failure> {
    if fleet.failures.is_empty() {
        return None;
    }
    let key = key(&view.shard.to_string(), &leader.replica.name);
    fleet.failures.get(&key).filter(|failure| is_remembered(&key, failure, fleet.now))
}

/// Whether terms and election queues are worth reading from ZooKeeper on this pass.
pub fn needs_elections(layout: &Layout) -> bool {
    let fleet = layout.fleet;
    let is_going = |pod: usize| {
        let member = &fleet.pods[pod];
        let is_leading = || layout.copies_on(pod).any(|(_, copy)| copy.replica.leader);
        (member.restart.is_some() && (member.deferred.is_none() || member.leaving_since.is_some()))
            || (fleet.drain_of(pod).is_some() && !layout.shards_on[pod].is_empty())
            || ((member.is_stopping || member.is_cordoned) && is_leading())
    };
    !layout.shards.is_empty()
        && (fleet.rebalance
            || fleet.balances_leaders
            || (0..fleet.pods.len()).any(is_going)
            || layout.searched().any(|view| !view.moves.is_empty() || view.is_electing()))
}

/// Every hand-off that is called for. `restarting` are the pods that the rules let go now.
pub fn plan_hand_offs(layout: &Layout, moves: &Moves, restarting: &[usize]) -> Vec<HandOff> {
    let fleet = layout.fleet;
    let mut is_emptying = vec![false; fleet.pods.len()];
    for planned in moves.moves.iter().filter(|it| !matches!(it.purpose, Purpose::Rebalance | Purpose::Repair)) {
        planned.source_pod.iter().for_each(|&pod| is_emptying[pod] |= !fleet.holds_back(planned.purpose));
    }
    let doomed = moves.moves.iter().filter(|planned| !planned.is_unstarted() || !fleet.holds_back(planned.purpose));
    let doomed: std::collections::HashSet<_> =
        doomed.filter_map(|planned| Some((planned.collection.as_str(), planned.doomed()?))).collect();

    let of_shard = |view: &ShardView| {
        if let Some(deposed) = view.copies.iter().find(|copy| fleet.elections.is_deposed(view.shard, copy.replica)) {
            return hand_off(layout, view, deposed, Cause::Unfinished, None);
        }
        let leader = view.copies.iter().find(|copy| copy.leads() || is_stopping_leader(layout, copy))?;
        let (pod, member) = leader.pod.map(|pod| (pod, &fleet.pods[pod]))?;
        let cause = match () {
            () if member.is_stopping => Cause::PodStopping,
            () if restarting.contains(&pod) => Cause::PodRestart,
            () if doomed.contains(&(&view.shard.collection, &leader.replica.name)) => Cause::ReplicaDeletion,
            () if is_emptying[pod] => Cause::PodEmptying,
            () if member.is_cordoned => Cause::NodeCordoned,
            () => return None,
        };
        hand_off(layout, view, leader, cause, Some(successor(layout, view, leader, cause)?))
    };
    layout.shards.iter().filter(|view| !view.is_retired()).filter_map(of_shard).collect()
}

/// The hand-offs that even out leaders, at most [`MOST_AT_ONCE`] or a few more.
pub fn balance_leaders(layout: &Layout) -> Vec<HandOff> {
    let planned = balance::even_out(layout).into_iter().map(|(shard, successor)| (&layout.shards[shard], successor));
    planned
        .filter_map(|(view, successor)| {
            let leader = view.copies.iter().find(|copy| copy.leads())?;
            hand_off(layout, view, leader, Cause::Balance, Some(&view.copies[successor]))
        })
        .collect()
}

/// Whether deleting this replica now could lose writes.
pub fn must_stay(fleet: &Fleet, view: &ShardView, replica: &str) -> bool {
    let leads = view.copies.iter().any(|copy| copy.replica.name == replica && copy.leads());
    leads && !view.is_retired() && fleet.policy.waived != Some(Rule::HandOff)
}

fn is_stopping_leader(layout: &Layout, copy: &Copy) -> bool {
    copy.replica.leader && copy.pod.is_some_and(|pod| layout.fleet.pods[pod].is_stopping && layout.live[pod])
}

fn successor<'a>(layout: &Layout, view: &'a ShardView, leader: &Copy, cause: Cause) -> Option<&'a Copy<'a>> {
    let is_early = matches!(cause, Cause::PodEmptying | Cause::NodeCordoned);
    // These can wait, so they neither cut a recovery short nor pick a replica that must hand over in its turn.
    if is_early && (view.is_busy || view.has(CopyState::Recovering) || !view.moves.is_empty()) {
        return None;
    }
    let is_allowed = |copy: &&Copy| {
        let is_elsewhere = copy.pod != leader.pod || cause == Cause::ReplicaDeletion;
        let stays = !is_early || copy.pod.is_none_or(|pod| layout.fleet.keeps_leaders(pod));
        copy.is_fit_to_lead() && copy.replica.name != leader.replica.name && is_elsewhere && stays
    };
    let will_restart = |pod: usize| layout.fleet.pods[pod].restart.is_some();
    view.copies.iter().filter(is_allowed).min_by_key(|copy| layout.rank_as_successor(view, copy, will_restart))
}

fn method(fleet: &Fleet, view: &ShardView) -> Method {
    // Under perReplicaState an election does not clear the old leader, so nothing would make writes wait.
    let settings = fleet.cluster.as_ref().ok().and_then(|cluster| cluster.settings.get(&view.shard.collection));
    let can_pause = fleet.elections.error.is_none() && !settings.is_some_and(|it| it.per_replica_state);
    if can_pause { Method::PauseWrites } else { Method::FailWrites }
}

/// None if it is waived, or if it is optional and would not be clean. A graceful stop loses nothing either.
fn hand_off(layout: &Layout, view: &ShardView, leader: &Copy, cause: Cause, to: Option<&Copy>) -> Option<HandOff> {
    let (fleet, leader_pod) = (layout.fleet, leader.pod?);
    let is_required = match cause {
        Cause::Unfinished | Cause::ReplicaDeletion => true,
        Cause::PodRestart => !fleet.pods[leader_pod].data_persists,
        Cause::PodStopping | Cause::PodEmptying | Cause::NodeCordoned | Cause::Balance => false,
    };
    let method = method(fleet, view);
    let is_hopeless =
        method == Method::FailWrites || recent_failure(fleet, view, leader).is_some_and(Failure::is_lasting);
    let is_waived = fleet.policy.waived == Some(Rule::HandOff) && cause != Cause::Unfinished;
    if is_waived || (is_hopeless && !is_required) {
        return None;
    }
    let candidate = |copy: &Copy| Candidate {
        replica: copy.replica.name.clone(),
        core: copy.replica.core.clone(),
        place: layout.place_of(copy).into(),
        is_fit: copy.is_fit_to_lead(),
    };
    let is_named = |copy: &Copy, other: Option<&Copy>| other.is_some_and(|it| it.replica.name == copy.replica.name);
    let others = view.copies.iter().filter(|it| it.can_lead() && !is_named(it, Some(leader)) && !is_named(it, to));
    Some(HandOff {
        collection: view.shard.collection.clone(),
        shard: view.shard.name.clone(),
        leader: candidate(leader),
        followers: to.into_iter().chain(others).map(candidate).collect(),
        cause,
        method,
        is_required,
        leader_pod,
    })
}
