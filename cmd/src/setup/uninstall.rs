use anyhow::{Result, bail};
use k8s_openapi::api::coordination::v1::Lease;
use kube::ResourceExt;
use kube::api::{ApiResource, DeleteParams, DynamicObject};
use solrcloud_core::cloud::names;
use solrcloud_core::support::text::{count, some_of};

use super::installed;
use super::manifests::{self, DEFAULT_NAMESPACE, NAME, Settings, kind, title};
use crate::change::proposal::Proposal;
use crate::change::question::Question;
use crate::change::wait::Progress;
use crate::cluster::{Cloud, Connection, Session};
use crate::flags::{Approval, Timeout};
use crate::output;

/// Kubernetes would delete every cloud with its CRD, and the namespace may hold clouds too.
const KEPT: [&str; 2] = ["CustomResourceDefinition", "Namespace"];

#[derive(clap::Args)]
#[command(after_help = "The CRDs, the clouds and the namespace stay. Solr keeps running.

Example:\n  kubectl solr uninstall")]
pub struct Args {
    #[command(flatten)]
    approval: Approval,
    /// Stop waiting for the controller's pods after this long
    #[arg(long, value_name = "LENGTH", default_value = "5m")]
    timeout: Timeout,
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    let namespace = connection.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE);
    let session = Session::open(connection).await?;
    let deployment = installed::deployment(&session, namespace).await?;
    if let Some(release) = deployment.as_ref().and_then(|it| it.annotations().get("meta.helm.sh/release-name")) {
        bail!(
            "Helm has installed the controller, and nothing was changed; run `helm uninstall {release} -n {namespace}`"
        );
    }
    let objects = existing(&session, namespace).await?;
    if objects.is_empty() {
        return output::lines(["No controller is installed."]);
    }
    let clouds = session.clouds(true, None).await.unwrap_or_default();
    if !Question::in_text(args.approval).agrees(&proposal(&objects, &clouds, namespace))? {
        return Ok(());
    }
    for object in &objects {
        if kind(object) != "Deployment" {
            installed::delete(&session, object, &DeleteParams::default()).await?;
            continue;
        }
        installed::delete(&session, object, &DeleteParams::foreground()).await?;
        let is_gone = async |exists: bool, progress: &mut Progress| {
            progress.show("Waiting for the controller's pods to stop.", None, None)?;
            Ok((!exists).then_some(()))
        };
        Progress::new(false).follow(args.timeout, async || installed::exists(&session, object).await, is_gone).await?;
    }
    output::lines(["The controller is removed. The CRDs and the clouds are as they were."])
}

/// The Deployment is first, because a stopping controller needs its permissions to finish its hand-offs.
async fn existing(session: &Session, namespace: &str) -> Result<Vec<DynamicObject>> {
    let mut known = manifests::objects(namespace, &Settings { has_monitor: true, ..Settings::default() })?;
    known.push(DynamicObject::new(names::LEASE, &ApiResource::erase::<Lease>(&())).within(namespace));
    // `installed::bindings` finds those of this role, wherever they are.
    known.retain(|it| !KEPT.contains(&kind(it)) && it.data["roleRef"]["name"] != NAME);
    let (shared, mut found): (Vec<_>, _) =
        installed::bindings(session, namespace).await?.into_iter().partition(installed::is_shared);
    if let Some(binding) = shared.first() {
        bail!(
            "{} names other accounts too, and nothing was changed; take them or the controller's out of it",
            title(binding)
        );
    }
    for object in known {
        if installed::exists(session, &object).await? {
            found.push(object);
        }
    }
    found.sort_by_key(|it| kind(it) != "Deployment");
    Ok(found)
}

fn proposal(objects: &[DynamicObject], clouds: &[DynamicObject], namespace: &str) -> Proposal {
    let mut preview = vec![format!("This removes the controller in namespace {namespace}:")];
    preview.extend(objects.iter().map(|object| format!("  {}", title(object))));
    let mut warnings = Vec::new();
    if !clouds.is_empty() {
        warnings.push(format!(
            "Solr keeps running in {}, with no restarts, moves, repairs or backups until you install again.",
            count(clouds.len(), "cloud")
        ));
    }
    let is_busy = |stored: &&DynamicObject| {
        Cloud::parse(stored).ok().and_then(|it| it.status).is_some_and(|it| it.holding("Progressing").is_some())
    };
    let busy: Vec<_> =
        clouds.iter().filter(is_busy).filter_map(|it| Some(format!("{}/{}", it.namespace()?, it.name_any()))).collect();
    if !busy.is_empty() {
        warnings.push(format!("The operation in {} stops where it is.", some_of(busy)));
    }
    Proposal { preview, warnings, question: Some("Remove the controller?".into()), ..Proposal::default() }
}
