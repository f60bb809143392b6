use solrcloud_crd::{Budget, SingleCopyShards};

use super::*;
use crate::diagnosis::code::Code;
use crate::operation::next_steps::next_steps;
use crate::solr_state::cluster_state::ShardState;
use crate::solr_state::solr_view::{Health, Overseer};
use crate::testing::{self, node, state};

/// Every pod is outdated, and neither budget limits anything, so that each test meets only its own rule.
fn outdated(pods: usize, shards: &[&str]) -> CloudState {
    let mut cloud = testing::cloud_state(pods, shards);
    cloud.pods.iter_mut().for_each(|pod| pod.restart = Some("outdated".into()));
    (cloud.policy.pods, cloud.policy.copies) = (Budget::Unlimited, Budget::Unlimited);
    cloud
}

fn only(mut cloud: CloudState, pods: &[usize]) -> CloudState {
    cloud.pods.iter_mut().zip(0..).filter(|(_, n)| !pods.contains(n)).for_each(|(pod, _)| pod.restart = None);
    cloud
}

fn stop(cloud: &mut CloudState, pod: usize, process: Process) {
    (cloud.pods[pod].process, cloud.pods[pod].ready) = (process, false);
    state(cloud).live_nodes.remove(&node(pod));
}

fn waves(cloud: &CloudState) -> Vec<Vec<usize>> {
    let sorted = |wave: &Wave| wave.pods.iter().map(|pod| pod.pod).collect::<std::collections::BTreeSet<_>>();
    plan(cloud).waves.iter().map(|wave| sorted(wave).into_iter().collect()).collect()
}

/// The rule that keeps the pod from starting now.
fn held_by(cloud: &CloudState, pod: usize) -> Option<Rule> {
    let plan = plan(cloud);
    let blocked = plan.blocked.iter().find(|blocked| blocked.pod == pod).map(|blocked| blocked.rule);
    blocked.or(plan.pods().find(|planned| planned.pod == pod).and_then(|planned| planned.rule))
}

#[test]
fn the_pod_budget_counts_a_current_pod_that_is_down() {
    let mut cloud = only(outdated(4, &[]), &[0, 1, 2]);
    cloud.policy.pods = Budget::Count(1);
    assert_eq!(waves(&cloud), [[2], [1], [0]]);
    stop(&mut cloud, 3, Process::Stopped);
    cloud.pods[3].fault = Some("it keeps exiting".into());
    assert_eq!((waves(&cloud).len(), held_by(&cloud, 2)), (0, Some(Rule::PodBudget)));
}

#[test]
fn a_replaced_pod_uses_the_budget_until_its_replicas_are_active() {
    let mut cloud = only(outdated(3, &["1* 2r"]), &[0]);
    cloud.policy.pods = Budget::Count(1);
    assert_eq!(waves(&cloud), [[2], [0]]);
}

#[test]
fn the_shard_budget_counts_another_clouds_copies() {
    let mut cloud = only(outdated(2, &["0 1* o"]), &[0]);
    cloud.policy.copies = Budget::Count(1);
    assert_eq!(waves(&cloud), [[0]]);
    cloud.cluster = testing::cloud_state(2, &["0 1* or"]).cluster;
    assert_eq!(held_by(&cloud, 0), Some(Rule::ShardBudget));
}

#[test]
fn a_pull_copy_is_no_stand_in_for_one_that_can_lead() {
    let cloud = outdated(3, &["0* 1T 2P"]);
    assert_eq!(waves(&cloud), [vec![1, 2], vec![0]]);
    assert_eq!(held_by(&cloud, 0), Some(Rule::KeepLeader));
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
    let mut cloud = outdated(2, &["0 0 1*"]);
    cloud.policy.copies = Budget::Count(1);
    assert_eq!(waves(&cloud), [[0], [1]]);
}

#[test]
fn a_pod_that_serves_nothing_goes_first_only_if_its_data_persists() {
    let mut cloud = outdated(2, &["0d 1*"]);
    (cloud.policy.pods, cloud.policy.copies) = (Budget::Count(1), Budget::Count(1));
    assert_eq!(waves(&cloud), [[0], [1]]);

    let mut cloud = only(outdated(2, &["0*"]), &[0]);
    stop(&mut cloud, 0, Process::Stopped);
    assert_eq!(waves(&cloud), [[0]]);
    cloud.pods[0].data_persists = false;
    assert_eq!(held_by(&cloud, 0), Some(Rule::KeepData));
}

