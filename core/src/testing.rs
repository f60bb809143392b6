//! Builders for tests and benchmarks. Every cloud here is `books` in namespace `shop`.
#![allow(clippy::unwrap_used, clippy::panic)]

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::cloud::cloud_state::{CloudState, PodState};
use crate::cloud::names::{self, Names};
use crate::cloud::snapshot::{Objects, Snapshot};
use crate::operation::action::{Kind, Verb};
use crate::render::Renderer;
use crate::solr_state::cluster_state::{ClusterState, Replica, ReplicaState, ReplicaType, Shard};
use crate::solr_state::figures::{CoreFigures, Figures, PodFigures, Traffic, Usage};
use crate::solr_state::solr_view::{Health, Overseer};
use crate::support::json::{self, digest, merged};
use crate::{decision, zookeeper};

pub fn names() -> Names {
    Names { cloud: "books".into(), namespace: "shop".into() }
}

pub fn node(pod: usize) -> String {
    format!("books-solrcloud-{pod}.shop:8983_solr")
}

pub fn now() -> Timestamp {
    "2027-01-01T12:00:00Z".parse().unwrap()
}

/// Each shard is a list of replicas, such as `"0* 1T 2Pr"`: a pod's number, `o` for another cloud's live node or `v` for
/// a vanished one; then `*` leader, `T` TLOG, `P` PULL, `r` recovering, `d` down, `f` recovery failed.
pub fn cluster(pods: usize, shards: &[impl AsRef<str>]) -> ClusterState {
    let other = "films-solrcloud-0.shop:8983_solr";
    let replica = |shard: usize, index: usize, word: &str| {
        let flagged = |flag| word.contains(flag);
        let digits: String = word.chars().filter(char::is_ascii_digit).collect();
        let states = [('r', ReplicaState::Recovering), ('d', ReplicaState::Down), ('f', ReplicaState::RecoveryFailed)];
        let kinds = [('T', ReplicaType::Tlog), ('P', ReplicaType::Pull)];
        Replica {
            name: format!("core_node{shard}{index}"),
            core: format!("docs_shard{shard}_replica_n{index}"),
            node: digits.parse().map_or_else(|_| if flagged('o') { other } else { "gone:8983_solr" }.into(), node),
            state: states.into_iter().find(|(flag, _)| flagged(*flag)).map_or(ReplicaState::Active, |(_, state)| state),
            kind: kinds.into_iter().find(|(flag, _)| flagged(*flag)).map_or(ReplicaType::Nrt, |(_, kind)| kind),
            leader: flagged('*'),
        }
    };
    let shard = |(replicas, number): (&_, usize)| Shard {
        collection: "docs".into(),
        name: format!("shard{number}"),
        replicas: AsRef::<str>::as_ref(replicas)
            .split_whitespace()
            .zip(0..)
            .map(|(word, index)| replica(number, index, word))
            .collect(),
        ..Shard::default()
    };
    ClusterState {
        live_nodes: (0..pods).map(node).chain([other.into()]).collect(),
        shards: shards.iter().zip(1..).map(shard).collect(),
    }
}

/// Running pods with persistent data, none of them outdated.
pub fn cloud_state(pods: usize, shards: &[impl AsRef<str>]) -> CloudState {
    let members = (0..pods).map(|pod| PodState::running(names().part(pod), node(pod))).collect();
    CloudState { names: names(), now: now(), ..CloudState::new(members, Ok(Arc::new(cluster(pods, shards)))) }
}

/// Solr's state, to edit.
pub fn state(cloud: &mut CloudState) -> &mut ClusterState {
    Arc::make_mut(cloud.cluster.as_mut().unwrap())
}

/// A state as CLUSTERSTATUS gives it.
pub fn reply(state: &ClusterState) -> Value {
    let mut collections = json!({});
    for shard in &state.shards {
        let entry = &mut collections[&shard.collection]["shards"][&shard.name];
        *entry = json!({ "range": "80000000-7fffffff", "state": shard.state, "health": "GREEN", "replicas": {} });
        for replica in &shard.replicas {
            entry["replicas"][&replica.name] = json::without_nulls(json!({
                "core": replica.core, "node_name": replica.node, "state": replica.state, "type": replica.kind,
                "base_url": format!("http://{}", replica.node.replace("_solr", "/solr")),
                "force_set_state": "false", "leader": replica.leader.then_some("true"),
            }));
        }
    }
    json!({ "responseHeader": { "status": 0, "QTime": 3 }, "cluster": { "collections": collections, "live_nodes": state.live_nodes } })
}

