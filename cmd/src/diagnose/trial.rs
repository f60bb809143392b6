//! Runs the trial of a new image in the same pod that the controller would use, and removes it.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use k8s_openapi::api::core::v1::Pod;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::finding::Finding;
use solrcloud_core::render::trial_pod;
use solrcloud_core::rollout::proof::trial::{Outcome, outcome};

use crate::change::wait::until;
use crate::cluster::Cloud;
use crate::cluster::explain;
use crate::diagnose::findings::check::upgrade::failed_trial;
use crate::output;

/// A finding for each thing that fails. An error says that nothing could be tried.
pub async fn run(cloud: &Cloud, then: &Snapshot) -> Result<Vec<Finding>> {
    let name = cloud.names.part("trial");
    let pod: Pod = serde_json::from_value(trial_pod(then, &name).context("the pods' Services do not exist yet")?)?;
    // An interrupted run may have left one.
    remove(cloud, &name).await?;
    output::note(&format!(
        "Starting the pod {name} with Solr {}. It joins nothing, and is removed afterwards.",
        then.solr_version()
    ));
    let work = async {
        cloud.session.call(cloud.api::<Pod>().create(&Default::default(), &pod)).await?;
        let api = cloud.api::<Pod>();
        let read = async || Ok(outcome(&cloud.session.call(api.get(&name)).await?, jiff::Timestamp::now()));
        match until(Duration::MAX, read, |outcome| !matches!(outcome, Outcome::Running)).await? {
            Outcome::Running => bail!("the pod {name} does not end"),
            Outcome::Stuck(why) => bail!("the pod {name} does not start. {why}"),
            Outcome::Failed(failures) => Ok(failures.iter().map(|it| failed_trial(then, it)).collect()),
            Outcome::Passed => {
                output::note(&format!("Every config set in use works on Solr {}.", then.solr_version()));
                Ok(Vec::new())
            }
        }
    };
    let result = tokio::select! {
        result = work => result,
        _ = tokio::signal::ctrl_c() => Err(anyhow::anyhow!("it was interrupted")),
    };
    let removed = remove(cloud, &name).await;
    result.and_then(|found| removed.map(|()| found))
}

async fn remove(cloud: &Cloud, name: &str) -> Result<()> {
    let api = cloud.api::<Pod>();
    let delete = async || match cloud.session.attempt(api.delete(name, &Default::default())).await {
        Ok(_) => Ok(false),
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(true),
        Err(error) => {
            Err(explain(&error).context("the trial needs to create and delete a pod; --trial=false skips it"))
        }
    };
    let is_gone = until(Duration::from_secs(60), delete, |is_gone| *is_gone).await?;
    ensure!(is_gone, "the pod {name} does not go away; see `kubectl describe pod {name} -n {}`", cloud.names.namespace);
    Ok(())
}
