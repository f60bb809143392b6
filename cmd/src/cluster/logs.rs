//! The logs of several pods as one, in the order of time.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use anyhow::Result;
use futures::stream::FuturesUnordered;
use futures::{AsyncBufReadExt, AsyncReadExt, StreamExt};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::{ListParams, LogParams};
use solrcloud_core::cloud::names;
use solrcloud_core::support::text::excerpt;
use tokio::sync::mpsc::Sender;

use super::cloud::Cloud;
use crate::diagnose::findings::evidence::root::last_words;
use crate::diagnose::findings::evidence::solr::is_error;
use crate::diagnose::findings::log::{Entry, Level};

const LONGEST_LINE: u64 = 16 << 10;
const PODS_AT_ONCE: usize = 16;
/// Each one holds a connection to the API server.
const MOST_FOLLOWED: usize = 100;
/// The rest of a stack trace comes sooner than this.
const END_OF_ENTRY: Duration = Duration::from_millis(200);
const RETRY: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq)]
pub struct LogQuery {
    /// None means every Solr pod, those that come later too.
    pub pod: Option<String>,
    pub follow: bool,
    pub previous: bool,
    pub since_seconds: Option<i64>,
    /// How many entries from the past are wanted.
    pub tail: Option<usize>,
    pub level: Level,
    pub with_polling: bool,
}

pub enum LogItem {
    Entry {
        pod: String,
        entry: Entry,
    },
    /// A pod's log cannot be read, or has ended.
    Break {
        pod: String,
        why: String,
    },
}

impl LogQuery {
    fn wants(&self, entry: &Entry) -> bool {
        entry.level >= self.level && (self.with_polling || !entry.is_polling())
    }

    async fn pods(&self, cloud: &Cloud) -> Result<Vec<String>> {
        if let Some(pod) = &self.pod {
            return Ok(vec![pod.clone()]);
        }
        let listed =
            cloud.session.call(cloud.api::<Pod>().list(&ListParams::default().labels(&cloud.names.selector()))).await?;
        Ok(listed.iter().map(ResourceExt::name_any).collect())
    }
}

/// Sends the past in order and then, if asked, each new entry, through restarts too.
pub async fn send<T: From<LogItem>>(cloud: &Cloud, query: &LogQuery, items: &Sender<T>) -> Result<()> {
    let pods = query.pods(cloud).await?;
    anyhow::ensure!(
        !query.follow || pods.len() <= MOST_FOLLOWED,
        "at most {MOST_FOLLOWED} pods can be followed; name one"
    );
    let asked: Vec<_> = pods.into_iter().map(|pod| past(cloud, query, pod)).collect();
    let (mut entries, mut read_to) = (Vec::new(), BTreeMap::new());
    for (pod, found, last, result) in futures::stream::iter(asked).buffered(PODS_AT_ONCE).collect::<Vec<_>>().await {
        entries.extend(found.into_iter().map(|entry| (pod.clone(), entry)));
        if let Some(error) = result.err().filter(|_| !query.follow) {
            drop(items.send(LogItem::Break { pod: pod.clone(), why: error.to_string() }.into()).await);
        }
        read_to.insert(pod, last);
    }
    entries.sort_by_key(|(_, entry)| entry.time);
    for (pod, entry) in entries.split_off(entries.len().saturating_sub(query.tail.unwrap_or(usize::MAX))) {
        drop(items.send(LogItem::Entry { pod, entry }.into()).await);
    }
    if !query.follow {
        return Ok(());
    }
    let mut following: FuturesUnordered<_> =
        read_to.iter().map(|(pod, last)| follow(cloud, query, pod.clone(), *last, items)).collect();
    loop {
        let later = async {
            tokio::time::sleep(5 * RETRY).await;
            query.pods(cloud).await.unwrap_or_default()
        };
        let pods = tokio::select! {
            pods = later => pods,
            Some(()) = following.next() => continue,
        };
        for pod in pods.into_iter().take(MOST_FOLLOWED) {
            if read_to.insert(pod.clone(), None).is_none() {
                following.push(follow(cloud, query, pod, None, items));
            }
        }
    }
}

/// The root cause of the first error since the pod's Solr started. Later errors mostly follow from it.
pub async fn first_error(cloud: &Cloud, pod: &str) -> Option<String> {
    const MOST_BYTES: i64 = 1 << 20;
    let mut log =
        Log::open(cloud, pod, LogParams { limit_bytes: Some(MOST_BYTES), ..Default::default() }, None).await.ok()?;
    loop {
        let entry = log.next().await.ok()??;
        if is_error(&entry) {
            return Some(excerpt(entry.cause()));
        }
    }
}

/// The end of one container's log, as one line.
pub async fn last_lines(cloud: &Cloud, pod: &str, container: &str) -> Option<String> {
    let (container, limit_bytes) = (Some(container.into()), Some(16 * LONGEST_LINE as i64));
    let params = LogParams { container, limit_bytes, tail_lines: Some(200), ..Default::default() };
    last_words(&cloud.api::<Pod>().logs(pod, &params).await.ok()?)
}

