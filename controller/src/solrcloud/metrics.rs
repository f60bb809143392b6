//! The metrics of SolrClouds. Every label is a cloud's name or one of a fixed list.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use kube::ResourceExt;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use solrcloud_core::backup::schedule::status_of;
use solrcloud_core::cloud::names::Names;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::decision::Decision;

use crate::runtime::lock::lock;
use crate::runtime::metrics::{Labels, Metrics};

/// An index into the gauges, and the labels.
type Series = (usize, Labels);

/// The gauges that each cloud has, with their help.
const OF_CLOUD: [(&str, &str); 10] = [
    ("ready", "Whether the cloud is Ready"),
    ("stalled", "Whether the cloud is Stalled"),
    ("unavailable_shards", "Active shards with no serving replica"),
    ("rollout_pods_done", "Pods that the running rollout has restarted"),
    ("rollout_pods_left", "Pods that are restarting or still to restart"),
    ("pods_blocked", "Pods that are in no wave, by the rule that holds them"),
    ("backup_last_success_timestamp_seconds", "When a backup's last successful run began, or 0"),
    (
        "backup_last_verified_timestamp_seconds",
        "Since when a point of each of a backup's collections has been restored, or 0",
    ),
    ("findings", "What is wrong with the cloud, by the finding's code and severity"),
    ("certificate_expiry_timestamp_seconds", "When the first of the certificates that the pods present expires"),
];

pub struct CloudMetrics {
    pub replicas_moved: Counter,
    pub pods_restarted: Counter,
    gauges: [Family<Labels, Gauge>; 10],
    /// The series that each cloud has now, so that they can be removed.
    series: Mutex<HashMap<Names, Vec<Series>>>,
}

impl CloudMetrics {
    pub fn new(metrics: &Metrics) -> Self {
        Self {
            replicas_moved: metrics.add("replicas_moved", "Replicas moved or rebuilt"),
            pods_restarted: metrics.add("pods_restarted", "Pods deleted to restart them"),
            gauges: OF_CLOUD.map(|(name, help)| metrics.add(name, help)),
            series: Mutex::default(),
        }
    }

    pub fn record(&self, snapshot: &Snapshot, decision: &Decision) {
        let names = &snapshot.names();
        let cloud: Labels = vec![("namespace", names.namespace.clone()), ("cloud", names.cloud.clone())];
        let plan = &decision.evaluation.next.plan;
        let restarts = decision.status.rollout.iter().flat_map(|rollout| &rollout.restarts);
        let plain = [
            decision.status.holding("Ready").iter().count(),
            decision.status.holding("Stalled").iter().count(),
            decision.unavailable_shards,
            restarts.filter(|restart| restart.recovered.is_some()).count(),
            decision.status.rollout.as_ref().map_or(0, |_| plan.pods().count() + plan.blocked.len()),
        ];
        let mut blocked = BTreeMap::new();
        plan.blocked.iter().for_each(|pod| *blocked.entry(pod.rule).or_insert(0) += 1);
        let by_rule = blocked
            .into_iter()
            .map(|(rule, pods)| (plain.len(), [cloud.clone(), vec![("rule", rule.to_string())]].concat(), pods));
        // A pass that only writes the status decides nothing about backups, and their series must not go.
        let ours = snapshot.objects.backups.iter().filter(|backup| status_of(backup).observed_generation.is_some());
        let backups = ours.flat_map(|backup| {
            let update = decision.backups.backups.iter().find(|update| update.name == backup.name_any());
            let status = update.map_or(status_of(backup), |update| &update.status);
            let labels = [cloud.clone(), vec![("backup", backup.name_any())]].concat();
            let times = [(1, &status.last_success_timestamp), (2, &status.last_verified_timestamp)];
            times.map(|(offset, time)| {
                (plain.len() + offset, labels.clone(), time.as_ref().map_or(0, |time| time.0.as_second()) as usize)
            })
        });
        let mut findings = BTreeMap::new();
        decision.findings.iter().for_each(|it| *findings.entry((it.code, it.severity)).or_insert(0) += 1);
        let findings = findings.into_iter().map(|((code, severity), count)| {
            let labels = vec![("code", code.to_string()), ("severity", severity.to_string().to_lowercase())];
            (plain.len() + 3, [cloud.clone(), labels].concat(), count)
        });
        let expiry = snapshot.solr.inspection.iter().flat_map(|it| it.certificates.values().flatten()).min();
        let expiry = expiry.map(|end| (plain.len() + 4, cloud.clone(), end.as_second().max(0) as usize));
        let all = plain
            .into_iter()
            .enumerate()
            .map(|(gauge, value)| (gauge, cloud.clone(), value))
            .chain(by_rule)
            .chain(backups)
            .chain(findings)
            .chain(expiry);
        let set = |(gauge, labels, value): (usize, Labels, usize)| {
            self.gauges[gauge].get_or_create(&labels).set(value as i64);
            (gauge, labels)
        };
        self.replace_series(names, all.map(set).collect());
    }

    pub fn forget(&self, names: &Names) {
        self.replace_series(names, Vec::new());
    }

    fn replace_series(&self, names: &Names, now: Vec<Series>) {
        let mut series = lock(&self.series);
        for (gauge, labels) in series.remove(names).iter().flatten().filter(|old| !now.contains(old)) {
            self.gauges[*gauge].remove(labels);
        }
        if !now.is_empty() {
            series.insert(names.clone(), now);
        }
    }
}

#[cfg(test)]
mod tests {
    use solrcloud_core::decision;
    use solrcloud_core::solr_state::inspection::Inspection;
    use solrcloud_core::testing::{names, running};

    use super::*;

    #[test]
    fn the_example_alerts_use_metrics_that_exist_and_a_deleted_cloud_leaves_none() {
        let metrics = Metrics::default();
        let of_clouds = CloudMetrics::new(&metrics);
        metrics.count_error("solr");
        let mut snapshot = running(serde_json::json!({}), &["v*"]);
        snapshot.objects.backups.push(solrcloud_core::testing::backup(serde_json::json!({})));
        let certificates = [("books-solrcloud-0".into(), Ok(snapshot.now))].into();
        snapshot.solr.inspection = Some(Inspection { certificates, ..Inspection::default() });
        of_clouds.record(&snapshot, &decision::decide(&snapshot));
        snapshot.inputs.has_calls_under_way = true;
        of_clouds.record(&snapshot, &decision::decide(&snapshot));
        let served = metrics.encode();
        assert!(served.contains("solrcloud_unavailable_shards{namespace=\"shop\",cloud=\"books\"} 1"), "{served}");
        assert!(served.contains(r#"cloud="books",code="ShardsOffline",severity="error"} 1"#), "{served}");
        assert!(served.contains(&format!("cloud=\"books\"}} {}", snapshot.now.as_second())), "{served}");
        let words = include_str!("../../../examples/alerts.yaml").split([' ', '(', '[', '{']);
        for name in words.filter(|word| word.starts_with("solrcloud_")) {
            assert!(served.contains(&format!("\n{name}")), "{name}");
        }
        of_clouds.forget(&names());
        assert!(!metrics.encode().contains("books"));
    }
}
