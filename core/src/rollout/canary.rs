//! Gives a change to a few pods first, and keeps the way back open while they have it alone.

use std::cmp::Reverse;

use serde::Serialize;
use solrcloud_crd::{SolrCloudStatus, UpdateMethod};

use super::plan::rule::{Hold, Rule};
use super::verdicts::Rotation;
use crate::cloud::cloud_state::CloudState;
use crate::cloud::layout::{Layout, PlacedReplica, ReplicaHealth, ShardView};
use crate::cloud::pod::{self, Process};
use crate::cloud::snapshot::Snapshot;
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::operation::hold_words::HoldCause;
use crate::solr_state::solr_view::Overseer;
use crate::solr_state::usage;

/// The one before the last is kept, so that an undo does not wait for a promotion.
const PROMOTIONS_KEPT: usize = 2;

pub(crate) fn promote(record: &mut SolrCloudStatus, revision: &str) {
    let promoted = &mut record.promoted_revisions;
    promoted.retain(|earlier| earlier != revision);
    promoted.push(revision.into());
    promoted.drain(..promoted.len().saturating_sub(PROMOTIONS_KEPT));
}

/// Marks the canary pods, and defers the restarts of the others. The flag says whether there are such others.
pub(crate) fn with_canary(
    mut cloud: CloudState,
    mut record: SolrCloudStatus,
    rotation: &Rotation<'_>,
) -> (CloudState, SolrCloudStatus, bool) {
    let (snapshot, pods) = (rotation.snapshot, rotation.snapshot.solr_pods());
    let Some((revision, _)) = rotation.target else { return (cloud, record, false) };
    let lacks_the_change = |index: &usize| pods.get(index).is_some_and(|pod| rotation.lacks_a_change(pod));
    let (outdated, updated): (Vec<usize>, Vec<usize>) = (0..cloud.pods.len()).partition(lacks_the_change);
    if outdated.is_empty() && !pods.is_empty() && cloud.pods.iter().all(|pod| pod.ready && pod.restart.is_none()) {
        promote(&mut record, revision);
    }
    let aborted: Vec<usize> = record.aborting.iter().filter_map(|node| cloud.names.ordinal_of_node(node)).collect();
    // The way back waits for no window. If other pods lack the spec too, it is a new change and gets its own canary.
    if !outdated.is_empty() && outdated.iter().all(|pod| aborted.contains(pod)) {
        outdated.iter().for_each(|&pod| (cloud.pods[pod].is_canary, cloud.pods[pod].deferred) = (true, None));
        return (cloud, record, false);
    }
    let strategy = &snapshot.spec().update_strategy;
    let size = usize::from(strategy.managed.canary.unwrap_or(0));
    let is_promoted = record.promoted_revisions.iter().any(|it| it == revision);
    let is_ours = strategy.method == UpdateMethod::Managed && !snapshot.is_run_by_apache();
    if size == 0 || size >= cloud.pods.len() || outdated.is_empty() || is_promoted || !is_ours {
        return (cloud, record, false);
    }

    // A canary whose spec was edited again is outdated like the rest, but its index is that of the new version.
    let has_new_version = |index: &usize| pods.get(index).is_some_and(|it| pod::version(it) == snapshot.solr_version());
    let earlier: Vec<usize> = outdated.iter().copied().filter(has_new_version).collect();
    let earlier = if earlier.len() < outdated.len() { earlier } else { Vec::new() };
    // A pod that something else has taken away comes back as it was.
    let is_ahead = |index: &usize| record.pods_ahead.contains(&cloud.pods[*index].name);
    let counts = |index: &usize| record.pods_ahead.is_empty() || is_ahead(index);
    let has_run = |index: &usize| matches!(cloud.pods[*index].process, Process::Running | Process::Stopped);
    let updated: Vec<usize> = updated.into_iter().filter(|index| counts(index) || has_run(index)).collect();
    let canaries: Vec<usize> =
        updated.iter().chain(&earlier).copied().chain(outdated.iter().copied().filter(is_ahead)).collect();
    canaries.iter().for_each(|&pod| cloud.pods[pod].is_canary = true);
    let changes_version = !outdated.iter().all(has_new_version);

    let chosen = least_risky(&Layout::of(&cloud), &outdated, size.saturating_sub(updated.len()));
    let hold = HoldCause::Canary.hold(&cloud.names);
    for pod in outdated.into_iter().filter(|pod| !chosen.contains(pod)) {
        let pod_state = &mut cloud.pods[pod];
        // A broken pod is fixed at any time, unless that closes the way back. Until the canary is out, a closed window
        // is the truer reason.
        if (pod_state.fault.is_none() || changes_version) && (chosen.is_empty() || pod_state.deferred.is_none()) {
            pod_state.deferred = Some(hold.clone());
        }
    }
    (cloud, record, true)
}

fn least_risky(layout: &Layout, outdated: &[usize], wanted: usize) -> Vec<usize> {
    let (cloud, mut chosen) = (layout.cloud(), Vec::new());
    while chosen.len() < wanted {
        let risk = |&pod: &usize| {
            let pod_state = &cloud.pods[pod];
            let is_canary = |other: usize| other == pod || cloud.pods[other].is_canary || chosen.contains(&other);
            let shards = layout.shards_on[pod].iter().map(|&shard| &layout.shards[shard]);
            (
                // These have begun to change already.
                [pod_state.leaving_since.is_none(), pod_state.fault.is_none(), !pod_state.is_canary],
                shards.filter(|view| view.is_searched() && !has_a_way_back(view, is_canary)).count(),
                // An empty pod would prove nothing.
                layout.shards_on[pod].is_empty(),
                cloud.overseer == Overseer::On(pod_state.node.clone()),
                layout.counted_replicas_on(pod).filter(|(_, placed)| placed.leads()).count(),
                layout.shards_on[pod].len(),
                Reverse(pod),
            )
        };
        let Some(next) = outdated.iter().copied().filter(|pod| !chosen.contains(pod)).min_by_key(risk) else { break };
        chosen.push(next);
    }
    chosen
}

