//! What the controller can see of the world.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use solrcloud_core::model::cloud_state::{CloudState, Drain, PodState};
use solrcloud_core::model::cluster_state::{ClusterState, Replica, ReplicaState, Shard, ShardState};
use solrcloud_core::model::layout::replacement_core;
use solrcloud_core::model::pod::Process;
use solrcloud_core::model::request::NoRoom;
use solrcloud_core::model::solr_view::{CoreFault, Elections, Health, Overseer};
use solrcloud_core::testing::{names, node, now};
use solrcloud_crd::Budget;

use crate::story::Story;
use crate::world::{Copy, Life, World};

fn core(copy: &Copy) -> String {
    copy.replaces.map_or_else(|| format!("core{}", copy.id), |source| replacement_core("docs", "", &source.to_string()))
}

/// Shards and replicas are named by their numbers.
pub fn cluster_state(world: &World) -> Arc<ClusterState> {
    let shard = |(index, shard): (usize, &crate::world::Shard)| {
        let replica = |copy: &Copy| Replica {
            name: copy.id.to_string(),
            core: core(copy),
            node: node(copy.pod),
            state: copy.state,
            kind: copy.kind,
            leader: shard.leader == Some(copy.id),
        };
        Shard {
            collection: "docs".into(),
            name: index.to_string(),
            state: if world.now < shard.restoring_until { ShardState::Construction } else { ShardState::Active },
            parent: None,
            replicas: shard.copies.iter().map(replica).collect(),
        }
    };
    Arc::new(ClusterState {
        live_nodes: (0..world.pods.len()).filter(|&pod| world.pods[pod].is_live()).map(node).collect(),
        shards: world.shards.iter().enumerate().map(shard).collect(),
    })
}

/// What `ElectionStore::read` finds.
pub fn elections(world: &World) -> Elections {
    let mut found = Elections::default();
    for shard in world.shards.iter().filter(|shard| shard.copies.iter().filter(|it| it.can_lead()).count() > 1) {
        for copy in shard.copies.iter().filter(|copy| copy.is_behind()) {
            found.behind.entry("docs".into()).or_default().insert(copy.id.to_string());
        }
        if let Some(deposed) = shard.deposed {
            found.deposed.entry("docs".into()).or_default().insert(deposed.to_string());
        }
    }
    found
}

pub fn time(second: u32) -> Timestamp {
    now() + SignedDuration::from_secs(second.into())
}

pub fn fleet(world: &World, story: &Story, cluster: Result<Arc<ClusterState>, String>) -> CloudState {
    let member = |(index, pod): (usize, &crate::world::Pod)| {
        let copies = || world.copies().filter(|copy| copy.pod == index);
        let process = match pod.life {
            Life::Terminating(_) => Process::Gone,
            Life::Starting(_) => Process::NeverRan,
            Life::Crashed(_) if pod.unnoticed == 0 => Process::Stopped,
            Life::Crashed(_) | Life::Running => Process::Running,
        };
        // As the real Solr does, it calls itself settled while cores are still opening.
        let health = if copies().any(|it| it.state == ReplicaState::Recovering || it.is_still_open) {
            Health::Loading
        } else {
            Health::Settled
        };
        PodState {
            process,
            ready: process == Process::Running && !pod.is_unready,
            has_never_been_ready: process == Process::NeverRan,
            is_cordoned: pod.is_cordoned,
            health: Some(if pod.is_callable() { health } else { Health::NotLive }),
            core_faults: copies()
                .filter(|it| !it.is_on_disk && pod.is_callable())
                .map(|it| (core(it), CoreFault::Absent))
                .collect(),
            data_persists: world.is_persistent,
            restart: (pod.is_outdated && process != Process::Gone).then(String::new),
            leaving_since: pod.leaving_since.map(time),
            ready_since: pod.running_since.map(time),
            drain: pod.is_evicted.then_some(Drain::Evict { to: None, no_room: NoRoom::Refuse }),
            ..PodState::running(names().part(index), if pod.is_misnamed { "misnamed".into() } else { node(index) })
        }
    };
    let mut fleet = CloudState::new(world.pods.iter().enumerate().map(member).collect(), cluster);
    (fleet.names, fleet.now) = (names(), time(world.now));
    fleet.overseer = world.overseer.map_or(Overseer::Absent, |pod| Overseer::On(node(pod)));
    (fleet.policy.pods, fleet.policy.copies) = (Budget::Count(story.pod_budget), Budget::Count(story.shard_budget));
    (fleet.policy.single_copy, fleet.scaling.size, fleet.scaling.target) =
        (story.single_copy, world.size, story.target);
    fleet
}
