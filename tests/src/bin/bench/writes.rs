//! What clients notice of each operation: lost documents, failed queries and failed writes.

use serde_json::{Value, json};
use solrcloud_tests::cloud::{Cloud, pod};
use solrcloud_tests::controller;
use solrcloud_tests::controller::HAND_OFF_STEPS;
use solrcloud_tests::faults::{BusyCore, ZookeeperOutage};
use solrcloud_tests::load::{Load, Outcome};
use solrcloud_tests::shell::{eventually, pause};

use crate::measure::{runs, seconds};

const PODS: usize = 3;
const NRT: &str = "nrtReplicas=2";
const TLOG: &str = "tlogReplicas=2";

pub fn start(mut spec: Value, replicas: &str) -> Cloud {
    spec["replicas"] = PODS.into();
    let cloud = Cloud::start("bench", spec);
    cloud.create("docs", &format!("numShards={PODS}&{replicas}"));
    cloud
}

pub fn print_header() {
    println!(
        "| Operation | Took | Lost documents | Failed queries | Failed writes | Slowest write | A shard offline |"
    );
    println!("| --- | --- | --- | --- | --- | --- | --- |");
}

/// Does the work under load, and prints its row.
pub fn measure(cloud: &Cloud, name: &str, work: impl FnOnce()) -> Outcome {
    let load = Load::on(cloud);
    report(name, seconds(work), load)
}

/// Stops the load, and prints the row of the work that has taken so long under it.
pub fn report(name: &str, took: f64, load: Load) -> Outcome {
    pause(2.0);
    let it = load.finish();
    println!(
        "| {name} | {took:.1} s | {} of {} | {} of {} | {} of {} | {:.1} s | {:.1} s |",
        it.lost,
        it.documents,
        it.failed_queries.len(),
        it.queries,
        it.failed_writes.len(),
        it.writes,
        it.slowest_write_seconds,
        it.offline_seconds
    );
    it.examples().iter().for_each(|example| eprintln!("  {example}"));
    it
}

pub fn restart(cloud: &Cloud) {
    cloud.kubectl("rollout restart statefulset books-solrcloud").ok();
    cloud.recovers();
}

/// Empties the pod that leads the most shards, and lets it take replicas again.
fn evict(cloud: &Cloud) {
    let leaders = cloud.leaders(PODS);
    let busiest = pod((0..PODS).max_by_key(|&n| leaders[n]).unwrap());
    cloud.kubectl(&format!("solr evict {busiest} --yes")).ok();
    cloud.kubectl(&format!("solr evict {busiest} --cancel")).ok();
}

fn rebalance(cloud: &Cloud) {
    cloud.kubectl("solr rebalance books --yes").ok();
}

fn scale(cloud: &Cloud, pods: usize) {
    cloud.edit(json!({ "replicas": pods }));
    cloud.recovers();
}

pub fn on_solr_10() {
    print_header();
    let cloud = start(json!({ "solrImage": { "tag": "10.0.0" } }), NRT);
    (0..runs(2)).for_each(|_| drop(measure(&cloud, "Restart, Solr 10", || restart(&cloud))));
}

pub fn moves() {
    print_header();
    for (kind, replicas, count) in [("NRT", NRT, runs(2)), ("TLOG", TLOG, 1)] {
        let cloud = start(json!({}), replicas);
        for run in 1..=count {
            measure(&cloud, &format!("Evict, {kind}"), || evict(&cloud));
            measure(&cloud, &format!("Rebalance, {kind}"), || rebalance(&cloud));
            measure(&cloud, &format!("Scale-down, {kind}"), || scale(&cloud, PODS - 1));
            if run < count {
                scale(&cloud, PODS);
            }
        }
    }
}

pub fn ephemeral() {
    print_header();
    for (kind, replicas, count) in [("NRT", NRT, runs(2)), ("TLOG", TLOG, 1)] {
        let cloud = start(json!({ "dataStorage": { "ephemeral": {} } }), replicas);
        (0..count).for_each(|_| drop(measure(&cloud, &format!("Ephemeral rollout, {kind}"), || restart(&cloud))));
    }
}

pub fn controller_killed() {
    print_header();
    let cloud = start(json!({}), NRT);
    for step in HAND_OFF_STEPS {
        let name = format!("Evict, the controller killed at {step}");
        measure(&cloud, &name, || controller::killed_at(&[step], || evict(&cloud)));
        rebalance(&cloud);
    }
    measure(&cloud, "Restart, the controller killed at each step", || {
        controller::killed_at(&HAND_OFF_STEPS, || restart(&cloud));
    });
}

pub fn beside_a_busy_core() {
    print_header();
    let cloud = start(json!({}), NRT);
    let _busy = BusyCore::start();
    measure(&cloud, "Restart, beside a busy core", || restart(&cloud));
    measure(&cloud, "Evict, beside a busy core", || evict(&cloud));
}

pub fn zookeeper_stopped() {
    print_header();
    let cloud = start(json!({}), NRT);
    // The outage begins as the first pod starts, as it recovers, and as it stops.
    for delay in [15.0, 30.0, 3.0].into_iter().take(runs(3)) {
        let mut most_down = 0;
        measure(&cloud, &format!("Restart, ZooKeeper stopped after {delay} s"), || {
            let earlier = cloud.events("PodLeaving").len();
            most_down = cloud.most_pods_down(|| {
                cloud.kubectl("solr rollout restart books --yes").ok();
                eventually(60, "the rollout is under way", || cloud.events("PodLeaving").len() > earlier);
                pause(delay);
                let outage = ZookeeperOutage::start(&cloud);
                pause(60.0);
                drop(outage);
                cloud.recovers();
            });
        });
        println!("| Pods down at once, at most | {most_down} | | | | | |");
    }
}
