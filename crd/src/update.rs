use std::fmt;
use std::str::FromStr;

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::budget;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct UpdateStrategy {
    /// Who restarts outdated pods: the controller, shard by shard (Managed, the default), Kubernetes, or you.
    pub method: UpdateMethod,
    pub managed: ManagedUpdate,
    /// Five cron fields with an optional CRON_TZ= prefix, @daily and its kin, or @every 12h.
    pub restart_schedule: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum UpdateMethod {
    #[default]
    Managed,
    StatefulSet,
    Manual,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ManagedUpdate {
    /// How many pods may be unavailable: a number, 0 for no limit, or a percentage. Default: 25%.
    #[schemars(schema_with = "budget")]
    pub max_pods_unavailable: Option<IntOrString>,
    /// How many copies of a shard may be unavailable: a number, 0 for no limit, or a percentage. Default: 1.
    #[schemars(schema_with = "budget")]
    pub max_shard_replicas_unavailable: Option<IntOrString>,
    /// What to do where one pod holds all of a shard's copies that can lead. Default: Restart.
    pub single_copy_shards: SingleCopyShards,
    /// Whether a change restarts pods (Always, the default), or waits for their next restart (OnRestart).
    pub propagation: Propagation,
    /// When a change may restart pods. Default: at any time.
    pub maintenance_windows: Vec<MaintenanceWindow>,
    /// How long to wait after a wave has recovered. Default: 0.
    pub settle_seconds: Option<u32>,
    /// How long an operation may make no progress before it is reported as Stalled; 0 for ever. Default: 1800.
    pub progress_deadline_seconds: Option<u32>,
    /// Even out shard leaders over the pods after a rollout or a rebalance. Default: true.
    pub balance_leaders: Option<bool>,
}

impl ManagedUpdate {
    pub fn pod_budget(&self) -> Result<Budget, String> {
        self.max_pods_unavailable.as_ref().map_or(Ok(Budget::DEFAULT_PODS), Budget::try_from)
    }

    pub fn shard_budget(&self) -> Result<Budget, String> {
        self.max_shard_replicas_unavailable.as_ref().map_or(Ok(Budget::DEFAULT_COPIES), Budget::try_from)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SingleCopyShards {
    #[default]
    Restart,
    Block,
    Move,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Propagation {
    #[default]
    Always,
    OnRestart,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MaintenanceWindow {
    /// When the window opens: five cron fields with an optional CRON_TZ= prefix.
    pub schedule: String,
    /// How long it stays open, such as 2h or 90m.
    pub duration: String,
}

/// How many of something may be unavailable at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    Unlimited,
    Count(usize),
    Percent(usize),
}

impl Budget {
    pub const DEFAULT_PODS: Self = Self::Percent(25);
    pub const DEFAULT_COPIES: Self = Self::Count(1);

    /// The limit among `total`: rounded down, and never below 1.
    pub fn of(self, total: usize) -> usize {
        match self {
            Self::Unlimited => total,
            Self::Count(count) => count,
            Self::Percent(percent) => total * percent / 100,
        }
        .max(1)
    }
}

impl FromStr for Budget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let budget = match text.trim().strip_suffix('%') {
            Some(percent) => percent.trim().parse().ok().filter(|percent| *percent <= 100).map(Self::Percent),
            None => text.trim().parse().ok().map(|count| if count == 0 { Self::Unlimited } else { Self::Count(count) }),
        };
        budget.ok_or_else(|| format!("{text:?} is no budget: give a number (0 for no limit) or 0% to 100%"))
    }
}

impl TryFrom<&IntOrString> for Budget {
    type Error = String;

    fn try_from(value: &IntOrString) -> Result<Self, String> {
        match value {
            // The Apache operator reads a negative number as no limit, too.
            IntOrString::Int(count) => count.max(&0).to_string().parse(),
            IntOrString::String(text) => text.parse(),
        }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unlimited => write!(f, "0"),
            Self::Count(count) => write!(f, "{count}"),
            Self::Percent(percent) => write!(f, "{percent}%"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn budgets_round_down_with_a_floor_of_one() {
        let of = |text: &str, total| text.parse::<Budget>().unwrap().of(total);
        assert_eq!([of("25%", 7), of("25%", 8), of("0%", 9), of("2", 9), of(" 50 % ", 4)], [1, 2, 1, 2, 2]);
        assert_eq!(of("0", 9), 9);
        assert_eq!(Budget::try_from(&IntOrString::Int(-1)), Ok(Budget::Unlimited));
    }

    #[test]
    fn nonsense_is_no_budget() {
        for text in ["abc", "-5%", "101%", "", "%", "1.5", "-1"] {
            assert!(text.parse::<Budget>().unwrap_err().contains("is no budget"), "{text}");
        }
    }
}
