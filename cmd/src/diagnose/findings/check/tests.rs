use serde_json::{Value, json};

use solrcloud_core::evaluation::evaluate;
use solrcloud_core::replicas::comparison::may_have_stopped_copying;
use solrcloud_core::solr_state::inspection::{Inspection, Unlike};
use solrcloud_core::testing::{backup, core_figures, ephemeral, now, running, with_sizes};

use super::*;

/// A cloud with nothing to find, if its shards are sound.
fn inspected(spec: Value, shards: &[&str]) -> Snapshot {
    let mut snapshot = running(spec, shards);
    snapshot.solr.figures = with_sizes(evaluate(&snapshot).cloud, &[500; 2], &[9000; 3]).figures;
    snapshot.solr.inspection = Some(Inspection::default());
    let mut saved = backup(json!({}));
    let run =
        json!({ "startTimestamp": now(), "collectionBackupStatuses": [{ "collection": "docs", "successful": true }] });
    saved.status = serde_json::from_value(run).unwrap();
    snapshot.objects.backups.push(saved);
    snapshot
}

fn sound() -> Snapshot {
    inspected(json!({}), &["0* 1"])
}

fn found(snapshot: &Snapshot) -> Vec<Finding> {
    all(&CloudView::of(snapshot.clone()), Vec::new())
}

#[track_caller]
fn only(snapshot: &Snapshot, severity: Severity, check: &str) -> Finding {
    let mut all = found(snapshot);
    assert_eq!(
        all.iter().map(|it| (it.severity, it.check_name())).collect::<Vec<_>>(),
        [(severity, check.into())],
        "{all:#?}"
    );
    all.remove(0)
}

#[test]
fn a_sound_cloud_has_no_finding() {
    assert_eq!(found(&sound()), []);
}

#[test]
fn a_replica_that_differs_is_rebuilt_unless_it_has_more_than_its_leader() {
    let with = |documents| {
        let (mut snapshot, unlike) = (sound(), Unlike::Differs { documents, leader_documents: 500 });
        snapshot.solr.inspection.as_mut().unwrap().unlike.insert("docs_shard1_replica_n1".into(), unlike);
        only(&snapshot, Severity::Error, "replicas-differ")
    };
    assert_eq!(with(499).next_command(), "kubectl solr repair books -n shop --replica docs_shard1_replica_n1");
    assert!(with(501).cause().contains("The leader has fewer") && !with(501).next_command().contains("repair"));
}

#[test]
fn what_was_not_read_is_unknown_and_not_sound() {
    let mut snapshot = sound();
    (snapshot.solr.inspection, snapshot.solr.figures) = Default::default();
    assert_eq!(found(&snapshot).iter().map(|it| it.severity).collect::<Vec<_>>(), [Severity::Unknown; 2]);
}

#[test]
fn shards_are_judged_by_their_replicas() {
    only(&inspected(json!({}), &["0* 1 2f"]), Severity::Error, "dead-replica");
    only(&inspected(json!({}), &["0* 1 2d"]), Severity::Warning, "replica-down");
    only(&inspected(json!({}), &["0d 1d"]), Severity::Error, "shard-offline");
    assert!(
        only(&inspected(json!({}), &["0* 1", ""]), Severity::Error, "shard-offline")
            .next_command()
            .contains("ADDREPLICA")
    );
    only(&inspected(json!({}), &["0d 1r 2P"]), Severity::Error, "no-leader");
    assert!(
        only(&inspected(json!({}), &["0T* 1P"]), Severity::Warning, "single-replica")
            .next_command()
            .contains("docs --tlog 2")
    );
    let mut lacking = sound();
    lacking.solr.settings.entry("docs".into()).or_default().replicas_per_shard = 3;
    only(&lacking, Severity::Warning, "too-few-replicas");
}

#[test]
fn a_shard_on_one_node_is_moved_to_a_pod_on_another() {
    let mut snapshot = sound();
    let pods = snapshot.objects.pods.iter_mut().zip(["a", "a", "b"]);
    pods.for_each(|(pod, node)| pod.spec.as_mut().unwrap().node_name = Some(node.into()));
    let fix = only(&snapshot, Severity::Warning, "one-node").next_command();
    assert!(fix.contains("move docs/shard1 --from books-solrcloud-1 --to books-solrcloud-2"), "{fix}");
}

#[test]
fn a_disk_needs_room_for_its_largest_replica() {
    let with_free = |free| {
        let mut snapshot = sound();
        snapshot.solr.figures = with_sizes(evaluate(&snapshot).cloud, &[500], &[9000, free, 9000]).figures;
        snapshot
    };
    assert!(only(&with_free(499), Severity::Warning, "disk").cause().contains("books-solrcloud-1 has 499 B free"));
    only(&with_free(10), Severity::Error, "disk");
    assert_eq!(found(&with_free(500)), []);
}

#[test]
fn a_heap_must_leave_room_under_its_limit() {
    let limited = |memory: &str| {
        let options = json!({ "podOptions": { "resources": { "limits": { "memory": memory } } } });
        inspected(json!({ "customSolrKubeOptions": options }), &["0* 1"])
    };
    only(&limited("400Mi"), Severity::Error, "heap");
    assert!(only(&limited("500Mi"), Severity::Warning, "heap").next_command().contains(r#""memory":"656Mi""#));
    assert_eq!(found(&limited("656Mi")), []);
}

#[test]
fn storage_certificates_and_backups_are_checked() {
    only(&ephemeral(sound()), Severity::Warning, "ephemeral-storage");
    let expiring = |days: i64| {
        let (mut snapshot, end) = (sound(), now() + jiff::SignedDuration::from_hours(24 * days));
        snapshot.solr.inspection.as_mut().unwrap().certificates.insert("books-solrcloud-0".into(), Ok(end));
        found(&snapshot).first().map(|finding| finding.severity)
    };
    assert_eq!([-1, 10, 20].map(expiring), [Some(Severity::Error), Some(Severity::Warning), None]);
    let mut later = sound();
    later.now += jiff::SignedDuration::from_hours(49);
    only(&later, Severity::Warning, "no-recent-backup");
}

#[test]
fn only_a_replica_that_has_trailed_for_long_is_suspected() {
    let trailing = |lag: i64, idle: i64| {
        let mut cloud = with_sizes(solrcloud_core::testing::cloud_state(2, &["0T* 1P"]), &[500], &[9000; 2]);
        core_figures(&mut cloud, 1, "docs_shard1_replica_n1").committed_at =
            Some(now() - jiff::SignedDuration::from_secs(lag));
        cloud.now += jiff::SignedDuration::from_secs(idle);
        may_have_stopped_copying(&Layout::of(&cloud)).len()
    };
    assert_eq!([trailing(15, 5), trailing(0, 9000), trailing(900, 5), trailing(15, 900)], [0, 0, 1, 1]);
}

#[test]
fn a_backup_that_has_failed_is_an_error() {
    let mut snapshot = sound();
    snapshot.objects.backups[0].status.as_mut().unwrap().latest.successful = Some(false);
    only(&snapshot, Severity::Error, "backup-failed");
}
