//! What only ZooKeeper knows of a shard: its election queue, and each replica's term.

use std::collections::BTreeSet;

use futures::{StreamExt, TryStreamExt};
use serde_json::Value;
use solrcloud_core::cloud::snapshot::ZookeeperContents;
use solrcloud_core::solr_state::cluster_state::{ClusterState, Shard};
use solrcloud_core::solr_state::solr_view::Elections;
use solrcloud_core::zookeeper;
use zookeeper_client::Client;

use super::solr::Credentials;
use super::zookeeper::{connect, in_time, unless_absent};

const CONCURRENT_READS: usize = 256;

/// One place in an election queue.
#[derive(Clone, Debug, PartialEq)]
pub struct QueueEntry {
    /// The replica's name, such as `core_node7`. In the overseer's queue it is a node's.
    pub replica: String,
    path: String,
}

/// A session with the ZooKeeper that the Solr pods use.
#[derive(Clone)]
pub struct ElectionStore {
    client: Client,
    chroot: String,
}

impl ElectionStore {
    /// `zk_host` is as a pod in `namespace` has it.
    pub async fn connect(zk_host: &str, namespace: &str, acl: Option<&Credentials>) -> Result<Self, String> {
        let (client, chroot) = connect(zk_host, namespace, acl).await?;
        Ok(Self { client, chroot })
    }

    /// Reads the terms and deposed leaders of every shard that has more than one replica that can lead.
    pub async fn read(&self, cluster: &ClusterState) -> Result<Elections, String> {
        let has_followers = |shard: &&Shard| shard.replicas.iter().filter(|it| it.kind.can_lead()).count() > 1;
        let shards: Vec<&Shard> = cluster.shards.iter().filter(has_followers).collect();
        let reads: Vec<_> = shards.iter().map(|shard| self.read_shard(shard)).collect();
        let found: Vec<_> = futures::stream::iter(reads).buffered(CONCURRENT_READS).try_collect().await?;
        let mut elections = Elections::default();
        for (shard, (behind, deposed)) in shards.into_iter().zip(found) {
            for (all, found) in [(&mut elections.behind, behind), (&mut elections.deposed, deposed)] {
                if !found.is_empty() {
                    all.entry(shard.collection.clone()).or_default().extend(found);
                }
            }
        }
        Ok(elections)
    }

    async fn read_shard(&self, shard: &Shard) -> Result<(BTreeSet<String>, BTreeSet<String>), String> {
        let (collection, name) = (&shard.collection, &shard.name);
        let has_leader = shard.replicas.iter().any(|replica| replica.leader);
        let deposed = if has_leader { None } else { self.deposed_leader(collection, name).await? };
        Ok((self.behind(collection, name).await?, deposed.into_iter().collect()))
    }

    /// The leader comes first, and its successor second.
    pub async fn queue(&self, collection: &str, shard: &str) -> Result<Vec<QueueEntry>, String> {
        let folder = format!("{}/collections/{collection}/leader_elect/{shard}/election", self.chroot);
        let znodes = in_time(unless_absent(self.client.list_children(&folder))).await?;
        Ok(in_queue_order(&folder, &znodes.unwrap_or_default()))
    }

    /// The node that is first in the overseer's election queue, while there is no overseer.
    pub async fn idle_overseer(&self) -> Result<Option<QueueEntry>, String> {
        let folder = format!("{}/overseer_elect/election", self.chroot);
        if in_time(self.client.check_stat(&format!("{}/overseer_elect/leader", self.chroot))).await?.is_some() {
            return Ok(None);
        }
        let znodes = in_time(unless_absent(self.client.list_children(&folder))).await?;
        Ok(in_queue_order(&folder, &znodes.unwrap_or_default()).into_iter().next())
    }

    /// The shard's replicas whose term shows that they have missed a write.
    pub async fn behind(&self, collection: &str, shard: &str) -> Result<BTreeSet<String>, String> {
        Ok(behind_in(&self.json(collection, &format!("terms/{shard}")).await?))
    }

