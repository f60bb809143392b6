//! From a snapshot to the fleet that the planner and the mover work on.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::SignedDuration;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use solrcloud_crd::{Budget, Propagation, SolrCloudStatus, UpdateMethod};

use crate::failed_restart::{FailedRestart, retry_first};
use crate::fleet::{Drain, Fleet, Hold, Member, Policy, Process, Scaling};
use crate::layout::Layout;
use crate::operate::Stall;
use crate::plan::Rule;
use crate::pod::{self, Identity};
use crate::request::{self, Ask, Request};
use crate::rotation::{Mode, Rotation, Verdict};
use crate::snapshot::Snapshot;
use crate::solr::{ClusterState, Overseer};
use crate::text::utc;
use crate::{ledger, schedule, zookeeper};

#[derive(Clone, Debug)]
pub struct Assessment {
    pub fleet: Fleet,
    /// By ordinal, for the pods that exist.
    pub verdicts: BTreeMap<usize, Verdict>,
    /// The stored status, with new requests and the schedule taken up.
    pub ledger: SolrCloudStatus,
    /// A request, schedule or window that cannot be understood, or a restart that has gone wrong.
    pub problem: Option<Stall>,
}

pub fn assess(snapshot: &Snapshot) -> Assessment {
    assess_with(snapshot, &Rotation::of(snapshot))
}

pub fn assess_with<'a>(snapshot: &'a Snapshot, rotation: &Rotation<'a>) -> Assessment {
    let (spec, pods) = (snapshot.spec(), snapshot.solr_pods());
    let (mut ledger, mut problem) = ledger::open(snapshot);
    let requests = request::all(snapshot).unwrap_or_default();
    let verdicts: BTreeMap<_, _> = pods.iter().map(|(&index, pod)| (index, rotation.verdict(pod, &ledger))).collect();
    let (deferral, bad_window) = deferral(snapshot);

    let size = snapshot.size().unwrap_or(0);
    let count = size.max(pods.keys().last().map_or(0, |last| last + 1));
    let member = |index: usize| match pods.get(&index).zip(verdicts.get(&index)) {
        Some((pod, verdict)) => member(snapshot, pod, verdict, &deferral, &requests),
        None => missing_member(snapshot, index),
    };
    let managed = &spec.update_strategy.managed;
    let rollout = ledger.rollout.clone().unwrap_or_default();
    let mut fleet = Fleet {
        names: snapshot.names(),
        now: snapshot.now,
        others_away: snapshot.inputs.others_away.clone(),
        overseer: snapshot.solr.overseer.clone(),
        elections: snapshot.solr.elections.clone(),
        policy: Policy {
            pods: managed.pod_budget().unwrap_or(Budget::Count(1)),
            copies: managed.shard_budget().unwrap_or(Budget::Count(1)),
            single_copy: managed.single_copy_shards,
            waived: rollout.waived.and_then(|rule| rule.parse().ok()),
            lose_data: rollout.lose_data,
            concurrent_moves: spec.scaling.max_concurrent_moves.map_or(2, usize::from).max(1),
        },
        earlier_waves: rollout.waves,
        scaling: Scaling {
            size,
            target: spec.pod_count(),
            vacate: spec.scaling.vacate_pods_on_scale_down != Some(false),
            never_held_data: ledger.known_collections.is_empty() && !snapshot.is_first_sight(),
        },
        rebalance: ledger.rebalancing,
        balances_leaders: ledger.balancing_leaders,
        repair: ledger.repairing.iter().cloned().collect(),
        failures: snapshot.inputs.failures.clone(),
        ..Fleet::new((0..count).map(member).collect(), snapshot.solr.cluster.clone())
    };
    if zookeeper::is_changing_by_consent(snapshot, &requests) {
        // The pods are split between two clusters, and neither's state can judge a restart. The pod budget still holds.
        let live_nodes = fleet.pods.iter().filter(|pod| pod.is_vouched_for()).map(|pod| pod.node.clone()).collect();
        fleet.cluster = Ok(Arc::new(ClusterState { live_nodes, ..ClusterState::default() }));
        (fleet.overseer, fleet.is_split) = (Overseer::Absent, true);
        let is_parked = deferral.is_some() || spec.update_strategy.method == UpdateMethod::Manual;
        if fleet.scaling.target < size && is_parked {
            let message = "the scale-down waits until every pod has restarted on the new ZooKeeper";
            problem.get_or_insert(Stall::new("ZookeeperChangeHeld", message));
        }
        fleet.scaling.target = fleet.scaling.target.max(size);
    }
    let mut failed = Vec::new();
    if ledger.rollout.is_some() {
        let layout = Layout::of(&fleet);
        ledger::note_recoveries(&mut ledger, snapshot, &layout);
        failed.extend(ledger.rollout.iter().flat_map(|rollout| FailedRestart::all(rollout, &layout)));
    }
    let failed_restart = failed.iter().find(|failed| !failed.is_retried(&fleet)).map(|failed| failed.message.clone());
    if failed_restart.is_none() {
        retry_first(&failed, &mut fleet);
    }
    fleet.hold = hold(snapshot, &ledger, failed_restart.as_deref());
    // A retry would wait for ever for its own pod to settle.
    fleet.hold.take_if(|hold| hold.rule == Rule::Settle && !failed.is_empty());
    let failed_restart = failed_restart.map(|why| Stall::unless_it_passes("DeadReplica", why));
    Assessment { fleet, verdicts, ledger, problem: problem.or(bad_window).or(failed_restart) }
}

