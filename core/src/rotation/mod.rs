//! A verdict for each pod: how it becomes current, and why it is not.

mod diff;
mod in_place;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::HashMap;

use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde::Serialize;
use serde_json::Value;
use solrcloud_crd::{SolrCloudStatus, UpdateMethod};

pub use self::diff::{Change, changes, compare_quantities};
use crate::fleet::Process;
use crate::render::raised_to;
use crate::snapshot::{Snapshot, owner, update_revision};
use crate::text::some_of;
use crate::{names, pod, storage};

const CATCHING_UP: &str = "the StatefulSet is catching up with the spec";

/// From the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Mode {
    Skipped,
    Silent,
    InPlace,
    Graceful,
    Enforced,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Verdict {
    pub mode: Mode,
    pub reason: String,
    /// Whether the restart is the planner's to make.
    #[serde(skip)]
    pub restarts: bool,
    #[serde(skip)]
    pub is_current: bool,
}

impl Verdict {
    fn new(mode: Mode, reason: impl Into<String>) -> Self {
        Self { mode, reason: reason.into(), restarts: mode >= Mode::Graceful, is_current: false }
    }
}

/// Compares pods with the wanted template, by way of their revisions: admission webhooks alter the pods themselves.
pub struct Rotation<'a> {
    snapshot: &'a Snapshot,
    /// The wanted revision's name and template, once there is one to compare with.
    target: Option<(&'a str, &'a Value)>,
    changes_from: RefCell<HashMap<&'a str, Vec<Change>>>,
}

impl<'a> Rotation<'a> {
    pub fn of(snapshot: &'a Snapshot) -> Self {
        let name = snapshot.stateful_set().and_then(update_revision);
        Self::towards(snapshot, name.and_then(|name| Some((name.as_str(), template(snapshot, name)?))))
    }

    pub fn towards(snapshot: &'a Snapshot, target: Option<(&'a str, &'a Value)>) -> Self {
        Self { snapshot, target, changes_from: RefCell::default() }
    }

    pub fn is_comparable(&self) -> bool {
        self.target.is_some()
    }

    /// The first branch that matches decides.
    pub fn verdict(&self, pod: &'a Pod, ledger: &SolrCloudStatus) -> Verdict {
        let snapshot = self.snapshot;
        if pod::is_terminating(pod) {
            return Verdict::new(Mode::Skipped, "terminating");
        }
        if pod::is_terminated(pod) {
            return Verdict::new(Mode::Skipped, "terminated; the StatefulSet replaces it");
        }
        if owner(pod).is_none() || owner(pod) != snapshot.stateful_set().and_then(|set| set.metadata.uid.as_ref()) {
            return Verdict::new(Mode::Skipped, "the StatefulSet does not own it, so it is left alone");
        }
        if let Some(restart) =
            ledger.pending_restarts.iter().find(|restart| pod.metadata.uid.as_ref() == Some(&restart.uid))
        {
            return Verdict::new(Mode::Enforced, &restart.reason);
        }
        if pod.annotations().contains_key(names::RESTART) {
            return Verdict::new(Mode::Enforced, format!("annotated with {}", names::RESTART));
        }
        let Some(revision) = pod.labels().get(names::REVISION_LABEL) else {
            return Verdict::new(Mode::Enforced, "it has no revision");
        };
        let Some(target) = self.target else {
            // A pod that has left the Service stays out until there is something to compare it with again.
            let restarts = pod::leaving_since(pod).is_some();
            return Verdict { restarts, ..Verdict::new(Mode::Skipped, CATCHING_UP) };
        };
        if storage::awaits_restart(snapshot, pod) {
            return Verdict::new(Mode::Enforced, "its volume has waited 3 minutes for a file-system resize");
        }
        if revision == target.0 && !pod.annotations().contains_key(names::IN_PLACE) {
            return Verdict { is_current: true, ..Verdict::new(Mode::Skipped, "current") };
        }
        let Some(born) = template(snapshot, revision) else {
            return Verdict::new(Mode::Enforced, "its revision no longer exists");
        };
        let mut memo = self.changes_from.borrow_mut();
        self.compare(pod, memo.entry(revision).or_insert_with(|| changes(&raised_to(target.1, born), target.1)), target)
    }

    fn compare(&self, pod: &Pod, changes: &[Change], target: (&str, &Value)) -> Verdict {
        let is_midway = pod.annotations().contains_key(names::IN_PLACE);
        let weakest = if is_midway { Mode::InPlace } else { Mode::Silent };
        let mode = changes.iter().map(|change| change.mode).fold(weakest, Mode::max);
        let reason = match changes {
            [] if is_midway => "an in-place change is being undone".into(),
            [] => "nothing that matters differs".into(),
            _ => some_of(changes.iter().map(|change| &change.what)),
        };
        let is_broken = pod::process(pod, false) != Process::Running || pod::fault(pod, self.snapshot.now).is_some();
        match self.snapshot.spec().update_strategy.method {
            UpdateMethod::StatefulSet => Verdict { restarts: false, ..Verdict::new(Mode::Graceful, reason) },
            UpdateMethod::Manual => Verdict::new(Mode::Graceful, reason),
            _ if self.snapshot.is_run_by_apache() => Verdict::new(Mode::Graceful, reason),
            // A new affinity or pull secret changes nothing for a running pod, but may be what a stuck one needs.
            _ if mode < Mode::Graceful && is_broken && changes.iter().any(|change| !change.is_metadata) => {
                Verdict::new(Mode::Graceful, reason)
            }
            _ => match in_place::failure(pod, target.0, self.snapshot.now).filter(|_| mode == Mode::InPlace) {
                Some(why) => Verdict::new(Mode::Graceful, format!("{reason} ({why})")),
                None => Verdict::new(mode, reason),
            },
        }
    }
}

/// Whether an edit has yet to become a revision, so that nobody can tell which pods it restarts.
pub fn is_catching_up(snapshot: &Snapshot) -> bool {
    // The controller stores its verdicts first, while the StatefulSet still looks settled on the old spec.
    let is_unapplied = snapshot.status().solr_nodes.iter().any(|node| node.reason.as_deref() == Some(CATCHING_UP));
    snapshot.stateful_set().is_some() && (is_unapplied || !Rotation::of(snapshot).is_comparable())
}

fn template<'a>(snapshot: &'a Snapshot, revision: &str) -> Option<&'a Value> {
    let found = snapshot.objects.revisions.iter().find(|found| found.metadata.name.as_deref() == Some(revision))?;
    found.data.as_ref()?.0.pointer("/spec/template")
}
