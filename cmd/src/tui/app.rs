//! What the screen knows. Nothing here touches the network or the terminal.

use std::collections::VecDeque;

use jiff::Timestamp;
use solrcloud_core::cloud::layout::{Layout, ShardView};
use solrcloud_core::cloud::names::Names;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::diagnosis::finding::Finding;
use solrcloud_core::rollout::plan;
use solrcloud_core::support::text::{count, some_of};

use super::dialog::Dialog;
use super::figures::Top;
use super::log_line::LogLine;
use super::messages::{EventRow, Update};
use super::style::Tone;
use crate::backup::points::PointRow;
use crate::change::write::Write;
use crate::cloud_view::CloudView;
use crate::cluster::logs::{LogItem, LogQuery};
use crate::diagnose::findings::check;
use crate::diagnose::findings::log::Level;
use crate::diagnose::summary::Summary;
use crate::diagnose::usage_table::By;
use crate::rows::{CloudRow, CollectionRow};

const LOG_LINES: usize = 5000;
const NOTICE_SECONDS: i64 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tab {
    #[default]
    Overview,
    Plan,
    Map,
    Events,
    Log,
    Top,
    Check,
    Backups,
}

impl Tab {
    pub const ALL: [Self; 8] =
        [Self::Overview, Self::Plan, Self::Map, Self::Events, Self::Log, Self::Top, Self::Check, Self::Backups];
}

#[derive(Default)]
pub struct App {
    pub now: Timestamp,
    pub tab: Tab,
    pub(super) is_readonly: bool,
    pub(super) is_report: bool,
    pub(super) has_colour: bool,
    /// None on the list of clouds.
    pub(super) cloud: Option<Names>,
    pub(super) clouds: Option<Vec<CloudRow>>,
    pub(super) cloud_view: Option<Box<CloudView>>,
    evidence: Vec<Finding>,
    /// Of the view and the evidence.
    pub(super) summary: Option<Summary>,
    pub(super) events: Vec<EventRow>,
    pub(super) events_break: Option<String>,
    pub(super) log: VecDeque<LogLine>,
    /// Whether the log is the selected pod's alone, and whether it has only warnings and errors.
    pub(super) is_log_of_one: bool,
    pub(super) is_log_quiet: bool,
    pub(super) top: Top,
    /// On the overview, below the pods.
    pub(super) selected_collection: Option<String>,
    /// With the time of the check.
    pub(super) findings: Option<Result<(Timestamp, Vec<Finding>), String>>,
    pub(super) points: Option<(Vec<PointRow>, Option<String>)>,
    pub(super) selected_point: usize,
    /// The pod whose log cannot be read, and why.
    pub(super) log_break: Option<(String, String)>,
    pub(super) lacks_controller: bool,
    /// The selected pod, or on the list the selected cloud.
    pub(super) selected: usize,
    /// The first row shown; in the log, how far back from its end.
    pub(super) scroll: usize,
    pub(super) filter: String,
    pub(super) is_filtering: bool,
    pub(super) dialog: Option<Dialog>,
    pub(super) proposals: u32,
    heard_at: Timestamp,
    lost: Option<String>,
    stale_solr: Option<(Timestamp, String)>,
    notice: Option<(Timestamp, String)>,
    impact: Option<(usize, Vec<(Tone, String)>)>,
}

impl App {
    pub fn new(is_readonly: bool, has_colour: bool) -> Self {
        let now = Timestamp::now();
        Self { is_readonly, has_colour, now, heard_at: now, ..Self::default() }
    }

    pub fn open(&mut self, cloud: Names) {
        self.switch_to(Some(cloud));
    }

    pub(super) fn switch_to(&mut self, cloud: Option<Names>) {
        *self = Self { cloud, proposals: self.proposals, ..Self::new(self.is_readonly, self.has_colour) };
    }

    pub fn open_report(&mut self, cloud_view: CloudView) {
        self.open(cloud_view.snapshot.names());
        let found = check::all(&cloud_view, Vec::new());
        self.summary = Some(Summary::of(&cloud_view, &[]));
        self.findings = Some(Ok((cloud_view.snapshot.now, found)));
        (self.cloud_view, self.is_report) = (Some(Box::new(cloud_view)), true);
    }

