//! What a pass must read from Solr and ZooKeeper. The dearer reads are made only when there is work.

use k8s_openapi::api::core::v1::Pod;
use solrcloud_crd::SingleCopyShards;

use super::assessment::{self, Assessment};
use super::cloud_state::{CloudState, PodState};
use super::layout::Layout;
use super::snapshot::Snapshot;
use crate::rollout::proof::late_faults::Sides;
use crate::rollout::proof::view::Search;
use crate::rollout::verdicts::Rotation;
use crate::solr_state::cluster_state::Shard;
use crate::solr_state::solr_view::SolrView;

/// Whether terms and election queues are worth reading from ZooKeeper on this pass.
pub fn needs_elections(layout: &Layout) -> bool {
    let cloud = layout.cloud();
    let is_going = |pod: usize| {
        let pod_state = &cloud.pods[pod];
        let is_leading = || layout.replicas_on(pod).any(|(_, placed)| placed.replica.leader);
        (pod_state.restart.is_some() && (pod_state.deferred.is_none() || pod_state.leaving_since.is_some()))
            || (cloud.drain_of(pod).is_some() && !layout.shards_on[pod].is_empty())
            || (pod_state.is_cordoned && is_leading())
    };
    let is_listed_and_stopping = |pod: usize| cloud.pods[pod].is_stopping && layout.live[pod];
    if (0..cloud.pods.len()).any(is_listed_and_stopping) {
        return true;
    }
    let may_change_leaders = cloud.rebalance
        || cloud.balances_leaders
        || !cloud.orders.is_empty()
        || (0..cloud.pods.len()).any(is_going)
        || layout.searched().any(|view| !view.moves.is_empty() || view.is_electing());
    may_change_leaders && !layout.shards.is_empty()
}

/// The cloud as it looks before Solr has been read, which is enough to tell what to read.
pub struct Reads(Assessment);

impl Reads {
    /// `snapshot` has Kubernetes' objects, and nothing from Solr yet.
    pub fn before_solr(snapshot: &Snapshot) -> Self {
        Self(assessment::assess(snapshot, &Rotation::of(snapshot)))
    }

    /// Whether a restart is due, so that the planner must know the overseer.
    pub fn need_overseer(&self) -> bool {
        // A restart that has failed is retried at any hour, and only Solr's state can tell that it has.
        let is_rolling = self.0.record.rollout.is_some();
        let is_due = |pod: &PodState| {
            pod.restart.is_some() && (pod.deferred.is_none() || pod.leaving_since.is_some() || is_rolling)
        };
        self.0.cloud.pods.iter().any(is_due)
    }

    /// Whether a pod that serves is to restart, so that the API server must accept the one that replaces it.
    pub fn need_admission(&self) -> bool {
        self.0.cloud.pods.iter().any(|pod| pod.ready && pod.restart.is_some() && pod.deferred.is_none())
    }

    /// The Solr nodes whose dead replicas someone has asked to rebuild.
    pub fn nodes_to_repair(&self) -> &[String] {
        &self.0.record.repairing
    }

    /// Whether some replica may need a new pod, so that the mover must know sizes and free disk.
    pub fn need_sizes(&self, solr: &SolrView) -> bool {
        let cloud = &self.0.cloud;
        let is_emptied = |pod: usize| {
            let pod_state = &cloud.pods[pod];
            let moves_first = !pod_state.data_persists || cloud.policy.single_copy == SingleCopyShards::Move;
            let has_replicas = || solr.cluster.iter().flat_map(|it| it.replicas()).any(|it| it.node == pod_state.node);
            (cloud.drain_of(pod).is_some() || (pod_state.restart.is_some() && moves_first)) && has_replicas()
        };
        let has_single_copy = |pod: &PodState| {
            let is_only_here =
                |shard: &Shard| shard.replicas.iter().all(|it| !it.kind.can_lead() || it.node == pod.node);
            solr.cluster.iter().flat_map(|state| &state.shards).any(is_only_here)
        };
        let is_due = |pod: &&PodState| pod.restart.is_some() && pod.deferred.is_none();
        cloud.rebalance
            || (cloud.policy.single_copy == SingleCopyShards::Copy
                && cloud.pods.iter().filter(is_due).any(has_single_copy))
            || !(cloud.repair.is_empty() && cloud.add_replicas.is_empty() && cloud.orders.is_empty())
            || (0..cloud.pods.len()).any(is_emptied)
    }

    /// Whether terms and election queues are worth reading, now that Solr's state is known.
    pub fn need_elections(self, solr: &SolrView) -> bool {
        needs_elections(&Layout::of(&CloudState { cluster: solr.cluster.clone(), ..self.0.cloud }))
    }
}

/// The cloud, the updated pod whose container has restarted, and the searches that compare updated pods with the others.
pub fn watched(snapshot: &Snapshot) -> (CloudState, Option<&Pod>, Vec<Search>) {
    let rotation = Rotation::of(snapshot);
    let Assessment { cloud, record, .. } = assessment::assess(snapshot, &rotation);
    let sides = Sides::of(&rotation, &cloud, &record);
    let searches = sides.searches(&Layout::of(&cloud));
    (cloud, sides.restarted_pod(), searches)
}
