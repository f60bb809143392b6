//! What the pods, their Events and their claims say.

use jiff::Timestamp;
use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{ContainerStateTerminated, Event, PersistentVolumeClaim, Pod};
use kube::ResourceExt;
use solrcloud_core::cloud::pod::{self, Identity};
use solrcloud_core::cloud::pod_start::STEP_SECONDS;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::cloud::{names, pod_stop};
use solrcloud_core::diagnosis::finding::{Finding, Subject};
use solrcloud_core::diagnosis::shards::undeleted_pod;
use solrcloud_core::finding;
use solrcloud_core::solr_state::solr_view::CoreFault;
use solrcloud_core::support::text::{excerpt, sentence};

use super::RECENT_SECONDS;
use crate::cluster::{Controller, NO_CONTROLLER};

/// Until then a failing startup probe is normal.
const START_SECONDS: i64 = 60;

/// The last run of the pod's Solr and how many seconds ago it ended, if that is recent.
pub fn recent_exit(pod: &Pod, now: Timestamp) -> Option<(&ContainerStateTerminated, i64)> {
    let run = pod::restarts(pod).1.filter(|_| !pod::is_terminating(pod))?;
    Some((run, now.duration_since(run.finished_at.as_ref()?.0).as_secs())).filter(|(_, ago)| *ago <= RECENT_SECONDS)
}

/// A sidecar that exits again and again. Between two exits its pod can look ready.
pub fn restarting_sidecar(snapshot: &Snapshot) -> Option<Finding> {
    snapshot.solr_pods().into_values().filter(|pod| pod::fault(pod, snapshot.now).is_none()).find_map(|pod| {
        let containers = pod.status.as_ref()?.container_statuses.iter().flatten();
        containers.filter(|it| it.name != names::SOLR_CONTAINER && it.restart_count > 1).find_map(|it| {
            let run = it.last_state.as_ref()?.terminated.as_ref()?;
            let (sidecar, pod, times) = (&it.name, pod.name_any(), it.restart_count);
            (snapshot.now.duration_since(run.finished_at.as_ref()?.0).as_secs() <= RECENT_SECONDS).then(|| {
                let log = format!("kubectl logs {pod} -n {} -c {sidecar} --previous", snapshot.names().namespace);
                let found = finding!(
                    SidecarRestarts,
                    "The container {sidecar} in {pod} has exited {times} times, last with code {}.",
                    run.exit_code
                );
                found.warning().about(Subject::Pod, pod).run(log)
            })
        })
    })
}

/// The first pod that a StatefulSet of the cloud asks for, and that the cloud lacks.
pub fn missing_pod(snapshot: &Snapshot) -> Option<(&StatefulSet, String)> {
    snapshot.objects.stateful_sets.iter().find_map(|set| {
        let mut wanted = (0..set.spec.as_ref()?.replicas?).map(|ordinal| format!("{}-{ordinal}", set.name_any()));
        let is_there = |name: &String| {
            snapshot.objects.pods.iter().any(|pod| pod.name_any() == *name && wrong_labels(set, pod).is_empty())
        };
        Some((set, wanted.find(|name| !is_there(name))?))
    })
}

fn wrong_labels(set: &StatefulSet, pod: &Pod) -> Vec<String> {
    let wanted = set.spec.iter().flat_map(|spec| spec.selector.match_labels.iter().flatten());
    wanted
        .filter(|(key, value)| pod.labels().get(*key) != Some(value))
        .map(|(key, value)| format!("{key}={value}"))
        .collect()
}

/// Explains a pod that has the name of a missing one.
pub fn disowned_pod(set: &StatefulSet, pod: &Pod) -> Option<Finding> {
    let (labels, name) = (wrong_labels(set, pod).join(" "), pod.name_any());
    (!labels.is_empty()).then(|| {
        let effect = "So no Service leads to it, and no new pod can take its name.";
        let label = format!("kubectl label pod {name} -n {} --overwrite {labels}", pod.namespace().unwrap_or_default());
        finding!(PodRelabelled, "The pod {name} exists, but lacks the label {labels}. {effect}")
            .about(Subject::Pod, name)
            .run(label)
    })
}

