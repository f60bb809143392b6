use std::time::Duration;

use anyhow::{Result, ensure};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{Namespace, Secret};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::DeleteParams;
use kube::{Api, ResourceExt};
use solrcloud_core::support::text::some_of;

use super::adoption::{self, CRD};
use super::manifests::{self, DEFAULT_IMAGE, DEFAULT_NAMESPACE, Settings, title};
use super::{installed, readiness};
use crate::change::wait::until;
use crate::cluster::{Connection, Session};
use crate::flags::Wait;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "It installs into the namespace solr-system, unless -n names another.

Examples:
  kubectl solr install --image IMAGE
  kubectl solr install --image IMAGE --pull-secret registry-login --watch-namespaces shop,blog
  kubectl solr install --image IMAGE --dry-run > solr.yaml")]
pub struct Args {
    #[arg(long, help = format!("The controller's image [default: the installed one, or {DEFAULT_IMAGE}]"))]
    image: Option<String>,
    /// A Secret in the controller's namespace that logs in to the image's registry [default: the installed one]
    #[arg(long, value_name = "SECRET")]
    pull_secret: Vec<String>,
    /// Give the controller only these namespaces, joined by commas [default: as installed, or all]
    #[arg(long, value_delimiter = ',', value_name = "NAMESPACES")]
    watch_namespaces: Vec<String>,
    /// Give the controller every namespace again
    #[arg(short = 'A', long, conflicts_with = "watch_namespaces")]
    all_namespaces: bool,
    /// Replace the Apache operator's CRD and take over its clouds, once that operator has stopped
    #[arg(long)]
    adopt: bool,
    /// Also create a ServiceMonitor for the controller's metrics. It needs the Prometheus Operator
    #[arg(long)]
    service_monitor: bool,
    /// Print the YAML. This asks no cluster, so give every flag that you have installed with
    #[arg(long, num_args = 0..=1, require_equals = true, default_value = "false", default_missing_value = "true",
        hide_default_value = true, value_name = "BOOL", value_parser = crate::flags::dry_run, action = clap::ArgAction::Set)]
    dry_run: bool,
    #[command(flatten)]
    wait: Wait,
}

impl Args {
    /// What is not given stays as it is, so an upgrade never widens the controller's permissions.
    fn laid_over(&self, installed: Settings) -> Settings {
        let trimmed = |names: &[String]| {
            let distinct: std::collections::BTreeSet<_> = names.iter().map(|name| name.trim().to_owned()).collect();
            distinct.into_iter().collect()
        };
        let keeps_namespaces = self.watch_namespaces.is_empty() && !self.all_namespaces;
        Settings {
            image: self.image.as_ref().map_or(installed.image, |image| image.trim().into()),
            pull_secrets: if self.pull_secret.is_empty() { installed.pull_secrets } else { trimmed(&self.pull_secret) },
            watched: if keeps_namespaces { installed.watched } else { trimmed(&self.watch_namespaces) },
            other_flags: installed.other_flags,
            has_monitor: self.service_monitor,
        }
    }
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    let namespace = connection.namespace.as_deref().unwrap_or(DEFAULT_NAMESPACE);
    if args.dry_run {
        let objects = manifests::objects(namespace, &args.laid_over(Settings::default()))?;
        return output::raw(&objects.iter().map(serde_saphyr::to_string).collect::<Result<Vec<_>, _>>()?.join("---\n"));
    }
    let session = Session::open(connection).await?;
    adoption::ensure_no_obstacle(&session, args.adopt).await?;
    let before = installed::deployment(&session, namespace).await?;
    let bindings = installed::bindings(&session, namespace).await?;
    let settings = args.laid_over(installed::settings(before.as_ref(), &bindings));
    let objects = manifests::objects(namespace, &settings)?;
    ensure_all_it_needs(&session, namespace, &settings, &args.pull_secret).await?;

    if before.is_some() {
        readiness::retry_failed_pulls(&session, namespace).await?;
    }
    for object in &objects {
        installed::apply(&session, object).await?;
    }
    let is_served = async || Ok(session.clouds(false, None).await.is_ok());
    ensure!(
        until(Duration::from_secs(20), is_served, |is_served| *is_served).await?,
        "everything is applied, but the API server does not serve SolrClouds yet; see `kubectl describe crd {CRD}`"
    );
    if args.wait.wait {
        readiness::wait(&session, namespace, args.wait.timeout).await?;
    }
    for binding in bindings.iter().filter(|it| !objects.iter().any(|wanted| title(wanted) == title(it))) {
        let stays = |why: &str| output::note(&format!("warning: {} stays, because {why}.", title(binding)));
        if installed::is_shared(binding) {
            stays("it names other accounts too. Take the controller's account out of it");
        } else if before.is_some() && !args.wait.wait {
            stays("the earlier pods still need it. To remove it, install again without --wait=false");
        } else {
            installed::delete(&session, binding, &DeleteParams::default()).await?;
        }
    }
    warn_of_clouds_left_out(&session, &settings).await?;
    let pod = |deployment: Option<Deployment>| deployment.and_then(|it| it.spec).map(|spec| spec.template);
    let is_unchanged = pod(before) == pod(installed::deployment(&session, namespace).await?);
    let image = &settings.image;
    let state = match args.wait.wait {
        true => "The controller is running.",
        false => "`kubectl solr version` shows the controller once it is running.",
    };
    output::lines([match is_unchanged && !image.contains('@') {
        true => format!(
            "{image} was installed already, so no pod was replaced. {state} If you have pushed a new build under this \
             name, install it with its digest, as `make image` prints it."
        ),
        false => format!("Installed {image}. {state}"),
    }])
}

async fn ensure_all_it_needs(
    session: &Session,
    namespace: &str,
    settings: &Settings,
    secrets: &[String],
) -> Result<()> {
    let client = || session.client.clone();
    let crds = Api::<CustomResourceDefinition>::all(client());
    ensure!(
        !settings.has_monitor || session.call(crds.get_opt("servicemonitors.monitoring.coreos.com")).await?.is_some(),
        "this cluster has no ServiceMonitor CRD, and nothing was changed; install the Prometheus Operator first"
    );
    for watched in settings.watched.iter().filter(|watched| *watched != namespace) {
        ensure!(
            session.call(Api::<Namespace>::all(client()).get_opt(watched)).await?.is_some(),
            "there is no namespace {watched}, and nothing was changed; create it, or leave it out of --watch-namespaces"
        );
    }
    for secret in secrets.iter().map(|name| name.trim()) {
        ensure!(
            session.call(Api::<Secret>::namespaced(client(), namespace).get_metadata_opt(secret)).await?.is_some(),
            "namespace {namespace} has no Secret {secret}, and nothing was changed. Create the namespace if it is new, and then run:\n  \
             kubectl create secret docker-registry {secret} -n {namespace} --docker-server REGISTRY --docker-username USER --docker-password PASSWORD"
        );
    }
    Ok(())
}

async fn warn_of_clouds_left_out(session: &Session, settings: &Settings) -> Result<()> {
    let clouds = session.clouds(true, None).await?;
    let left_out: Vec<_> = clouds
        .iter()
        .filter_map(|it| Some(format!("{}/{}", it.namespace().filter(|it| !settings.watches(it))?, it.name_any())))
        .collect();
    if !left_out.is_empty() {
        output::note(&format!(
            "warning: The controller does not look after {}. See --watch-namespaces.",
            some_of(left_out)
        ));
    }
    Ok(())
}
