//! Waits until the controller that was just applied is at work, or says why it will not be.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use jiff::Timestamp;
use k8s_openapi::api::apps::v1::{Deployment, ReplicaSet};
use k8s_openapi::api::core::v1::Pod;
use kube::api::{DeleteParams, ListParams};
use kube::{Api, ResourceExt};
use solrcloud_core::cloud::snapshot::owner;
use solrcloud_core::cloud::{names, pod};
use solrcloud_core::support::text::{excerpt, sentence};

use super::manifests::NAME;
use crate::change::wait::Progress;
use crate::cluster::Session;
use crate::exit::Unfinished;
use crate::flags::Timeout;

const REVISION: &str = "deployment.kubernetes.io/revision";
/// The kubelet tries a failed pull again after 10 s.
const SECOND_TRY: Duration = Duration::from_secs(15);
/// A pod shows its last error for as long as the next pull takes.
const SLOW_PULL: Duration = Duration::from_secs(60);
const NETWORK_ADVICE: &str = "Check the name, and that the nodes can reach and trust its registry.";

struct Seen {
    deployment: Deployment,
    /// Those of the newest template.
    pods: Vec<Pod>,
    leader: Option<String>,
}

#[derive(Debug, PartialEq)]
enum Verdict {
    Leads,
    Waiting(String),
    Stuck(String),
}

async fn read(session: &Session, namespace: &str) -> Result<Seen> {
    let (client, labelled) =
        (|| session.client.clone(), ListParams::default().labels(&format!("app.kubernetes.io/name={NAME}")));
    let deployment = session.call(Api::<Deployment>::namespaced(client(), namespace).get(NAME)).await?;
    let sets = session.call(Api::<ReplicaSet>::namespaced(client(), namespace).list(&labelled)).await?;
    let mut pods = session.call(Api::<Pod>::namespaced(client(), namespace).list(&labelled)).await?.items;
    let newest = sets.iter().find(|set| {
        owner(*set) == deployment.metadata.uid.as_ref()
            && set.annotations().get(REVISION) == deployment.annotations().get(REVISION)
    });
    pods.retain(|it| newest.is_some_and(|set| owner(it) == set.metadata.uid.as_ref()) && !pod::is_terminating(it));
    let leases = session.call(session.leases(names::LEASE)).await?;
    Ok(Seen { deployment, pods, leader: leases.into_iter().find_map(|lease| lease.spec?.holder_identity) })
}

/// The kubelet's words, if it cannot pull the pod's image.
fn failed_pull(pod: &Pod) -> Option<&str> {
    let waiting = pod::container_statuses(pod).find_map(|status| status.state.as_ref()?.waiting.as_ref())?;
    waiting.reason.as_ref()?.contains("Image").then(|| waiting.message.as_deref().unwrap_or_default())
}

fn advice(kubelet_says: &str, namespace: &str) -> String {
    let says = |words: &[&str]| words.iter().any(|word| kubelet_says.to_lowercase().contains(word));
    if says(&["authoriz", "denied", "credentials", "forbidden"]) {
        format!(
            "The registry wants a login, or has no such image. Create a Secret with `kubectl create secret docker-registry \
             NAME -n {namespace}`, and install again with `--pull-secret NAME`."
        )
    } else if says(&["not found", "manifest unknown", "no match for platform"]) {
        "The registry does not have it for this node. Check the name, or push it with `make image IMAGE=...`.".into()
    } else {
        NETWORK_ADVICE.into()
    }
}

fn judge(seen: &Seen, namespace: &str, now: Timestamp) -> Verdict {
    let status = seen.deployment.status.clone().unwrap_or_default();
    if status.observed_generation < seen.deployment.metadata.generation {
        return Verdict::Waiting("Waiting for Kubernetes to see the Deployment.".into());
    }
    let wanted = seen.deployment.spec.as_ref().and_then(|spec| spec.replicas).unwrap_or(1);
    let ready = seen.pods.iter().filter(|it| pod::is_ready(it)).count();
    if i32::try_from(ready).is_ok_and(|ready| ready >= wanted) && status.replicas == status.updated_replicas {
        return match seen.pods.iter().any(|it| it.metadata.name == seen.leader) {
            true => Verdict::Leads,
            false => Verdict::Waiting("Waiting for a new pod to take the lead.".into()),
        };
    }
    let of_pods = seen.pods.iter().find_map(|it| {
        let fault = format!("Pod {}: {}", it.name_any(), pod::fault(it, now)?);
        let Some(words) = failed_pull(it) else { return Some(fault) };
        // The cause comes last, after the image's name has been repeated several times.
        let cause = words.rsplit("\": ").next().unwrap_or(words);
        Some(format!("{fault}\nThe node says: {}\n{}", sentence(&excerpt(cause)), advice(cause, namespace)))
    });
    let mut conditions = status.conditions.iter().flatten();
    // A missed deadline may be from an earlier try. Pods that exist speak for themselves.
    let failure = conditions.find(|it| match (&*it.type_, &*it.status) {
        ("ReplicaFailure", "True") => true,
        ("Progressing", "False") => seen.pods.is_empty(),
        _ => false,
    });
    let of_deployment = failure.map(|it| sentence(&excerpt(it.message.as_deref().unwrap_or_default())));
    let waiting = || Verdict::Waiting(format!("Waiting for the controller: {ready} of {wanted} pods are ready."));
    of_pods.or(of_deployment).map_or_else(waiting, Verdict::Stuck)
}

