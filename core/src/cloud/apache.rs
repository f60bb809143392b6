//! Reads a cloud that the Apache operator runs. Its status has no conditions, so they are worked out here.

use k8s_openapi::api::apps::v1::StatefulSet;
use kube::ResourceExt;
use serde_json::Value;
use solrcloud_crd::{SolrCloudSpec, given};

use super::layout::Layout;
use super::names::{self, apache};
use super::pod::{self, Identity};
use super::snapshot::{Snapshot, update_revision};
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::support::json::{items, text};
use crate::support::text::{count, excerpt};

/// Says that the Apache operator holds its lease in this namespace, if it does.
pub fn conflict(namespace: Option<String>) -> Option<Finding> {
    let wait = "This controller does nothing until that operator stops.";
    Some(finding!(ApacheOperatorRunning, "The Apache Solr Operator is running in namespace {}. {wait}", namespace?))
}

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

/// That operator does not say which generation it has seen. The usual edits can be told from the template.
pub fn unapplied(spec: &SolrCloudSpec, set: &StatefulSet) -> Option<&'static str> {
    let (template, options) = (&set.spec.as_ref()?.template, &spec.custom_solr_kube_options.pod_options);
    let pod = Identity { spec: template.spec.as_ref()?, name: "", namespace: "", address: "" };
    let annotations = template.metadata.as_ref().and_then(|metadata| metadata.annotations.as_ref());
    let lacks = |(key, value)| annotations.and_then(|has| has.get(key)) != Some(value);
    let image = pod::solr_container(pod.spec).and_then(|solr| solr.image.as_deref());
    let differs = |variable: &str, wanted: &Option<String>| {
        let is_overridden = options.env_vars.iter().any(|own| own.name == variable);
        let has = pod.env(variable).filter(|_| !is_overridden);
        has.zip(given(wanted)).is_some_and(|(has, wanted)| has.trim() != wanted.trim())
    };
    let edits = [
        ("solrImage", image.map(|it| version(pod::tag(it))) != Some(version(spec.solr_version()))),
        ("podOptions.annotations", options.annotations.iter().any(lacks)),
        ("solrJavaMem", differs("SOLR_JAVA_MEM", &spec.solr_java_mem)),
        ("solrLogLevel", differs("SOLR_LOG_LEVEL", &spec.solr_log_level)),
    ];
    edits.into_iter().find(|(_, is_unapplied)| *is_unapplied).map(|(field, _)| field)
}

/// An admission policy may have pinned the tag to a digest.
fn version(tag: &str) -> &str {
    tag.split('@').next().unwrap_or(tag)
}

/// What is left before the cloud is as its spec says, with every replica recovered.
pub fn unfinished(snapshot: &Snapshot, layout: &Layout) -> Option<String> {
    let (spec, pods) = (snapshot.spec(), snapshot.solr_pods());
    let Some(set) = snapshot.stateful_set() else { return Some("waiting for the StatefulSet".into()) };
    if let Some(operation) = operation(set) {
        return Some(operation);
    }
    let revision = update_revision(set).filter(|_| unapplied(spec, set).is_none());
    let outdated = pods.values().filter(|pod| pod.labels().get(names::REVISION_LABEL) != revision).count();
    let down = (0..layout.live.len()).filter(|&pod| !layout.is_healthy(pod)).count();
    match &layout.cloud().cluster {
        _ if revision.is_none() => Some("waiting for the Apache operator to take up the spec".into()),
        _ if outdated > 0 => Some(format!("{} outdated", count(outdated, "pod"))),
        _ if pods.len() != spec.pod_count() => {
            Some(format!("going from {} to {}", count(pods.len(), "pod"), spec.pod_count()))
        }
        Err(error) if !pods.is_empty() => Some(format!("Solr's state cannot be read: {error}")),
        _ => (down > 0).then(|| format!("waiting for {} to recover", count(down, "pod"))),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::support::json;
    use crate::testing::running;

    #[test]
    fn an_edit_that_the_template_lacks_is_named() {
        let snapshot = running(json!({}), &["0*"]);
        for (edit, field) in [
            (json!({ "solrImage": { "tag": "9.10.1@sha256:0" }, "solrLogLevel": "INFO" }), None),
            (json!({ "solrImage": { "tag": "10.0.0" } }), Some("solrImage")),
            (json!({ "solrJavaMem": "-Xmx9g" }), Some("solrJavaMem")),
        ] {
            let spec = serde_json::from_value(json::merged(json!(snapshot.spec()), edit)).unwrap();
            assert_eq!(unapplied(&spec, snapshot.stateful_set().unwrap()), field);
        }
    }
}
