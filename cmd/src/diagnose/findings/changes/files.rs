//! The settings in ZooKeeper that were written lately.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::config_set::{FIRST_UPLOAD, SCHEMAS, Written};
use solrcloud_core::support::settings::settings_in;
use solrcloud_core::support::text::{excerpt, sentence, some_of};

use super::{RecentChange, SECURITY_WRITTEN, is_recent, uploaded};

const CLUSTER_PROPERTIES: &str = "clusterprops.json";
const EVERY_FILE: &str = "Every file";
const SECURITY: &str = "security.json";
/// Solr's APIs write these. They hold only what differs from the defaults, so all of it is worth showing.
const SETTINGS: [&str; 3] = [CLUSTER_PROPERTIES, "configoverlay.json", "params.json"];
/// Solr or the pods write these keys.
const NO_SETTINGS: [&str; 2] = ["znodeVersion", "urlScheme"];

/// A file that was written lately.
#[derive(Debug, PartialEq)]
pub struct ChangedFile {
    /// Its config set. None is the top folder of ZooKeeper.
    pub set: Option<String>,
    /// Its name.
    pub name: String,
    /// When it was written.
    pub time: Timestamp,
}

/// The folder of a config set, or the top one.
pub fn folder(set: Option<&str>) -> String {
    set.map(|set| format!("configs/{set}")).unwrap_or_default()
}

/// Those of a folder's files that were changed lately, and not just written for the first time.
pub fn changed_files(set: Option<&str>, files: &BTreeMap<String, Written>, now: Timestamp) -> Vec<ChangedFile> {
    let created = files.values().map(|written| written.first).min().unwrap_or(now);
    // Any other new file has no effect until an older one names it.
    let is_changed = |name: &str, written: &Written| {
        let since = if SETTINGS.contains(&name) { created } else { written.first };
        let is_wanted = set.is_some() || name == SECURITY;
        name == CLUSTER_PROPERTIES || (is_wanted && written.last.duration_since(since) >= FIRST_UPLOAD)
    };
    let changed = files.iter().filter(|(name, written)| is_recent(written.last, now) && is_changed(name, written));
    let file = |name: &str, time| ChangedFile { set: set.map(Into::into), name: name.into(), time };
    let changed: Vec<_> = changed.map(|(name, written)| file(name, written.last)).collect();
    let is_upload = set.is_some() && changed.len() == files.len() && files.len() > 1;
    match changed.iter().map(|it| it.time).min().filter(|_| is_upload) {
        Some(upload) => {
            let is_later = |it: &ChangedFile| it.time.duration_since(upload) >= FIRST_UPLOAD;
            changed.into_iter().filter(is_later).chain([file(EVERY_FILE, upload)]).collect()
        }
        None => changed,
    }
}

impl ChangedFile {
    /// Its path in ZooKeeper, if its content is to be shown.
    pub fn path_to_read(&self) -> Option<String> {
        SETTINGS.contains(&self.name.as_str()).then(|| format!("{}/{}", folder(self.set.as_deref()), self.name))
    }

    /// Says what was changed. `content` is the file at `path_to_read`, if it could be read.
    pub fn told(&self, content: Option<&[u8]>, snapshot: &Snapshot) -> Option<RecentChange> {
        let settings = content.map(|content| {
            let mut file = serde_json::from_slice::<Value>(content).ok()?;
            file.as_object_mut()?.retain(|key, _| !NO_SETTINGS.contains(&key.as_str()));
            // The Config API keeps what `set-property` has set under this key.
            Some(settings_in(&file).iter().map(|it| it.trim_start_matches("props.")).collect::<Vec<_>>().join(", "))
        });
        let meaning = match settings {
            Some(None) => " It is not valid JSON.".into(),
            Some(Some(settings)) if settings.contains("rate-limiters.enabled=true") => format!(
                " Its rate limiter refuses the queries over its limit with HTTP 429, and logs none of them. It sets {}",
                sentence(&excerpt(&settings))
            ),
            Some(Some(settings)) if !settings.is_empty() => format!(" It sets {}", sentence(&excerpt(&settings))),
            // A pod writes the cluster's properties when it starts.
            _ if self.name == CLUSTER_PROPERTIES => return None,
            Some(Some(_)) => " It sets nothing now.".into(),
            None if self.name == SECURITY => return Some(RecentChange { time: self.time, what: SECURITY_WRITTEN.into() }),
            None if self.name == EVERY_FILE => return Some(RecentChange { time: self.time, what: uploaded(self.set.as_ref()?) }),
            None if SCHEMAS.contains(&self.name.as_str()) => {
                " If a field's type or analysis has changed, searches miss older documents until they are indexed again.".into()
            }
            None => String::new(),
        };
        let users = snapshot.solr.settings.iter().filter(|(_, it)| it.config_set == self.set).map(|(name, _)| name);
        let place = if self.set.is_some() { format!("the config of {}", some_of(users)) } else { "ZooKeeper".into() };
        Some(RecentChange {
            time: self.time,
            what: format!("{} in {place} was changed.{meaning}", excerpt(&self.name)),
        })
    }
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;
    use serde_json::json;
    use solrcloud_core::solr_state::cluster_state::CollectionSettings;
    use solrcloud_core::testing::{now, running};

    use super::*;

    fn changed(set: Option<&str>, files: &[(&str, i64, i64)]) -> Vec<String> {
        let ago = |seconds: &i64| now() - SignedDuration::from_secs(*seconds);
        let files =
            files.iter().map(|(name, first, last)| (name.to_string(), Written { first: ago(first), last: ago(last) }));
        changed_files(set, &files.collect(), now()).into_iter().map(|file| file.name).collect()
    }

    fn told(set: Option<&str>, name: &str, content: &str) -> Option<String> {
        let mut snapshot = running(json!({}), &["0* 1"]);
        let settings = CollectionSettings { config_set: Some("shop".into()), ..Default::default() };
        snapshot.solr.settings = [("docs".into(), settings)].into();
        let file = ChangedFile { set: set.map(Into::into), name: name.into(), time: now() };
        file.told(Some(content.as_bytes()), &snapshot).map(|change| change.what)
    }

    #[test]
    fn only_a_recent_change_after_the_first_upload_is_named() {
        let beside = |name, first, last| changed(Some("shop"), &[("solrconfig.xml", 9000, 9000), (name, first, last)]);
        assert_eq!([beside("params.json", 75, 75), beside("stop.txt", 9000, 75)], [["params.json"], ["stop.txt"]]);
        assert_eq!([beside("stop.txt", 75, 75).len(), beside("params.json", 4000, 4000).len()], [0, 0]);
        assert_eq!(changed(Some("shop"), &[("a.xml", 900, 60), ("b.txt", 900, 59)]), ["Every file"]);
        assert_eq!(changed(None, &[(SECURITY, 90, 5), ("aliases.json", 90, 5)]), [SECURITY]);
        assert_eq!(changed(None, &[(SECURITY, 90, 90)]), [""; 0]);
    }

    #[test]
    fn the_settings_of_a_file_are_shown_and_what_a_pod_writes_is_no_change() {
        assert_eq!(
            told(Some("shop"), "configoverlay.json", r#"{"znodeVersion": 1, "props": {"commit": {"maxTime": -1}}}"#)
                .unwrap(),
            "configoverlay.json in the config of docs was changed. It sets commit.maxTime=-1."
        );
        assert_eq!(told(None, CLUSTER_PROPERTIES, r#"{"urlScheme": "http"}"#), None);
        assert!(told(None, CLUSTER_PROPERTIES, "{a").unwrap().ends_with("It is not valid JSON."));
    }
}
