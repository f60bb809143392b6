//! Feeds the cache, and runs a pass over a cloud whenever something of it changes.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::future::{join_all, ready};
use futures::{FutureExt, Stream, StreamExt};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Node;
use kube::api::DynamicObject;
use kube::runtime::controller::{self, Controller};
use kube::runtime::reflector::{ObjectRef, store::Writer};
use kube::runtime::watcher::{Config, Event};
use kube::runtime::{WatchStreamExt, reflector, watcher};
use kube::{Api, Client, ResourceExt};
use solrcloud_core::action::Kind;
use solrcloud_core::names::{self, Names, apache};
use solrcloud_core::observe::{is_lease_held, node_facts};
use solrcloud_core::snapshot::NodeFacts;
use tokio::sync::Barrier;

use crate::Options;
use crate::cache::{Cache, cloud_of};
use crate::memory::{Memory, lock};
use crate::metrics::Metrics;
use crate::neighbours::Neighbours;
use crate::reconcile::reconcile;
use crate::turns::Turns;

const CHILDREN: [Kind; 8] = [
    Kind::StatefulSet,
    Kind::Pod,
    Kind::ControllerRevision,
    Kind::PersistentVolumeClaim,
    Kind::Service,
    Kind::ConfigMap,
    Kind::Ingress,
    Kind::PodDisruptionBudget,
];

/// What passes in one namespace, or in all, share.
pub struct Context {
    pub client: Client,
    pub cache: Cache,
    pub cluster: Arc<Cluster>,
    pub memories: Mutex<HashMap<Names, Memory>>,
    pub first_passes: Turns,
    pub metrics: Arc<Metrics>,
    pub zookeeper_operator: bool,
}

impl Context {
    pub fn forget(&self, gone: &Names) {
        lock(&self.memories).remove(gone);
        self.metrics.forget(gone);
        self.cluster.neighbours.forget(gone);
    }
}

/// What is known across the whole cluster.
#[derive(Default)]
pub struct Cluster {
    pub nodes: Mutex<BTreeMap<String, NodeFacts>>,
    pub neighbours: Neighbours,
    apache_leases: Mutex<HashMap<String, Lease>>,
}

impl Cluster {
    /// The namespace in which the Apache operator is running.
    pub fn apache_operator(&self) -> Option<String> {
        let leases = lock(&self.apache_leases);
        leases
            .iter()
            .find(|(_, lease)| is_lease_held(lease, jiff::Timestamp::now()))
            .map(|(namespace, _)| namespace.clone())
    }
}

pub async fn run(client: Client, watch_client: Client, options: &Options, metrics: Arc<Metrics>) {
    let cluster = Arc::new(Cluster::default());
    let scopes: Vec<Option<&str>> = match &options.watch_namespaces[..] {
        [] => vec![None],
        namespaces => namespaces.iter().map(|namespace| Some(namespace.trim())).collect(),
    };
    // Nothing is decided until every watch has listed once: an object that is missing would be created or judged gone.
    let listed = Barrier::new(2 + scopes.len() * (CHILDREN.len() + 1));
    let mut tasks = vec![
        watch_nodes(&watch_client, &cluster, &listed).boxed(),
        watch_apache_leases(&watch_client, &cluster, &listed).boxed(),
    ];
    for scope in scopes {
        let context = Arc::new(Context {
            client: client.clone(),
            cache: Cache::default(),
            cluster: cluster.clone(),
            memories: Mutex::default(),
            first_passes: Turns::default(),
            metrics: metrics.clone(),
            zookeeper_operator: options.zookeeper_operator,
        });
        tasks.push(run_scope(context, &watch_client, scope, &listed).boxed());
    }
    futures::future::select_all(tasks).await;
}

/// A watch that retries for ever, and says what it cannot do.
fn events<K>(api: Api<K>, config: Config, what: String) -> impl Stream<Item = Event<K>> + Send
where
    K: kube::Resource + Clone + serde::de::DeserializeOwned + std::fmt::Debug + Send + 'static,
{
    let log = move |error: &watcher::Error| tracing::warn!(%error, "cannot watch {what}");
    // Parsed pages are what fills memory at the start, when every kind is listed at once.
    watcher(api, config.page_size(20)).default_backoff().filter_map(move |event| ready(event.inspect_err(&log).ok()))
}

/// Hands every event to `handle`, and waits at the barrier when the first listing is done.
async fn follow<K>(events: impl Stream<Item = Event<K>>, listed: &Barrier, mut handle: impl FnMut(Event<K>)) {
    let (mut events, mut barrier) = (std::pin::pin!(events), Some(listed));
    while let Some(event) = events.next().await {
        let is_listed = matches!(event, Event::InitDone);
        handle(event);
        if let Some(barrier) = barrier.take_if(|_| is_listed) {
            barrier.wait().await;
        }
    }
}