/// A ZooKeeper pod that was deleted and does not go away.
pub fn undeleted_member(snapshot: &Snapshot) -> Option<Finding> {
    snapshot
        .zookeeper_pods()
        .find_map(|pod| Some(undeleted_pod(&pod.name_any(), &pod_stop::obstacle(pod, snapshot.now)?)))
}

/// A Solr that has just run out of memory. It may be running again.
pub fn out_of_memory(snapshot: &Snapshot) -> Option<Finding> {
    snapshot.solr_pods().into_values().find_map(|pod| {
        let (run, ago) = recent_exit(pod, snapshot.now)?;
        let limit = limit(pod, "memory").map(|limit| format!(" of {limit}")).unwrap_or_default();
        let (what, cure) = match (run.reason.as_deref(), run.exit_code) {
            (Some("OOMKilled"), _) => {
                (format!("passed its memory limit{limit}"), "Raise the limit, or lower the Java heap.")
            }
            (_, 134) => ("ran out of Java heap".into(), "Look for an expensive request, or raise spec.solrJavaMem."),
            _ => return None,
        };
        let found = finding!(
            OutOfMemory,
            "Solr on {} {what} {} s ago, and crashed. {cure}{}",
            pod.name_any(),
            ago.max(0),
            limit_range(pod)
        );
        Some(found.about(Subject::Pod, pod.name_any()))
    })
}

/// A pod whose cores are absent, on a claim that is newer than the StatefulSet and came with the pod.
pub fn new_claim(claims: &[PersistentVolumeClaim], snapshot: &Snapshot) -> Option<Finding> {
    let set_created = snapshot.stateful_set()?.creation_timestamp()?.0;
    snapshot.solr_pods().into_values().find_map(|pod| {
        snapshot.solr.core_faults.get(&pod.name_any())?.values().find(|fault| **fault == CoreFault::Absent)?;
        let claim = claims.iter().find(|claim| claim.name_any().ends_with(&format!("-{}", pod.name_any())))?;
        let (created, pod_created) = (claim.creation_timestamp()?.0, pod.creation_timestamp()?.0);
        let is_new =
            created.duration_since(set_created).as_secs() > 10 && pod_created.duration_since(created).as_secs() < 10;
        let name = claim.name_any();
        let meaning = "If it replaces another, the replicas' files went with that one.";
        is_new.then(|| finding!(ClaimReplaced, "The claim {name} is as new as its pod. {meaning}").warning())
    })
}

