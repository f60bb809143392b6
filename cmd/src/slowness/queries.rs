//! `top --queries`: the slowest and the most frequent searches in the pods' logs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use anyhow::{Result, ensure};
use futures::StreamExt;
use jiff::{SignedDuration, Timestamp};
use kube::ResourceExt;
use serde::Serialize;
use serde_json::json;
use solrcloud_core::support::settings::may_be_secret;
use solrcloud_core::support::text::{count, excerpt, some_of};

use crate::cluster::{Cloud, logs};
use crate::diagnose::findings::log::{Entry, Level, LoggedRequest};
use crate::output::{self, Output, length, paragraphs, table};

const SHOWN: usize = 5;
const MOST_LINES: i64 = 50_000;
const PODS_AT_ONCE: usize = 8;
const NARROW_QUERY: usize = 100;
/// These differ between requests that ask the same.
const NO_PART_OF_IT: [&str; 8] = ["wt", "version", "indent", "rid", "NOW", "_", "_stateVer_", "echoParams"];

/// The requests to one collection that have the same handler and parameters.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Query {
    handler: String,
    parameters: String,
    count: u64,
    failures: u64,
    total_milliseconds: u64,
    longest_milliseconds: u64,
    /// What the slowest of them found, and where it ran.
    hits: Option<u64>,
    pod: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct OfCollection {
    collection: String,
    searches: u64,
    slowest: Vec<Query>,
    most_frequent: Vec<Query>,
}

/// One search, without the rest of its log entry.
struct Search {
    collection: String,
    id: Option<String>,
    /// Solr warns of a slow search, and at the level INFO logs it a second time.
    is_warning: bool,
    query: Query,
}

/// What is kept of the pods' logs.
#[derive(Default)]
struct Searches {
    all: Vec<Search>,
    /// By request id. Solr logs a query in JSON only where it asks the shards.
    bodies: HashMap<String, String>,
    oldest: Option<Timestamp>,
}

fn parameters(request: &LoggedRequest) -> String {
    let mut pairs: Vec<_> = request.pairs().filter(|(name, _)| !NO_PART_OF_IT.contains(&name.as_ref())).collect();
    pairs.sort_by_key(|(name, _)| (name != "q", name.to_string()));
    let shown =
        pairs.iter().map(|(name, value)| format!("{name}={}", if may_be_secret(name) { "(hidden)" } else { value }));
    excerpt(&shown.collect::<Vec<_>>().join("&"))
}

impl Searches {
    fn add(&mut self, pod: &str, entry: &Entry) {
        self.oldest = self.oldest.or(Some(entry.time));
        let Some(request) = entry.clients_request() else {
            let body = entry.request().and_then(|part| part.get("rid").zip(part.get("json")));
            return self.bodies.extend(body.map(|(id, body)| (id, excerpt(&body))));
        };
        let (hits, id) = (request.hits(), request.noted("rid=").map(String::from));
        let (Some(time), Some(collection)) = (request.milliseconds, entry.collection()) else { return };
        let query = Query {
            handler: excerpt(request.path),
            parameters: parameters(&request),
            count: 1,
            failures: u64::from(request.status.is_some_and(|status| status != 0)),
            total_milliseconds: time,
            longest_milliseconds: time,
            hits,
            pod: pod.into(),
        };
        let is_search = hits.is_some() || id.is_some() || request.get("q").is_some();
        let is_warning = entry.level == Level::Warn;
        self.all.extend(is_search.then(|| Search { collection: collection.into(), id, is_warning, query }));
    }

    fn ranked(self) -> Vec<OfCollection> {
        let has_all = self.all.iter().any(|search| !search.is_warning);
        let mut alike = BTreeMap::<String, BTreeMap<(String, String), Query>>::new();
        for Search { collection, id, mut query, .. } in self.all.into_iter().filter(|it| !(it.is_warning && has_all)) {
            if let Some(body) = id.and_then(|id| self.bodies.get(&id)).filter(|_| !query.parameters.contains("json=")) {
                query.parameters = format!("json={body}&{}", query.parameters).trim_end_matches('&').into();
            }
            let known = alike
                .entry(collection)
                .or_default()
                .entry((query.handler.clone(), query.parameters.clone()))
                .or_default();
            let (count, failures) = (known.count + 1, known.failures + query.failures);
            let total_milliseconds = known.total_milliseconds.saturating_add(query.total_milliseconds);
            let slowest = if query.longest_milliseconds >= known.longest_milliseconds { query } else { known.clone() };
            *known = Query { count, failures, total_milliseconds, ..slowest };
        }
        let ranked = |(collection, queries): (String, BTreeMap<_, Query>)| {
            let first_by = |figure: fn(&Query) -> u64| {
                let mut all: Vec<_> = queries.values().collect();
                all.sort_by_key(|query| Reverse((figure(query), query.total_milliseconds)));
                all.into_iter().take(SHOWN).cloned().collect()
            };
            let searches = queries.values().map(|query| query.count).sum();
            OfCollection {
                collection,
                searches,
                slowest: first_by(|it| it.longest_milliseconds),
                most_frequent: first_by(|it| it.count),
            }
        };
        alike.into_iter().map(ranked).collect()
    }
}

