//! What is to be done next to pods, replicas and leaders.

use crate::diagnosis::finding::Finding;
use crate::replicas::moves::{Move, Moves, Purpose, Stage};
use crate::rollout::hand_off::leader_change::HandOff;
use crate::rollout::plan::waves::Plan;

/// A step for the pod with this ordinal.
#[derive(Clone, Debug, PartialEq)]
pub enum PodStep {
    /// Take it out of the common Service.
    Leave(usize),
    /// The rules no longer allow it, or it no longer needs to restart.
    Return(usize),
    /// Delete it, so that the StatefulSet replaces it.
    Delete(usize),
}

/// A call to Solr's Collections API.
#[derive(Clone, Debug, PartialEq)]
pub enum SolrStep {
    /// Add the move's new replica.
    Add(Move),
    /// Delete the replica that the move has finished with.
    Remove(Move),
    /// Gives an empty replica to a shard whose data the user agreed to lose.
    Refill {
        /// The collection's name.
        collection: String,
        /// The shard's name.
        shard: String,
        /// The Solr node that gets the replica.
        node: String,
    },
}

impl SolrStep {
    /// A reason and a sentence for the step, once it is done.
    pub fn describe(&self) -> (&'static str, String) {
        match self {
            Self::Add(planned) if planned.purpose == Purpose::TemporaryCopy => {
                ("TemporaryCopyAdded", format!("Copying {}.", planned.describe()))
            }
            Self::Remove(planned) if planned.purpose == Purpose::TemporaryCopy && planned.to.is_none() => {
                ("TemporaryCopyRemoved", format!("Took {}.", planned.describe()))
            }
            Self::Add(planned) => ("ReplicaCopying", format!("Copying {}.", planned.describe())),
            Self::Remove(planned) if planned.stage != Stage::Finishing => {
                ("MoveUndone", format!("Gave up copying {}.", planned.describe()))
            }
            Self::Remove(planned) if planned.to.is_none() => {
                ("ReplicaDropped", format!("Dropped {}.", planned.describe()))
            }
            Self::Remove(planned) if planned.purpose == Purpose::Repair => {
                ("ReplicaRebuilt", format!("Rebuilt {}.", planned.describe()))
            }
            Self::Remove(planned) => ("ReplicaMoved", format!("Moved {}.", planned.describe())),
            Self::Refill { collection, shard, .. } => {
                ("ShardRecreated", format!("Gave {collection}/{shard} an empty replica."))
            }
        }
    }

    /// What its failures are counted under.
    pub fn key(&self) -> String {
        match self {
            Self::Add(planned) | Self::Remove(planned) => planned.key(),
            Self::Refill { collection, shard, .. } => format!("refill {collection}/{shard}"),
        }
    }
}

/// The plan and the moves, with the steps that are due now.
#[derive(Clone, Debug, Default)]
pub struct NextSteps {
    /// The order of restarts.
    pub plan: Plan,
    /// Every move that is called for.
    pub moves: Moves,
    /// The steps for pods to take now.
    pub pod_steps: Vec<PodStep>,
    /// The calls to Solr to make now.
    pub solr_steps: Vec<SolrStep>,
    /// Every change of leader that is called for.
    pub hand_offs: Vec<HandOff>,
    /// Those of them to make now, before the Solr steps.
    pub hand_off_steps: Vec<HandOff>,
    /// Whether no leader is left to move for the sake of balance.
    pub leaders_are_even: bool,
    /// The size that the StatefulSet may have now.
    pub size: usize,
    /// Whether replicas are as even as they can be made.
    pub is_even: bool,
    /// Why the work cannot go on.
    pub stall: Option<Finding>,
}

impl NextSteps {
    pub(crate) fn without_steps(self) -> Self {
        Self { pod_steps: Vec::new(), solr_steps: Vec::new(), hand_off_steps: Vec::new(), ..self }
    }

    pub(crate) fn without_deletions(mut self) -> Self {
        self.pod_steps.retain(|step| !matches!(step, PodStep::Delete(_)));
        self
    }

    pub(crate) fn without_restarts(mut self) -> Self {
        self.pod_steps.retain(|step| matches!(step, PodStep::Return(_)));
        self
    }
}
