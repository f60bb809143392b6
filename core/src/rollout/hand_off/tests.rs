use serde_json::json;

use super::leader_change::idle_key;
use super::*;
use crate::cloud::cloud_state::{CloudState, Drain};
use crate::cloud::pod::Process;
use crate::decision::decide;
use crate::diagnosis::code::Code;
use crate::operation::next_steps::next_steps;
use crate::operation::request::NoRoom;
use crate::operation::steps::{NextSteps, PodStep, SolrStep};
use crate::replicas::core_names::replacement_core;
use crate::rollout::plan::rule::Hold;
use crate::rollout::plan::waves::Phase;
use crate::solr_state::cluster_state::CollectionSettings;
use crate::testing::{cloud_state, running, state};

fn step(cloud: &CloudState) -> NextSteps {
    next_steps(&Layout::of(cloud))
}

/// The cause, and the pod of the successor.
fn hand_offs(cloud: &CloudState) -> Vec<(Cause, usize)> {
    let to = |it: &HandOff| cloud.names.ordinal(&it.followers[0].place).unwrap();
    step(cloud).hand_off_steps.iter().map(|it| (it.cause, to(it))).collect()
}

/// Pod 0 has left the Service to restart.
fn leaving(pods: usize, shards: &[&str]) -> CloudState {
    let mut cloud = cloud_state(pods, shards);
    cloud.pods[0].restart = Some("outdated".into());
    cloud.pods[0].leaving_since = Some(cloud.now - jiff::SignedDuration::from_secs(5));
    cloud
}

/// The shard's last replica has replaced its first, on pod 0.
fn replaced(shard: &str) -> CloudState {
    let mut cloud = cloud_state(3, &[shard]);
    cloud.pods[0].drain = Some(Drain::Evict { to: None, no_room: NoRoom::Refuse });
    state(&mut cloud).shards[0].replicas.last_mut().unwrap().core = replacement_core("docs", "shard1", "core_node10");
    cloud
}

fn fail_three_times(cloud: &mut CloudState) {
    let key = step(cloud).hand_offs[0].key();
    (0..3).for_each(|_| Failure::record(&mut cloud.failures, key.clone(), "HTTP 403".into(), cloud.now));
}

fn only(replica: &str) -> std::collections::BTreeMap<String, std::collections::BTreeSet<String>> {
    [("docs".into(), [replica.into()].into())].into()
}

#[test]
fn a_pod_is_deleted_only_once_its_shards_have_other_leaders() {
    let steps = |shard| {
        let mut cloud = leaving(2, &[shard]);
        cloud.policy.single_copy = solrcloud_crd::SingleCopyShards::Restart;
        let next = step(&cloud);
        (next.plan.waves[0].pods[0].phase, next.hand_off_steps.len(), next.pod_steps)
    };
    assert_eq!(steps("0* 1"), (Phase::HandingOver, 1, vec![]));
    assert_eq!(steps("0 1"), (Phase::HandingOver, 0, vec![]));
    assert_eq!(steps("0 1*"), (Phase::Leaving, 0, vec![PodStep::Delete(0)]));
    assert_eq!(steps("0* 1P").2, [PodStep::Delete(0)], "a PULL replica cannot lead");
}

#[test]
fn the_successor_is_one_that_will_not_restart_and_the_plan_names_it() {
    let mut cloud = leaving(3, &["0* 1 2T"]);
    cloud.pods[1].restart = Some("outdated".into());
    assert_eq!(hand_offs(&cloud), [(Cause::PodRestart, 2)]);
    assert_eq!(step(&cloud).plan.waves[0].pods[0].hand_offs[0].to, "books-solrcloud-2");
}

#[test]
fn a_leading_replica_is_not_deleted() {
    let cloud = replaced("0* 1 2");
    assert_eq!((hand_offs(&cloud), step(&cloud).solr_steps), (vec![(Cause::ReplicaDeletion, 2)], vec![]));
    assert!(matches!(step(&replaced("0 1 2*")).solr_steps[..], [SolrStep::Remove(_)]));
}

#[test]
fn a_pod_that_is_being_emptied_hands_over_all_its_leaders_at_once() {
    let mut cloud = cloud_state(3, &["0* 1", "0* 2", "0*"]);
    cloud.pods[0].drain = Some(Drain::Evict { to: None, no_room: NoRoom::Refuse });
    assert_eq!(hand_offs(&cloud), [(Cause::PodEmptying, 1), (Cause::PodEmptying, 2)]);
    cloud.hold = Some(Hold::new(Rule::Paused, ""));
    assert_eq!(hand_offs(&cloud), []);
}

#[test]
fn a_drain_moves_leaders_at_the_cordon_or_when_the_pod_is_deleted() {
    let mut cloud = cloud_state(3, &["0* 1 2"]);
    (cloud.pods[0].is_cordoned, cloud.pods[1].is_cordoned) = (true, true);
    assert_eq!(hand_offs(&cloud), [(Cause::NodeCordoned, 2)]);
    cloud.pods[2].is_cordoned = true;
    assert_eq!(hand_offs(&cloud), []);
    (cloud.pods[0].process, cloud.pods[0].is_stopping) = (Process::Gone, true);
    assert_eq!(hand_offs(&cloud), [(Cause::PodStopping, 1)]);
}

#[test]
fn an_active_replica_with_a_lower_term_is_no_safe_one() {
    let mut cloud = leaving(2, &["0* 1"]);
    cloud.elections.behind = only("core_node11");
    assert_eq!((hand_offs(&cloud), step(&cloud).pod_steps), (vec![], vec![PodStep::Return(0)]));
    let mut cloud = replaced("0 1* 2");
    cloud.elections.behind = only("core_node12");
    assert_eq!(step(&cloud).solr_steps, []);
}

