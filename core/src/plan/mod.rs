//! The planner: from a fleet to the waves of a whole rollout, with a reason for every pod.
//!
//! `rules` says whether one pod may go. `order` looks for the sequence that needs the fewest waves. A plan is
//! always a replay of some order through the rules, so a poor search can make it longer but never unsafe.

mod colouring;
mod explain;
mod offline;
mod order;
mod rule;
mod rules;
mod scene;
#[cfg(test)]
mod tests;

use serde::Serialize;

pub use self::explain::{dead_replica, warnings};
pub use self::offline::offline_fleet;
pub use self::rule::Rule;
use self::scene::Scene;
use crate::fleet::{Fleet, Hold, Process};
use crate::layout::{CopyState, Layout};
use crate::text::{count, some_of};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    /// The first wave is under way or may start now. Later ones assume that restarted pods recover.
    pub waves: Vec<Wave>,
    /// The pods that are in no wave.
    pub blocked: Vec<Blocked>,
    pub warnings: Vec<String>,
    /// No plan has fewer waves than this.
    pub lower_bound: usize,
    pub leader_elections: usize,
    /// Why the first wave does not start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Wave {
    pub pods: Vec<Planned>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Planned {
    pub name: String,
    pub node: String,
    /// Why the pod is in this wave.
    pub reason: String,
    pub phase: Phase,
    /// The rule that keeps it out of the wave before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Rule>,
    /// The shards that it leads and hands over first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hand_offs: Vec<Succession>,
    #[serde(skip)]
    pub pod: usize,
}

/// A shard, and the pod that will lead it next.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Succession {
    pub shard: String,
    pub to: String,
}