    /// The replica that is registered as the leader and has no place in the queue.
    pub async fn deposed_leader(&self, collection: &str, shard: &str) -> Result<Option<String>, String> {
        let registered = self.json(collection, &format!("leaders/{shard}/leader")).await?;
        let Some(leader) = registered["core_node_name"].as_str() else { return Ok(None) };
        let queue = self.queue(collection, shard).await?;
        Ok(queue.iter().all(|entry| entry.replica != leader).then(|| leader.into()))
    }

    /// Deletes the entry. If it is the leader's, the next replica starts its election.
    pub async fn remove_from_queue(&self, entry: &QueueEntry) -> Result<(), String> {
        in_time(unless_absent(self.client.delete(&entry.path, None))).await.map(drop)
    }

    /// The session that has listed the node in `live_nodes`.
    pub async fn session_of(&self, node: &str) -> Option<i64> {
        let path = format!("{}/live_nodes/{node}", self.chroot);
        Some(in_time(self.client.check_stat(&path)).await.ok()??.ephemeral_owner)
    }

    /// Takes a node out of `live_nodes`, as it does itself at the end of its stop. Only a restart brings it back.
    pub async fn unlist(&self, node: &str) -> Result<(), String> {
        let path = format!("{}/live_nodes/{node}", self.chroot);
        in_time(unless_absent(self.client.delete(&path, None))).await.map(drop)
    }

    async fn json(&self, collection: &str, path: &str) -> Result<Value, String> {
        let path = format!("{}/collections/{collection}/{path}", self.chroot);
        let data = in_time(unless_absent(self.client.get_data(&path))).await?;
        Ok(data.and_then(|(bytes, _)| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }
}

/// A znode is called `SESSION-REPLICA-n_SEQUENCE`. The session's number may be negative.
fn in_queue_order(folder: &str, znodes: &[String]) -> Vec<QueueEntry> {
    let parse = |znode: &String| {
        let (owner, sequence) = znode.rsplit_once("-n_")?;
        let (_, replica) = owner.trim_start_matches('-').split_once('-')?;
        Some((sequence.parse::<i64>().ok()?, format!("{folder}/{znode}"), replica.to_owned()))
    };
    let sorted: BTreeSet<_> = znodes.iter().filter_map(parse).collect();
    sorted.into_iter().map(|(_, path, replica)| QueueEntry { replica, path }).collect()
}

fn behind_in(terms: &Value) -> BTreeSet<String> {
    let terms = || terms.as_object().into_iter().flatten();
    let highest = terms().filter_map(|(_, term)| term.as_u64()).max();
    let behind = terms().filter_map(|(name, term)| {
        name.strip_suffix("_recovering").or((term.as_u64() < highest).then_some(name.as_str()))
    });
    behind.map(Into::into).collect()
}

/// What is in a ZooKeeper that the spec names. No credentials are sent, because the address may be a typo.
pub async fn contents_of(connection: &zookeeper::Connection, namespace: &str) -> Result<ZookeeperContents, String> {
    let (client, root) = connect(&connection.host(), namespace, None).await?;
    let list = async |folder: &str| in_time(unless_absent(client.list_children(&format!("{root}/{folder}")))).await;
    let (collections, live_nodes) = (list("collections").await?, list("live_nodes").await?);
    Ok(ZookeeperContents { collections: collections.unwrap_or_default(), live_nodes: live_nodes.unwrap_or_default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_queue_is_in_the_order_of_its_sequence_numbers() {
        let znodes = ["72-core_node9-n_0000000010", "-7-core-node-4-n_0000000002", "stray"].map(String::from);
        let queue = in_queue_order("/e", &znodes);
        assert_eq!(queue.iter().map(|it| &it.replica).collect::<Vec<_>>(), ["core-node-4", "core_node9"]);
        assert_eq!(queue[1].path, "/e/72-core_node9-n_0000000010");
    }

    #[test]
    fn a_lower_term_or_a_running_recovery_is_behind() {
        let terms = serde_json::json!({ "a": 3, "b": 2, "c": 3, "c_recovering": 1, "d": 3 });
        assert_eq!(behind_in(&terms), ["b".into(), "c".into()].into());
        assert!(behind_in(&Value::Null).is_empty());
    }
}
