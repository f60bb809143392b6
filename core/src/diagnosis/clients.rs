//! Whether clients are served: the common Service answers, and searches and writes succeed.
//!
//! Solr's counters say that requests fail, but not whose fault that is. So a search that is right in itself is tried.
//! A write cannot be tried without writing. It counts as Solr's fault if Solr says so, or if none has succeeded since
//! the config or the pods have changed.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

use super::code::Code;
use super::finding::{Finding, Subject};
use crate::cloud::own_collections::is_own;
use crate::cloud::pod;
use crate::cloud::snapshot::Snapshot;
use crate::finding;
use crate::solr_state::cluster_state::{ReplicaState, Shard, ShardState};
use crate::solr_state::figures::{Figures, Outcomes};
use crate::spec::revisions;
use crate::support::text::{sentence, utc};

/// The reason of the `Ready` condition while this has yet to be shown.
pub const CHECKING: &str = "Checking";
/// Fewer failures are an accident.
const REPEATS: f64 = 3.0;
const BETWEEN_COUNTS: SignedDuration = SignedDuration::from_secs(10);
/// For how long requests are watched after a restart before the cloud is Ready, and how often while they fail.
const SOON: SignedDuration = SignedDuration::from_secs(2);
/// A restart or a failure that is older says nothing about the present.
const RECENT: SignedDuration = SignedDuration::from_secs(60);
/// Writes that begin to fail later than this are not blamed on a change of the config.
const CONFIG_IS_SUSPECT: SignedDuration = SignedDuration::from_hours(1);
const MOST_ASKED_AT_ONCE: usize = 16;

/// What came of the trial searches of a collection: for everything, and then for a word.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tried {
    /// How many have passed.
    pub passed: usize,
    /// The HTTP status and the error of the next one.
    pub refusal: Option<(u16, String)>,
}

impl Tried {
    /// Says that searches of the collection fail, and with which error.
    pub fn failure(&self, collection: &str) -> Option<Finding> {
        let ((status, error), query) = (self.refusal.as_ref()?, if self.passed == 0 { "*:*" } else { "a word" });
        // A node passes on another's error page whole.
        let error = sentence(error.split(": Expected mime type").next()?);
        let meaning = match status {
            404 => " Its config has no handler /select.",
            429 => " A rate limiter or a circuit breaker refuses queries. Rate limiters are in clusterprops.json.",
            _ => "",
        };
        let found = finding!(
            SearchesFail,
            "Searches of {collection} fail. One for {query} gets HTTP {status}: {error}{meaning}"
        );
        Some(found.about(Subject::Collection, collection))
    }
}

/// What is to be asked of Solr about one collection.
#[derive(Debug, PartialEq)]
pub struct Question {
    /// Its name.
    pub collection: String,
    /// Whether its searches are to be tried.
    pub search: bool,
    /// Its config set, if the time of that set's last change is wanted.
    pub config_set: Option<String>,
}

/// Writes that have failed with no success between them.
#[derive(Clone, Default)]
struct FailedWrites {
    all: f64,
    /// Those with an HTTP status from 500.
    by_solr: f64,
    /// The counts that had the first and the last of them.
    first: Option<Timestamp>,
    last: Timestamp,
    /// What has changed since the last write that succeeded, as words that follow "since".
    since: Option<String>,
    is_config_asked: bool,
}

#[derive(Clone, Default)]
struct Watched {
    is_tried: bool,
    /// The most trial searches that have passed. A config may need parameters that they lack.
    best: usize,
    /// How many of the clients' searches have failed since most of them succeeded, and when the last one did.
    failed_searches: (f64, Timestamp),
    /// The trial searches since the last count, which are no client's.
    own: Outcomes,
    failure: Option<Finding>,
    config_set: Option<String>,
    /// No write is known to have succeeded after this.
    last_write: Option<Timestamp>,
    other_config_at: Option<Timestamp>,
    writes: FailedWrites,
}