/// The Warning of Kubernetes that best explains a pod that is not ready or has just restarted, in a sentence.
pub fn latest_warning(events: &[Event], snapshot: &Snapshot) -> Option<Finding> {
    let seconds_since = |time: Timestamp| snapshot.now.duration_since(time).as_secs();
    let told = events.iter().filter(|event| event.reason.as_deref() != Some("BackOff")).filter_map(|event| {
        let pod = snapshot.objects.pods.iter().find(|pod| is_about(event, pod))?;
        let (message, time) = (event.message.as_deref()?, last_seen(event)?);
        let is_unready = !pod::containers_are_ready(pod) && !pod::is_terminating(pod);
        // Kubernetes waits up to five minutes before it starts a container again.
        let last_run = pod::restarts(pod).1.filter(|_| is_unready || recent_exit(pod, snapshot.now).is_some());
        let last_run = last_run.filter(|run| run.started_at.as_ref().is_none_or(|started| started.0 <= time));
        let was_stopped = last_run.is_some_and(|run| matches!(run.exit_code, 137 | 143));
        let is_verdict = message.starts_with("Liveness probe failed") || is_failed_hook(event);
        let is_kill = is_eviction(event) || (was_stopped && is_verdict);
        let began = running_since(pod).or(pod.creation_timestamp().map(|time| time.0))?;
        let patience = if message.contains(" probe ") { START_SECONDS } else { STEP_SECONDS };
        let is_answer = is_refusal(message) || is_wrong_path(message);
        let is_settled = seconds_since(began) > patience || pod::why_unready(pod).is_some() || is_answer;
        // Only a probe is expected to fail in one run and pass in the next.
        let is_of_this_run = time >= began || (last_run.is_some() && is_of_container(event));
        // The kubelet retries a mount only every two minutes.
        let is_recent = seconds_since(time) <= 2 * RECENT_SECONDS || (is_unready && is_verdict && was_stopped);
        // The scheduler says only that a claim is unbound. The kubelet follows a failed pull with a bare "Error: ".
        let rank = (is_kill, is_of_claim(event), !message.starts_with("Error: "), time);
        (is_recent && (is_kill || (is_unready && is_settled && is_of_this_run))).then_some((rank, event, pod, message))
    });
    let ((is_kill, ..), event, pod, message) = told.max_by_key(|(rank, ..)| *rank)?;
    let said = sentence(&excerpt(message));
    let (name, found) = (pod.name_any(), |message| finding!(KubernetesWarning, "Kubernetes {message}").warning());
    if is_of_claim(event) {
        let claim = event.involved_object.name.as_deref()?;
        return Some(found(format!("says of the claim {claim}: {said} Check the storage class in spec.dataStorage.")));
    }
    if is_eviction(event) {
        return Some(found(format!("has evicted {name}: {said}")).about(Subject::Pod, name));
    }
    // The pod's own status has these words, and its fault quotes them.
    let mut waiting =
        pod::container_statuses(pod).filter_map(|it| it.state.as_ref()?.waiting.as_ref()?.message.as_deref());
    let is_unscheduled = event.reason.as_deref() == Some("FailedScheduling");
    if pod::fault(pod, snapshot.now).is_some()
        && (is_unscheduled || waiting.any(|it| message.strip_prefix("Error: ") == Some(it)))
    {
        return None;
    }
    let starved = low_cpu_limit(pod).filter(|_| message.contains(" probe failed")).unwrap_or_default();
    let node = Identity::of(pod).map(|identity| identity.node()).unwrap_or_default();
    let has_joined = snapshot.solr.cluster.as_ref().is_ok_and(|state| state.live_nodes.contains(&node));
    let meaning = match () {
        () if is_failed_hook(event) => {
            " So Kubernetes stops Solr. Correct podOptions.lifecycle.postStart. The kubelet's log has the hook's output."
        }
        () if is_kill => {
            " So Kubernetes has stopped Solr and started it again. Check the livenessProbe, and Solr's load."
        }
        () if is_refusal(message) => " Solr runs, but does not let the probe in. Check its IP lists and security.json.",
        () if is_wrong_path(message) && snapshot.solr.failed_to_start.contains(&pod.name_any()) => "",
        () if is_wrong_path(message) => " Solr answers, but has no such path. Correct the path of that probe.",
        () if listens_on_loopback(pod, message, snapshot) => {
            " Solr does answer inside its pod, so it seems to listen only on 127.0.0.1. Remove SOLR_JETTY_HOST, or \
             SOLR_HOST_BIND on Solr 10, from your variables."
        }
        () if has_joined && message.starts_with("Startup probe") && !message.contains("deadline exceeded") => {
            " Solr has joined the cluster, so check that the probe has the address, port and path that Solr listens on."
        }
        () => "",
    };
    let mut restarts = snapshot.status().rollout.iter().flat_map(|rollout| &rollout.restarts);
    let undo = restarts.any(|restart| restart.pod == name).then(|| snapshot.names().command("rollout undo"));
    let change = if undo.is_some() { " The change that is rolling out may be the cause." } else { "" };
    Some(found(format!("says of {name}: {said}{meaning}{starved}{change}")).about(Subject::Pod, name).run(undo))
}

pub fn no_controller(controller: Controller, snapshot: &Snapshot) -> Option<Finding> {
    let is_orphan = controller == Controller::Absent && !snapshot.is_run_by_apache();
    is_orphan.then(|| finding!(NoController, "{NO_CONTROLLER} The conditions may be old.").warning())
}

/// The controller's word that it cannot store the status. It repeats that for as long as it lasts.
pub fn refused_status(events: &[Event], now: Timestamp) -> Option<Finding> {
    let latest = events.iter().filter(|it| last_seen(it).is_some_and(|time| now.duration_since(time).as_secs() < 25));
    let note = latest.max_by_key(|event| last_seen(event))?.message.as_deref()?;
    Some(Finding { is_stall: true, ..finding!(ObjectRefused, "{}", excerpt(note)) })
}

/// The kubelet calls the pod's address, and the plugin's port-forward calls its loopback.
fn listens_on_loopback(pod: &Pod, probe_error: &str, snapshot: &Snapshot) -> bool {
    let is_refused = |it: pod::Endpoint| probe_error.contains(&format!(":{}: connect: connection refused", it.port));
    pod::endpoint(pod).is_some_and(is_refused)
        && snapshot.solr.health.get(&pod.name_any()).is_some_and(|it| it.is_live())
}

