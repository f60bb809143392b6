//! One cloud as a pass sees it: its objects, its pods, and where its replicas are.

pub mod apache;
pub(crate) mod assessment;
pub mod cloud_state;
pub(crate) mod crash;
pub mod endpoints;
pub mod layout;
pub mod names;
pub mod own_collections;
pub mod pod;
pub mod pod_start;
pub mod pod_stop;
pub mod reads;
pub mod report;
pub mod shard_health;
pub(crate) mod sizes;
pub mod snapshot;
