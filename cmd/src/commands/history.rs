//! `rollout history` and `undo`.

use anyhow::{Context, Result, anyhow};
use kube::api::Patch;
use serde_json::json;
use solrcloud_core::decision::history::{differences, has_failed, recorded_part, restored, revisions, spec_of};
use solrcloud_core::decision::preview;
use solrcloud_core::files::input;
use solrcloud_core::io::read::ReadLevel;
use solrcloud_core::support::text::some_of;

use super::shared::{carry_out, look, open};
use crate::cluster::Connection;
use crate::flags::{Approval, Target};
use crate::output::{Output, local, paragraphs, table};
use crate::plan_text::PlanView;
use crate::propose::{Proposal, Write, needs_our_controller};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kubectl solr rollout history books")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    output: Output,
}

pub async fn list(args: Args, connection: &Connection) -> Result<()> {
    let snapshot = open(&args.target, connection).await?.kubernetes(false).await?;
    needs_our_controller(&snapshot, "the history")?;
    let all = revisions(&snapshot);
    let entries: Vec<_> = (0..all.len())
        .map(|index| {
            let changes = index.checked_sub(1).map(|before| differences(spec_of(all[before]), spec_of(all[index])));
            (
                all[index].revision,
                all[index].metadata.creation_timestamp.as_ref().map(|time| time.0),
                changes.unwrap_or_default(),
                has_failed(all[index]),
            )
        })
        .collect();
    let data: Vec<_> = entries
        .iter()
        .map(|(revision, time, changes, failed)| json!({ "revision": revision, "created": time, "changes": changes, "failed": failed }))
        .collect();
    let rows = entries.iter().map(|(revision, time, changes, failed)| {
        [
            format!("{revision}{}", if *failed { " (failed)" } else { "" }),
            time.map(local).unwrap_or_default(),
            changes.join(", "),
        ]
    });
    let names = all
        .iter()
        .map(|revision| format!("controllerrevision.apps/{}", revision.metadata.name.as_deref().unwrap_or_default()));
    args.output.show(&json!({ "revisions": data }), || table(&["REVISION", "CREATED", "CHANGES"], rows), names)
}

#[derive(clap::Args)]
#[command(after_help = "The number of pods, updateStrategy, scaling and availability stay as they are.

Examples:\n  kubectl solr rollout undo books\n  kubectl solr rollout undo books --to-revision 3 --dry-run")]
pub struct UndoArgs {
    #[command(flatten)]
    target: Target,
    /// The revision, from `rollout history` [default: the last one before that has not failed]
    #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
    to_revision: i64,
    #[command(flatten)]
    approval: Approval,
}

pub async fn undo(args: UndoArgs, connection: &Connection) -> Result<()> {
    let (cloud, cloud_view) = look(&args.target, connection, ReadLevel::Act).await?;
    let (now, stored) = (&cloud_view.snapshot, cloud.stored().await?);
    needs_our_controller(now, "undo")?;
    let (all, current) = (revisions(now), &stored.data["spec"]);
    let revision = match args.to_revision {
        0 => all
            .iter()
            .rfind(|old| *spec_of(old) != recorded_part(current) && !has_failed(old))
            .context("there is no earlier spec that has not failed; choose one with --to-revision")?,
        number => all.iter().find(|old| old.revision == number).with_context(|| {
            format!(
                "there is no revision {number}; the newest are {}",
                some_of(all.iter().rev().map(|old| old.revision.to_string()))
            )
        })?,
    };
    let (spec, number) = (restored(current, revision), revision.revision);
    if spec == *current {
        return crate::output::lines([format!("The spec is that of revision {number} already.")]);
    }

    let manifest = input::cloud_from(&json!({ "metadata": {}, "spec": spec }))
        .map_err(|why| anyhow!("revision {number} cannot be read: {why}"))?;
    let mut then = preview::with_manifest(now, manifest);
    cloud.read_references(&mut then).await?;
    let (evaluation, notes) = preview::of_change(now, &then)
        .map_err(|why| anyhow!("the controller would refuse revision {number}: {why}"))?;
    let changes = format!("Back to revision {number}: {}", differences(current, &spec).join(", "));
    let patch = json!([
        { "op": "test", "path": "/metadata/generation", "value": stored.metadata.generation },
        { "op": "replace", "path": "/spec", "value": spec },
    ]);
    let proposal = Proposal {
        preview: paragraphs([vec![changes], PlanView::new(&cloud_view, &evaluation, &evaluation).lines(false), notes]),
        warnings: evaluation.next.plan.warnings,
        question: Some(format!("Restore revision {number} of {}?", cloud.names.cloud)),
        write: Write::Patch(Patch::Json(serde_json::from_value(patch)?)),
        done: format!("Revision {number} is restored. If a manifest in Git holds this spec, revert it there too."),
    };
    carry_out(&cloud, &cloud_view, &proposal, args.approval).await.map(drop)
}
