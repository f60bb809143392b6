//! The work under way, in one sentence, and whether it is getting anywhere.

use std::collections::HashSet;

use jiff::SignedDuration;
use solrcloud_crd::{Operation, SolrCloudStatus};

use super::facts::Facts;
use crate::backup::first_restore;
use crate::cloud::cloud_state::{CloudState, PodState};
use crate::operation::deadline;
use crate::replicas::moves::{Purpose, Stage};
use crate::rollout::hand_off::leader_change::Cause;
use crate::rollout::plan::rule::Rule;
use crate::rollout::plan::waves::Plan;
use crate::rollout::plan::words::{GROWTH_OUTAGE, unreadable_state};
use crate::rollout::verdicts::verdict::Mode;
use crate::support::text::{count, some_of};
use crate::zookeeper::ensemble::Ensemble;

/// The work that is running.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Work {
    /// The reason of the `Progressing` condition.
    pub kind: &'static str,
    /// What is happening, for people to read.
    pub message: String,
    /// The user holds it back, or replicas are being copied: no deadline applies.
    #[serde(skip)]
    pub is_patient: bool,
}

pub(crate) fn work(facts: &Facts, record: &SolrCloudStatus) -> Option<Work> {
    let (cloud, next) = (facts.layout.cloud(), facts.next);
    let (plan, moves, scaling) = (&next.plan, &next.moves, cloud.scaling);
    let is_copying = moves.moves.iter().any(|planned| planned.stage == Stage::Copying && planned.stranded.is_none());
    let is_held = |kind| match plan.hold.as_ref().map(|hold| hold.rule) {
        Some(Rule::Paused | Rule::Backup) => true,
        // These hold back only the next restart, and excuse nothing else.
        Some(Rule::Manual | Rule::Settle | Rule::Probation) => kind == "Rollout" && plan.under_way().next().is_none(),
        _ => false,
    };
    let work = |kind, message| Some(Work { kind, message, is_patient: is_copying || is_held(kind) });

    let first = moves.moves.iter().find(|planned| !planned.purpose.is_for_a_restart()).map(|planned| {
        let hand_off = next.hand_offs.first().map(|first| format!("Handing {}.", first.describe()));
        let doing = match plan.hold.as_ref().filter(|_| planned.is_unstarted() && cloud.holds_back(planned.purpose)) {
            Some(pause) => pause.reason.clone(),
            None if planned.doomed().is_some_and(|doomed| doomed != planned.replica) => {
                format!("Removing the unfinished replica of {}.", planned.shard_name())
            }
            None => hand_off.unwrap_or_else(|| format!("Moving {}.", planned.describe())),
        };
        (planned.purpose, format!("{} to go. {doing}", count(moves.moves.len(), "replica")))
    });
    let stuck = moves.stuck.iter().find(|stuck| !stuck.purpose.is_for_a_restart());
    if let Some((purpose, message)) = first.or(stuck.map(|stuck| (stuck.purpose, stuck.reason.clone()))) {
        let kind = match purpose {
            Purpose::ScaleDown => "ScaleDown",
            Purpose::Evict => "Evict",
            Purpose::Repair => "Repair",
            Purpose::Rebalance => "Rebalance",
            Purpose::Restart | Purpose::TemporaryCopy => "Rollout",
        };
        return work(kind, message);
    }
    let emptied = facts.layout.searched().filter(|view| facts.layout.needs_refill(view)).count();
    if emptied > 0 {
        return work("Repair", format!("Giving {} an empty replica.", count(emptied, "shard")));
    }
    if cloud.pods.len() > scaling.target {
        return work("ScaleDown", format!("Scaling from {} to {}.", count(cloud.pods.len(), "pod"), scaling.target));
    }
    let (done, all) = restart_counts(cloud, record);
    let has_stalled = facts.stall.as_ref().is_some_and(|stall| !stall.is_transient);
    if let Some(check) = cloud.hold.as_ref().filter(|hold| hold.rule.is_check() && done >= all && !has_stalled) {
        return work("Rollout", check.reason.clone());
    }
    if done < all && !facts.is_comparable {
        return work("Rollout", "Waiting for the StatefulSet.".into());
    }
    if done < all {
        return work("Rollout", format!("{done} of {} restarted. {}", count(all, "pod"), next_step(plan)));
    }
    let changing = facts
        .verdicts
        .iter()
        .filter(|(index, verdict)| verdict.mode != Mode::Skipped && cloud.pods[**index].deferred.is_none());
    let changing: Vec<_> = changing.collect();
    if let Some((_, verdict)) = changing.first() {
        return work("Rollout", format!("Updating {}: {}.", count(changing.len(), "pod"), verdict.reason));
    }
    let is_temporary = |purpose| purpose == Purpose::TemporaryCopy;
    if moves.moves.iter().any(|it| is_temporary(it.purpose)) || moves.stuck.iter().any(|it| is_temporary(it.purpose)) {
        return work("Rollout", "Removing the temporary copies.".into());
    }
    if facts.growing_claims > 0 {
        return work("Rollout", format!("Growing {}.", count(facts.growing_claims, "volume")));
    }
    if let Some((ensemble, wanted)) = facts.ensemble.and_then(|it| Some((it, it.resizing_to?))) {
        let Ensemble { members, outdated, .. } = ensemble;
        let outage = if *members < 3 { format!(" {GROWTH_OUTAGE}") } else { String::new() };
        let step = format!("It has {}, and {outdated} of them must still restart.", count(*members, "member"));
        return work("Rollout", format!("ZooKeeper goes to {wanted} members, one at a time. {step}{outage}"));
    }
    if facts.ensemble.is_some_and(|ensemble| ensemble.outdated > 0) {
        return work("Rollout", "Restarting ZooKeeper, one member at a time.".into());
    }
    let down: Vec<_> = (0..cloud.pods.len()).filter(|&pod| !facts.layout.is_up(pod)).collect();
    if let Some(first) = plan.pods().next() {
        return work(
            "Starting",
            format!("Waiting for {}. {}", some_of(plan.pods().map(|pod| &pod.name)), first.reason),
        );
    }
    if !facts.is_comparable || facts.is_edit_on_its_way || cloud.pods.len() < scaling.target {
        return work("Starting", "Waiting for the StatefulSet.".into());
    }
    if let (Err(error), false) = (&cloud.cluster, down.is_empty()) {
        return work("Starting", unreadable_state(error));
    }
    if !down.is_empty() {
        return work("Starting", format!("Waiting for {}.", some_of(down.iter().map(|&pod| &cloud.pods[pod].name))));
    }
    if let Some(ensemble) = facts.ensemble.filter(|ensemble| ensemble.ready < ensemble.members) {
        return work(
            "Starting",
            format!("Waiting for ZooKeeper. {} of {} members are ready.", ensemble.ready, ensemble.members),
        );
    }
    if let Some(first) = first_restore::state(facts.snapshot).filter(|_| first_restore::is_pending(facts.snapshot)) {
        return Some(Work { kind: "Restoring", message: first.message, is_patient: true });
    }
    if let Some(first) = next.hand_offs.first() {
        let why = if first.cause == Cause::Balance { "Spreading the leaders evenly. " } else { "" };
        let more = next.hand_offs.len() - 1;
        let more = if more > 0 { format!(", and {more} more") } else { String::new() };
        return work("Rebalance", format!("{why}Handing {}{more}.", first.describe()));
    }
    if let Some(view) = facts.layout.searched().find(|view| view.is_electing()) {
        return work("Starting", format!("Waiting for {} to elect a leader.", view.shard));
    }
    (record.rebalancing && !next.is_even).then(|| work("Rebalance", "Waiting to spread the replicas evenly.".into()))?
}

