//! What the clients noticed.

use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub queries: usize,
    pub failed_queries: Vec<String>,
    /// Requests, each a batch.
    pub writes: usize,
    pub failed_writes: Vec<String>,
    pub slowest_write_seconds: f64,
    /// For how long Solr's own state showed a shard with no active replica on a live node.
    pub offline_seconds: f64,
    /// Each time that every replica became active again: when the last look that saw otherwise began.
    pub recovered_after: Vec<jiff::Timestamp>,
    /// The documents that were looked for, deleted ones included.
    pub documents: usize,
    /// The documents whose last acknowledged write is missing from some replica.
    pub lost: usize,
    pub lost_examples: Vec<String>,
}

impl Outcome {
    /// No write was lost and no shard was offline. Requests may have failed.
    #[track_caller]
    pub fn assert_safe(&self) {
        assert!(self.writes > self.failed_writes.len() + 20 && self.queries > 20, "there was no load: {self}");
        assert!(self.offline_seconds == 0.0 && self.lost == 0, "{self}\n{:#?}", self.examples());
    }

    /// The clients noticed nothing but a pause.
    #[track_caller]
    pub fn assert_unnoticed(&self) {
        self.assert_safe();
        assert!(self.failed_writes.is_empty() && self.failed_queries.is_empty(), "{self}\n{:#?}", self.examples());
    }

    /// The first few of each kind of harm.
    pub fn examples(&self) -> Vec<&String> {
        [&self.lost_examples, &self.failed_queries, &self.failed_writes]
            .iter()
            .flat_map(|it| it.iter().take(4))
            .collect()
    }
}

impl std::fmt::Display for Outcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (queries, writes) = (self.failed_queries.len(), self.failed_writes.len());
        write!(f, "{} of {} documents lost, ", self.lost, self.documents)?;
        write!(f, "{queries} of {} queries failed, {writes} of {} writes failed, ", self.queries, self.writes)?;
        write!(
            f,
            "slowest write {:.1} s, a shard offline for {:.1} s",
            self.slowest_write_seconds, self.offline_seconds
        )
    }
}
