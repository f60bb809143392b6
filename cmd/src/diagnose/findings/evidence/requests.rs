//! What the requests in Solr's log show: that it refuses them, answers slowly, or serves them.

use std::collections::BTreeSet;

use jiff::Timestamp;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::finding::{Finding, Severity};
use solrcloud_core::finding;
use solrcloud_core::security::users;
use solrcloud_core::support::text::{count, excerpt, some_of};

use super::is_from_last_minute;
use super::solr::{REPEATS, is_from_before_ready};
use crate::diagnose::findings::log::Entry;

const SLOW_MILLISECONDS: u64 = 2000;
const NO_ROLE: &str = "This resource is configured to have a permission";
const NO_USER: &str = "request has come without principal. failed permission";

/// Whether the entry records a request that one of these findings counts.
pub fn is_counted(entry: &Entry) -> bool {
    entry.request().is_some_and(|_| entry.collection().is_some()) || refusal(entry).is_some()
}

/// Whether a client's search of the collection has succeeded after this time.
pub fn has_served(entries: &[(String, Entry)], collection: &str, since: Option<Timestamp>) -> bool {
    let later =
        entries.iter().map(|(_, it)| it).filter(|it| it.collection() == Some(collection) && Some(it.time) > since);
    later.filter_map(Entry::clients_request).any(|request| request.hits().is_some())
}

/// The user and the permission of a request that security.json has refused. The controller itself checks that a
/// stranger cannot list the collections, and the plugin tries to search and to read ZooKeeper.
fn refusal(entry: &Entry) -> Option<(String, String)> {
    let message = entry.cause();
    let all = (message.starts_with(NO_ROLE) || message.starts_with(NO_USER)).then(|| entry.lines.concat())?;
    let permission = all.split_once("\"name\":\"")?.1.split('"').next()?;
    let user = match all.split_once("The principal ") {
        // The second form is for a request that another node has passed on.
        Some((_, rest)) => {
            rest.rsplit("username=").next()?.trim_start_matches("[principal: ").split([',', ']', ' ']).next()?
        }
        None => "clients with no password",
    };
    let is_ours =
        user == users::CONTROLLER || (entry.collection().is_none() && !matches!(permission, "read" | "update"));
    (!is_ours).then(|| (excerpt(user), excerpt(permission)))
}

fn latest<'a>(entries: &'a [(String, Entry)], snapshot: &'a Snapshot) -> impl Iterator<Item = &'a (String, Entry)> {
    entries.iter().filter(|(pod, it)| is_from_last_minute(it, snapshot.now) && !is_from_before_ready(pod, it, snapshot))
}

/// Names the pods whose circuit breaker has just refused requests.
pub fn circuit_breaker(entries: &[(String, Entry)], snapshot: &Snapshot) -> Option<Finding> {
    let refused: Vec<_> =
        latest(entries, snapshot).filter(|(_, it)| it.request().is_some_and(|it| it.status == Some(429))).collect();
    let pods: BTreeSet<_> = refused.iter().map(|(pod, _)| pod).collect();
    (!refused.is_empty()).then(|| {
        finding!(CircuitBreaker,
            "A circuit breaker on {} has refused {} with HTTP 429 in the last minute. Lower the load, or raise its threshold \
             in the SOLR_CIRCUITBREAKER variables or in solrconfig.xml.",
            some_of(pods),
            count(refused.len(), "request")
        )
    })
}

/// Names the users whose requests security.json keeps refusing.
pub fn missing_permission(entries: &[(String, Entry)], snapshot: &Snapshot) -> Option<Finding> {
    let refused: Vec<_> = latest(entries, snapshot).filter_map(|(_, entry)| refusal(entry)).collect();
    let (users, permissions): (BTreeSet<_>, BTreeSet<_>) = refused.iter().cloned().unzip();
    (refused.len() >= REPEATS).then(|| {
        finding!(
            PermissionMissing,
            "Solr has refused {} of {} in the last minute, for lack of the permission {}. Check their roles, and the \
             permissions in security.json.",
            count(refused.len(), "request"),
            some_of(users),
            some_of(permissions)
        )
        .rated(Severity::Note)
    })
}