/// A SolrCloud that has just been created.
pub fn created(spec: Value) -> Snapshot {
    let metadata = json!({ "name": "books", "namespace": "shop", "uid": "cloud", "generation": 1 });
    let cloud = json!({ "metadata": metadata, "spec": spec, "status": { "observedGeneration": -1 } });
    Snapshot::new(serde_json::from_value(cloud).unwrap(), Objects::default(), now())
}

/// A cloud with persistent data that is up and current, with the status that the controller gives it.
pub fn running(spec: Value, shards: &[impl AsRef<str>]) -> Snapshot {
    let base = json!({
        "solrImage": { "tag": "9.10.1" },
        "dataStorage": { "persistent": {} },
        "zookeeperRef": { "connectionInfo": { "internalConnectionString": "zk:2181" } },
    });
    let mut snapshot = created(merged(base, spec));
    let revision = apply(&mut snapshot);
    let (template, pods) = (Renderer::new(&snapshot).template().unwrap(), snapshot.spec().pod_count());
    let pod = |index: usize| {
        let metadata = json!({
            "name": names().part(index), "namespace": "shop", "uid": format!("pod-{index}"),
            "labels": { names::REVISION_LABEL: revision }, "creationTimestamp": "2027-01-01T09:00:00Z",
            "ownerReferences": [{ "apiVersion": "apps/v1", "kind": "StatefulSet", "name": "s", "uid": "set", "controller": true }],
        });
        let container = |container: &Value| {
            let status =
                json!({ "ready": true, "started": true, "restartCount": 0, "imageID": "", "state": { "running": {} } });
            merged(
                status,
                json!({ "name": container["name"], "image": container["image"], "resources": container["resources"] }),
            )
        };
        let status = json!({
            "podIP": "10.0.0.1",
            "conditions": [{ "type": "Ready", "status": "True" }, { "type": "ContainersReady", "status": "True" }],
            "containerStatuses": json::items(&template["spec"]["containers"]).iter().map(container).collect::<Vec<_>>(),
        });
        serde_json::from_value(merged(template.clone(), json!({ "metadata": metadata, "status": status }))).unwrap()
    };
    snapshot.objects.pods = (0..pods).map(pod).collect();
    snapshot.solr.cluster = Ok(Arc::new(cluster(pods, shards)));
    snapshot.solr.health = (0..pods).map(|pod| (names().part(pod), Health::Settled)).collect();
    snapshot.solr.overseer = Overseer::On(node(0));
    store_status(&mut snapshot);
    snapshot
}

/// The cloud once a change of spec has reached its StatefulSet.
pub fn edited(mut snapshot: Snapshot, change: Value) -> Snapshot {
    snapshot.cloud.spec =
        serde_json::from_value(json::without_nulls(merged(json!(snapshot.cloud.spec), change))).unwrap();
    apply(&mut snapshot);
    snapshot
}

pub fn store_status(snapshot: &mut Snapshot) {
    snapshot.cloud.status = Some(decision::decide(snapshot).status);
}

/// Does what the controller and then Kubernetes do with a new template, and returns the revision's name.
fn apply(snapshot: &mut Snapshot) -> String {
    let renderer = Renderer::new(snapshot);
    let template = renderer.template().unwrap();
    let revision = format!("books-{}", digest(template.to_string()));
    let objects = renderer.objects(
        Some(&template),
        snapshot.size().unwrap_or(snapshot.spec().pod_count()),
        None,
        zookeeper::settled(snapshot),
    );
    let set = objects.into_iter().rev().find_map(|action| match action.verb {
        Verb::Apply(manifest) if action.kind == Kind::StatefulSet => Some(manifest),
        _ => None,
    });
    let live = json!({ "metadata": { "uid": "set" }, "status": { "replicas": 0, "updateRevision": revision } });
    snapshot.objects.stateful_sets = vec![serde_json::from_value(merged(set.unwrap(), live)).unwrap()];
    let stored =
        json!({ "metadata": { "name": revision }, "revision": 1, "data": { "spec": { "template": template } } });
    snapshot.objects.revisions.push(serde_json::from_value(stored).unwrap());
    revision
}

