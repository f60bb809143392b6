//! Claims: growing them, and letting them go only when that is asked for and safe.

pub(crate) mod claims;
pub(crate) mod storage_class;

use std::cmp::Ordering;

use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PersistentVolumeClaimSpec};
use kube::{Resource, ResourceExt};
use serde_json::{Value, json};
use solrcloud_crd::ReclaimPolicy;

use self::claims::{claims, ordinal, persistent};
use crate::cloud::layout::Layout;
use crate::cloud::names::{self, apache};
use crate::cloud::snapshot::{Snapshot, owner};
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::operation::action::{Action, Kind, Part};
use crate::support::json;
use crate::support::quantity::compare_quantities;

fn request(spec: Option<&PersistentVolumeClaimSpec>) -> Value {
    json!(spec.and_then(|spec| spec.resources.as_ref()?.requests.as_ref()?.get("storage")))
}

/// Each technology's reclaim policy and claim spec, where the claims are ours to look after.
fn policies(snapshot: &Snapshot) -> Vec<(&'static str, ReclaimPolicy, Option<&PersistentVolumeClaimSpec>)> {
    let solr = persistent(snapshot);
    let solr = solr.map(|storage| (names::SOLR, storage.reclaim_policy, Some(&storage.pvc_template.spec)));
    let ensemble = snapshot.own_ensemble().map(|provided| match &provided.persistence {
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
    if !is_being_orphaned(snapshot) {
        actions.extend(owners_under(ReclaimPolicy::Delete, snapshot));
    }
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

/// Whether the cloud is deleted with `--cascade=orphan`. Another finalizer can keep it after Kubernetes has removed its own.
fn is_being_orphaned(snapshot: &Snapshot) -> bool {
    let cloud = &snapshot.cloud;
    let has_let_go = snapshot.stateful_set().is_some_and(|set| owner(set) != cloud.metadata.uid.as_ref());
    cloud.metadata.deletion_timestamp.is_some() && (has_let_go || cloud.finalizers().iter().any(|it| it == "orphan"))
}

/// Grows the claims that are smaller than the spec asks, and refuses to shrink any.
pub fn growth(snapshot: &Snapshot) -> (Vec<Action>, Option<Finding>) {
    let (mut actions, mut refusal) = (Vec::new(), None);
    for (technology, _, spec) in policies(snapshot) {
        let wanted = request(spec);
        for claim in claims(snapshot, technology) {
            let has = request(claim.spec.as_ref());
            let is_bound = claim.status.as_ref().is_some_and(|status| status.phase.as_deref() == Some("Bound"));
            let sizes = || format!("{} from {} to {}", claim.name_any(), json::text(&has), json::text(&wanted));
            match compare_quantities(&wanted, &has) {
                Some(Ordering::Greater) if is_bound => {
                    let patch = json!({ "spec": { "resources": { "requests": { "storage": wanted } } } });
                    let grow = Action::patch(Kind::PersistentVolumeClaim, claim, Part::Main, patch);
                    actions.push(grow.announced("ClaimGrowing", format!("Growing {}.", sizes())));
                }
                Some(Ordering::Less) => {
                    let back = format!(
                        "Set the storage request back to {}, the size of {}.",
                        json::text(&has),
                        claim.name_any()
                    );
                    refusal = refusal.or(Some(finding!(StorageCannotShrink, "Volumes cannot shrink. {back}")));
                }
                _ => {}
            }
        }
    }
    (actions, refusal)
}

/// The claims of pods that were scaled away: only under `Delete`, with the pod gone and no replica on its node.
pub fn leftovers(snapshot: &Snapshot, layout: &Layout) -> Vec<Action> {
    let (cloud, storage) = (layout.cloud(), persistent(snapshot));
    let deletes = storage.is_some_and(|storage| storage.reclaim_policy == ReclaimPolicy::Delete);
    let is_settled = cloud.scaling.target > 0 && cloud.scaling.size == cloud.scaling.target;
    let Some(cluster) = cloud.complete_state().ok().filter(|_| deletes && is_settled) else { return Vec::new() };
    let is_unaccounted = |ordinal| {
        cluster.replicas().any(|replica| match cloud.names.ordinal_of_node(&replica.node) {
            Some(holder) => holder == ordinal,
            None => !cluster.live_nodes.contains(&replica.node),
        })
    };
    let is_leftover = |claim: &&PersistentVolumeClaim| {
        ordinal(snapshot, claim).is_some_and(|ordinal| ordinal >= cloud.pods.len() && !is_unaccounted(ordinal))
    };
    let delete = |claim: &PersistentVolumeClaim| {
        Action::delete(Kind::PersistentVolumeClaim, claim)
            .announced("ClaimDeleted", format!("Deleted {}. Its pod was empty, and is gone.", claim.name_any()))
    };
    claims(snapshot, names::SOLR).filter(is_leftover).map(delete).collect()
}

/// Deletes what has waited in vain for a StorageClass, so that it is made again as the spec now says.
pub(crate) fn starting_again(snapshot: &Snapshot, mut objects: Vec<Action>) -> Vec<Action> {
    for set in storage_class::sets_to_replace(snapshot) {
        let name = set.name_any();
        let note = format!("Replacing {name}. It has never had a volume, and the spec now gives it other storage.");
        if let Some(apply) = objects.iter_mut().find(|it| it.kind == Kind::StatefulSet && it.name == name) {
            *apply = Action::delete(Kind::StatefulSet, set).announced("StorageReplaced", note);
        }
    }
    let claims = storage_class::claims_to_replace(snapshot);
    objects.extend(claims.map(|claim| Action::delete(Kind::PersistentVolumeClaim, claim)));
    objects
}

/// Every write to claims, and the stall if the spec asks one to shrink.
pub(crate) fn actions(snapshot: &Snapshot, layout: &Layout, is_spec_invalid: bool) -> (Vec<Action>, Option<Finding>) {
    let (growth, cannot_shrink) = growth(snapshot);
    let actions = match is_spec_invalid {
        false => [growth, ownership(snapshot), leftovers(snapshot, layout)].concat(),
        // Of a refused spec, only the request to keep data is carried out.
        true => owners_under(ReclaimPolicy::Retain, snapshot),
    };
    (actions, cannot_shrink)
}

#[cfg(test)]
mod tests {
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;

    use super::*;
    use crate::decision::{decide, on_delete};
    use crate::operation::action::Verb;
    use crate::operation::request::{Ask, NoRoom};
    use crate::rollout::plan::rule::Rule;
    use crate::testing::{edited, now, running};

    /// A cloud that has shrunk to 3 pods, with a claim for each pod and for the fourth.
    fn shrunk(policy: &str, shards: &[&str]) -> Snapshot {
        let mut snapshot = running(json!({ "dataStorage": { "persistent": { "reclaimPolicy": policy } } }), shards);
        let names = ["data-books-solrcloud-2", "data-books-solrcloud-3", "backup-of-data-books-solrcloud-3"];
        let claim = |name| json!({ "metadata": { "name": name, "uid": name, "labels": { names::TECHNOLOGY_LABEL: names::SOLR } } });
        snapshot.objects.claims = serde_json::from_value(json!(names.map(claim))).unwrap();
        snapshot
    }

    fn deleted(snapshot: &Snapshot) -> Vec<String> {
        let deletions =
            decide(snapshot).actions.into_iter().filter(|action| matches!(action.verb, Verb::Delete { .. }));
        deletions.map(|action| action.name).collect()
    }

    #[test]
    fn only_the_claim_of_a_pod_that_is_gone_and_empty_is_deleted() {
        assert_eq!(deleted(&shrunk("Delete", &["0* 1 o"])), ["data-books-solrcloud-3"]);
    }

    #[test]
    fn every_doubt_keeps_a_claim() {
        let safe = || shrunk("Delete", &["0* 1"]);
        let changed = |change: fn(&mut Snapshot)| {
            let mut snapshot = safe();
            change(&mut snapshot);
            snapshot
        };
        for (why, snapshot) in [
            ("the policy is Retain", shrunk("Retain", &["0* 1"])),
            ("a replica is on its node", shrunk("Delete", &["0* 3"])),
            ("a replica is on a node that may have been its", shrunk("Delete", &["0* v"])),
            ("the cloud is stopping", edited(safe(), json!({ "replicas": 0 }))),
            ("the cloud is growing", edited(safe(), json!({ "replicas": 4 }))),
            ("Solr cannot be read", changed(|it| it.solr.cluster = Err("no answer".into()))),
            ("the spec is refused", changed(|it| it.inputs.problem = Some("a Secret is missing".into()))),
            (
                "the cloud has stopped",
                changed(|it| {
                    it.objects.pods.clear();
                    (it.cloud.spec.replicas, it.objects.stateful_sets[0].spec.as_mut().unwrap().replicas) =
                        (Some(0), Some(0));
                }),
            ),
        ] {
            assert_eq!(deleted(&snapshot), [""; 0], "{why}");
        }
    }

    #[test]
    fn an_orphaning_delete_gives_the_cloud_no_claim_to_take_along() {
        let patched = |finalizers: &[&str], owns_the_set: bool| {
            let mut snapshot = shrunk("Delete", &["0* 1"]);
            snapshot.cloud.metadata.deletion_timestamp = Some(Time(now()));
            snapshot.cloud.metadata.finalizers = Some(finalizers.iter().map(|it| it.to_string()).collect());
            snapshot.objects.stateful_sets[0].owner_references_mut().retain(|_| owns_the_set);
            on_delete(&snapshot).into_iter().map(|action| action.kind).collect::<Vec<_>>()
        };
        assert_eq!(patched(&[apache::FINALIZER], true), [Kind::PersistentVolumeClaim; 2]);
        assert_eq!(patched(&["orphan"], true), []);
        assert_eq!(patched(&[apache::FINALIZER], false), [Kind::SolrCloud]);
    }

    /// The last pod has the only replica of a shard, and someone has deleted its claim.
    fn losing_a_claim() -> Snapshot {
        let mut snapshot = shrunk("Retain", &["2*", "0* 1"]);
        snapshot.objects.claims[0].metadata.deletion_timestamp = Some(Time(now()));
        let volume = json!({ "name": "data", "persistentVolumeClaim": { "claimName": "data-books-solrcloud-2" } });
        let pod = snapshot.objects.pods[2].spec.as_mut().unwrap();
        pod.volumes.get_or_insert_default().push(serde_json::from_value(volume).unwrap());
        pod.node_name = Some("node".into());
        snapshot
    }

    #[test]
    fn a_claim_that_is_deleted_under_a_pod_is_reported_and_the_pod_stays() {
        let status = decide(&losing_a_claim()).status;
        let stalled = status.holding("Stalled").unwrap();
        assert!(stalled.reason == "ClaimBeingDeleted" && stalled.message.contains("data-books-solrcloud-2"));

        let outdated = edited(losing_a_claim(), json!({ "solrLogLevel": "WARN" }));
        let mut crashed = outdated.clone();
        crashed.objects.pods[2].status = None;
        for snapshot in [outdated.with_requests([Ask::LoseData]), crashed] {
            let plan = decide(&snapshot).evaluation.next.plan;
            assert!(plan.pods().all(|planned| planned.pod != 2));
            assert!(plan.blocked.iter().any(|blocked| blocked.pod == 2 && blocked.rule == Rule::KeepData));
        }
        for smaller in
            [json!({ "replicas": 0 }), json!({ "replicas": 2, "scaling": { "vacatePodsOnScaleDown": false } })]
        {
            assert_eq!(decide(&edited(losing_a_claim(), smaller)).evaluation.next.size, 3);
        }
    }

    #[test]
    fn a_pod_whose_claim_is_deleted_can_be_emptied() {
        let evict =
            Ask::Evict { pod: "books-solrcloud-2".into(), uid: "pod-2".into(), to: None, no_room: NoRoom::Refuse };
        let decision = decide(&losing_a_claim().with_requests([evict]));
        assert!(decision.evaluation.next.solr_steps.len() == 1 && decision.status.holding("Stalled").is_none());
    }
}
