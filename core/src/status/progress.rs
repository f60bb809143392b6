//! The work under way, in one sentence, and whether it is getting anywhere.

use std::collections::HashSet;

use jiff::SignedDuration;
use solrcloud_crd::{Operation, SolrCloudStatus};

use super::Findings;
use crate::fleet::Fleet;
use crate::handoff::Cause;
use crate::json::digest;
use crate::mover::{Purpose, Stage};
use crate::plan::{Plan, Rule};
use crate::rotation::Mode;
use crate::schedule::whole_seconds;
use crate::text::{count, some_of};

#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    pub kind: &'static str,
    pub message: String,
    /// The user holds it back, or replicas are being copied: no deadline applies.
    #[serde(skip)]
    pub is_patient: bool,
}

pub fn work(findings: &Findings, ledger: &SolrCloudStatus) -> Option<Work> {
    let (fleet, operation) = (findings.layout.fleet, findings.operation);
    let (plan, moves, scaling) = (&operation.plan, &operation.moves, fleet.scaling);
    let is_copying = moves.moves.iter().any(|planned| planned.stage == Stage::Copying && planned.stranded.is_none());
    let is_held = |kind| match plan.hold.as_ref().map(|hold| hold.rule) {
        Some(Rule::Paused) => true,
        // These hold back only the next restart, and excuse nothing else.
        Some(Rule::Manual | Rule::Settle) => kind == "Rollout" && plan.under_way().next().is_none(),
        _ => false,
    };
    let work = |kind, message| Some(Work { kind, message, is_patient: is_copying || is_held(kind) });

    let first = moves.moves.iter().find(|planned| planned.purpose != Purpose::Restart).map(|planned| {
        let hand_off = operation.hand_offs.first().map(|first| format!("handing {}", first.describe()));
        let doing = hand_off.unwrap_or_else(|| format!("moving {}", planned.describe()));
        (planned.purpose, format!("{} to go; {doing}", count(moves.moves.len(), "replica")))
    });
    let stuck = moves.stuck.iter().find(|stuck| stuck.purpose != Purpose::Restart);
    if let Some((purpose, message)) = first.or(stuck.map(|stuck| (stuck.purpose, stuck.reason.clone()))) {
        let kind = match purpose {
            Purpose::ScaleDown => "ScaleDown",
            Purpose::Evict => "Evict",
            Purpose::Repair => "Repair",
            Purpose::Rebalance | Purpose::Restart => "Rebalance",
        };
        return work(kind, message);
    }
    let emptied = findings.layout.searched().filter(|view| view.copies.is_empty()).count();
    if fleet.policy.lose_data && emptied > 0 {
        return work("Repair", format!("giving {} an empty replica", count(emptied, "shard")));
    }
    if fleet.pods.len() > scaling.target {
        return work("ScaleDown", format!("going from {} to {}", count(fleet.pods.len(), "pod"), scaling.target));
    }
    let (done, all) = restart_counts(fleet, ledger);
    if done < all && !findings.is_comparable {
        return work("Rollout", "waiting for the StatefulSet".into());
    }
    if done < all {
        return work("Rollout", format!("{done} of {} restarted; {}", count(all, "pod"), next_step(plan)));
    }
    let changing = findings
        .verdicts
        .iter()
        .filter(|(index, verdict)| verdict.mode != Mode::Skipped && fleet.pods[**index].deferred.is_none());
    let changing: Vec<_> = changing.collect();
    if let Some((_, verdict)) = changing.first() {
        return work("Rollout", format!("updating {}: {}", count(changing.len(), "pod"), verdict.reason));
    }
    if findings.ensemble.is_some_and(|ensemble| ensemble.outdated > 0) {
        return work("Rollout", "restarting ZooKeeper, one member at a time".into());
    }
    let down: Vec<_> = (0..fleet.pods.len()).filter(|&pod| !findings.layout.is_up(pod)).collect();
    if !plan.waves.is_empty() {
        return work(
            "Starting",
            format!("waiting for {}", some_of(plan.pods().map(|pod| format!("{} ({})", pod.name, pod.reason)))),
        );
    }
    if !findings.is_comparable || findings.is_edit_on_its_way || fleet.pods.len() < scaling.target {
        return work("Starting", "waiting for the StatefulSet".into());
    }
    if let (Err(error), false) = (&fleet.cluster, down.is_empty()) {
        return work("Starting", format!("Solr's state cannot be read: {error}"));
    }
    if !down.is_empty() {
        return work("Starting", format!("waiting for {}", some_of(down.iter().map(|&pod| &fleet.pods[pod].name))));
    }
    if let Some(ensemble) = findings.ensemble.filter(|ensemble| ensemble.ready < ensemble.members) {
        return work(
            "Starting",
            format!("waiting for ZooKeeper: {} of {} members are ready", ensemble.ready, ensemble.members),
        );
    }
    if let Some(first) = operation.hand_offs.first() {
        let why = if first.cause == Cause::Balance { "evening out leaders: " } else { "" };
        let more = operation.hand_offs.len() - 1;
        let more = if more > 0 { format!(", and {more} more") } else { String::new() };
        return work("Rebalance", format!("{why}handing {}{more}", first.describe()));
    }
    if let Some(view) = findings.layout.searched().find(|view| view.is_electing()) {
        return work("Starting", format!("waiting for {} to elect a leader", view.shard));
    }
    (ledger.rebalancing && !operation.is_even).then(|| work("Rebalance", "waiting to even out replicas".into()))?
}

