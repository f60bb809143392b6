//! What ends a pass early.

use crate::runtime::connect::describe;

#[derive(Debug, thiserror::Error)]
pub enum PassError {
    #[error("{}", describe(.0))]
    Api(#[from] kube::Error),
    #[error("an object cannot be read: {0}")]
    Object(#[from] serde_json::Error),
    #[error("the controller has a bug, and its log has the details")]
    Panic,
    #[error("deciding failed: {0}")]
    Decide(#[from] tokio::task::JoinError),
}