    pub fn take(&mut self, updates: Vec<Update>, now: Timestamp) {
        self.now = now;
        updates.into_iter().for_each(|update| self.take_one(update));
    }

    fn take_one(&mut self, update: Update) {
        match update {
            Update::Clouds(rows) => (self.clouds, self.lost) = (Some(rows), None),
            Update::CloudView { cloud_view, stale_solr } => {
                self.selected = self.selected.min(cloud_view.pods.len().saturating_sub(1));
                self.top.take(&cloud_view);
                self.summary = Some(Summary::of(&cloud_view, &self.evidence));
                (self.cloud_view, self.stale_solr, self.lost, self.impact) = (Some(cloud_view), stale_solr, None, None);
            }
            Update::Evidence(found) => {
                // The top of the screen says that sooner.
                self.evidence = found.into_iter().filter(|finding| finding.code != Code::NoController).collect();
                self.summary = self.cloud_view.as_ref().map(|cloud_view| Summary::of(cloud_view, &self.evidence));
            }
            Update::Events(rows) => (self.events, self.events_break) = (rows, None),
            Update::EventsBreak(why) => self.events_break = Some(why),
            Update::Alive { has_controller } => self.lacks_controller = !has_controller,
            Update::Lost(why) => self.lost = Some(why),
            Update::Log(LogItem::Break { pod, why }) => self.log_break = Some((pod, why)),
            Update::Log(LogItem::Entry { pod, entry }) => {
                self.log_break.take_if(|(broken, _)| *broken == pod);
                let lines = LogLine::of(&pod, &entry);
                // Someone who has scrolled back is reading, so the view stays put.
                self.scroll += lines.iter().filter(|line| self.scroll > 0 && self.matches(&line.text)).count();
                self.log.extend(lines);
                self.log.drain(..self.log.len().saturating_sub(LOG_LINES));
            }
            Update::Findings(found) => self.findings = Some(found.map(|found| (self.now, found))),
            Update::Points(points, error) => self.points = Some((points, error)),
            Update::Proposed(id, result) if matches!(self.dialog, Some(Dialog::Waiting)) && id == self.proposals => {
                self.dialog = Some(match result {
                    Ok(proposal) if matches!(proposal.write, Write::Nothing) => Dialog::Message(proposal.done),
                    Ok(proposal) => Dialog::Confirm { proposal, is_yes: false, scroll: 0 },
                    Err(error) => Dialog::Message(error),
                });
            }
            Update::Proposed(..) => {}
            Update::Made(Ok(done)) => self.notice = Some((self.now, done)),
            Update::Made(Err(error)) => self.dialog = Some(Dialog::Message(format!("That failed: {error}"))),
        }
        if self.lost.is_none() {
            self.heard_at = self.now;
        }
    }

    /// Since when the screen has not been true, and why.
    pub(super) fn staleness(&self) -> Option<(Timestamp, String)> {
        let solr = self.stale_solr.as_ref().map(|(since, why)| (*since, format!("Solr: {why}")));
        self.lost.clone().map(|why| (self.heard_at, why)).or(solr)
    }

    pub(super) fn notice(&self) -> Option<&str> {
        self.notice
            .as_ref()
            .filter(|(at, _)| self.now.duration_since(*at).as_secs() < NOTICE_SECONDS)
            .map(|(_, text)| text.as_str())
    }

    pub(super) fn shows_seconds(&self) -> bool {
        let is_rolling =
            !self.is_report && self.cloud_view.as_ref().is_some_and(|cloud_view| cloud_view.progress().is_some());
        is_rolling || self.staleness().is_some() || self.notice().is_some()
    }

    pub(super) fn matches(&self, text: &str) -> bool {
        self.filter.is_empty() || text.to_lowercase().contains(&self.filter.to_lowercase())
    }

