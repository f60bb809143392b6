//! `evict`, `rebalance` and `repair`.

use anyhow::{Context, Result, bail, ensure};
use kube::ResourceExt;
use solrcloud_core::fleet::{Failures, NoRoom};
use solrcloud_core::handoff::{self, Calls, HandOff};
use solrcloud_core::layout::Layout;
use solrcloud_core::mover::{self, Stage};
use solrcloud_core::names::Names;
use solrcloud_core::observe::endpoints;
use solrcloud_core::operate::operate;
use solrcloud_core::plan::Rule;
use solrcloud_core::solr::Depth;
use solrcloud_core::text::count;

use super::progress::{POLL, Progress};
use crate::cli::{Approval, Target, Timeout};
use crate::cluster::{Cloud, Connection, Session, nearest, without_kind};
use crate::picture::Picture;
use crate::propose::moves::{Wish, propose, refuse_under_lock, release};
use crate::{Unfinished, output};

#[derive(clap::Args)]
pub struct Waiting {
    #[command(flatten)]
    approval: Approval,
    /// Wait until it is done
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true",
        value_name = "BOOL", action = clap::ArgAction::Set)]
    wait: bool,
    /// Stop waiting after this long; the controller goes on [default: never]
    #[arg(long, value_name = "LENGTH", default_value = "0", hide_default_value = true)]
    timeout: Timeout,
    /// Beside the Apache operator: delete leaders without handing over first. Stop all writes before you use it
    #[arg(long, value_name = "RULE", value_parser = ["hand-off"])]
    waive: Option<String>,
}

#[derive(clap::Args)]
#[command(after_help = "An evicted pod takes no replicas until it restarts, or --cancel releases it.

Examples:
  kubectl solr evict books-solrcloud-2
  kubectl solr evict books-solrcloud-2 --to books-solrcloud-4 --dry-run
  kubectl solr evict books-solrcloud-2 --cancel")]
pub struct EvictArgs {
    /// Pods of one cloud
    #[arg(required = true, value_name = "POD")]
    pods: Vec<String>,
    /// Move everything to this pod
    #[arg(long, value_name = "POD")]
    to: Option<String>,
    /// For a copy that no pod can take: put it beside another copy, or drop it
    #[arg(long, value_name = "WHAT", value_parser = ["stack", "drop"])]
    if_no_room: Option<String>,
    /// Stop the eviction, and let the pods take replicas again
    #[arg(long, conflicts_with_all = ["to", "if_no_room"])]
    cancel: bool,
    #[command(flatten)]
    waiting: Waiting,
}

pub async fn evict(args: EvictArgs, connection: &Connection) -> Result<()> {
    let cloud = cloud_of(&Session::open(connection).await?, &args.pods[0]).await?;
    if args.cancel {
        let picture = Picture::of(cloud.kubernetes(false).await?);
        return super::carry_out(&cloud, &picture, &release(&picture, &args.pods)?, args.waiting.approval)
            .await
            .map(drop);
    }
    let no_room = match args.if_no_room.as_deref() {
        Some("stack") => NoRoom::Stack,
        Some("drop") => NoRoom::Drop,
        _ => NoRoom::Refuse,
    };
    let picture = cloud.picture(Depth::Watchful).await?;
    grant(&cloud, &picture, &Wish::evict(&picture, &args.pods, args.to.as_deref(), no_room)?, &args.waiting).await
}