/// What the controller remembers between passes. If it is forgotten, a failure is found again by the next two counts.
#[derive(Clone, Default)]
pub struct ClientWatch {
    /// The time of the last count, with each core's outcomes.
    last_count: Option<(Timestamp, BTreeMap<String, Outcomes>)>,
    collections: BTreeMap<String, Watched>,
    service_error: Option<String>,
    /// How many counts are owed before the cloud may be Ready. None once it may.
    owed: Option<usize>,
}

/// The collections whose failures neither Solr's state nor our own work explains.
fn sound_collections(snapshot: &Snapshot) -> impl Iterator<Item = &[Shard]> {
    let is_sound = |shards: &&[Shard]| {
        let name = &shards[0].collection;
        let serves = |shard: &Shard| {
            let is_live = |node| snapshot.solr.cluster.as_ref().is_ok_and(|state| state.live_nodes.contains(node));
            shard.replicas.iter().any(|it| it.leader && it.state == ReplicaState::Active && is_live(&it.node))
        };
        let is_ours = is_own(name) || snapshot.solr.changing.contains(name);
        !is_ours && shards.iter().filter(|shard| shard.state == ShardState::Active).all(serves)
    };
    snapshot.solr.cluster.iter().flat_map(|it| it.shards.chunk_by(|a, b| a.collection == b.collection)).filter(is_sound)
}

/// Until an edited spec has been Ready, it is the likely cause.
fn is_spec_new(snapshot: &Snapshot) -> bool {
    matches!(revisions::revisions(snapshot)[..], [.., _, last] if !revisions::has_been_ready(last))
}

fn has_just_restarted(snapshot: &Snapshot) -> bool {
    snapshot.solr_pods().into_values().filter_map(pod::ready_since).any(|it| snapshot.now.duration_since(it) < RECENT)
}

impl ClientWatch {
    /// Whether the Service and the counters are to be read now. Restarts and moves make requests fail for a moment,
    /// so nothing is judged while they run, and everything afterwards.
    pub fn is_count_due(&mut self, snapshot: &Snapshot) -> bool {
        let status = snapshot.status();
        if status.operation.is_some() || snapshot.solr.cluster.is_err() {
            let is_watched = has_just_restarted(snapshot) && sound_collections(snapshot).next().is_some();
            (self.last_count, self.service_error, self.owed) = (None, None, Some(1 + usize::from(is_watched)));
            for it in self.collections.values_mut() {
                // What has failed before a restart for no fault of Solr's is not blamed on that restart.
                let first = it.writes.first.filter(|_| it.writes.since.is_none());
                (it.is_tried, it.failure) = (false, None);
                it.writes = FailedWrites { first, last: snapshot.now, ..FailedWrites::default() };
            }
            return false;
        }
        let Some((counted_at, cores)) = &self.last_count else {
            let is_doubted = |ready: &Condition| Code::of(ready).map_or(ready.reason == CHECKING, Code::fails_clients);
            self.owed = self.owed.or(status.condition("Ready").is_some_and(is_doubted).then_some(2));
            return true;
        };
        // Each core's counters cost Solr and us time.
        let usual = BETWEEN_COUNTS + SignedDuration::from_millis(20 * cores.len() as i64);
        let is_failing = self.collections.values().any(|it| it.failure.is_some() || it.writes.all > 0.0);
        let wait =
            if self.owed > Some(0) || (is_failing && status.holding("Stalled").is_some()) { SOON } else { usual };
        let has_new = sound_collections(snapshot).any(|shards| !self.collections.contains_key(&shards[0].collection));
        self.service_error.is_some() || has_new || snapshot.now.duration_since(*counted_at) >= wait
    }

