//! One look at Solr: the nodes' own health first, then the cluster state, from any pod that answers.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use serde::{Deserialize, Serialize};

use super::{ClusterState, Endpoint, ReplicaState, SolrClient, SolrError};

/// How long one pod may be silent before the next is asked as well.
const PATIENCE: Duration = Duration::from_millis(1500);
const CONCURRENT_PROBES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Health {
    /// Live, with every core that it has loaded and recovered.
    Settled,
    /// Live, with cores still loading or recovering.
    Loading,
    NotLive,
}

impl Health {
    pub fn is_live(self) -> bool {
        self != Self::NotLive
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Overseer {
    On(String),
    #[default]
    Absent,
    Unknown(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SolrView {
    pub cluster: Result<Arc<ClusterState>, String>,
    pub overseer: Overseer,
    /// By pod name.
    pub health: BTreeMap<String, Health>,
    pub answered_by: Option<String>,
    pub credentials_refused: bool,
    pub refuses_strangers: Option<bool>,
}

impl SolrView {
    pub fn unreadable(why: impl Into<String>) -> Self {
        Self {
            cluster: Err(why.into()),
            overseer: Overseer::Absent,
            health: BTreeMap::new(),
            answered_by: None,
            credentials_refused: false,
            refuses_strangers: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    /// To show: only pods in doubt are asked about themselves.
    Glance,
    /// To keep status true: every pod is asked, but not the overseer, whose answer costs ZooKeeper writes.
    Watchful,
    /// To act on.
    Thorough,
}

/// `pods` are those whose container runs, in the order in which they should be asked.
pub async fn read(solr: &SolrClient, pods: &[Endpoint], depth: Depth) -> SolrView {
    let mut health = probe(solr, pods.iter().filter(|pod| depth != Depth::Glance || !pod.is_ready).collect()).await;
    let mut order: Vec<&Endpoint> = pods.iter().collect();
    order.sort_by_key(|pod| health.get(&pod.pod) == Some(&Health::NotLive));

    let overseer = async {
        match depth {
            Depth::Watchful => Ok(None),
            _ => first_answer(&order[..order.len().min(2)], |pod| solr.overseer(pod)).await.map(|(_, node)| node),
        }
    };
    let (cluster, overseer) = futures::join!(first_answer(&order, |pod| solr.cluster_status(pod)), overseer);
    let (via, cluster) = match cluster {
        Ok(answer) => answer,
        Err(None) => return SolrView::unreadable("no Solr container is running"),
        Err(Some((pod, error))) => {
            let credentials_refused = matches!(error, SolrError::Denied(_));
            return SolrView { health, credentials_refused, ..SolrView::unreadable(format!("{}: {error}", pod.pod)) };
        }
    };
    if depth == Depth::Glance {
        let down: Vec<&str> =
            cluster.replicas().filter(|r| r.state == ReplicaState::Down).map(|r| r.node.as_str()).collect();
        let has_down_copy = |pod: &&Endpoint| down.iter().any(|node| node.split(':').next() == Some(&pod.host));
        health.extend(probe(solr, pods.iter().filter(|pod| pod.is_ready).filter(has_down_copy).collect()).await);
    }
    let checks_door = depth != Depth::Glance && solr.access.credentials.is_some();
    SolrView {
        cluster: Ok(Arc::new(cluster)),
        overseer: match overseer {
            _ if depth == Depth::Watchful => Overseer::Unknown("it has not been asked yet".into()),
            Ok(node) => node.map_or(Overseer::Absent, Overseer::On),
            Err(failure) => Overseer::Unknown(failure.map(|(_, error)| error.to_string()).unwrap_or_default()),
        },
        health,
        answered_by: Some(via.pod.clone()),
        credentials_refused: false,
        refuses_strangers: if checks_door { solr.refuses_strangers(via).await } else { None },
    }
}

async fn probe(solr: &SolrClient, pods: Vec<&Endpoint>) -> BTreeMap<String, Health> {
    let mut health = BTreeMap::new();
    for batch in pods.chunks(CONCURRENT_PROBES) {
        let answers = futures::future::join_all(batch.iter().map(|pod| solr.health(pod))).await;
        health.extend(batch.iter().zip(answers).filter_map(|(pod, answer)| Some((pod.pod.clone(), answer?))));
    }
    health
}

/// The first success, or the failure of the first pod.
async fn first_answer<'a, T, F: Future<Output = Result<T, SolrError>>>(
    pods: &[&'a Endpoint],
    ask: impl Fn(&'a Endpoint) -> F,
) -> Result<(&'a Endpoint, T), Option<(&'a Endpoint, SolrError)>> {
    const MOST_ASKED: usize = 8;
    let mut waiting = pods.iter().copied().take(MOST_ASKED);
    let mut asked = FuturesUnordered::new();
    let mut first_failure = None;
    loop {
        if let Some(pod) = waiting.next() {
            let answer = ask(pod);
            asked.push(async move { (pod, answer.await) });
        }
        match tokio::time::timeout(PATIENCE, asked.next()).await {
            Ok(Some((pod, Ok(answer)))) => return Ok((pod, answer)),
            Ok(Some((pod, Err(error)))) if pods.first() == Some(&pod) => first_failure = Some((pod, error)),
            Ok(None) => return Err(first_failure),
            Ok(Some(_)) | Err(_) => {}
        }
    }
}
