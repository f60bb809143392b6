//! Joins pods to Solr's state: which copy is on which pod, and how far each can be relied on.

use std::collections::{HashMap, HashSet};

use serde::Serialize;

use crate::fleet::{Fleet, Member, Process};
use crate::solr::{ClusterState, CoreFault, Health, Replica, ReplicaState, ReplicaType, Shard, ShardState};

/// Part of the core name of a copy that the mover made; the name of the replica that it replaces follows.
/// So a move can be read back from Solr alone, and Solr refuses a second copy for the same source.
const REPLACES: &str = "_replica_for_";

pub fn replacement_core(collection: &str, shard: &str, source: &str) -> String {
    format!("{collection}_{shard}{REPLACES}{source}")
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CopyState {
    Serving,
    /// Solr lists it as active but its process has not confirmed it: it may be serving, and cannot be counted on.
    Doubtful,
    Recovering,
    Down,
    RecoveryFailed,
    /// Its pod is live, and says that it has no such core.
    Lost,
    /// Its node is not live, and is no pod of this cloud.
    Vanished,
}

impl CopyState {
    pub fn may_serve(self) -> bool {
        matches!(self, Self::Serving | Self::Doubtful)
    }

    pub fn is_up(self) -> bool {
        self.may_serve() || self == Self::Recovering
    }

    /// Waiting will not bring it back.
    pub fn is_dead(self) -> bool {
        matches!(self, Self::RecoveryFailed | Self::Lost | Self::Vanished)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Serving => "active",
            Self::Doubtful => "not confirmed by its pod",
            Self::Recovering => "recovering",
            Self::Down => "down",
            Self::RecoveryFailed => "unable to recover",
            Self::Lost => "gone from its disk",
            Self::Vanished => "on a node that is not live",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Copy<'a> {
    pub replica: &'a Replica,
    /// An index into the fleet's pods; none for another cloud's node.
    pub pod: Option<usize>,
    pub state: CopyState,
    /// Whether it is either end of a move.
    pub is_moving: bool,
    /// Solr lists it as active, but its term shows that it has missed a write. It counts as recovering.
    pub is_behind: bool,
    /// It has Solr's `preferredLeader` property.
    pub is_preferred_leader: bool,
    /// The replica's own, kept here because the planner's inner loop would miss the cache to fetch it.
    kind: ReplicaType,
}

impl Copy<'_> {
    pub fn can_lead(&self) -> bool {
        self.kind.can_lead()
    }

    pub fn is_fit_to_lead(&self) -> bool {
        self.can_lead() && self.state == CopyState::Serving
    }

    /// A dead replica keeps its leader flag until the next election.
    pub fn leads(&self) -> bool {
        self.replica.leader && self.state.may_serve()
    }
}

#[derive(Debug)]
pub struct ShardView<'a> {
    pub shard: &'a Shard,
    pub copies: Vec<Copy<'a>>,
    /// A split or a restore is building it, or building from it.
    pub is_busy: bool,
    /// Moves in flight, as indices of the source and its replacement.
    pub moves: Vec<(usize, usize)>,
    /// The shard's own, kept here for the same reason as a copy's `kind`.
    state: ShardState,
}

impl ShardView<'_> {
    pub fn is_searched(&self) -> bool {
        self.state == ShardState::Active
    }

    pub fn is_retired(&self) -> bool {
        self.state.is_retired()
    }

    pub fn has(&self, state: CopyState) -> bool {
        self.copies.iter().any(|copy| copy.state == state)
    }

    pub fn is_whole(&self) -> bool {
        self.has_leader() && self.copies.iter().all(|copy| copy.state == CopyState::Serving)
    }

    pub fn has_leader(&self) -> bool {
        self.copies.iter().any(Copy::leads)
    }

    /// Whether it has no leader, and a replica that is about to become one.
    pub fn is_electing(&self) -> bool {
        !self.has_leader() && self.copies.iter().any(Copy::is_fit_to_lead)
    }

    pub fn is_on(&self, pod: usize) -> bool {
        self.copies.iter().any(|copy| copy.pod == Some(pod))
    }

    /// Whether this pod holds every copy that could ever lead.
    pub fn can_lead_only_on(&self, pod: usize) -> bool {
        let mut able = self.copies.iter().filter(|copy| copy.can_lead()).peekable();
        able.peek().is_some() && able.all(|copy| copy.pod == Some(pod))
    }
}

#[derive(Debug)]
pub struct Layout<'a> {
    pub fleet: &'a Fleet,
    pub shards: Vec<ShardView<'a>>,
    /// For each pod, the shards that it has a copy of, retired ones included.
    pub shards_on: Vec<Vec<usize>>,
    /// For each pod, whether Solr lists its node as live.
    pub live: Vec<bool>,
}

