//! `evict`, `move`, `rebalance` and `repair`.

use anyhow::{Result, ensure};
use solrcloud_core::operation::request::NoRoom;
use solrcloud_core::support::text::count;

use super::moving::{Waiting, submit};
use super::orders;
use super::propose_moves::{MoveRequest, release};
use crate::change::look::cloud_of_pod;
use crate::change::look::{look_without_solr, open};
use crate::change::question::Question;
use crate::cloud_view::CloudView;
use crate::cluster::{Connection, Session};
use crate::flags::{InCloud, Target};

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
    /// For a replica that no pod can take: put it on a pod that has the shard already, or delete it
    #[arg(long, value_name = "WHAT", value_parser = ["stack", "drop"])]
    if_no_room: Option<String>,
    /// Stop the eviction, and let the pods take replicas again
    #[arg(long, conflicts_with_all = ["to", "if_no_room"])]
    cancel: bool,
    #[command(flatten)]
    waiting: Waiting,
}

pub async fn evict(args: EvictArgs, connection: &Connection) -> Result<()> {
    let cloud = cloud_of_pod(&Session::open(connection).await?, &args.pods[0]).await?;
    if args.cancel {
        let cloud_view = CloudView::of(cloud.kubernetes(false).await?);
        return Question::in_text(args.waiting.approval)
            .carry_out(&cloud, &cloud_view, &release(&cloud_view, &args.pods)?)
            .await
            .map(drop);
    }
    let no_room = match args.if_no_room.as_deref() {
        Some("stack") => NoRoom::Stack,
        Some("drop") => NoRoom::Drop,
        _ => NoRoom::Refuse,
    };
    let cloud_view = cloud.with_sizes().await?;
    submit(
        &cloud,
        &cloud_view,
        &MoveRequest::evict(&cloud_view, &args.pods, args.to.as_deref(), no_room)?,
        &args.waiting,
    )
    .await
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kubectl solr move docs/shard1 --from books-solrcloud-0 --to books-solrcloud-3")]
pub struct MoveArgs {
    /// The shard
    #[arg(value_name = "COLLECTION/SHARD", required_unless_present = "cancel")]
    shard: Option<String>,
    /// The pod that has the replica
    #[arg(long, value_name = "POD", required_unless_present = "cancel")]
    from: Option<String>,
    /// The pod that gets it
    #[arg(long, value_name = "POD", required_unless_present = "cancel")]
    to: Option<String>,
    /// Stop what `move`, `repair --replica`, `rebalance --by size` and `collection scale` have not finished
    #[arg(long, conflicts_with_all = ["shard", "from", "to"])]
    cancel: bool,
    #[command(flatten)]
    cloud: InCloud,
    #[command(flatten)]
    waiting: Waiting,
}

pub async fn move_one(args: MoveArgs, connection: &Connection) -> Result<()> {
    let (Some(shard), Some(from), Some(to)) = (&args.shard, &args.from, &args.to) else {
        let (cloud, cloud_view) = look_without_solr(&args.cloud.target(), connection).await?;
        return Question::in_text(args.waiting.approval)
            .carry_out(&cloud, &cloud_view, &orders::cancel(&cloud_view)?)
            .await
            .map(drop);
    };
    let cloud = open(&args.cloud.target(), connection).await?;
    let cloud_view = cloud.with_sizes().await?;
    submit(&cloud, &cloud_view, &orders::move_one(&cloud_view, shard, from, to)?, &args.waiting).await
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kubectl solr rebalance books --dry-run\n  kubectl solr rebalance books --by size")]
pub struct RebalanceArgs {
    #[command(flatten)]
    target: Target,
    /// What to even out: the number of replicas on each pod, or their bytes
    #[arg(long, value_name = "WHAT", value_parser = ["replicas", "size"], default_value = "replicas")]
    by: String,
    /// Change only leaders, and move no replica
    #[arg(long, conflicts_with = "by")]
    leaders: bool,
    #[command(flatten)]
    waiting: Waiting,
}

pub async fn rebalance(args: RebalanceArgs, connection: &Connection) -> Result<()> {
    let cloud = open(&args.target, connection).await?;
    let cloud_view = cloud.with_sizes().await?;
    let request = match args.by.as_str() {
        _ if args.leaders => orders::leaders(&cloud_view)?,
        "size" => orders::by_size(&cloud_view)?,
        _ => MoveRequest::Rebalance,
    };
    submit(&cloud, &cloud_view, &request, &args.waiting).await
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  kubectl solr repair books --dry-run\n  kubectl solr repair books --replica docs_shard1_replica_n2"
)]
pub struct RepairArgs {
    #[command(flatten)]
    target: Target,
    /// Also give up on this Solr node, which is no pod of the cloud; may be repeated
    #[arg(long, value_name = "NODE")]
    node: Vec<String>,
    /// Rebuild only this replica from its leader, although it is active
    #[arg(long, value_name = "CORE", conflicts_with = "node")]
    replica: Option<String>,
    #[command(flatten)]
    waiting: Waiting,
}

pub async fn repair(args: RepairArgs, connection: &Connection) -> Result<()> {
    let cloud = open(&args.target, connection).await?;
    let cloud_view = cloud.with_sizes().await?;
    if let Some(core) = &args.replica {
        return submit(&cloud, &cloud_view, &orders::rebuild(&cloud_view, core)?, &args.waiting).await;
    }
    let (request, left) = MoveRequest::repair(&cloud_view, &args.node);
    if left.is_empty()
        || matches!(&request, MoveRequest::Repair { nodes, shards } if !nodes.is_empty() || !shards.is_empty())
    {
        submit(&cloud, &cloud_view, &request, &args.waiting).await?;
    }
    ensure!(left.is_empty(), "{} cannot be repaired:\n  {}", count(left.len(), "replica"), left.join("\n  "));
    Ok(())
}
