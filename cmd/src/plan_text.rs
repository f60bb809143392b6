//! A plan as the commands print it and the TUI's dialogs show it.

use std::collections::BTreeMap;

use serde::Serialize;
use solrcloud_core::assess::Assessment;
use solrcloud_core::fleet::Fleet;
use solrcloud_core::layout::Layout;
use solrcloud_core::operate::operate;
use solrcloud_core::plan::Plan;
use solrcloud_core::rotation::Mode;
use solrcloud_core::text::{count, some_of};

use crate::output::{length, table};
use crate::picture::{Picture, waves_done};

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
}

#[derive(Serialize)]
pub struct PodVerdict {
    name: String,
    mode: Mode,
    reason: String,
}

impl PlanView {
    /// `fleet` and `assessment` are the picture's own, or what they would be after some change.
    pub fn new(picture: &Picture, assessment: &Assessment, fleet: &Fleet) -> Self {
        let plan = operate(&Layout::of(fleet)).plan;
        let verdict = |(&pod, verdict): (&usize, &solrcloud_core::rotation::Verdict)| PodVerdict {
            name: fleet.pods[pod].name.clone(),
            mode: verdict.mode,
            reason: verdict.reason.clone(),
        };
        let ours = "This is kubectl-solr's plan. The Apache operator runs this cloud, and picks its own order.";
        Self {
            estimate_seconds: picture.estimate(plan.waves.len(), picture.snapshot.now).map(|time| time.as_secs()),
            verdicts: assessment.verdicts.iter().map(verdict).collect(),
            waves_done: waves_done(assessment),
            notes: picture.snapshot.is_run_by_apache().then(|| ours.into()).into_iter().collect(),
            preview: false,
            plan,
        }
    }

    pub fn lines(&self, is_wide: bool) -> Vec<String> {
        let plan = &self.plan;
        let mut changes: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for verdict in self.verdicts.iter().filter(|verdict| verdict.reason != "current") {
            changes.entry((verdict.mode, &verdict.reason)).or_default().push(&verdict.name);
        }
        let changes = changes
            .into_iter()
            .rev()
            .map(|((mode, reason), pods)| [format!("{mode:?}"), some_of(pods), reason.clone()]);
        let planned = plan
            .waves
            .iter()
            .zip(self.waves_done + 1..)
            .flat_map(|(wave, number)| wave.pods.iter().map(move |pod| (number, pod)));
        let planned = planned.map(|(wave, pod)| {
            let phase = if pod.phase.is_under_way() { format!("{}: ", pod.phase.describe()) } else { String::new() };
            let rule = pod.rule.map(|rule| format!(" ({rule})")).unwrap_or_default();
            [
                wave.to_string(),
                if is_wide { &pod.node } else { &pod.name }.clone(),
                format!("{phase}{}{rule}", pod.reason_and_hand_offs()),
            ]
        });
        let blocked = plan.blocked.iter().map(|pod| {
            let outlook = if pod.cannot_proceed { "cannot proceed" } else { "waiting" };
            [pod.name.clone(), pod.rule.to_string(), format!("{outlook}: {}", pod.reason)]
        });
        let hold = plan
            .hold
            .iter()
            .filter(|_| !plan.waves.is_empty())
            .map(|hold| format!("On hold ({}): {}", hold.rule, hold.reason));
        let sections = [
            self.notes.clone(),
            table(&["MODE", "PODS", "REASON"], changes),
            vec![self.summary()],
            table(&["WAVE", if is_wide { "NODE" } else { "POD" }, "WHY"], planned),
            table(&["BLOCKED", "RULE", "WHY"], blocked),
            hold.chain(plan.warnings.iter().map(|warning| format!("Warning: {warning}"))).collect(),
        ];
        crate::output::paragraphs(sections)
    }

    pub fn summary(&self) -> String {
        let plan = &self.plan;
        let blocked = if plan.blocked.is_empty() { String::new() } else { format!("; {} blocked", plan.blocked.len()) };
        if plan.waves.is_empty() {
            return format!("No pod restarts{blocked}.");
        }
        let estimate = self
            .estimate_seconds
            .map(|seconds| format!(", about {}", length(jiff::SignedDuration::from_secs(seconds))));
        format!(
            "{} in {} (lower bound {}), {}{}{blocked}.",
            count(plan.pods().count(), "pod"),
            count(plan.waves.len(), "wave"),
            plan.lower_bound,
            count(plan.leader_elections, "leader election"),
            estimate.unwrap_or_default(),
        )
    }
}
