//! Builds a pass's snapshot: Kubernetes from the cache, then Solr.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use futures::future::BoxFuture;
use k8s_openapi::api::core::v1::Event;
use kube::api::{DynamicObject, ListParams};
use kube::{Api, ResourceExt};
use solrcloud_core::action::Kind;
use solrcloud_core::assess::{Assessment, assess};
use solrcloud_core::fleet::Member;
use solrcloud_core::handoff::needs_elections;
use solrcloud_core::layout::Layout;
use solrcloud_core::names::{self, Names};
use solrcloud_core::observe::{ObserveError, Secrets, endpoints};
use solrcloud_core::snapshot::{Objects, Snapshot, ZookeeperContents, owner};
use solrcloud_core::solr::{self, Depth, Dial, Endpoint, Io, SolrClient, SolrView};
use solrcloud_core::text::excerpt;
use solrcloud_core::zookeeper;
use solrcloud_crd::SolrCloud;

use crate::cache::View;
use crate::credentials;
use crate::memory::{Memory, lock};
use crate::reconcile::PassError;
use crate::watch::Context;

const ZOOKEEPER_TIME: Duration = Duration::from_secs(5);

struct ByAddress;

impl Dial for ByAddress {
    fn open<'a>(&'a self, endpoint: &'a Endpoint) -> BoxFuture<'a, Result<Box<dyn Io>, String>> {
        let connect = tokio::net::TcpStream::connect((endpoint.address.as_str(), endpoint.port));
        connect
            .map(|stream| stream.map(|stream| Box::new(stream) as Box<dyn Io>).map_err(|error| error.to_string()))
            .boxed()
    }
}

pub fn from_cache(context: &Context, cloud: SolrCloud, view: &View) -> Result<Snapshot, PassError> {
    let mut objects = Objects {
        stateful_sets: view.all(Kind::StatefulSet)?,
        pods: view.all(Kind::Pod)?,
        revisions: view.all(Kind::ControllerRevision)?,
        claims: view.all(Kind::PersistentVolumeClaim)?,
        services: view.all(Kind::Service)?,
        ..Objects::default()
    };
    let nodes = lock(&context.cluster.nodes);
    let used = objects.pods.iter().filter_map(|pod| nodes.get_key_value(pod.spec.as_ref()?.node_name.as_ref()?));
    objects.nodes = used.map(|(name, facts)| (name.clone(), facts.clone())).collect();
    Ok(Snapshot::new(cloud, objects, jiff::Timestamp::now()))
}

/// Adds what no watch brings, and returns the client for this cloud's Solr.
pub async fn complete(
    context: &Context,
    snapshot: &mut Snapshot,
    memory: &mut Memory,
) -> Result<SolrClient, PassError> {
    snapshot.inputs.zookeeper_operator = uses_zookeeper_operator(context, snapshot).await?;
    snapshot.inputs.creation_error = creation_error(context, snapshot).await?;
    let neighbours = &context.cluster.neighbours;
    neighbours.tell(&snapshot.names(), snapshot.nodes_away());
    let mut secrets = Secrets::new(&context.client, snapshot);
    let mut problems = Vec::new();
    let mut unless_missing = |error| match error {
        ObserveError::Reference(problem) => {
            problems.push(problem);
            Ok(())
        }
        ObserveError::Api(error) => Err(error),
    };
    credentials::bootstrap(&context.client, &mut secrets, snapshot).await.or_else(&mut unless_missing)?;
    secrets.references(&context.client, snapshot).await.or_else(&mut unless_missing)?;
    let mut solr = SolrClient { dial: Arc::new(ByAddress), access: Default::default() };
    match secrets.access(snapshot, false).await {
        Ok(access) => {
            solr.access = access;
            let Assessment { mut fleet, ledger, .. } = assess(snapshot);
            let is_due =
                |pod: &Member| pod.restart.is_some() && (pod.deferred.is_none() || pod.leaving_since.is_some());
            let depth = if fleet.pods.iter().any(is_due) { Depth::Thorough } else { Depth::Watchful };
            snapshot.solr = solr::read(&solr, &endpoints(snapshot), depth).await;
            memory.doubts.weigh(&mut snapshot.solr, snapshot.now, &ledger.repairing);
            fleet.cluster = snapshot.solr.cluster.clone();
            if needs_elections(&Layout::of(&fleet)) {
                snapshot.solr.elections = memory.elections.read(&mut secrets, snapshot).await;
            } else {
                memory.elections = Default::default();
            }
        }
        Err(error) => {
            snapshot.solr = SolrView::unreadable(error.to_string());
            unless_missing(error)?;
        }
    }
    snapshot.inputs.others_away = neighbours.away(snapshot);
    snapshot.inputs.problem = problems.into_iter().next();
    if let Some(connection) = zookeeper::pending_change(snapshot) {
        let read = tokio::time::timeout(ZOOKEEPER_TIME, contents_of(&connection)).await;
        snapshot.inputs.new_zookeeper = Some(read.unwrap_or_else(|_| Err("no answer within 5 s".into())));
    }
    Ok(solr)
}

