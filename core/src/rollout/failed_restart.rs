//! Stops a rollout at a pod that has come back without a shard's only replica.
//!
//! No shard rule notices that, and the same cause would likely take the next pod's single replicas too.

use solrcloud_crd::{PodRestart, Rollout};

use super::plan::rule::Rule;
use crate::cloud::cloud_state::CloudState;
use crate::cloud::layout::{Layout, PlacedReplica, ShardView};
use crate::cloud::pod::Process;
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::operation::hold_words::HoldCause;
use crate::support::text::sentence;

/// Keeps status small. A pod with more is taken to have failed.
const MOST_RECORDED: usize = 100;

pub struct FailedRestart {
    pod: usize,
    pub stall: Finding,
}

/// The shards that are offline for good, or left to a temporary copy, because their replica on this pod is dead.
fn dead_ends<'a>(layout: &'a Layout, pod: usize) -> impl Iterator<Item = (&'a ShardView<'a>, &'a PlacedReplica<'a>)> {
    let is_offline = |shard: &ShardView| {
        shard.is_searched() && !shard.replicas().iter().any(|placed| placed.state.is_up() && !placed.is_temporary)
    };
    layout.replicas_on(pod).filter(move |(shard, placed)| placed.state.is_dead() && is_offline(shard))
}

/// What a restart of the pod is not to blame for.
pub fn offline_before(layout: &Layout, pod: usize) -> Vec<String> {
    dead_ends(layout, pod).take(MOST_RECORDED).map(|(view, _)| view.shard.to_string()).collect()
}

impl FailedRestart {
    pub fn of(restart: &PodRestart, layout: &Layout) -> Option<Self> {
        let (cloud, names) = (layout.cloud(), &layout.cloud().names);

        let pod = names.ordinal(&restart.pod).filter(|pod| *pod < cloud.pods.len())?;
        let (view, placed) = dead_ends(layout, pod)
            .find(|(view, _)| {
                !restart.offline_before.contains(&view.shard.to_string()) && !cloud.may_refill(view.shard)
            })
            .filter(|_| restart.recovered.is_none() && !cloud.waives(Rule::NoLeader))?;
        let has_copy = view.replicas().iter().any(|it| it.is_temporary && it.state.is_up());
        let says = cloud.load_errors.get(&placed.replica.core).map(|error| format!("Solr says: {} ", sentence(error)));
        let found = finding!(
            DeadReplica,
            "{} {}. Since {} restarted, replica {} is {}. {}Read that pod's log and correct the spec. To go on without \
             this shard, run `{} {}`.",
            view.shard,
            if has_copy { "is served only by its temporary copy" } else { "is offline" },
            restart.pod,
            placed.replica.name,
            placed.state.describe(),
            says.unwrap_or_default(),
            names.command("rollout waive"),
            Rule::NoLeader
        );
        Some(Self { pod, stall: found.transient() })
    }

    pub fn all(rollout: &Rollout, layout: &Layout) -> Vec<Self> {
        rollout.restarts.iter().filter_map(|restart| Self::of(restart, layout)).collect()
    }

    /// Whether its pod is to restart again, which may be the cure.
    pub fn is_retried(&self, cloud: &CloudState) -> bool {
        cloud.pods[self.pod].restart.is_some()
    }
}

/// The failed pods go first and at any hour, and no other running pod goes before them.
pub fn retry_first(failed: &[FailedRestart], mut cloud: CloudState) -> CloudState {
    let Some(first) = failed.first() else { return cloud };
    let hold = HoldCause::Stalled(Rule::NoLeader, &first.stall).hold(&cloud.names);
    for (pod, pod_state) in cloud.pods.iter_mut().enumerate().filter(|(_, it)| it.process == Process::Running) {
        let has_failed = failed.iter().any(|failed| failed.pod == pod);
        pod_state.deferred = (!has_failed).then(|| hold.clone());
    }
    cloud
}
