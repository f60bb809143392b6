//! For each code, a cloud that has the finding and a very similar one that must not.

mod of_controller;
mod of_evidence;
mod of_risks;
mod summaries;

use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::diagnosis::finding::Finding;
use solrcloud_core::testing::{now, running};
use strum::VariantArray;

fn cloud(shards: &[&str]) -> Snapshot {
    running(json!({}), shards)
}

fn sound() -> Snapshot {
    cloud(&["0* 1"])
}

fn parsed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn ago(seconds: i64) -> Timestamp {
    now() - SignedDuration::from_secs(seconds)
}

/// What is found where the code's trouble is present, or where it only nearly is.
fn found(code: Code, is_present: bool) -> Vec<Finding> {
    let cases = [of_controller::case, of_evidence::case, of_risks::case];
    cases.iter().find_map(|case| case(code, is_present)).unwrap_or_else(|| panic!("{code} has no case"))
}

#[test]
fn each_finding_is_raised_by_its_trouble() {
    let missed = Code::VARIANTS.iter().filter(|code| !found(**code, true).iter().any(|it| it.code == **code));
    assert_eq!(missed.map(|code| (code, found(*code, true))).collect::<Vec<_>>(), []);
}

#[test]
fn no_finding_is_raised_without_its_trouble() {
    let raised =
        Code::VARIANTS.iter().flat_map(|code| found(*code, false).into_iter().filter(move |it| it.code == *code));
    assert_eq!(raised.collect::<Vec<_>>(), []);
}
