//! Whether an operation has left dead replicas behind. Those that were dead before it began do not count.

use solrcloud_crd::SolrCloudStatus;

use super::steps::NextSteps;
use crate::cloud::layout::{Layout, PlacedReplica, ShardView};
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::replicas::moves::Purpose;
use crate::rollout::plan::rule::Rule;
use crate::rollout::plan::words::dead_replica;
use crate::support::text::some_of;

/// Keeps the status small. With more dead replicas than this, nothing is blamed on an operation.
const MOST_RECORDED: usize = 200;

/// The record with the damage noted, and the stall if a finished operation has caused some.
pub(crate) fn judge(
    mut record: SolrCloudStatus,
    layout: &Layout,
    next: &NextSteps,
) -> (SolrCloudStatus, Option<Finding>) {
    let cloud = layout.cloud();
    let is_operating = record.rollout.is_some()
        || next.moves.moves.iter().any(|planned| planned.purpose != Purpose::Repair)
        || [cloud.scaling.size, cloud.pods.len()] != [cloud.scaling.target; 2];
    record.outcome_pending = (record.outcome_pending || is_operating) && cloud.scaling.target > 0;
    if cloud.complete_state().is_err() {
        return (record, None);
    }
    // Another cloud answers for its own nodes, and without vacating a scale-down is meant to leave replicas behind.
    let is_ours = |placed: &PlacedReplica| {
        placed.pod.is_some() || (cloud.scaling.vacate && cloud.names.ordinal_of_node(&placed.replica.node).is_some())
    };
    let replicas = layout.searched().flat_map(|view| view.replicas().iter().map(move |placed| (view, placed)));
    let mut dead: Vec<_> = replicas.filter(|(_, placed)| placed.state.is_dead() && is_ours(placed)).collect();
    let id =
        |(view, placed): &(&ShardView, &PlacedReplica)| format!("{}/{}", view.shard.collection, placed.replica.name);

    let is_accepted =
        cloud.policy.lose_data || cloud.waives(Rule::NoLeader) || record.dead_before.len() >= MOST_RECORDED;
    if !record.outcome_pending || is_accepted {
        record.dead_before = dead.iter().take(MOST_RECORDED).map(id).collect();
    }
    dead.retain(|it| record.outcome_pending && !is_accepted && !record.dead_before.contains(&id(it)));
    let is_over = !is_operating
        && next.moves.moves.is_empty()
        && next.plan.waves.is_empty()
        && cloud.pods.iter().all(|pod| pod.ready);
    record.outcome_pending &= !is_over || !dead.is_empty();
    let stall = dead.first().filter(|_| is_over).map(|(view, first)| {
        let replicas = some_of(dead.iter().map(|(view, placed)| format!("{} on {}", view.shard, layout.place_of(placed))));
        finding!(
            DeadReplica,
            "After the last restart, move or scaling, there are replicas that will not recover: {replicas}. {} If a change \
             of the spec is the cause, run `{}`.",
            dead_replica(layout, view, first),
            cloud.names.command("rollout undo")
        )
    });
    (record, stall)
}

#[cfg(test)]
mod tests {
    use kube::ResourceExt;
    use serde_json::json;

    use crate::cloud::names;
    use crate::cloud::snapshot::Snapshot;
    use crate::testing::{cluster, running, store_status};

    /// The `Stalled` message once a restart of pod 1 has ended in this state.
    fn stall_after_a_restart(before: &[&str], after: &[&str]) -> (Snapshot, Option<String>) {
        let mut snapshot = running(json!({}), before);
        snapshot.objects.pods[1].annotations_mut().insert(names::RESTART.into(), String::new());
        store_status(&mut snapshot);
        snapshot.objects.pods[1].annotations_mut().clear();
        snapshot.objects.pods[1].metadata.uid = Some("new".into());
        snapshot.solr.cluster = Ok(cluster(3, after).into());
        snapshot.solr.load_errors.insert("docs_shard1_replica_n1".into(), "Format version is not supported".into());
        store_status(&mut snapshot);
        let stalled = snapshot.status().holding("Stalled").map(|stalled| stalled.message.clone());
        assert_eq!(stalled.is_none(), snapshot.status().holding("Ready").is_some());
        (snapshot, stalled)
    }

    #[test]
    fn a_restart_that_leaves_dead_replicas_is_stalled_until_they_are_rebuilt() {
        let (mut snapshot, stalled) = stall_after_a_restart(&["0* 1", "2* 1"], &["0* 1f", "2* 1f"]);
        let message = stalled.unwrap();
        for says in ["docs/shard1 on books-solrcloud-1, docs/shard2 on", "Format version", "kubectl solr repair books"]
        {
            assert!(message.contains(says), "{message}");
        }
        store_status(&mut snapshot);
        assert!(snapshot.status().holding("Stalled").is_some());
        snapshot.solr.cluster = Ok(cluster(3, &["0* 1", "2* 1"]).into());
        store_status(&mut snapshot);
        assert!(snapshot.status().holding("Ready").is_some() && !snapshot.status().outcome_pending);
    }

    #[test]
    fn damage_that_was_there_before_is_reported_and_fails_nothing() {
        let (snapshot, stalled) = stall_after_a_restart(&["0* 2f", "0* 1"], &["0* 2f", "0* 1"]);
        assert_eq!((stalled, snapshot.status().holding("Degraded").unwrap().reason.as_str()), (None, "DeadReplica"));
    }

    #[test]
    fn a_replica_on_a_pod_that_was_scaled_away_is_cured_by_scaling_up() {
        let stalled = stall_after_a_restart(&["0* 1"], &["0* 1", "3*"]).1.unwrap();
        assert!(stalled.contains("kubectl scale solr books -n shop --replicas 4"), "{stalled}");
    }
}
