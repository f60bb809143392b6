//! Whose fault it is when requests fail, and what that does to the conditions.

use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::clients::{ClientWatch, Tried};
use super::code::Code;
use crate::cloud::snapshot::Snapshot;
use crate::solr_state::figures::{CoreFigures, Figures, Outcomes, PodFigures};
use crate::testing::{edited, running, store_status, with_history};

/// A cloud with one shard, and a controller that watches it.
struct Scene {
    snapshot: Snapshot,
    watch: ClientWatch,
    counted: Outcomes,
    counted_in_shard2: Outcomes,
    /// How many of the two trial searches pass, and the status of the next.
    trial: (usize, u16),
    config_changed_at: Option<Timestamp>,
    service_error: Option<String>,
}

fn searches(good: f64, bad: f64) -> Outcomes {
    Outcomes { searches: good + bad, failed_searches: bad, ..Outcomes::default() }
}

fn writes(good: f64, bad: f64) -> Outcomes {
    Outcomes { adds: good + bad, refused_adds: bad, failed_writes: bad, ..Outcomes::default() }
}

impl Scene {
    fn of(mut snapshot: Snapshot, trial: (usize, u16)) -> Self {
        snapshot.solr.settings.entry("docs".into()).or_default().config_set = Some("shop".into());
        let (watch, counted, counted_in_shard2, config_changed_at, service_error) = Default::default();
        let mut scene = Self { snapshot, watch, counted, counted_in_shard2, trial, config_changed_at, service_error };
        scene.after(0, Outcomes::default());
        scene
    }

    fn new() -> Self {
        Self::of(running(json!({}), &["0* 1"]), (2, 200))
    }

    /// One pass, so many seconds and these requests later. Returns the reason of `Ready`.
    fn after(&mut self, seconds: i64, requests: Outcomes) -> String {
        self.snapshot.now += SignedDuration::from_secs(seconds);
        self.counted = [self.counted, requests].into_iter().sum();
        if self.watch.is_count_due(&self.snapshot) {
            let cores = [("docs_shard1_replica_n0", self.counted), ("docs_shard2_replica_n0", self.counted_in_shard2)]
                .map(|(core, outcomes)| (core.into(), CoreFigures { outcomes, ..Default::default() }));
            let pod = PodFigures { cores: cores.into(), ..Default::default() };
            self.watch.count(&self.snapshot, &Figures([("pod".into(), Ok(pod))].into()), self.service_error.clone());
        }
        for question in self.watch.questions() {
            let (passed, status) = self.trial;
            let tried = question.search.then(|| Tried { passed, refusal: (passed < 2).then(|| (status, "no".into())) });
            let own = tried.iter().map(|_| searches(passed as f64, f64::from(u8::from(passed < 2))));
            self.counted = own.chain([self.counted]).sum();
            self.watch.answer(&question, tried, self.config_changed_at, self.snapshot.now);
        }
        let (failures, is_unchecked) = self.watch.verdict(&self.snapshot);
        (self.snapshot.inputs.client_failures, self.snapshot.inputs.are_clients_unchecked) = (failures, is_unchecked);
        store_status(&mut self.snapshot);
        self.snapshot.status().condition("Ready").unwrap().reason.clone()
    }

    fn idle(&mut self, seconds: i64) -> String {
        self.after(seconds, Outcomes::default())
    }

    /// The pass in which the last pod of a rollout has come back.
    fn restarted(&mut self) -> String {
        self.snapshot.cloud.status.as_mut().unwrap().operation = Some(Default::default());
        for condition in self.snapshot.objects.pods[0].status.as_mut().unwrap().conditions.iter_mut().flatten() {
            condition.last_transition_time = serde_json::from_value(json!(self.snapshot.now)).unwrap();
        }
        self.idle(20)
    }
}

const READY: &str = "AllPodsReady";

#[test]
fn bad_requests_of_one_client_raise_no_alarm_even_with_no_other_client() {
    let mut scene = Scene::new();
    scene.config_changed_at = Some(scene.snapshot.now - SignedDuration::from_secs(30));
    scene.after(11, writes(5.0, 0.0));
    for _ in 0..5 {
        assert_eq!(scene.after(11, [searches(0.0, 90.0), writes(0.0, 90.0)].into_iter().sum()), READY);
    }
}

#[test]
fn writes_that_failed_before_a_change_or_a_restart_are_not_blamed_on_it() {
    let mut scene = Scene::new();
    scene.after(11, writes(5.0, 0.0));
    scene.after(11, writes(0.0, 9.0));
    scene.config_changed_at = Some(scene.snapshot.now + SignedDuration::from_secs(5));
    assert_eq!(scene.after(11, writes(0.0, 9.0)), READY);
    scene.restarted();
    assert_eq!([scene.idle(1), scene.after(2, writes(0.0, 9.0))], ["Checking", READY]);
}

