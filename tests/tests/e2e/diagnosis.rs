//! The first line of `status` is true, and `check`, `rollout status` and the live screen agree with it.

use serde_json::{Value, json};
use solrcloud_core::support::json::items;
use solrcloud_tests::cloud::{Cloud, pod};
use solrcloud_tests::load::Load;
use solrcloud_tests::shell::{eventually, pause, quoted};
use solrcloud_tests::terminal::Terminal;

use crate::security::start_with_passwords;

fn first_line(cloud: &Cloud) -> String {
    let status = cloud.kubectl("solr status books").ok();
    status.lines().next().unwrap().trim_start_matches("State:").trim().into()
}

#[track_caller]
fn comes_first(cloud: &Cloud, words: &str) {
    eventually(40, &format!("status begins with {words:?}"), || first_line(cloud).starts_with(words));
}

#[track_caller]
fn has_no_warning(cloud: &Cloud) {
    let status = cloud.kubectl("solr status books -o json").json();
    assert!(status["state"] == "Ready" && items(&status["warnings"]).is_empty(), "{:#}", status["findings"]);
}

fn write(cloud: &Cloud, collection: &str, document: &Value) -> bool {
    let flags = format!("{} -H content-type:application/json -d {}", cloud.curl_flags, quoted(json!([document])));
    cloud.curl(&flags, &format!("{collection}/update")).code == Some(0)
}

/// Does this to the cloud again and again, until the work has ended.
fn meanwhile(client: impl Fn(), work: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        let work = scope.spawn(work);
        while !work.is_finished() {
            client();
            pause(0.1);
        }
    });
}

fn select_with(cloud: &Cloud, invariants: Value) {
    let handler = json!({ "name": "/select", "class": "solr.SearchHandler", "invariants": invariants });
    cloud.post("shop/config", &json!({ "update-requesthandler": handler }));
}

fn a_healthy_cloud_under_load_and_one_bad_client_show_no_warning(cloud: &Cloud) {
    let load = Load::on(cloud);
    let bad_client = || {
        cloud.curl(&cloud.curl_flags, "docs/select?q=nothing:1").says(22, "undefined field");
        assert!(!write(cloud, "docs", &json!({ "id": "bad", "count_i": "many" })));
    };
    meanwhile(bad_client, || {
        (0..4).for_each(|_| has_no_warning(cloud));
        cloud.kubectl("solr top books --queries").says(0, "/select q=nothing:1");
        cloud.kubectl(&format!("solr threads {}", pod(0))).says(0, "% CPU, ");
        cloud.kubectl("solr check books").says(0, "0 errors");
    });
    load.finish().assert_unnoticed();
    assert_eq!(cloud.kubectl("solr top books --by collection -o json").json()["items"][0]["perSecond"]["updates"], 0.0);
}

fn a_config_under_which_every_search_fails(cloud: &Cloud) {
    select_with(cloud, json!({ "fq": "gone:1" }));
    assert!(first_line(cloud).starts_with("Failing: Searches of shop fail."));
    cloud.kubectl("solr check books").says(1, "undefined field gone");
    let terminal = Terminal::running(&format!("kubectl solr watch -n {}", cloud.namespace));
    assert!(terminal.shows("Problem  Searches of shop fail.").lines().next().unwrap().contains("Failing"));
    meanwhile(
        || drop(cloud.curl(&cloud.curl_flags, "shop/select?q=id:a")),
        || eventually(40, "the controller knows", || cloud.condition("Stalled").starts_with("True SearchesFail")),
    );
    select_with(cloud, json!({}));
    cloud.ready();
}

fn a_schema_under_which_every_write_fails(cloud: &Cloud) {
    let title = |more: Value| {
        let field = solrcloud_core::support::json::merged(
            json!({ "name": "title", "type": "string", "docValues": false }),
            more,
        );
        cloud.post("shop/schema", &json!({ "replace-field": field }));
    };
    let mut breaks =
        [(json!({ "docValues": true }), json!({ "id": "b", "title": "B" }), "no longer fits its index")].to_vec();
    breaks.push((json!({ "required": true }), json!({ "id": "c" }), "missing required field: title"));
    for (change, document, cause) in breaks {
        assert!(write(cloud, "shop", &document));
        title(change);
        meanwhile(
            || assert!(!write(cloud, "shop", &document)),
            || {
                eventually(40, "the controller knows", || cloud.condition("Stalled").starts_with("True WritesFail"));
                assert!(first_line(cloud).starts_with("Failing: Writes to shop fail"));
                cloud.kubectl("solr check books").says(1, cause);
            },
        );
        title(json!({}));
        meanwhile(|| assert!(write(cloud, "shop", &document)), || cloud.ready());
        comes_first(cloud, "Ready: ");
    }
}

fn a_failed_backup(cloud: &Cloud) {
    let spec = json!({ "solrCloud": "books", "repositoryName": "nowhere" });
    let metadata = json!({ "name": "lost" });
    cloud.apply(&json!({ "apiVersion": "solr.apache.org/v1beta1", "kind": "SolrBackup", "metadata": metadata, "spec": spec })).ok();
    comes_first(cloud, "Ready, with an error: SolrBackup lost: ");
    cloud.kubectl("solr check books").says(1, "ERROR backup-failed");
    cloud.kubectl("delete solrbackup lost").ok();
}

/// The cloud has `docs`, and is left as it was.
pub fn the_first_line_is_true(cloud: &Cloud) {
    a_healthy_cloud_under_load_and_one_bad_client_show_no_warning(cloud);
    cloud.create("shop", "numShards=2&nrtReplicas=0&tlogReplicas=1&pullReplicas=1");
    cloud.post("shop/schema", &json!({ "add-field": { "name": "title", "type": "string", "docValues": false } }));
    cloud.post("shop/update?commit=true", &(0..20).map(|n| json!({ "id": n, "title": "A" })).collect());
    a_config_under_which_every_search_fails(cloud);
    a_schema_under_which_every_write_fails(cloud);
    a_failed_backup(cloud);
    cloud.solr("admin/collections?action=DELETE&name=shop");
}

mod long {
    use super::*;

    #[test]
    #[ignore = "needs the lab: make e2e-long"]
    fn the_first_line_is_true_on_solr_10() {
        let cloud = start_with_passwords("diagnosis", json!({ "replicas": 2, "solrImage": { "tag": "10.0.0" } }));
        cloud.fill(2, 2);
        the_first_line_is_true(&cloud);
    }

    #[test]
    #[ignore = "needs the lab: make e2e-long"]
    fn a_rollout_that_makes_every_write_fail_does_not_end_as_ready() {
        let cloud = Cloud::start("diagnosis", json!({ "replicas": 2 }));
        cloud.fill(1, 2);
        // The default config's chain completes such a date, and the property turns that chain off.
        let document = json!({ "id": "a", "when_dt": "2020-01-01" });
        assert!(write(&cloud, "docs", &document));
        meanwhile(
            || _ = write(&cloud, "docs", &document),
            || {
                cloud.edit(json!({ "solrOpts": "-Dupdate.autoCreateFields=false" }));
                cloud.stalls("WritesFail", "rollout undo");
                cloud.kubectl("solr status books").says(0, "Invalid Date String");
                cloud.kubectl("solr rollout undo books --yes").ok();
                cloud.ready();
            },
        );
    }
}
