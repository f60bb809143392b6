//! Keeps the quorum of a provided ZooKeeper while its members restart, join and leave.
//!
//! The list of voters changes by one member at a time, and every member restarts on it before the next change. Two lists
//! that differ by one have no two majorities that miss each other, so a crash at any step loses nothing.

use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;

use super::{Members, member_of, settled, stateful_set};
use crate::cloud::snapshot::{Snapshot, owner, update_revision};
use crate::cloud::{names, pod};
use crate::diagnosis::finding::Finding;
use crate::diagnosis::shards::failing_pod;
use crate::finding;
use crate::operation::action::{Action, Kind};
use crate::rollout::plan::words::not_created;
use crate::storage::claims;

#[derive(Clone, Debug, Default)]
pub struct Ensemble {
    pub members: usize,
    pub ready: usize,
    /// How many members are on an older revision.
    pub outdated: usize,
    /// What its StatefulSet is to say after this pass.
    pub next: Members,
    /// The size that it is on its way to.
    pub resizing_to: Option<u16>,
    pub restart: Option<Action>,
    pub stall: Option<Finding>,
}

impl Ensemble {
    pub fn is_restarting(&self) -> bool {
        self.restart.is_some() || self.resizing_to.is_some() || (self.outdated > 0 && self.ready < self.members)
    }
}

struct Observed<'a> {
    now: Members,
    voters: Vec<&'a Pod>,
    /// The pod that is no voter any more, and keeps the quorum of the members that have yet to learn that.
    leaver: Option<&'a Pod>,
    revision: Option<&'a String>,
    leader: Option<&'a String>,
    is_persistent: bool,
}

pub fn ensemble(snapshot: &Snapshot) -> Option<Ensemble> {
    let provided = snapshot.own_ensemble()?;
    let (seen, wanted) = (Observed::of(snapshot), provided.replicas.unwrap_or(3));
    let has = seen.now.voters;
    let is_allowed = wanted == has || [3, 5].contains(&wanted);
    let is_lone_and_ephemeral = has == 1 && !seen.is_persistent;
    let target = if is_allowed && !is_lone_and_ephemeral { wanted } else { has };
    let may_step = seen.is_settled() && !snapshot.is_paused();

    let last = seen.voters.iter().find(|pod| member_of(**pod) == has.checked_sub(1));
    // Members on the shorter list could not follow a leader that is not on it.
    let leading_leaver = last.filter(|pod| may_step && target < has && seen.leads(pod)).copied();
    let next = match () {
        () if seen.now.pods > has && !seen.needs_leaver() => Members { voters: has, pods: has },
        () if may_step && target > has => Members { voters: has + 1, pods: has + 1 },
        () if may_step && target < has && leading_leaver.is_none() => Members { voters: has - 1, pods: has },
        () => seen.now,
    };
    let keeps_its_claim = |pod: &&Pod| claims::being_deleted_under(snapshot, pod).is_none();
    let restart = seen.next_to_restart().or(leading_leaver).filter(keeps_its_claim).filter(|_| next == seen.now);

    let outdated = seen.voters.iter().filter(|pod| seen.is_outdated(pod)).count();
    let mut current = seen.voters.iter().filter(|pod| !seen.is_outdated(pod));
    let refused = snapshot.inputs.zookeeper_creation_error.as_ref();
    let fault = (current.find_map(|pod| Some((pod.name_any(), pod::fault(pod, snapshot.now)?))))
        .or(refused.map(|error| (format!("A pod of {}", snapshot.names().part("zookeeper")), not_created(error))));
    let wants_ephemeral = provided.ephemeral.is_some() && provided.persistence.is_none();
    let stall = if !is_allowed {
        Some(finding!(
            ZookeeperChangeRefused,
            "A provided ZooKeeper cannot go from {has} to {wanted} members. It can grow to 3 or 5, and shrink to 3. Set its \
             replicas to one of these, or back to {has}."
        ))
    } else if stateful_set(snapshot).is_some() && seen.is_persistent == wants_ephemeral {
        Some(finding!(
            ZookeeperChangeRefused,
            "A provided ZooKeeper cannot change between persistent and ephemeral storage. Undo that change."
        ))
    } else if is_lone_and_ephemeral && seen.is_all_ready() && (outdated > 0 || wanted != has) {
        Some(finding!(
            ZookeeperChangeRefused,
            "ZooKeeper has one member with ephemeral storage, so its restart would lose every collection. Undo the change. \
             To accept the loss, delete its pod."
        ))
    } else {
        fault.as_ref().map(|(pod, fault)| failing_pod(pod, fault))
    };
    Some(Ensemble {
        members: has.into(),
        ready: seen.ready(),
        outdated,
        next,
        resizing_to: (target != has || seen.now.pods > has || seen.has_other_lists()).then_some(target),
        restart: restart.map(|pod| {
            Action::delete(Kind::Pod, pod).announced("ZookeeperRestarting", format!("Restarting {}.", pod.name_any()))
        }),
        stall,
    })
}

