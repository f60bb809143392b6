//! A plan as the commands print it and the TUI's dialogs show it.

use std::collections::BTreeMap;

use serde::Serialize;
use solrcloud_core::diagnosis::finding::Finding;
use solrcloud_core::evaluation::Evaluation;
use solrcloud_core::operation::request::Ask;
use solrcloud_core::rollout::plan::waves::Plan;
use solrcloud_core::rollout::proof::checks::Check;
use solrcloud_core::rollout::verdicts::verdict::{Mode, Verdict};
use solrcloud_core::support::text::{count, some_of};

use crate::cloud_view::CloudView;
use crate::output::{length, table};
use crate::rows::waves_done;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlanView {
    #[serde(flatten)]
    pub plan: Plan,
    /// How each pod becomes current.
    pub verdicts: Vec<PodVerdict>,
    /// Whether nothing asks for this plan yet.
    pub preview: bool,
    pub estimate_seconds: Option<i64>,
    pub waves_done: usize,
    pub notes: Vec<String>,
    /// What speaks against a manifest's new Solr version.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
    /// The checks that a manifest will meet.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub checks: Vec<Check>,
}

pub fn finding_lines(finding: &Finding) -> Vec<String> {
    let told = format!("{} {}: {}", finding.severity, finding.check_name(), finding.cause());
    match finding.explained_by {
        Some(_) => vec![format!("  Symptom: {told}")],
        None => vec![told, format!("  Run: {}", finding.next_command())],
    }
}

#[derive(Serialize)]
pub struct PodVerdict {
    name: String,
    mode: Mode,
    reason: String,
    #[serde(skip)]
    is_current: bool,
}

impl PlanView {
    /// `planned` has the plan. `current` has the verdicts to list, which are the same unless a restart is only previewed.
    pub fn new(cloud_view: &CloudView, current: &Evaluation, planned: &Evaluation) -> Self {
        let plan = planned.next.plan.clone();
        let verdict = |(&pod, verdict): (&usize, &Verdict)| PodVerdict {
            name: current.cloud.pods[pod].name.clone(),
            mode: verdict.mode,
            reason: verdict.reason.clone(),
            is_current: verdict.is_current,
        };
        let ours = "This is kubectl-solr's plan. The Apache operator runs this cloud, and picks its own order.";
        Self {
            estimate_seconds: cloud_view.estimate(plan.waves.len(), cloud_view.snapshot.now).map(|time| time.as_secs()),
            verdicts: current.verdicts.iter().map(verdict).collect(),
            waves_done: waves_done(current),
            notes: cloud_view.snapshot.is_run_by_apache().then(|| ours.into()).into_iter().collect(),
            findings: Vec::new(),
            checks: Vec::new(),
            preview: false,
            plan,
        }
    }

    /// The plan once the controller has accepted these requests.
    pub fn with_requests(cloud_view: &CloudView, asks: impl IntoIterator<Item = Ask>) -> Self {
        Self::new(cloud_view, &cloud_view.evaluation, &cloud_view.with_requests(asks))
    }

    /// Without the warnings.
    pub fn lines(&self, is_wide: bool) -> Vec<String> {
        let plan = &self.plan;
        let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for verdict in self.verdicts.iter().filter(|verdict| !verdict.is_current) {
            changes.entry((verdict.mode, &verdict.reason)).or_default().push(&verdict.name);
        }
        let changes =
            changes.into_iter().rev().map(|((mode, reason), pods)| [mode.to_string(), some_of(pods), reason.clone()]);
        let planned = plan
            .waves
            .iter()
            .zip(self.waves_done + 1..)
            .flat_map(|(wave, number)| wave.pods.iter().map(move |pod| (number, pod)));
        let planned = planned.map(|(wave, pod)| {
            let phase = if pod.phase.is_under_way() { format!("{}: ", pod.phase.describe()) } else { String::new() };
            let rule = pod.rule.map(|rule| format!(" (rule {rule})")).unwrap_or_default();
            [
                wave.to_string(),
                if is_wide { &pod.node } else { &pod.name }.clone(),
                format!("{phase}{}{rule}", pod.reason_and_hand_offs()),
            ]
        });
        let blocked = plan.blocked.iter().map(|pod| {
            let outlook = if pod.cannot_proceed { " Waiting will not help." } else { "" };
            [pod.name.clone(), pod.rule.to_string(), format!("{}{outlook}", pod.reason)]
        });
        let hold = plan
            .hold
            .iter()
            .filter(|_| !plan.waves.is_empty())
            .map(|hold| format!("On hold (rule {}). {}", hold.rule, hold.reason));
        let sections = [
            self.notes.clone(),
            table(&["MODE", "PODS", "REASON"], changes),
            table(&["CHECK", "WHAT IT PROVES"], self.checks.iter().map(|it| [it.rule.to_string(), it.proves.clone()])),
            vec![self.summary()],
            table(&["WAVE", if is_wide { "NODE" } else { "POD" }, "WHY"], planned),
            table(&["BLOCKED", "RULE", "WHY"], blocked),
            hold.collect(),
            self.findings.iter().flat_map(finding_lines).collect(),
        ];
        crate::output::paragraphs(sections)
    }

    pub fn summary(&self) -> String {
        let plan = &self.plan;
        let blocked = if plan.blocked.is_empty() {
            String::new()
        } else {
            format!(" {} blocked.", count(plan.blocked.len(), "pod"))
        };
        if plan.waves.is_empty() {
            return format!("No pod restarts.{blocked}");
        }
        let estimate = self
            .estimate_seconds
            .map(|seconds| format!(" It takes about {}.", length(jiff::SignedDuration::from_secs(seconds))));
        let shorter = match plan.lower_bound < plan.waves.len() {
            true => format!(" No plan can have fewer than {}.", count(plan.lower_bound, "wave")),
            false => String::new(),
        };
        format!(
            "{} in {}, with {}.{}{blocked}{shorter}",
            count(plan.pods().count(), "pod"),
            count(plan.waves.len(), "wave"),
            count(plan.leader_elections, "leader change"),
            estimate.unwrap_or_default(),
        )
    }
}
