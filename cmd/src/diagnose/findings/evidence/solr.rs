//! What the pods' logs and Solr's settings say.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use kube::ResourceExt;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::names::DATA_DIR;
use solrcloud_core::cloud::pod;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::diagnosis::finding::{Finding, Severity, Subject};
use solrcloud_core::finding;
use solrcloud_core::support::text::{count, excerpt, sentence, shell_word, some_of};

use super::{RECENT_SECONDS, is_from_last_minute};
use crate::diagnose::findings::log::{Entry, Level};

/// In a cloud that looks well, a single error is most likely one client's mistake.
pub(super) const REPEATS: usize = 3;
/// Errors that begin alike for this long, apart from numbers, are of one kind.
const KIND_LENGTH: usize = 40;
const TRAGIC: &str = "met tragic exception";
/// `configset upload` meets this refusal, and then takes another way.
const OUR_FIRST_UPLOAD: &str = "untrusted ConfigSet update";
/// ZooKeeper logs this when a probe has stopped waiting for it.
const ENDED_PROBE: &str = "Error closing a command socket";
/// These only pass on an error that has its own line, on this pod or another.
const ECHOES: [&str; 9] = [
    "Expected mime type",
    "Error trying to proxy request",
    "Remote error message",
    "Error from server at",
    "from shard",
    "during distributed update",
    "ERROR adding document",
    "failed to create replica",
    "due to init failure",
];

/// The two most frequent of these errors that still occur. Each error comes with its pod.
fn frequent_errors(errors: &[(String, Entry)], is_ailing: bool, snapshot: &Snapshot) -> Vec<Finding> {
    // A leader logs errors whenever a replica of its shard is moved or restarted. No client sees those.
    let work = snapshot.status().condition("Progressing").filter(|_| !is_ailing);
    let is_from_our_work = |entry: &Entry| match work {
        Some(work) if work.status == "True" => is_echo(entry),
        Some(work) => entry.time.duration_since(work.last_transition_time.0).as_secs() < 2,
        None => false,
    };
    let counted = errors.iter().filter(|(pod, entry)| {
        let is_other_matter = is_search_for_backups(entry.cause())
            || entry.cause().contains(OUR_FIRST_UPLOAD)
            || entry.lines[0].contains(ENDED_PROBE)
            || zookeeper_address(entry).is_some();
        !is_from_before_ready(pod, entry, snapshot) && !is_from_our_work(entry) && !is_other_matter
    });
    let mut kinds = by_kind(counted.filter(|(_, entry)| is_error(entry)), snapshot);
    let echoes = kinds.iter().filter(|alike| is_echo(&alike[0].1)).map(Vec::len).sum::<usize>();
    if !kinds.iter().all(|alike| is_echo(&alike[0].1)) {
        kinds.retain(|alike| !is_echo(&alike[0].1));
    }
    // Solr calls each refusal with HTTP 400 the client's fault, also when the schema lets no write in.
    let do_writes_fail = snapshot.status().holding("Stalled").and_then(Code::of) == Some(Code::WritesFail);
    let is_clients = |entry: &Entry| entry.lines[0].contains(" Client exception") && !do_writes_fail;
    let (of_clients, mut own): (Vec<_>, Vec<_>) = kinds.into_iter().partition(|alike| is_clients(&alike[0].1));
    let is_worth_telling = is_ailing || own.iter().flatten().filter(|it| !is_echo(&it.1)).count() + echoes >= REPEATS;
    own.truncate(if is_worth_telling { 2 } else { 0 });
    // Solr's own exception mostly wraps another, which says more.
    own.sort_by_key(|alike| alike[0].1.cause().starts_with("org.apache.solr.common.SolrException"));
    let bad = of_clients.first().filter(|alike| alike.len() >= REPEATS);
    let bad = bad.map(|alike| tell(Code::BadRequests, "A client's mistake", alike, snapshot).rated(Severity::Note));
    own.iter().map(|alike| tell(Code::ErrorsLogged, "An error", alike, snapshot)).chain(bad).collect()
}

