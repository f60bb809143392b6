//! Methods and variants that have been renamed.

use jiff::Timestamp;

use crate::io::read::ReadLevel;
use crate::model::cloud_state::{CloudState, PodState};
use crate::model::cluster_state::ClusterState;
use crate::model::layout::{Layout, PlacedReplica, ShardView};
use crate::model::missing_core_timer::MissingCoreTimer;
use crate::model::solr_view::SolrView;

#[doc(hidden)]
impl CloudState {
    #[deprecated = "use `complete_state`"]
    pub fn whole_state(&self) -> Result<&ClusterState, &str> {
        self.complete_state()
    }
}

#[doc(hidden)]
impl PodState {
    #[deprecated = "use `is_confirmed_live`"]
    pub fn is_vouched_for(&self) -> bool {
        self.is_confirmed_live()
    }
}

#[doc(hidden)]
impl ShardView<'_> {
    #[deprecated = "use `is_healthy`"]
    pub fn is_whole(&self) -> bool {
        self.is_healthy()
    }
}

#[doc(hidden)]
impl<'a> Layout<'a> {
    #[deprecated = "use `is_healthy`"]
    pub fn is_whole(&self, pod: usize) -> bool {
        self.is_healthy(pod)
    }

    #[deprecated = "use `replicas_on`"]
    pub fn copies_on(&self, pod: usize) -> impl Iterator<Item = (&ShardView<'a>, &PlacedReplica<'a>)> {
        self.replicas_on(pod)
    }

    #[deprecated = "use `counted_replicas_on`"]
    pub fn counted_copies_on(&self, pod: usize) -> impl Iterator<Item = (&ShardView<'a>, &PlacedReplica<'a>)> {
        self.counted_replicas_on(pod)
    }
}

#[doc(hidden)]
impl MissingCoreTimer {
    #[deprecated = "use `drop_recent`"]
    pub fn weigh(&mut self, view: &mut SolrView, now: Timestamp, asked_for: &[String]) {
        self.drop_recent(view, now, asked_for);
    }
}

#[doc(hidden)]
#[allow(non_upper_case_globals)]
impl ReadLevel {
    #[deprecated = "use `Display`"]
    pub const Glance: Self = Self::Display;
    #[deprecated = "use `Status`"]
    pub const Watchful: Self = Self::Status;
    #[deprecated = "use `Act`"]
    pub const Thorough: Self = Self::Act;
}
