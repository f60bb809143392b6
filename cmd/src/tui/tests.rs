use crate::diagnose::findings::log::Entry;
use crossterm::event::{KeyCode, KeyEvent};
use kube::ResourceExt;
use ratatui::backend::TestBackend;
use ratatui::style::Color;
use serde_json::json;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::solr_state::cluster_state::ShardState;
use solrcloud_core::testing::{edited, names, now, running, store_status, with_sizes};

use super::messages::Intent;
use super::*;
use crate::cluster::logs::LogItem;

/// One pod is back from its restart, with a replica still recovering.
fn mid_rollout() -> Snapshot {
    let cloud = running(json!({ "replicas": 4 }), &["0* 1T", "2* 3r", "1* 2 0P"]);
    let mut snapshot = edited(cloud, json!({ "solrImage": { "tag": "10.0.0" } }));
    snapshot.objects.pods[3] =
        running(json!({ "replicas": 4, "solrImage": { "tag": "10.0.0" } }), &[""; 0]).objects.pods.remove(3);
    let restart = json!({ "pod": snapshot.objects.pods[3].name_any(), "uid": "old", "wave": 1, "started": now() });
    let status = snapshot.cloud.status.as_mut().unwrap();
    (status.rollout, status.seconds_per_pod) =
        (serde_json::from_value(json!({ "restarts": [restart] })).unwrap(), Some(30));
    store_status(&mut snapshot);
    let cloud = solrcloud_core::evaluation::evaluate(&snapshot).cloud;
    snapshot.solr.figures = with_sizes(cloud, &[500, 900, 100], &[3000, 100, 3000, 3000]).figures;
    snapshot
}

fn showing(snapshot: Snapshot, mut app: App) -> App {
    app.open(names());
    app.take(vec![Update::CloudView { cloud_view: Box::new(CloudView::of(snapshot)), stale_solr: None }], now());
    app
}

fn app() -> App {
    showing(mid_rollout(), App::new(false, true))
}

fn screen_of(app: &mut App, width: u16, height: u16) -> TestBackend {
    let mut terminal = ratatui::Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| draw(frame, app)).unwrap();
    terminal.backend().clone()
}

fn screen(app: &mut App) -> String {
    screen_of(app, 80, 24).to_string()
}

fn type_in(app: &mut App, keys: &str) -> Option<Effect> {
    let code = |key| if key == '\n' { KeyCode::Enter } else { KeyCode::Char(key) };
    keys.chars().map(|key| app.press(KeyEvent::from(code(key)))).last().flatten()
}

fn asking_to_restart() -> App {
    let mut app = app();
    let Some(Effect::Propose(id, Intent::Restart { pod: None, at: None })) = type_in(&mut app, "R") else { panic!() };
    let proposal =
        crate::rollout::propose_restart::restart(&CloudView::of(running(json!({}), &["0* 1"])), &[], None, None);
    app.take(vec![Update::Proposed(id, Ok(proposal.unwrap()))], now());
    app
}

#[test]
fn the_screens_of_a_rollout() {
    for (name, keys) in
        [("overview", ""), ("plan", "2"), ("map", "3ll"), ("help", "?"), ("top", "6"), ("replicas", "G\njj\n")]
    {
        let mut app = app();
        type_in(&mut app, keys);
        insta::assert_snapshot!(name, screen(&mut app));
    }
    insta::assert_snapshot!("confirm", screen(&mut asking_to_restart()));
}

#[test]
fn enter_alone_cancels_and_readonly_has_no_action() {
    assert!(type_in(&mut asking_to_restart(), "\n").is_none());
    assert!(matches!(type_in(&mut asking_to_restart(), "l\n"), Some(Effect::Make(_))));
    let mut app = showing(mid_rollout(), App::new(true, true));
    for key in ["r", "R", "t", "T", "s", "e", "p", "c", "u", "w", "L", "b", "B", "f", "m", "a", "i"] {
        assert!(type_in(&mut app, key).is_none() && app.dialog.is_none());
    }
}

#[test]
fn an_action_goes_to_the_pod_that_the_filter_left() {
    let Some(Effect::Propose(_, intent)) = type_in(&mut app(), "/cloud-2\ne") else { panic!() };
    assert_eq!(intent, Intent::Evict("books-solrcloud-2".into()));
    assert!(type_in(&mut app(), "/nothing\ne").is_none());
}

#[test]
fn stale_data_stays_on_screen_with_its_age() {
    let mut app = app();
    app.take(vec![Update::Lost("connection refused".into())], now() + jiff::SignedDuration::from_secs(42));
    let screen = screen(&mut app);
    assert!(screen.contains("STALE for 42s") && screen.contains("books-solrcloud-3"), "{screen}");
}

#[test]
fn no_colour_is_none_and_a_log_cannot_steer_the_terminal() {
    let mut app = showing(mid_rollout(), App::new(false, false));
    assert!(
        screen_of(&mut app, 80, 24)
            .buffer()
            .content
            .iter()
            .all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
    );
    type_in(&mut app, "5");
    app.take(
        vec![LogItem::Entry { pod: "p-0".into(), entry: Entry::new(now(), "ERROR \u{1b}]0;title\u{7}".into()) }.into()],
        now(),
    );
    assert!(screen(&mut app).contains("ERROR \u{fffd}]0;title\u{fffd}"));
}