/// The same, without the kinds that have stopped since the last change, which may have been the cure.
pub fn errors_since(
    change: Option<Timestamp>,
    entries: &[(String, Entry)],
    is_ailing: bool,
    snapshot: &Snapshot,
) -> Vec<Finding> {
    let later = || entries.iter().filter(|(_, it)| is_error(it) && Some(it.time) > change);
    let kinds: BTreeSet<_> = later().map(|it| kind_of(&it.1)).collect();
    let lasting: Vec<_> =
        entries.iter().filter(|(_, it)| is_error(it) && kinds.contains(&kind_of(it))).cloned().collect();
    let conflicts = later().filter(|(_, it)| is_from_last_minute(it, snapshot.now)).filter_map(|(_, entry)| {
        let (_, conflict) = entry.cause().split_once("cannot change ").filter(|_| !is_echo(entry))?;
        Some((entry.collection()?, conflict))
    });
    let conflicts = conflicts.collect::<BTreeMap<_, _>>().into_iter().map(|(collection, conflict)| {
        let found = finding!(
            SchemaConflict,
            "Writes to {collection} fail, because its schema no longer fits its index. Lucene cannot change {} Put the earlier \
             schema back.",
            sentence(&excerpt(conflict))
        );
        found.about(Subject::Collection, collection)
    });
    conflicts.chain(frequent_errors(&lasting, is_ailing, snapshot)).collect()
}

/// The warning that a cloud at rest repeats most. Jetty only warns when it refuses a request.
/// It is a note, because a healthy Solr warns too, such as for each new replica.
pub fn frequent_warning(entries: &[(String, Entry)], snapshot: &Snapshot) -> Option<Finding> {
    let rest = snapshot.status().condition("Progressing").filter(|work| work.status == "False")?;
    let counted = entries.iter().filter(|(pod, entry)| {
        let is_at_rest = entry.time > rest.last_transition_time.0 && !is_from_before_ready(pod, entry, snapshot);
        is_at_rest && entry.level == Level::Warn && !is_error(entry) && zookeeper_address(entry).is_none()
    });
    let kinds = by_kind(counted, snapshot);
    kinds
        .first()
        .filter(|alike| alike.len() >= REPEATS)
        .map(|alike| tell(Code::WarningsLogged, "A warning", alike, snapshot).rated(Severity::Note))
}

/// The kinds that still occur, the most frequent first. In each the newest entry is first.
fn by_kind<'a>(
    entries: impl Iterator<Item = &'a (String, Entry)>,
    snapshot: &Snapshot,
) -> Vec<Vec<&'a (String, Entry)>> {
    let mut by_cause = BTreeMap::<String, Vec<&(String, Entry)>>::new();
    let recent = entries.filter(|(_, it)| snapshot.now.duration_since(it.time).as_secs() <= RECENT_SECONDS);
    recent.for_each(|logged| by_cause.entry(kind_of(&logged.1)).or_default().push(logged));
    let mut kinds: Vec<_> = by_cause.into_values().collect();
    kinds.iter_mut().for_each(|alike| alike.sort_by_key(|(_, entry)| Reverse(entry.time)));
    kinds.retain(|alike| is_from_last_minute(&alike[0].1, snapshot.now));
    kinds.sort_by_key(|alike| Reverse(alike.len()));
    kinds
}

fn tell(code: Code, what: &str, alike: &[&(String, Entry)], snapshot: &Snapshot) -> Finding {
    let pods: BTreeSet<_> = alike.iter().map(|(pod, _)| pod).collect();
    let collections: BTreeSet<_> = alike.iter().filter_map(|(_, entry)| entry.collection()).collect();
    let about = if collections.is_empty() { String::new() } else { format!(", for {}", some_of(&collections)) };
    let (times, last) = (count(alike.len(), "time"), &alike[0].1);
    let seconds_ago = snapshot.now.duration_since(last.time).as_secs().max(0);
    let message =
        format!("{what} was logged {times} on {}{about}, last {seconds_ago} s ago: {}", some_of(pods), readable(last));
    let subject =
        collections.first().filter(|_| collections.len() == 1).map(|only| Subject::Collection(only.to_string()));
    Finding { subject: subject.unwrap_or(Subject::Cloud), ..Finding::new(code, message).warning() }
}

