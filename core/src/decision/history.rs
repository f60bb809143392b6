//! Earlier specs, kept as ControllerRevisions so that a change can be undone.

use k8s_openapi::api::apps::v1::ControllerRevision;
use kube::{Resource, ResourceExt};
use serde_json::{Value, json};

use crate::model::action::{Action, Kind};
use crate::model::names;
use crate::model::snapshot::{Snapshot, has_technology, owner};
use crate::support::json::{digest, text};

const KEPT: usize = 10;
/// How the cloud is operated, not what its pods are. These neither make a revision nor are undone.
const NOT_RECORDED: [&str; 4] = ["replicas", "updateStrategy", "scaling", "availability"];

/// Oldest first.
pub fn revisions(snapshot: &Snapshot) -> Vec<&ControllerRevision> {
    let is_ours = |revision: &&ControllerRevision| {
        has_technology(*revision, names::SPEC_HISTORY) && owner(*revision) == snapshot.cloud.metadata.uid.as_ref()
    };
    let mut revisions: Vec<_> = snapshot.objects.revisions.iter().filter(is_ours).collect();
    revisions.sort_by_key(|revision| revision.revision);
    revisions
}

/// The spec that a revision holds.
pub fn spec_of(revision: &ControllerRevision) -> &Value {
    revision.data.as_ref().map_or(&Value::Null, |data| &data.0["spec"])
}

/// The fields of a spec that a revision keeps.
pub fn recorded_part(spec: &Value) -> Value {
    let fields = spec.as_object().into_iter().flatten().filter(|(field, _)| !NOT_RECORDED.contains(&field.as_str()));
    Value::Object(fields.map(|(field, value)| (field.clone(), value.clone())).collect())
}

/// `spec` is as the user wrote it, so that an undo writes no default.
pub fn record(snapshot: &Snapshot, spec: &Value) -> Vec<Action> {
    let (names, revisions, spec) = (snapshot.names(), revisions(snapshot), recorded_part(spec));
    if revisions.last().is_some_and(|last| *spec_of(last) == spec) {
        return Vec::new();
    }
    let number = revisions.last().map_or(1, |last| last.revision + 1);
    let revision = json!({
        "apiVersion": "apps/v1",
        "kind": "ControllerRevision",
        "metadata": {
            "name": names.part(format!("spec-{number}-{}", &digest(format!("{spec}{:?}", snapshot.cloud.uid()))[..6])),
            "namespace": names.namespace,
            "labels": { names::CLOUD_LABEL: names.cloud, names::TECHNOLOGY_LABEL: names::SPEC_HISTORY },
            "ownerReferences": [snapshot.cloud.controller_owner_ref(&())],
        },
        "revision": number,
        "data": { "spec": spec },
    });
    let expired = revisions.iter().rev().skip(KEPT - 1).map(|old| Action::delete(Kind::ControllerRevision, *old));
    std::iter::once(Action::apply(Kind::ControllerRevision, revision)).chain(expired).collect()
}

/// The spec that an undo to `revision` writes.
pub fn restored(current: &Value, revision: &ControllerRevision) -> Value {
    let mut spec = recorded_part(spec_of(revision));
    NOT_RECORDED
        .iter()
        .filter(|field| !current[field].is_null())
        .for_each(|field| spec[field] = current[field].clone());
    spec
}

/// The paths of the fields that differ. Only image tags are shown by value, since others may be secret.
pub fn differences(old: &Value, new: &Value) -> Vec<String> {
    fn walk(path: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
        let is_map = |value: &Value| value.is_object() || value.is_null();
        if old == new {
        } else if is_map(old) && is_map(new) && path.matches('.').count() < 3 {
            let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
            for key in keys.collect::<std::collections::BTreeSet<_>>() {
                walk(&format!("{path}.{key}"), &old[key], &new[key], found);
            }
        } else if path.ends_with("Image.tag") {
            found.push(format!("{} {} -> {}", &path[1..], old.as_str().unwrap_or("default"), text(new)));
        } else {
            found.push(path.trim_start_matches('.').into());
        }
    }
    let mut found = Vec::new();
    walk("", old, new, &mut found);
    found
}

/// Since 9.10 a node refuses to join nodes of a later minor version, and no Solr reads a later one's index.
pub fn downgrade_warning<'a>(running: impl Iterator<Item = &'a str>, wanted: &str) -> Option<String> {
    let minor = |tag: &str| {
        let mut numbers = tag.split(|c: char| !c.is_ascii_digit()).map(str::parse::<u32>);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    };
    let newest = running.filter_map(|tag| Some((minor(tag)?, tag))).max()?;
    (minor(wanted)? < newest.0).then(|| {
        format!(
            "this goes from Solr {} down to {wanted}. Solr refuses to start beside only newer nodes unless \
             SOLR_CLOUD_DOWNGRADE_ENABLED=true, and may not read an index that the newer version has written to",
            newest.1
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lower_minor_version_is_a_downgrade() {
        let warns = |running: &[&str], wanted| downgrade_warning(running.iter().copied(), wanted).is_some();
        assert!(warns(&["9.10.1", "10.0.0"], "9.10.1") && warns(&["9.10.1-slim"], "9.9.0"));
        assert!(!warns(&["9.10.1"], "9.10.0") && !warns(&["9.9.0"], "9.10.0") && !warns(&["nightly"], "9.9.0"));
    }

    #[test]
    fn an_undo_keeps_the_pod_count_and_shows_no_value_but_tags() {
        let old = json!({ "solrImage": { "tag": "9.9.0" }, "solrOpts": "-Dpassword=one" });
        let new = json!({ "replicas": 7, "solrImage": { "tag": "9.10.1" }, "solrOpts": "-Dpassword=two" });
        let data = k8s_openapi::apimachinery::pkg::runtime::RawExtension(json!({ "spec": old }));
        let restored = restored(&new, &ControllerRevision { data: Some(data), ..Default::default() });
        assert_eq!(differences(&new, &restored), ["solrImage.tag 9.10.1 -> 9.9.0", "solrOpts"]);
    }
}