/// How many pods the running rollout has restarted, and how many it will have.
pub fn restart_counts(cloud: &CloudState, record: &SolrCloudStatus) -> (usize, usize) {
    let owed = cloud.pods.iter().filter(|pod| pod.restart.is_some() && pod.deferred.is_none());
    let owed: HashSet<&String> = owed.map(|pod| &pod.name).collect();
    let begun =
        || record.rollout.iter().flat_map(|rollout| &rollout.restarts).filter(|restart| !owed.contains(&restart.pod));
    // Pods that something else has restarted meanwhile are waited for too.
    let is_extra =
        |pod: &&PodState| !pod.ready && pod.restart.is_none() && !begun().any(|restart| restart.pod == pod.name);
    let (done, all) = (begun().filter(|restart| restart.recovered.is_some()).count(), begun().count() + owed.len());
    (done, all + if done < all { cloud.pods.iter().take(cloud.scaling.target).filter(is_extra).count() } else { 0 })
}

/// What the plan is doing now, or waiting for.
fn next_step(plan: &Plan) -> String {
    let under_way = some_of(plan.under_way().map(|pod| format!("{} is {}", pod.name, pod.phase.describe())));
    let blocked = plan.blocked.iter().min_by_key(|blocked| blocked.rule);
    match (&plan.hold, plan.waves.first(), blocked) {
        (Some(hold), _, _) if hold.rule == Rule::Paused && !under_way.is_empty() => {
            format!("{under_way}. {}", hold.reason)
        }
        _ if !under_way.is_empty() => format!("{under_way}."),
        (Some(hold), _, _) => hold.reason.clone(),
        (None, Some(wave), _) => format!("Next is {}.", some_of(wave.pods.iter().map(|pod| &pod.name))),
        (None, None, Some(blocked)) => format!("{} waits (rule {}). {}", blocked.name, blocked.rule, blocked.reason),
        (None, None, None) => "Waiting for the restarted pods.".into(),
    }
}

/// The clock restarts whenever the spec, the work or its obstacle changes.
pub(super) fn record(facts: &Facts, work: Option<&Work>) -> Option<Operation> {
    let work = work?;
    let obstacle = facts.stall.as_ref().map(|stall| stall.code);
    // An error's text varies from try to try, and would keep restarting the clock.
    let state = if obstacle.is_some() { "" } else { &work.message };
    let under_way: Vec<_> = facts.next.plan.under_way().map(|pod| &pod.reason).collect();
    let generation = facts.snapshot.cloud.metadata.generation;
    let state = format!("{generation:?} {state} {under_way:?} {obstacle:?} {}", work.is_patient);
    let stored = facts.snapshot.status().operation.as_ref();
    Some(deadline::continued(stored, work.kind, &state, facts.snapshot.now))
}

/// How long so many waves will take, once a pod has been timed. None while a pod is taking longer than that.
pub fn estimate(
    waves: usize,
    record: &SolrCloudStatus,
    settle_seconds: u32,
    now: jiff::Timestamp,
) -> Option<SignedDuration> {
    let (per_wave, waves) = (i64::from(record.seconds_per_pod?), waves as i64);
    let running =
        record.rollout.iter().flat_map(|rollout| &rollout.restarts).filter(|restart| restart.recovered.is_none());
    let spent = running.filter_map(|restart| Some(now.duration_since(restart.started.as_ref()?.0).as_secs())).min();
    let spent = spent.unwrap_or(0).max(0);
    let seconds = waves * per_wave + (waves - 1) * i64::from(settle_seconds) - spent;
    (waves > 0 && spent <= per_wave).then(|| SignedDuration::from_secs(seconds.max(1)))
}
