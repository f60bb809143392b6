//! Stops a rollout at a pod that has come back without a shard's only copy.
//!
//! No shard rule notices that, and the same cause would likely take the next pod's single copies too.

use solrcloud_crd::{PodRestart, Rollout};

use crate::fleet::{Fleet, Hold, Process};
use crate::layout::{Copy, Layout, ShardView};
use crate::plan::Rule;

/// Keeps status small. A pod with more is taken to have failed.
const MOST_RECORDED: usize = 100;

pub struct FailedRestart {
    pod: usize,
    pub message: String,
}

/// The shards that are offline for good because their copy on this pod is dead.
fn dead_ends<'a>(layout: &'a Layout, pod: usize) -> impl Iterator<Item = (&'a ShardView<'a>, &'a Copy<'a>)> {
    let is_offline = |shard: &ShardView| shard.is_searched() && !shard.copies.iter().any(|copy| copy.state.is_up());
    layout.copies_on(pod).filter(move |(shard, copy)| copy.state.is_dead() && is_offline(shard))
}

/// What a restart of the pod is not to blame for.
pub fn offline_before(layout: &Layout, pod: usize) -> Vec<String> {
    dead_ends(layout, pod).take(MOST_RECORDED).map(|(view, _)| view.shard.to_string()).collect()
}

impl FailedRestart {
    pub fn of(restart: &PodRestart, layout: &Layout) -> Option<Self> {
        let (fleet, names) = (layout.fleet, &layout.fleet.names);
        let is_accepted = fleet.policy.lose_data || fleet.policy.waived == Some(Rule::NoLeader);
        let pod = names.ordinal(&restart.pod).filter(|pod| *pod < fleet.pods.len())?;
        let (view, copy) = dead_ends(layout, pod)
            .find(|(view, _)| !restart.offline_before.contains(&view.shard.to_string()))
            .filter(|_| restart.recovered.is_none() && !is_accepted)?;
        let message = format!(
            "{} is offline: since {} restarted, replica {} is {}; see that pod's log and correct the spec, \
             or go on with `{} {}`",
            view.shard,
            restart.pod,
            copy.replica.name,
            copy.state.describe(),
            names.command("rollout waive"),
            Rule::NoLeader
        );
        Some(Self { pod, message })
    }

    pub fn all(rollout: &Rollout, layout: &Layout) -> Vec<Self> {
        rollout.restarts.iter().filter_map(|restart| Self::of(restart, layout)).collect()
    }

    /// Whether its pod is to restart again, which may be the cure.
    pub fn is_retried(&self, fleet: &Fleet) -> bool {
        fleet.pods[self.pod].restart.is_some()
    }
}

/// The failed pods go first and at any hour, and no other running pod goes before them.
pub fn retry_first(failed: &[FailedRestart], fleet: &mut Fleet) {
    let Some(first) = failed.first() else { return };
    for (pod, member) in fleet.pods.iter_mut().enumerate().filter(|(_, member)| member.process == Process::Running) {
        let has_failed = failed.iter().any(|failed| failed.pod == pod);
        member.deferred = (!has_failed).then(|| Hold::new(Rule::NoLeader, &first.message));
    }
}
