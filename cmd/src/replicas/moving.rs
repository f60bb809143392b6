//! Submits a request to the mover, and follows it. Beside the Apache operator, it makes the moves itself.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use solrcloud_client::leaders::{self, Calls};
use solrcloud_client::read::ReadLevel;
use solrcloud_client::replicas;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::shard_health::offline_shards;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::operation::failure::Failures;
use solrcloud_core::operation::next_steps::next_steps;
use solrcloud_core::operation::steps::SolrStep;
use solrcloud_core::replicas::moves::{Move, Moves, Stage};
use solrcloud_core::rollout::hand_off::leader_change::HandOff;
use solrcloud_core::rollout::plan::rule::Rule;
use solrcloud_core::rollout::plan::words::{dead_replica, unreadable_state};
use solrcloud_core::solr_state::cluster_state::{Replica, ReplicaState};
use solrcloud_core::solr_state::missing_core_timer::MissingCoreTimer;
use solrcloud_core::support::text::{count, some_of};

use super::propose_moves::{MoveRequest, propose, refuse_under_lock};
use crate::change::question::Question;
use crate::change::wait::Progress;
use crate::change::write::Write;
use crate::cloud_view::CloudView;
use crate::cluster::Cloud;
use crate::diagnose::usage_table;
use crate::exit::Unfinished;
use crate::flags::{Approval, Wait};
use crate::output::Output;

/// How often the progress of a long copy is read.
const MEASURE_EVERY: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Waiting {
    #[command(flatten)]
    pub approval: Approval,
    #[command(flatten)]
    until: Wait,
    /// Beside the Apache operator: delete leaders without handing over first. Stop all writes before you use it
    #[arg(long, value_name = "RULE", value_parser = ["hand-off"])]
    waive: Option<String>,
    #[command(flatten)]
    output: Output,
}

impl Waiting {
    /// For one step of a command that has asked already.
    pub fn agreed(output: Output) -> Self {
        let until = Wait { wait: true, timeout: Default::default() };
        Self { approval: Approval { yes: true, dry_run: false }, until, waive: None, output }
    }
}

/// What has come of a request.
#[must_use]
pub struct Report {
    pub said: Vec<String>,
    data: serde_json::Value,
    shards: Vec<String>,
}

impl Report {
    pub fn show(self, waiting: &Waiting) -> Result<()> {
        waiting.output.show(&self.data, || self.said, self.shards)
    }
}

pub async fn submit(cloud: &Cloud, cloud_view: &CloudView, request: &MoveRequest, waiting: &Waiting) -> Result<()> {
    submit_and(cloud, cloud_view, request, waiting, async |_| Ok(())).await?.show(waiting)
}

/// The same. `beside` is called with false once the user has agreed, and with true when the command has no more to wait for.
pub async fn submit_and(
    cloud: &Cloud,
    cloud_view: &CloudView,
    request: &MoveRequest,
    waiting: &Waiting,
    beside: impl AsyncFn(bool) -> Result<()>,
) -> Result<Report> {
    let is_foreground = cloud_view.snapshot.is_run_by_apache();
    ensure!(
        waiting.until.wait || !is_foreground,
        "--wait=false needs the kubectl-solr controller; beside the Apache operator this command makes the moves itself"
    );
    ensure!(
        waiting.waive.is_none() || is_foreground,
        "--waive is for clouds of the Apache operator; here, run `{} hand-off` while the replicas move",
        cloud.names.command("rollout waive")
    );
    let waived = waiting.waive.as_ref().map(|_| Rule::HandOff);
    let (proposal, output) = (propose(cloud_view, request)?, waiting.output);
    let planned = request.moves(&Layout::of(&request.accepted(cloud_view).cloud));
    let (mut said, mut is_done) = (Vec::new(), matches!(proposal.write, Write::Nothing));
    let is_made = Question::new(waiting.approval, output).carry_out(cloud, cloud_view, &proposal).await?;
    if is_made && waiting.until.wait {
        beside(false).await?;
        let afterwards = wait_for(cloud, cloud_view, request, waived, waiting).await?;
        let (before, left) = (damage(cloud_view), damage(&afterwards));
        let (old, new): (Vec<_>, Vec<_>) = left.iter().partition(|(what, _)| before.contains_key(*what));
        if !new.is_empty() {
            let new = some_of(new.iter().map(|(_, message)| message));
            bail!(Unfinished::Stalled(format!("the moves are done, but the cloud has new damage. {new}")));
        }
        said.extend(old.iter().take(3).map(|(_, message)| format!("Warning: {message}")));
        said.push(request.outcome(cloud_view));
        is_done = true;
    }
    if !waiting.approval.dry_run {
        beside(true).await?;
    }
    let data = serde_json::json!({ "moves": planned.moves, "waiting": planned.stuck, "warnings": proposal.warnings, "done": is_done });
    Ok(Report { said, data, shards: planned.moves.iter().map(|planned| planned.shard_name()).collect() })
}

