//! What Solr's metrics say of each pod and core, in one shape for Solr 8, 9 and 10.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Each pod's figures, or why they are unknown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Figures(pub BTreeMap<String, Result<PodFigures, String>>);

/// One reading of one pod.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct PodFigures {
    /// When it answered.
    pub read_at: Timestamp,
    /// The Java heap.
    pub heap: Option<Usage>,
    /// The file system of the data volume.
    pub disk: Option<Usage>,
    /// By core name.
    pub cores: BTreeMap<String, CoreFigures>,
}

impl PodFigures {
    /// Makes the limit the size of the disk, unless the node's own disk has less room.
    pub fn limit_disk(&mut self, limit: u64) {
        let sizes = self.cores.values().flat_map(|core| [core.bytes, core.copied_bytes]).flatten();
        let limited = Usage { used: sizes.fold(0, u64::saturating_add), total: limit };
        self.disk = self.disk.filter(|disk| disk.free() < limited.free()).or(Some(limited));
    }
}

/// How full something is, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// What is not free.
    pub used: u64,
    /// The most that it can hold.
    pub total: u64,
}

impl Usage {
    /// What is left.
    pub fn free(self) -> u64 {
        self.total.saturating_sub(self.used)
    }

    /// From 0 to 1.
    pub fn share(self) -> f64 {
        (self.used as f64 / self.total.max(1) as f64).min(1.0)
    }
}

/// One reading of one core.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct CoreFigures {
    /// What a search of it finds.
    pub documents: Option<u64>,
    /// The size of its index.
    pub bytes: Option<u64>,
    /// When its last hard commit was made. A TLOG or PULL replica copies this from its leader.
    pub committed_at: Option<Timestamp>,
    /// The bytes that a running copy of the leader's index has brought.
    pub copied_bytes: Option<u64>,
    /// That copy's speed.
    pub copied_bytes_per_second: Option<u64>,
    /// The counts since the core was loaded.
    pub totals: Traffic,
    /// How its requests have ended, since the core was loaded.
    #[serde(skip)]
    pub outcomes: Outcomes,
    /// The counts for each second. Solr 10 has none of its own, so there it takes two readings.
    pub rates: Option<Traffic>,
    /// The time in which 95% of queries were answered.
    pub p95_milliseconds: Option<f64>,
    /// Solr 10's histogram of query times: each upper bound, with the count up to it.
    #[serde(skip)]
    pub query_times: Vec<(f64, f64)>,
}

/// Counts of requests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Traffic {
    /// Queries from clients.
    pub queries: f64,
    /// The parts of distributed queries that other replicas have sent.
    pub shard_queries: f64,
    /// Documents added or deleted.
    pub updates: f64,
    /// Queries and update requests that have failed, for any reason.
    pub errors: f64,
}

impl Traffic {
    /// Joins each count with the other's.
    pub fn combine(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            queries: join(self.queries, other.queries),
            shard_queries: join(self.shard_queries, other.shard_queries),
            updates: join(self.updates, other.updates),
            errors: join(self.errors, other.errors),
        }
    }
}

/// Counts of how requests have ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcomes {
    /// Searches from clients.
    pub searches: f64,
    /// Those of them that have failed.
    pub failed_searches: f64,
    /// Documents that were given to the index.
    pub adds: f64,
    /// Those that it has refused.
    pub refused_adds: f64,
    /// Update requests that have failed.
    pub failed_writes: f64,
    /// Those of them with an HTTP status from 500.
    pub writes_failed_by_solr: f64,
}

impl Outcomes {
    fn combine(self, other: Self, join: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            searches: join(self.searches, other.searches),
            failed_searches: join(self.failed_searches, other.failed_searches),
            adds: join(self.adds, other.adds),
            refused_adds: join(self.refused_adds, other.refused_adds),
            failed_writes: join(self.failed_writes, other.failed_writes),
            writes_failed_by_solr: join(self.writes_failed_by_solr, other.writes_failed_by_solr),
        }
    }

    /// Whether the index has taken a document. One that is about to be refused is counted already, hence the margin.
    pub fn has_indexed(self) -> bool {
        self.adds > 1.1 * self.refused_adds
    }

    /// What was counted after an earlier reading.
    pub fn since(self, earlier: Self) -> Self {
        self.combine(earlier, gain)
    }
}

