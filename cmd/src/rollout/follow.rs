//! `rollout status`.

use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;
use solrcloud_client::read::ReadLevel;
use solrcloud_core::diagnosis::finding::Finding;

use crate::change::look::open;
use crate::change::wait::Progress;
use crate::cloud_view::CloudView;
use crate::cluster::{Cloud, Connection, Controller, NO_CONTROLLER};
use crate::diagnose::evidence::refusal_of_status;
use crate::exit::Unfinished;
use crate::flags::{Target, Timeout};
use crate::output::Output;

/// The controller looks at a stalled cloud every 3 to 5 s.
const LOOKED_AT_AGAIN: Duration = Duration::from_secs(7);

#[derive(clap::Args)]
#[command(
    after_help = "Exits with 0 when the cloud is Ready or its canary is healthy, 3 when it is Stalled or clients' requests fail, and 4 when it is not done in time.

Examples:\n  kubectl solr rollout status books --timeout 8m\n  kubectl solr rollout status books --watch=false"
)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Give up after this long, such as 8m [default: never]
    #[arg(long, value_name = "LENGTH", default_value = "0", hide_default_value = true)]
    timeout: Timeout,
    /// Follow until it is done; false reports once
    #[arg(short, long, num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true",
        value_name = "BOOL", action = clap::ArgAction::Set)]
    watch: bool,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    let cloud = open(&args.target, connection).await?;
    // A stall from before this command may be about a cause that has just been fixed, such as a password.
    let patience = args.timeout.0.map_or(LOOKED_AT_AGAIN, |limit| LOOKED_AT_AGAIN.min(limit / 2));
    let mut trusted_from = Instant::now() + patience;
    let judge = async |(cloud_view, message): (CloudView, String), progress: &mut Progress| {
        let is_stalled = stall(&cloud_view).is_some();
        if !is_stalled {
            trusted_from = Instant::now();
        }
        let has_ended =
            is_ready(&cloud_view) || has_healthy_canary(&cloud_view) || (is_stalled && Instant::now() >= trusted_from);
        if has_ended || !args.watch {
            return Ok(Some((cloud_view, message)));
        }
        let steps = cloud_view.progress();
        progress.show(&message, steps, steps.and_then(|_| estimate(&cloud_view)))?;
        Ok(None)
    };
    let progress = Progress::new(args.output.is_for_scripts() || !args.watch);
    let (cloud_view, message) = progress.follow(args.timeout, async || read(&cloud).await, judge).await?;

    let (name, is_ready) = (&cloud.names.cloud, is_ready(&cloud_view));
    let data = json!({ "name": name, "ready": is_ready, "state": cloud_view.state().0, "message": message, "conditions": cloud_view.conditions });
    let text = || match cloud_view.holding("Ready").filter(|_| is_ready) {
        Some(ready) => [format!("{name} is Ready: {}", ready.message)]
            .into_iter()
            .chain(cloud_view.holding("Degraded").map(|it| format!("Warning: {}", it.message)))
            .collect(),
        None if has_healthy_canary(&cloud_view) => {
            vec![
                message.clone(),
                format!("It is healthy. To compare it with the other pods, run `{}`.", cloud.names.command("status")),
            ]
        }
        None => vec![message.clone()],
    };
    match stall(&cloud_view) {
        Some(stalled) => {
            args.output.show(&data, Vec::new, [])?;
            Err(Unfinished::Stalled(format!("{name} is stalled ({}): {}", stalled.code, stalled.message)).into())
        }
        None => {
            args.output.show(&data, text, [format!("solrcloud.solr.apache.org/{name}")])?;
            if is_ready || has_healthy_canary(&cloud_view) {
                Ok(())
            } else {
                Err(Unfinished::NotYet(format!("{name} is not Ready yet")).into())
            }
        }
    }
}

/// A stored stall may be about the spec before. That the status cannot be stored at all holds for any.
fn stall(cloud_view: &CloudView) -> Option<&Finding> {
    let stored = usize::from(!cloud_view.is_seen && cloud_view.holding("Stalled").is_some());
    cloud_view.findings.iter().filter(|finding| finding.is_stall).nth(stored)
}

/// Status can trail the pods by a moment, or for good with no controller, so the pods must agree with it.
fn is_ready(cloud_view: &CloudView) -> bool {
    let verdicts = &cloud_view.evaluation.verdicts;
    let pods_agree =
        verdicts.len() == cloud_view.snapshot.spec().pod_count() && verdicts.values().all(|verdict| verdict.is_current);
    cloud_view.is_seen
        && cloud_view.holding("Ready").is_some()
        && pods_agree
        && cloud_view.cloud_state().pods.iter().all(|pod| pod.ready)
}

fn has_healthy_canary(cloud_view: &CloudView) -> bool {
    cloud_view.state().0 == "Canary" && cloud_view.cloud_state().pods.iter().all(|pod| pod.ready)
}

/// From the controller's plan, since Solr is not read here.
fn estimate(cloud_view: &CloudView) -> Option<jiff::SignedDuration> {
    cloud_view.estimate(cloud_view.snapshot.status().rollout.as_ref()?.waves.len(), cloud_view.snapshot.now)
}

/// Our controller's status says it all. Only beside the Apache operator must Solr be asked.
async fn read(cloud: &Cloud) -> Result<(CloudView, String)> {
    let (snapshot, controller) = futures::join!(cloud.kubernetes(false), cloud.session.controller());
    let mut snapshot = snapshot?;
    if snapshot.is_run_by_apache() {
        snapshot.solr = cloud.read_solr(&snapshot, ReadLevel::Status).await;
    }
    let mut cloud_view = CloudView::of(snapshot);
    if !is_ready(&cloud_view) {
        cloud_view.findings.extend(refusal_of_status(cloud, &cloud_view.snapshot).await);
    }
    let message = match cloud_view.state() {
        _ if controller == Controller::Absent && !cloud_view.snapshot.is_run_by_apache() => NO_CONTROLLER.into(),
        ("Ready" | "Degraded", _) if cloud_view.holding("Ready").is_some() && !is_ready(&cloud_view) => {
            "Waiting for the pods.".into()
        }
        (_, message) => message.into(),
    };
    Ok((cloud_view, message))
}
