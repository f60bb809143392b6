//! Which ZooKeeper the cloud uses, whether it may change, and keeping a provided ensemble's quorum.

use std::sync::LazyLock;

use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{Pod, PodSpec};
use kube::ResourceExt;
use solrcloud_crd::{ConnectionInfo, ProvidedZookeeper, ZookeeperAcl, given};

use crate::action::{Action, Kind};
use crate::fleet::Process;
use crate::names;
use crate::operate::Stall;
use crate::pod::{self, Identity};
use crate::request::{Ask, Request};
use crate::snapshot::{Snapshot, ZookeeperContents, has_technology, owner, update_revision};
use crate::text::some_of;

#[derive(Clone, Debug, PartialEq)]
pub struct Connection {
    pub servers: String,
    pub chroot: String,
    pub acl: Option<ZookeeperAcl>,
    pub read_only_acl: Option<ZookeeperAcl>,
}

impl Connection {
    /// As Solr's `ZK_HOST`.
    pub fn host(&self) -> String {
        format!("{}{}", self.servers, self.chroot.trim_end_matches('/'))
    }

    pub fn info(self, snapshot: &Snapshot) -> ConnectionInfo {
        let external = snapshot.spec().zookeeper_ref.connection_info.as_ref();
        ConnectionInfo {
            internal_connection_string: Some(self.servers),
            external_connection_string: external.and_then(|info| info.external_connection_string.clone()),
            chroot: Some(self.chroot),
            acl: self.acl,
            read_only_acl: self.read_only_acl,
        }
    }
}

pub fn provided(snapshot: &Snapshot) -> Option<&ProvidedZookeeper> {
    static DEFAULT: LazyLock<ProvidedZookeeper> = LazyLock::new(ProvidedZookeeper::default);
    let reference = &snapshot.spec().zookeeper_ref;
    reference.connection_info.is_none().then(|| reference.provided.as_ref().unwrap_or(&DEFAULT))
}

/// The ensemble, if it is our own StatefulSet's and not the ZooKeeper operator's.
pub fn own_ensemble(snapshot: &Snapshot) -> Option<&ProvidedZookeeper> {
    provided(snapshot).filter(|_| !snapshot.inputs.zookeeper_operator)
}

pub fn stateful_set(snapshot: &Snapshot) -> Option<&StatefulSet> {
    let set = snapshot.stateful_set_named(&snapshot.names().part("zookeeper"));
    set.filter(|set| owner(*set).is_none_or(|owner| snapshot.cloud.metadata.uid.as_ref() == Some(owner)))
}

pub fn connection(snapshot: &Snapshot) -> Connection {
    let (names, spec) = (snapshot.names(), snapshot.spec());
    let (name, namespace) = (names.part("zookeeper"), &names.namespace);
    let (servers, chroot, acl, read_only_acl) = match (provided(snapshot), &spec.zookeeper_ref.connection_info) {
        (Some(provided), _) => {
            let domain = given(&spec.solr_addressability.kube_domain).unwrap_or("cluster.local");
            let member = |index| format!("{name}-{index}.{name}-headless.{namespace}.svc.{domain}:2181");
            let servers = match snapshot.inputs.zookeeper_operator {
                true => (0..provided.replicas.unwrap_or(3)).map(member).collect::<Vec<_>>().join(","),
                false => format!("{name}-client.{namespace}:2181"),
            };
            (servers, &provided.chroot, &provided.acl, &provided.read_only_acl)
        }
        (None, Some(info)) => {
            let servers = given(&info.internal_connection_string).or(given(&info.external_connection_string));
            (servers.unwrap_or_default().split_whitespace().collect(), &info.chroot, &info.acl, &info.read_only_acl)
        }
        (None, None) => (String::new(), &None, &None, &None),
    };
    // People also write the chroot as ZooKeeper's own tools do, after the last server.
    let (servers, inline) = servers.split_once('/').unwrap_or((&servers, ""));
    let path = inline.split('/').chain(given(chroot).unwrap_or_default().split('/')).filter(|part| !part.is_empty());
    let chroot = format!("/{}", path.collect::<Vec<_>>().join("/"));
    Connection { servers: servers.into(), chroot, acl: acl.clone(), read_only_acl: read_only_acl.clone() }
}

fn host_in(spec: &PodSpec) -> Option<String> {
    let host = Identity { spec, name: "", namespace: "", address: "" }.env("ZK_HOST")?;
    Some(host.trim_end_matches('/').into())
}

/// Every `ZK_HOST` that a pod uses, or a new one would.
pub fn hosts_in_use(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let pods = snapshot.solr_pods().into_values().filter_map(|pod| pod.spec.as_ref());
    snapshot.next_pod().into_iter().chain(pods).filter_map(host_in)
}

/// The connection that pods get from `zookeeperRef`, unless the user sets the variable.
fn wanted(snapshot: &Snapshot) -> Option<Connection> {
    let is_overridden =
        snapshot.spec().custom_solr_kube_options.pod_options.env_vars.iter().any(|env| env.name == "ZK_HOST");
    Some(connection(snapshot)).filter(|wanted| !is_overridden && !wanted.servers.is_empty())
}