impl std::iter::Sum for Outcomes {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| sum.combine(it, |a, b| a + b))
    }
}

/// A count that has fallen has begun again at zero.
fn gain(now: f64, then: f64) -> f64 {
    if now < then { now } else { now - then }
}

impl Figures {
    /// Whether no pod was asked.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The pod's figures, or why there are none.
    pub fn pod(&self, pod: &str) -> Result<&PodFigures, &str> {
        match self.0.get(pod) {
            Some(read) => read.as_ref().map_err(String::as_str),
            None if self.is_empty() => Err("its figures have not been read"),
            None => Err("Solr is not running in it"),
        }
    }

    /// The figures of a core on this pod.
    pub fn core(&self, pod: &str, core: &str) -> Option<&CoreFigures> {
        self.pod(pod).ok()?.cores.get(core)
    }

    /// Whether some core needs a second reading to have rates.
    pub fn lacks_rates(&self) -> bool {
        self.0.values().flatten().flat_map(|pod| pod.cores.values()).any(|core| core.rates.is_none())
    }

    /// These figures, with the rates and query times of the time since an earlier reading.
    pub fn since(mut self, earlier: &Self) -> Self {
        for (name, pod) in self.0.iter_mut().filter_map(|(name, read)| Some((name, read.as_mut().ok()?))) {
            let Ok(before) = earlier.pod(name) else { continue };
            let seconds = pod.read_at.duration_since(before.read_at).as_secs_f64();
            for (name, core) in pod.cores.iter_mut().filter(|_| seconds > 0.0) {
                let Some(before) = before.cores.get(name) else { continue };
                core.rates = Some(core.totals.combine(before.totals, |now, then| gain(now, then) / seconds));
                let times = core.query_times.iter().zip(&before.query_times);
                let times: Vec<_> = times.map(|(now, then)| (now.0, gain(now.1, then.1))).collect();
                core.p95_milliseconds = p95(&times).or(core.p95_milliseconds);
            }
        }
        self
    }
}

/// The 95th percentile of a cumulative histogram, by a straight line within its bucket. None if it is empty.
pub(crate) fn p95(buckets: &[(f64, f64)]) -> Option<f64> {
    let rank = 0.95 * buckets.last().map(|(_, all)| *all).filter(|all| *all > 0.0)?;
    let index = buckets.iter().position(|(_, count)| *count >= rank)?;
    let ((high, count), (low, below)) = (buckets[index], index.checked_sub(1).map_or((0.0, 0.0), |it| buckets[it]));
    Some(if high.is_finite() { low + (high - low) * (rank - below) / (count - below) } else { low })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(second: i64, queries: f64, slow: f64) -> Figures {
        let query_times = vec![(10.0, queries - slow), (110.0, queries), (f64::INFINITY, queries)];
        let core =
            CoreFigures { totals: Traffic { queries, ..Traffic::default() }, query_times, ..CoreFigures::default() };
        let read_at = Timestamp::from_second(second).unwrap();
        let pod = PodFigures { read_at, cores: [("core".into(), core)].into(), ..PodFigures::default() };
        Figures([("pod".into(), Ok(pod))].into())
    }

    #[test]
    fn two_readings_give_the_rate_and_the_latency_between_them() {
        let later = reading(12, 1100.0, 100.0).since(&reading(10, 1000.0, 0.0));
        let core = later.core("pod", "core").unwrap();
        assert_eq!((core.rates.unwrap().queries, core.p95_milliseconds), (50.0, Some(105.0)));
    }

    #[test]
    fn a_restart_between_two_readings_gives_no_negative_rate() {
        let later = reading(12, 4.0, 0.0).since(&reading(10, 1000.0, 0.0));
        assert_eq!(later.core("pod", "core").unwrap().rates.unwrap().queries, 2.0);
    }
}
