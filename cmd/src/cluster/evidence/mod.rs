//! Reads the logs and Events that may hold the cause of a trouble. What is slow or forbidden is left out.

use std::collections::BTreeMap;
use std::time::Duration;

use futures::future::{OptionFuture, join_all};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::{Event, PersistentVolumeClaim, Pod};
use kube::ResourceExt;
use kube::api::ListParams;
use solrcloud_core::decision::history::recent_edit;
use solrcloud_core::evaluation::evidence::RECENT_SECONDS;
use solrcloud_core::evaluation::evidence::config::{failing_collection, failing_since, missing_files, recent_change};
use solrcloud_core::evaluation::evidence::kubernetes::{
    latest_warning, new_claim, out_of_memory, recent_exit, restarting_sidecar,
};
use solrcloud_core::evaluation::evidence::requests::{circuit_breaker, is_tripped};
use solrcloud_core::evaluation::evidence::root::{
    broken_config, first_error, is_system_fault, system_fault, unloadable, unloadable_config,
};
use solrcloud_core::evaluation::evidence::solr::{
    deleted_collection, deletions, frequent_errors, hidden_collection, is_error, is_sign_of_lost_data, lost_data,
    unreachable_zookeeper, wrong_settings, zookeeper_address,
};
use solrcloud_core::model::log::Entry;
use solrcloud_core::model::pod_start::blocking_container;
use solrcloud_core::model::snapshot::{Snapshot, endpoints};
use solrcloud_core::model::{pod, pod_stop};
use tokio::time::timeout;

use super::{Cloud, logs};
use crate::cloud_view::CloudView;

const PATIENCE: Duration = Duration::from_secs(3);
const MOST_LOGS: usize = 6;

#[derive(Default)]
pub struct Evidence {
    /// What most likely explains the rest.
    pub cause: Option<String>,
    pub warnings: Vec<String>,
    /// Whether some of the warnings are errors that Solr keeps logging.
    pub has_errors: bool,
    /// Whether Kubernetes has a warning about a pod.
    pub has_event: bool,
}

/// The entries that may name a cause, by pod.
#[derive(Default)]
pub struct RecentLogs(BTreeMap<String, Vec<Entry>>);

impl RecentLogs {
    /// Adds the logs of those of these pods that it lacks. A slow one costs only its own entries.
    pub async fn and_of(mut self, cloud: &Cloud, mut pods: Vec<String>) -> Self {
        let is_wanted = |it: &Entry| {
            is_error(it)
                || is_system_fault(it)
                || is_tripped(it)
                || deleted_collection(it).is_some()
                || zookeeper_address(it).is_some()
        };
        pods.retain(|pod| !self.0.contains_key(pod));
        let asked = pods.iter().map(|pod| timeout(PATIENCE, logs::recent(cloud, pod, RECENT_SECONDS, is_wanted)));
        let found = join_all(asked).await.into_iter().map(Result::unwrap_or_default);
        self.0.extend(pods.into_iter().zip(found));
        self
    }

    fn entries(self) -> Vec<(String, Entry)> {
        self.0.into_iter().flat_map(|(pod, entries)| entries.into_iter().map(move |it| (pod.clone(), it))).collect()
    }
}

/// The pods whose logs are worth reading, by what Kubernetes knows. So they can be read while Solr is being asked.
pub fn likely_witnesses(snapshot: &Snapshot) -> Vec<String> {
    let mut pods: Vec<_> = snapshot.solr_pods().into_values().collect();
    pods.sort_by_key(|pod| pod::is_ready(pod));
    let zookeeper = snapshot.zookeeper_pods().filter(|pod| !pod::is_ready(pod));
    zookeeper.chain(pods).take(MOST_LOGS).map(ResourceExt::name_any).collect()
}

