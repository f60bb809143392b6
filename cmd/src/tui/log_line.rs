//! A log entry as the screen shows it. Solr's thread, context and logger alone would fill 80 columns, so only `logs` has them.

use jiff::tz::TimeZone;
use solrcloud_core::support::text::some_of;

use crate::diagnose::findings::log::{Entry, Level};

const FROM_A_REPLICA: &str = "(from a replica)";

pub(super) struct LogLine {
    /// Only an entry's first line has one.
    pub time: String,
    /// Its pod's number.
    pub pod: String,
    pub level: Level,
    pub text: String,
}

/// The text with each Java class named without its package.
fn without_packages(text: &str) -> String {
    let is_thrown = |word: &str| word.trim_end_matches(':').ends_with("Exception") || word.ends_with("Error:");
    let text = text.replace("=>", "=> ");
    let words =
        text.split(' ').map(|word| if is_thrown(word) { word.rsplit(['.', '$']).next().unwrap_or(word) } else { word });
    words.collect::<Vec<_>>().join(" ")
}

impl LogLine {
    /// The entry's message, and the root of its stack trace if that says more.
    pub fn of(pod: &str, entry: &Entry) -> Vec<Self> {
        let level = (entry.level >= Level::Warn && entry.message() != entry.lines[0])
            .then(|| format!("{:?} ", entry.level).to_uppercase());
        let collection = entry.collection().unwrap_or_default();
        let message = match entry.request() {
            // The ids of a batch would fill the screen.
            Some(request) if request.outcome.starts_with('{') => {
                let commands = ["add", "delete", "deleteByQuery", "commit", "optimize"];
                let commands = commands.into_iter().filter(|name| request.outcome.contains(&format!("{name}=")));
                let adds = request.outcome.split_once(" adds)").and_then(|(before, _)| before.rsplit_once('('));
                let adds = adds.map(|(_, number)| format!(" ({number} adds)")).unwrap_or_default();
                let from = if request.parameters.contains("distrib") { FROM_A_REPLICA } else { "" };
                let time = request.milliseconds.unwrap_or_default();
                format!("{collection}{} {}{adds} QTime={time} {from}", request.path, some_of(commands))
            }
            Some(request) => {
                let outcome = request.outcome.split(' ').filter(|word| !word.is_empty() && !word.starts_with("rid="));
                let what = if request.parameters.contains("distrib") { FROM_A_REPLICA } else { request.parameters };
                format!("{collection}{} {} {what}", request.path, outcome.collect::<Vec<_>>().join(" "))
            }
            None if collection.is_empty() => without_packages(entry.message()),
            None => format!("{collection}: {}", without_packages(entry.message())),
        };
        let root = entry
            .lines
            .iter()
            .rfind(|line| line.starts_with("Caused by: "))
            .filter(|_| !entry.lines[0].contains(entry.cause()));
        // What the JVM or a script prints has no stack trace, and each of its lines counts.
        let has_a_trace = entry.lines.iter().any(|line| line.trim_start().starts_with("at "));
        let rest = entry.lines[1..].iter().filter(|_| !has_a_trace).chain(root.filter(|_| has_a_trace));
        let pod = pod.rsplit('-').next().unwrap_or_default();
        let line = |time, text| Self { time, pod: pod.into(), level: entry.level, text };
        let time = entry.time.to_zoned(TimeZone::system()).strftime("%H:%M:%S").to_string();
        let first = line(time, level.unwrap_or_default() + &message);
        [first].into_iter().chain(rest.map(|text| line(String::new(), without_packages(text)))).collect()
    }
}
