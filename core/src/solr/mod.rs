//! What Solr says about itself, and the client that asks.

mod client;
mod doubts;
mod elections;
mod read;
mod reply;
mod state;
mod tls;

pub use client::{Access, Credentials, Dial, Endpoint, Io, SolrClient, SolrError};
pub use doubts::Doubts;
pub use elections::{ElectionStore, Elections, QueueEntry};
pub use read::{CoreFault, Depth, Health, Overseer, SolrView, read};
pub use reply::{ReplyError, parse_cluster_status};
pub use state::{ClusterState, CollectionSettings, Replica, ReplicaState, ReplicaType, Shard, ShardState};
pub use tls::Trust;
