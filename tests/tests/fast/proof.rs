//! A change that is bad costs no pod, or one if only a running pod can show it.

use serde_json::{Value, json};
use solrcloud_core::support::json::text;
use solrcloud_tests::cloud::pod;
use solrcloud_tests::fake::Fake;

use crate::cloud;

fn on_solr_9(more: Value) -> Fake {
    cloud(solrcloud_core::support::json::merged(json!({ "solrImage": { "tag": "9.10.1" } }), more), &["0 1", "1 2"])
}

fn tag(tag: &str) -> Value {
    json!({ "solrImage": { "tag": tag } })
}

fn pod_options(options: Value) -> Value {
    json!({ "customSolrKubeOptions": { "podOptions": options } })
}

fn solr_uids(fake: &Fake) -> Vec<String> {
    (0..3).map(|n| text(&fake.get("pods", &pod(n))["metadata"]["uid"]).to_owned()).collect()
}

fn replaced(fake: &Fake, before: &[String]) -> Vec<usize> {
    (0..3).filter(|&n| solr_uids(fake)[n] != before[n]).collect()
}

fn solr_of(fake: &Fake, ordinal: usize) -> Value {
    fake.get("pods", &pod(ordinal))["spec"]["containers"][0].take()
}

/// Deletes the pod, as a drain does, and returns the Solr container that it comes back with.
fn recreated(fake: &Fake, ordinal: usize) -> Value {
    let uid = solr_uids(fake).remove(ordinal);
    // A real pod's preStop wait gives the controller many passes.
    let hold =
        |finalizers: Value| fake.patch("pods", &pod(ordinal), json!({ "metadata": { "finalizers": finalizers } }));
    hold(json!(["example.com/pre-stop"]));
    fake.delete("pods", &pod(ordinal));
    fake.passes(3);
    hold(json!([]));
    fake.until("the pod is back", || {
        let pod = fake.get("pods", &pod(ordinal));
        pod["metadata"]["uid"] != uid && pod["status"]["containerStatuses"][0]["ready"] == true
    });
    solr_of(fake, ordinal)
}

fn trials(fake: &Fake) -> usize {
    fake.uids("pods").keys().filter(|name| name.contains("trial")).count()
}

#[track_caller]
fn has_all(message: &str, words: &[&str]) {
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} in {message}");
}

#[test]
fn a_pod_that_the_api_server_refuses_stops_no_pod_and_a_correction_clears_the_stall() {
    let fake = on_solr_9(json!({}));
    let before = solr_uids(&fake);
    fake.world().kubernetes.pod_policy = Some(|pod| {
        pod.to_string().contains("64Gi").then(|| "maximum memory usage per Container is 4Gi, but limit is 64Gi".into())
    });
    fake.edit(pod_options(json!({ "resources": { "limits": { "memory": "64Gi" } } })));
    has_all(
        &fake.stalls("PodRefused"),
        &["maximum memory usage per Container is 4Gi", "waive books -n shop admission"],
    );
    assert_eq!(solr_uids(&fake), before);
    assert!(recreated(&fake, 2)["resources"]["limits"].is_null());
    fake.edit(pod_options(json!({ "resources": { "limits": { "memory": "3Gi" } } })));
    fake.ready();
    assert_eq!(solr_of(&fake, 0)["resources"]["limits"]["memory"], "3Gi");
}

#[test]
fn a_plain_restart_waits_for_admission_too_but_not_for_a_quota_that_the_old_pod_fills() {
    let fake = on_solr_9(json!({}));
    let before = solr_uids(&fake);
    fake.world().kubernetes.pod_policy = Some(|_| Some("violates PodSecurity".into()));
    fake.plugin("rollout restart books --yes").ok();
    fake.stalls("PodRefused");
    assert_eq!(solr_uids(&fake), before);
    fake.world().kubernetes.pod_policy =
        Some(|_| Some("exceeded quota: all, requested: pods=1, used: pods=4, limited: pods=4".into()));
    fake.ready();
    assert_eq!(replaced(&fake, &before), [0, 1, 2]);
}

