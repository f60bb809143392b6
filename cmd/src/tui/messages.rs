//! What passes between the screen and the tasks behind it.

use jiff::Timestamp;
use solrcloud_core::diagnosis::finding::Finding;

use crate::backup::points::PointRow;
use crate::change::proposal::Proposal;
use crate::cloud_view::CloudView;
use crate::cluster::logs::LogItem;
use crate::rows::CloudRow;

pub enum Update {
    Clouds(Vec<CloudRow>),
    /// `stale_solr` is when Solr was last read, and why not since.
    CloudView {
        cloud_view: Box<CloudView>,
        stale_solr: Option<(Timestamp, String)>,
    },
    Events(Vec<EventRow>),
    EventsBreak(String),
    Alive {
        has_controller: bool,
    },
    Lost(String),
    Log(LogItem),
    /// What logs, Events and trial searches show.
    Evidence(Vec<Finding>),
    Findings(Result<Vec<Finding>, String>),
    /// The restore points, and why some could not be listed.
    Points(Vec<PointRow>, Option<String>),
    Proposed(u32, Result<Proposal, String>),
    Made(Result<String, String>),
}

impl From<LogItem> for Update {
    fn from(item: LogItem) -> Self {
        Self::Log(item)
    }
}

pub enum Effect {
    Quit,
    Propose(u32, Intent),
    Make(Proposal),
}

#[derive(Clone)]
pub struct EventRow {
    pub time: Timestamp,
    pub is_warning: bool,
    pub reason: String,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Intent {
    /// No pod means all, and no time means now.
    Restart {
        pod: Option<String>,
        at: Option<String>,
    },
    /// Empty clears it.
    Schedule(String),
    /// Releases a pod that is evicted already.
    Evict(String),
    TogglePause,
    CancelRestarts,
    Undo,
    Promote,
    Abort,
    Waive(String),
    LoseData,
    Rebalance {
        by_size: bool,
    },
    /// The dead replicas, or the one with this core.
    Repair(Option<String>),
    Move {
        core: String,
        to: String,
    },
    /// Every collection, or this one.
    Backup(Option<String>),
    Restore {
        point: Box<PointRow>,
        new_name: String,
    },
}

impl Intent {
    /// What the user must type first, if anything: the question, and the answer so far.
    pub fn input(&mut self) -> Option<(String, &mut String)> {
        Some(match self {
            Self::Restart { pod, at: Some(at) } => {
                let pod = pod.as_deref().unwrap_or("every pod");
                (format!("Restart {pod} when? 02:30, 2027-03-01 02:30, or a wait such as 2h"), at)
            }
            Self::Schedule(cron) => {
                ("Schedule: 30 3 * * SUN, CRON_TZ=ZONE before it, @daily or @every 72h. Empty removes it".into(), cron)
            }
            Self::Waive(rule) => ("Ignore which rule until this rollout ends?".into(), rule),
            Self::Move { core, to } => (format!("Move {core} to which pod? Give its name or its number"), to),
            Self::Restore { point, new_name } => {
                (format!("Restore point {} of {} under which name?", point.point.id, point.point.collection), new_name)
            }
            _ => return None,
        })
    }
}
