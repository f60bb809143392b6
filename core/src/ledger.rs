//! The part of status that is memory: requests taken up, restarts owed, the schedule, and the running rollout.
//!
//! It is stored before anything is done about it, so a controller that dies neither forgets nor repeats a restart.

use std::collections::HashSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use solrcloud_crd::{PendingRestart, PodRestart, Rollout, ScheduleStatus, SolrCloudStatus, given};

use crate::failed_restart::{FailedRestart, offline_before};
use crate::layout::Layout;
use crate::mover::Purpose;
use crate::names::apache;
use crate::operate::{Operation, PodStep, Stall};
use crate::plan::Rule;
use crate::request::{self, Ask};
use crate::schedule::{self, whole_seconds};
use crate::snapshot::Snapshot;

const SCHEDULED: &str = "scheduled restart";

/// Takes up new requests and the schedule. What cannot be taken up is returned beside the ledger.
pub fn open(snapshot: &Snapshot) -> (SolrCloudStatus, Option<Stall>) {
    let mut ledger = snapshot.status().clone();
    let uids: HashSet<_> = snapshot.objects.pods.iter().filter_map(|pod| pod.metadata.uid.as_ref()).collect();
    ledger.pending_restarts.retain(|restart| uids.contains(&restart.uid));
    let bad_request = take_requests(snapshot, &mut ledger).err().map(|why| Stall::new("InvalidRequest", why));
    let bad_schedule = take_schedule(snapshot, &mut ledger).err().map(|why| Stall::new("InvalidSchedule", why));

    let grows = snapshot.size().is_some_and(|size| size > 0 && size < snapshot.spec().pod_count());
    ledger.rebalancing |= grows && snapshot.spec().scaling.populate_pods_on_scale_up != Some(false);
    let has_restarted = ledger.rollout.as_ref().is_some_and(|rollout| !rollout.restarts.is_empty());
    let balances = snapshot.spec().update_strategy.managed.balance_leaders != Some(false);
    ledger.balancing_leaders = balances && (ledger.balancing_leaders || ledger.rebalancing || has_restarted);
    if let Ok(cluster) = &snapshot.solr.cluster {
        ledger.known_collections = cluster.collections().take(20).map(Into::into).collect();
    }
    (ledger, bad_request.or(bad_schedule))
}

fn take_requests(snapshot: &Snapshot, ledger: &mut SolrCloudStatus) -> Result<(), String> {
    let requests = request::all(snapshot)?;
    ledger.handled_requests.retain(|id| requests.iter().any(|request| request.id == *id));
    for request in requests.iter().filter(|request| request.waits_until(snapshot.now).is_none()) {
        if ledger.handled_requests.contains(&request.id) {
            continue;
        }
        if let Ask::Waive { rule } | Ask::Restart { waive: Some(rule), .. } = &request.ask {
            ledger.rollout.get_or_insert_default().waived = Some(rule.parse::<Rule>()?.name().into());
        }
        match &request.ask {
            Ask::Restart { pods, .. } => owe_restarts(snapshot, ledger, pods, "restart requested"),
            Ask::CancelRestart => ledger.pending_restarts.clear(),
            Ask::Rebalance => ledger.rebalancing = true,
            Ask::Repair { nodes } => ledger.repairing.extend(nodes.iter().cloned()),
            Ask::LoseData => ledger.rollout.get_or_insert_default().lose_data = true,
            Ask::Evict { .. } | Ask::Waive { .. } | Ask::UseZookeeper { .. } => {}
        }
        ledger.handled_requests.push(request.id.clone());
    }
    Ok(())
}

fn take_schedule(snapshot: &Snapshot, ledger: &mut SolrCloudStatus) -> Result<(), String> {
    let stored = ledger.restart_schedule.take();
    let Some(text) = given(&snapshot.spec().update_strategy.restart_schedule) else { return Ok(()) };
    let stored = stored.or_else(|| apache_schedule(snapshot, text).filter(|_| snapshot.is_first_sight()));
    let still_running = ledger.pending_restarts.iter().any(|restart| restart.reason == SCHEDULED);
    let (record, is_due) = schedule::advance(text, stored.as_ref(), snapshot.now, still_running)
        .map_err(|why| format!("updateStrategy.restartSchedule: {why}"))?;
    ledger.restart_schedule = Some(record);
    if is_due && !snapshot.is_run_by_apache() {
        owe_restarts(snapshot, ledger, &[], SCHEDULED);
    }
    Ok(())
}

/// The next restart as the Apache operator stored it, in the pod template.
fn apache_schedule(snapshot: &Snapshot, text: &str) -> Option<ScheduleStatus> {
    let template = snapshot.stateful_set()?.spec.as_ref()?.template.metadata.as_ref()?;
    let next = template.annotations.as_ref()?.get(apache::NEXT_RESTART)?.parse().ok()?;
    Some(ScheduleStatus { schedule: text.into(), next: Some(whole_seconds(next)), last: None })
}

fn owe_restarts(snapshot: &Snapshot, ledger: &mut SolrCloudStatus, only: &[String], reason: &str) {
    for pod in snapshot.solr_pods().into_values().filter(|pod| only.is_empty() || only.contains(&pod.name_any())) {
        let uid = pod.uid().unwrap_or_default();
        if !ledger.pending_restarts.iter().any(|restart| restart.uid == uid) {
            ledger.pending_restarts.push(PendingRestart { pod: pod.name_any(), uid, reason: reason.into() });
        }
    }
}

