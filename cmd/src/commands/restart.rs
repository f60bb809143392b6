use anyhow::Result;
use solrcloud_core::io::read::ReadLevel;
use solrcloud_core::model::rule::Rule;
use solrcloud_core::model::schedule;

use super::shared::{carry_out, look, look_without_solr};
use crate::cluster::Connection;
use crate::exit::Unfinished;
use crate::flags::{Approval, Target};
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
    #[arg(long = "in", value_name = "LENGTH", conflicts_with = "at", value_parser = schedule::duration)]
    after: Option<jiff::SignedDuration>,
    /// Ignore this safety rule during this rollout. Rules that protect data cannot be ignored
    #[arg(long, value_name = "RULE")]
    waive: Option<Rule>,
    /// Cancel the requested restarts that have not begun
    #[arg(long, conflicts_with_all = ["pod", "at", "after", "waive"])]
    cancel: bool,
    #[command(flatten)]
    approval: Approval,
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    if args.cancel {
        let (cloud, cloud_view) = look_without_solr(&args.target, connection).await?;
        return carry_out(&cloud, &cloud_view, &cancel(&cloud_view)?, args.approval).await.map(drop);
    }
    let when = args.at.clone().or(args.after.map(|wait| wait.to_string()));
    let at = when.map(|text| moment(&text, &jiff::Zoned::now())).transpose();
    let at = at.map_err(|why| Unfinished::Usage(why.to_string()))?;
    let (cloud, cloud_view) = look(&args.target, connection, ReadLevel::Act).await?;
    carry_out(&cloud, &cloud_view, &restart(&cloud_view, &args.pod, at, args.waive)?, args.approval).await.map(drop)
}