impl<'a> Layout<'a> {
    pub fn of(fleet: &'a Fleet) -> Self {
        let pods = fleet.pods.len();
        let mut layout = Self { fleet, shards: Vec::new(), shards_on: vec![Vec::new(); pods], live: vec![false; pods] };
        if let Ok(cluster) = &fleet.cluster {
            layout.join(cluster);
        }
        layout
    }

    fn join(&mut self, cluster: &'a ClusterState) {
        let fleet = self.fleet;
        self.live = fleet.pods.iter().map(|pod| cluster.live_nodes.contains(&pod.node)).collect();
        let by_node: HashMap<&str, usize> = fleet.pods.iter().zip(0..).map(|(pod, i)| (pod.node.as_str(), i)).collect();
        let building = |shard: &Shard| shard.state != ShardState::Active && !shard.state.is_retired();
        let parents: HashSet<(&str, &str)> = (cluster.shards.iter().filter(|shard| building(shard)))
            .filter_map(|shard| {
                let parent = shard.parent.as_deref().or(shard.name.rsplit_once('_').map(|(parent, _)| parent));
                Some((shard.collection.as_str(), parent?))
            })
            .collect();

        let mut has_inactive_copy = vec![false; fleet.pods.len()];
        for (index, shard) in cluster.shards.iter().enumerate() {
            let settings = cluster.settings.get(&shard.collection);
            let locate = |replica: &'a Replica| {
                let (pod, state) = match by_node.get(replica.node.as_str()) {
                    Some(&pod) => (Some(pod), on_our_pod(replica, &fleet.pods[pod], self.live[pod])),
                    None => self.elsewhere(replica, cluster.live_nodes.contains(&replica.node)),
                };
                let is_behind = state == CopyState::Serving && fleet.elections.is_behind(shard, replica);
                let state = if is_behind { CopyState::Recovering } else { state };
                let is_preferred_leader = settings.is_some_and(|it| it.preferred_leaders.contains(&replica.name));
                Copy { replica, pod, state, is_moving: false, is_behind, is_preferred_leader, kind: replica.kind }
            };
            let mut copies: Vec<Copy> = shard.replicas.iter().map(locate).collect();
            let moves = pair_moves(&mut copies);
            for copy in &copies {
                let Some(pod) = copy.pod else { continue };
                has_inactive_copy[pod] |= copy.state != CopyState::Serving;
                if self.shards_on[pod].last() != Some(&index) {
                    self.shards_on[pod].push(index);
                }
            }
            let is_parent = !parents.is_empty() && parents.contains(&(shard.collection.as_str(), shard.name.as_str()));
            let is_busy = building(shard) || (is_parent && !shard.state.is_retired());
            self.shards.push(ShardView { shard, copies, is_busy, moves, state: shard.state });
        }

