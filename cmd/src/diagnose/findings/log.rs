//! Solr's log as entries: a line, with the stack trace that follows it.

use std::borrow::Cow;

use jiff::Timestamp;
use solrcloud_client::searching::OUR_REQUEST;

/// What the probes, the controller and the plugin ask all day, as Solr logs it.
const POLLING: [&str; 14] = [
    OUR_REQUEST,
    "path=/admin/info/health",
    "path=/admin/info/system",
    "path=/admin/metrics",
    "action=CLUSTERSTATUS",
    "action=OVERSEERSTATUS",
    "action=REQUESTSTATUS",
    "action=STATUS",
    "action=LIST}",
    "action=LIST&",
    "getFingerprint=",
    "OverseerStatusCmd",
    "overseerstatus",
    "Response cleared from the queue",
];
/// An entry that is longer is cut, so that a runaway trace cannot fill the memory.
const MOST_LINES: usize = 1000;

/// How serious an entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(ascii_case_insensitive)]
pub enum Level {
    Trace,
    Debug,
    Info,
    #[strum(serialize = "warn", serialize = "warning")]
    Warn,
    #[strum(serialize = "error", serialize = "fatal")]
    Error,
}

/// One event in a pod's log.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// When the kubelet received its first line.
    pub time: Timestamp,
    /// Its level. For what the JVM or a script prints, it is a guess.
    pub level: Level,
    /// Its lines, of which there is at least one.
    pub lines: Vec<String>,
}

/// A request, as Solr logs it when it has answered.
pub struct LoggedRequest<'a> {
    /// The handler, such as `/select`.
    pub path: &'a str,
    /// As in a URL.
    pub parameters: &'a str,
    /// The rest of the line. For an update it begins with the commands.
    pub outcome: &'a str,
    /// 0, or the HTTP status of a failure. An update has none.
    pub status: Option<u16>,
    /// How long it took.
    pub milliseconds: Option<u64>,
}

impl LoggedRequest<'_> {
    /// Each parameter with its value.
    pub fn pairs(&self) -> impl Iterator<Item = (Cow<'_, str>, Cow<'_, str>)> {
        form_urlencoded::parse(self.parameters.as_bytes())
    }

    /// How many documents a search has found.
    pub fn hits(&self) -> Option<u64> {
        self.noted("hits=")?.parse().ok()
    }

    /// What Solr has noted after the parameters under this name, such as `rid=`.
    pub fn noted(&self, name: &str) -> Option<&str> {
        self.outcome.split(' ').find_map(|word| word.strip_prefix(name))
    }

    /// The value of a parameter.
    pub fn get(&self, name: &str) -> Option<String> {
        self.pairs().find(|(it, _)| it == name).map(|(_, value)| value.into())
    }
}

fn level_in(line: &str) -> Option<Level> {
    // In a JSON layout the level can be anywhere. In Solr's own it is the third word.
    let after_key = line.starts_with('{').then(|| line.split_once("level\":")).flatten().map(|(_, rest)| rest);
    let is_logged =
        after_key.is_some() || line.starts_with(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase() || c == '[');
    let words = after_key.unwrap_or(line).split([' ', '"', '[', ']']).filter(|word| !word.is_empty()).take(4);
    words.filter(|word| is_logged && !word.contains(char::is_lowercase)).find_map(|word| word.parse().ok())
}

impl Entry {
    /// The entry that begins with this line.
    pub fn new(time: Timestamp, line: String) -> Self {
        let is_alarming = ["Error", "Exception", "fatal", "Aborting"].iter().any(|word| line.contains(word));
        let level = level_in(&line).unwrap_or(if is_alarming { Level::Error } else { Level::Info });
        Self { time, level, lines: vec![line] }
    }

    /// Adds the next line of the log, or gives it back if it begins another entry.
    pub fn add(&mut self, time: Timestamp, line: String) -> Option<Self> {
        let is_trace = line.is_empty() || line.starts_with(char::is_whitespace) || line.starts_with("Caused by");
        // A crash must not be hidden as the end of a routine line.
        let is_more =
            self.level >= Level::Warn && time.duration_since(self.time).as_secs() < 1 && level_in(&line).is_none();
        if !is_trace && !is_more {
            return Some(Self::new(time, line));
        }
        self.lines.extend((!line.is_empty() && self.lines.len() < MOST_LINES).then_some(line));
        None
    }

    /// What has gone wrong at the root: the last "Caused by", or else the exception, or else the line's message.
    pub fn cause(&self) -> &str {
        let root = self.lines.iter().rev().find_map(|line| line.strip_prefix("Caused by: "));
        let first = &self.lines[0];
        let exception = || Some(first.split_once("=>")?.1);
        root.or_else(exception).unwrap_or(self.message()).trim()
    }

