//! The last edit of the spec.

use kube::ResourceExt;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::spec::history::differences;
use solrcloud_core::spec::revisions::{revisions, spec_of};
use solrcloud_core::support::text::some_of;

use super::RecentChange;

/// The last change of the spec. With `is_suspect` it says how to undo it.
pub fn last_edit(snapshot: &Snapshot, is_suspect: bool) -> Option<RecentChange> {
    let [.., before, latest] = revisions(snapshot)[..] else { return None };
    let undo = format!(" If the trouble began then, run `{}`.", snapshot.names().command("rollout undo"));
    let fields = differences(spec_of(before), spec_of(latest));
    let fields = some_of(fields.iter().map(|field| field.trim_start_matches("customSolrKubeOptions.")));
    let what = format!("The spec was edited: {fields}.{}", if is_suspect { &undo } else { "" });
    Some(RecentChange { time: latest.creation_timestamp()?.0, what })
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use solrcloud_core::testing::{now, with_history};

    use super::*;

    #[test]
    fn the_last_edit_of_the_spec_names_new_flags_and_variables_without_their_secrets() {
        let variables = json!({ "podOptions": { "envVars": [{ "name": "DB", "value": "secret" }] } });
        let edited = json!({ "solrOpts": "-Da=1 -Dpassword=1234 -Dtime=-1", "customSolrKubeOptions": variables });
        let mut snapshot = with_history(&[json!({ "solrOpts": "-Da=1" }), edited]);
        snapshot.objects.revisions.last_mut().unwrap().metadata.creation_timestamp =
            serde_json::from_value(json!(now())).unwrap();
        assert_eq!(
            last_edit(&snapshot, false).unwrap().what,
            "The spec was edited: podOptions.envVars (new: DB), solrOpts (new: -Dpassword, -Dtime=-1)."
        );
        assert!(last_edit(&snapshot, true).unwrap().what.contains("rollout undo"));
    }
}
