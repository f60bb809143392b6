//! The command line. Each command's own flags are beside its code.

use clap::{Args, Parser, Subcommand};

use crate::cluster::Connection;
use crate::commands::{control, follow, history, install, moves, plan, report, restart, schedule, status, ui, version};
use crate::tui;

const EXAMPLES: &str = "\
Examples:
  kubectl solr status                        Is it healthy, and what is happening?
  kubectl solr watch books                   The same, live
  kubectl solr rollout restart books         Show the plan, ask, and restart every pod safely
  kubectl solr rollout status books          Wait until every replica has recovered
  kubectl solr evict books-solrcloud-2       Move every replica off a pod

Exit codes: 0 done, 1 error, 2 wrong usage, 3 stalled, 4 not finished in time.";

/// Shows, restarts and evicts Apache SolrCloud without taking a shard down.
#[derive(Parser)]
#[command(name = "kubectl solr", bin_name = "kubectl solr", version, after_help = EXAMPLES, max_term_width = 110)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
    #[command(flatten)]
    pub connection: Connection,
}

#[derive(Subcommand)]
pub enum Command {
    /// Show a cloud's health, pods, collections and running operation, or list clouds
    Status(status::Args),
    /// Open the live screen
    Watch(tui::Args),
    /// Plan, start, follow, pause and undo restarts
    #[command(subcommand)]
    Rollout(Rollout),
    /// Show or set the schedule of restarts
    Schedule(schedule::Args),
    /// Move every replica off some pods
    Evict(moves::EvictArgs),
    /// Even out replicas over the pods, with few moves
    Rebalance(moves::RebalanceArgs),
    /// Rebuild replicas that were lost with a disk or left on a vanished node
    Repair(moves::RepairArgs),
    /// Forward Solr's admin page to this machine
    Ui(ui::Args),
    /// Save a snapshot, with secrets removed, that status, rollout plan and watch can open
    Report(report::Args),
    /// Install or upgrade the CRD and the controller
    Install(install::Args),
    /// Show the versions of the plugin and the controller
    Version(version::Args),
    /// Print the script to put on PATH as kubectl_complete-solr, for tab completion
    Completion,
    #[command(name = "__complete", hide = true, disable_help_flag = true)]
    Complete {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        words: Vec<String>,
    },
}

#[derive(Subcommand)]
pub enum Rollout {
    /// Show the waves of a rollout, with a reason for each pod
    Plan(plan::Args),
    /// Restart some pods or all, now or later
    Restart(restart::Args),
    /// Wait until the cloud is Ready
    Status(follow::Args),
    /// Let pods under way finish, and start nothing new
    Pause(control::Args),
    /// Go on after a pause
    Resume(control::Args),
    /// List the earlier specs
    History(history::Args),
    /// Restore an earlier spec
    Undo(history::UndoArgs),
    /// Set one rule aside until the running rollout ends
    Waive(control::WaiveArgs),
    /// Agree to something that loses data
    Consent(control::ConsentArgs),
}

#[derive(Args, Clone, Default)]
pub struct Target {
    /// The SolrCloud, as NAME or solrcloud/NAME [default: the only one in the namespace]
    #[arg(value_name = "NAME")]
    pub name: Option<String>,
}

#[derive(Args)]
pub struct Scope {
    /// List the clouds of every namespace
    #[arg(short = 'A', long, conflicts_with = "name")]
    pub all_namespaces: bool,
    /// List the clouds that have these labels
    #[arg(short = 'l', long, conflicts_with = "name")]
    pub selector: Option<String>,
}

#[derive(Args, Clone, Copy)]
pub struct Approval {
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    /// Show what would happen, and change nothing
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true",
        hide_default_value = true, value_name = "BOOL", value_parser = dry_run, action = clap::ArgAction::Set)]
    pub dry_run: bool,
}

/// Also takes what people type for kubectl's own flag.
pub fn dry_run(text: &str) -> Result<bool, String> {
    match text {
        "true" | "client" | "server" => Ok(true),
        "false" | "none" => Ok(false),
        _ => Err("give true, client or none".into()),
    }
}

/// A length of time, where 0 means no limit.
#[derive(Clone, Copy, Default)]
pub struct Timeout(pub Option<std::time::Duration>);

impl std::str::FromStr for Timeout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = if text.parse::<u32>().is_ok() { format!("{text}s") } else { text.into() };
        let length =
            text.parse::<jiff::SignedDuration>().ok().filter(|length| (0..1 << 30).contains(&length.as_secs()));
        let length = length.ok_or("give a length of time such as 30s or 8m, or 0 for no limit")?;
        Ok(Self((!length.is_zero()).then(|| length.unsigned_abs())))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_flag_clashes_with_a_global_one() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