async fn wait_for(
    cloud: &Cloud,
    before: &CloudView,
    request: &MoveRequest,
    waived: Option<Rule>,
    waiting: &Waiting,
) -> Result<CloudView> {
    let (mut failures, mut most, mut missing_cores) = (Failures::new(), 0, MissingCoreTimer::default());
    let (mut figures, mut measured_at) = (before.snapshot.solr.figures.clone(), Instant::now());
    let read = async || cloud.snapshot(ReadLevel::Status).await;
    let judge = async |mut snapshot: Snapshot, progress: &mut Progress| {
        // A core that is being created looks like one that is lost.
        missing_cores.drop_recent(&mut snapshot.solr, snapshot.now, &request.nodes());
        let is_recovering = |replica: &Replica| replica.state == ReplicaState::Recovering;
        let is_copying = snapshot.solr.cluster.iter().flat_map(|state| state.replicas()).any(is_recovering);
        if is_copying && measured_at.elapsed() > MEASURE_EVERY {
            figures = Arc::new(cloud.read_figures(&snapshot).await);
            measured_at = Instant::now();
        }
        snapshot.solr.figures = figures.clone();
        let cloud_view = CloudView::of(snapshot);
        let cloud_state = request.accepted(&cloud_view).cloud;
        let layout = Layout::of(&cloud_state);
        let left = request.moves(&layout);
        let moves_leaders = matches!(request, MoveRequest::Rebalance | MoveRequest::Leaders)
            && cloud_view.snapshot.status().balancing_leaders;
        if cloud_view.is_seen && request.is_fulfilled(&layout, &left) && !moves_leaders {
            return Ok(Some(cloud_view));
        }

        let to_go = left.moves.len() + left.stuck.len();
        most = most.max(to_go);
        let message = match cloud_state.complete_state() {
            Ok(_) => what_is_left(&cloud_view, &left),
            Err(error) => unreadable_state(error),
        };
        progress.show(&message, cloud_state.cluster.is_ok().then_some((most - to_go, most)), None)?;
        if cloud_view.snapshot.is_run_by_apache() {
            move_here(cloud, &cloud_view, request, waived, &mut failures).await?;
        } else {
            check_controller(&cloud_view, request, left.moves.iter().all(|planned| planned.stranded.is_some()))?;
        }
        Ok(None)
    };
    Progress::new(waiting.output.is_for_scripts()).follow(waiting.until.timeout, read, judge).await
}

fn what_is_left(cloud_view: &CloudView, left: &Moves) -> String {
    let doing = left.moves.first().map(|next| doing(cloud_view, next));
    let doing = doing.or(left.stuck.first().map(|stuck| stuck.reason.clone()));
    let Some(doing) = doing.filter(|_| cloud_view.is_seen && !cloud_view.snapshot.is_paused()) else {
        return cloud_view.state().1.into();
    };
    let stalled = cloud_view.holding("Stalled").map(|it| format!(" Stalled ({}): {}", it.reason, it.message));
    format!("{} to go. {doing}{}", count(left.moves.len() + left.stuck.len(), "replica"), stalled.unwrap_or_default())
}

fn doing(cloud_view: &CloudView, next: &Move) -> String {
    let cores = format!("{}_{}_", next.collection, next.shard);
    let mut recoveries = next.target_pod.iter().flat_map(|pod| &cloud_view.pods[*pod].recoveries);
    let copy = recoveries.find(|(core, _)| core.starts_with(&cores));
    let copied = copy.map(|(_, copy)| format!(": {}", usage_table::progress(*copy))).unwrap_or_default();
    let verb = if next.stage == Stage::Queued { "Next is" } else { "Copying" };
    format!("{verb} {}{copied}.", next.describe())
}