    /// The pods, or on the list the clouds, that the filter leaves. On the other tabs it filters something else.
    pub(super) fn choices(&self) -> Vec<usize> {
        let rows: Vec<bool> = match (&self.cloud_view, &self.clouds) {
            (Some(cloud_view), _) => cloud_view
                .pods
                .iter()
                .map(|pod| self.tab != Tab::Overview || self.matches(&pod.name) || self.matches(pod.state))
                .collect(),
            (_, clouds) => clouds.iter().flatten().map(|cloud| self.matches(&cloud.cells().join(" "))).collect(),
        };
        (0..rows.len()).filter(|&index| rows[index]).collect()
    }

    pub(super) fn selected_pod(&self) -> Option<String> {
        match self.tab {
            Tab::Top => {
                return self
                    .top
                    .selected()
                    .and_then(|(by, row)| if by == By::Pod { Some(row.name.clone()) } else { row.pod.clone() });
            }
            Tab::Overview if self.selected_collection.is_some() => return None,
            _ => {}
        }
        Some(
            self.cloud_view
                .as_ref()?
                .pods
                .get(self.selected)
                .filter(|_| self.choices().contains(&self.selected))?
                .name
                .clone(),
        )
    }

    pub(super) fn wanted_log(&self) -> Option<(Names, LogQuery)> {
        let query = LogQuery {
            pod: self.selected_pod().filter(|_| self.is_log_of_one),
            follow: true,
            previous: false,
            since_seconds: None,
            tail: Some(500),
            level: if self.is_log_quiet { Level::Warn } else { Level::Trace },
            with_polling: false,
        };
        self.cloud_on(Tab::Log).map(|cloud| (cloud, query))
    }

    /// What only one tab shows is read only while that tab is open.
    pub(super) fn cloud_on(&self, tab: Tab) -> Option<Names> {
        self.cloud.clone().filter(|_| self.tab == tab)
    }

    /// The collections that the filter leaves, the worst first.
    pub(super) fn collections(&self) -> Vec<&CollectionRow> {
        let all = self.cloud_view.iter().flat_map(|cloud_view| &cloud_view.collections);
        let mut left: Vec<_> = all.filter(|collection| self.matches(&collection.name)).collect();
        left.sort_by_key(|collection| std::cmp::Reverse(collection.health));
        left
    }

    /// What taking the selected pod down would do. It costs a pass over every replica, so it is kept.
    pub(super) fn impact(&mut self) -> Vec<(Tone, String)> {
        let Some(cloud_view) = self.cloud_view.as_ref().filter(|cloud_view| self.selected < cloud_view.pods.len())
        else {
            return Vec::new();
        };
        self.impact.take_if(|(pod, _)| *pod != self.selected);
        self.impact.get_or_insert_with(|| (self.selected, impact(cloud_view, self.selected))).1.clone()
    }
}

fn impact(cloud_view: &CloudView, pod: usize) -> Vec<(Tone, String)> {
    let (layout, name) = (Layout::of(cloud_view.cloud_state()), &cloud_view.pods[pod].name);
    let replicas: Vec<_> = layout.counted_replicas_on(pod).collect();
    let has_no_other =
        |view: &ShardView| !view.replicas().iter().any(|placed| placed.pod != Some(pod) && placed.state.may_serve());
    let offline: Vec<_> =
        replicas.iter().filter(|(view, _)| has_no_other(view)).map(|(view, _)| view.shard.to_string()).collect();
    let elections = count(replicas.iter().filter(|(_, placed)| placed.leads()).count(), "leader change");
    let effect = match () {
        () if layout.cloud().complete_state().is_err() => (Tone::Warn, format!("Without {name}: unknown.")),
        () if offline.is_empty() => {
            (Tone::Good, format!("Without {name}: every shard stays online, with {elections}."))
        }
        () => (Tone::Bad, format!("Without {name}: {} OFFLINE: {}.", count(offline.len(), "shard"), some_of(offline))),
    };
    let verdict = match plan::objection(&layout, pod) {
        Some(hold) => (Tone::Warn, format!("A restart would wait (rule {}). {}", hold.rule, hold.reason)),
        None => (Tone::Plain, "The rules allow it to restart now.".into()),
    };
    [effect, verdict]
        .into_iter()
        .chain(plan::warnings(&layout, pod).into_iter().take(1).map(|warning| (Tone::Warn, warning)))
        .collect()
}
