use serde_json::json;

use super::*;
use crate::cloud::report;
use crate::decision::decide;
use crate::evaluation::evaluate;
use crate::operation::action::{Part, Verb};
use crate::rollout::plan::rule::Rule;
use crate::solr_state::cluster_state::ShardState;
use crate::solr_state::solr_view::Health;
use crate::support::json::{merged, without_nulls};
use crate::testing::{edited, running};

fn options(options: Value) -> Value {
    json!({ "customSolrKubeOptions": { "podOptions": options } })
}

fn resources(resources: Value) -> Value {
    options(json!({ "resources": resources }))
}

fn sidecar(image: &str) -> Value {
    options(json!({ "sidecarContainers": [{ "name": "agent", "image": image }] }))
}

fn cloud() -> Snapshot {
    let sized = resources(json!({ "requests": { "cpu": "1", "memory": "2Gi" }, "limits": { "memory": "2Gi" } }));
    running(merged(sized, sidecar("agent:1")), &["0* 1 2"])
}

fn with_pod(mut snapshot: Snapshot, change: Value) -> Snapshot {
    let pod = &mut snapshot.objects.pods[1];
    *pod = serde_json::from_value(without_nulls(merged(json!(pod), change))).unwrap();
    snapshot
}

#[track_caller]
fn assert_verdict(snapshot: &Snapshot, mode: Mode, words: &str) {
    let verdict = &evaluate(snapshot).verdicts[&1];
    assert!(verdict.mode == mode && verdict.reason.contains(words), "{verdict:?} is not {mode:?}, {words:?}");
}

#[test]
fn each_change_of_spec_costs_what_it_must_and_is_named() {
    for (change, mode, words) in [
        (json!({ "replicas": 5, "updateStrategy": { "restartSchedule": "@daily" } }), Mode::Skipped, "current"),
        (options(json!({ "labels": { "team": "a" } })), Mode::Silent, "label team"),
        (options(json!({ "annotations": { "owner": "a" } })), Mode::Silent, "annotation owner"),
        (options(json!({ "annotations": { "a.io/controller": "b" } })), Mode::Silent, "a.io/controller"),
        (options(json!({ "annotations": { "forceRollout": "b" } })), Mode::Graceful, "forceRollout"),
        (options(json!({ "annotations": { "confighash": "b" } })), Mode::Graceful, "confighash"),
        (options(json!({ "imagePullSecrets": [{ "name": "a" }] })), Mode::Silent, "imagePullSecrets"),
        (resources(json!({ "requests": { "cpu": "1000m" } })), Mode::Silent, "cp-solr-xml resources"),
        (resources(json!({ "requests": { "cpu": "500m" } })), Mode::InPlace, "cpu request 1 -> 500m"),
        (resources(json!({ "limits": { "memory": "3Gi" } })), Mode::InPlace, "memory limit 2Gi -> 3Gi"),
        (options(json!({ "tolerations": [{ "key": "a" }] })), Mode::InPlace, "tolerations added"),
        (sidecar("agent:2"), Mode::InPlace, "agent image 1 -> 2"),
        (resources(json!({ "requests": { "memory": "1Gi" } })), Mode::Graceful, "memory request"),
        (json!({ "solrImage": { "tag": "10.0.0" } }), Mode::Graceful, "image 9.10.1 -> 10.0.0"),
        (json!({ "solrJavaMem": "-Xmx1g" }), Mode::Graceful, "-> -Xmx1g"),
        (options(json!({ "nodeSelector": { "a": "b" } })), Mode::Graceful, "nodeSelector"),
        (options(json!({ "annotations": { "checksum/config": "a" } })), Mode::Graceful, "checksum/config"),
        (options(json!({ "annotations": { "bump": "2027-01-01T00:00:00Z" } })), Mode::Graceful, "bump"),
        (options(json!({ "annotations": { names::RESTARTED_AT: "now" } })), Mode::Enforced, "rollout restart"),
    ] {
        assert_verdict(&edited(cloud(), change), mode, words);
    }
}

