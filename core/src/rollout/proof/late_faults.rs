//! Stops a rollout at an updated pod that has come up, and then turns out to be worse than the pods that still wait.

use k8s_openapi::api::core::v1::{ContainerStateTerminated, ContainerStatus, Pod};
use kube::ResourceExt;
use solrcloud_crd::SolrCloudStatus;

use super::view::Search;
use super::words::Disproof;
use crate::cloud::cloud_state::CloudState;
use crate::cloud::layout::{Layout, ReplicaHealth};
use crate::cloud::snapshot::Snapshot;
use crate::cloud::{crash, names, pod};
use crate::diagnosis::finding::Finding;
use crate::rollout::plan::rule::Rule;
use crate::rollout::verdicts::Rotation;
use crate::spec::revisions;
use crate::support::text::{excerpt, sentence};

/// A container that has run for this long since is taken to have ended for a cause that has passed.
const QUIET_SECONDS: i64 = 600;
/// They all have the same change, so the newest few say enough.
const MOST_SEARCHED_PODS: usize = 3;
const MOST_SEARCHED_COLLECTIONS: usize = 20;

/// The two sides of a rollout, by ordinal.
pub struct Sides<'a> {
    snapshot: &'a Snapshot,
    updated: Vec<(usize, &'a Pod)>,
    waiting: Vec<(usize, &'a Pod)>,
}

impl<'a> Sides<'a> {
    /// Both are empty unless some pod still waits, and the rule applies.
    pub fn of(rotation: &Rotation<'a>, cloud: &CloudState, record: &SolrCloudStatus) -> Self {
        let snapshot = rotation.snapshot;
        let pods = snapshot.solr_pods().into_iter().filter(|(_, pod)| !pod::is_terminating(pod));
        let waits = |(index, pod): &(usize, &'a Pod)| {
            cloud.pods[*index].restart.is_some() || rotation.outdated_template(pod).is_some()
        };
        let (waiting, mut updated): (Vec<_>, Vec<_>) = pods.partition(waits);
        if waiting.is_empty() || cloud.waives(Rule::LateFault) || snapshot.is_run_by_apache() {
            return Self { snapshot, updated: Vec::new(), waiting: Vec::new() };
        }
        let edited_at = revisions::edited_at(snapshot);
        let is_a_change = waiting.iter().any(|(_, pod)| rotation.outdated_template(pod).is_some());
        updated.retain(|(_, pod)| {
            let has_restarted = record.rollout.iter().flat_map(|it| &it.restarts).any(|it| it.pod == pod.name_any());
            // After an undo, the pods that never had the change are no updated pods.
            let is_new = pod.creation_timestamp().map(|it| it.0) >= edited_at
                || pod.annotations().contains_key(names::BORN_WITH);
            has_restarted || (is_a_change && is_new && rotation.has_the_change(pod))
        });
        Self { snapshot, updated, waiting }
    }

    /// The first updated pod that has a fault, with its ordinal.
    pub(crate) fn fault(&self) -> Option<(usize, Finding)> {
        let (names, proof) = (self.snapshot.names(), &self.snapshot.inputs.proof);
        let restarted = self.restarted().map(|(index, pod, container, run)| {
            let cause = &why_it_ended(pod, container, run, proof.kill_events.get(&pod.name_any()));
            (
                index,
                Disproof::ContainerRestarted { pod: &pod.name_any(), container: &container.name, cause }.stall(&names),
            )
        });
        restarted.or_else(|| {
            proof.failed_searches.iter().find_map(|(search, error)| {
                let (index, _) = self.updated.iter().find(|(_, pod)| pod.name_any() == search.pod)?;
                Some((*index, Disproof::SearchFails { search, error }.stall(&names)))
            })
        })
    }

    /// The updated pod whose Events are worth reading.
    pub fn restarted_pod(&self) -> Option<&'a Pod> {
        self.restarted().map(|(_, pod, ..)| pod)
    }

    fn restarted(&self) -> Option<(usize, &'a Pod, &'a ContainerStatus, &'a ContainerStateTerminated)> {
        let restarts_anyway = |name: &String| {
            let has_restarted =
                |pod: &Pod| pod::container_statuses(pod).any(|it| it.name == *name && it.restart_count > 0);
            name != names::SOLR_CONTAINER && self.waiting.iter().all(|(_, pod)| has_restarted(pod))
        };
        let is_quiet = |container: &ContainerStatus| {
            let started = container.state.as_ref().and_then(|it| it.running.as_ref()?.started_at.as_ref());
            started.is_some_and(|started| self.snapshot.now.duration_since(started.0).as_secs() >= QUIET_SECONDS)
        };
        self.updated.iter().find_map(|&(index, pod)| {
            // A pod that was changed in place has runs from before the change.
            let since =
                revisions::edited_at(self.snapshot).filter(|_| pod.annotations().contains_key(names::BORN_WITH));
            // An init container that needed a second try is past harming the pod.
            let has_finished =
                |it: &ContainerStatus| it.ready && it.state.as_ref().is_some_and(|it| it.terminated.is_some());
            let mut suspects =
                pod::container_statuses(pod).filter(|it| it.restart_count > 0 && !is_quiet(it) && !has_finished(it));
            suspects.find_map(|container| {
                let run = pod::last_exit(container).filter(|run| run.started_at.as_ref().map(|it| it.0) >= since)?;
                (!restarts_anyway(&container.name)).then_some((index, pod, container, run))
            })
        })
    }

    /// A search of each collection on the newest updated pods, each with a waiting pod to compare with.
    pub fn searches(&self, layout: &Layout) -> Vec<Search> {
        let serves = |pod: usize, collection: &str| {
            layout
                .replicas_on(pod)
                .any(|(view, it)| view.shard.collection == collection && it.state == ReplicaHealth::Serving)
        };
        let mut newest: Vec<_> = self.updated.iter().filter(|(index, _)| layout.is_up(*index)).collect();
        newest.sort_by_key(|(_, pod)| std::cmp::Reverse(pod.creation_timestamp()));
        let mut searches = Vec::new();
        for &(index, pod) in newest.into_iter().take(MOST_SEARCHED_PODS) {
            let mut collections: Vec<&String> = layout.searched().map(|view| &view.shard.collection).collect();
            collections.dedup();
            collections.sort_by_cached_key(|collection| !serves(index, collection));
            for collection in collections.into_iter().take(MOST_SEARCHED_COLLECTIONS) {
                let old = self
                    .waiting
                    .iter()
                    .filter(|(old, _)| layout.is_up(*old))
                    .max_by_key(|(old, _)| serves(*old, collection));
                let search = |(_, old): &(usize, &Pod)| Search {
                    collection: collection.clone(),
                    pod: pod.name_any(),
                    old_pod: old.name_any(),
                };
                searches.extend(old.map(search));
            }
        }
        searches
    }
}

