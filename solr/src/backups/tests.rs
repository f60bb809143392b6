use serde_json::json;
use solrcloud_core::backup::place::Place;
use solrcloud_core::backup::point::Record;
use solrcloud_core::backup::steps::BackupCall;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::testing::{now, running};
use solrcloud_crd::Series;

use crate::admin::Admin;
use crate::solr_server::{Call, SolrServer};

/// The record, from a Solr that forbids a commit. Its last commit has 5 documents, and its searcher sees `visible`.
async fn captured(visible: u64, waits_for_a_commit: bool) -> Option<Record> {
    let snapshot = running(json!({ "replicas": 1, "solrSecurity": { "authenticationType": "Basic" } }), &["0*"]);
    let server = SolrServer::start(move |call: &Call| {
        let index = json!({ "index": { "version": 1, "numDocs": visible, "maxDoc": visible, "current": true } });
        let body = json!({
            "info": { "userData": { "commitTimeMSec": "1" } },
            "segments": { "_0": { "size": 5 } },
            "status": { "docs_shard1_replica_n0": index },
            "authentication": { "credentials": { "indexer-alt": "the-hash" } },
            "authorization": { "user-role": { "indexer-alt": "writer" } },
            "cluster": { "properties": { "urlScheme": "https", "ext.owner": "shop" } },
        });
        Some((if call.path.contains("/update") { 403 } else { 200 }, body.to_string()))
    })
    .await;
    let pods = endpoints(&snapshot);
    let call = BackupCall {
        place: Place::default(),
        series: Series { collection: "docs".into(), ..Series::default() },
        solr_version: String::new(),
        record: Record { shards: [("shard1".into(), Default::default())].into(), ..Record::default() },
        began: now(),
        waits_for_a_commit,
        distrusts_libs: false,
    };
    Admin { solr: server.client(), via: pods[0].clone(), pods }.capture(&snapshot, &call).await.unwrap()
}

#[tokio::test]
async fn without_the_right_to_commit_a_backup_waits_for_solr_and_then_says_what_it_may_lack() {
    assert_eq!(captured(5, true).await.unwrap().doubt, None);
    assert_eq!(captured(6, true).await, None);
    assert!(captured(6, false).await.unwrap().doubt.unwrap().contains("may lack the latest writes"));
}

#[tokio::test]
async fn a_record_has_users_and_cluster_properties_and_no_hash() {
    let record = json!(captured(5, true).await);
    assert_eq!(record["users"]["roles"], json!({ "indexer": ["writer"] }));
    assert_eq!(record["clusterProperties"], json!({ "ext.owner": "shop" }));
    assert!(!record.to_string().contains("the-hash"));
}
