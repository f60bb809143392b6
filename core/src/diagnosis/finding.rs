//! One thing that is wrong.

use std::fmt;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use serde::Serialize;
use serde_json::json;

use super::code::Code;

/// How much a finding matters, the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Severity {
    /// Users are affected now, or will be soon.
    Error,
    /// One more failure would affect them, or it may pass by itself.
    Warning,
    /// Something could not be checked.
    Unknown,
    /// The cloud is not at fault.
    Note,
}

/// What a finding is about.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase", tag = "kind", content = "name")]
pub enum Subject {
    /// The whole cloud, or several of its parts.
    Cloud,
    /// A pod of Solr or ZooKeeper.
    Pod(String),
    /// A collection.
    Collection(String),
    /// A shard, as `COLLECTION/SHARD`.
    Shard(String),
    /// A replica, by its core's name.
    Replica(String),
    /// A SolrBackup.
    Backup(String),
}

impl Subject {
    /// Its name. The cloud has none here.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Cloud => None,
            Self::Pod(it) | Self::Collection(it) | Self::Shard(it) | Self::Replica(it) | Self::Backup(it) => Some(it),
        }
    }

    pub(super) fn collection(&self) -> Option<&str> {
        match self {
            Self::Collection(name) | Self::Shard(name) => name.split('/').next(),
            _ => None,
        }
    }
}

/// One thing that is wrong. Its message is for people: no decision reads it.
#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    /// Its kind.
    pub code: Code,
    /// How much it matters.
    pub severity: Severity,
    /// What it is about.
    pub subject: Subject,
    /// What has happened, and why that matters.
    pub message: String,
    /// The command that fixes it or, where none can, that shows more.
    pub fix: Option<String>,
    /// The findings beside it that are only its symptoms.
    pub explains: Vec<Code>,
    /// The finding of which it is only a symptom.
    pub explained_by: Option<Code>,
    /// Whether it is the reason of the `Stalled` condition.
    pub is_stall: bool,
    /// Whether it often goes away within seconds. It then stalls the cloud only after it has lasted.
    pub is_transient: bool,
}

/// An error about the whole cloud, from a variant of `Code` and the arguments of `format!`.
#[macro_export]
macro_rules! finding {
    ($code:ident, $($message:tt)+) => {
        $crate::diagnosis::finding::Finding::new($crate::diagnosis::code::Code::$code, format!($($message)+))
    };
}

impl Finding {
    /// An error about the whole cloud.
    pub fn new(code: Code, message: String) -> Self {
        let (severity, subject, explains) = (Severity::Error, Subject::Cloud, Vec::new());
        Self {
            code,
            severity,
            subject,
            message,
            fix: None,
            explains,
            explained_by: None,
            is_stall: false,
            is_transient: false,
        }
    }

    /// What the controller has stored in the `Stalled` condition.
    pub fn of_stall(stalled: &Condition) -> Self {
        let unknown = || Self::new(Code::Stalled, format!("{}: {}", stalled.reason, stalled.message));
        let found = Code::of(stalled).map_or_else(unknown, |code| Self::new(code, stalled.message.clone()));
        Self { is_stall: true, ..found }
    }

    /// The same, with this severity.
    pub fn rated(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// The same, as a warning.
    pub fn warning(self) -> Self {
        self.rated(Severity::Warning)
    }

    /// The same, as one that often passes.
    pub fn transient(self) -> Self {
        Self { is_transient: true, ..self }
    }

    /// The same, about the pod, collection or other part with this name.
    pub fn about(self, kind: fn(String) -> Subject, name: impl ToString) -> Self {
        Self { subject: kind(name.to_string()), ..self }
    }

    /// The same, with a command to run.
    pub fn run(self, command: impl Into<Option<String>>) -> Self {
        Self { fix: command.into(), ..self }
    }

    /// Whether clients' searches or writes fail.
    pub fn is_outage(&self) -> bool {
        self.severity == Severity::Error && self.code.is_outage()
    }

    /// Whether it is what Solr's state shows of the shards and pods.
    pub fn is_of_shards_or_pods(&self) -> bool {
        self.code.degrades() && !self.code.fails_clients() && !self.is_stall
    }

    /// Its code, and what it is about.
    pub fn label(&self) -> String {
        self.subject.name().map_or_else(|| self.code.to_string(), |name| format!("{} ({name})", self.code))
    }

    /// The name that `check` gives it.
    pub fn check_name(&self) -> String {
        if self.is_stall { Code::Stalled } else { self.code }.check_name()
    }

    /// The message as `check` shows it, where a stall begins with its reason.
    pub fn cause(&self) -> String {
        let has_reason = self.is_stall && self.code != Code::Stalled;
        if has_reason { format!("{}: {}", self.code, self.message) } else { self.message.clone() }
    }

    /// The fix, or else the command that explains it.
    pub fn next_command(&self) -> String {
        self.fix.clone().unwrap_or_else(|| format!("kubectl solr explain {}", self.code))
    }
}

/// The message and the fix as sentences.
impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.fix.iter().try_for_each(|fix| write!(f, " Run `{fix}`."))
    }
}

impl Serialize for Finding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let shown = json!({
            "severity": self.severity, "code": self.code, "check": self.check_name(), "subject": self.subject,
            "cause": self.cause(), "fix": self.next_command(), "explains": self.explains, "explainedBy": self.explained_by,
        });
        shown.serialize(serializer)
    }
}
