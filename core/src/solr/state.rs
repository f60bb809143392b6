//! Solr's cluster state, reduced to what decisions need.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterState {
    pub live_nodes: BTreeSet<String>,
    /// Sorted by collection, then by name.
    pub shards: Vec<Shard>,
    /// By collection, for those that differ from the default.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, CollectionSettings>,
}

/// What is set on a whole collection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CollectionSettings {
    /// Each replica's state has a znode of its own.
    pub per_replica_state: bool,
    /// The replicas that have Solr's `preferredLeader` property.
    pub preferred_leaders: BTreeSet<String>,
}

impl ClusterState {
    pub fn collections(&self) -> impl Iterator<Item = &str> {
        self.shards.chunk_by(|a, b| a.collection == b.collection).map(|shards| shards[0].collection.as_str())
    }

    pub fn replicas(&self) -> impl Iterator<Item = &Replica> {
        self.shards.iter().flat_map(|shard| &shard.replicas)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shard {
    pub collection: String,
    pub name: String,
    pub state: ShardState,
    /// The shard that this one is being split from.
    pub parent: Option<String>,
    pub replicas: Vec<Replica>,
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.collection, self.name)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Replica {
    /// Its key in the shard, such as `core_node7`.
    pub name: String,
    pub core: String,
    pub node: String,
    pub state: ReplicaState,
    #[serde(rename = "type")]
    pub kind: ReplicaType,
    pub leader: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ShardState {
    #[default]
    Active,
    Inactive,
    Construction,
    Recovery,
    RecoveryFailed,
    #[serde(other)]
    Unknown,
}

impl ShardState {
    /// What a split leaves behind, finished or failed. It serves nothing.
    pub fn is_retired(self) -> bool {
        matches!(self, Self::Inactive | Self::RecoveryFailed)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReplicaState {
    Active,
    Down,
    Recovering,
    RecoveryFailed,
    #[default]
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum ReplicaType {
    #[default]
    #[serde(alias = "nrt")]
    Nrt,
    #[serde(alias = "tlog")]
    Tlog,
    #[serde(alias = "pull")]
    Pull,
}

impl ReplicaType {
    pub fn can_lead(self) -> bool {
        self != Self::Pull
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Nrt => "NRT",
            Self::Tlog => "TLOG",
            Self::Pull => "PULL",
        }
    }
}
