//! How many pods the StatefulSet may have now.

use super::stalls::unknown_node;
use crate::cloud::layout::{Layout, ReplicaHealth};
use crate::cloud::pod::Process;
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::rollout::plan::words::unreadable_state;
use crate::support::text::some_of;

/// Up is at once. Down waits until every departing pod is known to be empty.
pub(super) fn size(layout: &Layout) -> (usize, Option<Finding>) {
    let cloud = layout.cloud();
    let scaling = cloud.scaling;
    let departing = || scaling.target..scaling.size.min(cloud.pods.len());
    let keeps_data = departing().all(|pod| cloud.pods[pod].data_persists);
    let never_ran = departing().all(|pod| matches!(cloud.pods[pod].process, Process::NeverRan | Process::Gone));
    let may_lose_each = || cloud.complete_state().is_ok() && layout.searched().all(|view| cloud.may_lose(view.shard));
    let has_consent = cloud.may_lose_anything() || (cloud.policy.lose_data && may_lose_each());
    let is_stop = scaling.target == 0 && (keeps_data || has_consent);
    let loses_a_claim = departing().any(|pod| cloud.pods[pod].deleted_claim.is_some());
    let skips_vacating = !scaling.vacate && scaling.target > 0 && !loses_a_claim;
    if scaling.target >= scaling.size || skips_vacating || is_stop || (never_ran && scaling.never_held_data) {
        return (scaling.target, None);
    }
    let holds_data = |&pod: &usize| {
        layout.replicas_on(pod).any(|(_, placed)| scaling.target > 0 || placed.state != ReplicaHealth::Lost)
    };
    let stall = if let Err(error) = &cloud.cluster {
        Some(finding!(SolrUnreachable, "The scale-down waits. {}", unreadable_state(error)).transient())
    } else if let Some(unknown) = unknown_node(layout, departing()) {
        Some(unknown)
    } else if !departing().any(|pod| holds_data(&pod)) {
        return (scaling.target, None);
    } else {
        let pods = some_of(departing().filter(holds_data).map(|pod| &cloud.pods[pod].name));
        let consent = format!("To accept the loss, run `{} --lose-data`.", cloud.names.command("rollout consent"));
        (scaling.target == 0)
            .then(|| finding!(DataWouldBeLost, "Scaling to zero would delete the ephemeral data of {pods}. {consent}"))
    };
    (scaling.size, stall)
}
