//! The static programs against those that a plain `cargo build --release` makes, with the machine's C library.

use solrcloud_tests::cloud::Cloud;
use solrcloud_tests::controller;
use solrcloud_tests::peer::Peer;
use solrcloud_tests::shell::{ROOT, bin, eventually, pause, run};

use crate::measure::{controller_pid, cpu_seconds, median, peak_mebibytes, race, runs};
use crate::{clouds, planner};

fn baseline() -> String {
    std::env::var("BASELINE_BIN").unwrap_or_else(|_| format!("{ROOT}/target/release"))
}

/// The CPU seconds and the peak MiB of a controller that starts with the clouds there, until it has seen them all.
fn start_of(folder: &str, clouds: usize) -> [f64; 2] {
    let flags = "--listen 127.0.0.1:8089 >/dev/null 2>&1";
    let _controller = Peer::running(&format!("POD_NAMESPACE=solr-system {folder}/solrcloud-controller {flags}"));
    eventually(120, "it has seen every cloud", || {
        let metrics = run("lab in curl -s --noproxy * http://127.0.0.1:8089/metrics").out;
        metrics.lines().filter(|line| line.starts_with("solrcloud_stalled{")).count() >= clouds
    });
    pause(2.0);
    let pid = controller_pid();
    [cpu_seconds(&pid), peak_mebibytes(&pid)]
}

pub fn static_against_dynamic() {
    let against = |args: &str| race(&format!("kubectl-solr {args}"), &format!("{}/kubectl-solr {args}", baseline()));
    let folder = tempfile::tempdir().unwrap();
    against(&format!("rollout plan --cluster-status {} -o json", planner::large_file(folder.path()).display()));
    let cloud = Cloud::start("bench", serde_json::json!({}));
    cloud.fill(4, 2);
    against(&format!("status books -n {}", cloud.namespace));
    drop(cloud);

    let (count, _space) = (50, clouds::create(50));
    controller::scale(0);
    let starts: Vec<_> = (0..runs(5)).map(|_| [bin(), baseline()].map(|folder| start_of(&folder, count))).collect();
    for (figure, unit) in ["s of CPU", "MiB"].into_iter().enumerate() {
        let [ours, base] = [0, 1].map(|build| median(starts.iter().map(|start| start[build][figure]).collect()));
        println!(
            "a controller's start with {count} clouds: {ours:.2} {unit}, against {base:.2}; ratio {:.2}",
            ours / base
        );
    }
    controller::scale(2);
}
