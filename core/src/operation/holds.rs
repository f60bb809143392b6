//! What keeps restarts from starting although the rules allow them.

use jiff::SignedDuration;
use solrcloud_crd::{Propagation, SolrCloudStatus, UpdateMethod};

use super::hold_words::HoldCause;
use super::{record, schedule};
use crate::cloud::cloud_state::{CloudState, Scaling};
use crate::cloud::snapshot::Snapshot;
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::rollout::failed_restart::{self, FailedRestart};
use crate::rollout::plan::rule::{Hold, Rule};
use crate::spec::SpecCheck;
use crate::support::text::sentence;
use crate::zookeeper::ensemble::Ensemble;

/// Why a Graceful change is not for now, and the stall if the maintenance windows cannot be read.
pub(crate) fn deferral(snapshot: &Snapshot) -> (Option<Hold>, Option<Finding>) {
    let (managed, names) = (&snapshot.spec().update_strategy.managed, snapshot.names());
    match schedule::next_window(&managed.maintenance_windows, snapshot.now) {
        Err(error) => {
            let stall =
                finding!(InvalidSchedule, "Correct updateStrategy.managed.maintenanceWindows: {}", sentence(&error));
            (Some(HoldCause::Stalled(Rule::Window, &stall).hold(&names)), Some(stall))
        }
        Ok(_) if managed.propagation == Propagation::OnRestart => (Some(HoldCause::Parked.hold(&names)), None),
        Ok(opens) => (opens.map(|opens| HoldCause::WindowOpensAt(opens).hold(&names)), None),
    }
}

/// The cloud under a pause, a fault, a settle time or a probation. A failed restart that is not retried is also a stall.
pub(crate) fn with_holds(
    cloud: CloudState,
    snapshot: &Snapshot,
    record: &SolrCloudStatus,
    failed: &[FailedRestart],
    late_fault: Option<&Finding>,
    probation: Option<Hold>,
) -> (CloudState, Option<Finding>) {
    let stall = failed.iter().find(|failed| !failed.is_retried(&cloud)).map(|failed| failed.stall.clone());
    let cloud = if stall.is_none() { failed_restart::retry_first(failed, cloud) } else { cloud };
    let cause = match &stall {
        _ if snapshot.is_paused() => Some(HoldCause::Paused),
        _ if snapshot.spec().update_strategy.method == UpdateMethod::Manual => Some(HoldCause::Manual),
        Some(stall) => Some(HoldCause::Stalled(Rule::NoLeader, stall)),
        None if late_fault.is_some() => late_fault.map(|stall| HoldCause::Stalled(Rule::LateFault, stall)),
        // A retry would wait for ever for its own pod to settle.
        None if failed.is_empty() => {
            cloud.running_copy.as_deref().map(HoldCause::Copying).or(settling(snapshot, record))
        }
        None => None,
    };
    let hold = cause.map(|cause| cause.hold(&cloud.names)).or(probation.filter(|_| failed.is_empty()));
    (CloudState { hold, ..cloud }, stall)
}

/// No other pod that serves goes before this one.
pub(crate) fn failing_pod_first(mut cloud: CloudState, first: Option<usize>) -> CloudState {
    let Some(first) = first else { return cloud };
    let hold = HoldCause::FailingPodFirst(&cloud.pods[first].name).hold(&cloud.names);
    for (_, pod_state) in cloud.pods.iter_mut().enumerate().filter(|(pod, it)| *pod != first && it.ready) {
        pod_state.deferred.get_or_insert(hold.clone());
    }
    cloud
}

fn settling(snapshot: &Snapshot, record: &SolrCloudStatus) -> Option<HoldCause<'static>> {
    let seconds = snapshot.spec().update_strategy.managed.settle_seconds.filter(|seconds| *seconds > 0)?;
    let settle = SignedDuration::from_secs(seconds.into());
    let rollout = record.rollout.as_ref().filter(|rollout| !rollout.restarts.is_empty())?;
    match record::calm_since(rollout).map(|since| since.saturating_add(settle).unwrap_or(since)) {
        Some(until) => (until > snapshot.now).then_some(HoldCause::SettlingUntil(until)),
        None => Some(HoldCause::SettlingAfterThisWave(settle)),
    }
}

/// A spec that is refused or not proven yet restarts and scales nothing, and ZooKeeper restarts before Solr does.
pub(crate) fn with_spec_and_zookeeper(cloud: CloudState, spec: &SpecCheck, ensemble: Option<&Ensemble>) -> CloudState {
    let refused = |stall: &Finding| {
        HoldCause::Stalled(Rule::that_refuses(stall.code).unwrap_or(Rule::Spec), stall).hold(&cloud.names)
    };
    if let Some(unapplied) = spec.refusal.as_ref().map(refused).or(spec.proof.pending.clone()) {
        // Only a pause also keeps replicas from moving, so it stays.
        let hold = cloud.hold.filter(|hold| hold.rule == Rule::Paused).or(Some(unapplied));
        return CloudState { hold, scaling: Scaling { target: cloud.scaling.size, ..cloud.scaling }, ..cloud };
    }
    let zookeeper =
        ensemble.is_some_and(Ensemble::is_restarting).then(|| HoldCause::ZookeeperRestarts.hold(&cloud.names));
    CloudState { hold: cloud.hold.or(zookeeper), ..cloud }
}
