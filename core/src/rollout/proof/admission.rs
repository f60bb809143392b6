//! Whether the API server would create the pod that replaces a running one.

use k8s_openapi::api::core::v1::{Container, Pod};
use serde_json::{Value, json};

use super::view::Admission;
use super::words::Disproof;
use crate::cloud::snapshot::{Snapshot, has_technology};
use crate::cloud::{names, pod};
use crate::diagnosis::finding::Finding;
use crate::render::Renderer;
use crate::rollout::verdicts::Rotation;
use crate::support::json::{items, merged};
use crate::support::quantity::amount;
use crate::support::text::excerpt;

/// The pod to create in a dry run, if a serving pod is at stake. `change` is the template that is on its way.
pub fn pod_to_ask_about(snapshot: &Snapshot, change: Option<&Value>, is_restart_due: bool) -> Option<Value> {
    snapshot.solr_pods().into_values().find(|pod| pod::containers_are_ready(pod))?;
    let wanted = || Rotation::of(snapshot).target.filter(|_| is_restart_due).map(|(_, template)| template);
    Some(pod_of(snapshot, change.or_else(wanted)?))
}

/// The template that the spec gives, unless the StatefulSet has it.
pub fn change(snapshot: &Snapshot) -> Option<Value> {
    Renderer::new(snapshot).changed_template()
}

/// A pod as the StatefulSet would make it, under a name that none has.
pub fn pod_of(snapshot: &Snapshot, template: &Value) -> Value {
    let (names, set) = (snapshot.names(), snapshot.stateful_set().and_then(|set| set.spec.as_ref()));
    let claims = set.into_iter().flat_map(|set| set.volume_claim_templates.iter().flatten());
    let volume = |name: &String| json!({ "name": name, "persistentVolumeClaim": { "claimName": format!("{name}-{}", names.part(0)) } });
    let claims = claims.filter_map(|claim| claim.metadata.name.as_ref()).map(volume);
    let volumes: Vec<Value> = claims.chain(items(&template["spec"]["volumes"]).iter().cloned()).collect();
    let pod = json!({ "apiVersion": "v1", "kind": "Pod", "metadata": template["metadata"], "spec": template["spec"] });
    merged(pod, json!({ "metadata": { "name": names.part("preview") }, "spec": { "volumes": volumes } }))
}

/// What the API server's error, with this HTTP status, means for the restart.
pub fn judge(snapshot: &Snapshot, status: u16, message: &str) -> Admission {
    let says = excerpt(&message.replace(&format!("pods {:?} is forbidden: ", snapshot.names().part("preview")), ""));
    match status {
        403 if message.contains("exceeded quota") => match fits_once_a_pod_is_gone(snapshot, message) {
            Some(true) => Admission::Accepted,
            _ => Admission::Doubtful(says),
        },
        400 | 403 | 422 => Admission::Refused(says),
        _ => Admission::Doubtful(says),
    }
}

/// The message lists each exceeded resource three times: "requested: cpu=1,pods=1, used: cpu=3,pods=3, limited: ...".
fn fits_once_a_pod_is_gone(snapshot: &Snapshot, message: &str) -> Option<bool> {
    let list = |title: &str| -> Option<Vec<(&str, f64)>> {
        let entries = message.split_once(title)?.1.split(' ').next()?.split(',').filter(|entry| !entry.is_empty());
        entries.map(|entry| entry.split_once('=').and_then(|(name, size)| Some((name, amount(size)?)))).collect()
    };
    let (requested, used, limited) = (list("requested: ")?, list("used: ")?, list("limited: ")?);
    let fits = |&(resource, wanted): &(&str, f64)| {
        let of = |list: &[(&str, f64)]| list.iter().find(|(name, _)| *name == resource).map(|(_, size)| *size);
        let old = snapshot.solr_pods().into_values().map(|pod| share_of_quota(pod, resource)).reduce(f64::min)?;
        let trials =
            snapshot.objects.pods.iter().filter(|pod| has_technology(*pod, names::TRIAL) && !pod::is_terminated(pod));
        let freed = old + trials.map(|pod| share_of_quota(pod, resource)).sum::<f64>();
        Some(of(&used).unwrap_or(0.0) - freed + wanted <= of(&limited)? + 1e-6)
    };
    requested.iter().try_fold(true, |all, resource| Some(all && fits(resource)?))
}

fn share_of_quota(pod: &Pod, resource: &str) -> f64 {
    let Some(spec) = pod.spec.as_ref().filter(|_| !["pods", "count/pods"].contains(&resource)) else { return 1.0 };
    let of = |container: &Container| {
        let resources = container.resources.as_ref();
        let size = resources.and_then(|it| match resource.strip_prefix("limits.") {
            Some(name) => it.limits.as_ref()?.get(name),
            None => it.requests.as_ref()?.get(resource.trim_start_matches("requests.")),
        });
        size.and_then(|size| amount(&size.0)).unwrap_or(0.0)
    };
    let (sidecars, before): (Vec<_>, Vec<_>) =
        spec.init_containers.iter().flatten().partition(|it| it.restart_policy.is_some());
    before.into_iter().map(of).fold(spec.containers.iter().chain(sidecars).map(of).sum(), f64::max)
}

pub(super) fn refusal(snapshot: &Snapshot) -> Option<Finding> {
    let cause = match snapshot.inputs.proof.admission.as_ref()? {
        Admission::Accepted => return None,
        Admission::Refused(says) => Disproof::PodRefused { says, may_pass: false },
        Admission::Doubtful(says) => Disproof::PodRefused { says, may_pass: true },
    };
    Some(cause.stall(&snapshot.names()))
}
