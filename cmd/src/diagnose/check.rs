//! `check`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::json;
use solrcloud_client::read::ReadLevel;
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::diagnosis::finding::{Finding, Severity};
use solrcloud_core::evaluation::evaluate;
use solrcloud_core::finding;
use solrcloud_core::support::text::{count, sentence, shell_word};

use super::{evidence, holdings, trial};
use crate::change::look::open;
use crate::cloud_view::CloudView;
use crate::cluster::{Cloud, Connection};
use crate::diagnose::findings::check::{all, upgrade};
use crate::files;
use crate::flags::Target;
use crate::output::{Output, paragraphs};
use crate::rollout::plan_text::finding_lines;

#[derive(clap::Args)]
#[command(
    after_help = "It changes nothing in the cloud. It exits with 1 if it finds an error, and with 0 if it finds only warnings.

Examples:
  kubectl solr check books
  kubectl solr check books -o json
  kubectl solr check books --upgrade 10.0.0"
)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Read a file from `kubectl solr report`, not a cluster
    #[arg(long, value_name = "FILE", conflicts_with = "name")]
    report: Option<PathBuf>,
    /// Check whether the cloud can go to this tag of its Solr image
    #[arg(long, value_name = "TAG", conflicts_with = "report", value_parser = image_tag)]
    upgrade: Option<String>,
    /// With --upgrade: load every config set in a pod of the new image, which is removed afterwards
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true",
        value_name = "BOOL", action = clap::ArgAction::Set, requires = "upgrade")]
    trial: bool,
    #[command(flatten)]
    output: Output,
}

fn image_tag(text: &str) -> Result<String, &'static str> {
    let name = text.trim().split('@').next().unwrap_or_default();
    let is_tag = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    is_tag.then(|| text.trim().into()).ok_or("give only the tag, such as 10.0.0")
}

async fn before_upgrade(cloud: &Cloud, tag: &str, has_trial: bool) -> Result<Vec<Finding>> {
    let mut then = cloud.snapshot(ReadLevel::Act).await?;
    let holdings = holdings::read(&cloud.privileged(&then).await?, &Layout::of(&evaluate(&then).cloud)).await?;
    then.cloud.spec.solr_image.tag = Some(tag.into());
    cloud.read_references(&mut then).await?;
    let mut found = upgrade::findings(&then, &holdings);
    if has_trial {
        let untried = |error: anyhow::Error| {
            let fix = format!("{} --upgrade {} --trial=false", cloud.names.command("check"), shell_word(tag));
            vec![finding!(TrialFailed, "The new image was not tried: {}", sentence(&format!("{error:#}"))).run(fix)]
        };
        found.extend(trial::run(cloud, &then).await.unwrap_or_else(untried));
    }
    found.sort_by_key(|finding| finding.severity);
    Ok(found)
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    if let Some(tag) = &args.upgrade {
        return show(&before_upgrade(&open(&args.target, connection).await?, tag, args.trial).await?, args.output);
    }
    let found = match &args.report {
        Some(path) => all(&CloudView::of(files::report(path)?), Vec::new()),
        None => evidence::check(&open(&args.target, connection).await?).await?,
    };
    show(&found, args.output)
}

fn show(found: &[Finding], output: Output) -> Result<()> {
    let of = |severity| found.iter().filter(|finding| finding.severity == severity).count();
    let (errors, warnings, unknown) = (of(Severity::Error), of(Severity::Warning), of(Severity::Unknown));
    let text = || {
        let each = found
            .chunk_by(|_, next| next.explained_by.is_some())
            .map(|all| all.iter().flat_map(finding_lines).collect());
        let unchecked = (unknown > 0).then(|| format!(" {} could not be made.", count(unknown, "check")));
        let summary =
            format!("{} and {}.{}", count(errors, "error"), count(warnings, "warning"), unchecked.unwrap_or_default());
        paragraphs(each.chain([vec![if found.is_empty() { "Nothing is wrong.".into() } else { summary }]]))
    };
    let data = json!({ "errors": errors, "warnings": warnings, "findings": found });
    output.show(&data, text, found.iter().map(Finding::check_name))?;
    ensure!(errors == 0, "the check has found {}", count(errors, "error"));
    Ok(())
}