    /// Takes a reading of the counters, and the error of a connection to the common Service.
    pub fn count(&mut self, snapshot: &Snapshot, figures: &Figures, service_error: Option<String>) {
        let cores = figures.0.values().flatten().flat_map(|pod| &pod.cores);
        let cores: BTreeMap<_, _> = cores.map(|(name, core)| (name.clone(), core.outcomes)).collect();
        let (earlier, mut known) = (self.last_count.take(), std::mem::take(&mut self.collections));
        for shards in sound_collections(snapshot) {
            let name = &shards[0].collection;
            let mut watched = known.remove(name).unwrap_or_default();
            let set = snapshot.solr.settings.get(name).and_then(|it| it.config_set.clone());
            if std::mem::replace(&mut watched.config_set, set.clone()).is_some_and(|before| Some(before) != set) {
                watched.other_config_at = Some(snapshot.now);
            }
            if let Some((began, before)) = &earlier {
                let gain = |core: &String| Some(cores.get(core)?.since(*before.get(core)?));
                watched.add(snapshot, shards, *began, &gain);
            }
            watched.own = Outcomes::default();
            self.collections.insert(name.clone(), watched);
        }
        (self.last_count, self.service_error) = (Some((snapshot.now, cores)), service_error);
        self.owed = self.owed.map(|owed| owed.saturating_sub(1));
    }

    /// What the counters have left open.
    pub fn questions(&self) -> Vec<Question> {
        let questions = self.collections.iter().filter(|_| self.last_count.is_some()).map(|(name, it)| {
            let needs_a_cause = it.writes.all >= REPEATS && it.writes.since.is_none() && !it.writes.is_config_asked;
            let config_set = it.config_set.clone().filter(|_| needs_a_cause);
            Question { collection: name.clone(), search: !it.is_tried, config_set }
        });
        questions.filter(|it| it.search || it.config_set.is_some()).take(MOST_ASKED_AT_ONCE).collect()
    }

    /// Takes the answers to a question. None is an answer that Solr has not given.
    pub fn answer(&mut self, question: &Question, tried: Option<Tried>, changed: Option<Timestamp>, now: Timestamp) {
        let Some(it) = self.collections.get_mut(&question.collection) else { return };
        it.is_tried |= question.search;
        if let Some(tried) = tried {
            it.judge(&question.collection, &tried);
        }
        if question.config_set.is_some() {
            let is_suspect = |at: &Timestamp| it.follows(*at) && now.duration_since(*at) < CONFIG_IS_SUSPECT;
            let changed = changed.max(it.other_config_at).filter(is_suspect);
            it.writes.since = changed.map(|at| format!("its config was changed at {}", utc(at)));
            it.writes.is_config_asked = true;
        }
    }

    /// The failures, and whether it is too early to say that there is none.
    pub fn verdict(&mut self, snapshot: &Snapshot) -> (Vec<Finding>, bool) {
        let (names, is_answered) = (snapshot.names(), self.questions().is_empty());
        self.owed.take_if(|owed| *owed == 0 && is_answered);
        let service = self.service_error.iter().map(|error| {
            let service = names.part("common");
            finding!(ServiceUnreachable, "Clients cannot connect to the Service {service}: {}", sentence(error))
                .transient()
        });
        let fix = if is_spec_new(snapshot) {
            names.command("rollout undo")
        } else {
            format!("{} --level ERROR", names.command("logs"))
        };
        let failures =
            self.collections.iter().flat_map(|(name, it)| [it.failure.clone(), it.failed_writes(name, snapshot)]);
        (
            service.chain(failures.flatten().map(|it| it.run(fix.clone()))).collect(),
            self.owed.is_some() && snapshot.solr.cluster.is_ok(),
        )
    }
}

