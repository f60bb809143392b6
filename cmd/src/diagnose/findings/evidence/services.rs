//! Where the cloud's Services really send requests.

use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::discovery::v1::{Endpoint, EndpointSlice};
use kube::ResourceExt;
use solrcloud_core::backup::first_restore;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::cloud::{names, pod};
use solrcloud_core::diagnosis::finding::Finding;
use solrcloud_core::finding;
use solrcloud_core::support::text::{excerpt, shell_word};

const SERVICE_NAME: &str = "kubernetes.io/service-name";
/// Kubernetes lists a pod that has become ready within this time.
const LISTING_SECONDS: i64 = 10;
const MOST_NODES: usize = 50;

fn ready_endpoints(slice: &EndpointSlice) -> impl Iterator<Item = &Endpoint> {
    slice.endpoints.iter().filter(|it| it.conditions.as_ref().is_none_or(|it| it.ready != Some(false)))
}

/// Selects the slices of the Services that clients and nodes call. One that a person has made has no other label.
pub fn slice_selector(snapshot: &Snapshot) -> String {
    let names = snapshot.names();
    let nodes = snapshot.solr_pods().into_keys().take(MOST_NODES).map(|ordinal| names.part(ordinal));
    let services = ["common", "headless", "zookeeper-client"].map(|part| names.part(part)).into_iter().chain(nodes);
    // A label cannot hold a longer name, so no such Service exists.
    format!("{SERVICE_NAME} in ({})", services.filter(|name| name.len() < 64).collect::<Vec<_>>().join(","))
}

/// A Service of Solr or ZooKeeper that leads to something else, or a common Service that leads nowhere.
pub fn misrouting(slices: &[EndpointSlice], snapshot: &Snapshot) -> Option<Finding> {
    let names = snapshot.names();
    let services = slices.iter().filter_map(|slice| Some((slice.labels().get(SERVICE_NAME)?, slice)));
    let common = names.part("common");
    let mut services: Vec<_> = services.collect();
    services.sort_by_key(|(service, _)| **service != common);
    let is_member = |name: &str| names.ordinal(name).is_some() || name.starts_with(&names.part("zookeeper-"));
    let stranger = services.iter().find_map(|(service, slice)| {
        ready_endpoints(slice).find_map(|endpoint| match endpoint.target_ref.as_ref().and_then(|it| it.name.as_ref()) {
            Some(name) => (!is_member(name)).then(|| {
                let stranger = "which has its labels but is no pod of this cloud. Delete that pod, or take its label off.";
                finding!(ServiceMisrouted, "The Service {service} sends requests to the pod {name}, {stranger}")
                    .run(format!("kubectl label pod {} -n {} {}-", shell_word(name), names.namespace, names::CLOUD_LABEL))
            }),
            None => Some(finding!(ServiceMisrouted,
                "The Service {service} sends requests to {}, which is no pod of this cloud. Check the EndpointSlice {}.",
                excerpt(endpoint.addresses.first()?),
                slice.name_any()
            )),
        })
    });
    let is_due = |pod: &&Pod| {
        let is_settled =
            pod::ready_since(pod).is_some_and(|it| snapshot.now.duration_since(it).as_secs() > LISTING_SECONDS);
        is_settled && pod::is_ready(pod) && pod.labels().get(names::SERVING_LABEL).is_some_and(|it| it == "true")
    };
    let of_common: Vec<_> = services.iter().filter(|(service, _)| **service == common).collect();
    let is_empty = !of_common.is_empty() && of_common.iter().all(|(_, slice)| ready_endpoints(slice).next().is_none());
    stranger.or_else(|| {
        (is_empty && !first_restore::is_pending(snapshot) && snapshot.solr_pods().values().any(is_due)).then(|| {
            finding!(
                ServiceMisrouted,
                "The Service {common} leads to no pod, although some are ready. Check its selector and its targetPort."
            )
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use solrcloud_core::testing::running;

    use super::*;

    fn told(endpoints: Value) -> Option<String> {
        let labels = json!({ SERVICE_NAME: "books-solrcloud-common" });
        let slice =
            json!({ "metadata": { "name": "a", "labels": labels }, "addressType": "IPv4", "endpoints": endpoints });
        let mut snapshot = running(json!({}), &["0* 1"]);
        let holds = |kind| json!({ "type": kind, "status": "True", "lastTransitionTime": "2027-01-01T11:00:00Z" });
        let pod = &mut snapshot.objects.pods[1];
        pod.labels_mut().insert(names::SERVING_LABEL.into(), "true".into());
        pod.status =
            serde_json::from_value(json!({ "conditions": [holds("Ready"), holds("ContainersReady")] })).unwrap();
        misrouting(&[serde_json::from_value(slice).unwrap()], &snapshot).map(|it| it.to_string())
    }

    #[test]
    fn a_stranger_behind_a_service_is_named_once_it_gets_requests() {
        let to = |name: &str, is_ready: bool| {
            told(
                json!([{ "addresses": ["10.0.0.9"], "targetRef": { "name": name }, "conditions": { "ready": is_ready } },
                { "addresses": ["10.0.0.1"], "targetRef": { "name": "books-solrcloud-0" } }]),
            )
        };
        assert!(to("debug", true).unwrap().contains("sends requests to the pod debug"));
        assert_eq!([to("debug", false), to("books-solrcloud-1", true)], [None, None]);
        assert!(told(json!([{ "addresses": ["10.0.0.9"] }])).unwrap().contains("Check the EndpointSlice a."));
    }

    #[test]
    fn slices_are_selected_by_their_service_alone() {
        let selector = slice_selector(&running(json!({}), &["0* 1"]));
        assert!(selector.starts_with("kubernetes.io/service-name in (books-solrcloud-common,"), "{selector}");
        assert!(selector.ends_with("-1,books-solrcloud-2)"), "{selector}");
    }

    #[test]
    fn a_common_service_with_no_pod_is_named() {
        assert!(told(json!([])).unwrap().contains("leads to no pod"));
    }
}
