//! Disruption budgets that keep a node from being drained.

use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube::ResourceExt;
use kube::core::{Selector, SelectorExt};
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::finding::{Finding, Subject};
use solrcloud_core::finding;
use solrcloud_core::support::text::some_of;

/// Kubernetes evicts no pod that two budgets select, whatever they allow.
pub fn overlapping(budgets: &[PodDisruptionBudget], snapshot: &Snapshot) -> Option<Finding> {
    let selector = |budget: &PodDisruptionBudget| Selector::try_from(budget.spec.as_ref()?.selector.clone()?).ok();
    let selectors: Vec<_> = budgets.iter().filter_map(|budget| Some((budget.name_any(), selector(budget)?))).collect();
    snapshot.objects.pods.iter().find_map(|pod| {
        let selecting: Vec<_> = selectors.iter().filter(|(_, it)| it.matches(pod.labels())).map(|(name, _)| name).collect();
        (selecting.len() > 1).then(|| {
            finding!(
                BudgetsOverlap,
                "More than one PodDisruptionBudget selects {}: {}. Kubernetes evicts no such pod, so a drain of its node \
                 hangs. Delete your own budget, or change its selector.",
                pod.name_any(),
                some_of(selecting)
            ).warning().about(Subject::Pod, pod.name_any())
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use solrcloud_core::testing::running;

    use super::*;

    #[test]
    fn a_second_budget_counts_only_if_it_selects_one_of_our_pods() {
        let told = |selector: Value| {
            let budgets = [("ours", json!({ "matchLabels": { "solr-cloud": "books" } })), ("platform", selector)];
            let budget = |(name, selector)| json!({ "metadata": { "name": name }, "spec": { "selector": selector } });
            let budgets: Vec<_> = serde_json::from_value(json!(budgets.map(budget))).unwrap();
            overlapping(&budgets, &running(json!({}), &["0* 1"])).map(|it| it.to_string())
        };
        assert!(told(json!({})).unwrap().contains("ours, platform"));
        assert_eq!([told(json!({ "matchLabels": { "app": "shop" } })), told(Value::Null)], [None, None]);
    }
}
