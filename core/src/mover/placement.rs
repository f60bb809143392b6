//! Chooses the pod that takes a copy.

use std::collections::HashMap;

use super::{Move, Purpose, describe};
use crate::layout::{Copy, CopyState, Layout};

#[derive(PartialEq)]
pub(super) enum NoTarget {
    /// A pod could take the copy once it is up.
    Yet,
    Ever,
}

/// The layout, with the moves planned so far taken as done.
pub(super) struct Placement<'a> {
    pub layout: &'a Layout<'a>,
    /// For each pod, how many replicas it has.
    pub load: Vec<usize>,
    /// For each shard, the pods that are due to receive a copy.
    incoming: HashMap<usize, Vec<usize>>,
}

impl<'a> Placement<'a> {
    pub fn new(layout: &'a Layout<'a>) -> Self {
        let mut load = vec![0; layout.live.len()];
        for view in &layout.shards {
            let stays = |index: usize| !view.moves.iter().any(|(source, _)| *source == index);
            let staying = view.copies.iter().enumerate().filter(|(index, copy)| stays(*index) && !copy.state.is_dead());
            staying.filter_map(|(_, copy)| copy.pod).for_each(|pod| load[pod] += 1);
        }
        Self { layout, load, incoming: HashMap::new() }
    }

    /// Whether the pod is here to stay.
    pub fn is_candidate(&self, pod: usize) -> bool {
        let (fleet, member) = (self.layout.fleet, &self.layout.fleet.pods[pod]);
        member.leaving_since.is_none() && member.fault.is_none() && member.drain.is_none() && !fleet.is_departing(pod)
    }

    /// Whether a pod that is here to stay, up or not, has no copy of the shard.
    pub fn has_room_once_all_are_up(&self, shard: usize, only: Option<&str>) -> bool {
        let fleet = self.layout.fleet;
        let is_due = |pod| self.incoming.get(&shard).is_some_and(|pods| pods.contains(&pod));
        fleet.pods.iter().enumerate().any(|(pod, member)| {
            let is_allowed =
                member.drain.is_none() && !fleet.is_departing(pod) && only.is_none_or(|only| member.name == only);
            is_allowed && !self.layout.shards[shard].is_on(pod) && !is_due(pod)
        })
    }

    /// The pods that hold the shard or soon will, apart from through this copy.
    pub fn holders(&self, shard: usize, source: &Copy) -> impl Iterator<Item = usize> {
        let others = self.layout.shards[shard].copies.iter().filter(|copy| copy.replica.name != source.replica.name);
        others.filter_map(|copy| copy.pod).chain(self.incoming.get(&shard).into_iter().flatten().copied())
    }

    /// Whether another copy of the shard is in this pod's zone.
    pub fn shares_zone(&self, shard: usize, source: &Copy, pod: usize) -> bool {
        let pods = &self.layout.fleet.pods;
        pods[pod].zone.is_some() && self.holders(shard, source).any(|holder| pods[holder].zone == pods[pod].zone)
    }

    /// Another zone first, then a pod that need not restart, then the least loaded.
    pub fn target(&self, shard: usize, source: &Copy, only: Option<&str>, may_stack: bool) -> Result<usize, NoTarget> {
        let pods = &self.layout.fleet.pods;
        let is_home = |pod: usize| source.pod == Some(pod);
        // A copy that is gone from its disk is rebuilt where it was.
        let is_free = |pod: usize| match is_home(pod) {
            true => matches!(source.state, CopyState::Lost | CopyState::RecoveryFailed),
            false => may_stack || !self.holders(shard, source).any(|holder| holder == pod),
        };
        let is_allowed =
            |&pod: &usize| self.is_candidate(pod) && only.is_none_or(|only| pods[pod].name == only) && is_free(pod);
        let best = (0..pods.len()).filter(is_allowed).min_by_key(|&pod| {
            let is_outdated = pods[pod].restart.is_some();
            (!self.layout.is_up(pod), !is_home(pod), self.shares_zone(shard, source, pod), is_outdated, self.load[pod])
        });
        best.ok_or(NoTarget::Ever).and_then(|pod| self.layout.is_up(pod).then_some(pod).ok_or(NoTarget::Yet))
    }

    pub fn assign(&mut self, shard: usize, source: &Copy, target: usize, purpose: Purpose) -> Move {
        if let Some(pod) = source.pod.filter(|_| !source.state.is_dead()) {
            self.load[pod] = self.load[pod].saturating_sub(1);
        }
        self.load[target] += 1;
        self.incoming.entry(shard).or_default().push(target);
        describe(self.layout, &self.layout.shards[shard], source, Some(target), purpose)
    }
}
