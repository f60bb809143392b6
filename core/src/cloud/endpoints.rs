//! Where a cloud's Solr can be called.

use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;

use super::pod::{self, Endpoint};
use super::snapshot::{Snapshot, owner};

/// The pods to ask, oldest first: those are on the ZooKeeper that the cloud has been using.
pub fn endpoints(snapshot: &Snapshot) -> Vec<Endpoint> {
    let mut pods = own_pods(snapshot);
    pods.sort_by_key(|pod| {
        (pod::leaving_since(pod).is_some(), !pod::containers_are_ready(pod), pod.creation_timestamp())
    });
    pods.into_iter().filter_map(pod::endpoint).collect()
}

/// Where the common Service takes connections. None while it has no address, or no pod should be behind it.
pub fn common_endpoint(snapshot: &Snapshot) -> Option<Endpoint> {
    let name = snapshot.names().part("common");
    let service = snapshot.objects.services.iter().find(|service| service.name_any() == name)?;
    let address = service.spec.as_ref()?.cluster_ip.clone().filter(|ip| ip.parse::<std::net::IpAddr>().is_ok())?;
    let any_pod = endpoints(snapshot).into_iter().find(|it| it.is_ready)?;
    Some(Endpoint { pod: name, address, port: snapshot.spec().common_port(), ..any_pod })
}

/// The pods that a hand-off may call, terminating ones too.
pub fn endpoints_until_stopped(snapshot: &Snapshot) -> Vec<Endpoint> {
    own_pods(snapshot).into_iter().filter_map(pod::endpoint_until_stopped).collect()
}

/// The pod that gave the cluster state.
pub fn answering_endpoint(snapshot: &Snapshot) -> Option<Endpoint> {
    endpoints(snapshot).into_iter().find(|endpoint| snapshot.solr.answered_by.as_ref() == Some(&endpoint.pod))
}

/// Credentials go to no pod that merely carries our labels.
fn own_pods(snapshot: &Snapshot) -> Vec<&Pod> {
    let set = snapshot.stateful_set().and_then(|set| set.metadata.uid.as_ref());
    snapshot.solr_pods().into_values().filter(|pod| set.is_some() && owner(*pod) == set).collect()
}
