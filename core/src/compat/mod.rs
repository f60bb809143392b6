//! The Rust paths of the first release. They keep compiling, and nothing of ours uses them.
//!
//! Most are the same items under their old names. `stages` has the few whose shape has changed.
#![allow(deprecated, missing_docs)]

mod methods;
mod stages;

macro_rules! released {
    ($($module:ident, $now:literal { $($items:item)* })*) => {
        $(#[deprecated = $now] pub mod $module { $($items)* })*
    };
}

released! {
    action, "use `model::action`" { pub use crate::model::action::*; }
    apache, "use `evaluation::apache`" { pub use crate::evaluation::apache::*; }
    assess, "use `evaluation::evaluate`" { pub use super::stages::{Assessment, assess, assess_with}; }
    decide, "use `decision`" {
        pub use super::stages::{Decision, decide};
        pub use crate::decision::on_delete as farewell;
    }
    fleet, "use `model::cloud_state`" {
        pub use crate::model::cloud_state::{CloudState as Fleet, Drain, PodState as Member, Policy, Scaling};
        pub use crate::model::failure::{Failure, Failures};
        pub use crate::model::pod::Process;
        pub use crate::model::request::NoRoom;
        pub use crate::model::rule::Hold;
    }
    history, "use `decision::history`" { pub use crate::decision::history::*; }
    input, "use `files::input`" { pub use crate::files::input::*; }
    json, "use `support::json`" { pub use crate::support::json::*; }
    layout, "use `model::layout`" {
        pub use crate::model::layout::{Layout, PlacedReplica as Copy, ReplicaHealth as CopyState, ShardView, replacement_core};
    }
    ledger, "use `evaluation::evaluate`" {
        pub use super::stages::{close, note_recoveries, open};
        pub use crate::evaluation::rollout_record::calm_since;
    }
    mover, "use `evaluation::mover`" {
        pub use crate::evaluation::mover::{is_beyond_repair, may_rebalance, plan_moves};
        pub use crate::io::replicas::execute;
        pub use crate::model::moves::*;
    }
    names, "use `model::names`" { pub use crate::model::names::*; }
    observe, "use `io::secrets` and `model::snapshot`" {
        pub use crate::io::secrets::{ObserveError, Secrets};
        pub use crate::model::names::is_object_name;
        pub use crate::model::snapshot::{basic_auth_secret, endpoints, is_lease_held, node_facts};
    }
    operate, "use `evaluation::next_steps`" {
        pub use super::stages::{Operation, Stall, operate};
        pub use crate::model::steps::{PodStep, SolrStep};
    }
    plan, "use `evaluation::plan`" {
        pub use crate::evaluation::plan::offline::from_cluster_state as offline_fleet;
        pub use crate::evaluation::plan::{objection, plan, plan_around, warnings};
        pub use crate::model::plan::*;
        pub use crate::model::rule::Rule;
        pub use crate::words::rules::dead_replica;
    }
    pod, "use `model::pod`" { pub use crate::model::pod::*; }
    preview, "use `decision::preview`" {
        pub use super::stages::preview as assess;
        pub use crate::decision::preview::with_manifest;
    }
    report, "use `files::report`" { pub use crate::files::report::*; }
    request, "use `model::request`" {
        pub use super::stages::all_requests as all;
        pub use crate::evaluation::requests::{are_all_seen, outstanding};
        pub use crate::model::request::{Ask, Request, parse};
    }
    rotation, "use `evaluation::verdicts`" {
        pub use crate::evaluation::template_diff::{Change, changes};
        pub use crate::evaluation::verdicts::{Rotation, is_catching_up};
        pub use crate::model::verdict::{Mode, Verdict};
        pub use crate::support::quantity::compare_quantities;
    }
    schedule, "use `model::schedule`" { pub use crate::model::schedule::*; }
    snapshot, "use `model::snapshot`" { pub use crate::model::snapshot::*; }
    solr, "use `io` and `model`" {
        pub use crate::files::cluster_status::{ReplyError, parse_cluster_status};
        pub use crate::io::read::{ReadLevel as Depth, read};
        pub use crate::io::solr::{Access, Credentials, SolrClient, SolrError};
        pub use crate::io::tls::Trust;
        pub use crate::io::transport::{Dial, Io};
        pub use crate::model::cluster_state::*;
        pub use crate::model::missing_core_timer::MissingCoreTimer as Doubts;
        pub use crate::model::pod::Endpoint;
        pub use crate::model::solr_view::*;
    }
    status, "use `decision::status`" {
        pub use super::stages::{Findings, access_stall, not_acting, status, work};
        pub use crate::decision::status::progress::Work;
        pub use crate::decision::status::{beside_apache, estimate, events, failing, restart_counts};
        pub use crate::evaluation::health::degradation;
        pub use crate::model::shard_health::{ShardHealth, offline_shards as dark_shards};
    }
    text, "use `support::text`" { pub use crate::support::text::*; }
    validate, "use `evaluation::validate`" { pub use crate::evaluation::validate::*; }
    zookeeper, "use `model::zookeeper`" {
        pub use super::stages::{Ensemble, ensemble, unsafe_change};
        pub use crate::evaluation::zookeeper_change::is_changing_by_consent;
        pub use crate::model::zookeeper::*;
    }
}
