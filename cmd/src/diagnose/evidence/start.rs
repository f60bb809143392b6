//! Why a pod or a core does not start.

use std::time::Duration;

use kube::ResourceExt;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::pod_start::blocking_container;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::finding::{Finding, Subject};
use solrcloud_core::finding;
use tokio::time::timeout;

use crate::cloud_view::CloudView;
use crate::cluster::{Cloud, logs};
use crate::diagnose::findings::evidence::config::missing_files;
use crate::diagnose::findings::evidence::root::{broken_config, first_error, unloadable, unloadable_config};

/// A Solr that does not answer must leave time for its log.
const SOLR_PATIENCE: Duration = Duration::from_millis(1500);

pub(super) async fn obstacle(cloud: &Cloud, cloud_view: &CloudView) -> Option<Finding> {
    if let Ok(Some(core)) = timeout(SOLR_PATIENCE, unloadable_core(cloud, &cloud_view.snapshot)).await {
        return Some(core);
    }
    let (error, end) = futures::join!(error_at_start(cloud, cloud_view), end_of_log(cloud, &cloud_view.snapshot));
    error.or(end)
}

async fn unloadable_core(cloud: &Cloud, snapshot: &Snapshot) -> Option<Finding> {
    let core = snapshot.solr.load_errors.keys().next()?;
    let (pod, _) = snapshot.solr.core_faults.iter().find(|(_, cores)| cores.contains_key(core))?;
    let endpoint = endpoints(snapshot).into_iter().find(|it| it.pod == *pod)?;
    let cause = cloud.solr(snapshot).await.ok()?.root_of_init_failure(&endpoint, core).await?;
    Some(unloadable(pod, core, &cause))
}

async fn error_at_start(cloud: &Cloud, cloud_view: &CloudView) -> Option<Finding> {
    let pod = &cloud_view.pods.iter().find(|pod| matches!(pod.state, "Failing" | "Damaged"))?.name;
    let (error, snapshot) = (logs::first_error(cloud, pod).await?, &cloud_view.snapshot);
    Some(match unloadable_config(&error, snapshot) {
        Some(set) => {
            let files = async { missing_files(&cloud.privileged(snapshot).await.ok()?.download(set).await.ok()?) };
            broken_config(pod, set, &error, timeout(SOLR_PATIENCE, files).await.ok().flatten())
        }
        None => first_error(pod, &error),
    })
}

async fn end_of_log(cloud: &Cloud, snapshot: &Snapshot) -> Option<Finding> {
    let mut pods = snapshot.objects.pods.iter();
    let (pod, container) = pods.find_map(|pod| Some((pod.name_any(), blocking_container(pod, snapshot.now)?)))?;
    let end = logs::last_lines(cloud, &pod, container).await?;
    Some(
        finding!(StartFails, "The log of the container {container} in {pod} ends with: {end}")
            .warning()
            .about(Subject::Pod, pod),
    )
}