fn why_it_ended(
    pod: &Pod,
    container: &ContainerStatus,
    run: &ContainerStateTerminated,
    event: Option<&String>,
) -> String {
    let specs = pod.spec.iter().flat_map(|spec| spec.containers.iter().chain(spec.init_containers.iter().flatten()));
    let liveness = specs.filter(|it| it.name == container.name).find_map(|it| it.liveness_probe.as_ref());
    // Where a probe needs a password, our script has the path as its last argument.
    let path = liveness.and_then(|probe| match &probe.http_get {
        Some(get) => get.path.as_ref(),
        None => probe.exec.as_ref()?.command.as_ref()?.last().filter(|word| word.starts_with("/solr")),
    });
    let is_killed = matches!(run.exit_code, 0 | 137 | 143) && run.reason.as_deref() != Some("OOMKilled");
    let probe = path.filter(|_| is_killed && event.is_none_or(|event| event.contains("iveness")));
    let log = format!(
        "To see why, run `kubectl logs {} -n {} -c {} --previous`.",
        pod.name_any(),
        pod.namespace().unwrap_or_default(),
        container.name
    );
    let why = match event.filter(|_| is_killed) {
        Some(event) => format!("Kubernetes says: {}", sentence(&excerpt(event))),
        None => format!(
            "The reason is: {}. {}",
            pod::exit_reason(run),
            run.message.as_deref().and_then(crash::cause).unwrap_or(&log)
        ),
    };
    why + &probe
        .map(|path| format!(" Its liveness probe asks for {}.", excerpt(path.split('?').next().unwrap_or(path))))
        .unwrap_or_default()
}
