use fastrand::Rng;
use solrcloud_core::testing::{cluster, reply};
use solrcloud_crd::Budget;
use solrcloud_tests::layouts::{Shape, at_random, greedy_waves, planned_waves, written};

use crate::measure::race;

pub fn waves() {
    const SEEDS: u64 = 10;
    println!(
        "| Pods | Pod budget | Own pods | Zones | 2 at random | 3 at random |\n| --- | --- | --- | --- | --- | --- |"
    );
    let (mut logarithms, mut longer) = (Vec::new(), 0);
    for (pods, budget) in
        [12, 48, 120, 1000].into_iter().flat_map(|pods| [(pods, Budget::Percent(25)), (pods, Budget::Unlimited)])
    {
        let cells = Shape::ALL.map(|shape| {
            let (mut ours, mut theirs) = (0, 0);
            for mut rng in (0..SEEDS).map(Rng::with_seed) {
                let (shards, overseer) = (shape.lay_out(pods, &mut rng), rng.usize(..pods));
                let planned = planned_waves(pods, &shards, budget, overseer);
                let greedy = greedy_waves(pods, &shards, budget.of(pods), overseer);
                logarithms.extend([48, 120].contains(&pods).then(|| (planned as f64 / greedy as f64).ln()));
                (ours, theirs, longer) = (ours + planned, theirs + greedy, longer + usize::from(planned > greedy));
            }
            format!("{:.1} / {:.1}", ours as f64 / SEEDS as f64, theirs as f64 / SEEDS as f64)
        });
        println!("| {pods} | {} | {} |", if budget == Budget::Unlimited { "none" } else { "25%" }, cells.join(" | "));
    }
    let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
    println!("\nours / greedy, geometric mean at 48 and 120 pods: {mean:.3}; plans longer than greedy: {longer}");
}

/// 1,000 pods and 100,000 replicas.
pub fn large_layout() -> Vec<String> {
    written(&at_random(1000, 33_334, 3, &mut Rng::with_seed(1)))
}

pub fn large_file(folder: &std::path::Path) -> std::path::PathBuf {
    let file = folder.join("state.json");
    std::fs::write(&file, serde_json::to_string_pretty(&reply(&cluster(1000, &large_layout()))).unwrap()).unwrap();
    file
}

pub fn offline() {
    let folder = tempfile::tempdir().unwrap();
    let file = large_file(folder.path());
    println!("the file: {} MiB", file.metadata().unwrap().len() >> 20);
    let file = file.display();
    race(&format!("kubectl-solr rollout plan --cluster-status {file} -o json"), &format!("jq empty {file}"));
}

/// With one pod at a time there are as many waves as pods, which is the planner's longest case.
pub fn growth() {
    let folder = tempfile::tempdir().unwrap();
    let [large, small] = [10_000, 1000].map(|pods| {
        let (file, shards) =
            (folder.path().join(format!("{pods}.json")), at_random(pods, pods * 3, 3, &mut Rng::with_seed(1)));
        std::fs::write(&file, reply(&cluster(pods, &written(&shards))).to_string()).unwrap();
        format!("kubectl-solr rollout plan --cluster-status {} -o json", file.display())
    });
    for budget in ["25%", "1"] {
        race(&format!("{large} --max-pods-unavailable {budget}"), &format!("{small} --max-pods-unavailable {budget}"));
    }
}
