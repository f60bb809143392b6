//! Claims: growing them, and letting them go only when that is asked for and safe.

use std::cmp::Ordering;

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PersistentVolumeClaimSpec, Pod};
use kube::{Resource, ResourceExt};
use serde_json::{Value, json};
use solrcloud_crd::{ReclaimPolicy, SolrCloudSpec, given};

use crate::action::{Action, Kind, Part};
use crate::layout::Layout;
use crate::names::{self, apache};
use crate::operate::Stall;
use crate::rotation::compare_quantities;
use crate::snapshot::{Snapshot, has_technology};
use crate::zookeeper;

/// Online expansion gets its chance first.
const RESIZE_PATIENCE_SECONDS: i64 = 180;

/// Whether one of the pod's volumes can only finish growing when it is mounted anew.
pub fn awaits_restart(snapshot: &Snapshot, pod: &Pod) -> bool {
    let volumes = || pod.spec.iter().flat_map(|spec| spec.volumes.iter().flatten());
    let is_mounted = |claim: &&PersistentVolumeClaim| {
        volumes()
            .filter_map(|volume| volume.persistent_volume_claim.as_ref())
            .any(|v| claim.metadata.name.as_ref() == Some(&v.claim_name))
    };
    let conditions =
        snapshot.objects.claims.iter().filter(is_mounted).flat_map(|claim| claim.status.as_ref()?.conditions.as_ref());
    conditions
        .flatten()
        .filter(|condition| condition.type_ == "FileSystemResizePending" && condition.status == "True")
        .any(|pending| {
            pending.last_transition_time.as_ref().is_some_and(|since| {
                let is_old_pod = pod.metadata.creation_timestamp.as_ref().is_some_and(|created| created.0 < since.0);
                is_old_pod && snapshot.now.duration_since(since.0).as_secs() >= RESIZE_PATIENCE_SECONDS
            })
        })
}

fn request(spec: Option<&PersistentVolumeClaimSpec>) -> Value {
    json!(spec.and_then(|spec| spec.resources.as_ref()?.requests.as_ref()?.get("storage")))
}

/// The pod that a claim was made for. None for one that only has the labels, such as a clone kept as a backup.
fn ordinal(snapshot: &Snapshot, claim: &PersistentVolumeClaim) -> Option<usize> {
    let (names, name) = (snapshot.names(), claim.metadata.name.as_ref()?);
    if has_technology(claim, names::ZOOKEEPER) {
        return (0..5).find(|member| *name == format!("data-{}-{member}", names.part("zookeeper")));
    }
    let live = snapshot.stateful_set().and_then(|set| set.spec.as_ref()?.volume_claim_templates.as_ref()?.first());
    let volume = live.and_then(|claim| claim.metadata.name.as_deref()).unwrap_or(data_volume_name(snapshot.spec()));
    names.ordinal(name.strip_prefix(volume)?.strip_prefix('-')?)
}

pub fn data_volume_name(spec: &SolrCloudSpec) -> &str {
    let storage = spec.data_storage.persistent.as_ref();
    storage.and_then(|storage| given(&storage.pvc_template.metadata.name)).unwrap_or("data")
}

fn claims<'a>(snapshot: &'a Snapshot, technology: &'a str) -> impl Iterator<Item = &'a PersistentVolumeClaim> {
    let claims = snapshot.objects.claims.iter().filter(|claim| ordinal(snapshot, claim).is_some());
    claims.filter(move |claim| has_technology(*claim, technology) && claim.metadata.deletion_timestamp.is_none())
}

/// Each technology's reclaim policy and claim spec, where the claims are ours to look after.
fn policies(snapshot: &Snapshot) -> Vec<(&'static str, ReclaimPolicy, Option<&PersistentVolumeClaimSpec>)> {
    let solr = snapshot.spec().data_storage.persistent.as_ref();
    let solr = solr.map(|storage| (names::SOLR, storage.reclaim_policy, Some(&storage.pvc_template.spec)));
    let ensemble = zookeeper::own_ensemble(snapshot).map(|provided| match &provided.persistence {
        Some(storage) => (names::ZOOKEEPER, storage.reclaim_policy, Some(&storage.spec)),
        None => (names::ZOOKEEPER, ReclaimPolicy::Retain, None),
    });
    solr.into_iter().chain(ensemble).collect()
}

