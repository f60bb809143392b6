//! What a status is made from.

use std::collections::BTreeMap;

use kube::ResourceExt;

use crate::cloud::layout::Layout;
use crate::cloud::names;
use crate::cloud::snapshot::{Snapshot, update_revision};
use crate::diagnosis::finding::Finding;
use crate::diagnosis::{self, stalls};
use crate::evaluation::Evaluation;
use crate::operation::action::{Action, Kind, Verb};
use crate::operation::steps::NextSteps;
use crate::rollout::verdicts::verdict::Verdict;
use crate::zookeeper::ensemble::Ensemble;

pub(crate) struct Facts<'a> {
    pub snapshot: &'a Snapshot,
    pub layout: &'a Layout<'a>,
    pub next: &'a NextSteps,
    pub verdicts: &'a BTreeMap<usize, Verdict>,
    pub ensemble: Option<&'a Ensemble>,
    /// Why the work cannot go on, whether or not that has lasted.
    pub stall: Option<Finding>,
    /// Everything else that is wrong.
    pub findings: Vec<Finding>,
    /// Whether the StatefulSet has caught up with the spec.
    pub is_comparable: bool,
    /// Whether it, or ZooKeeper's, has not.
    pub is_edit_on_its_way: bool,
    /// How many claims have yet to take a larger request.
    pub growing_claims: usize,
}

impl<'a> Facts<'a> {
    pub fn of(
        snapshot: &'a Snapshot,
        evaluation: &'a Evaluation,
        layout: &'a Layout<'a>,
        actions: &[Action],
        found_later: Option<Finding>,
    ) -> Self {
        let is_edit_on_its_way = evaluation.spec.is_unapplied || actions.iter().any(|it| is_on_its_way(snapshot, it));
        Self {
            snapshot,
            layout,
            next: &evaluation.next,
            verdicts: &evaluation.verdicts,
            ensemble: evaluation.ensemble.as_ref(),
            stall: stalls::first(snapshot, evaluation, layout, actions, found_later, is_edit_on_its_way),
            findings: diagnosis::findings(snapshot, evaluation, layout),
            is_comparable: evaluation.is_comparable,
            is_edit_on_its_way,
            growing_claims: actions.iter().filter(|action| is_growth(action)).count(),
        }
    }
}

/// Whether the action gives a StatefulSet a template that Kubernetes has yet to make a revision of.
fn is_on_its_way(snapshot: &Snapshot, action: &Action) -> bool {
    let (Kind::StatefulSet, Verb::Apply(manifest)) = (action.kind, &action.verb) else { return false };
    let annotations = &manifest["metadata"]["annotations"];
    if !annotations[names::EQUIVALENT_REVISION].is_null() || !annotations[names::TEMPLATE_HELD].is_null() {
        return false;
    }
    let wanted = annotations[names::TEMPLATE_DIGEST].as_str();
    snapshot.stateful_set_named(&action.name).is_none_or(|set| {
        set.annotations().get(names::TEMPLATE_DIGEST).map(String::as_str) != wanted || update_revision(set).is_none()
    })
}

fn is_growth(action: &Action) -> bool {
    action.kind == Kind::PersistentVolumeClaim
        && matches!(&action.verb, Verb::Patch { patch, .. } if !patch["spec"].is_null())
}
