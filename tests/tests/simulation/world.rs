//! Pods and Solr as they really are, a second at a time. It knows nothing of the planner.

use fastrand::Rng;
use solrcloud_core::solr::{ReplicaState, ReplicaType};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Life {
    /// With the seconds that are left of it.
    Terminating(u32),
    Starting(u32),
    Crashed(u32),
    Running,
}

#[derive(Clone, Debug)]
pub struct Pod {
    pub life: Life,
    pub is_outdated: bool,
    pub leaving_since: Option<u32>,
    pub running_since: Option<u32>,
    /// For so many more seconds ZooKeeper takes a killed process for live, with its replicas as they were.
    pub ghost: u32,
    /// For so many more seconds the kubelet takes a killed process for ready.
    pub unnoticed: u32,
    pub is_misnamed: bool,
    pub is_evicted: bool,
    pub deletions: u32,
}

impl Pod {
    pub fn new(life: Life) -> Self {
        let no = false;
        Self {
            life,
            is_outdated: no,
            leaving_since: None,
            running_since: None,
            ghost: 0,
            unnoticed: 0,
            is_misnamed: no,
            is_evicted: no,
            deletions: 0,
        }
    }

    pub fn runs(&self) -> bool {
        self.life == Life::Running
    }

    pub fn is_live(&self) -> bool {
        self.runs() || self.ghost > 0
    }
}

#[derive(Clone, Debug)]
pub struct Copy {
    pub id: usize,
    pub replaces: Option<usize>,
    /// A number past the last pod is a node that has vanished.
    pub pod: usize,
    pub kind: ReplicaType,
    /// What ZooKeeper has.
    pub state: ReplicaState,
    pub is_on_disk: bool,
    pub has_every_write: bool,
    /// When it last became active.
    pub woke_at: u32,
    /// Seconds until it has loaded, or recovered.
    pub wait: u32,
}

#[derive(Clone, Debug)]
pub struct Shard {
    pub copies: Vec<Copy>,
    pub wanted: usize,
    pub leader: Option<usize>,
    pub restoring_until: u32,
}

#[derive(Clone, Debug)]
pub struct World {
    pub now: u32,
    pub pods: Vec<Pod>,
    /// The StatefulSet's.
    pub size: usize,
    pub shards: Vec<Shard>,
    pub overseer: Option<usize>,
    pub has_overseer: bool,
    pub is_persistent: bool,
    pub ids: usize,
}

pub const VANISHED: usize = 99;

impl World {
    pub fn runs(&self, pod: usize) -> bool {
        self.pods.get(pod).is_some_and(Pod::runs)
    }

    pub fn serves(&self, copy: &Copy) -> bool {
        copy.state == ReplicaState::Active && self.runs(copy.pod)
    }

    pub fn copies(&self) -> impl Iterator<Item = &Copy> {
        self.shards.iter().flat_map(|shard| &shard.copies)
    }

    fn copies_on(&mut self, pod: usize) -> impl Iterator<Item = &mut Copy> {
        self.shards.iter_mut().flat_map(|shard| &mut shard.copies).filter(move |copy| copy.pod == pod)
    }

    pub fn crash(&mut self, pod: usize, rng: &mut Rng) {
        let pod = &mut self.pods[pod];
        if pod.runs() {
            (pod.life, pod.ghost, pod.unnoticed) = (Life::Crashed(rng.u32(1..8)), rng.u32(1..8), rng.u32(..3));
        }
    }

    /// One in four does not stop cleanly.
    pub fn delete(&mut self, pod: usize, rng: &mut Rng) {
        if rng.u8(..4) == 0 {
            self.crash(pod, rng);
        }
        (self.pods[pod].life, self.pods[pod].unnoticed) = (Life::Terminating(rng.u32(..2)), 0);
        if !self.is_persistent {
            self.copies_on(pod).for_each(|copy| (copy.is_on_disk, copy.has_every_write) = (false, false));
        }
        self.elect();
    }