async fn cloud_of(session: &Session, pod: &str) -> Result<Cloud> {
    let (pod, clouds) = (without_kind(pod, &["pod", "pods", "po"])?, session.clouds(false, None).await?);
    let found = clouds.iter().map(Names::of).find(|names| names.ordinal(pod).is_some() || clouds.len() == 1);
    let guess = || {
        nearest(
            pod,
            clouds
                .iter()
                .map(|cloud| format!("{}-solrcloud-{}", cloud.name_any(), pod.rsplit('-').next().unwrap_or("0"))),
        )
    };
    Ok(session.cloud(
        found.with_context(|| format!("no SolrCloud in namespace {} has a pod {pod}{}", session.namespace, guess()))?,
    ))
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kubectl solr rebalance books --dry-run")]
pub struct RebalanceArgs {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    waiting: Waiting,
}

pub async fn rebalance(args: RebalanceArgs, connection: &Connection) -> Result<()> {
    let (cloud, picture) = super::look(&args.target, connection, Depth::Watchful).await?;
    grant(&cloud, &picture, &Wish::Rebalance, &args.waiting).await
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kubectl solr repair books --dry-run")]
pub struct RepairArgs {
    #[command(flatten)]
    target: Target,
    /// Also give up on this Solr node, which is no pod of the cloud; may be repeated
    #[arg(long, value_name = "NODE")]
    node: Vec<String>,
    #[command(flatten)]
    waiting: Waiting,
}

pub async fn repair(args: RepairArgs, connection: &Connection) -> Result<()> {
    let (cloud, picture) = super::look(&args.target, connection, Depth::Watchful).await?;
    let (wish, left) = Wish::repair(&picture, &args.node);
    if left.is_empty() || matches!(&wish, Wish::Repair { nodes } if !nodes.is_empty()) {
        grant(&cloud, &picture, &wish, &args.waiting).await?;
    }
    ensure!(left.is_empty(), "{} left as it is:\n  {}", count(left.len(), "dead replica"), left.join("\n  "));
    Ok(())
}

async fn grant(cloud: &Cloud, picture: &Picture, wish: &Wish, waiting: &Waiting) -> Result<()> {
    let is_foreground = picture.snapshot.is_run_by_apache();
    ensure!(
        waiting.wait || !is_foreground,
        "--wait=false needs the kubectl-solr controller; beside the Apache operator this command makes the moves itself"
    );
    ensure!(
        waiting.waive.is_none() || is_foreground,
        "--waive is for clouds of the Apache operator; here, run `{} hand-off` while the replicas move",
        cloud.names.command("rollout waive")
    );
    let waived = waiting.waive.as_ref().map(|_| Rule::HandOff);
    let proposal = propose(cloud, picture, wish).await?;
    if super::carry_out(cloud, picture, &proposal, waiting.approval).await? && waiting.wait {
        Progress::new(false)
            .within(waiting.timeout, async |progress| see_through(cloud, wish, waived, progress).await)
            .await?;
        output::lines([wish.outcome(picture)])?;
    }
    Ok(())
}

async fn see_through(cloud: &Cloud, wish: &Wish, waived: Option<Rule>, progress: &mut Progress) -> Result<()> {
    let (mut failures, mut most) = (Failures::new(), 0);
    loop {
        if let Some(picture) = progress.bear(cloud.picture(Depth::Watchful).await)? {
            let fleet = wish.granted(picture.fleet());
            let layout = Layout::of(&fleet);
            let left = wish.moves(&layout);
            let moves_leaders = matches!(wish, Wish::Rebalance) && picture.snapshot.status().balancing_leaders;
            if picture.is_seen && wish.is_fulfilled(&layout, &left) && !moves_leaders {
                return Ok(());
            }
            let to_go = left.moves.len() + left.stuck.len();
            most = most.max(to_go);
            let doing = left.moves.first().map(|next| {
                format!("{} {}", if next.stage == Stage::Queued { "next is" } else { "copying" }, next.describe())
            });
            let message = match (fleet.whole_state(), doing.or(left.stuck.first().map(|stuck| stuck.reason.clone()))) {
                (Err(error), _) => format!("Solr's state cannot be read: {error}"),
                (_, Some(doing)) if picture.is_seen && !picture.snapshot.is_paused() => {
                    format!("{} to go; {doing}", count(to_go, "replica"))
                }
                _ => picture.state().1.into(),
            };
            let stalled = picture.holding("Stalled").filter(|stalled| !message.contains(&stalled.message));
            let message =
                stalled.map_or(message.clone(), |it| format!("{message}; stalled ({}): {}", it.reason, it.message));
            progress.show(&message, fleet.cluster.is_ok().then_some((most - to_go, most)), None)?;
            if picture.snapshot.is_run_by_apache() {
                move_here(cloud, &picture, wish, waived, &mut failures).await?;
            } else {
                check_controller(&picture, wish, left.moves.iter().all(|planned| planned.stranded.is_some()))?;
            }
        }
        tokio::time::sleep(POLL).await;
    }
}

fn check_controller(picture: &Picture, wish: &Wish, can_move_nothing: bool) -> Result<()> {
    let ends_moves = |reason: &str| match reason {
        "MoveFailed"
        | "HandOffFailed"
        | "CannotMove"
        | "CredentialsRefused"
        | "SolrUnreachable"
        | "InvalidRequest"
        | "InvalidSpec"
        | "ApacheOperatorRunning"
        | "ContinuousErrors" => true,
        "PodFailing" | "UnknownNode" | "ShardHasNoLeader" | "DeadReplica" => can_move_nothing,
        _ => false,
    };
    if let Some(stalled) = picture.holding("Stalled").filter(|stalled| picture.is_seen && ends_moves(&stalled.reason)) {
        bail!(Unfinished::Stalled(format!("stalled ({}): {}", stalled.reason, stalled.message)));
    }
    let Wish::Evict { pods, .. } = wish else { return Ok(()) };
    match pods.iter().filter_map(|pod| picture.fleet().pods.get(*pod)).find(|pod| pod.drain.is_none()) {
        Some(pod) => {
            bail!("the eviction of {} has ended unfinished: it was cancelled, or the pod was replaced", pod.name)
        }
        None => Ok(()),
    }
}

/// One pass of the mover, with no controller.
async fn move_here(
    cloud: &Cloud,
    picture: &Picture,
    wish: &Wish,
    waived: Option<Rule>,
    failures: &mut Failures,
) -> Result<()> {
    refuse_under_lock(picture)?;
    let mut fleet = wish.granted(picture.fleet());
    // Restarts and scaling are that operator's business.
    fleet.pods.iter_mut().for_each(|pod| pod.restart = None);
    (fleet.scaling.vacate, fleet.failures) = (false, failures.clone());
    (fleet.policy.waived, fleet.elections.error) = (waived, Some("the plugin has no way to ZooKeeper".into()));
    let operation = operate(&Layout::of(&fleet));
    let has_failed = |it: &HandOff| Some((it.describe(), failures.get(&it.key()).filter(|it| it.is_lasting())?));
    if let Some((hand_off, failure)) = operation.hand_offs.iter().find_map(has_failed) {
        bail!(Unfinished::Stalled(format!(
            "cannot hand {hand_off}: {}. The leader stays, because deleting it can lose acknowledged writes. \
             Fix the cause, or stop all writes and run this again with `--waive hand-off`",
            failure.error
        )));
    }
    if let Some(stall) = operation.stall.filter(|stall| matches!(stall.reason, "MoveFailed" | "CannotMove")) {
        bail!(Unfinished::Stalled(format!("{}. Running this again resumes it", stall.message)));
    }
    let solr = &cloud.solr(&picture.snapshot).await?;
    if !operation.hand_off_steps.is_empty() {
        let (admin, pods) = (cloud.admin(&picture.snapshot, solr).await, endpoints(&picture.snapshot));
        let calls = Calls { solr, admin: admin.as_ref(), store: None, pods: &pods, on_step: &|_, _| {} };
        handoff::execute(&operation.hand_off_steps, &fleet, &calls, failures).await;
    } else if let Some(via) =
        endpoints(&picture.snapshot).iter().find(|pod| picture.snapshot.solr.answered_by.as_ref() == Some(&pod.pod))
    {
        mover::execute(&operation.solr_steps, &fleet, solr, via, failures).await;
    }
    Ok(())
}