fn member(snapshot: &Snapshot, pod: &Pod, verdict: &Verdict, deferral: &Option<Hold>, requests: &[Request]) -> Member {
    let name = pod.name_any();
    let identity = Identity::of(pod);
    let health = snapshot.solr.health.get(&name).copied();
    let process = pod::process(pod, health.is_some_and(|health| health.is_live()));
    let data_persists = identity.is_some_and(|identity| identity.data_persists());
    let node = pod.spec.as_ref().and_then(|spec| snapshot.objects.nodes.get(spec.node_name.as_ref()?));
    let evicted = requests.iter().rev().find_map(|request| match &request.ask {
        Ask::Evict { uid, to, no_room, .. } if pod.metadata.uid.as_ref() == Some(uid) => {
            Some(Drain::Evict { to: to.clone(), no_room: *no_room })
        }
        _ => None,
    });
    let is_cordoned = !snapshot.is_run_by_apache() && node.is_some_and(|node| node.cordoned);
    let fault = pod::fault(pod, snapshot.now);
    // A broken pod is mended at any hour.
    let may_wait = verdict.mode == Mode::Graceful && process == Process::Running && fault.is_none();
    Member {
        core_faults: snapshot.solr.core_faults.get(&name).cloned().unwrap_or_default(),
        name,
        node: identity.map(|identity| identity.node()).unwrap_or_default(),
        zone: node.and_then(|node| node.zone.clone()),
        process,
        ready: pod::containers_are_ready(pod),
        ready_since: pod::ready_since(pod),
        has_never_been_ready: pod::has_never_been_ready(pod),
        is_stopping: pod::is_terminating(pod) && pod::endpoint_until_stopped(pod).is_some(),
        is_cordoned,
        template_generation: crate::render::generation_in(pod.metadata.annotations.as_ref()),
        health,
        data_persists,
        restart: verdict.restarts.then(|| verdict.reason.clone()),
        deferred: deferral.clone().filter(|_| may_wait),
        leaving_since: pod::leaving_since(pod),
        fault,
        drain: evicted.or((is_cordoned && !data_persists).then_some(Drain::Cordon)),
    }
}

fn missing_member(snapshot: &Snapshot, index: usize) -> Member {
    let names = snapshot.names();
    let name = names.part(index);
    let identity =
        snapshot.next_pod().map(|spec| Identity { spec, name: &name, namespace: &names.namespace, address: "" });
    Member {
        node: identity.map(|identity| identity.node()).unwrap_or_default(),
        data_persists: identity.is_some_and(|identity| identity.data_persists()),
        process: Process::Gone,
        fault: snapshot.inputs.creation_error.as_ref().map(|error| format!("it cannot be created: {error}")),
        name,
        ..Member::default()
    }
}

/// Why a Graceful change is not for now.
fn deferral(snapshot: &Snapshot) -> (Option<Hold>, Option<Stall>) {
    let managed = &snapshot.spec().update_strategy.managed;
    match schedule::next_window(&managed.maintenance_windows, snapshot.now) {
        Err(why) => {
            let why = format!("updateStrategy.managed.maintenanceWindows: {why}");
            (Some(Hold::new(Rule::Window, &why)), Some(Stall::new("InvalidSchedule", why)))
        }
        Ok(_) if managed.propagation == Propagation::OnRestart => (
            Some(Hold::new(Rule::Parked, "propagation is OnRestart: the change waits for the pod's next restart")),
            None,
        ),
        Ok(opens) => {
            let reason = |opens| format!("the next maintenance window opens at {}", utc(opens));
            (opens.map(|opens| Hold::new(Rule::Window, reason(opens))), None)
        }
    }
}

fn hold(snapshot: &Snapshot, ledger: &SolrCloudStatus, failed_restart: Option<&str>) -> Option<Hold> {
    let strategy = &snapshot.spec().update_strategy;
    if snapshot.is_paused() {
        return Some(Hold::new(
            Rule::Paused,
            format!("paused; go on with `{}`", snapshot.names().command("rollout resume")),
        ));
    }
    if strategy.method == UpdateMethod::Manual {
        return Some(Hold::new(Rule::Manual, "updateStrategy.method is Manual: pods restart when you delete them"));
    }
    if let Some(why) = failed_restart {
        return Some(Hold::new(Rule::NoLeader, why));
    }
    let settle = SignedDuration::from_secs(strategy.managed.settle_seconds.filter(|seconds| *seconds > 0)?.into());
    let rollout = ledger.rollout.as_ref().filter(|rollout| !rollout.restarts.is_empty())?;
    match ledger::calm_since(rollout).map(|since| since.saturating_add(settle).unwrap_or(since)) {
        Some(until) if until <= snapshot.now => None,
        Some(until) => Some(Hold::new(Rule::Settle, format!("settling until {}", utc(until)))),
        None => Some(Hold::new(Rule::Settle, format!("the next wave starts {settle:#} after this one has recovered"))),
    }
}
