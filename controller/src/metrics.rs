//! Prometheus metrics. Every label is a cloud's name or one of a fixed list.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use solrcloud_core::decide::Decision;
use solrcloud_core::names::Names;

use crate::memory::lock;

type Labels = Vec<(&'static str, String)>;

/// An index into the gauges, and the labels.
type Series = (usize, Labels);

/// The gauges that each cloud has, with their help.
const OF_CLOUD: [(&str, &str); 6] = [
    ("ready", "Whether the cloud is Ready"),
    ("stalled", "Whether the cloud is Stalled"),
    ("unavailable_shards", "Active shards with no serving copy"),
    ("rollout_pods_done", "Pods that the running rollout has restarted"),
    ("rollout_pods_left", "Pods that are restarting or still to restart"),
    ("pods_blocked", "Pods that are in no wave, by the rule that holds them"),
];

pub struct Metrics {
    registry: Registry,
    pub leader: Gauge,
    pub api_reachable: Gauge,
    pub reconciles: Counter,
    pub replicas_moved: Counter,
    pub pods_restarted: Counter,
    errors: Family<Labels, Counter>,
    gauges: [Family<Labels, Gauge>; 6],
    /// The series that each cloud has now, so that they can be removed.
    series: Mutex<HashMap<Names, Vec<Series>>>,
}

impl Metrics {
    pub fn new() -> Self {
        fn add<M: prometheus_client::registry::Metric + Default + Clone>(
            registry: &mut Registry,
            name: &str,
            help: &str,
        ) -> M {
            let metric = M::default();
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("solrcloud");
        Self {
            leader: add(&mut registry, "controller_leader", "Whether this replica holds the lease"),
            api_reachable: add(
                &mut registry,
                "controller_api_reachable",
                "Whether the last call for the lease was answered",
            ),
            reconciles: add(&mut registry, "reconciles", "Passes over a cloud"),
            replicas_moved: add(&mut registry, "replicas_moved", "Replicas moved or rebuilt"),
            pods_restarted: add(&mut registry, "pods_restarted", "Pods deleted to restart them"),
            errors: add(&mut registry, "errors", "Passes that met an error, by its kind"),
            gauges: OF_CLOUD.map(|(name, help)| add(&mut registry, name, help)),
            series: Mutex::default(),
            registry,
        }
    }

    pub fn count_error(&self, kind: &'static str) {
        self.errors.get_or_create(&vec![("kind", kind.into())]).inc();
    }

    pub fn record(&self, names: &Names, decision: &Decision) {
        let cloud: Labels = vec![("namespace", names.namespace.clone()), ("cloud", names.cloud.clone())];
        let restarts = decision.status.rollout.iter().flat_map(|rollout| &rollout.restarts);
        let plain = [
            decision.status.holding("Ready").iter().count(),
            decision.status.holding("Stalled").iter().count(),
            decision.unavailable_shards,
            restarts.filter(|restart| restart.recovered.is_some()).count(),
            decision.status.rollout.as_ref().map_or(0, |_| decision.plan.pods().count() + decision.plan.blocked.len()),
        ];
        let mut blocked = BTreeMap::new();
        decision.plan.blocked.iter().for_each(|pod| *blocked.entry(pod.rule).or_insert(0) += 1);
        let by_rule = blocked
            .into_iter()
            .map(|(rule, pods)| (plain.len(), [cloud.clone(), vec![("rule", rule.to_string())]].concat(), pods));
        let all = plain.into_iter().enumerate().map(|(gauge, value)| (gauge, cloud.clone(), value)).chain(by_rule);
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

    pub fn encode(&self) -> String {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &self.registry)
            .map_or_else(|error| error.to_string(), |()| text)
    }
}

#[cfg(test)]
mod tests {
    use solrcloud_core::testing::{names, running};

    use super::*;

    #[test]
    fn the_example_alerts_use_metrics_that_exist_and_a_deleted_cloud_leaves_none() {
        let metrics = Metrics::new();
        metrics.count_error("solr");
        metrics.record(&names(), &solrcloud_core::decide::decide(&running(serde_json::json!({}), &["v*"])));
        let served = metrics.encode();
        assert!(served.contains("solrcloud_unavailable_shards{namespace=\"shop\",cloud=\"books\"} 1"), "{served}");
        let words = include_str!("../../examples/alerts.yaml").split([' ', '(', '[']);
        for name in words.filter(|word| word.starts_with("solrcloud_")) {
            assert!(served.contains(&format!("\n{name}")), "{name}");
        }
        metrics.forget(&names());
        assert!(!metrics.encode().contains("books"));
    }
}
