//! Reads the pods' metrics. A pod that is slow or refuses costs only its own figures.

use std::time::Duration;

use futures::StreamExt;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::pod::{self, Endpoint};
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::solr_state::cluster_state::ReplicaState;
use solrcloud_core::solr_state::figures::{Figures, PodFigures};
use solrcloud_core::solr_state::metrics::{commits_query, parse_metrics, query};

use super::solr::{READ_TIME, SolrClient, SolrError};

const AT_ONCE: usize = 32;
const COMMITS_TIME: Duration = Duration::from_secs(3);
const METRICS_LIMIT: usize = 32 << 20;

/// Which figures are read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// Heap, disk, documents, sizes and copies of indexes.
    Sizes,
    /// Those, and requests too.
    Traffic,
}

/// Asks every pod once. Those that have not answered when `give_up` ends are unknown.
pub async fn read(solr: &SolrClient, pods: &[Endpoint], detail: Detail, give_up: impl Future) -> Figures {
    let path = format!("/solr/admin/metrics?{}", query(detail == Detail::Traffic));
    let asked: Vec<_> = pods.iter().map(|pod| read_pod(solr, pod, &path)).collect();
    let answers: Vec<_> = futures::stream::iter(asked).buffer_unordered(AT_ONCE).take_until(give_up).collect().await;
    let late = pods.iter().map(|pod| (pod.pod.clone(), Err("it was too slow to send its metrics".into())));
    let mut all = Figures(late.collect());
    all.0.extend(answers);
    all
}

/// The same, with a limit on the time.
pub async fn read_within(solr: &SolrClient, pods: &[Endpoint], detail: Detail, limit: Duration) -> Figures {
    read(solr, pods, detail, tokio::time::sleep(limit)).await
}

/// The same for a cloud whose state is known. While Solr 10 copies an index into a new replica, each request for metrics
/// blocks one of its threads until the copy ends. So such a pod is not asked.
pub async fn read_cloud(solr: &SolrClient, snapshot: &Snapshot, detail: Detail, limit: Duration) -> Figures {
    let is_recovering = |it: &Endpoint| {
        let mut replicas = snapshot.solr.cluster.iter().flat_map(|state| state.replicas());
        replicas.any(|replica| {
            replica.state == ReplicaState::Recovering && replica.node.split(':').next() == Some(&it.host)
        })
    };
    let is_solr_10 = |it: &Endpoint| {
        let found = snapshot.names().ordinal(&it.pod).and_then(|index| snapshot.solr_pods().remove(&index));
        found.and_then(|found| pod::major_and_minor(pod::version(found))).is_some_and(|(major, _)| major >= 10)
    };
    let (silent, asked): (Vec<_>, Vec<_>) =
        endpoints(snapshot).into_iter().partition(|it| is_recovering(it) && is_solr_10(it));
    let mut figures = read_within(solr, &asked, detail, limit).await;
    figures.0.extend(
        silent.into_iter().map(|it| (it.pod, Err("Solr 10 may send no metrics while a replica recovers".into()))),
    );
    figures
}

async fn read_pod(solr: &SolrClient, pod: &Endpoint, path: &str) -> (String, Result<PodFigures, String>) {
    let mut figures = ask(solr, pod, path).await;
    if let Ok(PodFigures { cores, .. }) = &mut figures
        && !cores.is_empty()
        && cores.values().all(|core| core.committed_at.is_none() && core.copied_bytes.is_none())
        && let Ok(Ok(commits)) =
            tokio::time::timeout(COMMITS_TIME, ask(solr, pod, &format!("/solr/admin/metrics?{}", commits_query())))
                .await
    {
        cores
            .iter_mut()
            .for_each(|(name, core)| core.committed_at = commits.cores.get(name).and_then(|it| it.committed_at));
    }
    (pod.pod.clone(), figures)
}

async fn ask(solr: &SolrClient, pod: &Endpoint, path: &str) -> Result<PodFigures, String> {
    match solr.get(pod, path, READ_TIME, METRICS_LIMIT).await {
        Ok(body) => parse_metrics(&String::from_utf8_lossy(&body), jiff::Timestamp::now()),
        Err(SolrError::Denied(_)) => Err("the Solr user lacks the permission metrics-read".into()),
        Err(error) => Err(error.to_string()),
    }
}