/// The text with a few characters dropped, replaced or repeated.
pub fn damaged(text: &str, rng: &mut fastrand::Rng) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    for _ in 0..rng.usize(1..4) {
        let (at, other) = (rng.usize(..chars.len()), chars[rng.usize(..chars.len())]);
        match rng.u8(..3) {
            0 => drop(chars.remove(at)),
            1 => chars.insert(at, other),
            _ => chars[at] = rng.choice("09-*/,\"{}[]:\\ \né\0".chars().collect::<Vec<_>>()).unwrap(),
        }
    }
    chars.into_iter().collect()
}

/// The same pods, with storage that dies with them.
pub fn ephemeral(mut snapshot: Snapshot) -> Snapshot {
    for pod in &mut snapshot.objects.pods {
        let volume = serde_json::from_value(json!({ "name": "data", "emptyDir": {} })).unwrap();
        pod.spec.as_mut().unwrap().volumes.as_mut().unwrap().push(volume);
    }
    snapshot
}

/// A SolrBackup called `nightly` that has just been created.
pub fn backup(spec: Value) -> solrcloud_crd::SolrBackup {
    let metadata = json!({ "name": "nightly", "namespace": "shop", "uid": "backup", "generation": 1 });
    let spec = merged(json!({ "solrCloud": "books" }), spec);
    serde_json::from_value(json!({ "metadata": metadata, "spec": spec, "status": { "observedGeneration": -1 } }))
        .unwrap()
}

/// The cloud with so many documents and bytes in each shard, and so many free bytes on each pod.
pub fn with_sizes(mut cloud: CloudState, shards: &[u64], free: &[u64]) -> CloudState {
    let pod = |(pod, free): (&PodState, &u64)| {
        let (heap, disk) = (Usage { used: 100 << 20, total: 400 << 20 }, Usage { used: 1000, total: 1000 + free });
        (
            pod.name.clone(),
            Ok(PodFigures { read_at: now(), heap: Some(heap), disk: Some(disk), cores: Default::default() }),
        )
    };
    let mut figures = Figures(cloud.pods.iter().zip(free).map(pod).collect());
    for (shard, &size) in cloud.cluster.as_ref().unwrap().shards.iter().zip(shards) {
        for replica in &shard.replicas {
            let Some(pod) = cloud.pods.iter().find(|pod| pod.node == replica.node) else { continue };
            let core = CoreFigures {
                documents: Some(size),
                bytes: Some(size),
                committed_at: Some(now()),
                rates: Some(Traffic { queries: 1.0, updates: 1.0, ..Traffic::default() }),
                p95_milliseconds: Some(12.0),
                ..CoreFigures::default()
            };
            figures.0.get_mut(&pod.name).unwrap().as_mut().unwrap().cores.insert(replica.core.clone(), core);
        }
    }
    cloud.figures = Arc::new(figures);
    cloud
}

/// One core's figures, to edit.
pub fn core_figures<'a>(cloud: &'a mut CloudState, pod: usize, core: &str) -> &'a mut CoreFigures {
    let pod = Arc::make_mut(&mut cloud.figures).0.get_mut(&names().part(pod)).unwrap();
    pod.as_mut().unwrap().cores.get_mut(core).unwrap()
}

/// A cloud whose history has these specs.
pub fn with_history(specs: &[Value]) -> Snapshot {
    let mut snapshot = running(json!({}), &["0* 1"]);
    for (spec, number) in specs.iter().zip(1..) {
        let Verb::Apply(manifest) = crate::spec::history::record(&snapshot, spec).remove(0).verb else { panic!() };
        let numbered = merged(manifest, json!({ "revision": number, "metadata": { "name": number.to_string() } }));
        snapshot.objects.revisions.push(serde_json::from_value(numbered).unwrap());
    }
    snapshot
}
