//! Chooses the order of restarts. Every candidate is scored by replaying it through the rules.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::Rule;
use super::colouring::{Limit, Problem};
use super::scene::Scene;
use crate::layout::{Copy, CopyState};

/// Takes down every pod that the rules allow, in order, and returns them.
pub(super) fn fill_wave(scene: &mut Scene, order: &[usize]) -> Vec<usize> {
    let (layout, mut picked) = (scene.layout, Vec::new());
    // A shard that a pod shares with this wave is the likeliest to refuse it, so it is asked before the others.
    let mut shared = vec![None; scene.pending.len()];
    for interrupts_recovery in [false, true] {
        if interrupts_recovery && !scene.wave.is_empty() {
            break;
        }
        for &pod in order {
            let may_go = scene.pending[pod]
                && scene.refusals_among(pod, shared[pod].as_slice()).next().is_none()
                && scene.refusal(pod).is_none();
            if may_go && scene.is_recovering(pod) == interrupts_recovery {
                scene.take_down(pod);
                picked.push(pod);
                for &shard in &layout.shards_on[pod] {
                    let peers = layout.shards[shard].copies.iter().filter_map(|copy| copy.pod);
                    peers.for_each(|peer| shared[peer] = Some(shard));
                }
            }
        }
    }
    picked
}

struct Replay {
    order: Vec<usize>,
    waves: Vec<Vec<usize>>,
    blocked: usize,
    elections: usize,
}

impl Replay {
    fn of(scene: &Scene, order: Vec<usize>) -> Self {
        let (mut scene, mut waves) = (scene.clone(), Vec::new());
        loop {
            fill_wave(&mut scene, &order);
            if scene.wave.is_empty() {
                return Self { order, waves, blocked: scene.pending_pods().count(), elections: scene.elections };
            }
            waves.push(scene.finish_wave());
        }
    }

    fn length(&self) -> (usize, usize) {
        (self.blocked, self.waves.len())
    }
}

/// The best order found for the scene's pending pods, and a lower bound on the waves of any order.
pub(super) fn shortest(scene: &Scene) -> (Vec<usize>, usize) {
    if scene.pending_pods().nth(1).is_none() {
        return (scene.pending_pods().collect(), scene.pending_pods().count());
    }
    let greedy = Replay::of(scene, apache_order(scene));
    let scheduled = greedy.waves.concat();
    let (problem, pods) = problem(scene, &scheduled);
    let overseer_waves = usize::from(scheduled.iter().any(|&pod| goes_alone(scene, pod)));
    let bound = problem.lower_bound() + overseer_waves;

    // What was decided before stands unless something is shorter, so the plan does not change under the reader.
    let earlier = earlier_order(scene, &greedy.order).map(|order| Replay::of(scene, order));
    let earlier = earlier.filter(|earlier| earlier.length() <= greedy.length());
    let known_waves = scene.layout.fleet.earlier_waves.len();
    let best = match earlier {
        Some(earlier) if earlier.waves.len() <= known_waves => earlier,
        Some(earlier) => {
            let searched = search(scene, greedy, &problem, &pods, bound);
            if searched.length() < earlier.length() { searched } else { earlier }
        }
        None => search(scene, greedy, &problem, &pods, bound),
    };
    (best.order, bound)
}

fn search(scene: &Scene, greedy: Replay, problem: &Problem, pods: &[usize], bound: usize) -> Replay {
    if greedy.waves.len() <= bound {
        return greedy;
    }
    let index_of: HashMap<usize, usize> = pods.iter().copied().zip(0..).collect();
    let start = greedy.waves.iter().map(|wave| wave.iter().filter_map(|pod| index_of.get(pod).copied()).collect());
    let classes = problem.improve(start.filter(|class: &Vec<usize>| !class.is_empty()).collect());
    let classes = classes.into_iter().map(|class| class.into_iter().map(|index| pods[index]).collect()).collect();
    let searched = Replay::of(scene, fewest_leaders_first(scene, classes, &greedy.order));
    if (searched.length(), searched.elections) < (greedy.length(), greedy.elections) { searched } else { greedy }
}

/// The order of the last pass or, with none on record, the one that a rollout of every pod would have begun with.
fn earlier_order(scene: &Scene, preferred: &[usize]) -> Option<Vec<usize>> {
    let fleet = scene.layout.fleet;
    let order = if !fleet.earlier_waves.is_empty() {
        let by_name: HashMap<&String, usize> = fleet.pods.iter().map(|pod| &pod.name).zip(0..).collect();
        fleet.earlier_waves.iter().flatten().filter_map(|name| by_name.get(name).copied()).collect()
    } else if scene.pending.contains(&false) {
        shortest(&Scene::new(scene.layout, vec![true; fleet.pods.len()])).0
    } else {
        return None;
    };
    Some(completed(scene, order, preferred))
}