/// Brings the claims that are under this policy in line with it.
pub fn owners_under(policy: ReclaimPolicy, snapshot: &Snapshot) -> Vec<Action> {
    let Some(cloud) = snapshot.cloud.owner_ref(&()) else { return Vec::new() };
    let mut actions = Vec::new();
    for (technology, ..) in policies(snapshot).into_iter().filter(|(_, of_these, _)| *of_these == policy) {
        let wanted = policy == ReclaimPolicy::Delete;
        let is_wrong = |claim: &&PersistentVolumeClaim| {
            claim.owner_references().iter().any(|owner| owner.uid == cloud.uid) != wanted
        };
        actions.extend(claims(snapshot, technology).filter(is_wrong).map(|claim| {
            let owner = if wanted { json!(cloud) } else { json!({ "uid": cloud.uid, "$patch": "delete" }) };
            Action::patch(
                Kind::PersistentVolumeClaim,
                claim,
                Part::Main,
                json!({ "metadata": { "ownerReferences": [owner] } }),
            )
        }));
    }
    actions
}

/// Under `Delete` the claims belong to the SolrCloud, so they go with it whether or not a controller is running.
/// That also does the job of the Apache operator's finalizer, which is removed once it is so.
pub fn ownership(snapshot: &Snapshot) -> Vec<Action> {
    let mut actions = owners_under(ReclaimPolicy::Retain, snapshot);
    actions.extend(owners_under(ReclaimPolicy::Delete, snapshot));
    let finalizers = snapshot.cloud.finalizers();
    if actions.is_empty() && finalizers.iter().any(|finalizer| finalizer == apache::FINALIZER) {
        let others: Vec<_> = finalizers.iter().filter(|finalizer| *finalizer != apache::FINALIZER).collect();
        actions.push(Action::patch(
            Kind::SolrCloud,
            &snapshot.cloud,
            Part::Main,
            json!({ "metadata": { "finalizers": others } }),
        ));
    }
    actions
}

/// Grows the claims that are smaller than the spec asks, and refuses to shrink any.
pub fn growth(snapshot: &Snapshot) -> (Vec<Action>, Option<Stall>) {
    let (mut actions, mut refusal) = (Vec::new(), None);
    for (technology, _, spec) in policies(snapshot) {
        let wanted = request(spec);
        for claim in claims(snapshot, technology) {
            let has = request(claim.spec.as_ref());
            let is_bound = claim.status.as_ref().is_some_and(|status| status.phase.as_deref() == Some("Bound"));
            let sizes =
                || format!("{} from {} to {}", claim.name_any(), crate::json::text(&has), crate::json::text(&wanted));
            match compare_quantities(&wanted, &has) {
                Some(Ordering::Greater) if is_bound => {
                    let patch = json!({ "spec": { "resources": { "requests": { "storage": wanted } } } });
                    let grow = Action::patch(Kind::PersistentVolumeClaim, claim, Part::Main, patch);
                    actions.push(grow.announced("ClaimGrowing", format!("growing {}", sizes())));
                }
                Some(Ordering::Less) => {
                    let message = format!("a volume cannot shrink, as the spec asks of {}; put the size back", sizes());
                    refusal = refusal.or(Some(Stall::new("StorageCannotShrink", message)));
                }
                _ => {}
            }
        }
    }
    (actions, refusal)
}

/// The claims of pods that were scaled away: only under `Delete`, with the pod gone and no replica on its node.
pub fn leftovers(snapshot: &Snapshot, layout: &Layout) -> Vec<Action> {
    let (fleet, storage) = (layout.fleet, snapshot.spec().data_storage.persistent.as_ref());
    let deletes = storage.is_some_and(|storage| storage.reclaim_policy == ReclaimPolicy::Delete);
    let is_settled = fleet.scaling.target > 0 && fleet.scaling.size == fleet.scaling.target;
    let Some(cluster) = fleet.whole_state().ok().filter(|_| deletes && is_settled) else { return Vec::new() };
    let is_unaccounted = |ordinal| {
        cluster.replicas().any(|replica| match fleet.names.ordinal_of_node(&replica.node) {
            Some(holder) => holder == ordinal,
            None => !cluster.live_nodes.contains(&replica.node),
        })
    };
    let is_leftover = |claim: &&PersistentVolumeClaim| {
        ordinal(snapshot, claim).is_some_and(|ordinal| ordinal >= fleet.pods.len() && !is_unaccounted(ordinal))
    };
    let delete = |claim: &PersistentVolumeClaim| {
        Action::delete(Kind::PersistentVolumeClaim, claim)
            .announced("ClaimDeleted", format!("deleted {}: its pod is empty and gone", claim.name_any()))
    };
    claims(snapshot, names::SOLR).filter(is_leftover).map(delete).collect()
}
