//! The two ways in which a history reaches the real code.

use std::sync::Arc;

use solrcloud_core::cloud::cloud_state::CloudState;
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::reads::needs_elections;
use solrcloud_core::operation::next_steps::next_steps;
use solrcloud_core::operation::steps::{NextSteps, PodStep};
use solrcloud_core::replicas::moves::Purpose;
use solrcloud_core::solr_state::cluster_state::ClusterState;

use crate::checker::Reading;
use crate::history::History;
use crate::kubernetes::Kubernetes;
use crate::sight;

pub enum Driver {
    /// Calls `next_steps` on a `CloudState` built by hand. It is fast, and can leave out any rule.
    Quick(Record),
    /// Calls `decide` on a real snapshot, as the controller does.
    Decide(Box<Kubernetes>),
}

/// The quick driver's stand-in for the stored status.
#[derive(Default)]
pub struct Record {
    waves: Vec<Vec<String>>,
    is_rebalancing: bool,
    balances_leaders: bool,
}

/// What a pass has decided, once its writes to Kubernetes are made.
pub struct Pass {
    pub cloud: CloudState,
    pub next: NextSteps,
    /// Whether the controller sees nothing left to do.
    pub is_at_rest: bool,
    /// The reason for which it says that it is stalled.
    pub stall: Option<&'static str>,
}

pub type State = Result<Arc<ClusterState>, String>;

impl History {
    pub fn quick_pass(&mut self, state: State, reading: Reading) -> Result<Pass, &'static str> {
        let mut cloud = sight::fleet(&self.world, &self.story, state);
        (cloud.policy.waived, cloud.failures) = (self.twist.removed_rule, self.failures.clone());
        let grows = self.world.size < self.story.target;
        let record = self.record();
        cloud.earlier_waves = record.waves.clone();
        cloud.rebalance = record.is_rebalancing || grows;
        cloud.balances_leaders = record.balances_leaders || cloud.rebalance;
        cloud.elections = self.read_elections(cloud.cluster.is_ok(), || needs_elections(&Layout::of(&cloud)));
        let next = next_steps(&Layout::of(&cloud));

        let record = self.record();
        if reading != Reading::Failed {
            record.waves =
                next.plan.waves.iter().map(|it| it.pods.iter().map(|pod| pod.name.clone()).collect()).collect();
        }
        let empties_a_pod = next.moves.moves.iter().any(|planned| planned.purpose == Purpose::Restart);
        record.is_rebalancing = (cloud.rebalance && !next.is_even) || empties_a_pod;
        let restarts = next.pod_steps.iter().any(|step| !matches!(step, PodStep::Return(_)));
        record.balances_leaders = (cloud.balances_leaders && !next.leaders_are_even) || restarts;
        let is_at_rest = next.moves.moves.is_empty() && next.hand_offs.is_empty() && !record.balances_leaders;

        let seen = self.review(&cloud, &next, reading)?;
        if next.size != self.world.size && self.survives() {
            self.world.size = next.size;
        }
        for step in &next.pod_steps {
            if self.survives() {
                self.take(step, seen.as_ref(), reading)?;
            }
        }
        Ok(Pass { is_at_rest, stall: next.stall.as_ref().map(|stall| stall.code.into()), cloud, next })
    }

    fn record(&mut self) -> &mut Record {
        let Driver::Quick(record) = &mut self.driver else { panic!("only the quick driver has a record") };
        record
    }
}
