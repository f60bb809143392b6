//! One history: the real `operate` decides each second, faults strike, and the checker watches every step.

use std::sync::Arc;

use fastrand::Rng;
use solrcloud_core::evaluation::mover::is_still_due;
use solrcloud_core::evaluation::next_steps::next_steps;
use solrcloud_core::evaluation::reads::needs_elections;
use solrcloud_core::model::cloud_state::CloudState;
use solrcloud_core::model::cluster_state::ClusterState;
use solrcloud_core::model::failure::{Failure, Failures};
use solrcloud_core::model::layout::Layout;
use solrcloud_core::model::moves::{Purpose, Stage};
use solrcloud_core::model::rule::Rule;
use solrcloud_core::model::solr_view::Elections;
use solrcloud_core::model::steps::{NextSteps, PodStep, SolrStep};

use crate::checker::{Reading, Verdict};
use crate::fault::Fault;
use crate::story::Story;
use crate::world::{Pod, VANISHED, World};
use crate::{checker, sight, story, trace};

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
    pub hand_offs: usize,
    /// Hand-offs that were taken up again after they had stopped halfway.
    pub resumed: usize,
    pub failures: Failures,
    /// Whether the controller has a session with ZooKeeper on this pass.
    pub has_session: bool,
    twist: Twist,
    /// Faults by their second, in place of random ones.
    script: Option<Vec<(u32, Fault)>>,
    rng: Rng,
    down_until: u32,
    /// What the controller keeps in status.
    waves: Vec<Vec<String>>,
    is_rebalancing: bool,
    balances_leaders: bool,
}

impl History {
    pub fn new(seed: u64, twist: Twist) -> Self {
        let mut rng = Rng::with_seed(seed);
        let (world, story) = story::invent(&mut rng);
        Self::of(world, story, None, rng, twist)
    }

    pub fn of(world: World, story: Story, script: Option<Vec<(u32, Fault)>>, rng: Rng, twist: Twist) -> Self {
        let (failures, waves) = Default::default();
        Self {
            world,
            story,
            twist,
            script,
            rng,
            failures,
            waves,
            calls: 0,
            moves: 0,
            hand_offs: 0,
            resumed: 0,
            down_until: 0,
            has_session: false,
            is_rebalancing: false,
            balances_leaders: false,
        }
    }

    /// Ends with nothing left to do, or with the reason for which it is stalled.
    pub fn play(&mut self) -> Result<Option<&'static str>, &'static str> {
        let (mut stalled_for, is_traced) = (0, std::env::var_os("SEED").is_some());
        while self.world.now < PATIENCE {
            let earlier = self.second()?;
            if self.world.now < self.down_until {
                continue;
            }
            let (reading, state) = match earlier {
                _ if self.world.outage > 0 || self.strikes(10) => (Reading::Failed, Err("no answer".into())),
                Some(earlier) => (Reading::Stale, Ok(earlier)),
                None => (Reading::Fresh, Ok(sight::cluster_state(&self.world))),
            };
            let mut fleet = sight::fleet(&self.world, &self.story, state);
            self.is_rebalancing |= self.world.size < self.story.target;
            (fleet.earlier_waves, fleet.failures) = (self.waves.clone(), self.failures.clone());
            (fleet.policy.waived, fleet.rebalance) = (self.twist.removed_rule, self.is_rebalancing);
            self.balances_leaders |= self.is_rebalancing;
            fleet.balances_leaders = self.balances_leaders;
            fleet.elections = self.read_elections(&fleet);
            let operation = next_steps(&Layout::of(&fleet));
            if is_traced {
                eprintln!("{} {reading:?} {}", trace::line(&self.world, &operation), self.has_session);
            }
            self.act(&fleet, &operation, reading)?;

            let is_idle = operation.solr_steps.is_empty() && operation.hand_off_steps.is_empty();
            let is_stalled = operation.stall.is_some() && is_idle && !self.has_faults() && self.world.is_calm();
            stalled_for = if is_stalled { stalled_for + 1 } else { 0 };
            if let Some(stall) = operation.stall.as_ref().filter(|_| stalled_for > STALL_SECONDS) {
                checker::leaders(&self.world)?;
                let reason = stall.reason.into();
                return self.story.excuses.contains(&reason).then_some(Some(reason)).ok_or(reason);
            }
            let has_work =
                !operation.moves.moves.is_empty() || !operation.hand_offs.is_empty() || self.balances_leaders;
            let has_seen_all = reading == Reading::Fresh && self.has_session == self.story.has_zookeeper;
            if has_seen_all && !has_work && self.is_done() {
                return checker::ending(&self.world, &self.story).map(|()| None);
            }
        }
        Err("it hangs without saying why")
    }

    fn is_done(&self) -> bool {
        let (world, pods) = (&self.world, &self.world.pods);
        self.story.next_target.is_none()
            && self.script.iter().flatten().all(|(at, _)| *at < world.now)
            && world.is_calm()
            // Solr finishes an election by itself, unless a deposed leader is in the way.
            && world.shards.iter().all(|shard| shard.leader.or(shard.deposed).is_some())
            && [pods.len(), world.size] == [self.story.target; 2]
            && pods.iter().all(|pod| pod.runs() && !pod.is_outdated)
            && world.copies().all(|copy| copy.pod == VANISHED || (world.serves(copy) && !copy.is_still_open && !copy.is_behind() && !pods[copy.pod].is_evicted))
    }

