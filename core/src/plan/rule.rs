//! The names under which a pod is held back.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

/// In order of precedence: keep data, block on the unknown, keep a leader, budgets; then the user's own holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rule {
    KeepData,
    Moving,
    UnknownState,
    UnknownNode,
    NotLive,
    SingleCopy,
    ShardBusy,
    NoLeader,
    RecoverySource,
    HandOff,
    KeepLeader,
    ShardBudget,
    LetRecover,
    OverseerLast,
    PodBudget,
    Spec,
    Zookeeper,
    Paused,
    Manual,
    Parked,
    Window,
    Settle,
}

impl Rule {
    /// The rules that cost availability at worst, and `hand-off`, which can cost the writes of a few seconds.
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
    const GUARDS_DATA: [Self; 6] =
        [Self::KeepData, Self::Moving, Self::UnknownState, Self::RecoverySource, Self::KeepLeader, Self::Zookeeper];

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
            Self::Paused => "paused",
            Self::Manual => "manual",
            Self::Parked => "parked",
            Self::Window => "window",
            Self::Settle => "settle",
        }
    }
}

/// Parses the name of a rule that may be waived.
impl FromStr for Rule {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let choices = Self::WAIVABLE.map(Self::name).join(", ");
        Self::WAIVABLE.into_iter().find(|rule| rule.name() == name).ok_or_else(|| {
            match Self::GUARDS_DATA.iter().any(|rule| rule.name() == name) {
                true => format!("{name} guards data and cannot be waived; these can: {choices}"),
                false => format!("{name:?} is no rule that can be waived; these are: {choices}"),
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
