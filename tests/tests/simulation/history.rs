//! One history: the real `operate` decides each second, faults strike, and the checker watches every step.

use fastrand::Rng;
use solrcloud_core::fleet::{Failure, Failures, Fleet};
use solrcloud_core::layout::Layout;
use solrcloud_core::mover::{Purpose, Stage, plan_moves};
use solrcloud_core::operate::{Operation, PodStep, SolrStep, operate};
use solrcloud_core::plan::Rule;
use solrcloud_core::solr::ReplicaState;

use crate::checker::{self, Reading, Verdict};
use crate::sight;
use crate::story::{self, Story};
use crate::world::{VANISHED, World};

const FAULTS_UNTIL: u32 = 40;
const PATIENCE: u32 = 1500;
/// As long as the controller lets a stall last before it reports it, and longer than any recovery.
const STALL_SECONDS: u32 = 32;

#[derive(Clone, Copy, Default)]
pub struct Twist {
    /// The planner goes without this rule, and the checker is not told.
    pub removed_rule: Option<Rule>,
    /// The controller dies just after this many calls to Solr or Kubernetes.
    pub dies_after: Option<usize>,
}

pub struct History {
    pub world: World,
    pub story: Story,
    pub calls: usize,
    pub moves: usize,
    twist: Twist,
    rng: Rng,
    failures: Failures,
    down_until: u32,
    /// What the controller keeps in status.
    waves: Vec<Vec<String>>,
    is_rebalancing: bool,
}

impl History {
    pub fn new(seed: u64, twist: Twist) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (world, story) = story::invent(&mut rng);
        let (failures, waves) = Default::default();
        Self { world, story, twist, rng, failures, waves, calls: 0, moves: 0, down_until: 0, is_rebalancing: false }
    }

    /// Ends with nothing left to do, or with the reason for which it is stalled.
    pub fn play(&mut self) -> Result<Option<&'static str>, &'static str> {
        let (mut stalled_for, is_traced) = (0, std::env::var_os("SEED").is_some());
        while self.world.now < PATIENCE {
            let earlier = self.strikes(6).then(|| sight::cluster_state(&self.world));
            self.world.tick(&mut self.rng);
            self.strike();
            checker::every_second(&self.world)?;
            if self.world.now < self.down_until {
                continue;
            }
            let (reading, state) = match earlier {
                _ if self.strikes(10) => (Reading::Failed, Err("no answer".into())),
                Some(earlier) => (Reading::Stale, Ok(earlier)),
                None => (Reading::Fresh, Ok(sight::cluster_state(&self.world))),
            };
            let mut fleet = sight::fleet(&self.world, &self.story, state);
            self.is_rebalancing |= self.world.size < self.story.target;
            (fleet.earlier_waves, fleet.failures) = (self.waves.clone(), self.failures.clone());
            (fleet.policy.waived, fleet.rebalance) = (self.twist.removed_rule, self.is_rebalancing);
            let operation = operate(&Layout::of(&fleet));
            if is_traced {
                eprintln!("{}", trace(&self.world, &operation));
            }
            self.act(&fleet, &operation, reading)?;

            stalled_for = if operation.stall.is_some() && operation.solr_steps.is_empty() && !self.has_faults() {
                stalled_for + 1
            } else {
                0
            };
            if let Some(stall) = operation.stall.as_ref().filter(|_| stalled_for > STALL_SECONDS) {
                return self.story.excuses.contains(&stall.reason).then_some(Some(stall.reason)).ok_or(stall.reason);
            }
            if reading == Reading::Fresh && self.is_done() && operation.moves.moves.is_empty() {
                return checker::ending(&self.world, &self.story).map(|()| None);
            }
        }
        Err("it hangs without saying why")
    }

    fn is_done(&self) -> bool {
        let (world, pods) = (&self.world, &self.world.pods);
        self.story.next_target.is_none()
            && [pods.len(), world.size] == [self.story.target; 2]
            && pods.iter().all(|pod| pod.runs() && !pod.is_outdated)
            && world.copies().all(|copy| copy.pod == VANISHED || (world.serves(copy) && !pods[copy.pod].is_evicted))
    }

    fn has_faults(&self) -> bool {
        self.world.now < FAULTS_UNTIL
    }

    fn strikes(&mut self, one_in: u32) -> bool {
        self.has_faults() && self.rng.u32(..one_in) == 0
    }

    fn strike(&mut self) {
        if self.strikes(20) {
            self.world.crash(self.rng.usize(..self.world.pods.len()), &mut self.rng);
        }
        if let Some((_, target)) = self.story.next_target.take_if(|(at, _)| *at <= self.world.now) {
            self.story.target = target;
        }
    }

    /// After the pass, so that it is in the next state, stale or not: Solr publishes a recovery before it begins one.
    fn fall_behind(&mut self) {
        let (shard, wait) = (self.rng.usize(..self.world.shards.len()), self.rng.u32(..10));
        let shard = &mut self.world.shards[shard];
        let follower = self.rng.usize(..shard.copies.len());
        let copy = &mut shard.copies[follower];
        if copy.state == ReplicaState::Active && shard.leader.is_some_and(|leader| leader != copy.id) {
            (copy.state, copy.wait) = (ReplicaState::Recovering, wait);
        }
    }

    /// Counts a call, and says whether the controller lives to make it.
    fn survives(&mut self) -> bool {
        if self.twist.dies_after.take_if(|calls| *calls == self.calls).is_some() || self.strikes(25) {
            (self.down_until, self.failures) = (self.world.now + self.rng.u32(1..6), Failures::new());
        }
        let is_alive = self.world.now >= self.down_until;
        self.calls += usize::from(is_alive);
        is_alive
    }

    fn act(&mut self, fleet: &Fleet, operation: &Operation, reading: Reading) -> Verdict {
        if reading != Reading::Failed {
            self.waves =
                operation.plan.waves.iter().map(|it| it.pods.iter().map(|pod| pod.name.clone()).collect()).collect();
        }
        let empties_a_pod = operation.moves.moves.iter().any(|planned| planned.purpose == Purpose::Restart);
        self.is_rebalancing = (self.is_rebalancing && !operation.is_even) || empties_a_pod;
        let leaves = |step: &PodStep| if let PodStep::Leave(pod) = step { Some(*pod) } else { None };
        checker::choice(&self.world, &operation.pod_steps.iter().filter_map(leaves).collect::<Vec<_>>(), reading)?;

        let seen = (!operation.pod_steps.is_empty() && reading == Reading::Fresh).then(|| self.world.clone());
        if operation.size != self.world.size && self.survives() {
            self.world.size = operation.size;
        }
        for step in &operation.pod_steps {
            match *step {
                _ if !self.survives() => {}
                PodStep::Leave(pod) => self.world.pods[pod].leaving_since = Some(self.world.now),
                PodStep::Return(pod) => self.world.pods[pod].leaving_since = None,
                PodStep::Delete(pod) => {
                    checker::pod_deletion(&self.world, seen.as_ref(), &self.story, pod, reading)?;
                    self.world.pods[pod].deletions += 1;
                    self.world.delete(pod, &mut self.rng);
                }
            }
        }
        for step in &operation.solr_steps {
            if self.survives() {
                let (is_refused, is_unanswered) = (self.strikes(8), self.strikes(8));
                if is_refused || !self.call(fleet, step)? || is_unanswered {
                    Failure::record(&mut self.failures, step.key(), "failed".into(), fleet.now);
                }
            }
        }
        if self.strikes(15) {
            self.fall_behind();
        }
        Ok(())
    }

    /// Does what `mover::execute` and then Solr do, and says whether Solr took the call.
    fn call(&mut self, fleet: &Fleet, step: &SolrStep) -> Result<bool, &'static str> {
        let (SolrStep::Add(planned) | SolrStep::Remove(planned)) = step else { return Err("data was given up") };
        let (shard, source): (usize, usize) = (planned.shard.parse().unwrap(), planned.replica.parse().unwrap());
        if matches!(step, SolrStep::Add(_)) {
            let (target, copies) = (planned.target_pod.unwrap(), &self.world.shards[shard].copies);
            if self.world.runs(target) && !copies.iter().any(|copy| copy.replaces == Some(source)) {
                self.world.add_copy(shard, target, planned.kind, Some(source));
            }
            return Ok(self.world.runs(target));
        }
        let again = Fleet { cluster: Ok(sight::cluster_state(&self.world)), ..fleet.clone() };
        if plan_moves(&Layout::of(&again)).moves.contains(planned) {
            let doomed = if let Stage::Undoing(copy) = &planned.stage { copy.parse().unwrap() } else { source };
            checker::replica_deletion(&self.world, &self.world.shards[shard], doomed)?;
            self.world.shards[shard].copies.retain(|copy| copy.id != doomed);
            self.world.elect();
            self.failures.remove(&step.key());
            self.moves += 1;
        }
        Ok(true)
    }
}

