//! How many pods a node drain may take.

use crate::model::layout::{Layout, ReplicaHealth, ShardView};
use crate::model::pod::Process;
use crate::model::steps::NextSteps;
use crate::render::Protection;

/// How much a node drain may take.
pub(super) fn protection(layout: &Layout, next: &NextSteps) -> Protection {
    let cloud = layout.cloud();
    let pods = || 0..cloud.pods.len();
    if pods().any(|pod| !cloud.pods[pod].data_persists && !is_empty_and_ephemeral(layout, pod)) {
        return Protection::AllButEmpty;
    }
    let is_at_rest = next.pod_steps.is_empty() && next.hand_offs.is_empty() && next.plan.under_way().next().is_none();
    let is_healthy = cloud.complete_state().is_ok()
        && pods().all(|pod| layout.is_up(pod))
        && layout.searched().all(ShardView::is_healthy);
    if is_at_rest && is_healthy && !layout.shards.iter().any(|view| view.is_busy) {
        Protection::AllButOne
    } else {
        Protection::All
    }
}

/// Whether the pod's storage dies with it and there is nothing on it to lose.
pub(super) fn is_empty_and_ephemeral(layout: &Layout, index: usize) -> bool {
    let pod_state = &layout.cloud().pods[index];
    let holds_nothing = || layout.replicas_on(index).all(|(_, placed)| placed.state == ReplicaHealth::Lost);
    let is_known_empty = layout.cloud().complete_state().is_ok() && !layout.is_unknown(index) && holds_nothing();
    !pod_state.data_persists && (pod_state.process == Process::NeverRan || is_known_empty)
}
