//! Changes that break clients while every replica stays active. `status` must name each.

use serde_json::json;
use solrcloud_tests::cloud::Cloud;
use solrcloud_tests::shell::{eventually, pause};

#[track_caller]
fn status_says(cloud: &Cloud, phrases: &[&str]) {
    let says = |status: &str| phrases.iter().all(|phrase| status.contains(phrase));
    let mut status = String::new();
    eventually(20, &format!("status says {phrases:?}"), || {
        status = cloud.kubectl("solr status books").ok();
        says(&status)
    });
    assert!(!status.contains("hunter2"), "{status}");
}

/// The cloud has passwords.
pub fn status_names_a_change_that_leaves_no_error(cloud: &Cloud) {
    cloud.create("tuned", "numShards=1&nrtReplicas=1");
    cloud.post("tuned/update?commit=true", &json!([{ "id": "a" }, { "id": "b" }]));
    // What is written within two seconds belongs to the set's first upload.
    pause(2.0);
    let status = cloud.kubectl("solr status books").ok();
    assert!(!status.contains("Cause:") && !status.contains("Solr has refused"), "{status}");

    cloud.post("tuned/config", &json!({ "set-property": { "updateHandler.autoSoftCommit.maxTime": -1 } }));
    cloud.post("tuned/update", &json!([{ "id": "unseen" }]));
    status_says(cloud, &["tuned has writes that no search finds", "autoSoftCommit.maxTime=-1"]);

    let invariants = json!({ "fq": "id:nothing", "password": "hunter2" });
    let handler = json!({ "name": "/select", "class": "solr.SearchHandler", "invariants": invariants });
    cloud.post("tuned/config", &json!({ "update-requesthandler": handler }));
    status_says(cloud, &["A search of tuned for *:* finds 0 of its", "fq=id:nothing"]);

    cloud.post("tuned/update?commit=true", &json!({ "delete": { "query": "*:*" } }));
    cloud.solr("admin/collections?action=DELETEALIAS&name=search");
    status_says(cloud, &["All documents of tuned were deleted", "The alias search was deleted"]);

    let slice = json!({
        "apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "addressType": "IPv4",
        "metadata": { "name": "left", "labels": { "kubernetes.io/service-name": "books-solrcloud-common" } },
        "endpoints": [{ "addresses": [cloud.get("pod books-solrcloud-zookeeper-0")["status"]["podIP"]] }],
    });
    cloud.apply(&slice).ok();
    status_says(cloud, &["Check the EndpointSlice left."]);
    cloud.kubectl("delete endpointslice left").ok();

    cloud.post("admin/authentication", &json!({ "set-user": { "stranger": "hunter2" } }));
    eventually(20, "Solr knows the user", || cloud.curl("-u stranger:hunter2", "tuned/select").out.contains("403"));
    (0..3).for_each(|_| drop(cloud.curl("-u stranger:hunter2", "tuned/select")));
    status_says(cloud, &["of stranger in the last minute, for lack of the permission read", "security.json in"]);
}
