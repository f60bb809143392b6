//! Why restarts wait although the rules allow them.

use jiff::{SignedDuration, Timestamp};

use crate::cloud::names::Names;
use crate::diagnosis::finding::Finding;
use crate::replicas::moves::Move;
use crate::rollout::plan::rule::{Hold, Rule};
use crate::support::text::utc;

pub(crate) enum HoldCause<'a> {
    Paused,
    Manual,
    Parked,
    Canary,
    WindowOpensAt(Timestamp),
    SettlingUntil(Timestamp),
    SettlingAfterThisWave(SignedDuration),
    ZookeeperRestarts,
    /// With the new tag, and the trial's pod.
    Trial(&'a str, &'a str),
    IndexAgesUnread,
    FailingPodFirst(&'a str),
    Probation {
        what: &'a str,
        pod: &'a str,
        until: Option<Timestamp>,
    },
    Copying(&'a str),
    ReplicasMove(&'a Move),
    /// The stall's message says it all.
    Stalled(Rule, &'a Finding),
}

impl HoldCause<'_> {
    pub fn hold(self, names: &Names) -> Hold {
        let (rule, reason) = match self {
            Self::Paused => {
                (Rule::Paused, format!("The cloud is paused. To go on, run `{}`.", names.command("rollout resume")))
            }
            Self::Manual => {
                (Rule::Manual, "updateStrategy.method is Manual, so pods restart only when you delete them.".into())
            }
            Self::Parked => {
                (Rule::Parked, "The change waits for the pod's next restart, because propagation is OnRestart.".into())
            }
            Self::Canary => {
                let (promote, abort) = (names.command("rollout promote"), names.command("rollout abort"));
                (
                    Rule::Canary,
                    format!("To give the change to all pods, run `{promote}`. To take it back, run `{abort}`."),
                )
            }
            Self::WindowOpensAt(time) => (Rule::Window, format!("The next maintenance window opens at {}.", utc(time))),
            Self::SettlingUntil(time) => {
                (Rule::Settle, format!("The next wave starts at {}, because of settleSeconds.", utc(time)))
            }
            Self::SettlingAfterThisWave(wait) => {
                (Rule::Settle, format!("The next wave starts {wait:#} after this one has recovered."))
            }
            Self::Trial(tag, pod) => {
                (Rule::Trial, format!("Trying the change on Solr {tag} in the pod {pod}, before any pod restarts."))
            }
            Self::FailingPodFirst(pod) => {
                (Rule::LateFault, format!("{pod} goes first, because it fails on an earlier change."))
            }
            Self::IndexAgesUnread => (Rule::IndexTooOld, "Checking that the new Solr can open every index.".into()),
            Self::Probation { what, pod, until } => {
                let until = until.map_or("for long enough".into(), |time| format!("until {}", utc(time)));
                (
                    Rule::Probation,
                    format!("The other pods wait until {pod} has run {until}, because {what} has changed."),
                )
            }
            Self::Copying(what) => (Rule::Backup, format!("Restarts and moves wait for {what}.")),
            Self::ZookeeperRestarts => (Rule::Zookeeper, "ZooKeeper restarts first.".into()),
            Self::ReplicasMove(first) => (Rule::Moving, format!("Replicas move first: {}.", first.describe())),
            Self::Stalled(rule, stall) => (rule, stall.to_string()),
        };
        Hold::new(rule, reason)
    }
}