#[test]
fn a_reason_never_shows_a_value_that_may_be_secret() {
    let secret = json!({ "envVars": [{ "name": "KEY", "value": "hunter2" }], "annotations": { "token": "hunter2" } });
    let snapshot = edited(cloud(), merged(options(secret), json!({ "solrOpts": "-Dpassword=hunter2" })));
    assert_verdict(&snapshot, Mode::Graceful, "env KEY, env SOLR_OPTS");
    assert!(!json!(decide(&snapshot).status).to_string().contains("hunter2"));
    assert!(!report::write(&snapshot).to_string().contains("hunter2"));
}

#[test]
fn the_state_of_a_pod_comes_before_its_template() {
    let metadata = |metadata: Value| json!({ "metadata": metadata });
    for (change, mode, words) in [
        (metadata(json!({ "deletionTimestamp": "2027-01-01T12:00:00Z" })), Mode::Skipped, "terminating"),
        (json!({ "status": { "phase": "Failed" } }), Mode::Skipped, "terminated"),
        (metadata(json!({ "ownerReferences": [] })), Mode::Skipped, "left alone"),
        (metadata(json!({ "annotations": { names::RESTART: "x" } })), Mode::Enforced, "annotated"),
        (metadata(json!({ "labels": { names::REVISION_LABEL: "pruned" } })), Mode::Enforced, "no longer exists"),
    ] {
        assert_verdict(&with_pod(edited(cloud(), json!({ "solrLogLevel": "WARN" })), change), mode, words);
    }
    let mut snapshot = cloud();
    snapshot.objects.stateful_sets[0].metadata.generation = Some(9);
    assert_verdict(&snapshot, Mode::Skipped, "catching up");
    snapshot.objects.pods[1].labels_mut().remove(names::REVISION_LABEL);
    assert_verdict(&snapshot, Mode::Enforced, "no revision");
}