/// The wanted entries that the pod has logged in the last seconds.
pub async fn recent(cloud: &Cloud, pod: &str, seconds: i64, is_wanted: fn(&Entry) -> bool) -> Vec<Entry> {
    let mut found = Vec::new();
    drop(each_recent(cloud, pod, seconds, 2000, |entry| found.extend(is_wanted(&entry).then_some(entry))).await);
    found
}

/// Hands on each entry of the last seconds, from at most so many lines. Returns how many lines those were.
pub async fn each_recent(
    cloud: &Cloud,
    pod: &str,
    seconds: i64,
    most_lines: i64,
    mut take: impl FnMut(Entry),
) -> Result<usize> {
    let params = LogParams { since_seconds: Some(seconds), tail_lines: Some(most_lines), ..Default::default() };
    let (mut log, mut lines) = (Log::open(cloud, pod, params, None).await?, 0);
    while let Some(entry) = log.next().await? {
        lines += entry.lines.len();
        take(entry);
    }
    Ok(lines)
}

async fn past(
    cloud: &Cloud,
    query: &LogQuery,
    pod: String,
) -> (String, VecDeque<Entry>, Option<Timestamp>, Result<()>) {
    // Most lines are filtered out, so many more are read than are wanted.
    let tail_lines = query.tail.filter(|_| query.follow).map(|tail| 2000 + 4 * tail.min(1 << 20) as i64);
    let params =
        LogParams { previous: query.previous, since_seconds: query.since_seconds, tail_lines, ..Default::default() };
    let (mut kept, mut last) = (VecDeque::new(), None);
    let result = async {
        let mut log = Log::open(cloud, &pod, params, None).await?;
        while let Some(entry) = log.next().await? {
            kept.extend(query.wants(&entry).then_some(entry));
            kept.drain(..kept.len().saturating_sub(query.tail.unwrap_or(usize::MAX)));
        }
        last = log.last;
        Ok(())
    };
    let result = result.await;
    (pod, kept, last, result)
}

async fn follow<T: From<LogItem>>(
    cloud: &Cloud,
    query: &LogQuery,
    pod: String,
    mut last: Option<Timestamp>,
    items: &Sender<T>,
) {
    let mut has_said = false;
    loop {
        let since_seconds = query.since_seconds.filter(|_| last.is_none());
        let params = LogParams { follow: true, since_time: last, since_seconds, ..Default::default() };
        let result: Result<()> = async {
            let mut log = Log::open(cloud, &pod, params, last).await?;
            while let Some(entry) = log.next().await? {
                (last, has_said) = (log.last_of_entry, false);
                if query.wants(&entry) {
                    drop(items.send(LogItem::Entry { pod: pod.clone(), entry }.into()).await);
                }
            }
            Ok(())
        }
        .await;
        if !std::mem::replace(&mut has_said, true) {
            let why = result.map_or_else(|error| error.to_string(), |()| "its log has ended".into());
            drop(items.send(LogItem::Break { pod: pod.clone(), why }.into()).await);
        }
        tokio::time::sleep(RETRY).await;
    }
}

/// One container's log, entry by entry.
struct Log {
    stream: std::pin::Pin<Box<dyn futures::AsyncBufRead + Send>>,
    is_following: bool,
    /// Lines up to this time were read before. The API's own limit has whole seconds.
    after: Option<Timestamp>,
    line: Vec<u8>,
    open: Option<Entry>,
    /// The time of the last line, and of the last line that has been handed on.
    last: Option<Timestamp>,
    last_of_entry: Option<Timestamp>,
}

impl Log {
    async fn open(cloud: &Cloud, pod: &str, params: LogParams, after: Option<Timestamp>) -> Result<Self> {
        let container = cloud.names.ordinal(pod).map(|_| names::SOLR_CONTAINER.into());
        let params = LogParams { container, timestamps: true, ..params };
        let stream = Box::pin(cloud.session.call(cloud.api::<Pod>().log_stream(pod, &params)).await?);
        Ok(Self {
            stream,
            is_following: params.follow,
            after,
            line: Vec::new(),
            open: None,
            last: after,
            last_of_entry: after,
        })
    }

    async fn next(&mut self) -> Result<Option<Entry>> {
        loop {
            let patience = if self.is_following && self.open.is_some() { END_OF_ENTRY } else { Duration::MAX };
            let mut limited = (&mut self.stream).take(LONGEST_LINE);
            let read = tokio::time::timeout(patience, limited.read_until(b'\n', &mut self.line)).await;
            self.last_of_entry = self.last;
            if read.ok().transpose()?.is_none_or(|bytes| bytes == 0) {
                return Ok(self.open.take());
            }
            let text = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
            let stamped =
                text.split_once(' ').and_then(|(time, line)| Some((time.parse().ok()?, line.trim_end().into())));
            // Without a time it is the rest of a long line.
            let (time, line) =
                stamped.unwrap_or_else(|| (self.last.unwrap_or_default(), format!(" {}", text.trim_end())));
            if Some(time) <= self.after {
                continue;
            }
            self.last = Some(time);
            match &mut self.open {
                Some(open) => {
                    if let Some(new) = open.add(time, line) {
                        return Ok(self.open.replace(new));
                    }
                }
                None => self.open = Some(Entry::new(time, line)).filter(|entry| !entry.lines[0].is_empty()),
            }
        }
    }
}
