use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use solrcloud_core::assess::Assessment;
use solrcloud_core::fleet::{Fleet, Policy};
use solrcloud_core::plan::{offline_fleet, plan};
use solrcloud_core::snapshot::Snapshot;
use solrcloud_core::solr::{Depth, parse_cluster_status};
use solrcloud_core::text::shell_word;
use solrcloud_core::{input, preview};
use solrcloud_crd::Budget;

use crate::cli::Target;
use crate::cluster::{Cloud, Connection};
use crate::files;
use crate::output::Output;
use crate::picture::Picture;
use crate::plan_text::PlanView;
use crate::propose::restart::mark;

/// Twice what the API server would store.
const MANIFEST_LIMIT: u64 = 8 << 20;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kubectl solr rollout plan books                              What restarts now, or else a full restart
  kubectl solr rollout plan books -f new.yaml                  What applying a manifest would restart
  kubectl solr rollout plan books --max-pods-unavailable 50%   What if the budget were larger
  kubectl solr rollout plan --cluster-status saved.json        With no cluster at all")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Plan for this manifest as if it had been applied; - is standard input
    #[arg(short, long, value_name = "FILE")]
    filename: Option<PathBuf>,
    /// Plan from a saved CLUSTERSTATUS reply of up to 512 MiB; - is standard input
    #[arg(long, value_name = "FILE", conflicts_with_all = ["name", "filename", "report"])]
    cluster_status: Option<PathBuf>,
    /// With --cluster-status: the overseer's node
    #[arg(long, value_name = "NODE", requires = "cluster_status")]
    overseer: Option<String>,
    /// With --cluster-status: the nodes to restart, joined by commas [default: all]
    #[arg(long, value_name = "NODE", value_delimiter = ',', requires = "cluster_status")]
    outdated: Option<Vec<String>>,
    /// Plan from a file from `kubectl solr report`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["name", "filename"])]
    report: Option<PathBuf>,
    /// Plan with this pod budget; 0 for no limit [default: the cloud's, or 25%]
    #[arg(long, value_name = "N|P%", allow_hyphen_values = true)]
    max_pods_unavailable: Option<Budget>,
    /// Plan with this shard budget; 0 for no limit [default: the cloud's, or 1]
    #[arg(long, value_name = "N|P%", allow_hyphen_values = true)]
    max_shard_replicas_unavailable: Option<Budget>,
    #[command(flatten)]
    output: Output,
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    let view = if let Some(path) = &args.cluster_status {
        let state = files::parse(path, input::SIZE_LIMIT, parse_cluster_status)?;
        let fleet =
            offline_fleet(state, args.overseer.as_deref(), args.outdated.as_deref(), args.policy(Policy::default()));
        PlanView { plan: plan(&fleet.map_err(|error| anyhow!(error))?), ..PlanView::default() }
    } else if let Some(path) = &args.report {
        args.as_it_stands(&Picture::of(files::report(path)?))
    } else if let Some(path) = &args.filename {
        let cloud = super::open(&args.target, connection).await?;
        let manifest = files::parse(path, MANIFEST_LIMIT, |text| input::manifest(text, &cloud.names.cloud))?;
        if let Some(namespace) = manifest.metadata.namespace.as_ref().filter(|it| **it != cloud.names.namespace) {
            bail!(
                "the manifest is for namespace {namespace}, not {}; add -n {}",
                cloud.names.namespace,
                shell_word(namespace)
            );
        }
        let mut now = cloud.snapshot(Depth::Thorough).await?;
        let mut then: Snapshot = preview::with_manifest(&now, manifest);
        cloud.read_references(&mut then).await?;
        // What the present spec refers to may be gone, and the manifest may be the cure.
        drop(cloud.read_references(&mut now).await);
        let (assessment, notes) =
            preview::assess(&now, &then).map_err(|why| anyhow!("the controller would refuse this manifest: {why}"))?;
        let mut view = args.view(&Picture::of(then), &assessment, assessment.fleet.clone());
        view.notes.extend(notes);
        PlanView { preview: true, ..view }
    } else {
        args.as_it_stands(&once_seen(&super::open(&args.target, connection).await?).await?)
    };
    let names = view.plan.pods().map(|pod| format!("pod/{}", pod.name));
    args.output.show(&view, || view.lines(args.output.is_wide()), names)
}

/// People ask for the plan right after an edit, which the controller and the StatefulSet take a moment to see.
async fn once_seen(cloud: &Cloud) -> Result<Picture> {
    let began = Instant::now();
    loop {
        let picture = cloud.picture(Depth::Thorough).await?;
        if picture.lag().is_none() || began.elapsed() > Duration::from_secs(10) {
            return Ok(picture);
        }
        tokio::time::sleep(Duration::from_millis(300)).await;
    }
}

impl Args {
    fn policy(&self, policy: Policy) -> Policy {
        Policy {
            pods: self.max_pods_unavailable.unwrap_or(policy.pods),
            copies: self.max_shard_replicas_unavailable.unwrap_or(policy.copies),
            ..policy
        }
    }

    fn view(&self, picture: &Picture, assessment: &Assessment, mut fleet: Fleet) -> PlanView {
        if self.max_pods_unavailable.or(self.max_shard_replicas_unavailable).is_some() {
            fleet.policy = self.policy(fleet.policy);
            fleet.earlier_waves.clear();
        }
        PlanView::new(picture, assessment, &fleet)
    }

    fn as_it_stands(&self, picture: &Picture) -> PlanView {
        let mut fleet = picture.fleet().clone();
        let preview = picture.progress().is_none() && fleet.pods.iter().all(|pod| pod.restart.is_none());
        if preview {
            mark(&mut fleet, &[]);
        }
        let mut view = self.view(picture, &picture.assessment, fleet);
        view.notes.extend(picture.lag().map(Into::into));
        view.notes.extend(
            picture.holding("Stalled").map(|stalled| format!("Stalled ({}): {}", stalled.reason, stalled.message)),
        );
        let finding = if picture.lag().is_none() { "No pod needs a restart. " } else { "" };
        view.notes.extend(preview.then(|| format!("{finding}A full restart would go like this.")));
        PlanView { preview, ..view }
    }
}
