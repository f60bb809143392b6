//! The part of status that is memory: requests accepted, restarts owed, the schedule, and the running rollout.
//!
//! It is stored before anything is done about it, so a controller that dies neither forgets nor repeats a restart.

use std::collections::HashSet;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use solrcloud_crd::{PendingRestart, PodRestart, Restore, Rollout, ScheduleStatus, SolrCloudStatus, given};

use super::request::{Ask, Request};
use super::requests::words::Refusal;
use super::schedule::{self, whole_seconds};
use super::steps::{NextSteps, PodStep};
use super::{cancel, requests};
use crate::cloud::cloud_state::{CloudState, Drain};
use crate::cloud::layout::Layout;
use crate::cloud::names::apache;
use crate::cloud::pod::Process;
use crate::cloud::snapshot::Snapshot;
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::replicas::moves::Purpose;
use crate::replicas::open_orders;
use crate::rollout::canary;
use crate::rollout::failed_restart::{FailedRestart, offline_before};
use crate::rollout::plan::returning;
use crate::rollout::plan::rule::Rule;
use crate::rollout::plan::waves::Wave;
use crate::rollout::verdicts::verdict::{RestartCause, STORED_AS_REQUESTED, STORED_AS_SCHEDULED};
use crate::support::text::sentence;
use crate::zookeeper;

/// How many collections the status names.
pub(crate) const KNOWN_COLLECTIONS: usize = 20;
/// How many ids are kept after they have left the annotation, in case an old copy of the object brings them back.
const REMEMBERED_REQUESTS: usize = 100;

/// Accepts new requests and the schedule. What cannot be accepted is returned beside the record.
pub fn accept_requests(snapshot: &Snapshot) -> (SolrCloudStatus, Option<Finding>) {
    let mut record = snapshot.status().clone();
    let uids: HashSet<_> = snapshot.objects.pods.iter().filter_map(|pod| pod.metadata.uid.as_ref()).collect();
    record.pending_restarts.retain(|restart| uids.contains(&restart.uid));
    if let Some(rollout) = &mut record.rollout {
        end_outdated_agreements(snapshot, rollout);
    }
    let bad_request =
        accept_new_requests(snapshot, &mut record).err().map(|why| finding!(InvalidRequest, "{}", sentence(&why)));
    cancel::forget_ended(snapshot, &mut record);
    record.agreed_zookeeper.take_if(|host| zookeeper::unfinished_change(snapshot).as_ref() != Some(host));
    let bad_schedule = advance_schedule(snapshot, &mut record)
        .err()
        .map(|error| finding!(InvalidSchedule, "Correct updateStrategy.restartSchedule: {}", sentence(&error)));

    let grows = snapshot.size().is_some_and(|size| size > 0 && size < snapshot.spec().pod_count());
    record.rebalancing |= grows && snapshot.spec().scaling.populate_pods_on_scale_up != Some(false);
    let has_restarted = record.rollout.as_ref().is_some_and(|rollout| !rollout.restarts.is_empty());
    let balances = snapshot.spec().update_strategy.managed.balance_leaders != Some(false);
    record.balancing_leaders = balances && (record.balancing_leaders || record.rebalancing || has_restarted);
    if let Ok(cluster) = &snapshot.solr.cluster {
        record.known_collections = cluster.collections().take(KNOWN_COLLECTIONS).map(Into::into).collect();
        record.changing_collections = snapshot.solr.changing.iter().take(100).cloned().collect();
    }
    (record, bad_request.or(bad_schedule))
}

