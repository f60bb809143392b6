//! That the status says what is true, and names the real cause.

use jiff::SignedDuration;
use kube::ResourceExt;
use serde_json::{Value, json};

use crate::cloud::names;
use crate::cloud::reads::Reads;
use crate::cloud::snapshot::Snapshot;
use crate::decision::decide;
use crate::evaluation::evaluate;
use crate::operation::request::Ask;
use crate::operation::requests;
use crate::solr_state::solr_view::SolrView;
use crate::testing::{cluster, edited, running, store_status, with_history};

fn message(snapshot: &Snapshot, kind: &str) -> String {
    let status = decide(snapshot).status;
    let condition = status.condition(kind).unwrap();
    format!("{} {}: {}", condition.status, condition.reason, condition.message)
}

fn after(mut snapshot: Snapshot, seconds: i64) -> Snapshot {
    store_status(&mut snapshot);
    snapshot.now += SignedDuration::from_secs(seconds);
    snapshot
}

fn asking(mut snapshot: Snapshot, requests: Value) -> Snapshot {
    snapshot.cloud.annotations_mut().insert(names::REQUESTS.into(), requests.to_string());
    snapshot
}

fn evicting(snapshot: Snapshot) -> Snapshot {
    asking(snapshot, json!([{ "id": "e", "ask": "evict", "pod": "books-solrcloud-1", "uid": "pod-1" }]))
}

#[test]
fn a_zookeeper_outage_is_named_although_no_pod_is_ready() {
    let mut snapshot = edited(running(json!({}), &["0* 1"]), json!({ "solrLogLevel": "WARN" }));
    snapshot.objects.pods.iter_mut().for_each(|pod| pod.status.as_mut().unwrap().conditions = None);
    snapshot.solr = SolrView { disconnected: ["books-solrcloud-2".into()].into(), ..SolrView::unreadable("no answer") };
    let stalled = message(&after(snapshot, 30), "Stalled");
    assert!(stalled.starts_with("True ZookeeperUnavailable") && stalled.contains("zk:2181"), "{stalled}");
}

#[test]
fn no_time_is_estimated_once_a_pod_has_overrun_it() {
    let now = crate::testing::now();
    let status = json!({ "secondsPerPod": 40, "rollout": { "restarts": [{ "started": now }] } });
    let status = serde_json::from_value(status).unwrap();
    let left = |spent| super::estimate(2, &status, 0, now + SignedDuration::from_secs(spent)).map(|it| it.as_secs());
    assert_eq!([left(10), left(40), left(41)], [Some(70), Some(40), None]);
}

#[test]
fn a_read_only_collection_stops_restarts_and_moves_and_is_named() {
    let mut snapshot = running(json!({}), &["0T* 1T"]);
    snapshot.solr.settings.entry("docs".into()).or_default().read_only = true;
    let restart = json!([{ "id": "r", "ask": "restart", "pods": ["books-solrcloud-1"] }]);
    for (snapshot, reason) in
        [(evicting(snapshot.clone()), "CannotMove"), (asking(snapshot, restart), "CollectionReadOnly")]
    {
        let next = evaluate(&snapshot).next;
        assert!(next.pod_steps.is_empty() && next.solr_steps.is_empty());
        let stalled = message(&after(snapshot, 30), "Stalled");
        assert!(stalled.contains(reason) && stalled.contains("readOnly=false"), "{stalled}");
    }
}

#[test]
fn a_refused_spec_lifts_no_pause_and_a_paused_move_is_not_called_moving() {
    let mut snapshot = evicting(running(json!({}), &["0* 1"]));
    assert_eq!(evaluate(&snapshot).next.solr_steps.len(), 1);
    snapshot.cloud.annotations_mut().insert(names::PAUSED.into(), "true".into());
    assert!(message(&snapshot, "Progressing").starts_with("False Paused: 1 replica to go. The cloud is paused."));
    snapshot.inputs.problem = Some("the ConfigMap does not exist".into());
    assert_eq!(evaluate(&snapshot).next.solr_steps, []);
}

#[test]
fn an_unknown_request_is_refused_alone() {
    let requests = json!([
        { "id": "a", "ask": "defragment" },
        { "id": "b", "ask": "waive", "rule": "gravity" },
        7,
        { "id": "c", "ask": "restart" },
    ]);
    let mut snapshot = asking(running(json!({}), &["0* 1"]), requests);
    let (earlier, status) = (snapshot.status().clone(), decide(&snapshot).status);
    assert_eq!(status.refused_requests.keys().collect::<Vec<_>>(), ["a", "b", "entry 3"]);
    assert!(status.pending_restarts.len() == 3 && status.holding("Stalled").is_none());
    assert_eq!(super::events(&earlier, &status).iter().filter(|it| it.reason == "RequestRefused").count(), 3);
    assert_eq!(requests::unknown_to_keep(&snapshot).len(), 3);
    snapshot.cloud.status = Some(status);
    assert!(requests::are_all_seen(&snapshot) && requests::unknown_to_keep(&snapshot).is_empty());
}

#[test]
fn a_second_waiver_leaves_the_first_in_force() {
    let mut snapshot =
        running(json!({ "updateStrategy": { "managed": { "singleCopyShards": "Restart" } } }), &["0*", "1*"])
            .with_requests([Ask::Restart { pods: vec![], at: None, waive: Some("pod-budget".into()) }]);
    store_status(&mut snapshot);
    let both = evaluate(&snapshot.with_requests([Ask::Waive { rule: "overseer-last".into() }]));
    assert_eq!(both.next.plan.waves.len(), 1);
}