/// A second of a history, on one line.
fn trace(world: &World, operation: &Operation) -> String {
    let pods = world.pods.iter().map(|pod| {
        let marks =
            [(pod.is_outdated, "o"), (pod.leaving_since.is_some(), "l"), (pod.is_evicted, "e"), (pod.ghost > 0, "g")];
        format!("{:?}{} ", pod.life, marks.iter().filter(|(is, _)| *is).map(|(_, mark)| *mark).collect::<String>())
    });
    let shards = world.shards.iter().map(|shard| {
        let copies = shard.copies.iter().map(|it| {
            let mark = if shard.leader == Some(it.id) {
                "*"
            } else if it.is_on_disk {
                ""
            } else {
                "!"
            };
            let replaces = it.replaces.map(|source| format!("<{source}")).unwrap_or_default();
            format!(
                " {}{replaces}@{}{:.1}{:.1}{mark}",
                it.id,
                it.pod,
                it.kind.as_str(),
                format!("{:?}", it.state).to_lowercase()
            )
        });
        format!("|{} ", copies.collect::<String>())
    });
    let calls: Vec<_> = operation.solr_steps.iter().map(|step| step.describe().1).collect();
    let blocked: Vec<_> = operation.plan.blocked.iter().map(|pod| (pod.pod, pod.rule)).collect();
    let (state, stall): (String, _) = (pods.chain(shards).collect(), operation.stall.as_ref().map(|it| it.reason));
    format!(
        "{} {state}{:?} {calls:?} {blocked:?} {stall:?} overseer {:?}",
        world.now, operation.pod_steps, world.overseer
    )
}