    fn has_faults(&self) -> bool {
        self.script.is_none() && self.world.now < FAULTS_UNTIL
    }

    pub fn strikes(&mut self, one_in: u32) -> bool {
        self.has_faults() && self.rng.u32(..one_in) == 0
    }

    /// Lets a second pass, and returns the state from before it if that is what the controller is given.
    pub fn second(&mut self) -> Result<Option<Arc<ClusterState>>, &'static str> {
        let faults = match &self.script {
            Some(script) => script.iter().filter(|(at, _)| *at == self.world.now).map(|(_, fault)| *fault).collect(),
            None if self.has_faults() => Fault::at_random(&self.world, &mut self.rng),
            None => Vec::new(),
        };
        // Solr publishes a recovery before it begins one, so it is in the next state, stale or not.
        let is_published = |fault: &&Fault| matches!(fault, Fault::Recovery { .. });
        faults.iter().filter(is_published).for_each(|fault| fault.strike(&mut self.world, &mut self.rng));
        let is_stale = faults.contains(&Fault::StaleState) && self.world.outage == 0;
        let earlier = is_stale.then(|| sight::cluster_state(&self.world));
        self.world.tick(&mut self.rng);
        faults.iter().filter(|it| !is_published(it)).for_each(|fault| fault.strike(&mut self.world, &mut self.rng));
        if let Some((_, target)) = self.story.next_target.take_if(|(at, _)| *at <= self.world.now) {
            self.story.target = target;
        }
        checker::every_second(&self.world).map(|()| earlier)
    }

    /// As in the controller, a reading that fails only now and then gives neither terms nor an error.
    fn read_elections(&mut self, fleet: &CloudState) -> Elections {
        self.has_session = self.story.has_zookeeper && fleet.cluster.is_ok() && !self.strikes(20);
        let found = match (self.story.has_zookeeper, self.has_session) {
            (false, _) => Elections { error: Some("no access".into()), ..Elections::default() },
            (true, false) => Elections::default(),
            (true, true) => sight::elections(&self.world),
        };
        if found == Elections::default() || needs_elections(&Layout::of(fleet)) { found } else { Elections::default() }
    }

    /// Counts a call, and says whether the controller lives to make it.
    pub fn survives(&mut self) -> bool {
        if self.twist.dies_after.take_if(|calls| *calls == self.calls).is_some() || self.strikes(25) {
            (self.down_until, self.failures) = (self.world.now + self.rng.u32(1..6), Failures::new());
        }
        let is_alive = self.world.now >= self.down_until;
        self.calls += usize::from(is_alive);
        is_alive
    }

    fn act(&mut self, fleet: &CloudState, operation: &NextSteps, reading: Reading) -> Verdict {
        if reading != Reading::Failed {
            self.waves =
                operation.plan.waves.iter().map(|it| it.pods.iter().map(|pod| pod.name.clone()).collect()).collect();
        }
        let empties_a_pod = operation.moves.moves.iter().any(|planned| planned.purpose == Purpose::Restart);
        self.is_rebalancing = (self.is_rebalancing && !operation.is_even) || empties_a_pod;
        if self.balances_leaders && operation.leaders_are_even {
            checker::balance(&self.world, &self.story, reading)?;
        }
        let restarts = operation.pod_steps.iter().any(|step| !matches!(step, PodStep::Return(_)));
        self.balances_leaders = (self.balances_leaders && !operation.leaders_are_even) || restarts;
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
        // The Solr steps were chosen under the old leaders, so they wait for the next pass.

        self.hand_over(fleet, &operation.hand_off_steps)?;
        if !operation.hand_off_steps.is_empty() {
            return Ok(());
        }
        for step in &operation.solr_steps {
            if self.survives() {
                let (is_refused, is_unanswered) = (self.world.outage > 0 || self.strikes(8), self.strikes(8));
                if is_refused || !self.call(fleet, step)? || is_unanswered {
                    Failure::record(&mut self.failures, step.key(), "failed".into(), fleet.now);
                }
            }
        }
        Ok(())
    }

    /// Does what `mover::execute` and then Solr do, and says whether Solr took the call.
    fn call(&mut self, fleet: &CloudState, step: &SolrStep) -> Result<bool, &'static str> {
        let (SolrStep::Add(planned) | SolrStep::Remove(planned)) = step else { return Err("data was given up") };
        let (shard, source): (usize, usize) = (planned.shard.parse().unwrap(), planned.replica.parse().unwrap());
        if matches!(step, SolrStep::Add(_)) {
            let (target, copies) = (planned.target_pod.unwrap(), &self.world.shards[shard].copies);
            let is_live = self.world.pods.get(target).is_some_and(Pod::is_connected);
            if is_live && !copies.iter().any(|copy| copy.replaces == Some(source)) {
                self.world.add_copy(shard, target, planned.kind, Some(source));
            }
            return Ok(is_live);
        }
        if is_still_due(planned, fleet, sight::cluster_state(&self.world)) {
            let doomed = if let Stage::Undoing(copy) = &planned.stage { copy.parse().unwrap() } else { source };
            checker::replica_deletion(&self.world, &self.world.shards[shard], doomed)?;
            self.world.shards[shard].copies.retain(|copy| copy.id != doomed);
            self.world.end_sessions();
            self.failures.remove(&step.key());
            self.moves += 1;
        }
        Ok(true)
    }
}