#[test]
fn a_shard_with_fewer_replicas_than_its_collection_asks_for_is_degraded() {
    let mut snapshot = running(json!({}), &["0* 1", "2*"]);
    snapshot.solr.settings.entry("docs".into()).or_default().replicas_per_shard = 2;
    assert_eq!(
        message(&snapshot, "Degraded"),
        "True TooFewReplicas: 1 shard with fewer replicas than the collection asks for: docs/shard2. Run `kubectl solr repair books -n shop`."
    );
}

#[test]
fn a_cloud_is_not_ready_before_its_volumes_have_taken_a_larger_request() {
    let size = |size| json!({ "resources": { "requests": { "storage": size } } });
    let mut snapshot =
        running(json!({ "dataStorage": { "persistent": { "pvcTemplate": { "spec": size("2Gi") } } } }), &["0* 1"]);
    let metadata = json!({ "name": "data-books-solrcloud-0", "labels": { names::TECHNOLOGY_LABEL: names::SOLR } });
    let claim = json!({ "metadata": metadata, "spec": size("1Gi"), "status": { "phase": "Bound" } });
    snapshot.objects.claims.push(serde_json::from_value(claim).unwrap());
    assert_eq!(message(&snapshot, "Ready"), "False Rollout: Growing 1 volume.");
}

#[test]
fn a_pod_that_runs_out_of_heap_says_so() {
    let spec = json!({ "solrJavaMem": "-Xms8m -Xmx24m -Dsecret=x" });
    let mut snapshot = running(spec.clone(), &["0* 1"]);
    let exit = json!({ "exitCode": 134, "startedAt": snapshot.now, "finishedAt": snapshot.now });
    let container = json!({ "name": names::SOLR_CONTAINER, "restartCount": 3, "ready": false, "lastState": { "terminated": exit } });
    snapshot.objects.pods[2].status = serde_json::from_value(json!({ "containerStatuses": [container] })).unwrap();
    assert!(!message(&snapshot, "Stalled").contains("undo"), "there is no earlier spec");
    snapshot.objects.revisions.extend(with_history(&[json!({}), spec]).objects.revisions.split_off(1));
    let stalled = message(&snapshot, "Stalled");
    assert!(
        stalled.contains("Java heap (-Xmx24m). Raise spec.solrJavaMem.") && stalled.contains("rollout undo books"),
        "{stalled}"
    );
}

#[test]
fn pods_that_something_else_restarts_in_mid_rollout_are_counted() {
    let mut snapshot = running(json!({}), &["0* 1"]);
    let restarts = json!({ "restarts": [{ "pod": "books-solrcloud-2", "uid": "old" }] });
    snapshot.cloud.status.as_mut().unwrap().rollout = serde_json::from_value(restarts).unwrap();
    snapshot.objects.pods.iter_mut().for_each(|pod| pod.status = None);
    snapshot.solr.cluster = Ok(cluster(0, &["0* 1"]).into());
    assert!(message(&snapshot, "Progressing").contains("0 of 3 pods restarted"));
}

#[test]
fn the_overseer_is_asked_for_in_a_rollout_outside_the_maintenance_window() {
    let windows = json!({ "maintenanceWindows": [{ "schedule": "0 3 * * *", "duration": "1h" }] });
    let mut snapshot = edited(
        running(json!({ "updateStrategy": { "managed": windows } }), &["0* 1"]),
        json!({ "solrLogLevel": "WARN" }),
    );
    assert!(!Reads::before_solr(&snapshot).need_overseer());
    snapshot.cloud.status.as_mut().unwrap().rollout = Some(Default::default());
    assert!(Reads::before_solr(&snapshot).need_overseer());
}

#[test]
fn consent_to_lose_one_shard_is_no_consent_for_another() {
    let snapshot = edited(
        crate::testing::ephemeral(running(json!({ "replicas": 2 }), &["0* 1P", "1* 0P"])),
        json!({ "solrLogLevel": "WARN" }),
    );
    let consenting = |shards: &[&str]| {
        snapshot.with_requests([Ask::LoseDataOf { shards: shards.iter().map(|shard| shard.to_string()).collect() }])
    };
    let kept = |snapshot: &Snapshot| {
        let blocked = evaluate(snapshot).next.plan.blocked.into_iter();
        blocked
            .filter(|pod| pod.rule == crate::rollout::plan::rule::Rule::KeepData)
            .map(|pod| pod.pod)
            .collect::<Vec<_>>()
    };
    assert_eq!([kept(&consenting(&[])), kept(&consenting(&["docs/shard2"]))], [vec![0, 1], vec![0]]);
    assert_eq!(kept(&consenting(&["docs/shard1", "docs/shard2"])), [0; 0]);
}

#[test]
fn a_crash_is_explained_from_its_log_and_the_log_is_not_quoted() {
    let crashing = |log: &str| {
        let mut snapshot = running(json!({}), &["0* 1"]);
        let run = json!({ "exitCode": 1, "message": log, "startedAt": snapshot.now, "finishedAt": snapshot.now });
        let solr = json!({ "name": names::SOLR_CONTAINER, "image": "", "imageID": "", "ready": false, "restartCount": 3, "lastState": { "terminated": run } });
        snapshot.objects.pods[2].status = serde_json::from_value(json!({ "containerStatuses": [solr] })).unwrap();
        assert!(!crate::cloud::report::write(&snapshot).to_string().contains("hunter2"));
        message(&snapshot, "Stalled")
    };
    let (full, other) = (crashing("-Dpass=hunter2\ncp: write error: No space left on device"), crashing("hunter2"));
    assert!(full.contains("Its disk is full.") && !full.contains("hunter2"), "{full}");
    assert!(other.contains("`kubectl logs books-solrcloud-2 -n shop -c solrcloud-node --previous`"), "{other}");
}
