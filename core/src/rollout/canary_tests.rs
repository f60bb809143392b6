//! A canary from its first pod to its promotion or its way back.

use std::sync::Arc;

use kube::ResourceExt;
use serde_json::json;

use super::canary;
use super::hand_off::leader_change::Cause;
use crate::cloud::layout::Layout;
use crate::cloud::names;
use crate::cloud::snapshot::{Snapshot, update_revision};
use crate::decision::decide;
use crate::evaluation::evaluate;
use crate::operation::request::Ask;
use crate::replicas::moves::Purpose;
use crate::solr_state::cluster_state::ReplicaState;
use crate::solr_state::solr_view::CoreFault;
use crate::testing::{edited, node, running, store_status};

fn upgrading(size: u16, shards: &[&str]) -> Snapshot {
    let change = json!({ "solrImage": { "tag": "10.0.0" }, "updateStrategy": { "managed": { "canary": size } } });
    edited(running(json!({ "replicas": 4 }), shards), change)
}

fn revision(snapshot: &Snapshot) -> String {
    snapshot.stateful_set().and_then(update_revision).unwrap().clone()
}

fn restarted(mut snapshot: Snapshot, pod: usize) -> Snapshot {
    let (revision, template) = (revision(&snapshot), snapshot.next_pod().cloned());
    snapshot.objects.pods[pod].labels_mut().insert(names::REVISION_LABEL.into(), revision);
    snapshot.objects.pods[pod].spec.as_mut().unwrap().containers = template.unwrap().containers;
    snapshot
}

fn planned(snapshot: &Snapshot) -> Vec<usize> {
    let mut pods: Vec<usize> = evaluate(snapshot).next.plan.pods().map(|planned| planned.pod).collect();
    pods.sort();
    pods
}

#[test]
fn the_canary_is_neither_the_overseer_nor_empty_nor_the_only_leader_of_a_shard() {
    assert_eq!(planned(&upgrading(1, &["0 1*", "2*"])), [1]);
    // Pods 2 and 3 together would hold every replica of the second shard.
    assert_eq!(planned(&upgrading(2, &["0 1*", "0* 1", "2* 3"])), [1, 3]);
}

#[test]
fn the_others_wait_even_for_a_requested_restart_until_this_revision_is_promoted() {
    let held = restarted(upgrading(1, &["0* 1", "2* 3"]), 3);
    let status = decide(&held).status;
    let ready = status.condition("Ready").unwrap();
    assert_eq!((ready.reason.as_str(), status.holding("Progressing")), ("Canary", None));
    assert!(ready.message.contains("books-solrcloud-3") && ready.message.contains("rollout promote"), "{ready:?}");
    let restart = Ask::Restart { pods: vec!["books-solrcloud-1".into()], at: None, waive: None };
    assert_eq!(planned(&held.with_requests([restart])), [0; 0]);
    assert_eq!(planned(&held.with_requests([Ask::Promote { revision: "another".into() }])), [0; 0]);
    assert_eq!(planned(&held.with_requests([Ask::Promote { revision: revision(&held) }])), [0, 1, 2]);
}

#[test]
fn a_canary_hands_over_what_another_pod_can_lead() {
    let held = evaluate(&restarted(upgrading(1, &["0 3*", "1P 3*"]), 3));
    let hand_offs: Vec<_> = held.next.hand_off_steps.iter().map(|it| (it.shard.as_str(), it.cause)).collect();
    assert_eq!(hand_offs, [("shard1", Cause::Canary)]);
    assert_eq!(canary::shards_without_a_way_back(&Layout::of(&held.cloud)), ["docs/shard2"]);
}

#[test]
fn a_second_edit_goes_to_the_same_canary() {
    let held = restarted(upgrading(1, &["0* 1", "2* 3"]), 1);
    assert_eq!(planned(&edited(held, json!({ "solrLogLevel": "WARN" }))), [1]);
}

