//! Why no step can be taken.

use super::leaders::election_on;
use crate::cloud::layout::{Layout, ShardView};
use crate::cloud::names::Names;
use crate::diagnosis::code::Code;
use crate::diagnosis::finding::{Finding, Subject};
use crate::diagnosis::shards::{failing_pod, undeleted_pod, unreadable};
use crate::finding;
use crate::replicas::moves::{Move, Moves, Purpose, Stage, Stranded};
use crate::rollout::hand_off::leader_change::{Cause, HandOff};
use crate::rollout::plan::rule::Rule;
use crate::rollout::plan::waves::{Blocked, Phase, Plan};
use crate::rollout::plan::words::{Obstacle, full_disk, read_only};
use crate::support::text::{count, sentence, some_of};

pub(super) fn hand_off_stall(layout: &Layout, plan: &Plan, hand_offs: &[HandOff]) -> Option<Finding> {
    let cloud = layout.cloud();
    let failing = hand_offs.iter().filter(|hand_off| hand_off.is_required).find_map(|hand_off| {
        let error = &cloud.failures.get(&hand_off.key()).filter(|failure| failure.is_lasting())?.error;
        let way_out = match hand_off.cause {
            Cause::Unfinished => {
                format!("The shard has no leader until {} answers or is deleted.", hand_off.leader.place)
            }
            _ => format!(
                "The leader replica is not deleted, because that can lose acknowledged writes. Fix the cause, and the \
                 controller tries again. Or stop all writes until the operation ends, and run `{} {}`.",
                cloud.names.command("rollout waive"),
                Rule::HandOff
            ),
        };
        Some(finding!(HandOffFailed, "Cannot hand {}: {} {way_out}", hand_off.describe(), sentence(error)))
    });
    failing.or(plan.under_way().filter(|it| it.phase == Phase::HandingOver).find_map(|it| {
        let shard = election_on(layout, it.pod)?.shard;
        Some(finding!(ShardHasNoLeader, "{} cannot restart, because {shard} has no leader.", it.name).transient())
    }))
}

pub(super) fn unknown_node(layout: &Layout, mut among: std::ops::Range<usize>) -> Option<Finding> {
    let pod = &layout.cloud().pods[among.find(|&pod| layout.is_unknown(pod))?];
    let why = Obstacle::UnknownNode(pod).sentence(&layout.cloud().names);
    Some(finding!(UnknownNode, "{why} Check its ZK_HOST and SOLR_HOST.").about(Subject::Pod, &pod.name).transient())
}

fn node_down(layout: &Layout) -> Option<Finding> {
    let mut pods = layout.cloud().pods.iter().enumerate();
    let (index, pod, node) = pods.find_map(|(index, pod)| Some((index, &pod.name, pod.silent_node.as_ref()?)))?;
    let has_other = |view: &&ShardView| view.replicas().iter().any(|it| it.pod != Some(index) && it.state.is_up());
    let shards = layout.shards_on[index].iter().map(|&shard| &layout.shards[shard]).filter(|view| view.is_searched());
    let (at_risk, offline): (Vec<_>, Vec<_>) = shards.partition(has_other);
    let [at_risk, offline] = [at_risk, offline].map(|views| some_of(views.iter().map(|view| view.shard.to_string())));
    let repair = format!("To give them new replicas on other pods, run `{}`.", layout.cloud().names.command("repair"));
    let offline = if offline.is_empty() { offline } else { format!(" These shards have no other replica: {offline}.") };
    let at_risk = if at_risk.is_empty() { at_risk } else { format!(" These shards are at risk: {at_risk}. {repair}") };
    let delete =
        format!("If the node is gone for good, run `kubectl delete node {node}`, so that the pod can start elsewhere.");
    Some(
        finding!(NodeDown, "Node {node} has stopped answering, and {pod} is on it.{offline}{at_risk} {delete}")
            .about(Subject::Pod, pod),
    )
}

fn failed_move(planned: &Move, error: &str, names: &Names) -> Finding {
    if planned.purpose != Purpose::TemporaryCopy || planned.to.is_none() {
        return finding!(MoveFailed, "Moving {} keeps failing: {}", planned.describe(), sentence(error));
    }
    let waive = format!(
        "To take the shard offline for the restart, run `{} {}`.",
        names.command("rollout waive"),
        Rule::SingleCopy
    );
    finding!(MoveFailed, "The temporary copy of {} keeps failing: {} {waive}", planned.shard_name(), sentence(error))
}

fn blocked_pod(pod: &Blocked) -> Finding {
    let code = match pod.rule {
        Rule::KeepData => Code::DataWouldBeLost,
        Rule::SingleCopy => Code::SingleCopyShard,
        Rule::UnknownState | Rule::OverseerLast => Code::SolrUnreachable,
        Rule::UnknownNode => Code::UnknownNode,
        Rule::ShardBusy => Code::CollectionReadOnly,
        Rule::NotLive => Code::PodNotLive,
        Rule::NoLeader => Code::ShardHasNoLeader,
        _ => Code::DeadReplica,
    };
    let found = Finding::new(code, format!("{} cannot restart (rule {}). {}", pod.name, pod.rule, pod.reason));
    Finding { is_transient: !matches!(pod.rule, Rule::KeepData | Rule::SingleCopy), ..found }
        .about(Subject::Pod, &pod.name)
}