fn accept_new_requests(snapshot: &Snapshot, record: &mut SolrCloudStatus) -> Result<(), String> {
    let mut refused_earlier = std::mem::take(&mut record.refused_requests);
    let unknown = snapshot.unknown_requests().into_iter().take(20);
    record.refused_requests.extend(unknown.map(|it| (it.id, Refusal::Unknown(it.why).sentences())));
    let listed = snapshot.listed_requests()?;
    for request in &listed {
        if record.handled_requests.contains(&request.id) {
            record.refused_requests.extend(refused_earlier.remove_entry(&request.id));
            continue;
        }
        match requests::refusal(snapshot, request) {
            Some(refusal) => drop(record.refused_requests.insert(request.id.clone(), refusal.sentences())),
            None if request.waits_until(snapshot.now).is_some() => continue,
            None => accept(snapshot, request, record),
        }
        record.handled_requests.push(request.id.clone());
    }
    let is_listed = |id: &String| listed.iter().any(|request| request.id == *id);
    let unlisted = record.handled_requests.iter().filter(|id| !is_listed(id));
    let forgotten: Vec<String> = unlisted.rev().skip(REMEMBERED_REQUESTS).cloned().collect();
    record.handled_requests.retain(|id| !forgotten.contains(id));
    Ok(())
}

fn accept(snapshot: &Snapshot, request: &Request, record: &mut SolrCloudStatus) {
    if let Ask::Waive { rule } | Ask::Restart { waive: Some(rule), .. } = &request.ask {
        let rollout = agreeing(snapshot, record);
        rollout.waived_earlier.extend(rollout.waived.replace(rule.clone()));
        rollout.waived_earlier.retain(|earlier| earlier != rule);
    }
    match &request.ask {
        Ask::Restart { pods, .. } => owe_restarts(snapshot, record, pods, STORED_AS_REQUESTED),
        Ask::CancelRestart => record.pending_restarts.clear(),
        Ask::Rebalance => record.rebalancing = true,
        Ask::Repair { nodes } => record.repairing.extend(nodes.iter().cloned()),
        Ask::Restore { order, .. } => {
            record.restores.push(Restore { id: request.id.clone(), order: order.clone(), ..Default::default() });
        }
        Ask::Cancel { ids } => record.cancelled.extend(ids.iter().cloned()),
        Ask::AddReplicas { shards } => record.adding_replicas.extend(shards.iter().cloned()),
        Ask::Replicas { orders } => {
            record.replica_orders.retain(|old| !orders.is_empty() && orders.iter().all(|new| new.core != old.core));
            record.replica_orders.extend(orders.iter().cloned());
        }
        Ask::BalanceLeaders => record.balancing_leaders = true,
        Ask::Promote { revision } => canary::promote(record, revision),
        Ask::Abort { nodes } => record.aborting = nodes.clone(),
        Ask::LoseData => consent_to_lose(&[], agreeing(snapshot, record)),
        Ask::LoseDataOf { shards } if !shards.is_empty() => consent_to_lose(shards, agreeing(snapshot, record)),
        Ask::UseZookeeper { connection } => record.agreed_zookeeper = Some(connection.clone()),
        Ask::Evict { .. } | Ask::LoseDataOf { .. } | Ask::Waive { .. } => {}
    }
}

/// The rollout, to add a waiver or a consent to.
fn agreeing<'a>(snapshot: &Snapshot, record: &'a mut SolrCloudStatus) -> &'a mut Rollout {
    let rollout = record.rollout.get_or_insert_default();
    rollout.agreed_for = Some(snapshot.subject());
    rollout
}

/// No shards stands for all.
fn consent_to_lose(shards: &[String], rollout: &mut Rollout) {
    let has_consent = rollout.lose_data && !rollout.consent_ended;
    let was_for_all = has_consent && rollout.lose_data_of.is_empty();
    if !has_consent || shards.is_empty() {
        rollout.lose_data_of.clear();
    }
    if !was_for_all {
        rollout.lose_data_of.extend_from_slice(shards);
    }
    rollout.lose_data = true;
    rollout.consent_ended = false;
}