/// The ZooKeeper that the spec is moving the cloud to. The controller looks into it before any pod is told.
pub fn pending_change(snapshot: &Snapshot) -> Option<Connection> {
    let next = hosts_in_use(snapshot).next()?;
    wanted(snapshot).filter(|wanted| wanted.host() != next)
}

fn has_consent(host: &str, requests: &[Request]) -> bool {
    requests.iter().any(|request| matches!(&request.ask, Ask::UseZookeeper { connection } if connection == host))
}

/// The spec's `ZK_HOST`, while some pod has another.
pub fn unfinished_change(snapshot: &Snapshot) -> Option<String> {
    wanted(snapshot).map(|it| it.host()).filter(|wanted| hosts_in_use(snapshot).any(|host| host != *wanted))
}

pub fn is_changing_by_consent(snapshot: &Snapshot, requests: &[Request]) -> bool {
    unfinished_change(snapshot).is_some_and(|host| has_consent(&host, requests))
}

/// A copy of an ensemble has the collections too, and a rollout into it would split the cloud in two.
fn as_another_cluster(snapshot: &Snapshot, theirs: &ZookeeperContents) -> Option<String> {
    let running = snapshot.solr_pods().into_values().filter(|pod| pod::process(pod, false) == Process::Running);
    let stranger = running.filter_map(Identity::of).find(|pod| !theirs.live_nodes.contains(&pod.node()))?;
    Some(format!(
        "does not list {} as live, so the pods would run as two clusters and could lose writes; \
         undo the change and make it with the cloud scaled to 0",
        stranger.name
    ))
}

/// A typo must not roll pods into an empty cluster.
pub fn unsafe_change(snapshot: &Snapshot, requests: &[Request], known_collections: &[String]) -> Option<Stall> {
    let host = pending_change(snapshot).map(|wanted| wanted.host()).filter(|host| !has_consent(host, requests))?;
    let ours: Vec<&str> = match &snapshot.solr.cluster {
        Ok(cluster) => cluster.collections().collect(),
        Err(_) => known_collections.iter().map(String::as_str).collect(),
    };
    let why = match &snapshot.inputs.new_zookeeper {
        Some(Ok(theirs)) => {
            let missing = some_of(ours.into_iter().filter(|ours| !theirs.collections.iter().any(|it| it == ours)));
            match missing.is_empty() {
                true => as_another_cluster(snapshot, theirs)?,
                false => format!("lacks this cloud's collections ({missing}); correct the spec"),
            }
        }
        Some(Err(error)) => format!("cannot be read: {error}; correct the spec"),
        None => "has not been checked; wait".into(),
    };
    let consent = snapshot.names().command("rollout consent");
    let message = format!("the new ZooKeeper {host} {why}, or go ahead with `{consent} --zookeeper`");
    Some(Stall::new("ZookeeperChangeHeld", message))
}

/// The size of the ensemble whose data exists, if any does.
fn existing_size(snapshot: &Snapshot) -> Option<u16> {
    let template =
        stateful_set(snapshot).and_then(|set| set.spec.as_ref()?.template.metadata.as_ref()?.labels.as_ref());
    let claims = snapshot.objects.claims.iter().filter(|claim| has_technology(*claim, names::ZOOKEEPER));
    let mut labels = template.into_iter().chain(claims.map(ResourceExt::labels));
    labels.find_map(|labels| labels.get(names::ENSEMBLE_SIZE_LABEL)?.parse().ok())
}

/// The size never changes, because new, empty members could outvote those with data and wipe it.
pub fn size(snapshot: &Snapshot, provided: &ProvidedZookeeper) -> u16 {
    existing_size(snapshot).or(provided.replicas).unwrap_or(3)
}

#[derive(Default)]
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
    let refused = |message: String| Some(Stall::new("ZookeeperChangeRefused", message));
    let stall = if wanted != members {
        refused(format!(
            "a provided ZooKeeper cannot be resized from {members} to {wanted} members; put replicas back to {members}"
        ))
    } else if set.is_some() && is_persistent == (provided.ephemeral.is_some() && provided.persistence.is_none()) {
        refused("a provided ZooKeeper cannot change between persistent and ephemeral storage; put it back".into())
    } else if outdated > 0 && is_all_ready && next.is_none() {
        refused(
            "restarting the only, ephemeral ZooKeeper would lose every collection; undo the change, or delete its pod"
                .into(),
        )
    } else {
        fault.map(|(pod, fault)| Stall::new("PodFailing", format!("{pod}: {fault}")))
    };
    let restart = next.map(|pod| {
        Action::delete(Kind::Pod, *pod).announced("ZookeeperRestarting", format!("restarting {}", pod.name_any()))
    });
    Some(Ensemble { members: members.into(), ready, outdated, restart, stall })
}
