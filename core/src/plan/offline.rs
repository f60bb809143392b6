//! A fleet from nothing but a saved cluster state.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::fleet::{Fleet, Member, Policy, Process};
use crate::solr::{ClusterState, Overseer};
use crate::text::some_of;

/// Takes every node that the state names for a pod with persistent data. Nodes are given by node or pod name.
pub fn offline_fleet(
    state: ClusterState,
    overseer: Option<&str>,
    outdated: Option<&[String]>,
    policy: Policy,
) -> Result<Fleet, String> {
    let held: std::collections::HashSet<&String> = state.replicas().map(|replica| &replica.node).collect();
    let nodes: BTreeSet<&String> = held.into_iter().chain(&state.live_nodes).collect();
    let mut uses = HashMap::new();
    nodes.iter().for_each(|node| *uses.entry(pod_name(node)).or_insert(0) += 1);
    let member = |node: &&String| {
        let name = if uses[pod_name(node)] == 1 { pod_name(node) } else { node };
        let process = if state.live_nodes.contains(*node) { Process::Running } else { Process::Stopped };
        let restart = outdated.is_none().then(|| "outdated".into());
        Member { process, ready: process == Process::Running, restart, ..Member::running(name, *node) }
    };
    let mut pods: Vec<Member> = nodes.iter().map(member).collect();
    pods.sort_by_cached_key(|pod| {
        let stem = pod.name.trim_end_matches(|c: char| c.is_ascii_digit());
        (stem.to_owned(), pod.name.len(), pod.name.clone())
    });

    let find = |pods: &[Member], wanted: &str| {
        let wanted = wanted.trim();
        let is_it = |pod: &Member| [&pod.node, &pod.name, pod.node.trim_end_matches("_solr")].contains(&wanted);
        pods.iter().position(is_it).ok_or_else(|| {
            format!("the file has no node {wanted:?}; it has {}", some_of(pods.iter().map(|pod| &pod.node)))
        })
    };
    for wanted in outdated.unwrap_or_default().iter().filter(|wanted| !wanted.trim().is_empty()) {
        let pod = find(&pods, wanted)?;
        pods[pod].restart = Some("outdated".into());
    }
    let overseer = match overseer {
        Some(wanted) => Overseer::On(pods[find(&pods, wanted)?].node.clone()),
        None => Overseer::Absent,
    };
    Ok(Fleet { overseer, policy, is_live: false, ..Fleet::new(pods, Ok(Arc::new(state))) })
}

/// The first label of the host, unless the host is an address.
fn pod_name(node: &str) -> &str {
    let host = node.rsplit_once(':').map_or(node, |(host, _)| host);
    if host.parse::<std::net::Ipv4Addr>().is_ok() { host } else { host.split('.').next().unwrap_or(host) }
}