fn kind_of(error: &Entry) -> String {
    // One failure is logged under several wrappers' names.
    let message = error.cause().rsplit("Exception: ").next().unwrap_or_default();
    // Each document has its own id.
    let message =
        message.split_once("[doc=").and_then(|(_, rest)| rest.split_once(']')).map_or(message, |(_, rest)| rest);
    let message = message
        .split_once("document id ")
        .and_then(|(_, rest)| rest.split_once("; "))
        .map_or(message, |(_, rest)| rest);
    message.chars().filter(|c| !c.is_ascii_digit()).take(KIND_LENGTH).collect()
}

/// What a pod logged on its way up is over once it is ready.
pub(super) fn is_from_before_ready(name: &str, entry: &Entry, snapshot: &Snapshot) -> bool {
    let found = snapshot.objects.pods.iter().find(|pod| pod.name_any() == name);
    found.and_then(pod::ready_since).is_some_and(|since| entry.time < since)
}

fn is_echo(entry: &Entry) -> bool {
    ECHOES.iter().any(|echo| entry.cause().contains(echo))
}

/// The ZooKeeper server that the entry says Solr has failed to reach. Its client puts the address in the thread's name.
pub fn zookeeper_address(entry: &Entry) -> Option<&str> {
    let address = entry.lines[0].split_once("-SendThread(")?.1.split_once(')')?.0;
    (entry.level >= Level::Warn).then_some(address)
}

/// A pod that is not ready, and has just failed to reach ZooKeeper.
pub fn unreachable_zookeeper(entries: &[(String, Entry)], snapshot: &Snapshot) -> Option<Finding> {
    let is_unready =
        |name: &String| snapshot.objects.pods.iter().any(|it| it.name_any() == *name && !pod::is_ready(it));
    let failures = entries.iter().filter(|(pod, entry)| is_unready(pod) && zookeeper_address(entry).is_some());
    // One try can take as long as the session's timeout.
    let recent = failures.filter(|(_, entry)| snapshot.now.duration_since(entry.time).as_secs() <= RECENT_SECONDS / 3);
    let (pod, entry) = recent.max_by_key(|(_, entry)| (entry.level, entry.time))?;
    let check = match snapshot.zookeeper_pods().next() {
        Some(_) => "Check ZooKeeper's pods.",
        None => "Check that ZooKeeper runs, and its address in spec.zookeeperRef.",
    };
    let (address, cause) = (excerpt(zookeeper_address(entry)?), readable(entry));
    Some(
        finding!(ZookeeperUnreachable, "Solr on {pod} cannot connect to ZooKeeper at {address}: {cause} {check}")
            .warning()
            .about(Subject::Pod, pod),
    )
}

/// Without a document's content or a collection's state, and with a meaning where Solr gives only a file's name.
fn readable(entry: &Entry) -> String {
    let cause = entry.cause().split("SolrInputDocument(").next().unwrap_or_default();
    let cause = cause.split("<html").next().unwrap_or_default();
    let cause = cause.split(" saw state=").next().unwrap_or_default();
    if cause.contains(TRAGIC) {
        return "A leader's index writer has failed for good, so it stepped down. Check the index's files and the volume.".into();
    }
    match cause.split_once(": ").filter(|(_, message)| message.starts_with(DATA_DIR) && !message.contains(' ')) {
        Some((_, file)) => {
            format!("Solr cannot use the file {}. Check its folder's permissions, and the volume.", excerpt(file))
        }
        None if cause.contains("KeeperErrorCode = NoAuth") => {
            format!("{} ZooKeeper's ACL on that path refuses Solr.", sentence(&excerpt(cause)))
        }
        None => sentence(&excerpt(cause)),
    }
}

/// Whether Solr or ZooKeeper has logged it as an error. Solr only warns when an index writer has failed for good.
pub fn is_error(entry: &Entry) -> bool {
    // What the JVM and the start script print has only a guessed level.
    (entry.level == Level::Error && entry.lines[0].contains("ERROR")) || entry.lines[0].contains(TRAGIC)
}