#[test]
fn nobody_is_asked_to_lose_data_while_a_peer_may_return() {
    let mut cloud = outdated(2, &["0* 1"]);
    cloud.pods.iter_mut().for_each(|pod| pod.data_persists = false);
    stop(&mut cloud, 1, Process::Stopped);
    cloud.pods[1].deferred = Some(Hold::new(Rule::Window, "later"));
    cloud.pods[1].fault = Some("it keeps exiting".into());
    let blocked = plan(&cloud).blocked.remove(0);
    assert_eq!((blocked.rule, blocked.cannot_proceed), (Rule::KeepData, false));
    assert!(!blocked.reason.contains("--lose-data"), "{}", blocked.reason);
}

#[test]
fn a_recovery_is_interrupted_only_when_there_is_nothing_else_to_do() {
    let cloud = only(outdated(4, &["0r 1*", "2 3*"]), &[0, 2]);
    assert_eq!((waves(&cloud), held_by(&cloud, 0)), (vec![vec![2], vec![0]], Some(Rule::LetRecover)));
    assert_eq!(waves(&only(cloud, &[0])), [[0]]);
}

#[test]
fn an_inactive_shard_counts_for_nothing_and_a_split_holds_its_pods() {
    let mut cloud = outdated(2, &["0* 1", "0*"]);
    state(&mut cloud).shards[1].state = ShardState::Inactive;
    assert_eq!((waves(&cloud).len(), plan(&cloud).warnings.len()), (2, 0));
    let child = &mut state(&mut cloud).shards[1];
    (child.state, child.parent) = (ShardState::Construction, Some("shard1".into()));
    assert_eq!([0, 1].map(|pod| held_by(&cloud, pod)), [Some(Rule::ShardBusy); 2]);
    assert_eq!(next_steps(&Layout::of(&cloud)).stall, None);
}

#[test]
fn a_shard_with_no_leader_holds_its_pods_and_no_others() {
    let cloud = outdated(3, &["0 1"]);
    assert_eq!((waves(&cloud), held_by(&cloud, 0)), (vec![vec![2]], Some(Rule::NoLeader)));
}

#[test]
fn a_single_copy_shard_is_copied_or_warned_of_or_blocks() {
    let mut cloud = outdated(3, &["0*", "1* 2P"]);
    let copied = plan(&cloud);
    assert_eq!((copied.pods().flat_map(|pod| &pod.temporary_copies).count(), copied.warnings.len()), (2, 0));
    cloud.policy.single_copy = SingleCopyShards::Restart;
    let warnings = plan(&cloud).warnings;
    assert!(warnings[0].contains("shard1 will be offline") && warnings[1].contains("shard2 will be read-only"));
    assert!(plan(&cloud).blocked.is_empty());
    cloud.policy.single_copy = SingleCopyShards::Block;
    assert_eq!([0, 1, 2].map(|pod| held_by(&cloud, pod)), [Some(Rule::SingleCopy), Some(Rule::SingleCopy), None]);
}

#[test]
fn the_overseer_goes_last_and_alone_and_none_is_needed() {
    let mut cloud = outdated(3, &[]);
    assert_eq!(waves(&cloud), [[0, 1, 2]]);
    cloud.overseer = Overseer::On(node(2));
    assert_eq!(waves(&cloud), [vec![0, 1], vec![2]]);
    cloud.overseer = Overseer::Unknown("timed out".into());
    assert_eq!(held_by(&cloud, 0), Some(Rule::OverseerLast));
}

#[test]
fn a_ready_pod_that_solr_does_not_know_blocks_every_pod() {
    let mut cloud = outdated(3, &["0* 1"]);
    cloud.pods[2].node = "misnamed:8983_solr".into();
    assert_eq!([0, 1, 2].map(|pod| held_by(&cloud, pod)), [Some(Rule::UnknownNode); 3]);
}

#[test]
fn with_no_state_only_pods_that_hold_nothing_up_are_replaced() {
    let mut cloud = outdated(4, &[]);
    [Process::Stopped, Process::Stopped, Process::NeverRan]
        .into_iter()
        .zip(1..)
        .for_each(|(it, pod)| stop(&mut cloud, pod, it));
    (cloud.pods[2].data_persists, cloud.pods[3].data_persists) = (false, false);
    cloud.cluster = Err("ZooKeeper is down".into());
    assert_eq!((waves(&cloud), held_by(&cloud, 0)), (vec![vec![1, 3]], Some(Rule::UnknownState)));
}

#[test]
fn a_replaced_pod_is_down_whatever_solr_still_says_of_its_forerunner() {
    for (process, health) in
        [(Process::Gone, None), (Process::NeverRan, None), (Process::Running, Some(Health::Loading))]
    {
        let mut cloud = only(outdated(2, &["0* 1"]), &[0]);
        (cloud.pods[1].process, cloud.pods[1].health) = (process, health);
        assert_eq!(waves(&cloud), [[1], [0]], "{process:?}");
    }
}

