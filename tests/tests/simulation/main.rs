//! Seeded histories of whole rollouts, evictions and scalings. HISTORIES says how many, and SEED traces one.

mod checker;
mod history;
mod sight;
mod story;
mod world;

use std::collections::BTreeMap;

use history::{History, Twist};
use solrcloud_core::plan::Rule;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|number| number.parse().unwrap())
}

#[test]
fn every_history_is_safe_and_ends_or_says_why_not() {
    let seeds = setting("SEED").map_or(0..setting("HISTORIES").unwrap_or(3000), |seed| seed..seed + 1);
    let threads = std::thread::available_parallelism().unwrap().get();
    let play = |thread| {
        let mut endings = BTreeMap::<_, Vec<u64>>::new();
        for seed in seeds.clone().skip(thread).step_by(threads) {
            endings.entry(History::new(seed, Twist::default()).play()).or_default().push(seed);
        }
        endings
    };
    let mut endings = BTreeMap::<_, Vec<u64>>::new();
    std::thread::scope(|scope| {
        let running: Vec<_> = (0..threads).map(|thread| scope.spawn(move || play(thread))).collect();
        for (ending, seeds) in running.into_iter().flat_map(|thread| thread.join().unwrap()) {
            endings.entry(ending).or_default().extend(seeds);
        }
    });
    for (ending, seeds) in &endings {
        println!("{:>8} {ending:?}, such as SEED={:?}", seeds.len(), &seeds[..seeds.len().min(4)]);
    }
    if let Some(seed) = setting("SEED") {
        println!("{:?}", History::new(seed, Twist::default()).story);
    }
    assert!(endings.keys().all(Result::is_ok));
    assert!(endings[&Ok(None)].len() > seeds.count() / 2, "most histories should finish");
}

/// Found among a million: a state from before a crash, and a leader that left beside its recovering follower, whose
/// pod was leaving or being emptied.
#[test]
fn rare_histories_that_once_broke_a_rule_are_safe() {
    for seed in [182_700, 30_494, 36_084, 107_764, 149_282, 275_470, 287_680] {
        assert_eq!(History::new(seed, Twist::default()).play().err(), None, "seed {seed}");
    }
}

#[test]
fn the_checker_catches_the_removal_of_each_rule() {
    let rules = [Rule::KeepData, Rule::Moving, Rule::UnknownState, Rule::RecoverySource, Rule::KeepLeader];
    for rule in rules.into_iter().chain(Rule::WAIVABLE) {
        let twist = Twist { removed_rule: Some(rule), ..Twist::default() };
        let caught = (0..20_000).find(|&seed| History::new(seed, twist).play() == Err(rule.name()));
        println!("{rule}: caught by seed {}", caught.unwrap_or_else(|| panic!("nothing misses {rule}")));
    }
}

#[test]
fn moves_resume_after_a_crash_at_every_call() {
    let with_moves = (0..).filter_map(|seed| {
        let mut history = History::new(seed, Twist::default());
        (history.play() == Ok(None) && history.moves > 0).then_some((seed, history.calls))
    });
    for (seed, calls) in with_moves.take(60) {
        for call in 0..calls {
            let ending = History::new(seed, Twist { dies_after: Some(call), ..Twist::default() }).play();
            assert!(ending.is_ok(), "seed {seed}, after call {call}: {ending:?}");
        }
    }
}