async fn watch_nodes(client: &Client, cluster: &Cluster, listed: &Barrier) {
    follow(events(Api::<Node>::all(client.clone()), Config::default(), "Nodes".into()), listed, |event| match event {
        Event::Apply(node) | Event::InitApply(node) => {
            drop(lock(&cluster.nodes).insert(node.name_any(), node_facts(&node)))
        }
        Event::Delete(node) => drop(lock(&cluster.nodes).remove(&node.name_any())),
        Event::Init | Event::InitDone => {}
    })
    .await;
}

async fn watch_apache_leases(client: &Client, cluster: &Cluster, listed: &Barrier) {
    let config = Config::default().fields(&format!("metadata.name={}", apache::LEASE));
    follow(events(Api::<Lease>::all(client.clone()), config, "the Apache operator's Lease".into()), listed, |event| {
        match event {
            Event::Apply(lease) | Event::InitApply(lease) => {
                drop(lock(&cluster.apache_leases).insert(lease.namespace().unwrap_or_default(), lease))
            }
            Event::Delete(lease) => drop(lock(&cluster.apache_leases).remove(&lease.namespace().unwrap_or_default())),
            Event::Init | Event::InitDone => {}
        }
    })
    .await;
}

fn api(client: &Client, kind: Kind, scope: Option<&str>) -> Api<DynamicObject> {
    scope.map_or_else(
        || Api::all_with(client.clone(), &kind.resource()),
        |ns| Api::namespaced_with(client.clone(), ns, &kind.resource()),
    )
}

/// Keeps the cache in step with one kind's events, and returns the clouds that each concerns.
fn recorder(context: Arc<Context>, kind: Kind) -> impl FnMut(Event<DynamicObject>) -> Vec<Names> {
    let mut listing_since = Instant::now();
    move |event| match event {
        Event::Init => {
            listing_since = Instant::now();
            Vec::new()
        }
        Event::InitDone => context.cache.sweep(kind, None, listing_since),
        Event::Apply(object) | Event::InitApply(object) => {
            let cloud = cloud_of(kind, &object);
            context.cache.put(kind, object);
            cloud.into_iter().collect()
        }
        Event::Delete(object) => {
            context.cache.remove(kind, &object);
            cloud_of(kind, &object).into_iter().collect()
        }
    }
}

async fn run_scope(context: Arc<Context>, client: &Client, scope: Option<&str>, listed: &Barrier) {
    let resource = Kind::SolrCloud.resource();
    let (trigger, triggers): (UnboundedSender<ObjectRef<DynamicObject>>, _) = unbounded();
    let children = CHILDREN.map(|kind| {
        let (mut record, trigger, resource) = (recorder(context.clone(), kind), trigger.clone(), resource.clone());
        let events =
            events(api(client, kind, scope), Config::default().labels(names::CLOUD_LABEL), format!("{kind:?}s"));
        follow(events, listed, move |event| {
            for names in record(event) {
                drop(
                    trigger
                        .unbounded_send(ObjectRef::new_with(&names.cloud, resource.clone()).within(&names.namespace)),
                );
            }
        })
    });

    // The cache has the clouds themselves, untyped so that a malformed one breaks no watch. The store needs only names.
    let (mut record, forgetful) = (recorder(context.clone(), Kind::SolrCloud), context.clone());
    let clouds =
        events(api(client, Kind::SolrCloud, scope), Config::default(), "SolrClouds".into()).map(move |event| {
            let is_removal = matches!(event, Event::Delete(_) | Event::InitDone);
            record(event.clone()).iter().filter(|_| is_removal).for_each(|gone| forgetful.forget(gone));
            Ok(event.modify(|cloud| {
                cloud.data = serde_json::Value::Null;
                (cloud.metadata.managed_fields, cloud.metadata.annotations) = (None, None);
            }))
        });
    let writer = Writer::new(resource.clone());
    let store = writer.as_reader();
    let passes = Controller::for_stream_with(reflector(writer, clouds).applied_objects(), store, resource.clone())
        .with_config(controller::Config::default().debounce(Duration::from_millis(20)))
        .reconcile_on(triggers);
    let run = async {
        listed.wait().await;
        let never_fails = |_, never: &std::convert::Infallible, _| match *never {};
        passes.run(reconcile, never_fails, context).for_each(|_| ready(())).await;
    };
    futures::join!(join_all(children), run);
}
