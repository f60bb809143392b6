//! The first line is true, and a cause comes before its symptoms.

use serde_json::json;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::config_set::upload_name;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::diagnosis::finding::Finding;
use solrcloud_core::testing::{edited, now, store_status};

use super::of_evidence::of_log;
use super::{cloud, found, sound};
use crate::cloud_view::CloudView;
use crate::diagnose::findings::check;
use crate::diagnose::summary::Summary;

fn only(code: Code) -> Finding {
    found(code, true).into_iter().find(|it| it.code == code).unwrap()
}

fn told(mut snapshot: Snapshot, evidence: &[Code]) -> Vec<String> {
    store_status(&mut snapshot);
    let summary = Summary::of(&CloudView::of(snapshot), &evidence.iter().map(|code| only(*code)).collect::<Vec<_>>());
    let lines = summary.lines.iter().map(|(label, text)| format!("{label}: {text}"));
    let others = summary.others.iter().map(|it| format!("{:?}: {}", it.severity, it.code));
    [format!("{}: {}", summary.title(), summary.message)].into_iter().chain(lines).chain(others).collect()
}

#[test]
fn a_sound_cloud_has_one_line_and_a_clients_mistake_does_not_change_it() {
    assert_eq!(told(sound(), &[]), ["Ready: 3 pods ready and current."]);
    assert_eq!(told(sound(), &[Code::BadRequests]), ["Ready: 3 pods ready and current.", "Note: BadRequests"]);
    assert!(
        check::all(&CloudView::of(sound()), vec![only(Code::BadRequests)])
            .iter()
            .all(|it| it.code != Code::BadRequests)
    );
}

#[test]
fn failing_searches_come_first_even_in_a_rollout_and_what_is_logged_folds_under_them() {
    let lines = told(edited(sound(), json!({ "solrLogLevel": "WARN" })), &[Code::ErrorsLogged, Code::SearchesFail]);
    assert_eq!(lines[0], "Failing: Searches of docs fail. One for *:* gets HTTP 400: undefined field a.");
    assert_eq!(lines[1], "Symptoms: ErrorsLogged (docs)");
    assert!(lines[3].starts_with("Also: 0 of 3 pods restarted") && lines.len() == 4, "{lines:#?}");
}

#[test]
fn an_error_beside_a_ready_cloud_is_in_the_first_line() {
    assert!(told(sound(), &[Code::BackupFailed])[0].starts_with("Ready, with an error: SolrBackup nightly"));
}

#[test]
fn repair_is_advised_unless_the_cause_would_make_it_fail() {
    let with = |evidence| told(cloud(&["0* 1f"]), evidence).join("\n");
    assert!(
        with(&[]).contains("\nRun: kubectl solr repair books") && with(&[Code::CoreCannotLoad]).contains("solr repair")
    );
    let broken = with(&[Code::ConfigSetBroken]);
    assert!(broken.contains("\nCause: books-solrcloud-1 cannot load") && !broken.contains("solr repair"), "{broken}");
}

#[test]
fn a_trouble_of_one_collection_explains_nothing_of_another() {
    let of_films = Finding {
        subject: solrcloud_core::diagnosis::finding::Subject::Collection("films".into()),
        ..only(Code::ErrorsLogged)
    };
    let all = check::all(&CloudView::of(sound()), vec![only(Code::SearchesFail), of_films]);
    assert!(all.iter().all(|it| it.explained_by.is_none()), "{all:#?}");
}

#[test]
fn what_an_upload_meets_in_its_own_collection_is_not_blamed_on_the_volume() {
    let logged = |name: &str| {
        let error = format!("SolrException: /var/solr/data/{name}_shard1_replica_n1/stop.txt");
        of_log(sound(), format!("2027-01-01 12:00:00.001 ERROR (qtp-1) [] o.a.s.Logger Failed =>{error}"))
    };
    assert!(logged("docs")[0].message.contains("the volume"));
    assert_eq!(logged(&upload_name("shop", now())), []);
}

#[test]
fn the_released_keys_of_a_stall_stay() {
    let shown = json!(only(Code::InvalidSpec));
    assert_eq!([&shown["check"], &shown["severity"], &shown["code"]], ["stalled", "error", "InvalidSpec"]);
    assert!(shown["cause"].as_str().unwrap().starts_with("InvalidSpec: The spec") && shown["fix"].is_string());
}
