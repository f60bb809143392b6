//! The SolrCloud's status. It holds no countdown and no count of tries, so it changes only when the cloud does.

pub(crate) mod conditions;
mod events;
pub(crate) mod facts;
pub(crate) mod progress;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use solrcloud_crd::{SolrCloudStatus, SolrNodeStatus};

use self::facts::Facts;
use self::progress::work;
use crate::cloud::names;
use crate::cloud::pod::{self, Identity};
use crate::cloud::snapshot::update_revision;
use crate::render::Renderer;
use crate::rollout::verdicts::verdict::RestartCause;
use crate::spec::validate;
use crate::zookeeper;

pub use self::conditions::{beside_apache, failing, not_acting};
pub use self::events::{STATUS_REFUSED, events, refused};
pub use self::progress::{estimate, restart_counts};

pub(crate) fn status(facts: &Facts, renderer: &Renderer, record: SolrCloudStatus) -> SolrCloudStatus {
    let snapshot = facts.snapshot;
    let (spec, pods) = (snapshot.spec(), snapshot.solr_pods());
    let nodes: Vec<SolrNodeStatus> = pods.iter().map(|(&index, pod)| node(facts, renderer, index, pod)).collect();
    let count = |is: fn(&SolrNodeStatus) -> bool| nodes.iter().filter(|node| is(node)).count() as i32;
    let other_version = nodes.iter().map(|node| &node.version).find(|version| *version != snapshot.solr_version());
    let has_repository = |name: &String| {
        let lists = |pod: &&Pod| {
            pod.annotations().get(names::BACKUP_REPOSITORIES).is_some_and(|list| list.split(',').any(|has| has == name))
        };
        !pods.is_empty() && pods.values().all(lists) && snapshot.unknown_repositories().all(|it| it != name)
    };
    let repositories: BTreeMap<_, _> =
        spec.backup_repositories.iter().map(|r| (r.name.clone(), has_repository(&r.name))).collect();
    let work = work(facts, &record);
    let mut status = SolrCloudStatus {
        observed_generation: Some(snapshot.cloud.metadata.generation.unwrap_or(0)),
        replicas: count(|_| true),
        ready_replicas: count(|node| node.ready),
        up_to_date_nodes: count(|node| node.spec_up_to_date),
        updated_replicas: count(|node| node.ready && node.spec_up_to_date),
        unavailable_replicas: (spec.pod_count() as i32 - count(|node| node.ready)).max(0),
        pod_selector: snapshot.names().selector(),
        version: other_version.map_or(snapshot.solr_version(), String::as_str).into(),
        target_version: other_version.map(|_| snapshot.solr_version().into()),
        internal_common_address: renderer.common_address(),
        external_common_address: renderer.external_common_address(),
        zookeeper_connection_info: zookeeper::connection(snapshot).info(snapshot),
        backup_restore_ready: !repositories.is_empty() && repositories.values().all(|has| *has),
        backup_repositories_available: repositories,
        ignored_fields: validate::ignored(snapshot),
        on_open_shift: snapshot.inputs.is_open_shift,
        operation: progress::record(facts, work.as_ref()),
        awaiting_revision: facts.verdicts.values().any(|verdict| verdict.cause == RestartCause::AwaitingStatefulSet),
        solr_nodes: nodes,
        ..record
    };
    status.conditions = conditions::all(facts, &status, work.as_ref());
    status
}

fn node(facts: &Facts, renderer: &Renderer, index: usize, pod: &Pod) -> SolrNodeStatus {
    let (pod_state, verdict, plan) = (&facts.layout.cloud().pods[index], &facts.verdicts[&index], &facts.next.plan);
    let planned = plan.pods().find(|planned| planned.pod == index);
    let revision = facts.snapshot.stateful_set().and_then(update_revision).filter(|_| facts.is_comparable);
    let earlier =
        || facts.snapshot.status().solr_nodes.iter().any(|node| node.name == pod_state.name && node.spec_up_to_date);
    let address = Identity::of(pod)
        .map(|pod| crate::render::url(if pod.is_tls() { "https" } else { "http" }, &pod.host(), pod.advertised_port()));
    let blocked_by = plan.blocked.iter().find(|blocked| blocked.pod == index).map(|blocked| blocked.rule);
    let held_by = plan.hold.as_ref().filter(|_| planned.is_some_and(|planned| !planned.phase.is_under_way()));
    SolrNodeStatus {
        name: pod_state.name.clone(),
        node_name: pod.spec.as_ref().and_then(|spec| spec.node_name.clone()).unwrap_or_default(),
        internal_address: renderer.internal_node_address(&pod_state.name).or(address).unwrap_or_default(),
        external_address: renderer.external_node_address(&pod_state.name),
        ready: pod::is_ready(pod) && pod_state.leaving_since.is_none(),
        version: pod::version(pod).into(),
        spec_up_to_date: verdict.cause == RestartCause::Current
            || revision.map_or_else(earlier, |revision| pod.labels().get(names::REVISION_LABEL) == Some(revision)),
        scheduled_for_deletion: pod_state.leaving_since.is_some() || pod::is_terminating(pod),
        rotation: Some(verdict.mode.to_string()),
        reason: Some(verdict.reason.clone()),
        pending_restart: pod_state.restart.is_some() && pod_state.leaving_since.is_none(),
        phase: planned.map(|planned| planned.phase.to_string()),
        blocked_by: blocked_by
            .or(held_by.map(|hold| hold.rule))
            .or(planned.and_then(|p| p.rule))
            .map(|rule| rule.to_string()),
    }
}
