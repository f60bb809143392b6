//! A SolrCloud: its nodes, their replicas, and the elections that they hold in ZooKeeper.

mod node;
pub mod server;
mod shard;

use std::collections::BTreeMap;

pub use self::node::Node;
pub use self::shard::{Core, Shard};
use super::kubernetes::kubelet::Kubelet;
use super::zookeeper::Zookeeper;

#[derive(Default)]
pub struct Solr {
    /// By the UID of their pods.
    pub nodes: BTreeMap<String, Node>,
    pub shards: Vec<Shard>,
    /// Each time that a leader went away without a hand-off, although another replica could have taken over.
    pub leaders_lost: Vec<String>,
    /// Each time that a shard has lost its last active replica that can lead.
    pub went_offline: Vec<String>,
    /// The free disk of each pod, and the size of each core. By default there is plenty of room.
    pub free_bytes: Option<u64>,
    pub core_bytes: Option<u64>,
    /// Each time that ZooKeeper has refused a node.
    pub shut_out: Vec<String>,
    /// The major version that has created every index. By default it is 9.
    pub indexes_created_by: Option<u8>,
    /// As after a reload that came before the first commit.
    pub commits_have_no_time: bool,
    /// Whether a replica was added meanwhile. Solr leaves such a replica empty.
    pub copied_nothing: bool,
    /// While it is set, no REJOINLEADERELECTION of a deposed leader is answered.
    pub holds_step_downs: bool,
    /// While it is set, the common Service takes no connection.
    pub is_service_broken: bool,
}

impl Solr {
    pub fn node(&self, pod: &str) -> Option<&Node> {
        self.nodes.values().find(|node| node.pod == pod)
    }

    /// The node that a connection to this pod or Service reaches.
    pub fn behind(&self, name: &str) -> Option<&Node> {
        match name.ends_with("-common") {
            true => self.nodes.values().next().filter(|_| !self.is_service_broken),
            false => self.node(name),
        }
    }

    pub fn advance(&mut self, kubelet: &Kubelet, zookeeper: &mut Zookeeper) {
        self.nodes.retain(|uid, _| {
            let runs = kubelet.running.contains_key(uid);
            if !runs {
                zookeeper.end_session(uid);
            }
            runs
        });
        for (uid, running) in &kubelet.running {
            if !self.nodes.contains_key(uid) {
                self.nodes.extend(Node::of(uid, running).map(|node| (uid.clone(), node)));
            }
        }
        if !zookeeper.is_up {
            return;
        }
        for node in self.nodes.values_mut().filter(|node| !node.has_joined) {
            match node.join(zookeeper) {
                Ok(()) => node.has_joined = true,
                Err(_) if self.shut_out.last() == Some(&node.pod) => {}
                Err(_) => self.shut_out.push(node.pod.clone()),
            }
        }
        let live: Vec<&Node> = self.nodes.values().filter(|node| node.has_joined).collect();
        for shard in &mut self.shards {
            let was_online = shard.is_online();
            self.leaders_lost.extend(shard.advance(&live, zookeeper));
            self.went_offline
                .extend((was_online && !shard.is_online()).then(|| format!("{}/{}", shard.collection, shard.name)));
        }
    }
}