fn is_about(event: &Event, pod: &Pod) -> bool {
    let (object, volumes) = (&event.involved_object, pod.spec.iter().flat_map(|spec| spec.volumes.iter().flatten()));
    let mut claims = volumes.filter_map(|volume| Some(&volume.persistent_volume_claim.as_ref()?.claim_name));
    match () {
        () if is_of_claim(event) => {
            !pod::holds(pod, "PodScheduled") && claims.any(|claim| Some(claim) == object.name.as_ref())
        }
        // An evicted pod is replaced at once by another of the same name.
        () if is_eviction(event) => object.name == pod.metadata.name,
        () => object.uid == pod.metadata.uid,
    }
}

fn is_of_claim(event: &Event) -> bool {
    event.involved_object.kind.as_deref() == Some("PersistentVolumeClaim")
}

fn is_of_container(event: &Event) -> bool {
    event.involved_object.field_path.is_some() && !matches!(event.reason.as_deref(), Some("Unhealthy" | "ProbeWarning"))
}

fn is_failed_hook(event: &Event) -> bool {
    event.reason.as_deref() == Some("FailedPostStartHook")
}

fn is_eviction(event: &Event) -> bool {
    event.reason.as_deref() == Some("Evicted")
}

/// A sentence about a CPU limit under which Solr needs minutes to start.
fn low_cpu_limit(pod: &Pod) -> Option<String> {
    let limit = limit(pod, "cpu")?;
    // The API server stores a part of a core in thousandths.
    let is_low = limit.strip_suffix('m')?.parse::<u32>().ok()? <= 250;
    is_low.then(|| {
        format!(
            " Solr's CPU limit is only {limit}, so it starts and answers very slowly. Raise the limit.{}",
            limit_range(pod)
        )
    })
}

fn limit<'a>(pod: &'a Pod, resource: &str) -> Option<&'a str> {
    Some(&pod::solr_container(pod.spec.as_ref()?)?.resources.as_ref()?.limits.as_ref()?.get(resource)?.0)
}

/// A sentence about limits that the spec does not have.
fn limit_range(pod: &Pod) -> &'static str {
    match pod.annotations().get("kubernetes.io/limit-ranger").is_some_and(|set| set.contains("limit for container")) {
        true => " A LimitRange in the namespace has set the pod's limits. Set your own in podOptions.resources.",
        false => "",
    }
}

fn last_seen(event: &Event) -> Option<Timestamp> {
    let series = event.series.as_ref().and_then(|series| series.last_observed_time.as_ref());
    event.last_timestamp.as_ref().map(|it| it.0).max(series.or(event.event_time.as_ref()).map(|it| it.0))
}

/// When Solr's container began its present run, or ended its last.
fn running_since(pod: &Pod) -> Option<Timestamp> {
    let state = pod::container_status(pod, names::SOLR_CONTAINER)?.state.as_ref()?;
    let started = state.running.as_ref().and_then(|run| run.started_at.as_ref());
    Some(started.or_else(|| pod::restarts(pod).1?.finished_at.as_ref())?.0)
}

fn is_refusal(message: &str) -> bool {
    message.contains("statuscode: 401") || message.contains("statuscode: 403")
}

