//! `threads`: what a pod's busiest threads are doing, from a few of Solr's own thread dumps.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::json;
use solrcloud_client::threads::Thread;
use solrcloud_core::support::text::{count, some_of};

use crate::change::look::{cloud_of_pod, pod_in};
use crate::cluster::{Connection, Session};
use crate::flags::Length;
use crate::output::{Output, paragraphs};

/// One dump seldom meets a short request at work.
const DUMPS: u32 = 5;
const SHOWN_GROUPS: usize = 10;
/// Threads that do the same differ in their innermost frames, so only Solr's own are compared.
const COMPARED_FRAMES: usize = 5;
/// Less is a timer or a poll.
const IDLE_CORES: f64 = 0.005;

#[derive(clap::Args)]
#[command(after_help = "It restarts nothing. Java pauses for a moment for each of the five dumps.

Examples:\n  kubectl solr threads books-solrcloud-2\n  kubectl solr threads 2 --interval 5s -o wide")]
pub struct Args {
    /// A Solr pod's name or number
    pod: String,
    /// Measure the CPU time over this long
    #[arg(long, value_name = "LENGTH", default_value = "1s")]
    interval: Length,
    #[command(flatten)]
    output: Output,
}

/// Threads in the same state, with the same stack.
#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Group {
    /// How many cores they have kept busy together.
    cpu_cores: f64,
    state: String,
    threads: Vec<String>,
    /// The thread that holds the lock which they wait for.
    blocked_by: Option<String>,
    /// Of the busiest of them, the innermost frame first.
    stack: Vec<String>,
    /// Each dump has met them waiting for work, so the stack does not say what they have used the CPU for.
    is_between_tasks: bool,
}

/// The method, without its module and its line.
fn method(frame: &str) -> &str {
    let method = frame.split('(').next().unwrap_or(frame);
    method.rsplit('/').next().unwrap_or(method)
}

fn is_solrs(frame: &str) -> bool {
    method(frame).starts_with("org.apache.solr.")
}

/// The innermost frame, and then Solr's own.
fn telling_frames(stack: &[String]) -> impl Iterator<Item = &String> {
    let has_solrs = stack.iter().any(|frame| is_solrs(frame));
    stack.iter().filter(move |frame| is_solrs(frame) || !has_solrs).take(COMPARED_FRAMES)
}

impl Group {
    /// A request that waits uses no CPU, and is still what someone is looking for.
    fn is_at_work(&self) -> bool {
        let is_in_a_request = self.stack.iter().any(|frame| frame.contains("RequestHandlerBase.handleRequest"));
        self.cpu_cores >= IDLE_CORES || self.state == "BLOCKED" || is_in_a_request
    }
}

/// Whether a dump has met the thread inside Solr or Lucene.
fn is_working(thread: &Thread) -> bool {
    thread.stack_trace.iter().any(|frame| is_solrs(frame) || method(frame).starts_with("org.apache.lucene."))
}

/// The busiest first. Each thread has the last stack in which it was working. What the dumps cost is left out.
fn groups(dumps: &[Vec<Thread>], milliseconds: f64) -> Vec<Group> {
    let is_dumping = |it: &Thread| it.stack_trace.iter().any(|frame| frame.contains("ThreadDumpHandler"));
    let mut seen = BTreeMap::<u64, Vec<&Thread>>::new();
    dumps.iter().flatten().for_each(|thread| seen.entry(thread.id).or_default().push(thread));
    let measured = seen.values().filter_map(|all| {
        let steps = all.windows(2).filter(|pair| !pair.iter().any(|it| is_dumping(it)));
        let used: f64 = steps.map(|pair| (pair[1].cpu_milliseconds() - pair[0].cpu_milliseconds()).max(0.0)).sum();
        Some((used / milliseconds, *all.iter().filter(|it| !is_dumping(it)).max_by_key(|it| is_working(it))?))
    });
    let mut threads: Vec<_> = measured.collect();
    threads.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut alike = BTreeMap::<_, Group>::new();
    for (cores, thread) in threads {
        let frames: Vec<_> = telling_frames(&thread.stack_trace).map(|frame| method(frame)).collect();
        let group = alike.entry((&thread.state, frames)).or_insert_with(|| Group {
            state: thread.state.clone(),
            blocked_by: thread.lock_owner().map(Into::into),
            stack: thread.stack_trace.clone(),
            is_between_tasks: !is_working(thread) && thread.state.ends_with("WAITING"),
            ..Group::default()
        });
        group.cpu_cores += cores;
        group.threads.push(thread.name.clone());
    }
    let mut all: Vec<_> = alike.into_values().collect();
    all.sort_by(|a, b| b.cpu_cores.total_cmp(&a.cpu_cores).then(b.threads.len().cmp(&a.threads.len())));
    all
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    let cloud = cloud_of_pod(&Session::open(connection).await?, &args.pod).await?;
    let snapshot = cloud.kubernetes(false).await?;
    let pod = cloud.names.part(pod_in(&snapshot, &args.pod)?);
    let admin = cloud.privileged(&snapshot).await?.on(&pod)?;
    let dump = async || admin.threads().await.with_context(|| format!("{pod} gives no thread dump"));
    let (mut dumps, began) = (vec![dump().await?], Instant::now());
    for _ in 1..DUMPS {
        tokio::time::sleep(args.interval.0.unsigned_abs() / (DUMPS - 1)).await;
        dumps.push(dump().await?);
    }
    let seconds = began.elapsed().as_secs_f64();
    let all = groups(&dumps, seconds * 1000.0);
    let threads: usize = all.iter().map(|group| group.threads.len()).sum();

    let (is_wide, cores) = (args.output.is_wide(), all.iter().map(|group| group.cpu_cores).sum::<f64>());
    let text = || {
        let shown: Vec<_> = all
            .iter()
            .filter(|it| is_wide || it.is_at_work())
            .take(if is_wide { usize::MAX } else { SHOWN_GROUPS })
            .collect();
        let title = format!(
            "{pod} has {}. In {seconds:.1} s they used {:.0}% of one core.",
            count(threads, "thread"),
            cores * 100.0
        );
        let left = threads - shown.iter().map(|group| group.threads.len()).sum::<usize>();
        let rest = (!is_wide).then(|| {
            format!("{} that do less are left out. `-o wide` shows every stack whole.", count(left, "thread"))
        });
        paragraphs(
            [vec![title]].into_iter().chain(shown.iter().map(|it| lines(it, is_wide))).chain([Vec::from_iter(rest)]),
        )
    };
    let names = all.iter().flat_map(|group| group.threads.clone());
    args.output.show(&json!({ "pod": pod, "seconds": seconds, "items": all }), text, names)
}