impl Watched {
    /// Takes what each core has counted since `began`.
    fn add(
        &mut self,
        snapshot: &Snapshot,
        shards: &[Shard],
        began: Timestamp,
        gain: &dyn Fn(&String) -> Option<Outcomes>,
    ) {
        let sum = |shard: &Shard| shard.replicas.iter().filter_map(|it| gain(&it.core)).sum::<Outcomes>();
        let all = shards.iter().map(sum).sum::<Outcomes>();
        let (searches, failed) = (all.searches - self.own.searches, all.failed_searches - self.own.failed_searches);
        if searches > 0.0 && 2.0 * failed < searches {
            self.best = if self.failure.take().is_some() { 0 } else { self.best };
            self.failed_searches.0 = 0.0;
        } else if failed > 0.0 {
            self.failed_searches = (self.failed_searches.0 + failed, snapshot.now);
        } else if snapshot.now.duration_since(self.failed_searches.1) > RECENT {
            self.failed_searches.0 = 0.0;
        }
        self.is_tried &= self.failure.is_none() && (failed <= 0.0 || self.failed_searches.0 < REPEATS);

        let indexed = |shard: &Shard| Some(gain(&shard.replicas.iter().find(|it| it.leader)?.core)?.has_indexed());
        let refused: Outcomes = shards.iter().filter(|shard| indexed(shard) == Some(false)).map(sum).sum();
        let has_indexed = shards.iter().any(|shard| indexed(shard) == Some(true));
        if has_indexed {
            (self.last_write, self.writes.since) = (Some(began), None);
        }
        if refused.failed_writes > 0.0 {
            let writes = &mut self.writes;
            writes.all += refused.failed_writes;
            writes.by_solr += refused.writes_failed_by_solr;
            // A write that has succeeded in any shard ends the run of failures.
            writes.first = writes.first.or(Some(snapshot.now)).filter(|_| !has_indexed);
            (writes.last, writes.is_config_asked) = (snapshot.now, false);
            let is_suspect = is_spec_new(snapshot) || (has_just_restarted(snapshot) && self.last_write.is_some());
            let restarted = snapshot.solr_pods().into_values().filter_map(pod::ready_since).max();
            let restarted = restarted.filter(|at| is_suspect && self.follows(*at));
            self.writes.since =
                self.writes.since.take().or(restarted.map(|at| format!("a pod started at {}", utc(at))));
        } else if has_indexed || snapshot.now.duration_since(self.writes.last) > RECENT {
            self.writes = FailedWrites::default();
        }
    }

    /// Whether writes began to fail after this time, with none that succeeded in between.
    fn follows(&self, change: Timestamp) -> bool {
        self.last_write <= Some(change) && Some(change) <= self.writes.first
    }

    fn judge(&mut self, collection: &str, tried: &Tried) {
        let failed = f64::from(u8::from(tried.refusal.is_some()));
        (self.own.searches, self.own.failed_searches) = (tried.passed as f64 + failed, failed);
        let (is_worse, do_clients_fail) = (tried.passed < self.best, self.failed_searches.0 >= REPEATS);
        let counts = match (tried.passed, &tried.refusal) {
            // Clients may use another handler.
            (_, None | Some((404, _))) => false,
            (0, Some((status, _))) => is_worse || do_clients_fail || *status >= 500,
            _ => is_worse && do_clients_fail,
        };
        self.best = self.best.max(tried.passed);
        // Solr's words can differ from one try to the next, and the status must not.
        self.failure = self.failure.take().or(tried.failure(collection)).filter(|_| counts);
    }

    fn failed_writes(&self, name: &str, snapshot: &Snapshot) -> Option<Finding> {
        let why = match &self.writes.since {
            _ if self.writes.all < REPEATS => return None,
            _ if snapshot.solr.settings.get(name).is_some_and(|it| it.read_only) => {
                "The collection is read-only.".into()
            }
            Some(change) => format!("None has succeeded since {change}."),
            None if self.writes.by_solr >= REPEATS => "Solr answers with an error of its own.".into(),
            None => return None,
        };
        Some(finding!(WritesFail, "Writes to {name} fail. {why}").about(Subject::Collection, name))
    }
}
