//! A verdict for each pod: how it becomes current, and why it is not.

pub(crate) mod template_diff;
#[cfg(test)]
mod tests;
pub mod verdict;
pub(crate) mod words;

use std::cell::RefCell;
use std::collections::HashMap;

use jiff::Timestamp;
use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::Value;
use solrcloud_crd::{SolrCloudStatus, UpdateMethod};

use self::template_diff::{Change, changes};
use self::verdict::{InPlaceFailure, Mode, RestartCause, Verdict};
use crate::cloud::names;
use crate::cloud::pod::{self, Process};
use crate::cloud::snapshot::{Snapshot, equivalent_revision, owner, update_revision};
use crate::storage::claims;

/// Compares pods with the wanted template, by way of their revisions: admission webhooks alter the pods themselves.
pub struct Rotation<'a> {
    pub(crate) snapshot: &'a Snapshot,
    /// The wanted revision's name and template, once there is one to compare with.
    pub(crate) target: Option<(&'a str, &'a Value)>,
    changes_from: RefCell<HashMap<&'a str, Vec<Change>>>,
}

impl<'a> Rotation<'a> {
    /// Compares pods with the StatefulSet's latest revision.
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let with_template = |name: &'a String| Some((name.as_str(), snapshot.template_of(name)?));
        let target = snapshot.stateful_set().and_then(|set| {
            let latest = update_revision(set).and_then(with_template);
            latest.or_else(|| with_template(unchanged_revision(snapshot, set)?))
        });
        Self::towards(snapshot, target)
    }

    /// Compares pods with this revision name and template. With none, no pod can be compared.
    pub fn towards(snapshot: &'a Snapshot, target: Option<(&'a str, &'a Value)>) -> Self {
        Self { snapshot, target, changes_from: RefCell::default() }
    }

    /// Whether there is a template to compare pods with.
    pub fn is_comparable(&self) -> bool {
        self.target.is_some()
    }

    /// The first branch that matches decides.
    pub fn verdict(&self, pod: &'a Pod, record: &SolrCloudStatus) -> Verdict {
        let snapshot = self.snapshot;
        if pod::is_terminating(pod) {
            return Verdict::new(Mode::Skipped, RestartCause::Terminating);
        }
        if pod::is_terminated(pod) {
            return Verdict::new(Mode::Skipped, RestartCause::Terminated);
        }
        if owner(pod).is_none() || owner(pod) != snapshot.stateful_set().and_then(|set| set.metadata.uid.as_ref()) {
            return Verdict::new(Mode::Skipped, RestartCause::NotOwned);
        }
        if let Some(restart) =
            record.pending_restarts.iter().find(|restart| pod.metadata.uid.as_ref() == Some(&restart.uid))
        {
            return Verdict::new(Mode::Enforced, RestartCause::of(restart));
        }
        if pod.annotations().contains_key(names::RESTART) {
            return Verdict::new(Mode::Enforced, RestartCause::Annotated);
        }
        let Some(revision) = pod.labels().get(names::REVISION_LABEL) else {
            return Verdict::new(Mode::Enforced, RestartCause::NoRevision);
        };
        let Some(target) = self.target else {
            // A pod that has left the Service stays out until there is something to compare it with again.
            let restarts = pod::leaving_since(pod).is_some();
            return Verdict { restarts, ..Verdict::new(Mode::Skipped, RestartCause::AwaitingStatefulSet) };
        };
        if claims::awaits_restart(snapshot, pod) {
            return Verdict::new(Mode::Enforced, RestartCause::VolumeResize);
        }
        // A later template starts on more clusters and images, and a pod that has never started loses nothing.
        if snapshot.has_older_template(pod) && pod::has_never_started(pod, snapshot.now) {
            return Verdict::new(Mode::Graceful, RestartCause::Differs(vec!["an improved pod template".into()]));
        }
        if (revision == target.0 && !pod.annotations().contains_key(names::IN_PLACE)) || self.is_equivalent(pod) {
            return Verdict::new(Mode::Skipped, RestartCause::Current);
        }
        let Some(born) = snapshot.template_of(revision) else {
            return Verdict::new(Mode::Enforced, RestartCause::RevisionGone);
        };
        let mut memo = self.changes_from.borrow_mut();
        self.compare(pod, memo.entry(revision).or_insert_with(|| changes(born, target.1)), target)
    }

    /// Whether the pod lacks only what this release has improved.
    pub(crate) fn is_equivalent(&self, pod: &Pod) -> bool {
        let snapshot = self.snapshot;
        let Some((name, wanted)) = self.target else { return false };
        let born = pod.labels().get(names::REVISION_LABEL).and_then(|revision| snapshot.template_of(revision));
        let restarted_at = |template: &Value| template["metadata"]["annotations"][names::RESTARTED_AT].clone();
        snapshot.is_on_equivalent_revision(pod)
            && snapshot.stateful_set().and_then(update_revision).is_some_and(|latest| latest == name)
            && born.is_none_or(|born| restarted_at(born) == restarted_at(wanted))
    }

    /// Whether a restart would give the pod a change that may wait, whatever else asks for that restart.
    pub(crate) fn lacks_a_change(&self, pod: &'a Pod) -> bool {
        let Some((target, revision)) = self.target.zip(pod.labels().get(names::REVISION_LABEL)) else { return false };
        if revision == target.0 || self.is_equivalent(pod) || pod::is_terminating(pod) || pod::is_terminated(pod) {
            return false;
        }
        let Some(born) = self.snapshot.template_of(revision) else { return true };
        let mut memo = self.changes_from.borrow_mut();
        let found = memo.entry(revision).or_insert_with(|| changes(born, target.1));
        found.iter().any(|change| change.mode == Mode::Graceful)
            || in_place_failure(pod, target.0, self.snapshot.now).is_some()
    }

    /// Whether the pod was made from the wanted template, or has been brought up to it.
    pub(crate) fn has_the_change(&self, pod: &Pod) -> bool {
        self.target.is_some_and(|(wanted, _)| pod.labels().get(names::REVISION_LABEL).is_some_and(|it| it == wanted))
    }

    /// The pod's template, if the wanted one differs from it by more than labels and the like.
    pub(crate) fn outdated_template(&self, pod: &'a Pod) -> Option<&'a Value> {
        let ((_, wanted), revision) = self.target.zip(pod.labels().get(names::REVISION_LABEL))?;
        let born =
            self.snapshot.template_of(revision).filter(|_| !self.has_the_change(pod) && !self.is_equivalent(pod))?;
        let mut memo = self.changes_from.borrow_mut();
        let found = memo.entry(revision).or_insert_with(|| changes(born, wanted));
        found.iter().any(|change| change.mode > Mode::Silent).then_some(born)
    }

    fn compare(&self, pod: &Pod, changes: &[Change], target: (&str, &Value)) -> Verdict {
        let is_midway = pod.annotations().contains_key(names::IN_PLACE);
        let weakest = if is_midway { Mode::InPlace } else { Mode::Silent };
        let mode = changes.iter().map(|change| change.mode).fold(weakest, Mode::max);
        let points = || changes.iter().map(|change| change.what.clone()).collect();
        let cause =
            if changes.is_empty() && is_midway { RestartCause::InPlaceUndone } else { RestartCause::Differs(points()) };
        let is_broken = pod::process(pod, false) != Process::Running || pod::fault(pod, self.snapshot.now).is_some();
        match self.snapshot.spec().update_strategy.method {
            UpdateMethod::StatefulSet => Verdict { restarts: false, ..Verdict::new(Mode::Graceful, cause) },
            UpdateMethod::Manual => Verdict::new(Mode::Graceful, cause),
            _ if self.snapshot.is_run_by_apache() => Verdict::new(Mode::Graceful, cause),
            // A new affinity or pull secret changes nothing for a running pod, but may be what a stuck one needs.
            _ if mode < Mode::Graceful && is_broken && changes.iter().any(|change| !change.is_metadata) => {
                Verdict::new(Mode::Graceful, cause)
            }
            _ => match in_place_failure(pod, target.0, self.snapshot.now).filter(|_| mode == Mode::InPlace) {
                Some(why) => Verdict::new(Mode::Graceful, RestartCause::InPlaceFailed(points(), why)),
                None => Verdict::new(mode, cause),
            },
        }
    }
}

