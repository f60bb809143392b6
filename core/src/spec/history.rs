//! Earlier specs, kept as ControllerRevisions so that a change can be undone.

use jiff::SignedDuration;
use k8s_openapi::api::apps::v1::ControllerRevision;
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use kube::core::ObjectMeta;
use kube::{Resource, ResourceExt};
use serde_json::{Value, json};
use solrcloud_crd::SolrCloudStatus;

use super::revisions::{has_been_ready, revisions, spec_of};
use crate::cloud::names;
use crate::cloud::snapshot::Snapshot;
use crate::diagnosis::code::Code;
use crate::operation::action::{Action, Kind, Part};
use crate::operation::schedule::whole_seconds;
use crate::rollout::plan::rule::Rule;
use crate::support::json::{digest, items, text};
use crate::support::settings::shown_variable;
use crate::support::text::{is_jvm_tuning, some_of};

const KEPT: usize = 10;
/// How the cloud is operated, not what its pods are. These neither make a revision nor are undone.
const NOT_RECORDED: [&str; 6] = ["restoreFrom", "replicas", "updateStrategy", "scaling", "availability", "prometheus"];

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
    let id = digest(format!("{spec}{:?}", snapshot.cloud.uid()));
    let metadata = ObjectMeta {
        name: Some(names.part(format!("spec-{number}-{}", &id[..6]))),
        namespace: Some(names.namespace.clone()),
        labels: Some(names.labels(names::SPEC_HISTORY)),
        annotations: Some([(names::READY_AT.into(), String::new())].into()),
        owner_references: snapshot.cloud.controller_owner_ref(&()).map(|owner| vec![owner]),
        ..Default::default()
    };
    let revision = ControllerRevision { metadata, revision: number, data: Some(RawExtension(json!({ "spec": spec }))) };
    // Small edits must not push out the way back from an upgrade.
    let other_image = revisions.iter().rfind(|old| spec_of(old)["solrImage"] != spec["solrImage"] && !has_failed(old));
    let expired = revisions
        .iter()
        .rev()
        .skip(KEPT - 1)
        .filter(|old| other_image.is_none_or(|kept| kept.revision != old.revision));
    let expired = expired.map(|old| Action::delete(Kind::ControllerRevision, *old));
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

/// The fields that differ. Free text is not shown, because it may be a secret.
pub fn differences(old: &Value, new: &Value) -> Vec<String> {
    fn shown(path: &str, value: &Value) -> Option<String> {
        const PLAIN: [&str; 16] = [
            "Policy",
            "ClassName",
            "schedulerName",
            "serviceAccountName",
            "httpGet.scheme",
            "httpGet.host",
            "sizeLimit",
            "Image.tag",
            "Image.repository",
            "solrLogLevel",
            "solrModules",
            "replicaPlacement",
            "nodeAddressing",
            ".cpu",
            ".memory",
            ".storage",
        ];
        let is_plain = PLAIN.iter().any(|end| path.ends_with(end)) && !path.contains(".annotations.");
        match value {
            Value::Null => Some("default".into()),
            Value::Bool(_) | Value::Number(_) => Some(value.to_string()),
            Value::String(text) => (is_plain || is_jvm_tuning(path, text)).then(|| text.clone()),
            Value::Array(items) => is_plain.then(|| items.iter().map(text).collect::<Vec<_>>().join(",")),
            Value::Object(_) => None,
        }
    }
    fn walk(path: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
        let is_map = |value: &Value| value.is_object() || value.is_null();
        if is_map(old) && is_map(new) {
            let keys = [old, new].into_iter().filter_map(Value::as_object).flat_map(|fields| fields.keys());
            let before = found.len();
            for key in keys.collect::<std::collections::BTreeSet<_>>() {
                walk(format!("{path}.{key}").trim_start_matches('.'), &old[key], &new[key], found);
            }
            // An empty object can turn a feature on.
            found.extend((old != new && found.len() == before).then(|| path.into()));
        } else if old != new {
            found.push(
                shown(path, old)
                    .zip(shown(path, new))
                    .map_or_else(|| with_new_parts(path, old, new), |(old, new)| format!("{path} {old} -> {new}")),
            );
        }
    }
    let mut found = Vec::new();
    walk("", old, new, &mut found);
    found
}

