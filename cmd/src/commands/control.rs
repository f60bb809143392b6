//! `rollout pause`, `resume`, `waive` and `consent`.

use anyhow::Result;
use solrcloud_core::plan::Rule;
use solrcloud_core::solr::Depth;

use crate::cli::{Approval, Target};
use crate::cluster::Connection;
use crate::propose::control;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  kubectl solr rollout pause books\n  kubectl solr rollout resume books")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    approval: Approval,
}

pub async fn pause(args: Args, connection: &Connection, is_wanted: bool) -> Result<()> {
    let (cloud, picture) = super::look_without_solr(&args.target, connection).await?;
    super::carry_out(&cloud, &picture, &control::pause(&picture, is_wanted)?, args.approval).await.map(drop)
}

#[derive(clap::Args)]
#[command(allow_missing_positional = true, after_help = "Example:\n  kubectl solr rollout waive books shard-budget")]
pub struct WaiveArgs {
    #[command(flatten)]
    target: Target,
    /// The rule, as `rollout plan` names it
    rule: Rule,
    #[command(flatten)]
    approval: Approval,
}

pub async fn waive(args: WaiveArgs, connection: &Connection) -> Result<()> {
    let (cloud, picture) = super::look(&args.target, connection, Depth::Thorough).await?;
    super::carry_out(&cloud, &picture, &control::waive(&picture, args.rule)?, args.approval).await.map(drop)
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true), after_help = "Example:\n  kubectl solr rollout consent scratch --lose-data")]
pub struct ConsentArgs {
    #[command(flatten)]
    target: Target,
    /// Let the blocked operation lose the ephemeral data that no other pod can take
    #[arg(long, group = "what")]
    lose_data: bool,
    /// Move to the spec's ZooKeeper although it does not have this cloud's collections
    #[arg(long, group = "what")]
    zookeeper: bool,
    #[command(flatten)]
    approval: Approval,
}

pub async fn consent(args: ConsentArgs, connection: &Connection) -> Result<()> {
    let (cloud, picture) = super::look(&args.target, connection, Depth::Thorough).await?;
    let proposal = if args.lose_data { control::lose_data(&picture) } else { control::use_zookeeper(&picture) };
    super::carry_out(&cloud, &picture, &proposal?, args.approval).await.map(drop)
}