/// An edit of the spec is another change, whose risks nobody has agreed to.
fn end_outdated_agreements(snapshot: &Snapshot, rollout: &mut Rollout) {
    if rollout.waived.is_none() && !rollout.lose_data {
        return;
    }
    let now = snapshot.subject();
    if rollout.agreed_for.as_ref().is_some_and(|then| *then != now) {
        rollout.waived = None;
        rollout.waived_earlier.clear();
        rollout.consent_ended = rollout.lose_data;
    }
    rollout.agreed_for = Some(now);
}

fn advance_schedule(snapshot: &Snapshot, record: &mut SolrCloudStatus) -> Result<(), String> {
    let stored = record.restart_schedule.take();
    let Some(text) = given(&snapshot.spec().update_strategy.restart_schedule) else { return Ok(()) };
    let stored = stored.or_else(|| apache_schedule(snapshot, text).filter(|_| snapshot.is_first_sight()));
    let still_running =
        record.pending_restarts.iter().any(|restart| RestartCause::of(restart) == RestartCause::Scheduled);
    let (advanced, is_due) = schedule::advance(text, stored.as_ref(), snapshot.now, still_running)?;
    record.restart_schedule = Some(advanced);
    if is_due && !snapshot.is_run_by_apache() {
        owe_restarts(snapshot, record, &[], STORED_AS_SCHEDULED);
    }
    Ok(())
}

/// The next restart as the Apache operator stored it, in the pod template.
fn apache_schedule(snapshot: &Snapshot, text: &str) -> Option<ScheduleStatus> {
    let template = snapshot.stateful_set()?.spec.as_ref()?.template.metadata.as_ref()?;
    let next = template.annotations.as_ref()?.get(apache::NEXT_RESTART)?.parse().ok()?;
    Some(ScheduleStatus { schedule: text.into(), next: Some(whole_seconds(next)), last: None })
}

fn owe_restarts(snapshot: &Snapshot, record: &mut SolrCloudStatus, only: &[String], reason: &str) {
    for pod in snapshot.solr_pods().into_values().filter(|pod| only.is_empty() || only.contains(&pod.name_any())) {
        let uid = pod.uid().unwrap_or_default();
        if !record.pending_restarts.iter().any(|restart| restart.uid == uid) {
            record.pending_restarts.push(PendingRestart { pod: pod.name_any(), uid, reason: reason.into() });
        }
    }
}

/// When the last pod recovered, if none is under way.
pub fn calm_since(rollout: &Rollout) -> Option<jiff::Timestamp> {
    let times = rollout.restarts.iter().map(|restart| restart.recovered.as_ref().map(|time| time.0));
    times.collect::<Option<Vec<_>>>()?.into_iter().max()
}

/// Notes the pods that have come back, and forgets a restart that was called off.
pub fn with_recoveries(mut record: SolrCloudStatus, snapshot: &Snapshot, layout: &Layout) -> SolrCloudStatus {
    let Some(rollout) = &mut record.rollout else { return record };
    let (names, pods) = (snapshot.names(), snapshot.solr_pods());
    let mut took = None;
    rollout.restarts.retain_mut(|restart| {
        let Some(index) = names.ordinal(&restart.pod).filter(|index| *index < layout.live.len()) else { return false };
        let pod_state = &layout.cloud().pods[index];
        if pods.get(&index).is_some_and(|pod| pod.metadata.uid.as_ref() == Some(&restart.uid)) {
            return pod_state.leaving_since.is_some() || pod_state.process == Process::Gone;
        }
        let is_back = layout.is_up(index) && returning::returning(layout, index).is_none();
        let has_failed = FailedRestart::of(restart, layout).is_some();
        if restart.recovered.is_none() && is_back && !has_failed {
            restart.recovered = Some(whole_seconds(snapshot.now));
            took = restart.started.as_ref().map(|Time(started)| snapshot.now.duration_since(*started).as_secs());
        }
        // A replacement that never came up is replaced in its turn, under a new entry.
        restart.recovered.is_some() || pod_state.restart.is_none() || has_failed || layout.cloud().cluster.is_err()
    });
    if let Some(took) = took.and_then(|took| u32::try_from(took).ok()) {
        record.seconds_per_pod = Some(record.seconds_per_pod.map_or(took, |earlier| earlier.midpoint(took)));
    }
    record
}

