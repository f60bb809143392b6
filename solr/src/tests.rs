//! The Solr client against replies that were recorded from real Solr, and against what goes wrong on the way.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use futures::future::BoxFuture;
use serde_json::json;
use solrcloud_core::cloud::cloud_state::{CloudState, Drain};
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::pod::Endpoint;
use solrcloud_core::operation::failure::Failures;
use solrcloud_core::operation::next_steps::next_steps;
use solrcloud_core::replicas::core_names::replacement_core;
use solrcloud_core::replicas::moves::Moves;
use solrcloud_core::rollout::hand_off::plan_hand_offs;
use solrcloud_core::solr_state::cluster_state::ReplicaType;
use solrcloud_core::solr_state::solr_view::{CoreFault, Health, Overseer};
use solrcloud_core::testing::{cloud_state, cluster, reply, running};

use super::leaders::{self, Calls};
use super::read::{ReadLevel, read};
use super::replicas;
use super::solr::{Credentials, SolrClient};
use super::transport::Transport;
use super::tunnel::{Io, Tunnel};
use crate::solr_server::{Answer, Call, SolrServer};

const VERSIONS: [&str; 2] = ["solr-9", "solr-10"];

/// A file has what `curl -i` printed.
fn recorded(version: &str, name: &str) -> Answer {
    let file = format!("{}/src/recorded/{version}/{name}.http", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(file).unwrap();
    let (head, body) = text.split_once("\n\n").unwrap();
    Some((head.split(' ').nth(1).unwrap().parse().unwrap(), body.into()))
}

fn replay(version: &str, call: &Call) -> Answer {
    let files = [
        ("CLUSTERSTATUS", "cluster-status"),
        ("OVERSEERSTATUS", "overseer"),
        ("ADDREPLICA", "add-existing"),
        ("DELETEREPLICA", "delete-absent"),
        ("core=absent", "absent-core"),
        ("action=STATUS", "core-sizes"),
        ("/health", "health"),
    ];
    recorded(version, files.iter().find(|(sign, _)| call.path.contains(sign)).map_or("not-found", |(_, name)| name))
}

fn pods() -> Vec<Endpoint> {
    endpoints(&running(json!({}), &["0* 1"]))
}

#[tokio::test]
async fn a_reading_of_solr_9_and_10_finds_the_shards_the_overseer_and_healthy_pods() {
    for version in VERSIONS {
        let solr = SolrServer::start(move |call| replay(version, call)).await.client();
        let view = read(&solr, &pods(), ReadLevel::Act).await;
        let state = view.cluster.unwrap();
        assert_eq!((state.shards.len(), state.replicas().filter(|it| it.leader).count()), (3, 3), "{version}");
        assert!(matches!(view.overseer, Overseer::On(node) if state.live_nodes.contains(&node)), "{version}");
        assert_eq!(view.health.into_values().collect::<Vec<_>>(), [Health::Settled; 3], "{version}");
    }
}

#[tokio::test]
async fn solr_9_and_10_say_what_is_absent_and_what_is_done_already() {
    for version in VERSIONS {
        let (solr, pod) = (SolrServer::start(move |call| replay(version, call)).await.client(), &pods()[0]);
        assert_eq!(solr.core_fault(pod, "absent").await, Some(CoreFault::Absent), "{version}");
        assert!(solr.core_sizes(pod).await.unwrap().keys().any(|core| core.starts_with("docs_shard")), "{version}");
        assert!(!solr.add_replica(pod, "docs", "shard1", "core", ReplicaType::Nrt, "node").await.unwrap(), "{version}");
        assert!(!solr.delete_replica(pod, "docs", "shard1", "core_node999").await.unwrap(), "{version}");
    }
}

#[tokio::test]
async fn what_is_no_cluster_state_is_an_error_that_names_the_cause() {
    let page = recorded("solr-9", "not-found").unwrap().1;
    for (status, body, says) in [
        (404, page.as_str(), "Solr answered 404: Not Found"),
        (200, &page, "it is an HTML page"),
        (302, "", "Solr answered 302"),
        (401, &page, "refused the credentials (HTTP 401)"),
        (503, r#"{"error": {"msg": "no\u001b servers"}}"#, "503: no\u{fffd} servers"),
        (200, r#"{"cluster": {"collections": {"#, "truncated"),
    ] {
        let answer = Some((status, body.to_owned()));
        let server = SolrServer::start(move |_| answer.clone()).await;
        let error = server.client().cluster_status(&pods()[0]).await.unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
        assert_eq!(server.calls("").len(), 1, "nothing is followed or repeated");
    }
}

#[tokio::test]
async fn a_silent_pod_is_not_live_and_the_next_one_is_asked() {
    let is_silent = |call: &Call| call.host.starts_with("books-solrcloud-0.");
    let solr = SolrServer::start(move |call| replay("solr-9", call).filter(|_| !is_silent(call))).await.client();
    let pods = pods();
    let (thorough, quick) = futures::join!(read(&solr, &pods, ReadLevel::Act), read(&solr, &pods, ReadLevel::Display));
    assert_eq!(thorough.health["books-solrcloud-0"], Health::NotLive);
    assert_eq!([thorough.answered_by.unwrap(), quick.answered_by.unwrap()], ["books-solrcloud-1"; 2]);
}

#[tokio::test]
async fn calls_to_one_pod_share_a_connection_until_its_address_changes() {
    let server = SolrServer::start(|call| replay("solr-9", call)).await;
    let (solr, pods) = (server.client(), pods());
    let replaced = Endpoint { address: "10.0.0.2".into(), ..pods[0].clone() };
    for pod in [&pods[0], &pods[0], &pods[1], &pods[0], &replaced] {
        solr.cluster_status(pod).await.unwrap();
        // The connection goes back to the pool in a task of its own.
        tokio::task::yield_now().await;
    }
    assert_eq!(server.calls("").iter().map(|call| call.connection).collect::<Vec<_>>(), [0, 0, 1, 0, 2]);
}

#[tokio::test]
async fn inside_the_cluster_a_pod_is_called_at_its_address_whatever_it_advertises() {
    let server = SolrServer::start(|call| replay("solr-9", call)).await;
    let solr = SolrClient { transport: Transport::direct(), ..server.client() };
    for host in ["books-solrcloud-0.invalid", "127.0.0.2"] {
        let (address, port) = (server.address.ip().to_string(), server.address.port());
        let pod = Endpoint { address, port, host: host.into(), ..pods()[0].clone() };
        solr.cluster_status(&pod).await.unwrap();
        assert_eq!(server.calls("").pop().unwrap().host, format!("{host}:{port}"));
    }
}

#[tokio::test]
async fn calls_at_the_same_time_each_get_a_tunnel() {
    let server = SolrServer::start(|call| replay("solr-9", call)).await;
    let (solr, pod) = (server.client(), &pods()[0]);
    futures::future::try_join_all((0..20).map(|_| solr.cluster_status(pod))).await.unwrap();
    assert!(server.calls("").iter().any(|call| call.connection > 0));
}

#[tokio::test]
async fn a_tunnel_that_cannot_be_opened_says_why() {
    struct Forbidden;
    impl Tunnel for Forbidden {
        fn open<'a>(&'a self, _: &'a Endpoint) -> BoxFuture<'a, Result<Box<dyn Io>, String>> {
            Box::pin(async { Err("a permission is missing".into()) })
        }
    }
    let solr = SolrClient { transport: Transport::through(Forbidden), access: Default::default() };
    assert_eq!(solr.cluster_status(&pods()[0]).await.unwrap_err().to_string(), "a permission is missing");
}

#[tokio::test]
async fn a_reply_past_its_limit_is_refused() {
    let solr = SolrServer::start(|_| Some((200, "x".repeat(100)))).await.client();
    let call = |limit| crate::solr::Call { limit, ..crate::solr::Call::get("/solr") };
    assert!(solr.send(&pods()[0], call(100)).await.is_ok());
    assert!(solr.send(&pods()[0], call(99)).await.unwrap_err().to_string().contains("limit"));
}

#[tokio::test]
async fn names_stay_text_in_the_url_and_the_password_is_sent_only_where_it_is_meant() {
    let server = SolrServer::start(|_| Some((200, "{}".into()))).await;
    let mut solr = server.client();
    solr.access.credentials = Some(Credentials { username: "a".into(), password: "b".into() });
    solr.delete_replica(&pods()[0], "docs&action=DELETE", "shard 1", "r").await.unwrap();
    assert_eq!(solr.refuses_strangers(&pods()[0]).await, Some(false));
    let calls = server.calls("");
    assert!(calls[0].path.contains("&collection=docs%26action%3DDELETE&shard=shard+1&"), "{calls:?}");
    assert_eq!([calls[0].authorization.as_deref(), calls[1].authorization.as_deref()], [Some("Basic YTpi"), None]);
}

#[tokio::test]
async fn a_replica_is_deleted_only_if_a_second_reading_agrees() {
    let moving = |shard: &str| {
        let mut state = cluster(3, &[shard]);
        state.shards[0].replicas[2].core = replacement_core("docs", "shard1", "core_node11");
        state
    };
    let cloud = CloudState { cluster: Ok(Arc::new(moving("0* 1 2"))), ..cloud_state(3, &["0* 1 2"]) };
    let steps = next_steps(&Layout::of(&cloud)).solr_steps;
    // The new replica has fallen behind, the old one has become the leader, or Solr does not answer.
    for (now, deletions) in [(Some("0* 1 2"), 1), (Some("0* 1 2r"), 0), (Some("0 1* 2"), 0), (None, 0)] {
        let state = now.map_or((500, String::new()), |shard| (200, reply(&moving(shard)).to_string()));
        let server = SolrServer::start(move |_| Some(state.clone())).await;
        let done = replicas::execute(&steps, &cloud, &server.client(), &admin_of(&server), &mut Failures::new()).await;
        assert_eq!([server.calls("DELETEREPLICA").len(), done.len()], [deletions; 2], "{now:?}");
    }
}

#[tokio::test]
async fn a_tlog_successor_under_writes_takes_over_just_after_it_has_fetched_the_index() {
    for (shard, leaders_documents, looks) in [("0T* 1T", 9, 4), ("0T* 1T", 5, 1), ("0* 1", 9, 1)] {
        let mut cloud = cloud_state(3, &[shard]);
        (cloud.pods[0].data_persists, cloud.elections.error) = (false, Some("closed".into()));
        let hand_offs = plan_hand_offs(&Layout::of(&cloud), &Moves::default(), &[0]);

        let (seen, has_rejoined) = (AtomicU64::new(0), AtomicBool::new(false));
        let server = SolrServer::start(move |call| {
            let index = |version, docs| json!({ "index": { "version": version, "numDocs": docs, "maxDoc": docs, "current": true } });
            has_rejoined.fetch_or(call.path.contains("REJOIN"), Ordering::SeqCst);
            let body = match call.path.rsplit_once("&core=") {
                Some((_, core)) if core.ends_with("n0") => json!({ "status": { core: index(1, leaders_documents) } }),
                Some((_, core)) => json!({ "status": { core: index(seen.fetch_add(1, Ordering::SeqCst) / 3, 5) } }),
                None => reply(&cluster(3, &[if has_rejoined.load(Ordering::SeqCst) { "0 1*" } else { "0* 1" }])),
            };
            Some((200, body.to_string()))
        })
        .await;
        let calls = Calls { solr: &server.client(), admin: None, store: None, pods: &pods(), on_step: &|_, _| {} };
        let outcomes = leaders::execute(&hand_offs, &cloud, &calls, &mut Failures::new()).await;
        assert_eq!((&outcomes[0].1, server.calls("core=docs_shard1_replica_n1").len()), (&Ok(()), looks), "{shard}");
    }
}

#[tokio::test]
async fn a_new_replica_gets_the_old_ones_properties_on_the_pod_that_was_chosen() {
    let mut cloud = cloud_state(3, &["0* 1"]);
    cloud.pods[1].drain = Some(Drain::Cordon);
    let mut state = reply(cloud.cluster.as_ref().unwrap());
    state["cluster"]["collections"]["docs"]["shards"]["shard1"]["replicas"]["core_node11"]["property.preferredleader"] =
        "true".into();
    let server = SolrServer::start(move |_| Some((200, state.to_string()))).await;
    let steps = next_steps(&Layout::of(&cloud)).solr_steps;
    replicas::execute(&steps, &cloud, &server.client(), &admin_of(&server), &mut Failures::new()).await;
    let added = &server.calls("ADDREPLICA")[0].path;
    assert!(added.contains("&property.preferredleader=true&") && added.contains("skipNodeAssignment=true"), "{added}");
}

#[tokio::test]
async fn a_leader_is_deleted_during_the_election_only_if_its_shard_is_idle_and_the_successor_has_all() {
    for (is_current, successors_documents, deletions) in [(true, 5, 1), (false, 5, 0), (true, 4, 0)] {
        let mut cloud = cloud_state(2, &["0* 1"]);
        solrcloud_core::testing::state(&mut cloud).shards[0].replicas[1].core =
            replacement_core("docs", "shard1", "core_node10");
        cloud.elections.error = Some("closed".into());
        let hand_offs = next_steps(&Layout::of(&cloud)).hand_off_steps;

        let has_rejoined = AtomicBool::new(false);
        let server = SolrServer::start(move |call| {
            let index = |docs| json!({ "index": { "version": 1, "numDocs": docs, "current": is_current } });
            has_rejoined.fetch_or(call.path.contains("REJOIN"), Ordering::SeqCst);
            let body = match call.path.rsplit_once("&core=") {
                Some((_, core)) => {
                    json!({ "status": { core: index(if core.ends_with("n0") { 5 } else { successors_documents }) } })
                }
                None => reply(&cluster(2, &[if has_rejoined.load(Ordering::SeqCst) { "0 1*" } else { "0* 1" }])),
            };
            Some((200, body.to_string()))
        })
        .await;
        let calls = Calls { solr: &server.client(), admin: None, store: None, pods: &pods(), on_step: &|_, _| {} };
        let outcomes = leaders::execute(&hand_offs, &cloud, &calls, &mut Failures::new()).await;
        assert_eq!((&outcomes[0].1, server.calls("DELETEREPLICA").len()), (&Ok(()), deletions));
    }
}

fn admin_of(server: &SolrServer) -> super::admin::Admin {
    super::admin::Admin { solr: server.client(), via: pods()[0].clone(), pods: pods() }
}
