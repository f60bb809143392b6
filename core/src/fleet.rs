//! A cloud as the planner and the mover see it: pods and Solr's state, with nothing of Kubernetes left.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use solrcloud_crd::{Budget, SingleCopyShards};

use crate::mover::Purpose;
use crate::names::Names;
use crate::plan::Rule;
use crate::solr::{ClusterState, CoreFault, Elections, Health, Overseer};

#[derive(Clone, Debug)]
pub struct Fleet {
    pub names: Names,
    pub now: Timestamp,
    /// One for each pod that the StatefulSet has or should have, by ordinal.
    pub pods: Vec<Member>,
    /// Solr's state, or why it cannot be read.
    pub cluster: Result<Arc<ClusterState>, String>,
    /// The pods are split between two ZooKeepers, so `cluster` lists no replica, whatever they hold.
    pub is_split: bool,
    /// Nodes of other SolrClouds whose pods are down or about to be, whatever Solr says.
    pub others_away: BTreeSet<String>,
    pub overseer: Overseer,
    pub elections: Elections,
    pub policy: Policy,
    /// Why no new restart may begin, though the plan stands.
    pub hold: Option<Hold>,
    /// The waves of the last pass.
    pub earlier_waves: Vec<Vec<String>>,
    /// Whether current pods that are not yet whole are on their way back. A saved state cannot say.
    pub is_live: bool,
    pub scaling: Scaling,
    pub rebalance: bool,
    /// Whether leaders are to be evened out, once nothing else is under way.
    pub balances_leaders: bool,
    /// Solr nodes whose dead replicas are to be rebuilt.
    pub repair: BTreeSet<String>,
    pub failures: Failures,
}

impl Fleet {
    /// A fleet that is asked for nothing.
    pub fn new(pods: Vec<Member>, cluster: Result<Arc<ClusterState>, String>) -> Self {
        Self {
            names: Names::default(),
            now: Timestamp::UNIX_EPOCH,
            scaling: Scaling { size: pods.len(), target: pods.len(), vacate: true, never_held_data: false },
            pods,
            cluster,
            is_split: false,
            others_away: BTreeSet::new(),
            overseer: Overseer::Absent,
            elections: Elections::default(),
            policy: Policy::default(),
            hold: None,
            earlier_waves: Vec::new(),
            is_live: true,
            rebalance: false,
            balances_leaders: false,
            repair: BTreeSet::new(),
            failures: Failures::new(),
        }
    }

    /// The state that says where every replica is, or why there is none.
    pub fn whole_state(&self) -> Result<&ClusterState, &str> {
        match &self.cluster {
            _ if self.is_split => Err("the pods are moving to another ZooKeeper"),
            cluster => cluster.as_deref().map_err(String::as_str),
        }
    }

    /// Whether a scale-down is taking this pod away.
    pub fn is_departing(&self, pod: usize) -> bool {
        pod >= self.scaling.target
    }

    /// Whether the pod is a lasting place for a leader.
    pub fn keeps_leaders(&self, pod: usize) -> bool {
        let member = &self.pods[pod];
        member.leaving_since.is_none() && !member.is_cordoned && member.drain.is_none() && !self.is_departing(pod)
    }

    pub fn is_paused(&self) -> bool {
        self.hold.as_ref().is_some_and(|hold| hold.rule == Rule::Paused)
    }

    /// Whether a pause keeps a move with this purpose from starting.
    pub fn holds_back(&self, purpose: Purpose) -> bool {
        self.is_paused() && !matches!(purpose, Purpose::Restart | Purpose::Repair)
    }