fn lines(group: &Group, is_wide: bool) -> Vec<String> {
    let (cpu, threads) = (group.cpu_cores * 100.0, count(group.threads.len(), "thread"));
    let holder = group.blocked_by.as_ref().map(|holder| format!(", behind {holder}")).unwrap_or_default();
    let mut frames: Vec<_> = group.stack.first().into_iter().chain(telling_frames(&group.stack)).collect();
    frames.dedup();
    if group.is_between_tasks && !is_wide {
        return vec![format!(
            "{cpu:.0}% CPU, {threads}, in tasks too short for a dump to meet: {}",
            some_of(&group.threads)
        )];
    }
    let frames = if is_wide { group.stack.iter().collect() } else { frames };
    let frames =
        frames.into_iter().map(|frame| format!("    {}", frame.rsplit_once('/').map_or(frame.as_str(), |it| it.1)));
    [format!("{cpu:.0}% CPU, {threads}, {}{holder}: {}", group.state, some_of(&group.threads))]
        .into_iter()
        .chain(frames)
        .collect()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn dump(threads: &[(u64, &str, f64, &[&str])]) -> Vec<Thread> {
        let thread = |(id, state, cpu, stack): &(u64, &str, f64, &[&str])| {
            let lock = json!({ "owner": (*state == "BLOCKED").then(|| json!({ "name": "qtp-1" })) });
            json!({ "id": id, "name": format!("qtp-{id}"), "state": state, "cpuTime": format!("{cpu}ms"), "stackTrace": stack, "lock-waiting": lock })
        };
        serde_json::from_value(threads.iter().map(thread).collect::<Value>()).unwrap()
    }

    #[test]
    fn threads_are_grouped_by_solrs_frames_and_ranked_by_what_they_used_meanwhile() {
        let (search, sort) = (
            "app//org.apache.solr.search.Searcher.search(S.java:1)",
            "org.apache.solr.search.Searcher.search(S.java:9)",
        );
        let threads = |busy: f64| {
            dump(&[
                (1, "RUNNABLE", 600.0 * busy, &["org.apache.lucene.Term.next(T.java:1)", search]),
                (2, "RUNNABLE", 300.0 * busy, &["java.base@17/java.util.Arrays.sort(A.java:1)", sort]),
                (3, "WAITING", 90_000.0, &["java.base@17/java.lang.Object.wait(Native Method)"]),
                (4, "BLOCKED", 5.0, &["org.apache.solr.update.Log.add(L.java:1)"]),
                (5, "RUNNABLE", 900.0 * busy, &["org.apache.solr.handler.admin.ThreadDumpHandler.handle(T.java:1)"]),
            ])
        };
        let all = groups(&[threads(1.0), threads(2.0)], 1000.0);
        assert_eq!(
            lines(&all[0], false)[..2],
            ["90% CPU, 2 threads, RUNNABLE: qtp-1, qtp-2", "    org.apache.lucene.Term.next(T.java:1)"]
        );
        let at_work: Vec<_> = all.iter().filter(|it| it.is_at_work()).map(|it| lines(it, false).remove(0)).collect();
        assert_eq!((all.len(), &at_work[1..]), (3, &["0% CPU, 1 thread, BLOCKED, behind qtp-1: qtp-4".to_owned()][..]));
    }

    #[test]
    fn a_thread_keeps_the_stack_in_which_it_was_met_at_work() {
        let told = |middle: &str| {
            let at = |cpu, state, frame| dump(&[(1, state, cpu, &[frame])]);
            let parked = |cpu| at(cpu, "WAITING", "Unsafe.park(Native Method)");
            let state = if middle.contains("solr") { "RUNNABLE" } else { "WAITING" };
            lines(&groups(&[parked(0.0), at(100.0, state, middle), parked(300.0)], 1000.0)[0], false)
        };
        assert_eq!(
            told("org.apache.solr.A.b(A.java:1)"),
            ["30% CPU, 1 thread, RUNNABLE: qtp-1", "    org.apache.solr.A.b(A.java:1)"]
        );
        assert_eq!(
            told("Unsafe.park(Native Method)"),
            ["30% CPU, 1 thread, in tasks too short for a dump to meet: qtp-1"]
        );
    }
}