#[test]
fn a_dead_replica_stalls_and_names_its_cure_and_a_waiver_spares_the_leader() {
    let mut cloud = outdated(2, &["0* 1 v"]);
    cloud.policy.copies = Budget::Count(1);
    let stall = next_steps(&Layout::of(&cloud)).stall.unwrap();
    assert_eq!(stall.code, Code::DeadReplica);
    assert!(stall.message.contains("core_node12") && stall.message.contains("kubectl solr repair books -n shop"));
    cloud.policy.waived = Some("shard-budget".parse().unwrap());
    assert_eq!(waves(&cloud), [[1], [0]]);
    assert!("keep-leader".parse::<Rule>().unwrap_err().contains("protects data"));
}

#[test]
fn looking_ahead_beats_the_greedy_order() {
    // Greedy takes 3 and 2 first, and then 1 and 0 share a shard.
    let mut cloud = outdated(4, &["0* 1", "1* 0"]);
    (cloud.policy.pods, cloud.policy.copies) = (Budget::Count(2), Budget::Count(1));
    assert_eq!((waves(&cloud).len(), plan(&cloud).lower_bound), (2, 2));
}

#[test]
fn a_pod_joins_a_running_wave_when_the_rules_allow() {
    let mut cloud = only(outdated(4, &["0* 3", "1* 2"]), &[0, 1, 2]);
    cloud.policy.pods = Budget::Count(2);
    stop(&mut cloud, 3, Process::Gone);
    assert_eq!(waves(&cloud), [[2, 3], [0, 1]]);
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
        let mut cloud = outdated(24, &shards.iter().map(String::as_str).collect::<Vec<_>>());
        (cloud.policy.pods, cloud.overseer) = (Budget::Percent(25), Overseer::On(node(0)));
        let first = waves(&cloud);
        rng.shuffle(&mut state(&mut cloud).shards);
        state(&mut cloud).shards.iter_mut().for_each(|shard| shard.replicas.reverse());
        assert_eq!(waves(&cloud), first, "seed {seed}");

        cloud.earlier_waves =
            first.iter().map(|wave| wave.iter().map(|&pod| cloud.names.part(pod)).collect()).collect();
        first[0].iter().for_each(|&pod| cloud.pods[pod].restart = None);
        assert_eq!(waves(&cloud), first[1..], "seed {seed}");
    }
}

#[test]
fn running_pods_that_only_look_down_after_a_zookeeper_outage_are_not_free_to_restart() {
    let reconnecting = |cloud: &mut CloudState| {
        (1..3).for_each(|pod| stop(cloud, pod, Process::Running));
        cloud.pods[1].health = Some(Health::NotLive);
    };
    let registering =
        |cloud: &mut CloudState| cloud.cluster = testing::cloud_state(3, &["0r 1d", "1d 2d", "2d 0r"]).cluster;
    for look_down in [reconnecting as fn(&mut CloudState), registering] {
        let mut cloud = only(outdated(3, &["0r 1*", "1* 2", "2* 0r"]), &[1, 2]);
        cloud.policy.pods = Budget::Count(1);
        look_down(&mut cloud);
        assert_eq!(next_steps(&Layout::of(&cloud)).pod_steps, []);
        cloud.policy.waived = Some(Rule::NotLive);
        assert_eq!(next_steps(&Layout::of(&cloud)).pod_steps.len(), 2);
    }
}

#[test]
fn one_such_pod_goes_when_the_others_can_spare_it() {
    let mut cloud = only(outdated(2, &["0 1*"]), &[0]);
    cloud.policy.pods = Budget::Count(1);
    stop(&mut cloud, 0, Process::Running);
    assert_eq!(waves(&cloud), [[0]]);
}

#[test]
fn an_unknown_pod_that_stops_answering_is_still_unknown() {
    let mut cloud = only(outdated(3, &["0 1*"]), &[0]);
    (cloud.pods[2].node, cloud.pods[2].health) = ("misnamed".into(), Some(Health::NotLive));
    assert_eq!(held_by(&cloud, 0), Some(Rule::UnknownNode));
    cloud.pods[2].has_never_been_ready = true;
    assert!(!Layout::of(&cloud).is_unknown(2));
}

#[test]
fn a_balance_of_leaders_that_waits_for_an_unknown_pod_says_so() {
    let mut cloud = testing::cloud_state(3, &["0 1*"]);
    (cloud.pods[2].node, cloud.balances_leaders) = ("misnamed".into(), true);
    assert_eq!(next_steps(&Layout::of(&cloud)).stall.map(|stall| stall.code), Some(Code::UnknownNode));
}