#[test]
fn an_image_that_cannot_be_pulled_stops_no_pod() {
    let fake = on_solr_9(json!({}));
    let before = solr_uids(&fake);
    let image = text(&solr_of(&fake, 0)["image"]).replace("9.10.1", "9.10.99");
    fake.world().kubernetes.kubelet.missing_images.insert(image);
    fake.edit(tag("9.10.99"));
    has_all(&fake.stalls("TrialFailed"), &["9.10.99 cannot be pulled", "Back-off pulling image"]);
    assert_eq!(solr_uids(&fake), before);
    assert!(text(&recreated(&fake, 1)["image"]).ends_with("9.10.1"));
    fake.plugin("rollout undo books --yes").ok();
    fake.ready();
    fake.until("the trial's pod is gone", || trials(&fake) == 0);
    assert_eq!(replaced(&fake, &before), [1]);
}

#[test]
fn a_config_set_that_fails_the_trial_stops_no_pod_until_the_rule_is_waived() {
    let fake = on_solr_9(json!({}));
    let before = solr_uids(&fake);
    let image = text(&solr_of(&fake, 0)["image"]).replace("9.10.1", "10.0.0");
    fake.world()
        .kubernetes
        .kubelet
        .failing_trials
        .insert(image, "The config set docs does not load: solr.PythonResponseWriter".into());
    fake.edit(tag("10.0.0"));
    has_all(&fake.stalls("TrialFailed"), &["solr.PythonResponseWriter", "waive books -n shop trial"]);
    fake.until("the trial's pod is gone", || trials(&fake) == 0);
    fake.passes(2);
    assert_eq!((solr_uids(&fake), trials(&fake)), (before.clone(), 0));
    fake.plugin("rollout status books").says(3, "(TrialFailed)");
    fake.plugin("rollout waive books trial --yes").ok();
    fake.ready();
    assert_eq!(replaced(&fake, &before), [0, 1, 2]);
}

#[test]
fn a_good_upgrade_runs_by_itself_and_cannot_be_taken_back() {
    let fake = on_solr_9(json!({ "solrSecurity": {} }));
    let manifest = std::env::temp_dir().join(format!("upgrade-{}.json", std::process::id()));
    let mut cloud = fake.get("solrclouds", "books");
    cloud["spec"]["solrImage"]["tag"] = "10.0.0".into();
    std::fs::write(&manifest, cloud.to_string()).unwrap();
    let plan = fake.plugin(&format!("rollout plan books -f {} -o json", manifest.display())).json();
    let checks: Vec<_> = plan["checks"].as_array().unwrap().iter().map(|check| text(&check["rule"])).collect();
    assert_eq!(checks, ["downgrade", "skipped-major", "admission", "index-too-old", "trial", "late-fault"]);
    std::fs::remove_file(manifest).unwrap();

    fake.world().kubernetes.kubelet.holds_trials = true;
    fake.edit(tag("10.0.0"));
    fake.until("the trial runs", || fake.condition("Progressing").contains("Trying the change on Solr 10.0.0"));
    assert!(text(&recreated(&fake, 0)["image"]).ends_with("9.10.1"));
    fake.world().kubernetes.kubelet.holds_trials = false;
    fake.plugin("rollout status books --timeout 2m").says(0, "is Ready");
    assert_eq!((fake.get("solrclouds", "books")["status"]["version"].take(), trials(&fake)), (json!("10.0.0"), 0));

    let before = solr_uids(&fake);
    fake.plugin("rollout undo books --yes").says(1, "Solr 9.10.1 cannot take over from 10.0.0");
    fake.edit(tag("9.10.1"));
    has_all(&fake.stalls("DowngradeRefused"), &["Set the tag back to 10.0.0", "backup list"]);
    fake.edit(tag("10.0.0"));
    fake.ready();
    assert_eq!(solr_uids(&fake), before);
}

