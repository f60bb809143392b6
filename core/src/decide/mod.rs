//! The controller's whole decision for one pass: a pure function of the snapshot.

use std::time::Duration;

use kube::ResourceExt;
use solrcloud_crd::{ReclaimPolicy, SolrCloudStatus};

use crate::action::{Action, Kind, Verb};
use crate::assess::{Assessment, assess_with};
use crate::fleet::{Fleet, Hold, Process};
use crate::handoff::HandOff;
use crate::layout::{Layout, ShardView};
use crate::names::{IN_PLACE, TEMPLATE_DIGEST};
use crate::operate::{Operation, PodStep, SolrStep, Stall, operate};
use crate::plan::{Plan, Rule};
use crate::render::{Protection, Renderer};
use crate::rotation::{Mode, Rotation};
use crate::snapshot::{Snapshot, owner, update_revision};
use crate::status::{self, Findings};
use crate::{ledger, pod, request, storage, upkeep, validate, zookeeper};

#[derive(Debug)]
pub struct Decision {
    /// To be stored before anything is done.
    pub status: SolrCloudStatus,
    pub actions: Vec<Action>,
    /// To be made before the Solr steps.
    pub hand_offs: Vec<HandOff>,
    pub solr_steps: Vec<SolrStep>,
    /// Whether the `Apply` actions name every object that the cloud should own, so that others may go.
    pub is_complete: bool,
    /// Whether something will be taken away, so that the snapshot must first be confirmed with the API server.
    pub is_disruptive: bool,
    /// The Solr nodes whose pods leave the Service on this pass.
    pub leaving_nodes: Vec<String>,
    pub fleet: Fleet,
    pub plan: Plan,
    pub unavailable_shards: usize,
    pub look_again_in: Duration,
}

/// What is left to do for a cloud that is being deleted.
pub fn farewell(snapshot: &Snapshot) -> Vec<Action> {
    storage::ownership(snapshot)
}

