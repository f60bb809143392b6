use jiff::Timestamp;
use serde_json::{Value, json};
use solrcloud_core::json::{items, text};
use solrcloud_tests::cloud::Cloud;
use solrcloud_tests::load::{Load, Outcome};

use crate::measure::{median, seconds};

fn restart(cloud: &Cloud) -> f64 {
    seconds(|| {
        cloud.kubectl("rollout restart statefulset books-solrcloud").ok();
        cloud.recovers();
    })
}

/// From each recovery to the next pod's leaving the Service. An Event's name ends in its time, in nanoseconds.
fn reactions(cloud: &Cloud, outcome: &Outcome) -> Vec<f64> {
    let events = cloud.get("events --field-selector reason=PodLeaving");
    let time = |name: &str| {
        Timestamp::from_nanosecond(i128::from_str_radix(name.rsplit('.').next().unwrap(), 16).unwrap()).unwrap()
    };
    let left: Vec<_> = items(&events["items"]).iter().map(|event| time(text(&event["metadata"]["name"]))).collect();
    let reaction = |recovered: &Timestamp| Some(left.iter().find(|left| *left > recovered)?.duration_since(*recovered));
    outcome.recovered_after.iter().filter_map(reaction).map(|wait| wait.as_secs_f64()).collect()
}

/// Prints a row for each restart of each cloud, and returns the controller's reaction times.
fn compare(clouds: &[(&str, Value)], runs: usize) -> Vec<f64> {
    let runs = std::env::var("RUNS").map_or(runs, |runs| runs.parse().unwrap());
    println!("| Cloud | Took | A shard dark | Failed queries | Failed writes | Slowest write | Lost writes |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    let mut waits = Vec::new();
    for (name, spec) in clouds {
        let cloud = Cloud::start("bench", spec.clone());
        cloud.fill(4, 2);
        for _ in 0..runs {
            let load = Load::on(&cloud);
            let (took, it) = (restart(&cloud), load.finish());
            println!(
                "| {name} | {took:.0} s | {:.1} s | {} of {} | {} of {} | {:.1} s | {} |",
                it.offline_seconds,
                it.failed_queries.len(),
                it.queries,
                it.failed_writes.len(),
                it.writes,
                it.slowest_write_seconds,
                it.lost
            );
            it.failed_queries.iter().chain(&it.failed_writes).take(4).for_each(|why| eprintln!("  {why}"));
            waits.extend(reactions(&cloud, &it));
        }
    }
    waits
}

pub fn with_other_settings() {
    let graceful = json!({ "podOptions": { "envVars": [{ "name": "SOLR_JETTY_GRACEFUL", "value": "true" }] } });
    let clouds = [
        ("Defaults", json!({})),
        ("Headless names", json!({ "solrAddressability": { "nodeAddressing": "Headless" } })),
        ("SOLR_JETTY_GRACEFUL", json!({ "customSolrKubeOptions": graceful })),
    ];
    compare(&clouds, 2);
}

pub fn under_load() {
    let with = |method| (method, json!({ "updateStrategy": { "method": method } }));
    let waits = compare(&["Managed", "StatefulSet"].map(with), 5);
    let (count, longest, usual) = (waits.len(), waits.iter().copied().fold(0.0, f64::max), median(waits));
    println!("\nfrom recovery to the next pod's first step: median {usual:.2} s, longest {longest:.2} s, of {count}");
    println!("a poll every 10 s would wait 5 s on average; ratio {:.2}", usual / 5.0);
}

pub fn with_a_budget_of_two() {
    let cloud = Cloud::start("bench", json!({}));
    cloud.fill(4, 2);
    let with = |budget: usize| {
        cloud.edit(json!({ "updateStrategy": { "managed": { "maxPodsUnavailable": budget } } }));
        restart(&cloud)
    };
    let (one, two): (Vec<f64>, Vec<f64>) = (0..3).map(|_| (with(1), with(2))).unzip();
    println!("one at a time: {one:.0?} s\na budget of 2: {two:.0?} s");
    println!("ratio of the medians: {:.2}", median(two) / median(one));
}