    /// Why the pod must be emptied, and is no target for replicas.
    pub fn drain_of(&self, pod: usize) -> Option<&Drain> {
        let vacates = self.is_departing(pod) && self.scaling.vacate && self.scaling.target > 0;
        self.pods[pod].drain.as_ref().or(vacates.then_some(&Drain::ScaleDown))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Member {
    pub name: String,
    /// The Solr node name that the running pod advertises.
    pub node: String,
    pub zone: Option<String>,
    pub process: Process,
    /// Whether the kubelet finds its containers ready.
    pub ready: bool,
    pub ready_since: Option<Timestamp>,
    /// No client has been sent to this pod yet.
    pub has_never_been_ready: bool,
    /// The pod is terminating, and Solr still runs in it.
    pub is_stopping: bool,
    /// Its Kubernetes node is cordoned.
    pub is_cordoned: bool,
    /// The generation of the pod template that it was created from.
    pub template_generation: u32,
    /// What the process said when asked just before the cluster state was read.
    pub health: Option<Health>,
    /// The cores that the process, asked by name, says it lacks or cannot load.
    pub core_faults: BTreeMap<String, CoreFault>,
    pub data_persists: bool,
    /// Why it must restart.
    pub restart: Option<String>,
    /// Why that restart is not for now.
    pub deferred: Option<Hold>,
    /// When it left the common Service to be restarted.
    pub leaving_since: Option<Timestamp>,
    /// Why it will not come up without help.
    pub fault: Option<String>,
    pub drain: Option<Drain>,
}

impl Member {
    /// A pod that runs, is ready and keeps its data.
    pub fn running(name: impl Into<String>, node: impl Into<String>) -> Self {
        Self { name: name.into(), node: node.into(), ready: true, data_persists: true, ..Self::default() }
    }

    /// Whether it cannot have all its replicas active yet. Solr calls itself settled before it opens its first core.
    pub fn is_loading(&self, now: Timestamp) -> bool {
        let has_just_come_up = self.ready_since.is_some_and(|since| now.duration_since(since).as_secs().abs() < 2);
        self.health == Some(Health::Loading) || has_just_come_up
    }

    /// Whether this very process is in the cluster, so that Solr's state is about it and not about a dead forerunner.
    pub fn is_vouched_for(&self) -> bool {
        self.process == Process::Running && self.health.map_or(self.ready, Health::is_live)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Process {
    /// The pod is missing or terminating.
    Gone,
    NeverRan,
    /// Solr has run in this pod, and is not serving now.
    Stopped,
    #[default]
    Running,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hold {
    pub rule: Rule,
    pub reason: String,
}

impl Hold {
    pub fn new(rule: Rule, reason: impl Into<String>) -> Self {
        Self { rule, reason: reason.into() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Drain {
    Evict { to: Option<String>, no_room: NoRoom },
    ScaleDown,
    Cordon,
}

/// What to do with a copy that no pod can take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NoRoom {
    #[default]
    Refuse,
    Stack,
    Drop,
}

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    pub pods: Budget,
    pub copies: Budget,
    pub single_copy: SingleCopyShards,
    pub waived: Option<Rule>,
    pub lose_data: bool,
    pub concurrent_moves: usize,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            pods: Budget::DEFAULT_PODS,
            copies: Budget::DEFAULT_COPIES,
            single_copy: SingleCopyShards::Restart,
            waived: None,
            lose_data: false,
            concurrent_moves: 2,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Scaling {
    /// The StatefulSet's size now.
    pub size: usize,
    pub target: usize,
    pub vacate: bool,
    /// No collection has ever been seen in this cloud.
    pub never_held_data: bool,
}

/// Calls that have failed, by what they were for. Forgetting them only retries sooner.
pub type Failures = BTreeMap<String, Failure>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub count: u32,
    pub error: String,
    pub at: Timestamp,
}

impl Failure {
    pub fn record(failures: &mut Failures, key: String, error: String, now: Timestamp) {
        let count = failures.get(&key).map_or(1, |earlier| earlier.count.saturating_add(1));
        failures.insert(key, Self { count, error, at: now });
    }

    /// Waits 2 s, then twice as long each time, up to about a minute.
    pub fn is_backing_off(&self, now: Timestamp) -> bool {
        now.duration_since(self.at).as_secs() < 1 << self.count.min(6)
    }

    pub fn is_lasting(&self) -> bool {
        self.count >= 3
    }
}
