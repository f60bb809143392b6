use solrcloud_crd::{Budget, SingleCopyShards};

use super::*;
use crate::operate::operate;
use crate::solr::{Health, Overseer, ShardState};
use crate::testing::{self, node, state};

/// Every pod is outdated, and neither budget limits anything, so that each test meets only its own rule.
fn outdated(pods: usize, shards: &[&str]) -> Fleet {
    let mut fleet = testing::fleet(pods, shards);
    fleet.pods.iter_mut().for_each(|pod| pod.restart = Some("outdated".into()));
    (fleet.policy.pods, fleet.policy.copies) = (Budget::Unlimited, Budget::Unlimited);
    fleet
}

fn only(mut fleet: Fleet, pods: &[usize]) -> Fleet {
    fleet.pods.iter_mut().zip(0..).filter(|(_, n)| !pods.contains(n)).for_each(|(pod, _)| pod.restart = None);
    fleet
}

fn stop(fleet: &mut Fleet, pod: usize, process: Process) {
    (fleet.pods[pod].process, fleet.pods[pod].ready) = (process, false);
    state(fleet).live_nodes.remove(&node(pod));
}

fn waves(fleet: &Fleet) -> Vec<Vec<usize>> {
    let sorted = |wave: &Wave| wave.pods.iter().map(|pod| pod.pod).collect::<std::collections::BTreeSet<_>>();
    plan(fleet).waves.iter().map(|wave| sorted(wave).into_iter().collect()).collect()
}

/// The rule that keeps the pod from starting now.
fn held_by(fleet: &Fleet, pod: usize) -> Option<Rule> {
    let plan = plan(fleet);
    let blocked = plan.blocked.iter().find(|blocked| blocked.pod == pod).map(|blocked| blocked.rule);
    blocked.or(plan.pods().find(|planned| planned.pod == pod).and_then(|planned| planned.rule))
}

#[test]
fn the_pod_budget_counts_a_current_pod_that_is_down() {
    let mut fleet = only(outdated(4, &[]), &[0, 1, 2]);
    fleet.policy.pods = Budget::Count(1);
    assert_eq!(waves(&fleet), [[2], [1], [0]]);
    stop(&mut fleet, 3, Process::Stopped);
    fleet.pods[3].fault = Some("it keeps exiting".into());
    assert_eq!((waves(&fleet).len(), held_by(&fleet, 2)), (0, Some(Rule::PodBudget)));
}

#[test]
fn a_replaced_pod_uses_the_budget_until_its_replicas_are_active() {
    let mut fleet = only(outdated(3, &["1* 2r"]), &[0]);
    fleet.policy.pods = Budget::Count(1);
    assert_eq!(waves(&fleet), [[2], [0]]);
}

#[test]
fn the_shard_budget_counts_another_clouds_copies() {
    let mut fleet = only(outdated(2, &["0 1* o"]), &[0]);
    fleet.policy.copies = Budget::Count(1);
    assert_eq!(waves(&fleet), [[0]]);
    fleet.cluster = testing::fleet(2, &["0 1* or"]).cluster;
    assert_eq!(held_by(&fleet, 0), Some(Rule::ShardBudget));
}

#[test]
fn a_pull_copy_is_no_stand_in_for_one_that_can_lead() {
    let fleet = outdated(3, &["0* 1T 2P"]);
    assert_eq!(waves(&fleet), [vec![1, 2], vec![0]]);
    assert_eq!(held_by(&fleet, 0), Some(Rule::KeepLeader));
}

#[test]
fn a_shard_that_is_promised_to_stay_readable_keeps_its_pull_copy_up() {
    assert_eq!(waves(&outdated(2, &["0* 1P"])), [[1], [0]]);
    assert_eq!(waves(&only(outdated(2, &["0* 1Pf"]), &[0])), [[0]], "a dead one is not waited for");
}

#[test]
fn a_recovering_copy_keeps_its_source() {
    assert_eq!(held_by(&only(outdated(3, &["0* 1 2r"]), &[0]), 0), Some(Rule::RecoverySource));
}

#[test]
fn a_pod_with_two_copies_of_a_whole_shard_does_not_deadlock_a_budget_of_one() {
    let mut fleet = outdated(2, &["0 0 1*"]);
    fleet.policy.copies = Budget::Count(1);
    assert_eq!(waves(&fleet), [[0], [1]]);
}

#[test]
fn a_pod_that_serves_nothing_goes_first_only_if_its_data_persists() {
    let mut fleet = outdated(2, &["0d 1*"]);
    (fleet.policy.pods, fleet.policy.copies) = (Budget::Count(1), Budget::Count(1));
    assert_eq!(waves(&fleet), [[0], [1]]);

    let mut fleet = only(outdated(2, &["0*"]), &[0]);
    stop(&mut fleet, 0, Process::Stopped);
    assert_eq!(waves(&fleet), [[0]]);
    fleet.pods[0].data_persists = false;
    assert_eq!(held_by(&fleet, 0), Some(Rule::KeepData));
}