/// When the last pod recovered, if none is under way.
pub fn calm_since(rollout: &Rollout) -> Option<jiff::Timestamp> {
    let times = rollout.restarts.iter().map(|restart| restart.recovered.as_ref().map(|time| time.0));
    times.collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// Notes the pods that have come back, and forgets a restart that was called off.
pub fn note_recoveries(ledger: &mut SolrCloudStatus, snapshot: &Snapshot, layout: &Layout) {
    let Some(rollout) = &mut ledger.rollout else { return };
    let (names, pods) = (snapshot.names(), snapshot.solr_pods());
    let mut took = None;
    rollout.restarts.retain_mut(|restart| {
        let Some(index) = names.ordinal(&restart.pod).filter(|index| *index < layout.live.len()) else { return false };
        let member = &layout.fleet.pods[index];
        if pods.get(&index).is_some_and(|pod| pod.metadata.uid.as_ref() == Some(&restart.uid)) {
            return member.leaving_since.is_some() || member.process == crate::fleet::Process::Gone;
        }
        let is_back = layout.is_up(index) && crate::plan::returning(layout, index).is_none();
        let has_failed = FailedRestart::of(restart, layout).is_some();
        if restart.recovered.is_none() && is_back && !has_failed {
            restart.recovered = Some(whole_seconds(snapshot.now));
            took = restart.started.as_ref().map(|Time(started)| snapshot.now.duration_since(*started).as_secs());
        }
        // A replacement that never came up is replaced in its turn, under a new entry.
        restart.recovered.is_some() || member.restart.is_none() || has_failed || layout.fleet.cluster.is_err()
    });
    if let Some(took) = took.and_then(|took| u32::try_from(took).ok()) {
        ledger.seconds_per_pod = Some(ledger.seconds_per_pod.map_or(took, |earlier| earlier.midpoint(took)));
    }
}

/// Records the steps that are about to be taken, and closes what is finished.
pub fn close(
    ledger: &mut SolrCloudStatus,
    snapshot: &Snapshot,
    layout: &Layout,
    operation: &Operation,
    is_comparable: bool,
) {
    let (fleet, pods, now) = (layout.fleet, snapshot.solr_pods(), whole_seconds(snapshot.now));
    let has_moves = |purpose| operation.moves.moves.iter().any(|planned| planned.purpose == purpose);
    ledger.rebalancing =
        (ledger.rebalancing && !operation.is_even && fleet.scaling.target > 0) || has_moves(Purpose::Restart);
    ledger.balancing_leaders &= !operation.leaders_are_even && fleet.scaling.target > 0;
    let repair_waits =
        operation.moves.stuck.iter().any(|stuck| stuck.purpose == Purpose::Repair && !stuck.cannot_proceed);
    if fleet.whole_state().is_ok() && !has_moves(Purpose::Repair) && !repair_waits {
        ledger.repairing.clear();
    }

    let is_owed = fleet.pods.iter().any(|pod| pod.restart.is_some() && pod.deferred.is_none());
    if is_owed {
        ledger.rollout.get_or_insert_default().started.get_or_insert(now.clone());
    }
    let Some(rollout) = &mut ledger.rollout else { return };
    let last = rollout.restarts.last();
    let wave = last.map_or(1, |last| last.wave + u32::from(last.recovered.is_some() || calm_since(rollout).is_some()));
    for step in &operation.pod_steps {
        let (PodStep::Leave(index) | PodStep::Delete(index)) = step else { continue };
        let Some((pod, uid)) = pods.get(index).and_then(|pod| Some((pod.name_any(), pod.uid()?))) else { continue };
        if !rollout.restarts.iter().any(|restart| restart.uid == uid) {
            let failed = rollout.restarts.iter().find(|restart| restart.pod == pod && restart.recovered.is_none());
            let offline_before = failed.map_or_else(|| offline_before(layout, *index), |it| it.offline_before.clone());
            rollout.restarts.retain(|restart| restart.pod != pod);
            rollout.restarts.push(PodRestart {
                pod,
                uid,
                wave,
                started: Some(now.clone()),
                recovered: None,
                offline_before,
            });
        }
    }
    if fleet.cluster.is_ok() && is_comparable {
        let names = |wave: &crate::plan::Wave| wave.pods.iter().map(|pod| pod.name.clone()).collect();
        rollout.waves = operation.plan.waves.iter().map(names).collect();
    }

    let is_returning = rollout.restarts.iter().any(|restart| restart.recovered.is_none());
    // Consent to lose data lasts until the dead replicas that it leaves have been cleared away.
    let is_clearing = rollout.lose_data
        && (fleet.cluster.is_err()
            || fleet.scaling.size != fleet.scaling.target
            || !operation.plan.waves.is_empty()
            || has_moves(Purpose::Repair)
            || layout.searched().any(|view| view.copies.is_empty()));
    // Moves are no rollout, but they too can have the hand-off waived.
    let is_moving_by_waiver =
        fleet.policy.waived == Some(Rule::HandOff) && (fleet.cluster.is_err() || operation.moves != Default::default());
    if is_comparable && !is_owed && !is_returning && !is_clearing && !is_moving_by_waiver {
        ledger.rollout = None;
    }
}