pub fn decide(snapshot: &Snapshot) -> Decision {
    let renderer = Renderer::new(snapshot);
    let invalid = validate::refusal(snapshot).map(|why| Stall::new("InvalidSpec", why));
    let requests = request::all(snapshot).unwrap_or_default();
    let held = zookeeper::unsafe_change(snapshot, &requests, &snapshot.status().known_collections);
    let frozen = invalid.clone().or(held);
    let template = renderer.template().filter(|_| frozen.is_none());

    // Until the StatefulSet has the spec's template, a restart would bring a pod back on the old one.
    let is_applied = frozen.is_some() || template.as_ref().is_some_and(|template| renderer.is_applied(template));
    let rotation = if is_applied { Rotation::of(snapshot) } else { Rotation::towards(snapshot, None) };
    let Assessment { mut fleet, verdicts, mut ledger, problem } = assess_with(snapshot, &rotation);
    let ensemble = zookeeper::ensemble(snapshot);
    if let Some(frozen) = &frozen {
        fleet.hold = Some(Hold::new(Rule::Spec, &frozen.message));
        fleet.scaling.target = fleet.scaling.size;
    } else if ensemble.as_ref().is_some_and(|ensemble| ensemble.is_restarting()) {
        fleet.hold.get_or_insert(Hold::new(Rule::Zookeeper, "ZooKeeper is restarting first"));
    }

    let layout = Layout::of(&fleet);
    let mut operation = operate(&layout);
    if !rotation.is_comparable() {
        operation.pod_steps.retain(|step| matches!(step, PodStep::Return(_)));
    }
    ledger::close(&mut ledger, snapshot, &layout, &operation, rotation.is_comparable());

    let protection = protection(&layout, &operation);
    let mut actions = match invalid {
        None => renderer.objects(template.as_ref(), operation.size, protection),
        // Nodes are drained whatever the spec says, so the budget must go on following the shards.
        Some(_) => snapshot.stateful_set().and(renderer.disruption_budget(protection)).into_iter().collect(),
    };
    let applies = actions.len();
    let is_calm = operation.plan.waves.is_empty();
    let mut may_disrupt =
        is_calm && !snapshot.is_paused() && !verdicts.keys().any(|index| is_changing_in_place(snapshot, *index));
    let set = snapshot.stateful_set().and_then(|set| set.metadata.uid.as_ref());
    for (index, pod) in
        snapshot.solr_pods().into_iter().filter(|(_, pod)| !pod::is_terminating(pod) && owner(*pod) == set)
    {
        let verdict = &verdicts[&index];
        if operation.pod_steps.contains(&PodStep::Delete(index)) {
            let note = format!("restarting {} ({:?}): {}", pod.name_any(), verdict.mode, verdict.reason);
            actions.push(Action::delete(Kind::Pod, pod).announced("PodRestarting", note));
            continue;
        }
        let is_exempt = protection == Protection::AllButEmpty && upkeep::is_empty_and_ephemeral(&layout, index);
        actions.extend(upkeep::patches(pod, index, &layout, &operation.pod_steps, is_exempt));
        if !snapshot.is_paused() || verdict.mode == Mode::Silent || is_changing_in_place(snapshot, index) {
            actions.extend(rotation.patch(pod, verdict, &mut may_disrupt));
        }
    }
    let solr_is_still = operation.pod_steps.is_empty() && fleet.pods.iter().all(|pod| pod.leaving_since.is_none());
    if solr_is_still && !snapshot.is_paused() {
        actions.extend(ensemble.as_ref().and_then(|ensemble| ensemble.restart.clone()));
    }
    let (growth, cannot_shrink) = storage::growth(snapshot);
    actions.extend(match invalid {
        None => [growth, storage::ownership(snapshot), storage::leftovers(snapshot, &layout)].concat(),
        // Of a refused spec, only the wish to keep data is carried out.
        Some(_) => storage::owners_under(ReclaimPolicy::Retain, snapshot),
    });

    let refused = actions.iter().find_map(|action| {
        let failure = snapshot.inputs.failures.get(&action.key()).filter(|failure| failure.is_lasting())?;
        Some(Stall::new("ObjectRefused", format!("{}: {}", action.key(), failure.error)))
    });
    let ensemble_stall = ensemble.as_ref().and_then(|ensemble| ensemble.stall.clone());
    let stalls = [
        frozen.clone(),
        refused,
        status::access_stall(snapshot),
        operation.stall.clone(),
        ensemble_stall,
        cannot_shrink,
        problem,
    ];
    // An edit may be the cure for a failing pod, which shows only once the StatefulSets have taken it up.
    let is_edit_on_its_way = !is_applied || actions.iter().any(|action| is_on_its_way(snapshot, action));
    let unless_being_cured = |stall: Stall| Stall {
        may_pass: stall.may_pass || (is_edit_on_its_way && stall.reason == "PodFailing"),
        ..stall
    };
    let findings = Findings {
        snapshot,
        layout: &layout,
        operation: &operation,
        verdicts: &verdicts,
        ensemble: ensemble.as_ref(),
        stall: stalls.into_iter().flatten().map(unless_being_cured).min_by_key(|stall| stall.may_pass),
        is_comparable: rotation.is_comparable(),
        is_edit_on_its_way,
    };
    let status = status::status(&findings, &renderer, ledger);
    let leaving = fleet.pods.iter().zip(0..).filter(|(_, pod)| operation.pod_steps.contains(&PodStep::Leave(*pod)));
    let leaving_nodes: Vec<String> = leaving.map(|(member, _)| member.node.clone()).collect();
    let takes_away = actions[applies..].iter().any(|action| matches!(action.verb, Verb::Delete { .. }))
        || !leaving_nodes.is_empty()
        || operation.solr_steps.iter().any(|step| matches!(step, SolrStep::Remove(_)))
        || operation.size < fleet.scaling.size;
    Decision {
        look_again_in: look_again_in(snapshot, &fleet, &operation, &status),
        is_complete: template.is_some_and(|template| !renderer.keeps_adopted_template(&template)),
        is_disruptive: takes_away,
        leaving_nodes,
        unavailable_shards: status::dark_shards(&layout).count(),
        status,
        actions,
        hand_offs: operation.hand_off_steps,
        solr_steps: operation.solr_steps,
        plan: operation.plan,
        fleet: fleet.clone(),
    }
}