fn voters_of(pod: &Pod) -> Option<u16> {
    pod.labels().get(names::ENSEMBLE_SIZE_LABEL)?.parse().ok()
}

impl<'a> Observed<'a> {
    fn of(snapshot: &'a Snapshot) -> Self {
        let (set, now) = (stateful_set(snapshot), settled(snapshot));
        let own = snapshot.zookeeper_pods().filter(|pod| owner(*pod) == set.and_then(|set| set.metadata.uid.as_ref()));
        let (voters, others): (Vec<_>, Vec<_>) = own.partition(|pod| member_of(*pod) < Some(now.voters));
        let claims = set.and_then(|set| set.spec.as_ref()?.volume_claim_templates.as_ref());
        Self {
            now,
            voters,
            leaver: others.first().copied(),
            revision: set.and_then(update_revision),
            leader: snapshot.inputs.zookeeper_leader.as_ref(),
            is_persistent: claims.is_some_and(|claims| !claims.is_empty()),
        }
    }

    fn leads(&self, pod: &Pod) -> bool {
        self.leader.is_some() && pod.metadata.name.as_ref() == self.leader
    }

    fn is_outdated(&self, pod: &Pod) -> bool {
        self.revision.is_some() && pod.labels().get(names::REVISION_LABEL) != self.revision && !pod::is_terminating(pod)
    }

    /// A member is Ready only while it is in the quorum and synced.
    fn ready(&self) -> usize {
        self.voters.iter().filter(|pod| pod::is_ready(pod)).count()
    }

    fn is_all_ready(&self) -> bool {
        self.ready() == usize::from(self.now.voters)
    }

    fn has_other_lists(&self) -> bool {
        self.voters.iter().any(|pod| voters_of(pod).is_some_and(|voters| voters != self.now.voters))
    }

    fn is_current(&self) -> bool {
        self.revision.is_some() && self.is_all_ready() && !self.voters.iter().any(|pod| self.is_outdated(pod))
    }

    fn is_settled(&self) -> bool {
        self.is_current() && self.leaver.is_none() && self.now.pods == self.now.voters
    }

    fn needs_leaver(&self) -> bool {
        !self.is_current() && self.leaver.is_some_and(|leaver| pod::is_ready(leaver) && !self.leads(leaver))
    }

