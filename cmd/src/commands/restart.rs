use anyhow::Result;
use solrcloud_core::plan::Rule;
use solrcloud_core::solr::Depth;

use crate::Unfinished;
use crate::cli::{Approval, Target};
use crate::cluster::Connection;
use crate::propose::restart::{cancel, moment, restart};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl solr rollout restart books
  kubectl solr rollout restart books --pod books-solrcloud-2 --yes
  kubectl solr rollout restart books --at 02:30
  kubectl solr rollout restart books --cancel")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Restart only this pod; may be repeated
    #[arg(long, value_name = "POD", value_delimiter = ',')]
    pod: Vec<String>,
    /// Start at this time: 02:30, "2027-03-01 02:30" in your zone, or RFC 3339
    #[arg(long, value_name = "TIME")]
    at: Option<String>,
    /// Start after this long, such as 90m or 2h
    #[arg(long = "in", value_name = "LENGTH", conflicts_with = "at", value_parser = solrcloud_core::schedule::duration)]
    after: Option<jiff::SignedDuration>,
    /// Set this rule aside for this rollout. Rules that guard data cannot be
    #[arg(long, value_name = "RULE")]
    waive: Option<Rule>,
    /// Call off the requested restarts that have not begun
    #[arg(long, conflicts_with_all = ["pod", "at", "after", "waive"])]
    cancel: bool,
    #[command(flatten)]
    approval: Approval,
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    if args.cancel {
        let (cloud, picture) = super::look_without_solr(&args.target, connection).await?;
        return super::carry_out(&cloud, &picture, &cancel(&picture)?, args.approval).await.map(drop);
    }
    let when = args.at.clone().or(args.after.map(|wait| wait.to_string()));
    let at = when.map(|text| moment(&text, &jiff::Zoned::now())).transpose();
    let at = at.map_err(|why| Unfinished::Usage(why.to_string()))?;
    let (cloud, picture) = super::look(&args.target, connection, Depth::Thorough).await?;
    super::carry_out(&cloud, &picture, &restart(&picture, &args.pod, at, args.waive)?, args.approval).await.map(drop)
}