#[test]
fn the_old_spec_needs_no_promotion_and_an_abort_rebuilds_what_cannot_load() {
    let held = restarted(upgrading(1, &["0* 1", "2* 3"]), 3);
    let undone = edited(held, json!({ "solrImage": { "tag": "9.10.1" } }));
    assert_eq!(planned(&undone), [3]);

    let mut aborted = undone.with_requests([Ask::Abort { nodes: vec![node(3)] }]);
    store_status(&mut aborted);
    let mut back = restarted(aborted, 3);
    assert_eq!(decide(&back).status.aborting, [""; 0]);
    let replica = &mut Arc::make_mut(back.solr.cluster.as_mut().unwrap()).shards[1].replicas[1];
    replica.state = ReplicaState::Down;
    back.solr.core_faults.insert("books-solrcloud-3".into(), [(replica.core.clone(), CoreFault::CannotLoad)].into());
    let decision = decide(&back);
    let moves: Vec<_> = decision.evaluation.next.moves.moves.iter().map(|it| (it.purpose, it.target_pod)).collect();
    assert_eq!((moves, decision.status.aborting), (vec![(Purpose::Repair, Some(3))], vec![node(3)]));
}

#[test]
fn no_other_cause_for_a_restart_gets_past_the_canary() {
    let mut held = restarted(upgrading(1, &["0* 1", "2* 3"]), 3);
    held.objects
        .pods
        .iter_mut()
        .take(3)
        .for_each(|pod| drop(pod.annotations_mut().insert(names::RESTART.into(), "now".into())));
    assert_eq!(planned(&held), [0; 0]);
}

#[test]
fn an_abort_waits_for_no_window_and_frees_no_later_change() {
    let held = restarted(upgrading(1, &["0* 1", "2* 3"]), 3);
    let parked =
        json!({ "solrImage": { "tag": "9.10.1" }, "updateStrategy": { "managed": { "propagation": "OnRestart" } } });
    let mut aborted = edited(held, parked).with_requests([Ask::Abort { nodes: vec![node(3)] }]);
    assert_eq!(planned(&aborted), [3]);
    store_status(&mut aborted);
    let again =
        json!({ "solrImage": { "tag": "10.0.0" }, "updateStrategy": { "managed": { "propagation": "Always" } } });
    assert_eq!(planned(&edited(restarted(aborted, 3), again)).len(), 1);
}

#[test]
fn a_canary_that_cannot_load_a_core_is_a_stall() {
    let mut begun = upgrading(1, &["0* 1", "2* 3"]);
    store_status(&mut begun);
    let mut held = restarted(begun, 3);
    held.objects.pods[3].metadata.uid = Some("new".into());
    let replica = &mut Arc::make_mut(held.solr.cluster.as_mut().unwrap()).shards[1].replicas[1];
    replica.state = ReplicaState::Down;
    held.solr.core_faults.insert("books-solrcloud-3".into(), [(replica.core.clone(), CoreFault::CannotLoad)].into());
    let status = decide(&held).status;
    assert_eq!(status.holding("Stalled").map(|it| it.reason.as_str()), Some("DeadReplica"), "{:#?}", status.conditions);
}

#[test]
fn an_older_replica_that_does_not_recover_from_the_canary_is_a_stall_with_no_way_back() {
    let found = |shard: &str| {
        let mut held = restarted(upgrading(1, &["0* 1", shard]), 3);
        let replicas = &mut Arc::make_mut(held.solr.cluster.as_mut().unwrap()).shards[1].replicas;
        replicas[0].state = ReplicaState::Recovering;
        let evaluation = evaluate(&held);
        let layout = Layout::of(&evaluation.cloud);
        (canary::follower_of_a_newer_leader(&held, &layout), canary::shards_without_a_way_back(&layout))
    };
    let (stall, shards) = found("2 3*");
    let message = stall.unwrap().to_string();
    assert!(message.contains("docs/shard2 on books-solrcloud-2") && message.contains("rollout promote"), "{message}");
    assert_eq!(shards, ["docs/shard2"]);
    assert_eq!(found("2 1* 3"), (None, Vec::new()));
}