/// A liveness probe is told only once it has stopped Solr.
fn is_wrong_path(message: &str) -> bool {
    message.contains("statuscode: 404") && !message.starts_with("Liveness")
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use solrcloud_core::solr_state::solr_view::Health;
    use solrcloud_core::testing::{now, running};

    use super::*;

    fn warning(message: &str) -> [Event; 1] {
        let event =
            json!({ "metadata": {}, "involvedObject": { "uid": "pod-1" }, "lastTimestamp": now(), "message": message });
        [serde_json::from_value(event).unwrap()]
    }

    /// Pod 1 has a Solr that ended with this code 5 s ago, and runs again.
    fn after_exit(code: i32) -> Snapshot {
        let (mut snapshot, then) = (running(json!({}), &["0* 1"]), "2027-01-01T11:59:55Z");
        let solr = json!({
            "name": names::SOLR_CONTAINER, "ready": false, "restartCount": 1, "image": "", "imageID": "",
            "state": { "running": { "startedAt": then } }, "lastState": { "terminated": { "exitCode": code, "finishedAt": then } },
        });
        snapshot.objects.pods[1].status = serde_json::from_value(json!({ "containerStatuses": [solr] })).unwrap();
        snapshot
    }

    #[test]
    fn a_warning_is_told_only_while_its_pod_is_not_ready() {
        let (mut snapshot, events) = (running(json!({}), &["0* 1"]), warning("configmap not found"));
        assert_eq!(latest_warning(&events, &snapshot), None);
        snapshot.objects.pods[1].status = None;
        assert_eq!(
            latest_warning(&events, &snapshot).unwrap().message,
            "Kubernetes says of books-solrcloud-1: configmap not found."
        );
        snapshot.objects.pods[1].metadata.uid = Some("its successor".into());
        assert_eq!(latest_warning(&events, &snapshot), None);
    }

    #[test]
    fn a_claim_says_more_than_the_scheduler_and_an_eviction_outlives_its_pod() {
        let mut snapshot = running(json!({}), &["0* 1"]);
        let about = |kind: &str, name: &str, reason: &str, message: &str| -> Event {
            let object = serde_json::from_value(json!({ "kind": kind, "name": name, "uid": "another" })).unwrap();
            Event { involved_object: object, reason: Some(reason.into()), ..warning(message)[0].clone() }
        };
        let evicted = about("Pod", "books-solrcloud-1", "Evicted", "Usage of EmptyDir exceeds the limit");
        assert!(
            latest_warning(&[evicted], &snapshot).unwrap().to_string().contains("has evicted books-solrcloud-1: Usage")
        );

        let pod = &mut snapshot.objects.pods[1];
        let volumes = json!([{ "name": "data", "persistentVolumeClaim": { "claimName": "data-1" } }]);
        (pod.status, pod.spec.as_mut().unwrap().volumes) = (None, serde_json::from_value(volumes).unwrap());
        let claim = |name| about("PersistentVolumeClaim", name, "ProvisioningFailed", "storageclass gp3 not found");
        let told =
            |name| latest_warning(&[claim(name), warning("unbound claims")[0].clone()], &snapshot).unwrap().message;
        assert!(told("data-1").contains("the claim data-1: storageclass gp3 not found"));
        assert!(told("of-another-pod").contains("unbound claims"));
    }

    #[test]
    fn a_solr_that_answers_us_and_refuses_the_kubelet_listens_on_loopback() {
        let told = |port: u16, health: Health| {
            let mut snapshot = running(json!({}), &["0* 1"]);
            let status = snapshot.objects.pods[1].status.as_mut().unwrap();
            let started = json!({ "running": { "startedAt": "2027-01-01T11:58:00Z" } });
            let solr = &mut status.container_statuses.as_mut().unwrap()[0];
            (solr.ready, solr.state, status.conditions) = (false, serde_json::from_value(started).unwrap(), None);
            snapshot.solr.health.insert("books-solrcloud-1".into(), health);
            let refused = format!("Startup probe failed: dial tcp 10.0.0.1:{port}: connect: connection refused");
            latest_warning(&warning(&refused), &snapshot).unwrap().to_string().contains("only on 127.0.0.1")
        };
        assert_eq!(
            [told(8983, Health::Settled), told(8080, Health::Settled), told(8983, Health::NotLive)],
            [true, false, false]
        );
    }

    #[test]
    fn a_probe_that_fails_under_a_low_cpu_limit_names_the_limit() {
        let told = |cpu: &str| {
            let mut snapshot = after_exit(143);
            let solr = &mut snapshot.objects.pods[1].spec.as_mut().unwrap().containers[0];
            solr.resources = serde_json::from_value(json!({ "limits": { "cpu": cpu } })).unwrap();
            latest_warning(&warning("Liveness probe failed: timeout"), &snapshot).unwrap().message
        };
        assert!(told("50m").contains("CPU limit is only 50m"));
        assert!(!told("1500m").contains("CPU limit") && !told("2").contains("CPU limit"));
    }

    #[test]
    fn a_restart_is_blamed_on_the_liveness_probe_or_the_heap_and_never_on_the_next_start() {
        let liveness = warning("Liveness probe failed: HTTP probe failed with statuscode: 404");
        assert!(
            latest_warning(&liveness, &after_exit(143)).unwrap().to_string().contains("Kubernetes has stopped Solr")
        );
        assert_eq!((latest_warning(&liveness, &after_exit(134)), out_of_memory(&after_exit(143))), (None, None));
        assert!(out_of_memory(&after_exit(134)).unwrap().to_string().contains("ran out of Java heap 5 s ago"));
        assert_eq!(latest_warning(&warning("Startup probe failed: timeout"), &after_exit(134)), None);
    }

    #[test]
    fn a_pod_that_has_lost_a_label_is_named_with_the_label() {
        let mut snapshot = running(json!({}), &["0* 1"]);
        snapshot.objects.stateful_sets.retain(|set| set.name_any() == "books-solrcloud");
        assert!(missing_pod(&snapshot).is_none());
        let mut pod = snapshot.objects.pods.remove(1);
        let (set, name) = missing_pod(&snapshot).unwrap();
        assert_eq!((name, disowned_pod(set, &pod)), (pod.name_any(), None));
        pod.labels_mut().insert(names::CLOUD_LABEL.into(), "debug".into());
        assert!(disowned_pod(set, &pod).unwrap().to_string().ends_with("--overwrite solr-cloud=books`."));
    }

    #[test]
    fn a_hook_that_has_stopped_solr_is_named_during_its_next_run() {
        let mut hook = warning("PostStartHook failed");
        hook[0].reason = Some("FailedPostStartHook".into());
        hook[0].last_timestamp = serde_json::from_value(json!("2027-01-01T11:59:40Z")).unwrap();
        assert!(
            latest_warning(&hook, &after_exit(143))
                .unwrap()
                .to_string()
                .contains("Correct podOptions.lifecycle.postStart")
        );
    }

    #[test]
    fn a_memory_limit_from_a_limit_range_is_named_with_its_source() {
        let mut snapshot = after_exit(137);
        let pod = &mut snapshot.objects.pods[1];
        let solr = &mut pod.status.as_mut().unwrap().container_statuses.as_mut().unwrap()[0];
        solr.last_state.as_mut().unwrap().terminated.as_mut().unwrap().reason = Some("OOMKilled".into());
        pod.spec.as_mut().unwrap().containers[0].resources =
            serde_json::from_value(json!({ "limits": { "memory": "128Mi" } })).unwrap();
        assert!(!out_of_memory(&snapshot).unwrap().to_string().contains("LimitRange"));
        let source = "LimitRanger plugin set: memory limit for container solrcloud-node";
        snapshot.objects.pods[1].annotations_mut().insert("kubernetes.io/limit-ranger".into(), source.into());
        let told = out_of_memory(&snapshot).unwrap().message;
        assert!(told.contains("memory limit of 128Mi") && told.contains("A LimitRange"), "{told}");
    }

    #[test]
    fn a_probe_with_a_wrong_path_is_told_while_solr_could_still_be_starting() {
        let told = |code: u16| {
            let failure = warning(&format!("Readiness probe failed: HTTP probe failed with statuscode: {code}"));
            latest_warning(&failure, &after_exit(0))
        };
        assert!(
            told(404)
                .unwrap()
                .to_string()
                .ends_with("Solr answers, but has no such path. Correct the path of that probe.")
        );
        assert_eq!(told(503), None);
    }

    #[test]
    fn a_sidecar_that_keeps_exiting_is_named_while_its_pod_is_ready() {
        let told = |ended: &str| {
            let mut snapshot = running(json!({}), &["0* 1"]);
            let last = json!({ "terminated": { "exitCode": 1, "finishedAt": ended } });
            let sidecar = json!({ "name": "shipper", "ready": true, "restartCount": 3, "image": "", "imageID": "", "lastState": last });
            let containers = snapshot.objects.pods[1].status.as_mut().unwrap().container_statuses.as_mut().unwrap();
            containers.push(serde_json::from_value(sidecar).unwrap());
            restarting_sidecar(&snapshot)
        };
        assert!(
            told("2027-01-01T11:59:30Z")
                .unwrap()
                .to_string()
                .contains("shipper in books-solrcloud-1 has exited 3 times")
        );
        assert_eq!(told("2027-01-01T11:00:00Z"), None);
    }
}