        // A node that is still loading cores contradicts a state in which all of them are active: the state is stale.
        for copy in self.shards.iter_mut().flat_map(|shard| &mut shard.copies) {
            if copy.pod.is_some_and(|pod| fleet.pods[pod].is_loading(fleet.now) && !has_inactive_copy[pod]) {
                copy.state = CopyState::Doubtful;
            }
        }
    }

    /// A copy whose node no pod advertises now: another cloud's, or one of ours under a former name.
    fn elsewhere(&self, replica: &Replica, is_live: bool) -> (Option<usize>, CopyState) {
        let renamed = self.fleet.names.ordinal_of_node(&replica.node).filter(|pod| *pod < self.live.len());
        let is_away = self.fleet.others_away.contains(&replica.node);
        match renamed.map(|pod| (pod, &self.fleet.pods[pod])) {
            Some((pod, member)) if !is_live => (Some(pod), not_loaded(replica, member, self.live[pod])),
            Some((_, member)) if !member.is_vouched_for() => (None, CopyState::Doubtful),
            _ if is_live && is_away && replica.state == ReplicaState::Active => (None, CopyState::Doubtful),
            _ if is_live => (None, as_reported(replica)),
            _ if is_away && !self.fleet.repair.contains(&replica.node) => (None, CopyState::Down),
            _ => (None, CopyState::Vanished),
        }
    }

    pub fn copies_on(&self, pod: usize) -> impl Iterator<Item = (&ShardView<'a>, &Copy<'a>)> {
        let shards = self.shards_on[pod].iter().map(|&shard| &self.shards[shard]);
        shards.flat_map(move |shard| {
            shard.copies.iter().filter(move |copy| copy.pod == Some(pod)).map(move |copy| (shard, copy))
        })
    }

    /// The pod's copies, without those of retired shards.
    pub fn counted_copies_on(&self, pod: usize) -> impl Iterator<Item = (&ShardView<'a>, &Copy<'a>)> {
        self.copies_on(pod).filter(|(shard, _)| !shard.is_retired())
    }

    pub fn searched(&self) -> impl Iterator<Item = &ShardView<'a>> {
        self.shards.iter().filter(|shard| shard.is_searched())
    }

    /// Whether the pod is ready, and in the cluster.
    pub fn is_up(&self, pod: usize) -> bool {
        let member = &self.fleet.pods[pod];
        member.ready && member.is_vouched_for() && self.live[pod]
    }

    /// Whether the pod is up, and so is every copy on it.
    pub fn is_whole(&self, pod: usize) -> bool {
        self.is_up(pod) && self.counted_copies_on(pod).all(|(_, copy)| copy.state == CopyState::Serving)
    }

    /// Whether the pod claims to be in a cluster, or once did, and this cluster has not heard of it.
    pub fn is_unknown(&self, pod: usize) -> bool {
        let member = &self.fleet.pods[pod];
        let is_empty = self.shards_on[pod].is_empty();
        let claims = member.ready && member.is_vouched_for() && (is_empty || member.health.is_some());
        // Falling silent clears no doubt: the pod may still serve replicas under another name.
        let has_served = member.process == Process::Running && !member.has_never_been_ready;
        let is_silent = has_served && is_empty && member.health == Some(Health::NotLive);
        (claims || is_silent) && !self.live[pod] && self.fleet.cluster.is_ok()
    }

    /// Whether the pod must be emptied of this copy before it restarts.
    pub fn must_evacuate(&self, pod: usize, shard: &ShardView) -> bool {
        let moves_single = self.fleet.policy.single_copy == solrcloud_crd::SingleCopyShards::Move;
        !self.fleet.pods[pod].data_persists || (moves_single && shard.is_searched() && shard.can_lead_only_on(pod))
    }

    /// Lower is better: a replica that stays, on a pod that will not restart, then Solr's preferred leader.
    pub fn rank_as_successor<F: Fn(usize) -> bool>(&self, view: &ShardView, copy: &Copy, will_restart: F) -> [bool; 6] {
        let is_source = view.moves.iter().any(|(source, _)| view.copies[*source].replica.name == copy.replica.name);
        [
            copy.pod.is_some_and(|pod| self.fleet.pods[pod].leaving_since.is_some()),
            is_source || copy.pod.is_some_and(|pod| !self.fleet.keeps_leaders(pod)),
            copy.pod.is_some_and(will_restart),
            !copy.is_preferred_leader,
            !copy.is_moving,
            copy.pod.is_none(),
        ]
    }

    /// The pod that a copy is on, or its node if it is on none of ours.
    pub fn place_of<'c>(&'c self, copy: &Copy<'c>) -> &'c str {
        copy.pod.map_or(&copy.replica.node, |pod| &self.fleet.pods[pod].name)
    }
}

fn as_reported(replica: &Replica) -> CopyState {
    match replica.state {
        ReplicaState::Active => CopyState::Serving,
        ReplicaState::Unknown => CopyState::Doubtful,
        ReplicaState::Recovering => CopyState::Recovering,
        ReplicaState::Down => CopyState::Down,
        ReplicaState::RecoveryFailed => CopyState::RecoveryFailed,
    }
}

/// A killed node stays live, with active replicas, until ZooKeeper times it out. So the pod has the last word.
fn on_our_pod(replica: &Replica, member: &Member, is_live: bool) -> CopyState {
    match as_reported(replica) {
        _ if member.process != Process::Running || !is_live => CopyState::Down,
        CopyState::Serving if !member.is_vouched_for() => CopyState::Doubtful,
        CopyState::Down => not_loaded(replica, member, is_live),
        state => state,
    }
}

fn not_loaded(replica: &Replica, member: &Member, is_live: bool) -> CopyState {
    match member.core_faults.get(&replica.core).filter(|_| is_live && member.process == Process::Running) {
        Some(CoreFault::Absent) => CopyState::Lost,
        Some(CoreFault::CannotLoad) => CopyState::RecoveryFailed,
        None => CopyState::Down,
    }
}

fn pair_moves(copies: &mut [Copy]) -> Vec<(usize, usize)> {
    let source_of = |copy: &Copy| {
        let (_, source) = copy.replica.core.rsplit_once(REPLACES)?;
        copies.iter().position(|other| other.replica.name == source && other.replica.name != copy.replica.name)
    };
    let moves: Vec<_> = copies.iter().zip(0..).filter_map(|(copy, index)| Some((source_of(copy)?, index))).collect();
    for &(source, replacement) in &moves {
        copies[source].is_moving = true;
        copies[replacement].is_moving = true;
    }
    moves
}