pub async fn run(cloud: &Cloud, since: SignedDuration, collection: Option<&str>, output: Output) -> Result<()> {
    let snapshot = cloud.kubernetes(false).await?;
    let read = async |pod: String| {
        let mut searches = Searches::default();
        let lines =
            logs::each_recent(cloud, &pod, since.as_secs().max(1), MOST_LINES, |entry| searches.add(&pod, &entry))
                .await;
        (pod, lines, searches)
    };
    let pods: Vec<_> = snapshot.solr_pods().into_values().map(|pod| read(pod.name_any())).collect();
    let (asked, mut all, mut unread, mut cut) = (pods.len(), Searches::default(), Vec::new(), Vec::new());
    for (pod, lines, searches) in futures::stream::iter(pods).buffered(PODS_AT_ONCE).collect::<Vec<_>>().await {
        match lines {
            Err(error) => unread.push(format!("{pod}: {error}")),
            Ok(lines) => cut.extend(searches.oldest.filter(|_| lines as i64 >= MOST_LINES * 9 / 10)),
        }
        all.all.extend(searches.all.into_iter().filter(|it| collection.is_none_or(|name| name == it.collection)));
        all.bodies.extend(searches.bodies);
    }
    ensure!(unread.len() < asked, "no pod's log can be read. {}", some_of(&unread));
    let (items, period) = (all.ranked(), length(since));
    let mut warnings: Vec<_> = unread.iter().map(|why| format!("A log is left out. {why}")).collect();
    warnings.extend(cut.iter().max().map(|oldest| {
        let reach = length(snapshot.now.duration_since(*oldest));
        format!("Only the last {MOST_LINES} lines of each log are read. For the busiest pod that is {reach}.")
    }));
    let of = collection.map(|name| format!(" of {name}")).unwrap_or_default();
    let none = format!("No search{of} was logged in the last {period}. Solr logs searches only at the level INFO.");
    let text = || {
        let each = items.iter().flat_map(|it| {
            let title = format!("{}: {} in the last {period}", it.collection, count(it.searches as usize, "request"));
            [
                [vec![title], rows("SLOWEST", &it.slowest, output)].concat(),
                rows("MOST FREQUENT", &it.most_frequent, output),
            ]
        });
        paragraphs(each.chain([Vec::from_iter(items.is_empty().then_some(none)), output::warnings(&warnings)]))
    };
    output.show(&json!({ "items": items, "warnings": warnings }), text, items.iter().map(|it| it.collection.clone()))
}

fn rows(title: &str, queries: &[Query], output: Output) -> Vec<String> {
    let row = |query: &Query| {
        let whole = format!("{} {}", query.handler, query.parameters);
        let is_cut = !output.is_wide() && whole.chars().count() > NARROW_QUERY;
        let figures =
            [query.longest_milliseconds, query.total_milliseconds / query.count].map(|time| format!("{time} ms"));
        let counts =
            [query.count.to_string(), query.failures.to_string(), query.hits.map_or("-".into(), |it| it.to_string())];
        figures.into_iter().chain(counts).chain([if is_cut {
            whole.chars().take(NARROW_QUERY).chain(['…']).collect()
        } else {
            whole
        }])
    };
    table(&["LONGEST", "MEAN", "COUNT", "FAILED", "HITS", title], queries.iter().map(row))
}

#[cfg(test)]
mod tests {
    use solrcloud_core::testing::now;

    use super::*;

    fn ranked(requests: &[&str]) -> Vec<OfCollection> {
        let mut searches = Searches::default();
        for request in requests {
            let (level, request) = request.strip_prefix("slow: ").map_or(("INFO", *request), |rest| ("WARN", rest));
            let line =
                format!("2027-01-01 12:00:00.001 {level} (qtp-1) [c:docs s:shard1] o.a.s.c.S.Request path={request}");
            searches.add("pod-0", &Entry::new(now(), line));
        }
        searches.ranked()
    }

    #[test]
    fn a_search_counts_once_whatever_its_format_and_its_parts() {
        let found = ranked(&[
            "/select params={rows=5&q=a&wt=json} rid=p-1 hits=3 status=0 QTime=10",
            "/select params={q=a&rows=5&wt=javabin&version=2} rid=p-2 hits=4 status=0 QTime=30",
            "/select params={q=a&distrib=false&isShard=true&rid=p-2} hits=2 status=0 QTime=25",
            "/select params={q=*b*} rid=p-3 hits=9 status=0 QTime=4000",
            "slow: /select params={q=*b*} rid=p-3 hits=9 status=0 QTime=4000",
            "/select params={q=no:field} rid=p-4 status=400 QTime=1",
            "/select params={q=*:*&rid=solrcloud-trial} hits=9 status=0 QTime=9000",
            "/update params={} status=400 QTime=8000",
        ]);
        let (slowest, frequent) = (&found[0].slowest[0], &found[0].most_frequent[0]);
        assert_eq!((found[0].searches, slowest.parameters.as_str(), slowest.count), (4, "q=*b*", 1));
        assert_eq!((frequent.parameters.as_str(), frequent.count, frequent.total_milliseconds), ("q=a&rows=5", 2, 40));
        assert_eq!((frequent.hits, found[0].slowest[2].failures), (Some(4), 1));
    }

    #[test]
    fn a_query_in_json_is_taken_from_its_shard_and_a_password_is_hidden() {
        let found = ranked(&[
            r#"/query params={distrib=false&rid=p-1&json={"query":"a"}} hits=1 status=0 QTime=1"#,
            "/query params={password=hunter2} rid=p-1 hits=1 status=0 QTime=7",
        ]);
        assert_eq!(found[0].slowest[0].parameters, r#"json={"query":"a"}&password=(hidden)"#);
    }

    #[test]
    fn at_the_level_warn_the_slow_searches_are_all_there_is() {
        assert_eq!(ranked(&["slow: /select params={q=a} hits=1 status=0 QTime=1500"])[0].searches, 1);
    }
}