/// Explains a health check's error, if it says that the pod has a session and is no live node.
pub fn dropped_from_live_nodes(pod: &str, health_error: &str, snapshot: &Snapshot) -> Option<Finding> {
    let found = finding!(
        NotInLiveNodes,
        "Solr on {pod} is connected to ZooKeeper, but its entry in /live_nodes is gone. So it gets no requests, and no other \
         replica can take over the shards that it leads. Only a restart brings the entry back."
    );
    let restart = format!("{} --pod {pod} --waive not-live", snapshot.names().command("rollout restart"));
    health_error.contains("Not in live nodes").then(|| found.about(Subject::Pod, pod).run(restart))
}

/// Whether ZooKeeper logs that Solr has seen more than it has itself.
pub fn is_sign_of_lost_data(entry: &Entry) -> bool {
    entry.lines[0].contains("Refusing session request") && entry.lines[0].contains("has seen zxid")
}

/// Says what that means.
pub fn lost_data(pod: &str) -> Finding {
    finding!(ZookeeperLostData,
        "ZooKeeper on {pod} has lost data, so it refuses Solr's sessions. Do not restart Solr yet: it would start without its \
         collections. Put ZooKeeper's volume back, or restore a backup into a new cloud."
    ).about(Subject::Pod, pod)
}

/// What Solr's settings in ZooKeeper have wrong. A setting that could not be read is none.
pub fn wrong_settings(snapshot: &Snapshot, url_scheme: Option<&str>, config_sets: Option<&[String]>) -> Vec<Finding> {
    let (names, pods) = (snapshot.names(), endpoints(snapshot));
    let scheme = pods.first().filter(|first| pods.iter().all(|it| it.is_tls == first.is_tls));
    let scheme = scheme.map(|pod| if pod.is_tls { "https" } else { "http" });
    let scheme = url_scheme.zip(scheme).filter(|(has, served)| has != served).map(|(has, served)| {
        let call = format!("api 'admin/collections?action=CLUSTERPROP&name=urlScheme&val={served}'");
        let found = finding!(
            WrongUrlScheme,
            "Solr's cluster property urlScheme is {}, but the pods serve {served}, so they cannot call each other. Set it \
             back, and then delete each pod that has started since the change.",
            excerpt(has)
        );
        found.run(names.command_on(&call))
    });
    let missing = snapshot.solr.settings.iter().find_map(|(collection, settings)| {
        let set = settings.config_set.as_ref().filter(|set| config_sets.is_some_and(|all| !all.contains(set)))?;
        let effect = "No replica can load without it, so upload it before you restart or repair.";
        let found =
            finding!(ConfigSetMissing, "The config set {set} of {collection} is missing from ZooKeeper. {effect}");
        Some(found.run(names.command_on(&format!("configset upload {} FOLDER", shell_word(set)))))
    });
    scheme.into_iter().chain(missing).collect()
}

/// An alias with a collection's name takes its requests. That is how a reindex ends, so it is only suspect if far fewer
/// documents are found now.
pub fn hidden_collection(snapshot: &Snapshot, documents: impl Fn(&str) -> Option<u64>) -> Option<Finding> {
    let all = &snapshot.solr.settings;
    let names: BTreeSet<_> = all.values().flat_map(|settings| &settings.aliases).collect();
    names.into_iter().filter(|name| all.get(*name).is_some_and(|own| !own.aliases.contains(name))).find_map(|name| {
        let targets: Vec<_> = all.iter().filter(|(_, it)| it.aliases.contains(name)).map(|(target, _)| target).collect();
        let (hidden, found) = (documents(name)?, targets.iter().map(|it| documents(it)).sum::<Option<u64>>()?);
        (found < hidden.div_ceil(2)).then(|| {
            finding!(CollectionHidden,
                "An alias called {name} hides the collection {name}. Its requests go to {} and find {found} documents, not \
                 {hidden}. If that is a mistake, run `{}`.",
                some_of(targets),
                snapshot.names().command_on(&format!("alias delete {}", shell_word(name)))
            ).warning().about(Subject::Collection, name)
        })
    })
}