#[test]
fn a_requested_restart_is_done_once_the_pod_has_a_new_uid() {
    let mut snapshot = cloud();
    snapshot.cloud.annotations_mut().insert(names::REQUESTS.into(), r#"[{"id": "a", "ask": "restart"}]"#.into());
    assert_verdict(&snapshot, Mode::Enforced, "restart requested");
    crate::testing::store_status(&mut snapshot);
    assert_verdict(&with_pod(snapshot, json!({ "metadata": { "uid": "new" } })), Mode::Skipped, "current");
}

#[test]
fn a_changed_certificate_or_a_waiting_volume_enforces_a_restart() {
    let certified = |mut snapshot: Snapshot, digest: &str| {
        snapshot.inputs.tls_digest = Some(digest.into());
        edited(snapshot, json!({}))
    };
    let first = certified(cloud(), "a");
    assert_verdict(&first, Mode::Silent, "restartOnTLSSecretUpdate");
    let revision = update_revision(&first.objects.stateful_sets[0]).cloned();
    let first = with_pod(first, json!({ "metadata": { "labels": { names::REVISION_LABEL: revision } } }));
    assert_verdict(&certified(first, "b"), Mode::Enforced, "TLS Secret");

    for (since, mode) in [("11:58", Mode::Skipped), ("11:57", Mode::Enforced)] {
        let volumes = json!([{ "name": "data", "persistentVolumeClaim": { "claimName": "c" } }]);
        let mut snapshot = with_pod(cloud(), json!({ "spec": { "volumes": volumes } }));
        let pending = json!({ "type": "FileSystemResizePending", "status": "True", "lastTransitionTime": format!("2027-01-01T{since}:00Z") });
        let claim = json!({ "metadata": { "name": "c" }, "status": { "conditions": [pending] } });
        snapshot.objects.claims.push(serde_json::from_value(claim).unwrap());
        assert_verdict(&snapshot, mode, "");
    }
}

#[test]
fn a_resize_is_current_once_confirmed_and_graceful_if_it_cannot_be_done() {
    let snapshot = edited(cloud(), resources(json!({ "requests": { "cpu": "2" } })));
    let revision = update_revision(&snapshot.objects.stateful_sets[0]).cloned().unwrap();
    let attempt = |state: &str| {
        with_pod(
            snapshot.clone(),
            json!({ "metadata": { "annotations": { names::IN_PLACE: format!("{revision} {state}") } } }),
        )
    };
    let next = |snapshot: &Snapshot| {
        let patch =
            Rotation::of(snapshot).patch(&snapshot.objects.pods[1], &evaluate(snapshot).verdicts[&1], &mut false)?;
        let Verb::Patch { part, patch, .. } = patch.verb else { return None };
        Some((part, patch["metadata"]["labels"][names::REVISION_LABEL] == *revision))
    };
    let mut begun = attempt("2027-01-01T11:59:00Z");
    assert_eq!(next(&begun), Some((Part::Resize, false)));
    let wanted = snapshot.next_pod().unwrap().containers[0].resources.clone();
    begun.objects.pods[1].spec.as_mut().unwrap().containers[0].resources = wanted.clone();
    assert_eq!(next(&begun), None);
    begun.objects.pods[1].status.as_mut().unwrap().container_statuses.as_mut().unwrap()[0].resources = wanted;
    assert_eq!(next(&begun), Some((Part::Main, true)));

    assert_verdict(&attempt("refused"), Mode::Graceful, "refused it in place");
    assert_verdict(&attempt("2027-01-01T11:00:00Z"), Mode::Graceful, "not confirmed");
    assert_verdict(
        &edited(attempt("refused"), resources(json!({ "requests": { "cpu": "1" } }))),
        Mode::InPlace,
        "undone",
    );
    let infeasible = json!({ "status": { "conditions": [{ "type": "PodResizePending", "status": "True", "reason": "Infeasible" }] } });
    assert_verdict(&with_pod(attempt("2027-01-01T11:59:00Z"), infeasible), Mode::Graceful, "no room");
}

#[test]
fn a_harmless_change_restarts_a_stuck_pod_and_any_pod_under_another_method() {
    let pull_secret = options(json!({ "imagePullSecrets": [{ "name": "a" }] }));
    let stuck = json!({ "status": { "containerStatuses": [] } });
    assert_verdict(&with_pod(edited(cloud(), pull_secret.clone()), stuck), Mode::Graceful, "imagePullSecrets");
    for method in ["Manual", "StatefulSet"] {
        let snapshot = edited(cloud(), merged(pull_secret.clone(), json!({ "updateStrategy": { "method": method } })));
        assert_verdict(&snapshot, Mode::Graceful, "imagePullSecrets");
        assert!(!decide(&snapshot).is_disruptive);
    }
}

#[test]
fn parking_and_windows_defer_a_graceful_change_but_no_enforced_one() {
    let window = |schedule| json!({ "maintenanceWindows": [{ "schedule": schedule, "duration": "2h" }] });
    for (managed, rule) in [
        (json!({ "propagation": "OnRestart" }), Some(Rule::Parked)),
        (window("0 22 * * *"), Some(Rule::Window)),
        (window("0 11 * * *"), None),
    ] {
        let snapshot = edited(cloud(), json!({ "solrLogLevel": "WARN", "updateStrategy": { "managed": managed } }));
        assert_eq!(evaluate(&snapshot).next.plan.blocked.first().map(|blocked| blocked.rule), rule);
        assert!(
            decide(&with_pod(snapshot, json!({ "metadata": { "annotations": { names::RESTART: "" } } }))).is_disruptive
        );
    }
}

#[test]
fn the_next_wave_waits_to_settle_and_a_deadline_stalls_without_deleting() {
    let managed = json!({ "settleSeconds": 60, "progressDeadlineSeconds": 300 });
    let mut snapshot = edited(cloud(), json!({ "solrLogLevel": "WARN", "updateStrategy": { "managed": managed } }));
    let done = json!({ "pod": "books-solrcloud-2", "uid": "old", "wave": 1, "recovered": snapshot.now });
    snapshot.cloud.status.as_mut().unwrap().rollout = serde_json::from_value(json!({ "restarts": [done] })).unwrap();
    assert_eq!(evaluate(&snapshot).next.plan.hold.unwrap().rule, Rule::Settle);
    snapshot.now += jiff::SignedDuration::from_secs(60);
    assert!(decide(&snapshot).is_disruptive);

    let mut slow = edited(snapshot, json!({}));
    std::sync::Arc::make_mut(slow.solr.cluster.as_mut().unwrap()).shards[0].state = ShardState::Recovery;
    crate::testing::store_status(&mut slow);
    slow.now += jiff::SignedDuration::from_secs(300);
    let decision = decide(&slow);
    assert_eq!(decision.status.holding("Stalled").unwrap().reason, "ProgressDeadlineExceeded");
    assert!(!decision.is_disruptive);
}

#[test]
fn an_edit_that_may_cure_a_failing_pod_is_not_answered_with_the_old_stall() {
    let waiting = json!({ "waiting": { "reason": "ImagePullBackOff" } });
    let solr = json!({ "name": names::SOLR_CONTAINER, "image": "solr:typo", "imageID": "", "ready": false, "restartCount": 0, "state": waiting });
    let mut snapshot = with_pod(cloud(), json!({ "status": { "conditions": [], "containerStatuses": [solr] } }));
    crate::testing::store_status(&mut snapshot);
    assert_eq!(snapshot.status().holding("Stalled").unwrap().reason, "PodFailing");

    snapshot.now += jiff::SignedDuration::from_mins(5);
    (snapshot.cloud.spec.solr_image.tag, snapshot.cloud.metadata.generation) = (Some("9.10.2".into()), Some(2));
    let status = decide(&snapshot).status;
    assert_eq!((status.observed_generation, status.holding("Stalled")), (Some(2), None));
}

#[test]
fn a_cloud_is_not_ready_in_the_middle_of_an_election() {
    let ready = |shard| running(json!({}), &[shard]).status().condition("Ready").unwrap().message.clone();
    assert_eq!(
        [ready("0* 1"), ready("0 1")],
        ["3 pods ready and current.", "Waiting for docs/shard1 to elect a leader."]
    );
}

#[test]
fn a_solr_that_cannot_be_reached_is_a_stall_even_while_a_pod_seems_to_be_starting() {
    let mut snapshot = cloud();
    snapshot.solr.cluster = Err("no answer".into());
    snapshot.solr.health.values_mut().for_each(|health| *health = Health::NotLive);
    crate::testing::store_status(&mut snapshot);
    assert_eq!(snapshot.status().holding("Stalled"), None);
    snapshot.now += jiff::SignedDuration::from_secs(30);
    assert_eq!(decide(&snapshot).status.holding("Stalled").unwrap().reason, "SolrUnreachable");
}

#[test]
fn an_improved_template_leaves_the_pods_current_while_its_revision_is_on_its_way() {
    let mut snapshot = cloud();
    let set = &mut snapshot.objects.stateful_sets[0];
    let had = set.status.as_mut().unwrap().update_revision.replace("not-seen-yet".into()).unwrap();
    assert!(!evaluate(&snapshot).is_comparable);

    snapshot.objects.stateful_sets[0].annotations_mut().insert(names::EQUIVALENT_REVISION.into(), had);
    assert!(evaluate(&snapshot).is_comparable);
    assert_verdict(&snapshot, Mode::Skipped, "current");
}

#[test]
fn a_held_template_leaves_the_pods_current_until_kubernetes_has_seen_the_write() {
    let mut snapshot = cloud();
    snapshot.objects.stateful_sets[0].metadata.generation = Some(2);
    assert!(!evaluate(&snapshot).is_comparable);

    snapshot.objects.stateful_sets[0].annotations_mut().insert(names::TEMPLATE_HELD.into(), "true".into());
    assert!(evaluate(&snapshot).is_comparable);
    let behind = json!({ "metadata": { "labels": { names::REVISION_LABEL: "earlier" } } });
    assert!(!evaluate(&with_pod(snapshot, behind)).is_comparable);
}
