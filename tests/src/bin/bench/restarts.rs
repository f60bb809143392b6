use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::{Value, json};
use solrcloud_core::support::json::{items, text};
use solrcloud_tests::cloud::Cloud;
use solrcloud_tests::load::Outcome;

use crate::measure::{median, runs, seconds};
use crate::writes::{measure, print_header, restart, start};

/// From each recovery to the next pod's leaving the Service.
fn reactions(cloud: &Cloud, outcome: &Outcome) -> Vec<f64> {
    let events = cloud.get("events --field-selector reason=PodLeaving");
    let time =
        |event: &Value| event["series"]["lastObservedTime"].as_str().unwrap_or(text(&event["eventTime"])).parse();
    let left: BTreeSet<Timestamp> = items(&events["items"]).iter().map(|event| time(event).unwrap()).collect();
    let reaction = |recovered: &Timestamp| Some(left.iter().find(|left| *left > recovered)?.duration_since(*recovered));
    outcome.recovered_after.iter().filter_map(reaction).map(|wait| wait.as_secs_f64()).collect()
}

/// Prints a row for each restart of a new cloud, and returns the controller's reaction times.
fn restart_often(name: &str, spec: Value, usual_runs: usize) -> Vec<f64> {
    let cloud = start(spec, "nrtReplicas=2");
    (0..runs(usual_runs)).flat_map(|_| reactions(&cloud, &measure(&cloud, name, || restart(&cloud)))).collect()
}

pub fn with_other_settings() {
    let graceful = json!({ "podOptions": { "envVars": [{ "name": "SOLR_JETTY_GRACEFUL", "value": "true" }] } });
    print_header();
    restart_often("Defaults", json!({}), 2);
    restart_often("Headless names", json!({ "solrAddressability": { "nodeAddressing": "Headless" } }), 2);
    restart_often("SOLR_JETTY_GRACEFUL", json!({ "customSolrKubeOptions": graceful }), 2);
}

pub fn under_load() {
    let with = |method| json!({ "updateStrategy": { "method": method } });
    print_header();
    let waits = restart_often("Restart, Solr 9", with("Managed"), 5);
    restart_often("StatefulSet's rolling update", with("StatefulSet"), 1);
    let (count, longest, usual) = (waits.len(), waits.iter().copied().fold(0.0, f64::max), median(waits));
    println!("\nfrom recovery to the next pod's first step: median {usual:.2} s, longest {longest:.2} s, of {count}");
    println!("a poll every 10 s would wait 5 s on average; ratio {:.2}", usual / 5.0);
}

pub fn with_a_budget_of_two() {
    let cloud = Cloud::start("bench", json!({}));
    cloud.fill(4, 2);
    let with = |budget: usize| {
        cloud.edit(json!({ "updateStrategy": { "managed": { "maxPodsUnavailable": budget } } }));
        seconds(|| restart(&cloud))
    };
    let (one, two): (Vec<f64>, Vec<f64>) = (0..3).map(|_| (with(1), with(2))).unzip();
    println!("one at a time: {one:.0?} s\na budget of 2: {two:.0?} s");
    println!("ratio of the medians: {:.2}", median(two) / median(one));
}
