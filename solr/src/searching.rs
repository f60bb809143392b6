//! What a client would get from a collection or a pod.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;
use solrcloud_core::cloud::pod::Endpoint;
use solrcloud_core::config_set::changed_at;
use solrcloud_core::diagnosis::clients::Tried;
use solrcloud_core::solr_state::cluster_state::Replica;

use super::admin::Admin;
use super::solr::{Call, SolrClient, SolrError, in_path};

/// The request id of our own searches, by which Solr's log tells them from a client's.
pub const OUR_REQUEST: &str = "solrcloud-trial";
const SEARCH_TIME: Duration = Duration::from_secs(3);
const CONNECT_TIME: Duration = Duration::from_secs(1);

/// The trial's own parameters. They turn off what is costly, and ask Solr for the handler's parameters.
pub const TRIAL_SEARCH: [(&str, &str); 9] = [
    ("rid", OUR_REQUEST),
    ("q", "*:*"),
    ("defType", "lucene"),
    ("rows", "1"),
    ("facet", "false"),
    ("hl", "false"),
    ("spellcheck", "false"),
    ("echoParams", "all"),
    ("wt", "json"),
];

impl SolrClient {
    /// Why no connection to the Service can be made. No password is sent, because a stranger's pod may be behind it.
    pub async fn connection_error(&self, service: &Endpoint) -> Option<String> {
        let connect = async || match tokio::time::timeout(CONNECT_TIME, self.transport.open(service)).await {
            Ok(connection) => connection.err(),
            Err(_) => Some("it does not answer".into()),
        };
        connect().await?;
        connect().await
    }
}

impl Admin {
    /// Searches as a client would, with the handler's own defaults. None if Solr does not answer, or does not let us.
    pub async fn try_searches(&self, collection: &str, queries: &[&str]) -> Option<Tried> {
        for (passed, query) in queries.iter().enumerate() {
            let path =
                format!("/solr/{}/select?q={}&rows=1&wt=json&rid={OUR_REQUEST}", in_path(collection), in_path(query));
            let search = async || self.bytes(Call { time: SEARCH_TIME, ..Call::get(&path) }).await;
            // A core that is being reloaded can fail one search with an error of its own.
            let result = match search().await {
                Err(SolrError::Refused { status: 500.., .. }) => search().await,
                result => result,
            };
            match result {
                Ok(_) => {}
                Err(SolrError::Refused { status, message }) => {
                    return Some(Tried { passed, refusal: Some((status, message)) });
                }
                Err(_) => return None,
            }
        }
        Some(Tried { passed: queries.len(), refusal: None })
    }

    /// When a file at the top of the config set was last changed.
    pub async fn config_changed_at(&self, set: &str) -> Option<Timestamp> {
        changed_at(&tokio::time::timeout(SEARCH_TIME, self.files_in(&format!("configs/{set}"))).await.ok()?.ok()?)
    }

    /// The reply to a search for everything.
    pub async fn trial_search(&self, collection: &str) -> Result<Value, SolrError> {
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(TRIAL_SEARCH).finish();
        self.json(Call::get(&format!("/solr/{}/select?{query}", in_path(collection)))).await
    }

    /// Why this pod's health check fails, in Solr's words.
    pub async fn health_error(&self) -> Option<String> {
        self.bytes(Call::get("/solr/admin/info/health?wt=json")).await.err().map(|error| error.to_string())
    }

    /// The config that the collection runs with, after every override and property.
    pub async fn running_config(&self, collection: &str) -> Result<Value, SolrError> {
        self.json(Call::get(&format!("/solr/{}/config?wt=json", in_path(collection)))).await
    }

    /// Whether the replica says that it has writes which its searcher does not see.
    pub async fn has_unseen_writes(&self, replica: &Replica) -> bool {
        let Some(pod) = self.pods.iter().find(|pod| replica.node.split(':').next() == Some(&pod.host)) else {
            return false;
        };
        self.solr.index(pod, &replica.core).await.is_some_and(|index| !index.current)
    }
}
