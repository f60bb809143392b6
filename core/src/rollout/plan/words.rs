//! Why a rule holds a pod back.

use bytesize::ByteSize;

use super::rule::Rule;
use crate::cloud::cloud_state::PodState;
use crate::cloud::layout::{Layout, PlacedReplica, ReplicaHealth, ShardView};
use crate::cloud::names::{DATA_DIR, Names};
use crate::diagnosis::finding::{Finding, Subject};
use crate::finding;
use crate::solr_state::cluster_state::Shard;
use crate::support::text::{count, sentence, shell_word, some_of};

/// What a rule has found.
pub(crate) enum Obstacle<'a> {
    UnknownReplicas,
    DeletedClaim(&'a str),
    UnreadableState(&'a str),
    UnknownNode(&'a PodState),
    NotLive,
    Recovering,
    OverseerUnknown(&'a str),
    OverseerRestarts,
    /// With the pod that must be live first, if that is what it waits for.
    IsOverseer(Option<&'a str>),
    PodBudget {
        limit: usize,
        down: Vec<&'a str>,
    },
    EphemeralOnlyReplica(&'a Shard),
    EphemeralNeedsPeer(&'a Shard, Peer<'a>),
    Moving(&'a Shard),
    SingleReplicaCannotMove(&'a Shard),
    SingleReplicaBlocks(&'a Shard),
    /// With the shard's size.
    NoRoomForCopy(&'a Shard, Option<u64>),
    ShardBusy(&'a Shard),
    ReadOnly(&'a Shard),
    NoLeader(&'a Shard),
    RecoverySource(&'a Shard, Peer<'a>),
    LastLeader(&'a Shard, Peer<'a>),
    ShardBudget {
        shard: &'a Shard,
        limit: usize,
        peer: Peer<'a>,
    },
}

/// The shard's other replica that the rule is about.
pub(crate) enum Peer<'a> {
    /// Its pod restarts first.
    GoesFirst(&'a str),
    Behind(&'a str),
    Unhealthy(&'a str, ReplicaHealth),
    /// With the sentences from [`dead_replica`].
    Dead(String),
    None,
}

impl Obstacle<'_> {
    pub fn sentence(self, names: &Names) -> String {
        let consent = || format!("To accept the loss, run `{} --lose-data`.", names.command("rollout consent"));
        let waive = |rule: Rule| format!("`{} {rule}`", names.command("rollout waive"));
        match self {
            Self::UnknownReplicas => {
                format!("A restart deletes this pod's data, and its replicas are unknown. {}", consent())
            }
            Self::DeletedClaim(claim) => {
                format!("Its claim {claim} is being deleted, so a restart would lose its data.")
            }
            Self::UnreadableState(error) => unreadable_state(error),
            Self::UnknownNode(pod) => format!("{} runs, but Solr has no live node called {}.", pod.name, pod.node),
            Self::NotLive => format!(
                "This pod is not healthy in Solr, but it may still answer requests. Other pods or replicas are down too, so \
                 a restart could take a shard offline. Fix those first. To restart it anyway, run {}.",
                waive(Rule::NotLive)
            ),
            Self::Recovering => "Its replicas are recovering, so other pods restart first.".into(),
            Self::OverseerUnknown(error) => format!(
                "The overseer cannot be found: {} If this lasts, delete the pod whose log has errors from LeaderElector.",
                sentence(error)
            ),
            Self::OverseerRestarts => "It waits for the overseer, which restarts alone.".into(),
            Self::IsOverseer(None) => "It is the overseer, so it restarts after all other pods.".into(),
            Self::IsOverseer(Some(other)) => format!("It is the overseer, so it waits until {other} is live."),
            Self::PodBudget { limit, down } => {
                format!("It waits for {}, because only {} may be down at a time.", some_of(down), count(limit, "pod"))
            }
            Self::EphemeralOnlyReplica(shard) => format!(
                "Its storage is ephemeral, and it has the only replica of {shard}. No other pod can take that replica. \
                 Add a pod, and the replica moves there by itself. {}",
                consent()
            ),
            Self::Moving(shard) => format!("A replica of {shard} is moving to or from this pod."),
            Self::SingleReplicaCannotMove(shard) => {
                format!("Only this pod can lead {shard}, and no other pod can take its replica. Add a pod.")
            }
            Self::NoRoomForCopy(shard, bytes) => format!(
                "Only this pod can lead {shard}, and no other pod is up and has room for a temporary copy{}. Add a pod, or \
                 raise the storage request in spec.dataStorage. To take the shard offline for the restart, run {}.",
                bytes.map(|bytes| format!(" of {}", ByteSize(bytes))).unwrap_or_default(),
                waive(Rule::SingleCopy)
            ),
            Self::SingleReplicaBlocks(shard) => format!(
                "Only this pod can lead {shard}, and singleCopyShards is Block. Add a replica, or run {}.",
                waive(Rule::SingleCopy)
            ),
            Self::ShardBusy(shard) => format!("{shard} is being created, split or restored."),
            Self::ReadOnly(shard) => {
                format!("{} To restart anyway, run {}.", read_only(&shard.collection), waive(Rule::ShardBusy))
            }
            Self::NoLeader(shard) => format!("{shard} has no leader."),
            Self::EphemeralNeedsPeer(shard, Peer::GoesFirst(other))
            | Self::LastLeader(shard, Peer::GoesFirst(other))
            | Self::RecoverySource(shard, Peer::GoesFirst(other))
            | Self::ShardBudget { shard, peer: Peer::GoesFirst(other), .. } => {
                format!("It waits until {other} has recovered, because both hold {shard}.")
            }
            Self::EphemeralNeedsPeer(shard, peer) => peer.after(format!("A restart deletes its replica of {shard}.")),
            Self::RecoverySource(shard, peer) => peer.after(format!("It waits, because it is the leader of {shard}.")),
            Self::LastLeader(shard, peer) => {
                peer.after(format!("It has the last active replica of {shard} that can lead."))
            }
            Self::ShardBudget { shard, limit, peer } => {
                peer.after(format!("Only {} of {shard} may be down at a time.", count(limit, "replica")))
            }
        }
    }
}

impl Peer<'_> {
    fn after(self, first: String) -> String {
        match self {
            Self::GoesFirst(pod) => format!("{first} {pod} restarts first."),
            Self::Behind(pod) => format!("{first} The replica on {pod} is active, but must recover missed writes."),
            Self::Unhealthy(pod, health) => format!("{first} The replica on {pod} is {}.", health.describe()),
            Self::Dead(sentences) => format!("{first} {sentences}"),
            Self::None => first,
        }
    }
}

/// Says that no pod gave Solr's cluster state.
pub fn unreadable_state(error: &str) -> String {
    format!("Solr's state cannot be read: {}", sentence(error))
}

pub(crate) fn leader_is_the_source(layout: &Layout, view: &ShardView, leader: &PlacedReplica) -> String {
    format!(
        "{} leads {}, and a replica is rebuilt from the leader. To give the shard another leader, run `{} --pod {}`.",
        leader.replica.core,
        view.shard,
        layout.cloud().names.command("rollout restart"),
        layout.place_of(leader)
    )
}

/// Names a dead replica, and what brings it back.
pub fn dead_replica(layout: &Layout, view: &ShardView, dead: &PlacedReplica) -> Finding {
    let (cloud, names) = (layout.cloud(), &layout.cloud().names);
    let ordinal = dead.pod.or(names.ordinal_of_node(&dead.replica.node));
    let says = cloud.load_errors.get(&dead.replica.core).map(|error| format!("Solr says: {} ", sentence(error)));
    let node = if ordinal.is_some() { String::new() } else { format!(" --node {}", shell_word(&dead.replica.node)) };
    let has_source = !cloud.is_live || view.replicas().iter().any(|other| other.can_lead() && !other.state.is_dead());
    let cure = match ordinal {
        _ if has_source => "A new replica can be copied from the leader.".into(),
        Some(pod) if pod >= cloud.pods.len() => format!(
            "A scale-down has removed its pod. To get it back, run `kubectl scale solr {} -n {} --replicas {}`.",
            names.cloud,
            names.namespace,
            pod + 1
        ),
        // Solr names no error if it finds no core.properties, though the index may be whole.
        _ if dead.state == ReplicaHealth::Lost && says.is_none() => format!(
            "Solr names no error, so check that {DATA_DIR}/{} on that pod has its core.properties and its data folder. No other \
             replica can give it the data. Put the files back and restart the pod, or restore a backup.",
            dead.replica.core
        ),
        _ => "No other replica has its data. Fix the cause and restart its pod, or restore a backup.".into(),
    };
    // A pod that owes no restart while others do has had the change already.
    let change = cloud.pods.iter().find_map(|pod| pod.restart.as_ref());
    let undo = change.filter(|_| dead.pod.is_some_and(|pod| cloud.pods[pod].restart.is_none())).map(|change| {
        format!(
            "Its pod has already restarted in this rollout ({change}). If a change of the spec is the cause, run `{}`. ",
            names.command("rollout undo")
        )
    });
    let state = if dead.state == ReplicaHealth::Down { ReplicaHealth::Vanished } else { dead.state };
    let (name, place, more) =
        (&dead.replica.name, layout.place_of(dead), says.unwrap_or_default() + &undo.unwrap_or_default());
    finding!(DeadReplica, "Replica {name} of {} ({place}) is {}. {more}{cure}", view.shard, state.describe())
        .about(Subject::Replica, &dead.replica.core)
        .run(has_source.then(|| format!("{}{node}", names.command("repair"))))
}

/// Says why a read-only collection stops restarts and moves, and how to change that.
pub fn read_only(collection: &str) -> String {
    format!(
        "The collection {collection} is read-only, so a replica cannot copy its index. If a restore or a reindex is \
         running, wait for it. Otherwise call Solr's MODIFYCOLLECTION with readOnly=false."
    )
}

/// Says that a pod's data volume is full, and how to make room.
pub fn full_disk(pod: &str, free: u64) -> Finding {
    let cure = "Raise the storage request in spec.dataStorage, or delete data that you do not need.";
    finding!(DiskFull, "The disk of {pod} is full: {} KiB are free, so its replicas cannot recover. {cure}", free >> 10)
        .about(Subject::Pod, pod)
}

pub(crate) fn failed_to_start(pod: &str, names: &Names) -> String {
    format!("Solr has failed to start. To see why, run `kubectl solr logs {pod} -n {} --level ERROR`.", names.namespace)
}

/// Says why a StatefulSet cannot create a pod.
pub(crate) fn not_created(error: &str) -> String {
    let advice = match error {
        _ if error.contains("security context constraint") => " On OpenShift, set spec.podUser to Assigned.",
        _ if error.contains("exceeded quota") => " Raise the quota. Kubernetes then tries again within 17 minutes.",
        _ => "",
    };
    format!("It cannot be created: {}{advice}", sentence(error))
}

/// What growing from one ZooKeeper member costs.
pub(crate) const GROWTH_OUTAGE: &str = "With fewer than 3 members, ZooKeeper is down during a restart. That happens twice, and Solr takes no writes meanwhile.";
