use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use solrcloud_client::read::ReadLevel;
use solrcloud_core::backup::coverage::upgrade_warning;
use solrcloud_core::cloud::cloud_state::{CloudState, Policy};
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::finding::Finding;
use solrcloud_core::evaluation::evaluate;
use solrcloud_core::operation::request::Ask;
use solrcloud_core::rollout::plan::offline::from_cluster_state;
use solrcloud_core::rollout::plan::plan;
use solrcloud_core::rollout::preview;
use solrcloud_core::solr_state::cluster_status::parse_with_settings;
use solrcloud_core::spec::input;
use solrcloud_core::support::text::shell_word;
use solrcloud_crd::Budget;

use super::plan_text::PlanView;
use crate::change::look::open;
use crate::change::wait::until;
use crate::cloud_view::CloudView;
use crate::cluster::{Cloud, Connection};
use crate::diagnose::findings::check::upgrade;
use crate::diagnose::holdings;
use crate::files;
use crate::flags::Target;
use crate::output::{self, Output, paragraphs};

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
        let (state, settings) = files::parse(path, input::SIZE_LIMIT, parse_with_settings)?;
        let cloud_state = from_cluster_state(state, args.overseer.as_deref(), args.outdated.as_deref(), args.policy());
        let cloud_state = CloudState { settings, ..cloud_state.map_err(|error| anyhow!(error))? };
        let unknown = "The file does not say which node is the overseer. A real rollout restarts it last and alone; to plan \
            that, add --overseer NODE.";
        let notes = args.overseer.is_none().then(|| unknown.into()).into_iter().collect();
        PlanView { plan: plan(&cloud_state), notes, ..PlanView::default() }
    } else if let Some(path) = &args.report {
        Args::as_it_stands(&CloudView::of(args.with_budgets(files::report(path)?)))
    } else if let Some(path) = &args.filename {
        let cloud = open(&args.target, connection).await?;
        let manifest = files::parse(path, MANIFEST_LIMIT, |text| input::manifest(text, &cloud.names.cloud))?;
        if let Some(namespace) = manifest.metadata.namespace.as_ref().filter(|it| **it != cloud.names.namespace) {
            bail!(
                "the manifest is for namespace {namespace}, not {}; add -n {}",
                cloud.names.namespace,
                shell_word(namespace)
            );
        }
        let mut now = cloud.snapshot(ReadLevel::Act).await?;
        let mut then = args.with_budgets(preview::with_manifest(&now, manifest));
        cloud.read_references(&mut then).await?;
        // What the present spec refers to may be gone, and the manifest may be the cure.
        drop(cloud.read_references(&mut now).await);
        let (evaluation, notes) = preview::of_change(&now, &then)
            .map_err(|why| anyhow!("the controller would refuse this manifest: {why}"))?;
        let unchecked = cloud.dry_run(&then).await?;
        let (findings, of_upgrade) = pre_flight(&cloud, &now, &then).await;
        let checks = evaluation.checks(&then);
        let mut view = PlanView::new(&CloudView::of(then), &evaluation, &evaluation);
        view.notes.extend(notes.into_iter().chain(unchecked).chain(of_upgrade));
        PlanView { preview: true, findings, checks, ..view }
    } else {
        Args::as_it_stands(&once_seen(&args, &open(&args.target, connection).await?).await?)
    };
    let names = view.plan.pods().map(|pod| format!("pod/{}", pod.name));
    args.output.show(
        &view,
        || paragraphs([view.lines(args.output.is_wide()), output::warnings(&view.plan.warnings)]),
        names,
    )
}

/// The findings about a new Solr version, and notes on what was left out.
async fn pre_flight(cloud: &Cloud, now: &Snapshot, then: &Snapshot) -> (Vec<Finding>, Vec<String>) {
    if !upgrade::changes_version(then) {
        return Default::default();
    }
    let holdings =
        async { holdings::read(&cloud.privileged(now).await?, &Layout::of(&evaluate(now).cloud)).await }.await;
    let trial = format!("{} --upgrade {}", cloud.names.command("check"), shell_word(then.solr_version()));
    let notes = [
        holdings.as_ref().err().map(|error| format!("Warning: The config sets and indexes were not checked: {error}")),
        Some(format!("{} To run the trial before you apply this, run `{trial}`.", upgrade::last_backup(then))),
    ];
    (upgrade::findings(then, &holdings.unwrap_or_default()), notes.into_iter().flatten().collect())
}

/// People ask for the plan right after an edit, which the controller and the StatefulSet take a moment to see.
async fn once_seen(args: &Args, cloud: &Cloud) -> Result<CloudView> {
    let read = async || Ok(CloudView::of(args.with_budgets(cloud.snapshot(ReadLevel::Act).await?)));
    until(Duration::from_secs(10), read, |cloud_view| cloud_view.lag().is_none()).await
}

impl Args {
    fn policy(&self) -> Policy {
        let usual = Policy::default();
        Policy {
            pods: self.max_pods_unavailable.unwrap_or(usual.pods),
            copies: self.max_shard_replicas_unavailable.unwrap_or(usual.copies),
            ..usual
        }
    }

    /// The snapshot as it would be if its spec had the budgets from the command line.
    fn with_budgets(&self, mut snapshot: Snapshot) -> Snapshot {
        let (pods, replicas) = (self.max_pods_unavailable, self.max_shard_replicas_unavailable);
        let managed = &mut snapshot.cloud.spec.update_strategy.managed;
        managed.max_pods_unavailable =
            pods.map(|budget| IntOrString::String(budget.to_string())).or(managed.max_pods_unavailable.take());
        managed.max_shard_replicas_unavailable = replicas
            .map(|budget| IntOrString::String(budget.to_string()))
            .or(managed.max_shard_replicas_unavailable.take());
        let rollout = snapshot.cloud.status.as_mut().and_then(|status| status.rollout.as_mut());
        rollout.filter(|_| pods.or(replicas).is_some()).into_iter().for_each(|rollout| rollout.waves.clear());
        snapshot
    }

    fn as_it_stands(cloud_view: &CloudView) -> PlanView {
        let preview =
            cloud_view.progress().is_none() && cloud_view.cloud_state().pods.iter().all(|pod| pod.restart.is_none());
        let mut view = match preview {
            true => PlanView::with_requests(cloud_view, [Ask::Restart { pods: Vec::new(), at: None, waive: None }]),
            false => PlanView::new(cloud_view, &cloud_view.evaluation, &cloud_view.evaluation),
        };
        view.notes.extend(cloud_view.lag().map(Into::into));
        view.notes.extend(upgrade_warning(&cloud_view.snapshot).map(|why| format!("Warning: {why}")));
        view.notes.extend(
            cloud_view.holding("Stalled").map(|stalled| format!("Stalled ({}): {}", stalled.reason, stalled.message)),
        );
        let finding = if cloud_view.lag().is_none() { "No pod needs a restart. " } else { "" };
        view.notes.extend(preview.then(|| format!("{finding}A full restart would go like this.")));
        PlanView { preview, ..view }
    }
}
