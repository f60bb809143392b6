//! Tries a collection as a client would.

use std::time::Duration;

use futures::future::join_all;
use solrcloud_client::admin::Admin;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::finding::Finding;
use tokio::time::timeout;

use crate::diagnose::findings::evidence::search::{dropped_writes, short_search, shows_no_writes, uncommitted_writes};
use crate::rows::CollectionRow;

const SEARCH_PATIENCE: Duration = Duration::from_secs(3);
const MOST_LEADERS: usize = 8;

/// What keeps a search from finding the collection's documents, although it succeeds.
pub async fn shortfalls(admin: &Admin, collection: &CollectionRow, snapshot: &Snapshot) -> Vec<Finding> {
    let name = &collection.name;
    let search = async { short_search(name, &admin.trial_search(name).await.ok()?, collection.documents?) };
    let (search, writes) =
        futures::join!(timeout(SEARCH_PATIENCE, search), timeout(SEARCH_PATIENCE, lost_writes(admin, name, snapshot)));
    [search, writes].into_iter().flatten().flatten().collect()
}

async fn lost_writes(admin: &Admin, collection: &str, snapshot: &Snapshot) -> Option<Finding> {
    let config = admin.running_config(collection).await.ok()?;
    if !shows_no_writes(&config) {
        return dropped_writes(collection, &config);
    }
    let shards = snapshot.solr.cluster.as_ref().ok()?.shards.iter().filter(|shard| shard.collection == collection);
    let leaders = shards.flat_map(|shard| &shard.replicas).filter(|replica| replica.leader).take(MOST_LEADERS);
    let has_some = join_all(leaders.map(|leader| admin.has_unseen_writes(leader))).await.contains(&true);
    dropped_writes(collection, &config).or_else(|| has_some.then(|| uncommitted_writes(collection, &config)))
}
