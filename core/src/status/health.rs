//! How well the shards are served. Solr's own `health` field lags a crash, so it is not used.

use serde::Serialize;

use crate::layout::{CopyState, Layout, ShardView};
use crate::plan::dead_replica;
use crate::text::{count, some_of};

/// From the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum ShardHealth {
    Healthy,
    Degraded,
    /// It can be searched, but has no leader to write to.
    ReadOnly,
    Offline,
}

impl ShardHealth {
    pub fn of(view: &ShardView) -> Self {
        // A copy that is being moved in is a spare, and its recovery degrades nothing.
        let is_spare = |index| view.moves.iter().any(|(_, copy)| *copy == index);
        let lacks_a_copy =
            view.copies.iter().enumerate().any(|(index, copy)| copy.state != CopyState::Serving && !is_spare(index));
        match () {
            () if !view.has(CopyState::Serving) => Self::Offline,
            () if !view.has_leader() => Self::ReadOnly,
            () if lacks_a_copy => Self::Degraded,
            () => Self::Healthy,
        }
    }

    pub fn describe(self) -> &'static str {
        match self {
            Self::Healthy => "healthy",
            Self::Degraded => "degraded",
            Self::ReadOnly => "no leader",
            Self::Offline => "OFFLINE",
        }
    }
}

pub fn dark_shards<'a>(layout: &'a Layout) -> impl Iterator<Item = &'a ShardView<'a>> {
    layout.searched().filter(|view| !view.has(CopyState::Serving))
}

/// The worst that is wrong with the shards or pods, as a condition's reason and message.
pub fn degradation(layout: &Layout) -> Option<(&'static str, String)> {
    let dead = layout.searched().find_map(|view| {
        let copy = view.copies.iter().find(|copy| copy.state.is_dead() && !copy.is_moving)?;
        Some(dead_replica(layout, view, copy))
    });
    let shards = |worst: ShardHealth, reason, what: &str| {
        let names: Vec<_> = layout
            .searched()
            .filter(|view| ShardHealth::of(view) >= worst)
            .map(|view| view.shard.to_string())
            .collect();
        (!names.is_empty()).then(|| (reason, format!("{} {what}: {}", count(names.len(), "shard"), some_of(&names))))
    };
    let pods = &layout.fleet.pods;
    let down: Vec<_> = (0..pods.len()).filter(|&pod| !layout.is_up(pod)).map(|pod| &pods[pod].name).collect();
    dead.map(|message| ("DeadReplica", message))
        .or_else(|| shards(ShardHealth::ReadOnly, "ShardHasNoLeader", "without a leader"))
        .or_else(|| shards(ShardHealth::Degraded, "ReplicasNotActive", "short of a copy"))
        .or_else(|| {
            (!down.is_empty())
                .then(|| ("PodsUnavailable", format!("{} not up: {}", count(down.len(), "pod"), some_of(down))))
        })
}
