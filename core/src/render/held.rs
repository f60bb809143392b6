//! When a StatefulSet gets the template that this release renders. A controller upgrade must restart no pod.
//!
//! Each StatefulSet carries the digest of what the user wrote. While that stays, its pods are up to date, whatever
//! would be rendered today.

use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::{Value, json};
use solrcloud_crd::{SolrCloudSpec, TextMap};

use super::service_account;
use crate::cloud::snapshot::{Snapshot, equivalent_revision, update_revision};
use crate::cloud::{names, pod};
use crate::diagnosis::code::Code;
use crate::spec::revisions;
use crate::support::json::{digest, merged, without_nulls};

/// What is done with a template that has just been rendered.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Step {
    /// The StatefulSet has it.
    Applied,
    /// The user has changed something, so it is written and the pods are compared with it.
    Change,
    /// Only this release differs. It is written for the next restart, and the pods of this revision count as current.
    Improve(String),
    /// Only this release differs, and a write would restart pods. The StatefulSet keeps the template that it has.
    Hold,
}

/// One StatefulSet, and what the spec asks of it.
pub(super) struct Wanted<'a> {
    pub snapshot: &'a Snapshot,
    pub set: Option<&'a StatefulSet>,
    pub pods: Vec<&'a Pod>,
    pub template: &'a Value,
    /// The digest of the template's inputs.
    pub inputs: String,
    /// Whether a new revision leaves the running pods alone.
    pub can_improve: bool,
    /// Whether the API server refuses its pods.
    pub is_refused: bool,
}

impl Wanted<'_> {
    /// `has_unstamped_inputs` says whether a StatefulSet with no digest was made from today's inputs.
    pub fn step(&self, has_unstamped_inputs: impl FnOnce(&StatefulSet) -> bool) -> Step {
        let Some(set) = self.set else { return Step::Change };
        let noted = |annotation| set.annotations().get(annotation);
        if !is_adopted(set) && noted(names::TEMPLATE_DIGEST) == Some(&digest(self.template.to_string())) {
            return Step::Applied;
        }
        let has_same_inputs = match (noted(names::INPUTS_DIGEST), noted(names::TEMPLATE_DIGEST)) {
            (Some(inputs), _) => *inputs == self.inputs,
            (None, Some(_)) => has_unstamped_inputs(set),
            // `install --adopt` has checked that the other operator had applied the spec.
            (None, None) => true,
        };
        if !has_same_inputs || self.has_no_restart_to_spare(set) {
            return Step::Change;
        }
        // In the middle of a rollout, a third revision would undo a canary's promotion.
        let is_on = |revision: &&String| {
            self.pods.iter().all(|pod| {
                pod.labels().get(names::REVISION_LABEL) == Some(*revision)
                    && !pod.annotations().contains_key(names::IN_PLACE)
            })
        };
        update_revision(set).filter(is_on).filter(|_| self.can_improve).cloned().map_or(Step::Hold, Step::Improve)
    }

    /// A later template starts on more clusters and images, and pods that have never started lose nothing.
    fn has_no_restart_to_spare(&self, set: &StatefulSet) -> bool {
        if self.pods.is_empty() {
            return self.is_refused || set.spec.as_ref().is_some_and(|spec| spec.replicas == Some(0));
        }
        self.pods.iter().all(|pod| pod::has_never_started(pod, self.snapshot.now))
    }

    /// The StatefulSet's annotations, and its template. An adopted one that is held still belongs to the other operator.
    pub fn manifest(&self, step: &Step) -> (TextMap, Option<Value>) {
        let mut annotations = TextMap::new();
        let mut note = |key: &str, value: Option<&str>| annotations.extend(value.map(|it| (key.into(), it.into())));
        note(names::INPUTS_DIGEST, Some(&self.inputs));
        note(names::TEMPLATE_DIGEST, Some(&digest(self.template.to_string())));
        let todays = || Some(service_account::for_stateful_set(self.template, self.set));
        let template = match (step, self.set) {
            (Step::Improve(revision), _) => {
                note(names::EQUIVALENT_REVISION, Some(revision));
                todays()
            }
            (Step::Applied, Some(set)) => {
                note(names::EQUIVALENT_REVISION, self.equivalent_in_use(set));
                todays()
            }
            (Step::Hold, Some(set)) => {
                let noted = set.annotations().get(names::TEMPLATE_DIGEST);
                note(names::TEMPLATE_DIGEST, Some(noted.map_or("none", String::as_str)));
                note(names::EQUIVALENT_REVISION, self.equivalent_in_use(set));
                note(names::TEMPLATE_HELD, Some("true"));
                note(names::ADOPTED, is_adopted(set).then_some("true"));
                (!is_adopted(set)).then(|| self.as_it_is(set))
            }
            (Step::Change, _) | (_, None) => todays(),
        };
        (annotations, template)
    }

    fn equivalent_in_use<'s>(&self, set: &'s StatefulSet) -> Option<&'s str> {
        let has_pods = |it: &&String| self.pods.iter().any(|pod| pod.labels().get(names::REVISION_LABEL) == Some(it));
        equivalent_revision(set).filter(has_pods).map(String::as_str)
    }

    /// Server-side apply removes what is left out, so a held template is sent again.
    fn as_it_is(&self, set: &StatefulSet) -> Value {
        let is_from_spec = !self.template["metadata"]["annotations"][names::RESTARTED_AT].is_null();
        as_stored(&json!(set.spec.as_ref().map(|spec| &spec.template)), is_from_spec)
    }
}