/// The field with the JVM flags, or the named items of a list, that it has gained.
fn with_new_parts(path: &str, old: &Value, new: &Value) -> String {
    let parts = |value: &Value| -> Vec<String> {
        let is_flag = |word: &&str| word.starts_with("-D") || word.starts_with("-X");
        let flags = text(value).split_whitespace().filter(is_flag).map(|it| it.split_once('=').unwrap_or((it, "")));
        let named = items(value).iter().filter_map(|item| Some((item["name"].as_str()?, text(&item["value"]))));
        let mounts = items(value).iter().filter_map(|item| item["defaultContainerMount"]["mountPath"].as_str());
        let shown = flags.chain(named).map(|(name, value)| shown_variable(name, value));
        shown.chain(mounts.map(|path| format!("a mount at {path}"))).collect()
    };
    let (before, mut gained) = (parts(old), parts(new));
    gained.retain(|part| !before.contains(part));
    if gained.is_empty() { path.into() } else { format!("{path} (new: {})", some_of(gained)) }
}

/// Whether the cloud has stalled on this spec, and has not been Ready on it since.
pub fn has_failed(revision: &ControllerRevision) -> bool {
    revision.annotations().contains_key(names::FAILED)
}

/// Whether every pod has had this spec. A revision from the first release does not say.
pub fn may_have_been_ready(revision: &ControllerRevision) -> bool {
    !has_failed(revision) && revision.annotations().get(names::READY_AT).is_none_or(|time| !time.is_empty())
}

/// Whether there is an edit to undo that is from the last hour, or has not been Ready.
pub fn is_suspect(snapshot: &Snapshot) -> bool {
    let [.., _, latest] = revisions(snapshot)[..] else { return false };
    let is_recent = latest.creation_timestamp().is_none_or(|time| snapshot.now.duration_since(time.0).as_hours() < 1);
    is_recent || !may_have_been_ready(latest)
}

/// The last other spec that has been Ready or, if there is none, that has not failed.
pub fn to_undo_to<'a>(snapshot: &'a Snapshot, current: &Value) -> Option<&'a ControllerRevision> {
    let mut others = revisions(snapshot);
    others.retain(|old| *spec_of(old) != recorded_part(current) && !has_failed(old));
    others.iter().rfind(|old| may_have_been_ready(old)).or(others.last()).copied()
}

/// Marks the latest revision as failed or as Ready. `status` is the one that this pass has stored.
pub fn mark(snapshot: &Snapshot, spec: &Value, status: &SolrCloudStatus) -> Option<Action> {
    let latest = *revisions(snapshot).last().filter(|last| *spec_of(last) == recorded_part(spec))?;
    let reason = status.holding("Stalled").and_then(Code::of);
    let is_the_specs = |reason: &Code| {
        use Code::{InvalidSpec, ObjectRefused, PodFailing, SearchesFail, WritesFail};
        matches!(reason, PodFailing | InvalidSpec | ObjectRefused | SearchesFail | WritesFail)
            || Rule::that_refuses(*reason).is_some()
    };
    let annotations = match reason.filter(is_the_specs) {
        // A spec that has been Ready is not to blame for what happens later.
        Some(reason) if !has_failed(latest) && !has_been_ready(latest) => {
            json!({ names::FAILED: reason.to_string() })
        }
        _ if status.holding("Ready").is_none() => return None,
        _ if has_failed(latest) => json!({ names::FAILED: null }),
        _ if latest.annotations().get(names::READY_AT)?.is_empty() => {
            json!({ names::READY_AT: whole_seconds(snapshot.now) })
        }
        _ => return None,
    };
    Some(Action::patch(
        Kind::ControllerRevision,
        latest,
        Part::Main,
        json!({ "metadata": { "annotations": annotations } }),
    ))
}