/// A backup's index is read by asking for `NAME_index_0` and so on, until Solr logs that there is no more.
fn is_search_for_backups(cause: &str) -> bool {
    cause.rsplit_once("_index_").is_some_and(|(_, rest)| {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        after.len() < rest.len() && !after.starts_with(|c: char| c == '_' || c.is_alphanumeric())
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use solrcloud_core::solr_state::cluster_state::CollectionSettings;
    use solrcloud_core::testing::{now, running};

    use super::*;

    fn logged(pod: &str, exception: &str) -> (String, Entry) {
        let line = format!("2027-01-01 12:00:00.001 ERROR (qtp-1) [c:docs s:shard1] o.a.s.h.Base Failed =>{exception}");
        (pod.into(), Entry::new(now(), line))
    }

    fn told(errors: &[(String, Entry)], is_ailing: bool) -> String {
        let mut snapshot = running(json!({}), &["0* 1"]);
        snapshot.cloud.status = None;
        frequent_errors(errors, is_ailing, &snapshot).iter().map(ToString::to_string).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn an_error_is_told_if_it_repeats_or_the_cloud_ails_and_only_while_it_lasts() {
        let mut errors = vec![logged("a", "Timeout after 10 ms"), logged("b", "Timeout after 12 ms")];
        assert_eq!(told(&errors, false), "");
        assert_eq!(
            told(&errors, true),
            "An error was logged 2 times on a, b, for docs, last 0 s ago: Timeout after 10 ms."
        );
        errors.push(logged("a", "Timeout after 9 ms"));
        assert!(told(&errors, false).contains("3 times"));
        errors.iter_mut().for_each(|(_, entry)| entry.time -= jiff::SignedDuration::from_secs(90));
        assert_eq!(told(&errors, true), "");
    }

    #[test]
    fn another_librarys_exception_is_told_before_solrs_own() {
        let own = || logged("a", "org.apache.solr.common.SolrException: Error persisting managed schema");
        let all = told(&[own(), own(), logged("a", "KeeperErrorCode = NoAuth for /configs")], false);
        assert!(all.split('|').next().unwrap().ends_with("ZooKeeper's ACL on that path refuses Solr."), "{all}");
    }

    #[test]
    fn an_error_that_has_stopped_since_a_change_is_not_the_cause() {
        let told = |seconds: i64| {
            let change = now() + jiff::SignedDuration::from_secs(seconds);
            let found = errors_since(Some(change), &[logged("a", "Timeout")], true, &running(json!({}), &["0* 1"]));
            found.len()
        };
        assert_eq!([told(-5), told(5)], [1, 0]);
    }

    #[test]
    fn one_error_in_several_documents_is_one_kind() {
        for error in ["[doc=ID] missing required field: isbn", "Exception writing document id ID to the index; bad"] {
            let all = ["x", "y", "z"].map(|id| logged("a", &error.replace("ID", id)));
            assert!(told(&all, false).contains("3 times"), "{error}");
        }
    }

    #[test]
    fn an_echo_gives_way_to_its_cause_and_shows_no_document() {
        let echo = || logged("a", "Remote error message: ERROR adding document SolrInputDocument(fields: [card=1234])");
        assert!(told(&[echo()], true).ends_with("ERROR adding document."));
        let all = told(&[echo(), echo(), logged("b", "SolrException: /var/solr/data/docs/data/index/_d.fdm")], false);
        assert!(all.contains("cannot use the file /var/solr/data/docs") && !all.contains("Remote"), "{all}");
    }

    #[test]
    fn what_a_leader_logs_because_we_move_its_follower_is_no_alarm() {
        let told = |error: &str, is_working: &str, since: &str| {
            let mut snapshot = running(json!({}), &["0* 1"]);
            let work = json!({ "type": "Progressing", "status": is_working, "reason": "", "message": "", "lastTransitionTime": since });
            snapshot.cloud.status = serde_json::from_value(json!({ "conditions": [work] })).unwrap();
            frequent_errors(&[logged("a", error), logged("a", error), logged("a", error)], false, &snapshot).len()
        };
        let (echo, earlier, just_now) =
            ("Error from server at http://b", "2027-01-01T11:59:00Z", "2027-01-01T12:00:00Z");
        assert_eq!([told(echo, "True", earlier), told(echo, "False", just_now)], [0, 0]);
        assert_eq!([told(echo, "False", earlier), told("undefined field", "True", earlier)], [1, 1]);
    }

    #[test]
    fn a_zookeeper_out_of_reach_is_named_while_the_pod_is_not_ready() {
        let line = "2027-01-01 12:00:00.001 WARN  (main-SendThread(zk:2182)) [] o.a.z.ClientCnxn Session 0x0 =>Connection refused";
        let (mut snapshot, log) =
            (running(json!({}), &["0* 1"]), [("books-solrcloud-1".into(), Entry::new(now(), line.into()))]);
        assert_eq!(unreachable_zookeeper(&log, &snapshot), None);
        snapshot.objects.pods[1].status = None;
        assert!(
            unreachable_zookeeper(&log, &snapshot)
                .unwrap()
                .to_string()
                .contains("ZooKeeper at zk:2182: Connection refused.")
        );
    }

    #[test]
    fn an_alias_that_hides_most_of_a_collections_documents_is_named() {
        let told = |staged: u64| {
            let mut snapshot = running(json!({}), &["0* 1"]);
            let aliased = CollectionSettings { aliases: vec!["docs".into()], ..Default::default() };
            snapshot.solr.settings = BTreeMap::from([("docs".into(), Default::default()), ("staging".into(), aliased)]);
            hidden_collection(&snapshot, |name| Some(if name == "docs" { 100 } else { staged }))
        };
        assert!(told(0).unwrap().to_string().contains("Its requests go to staging and find 0 documents, not 100."));
        assert_eq!(told(90), None);
    }

    #[test]
    fn our_own_search_for_a_backups_index_is_no_error() {
        assert_eq!(
            told(&[logged("a", "Incremental backup URI [file:///b/nightly_index_4] expected to hold")], true),
            ""
        );
        assert_ne!(told(&[logged("a", "Unable to create core [my_index_2_shard1_replica_n1]")], true), "");
    }

    #[test]
    fn a_wrong_url_scheme_and_a_missing_config_set_are_named_and_an_unread_one_is_not() {
        let mut snapshot = running(json!({}), &["0* 1"]);
        let settings = CollectionSettings { config_set: Some("shop".into()), ..Default::default() };
        snapshot.solr.settings = [("docs".to_owned(), settings)].into();
        assert_eq!(wrong_settings(&snapshot, None, None), []);
        assert_eq!(wrong_settings(&snapshot, Some("http"), Some(&["shop".into()])), []);
        let wrong = wrong_settings(&snapshot, Some("https"), Some(&[]));
        assert!(
            wrong[0].to_string().contains("name=urlScheme&val=http'")
                && wrong[1].to_string().contains("configset upload shop"),
            "{wrong:?}"
        );
    }

    #[test]
    fn a_lost_entry_in_live_nodes_is_told_apart_from_a_lost_session() {
        let told = |error| dropped_from_live_nodes("a", error, &running(json!({}), &["0* 1"]));
        assert!(
            told("Host Unavailable: Not in live nodes as per zk")
                .unwrap()
                .to_string()
                .contains("--pod a --waive not-live")
        );
        assert_eq!(told("Host Unavailable: Not connected to zk"), None);
    }

    #[test]
    fn a_warning_is_told_only_if_it_repeats_in_a_cloud_at_rest() {
        let line = "2027-01-01 12:00:00.001 WARN  (qtp-1) [] o.e.j.h.HttpParser URI is too large >512";
        let told = |times: usize, is_working: &str| {
            let mut snapshot = running(json!({}), &["0* 1"]);
            let work = json!({ "type": "Progressing", "status": is_working, "reason": "", "message": "", "lastTransitionTime": "2027-01-01T11:00:00Z" });
            snapshot.cloud.status = serde_json::from_value(json!({ "conditions": [work] })).unwrap();
            frequent_warning(&vec![("a".into(), Entry::new(now(), line.into())); times], &snapshot)
        };
        assert_eq!(
            told(3, "False").unwrap().message,
            "A warning was logged 3 times on a, last 0 s ago: URI is too large >512."
        );
        assert_eq!([told(2, "False"), told(3, "True")], [None, None]);
    }
}
