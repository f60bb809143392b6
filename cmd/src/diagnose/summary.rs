//! The findings as `status` and the live screen tell them: what clients meet, then its cause, then the rest.

use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::diagnosis::finding::{Finding, Severity};
use solrcloud_core::diagnosis::order::folded;
use solrcloud_core::support::text::{most_of, some_of};

use crate::cloud_view::CloudView;

pub struct Summary {
    /// Each cause before its symptoms.
    pub findings: Vec<Finding>,
    /// The cloud in a word.
    pub state: &'static str,
    /// The first thing to know.
    pub message: String,
    /// The finding that `message` tells, if it is not the controller's word on its work.
    pub told: Option<Finding>,
    /// What follows the first line, each with its label.
    pub lines: Vec<(&'static str, String)>,
    /// The causes that no line has, and that the tables do not show either.
    pub others: Vec<Finding>,
}

/// The tables of shards and pods show these, and a stall is the state itself.
pub fn is_shown_anyway(finding: &Finding) -> bool {
    finding.is_of_shards_or_pods() || finding.is_stall || finding.code == Code::PodFailing
}

impl Summary {
    pub fn of(cloud_view: &CloudView, evidence: &[Finding]) -> Self {
        let findings = folded([&cloud_view.findings[..], evidence].concat());
        let cause_of = |it: &Finding| findings.iter().find(|cause| Some(cause.code) == it.explained_by);
        // What advice a stall has can be futile once its cause is known.
        let words = |it: &Finding| match cause_of(it).is_some_and(|cause| cause.severity == Severity::Error) {
            true if it.is_stall => format!("{}: {}", it.code, it.code.explanation().0),
            _ => it.message.clone(),
        };
        let (outage, stall) = (findings.iter().find(|it| it.is_outage()), findings.iter().find(|it| it.is_stall));
        let error = findings.iter().find(|it| it.severity == Severity::Error && !is_shown_anyway(it));
        let unready = some_of(cloud_view.pods.iter().filter(|pod| pod.state == "NotReady").map(|pod| &pod.name));
        let (state, work) = match cloud_view.state() {
            // The controller could not store this stall.
            _ if evidence.iter().any(|it| it.is_stall) => ("Stalled", String::new()),
            // A Solr that does not answer also holds up the controller, whose last word is then old.
            ("Ready", _) if !unready.is_empty() => {
                ("Degraded", format!("These pods are not ready: {unready}. The conditions below do not show this yet."))
            }
            (state, message) => (state, message.to_owned()),
        };
        let (state, told) = match (outage, state) {
            (Some(outage), _) if outage.code.fails_clients() => ("Failing", Some(outage)),
            (Some(_), "Ready") => ("Degraded", outage),
            (Some(_), _) => (state, outage),
            (None, "Stalled") => (state, stall),
            (None, "Degraded") if unready.is_empty() => {
                (state, cloud_view.degradation().and_then(|it| findings.iter().find(|other| other.code == it.code)))
            }
            (None, "Ready") => (state, error),
            (None, _) => (state, None),
        };

        let is_a_cause = |it: &&Finding| !it.explains.is_empty() && !is_shown_anyway(it);
        let cause = told.map_or_else(|| findings.iter().find(is_a_cause), |told| cause_of(told).or(Some(told)));
        let symptoms = || findings.iter().filter(|it| cause.is_some_and(|cause| it.explained_by == Some(cause.code)));
        let fix = cause.and_then(|it| it.fix.as_ref());
        let fix = fix
            .or(told.filter(|_| cause.is_some_and(|it| it.severity != Severity::Error)).and_then(|it| it.fix.as_ref()));
        let also = match stall.filter(|stall| told.is_some_and(|told| told.code != stall.code)) {
            Some(stall) => Some(words(stall)).filter(|_| !stall.code.fails_clients()),
            None => Some(work.clone())
                .filter(|_| told.is_some() && matches!(cloud_view.state().0, "Progressing" | "Paused" | "Canary")),
        };
        let lines = [
            ("Cause", cause.filter(|it| Some(*it) != told).map(|it| it.message.clone())),
            ("Run", fix.cloned()),
            (
                "Symptoms",
                Some(most_of(symptoms().filter(|it| Some(*it) != told).map(Finding::label)))
                    .filter(|it| !it.is_empty()),
            ),
            ("Explain", cause.map(|it| format!("kubectl solr explain {}", it.code))),
            ("Also", also),
        ];
        let is_other = |it: &&Finding| it.explained_by.is_none() && !is_shown_anyway(it) && Some(*it) != cause;
        Self {
            state,
            message: told.map_or(work, words),
            told: told.cloned(),
            lines: lines.into_iter().filter_map(|(label, text)| Some((label, text?))).collect(),
            others: findings.iter().filter(is_other).cloned().collect(),
            findings,
        }
    }

    /// The word, which does not stand alone while there is an error.
    pub fn title(&self) -> &'static str {
        if self.state == "Ready" && self.told.is_some() { "Ready, with an error" } else { self.state }
    }
}