    pub fn add_copy(&mut self, shard: usize, pod: usize, kind: ReplicaType, replaces: Option<usize>) -> &mut Copy {
        self.ids += 1;
        let (id, state) = (self.ids, ReplicaState::Down);
        self.shards[shard].copies.push(Copy {
            id,
            replaces,
            pod,
            kind,
            state,
            is_on_disk: true,
            has_every_write: false,
            woke_at: 0,
            wait: 0,
        });
        self.shards[shard].copies.last_mut().unwrap()
    }

    pub fn tick(&mut self, rng: &mut Rng) {
        self.now += 1;
        self.pods.resize(self.pods.len().max(self.size), Pod::new(Life::Starting(2)));
        for index in (0..self.pods.len()).rev() {
            if index >= self.size && !matches!(self.pods[index].life, Life::Terminating(_)) {
                self.delete(index, rng);
            }
            self.age(index, rng);
        }
        self.elect();
        for index in 0..self.shards.len() {
            self.recover(index, rng);
        }
    }

    fn age(&mut self, index: usize, rng: &mut Rng) {
        let is_last = index + 1 == self.pods.len();
        let pod = &mut self.pods[index];
        (pod.ghost, pod.unnoticed) = (pod.ghost.saturating_sub(1), pod.unnoticed.saturating_sub(1));
        match &mut pod.life {
            Life::Terminating(0) if index >= self.size => {
                if is_last && pod.ghost == 0 {
                    self.pods.pop();
                }
            }
            Life::Terminating(0) => {
                *pod = Pod { ghost: pod.ghost, deletions: pod.deletions, ..Pod::new(Life::Starting(rng.u32(..3))) }
            }
            // Solr waits for its forerunner's session to end, and marks its replicas down before it goes live.
            Life::Starting(0) | Life::Crashed(0) if pod.ghost == 0 => {
                self.elect();
                (self.pods[index].life, self.pods[index].running_since) = (Life::Running, Some(self.now));
                self.copies_on(index).for_each(|copy| (copy.state, copy.wait) = (ReplicaState::Down, rng.u32(..3)));
            }
            Life::Terminating(left) | Life::Starting(left) | Life::Crashed(left) => *left = left.saturating_sub(1),
            Life::Running => {}
        }
    }

    pub fn elect(&mut self) {
        let pods = &self.pods;
        let is_live = |pod: usize| pods.get(pod).is_some_and(Pod::is_live);
        let first_running = pods.iter().position(Pod::runs).filter(|_| self.has_overseer);
        self.overseer = self.overseer.filter(|pod| is_live(*pod)).or(first_running);
        for shard in &mut self.shards {
            shard.leader.take_if(|id| !shard.copies.iter().any(|copy| copy.id == *id && is_live(copy.pod)));
        }
    }

    fn recover(&mut self, index: usize, rng: &mut Rng) {
        let (pods, shard) = (&self.pods, &mut self.shards[index]);
        let runs = |copy: &Copy| pods.get(copy.pod).is_some_and(Pod::runs) && copy.is_on_disk;
        if shard.leader.is_none() && rng.bool() {
            let is_fit = |copy: &&mut Copy| runs(copy) && copy.has_every_write && copy.kind != ReplicaType::Pull;
            if let Some(chosen) = shard.copies.iter_mut().find(is_fit) {
                chosen.woke_at = if chosen.state == ReplicaState::Active { chosen.woke_at } else { self.now };
                (chosen.state, shard.leader) = (ReplicaState::Active, Some(chosen.id));
            }
        }
        let takes_writes = shard.copies.iter().any(|copy| shard.leader == Some(copy.id) && runs(copy));
        for copy in &mut shard.copies {
            if runs(copy) && (takes_writes || copy.state == ReplicaState::Down) {
                match (copy.state, copy.wait) {
                    (ReplicaState::Down, 0) => {
                        let slowest = if rng.u8(..10) == 0 { 25 } else { 3 };
                        (copy.state, copy.wait) = (ReplicaState::Recovering, rng.u32(..slowest));
                    }
                    (ReplicaState::Recovering, 0) => (copy.state, copy.woke_at) = (ReplicaState::Active, self.now),
                    _ => copy.wait = copy.wait.saturating_sub(1),
                }
            }
            if takes_writes {
                copy.has_every_write = runs(copy) && copy.state == ReplicaState::Active;
            }
        }
    }
}