/// Names the pods and handlers that keep answering slowly.
pub fn slow_requests(entries: &[(String, Entry)], snapshot: &Snapshot) -> Option<Finding> {
    // Writes wait while a leader hands over, and a Solr that has just started is slow.
    let rest = snapshot.status().condition("Progressing").filter(|work| work.status == "False")?.last_transition_time.0;
    let timed = latest(entries, snapshot).filter_map(|(pod, entry)| {
        let request = entry.clients_request().filter(|it| it.get("commit").or(it.get("optimize")).is_none())?;
        let is_at_rest =
            |time: &u64| entry.time.duration_since(rest).as_millis() > i128::from(time + SLOW_MILLISECONDS);
        Some((request.milliseconds.filter(is_at_rest)?, pod, entry.collection()?, request.path))
    });
    let (slow, quick): (Vec<_>, Vec<_>) = timed.partition(|(time, ..)| *time >= SLOW_MILLISECONDS);
    let (longest, _, collection, path) = slow.iter().max().filter(|_| slow.len() >= REPEATS.max(quick.len() / 20))?;
    let found = finding!(
        SlowRequests,
        "{} on {} took over 2 s in the last minute. The slowest, to {}, took {:.1} s.",
        count(slow.len(), "request"),
        some_of(slow.iter().map(|(_, pod, ..)| pod).collect::<BTreeSet<_>>()),
        excerpt(&format!("{collection}{path}")),
        *longest as f64 / 1000.0
    );
    Some(found.warning().run(format!("{} --queries", snapshot.names().command("top"))))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use solrcloud_core::testing::{now, running};

    use super::*;

    fn thrice(
        find: impl Fn(&[(String, Entry)], &Snapshot) -> Option<Finding>,
        context: &str,
        message: &str,
    ) -> Option<String> {
        let line = format!("2027-01-01 12:00:00.001 INFO  (qtp-1) [{context}] o.a.s.c.S.Request {message}");
        let (mut snapshot, later) = (running(json!({}), &["0* 1"]), now() + jiff::SignedDuration::from_mins(1));
        snapshot.now = later;
        find(&vec![("a".into(), Entry::new(later, line)); 3], &snapshot).map(|it| it.to_string())
    }

    #[test]
    fn only_solrs_own_429_is_a_circuit_breaker() {
        let told = |request: &str| thrice(circuit_breaker, "c:docs", &format!("path=/select {request}"));
        assert!(told("params={q=*:*} rid=a-1 status=429 QTime=1").unwrap().contains("on a has refused 3 requests"));
        assert_eq!(told("params={q=a status=429 QTime=1} hits=0 status=0 QTime=1"), None);
    }

    #[test]
    fn a_slow_request_counts_once_and_a_commit_may_be_slow() {
        let told = |parameters: &str, time: u32| {
            thrice(slow_requests, "c:docs", &format!("path=/select params={{{parameters}}} status=0 QTime={time}"))
        };
        assert!(told("q=a", 4100).unwrap().contains("The slowest, to docs/select, took 4.1 s."));
        assert_eq!([told("q=a", 900), told("distrib=false", 4100), told("commit=true", 4100)], [None, None, None]);
    }

    #[test]
    fn slow_requests_count_only_at_rest_and_only_if_they_are_not_rare() {
        let is_told = |seconds_at_rest: i64, quick: usize| {
            let mut snapshot = running(json!({}), &["0* 1"]);
            snapshot.now += jiff::SignedDuration::from_secs(seconds_at_rest);
            let taking = |time: u32| {
                let line = format!(
                    "2027-01-01 12:00:00.001 INFO  (qtp-1) [c:docs] Request path=/select params={{}} status=0 QTime={time}"
                );
                ("a".to_owned(), Entry::new(snapshot.now, line))
            };
            slow_requests(&[vec![taking(2500); 3], vec![taking(5); quick]].concat(), &snapshot).is_some()
        };
        assert_eq!([is_told(30, 10), is_told(3, 10), is_told(30, 500)], [true, false, false]);
    }

    #[test]
    fn a_clients_refusal_is_told_and_our_own_is_not() {
        let no_role =
            format!(r#"{NO_ROLE} {{"name":"update"}}, The principal BasicAuthUserPrincipal[username=app,pwd=*] does"#);
        let told = thrice(missing_permission, "", &no_role).unwrap();
        assert!(told.contains("3 requests of app in the last minute, for lack of the permission update."), "{told}");
        let passed_on = format!(r#"{NO_ROLE} {{"name":"read"}}, The principal [principal: app] does"#);
        assert!(thrice(missing_permission, "", &passed_on).unwrap().contains("requests of app in"));
        assert_eq!(thrice(missing_permission, "", &format!(r#"{NO_USER} {{"name":"k8s-status"}}"#)), None);
    }
}