pub async fn gather(cloud: &Cloud, cloud_view: &CloudView, logs: RecentLogs) -> Evidence {
    let at_start = async {
        if let Some(core) = timeout(PATIENCE / 2, unloadable_core(cloud, &cloud_view.snapshot)).await.ok().flatten() {
            return Some(core);
        }
        let (error, end) = futures::join!(error_at_start(cloud, cloud_view), end_of_log(cloud, &cloud_view.snapshot));
        error.or(end)
    };
    let (zookeeper, claim, settings, at_start, lately, event) = futures::join!(
        timeout(PATIENCE, zookeeper_lost_data(cloud, &cloud_view.snapshot)),
        timeout(PATIENCE, replaced_claim(cloud, &cloud_view.snapshot)),
        timeout(PATIENCE, settings(cloud, cloud_view)),
        timeout(PATIENCE, at_start),
        recent_errors(cloud, cloud_view, logs),
        timeout(PATIENCE, warning_event(cloud, cloud_view)),
    );
    let [zookeeper, claim, at_start, event] = [zookeeper, claim, at_start, event].map(|found| found.ok().flatten());
    let (crash, sidecar) = (out_of_memory(&cloud_view.snapshot), restarting_sidecar(&cloud_view.snapshot));
    let documents = |name: &str| cloud_view.collections.iter().find(|it| it.name == name)?.documents;
    let alias = hidden_collection(&cloud_view.snapshot, documents);
    let settings = settings.unwrap_or_default().into_iter().map(Some);
    let mut causes = [zookeeper, undeleted_member(&cloud_view.snapshot), claim]
        .into_iter()
        .chain(settings)
        .chain([lately.cause, crash, at_start, sidecar])
        .flatten();
    let (cause, has_event) = (causes.next(), event.is_some());
    let edit = recent_edit(&cloud_view.snapshot).filter(|_| has_event || has_failing_pods(cloud_view));
    let mut warnings: Vec<_> = causes.chain(alias).chain(lately.warnings).chain(event).chain(edit).collect();
    warnings.retain(|warning| cause.as_ref().is_none_or(|cause| !cause.contains(warning)));
    Evidence { cause, warnings, has_errors: lately.has_errors, has_event }
}

/// In a rollout a pod is expected to be unready.
fn has_failing_pods(cloud_view: &CloudView) -> bool {
    let has = |states: &[&str]| cloud_view.pods.iter().any(|pod| states.contains(&pod.state));
    has(&["Failing"]) || (cloud_view.progress().is_none() && has(&["NotReady", "NotLive"]))
}

fn undeleted_member(snapshot: &Snapshot) -> Option<String> {
    snapshot.zookeeper_pods().find_map(|pod| {
        Some(format!("{} was deleted, and is still there. {}", pod.name_any(), pod_stop::obstacle(pod, snapshot.now)?))
    })
}

async fn replaced_claim(cloud: &Cloud, snapshot: &Snapshot) -> Option<String> {
    snapshot.solr.core_faults.keys().next()?;
    let claims = cloud.api::<PersistentVolumeClaim>().list(&ListParams::default().labels(&cloud.label())).await.ok()?;
    new_claim(&claims.items, snapshot)
}

async fn zookeeper_lost_data(cloud: &Cloud, snapshot: &Snapshot) -> Option<String> {
    for pod in snapshot.zookeeper_pods().filter(|_| snapshot.solr.cluster.is_err()).map(ResourceExt::name_any) {
        if !logs::recent(cloud, &pod, RECENT_SECONDS, is_sign_of_lost_data).await.is_empty() {
            return Some(lost_data(&pod));
        }
    }
    None
}

async fn settings(cloud: &Cloud, cloud_view: &CloudView) -> Vec<String> {
    let snapshot = &cloud_view.snapshot;
    let is_worth_asking = snapshot.solr.cluster.is_ok() && cloud_view.degradation.is_some();
    let Some(Ok(admin)) = OptionFuture::from(is_worth_asking.then(|| cloud.privileged(snapshot))).await else {
        return Vec::new();
    };
    let only_properties = [("includeAll", "false"), ("clusterProperties", "true")];
    let (status, config_sets) =
        futures::join!(admin.collections("CLUSTERSTATUS", &only_properties), admin.config_sets());
    let status = status.unwrap_or_default();
    wrong_settings(snapshot, status["cluster"]["properties"]["urlScheme"].as_str(), config_sets.ok().as_deref())
}

