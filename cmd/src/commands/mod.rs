//! A module for each command.

mod complete;
pub mod control;
pub mod follow;
pub mod history;
pub mod install;
pub mod moves;
pub mod plan;
mod progress;
pub mod report;
pub mod restart;
pub mod schedule;
pub mod status;
pub mod ui;
pub mod version;

use anyhow::Result;
use solrcloud_core::solr::Depth;

use crate::cli::{Approval, Cli, Command, Rollout, Target};
use crate::cluster::{Cloud, Connection, Controller, NO_CONTROLLER, Session};
use crate::picture::Picture;
use crate::propose::{Proposal, Write};
use crate::{output, tui};

pub async fn run(Cli { command, connection }: Cli) -> Result<()> {
    let connection = &connection;
    match command {
        Command::Status(args) => status::run(args, connection).await,
        Command::Watch(args) => tui::run(args, connection).await,
        Command::Rollout(Rollout::Plan(args)) => plan::run(args, connection).await,
        Command::Rollout(Rollout::Restart(args)) => restart::run(args, connection).await,
        Command::Rollout(Rollout::Status(args)) => follow::run(args, connection).await,
        Command::Rollout(Rollout::Pause(args)) => control::pause(args, connection, true).await,
        Command::Rollout(Rollout::Resume(args)) => control::pause(args, connection, false).await,
        Command::Rollout(Rollout::History(args)) => history::list(args, connection).await,
        Command::Rollout(Rollout::Undo(args)) => history::undo(args, connection).await,
        Command::Rollout(Rollout::Waive(args)) => control::waive(args, connection).await,
        Command::Rollout(Rollout::Consent(args)) => control::consent(args, connection).await,
        Command::Schedule(args) => schedule::run(args, connection).await,
        Command::Evict(args) => moves::evict(args, connection).await,
        Command::Rebalance(args) => moves::rebalance(args, connection).await,
        Command::Repair(args) => moves::repair(args, connection).await,
        Command::Ui(args) => ui::run(args, connection).await,
        Command::Report(args) => report::run(args, connection).await,
        Command::Install(args) => install::run(args, connection).await,
        Command::Version(args) => version::run(args, connection).await,
        Command::Completion => output::raw(include_str!("../../../krew/kubectl_complete-solr")),
        Command::Complete { words } => complete::run(&words).await,
    }
}

async fn open(target: &Target, connection: &Connection) -> Result<Cloud> {
    Session::open(connection).await?.target(target).await
}

async fn look(target: &Target, connection: &Connection, depth: Depth) -> Result<(Cloud, Picture)> {
    let cloud = open(target, connection).await?;
    let picture = cloud.picture(depth).await?;
    Ok((cloud, picture))
}

/// For changes that must not wait for a Solr that may be the trouble.
async fn look_without_solr(target: &Target, connection: &Connection) -> Result<(Cloud, Picture)> {
    let cloud = open(target, connection).await?;
    let picture = Picture::of(cloud.kubernetes(false).await?);
    Ok((cloud, picture))
}

/// Shows, asks and writes. Returns whether there is now something to wait for.
async fn carry_out(cloud: &Cloud, picture: &Picture, proposal: &Proposal, approval: Approval) -> Result<bool> {
    output::lines(&proposal.preview)?;
    let gap = (!proposal.preview.is_empty()).then_some("");
    if matches!(proposal.write, Write::Nothing) {
        return output::lines(gap.into_iter().chain([proposal.done.as_str()])).map(|()| false);
    }
    if approval.dry_run {
        return output::lines(gap.into_iter().chain(["Dry run: nothing was changed."])).map(|()| false);
    }
    if !picture.snapshot.is_run_by_apache() && cloud.session.controller().await == Controller::Absent {
        output::note(&format!("warning: {NO_CONTROLLER}"));
    }
    if let Some(question) = proposal.question.as_ref().filter(|_| !approval.yes) {
        output::confirm(question)?;
    }
    proposal.write.make(cloud).await?;
    output::lines(gap.into_iter().chain([proposal.done.as_str()])).map(|()| true)
}