/// The revision of every pod, if our last write has only improved or held the template. Then the pods are current
/// before Kubernetes has seen that write, and before the new revision has come through its own watch.
fn unchanged_revision<'a>(snapshot: &Snapshot, set: &'a StatefulSet) -> Option<&'a String> {
    let held = set.status.as_ref().filter(|_| set.annotations().contains_key(names::TEMPLATE_HELD));
    let revision = equivalent_revision(set).or(held.and_then(|status| status.update_revision.as_ref()))?;
    snapshot
        .solr_pods()
        .values()
        .all(|pod| pod.labels().get(names::REVISION_LABEL) == Some(revision))
        .then_some(revision)
}

/// Whether an edit has yet to become a revision, so that nobody can tell which pods it restarts.
pub fn is_catching_up(snapshot: &Snapshot) -> bool {
    // The controller stores its status first, while the StatefulSet still looks settled on the old spec.
    let is_unapplied = snapshot.status().awaiting_revision;
    snapshot.stateful_set().is_some() && (is_unapplied || !Rotation::of(snapshot).is_comparable())
}

const PATIENCE_SECONDS: i64 = 300;

/// The annotation holds the revision, then when the attempt began or that it was refused.
pub(crate) fn in_place_attempt<'p>(pod: &'p Pod, revision: &str) -> Option<&'p str> {
    pod.annotations().get(names::IN_PLACE)?.strip_prefix(revision)?.strip_prefix(' ')
}

/// Why the attempt to reach `revision` in place is over.
fn in_place_failure(pod: &Pod, revision: &str, now: Timestamp) -> Option<InPlaceFailure> {
    let Ok(began) = in_place_attempt(pod, revision)?.parse::<Timestamp>() else {
        return Some(InPlaceFailure::Refused);
    };
    if pod::condition(pod, "PodResizePending").is_some_and(|pending| pending.reason.as_deref() == Some("Infeasible")) {
        return Some(InPlaceFailure::NoRoom);
    }
    (now.duration_since(began).as_secs() > PATIENCE_SECONDS).then_some(InPlaceFailure::Unconfirmed)
}