/// A stored template, to be sent again. `has_own_restart` says whether the spec sets kubectl's restart annotation.
pub(super) fn as_stored(template: &Value, has_own_restart: bool) -> Value {
    let mut template = without_nulls(json!({ "metadata": template["metadata"], "spec": template["spec"] }));
    // `kubectl rollout restart` owns this one, and a copy from the cache must not undo it.
    if let Some(annotations) = template.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
        annotations.retain(|key, _| has_own_restart || key != names::RESTARTED_AT);
    }
    template
}

/// Whether its template is still the one that another operator gave it.
pub(super) fn is_adopted(set: &StatefulSet) -> bool {
    set.annotations().contains_key(names::ADOPTED) || !set.annotations().contains_key(names::TEMPLATE_DIGEST)
}

/// The spec that a release without input digests had applied in full when it stopped, if that is certain.
pub(super) fn spec_last_applied(snapshot: &Snapshot) -> Option<SolrCloudSpec> {
    use Code::{ApacheOperatorRunning, ContinuousErrors, InvalidSpec, ObjectRefused, ZookeeperChangeHeld};
    let status = snapshot.status();
    let refusals = [ApacheOperatorRunning, ContinuousErrors, InvalidSpec, ObjectRefused, ZookeeperChangeHeld];
    let was_refused = status.holding("Stalled").and_then(Code::of).is_some_and(|it| refusals.contains(&it));
    if was_refused || status.awaiting_revision {
        // The stall may have begun long after the last edit.
        let last = revisions::revisions(snapshot).pop().filter(|last| revisions::has_been_ready(last))?;
        return with_unrecorded_fields(snapshot, revisions::spec_of(last));
    }
    if status.observed_generation == snapshot.cloud.metadata.generation {
        return Some(snapshot.spec().clone());
    }
    with_unrecorded_fields(snapshot, revisions::spec_of(revisions::revisions(snapshot).pop()?))
}

fn with_unrecorded_fields(snapshot: &Snapshot, recorded: &Value) -> Option<SolrCloudSpec> {
    let (recorded, now): (SolrCloudSpec, _) = (serde_json::from_value(recorded.clone()).ok()?, snapshot.spec());
    Some(SolrCloudSpec { replicas: now.replicas, prometheus: now.prometheus.clone(), ..recorded })
}

/// Fields that are as in `unset` are left out, so that a new field in a later release changes no digest.
pub(super) fn digest_of_written(mut written: Value, unset: &Value, contents: Value) -> String {
    fn drop_unset(written: &mut Value, unset: &Value) {
        let Some(fields) = written.as_object_mut() else { return };
        fields.retain(|name, value| *value != unset[name]);
        for (name, value) in fields {
            drop_unset(value, &unset[name]);
        }
    }
    drop_unset(&mut written, unset);
    let mut all = without_nulls(merged(json!({ "written": written }), contents));
    all.sort_all_objects();
    digest(all.to_string())
}