#[test]
fn any_keys_at_any_size_leave_a_screen_that_help_can_open_over() {
    let mut rng = fastrand::Rng::with_seed(3);
    let keys: Vec<char> = "12345678jklhgG/é?\n\nrtTsepoOvmfiawB ".chars().collect();
    for mut app in
        [app(), asking_to_restart(), showing(solrcloud_core::testing::created(json!({})), App::new(false, true))]
    {
        for _ in 0..600 {
            type_in(&mut app, &keys[rng.usize(..keys.len())].to_string());
            let most = rng.choice([6, 30, 100]).unwrap();
            screen_of(&mut app, rng.u16(..most), rng.u16(..most / 2));
            if rng.u8(..10) == 0 {
                (app.dialog, app.is_filtering) = (None, false);
            }
        }
        (app.dialog, app.is_filtering) = (None, false);
        type_in(&mut app, "?");
        assert!(screen(&mut app).contains("any key closes"));
    }
}

#[test]
fn events_that_may_not_be_read_are_not_called_absent() {
    let mut app = app();
    app.take(vec![Update::EventsBreak("a permission is missing: cannot list events".into())], now());
    type_in(&mut app, "4");
    assert!(screen(&mut app).contains("cannot list events"));
}

#[test]
fn a_long_collection_name_leaves_room_for_its_health_and_a_split_is_shown_as_work() {
    let mut snapshot = running(json!({}), &["0* 1", "2r"]);
    let shards = &mut std::sync::Arc::make_mut(snapshot.solr.cluster.as_mut().unwrap()).shards;
    shards.iter_mut().for_each(|shard| shard.collection = "c".repeat(100));
    shards[1].state = ShardState::Construction;
    let mut app = showing(snapshot, App::new(false, true));
    assert!(app.cloud_view.as_ref().unwrap().health().1.contains("Being created, split"));
    assert!(screen(&mut app).contains("cc  healthy  2/2"));
    type_in(&mut app, "3");
    assert!(screen(&mut app).contains("building"));
}

#[test]
fn enter_drills_to_a_replica_whose_keys_act_on_it_and_escape_comes_back() {
    let mut app = app();
    type_in(&mut app, "6ooooo");
    assert!(screen(&mut app).contains("SIZE↓"), "{}", screen(&mut app));
    let Some(Effect::Propose(_, intent)) = type_in(&mut app, "G\n\njf") else { panic!() };
    assert_eq!(intent, Intent::Repair(Some("docs_shard2_replica_n1".into())));
    (0..3).for_each(|_| drop(app.press(KeyEvent::from(KeyCode::Esc))));
    assert!(screen(&mut app).contains(">docs "), "{}", screen(&mut app));
}

#[test]
fn a_wide_terminal_has_more_columns() {
    let mut app = app();
    assert!(screen_of(&mut app, 160, 50).to_string().contains("RESTARTS") && !screen(&mut app).contains("RESTARTS"));
    type_in(&mut app, "6");
    assert!(screen_of(&mut app, 160, 50).to_string().contains("LEADERS") && !screen(&mut app).contains("LEADERS"));
}

#[test]
fn the_log_fits_80_columns() {
    let mut app = app();
    type_in(&mut app, "5");
    let logged = |rest: &str| {
        let context =
            "(qtp1482246673-24-books-solrcloud-0.shop-165) [c:docs s:shard1 r:core_node2 x:docs_shard1_replica_n1]";
        let (level, rest) = rest.split_once(' ').unwrap();
        let mut lines = format!("2027-01-01 12:00:00.001 {level} {context} o.a.s.c.S.Request {rest}")
            .lines()
            .map(String::from)
            .collect::<Vec<_>>()
            .into_iter();
        let mut entry = Entry::new(now(), lines.next().unwrap());
        lines.for_each(|line| drop(entry.add(now(), line)));
        LogItem::Entry { pod: "p-0".into(), entry }.into()
    };
    let search =
        "INFO webapp=/solr path=/select params={q=title:fox} rid=books-solrcloud-0.shop-165 hits=3 status=0 QTime=11";
    let error = "ERROR Failed =>org.apache.solr.common.SolrException: outer\n\tat a.B.c(B.java:1)\nCaused by: java.io.IOException: disk";
    app.take(vec![logged(search), logged(error)], now());
    let screen = screen(&mut app);
    let lines = [
        " 0 docs/select hits=3 status=0 QTime=11 q=title:fox ",
        " 0 ERROR docs: Failed => SolrException: outer ",
        " 0 Caused by: IOException: disk ",
    ];
    assert!(lines.iter().all(|line| screen.contains(line)) && !screen.contains("B.java"), "{screen}");
}

#[test]
fn a_failure_is_at_the_top_and_a_collection_shows_its_config_set_and_aliases() {
    let mut snapshot = running(json!({}), &["0* 1"]);
    let settings = snapshot.solr.settings.entry("docs".into()).or_default();
    (settings.config_set, settings.aliases) = (Some("docs.AUTOCREATED".into()), vec!["search".into()]);
    let mut app = showing(snapshot, App::new(false, true));
    app.take(vec![Update::Evidence(vec![solrcloud_core::finding!(SearchesFail, "Searches of docs fail.")])], now());
    let screen = screen(&mut app);
    let lines: Vec<_> = screen.lines().collect();
    assert!(lines[0].contains("Failing") && lines[2].contains("Searches of docs fail."), "{screen}");
    assert!(screen.contains("docs.AUTOCREATED  search"), "{screen}");
}