/// Records the steps that are about to be taken, and closes what is finished.
pub fn with_steps(
    mut record: SolrCloudStatus,
    snapshot: &Snapshot,
    layout: &Layout,
    next: &NextSteps,
    is_comparable: bool,
    is_being_proven: bool,
) -> SolrCloudStatus {
    let (cloud, pods, now) = (layout.cloud(), snapshot.solr_pods(), whole_seconds(snapshot.now));
    // A pod that a drain has emptied comes back empty.
    let is_draining = record.rebalancing || has_moves_for_a_drain(cloud, next);
    let is_draining = is_draining && cloud.pods.iter().any(|pod| pod.drain == Some(Drain::Cordon));
    let has_moves = |purpose| next.moves.moves.iter().any(|planned| planned.purpose == purpose);
    record.rebalancing =
        (record.rebalancing && !next.is_even && cloud.scaling.target > 0) || has_moves(Purpose::Restart) || is_draining;
    record.balancing_leaders &= !next.leaders_are_even && cloud.scaling.target > 0;
    let repair_waits = next.moves.stuck.iter().any(|stuck| stuck.purpose == Purpose::Repair && !stuck.cannot_proceed);
    if cloud.complete_state().is_ok() && !has_moves(Purpose::Repair) && !repair_waits {
        record.repairing.clear();
        record.adding_replicas.clear();
    }

    if cloud.complete_state().is_ok() {
        record.replica_orders = open_orders(layout, &next.moves);
    }

    if is_comparable && !is_being_proven && !has_moves(Purpose::Repair) && canary::is_back(layout, &record.aborting) {
        record.aborting.clear();
    }

    let is_owed = cloud.pods.iter().any(|pod| pod.restart.is_some() && pod.deferred.is_none());
    if is_owed {
        record.rollout.get_or_insert_default().started.get_or_insert(now.clone());
    }
    let Some(rollout) = &mut record.rollout else { return record };
    let last = rollout.restarts.last();
    let wave = last.map_or(1, |last| last.wave + u32::from(last.recovered.is_some() || calm_since(rollout).is_some()));
    for step in &next.pod_steps {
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
    if cloud.cluster.is_ok() && is_comparable {
        let names = |wave: &Wave| wave.pods.iter().map(|pod| pod.name.clone()).collect();
        rollout.waves = next.plan.waves.iter().map(names).collect();
    }

    let is_returning = rollout.restarts.iter().any(|restart| restart.recovered.is_none());
    // Consent to lose data lasts until the dead replicas that it leaves have been cleared away.
    let is_clearing = rollout.lose_data
        && (cloud.cluster.is_err()
            || cloud.scaling.size != cloud.scaling.target
            || !next.plan.waves.is_empty()
            || has_moves(Purpose::Repair)
            || layout.searched().any(|view| layout.needs_refill(view)));
    // Moves are no rollout, but they too can have the hand-off waived.
    let is_moving_by_waiver =
        cloud.waives(Rule::HandOff) && (cloud.cluster.is_err() || next.moves != Default::default());
    let is_open = is_owed || is_returning || is_being_proven || has_moves(Purpose::TemporaryCopy);
    if is_comparable && !is_open && !is_clearing && !is_moving_by_waiver {
        record.rollout = None;
    }
    record
}

fn has_moves_for_a_drain(cloud: &CloudState, next: &NextSteps) -> bool {
    let mut sources = next.moves.moves.iter().filter_map(|planned| planned.source_pod);
    sources.any(|pod| cloud.pods[pod].drain == Some(Drain::Cordon))
}