/// A pod that has failed to pull for a while tries only every five minutes. A new one tries at once.
pub async fn retry_failed_pulls(session: &Session, namespace: &str) -> Result<()> {
    let pods = Api::<Pod>::namespaced(session.client.clone(), namespace);
    for stuck in read(session, namespace).await?.pods.iter().filter(|it| failed_pull(it).is_some()) {
        // If this fails, the wait explains the pod.
        drop(session.attempt(pods.delete(&stuck.name_any(), &DeleteParams::default())).await);
    }
    Ok(())
}

pub async fn wait(session: &Session, namespace: &str, timeout: Timeout) -> Result<()> {
    let mut stuck: Option<(Instant, String)> = None;
    let report = async |seen: Seen, progress: &mut Progress| {
        let why = match judge(&seen, namespace, Timestamp::now()) {
            Verdict::Leads => return Ok(Some(())),
            Verdict::Waiting(message) => {
                stuck = None;
                return progress.show(&message, None, None).map(|()| None);
            }
            Verdict::Stuck(why) => why,
        };
        let (since, fullest) = stuck.get_or_insert_with(|| (Instant::now(), String::new()));
        // Between two tries, the kubelet may say only that it waits.
        if why.len() > fullest.len() {
            *fullest = why;
        }
        if since.elapsed() < if fullest.ends_with(NETWORK_ADVICE) { SLOW_PULL } else { SECOND_TRY } {
            return progress.show(fullest.lines().next().unwrap_or_default(), None, None).map(|()| None);
        }
        let is_old_one_leading = seen.leader.is_some() && !seen.pods.iter().any(|it| it.metadata.name == seen.leader);
        let meanwhile = if is_old_one_leading { "\nThe earlier controller goes on working." } else { "" };
        bail!(Unfinished::Stalled(format!("the controller is applied, but it does not start.\n{fullest}{meanwhile}")))
    };
    Progress::new(false).follow(timeout, async || read(session, namespace).await, report).await
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use solrcloud_core::support::json::merged;

    use super::*;

    fn verdict(status: Value, pod_status: Value, leader: &str) -> Verdict {
        let status = merged(json!({ "observedGeneration": 2, "replicas": 1, "updatedReplicas": 1 }), status);
        let spec = json!({ "replicas": 1, "selector": {}, "template": {} });
        let deployment = json!({ "metadata": { "generation": 2 }, "spec": spec, "status": status });
        let seen = Seen {
            deployment: serde_json::from_value(deployment).unwrap(),
            pods: vec![serde_json::from_value(json!({ "metadata": { "name": "new" }, "status": pod_status })).unwrap()],
            leader: Some(leader.into()),
        };
        judge(&seen, "ops", Timestamp::UNIX_EPOCH)
    }

    #[test]
    fn it_is_done_only_when_every_pod_is_new_and_ready_and_one_of_them_leads() {
        let ready = || json!({ "conditions": [{ "type": "Ready", "status": "True" }] });
        assert_eq!(verdict(json!({}), ready(), "new"), Verdict::Leads);
        for unfinished in [
            verdict(json!({}), ready(), "old"),
            verdict(json!({}), json!({}), "new"),
            verdict(json!({ "observedGeneration": 1 }), ready(), "new"),
            verdict(json!({ "replicas": 2 }), ready(), "new"),
            verdict(json!({ "conditions": [{ "type": "Progressing", "status": "False" }] }), json!({}), "old"),
        ] {
            assert!(matches!(unfinished, Verdict::Waiting(_)), "{unfinished:?}");
        }
    }

    #[test]
    fn a_failed_pull_gets_the_advice_for_its_cause() {
        for (cause, advice) in [
            ("pull access denied, repository does not exist or may require authorization", "--pull-secret"),
            ("example.com/solr:1: not found", "make image"),
            ("dial tcp: lookup example.com: no such host", "can reach"),
        ] {
            let message = format!("failed to pull \"example.com/denied:1\": {cause}");
            let state = json!({ "waiting": { "reason": "ErrImagePull", "message": message } });
            let found = verdict(json!({}), json!({ "containerStatuses": [{ "state": state }] }), "old");
            assert!(matches!(&found, Verdict::Stuck(why) if why.contains(cause) && why.contains(advice)), "{found:?}");
        }
    }

    #[test]
    fn pods_that_the_api_server_refuses_are_explained() {
        let failure = json!([{ "type": "ReplicaFailure", "status": "True", "message": "exceeded quota: pods" }]);
        let found = verdict(json!({ "conditions": failure }), json!({}), "old");
        assert!(matches!(&found, Verdict::Stuck(why) if why.contains("quota: pods")), "{found:?}");
    }
}
