//! Everything that the pods' logs show, and how far they bear out a trial search that has failed.

use jiff::Timestamp;
use solrcloud_core::cloud::own_collections::is_named_in;
use solrcloud_core::diagnosis::clients::Tried;
use solrcloud_core::diagnosis::finding::Finding;

use super::changes::is_recent;
use super::evidence::requests::{circuit_breaker, has_served, missing_permission, slow_requests};
use super::evidence::root::system_fault;
use super::evidence::solr::{errors_since, frequent_warning, unreachable_zookeeper};
use super::log::Entry;
use crate::cloud_view::CloudView;

pub fn findings(
    mut entries: Vec<(String, Entry)>,
    last_change: Option<Timestamp>,
    cloud_view: &CloudView,
) -> Vec<Finding> {
    // An upload or a restore reports what fails in its own collection, and no client meets that.
    entries.retain(|(_, entry)| !is_named_in(&entry.lines[0]));
    let (snapshot, is_degraded) = (&cloud_view.snapshot, cloud_view.degradation().is_some());
    let is_ailing = cloud_view.stall().is_some() || (is_degraded && cloud_view.holding("Progressing").is_none());
    // A fault of the system also ends Solr's sessions with ZooKeeper.
    let root = system_fault(&entries, snapshot).or_else(|| unreachable_zookeeper(&entries, snapshot));
    let others =
        [circuit_breaker, missing_permission, slow_requests, frequent_warning].map(|find| find(&entries, snapshot));
    root.into_iter()
        .chain(errors_since(last_change, &entries, is_ailing, snapshot))
        .chain(others.into_iter().flatten())
        .collect()
}

/// A config may have no `/select`, or need parameters that the trial lacks. Then the clients' own searches decide.
pub fn failed_search(
    collection: &str,
    tried: &Tried,
    entries: &[(String, Entry)],
    last_change: Option<Timestamp>,
    now: Timestamp,
) -> Option<Finding> {
    let has_changed = last_change.is_some_and(|time| is_recent(time, now));
    let counts = match tried.refusal.as_ref()?.0 {
        429 | 500.. => true,
        _ if has_served(entries, collection, last_change) => false,
        404 => has_changed,
        _ => has_changed || entries.iter().any(|(_, entry)| entry.request().is_some()),
    };
    tried.failure(collection).filter(|_| counts)
}
