//! Whether the cloud may move to the ZooKeeper that its spec names.

use super::{pending_change, unfinished_change};
use crate::cloud::pod::{self, Identity, Process};
use crate::cloud::snapshot::{Snapshot, ZookeeperContents};
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::operation::record::accept_requests;
use crate::support::text::{sentence, some_of};

/// Whether someone has agreed to the spec's ZooKeeper, and some pod is still on another.
pub fn is_changing_by_consent(snapshot: &Snapshot) -> bool {
    unfinished_change(snapshot).is_some() && accept_requests(snapshot).0.agreed_zookeeper.is_some()
}

/// A running pod that the new ZooKeeper does not list. A copy of an ensemble has the collections too, and a rollout
/// into it would split the cloud in two.
fn unlisted_pod<'a>(snapshot: &'a Snapshot, theirs: &ZookeeperContents) -> Option<&'a str> {
    let running = snapshot.solr_pods().into_values().filter(|pod| pod::process(pod, false) == Process::Running);
    Some(running.filter_map(Identity::of).find(|pod| !theirs.live_nodes.contains(&pod.node()))?.name)
}

/// A typo must not roll pods into an empty cluster.
pub fn unsafe_change(snapshot: &Snapshot, known_collections: &[String]) -> Option<Finding> {
    let host = pending_change(snapshot).map(|wanted| wanted.host()).filter(|_| !is_changing_by_consent(snapshot))?;
    let ours: Vec<&str> = match &snapshot.solr.cluster {
        Ok(cluster) => cluster.collections().collect(),
        Err(_) => known_collections.iter().map(String::as_str).collect(),
    };
    let why = match &snapshot.inputs.new_zookeeper {
        Some(Ok(theirs)) => {
            match some_of(ours.into_iter().filter(|ours| !theirs.collections.iter().any(|it| it == ours))).as_str() {
                "" => format!(
                    "{} is not in live_nodes at the new ZooKeeper {host}. The pods would run as two clusters and could lose \
                 writes. For a safe change, restore the old address, scale Solr to 0 pods, set the new address, and scale \
                 up. Solr is offline meanwhile.",
                    unlisted_pod(snapshot, theirs)?
                ),
                missing => {
                    format!("The new ZooKeeper {host} lacks this cloud's collections ({missing}). Correct the spec.")
                }
            }
        }
        Some(Err(error)) => format!("The new ZooKeeper {host} cannot be read: {} Correct the spec.", sentence(error)),
        None => format!("The new ZooKeeper {host} has not been checked yet."),
    };
    let consent = snapshot.names().command("rollout consent");
    Some(finding!(ZookeeperChangeHeld, "{why} To use the new ZooKeeper anyway, run `{consent} --zookeeper`."))
}