async fn unloadable_core(cloud: &Cloud, snapshot: &Snapshot) -> Option<String> {
    let core = snapshot.solr.load_errors.keys().next()?;
    let (pod, _) = snapshot.solr.core_faults.iter().find(|(_, cores)| cores.contains_key(core))?;
    let endpoint = endpoints(snapshot).into_iter().find(|it| it.pod == *pod)?;
    let cause = cloud.solr(snapshot).await.ok()?.root_of_init_failure(&endpoint, core).await?;
    Some(unloadable(pod, core, &cause))
}

async fn error_at_start(cloud: &Cloud, cloud_view: &CloudView) -> Option<String> {
    let pod = &cloud_view.pods.iter().find(|pod| matches!(pod.state, "Failing" | "Damaged"))?.name;
    let (error, snapshot) = (logs::first_error(cloud, pod).await?, &cloud_view.snapshot);
    Some(match unloadable_config(&error, snapshot) {
        Some((collection, set)) => {
            let files = async { missing_files(&cloud.privileged(snapshot).await.ok()?.download(set).await.ok()?) };
            let change = changed_config(cloud, snapshot, collection, set, snapshot.now);
            let (missing, change) = futures::join!(timeout(PATIENCE / 2, files), change);
            broken_config(pod, set, &error, missing.ok().flatten().or(change))
        }
        None => first_error(pod, &error),
    })
}

async fn end_of_log(cloud: &Cloud, snapshot: &Snapshot) -> Option<String> {
    let mut pods = snapshot.objects.pods.iter();
    let (pod, container) = pods.find_map(|pod| Some((pod.name_any(), blocking_container(pod, snapshot.now)?)))?;
    let end = logs::last_lines(cloud, &pod, container).await?;
    Some(format!("The log of the container {container} in {pod} ends with: {end}"))
}

async fn recent_errors(cloud: &Cloud, cloud_view: &CloudView, logs: RecentLogs) -> Evidence {
    let (snapshot, is_degraded) = (&cloud_view.snapshot, cloud_view.degradation.is_some());
    let is_ailing = cloud_view.holding("Stalled").is_some() || (is_degraded && cloud_view.progress().is_none());
    let troubled = cloud_view.pods.iter().filter(|pod| pod.state != "Ready").take(MOST_LOGS);
    let entries = logs.and_of(cloud, troubled.map(|pod| pod.name.clone()).collect()).await.entries();
    let findings = [unreachable_zookeeper(&entries, snapshot), deletions(&entries, snapshot)];
    let errors = frequent_errors(&entries, is_ailing, snapshot);
    let has_errors = !errors.is_empty();
    let cause = system_fault(&entries, snapshot).or_else(|| circuit_breaker(&entries, snapshot));
    let failing = failing_collection(&entries, snapshot).filter(|_| has_errors && cause.is_none());
    let change = OptionFuture::from(failing.map(|(collection, set)| {
        changed_config(cloud, snapshot, collection, set, failing_since(&entries, collection).unwrap_or(snapshot.now))
    }));
    let warnings = findings.into_iter().flatten().chain(errors).chain(change.await.flatten()).collect();
    Evidence { cause, warnings, has_errors, has_event: false }
}

/// A Solr that does not answer must not cost the errors that are already known.
async fn changed_config(
    cloud: &Cloud,
    snapshot: &Snapshot,
    collection: &str,
    set: &str,
    since: Timestamp,
) -> Option<String> {
    let times = async { cloud.privileged(snapshot).await.ok()?.change_times(set).await.ok() };
    recent_change(collection, &timeout(PATIENCE / 3, times).await.ok()??, since, snapshot)
}

async fn warning_event(cloud: &Cloud, cloud_view: &CloudView) -> Option<String> {
    let is_troubled =
        |pod: &&Pod| !pod::containers_are_ready(pod) || recent_exit(pod, cloud_view.snapshot.now).is_some();
    cloud_view.snapshot.objects.pods.iter().find(is_troubled)?;
    let warnings = ListParams::default().fields("type=Warning,involvedObject.apiVersion=v1");
    let events = cloud.api::<Event>().list(&warnings).await.ok()?;
    latest_warning(&events.items, &cloud_view.snapshot)
}
