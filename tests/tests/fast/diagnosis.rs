//! Every screen says the same of a cloud whose clients are not served.

use serde_json::json;
use solrcloud_tests::cloud::pod;
use solrcloud_tests::fake::kubernetes::request::Refusal;

use crate::cloud;

#[test]
fn a_rollout_under_which_searches_fail_does_not_end_as_ready_although_no_pod_is_left_to_compare_with() {
    let single = json!({ "replicas": 1, "updateStrategy": { "managed": { "singleCopyShards": "Restart" } } });
    let fake = cloud(single, &["0"]);
    fake.edit(json!({ "solrOpts": "-DsearchError=NoSuchParser" }));
    fake.plugin("rollout status books --timeout 1m").says(3, "(SearchesFail): Searches of docs fail.");
    let status = fake.plugin("status books").ok();
    assert!(status.lines().next().unwrap().contains(" Failing: Searches of docs fail."), "{status}");
    fake.plugin("status -A").says(0, "Failing");
    fake.plugin("check books").says(1, "ERROR searches-fail: Searches of docs fail.");
    fake.plugin("rollout undo books --yes").ok();
    fake.plugin("rollout status books --timeout 1m").says(0, "is Ready");
}

#[test]
fn a_rollout_is_not_ready_before_the_common_service_answers() {
    let fake = cloud(json!({}), &["0 1"]);
    let before = fake.uids("pods");
    fake.world().solr.is_service_broken = true;
    fake.plugin("rollout restart books --pod 2 --yes").ok();
    fake.until("the pod has restarted", || fake.uids("pods").get(&pod(2)).is_some_and(|uid| *uid != before[&pod(2)]));
    fake.until("the Service is blamed", || fake.condition("Ready").starts_with("False ServiceUnreachable"));
    fake.plugin("rollout status books --watch=false").says(4, "cannot connect to the Service books-solrcloud-common");
    fake.plugin("check books").says(1, "ERROR service-unreachable");
    fake.world().solr.is_service_broken = false;
    fake.ready();
}

#[test]
fn a_webhook_that_refuses_the_status_is_a_stall_all_the_same() {
    let fake = cloud(json!({}), &["0 1"]);
    let of_status =
        Refusal { matches: Box::new(|it| it.key.resource == "solrclouds" && it.subresource == "status"), code: 400 };
    fake.world().kubernetes.refusals.push(of_status);
    fake.edit(json!({ "solrLogLevel": "WARN" }));
    fake.plugin("rollout status books --timeout 1m")
        .says(3, "(ObjectRefused): The API server refuses the SolrCloud's status");
    fake.plugin("status books").says(0, "Stalled: The API server refuses the SolrCloud's status");
}
