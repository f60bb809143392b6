//! Reads a cloud that the Apache operator runs. Its status has no conditions, so they are worked out here.

use k8s_openapi::api::apps::v1::StatefulSet;
use kube::ResourceExt;
use serde_json::Value;

use crate::json::{items, text};
use crate::layout::Layout;
use crate::names::{self, apache};
use crate::snapshot::{Snapshot, update_revision};
use crate::text::{count, excerpt};

/// The operation that holds the operator's lock, or waits to take it again.
pub fn operation(set: &StatefulSet) -> Option<String> {
    let read = |key| {
        let annotation = set.annotations().get(key).filter(|annotation| !annotation.trim().is_empty())?;
        Some(serde_json::from_str::<Value>(annotation).unwrap_or_default())
    };
    let name = |entry: &Value| excerpt(entry["operation"].as_str().unwrap_or("an unreadable operation"));
    let running = read(apache::LOCK).map(|lock| {
        format!("the Apache operator is running {}, since {}", name(&lock), excerpt(text(&lock["lastStartTime"])))
    });
    running.or_else(|| {
        Some(format!("the Apache operator will retry {}", name(items(&read(apache::RETRY_QUEUE)?).first()?)))
    })
}

/// What is left before the cloud is as its spec says, with every replica recovered.
pub fn unfinished(snapshot: &Snapshot, layout: &Layout) -> Option<String> {
    let (spec, pods) = (snapshot.spec(), snapshot.solr_pods());
    let Some(set) = snapshot.stateful_set() else { return Some("waiting for the StatefulSet".into()) };
    if let Some(operation) = operation(set) {
        return Some(operation);
    }
    // That operator does not say which generation it has seen. A restart and an upgrade can be told from the template.
    let annotations = set.spec.as_ref().and_then(|spec| spec.template.metadata.as_ref()?.annotations.as_ref());
    let mut wanted = spec.custom_solr_kube_options.pod_options.annotations.iter();
    let has_annotations = wanted.all(|(key, value)| annotations.and_then(|has| has.get(key)) == Some(value));
    let image = snapshot.next_pod().and_then(crate::pod::solr_container).and_then(|solr| solr.image.as_deref());
    let revision =
        update_revision(set).filter(|_| has_annotations && image.map(crate::pod::tag) == Some(spec.solr_version()));
    let outdated = pods.values().filter(|pod| pod.labels().get(names::REVISION_LABEL) != revision).count();
    let down = (0..layout.live.len()).filter(|&pod| !layout.is_whole(pod)).count();
    match &layout.fleet.cluster {
        _ if revision.is_none() => Some("waiting for the Apache operator to take up the spec".into()),
        _ if outdated > 0 => Some(format!("{} outdated", count(outdated, "pod"))),
        _ if pods.len() != spec.pod_count() => {
            Some(format!("going from {} to {}", count(pods.len(), "pod"), spec.pod_count()))
        }
        Err(error) if !pods.is_empty() => Some(format!("Solr's state cannot be read: {error}")),
        _ => (down > 0).then(|| format!("waiting for {} to recover", count(down, "pod"))),
    }
}