/// The first cause that is found is the one to report.
pub(super) fn stall(layout: &Layout, plan: &Plan, moves: &Moves) -> Option<Finding> {
    let cloud = layout.cloud();
    // Growing the volume may need a restart, and emptying the pod needs no room on it.
    let is_waited_for = |pod: &String| {
        plan.under_way().any(|planned| planned.name == *pod && planned.phase == Phase::Recovering)
            || moves.moves.iter().any(|planned| planned.to.as_ref() == Some(pod))
    };
    if let Some((pod, &free)) = cloud.full_disks.iter().find(|(pod, _)| is_waited_for(pod)) {
        return Some(full_disk(pod, free));
    }
    for planned in &moves.moves {
        if let Some(failure) = cloud.failures.get(&planned.key()).filter(|failure| failure.is_lasting()) {
            return Some(failed_move(planned, &failure.error, &cloud.names));
        }
    }
    let is_repairing = moves.moves.iter().any(|planned| planned.purpose == Purpose::Repair);
    if let Some(found) = node_down(layout).filter(|_| !is_repairing) {
        return Some(found);
    }
    if let Some((pod, why)) = cloud.pods.iter().find_map(|it| Some((&it.name, it.why_not_deleted.as_ref()?))) {
        return Some(undeleted_pod(pod, why));
    }
    let is_replaced = |pod: usize| plan.pods().any(|planned| planned.pod == pod) || cloud.is_departing(pod);
    let mut staying = cloud.pods.iter().enumerate().filter(|(pod, _)| !is_replaced(*pod));
    if let Some((pod, fault)) = staying.find_map(|(_, it)| Some((&it.name, it.fault.as_ref()?))) {
        return Some(failing_pod(pod, fault));
    }
    if let Some((planned, why)) = moves.moves.iter().find_map(|planned| Some((planned, planned.stranded?))) {
        let stuck = format!("Moving {} cannot finish.", planned.describe());
        let found = match why {
            Stranded::NoLeader => finding!(ShardHasNoLeader, "{stuck} The shard has no leader to copy from."),
            Stranded::DeadCopy => {
                finding!(DeadReplica, "{stuck} The new replica is dead.").run(cloud.names.command("repair"))
            }
        };
        return Some(found.transient());
    }
    if let Some(planned) =
        moves.moves.iter().find(|it| it.stage == Stage::Copying && cloud.is_read_only(&it.collection))
    {
        let why = read_only(&planned.collection);
        return Some(finding!(CollectionReadOnly, "Moving {} cannot finish. {why}", planned.describe()).transient());
    }
    let hopeless: Vec<_> = moves.stuck.iter().filter(|s| s.cannot_proceed && !s.purpose.is_for_a_restart()).collect();
    if let Some(first) = hopeless.first() {
        return Some(finding!(CannotMove, "{} cannot move. {}", count(hopeless.len(), "replica"), first.reason));
    }
    // A pod that is still starting has nothing to say yet. One that is Ready should have.
    if let (Err(error), true) = (&cloud.cluster, cloud.pods.iter().any(|pod| pod.ready || pod.drain.is_some())) {
        return Some(unreadable(error));
    }
    // A cloud with an unknown pod never becomes Ready. In a rollout, the rule that holds a pod says more.
    let has_no_rollout = plan.waves.is_empty() && plan.blocked.is_empty();
    if let Some(unknown) = unknown_node(layout, 0..cloud.pods.len())
        .filter(|_| !moves.stuck.is_empty() || (has_no_rollout && moves.moves.is_empty()))
    {
        return Some(unknown);
    }

    let is_idle = plan.waves.is_empty() && moves.moves.is_empty();
    let is_users_choice = cloud.hold.as_ref().is_some_and(|hold| matches!(hold.rule, Rule::Paused | Rule::Manual));
    let blocked = plan.blocked.iter().filter(|blocked| blocked.cannot_proceed && !is_users_choice);
    // Without an overseer, a pod that is under way cannot finish either.
    let blocked = blocked.filter(|blocked| is_idle || blocked.rule == Rule::OverseerLast);
    // Consent to lose data is the wrong cure for a pod that Solr only knows under another name.
    let is_only_unknown = |blocked: &Blocked| blocked.rule == Rule::KeepData && layout.is_unknown(blocked.pod);
    match blocked.min_by_key(|blocked| (is_only_unknown(blocked), blocked.rule)) {
        Some(blocked) => Some(blocked_pod(blocked)),
        // Its own rule is waived, but an unknown pod still uses up the pod budget.
        None => unknown_node(layout, 0..cloud.pods.len()).filter(|_| is_idle && !is_users_choice),
    }
}
