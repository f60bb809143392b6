use jiff::SignedDuration;
use serde_json::json;

use super::*;
use crate::names;
use crate::testing::{edited, ephemeral, running, store_status};

fn applied(decision: &Decision, kind: Kind) -> &serde_json::Value {
    let manifest = decision.actions.iter().find_map(|action| match &action.verb {
        Verb::Apply(manifest) if action.kind == kind => Some(manifest),
        _ => None,
    });
    manifest.unwrap()
}

/// Why it is stalled once nothing has changed for so long.
fn stalled_after(mut snapshot: Snapshot, seconds: i64) -> Option<String> {
    store_status(&mut snapshot);
    snapshot.now += SignedDuration::from_secs(seconds);
    decide(&snapshot).status.holding("Stalled").map(|stalled| stalled.reason.clone())
}

#[test]
fn consent_to_another_zookeeper_is_no_consent_to_lose_data() {
    let consenting = |snapshot, replicas: usize| {
        let zookeeper = json!({ "connectionInfo": { "internalConnectionString": "new:2181" } });
        let mut snapshot = edited(snapshot, json!({ "replicas": replicas, "zookeeperRef": zookeeper }));
        let request =
            request::Request { id: "a".into(), ask: request::Ask::UseZookeeper { connection: "new:2181".into() } };
        snapshot.cloud.annotations_mut().insert(names::REQUESTS.into(), json!([request]).to_string());
        decide(&snapshot)
    };
    let shrinking = consenting(running(json!({}), &["2*"]), 2);
    assert!(shrinking.plan.pods().count() == 3 && applied(&shrinking, Kind::StatefulSet)["spec"]["replicas"] == 3);

    let fragile = consenting(ephemeral(running(json!({}), &["2*"])), 3);
    assert!(!fragile.is_disruptive && !upkeep::is_empty_and_ephemeral(&Layout::of(&fragile.fleet), 2));
    assert_eq!(fragile.status.holding("Stalled").unwrap().reason, "DataWouldBeLost");
}

#[test]
fn stopping_an_ephemeral_cloud_needs_consent_even_with_vacating_off() {
    let stop = json!({ "replicas": 0, "scaling": { "vacatePodsOnScaleDown": false } });
    let decision = decide(&edited(ephemeral(running(json!({}), &["0* 1"])), stop));
    assert_eq!(applied(&decision, Kind::StatefulSet)["spec"]["replicas"], 3);
    assert_eq!(decision.status.holding("Stalled").unwrap().reason, "DataWouldBeLost");
}

#[test]
fn the_disruption_budget_follows_the_shards_under_an_invalid_spec() {
    for (shard, allowed) in [("0* 1", 1), ("0* 1r", 0)] {
        let mut snapshot = running(json!({}), &[shard]);
        snapshot.cloud.spec.update_strategy.managed.max_pods_unavailable =
            serde_json::from_value(json!("abc")).unwrap();
        let decision = decide(&snapshot);
        assert_eq!(decision.status.holding("Stalled").unwrap().reason, "InvalidSpec");
        assert_eq!(applied(&decision, Kind::PodDisruptionBudget)["spec"]["maxUnavailable"], allowed);
    }
}

#[test]
fn a_settle_time_does_not_excuse_a_pod_that_never_recovers() {
    let managed = json!({ "settleSeconds": 600, "progressDeadlineSeconds": 300 });
    for (shard, stalled) in [("0* 2r", Some("ProgressDeadlineExceeded")), ("0* 2", None)] {
        let mut snapshot = running(json!({ "updateStrategy": { "managed": managed } }), &[shard]);
        snapshot.objects.pods[1].annotations_mut().insert(names::RESTART.into(), String::new());
        let restart = json!({ "pod": "books-solrcloud-2", "uid": "old", "wave": 1, "started": snapshot.now });
        snapshot.cloud.status.as_mut().unwrap().rollout =
            serde_json::from_value(json!({ "restarts": [restart] })).unwrap();
        assert_eq!(stalled_after(snapshot, 300).as_deref(), stalled, "{shard}");
    }
}

#[test]
fn an_open_solr_is_a_stall_in_a_cloud_at_rest() {
    let mut snapshot = running(json!({ "solrSecurity": { "authenticationType": "Basic" } }), &["0* 1"]);
    snapshot.solr.refuses_strangers = Some(false);
    assert_eq!([stalled_after(snapshot.clone(), 5), stalled_after(snapshot, 30)], [None, Some("SolrIsOpen".into())]);
}

#[test]
fn a_cloud_is_polled_for_what_no_watch_would_bring() {
    let wait = |snapshot: &Snapshot| decide(snapshot).look_again_in.as_secs();
    let mut snapshot = running(json!({}), &["0*"]);
    assert_eq!(wait(&snapshot), 5, "Solr's state");
    snapshot.objects.pods.iter_mut().for_each(|pod| pod.status = None);
    snapshot.solr = crate::solr::SolrView::unreadable("no Solr container is running");
    assert_eq!(wait(&snapshot), 30, "a start that takes too long");
    snapshot.objects.pods.clear();
    assert_eq!(wait(&snapshot), 10, "a pod that is refused");

    let mut stopped = running(json!({ "replicas": 0 }), &[] as &[&str]);
    assert_eq!(wait(&stopped), 120);
    stopped.inputs.problem = Some("a Secret does not exist".into());
    assert_eq!(wait(&stopped), 30);
}
