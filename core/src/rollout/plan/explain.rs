//! Finds the facts behind a refusal, and the outages that no order can avoid.

use solrcloud_crd::SingleCopyShards;

use super::forecast::Forecast;
use super::rule::Rule;
use super::rules::Refusal;
use super::words::{Obstacle, Peer, dead_replica};
use crate::cloud::layout::{Layout, PlacedReplica, ReplicaHealth, ShardView};
use crate::solr_state::solr_view::Overseer;

pub(super) struct Explanation {
    pub rule: Rule,
    pub reason: String,
    /// Waiting will not help.
    pub is_lasting: bool,
}

impl Forecast<'_> {
    /// Why the pod cannot go in this forecast: the strongest rule, and a lasting cause before a passing one.
    pub fn explain(&self, pod: usize) -> Option<Explanation> {
        let refusal = self.refusals(pod).min_by_key(|refusal| (!self.is_lasting(pod, *refusal), refusal.rule));
        let refusal = refusal.or(self.is_recovering(pod).then_some(Refusal { rule: Rule::LetRecover, shard: None }))?;
        let obstacle = match refusal.shard {
            Some(shard) => self.shard_obstacle(pod, refusal.rule, &self.layout.shards[shard]),
            None => self.pod_obstacle(pod, refusal.rule),
        };
        let reason = obstacle.sentence(&self.layout.cloud().names);
        Some(Explanation { rule: refusal.rule, reason, is_lasting: self.is_lasting(pod, refusal) })
    }

    fn is_lasting(&self, pod: usize, refusal: Refusal) -> bool {
        let shard = refusal.shard.map(|shard| &self.layout.shards[shard]);
        match refusal.rule {
            Rule::KeepData => {
                self.wave.is_empty() && !shard.is_some_and(|shard| self.has_a_peer_to_wait_for(pod, shard))
            }
            Rule::SingleCopy => {
                // A pod that has left the Service comes back first, and a new copy needs a leader.
                let is_passing = self.layout.cloud().policy.single_copy == SingleCopyShards::Copy
                    && (self.layout.cloud().pods[pod].leaving_since.is_some()
                        || !shard.is_some_and(ShardView::has_leader));
                self.wave.is_empty() && !is_passing
            }
            Rule::ShardBusy => shard.is_some_and(|shard| shard.is_read_only),
            Rule::NotLive => self.wave.is_empty() && !self.layout.is_up(pod),
            Rule::UnknownState | Rule::UnknownNode | Rule::NoLeader => true,
            Rule::KeepLeader | Rule::ShardBudget => shard.is_some_and(|shard| self.find_dead_replica(shard).is_some()),
            Rule::OverseerLast => matches!(self.layout.cloud().overseer, Overseer::Unknown(_)),
            _ => false,
        }
    }

    /// Nobody is asked to give up data while another replica may yet come back.
    fn has_a_peer_to_wait_for(&self, pod: usize, shard: &ShardView) -> bool {
        shard
            .replicas()
            .iter()
            .any(|placed| placed.pod != Some(pod) && placed.can_lead() && !self.state(placed).is_dead())
    }

    /// A replica that nothing is going to bring back. In a saved state, that is any on a node that is not live.
    fn find_dead_replica<'s>(&self, shard: &'s ShardView<'s>) -> Option<&'s PlacedReplica<'s>> {
        let is_abandoned = |pod: usize| !self.layout.cloud().is_live && !self.layout.live[pod] && !self.healed[pod];
        let is_replaced = |placed: &PlacedReplica| {
            placed.is_moving || placed.pod.is_some_and(|pod| self.pending[pod] || self.down[pod])
        };
        (shard.replicas().iter().filter(|placed| !is_replaced(placed)))
            .find(|placed| self.state(placed).is_dead() || placed.pod.is_some_and(is_abandoned))
    }

    fn pod_obstacle(&self, pod: usize, rule: Rule) -> Obstacle<'_> {
        let cloud = self.layout.cloud();
        let name = |pod: usize| cloud.pods[pod].name.as_str();
        match (rule, &cloud.overseer) {
            (Rule::KeepData, _) => {
                cloud.pods[pod].deleted_claim.as_deref().map_or(Obstacle::UnknownReplicas, Obstacle::DeletedClaim)
            }
            (Rule::UnknownState, _) => {
                Obstacle::UnreadableState(cloud.cluster.as_ref().err().map_or("", String::as_str))
            }
            (Rule::UnknownNode, _) => Obstacle::UnknownNode(&cloud.pods[self.unknown_pod.unwrap_or(pod)]),
            (Rule::NotLive, _) => Obstacle::NotLive,
            (Rule::LetRecover, _) => Obstacle::Recovering,
            (Rule::OverseerLast, Overseer::Unknown(error)) => Obstacle::OverseerUnknown(error),
            (Rule::OverseerLast, _) if self.overseer != Some(pod) => Obstacle::OverseerRestarts,
            (Rule::OverseerLast, _) => {
                let not_live = self.before_overseer(pod).filter(|&other| !self.pending[other] && !self.down[other]);
                Obstacle::IsOverseer(not_live.map(name))
            }
            _ => {
                let down = self.unavailable_pods.iter().copied().map(name).collect();
                Obstacle::PodBudget { limit: self.pod_limit(), down }
            }
        }
    }

    fn shard_obstacle<'s>(&'s self, pod: usize, rule: Rule, view: &'s ShardView) -> Obstacle<'s> {
        let (layout, shard, policy) = (self.layout, view.shard, self.layout.cloud().policy);
        let other = |wanted: fn(ReplicaHealth) -> bool| {
            let found = view.replicas().iter().find(|placed| placed.pod != Some(pod) && wanted(self.state(placed)));
            found.map_or(Peer::None, |placed| match layout.place_of(placed) {
                place if placed.pod.is_some_and(|pod| self.down[pod]) => Peer::GoesFirst(place),
                place if placed.is_behind => Peer::Behind(place),
                place => Peer::Unhealthy(place, placed.state),
            })
        };
        let missing = || match self.find_dead_replica(view) {
            Some(dead) => Peer::Dead(dead_replica(layout, view, dead).to_string()),
            None => other(|state| state != ReplicaHealth::Serving),
        };
        match rule {
            Rule::KeepData if self.has_a_peer_to_wait_for(pod, view) => Obstacle::EphemeralNeedsPeer(shard, missing()),
            Rule::KeepData => Obstacle::EphemeralOnlyReplica(shard),
            Rule::Moving => Obstacle::Moving(shard),
            Rule::SingleCopy if policy.single_copy == SingleCopyShards::Move => {
                Obstacle::SingleReplicaCannotMove(shard)
            }
            Rule::SingleCopy if policy.single_copy == SingleCopyShards::Copy => {
                Obstacle::NoRoomForCopy(shard, layout.shard_bytes(view))
            }
            Rule::SingleCopy => Obstacle::SingleReplicaBlocks(shard),
            Rule::ShardBusy if view.is_read_only => Obstacle::ReadOnly(shard),
            Rule::ShardBusy => Obstacle::ShardBusy(shard),
            Rule::NoLeader => Obstacle::NoLeader(shard),
            Rule::RecoverySource => Obstacle::RecoverySource(shard, other(|state| state == ReplicaHealth::Recovering)),
            Rule::KeepLeader => Obstacle::LastLeader(shard, missing()),
            _ => Obstacle::ShardBudget { shard, limit: policy.copies.of(view.replicas().len()), peer: missing() },
        }
    }
}