/// `order` without pods that are done, with idle pods first and any others last.
fn completed(scene: &Scene, order: Vec<usize>, preferred: &[usize]) -> Vec<usize> {
    let mut left = scene.pending.clone();
    let idle = preferred.iter().copied().filter(|&pod| !scene.layout.live[pod]);
    let all = idle.chain(order).chain(preferred.iter().copied());
    all.filter(|&pod| std::mem::take(&mut left[pod])).collect()
}

/// Not live, then fewer leaders, fewer working replicas, fewer replicas, and the highest ordinal.
fn apache_order(scene: &Scene) -> Vec<usize> {
    let layout = scene.layout;
    let mut order: Vec<usize> = scene.pending_pods().collect();
    order.sort_by_cached_key(|&pod| {
        let working = layout.counted_copies_on(pod).filter(|(_, copy)| copy.state.is_up()).count();
        let replicas = layout.counted_copies_on(pod).count();
        (layout.live[pod], scene.leader_count(pod), working, replicas, Reverse(pod))
    });
    order
}

/// A leader that restarts late hands over to a copy that is done, so its shard elects only once.
fn fewest_leaders_first(scene: &Scene, mut classes: Vec<Vec<usize>>, preferred: &[usize]) -> Vec<usize> {
    let rank: HashMap<usize, usize> = preferred.iter().copied().zip(0..).collect();
    for class in &mut classes {
        class.sort_by_key(|pod| rank.get(pod));
    }
    let leaders = |class: &Vec<usize>| class.iter().map(|&pod| scene.leader_count(pod)).sum::<usize>();
    classes.sort_by_cached_key(|class| (leaders(class), class.first().and_then(|pod| rank.get(pod))));
    completed(scene, classes.concat(), preferred)
}

fn goes_alone(scene: &Scene, pod: usize) -> bool {
    scene.overseer == Some(pod) && scene.layout.fleet.policy.waived != Some(Rule::OverseerLast)
}

/// The budgets as limits on what one wave may hold, and the pods that they are numbered by.
fn problem(scene: &Scene, scheduled: &[usize]) -> (Problem, Vec<usize>) {
    let (layout, policy) = (scene.layout, scene.layout.fleet.policy);
    let mut is_scheduled = vec![false; scene.pending.len()];
    scheduled.iter().for_each(|&pod| is_scheduled[pod] = true);
    // A pod that is already unavailable costs no budget, and needs no place in the search.
    let is_free = |pod: usize| scene.unavailable[pod] || goes_alone(scene, pod);
    let pods: Vec<usize> = (0..is_scheduled.len()).filter(|&pod| is_scheduled[pod] && !is_free(pod)).collect();
    let mut index_of = vec![None; is_scheduled.len()];
    pods.iter().enumerate().for_each(|(index, &pod)| index_of[pod] = Some(index));

    let stays_down = (0..is_scheduled.len()).filter(|&pod| scene.unavailable[pod] && !is_scheduled[pod]).count();
    let per_wave =
        if policy.waived == Some(Rule::PodBudget) { pods.len() } else { scene.pod_limit().saturating_sub(stays_down) };
    let mut limits = Vec::new();
    for shard in layout.searched() {
        let returns =
            |copy: &&Copy| scene.state(copy) == CopyState::Serving || copy.pod.is_some_and(|pod| is_scheduled[pod]);
        let index = |copy: &Copy| index_of[copy.pod?].filter(|_| scene.state(copy).may_serve());
        let missing = shard.copies.len() - shard.copies.iter().filter(returns).count();
        if policy.waived != Some(Rule::ShardBudget) {
            let room = policy.copies.of(shard.copies.len()).saturating_sub(missing);
            limits.extend(Limit::new(shard.copies.iter().filter_map(index), room));
            if room <= 1 {
                continue;
            }
        }
        let able = || shard.copies.iter().filter(returns).filter(|copy| copy.can_lead());
        limits.extend(Limit::new(able().filter_map(index), able().count().saturating_sub(1)));
    }
    (Problem::new(pods.len(), per_wave, limits), pods)
}

/// The pods that may join a wave already under way without lengthening the plan.
pub(super) fn may_join(scene: &Scene, mut afterwards: Scene, order: &[usize]) -> Vec<usize> {
    let waves = |scene: &Scene| Replay::of(scene, order.to_vec()).waves.len();
    if waves(scene) <= waves(&afterwards) {
        return order.to_vec();
    }
    // A head start for the next wave costs nothing. One for a later wave would hold the next one up.
    fill_wave(&mut afterwards, order)
}