    /// The first line without what Solr's layout begins with: the time, the level, "(thread) [context]" and the logger.
    pub fn message(&self) -> &str {
        let message = || Some(self.lines[0].split_once(") [")?.1.split_once("] ")?.1.split_once(' ')?.1);
        message().unwrap_or(&self.lines[0])
    }

    /// The collection that the thread was working for.
    pub fn collection(&self) -> Option<&str> {
        self.lines[0].split_once(" [c:")?.1.split([' ', ']']).next().filter(|name| !name.is_empty())
    }

    /// The core that the thread was working for.
    pub fn core(&self) -> Option<&str> {
        let context = self.lines[0].split_once(") [")?.1.split(']').next()?;
        context.split(' ').find_map(|it| it.strip_prefix("x:")).filter(|name| !name.is_empty())
    }

    /// The request that the entry records.
    pub fn request(&self) -> Option<LoggedRequest<'_>> {
        let (logger, rest) = self.lines[0].split_once(" path=")?;
        let (path, rest) = rest.split_once(" params={")?;
        // The parameters are the client's own text, and can have braces.
        let (parameters, outcome) = match logger.contains("LogUpdateProcessor") {
            true => rest.find("}{").map(|end| (&rest[..end], &rest[end + 1..]))?,
            false => rest.rsplit_once('}')?,
        };
        let status = outcome.rsplit_once(" status=").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
        let milliseconds = outcome.rsplit([' ', '=']).next().and_then(|time| time.parse().ok());
        Some(LoggedRequest { path, parameters, outcome, status, milliseconds })
    }

    /// The same, unless it is one of our own, or a part of a request that another replica has sent.
    pub fn clients_request(&self) -> Option<LoggedRequest<'_>> {
        let request = self.request().filter(|_| self.collection().is_some() && !self.lines[0].contains(OUR_REQUEST))?;
        let is_admins =
            ["/admin", "/replication", "/config", "/schema"].iter().any(|path| request.path.starts_with(path));
        (!is_admins && !request.pairs().any(|(name, _)| name.contains("distrib"))).then_some(request)
    }

    /// Whether it is only a probe or a poll that went well.
    pub fn is_polling(&self) -> bool {
        self.level < Level::Warn && POLLING.iter().any(|sign| self.lines[0].contains(sign))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn entries(log: &str) -> Vec<(Level, usize, bool)> {
        let (time, mut all) = (solrcloud_core::testing::now(), Vec::<Entry>::new());
        for line in log.lines().map(String::from) {
            let next = all.last_mut().map_or(Some(Entry::new(time, line.clone())), |last| last.add(time, line));
            all.extend(next);
        }
        all.iter().map(|entry| (entry.level, entry.lines.len(), entry.is_polling())).collect()
    }

    #[test]
    fn a_stack_trace_stays_with_its_line_and_a_crash_is_not_hidden_behind_a_probe() {
        let log = "2027-01-01 12:00:00.001 ERROR (qtp-1) [] o.a.s.h.RequestHandlerBase Server exception\n\
            java.io.IOException: INFO is no level here\n\tat org.apache.solr.Core.open(Core.java:1)\nCaused by: disk\n\n\
            2027-01-01 12:00:00.002 INFO  (qtp-1) [] o.a.s.s.HttpSolrCall [admin] path=/admin/info/health status=0\n\
            Aborting due to java.lang.OutOfMemoryError: Java heap space\n# A fatal error has been detected";
        assert_eq!(entries(log), [(Level::Error, 4, false), (Level::Info, 1, true), (Level::Error, 2, false)]);
    }

    #[test]
    fn the_cause_is_the_deepest_one() {
        let mut entry = Entry::new(
            solrcloud_core::testing::now(),
            "2027-01-01 12:00:00.001 ERROR (main) [] Failed =>Outer: a".into(),
        );
        assert_eq!(entry.cause(), "Outer: a");
        ["Caused by: Middle: b", "\tat x", "Caused by: Root: c"]
            .map(|line| entry.add(entry.time, line.into()))
            .iter()
            .for_each(|next| assert_eq!(*next, None));
        assert_eq!(entry.cause(), "Root: c");
    }

    #[test]
    fn with_no_exception_the_cause_is_the_message_alone() {
        let cause = |line: &str| Entry::new(solrcloud_core::testing::now(), line.into()).cause().to_owned();
        assert_eq!(cause("2027-01-01 12:00:00.001 ERROR (a-1 b) [c:docs s:shard1] o.a.s.c.Log No leader"), "No leader");
        assert_eq!(cause("Error: no such option"), "Error: no such option");
    }

    #[test]
    fn a_json_layout_has_its_level_and_a_failed_probe_is_shown() {
        let log = r#"{"@timestamp":"2027-01-01T12:00:00Z","ecs.version":"1.2.0","log.level":"WARN","message":"path=/admin/info/health"}"#;
        assert_eq!(entries(log), [(Level::Warn, 1, false)]);
    }
}