fn has_a_way_back(view: &ShardView, is_canary: impl Fn(usize) -> bool) -> bool {
    let is_old = |placed: &&PlacedReplica| !placed.pod.is_some_and(&is_canary);
    view.replicas().iter().filter(is_old).any(|placed| placed.can_lead() && !placed.state.is_dead())
}

/// The shards that only canary pods can lead. Nothing could rebuild them for an older version.
pub fn shards_without_a_way_back(layout: &Layout) -> Vec<String> {
    let is_canary = |pod: usize| layout.cloud().pods[pod].is_canary;
    let is_on_a_canary = |view: &&ShardView| view.replicas().iter().any(|placed| placed.pod.is_some_and(is_canary));
    let is_cut_off = |view: &&ShardView| !has_a_way_back(view, is_canary) || serves_only_on_canaries(layout, view);
    layout.searched().filter(is_on_a_canary).filter(is_cut_off).map(|view| view.shard.to_string()).collect()
}

/// The other replicas then recover from the canary's index, and their own is gone.
fn serves_only_on_canaries(layout: &Layout, view: &ShardView) -> bool {
    let mut serving = view.replicas().iter().filter(|placed| placed.can_lead() && placed.state.may_serve()).peekable();
    serving.peek().is_some() && serving.all(|placed| placed.pod.is_some_and(|pod| layout.cloud().pods[pod].is_canary))
}

/// A canary takes the lead when the shard's other pod is taken away. That pod comes back with the older Solr.
pub(crate) fn follower_of_a_newer_leader(snapshot: &Snapshot, layout: &Layout) -> Option<Finding> {
    let (cloud, pods) = (layout.cloud(), snapshot.solr_pods());
    hold(cloud)?;
    let major = |pod: usize| Some(pod::major_and_minor(pod::version(pods.get(&pod)?))?.0);
    layout.searched().find_map(|view| {
        let canary = view.replicas().iter().find(|placed| placed.leads())?.pod?;
        let not_serving = view.replicas().iter().filter(|placed| !placed.state.may_serve());
        let is_older = |pod: &usize| major(*pod).zip(major(canary)).is_some_and(|(own, leaders)| own < leaders);
        let pod = not_serving.filter_map(|placed| placed.pod).filter(is_older).find(|pod| layout.is_up(*pod))?;
        let (shard, pod, canary) = (view.shard, &cloud.pods[pod].name, &cloud.pods[canary].name);
        let found = finding!(
            DeadReplica,
            "The replica of {shard} on {pod} does not recover. The canary {canary} leads the shard, and the older Solr \
             cannot read an index that the newer one has written. The other pods need the update too."
        );
        Some(found.run(cloud.names.command("rollout promote")).transient())
    })
}

/// What keeps the other pods waiting, if a canary does.
pub fn hold(cloud: &CloudState) -> Option<&Hold> {
    cloud.pods.iter().filter_map(|pod| pod.deferred.as_ref()).find(|hold| hold.rule == Rule::Canary)
}

/// Whether the pods of an aborted canary have the old template again, and nothing on them is left to rebuild.
pub(crate) fn is_back(layout: &Layout, nodes: &[String]) -> bool {
    let cloud = layout.cloud();
    let mut pods = nodes.iter().filter_map(|node| cloud.names.ordinal_of_node(node));
    pods.all(|pod| {
        let is_settled = |(view, placed): (&ShardView, &PlacedReplica)| {
            placed.state == ReplicaHealth::Serving || (placed.state.is_dead() && !has_a_way_back(view, |it| it == pod))
        };
        pod >= cloud.pods.len()
            || (cloud.pods[pod].restart.is_none()
                && layout.is_up(pod)
                && layout.counted_replicas_on(pod).all(is_settled))
    })
}

/// The requests of some pods, since each loaded its cores.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    /// Their names.
    pub pods: Vec<String>,
    /// From clients and from other replicas. It is unknown if some pod has not sent its figures.
    pub queries: Option<f64>,
    /// The queries and update requests that have failed.
    pub errors: Option<f64>,
    /// The highest of their replicas.
    pub p95_milliseconds: Option<f64>,
}

/// The canary pods, and then the others. None if there is no canary.
pub fn comparison(layout: &Layout) -> Option<[Group; 2]> {
    let (pods, rows) = (&layout.cloud().pods, usage::pods(layout));
    let group = |is_canary: bool| {
        let rows = || rows.iter().zip(pods).filter(|(_, pod)| pod.is_canary == is_canary).map(|(row, _)| row);
        Group {
            pods: rows().map(|row| row.name.clone()).collect(),
            queries: rows().map(|row| row.totals.map(|it| it.queries + it.shard_queries)).sum(),
            errors: rows().map(|row| row.totals.map(|it| it.errors)).sum(),
            p95_milliseconds: rows().filter_map(|row| row.p95_milliseconds).reduce(f64::max),
        }
    };
    pods.iter().any(|pod| pod.is_canary).then(|| [true, false].map(group))
}
