//! Which requests the controller has accepted, and which still matter.

use crate::model::request::{Ask, Request};
use crate::model::snapshot::Snapshot;
use crate::model::stall::StallReason;
use crate::model::zookeeper;

/// Whether the stored status answers the spec and every request that is due.
pub fn are_all_seen(snapshot: &Snapshot) -> bool {
    let status = snapshot.status();
    let is_seen = |request: &Request| {
        status.handled_requests.contains(&request.id) || request.waits_until(snapshot.now).is_some()
    };
    // A request that cannot be accepted is answered by the condition that says so.
    let is_refused = status.holding("Stalled").is_some_and(|stalled| {
        matches!(StallReason::of(stalled), Some(StallReason::InvalidRequest | StallReason::ApacheOperatorRunning))
    });
    status.observed_generation == snapshot.cloud.metadata.generation
        && (is_refused || snapshot.requests().is_ok_and(|all| all.iter().all(is_seen)))
}

/// The requests that still matter, which a writer keeps when it adds its own.
pub fn outstanding(snapshot: &Snapshot) -> Result<Vec<Request>, String> {
    let mut requests = snapshot.requests()?;
    requests.retain(|request| match &request.ask {
        Ask::Evict { uid, .. } => snapshot.objects.pods.iter().any(|pod| pod.metadata.uid.as_ref() == Some(uid)),
        Ask::UseZookeeper { connection } => zookeeper::connection(snapshot).host() == *connection,
        _ => !snapshot.status().handled_requests.contains(&request.id),
    });
    Ok(requests)
}