    /// One goes only when all the others are Ready, and the leader goes last.
    fn next_to_restart(&self) -> Option<&'a Pod> {
        let has_quorum = self.ready() > usize::from(self.now.voters / 2);
        let runs = |pod: &&Pod| pod::container_status(pod, "zookeeper").is_some_and(|it| it.started == Some(true));
        // A lone member runs standalone, so the second cannot become Ready before the first has restarted.
        let awaits_first = self.now.voters == 2 && self.voters.iter().copied().filter(runs).count() == 2;
        let is_leaver_going = self.leaver.is_some() && self.now.pods == self.now.voters;
        let may_go = |pod: &&Pod| match pod::is_ready(pod) {
            true if voters_of(pod) == Some(1) && awaits_first => self.is_persistent,
            true => self.is_all_ready() && !is_leaver_going && (self.is_persistent || self.now.voters > 1),
            // A member that is out of the quorum takes nothing with it, unless its disk does.
            false => self.is_persistent || has_quorum,
        };
        let outdated = self.voters.iter().copied().filter(|pod| self.is_outdated(pod));
        outdated.filter(may_go).max_by_key(|pod| (!pod::is_ready(pod), !self.leads(pod), pod.name_any()))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::diagnosis::code::Code;
    use crate::testing::created;

    /// Each member is `R` ready or `-` not, then `o` if it is outdated, and `c` if its claim is deleted. Returns the member to restart, and the stall.
    fn next(members: &str, is_persistent: bool) -> (Option<String>, Option<Code>) {
        let size = members.split(' ').count();
        let storage = if is_persistent { "persistence" } else { "ephemeral" };
        let mut snapshot = created(json!({ "zookeeperRef": { "provided": { "replicas": size, storage: {} } } }));
        let claims: &[Value] = if is_persistent { &[json!({})] } else { &[] };
        let set = json!({
            "metadata": { "name": "books-solrcloud-zookeeper", "uid": "set" },
            "spec": { "selector": {}, "template": {}, "volumeClaimTemplates": claims },
            "status": { "replicas": size, "updateRevision": "new" },
        });
        let claim_of = |index: usize| format!("data-books-solrcloud-zookeeper-{index}");
        let deleted_claim = |(index, _)| {
            let labels = json!({ names::TECHNOLOGY_LABEL: names::ZOOKEEPER });
            json!({ "metadata": { "name": claim_of(index), "labels": labels, "deletionTimestamp": snapshot.now } })
        };
        let deleted: Vec<Value> =
            members.split(' ').enumerate().filter(|(_, it)| it.contains('c')).map(deleted_claim).collect();
        let pod = |(index, member): (usize, &str)| {
            json!({
                "metadata": {
                    "name": format!("zk-{index}"),
                    "labels": { names::TECHNOLOGY_LABEL: names::ZOOKEEPER, names::REVISION_LABEL: if member.contains('o') { "old" } else { "new" } },
                    "ownerReferences": [{ "apiVersion": "", "kind": "", "name": "", "uid": "set", "controller": true }],
                    "deletionTimestamp": member.contains('x').then_some(snapshot.now),
                },
                "spec": {
                    "containers": [], "nodeName": "node",
                    "volumes": [{ "name": "data", "persistentVolumeClaim": { "claimName": claim_of(index) } }],
                },
                "status": { "conditions": [{ "type": "Ready", "status": if member.contains('R') { "True" } else { "False" } }] },
            })
        };
        let pods: Vec<Value> = members.split(' ').enumerate().map(pod).collect();
        snapshot.objects =
            serde_json::from_value(json!({ "statefulSets": [set], "pods": pods, "claims": deleted })).unwrap();
        let ensemble = ensemble(&snapshot).unwrap();
        (ensemble.restart.map(|action| action.name), ensemble.stall.map(|stall| stall.code))
    }

    #[test]
    fn a_member_whose_claim_is_being_deleted_is_not_restarted() {
        assert_eq!([next("Ro", true).0, next("Roc", true).0], [Some("zk-0".into()), None]);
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
        assert_eq!(next("Ro", false), (None, Some(Code::ZookeeperChangeRefused)));
    }

    /// A model of the StatefulSet: each member as the size of its list, and whether it is Ready.
    struct Resize {
        set: Members,
        members: Vec<(u16, bool)>,
        leader: usize,
    }