/// How many pods the running rollout has restarted, and how many it will have.
pub fn restart_counts(fleet: &Fleet, ledger: &SolrCloudStatus) -> (usize, usize) {
    let owed = fleet.pods.iter().filter(|pod| pod.restart.is_some() && pod.deferred.is_none());
    let owed: HashSet<&String> = owed.map(|pod| &pod.name).collect();
    let begun =
        || ledger.rollout.iter().flat_map(|rollout| &rollout.restarts).filter(|restart| !owed.contains(&restart.pod));
    (begun().filter(|restart| restart.recovered.is_some()).count(), begun().count() + owed.len())
}

/// What the plan is doing now, or waiting for.
fn next_step(plan: &Plan) -> String {
    let under_way = some_of(plan.under_way().map(|pod| format!("{} is {}", pod.name, pod.phase.describe())));
    let blocked = plan.blocked.iter().min_by_key(|blocked| blocked.rule);
    match (&plan.hold, plan.waves.first(), blocked) {
        (Some(hold), _, _) if hold.rule == Rule::Paused && !under_way.is_empty() => {
            format!("{under_way}; {}", hold.reason)
        }
        _ if !under_way.is_empty() => under_way,
        (Some(hold), _, _) => hold.reason.clone(),
        (None, Some(wave), _) => format!("next is {}", some_of(wave.pods.iter().map(|pod| &pod.name))),
        (None, None, Some(blocked)) => format!("{} waits ({}): {}", blocked.name, blocked.rule, blocked.reason),
        (None, None, None) => "waiting for the restarted pods".into(),
    }
}

/// The clock restarts whenever the spec, the work or its obstacle changes.
pub(super) fn record(findings: &Findings, work: Option<&Work>) -> Option<Operation> {
    let work = work?;
    let obstacle = findings.stall.as_ref().map(|stall| stall.reason);
    // An error's text varies from try to try, and would keep restarting the clock.
    let state = if obstacle.is_some() { "" } else { &work.message };
    let under_way: Vec<_> = findings.operation.plan.under_way().map(|pod| &pod.reason).collect();
    let generation = findings.snapshot.cloud.metadata.generation;
    let progress = digest(format!("{generation:?} {state} {under_way:?} {obstacle:?} {}", work.is_patient));
    let earlier = findings.snapshot.status().operation.as_ref().filter(|earlier| earlier.progress == progress);
    let last_progress = earlier.and_then(|earlier| earlier.last_progress.clone());
    Some(Operation {
        kind: work.kind.into(),
        progress,
        last_progress: last_progress.or(Some(whole_seconds(findings.snapshot.now))),
    })
}

/// How long so many waves will take, once a pod has been timed.
pub fn estimate(
    waves: usize,
    ledger: &SolrCloudStatus,
    settle_seconds: u32,
    now: jiff::Timestamp,
) -> Option<SignedDuration> {
    let (per_wave, waves) = (i64::from(ledger.seconds_per_pod?), waves as i64);
    let running =
        ledger.rollout.iter().flat_map(|rollout| &rollout.restarts).filter(|restart| restart.recovered.is_none());
    let spent = running.filter_map(|restart| Some(now.duration_since(restart.started.as_ref()?.0).as_secs())).min();
    let seconds = waves * per_wave + (waves - 1) * i64::from(settle_seconds) - spent.unwrap_or(0).clamp(0, per_wave);
    (waves > 0).then(|| SignedDuration::from_secs(seconds.max(1)))
}