/// Whether the action gives a StatefulSet a template that Kubernetes has yet to make a revision of.
fn is_on_its_way(snapshot: &Snapshot, action: &Action) -> bool {
    let (Kind::StatefulSet, Verb::Apply(manifest)) = (action.kind, &action.verb) else { return false };
    let wanted = manifest["metadata"]["annotations"][TEMPLATE_DIGEST].as_str();
    snapshot.stateful_set_named(&action.name).is_none_or(|set| {
        set.annotations().get(TEMPLATE_DIGEST).map(String::as_str) != wanted || update_revision(set).is_none()
    })
}

fn is_changing_in_place(snapshot: &Snapshot, index: usize) -> bool {
    let name = snapshot.names().part(index);
    let pod = snapshot.objects.pods.iter().find(|pod| pod.metadata.name.as_ref() == Some(&name));
    pod.is_some_and(|pod| pod.annotations().contains_key(IN_PLACE))
}

/// How much a node drain may take.
fn protection(layout: &Layout, operation: &Operation) -> Protection {
    let fleet = layout.fleet;
    let pods = || 0..fleet.pods.len();
    if pods().any(|pod| !fleet.pods[pod].data_persists && !upkeep::is_empty_and_ephemeral(layout, pod)) {
        return Protection::AllButEmpty;
    }
    let is_at_rest =
        operation.pod_steps.is_empty() && operation.hand_offs.is_empty() && operation.plan.under_way().next().is_none();
    let is_healthy = fleet.whole_state().is_ok()
        && pods().all(|pod| layout.is_up(pod))
        && layout.searched().all(ShardView::is_whole);
    if is_at_rest && is_healthy && !layout.shards.iter().any(|view| view.is_busy) {
        Protection::AllButOne
    } else {
        Protection::All
    }
}

/// Kubernetes tells us of its changes, but Solr must be asked.
fn look_again_in(snapshot: &Snapshot, fleet: &Fleet, operation: &Operation, status: &SolrCloudStatus) -> Duration {
    let runs = fleet.pods.iter().any(|pod| pod.process == Process::Running);
    let is_moving = operation.moves != Default::default() || !operation.hand_off_steps.is_empty();
    let is_waiting =
        operation.plan.hold.is_none() && operation.plan.blocked.iter().any(|blocked| blocked.rule < Rule::Spec);
    let is_active =
        is_moving || is_waiting || operation.plan.under_way().next().is_some() || !operation.pod_steps.is_empty();
    let is_stalled = status.holding("Stalled").is_some();
    // A pod that Kubernetes refuses to create shows in no watch.
    let lacks_pods = snapshot.size() > Some(snapshot.solr_pods().len());
    let (spec, inputs) = (snapshot.spec(), &snapshot.inputs);
    let reads_unwatched = lacks_pods
        || inputs.problem.is_some()
        || inputs.provided_config.is_some()
        || inputs.new_zookeeper.is_some()
        || inputs.zookeeper_operator
        || spec.solr_tls.is_some();
    // Until a starting pod is ready or has stalled, the clock alone can make it a fault.
    let is_starting = !is_stalled && !fleet.pods.is_empty();
    let usual = Duration::from_millis(match () {
        () if !runs && !is_stalled && lacks_pods => 10_000,
        () if !runs && (reads_unwatched || is_starting) => 30_000,
        () if !runs => 120_000,
        () if is_stalled => 3_000,
        () if is_active => 400,
        () if status.operation.is_some() => 1_000,
        () => 5_000,
    });
    let requests = request::all(snapshot).unwrap_or_default();
    let next_slot = status.restart_schedule.iter().filter_map(|schedule| Some(schedule.next.as_ref()?.0));
    let times = next_slot.chain(requests.iter().filter_map(|request| request.waits_until(snapshot.now)));
    times.map(|time| time.duration_since(snapshot.now).unsigned_abs()).fold(usual, Duration::min)
}

#[cfg(test)]
mod tests;