/// The outages that no order of restarts can avoid.
pub fn warnings(layout: &Layout, pod: usize) -> Vec<String> {
    let pod_state = &layout.cloud().pods[pod];
    let shards = layout.shards_on[pod].iter().map(|&shard| &layout.shards[shard]);
    let warning = |view: &ShardView| {
        let has_room = || (0..layout.live.len()).any(|other| layout.is_up(other) && !view.is_on(other));
        let has_readers =
            view.replicas().iter().any(|placed| placed.pod != Some(pod) && placed.state == ReplicaHealth::Serving);
        if pod_state.data_persists && !view.replicas().iter().any(|placed| placed.state.is_up()) {
            return Some(format!(
                "{} is offline already. Its only replica that can lead is on {}.",
                view.shard, pod_state.name
            ));
        }
        let fate = match () {
            () if layout.must_evacuate(pod, view) && has_room() => return None,
            () if layout.needs_temporary_copy(pod, view) => return None,
            () if !pod_state.data_persists => "lose its data when",
            () if has_readers => "be read-only while",
            () => "be offline while",
        };
        Some(format!(
            "{} will {fate} {} restarts. No other pod has a replica that can lead.",
            view.shard, pod_state.name
        ))
    };
    shards.filter(|view| view.is_searched() && view.can_lead_only_on(pod)).filter_map(warning).collect()
}