#[test]
fn searches_that_fail_for_everyone_stall_the_cloud_until_they_pass() {
    let mut scene = Scene::new();
    scene.trial = (0, 400);
    assert_eq!([scene.after(11, searches(0.0, 3.0)), scene.idle(100)], ["SearchesFail"; 2]);
    let status = scene.snapshot.status();
    assert_eq!(
        ["Stalled", "Degraded"].map(|kind| status.holding(kind).and_then(Code::of)),
        [Some(Code::SearchesFail); 2]
    );
    scene.trial = (2, 200);
    assert_eq!(scene.idle(3), READY);
}

#[test]
fn a_default_field_that_is_gone_counts_only_while_clients_fail() {
    let mut scene = Scene::new();
    scene.trial = (1, 400);
    scene.restarted();
    assert_eq!([scene.idle(1), scene.idle(2)], ["Checking", READY]);
    assert_eq!([scene.after(11, searches(0.0, 9.0)), scene.after(3, searches(9.0, 0.0))], ["SearchesFail", READY]);
}

#[test]
fn a_config_that_has_always_needed_parameters_is_judged_by_its_clients() {
    let mut scene = Scene::of(running(json!({}), &["0* 1"]), (0, 400));
    scene.restarted();
    assert_eq!([scene.idle(1), scene.idle(2), scene.after(11, searches(50.0, 5.0))], ["Checking", READY, READY]);
    assert_eq!([scene.after(11, searches(0.0, 5.0)), scene.idle(61)], ["SearchesFail", READY]);
}

#[test]
fn writes_fail_if_none_has_succeeded_since_the_config_changed() {
    let mut scene = Scene::new();
    scene.config_changed_at = Some(scene.snapshot.now + SignedDuration::from_secs(5));
    assert_eq!([scene.after(11, writes(50.0, 2.0)), scene.after(11, writes(0.0, 2.0))], [READY; 2]);
    // One more is on its way to be refused.
    assert_eq!([scene.after(11, writes(1.0, 40.0)), scene.idle(30)], ["WritesFail"; 2]);
    assert_eq!(scene.after(3, writes(1.0, 0.0)), READY);
}

#[test]
fn failures_in_one_shard_beside_good_writes_in_another_do_not_hide_a_later_bad_change() {
    let mut scene = Scene::of(running(json!({}), &["0* 1", "0* 1"]), (2, 200));
    scene.counted_in_shard2 = writes(0.0, 9.0);
    assert_eq!(scene.after(11, writes(5.0, 0.0)), READY);
    scene.config_changed_at = Some(scene.snapshot.now + SignedDuration::from_secs(1));
    assert_eq!(scene.after(11, writes(0.0, 9.0)), "WritesFail");
}

#[test]
fn a_read_only_collection_is_named_as_the_cause() {
    let mut scene = Scene::new();
    scene.snapshot.solr.settings.entry("docs".into()).or_default().read_only = true;
    assert_eq!([scene.idle(11), scene.after(11, writes(0.0, 3.0))], [READY, "WritesFail"]);
    assert!(scene.snapshot.inputs.client_failures[0].message.ends_with("The collection is read-only."));
}

#[test]
fn a_rollout_that_breaks_searches_or_writes_is_never_ready_and_its_undo_is_no_stall() {
    for (trial, requests, reason) in
        [((0, 400), Outcomes::default(), "SearchesFail"), ((2, 200), writes(0.0, 9.0), "WritesFail")]
    {
        let mut scene = Scene::of(with_history(&[json!({}), json!({ "solrOpts": "-Da=b" })]), (2, 200));
        scene.trial = trial;
        assert_eq!(scene.restarted(), "Checking");
        assert_ne!(scene.idle(1), READY);
        assert_eq!(scene.after(2, requests), reason);
        assert!(scene.snapshot.status().holding("Stalled").unwrap().message.contains("rollout undo"));
        scene.watch = ClientWatch::default();
        assert_ne!(scene.idle(70), READY, "a new controller looks before it says so");
        assert_eq!(scene.after(2, [requests, searches(0.0, 3.0)].into_iter().sum()), reason);
        scene.snapshot = edited(scene.snapshot, json!({ "solrLogLevel": "WARN" }));
        assert_eq!((scene.idle(1).as_str(), scene.snapshot.status().holding("Stalled")), ("Rollout", None));
    }
}

#[test]
fn a_cloud_is_ready_only_while_its_service_answers() {
    let mut scene = Scene::new();
    scene.service_error = Some("Connection refused".into());
    assert_eq!([scene.restarted(), scene.idle(1)], ["Checking", "ServiceUnreachable"]);
    assert!(scene.snapshot.status().holding("Stalled").is_none());
    assert!(scene.idle(30) == "ServiceUnreachable" && scene.snapshot.status().holding("Stalled").is_some());
    scene.service_error = None;
    assert_eq!(scene.idle(1), READY);
}

#[test]
fn a_cloud_with_no_pod_has_no_client_to_check() {
    let mut stopped = running(json!({ "replicas": 0 }), &[""; 0]);
    stopped.solr = crate::solr_state::solr_view::SolrView::unreadable("no Solr container is running");
    assert_eq!(Scene::of(stopped, (2, 200)).idle(1), READY);
}
