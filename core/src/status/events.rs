//! The Events that mark a change of status.

use solrcloud_crd::SolrCloudStatus;

use crate::diagnosis::code::Code;
use crate::diagnosis::notices::refused_request;
use crate::operation::action::Event;
use crate::support::text::{sentence, some_of};

/// The reason of the Event that stands in for a stall which cannot be stored.
pub const STATUS_REFUSED: &str = "StatusRefused";

/// Says that the API server has refused the status, with this error.
pub fn refused(error: &str) -> Event {
    let found = crate::finding!(
        ObjectRefused,
        "The API server refuses the SolrCloud's status, so the controller cannot work: {}",
        sentence(error)
    );
    Event { reason: STATUS_REFUSED.into(), ..Event::of(&found) }
}

/// The Events for the differences between two statuses.
pub fn events(earlier: &SolrCloudStatus, status: &SolrCloudStatus) -> Vec<Event> {
    let mut events = Vec::new();
    for new in &status.conditions {
        let old = earlier.condition(&new.type_);
        let (holds, is_same) =
            (new.status == "True", old.is_some_and(|old| old.status == new.status && old.reason == new.reason));
        let (is_news, is_warning) = match new.type_.as_str() {
            "Ready" | "Progressing" => (holds, false),
            "Available" => (old.is_some() && (holds || new.reason != "NoPodRunning"), !holds),
            "Degraded" => (holds && Code::of(new) == Some(Code::DeadReplica), true),
            _ => (holds, true),
        };
        if is_news && !is_same {
            let note =
                if new.message.is_empty() { format!("{} is {}", new.type_, new.status) } else { new.message.clone() };
            events.push(Event { reason: new.reason.clone(), note, is_warning });
        }
    }
    let refused = status.refused_requests.iter().filter(|(id, _)| !earlier.refused_requests.contains_key(*id));
    events.extend(refused.map(|(id, why)| Event::of(&refused_request(id, why))));
    let verdict = |node: &solrcloud_crd::SolrNodeStatus| {
        (node.rotation.clone().unwrap_or_default(), node.reason.clone().unwrap_or_default())
    };
    let mut changed: std::collections::BTreeMap<_, Vec<_>> = std::collections::BTreeMap::new();
    for node in status.solr_nodes.iter().filter(|node| verdict(node).0 != "Skipped") {
        if !earlier.solr_nodes.iter().any(|old| old.name == node.name && verdict(old) == verdict(node)) {
            changed.entry(verdict(node)).or_default().push(&node.name);
        }
    }
    events.extend(changed.into_iter().map(|((mode, reason), pods)| {
        Event::normal(&format!("Rotation{mode}"), format!("{}: {reason}", some_of(pods)))
    }));
    events
}
