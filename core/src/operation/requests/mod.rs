//! Which requests the controller has accepted, and which still matter.

use serde_json::Value;

use self::words::Refusal;
use super::request::{Ask, Request};
use crate::cloud::snapshot::Snapshot;
use crate::diagnosis::code::Code;

/// Whether the stored status answers the spec and every request that is due.
pub fn are_all_seen(snapshot: &Snapshot) -> bool {
    let status = snapshot.status();
    let is_seen = |request: &Request| is_answered(snapshot, &request.id) || request.waits_until(snapshot.now).is_some();
    // A request that cannot be accepted is answered by the condition that says so.
    let is_refused = status
        .holding("Stalled")
        .is_some_and(|stalled| matches!(Code::of(stalled), Some(Code::InvalidRequest | Code::ApacheOperatorRunning)));
    status.observed_generation == snapshot.cloud.metadata.generation
        && (is_refused || snapshot.requests().is_ok_and(|all| all.iter().all(is_seen)))
}

/// The requests that still matter, which a writer keeps when it adds its own.
pub fn outstanding(snapshot: &Snapshot) -> Result<Vec<Request>, String> {
    let mut requests = snapshot.requests()?;
    requests.retain(|request| match &request.ask {
        Ask::Evict { uid, .. } => snapshot.objects.pods.iter().any(|pod| pod.metadata.uid.as_ref() == Some(uid)),
        _ => !is_answered(snapshot, &request.id),
    });
    Ok(requests)
}

/// Why a request that has not been answered yet must not count.
pub(crate) fn refusal(snapshot: &Snapshot, request: &Request) -> Option<Refusal> {
    let now = snapshot.subject();
    match (&request.ask, &request.subject) {
        // It names one pod by its UID, and that pod may have outlived its SolrCloud.
        (Ask::Evict { .. }, _) => None,
        (Ask::Restore { uid, .. }, _) if *uid != now.uid => Some(Refusal::AnotherObject),
        (_, Some(then)) if then.uid != now.uid => Some(Refusal::AnotherObject),
        (ask, Some(then)) => (ask.is_for_one_spec() && *then != now).then_some(Refusal::AnotherSpec),
        (Ask::Restore { .. }, None) => None,
        (ask, None) => (snapshot.is_first_sight() && !ask.is_safe_to_repeat()).then_some(Refusal::CameWithTheObject),
    }
}

fn is_answered(snapshot: &Snapshot, id: &String) -> bool {
    snapshot.status().handled_requests.contains(id) || snapshot.status().refused_requests.contains_key(id)
}

/// The entries of a newer plugin that a writer must keep, because the controller has not refused them.
pub fn unknown_to_keep(snapshot: &Snapshot) -> Vec<Value> {
    let unknown = snapshot.unknown_requests().into_iter();
    unknown.filter(|it| !snapshot.status().refused_requests.contains_key(&it.id)).map(|it| it.entry).collect()
}

#[cfg(test)]
mod tests;
pub(crate) mod words;