fn check_controller(cloud_view: &CloudView, request: &MoveRequest, can_move_nothing: bool) -> Result<()> {
    let ends_moves = |reason| match reason {
        Code::MoveFailed
        | Code::DiskFull
        | Code::HandOffFailed
        | Code::CannotMove
        | Code::CredentialsRefused
        | Code::SolrUnreachable
        | Code::ZookeeperUnavailable
        | Code::CollectionReadOnly
        | Code::InvalidRequest
        | Code::InvalidSpec
        | Code::ApacheOperatorRunning
        | Code::ContinuousErrors => true,
        Code::PodFailing | Code::NodeDown | Code::UnknownNode | Code::ShardHasNoLeader | Code::DeadReplica => {
            can_move_nothing
        }
        _ => false,
    };
    if let Some(stalled) =
        cloud_view.holding("Stalled").filter(|stalled| cloud_view.is_seen && Code::of(stalled).is_some_and(ends_moves))
    {
        bail!(Unfinished::Stalled(format!("stalled ({}): {}", stalled.reason, stalled.message)));
    }
    if let MoveRequest::Orders { orders, .. } = request {
        let is_open =
            !cloud_view.is_seen || cloud_view.snapshot.status().replica_orders.iter().any(|it| orders.contains(it));
        let left = request.moves(&Layout::of(&request.accepted(cloud_view).cloud));
        let why = left.stuck.first().map(|stuck| stuck.reason.as_str());
        let why = why.or(left.moves.iter().any(|planned| planned.is_unstarted()).then_some("It was cancelled."));
        if let Some(why) = why.filter(|_| !is_open) {
            bail!(Unfinished::Stalled(format!("the request has ended unfinished. {why}")));
        }
    }
    let MoveRequest::Evict { pods, .. } = request else { return Ok(()) };
    match pods.iter().filter_map(|pod| cloud_view.cloud_state().pods.get(*pod)).find(|pod| pod.drain.is_none()) {
        Some(pod) => {
            bail!("the eviction of {} has ended unfinished: it was cancelled, or the pod was replaced", pod.name)
        }
        None => Ok(()),
    }
}

/// One pass of the mover, with no controller.
async fn move_here(
    cloud: &Cloud,
    cloud_view: &CloudView,
    request: &MoveRequest,
    waived: Option<Rule>,
    failures: &mut Failures,
) -> Result<()> {
    refuse_under_lock(cloud_view)?;
    let mut cloud_state = request.accepted(cloud_view).cloud;
    // Restarts and scaling are that operator's business.
    cloud_state.pods.iter_mut().for_each(|pod| pod.restart = None);
    (cloud_state.scaling.vacate, cloud_state.failures) = (false, failures.clone());
    (cloud_state.policy.waived, cloud_state.elections.error) =
        (waived, Some("the plugin has no way to ZooKeeper".into()));
    let layout = Layout::of(&cloud_state);
    let (mut next, previewed) = (next_steps(&layout), request.moves(&layout).moves);
    // With no controller, nothing is done that the user has not agreed to.
    next.solr_steps.retain(|step| matches!(step, SolrStep::Add(it) | SolrStep::Remove(it) if previewed.contains(it)));
    next.hand_off_steps.retain(|it| previewed.iter().any(|planned| planned.shard_name() == it.shard_name()));
    let has_failed = |it: &HandOff| Some((it.describe(), failures.get(&it.key()).filter(|it| it.is_lasting())?));
    if let Some((hand_off, failure)) = next.hand_offs.iter().find_map(has_failed) {
        bail!(Unfinished::Stalled(format!(
            "cannot hand {hand_off}: {}. The leader stays, because deleting it can lose acknowledged writes. \
             Fix the cause, or stop all writes and run this again with `--waive hand-off`",
            failure.error
        )));
    }
    if let Some(stall) =
        next.stall.filter(|stall| matches!(stall.code, Code::MoveFailed | Code::CannotMove | Code::CollectionReadOnly))
    {
        bail!(Unfinished::Stalled(format!("{} To resume, run this command again.", stall.message)));
    }
    let solr = &cloud.solr(&cloud_view.snapshot).await?;
    if !next.hand_off_steps.is_empty() {
        let (admin, pods) = (cloud.admin(&cloud_view.snapshot, solr).await, endpoints(&cloud_view.snapshot));
        let calls = Calls { solr, admin: admin.as_ref(), store: None, pods: &pods, on_step: &|_, _| {} };
        leaders::execute(&next.hand_off_steps, &cloud_state, &calls, failures).await;
    } else if !next.solr_steps.is_empty() {
        let admin = cloud.privileged(&cloud_view.snapshot).await?;
        replicas::execute(&next.solr_steps, &cloud_state, solr, &admin, failures).await;
    }
    Ok(())
}

/// Each dead replica and each offline shard, with a sentence about it.
fn damage(cloud_view: &CloudView) -> BTreeMap<String, String> {
    let layout = Layout::of(cloud_view.cloud_state());
    let mut found = BTreeMap::new();
    for view in layout.searched() {
        let dead = view.replicas().iter().filter(|placed| placed.state.is_dead());
        found.extend(dead.map(|placed| {
            (format!("{} {}", view.shard, placed.replica.name), dead_replica(&layout, view, placed).to_string())
        }));
    }
    found.extend(offline_shards(&layout).map(|view| (view.shard.to_string(), format!("{} is offline.", view.shard))));
    found
}
