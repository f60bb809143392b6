//! `bench [PART]...` prints each figure beside its baseline. docs/benchmarks.md has the method.

mod clouds;
mod measure;
mod planner;
mod restarts;
mod screen;

const PARTS: [(&str, fn()); 9] = [
    ("waves", planner::waves),
    ("offline", planner::offline),
    ("screen", screen::large),
    ("plugin", screen::on_the_lab),
    ("restart", restarts::under_load),
    ("settings", restarts::with_other_settings),
    ("budget", restarts::with_a_budget_of_two),
    ("running", clouds::one_running),
    ("clouds", clouds::many),
];

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    let names = PARTS.map(|(name, _)| name);
    assert!(wanted.iter().all(|part| names.contains(&part.as_str())), "the parts are {names:?}");
    for (name, part) in PARTS.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|it| it == name)) {
        println!("\n## {name}\n");
        part();
    }
}
