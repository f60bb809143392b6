//! What applying a manifest would do, worked out before it is applied.

use kube::ResourceExt;
use serde_json::{Value, json};
use solrcloud_crd::SolrCloud;

use crate::assess::{Assessment, assess_with};
use crate::json::merged;
use crate::render::Renderer;
use crate::rotation::{Mode, Rotation, Verdict, changes};
use crate::snapshot::Snapshot;
use crate::text::{count, some_of};
use crate::{history, names, pod, storage, validate, zookeeper};

/// The snapshot with the manifest's spec, and its labels, which pods inherit.
pub fn with_manifest(now: &Snapshot, manifest: SolrCloud) -> Snapshot {
    let mut then = now.clone();
    then.cloud.labels_mut().extend(manifest.labels().clone());
    then.cloud.spec = manifest.spec;
    then.cloud.spec.replicas =
        then.cloud.spec.replicas.or(now.spec().replicas.filter(|_| !is_size_applied(&now.cloud)));
    then
}

/// Whether the last applied manifest gave the size, so that leaving it out resets it to the default.
fn is_size_applied(cloud: &SolrCloud) -> bool {
    let last = cloud.annotations().get(names::LAST_APPLIED).and_then(|text| serde_json::from_str::<Value>(text).ok());
    let server_side = cloud.managed_fields().iter().filter(|entry| entry.operation.as_deref() == Some("Apply"));
    last.is_some_and(|last| !last["spec"]["replicas"].is_null())
        || server_side.filter_map(|entry| entry.fields_v1.as_ref()).any(|it| !it.0["f:spec"]["f:replicas"].is_null())
}

/// The verdicts that `then` would bring, and what else there is to know. An error is the controller's refusal.
pub fn assess(now: &Snapshot, then: &Snapshot) -> Result<(Assessment, Vec<String>), String> {
    if let Some(refusal) = validate::refusal(then) {
        return Err(refusal);
    }
    let renderer = Renderer::new(then);
    let template =
        renderer.template().ok_or("the new pods' addresses are not known until their Services exist; scale first")?;
    let mut assessment = if then.is_run_by_apache() || renderer.is_applied(&template) {
        assess_with(then, &Rotation::of(then))
    } else {
        assess_with(
            then,
            &Rotation::towards(then, Some(("the manifest's", &with_others_annotations(then, template.clone())))),
        )
    };
    // That operator restarts every pod for any change at all to its template.
    let differences =
        Renderer::new(now).template().filter(|_| then.is_run_by_apache()).map(|old| changes(&old, &template));
    if let Some(differences) = differences.filter(|differences| !differences.is_empty()) {
        let reason = some_of(differences.iter().map(|change| &change.what));
        for (&index, verdict) in &mut assessment.verdicts {
            *verdict = Verdict { mode: Mode::Graceful, reason: reason.clone(), restarts: true, is_current: false };
            assessment.fleet.pods[index].restart = Some(reason.clone());
        }
    }

    let (had, wanted) = (now.spec().pod_count(), then.spec().pod_count());
    let notes = [
        (had != wanted).then(|| format!("The cloud goes from {} to {wanted}.", count(had, "pod"))),
        zookeeper::pending_change(then).map(|new| {
            format!(
                "ZooKeeper changes to {}. The rollout is held unless this cloud's collections and live nodes are there.",
                new.host()
            )
        }),
        history::downgrade_warning(then.solr_pods().into_values().map(pod::version), then.spec().solr_version())
            .map(|why| format!("Warning: {why}")),
        storage::growth(then).1.or(assessment.problem.clone()).map(|stall| format!("Warning: {}", stall.message)),
    ];
    Ok((assessment, notes.into_iter().flatten().collect()))
}

/// Server-side apply keeps what `kubectl rollout restart` wrote.
fn with_others_annotations(snapshot: &Snapshot, template: Value) -> Value {
    let live =
        snapshot.stateful_set().and_then(|set| set.spec.as_ref()?.template.metadata.as_ref()?.annotations.as_ref());
    let restarted_at = live.and_then(|annotations| annotations.get(names::RESTARTED_AT));
    merged(json!({ "metadata": { "annotations": { names::RESTARTED_AT: restarted_at } } }), template)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{created, running};

    #[test]
    fn leaving_out_replicas_resets_them_only_if_they_were_applied() {
        let mut now = running(json!({ "replicas": 5 }), &["0* 1"]);
        let pods = |now: &Snapshot| with_manifest(now, created(json!({})).cloud).spec().pod_count();
        assert_eq!(pods(&now), 5);
        now.cloud
            .annotations_mut()
            .insert(names::LAST_APPLIED.into(), json!({ "spec": { "replicas": 5 } }).to_string());
        assert_eq!(pods(&now), 3);
    }
}