/// It sends no credentials: they are for the cloud's own pods alone, and this address may be a typo.
async fn contents_of(connection: &zookeeper::Connection) -> Result<ZookeeperContents, String> {
    let describe = |error: zookeeper_client::Error| excerpt(&error.to_string());
    let client = zookeeper_client::Client::connect(&connection.servers).await.map_err(describe)?;
    let root = connection.chroot.trim_end_matches('/');
    let list = |folder: &str| {
        client.list_children(&format!("{root}/{folder}")).map(|listed| match listed {
            Err(zookeeper_client::Error::NoNode) => Ok(Vec::new()),
            listed => listed.map_err(describe),
        })
    };
    Ok(ZookeeperContents { collections: list("collections").await?, live_nodes: list("live_nodes").await? })
}

/// An ensemble stays with whoever runs it; the flag decides only for new ones.
async fn uses_zookeeper_operator(context: &Context, snapshot: &Snapshot) -> Result<bool, PassError> {
    if zookeeper::provided(snapshot).is_none() || zookeeper::stateful_set(snapshot).is_some() {
        return Ok(false);
    }
    let names = snapshot.names();
    let api = Api::<DynamicObject>::namespaced_with(
        context.client.clone(),
        &names.namespace,
        &Kind::ZookeeperCluster.resource(),
    );
    match api.get(&names.part("zookeeper")).await {
        Ok(cluster) => Ok(owner(&cluster).is_none_or(|owner| snapshot.cloud.metadata.uid.as_ref() == Some(owner))),
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(context.zookeeper_operator),
        Err(error) => Err(error.into()),
    }
}

/// A quota or an admission policy that refuses a pod shows only in the StatefulSet's Events.
async fn creation_error(context: &Context, snapshot: &Snapshot) -> Result<Option<String>, PassError> {
    let Some(set) = snapshot.stateful_set().filter(|_| snapshot.size() > Some(snapshot.solr_pods().len())) else {
        return Ok(None);
    };
    let about_it =
        ListParams::default().fields(&format!("involvedObject.uid={}", set.uid().unwrap_or_default())).match_any();
    let events = Api::<Event>::namespaced(context.client.clone(), &snapshot.names().namespace).list(&about_it).await?;
    let creations =
        events.items.into_iter().filter(|event| event.reason.as_ref().is_some_and(|reason| reason.ends_with("Create")));
    let latest =
        creations.max_by_key(|event| (event.last_timestamp.clone(), event.type_.as_deref() == Some("Warning")));
    let is_refusal =
        |message: &String| message.contains("forbidden") || message.contains("invalid") || message.contains("denied");
    Ok(latest.and_then(|event| event.message).filter(is_refusal).map(|message| excerpt(&message)))
}

/// Asks the API server itself, so that a stale cache never causes a deletion. False if anything has changed.
pub async fn confirm(context: &Context, names: &Names, seen: &View) -> Result<bool, PassError> {
    const KINDS: [Kind; 5] =
        [Kind::SolrCloud, Kind::StatefulSet, Kind::Pod, Kind::ControllerRevision, Kind::PersistentVolumeClaim];
    let refresh = async |kind: Kind| {
        let (api, since) = (
            Api::<DynamicObject>::namespaced_with(context.client.clone(), &names.namespace, &kind.resource()),
            Instant::now(),
        );
        let query = match kind {
            Kind::SolrCloud => ListParams::default().fields(&format!("metadata.name={}", names.cloud)),
            _ => ListParams::default().labels(&format!("{}={}", names::CLOUD_LABEL, names.cloud)),
        };
        api.list(&query).await?.items.into_iter().for_each(|object| context.cache.put(kind, object));
        context.cache.sweep(kind, Some(names), since);
        Ok::<(), kube::Error>(())
    };
    futures::future::try_join_all(KINDS.map(refresh)).await?;
    Ok(context.cache.view(names).agrees_with(seen, &KINDS))
}
