//! Keeps the quorum of a provided ZooKeeper while its members restart.

use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;

use crate::model::action::{Action, Kind};
use crate::model::snapshot::{Snapshot, owner, update_revision};
use crate::model::stall::Stall;
use crate::model::zookeeper::{own_ensemble, size, stateful_set};
use crate::model::{names, pod};
use crate::words::stalls::StallCause;

#[derive(Clone, Debug, Default)]
pub struct Ensemble {
    pub members: usize,
    pub ready: usize,
    /// How many members are on an older revision.
    pub outdated: usize,
    pub restart: Option<Action>,
    pub stall: Option<Stall>,
}

impl Ensemble {
    pub fn is_restarting(&self) -> bool {
        self.restart.is_some() || (self.outdated > 0 && self.ready < self.members)
    }
}

/// A member is Ready only while it is in the quorum and synced, so one goes only when all the others are Ready.
pub fn ensemble(snapshot: &Snapshot) -> Option<Ensemble> {
    let provided = own_ensemble(snapshot)?;
    let (members, wanted) = (size(snapshot, provided), provided.replicas.unwrap_or(3));
    let set = stateful_set(snapshot);
    let pods: Vec<&Pod> =
        snapshot.zookeeper_pods().filter(|pod| owner(*pod) == set.and_then(|set| set.metadata.uid.as_ref())).collect();
    let revision = set.and_then(update_revision);
    let is_outdated = |pod: &&&Pod| {
        revision.is_some() && pod.labels().get(names::REVISION_LABEL) != revision && !pod::is_terminating(pod)
    };
    let ready = pods.iter().filter(|pod| pod::is_ready(pod)).count();
    let is_persistent =
        set.and_then(|set| set.spec.as_ref()?.volume_claim_templates.as_ref()).is_some_and(|claims| !claims.is_empty());

    let is_all_ready = ready == usize::from(members);
    let has_quorum = ready > usize::from(members / 2);
    let may_go = |pod: &&&Pod| match pod::is_ready(pod) {
        true => is_all_ready && (is_persistent || members > 1),
        // A member that is out of the quorum takes nothing with it, unless its disk does.
        false => is_persistent || has_quorum,
    };
    let next = pods.iter().filter(is_outdated).filter(may_go).max_by_key(|pod| (!pod::is_ready(pod), pod.name_any()));
    let outdated = pods.iter().filter(is_outdated).count();
    let fault = pods
        .iter()
        .filter(|pod| !is_outdated(pod))
        .find_map(|pod| Some((pod.name_any(), pod::fault(pod, snapshot.now)?)));
    let cause = if wanted != members {
        Some(StallCause::EnsembleResized { has: members, wanted })
    } else if set.is_some() && is_persistent == (provided.ephemeral.is_some() && provided.persistence.is_none()) {
        Some(StallCause::EnsembleChangesStorage)
    } else if outdated > 0 && is_all_ready && next.is_none() {
        Some(StallCause::EnsembleWouldLoseData)
    } else {
        fault.as_ref().map(|(pod, fault)| StallCause::PodFailing { pod, fault })
    };
    let stall = cause.map(|cause| cause.stall(&snapshot.names()));
    let restart = next.map(|pod| {
        Action::delete(Kind::Pod, *pod).announced("ZookeeperRestarting", format!("Restarting {}.", pod.name_any()))
    });
    Some(Ensemble { members: members.into(), ready, outdated, restart, stall })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::stall::StallReason;
    use crate::testing::created;

    /// Each member is `R` ready or `-` not, then `o` if it is outdated. Returns the member to restart, and the stall.
    fn next(members: &str, is_persistent: bool) -> (Option<String>, Option<StallReason>) {
        let size = members.split(' ').count();
        let storage = if is_persistent { "persistence" } else { "ephemeral" };
        let mut snapshot = created(json!({ "zookeeperRef": { "provided": { "replicas": size, storage: {} } } }));
        let claims: &[Value] = if is_persistent { &[json!({})] } else { &[] };
        let set = json!({
            "metadata": { "name": "books-solrcloud-zookeeper", "uid": "set" },
            "spec": { "selector": {}, "template": {}, "volumeClaimTemplates": claims },
            "status": { "replicas": size, "updateRevision": "new" },
        });
        let pod = |(index, member): (usize, &str)| {
            json!({
                "metadata": {
                    "name": format!("zk-{index}"),
                    "labels": { names::TECHNOLOGY_LABEL: names::ZOOKEEPER, names::REVISION_LABEL: if member.contains('o') { "old" } else { "new" } },
                    "ownerReferences": [{ "apiVersion": "", "kind": "", "name": "", "uid": "set", "controller": true }],
                    "deletionTimestamp": member.contains('x').then_some(snapshot.now),
                },
                "status": { "conditions": [{ "type": "Ready", "status": if member.contains('R') { "True" } else { "False" } }] },
            })
        };
        let pods: Vec<Value> = members.split(' ').enumerate().map(pod).collect();
        snapshot.objects = serde_json::from_value(json!({ "statefulSets": [set], "pods": pods })).unwrap();
        let ensemble = ensemble(&snapshot).unwrap();
        (ensemble.restart.map(|action| action.name), ensemble.stall.map(|stall| stall.reason))
    }

    #[test]
    fn a_member_restarts_only_when_the_quorum_and_the_data_can_spare_it() {
        for (members, is_persistent, restarts) in [
            ("R R R", true, None),
            ("Ro Ro Ro", true, Some("zk-2")),
            ("Ro Ro R", false, Some("zk-1")),
            ("Ro Ro -", true, None),
            // An `x` is terminating.
            ("Ro Ro Rox", true, None),
            ("-o Ro Ro", true, Some("zk-0")),
            ("-o -o Ro", true, Some("zk-1")),
            ("-o Ro Ro", false, Some("zk-0")),
            ("-o -o Ro", false, None),
            ("-o -o -o Ro Ro", false, None),
            ("Ro", true, Some("zk-0")),
            ("R", false, None),
        ] {
            assert_eq!(
                next(members, is_persistent),
                (restarts.map(Into::into), None),
                "{members}, persistent: {is_persistent}"
            );
        }
        assert_eq!(next("Ro", false), (None, Some(StallReason::ZookeeperChangeRefused)));
    }
}