#[test]
fn a_skipped_major_version_and_an_old_index_stop_no_pod() {
    let fake = on_solr_9(json!({}));
    let before = solr_uids(&fake);
    fake.edit(tag("11.0.0"));
    has_all(&fake.stalls("MajorVersionSkipped"), &["the last release of Solr 10"]);
    fake.world().solr.indexes_created_by = Some(8);
    fake.edit(tag("10.0.0"));
    has_all(&fake.stalls("IndexTooOld"), &["the index of docs, which Solr 8 created"]);
    assert_eq!((solr_uids(&fake), trials(&fake)), (before, 0));
}

#[test]
fn while_a_canary_waits_each_pod_comes_back_as_it_was_and_a_revert_takes_it_back() {
    let fake = on_solr_9(json!({ "updateStrategy": { "managed": { "canary": 1 } } }));
    let before = solr_uids(&fake);
    fake.edit(tag("10.0.0"));
    let waits = || fake.plugin("rollout status books --timeout 1m").says(0, "The canary runs on");
    waits();
    let [canary] = replaced(&fake, &before)[..] else { panic!("not one canary") };
    for (ordinal, version) in [((canary + 1) % 3, "9.10.1"), (canary, "10.0.0"), ((canary + 2) % 3, "9.10.1")] {
        assert!(
            text(&recreated(&fake, ordinal)["image"]).ends_with(version),
            "pod {ordinal}, and the canary is {canary}"
        );
        has_all(&waits(), &[&format!("The canary runs on {}.", pod(canary))]);
    }
    let before = solr_uids(&fake);
    fake.edit(tag("9.10.1"));
    fake.ready();
    assert_eq!(replaced(&fake, &before), [canary]);
    assert!(
        fake.get("statefulsets", "books-solrcloud")["metadata"]["annotations"]["solr.apache.org/wanted-revision"]
            .is_null()
    );
}

#[test]
fn a_liveness_probe_that_kills_late_reaches_one_pod() {
    let fake = on_solr_9(json!({ "updateStrategy": { "managed": { "maxPodsUnavailable": 0 } } }));
    let before = solr_uids(&fake);
    let probe = json!({ "httpGet": { "path": "/solr/admin/info/sytem", "port": 8983 }, "initialDelaySeconds": 60 });
    fake.edit(pod_options(json!({ "livenessProbe": probe })));
    fake.until("the first pod is on probation", || {
        fake.condition("Progressing").contains("because the livenessProbe has changed")
    });
    fake.passes(2);
    let [first] = replaced(&fake, &before)[..] else { panic!("not one pod") };

    let victim = fake.get("pods", &pod(first));
    {
        let kubernetes = &mut fake.world().kubernetes;
        kubernetes.kubelet.kill_solr(
            &mut kubernetes.store,
            &victim,
            "Liveness probe failed: HTTP probe failed with statuscode: 404",
        );
    }
    has_all(&fake.stalls("PodFailing"), &[&pod(first), "statuscode: 404", "/solr/admin/info/sytem"]);
    assert_eq!(recreated(&fake, (first + 1) % 3)["livenessProbe"]["httpGet"]["path"], "/solr/admin/info/system");

    let before = solr_uids(&fake);
    fake.edit(pod_options(json!({ "livenessProbe": null })));
    fake.ready();
    assert_eq!(replaced(&fake, &before), [first]);
}

#[test]
fn a_pod_whose_searches_fail_stops_the_rollout_until_the_rule_is_waived() {
    let fake = on_solr_9(json!({ "solrSecurity": {} }));
    let before = solr_uids(&fake);
    fake.edit(json!({ "solrOpts": "-DsearchError=NoSuchParser" }));
    fake.until("the failure holds the rollout", || fake.condition("Progressing").contains("NoSuchParser"));
    fake.passes(10);
    fake.stand_still(30);
    has_all(&fake.stalls("SearchesFail"), &["a search of docs fails on the updated pod", "NoSuchParser"]);
    assert_eq!(replaced(&fake, &before).len(), 1);
    fake.plugin("rollout waive books late-fault --yes").ok();
    fake.until("every pod has the change", || fake.condition("Stalled").contains("Searches of docs fail."));
    assert_eq!(replaced(&fake, &before), [0, 1, 2]);
}
