//! Which requests the controller has accepted, and which still matter.

use serde_json::Value;

use crate::model::request::{Ask, Request};
use crate::model::snapshot::Snapshot;
use crate::model::stall::StallReason;
use crate::model::zookeeper;

/// Whether the stored status answers the spec and every request that is due.
pub fn are_all_seen(snapshot: &Snapshot) -> bool {
    let status = snapshot.status();
    let is_seen = |request: &Request| is_answered(snapshot, &request.id) || request.waits_until(snapshot.now).is_some();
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
        _ => !is_answered(snapshot, &request.id),
    });
    Ok(requests)
}

fn is_answered(snapshot: &Snapshot, id: &String) -> bool {
    snapshot.status().handled_requests.contains(id) || snapshot.status().refused_requests.contains_key(id)
}

/// The entries of a newer plugin that a writer must keep, because the controller has not refused them.
pub fn unknown_to_keep(snapshot: &Snapshot) -> Vec<Value> {
    let unknown = snapshot.unknown_requests().into_iter();
    unknown.filter(|it| !snapshot.status().refused_requests.contains_key(&it.id)).map(|it| it.entry).collect()
}
