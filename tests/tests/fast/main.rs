//! The real controller and plugin against fakes. They need no cluster, and spend their time waiting.
//!
//! Hand-offs, port-forwards and ACLs go over their real protocols, and the controller has only the permissions that it
//! is installed with. The fakes have no documents, no TLS and one ZooKeeper member, and run none of the pods' scripts.
//! With `RUST_LOG=info`, a failed test shows the controller's log.

mod access;
mod diagnosis;
mod kubeconfig;
mod moves;
mod proof;
mod requests;
mod restarts;
mod secrets;
mod single_copies;
mod storage;
mod upgrade;

use serde_json::Value;
use solrcloud_tests::fake::Fake;

fn cluster() -> Fake {
    Fake::new(env!("CARGO_BIN_EXE_plugin"))
}

/// A Ready cloud, with the collection `docs` if there are shards.
fn cloud(spec: Value, shards: &[&str]) -> Fake {
    let mut fake = cluster();
    fake.start_controller();
    fake.create(spec);
    fake.ready();
    fake.fill("docs", shards);
    fake
}

/// Restarts every pod, and sees that no leader went without a hand-off and that no node was shut out.
fn restart(fake: &Fake) {
    let before = fake.uids("pods");
    fake.plugin("rollout restart books --yes").ok();
    fake.plugin("rollout status books --timeout 2m").says(0, "is Ready");
    let kept: Vec<_> =
        fake.uids("pods").into_iter().filter(|(name, uid)| before[name] == *uid).map(|it| it.0).collect();
    assert_eq!(kept, ["books-solrcloud-zookeeper-0"]);
    let solr = &fake.world().solr;
    assert_eq!([&solr.leaders_lost[..], &solr.shut_out].concat(), [""; 0]);
}

/// Deletes the SolrCloud, and waits until its pods have gone.
fn delete_cloud(fake: &Fake) {
    fake.delete("solrclouds", "books");
    fake.until("the pods are gone", || fake.uids("pods").is_empty());
}