impl Planned {
    /// The reason, and where its leaders go.
    pub fn reason_and_hand_offs(&self) -> String {
        let targets: std::collections::BTreeSet<&String> = self.hand_offs.iter().map(|it| &it.to).collect();
        match self.hand_offs.len() {
            leaders if leaders == 0 || self.phase == Phase::HandingOver => self.reason.clone(),
            leaders => format!("{}; first it hands {} to {}", self.reason, count(leaders, "leader"), some_of(targets)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Phase {
    Waiting,
    Next,
    Leaving,
    HandingOver,
    Moving,
    Restarting,
    Recovering,
}

impl Phase {
    pub fn is_under_way(self) -> bool {
        !matches!(self, Self::Waiting | Self::Next)
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Next => "next",
            Self::Leaving => "leaving the Service",
            Self::HandingOver => "handing over its leaders",
            Self::Moving => "moving replicas",
            Self::Restarting => "restarting",
            Self::Recovering => "recovering",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Blocked {
    pub name: String,
    pub node: String,
    pub rule: Rule,
    pub reason: String,
    /// Waiting will not help.
    pub cannot_proceed: bool,
    #[serde(skip)]
    pub pod: usize,
}

impl Plan {
    pub fn pods(&self) -> impl Iterator<Item = &Planned> {
        self.waves.iter().flat_map(|wave| &wave.pods)
    }

    pub fn under_way(&self) -> impl Iterator<Item = &Planned> {
        self.waves.iter().take(1).flat_map(|wave| &wave.pods).filter(|pod| pod.phase.is_under_way())
    }
}

pub fn plan(fleet: &Fleet) -> Plan {
    plan_around(&Layout::of(fleet), &[])
}

/// Plans while the mover is emptying the pods in `evacuating`.
pub fn plan_around(layout: &Layout, evacuating: &[usize]) -> Plan {
    let fleet = layout.fleet;
    let is_wanted = |pod: usize| {
        let member = &fleet.pods[pod];
        let is_due = member.deferred.is_none() || member.leaving_since.is_some();
        let is_worth_it = !fleet.is_departing(pod) || member.process != Process::Running;
        member.restart.is_some() && member.process != Process::Gone && is_due && is_worth_it
    };
    let mut scene = Scene::new(layout, (0..fleet.pods.len()).map(is_wanted).collect());
    let mut first = continue_under_way(&mut scene, evacuating);

    let mut afterwards = scene.clone();
    afterwards.finish_wave();
    let (order, lower_bound) = order::shortest(&afterwards);
    let is_first_closed = !first.is_empty() && scene.pending_pods().all(|pod| scene.refusal(pod).is_some());
    let lower_bound = lower_bound + usize::from(is_first_closed);
    let may_start = if first.is_empty() { order.clone() } else { order::may_join(&scene, afterwards, &order) };

    let mut plan = Plan { hold: fleet.hold.clone(), ..Plan::default() };
    let mut before: Option<Scene> = None;
    loop {
        let picked = order::fill_wave(&mut scene, if before.is_none() { &may_start } else { &order });
        if scene.wave.is_empty() {
            break;
        }
        for pod in picked {
            let held_by = before.as_ref().and_then(|before| before.explain(pod));
            let phase = if before.is_none() { Phase::Next } else { Phase::Waiting };
            let reason = match &held_by {
                Some(held) => format!("no sooner, because {}", held.reason),
                None if phase == Phase::Waiting => "starting it sooner would lengthen the plan".into(),
                None => why_it_may_go(layout, pod),
            };
            first.push(Planned { rule: held_by.map(|held| held.rule), ..planned(fleet, pod, phase, reason) });
        }
        first.iter_mut().for_each(|planned| planned.hand_offs = successions(&scene, planned.pod));
        plan.waves.push(Wave { pods: std::mem::take(&mut first) });
        before = Some(scene.clone());
        scene.finish_wave();
    }

    plan.lower_bound = lower_bound.clamp(plan.waves.len().min(1), plan.waves.len());
    plan.leader_elections = scene.elections;
    plan.blocked = blocked(&scene);
    let to_come = plan.pods().filter(|pod| !matches!(pod.phase, Phase::Restarting | Phase::Recovering));
    plan.warnings = to_come.flat_map(|pod| warnings(layout, pod.pod)).collect();
    plan.warnings.sort();
    plan
}

fn planned(fleet: &Fleet, pod: usize, phase: Phase, reason: String) -> Planned {
    let member = &fleet.pods[pod];
    Planned {
        name: member.name.clone(),
        node: member.node.clone(),
        reason,
        phase,
        rule: None,
        hand_offs: Vec::new(),
        pod,
    }
}

fn successions(scene: &Scene, pod: usize) -> Vec<Succession> {
    let layout = scene.layout;
    let succession = |&shard: &usize| {
        let view = &layout.shards[shard];
        scene.leaders[shard].filter(|&leader| view.copies[leader].pod == Some(pod) && !view.is_retired())?;
        Some(Succession {
            shard: view.shard.to_string(),
            to: layout.place_of(&view.copies[scene.successor(shard)?]).into(),
        })
    };
    let hands_over = scene.down[pod] && layout.fleet.policy.waived != Some(Rule::HandOff);
    layout.shards_on[pod].iter().filter(|_| hands_over).filter_map(succession).collect()
}

/// Opens the first wave with the pods that are already on their way down or back.
fn continue_under_way(scene: &mut Scene, evacuating: &[usize]) -> Vec<Planned> {
    let (layout, fleet) = (scene.layout, scene.layout.fleet);
    let mut wave = Vec::new();
    for pod in 0..fleet.pods.len() {
        if evacuating.contains(&pod) && scene.pending[pod] {
            scene.take_down(pod);
            scene.emptying.push(pod);
            wave.push(planned(fleet, pod, Phase::Moving, "its replicas are moving to other pods".into()));
        } else if let Some((phase, reason)) = returning(layout, pod).filter(|_| !scene.pending[pod]) {
            scene.wave.push(pod);
            wave.push(planned(fleet, pod, phase, reason));
        }
    }
    // Chosen on an earlier pass and not yet deleted: the rules must still allow it.
    let leaving: Vec<usize> = (0..fleet.pods.len()).filter(|&pod| fleet.pods[pod].leaving_since.is_some()).collect();
    let draining = |pod| planned(fleet, pod, Phase::Leaving, "its requests are draining".into());
    wave.extend(order::fill_wave(scene, &leaving).into_iter().map(draining));
    wave
}

/// How far a pod that needs no restart is from being whole, if it can be expected to get there.
pub(crate) fn returning(layout: &Layout, pod: usize) -> Option<(Phase, String)> {
    let member = &layout.fleet.pods[pod];
    if !layout.fleet.is_live || member.fault.is_some() || layout.is_unknown(pod) {
        return None;
    }
    if member.process == Process::Gone {
        return Some((Phase::Restarting, "the pod is being replaced".into()));
    }
    if !member.ready || !member.is_vouched_for() {
        return Some((Phase::Restarting, "Solr is starting".into()));
    }
    let (mut all, mut coming) = (0, 0);
    for (shard, copy) in layout.counted_copies_on(pod) {
        let is_rebuilt = copy.state == CopyState::Lost && !member.data_persists && shard.has_leader();
        let is_coming = copy.state != CopyState::Serving && !copy.state.is_dead() && !copy.is_moving && !shard.is_busy;
        all += 1;
        coming += usize::from(is_coming || is_rebuilt);
    }
    (coming > 0).then(|| (Phase::Recovering, format!("{} of {} active", all - coming, count(all, "replica"))))
}

fn why_it_may_go(layout: &Layout, pod: usize) -> String {
    let fleet = layout.fleet;
    let copies: Vec<_> = layout.counted_copies_on(pod).collect();
    let leaders = copies.iter().filter(|(_, copy)| copy.leads()).count();
    let holds = format!("{}, {}", count(copies.len(), "replica"), count(leaders, "leader"));
    match fleet.pods[pod].process {
        Process::NeverRan => "Solr has never run in it".into(),
        _ if !layout.live[pod] && fleet.cluster.is_ok() => "its node is not live".into(),
        Process::Stopped | Process::Gone => "Solr is not running in it".into(),
        _ if copies.is_empty() => "it holds no replica".into(),
        _ if copies.iter().all(|(_, copy)| !copy.state.is_up()) => "all its replicas are down".into(),
        _ if copies.iter().any(|(shard, _)| layout.must_evacuate(pod, shard)) => {
            format!("{holds}; what other pods can take moves first")
        }
        _ if copies.iter().any(|(shard, _)| shard.can_lead_only_on(pod)) => {
            format!("{holds}; waiting would not help its single copies")
        }
        _ => format!("{holds}; each shard keeps an active copy that can lead"),
    }
}

fn blocked(scene: &Scene) -> Vec<Blocked> {
    let pods = scene.layout.fleet.pods.iter().enumerate();
    pods.filter_map(|(pod, member)| {
        let (rule, reason, cannot_proceed) = if scene.pending[pod] {
            scene.explain(pod).map(|held| (held.rule, held.reason, held.is_lasting))?
        } else {
            let deferred = member.deferred.clone().filter(|_| member.restart.is_some() && !scene.healed[pod])?;
            (deferred.rule, deferred.reason, false)
        };
        Some(Blocked { name: member.name.clone(), node: member.node.clone(), rule, reason, cannot_proceed, pod })
    })
    .collect()
}

/// Why this one pod could not restart now, if it could not.
pub fn objection(layout: &Layout, pod: usize) -> Option<Hold> {
    let pods = &layout.fleet.pods;
    let mut scene = Scene::new(layout, (0..pods.len()).map(|other| other == pod).collect());
    (0..pods.len())
        .filter(|&other| other != pod && pods[other].leaving_since.is_some())
        .for_each(|other| scene.take_down(other));
    scene.explain(pod).map(|held| Hold::new(held.rule, held.reason))
}
