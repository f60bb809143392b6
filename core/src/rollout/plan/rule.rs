//! The names under which a pod is held back.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::diagnosis::code::Code;

/// In order of precedence: keep data, block on the unknown, keep a leader, budgets; then the user's own holds,
/// and the checks of a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    /// An ephemeral pod has a replica that can be neither moved nor rebuilt.
    KeepData,
    /// A replica is moving to or from the pod.
    Moving,
    /// Solr's state cannot be read.
    UnknownState,
    /// Some pod is not a live node of this Solr cluster.
    UnknownNode,
    /// The pod only looks down, and could not be spared if it serves.
    NotLive,
    /// Only this pod can lead one of its shards.
    SingleCopy,
    /// One of its shards is being split or restored.
    ShardBusy,
    /// One of its shards has no leader.
    NoLeader,
    /// Another replica is recovering from the pod.
    RecoverySource,
    /// The pod leads a shard, and the hand-off has not finished.
    HandOff,
    /// The pod has a shard's last active replica that can lead.
    KeepLeader,
    /// A shard would have too many replicas down.
    ShardBudget,
    /// The pod is recovering, and there is other work to do.
    LetRecover,
    /// The overseer restarts last and alone.
    OverseerLast,
    /// Too many pods would be down.
    PodBudget,
    /// The spec is refused.
    Spec,
    /// ZooKeeper restarts first.
    Zookeeper,
    /// A backup or a restore is running.
    Backup,
    /// The user has paused the cloud.
    Paused,
    /// The update method is Manual.
    Manual,
    /// The change waits for the pod's next restart.
    Parked,
    /// No maintenance window is open.
    Window,
    /// The last wave has not settled.
    Settle,
    /// The canary has not been promoted.
    Canary,
    /// The API server has not accepted the new pod.
    Admission,
    /// The new Solr is older than one that has run.
    Downgrade,
    /// The new Solr is more than one major version ahead.
    SkippedMajor,
    /// The new Solr cannot open an index.
    IndexTooOld,
    /// The new image has not loaded every config set in a trial pod.
    Trial,
    /// The first pod has not outlived the time in which the change could kill it.
    Probation,
    /// An updated pod has been restarted by Kubernetes, or its searches fail.
    LateFault,
}

impl Rule {
    /// The planner's rules that cost availability at worst, and `hand-off`, which can cost the writes of a few seconds.
    pub const WAIVABLE: [Self; 10] = [
        Self::UnknownNode,
        Self::NotLive,
        Self::HandOff,
        Self::SingleCopy,
        Self::ShardBusy,
        Self::NoLeader,
        Self::ShardBudget,
        Self::LetRecover,
        Self::OverseerLast,
        Self::PodBudget,
    ];
    /// The rules that prove a change, in the order in which they apply. They can be waived too.
    pub const CHECKS: [Self; 7] = [
        Self::Downgrade,
        Self::SkippedMajor,
        Self::Admission,
        Self::IndexTooOld,
        Self::Trial,
        Self::Probation,
        Self::LateFault,
    ];

    const GUARDS_DATA: [Self; 6] =
        [Self::KeepData, Self::Moving, Self::UnknownState, Self::RecoverySource, Self::KeepLeader, Self::Zookeeper];

    /// Whether it proves a change.
    pub fn is_check(self) -> bool {
        Self::CHECKS.contains(&self)
    }

    /// The check that refuses a change for this reason, before any pod has it.
    pub fn that_refuses(code: Code) -> Option<Self> {
        match code {
            Code::PodRefused => Some(Self::Admission),
            Code::DowngradeRefused => Some(Self::Downgrade),
            Code::MajorVersionSkipped => Some(Self::SkippedMajor),
            Code::IndexTooOld => Some(Self::IndexTooOld),
            Code::TrialFailed => Some(Self::Trial),
            _ => None,
        }
    }

    /// Every rule that `rollout waive` takes.
    pub fn waivable() -> impl Iterator<Item = Self> {
        Self::WAIVABLE.into_iter().chain(Self::CHECKS)
    }

    /// The name that the plan and `rollout waive` use.
    pub fn name(self) -> &'static str {
        match self {
            Self::KeepData => "keep-data",
            Self::Moving => "moving",
            Self::UnknownState => "unknown-state",
            Self::UnknownNode => "unknown-node",
            Self::NotLive => "not-live",
            Self::HandOff => "hand-off",
            Self::SingleCopy => "single-copy",
            Self::ShardBusy => "shard-busy",
            Self::NoLeader => "no-leader",
            Self::RecoverySource => "recovery-source",
            Self::KeepLeader => "keep-leader",
            Self::ShardBudget => "shard-budget",
            Self::LetRecover => "let-recover",
            Self::OverseerLast => "overseer-last",
            Self::PodBudget => "pod-budget",
            Self::Spec => "spec",
            Self::Zookeeper => "zookeeper",
            Self::Backup => "backup",
            Self::Paused => "paused",
            Self::Manual => "manual",
            Self::Parked => "parked",
            Self::Window => "window",
            Self::Settle => "settle",
            Self::Canary => "canary",
            Self::Admission => "admission",
            Self::Downgrade => "downgrade",
            Self::SkippedMajor => "skipped-major",
            Self::IndexTooOld => "index-too-old",
            Self::Trial => "trial",
            Self::Probation => "probation",
            Self::LateFault => "late-fault",
        }
    }
}

/// Parses the name of a rule that may be waived.
impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let choices = Self::waivable().map(Self::name).collect::<Vec<_>>().join(", ");
        Self::waivable().find(|rule| rule.name() == name).ok_or_else(|| {
            match Self::GUARDS_DATA.iter().any(|rule| rule.name() == name) {
                true => format!("The rule {name} protects data and cannot be waived. You can waive: {choices}."),
                false => format!("{name:?} is not a rule that can be waived. You can waive: {choices}."),
            }
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// Why restarts do not start, although they are planned.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hold {
    /// The kind of hold.
    pub rule: Rule,
    /// Why, for people to read.
    pub reason: String,
}

impl Hold {
    /// A hold with this explanation.
    pub fn new(rule: Rule, reason: impl Into<String>) -> Self {
        Self { rule, reason: reason.into() }
    }
}
