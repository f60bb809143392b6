//! From a snapshot to what should happen next.
//!
//! The controller, the plugin, a saved report and the simulation all call [`evaluate`], so the plan on the screen is
//! the plan that runs. Each stage returns a new value, and changes nothing that an earlier stage returned.

use std::collections::BTreeMap;

use solrcloud_crd::SolrCloudStatus;

use crate::cloud::assessment::{self, Assessment};
use crate::cloud::cloud_state::CloudState;
use crate::cloud::layout::Layout;
use crate::cloud::snapshot::Snapshot;
use crate::diagnosis::finding::Finding;
use crate::operation::steps::NextSteps;
use crate::operation::{holds, next_steps};
use crate::rollout::plan::rule::Rule;
use crate::rollout::proof;
use crate::rollout::proof::fence::Fence;
use crate::rollout::proof::probation::Probation;
use crate::rollout::verdicts::Rotation;
use crate::rollout::verdicts::verdict::Verdict;
use crate::spec::SpecCheck;
use crate::zookeeper::ensemble::{self, Ensemble};

/// Everything that follows from one snapshot, before any of it is turned into writes.
#[derive(Clone, Debug)]
pub struct Evaluation {
    pub(crate) spec: SpecCheck,
    /// How each pod that exists becomes current, by ordinal.
    pub verdicts: BTreeMap<usize, Verdict>,
    /// The stored status, with new requests accepted and finished restarts noted.
    pub record: SolrCloudStatus,
    pub(crate) probation: Option<Probation>,
    pub(crate) fence: Fence,
    pub(crate) ensemble: Option<Ensemble>,
    /// The pods and Solr's state, as the planner and the mover saw them.
    pub cloud: CloudState,
    /// The plan, the moves, and the steps to take now.
    pub next: NextSteps,
    /// Whether the StatefulSet has a revision for the spec, so that the verdicts are complete.
    pub is_comparable: bool,
    /// A request, schedule or window that cannot be read, or a restart that has gone wrong.
    pub problem: Option<Finding>,
}

/// Works out what should happen to the cloud.
pub fn evaluate(snapshot: &Snapshot) -> Evaluation {
    let spec = SpecCheck::of(snapshot);
    let rotation = spec.rotation(snapshot);
    evaluate_against(snapshot, spec, &rotation)
}

/// The same, with the pods compared with a template that may not be applied yet.
pub(crate) fn evaluate_against<'a>(snapshot: &'a Snapshot, spec: SpecCheck, rotation: &Rotation<'a>) -> Evaluation {
    let ensemble = ensemble::ensemble(snapshot);
    let Assessment { cloud, verdicts, record, problem, probation, is_unproven } =
        assessment::assess(snapshot, rotation);
    let cloud = holds::with_spec_and_zookeeper(cloud, &spec, ensemble.as_ref());
    let is_comparable = rotation.is_comparable();
    let next = next_steps::next_steps(&Layout::of(&cloud));
    // Until the StatefulSet has the spec's template, a restart would bring a pod back on the old one.
    let next = if is_comparable { next } else { next.without_restarts() };
    let next = if snapshot.inputs.has_calls_under_way { next.without_steps() } else { next };
    let fence = Fence::of(rotation, &cloud, &record, &next.pod_steps, is_unproven);
    let next = if fence.is_closed { next.without_deletions() } else { next };
    let mut record = SolrCloudStatus { pods_ahead: fence.ahead.clone(), trial: spec.proof.trial.clone(), ..record };
    if record.aborting.is_empty() {
        record.aborting = spec.proof.going_back.clone();
    }
    Evaluation { spec, verdicts, record, probation, fence, ensemble, cloud, next, is_comparable, problem }
}

impl Evaluation {
    /// The checks that the spec of `then`, which this is the evaluation of, will meet.
    pub fn checks(&self, then: &Snapshot) -> Vec<proof::checks::Check> {
        proof::checks::of(then, self.cloud.pods.iter().any(|pod| pod.restart.is_some()), self.probation.as_ref())
    }

    /// Whether a check holds the change back or has been waived for it, so that the waivers must be kept.
    pub(crate) fn is_being_proven(&self) -> bool {
        let is_waived = Rule::CHECKS.into_iter().any(|rule| self.cloud.waives(rule));
        self.spec.proof.holds_back() || (is_waived && self.verdicts.values().any(|verdict| !verdict.is_current))
    }
}
