//! What passes between the screen and the tasks behind it.

use jiff::Timestamp;

use crate::cloud_view::CloudView;
use crate::propose::Proposal;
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
    LogBegins,
    Log(String),
    LogBreaks(String),
    Proposed(u32, Result<Proposal, String>),
    Made(Result<String, String>),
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
}