/// How the revision's rollout ended, and how long it took if it finished.
pub fn outcome(revision: &ControllerRevision, is_latest: bool) -> (String, Option<SignedDuration>) {
    let ready_at = revision.annotations().get(names::READY_AT);
    let ready = ready_at.and_then(|time| time.parse::<jiff::Timestamp>().ok());
    let word = match (revision.annotations().get(names::FAILED), ready_at) {
        (Some(reason), _) => format!("Failed ({reason})"),
        _ if ready.is_some() => "Ready".into(),
        (None, None) => "Unknown".into(),
        (None, Some(_)) => if is_latest { "Not finished" } else { "Replaced" }.into(),
    };
    (word, ready.zip(revision.creation_timestamp()).map(|(ready, created)| ready.duration_since(created.0)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::finding;
    use crate::status::not_acting;
    use crate::testing::with_history;

    #[test]
    fn an_undo_keeps_the_pod_count_and_shows_no_value_but_tags() {
        let old = json!({ "solrImage": { "tag": "9.9.0" }, "solrOpts": "-Dpassword=one" });
        let new = json!({ "replicas": 7, "solrImage": { "tag": "9.10.1" }, "solrOpts": "-Dpassword=two" });
        let data = k8s_openapi::apimachinery::pkg::runtime::RawExtension(json!({ "spec": old }));
        let restored = restored(&new, &ControllerRevision { data: Some(data), ..Default::default() });
        assert_eq!(differences(&new, &restored), ["solrImage.tag 9.10.1 -> 9.9.0", "solrOpts"]);
    }

    #[test]
    fn sizes_and_switches_are_shown_by_value() {
        let options = |memory: &str, token: &str| {
            let pod = json!({ "resources": { "limits": { "memory": memory } }, "annotations": { "a.memory": token } });
            json!({ "customSolrKubeOptions": { "podOptions": pod } })
        };
        let found = differences(&options("1Gi", "secret"), &options("2Gi", "other"));
        let short: Vec<_> = found.iter().map(|it| it.trim_start_matches("customSolrKubeOptions.podOptions.")).collect();
        assert_eq!(short, ["annotations.a.memory", "resources.limits.memory 1Gi -> 2Gi"]);
    }

    #[test]
    fn the_last_spec_before_an_upgrade_outlives_small_edits() {
        let spec = |tag: &str, edit: usize| json!({ "solrImage": { "tag": tag }, "solrOpts": edit.to_string() });
        let specs: Vec<_> = (0..12).map(|edit| spec(if edit < 2 { "9.10.1" } else { "10.0.0" }, edit)).collect();
        let expired: Vec<_> =
            record(&with_history(&specs), &spec("10.0.0", 12)).into_iter().skip(1).map(|it| it.name).collect();
        assert_eq!(expired, ["3", "1"]);
    }

    #[test]
    fn an_undo_passes_over_a_spec_that_never_worked_and_a_later_fault_blames_no_spec() {
        let specs = ["first", "typo", "second"].map(|flag| json!({ "solrOpts": flag }));
        let mut snapshot = with_history(&specs);
        for revision in snapshot.objects.revisions.iter_mut().filter(|it| ["1", "3"].contains(&it.name_any().as_str()))
        {
            revision.annotations_mut().insert(names::READY_AT.into(), "2027-01-01T10:00:00Z".into());
        }
        assert_eq!(to_undo_to(&snapshot, &specs[2]).unwrap().revision, 1);
        let stall = finding!(PodFailing, "");
        assert!(mark(&snapshot, &specs[2], &not_acting(snapshot.status(), None, snapshot.now, &stall)).is_none());
    }

    #[test]
    fn a_spec_that_stalls_the_cloud_is_marked_and_a_heap_edit_shows_its_values() {
        let specs = [json!({ "solrJavaMem": "-Xmx1g" }), json!({ "solrJavaMem": "-Xmx24m" })];
        assert_eq!(differences(&specs[0], &specs[1]), ["solrJavaMem -Xmx1g -> -Xmx24m"]);
        let snapshot = with_history(&specs);
        assert!(format!("{:?}", mark(&snapshot, &specs[1], snapshot.status())).contains("2027-01-01T12:00:00Z"));
        let outcomes: Vec<_> = revisions(&snapshot).iter().map(|it| outcome(it, it.revision == 2).0).collect();
        assert_eq!(outcomes, ["Replaced", "Not finished"]);
        let stall = finding!(PodFailing, "");
        let stalled = not_acting(snapshot.status(), None, snapshot.now, &stall);
        assert_eq!(mark(&snapshot, &specs[1], &stalled).unwrap().name, "2");
    }
}
