//! Drains, zones and nodes that die.

use std::sync::Arc;

use kube::ResourceExt;
use serde_json::{Value, json};

use crate::cloud::names;
use crate::cloud::snapshot::{NodeFacts, Snapshot, node_facts};
use crate::decision::decide;
use crate::evaluation::evaluate;
use crate::operation::action::{Kind, Verb};
use crate::operation::request::Ask;
use crate::solr_state::solr_view::Health;
use crate::testing::{ephemeral, node, running};

/// Pod N is on node N, in the Nth of these zones.
fn in_zones(mut snapshot: Snapshot, zones: &str) -> Snapshot {
    for (index, (pod, zone)) in snapshot.objects.pods.iter_mut().zip(zones.chars()).enumerate() {
        pod.spec.as_mut().unwrap().node_name = Some(format!("node-{index}"));
        snapshot.objects.nodes.insert(format!("node-{index}"), NodeFacts { zone: Some(zone.into()), cordoned: false });
    }
    snapshot
}

fn budget(snapshot: &Snapshot) -> Value {
    let found = decide(snapshot).actions.into_iter().find(|action| action.kind == Kind::PodDisruptionBudget);
    let Some(Verb::Apply(mut manifest)) = found.map(|action| action.verb) else { panic!("there is no budget") };
    manifest["spec"].take()
}

fn with_status(mut snapshot: Snapshot, pod: usize, change: Value) -> Snapshot {
    let status = &mut snapshot.objects.pods[pod].status;
    *status = serde_json::from_value(crate::support::json::merged(json!(status), change)).unwrap();
    snapshot.solr.health.insert(format!("books-solrcloud-{pod}"), Health::NotLive);
    Arc::make_mut(snapshot.solr.cluster.as_mut().unwrap()).live_nodes.remove(&node(pod));
    snapshot
}

#[test]
fn an_autoscalers_taint_is_a_cordon() {
    let is_cordoned = |key: &str| {
        node_facts(
            &serde_json::from_value(json!({ "spec": { "taints": [{ "key": key, "effect": "NoSchedule" }] } })).unwrap(),
        )
        .cordoned
    };
    assert_eq!(
        ["karpenter.sh/disrupted", "ToBeDeletedByClusterAutoscaler", "dedicated"].map(is_cordoned),
        [true, true, false]
    );
}

#[test]
fn an_ephemeral_cloud_spares_one_pod_only_if_it_can_rebuild_it_and_never_a_second_unseen() {
    let recovered = |shards: &[&str]| {
        let mut snapshot = in_zones(ephemeral(running(json!({}), shards)), "abc");
        snapshot
            .objects
            .pods
            .iter_mut()
            .for_each(|pod| drop(pod.labels_mut().insert(names::RECOVERED_LABEL.into(), "true".into())));
        snapshot
    };
    let open = budget(&recovered(&["0* 1", "2* 1"]));
    assert_eq!(
        (&open["maxUnavailable"], &open["selector"]["matchExpressions"][0]["key"]),
        (&json!(1), &json!(names::RECOVERED_LABEL))
    );
    for closed in [
        recovered(&["0* 1", "2*"]),
        recovered(&["0* 1P"]),
        recovered(&["0* 1r"]),
        ephemeral(running(json!({}), &["0* 1"])),
    ] {
        assert_eq!(budget(&closed)["maxUnavailable"], 0);
    }
    // With no pod to move to, a cordon must not block the drain for ever.
    let mut full = recovered(&["0* 1 2"]);
    full.objects.nodes.get_mut("node-2").unwrap().cordoned = true;
    assert_eq!((&budget(&full)["maxUnavailable"], evaluate(&full).next.stall), (&json!(1), None));
}

#[test]
fn solr_is_read_each_second_while_a_new_replica_would_be_on_a_pod_that_may_be_evicted() {
    let wait = |shards: &[&str]| {
        let mut snapshot = ephemeral(running(json!({ "replicas": 2 }), shards));
        for pod in &mut snapshot.objects.pods {
            pod.labels_mut().insert(names::RECOVERED_LABEL.into(), "true".into());
        }
        decide(&snapshot).look_again_in.as_secs()
    };
    assert_eq!([wait(&[]), wait(&["0*"]), wait(&["0* 1"])], [1, 1, 1], "no collection, an empty pod, a pod to spare");
    assert_eq!(wait(&["0*", "1*"]), 5, "every pod is protected");
}

#[test]
fn a_crashing_pod_may_be_evicted_and_one_that_only_looks_down_may_not() {
    let crashed =
        json!({ "name": names::SOLR_CONTAINER, "ready": false, "restartCount": 4, "image": "", "imageID": "" });
    let crashing = json!({ "conditions": [], "containerStatuses": [crashed] });
    let policy = |snapshot, change: &Value| {
        budget(&with_status(snapshot, 1, change.clone()))["unhealthyPodEvictionPolicy"].take()
    };
    assert_eq!(policy(running(json!({}), &["0* 1"]), &crashing), "AlwaysAllow");
    assert_eq!(policy(ephemeral(running(json!({}), &["0* 1"])), &crashing), "AlwaysAllow");
    assert_eq!(policy(ephemeral(running(json!({}), &["1*"])), &crashing), "IfHealthyBudget");
    assert_eq!(policy(running(json!({}), &["0* 1"]), &json!({ "conditions": [] })), "IfHealthyBudget");
}

#[test]
fn a_dead_node_is_named_with_its_shards_and_a_repair_rebuilds_them_elsewhere() {
    let silent = json!({ "conditions": [{ "type": "Ready", "status": "False" }, { "type": "ContainersReady", "status": "True" }] });
    let snapshot = with_status(in_zones(running(json!({}), &["0* 1", "1*"]), "abc"), 1, silent);
    let stall = decide(&snapshot).status.holding("Stalled").unwrap().clone();
    assert_eq!(stall.reason, "NodeDown");
    assert!(
        stall.message.contains("no other replica: docs/shard2. These shards are at risk: docs/shard1."),
        "{stall:?}"
    );
    let moves = evaluate(&snapshot.with_requests([Ask::Repair { nodes: vec![node(1)] }])).next.moves.moves;
    assert_eq!(moves.iter().map(|it| (it.shard.as_str(), it.target_pod)).collect::<Vec<_>>(), [("shard1", Some(2))]);
}

#[test]
fn a_shard_in_one_zone_is_warned_of_and_a_rebalance_spreads_it() {
    let snapshot = in_zones(running(json!({ "replicas": 4 }), &["0* 1", "2* 3"]), "aabb");
    let warnings = decide(&snapshot).findings;
    assert!(warnings[0].message.contains("docs/shard1 (a), docs/shard2 (b)"), "{warnings:?}");
    let moves = evaluate(&snapshot.with_requests([Ask::Rebalance])).next.moves.moves;
    let ends: Vec<_> = moves.iter().map(|it| (it.source_pod.unwrap(), it.target_pod.unwrap())).collect();
    assert_eq!(ends, [(1, 2), (2, 1)]);
    let one_zone = in_zones(running(json!({}), &["0* 1"]), "aaa");
    assert_eq!(decide(&one_zone).findings, []);
}
