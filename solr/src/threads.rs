//! Solr's own thread dump.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use solrcloud_core::support::json::items;

use super::admin::Admin;
use super::solr::{Call, SolrError, reply_error};

/// A Solr that is worth a dump is slow.
const DUMP_TIME: Duration = Duration::from_secs(30);

/// One Java thread at one moment.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Thread {
    /// It stays the same for as long as the thread lives. Its name does not.
    pub id: u64,
    /// Its name.
    pub name: String,
    /// Such as RUNNABLE or BLOCKED.
    pub state: String,
    /// The innermost frame is first.
    pub stack_trace: Vec<String>,
    cpu_time: String,
    #[serde(rename = "lock-waiting")]
    lock_waiting: Value,
}

impl Thread {
    /// The CPU time since it started.
    pub fn cpu_milliseconds(&self) -> f64 {
        self.cpu_time.trim_end_matches("ms").parse().ok().filter(|time: &f64| time.is_finite()).unwrap_or(0.0)
    }

    /// The thread that holds the lock which this one waits for.
    pub fn lock_owner(&self) -> Option<&str> {
        self.lock_waiting["owner"]["name"].as_str()
    }
}

impl Admin {
    /// Every thread of this pod's Solr.
    pub async fn threads(&self) -> Result<Vec<Thread>, SolrError> {
        let reply = self.json(Call { time: DUMP_TIME, ..Call::get("/solr/admin/info/threads?wt=json") }).await?;
        // The list has the word "thread" before each one.
        let listed = items(&reply["system"]["threadDump"]).iter().filter(|entry| entry.is_object());
        let threads: Vec<_> = listed.map(Thread::deserialize).collect::<Result<_, _>>().map_err(reply_error)?;
        if threads.is_empty() { Err(reply_error("it has no thread")) } else { Ok(threads) }
    }
}
