//! Proves a change before it costs a serving pod, and keeps watch over the first pods that get it.
//!
//! The checks in [`Proof`] come before the StatefulSet gets the new template, so a pod that is recreated meanwhile comes
//! back as it was. Afterwards `probation` and `late_faults` can stop the rollout, and `fence` keeps the change from
//! reaching a pod by another way.

pub mod admission;
pub mod checks;
pub(crate) mod fence;
pub(crate) mod late_faults;
pub(crate) mod probation;
#[cfg(test)]
mod tests;
pub mod trial;
pub mod versions;
pub mod view;
pub(crate) mod words;

use serde_json::Value;
use solrcloud_crd::{Rollout, Trial};

use super::plan::rule::{Hold, Rule};
use crate::cloud::pod;
use crate::cloud::snapshot::Snapshot;
use crate::diagnosis::code::Code;
use crate::diagnosis::finding::Finding;
use crate::operation::action::Action;
use crate::operation::hold_words::HoldCause;
use crate::operation::record;

/// The outcome of the checks that come before any pod gets a change.
#[derive(Clone, Debug, Default)]
pub(crate) struct Proof {
    pub refusal: Option<Finding>,
    /// The check that has no result yet.
    pub pending: Option<Hold>,
    /// For the status.
    pub trial: Option<Trial>,
    /// They create and delete the trial's pod.
    pub actions: Vec<Action>,
    /// The Solr nodes that go back to an older version, so that their replicas may have to be rebuilt.
    pub going_back: Vec<String>,
}

impl Proof {
    /// `change` is the template that the StatefulSet has yet to get.
    pub fn of(snapshot: &Snapshot, change: Option<&Value>) -> Self {
        let proof = match change.is_some() || snapshot.inputs.proof.admission.is_some() {
            true => Self::by_checks(snapshot, change).unwrap_or_else(|stopped| *stopped),
            false => Self::default(),
        };
        let leftovers = trial::leftovers(snapshot, proof.trial.as_ref());
        Self { actions: [leftovers, proof.actions].concat(), ..proof }
    }

    fn by_checks(snapshot: &Snapshot, change: Option<&Value>) -> Result<Self, Box<Self>> {
        let (record, _) = record::accept_requests(snapshot);
        let applies = |rule| !waives(record.rollout.as_ref(), rule);
        let refuse =
            |refusal: Option<Finding>| match refusal.filter(|it| Rule::that_refuses(it.code).is_some_and(applies)) {
                // A trial that is under way goes on, so that a passing cause does not make it begin again.
                Some(refusal) => {
                    let trial = record.trial.clone().filter(|_| refusal.is_transient);
                    Err(Box::new(Self { refusal: Some(refusal), trial, ..Self::default() }))
                }
                None => Ok(()),
            };
        if change.is_some() {
            refuse(versions::downgrade(snapshot, &record.aborting))?;
            refuse(versions::skipped_major(snapshot))?;
        }
        refuse(admission::refusal(snapshot))?;
        let Some(template) = change else { return Ok(Self::default()) };
        let going_back = versions::nodes_going_back(snapshot);
        // With no pod that serves, there is nothing to spare, and the change may be the cure.
        if !snapshot.solr_pods().into_values().any(pod::containers_are_ready) {
            return Ok(Self { going_back, ..Self::default() });
        }
        refuse(versions::old_index(snapshot))?;
        if applies(Rule::IndexTooOld)
            && versions::needs_index_ages(snapshot)
            && snapshot.inputs.proof.index_ages.is_none()
        {
            return Ok(Self { pending: Some(HoldCause::IndexAgesUnread.hold(&snapshot.names())), ..Self::default() });
        }
        if !applies(Rule::Trial) || !trial::is_needed(snapshot, template) {
            return Ok(Self { going_back, ..Self::default() });
        }
        let trial::Progress { record, refusal, pending, action } = trial::progress(snapshot, template);
        let going_back = if refusal.is_none() && pending.is_none() { going_back } else { Vec::new() };
        Ok(Self { refusal, pending, trial: Some(record), actions: action.into_iter().collect(), going_back })
    }

    /// The plugin makes no check itself, so it takes the controller's word.
    pub fn as_stored(snapshot: &Snapshot, stall: Option<&Finding>) -> Self {
        let (record, _) = record::accept_requests(snapshot);
        let applies = |rule| !waives(record.rollout.as_ref(), rule);
        let running =
            record.trial.as_ref().filter(|_| applies(Rule::Trial) && snapshot.status().holding("Ready").is_none());
        let is_refused = stall.is_some_and(|stall| stall.code == Code::TrialFailed);
        Self {
            refusal: stall.filter(|stall| Rule::that_refuses(stall.code).is_some_and(applies)).cloned(),
            pending: running
                .filter(|_| !is_refused)
                .map(|trial| HoldCause::Trial(snapshot.solr_version(), &trial.pod).hold(&snapshot.names())),
            trial: record.trial.clone(),
            ..Self::default()
        }
    }

    /// Whether the StatefulSet must keep the template that it has.
    pub fn holds_back(&self) -> bool {
        self.refusal.is_some() || self.pending.is_some()
    }
}

fn waives(rollout: Option<&Rollout>, rule: Rule) -> bool {
    rollout.is_some_and(|it| it.waived.iter().chain(&it.waived_earlier).any(|name| name == rule.name()))
}