    impl Resize {
        fn snapshot(&self, wanted: u16) -> Snapshot {
            let mut snapshot = created(json!({ "zookeeperRef": { "provided": { "replicas": wanted } } }));
            let labels = |voters: u16| json!({ names::TECHNOLOGY_LABEL: names::ZOOKEEPER, names::REVISION_LABEL: voters.to_string(), names::ENSEMBLE_SIZE_LABEL: voters.to_string() });
            let set = json!({
                "metadata": { "name": "books-solrcloud-zookeeper", "uid": "set" },
                "spec": { "replicas": self.set.pods, "selector": {}, "template": { "metadata": { "labels": labels(self.set.voters) } }, "volumeClaimTemplates": [{}] },
                "status": { "replicas": 0, "updateRevision": self.set.voters.to_string() },
            });
            let pod = |(index, (voters, is_ready)): (usize, &(u16, bool))| {
                let owner = json!({ "apiVersion": "", "kind": "", "name": "", "uid": "set", "controller": true });
                let container = json!({ "name": "zookeeper", "started": true, "ready": true, "image": "", "imageID": "", "restartCount": 0 });
                json!({
                    "metadata": { "name": format!("zk-{index}"), "labels": labels(*voters), "ownerReferences": [owner] },
                    "status": { "conditions": [{ "type": "Ready", "status": if *is_ready { "True" } else { "False" } }], "containerStatuses": [container] },
                })
            };
            let pods: Vec<Value> = self.members.iter().enumerate().map(pod).collect();
            snapshot.objects = serde_json::from_value(json!({ "statefulSets": [set], "pods": pods })).unwrap();
            snapshot.inputs.zookeeper_leader = Some(format!("zk-{}", self.leader));
            snapshot
        }
    }

    #[test]
    fn a_resize_never_mixes_lists_that_differ_by_two_whichever_member_crashes() {
        for (seed, (from, to)) in (0..120).zip([(1, 3), (3, 5), (5, 3), (1, 5)].into_iter().cycle()) {
            let mut rng = fastrand::Rng::with_seed(seed);
            let members = vec![(from, true); from.into()];
            let mut zk =
                Resize { set: Members { voters: from, pods: from }, members, leader: rng.usize(..usize::from(from)) };
            let has_crashes = seed >= 40;
            for step in 0.. {
                let found = ensemble(&zk.snapshot(to)).unwrap();
                assert!(step < 400 && found.stall.is_none(), "seed {seed} does not end");
                if found.resizing_to.is_none() {
                    break;
                }
                zk.set = found.next;
                zk.members.resize(zk.set.pods.into(), (zk.set.voters, false));
                let crashed = (has_crashes && rng.u8(..8) == 0).then(|| rng.usize(..zk.members.len()));
                for member in found.restart.map(|action| action.name[3..].parse().unwrap()).into_iter().chain(crashed) {
                    zk.members[member] = (zk.set.voters, false);
                    let heirs = (0..usize::from(zk.set.voters)).filter(|heir| *heir != member);
                    zk.leader = heirs.max().filter(|_| member == zk.leader).unwrap_or(zk.leader);
                }
                let lists = || zk.members.iter().map(|(voters, _)| *voters);
                assert!(lists().max().unwrap() - lists().min().unwrap() <= 1, "seed {seed}: {:?}", zk.members);
                let (up, needed) =
                    (zk.members.iter().filter(|(_, is_ready)| *is_ready).count(), zk.members[zk.leader].0 / 2);
                assert!(
                    has_crashes || from == 1 || up > needed.into(),
                    "seed {seed} loses the quorum: {:?}",
                    zk.members
                );
                let member = rng.usize(..zk.members.len());
                zk.members[member].1 |= member < zk.members[member].0.into();
            }
            assert_eq!(
                zk.members.iter().map(|(voters, _)| *voters).collect::<Vec<_>>(),
                vec![to; to.into()],
                "seed {seed}"
            );
        }
    }
}