#[test]
fn nobody_is_asked_to_lose_data_while_a_peer_may_return() {
    let mut fleet = outdated(2, &["0* 1"]);
    fleet.pods.iter_mut().for_each(|pod| pod.data_persists = false);
    stop(&mut fleet, 1, Process::Stopped);
    fleet.pods[1].deferred = Some(Hold::new(Rule::Window, "later"));
    fleet.pods[1].fault = Some("it keeps exiting".into());
    let blocked = plan(&fleet).blocked.remove(0);
    assert_eq!((blocked.rule, blocked.cannot_proceed), (Rule::KeepData, false));
    assert!(!blocked.reason.contains("--lose-data"), "{}", blocked.reason);
}

#[test]
fn a_recovery_is_interrupted_only_when_there_is_nothing_else_to_do() {
    let fleet = only(outdated(4, &["0r 1*", "2 3*"]), &[0, 2]);
    assert_eq!((waves(&fleet), held_by(&fleet, 0)), (vec![vec![2], vec![0]], Some(Rule::LetRecover)));
    assert_eq!(waves(&only(fleet, &[0])), [[0]]);
}

#[test]
fn an_inactive_shard_counts_for_nothing_and_a_split_holds_its_pods() {
    let mut fleet = outdated(2, &["0* 1", "0*"]);
    state(&mut fleet).shards[1].state = ShardState::Inactive;
    assert_eq!((waves(&fleet).len(), plan(&fleet).warnings.len()), (2, 0));
    let child = &mut state(&mut fleet).shards[1];
    (child.state, child.parent) = (ShardState::Construction, Some("shard1".into()));
    assert_eq!([0, 1].map(|pod| held_by(&fleet, pod)), [Some(Rule::ShardBusy); 2]);
    assert_eq!(operate(&Layout::of(&fleet)).stall, None);
}

#[test]
fn a_shard_with_no_leader_holds_its_pods_and_no_others() {
    let fleet = outdated(3, &["0 1"]);
    assert_eq!((waves(&fleet), held_by(&fleet, 0)), (vec![vec![2]], Some(Rule::NoLeader)));
}

#[test]
fn a_single_copy_shard_is_warned_of_or_blocks() {
    let mut fleet = outdated(3, &["0*", "1* 2P"]);
    let warnings = plan(&fleet).warnings;
    assert!(warnings[0].contains("shard1 will be offline") && warnings[1].contains("shard2 will be read-only"));
    assert!(plan(&fleet).blocked.is_empty());
    fleet.policy.single_copy = SingleCopyShards::Block;
    assert_eq!([0, 1, 2].map(|pod| held_by(&fleet, pod)), [Some(Rule::SingleCopy), Some(Rule::SingleCopy), None]);
}

#[test]
fn the_overseer_goes_last_and_alone_and_none_is_needed() {
    let mut fleet = outdated(3, &[]);
    assert_eq!(waves(&fleet), [[0, 1, 2]]);
    fleet.overseer = Overseer::On(node(2));
    assert_eq!(waves(&fleet), [vec![0, 1], vec![2]]);
    fleet.overseer = Overseer::Unknown("timed out".into());
    assert_eq!(held_by(&fleet, 0), Some(Rule::OverseerLast));
}

#[test]
fn a_ready_pod_that_solr_does_not_know_blocks_every_pod() {
    let mut fleet = outdated(3, &["0* 1"]);
    fleet.pods[2].node = "misnamed:8983_solr".into();
    assert_eq!([0, 1, 2].map(|pod| held_by(&fleet, pod)), [Some(Rule::UnknownNode); 3]);
}

#[test]
fn with_no_state_only_pods_that_hold_nothing_up_are_replaced() {
    let mut fleet = outdated(4, &[]);
    [Process::Stopped, Process::Stopped, Process::NeverRan]
        .into_iter()
        .zip(1..)
        .for_each(|(it, pod)| stop(&mut fleet, pod, it));
    (fleet.pods[2].data_persists, fleet.pods[3].data_persists) = (false, false);
    fleet.cluster = Err("ZooKeeper is down".into());
    assert_eq!((waves(&fleet), held_by(&fleet, 0)), (vec![vec![1, 3]], Some(Rule::UnknownState)));
}

#[test]
fn a_replaced_pod_is_down_whatever_solr_still_says_of_its_forerunner() {
    for (process, health) in
        [(Process::Gone, None), (Process::NeverRan, None), (Process::Running, Some(Health::Loading))]
    {
        let mut fleet = only(outdated(2, &["0* 1"]), &[0]);
        (fleet.pods[1].process, fleet.pods[1].health) = (process, health);
        assert_eq!(waves(&fleet), [[1], [0]], "{process:?}");
    }
}

