//! What people ask of the controller: a JSON list in an annotation, so that GitOps sees no drift in the spec.

use jiff::Timestamp;
use kube::ResourceExt;
use serde::{Deserialize, Serialize};

use crate::fleet::NoRoom;
use crate::names;
use crate::snapshot::Snapshot;
use crate::text::excerpt;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    /// Each id is taken up once.
    pub id: String,
    #[serde(flatten)]
    pub ask: Ask,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "ask", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Ask {
    Restart {
        /// Every pod, if empty.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pods: Vec<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        at: Option<Timestamp>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        waive: Option<String>,
    },
    CancelRestart,
    /// Holds for as long as it is listed and the pod has this UID.
    Evict {
        pod: String,
        uid: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        to: Option<String>,
        #[serde(default)]
        no_room: NoRoom,
    },
    Rebalance,
    Repair {
        nodes: Vec<String>,
    },
    Waive {
        rule: String,
    },
    LoseData,
    /// Holds for as long as it is listed and the spec names this ZooKeeper.
    UseZookeeper {
        connection: String,
    },
}

impl Request {
    /// The time of a restart that is still to come.
    pub fn waits_until(&self, now: Timestamp) -> Option<Timestamp> {
        match self.ask {
            Ask::Restart { at, .. } => at.filter(|at| *at > now),
            _ => None,
        }
    }
}

pub fn parse(annotation: &str) -> Result<Vec<Request>, String> {
    serde_json::from_str(annotation).map_err(|error| {
        format!("the annotation {} cannot be read ({}); remove it", names::REQUESTS, excerpt(&error.to_string()))
    })
}

pub fn all(snapshot: &Snapshot) -> Result<Vec<Request>, String> {
    snapshot.cloud.annotations().get(names::REQUESTS).map_or(Ok(Vec::new()), |annotation| parse(annotation))
}

/// Whether the stored status answers the spec and every request that is due.
pub fn are_all_seen(snapshot: &Snapshot) -> bool {
    let status = snapshot.status();
    let is_seen = |request: &Request| {
        status.handled_requests.contains(&request.id) || request.waits_until(snapshot.now).is_some()
    };
    // A request that cannot be taken up is answered by the condition that says so.
    let is_refused = status
        .holding("Stalled")
        .is_some_and(|stalled| matches!(stalled.reason.as_str(), "InvalidRequest" | "ApacheOperatorRunning"));
    status.observed_generation == snapshot.cloud.metadata.generation
        && (is_refused || all(snapshot).is_ok_and(|all| all.iter().all(is_seen)))
}

/// The requests that still matter, which a writer keeps when it adds its own.
pub fn outstanding(snapshot: &Snapshot) -> Result<Vec<Request>, String> {
    let mut requests = all(snapshot)?;
    requests.retain(|request| match &request.ask {
        Ask::Evict { uid, .. } => snapshot.objects.pods.iter().any(|pod| pod.metadata.uid.as_ref() == Some(uid)),
        Ask::UseZookeeper { connection } => crate::zookeeper::connection(snapshot).host() == *connection,
        _ => !snapshot.status().handled_requests.contains(&request.id),
    });
    Ok(requests)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Clusters hold annotations in this form, so it must stay readable.
    const STORED: &str = r#"[{"id":"a","ask":"restart","pods":["p"],"at":"2027-01-01T02:00:00Z"},
        {"id":"b","ask":"evict","pod":"p","uid":"u","noRoom":"stack"},{"id":"c","ask":"lose-data"}]"#;

    #[test]
    fn the_stored_form_is_read_and_written_back() {
        let requests = parse(STORED).unwrap();
        assert_eq!(requests[1].ask, Ask::Evict { pod: "p".into(), uid: "u".into(), to: None, no_room: NoRoom::Stack });
        assert_eq!(serde_json::to_string(&requests).unwrap(), STORED.replace("\n        ", ""));
    }

    #[test]
    fn a_damaged_annotation_round_trips_or_is_named() {
        let mut rng = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            match parse(&crate::testing::damaged(STORED, &mut rng)) {
                Ok(requests) => assert_eq!(parse(&serde_json::to_string(&requests).unwrap()), Ok(requests)),
                Err(message) => assert!(message.contains(names::REQUESTS)),
            }
        }
    }
}