#[test]
fn a_deposed_leader_is_told_even_in_a_paused_cloud() {
    let mut cloud = cloud_state(2, &["0 1"]);
    (cloud.elections.deposed, cloud.hold) = (only("core_node10"), Some(Hold::new(Rule::Paused, "")));
    assert_eq!(hand_offs(&cloud), [(Cause::Unfinished, 1)]);
}

#[test]
fn with_no_clean_way_a_pod_stops_gracefully_and_a_replica_steps_down_by_itself() {
    let no_zookeeper = |cloud: &mut CloudState| cloud.elections.error = Some("no route".into());
    let per_replica_state = |cloud: &mut CloudState| {
        let settings = CollectionSettings { per_replica_state: true, ..Default::default() };
        cloud.settings.insert("docs".into(), settings);
    };
    for spoil in [no_zookeeper as fn(&mut CloudState), per_replica_state] {
        let (mut restarting, mut evicting) = (leaving(2, &["0* 1"]), replaced("0* 1 2"));
        spoil(&mut restarting);
        spoil(&mut evicting);
        assert_eq!(step(&restarting).pod_steps, [PodStep::Delete(0)]);
        assert_eq!((step(&evicting).hand_offs[0].method, step(&evicting).solr_steps), (Method::FailWrites, vec![]));
    }
}

#[test]
fn a_hand_off_that_keeps_failing_stalls_a_deletion_until_it_is_waived() {
    let mut cloud = replaced("0* 1 2");
    fail_three_times(&mut cloud);
    let NextSteps { stall: Some(stall), solr_steps, .. } = step(&cloud) else { panic!("it should stall") };
    assert_eq!((stall.code, solr_steps), (Code::HandOffFailed, vec![]));
    assert!(stall.message.contains("HTTP 403") && stall.message.contains("rollout waive books -n shop hand-off"));
    cloud.policy.waived = Some(Rule::HandOff);
    assert_eq!(step(&cloud).solr_steps.len(), 1);

    let mut restarting = leaving(2, &["0* 1"]);
    fail_three_times(&mut restarting);
    assert_eq!(step(&restarting).pod_steps, [PodStep::Delete(0)], "a graceful stop loses nothing");
}

#[test]
fn leaders_are_evened_out_along_chains_and_a_preferred_one_wins() {
    let balancing = |shards: &[&str]| CloudState { balances_leaders: true, ..cloud_state(3, shards) };
    assert_eq!(hand_offs(&balancing(&["0* 1", "0* 1", "1* 2"])), [(Cause::Balance, 1), (Cause::Balance, 2)]);
    assert!(step(&balancing(&["0* 1", "1* 0", "0*"])).leaders_are_even);

    let mut cloud = balancing(&["0* 1", "1* 0"]);
    cloud.settings.entry("docs".into()).or_default().preferred_leaders =
        ["core_node10".into(), "core_node21".into()].into();
    assert_eq!(hand_offs(&cloud), [(Cause::Balance, 0)]);
}

#[test]
fn no_chain_of_hand_offs_is_left_once_leaders_are_called_even() {
    for seed in 0..200 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let pair = |_| {
            let leader = rng.usize(..2);
            [leader, (leader + rng.usize(1..4)) % 4]
        };
        let pairs: Vec<[usize; 2]> = (0..7).map(pair).collect();
        let unevenness = |flipped: &dyn Fn(usize) -> bool| -> usize {
            let leads = |pod| (0..7).filter(|&shard| pairs[shard][usize::from(flipped(shard))] == pod).count();
            (0..4).map(|pod| leads(pod).pow(2)).sum()
        };
        let shards: Vec<String> = pairs.iter().map(|[leader, follower]| format!("{leader}* {follower}")).collect();
        let planned = balance_leaders(&Layout::of(&cloud_state(4, &shards)));
        let ours = unevenness(&|shard| planned.iter().any(|it| it.shard == format!("shard{}", shard + 1)));
        let best = (0..1 << 7).map(|bits: u32| unevenness(&|shard| bits & (1 << shard) != 0)).min();
        assert_eq!(Some(ours), best, "seed {seed}");
    }
}

#[test]
fn a_rollout_ends_by_evening_out_leaders_unless_the_spec_says_not_to() {
    for (balances, hand_offs) in [(true, 1), (false, 0)] {
        let spec = json!({ "updateStrategy": { "managed": { "balanceLeaders": balances } } });
        let mut snapshot = running(spec, &["0* 1", "0* 1"]);
        let done = json!({ "pod": "books-solrcloud-1", "uid": "old", "wave": 1, "recovered": snapshot.now });
        snapshot.cloud.status.as_mut().unwrap().rollout =
            serde_json::from_value(json!({ "restarts": [done] })).unwrap();
        let decision = decide(&snapshot);
        assert_eq!(
            (decision.evaluation.next.hand_off_steps.len(), decision.status.holding("Ready").is_none()),
            (hand_offs, balances)
        );
    }
}

#[test]
fn a_pod_whose_idle_shard_has_refused_the_successor_stops_without_a_hand_off() {
    let mut cloud = cloud_state(2, &["0* 1"]);
    cloud.pods[0].data_persists = false;
    let planned = |cloud: &CloudState| plan_hand_offs(&Layout::of(cloud), &Moves::default(), &[0]).len();
    assert_eq!(planned(&cloud), 1);
    Failure::record(&mut cloud.failures, idle_key("docs/shard1", "core_node10"), String::new(), cloud.now);
    assert_eq!(planned(&cloud), 0);
}
