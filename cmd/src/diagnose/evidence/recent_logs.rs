//! The end of the pods' logs.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::join_all;
use kube::ResourceExt;
use solrcloud_core::cloud::pod;
use solrcloud_core::cloud::snapshot::Snapshot;
use tokio::time::timeout;

use crate::cloud_view::CloudView;
use crate::cluster::{Cloud, logs};
use crate::diagnose::findings::changes::calls::change_in;
use crate::diagnose::findings::evidence::requests::is_counted;
use crate::diagnose::findings::log::{Entry, Level};

const LOG_PATIENCE: Duration = Duration::from_secs(3);
const MOST_LOGS: usize = 6;
/// Probes and polls fill the log of an idle pod, and reading it is the slowest part of `status`.
const LOG_SECONDS: i64 = 15 * 60;

/// The entries that may name a cause, by pod.
#[derive(Default)]
pub struct RecentLogs(BTreeMap<String, Vec<Entry>>);

impl RecentLogs {
    /// Picks the pods by what Kubernetes knows. So they can be read while Solr is being asked.
    pub async fn of(cloud: &Cloud, snapshot: &Snapshot) -> Self {
        let mut pods: Vec<_> = snapshot.solr_pods().into_values().collect();
        pods.sort_by_key(|pod| pod::is_ready(pod));
        let zookeeper = snapshot.zookeeper_pods().filter(|pod| !pod::is_ready(pod));
        Self::default().and_of(cloud, zookeeper.chain(pods).map(ResourceExt::name_any).collect()).await
    }

    /// Every entry with its pod, also from the pods that only Solr's state shows to be troubled.
    pub(super) async fn entries(self, cloud: &Cloud, cloud_view: &CloudView) -> Vec<(String, Entry)> {
        let troubled = cloud_view.pods.iter().filter(|pod| pod.state != "Ready").map(|pod| pod.name.clone());
        let all = self.and_of(cloud, troubled.collect()).await.0.into_iter();
        all.flat_map(|(pod, entries)| entries.into_iter().map(move |it| (pod.clone(), it))).collect()
    }

    /// A slow log costs only its own entries.
    async fn and_of(mut self, cloud: &Cloud, mut pods: Vec<String>) -> Self {
        let is_wanted = |it: &Entry| it.level >= Level::Warn || is_counted(it) || change_in(it).is_some();
        pods.truncate(MOST_LOGS);
        pods.retain(|pod| !self.0.contains_key(pod));
        let asked = pods.iter().map(|pod| timeout(LOG_PATIENCE, logs::recent(cloud, pod, LOG_SECONDS, is_wanted)));
        let found = join_all(asked).await.into_iter().map(Result::unwrap_or_default);
        self.0.extend(pods.into_iter().zip(found));
        self
    }
}
