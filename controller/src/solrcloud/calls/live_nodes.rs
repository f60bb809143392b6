use std::time::Duration;

use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;
use solrcloud_core::cloud::pod;
use solrcloud_core::operation::action::Kind;

use super::batch::Calls;

/// By then the pod has closed its clients' connections, and its preStop hook still runs.
const DELAY: Duration = Duration::from_millis(1200);
/// Any later, the entry could be that of the pod's replacement.
const LATEST: Duration = Duration::from_secs(4);

impl Calls {
    /// Tells the other nodes to stop using the pods that the pass has deleted.
    pub(super) async fn unlist_stopping_nodes(&self) {
        let stopping = &self.decision.stopping_followers;
        let Some(zookeeper) = self.zookeeper.as_ref().filter(|_| !stopping.is_empty()) else { return };
        let sessions = join_all(stopping.iter().map(|(_, node)| zookeeper.session_of(node)));
        let (sessions, ()) = futures::join!(sessions, tokio::time::sleep(DELAY));
        let pods: Vec<Pod> = self.cache.view(&self.snapshot.names()).all(Kind::Pod).unwrap_or_default();
        for ((name, node), session) in stopping.iter().zip(sessions) {
            let is_stopping =
                pods.iter().any(|pod| pod.metadata.name.as_ref() == Some(name) && pod::is_terminating(pod));
            // The cache may be behind, and the pod's replacement has the same name.
            if is_stopping
                && session.is_some()
                && zookeeper.session_of(node).await == session
                && self.writes_began.elapsed() < LATEST
                && let Err(error) = zookeeper.unlist(node).await
            {
                tracing::warn!(node, error, "cannot take a stopping node out of live_nodes");
            }
        }
    }
}
