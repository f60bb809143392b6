//! Reads what shows whether clients are served: the common Service, Solr's counters, trial searches and certificates.

use std::time::{Duration, Instant};

use futures::future::{OptionFuture, join_all};
use solrcloud_client::figures::{self, Detail};
use solrcloud_client::inspection::certificates;
use solrcloud_client::secrets::Secrets;
use solrcloud_client::solr::SolrClient;
use solrcloud_core::cloud::endpoints::{common_endpoint, endpoints};
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::clients::{ClientWatch, Question};
use solrcloud_core::solr_state::inspection::Inspection;

const COUNTERS_TIME: Duration = Duration::from_secs(2);
const CERTIFICATES_KEPT_FOR: Duration = Duration::from_secs(300);

#[derive(Clone, Default)]
pub struct Clients {
    watch: ClientWatch,
    /// With the time of the reading, or none once a pod may have restarted.
    certificates: (Option<Instant>, Inspection),
}

impl Clients {
    pub async fn read(&mut self, secrets: &mut Secrets, snapshot: &mut Snapshot, solr: &SolrClient) {
        if self.watch.is_count_due(snapshot) {
            let service =
                OptionFuture::from(common_endpoint(snapshot).map(async |it| solr.connection_error(&it).await));
            let has_shards = snapshot.solr.cluster.as_ref().is_ok_and(|state| !state.shards.is_empty());
            let counters = has_shards.then(|| figures::read_cloud(solr, snapshot, Detail::Traffic, COUNTERS_TIME));
            let (service, counters) = futures::join!(service, OptionFuture::from(counters));
            self.watch.count(snapshot, &counters.unwrap_or_default(), service.flatten());
            if self.certificates.0.is_none_or(|read| read.elapsed() > CERTIFICATES_KEPT_FOR) {
                let certificates = certificates(solr, &endpoints(snapshot)).await;
                self.certificates = (Some(Instant::now()), Inspection { certificates, ..Inspection::default() });
            }
        }
        self.certificates.0.take_if(|_| snapshot.status().operation.is_some());
        let questions = self.watch.questions();
        let admin = if questions.is_empty() { None } else { secrets.most_privileged(snapshot, solr).await };
        let ask = async |question: &Question| {
            let Some(admin) = &admin else { return (None, None) };
            let tried = question.search.then(|| admin.try_searches(&question.collection, &["*:*", "solr"]));
            let changed = question.config_set.as_ref().map(|set| admin.config_changed_at(set));
            (OptionFuture::from(tried).await.flatten(), OptionFuture::from(changed).await.flatten())
        };
        for (question, (tried, changed)) in questions.iter().zip(join_all(questions.iter().map(ask)).await) {
            self.watch.answer(question, tried, changed, snapshot.now);
        }
        (snapshot.inputs.client_failures, snapshot.inputs.are_clients_unchecked) = self.watch.verdict(snapshot);
        snapshot.solr.inspection = Some(self.certificates.1.clone());
    }
}