#[test]
fn a_dead_replica_stalls_and_names_its_cure_and_a_waiver_spares_the_leader() {
    let mut fleet = outdated(2, &["0* 1 v"]);
    fleet.policy.copies = Budget::Count(1);
    let stall = operate(&Layout::of(&fleet)).stall.unwrap();
    assert_eq!(stall.reason, "DeadReplica");
    assert!(stall.message.contains("core_node12") && stall.message.contains("kubectl solr repair books -n shop"));
    fleet.policy.waived = Some("shard-budget".parse().unwrap());
    assert_eq!(waves(&fleet), [[1], [0]]);
    assert!("keep-leader".parse::<Rule>().unwrap_err().contains("guards data"));
}

#[test]
fn looking_ahead_beats_the_greedy_order() {
    // Greedy takes 3 and 2 first, and then 1 and 0 share a shard.
    let mut fleet = outdated(4, &["0* 1", "1* 0"]);
    (fleet.policy.pods, fleet.policy.copies) = (Budget::Count(2), Budget::Count(1));
    assert_eq!((waves(&fleet).len(), plan(&fleet).lower_bound), (2, 2));
}

#[test]
fn a_pod_joins_a_running_wave_when_the_rules_allow() {
    let mut fleet = only(outdated(4, &["0* 3", "1* 2"]), &[0, 1, 2]);
    fleet.policy.pods = Budget::Count(2);
    stop(&mut fleet, 3, Process::Gone);
    assert_eq!(waves(&fleet), [[2, 3], [0, 1]]);
}

#[test]
fn the_plan_ignores_the_order_of_its_input_and_survives_its_first_wave() {
    for seed in 0..20 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut shard = |_| {
            let leader = rng.usize(..24);
            format!("{leader}* {}", (leader + rng.usize(1..24)) % 24)
        };
        let shards: Vec<String> = (0..60).map(&mut shard).collect();
        let mut fleet = outdated(24, &shards.iter().map(String::as_str).collect::<Vec<_>>());
        (fleet.policy.pods, fleet.overseer) = (Budget::Percent(25), Overseer::On(node(0)));
        let first = waves(&fleet);
        rng.shuffle(&mut state(&mut fleet).shards);
        state(&mut fleet).shards.iter_mut().for_each(|shard| shard.replicas.reverse());
        assert_eq!(waves(&fleet), first, "seed {seed}");

        fleet.earlier_waves =
            first.iter().map(|wave| wave.iter().map(|&pod| fleet.names.part(pod)).collect()).collect();
        first[0].iter().for_each(|&pod| fleet.pods[pod].restart = None);
        assert_eq!(waves(&fleet), first[1..], "seed {seed}");
    }
}

#[test]
fn running_pods_that_only_look_down_after_a_zookeeper_outage_are_not_free_to_restart() {
    let reconnecting = |fleet: &mut Fleet| {
        (1..3).for_each(|pod| stop(fleet, pod, Process::Running));
        fleet.pods[1].health = Some(Health::NotLive);
    };
    let registering = |fleet: &mut Fleet| fleet.cluster = testing::fleet(3, &["0r 1d", "1d 2d", "2d 0r"]).cluster;
    for look_down in [reconnecting as fn(&mut Fleet), registering] {
        let mut fleet = only(outdated(3, &["0r 1*", "1* 2", "2* 0r"]), &[1, 2]);
        fleet.policy.pods = Budget::Count(1);
        look_down(&mut fleet);
        assert_eq!(operate(&Layout::of(&fleet)).pod_steps, []);
        fleet.policy.waived = Some(Rule::NotLive);
        assert_eq!(operate(&Layout::of(&fleet)).pod_steps.len(), 2);
    }
}

#[test]
fn one_such_pod_goes_when_the_others_can_spare_it() {
    let mut fleet = only(outdated(2, &["0 1*"]), &[0]);
    fleet.policy.pods = Budget::Count(1);
    stop(&mut fleet, 0, Process::Running);
    assert_eq!(waves(&fleet), [[0]]);
}

#[test]
fn an_unknown_pod_that_stops_answering_is_still_unknown() {
    let mut fleet = only(outdated(3, &["0 1*"]), &[0]);
    (fleet.pods[2].node, fleet.pods[2].health) = ("misnamed".into(), Some(Health::NotLive));
    assert_eq!(held_by(&fleet, 0), Some(Rule::UnknownNode));
    fleet.pods[2].has_never_been_ready = true;
    assert!(!Layout::of(&fleet).is_unknown(2));
}

#[test]
fn a_balance_of_leaders_that_waits_for_an_unknown_pod_says_so() {
    let mut fleet = testing::fleet(3, &["0 1*"]);
    (fleet.pods[2].node, fleet.balances_leaders) = ("misnamed".into(), true);
    assert_eq!(operate(&Layout::of(&fleet)).stall.map(|stall| stall.reason), Some("UnknownNode"));
}
