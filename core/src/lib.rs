//! Every decision about a SolrCloud, shared by the controller and the plugin.
//!
//! One pass is observe, decide, act:
//!
//! ```text
//! observe, solr::read  ->  Snapshot            plain data, the only input
//! assess               ->  Fleet               requests and schedule taken up, a verdict for each pod
//! Layout::of           ->  Layout              Solr's replicas joined to pods
//! operate              ->  plan, moves, steps  the planner and the mover
//! decide               ->  Decision            objects, status, Events and actions
//! ```
//!
//! Only `observe`, `solr` and `mover::execute` do any I/O.

pub mod action;
pub mod apache;
pub mod assess;
pub mod decide;
mod failed_restart;
pub mod fleet;
pub mod handoff;
pub mod history;
pub mod input;
pub mod json;
pub mod layout;
pub mod ledger;
pub mod mover;
pub mod names;
pub mod observe;
pub mod operate;
pub mod plan;
pub mod pod;
pub mod preview;
pub mod render;
pub mod report;
pub mod request;
pub mod rotation;
pub mod schedule;
pub mod snapshot;
pub mod solr;
pub mod status;
mod storage;
#[cfg(any(test, feature = "testing"))]
#[doc(hidden)]
pub mod testing;
pub mod text;
mod upkeep;
pub mod validate;
pub mod zookeeper;
