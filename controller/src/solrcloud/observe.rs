//! Builds a pass's snapshot: Kubernetes from the cache, then Solr.

use std::sync::Arc;
use std::time::{Duration, Instant};

use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::Event;
use kube::api::{DynamicObject, ListParams};
use kube::{Api, ResourceExt};
use solrcloud_client::elections::contents_of;
use solrcloud_client::ensemble;
use solrcloud_client::figures::{self, Detail};
use solrcloud_client::read::{self, ReadLevel};
use solrcloud_client::secrets::{ObserveError, Secrets};
use solrcloud_client::solr::SolrClient;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::names::{self, Names};
use solrcloud_core::cloud::reads::Reads;
use solrcloud_core::cloud::snapshot::{Objects, Owned, Snapshot, owner};
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::operation::action::Kind;
use solrcloud_core::operation::calls::CallsUnderWay;
use solrcloud_core::solr_state::figures::Figures;
use solrcloud_core::solr_state::solr_view::SolrView;
use solrcloud_core::support::text::excerpt;
use solrcloud_core::zookeeper;

use super::context::Context;
use super::credentials;
use super::error::PassError;
use super::memory::Memory;
use crate::runtime::cache::View;
use crate::runtime::lock::lock;

pub fn cached_objects(context: &Context, view: &View) -> Result<Objects, PassError> {
    let mut objects = Objects {
        stateful_sets: view.all(Kind::StatefulSet)?,
        pods: view.all(Kind::Pod)?,
        revisions: view.all(Kind::ControllerRevision)?,
        claims: view.all(Kind::PersistentVolumeClaim)?,
        services: view.all(Kind::Service)?,
        backups: super::backups::cached(view),
        ..Objects::default()
    };
    let nodes = lock(&context.runtime.cluster.nodes);
    let used = objects.pods.iter().filter_map(|pod| nodes.get_key_value(pod.spec.as_ref()?.node_name.as_ref()?));
    objects.nodes = used.map(|(name, facts)| (name.clone(), facts.clone())).collect();
    Ok(objects)
}

pub fn owned_by(cloud: &DynamicObject, view: &View) -> Vec<Owned> {
    let owned = view.0.iter().filter(|(_, cached)| cached.owner.is_some() && cached.owner == cloud.metadata.uid);
    owned.map(|((kind, name), cached)| Owned { kind: *kind, name: name.clone(), uid: cached.uid.clone() }).collect()
}

/// Adds what no watch brings, and returns the client for this cloud's Solr.
pub async fn complete(
    context: &Context,
    snapshot: &mut Snapshot,
    memory: &mut Memory,
    calls: Option<&CallsUnderWay>,
) -> Result<SolrClient, PassError> {
    snapshot.inputs.has_calls_under_way = calls.is_some();
    snapshot.inputs.zookeeper_operator = uses_zookeeper_operator(context, snapshot).await?;
    snapshot.inputs.is_open_shift = context.shared.is_open_shift;
    snapshot.inputs.lacks_pod_monitors = lacks_pod_monitors(context, snapshot).await;
    snapshot.inputs.creation_error =
        creation_error(context, snapshot.stateful_set(), snapshot.solr_pods().len()).await?;
    snapshot.inputs.zookeeper_creation_error =
        creation_error(context, zookeeper::stateful_set(snapshot), snapshot.zookeeper_pods().count()).await?;
    if zookeeper::is_changing(snapshot) {
        snapshot.inputs.zookeeper_leader = ensemble::leader(snapshot, &context.shared.zookeeper_address).await;
    }
    let claims = &context.shared.claims;
    claims.tell(&snapshot.names(), snapshot.nodes_away());
    let mut secrets = Secrets::new(&context.runtime.client, snapshot);
    let mut problems = Vec::new();
    let mut unless_missing = |error| match error {
        ObserveError::Reference(problem) => {
            problems.push(problem);
            Ok(())
        }
        ObserveError::Api(error) => Err(error),
    };
    secrets.references(&context.runtime.client, snapshot).await.or_else(&mut unless_missing)?;
    credentials::generate(&context.runtime.client, &mut secrets, snapshot).await.or_else(&mut unless_missing)?;
    snapshot.inputs.zookeeper_left_open =
        memory.zookeeper_guard.keep_closed(&mut secrets, snapshot, &context.shared.zookeeper_address).await;
    let transport = memory.transport.get_or_insert_with(&context.shared.transport).clone();
    let mut solr = SolrClient { transport, access: Default::default() };
    let mut is_restart_due = false;
    match secrets.access(snapshot, false).await {
        Ok(access) => {
            solr.access = access;
            let reads = Reads::before_solr(snapshot);
            is_restart_due = reads.need_admission();
            read_state(&solr, &reads, snapshot, memory).await;
            memory.clients.read(&mut secrets, snapshot, &solr).await;
            match calls {
                Some(calls) => calls.hide_in(&mut snapshot.solr),
                None => {
                    super::backups::read(snapshot, &mut secrets, &solr, memory).await;
                    read_elections(context, reads, &mut secrets, snapshot, memory).await;
                }
            }
        }
        Err(error) => {
            snapshot.solr = SolrView::unreadable(error.to_string());
            unless_missing(error)?;
        }
    }
    snapshot.inputs.others_away = claims.away(snapshot);
    snapshot.inputs.problem = problems.into_iter().next();
    if let Some(mut connection) = zookeeper::pending_change(snapshot) {
        connection.servers = (context.shared.zookeeper_address)(&connection.servers);
        snapshot.inputs.new_zookeeper = Some(contents_of(&connection, &snapshot.names().namespace).await);
    }
    snapshot.inputs.proof =
        memory.proofs.find(&context.runtime.client, &mut secrets, snapshot, &solr, is_restart_due).await;
    Ok(solr)
}

async fn read_state(solr: &SolrClient, reads: &Reads, snapshot: &mut Snapshot, memory: &mut Memory) {
    let level = if reads.need_overseer() { ReadLevel::Act } else { ReadLevel::Status };
    let began = Instant::now();
    snapshot.solr = read::read(solr, &endpoints(snapshot), level).await;
    memory.reading_time = began.elapsed();
    memory.missing_cores.drop_recent(&mut snapshot.solr, snapshot.now, reads.nodes_to_repair());
    let is_at_rest = snapshot.status().operation.is_none();
    snapshot.solr.changing = memory.collections.changing(&snapshot.solr, is_at_rest, snapshot.now);
    if reads.need_sizes(&snapshot.solr) {
        snapshot.solr.figures = sizes(solr, snapshot, memory).await;
    } else {
        memory.sizes = None;
    }
}

async fn read_elections(
    context: &Context,
    reads: Reads,
    secrets: &mut Secrets,
    snapshot: &mut Snapshot,
    memory: &mut Memory,
) {
    // Replicas that stay down may be waiting for an overseer.
    let degraded = snapshot.status().holding("Degraded").filter(|_| snapshot.solr.cluster.is_ok());
    let may_lack_an_overseer =
        degraded.is_some_and(|it| matches!(Code::of(it), Some(Code::ReplicasNotActive | Code::ShardHasNoLeader)));
    if reads.need_elections(&snapshot.solr) || may_lack_an_overseer {
        snapshot.solr.elections = memory.elections.read(secrets, snapshot, &context.shared.zookeeper_address).await;
    } else {
        memory.elections = Default::default();
    }
}

/// Sizes change slowly, and the mover allows for the replicas that have come since a reading.
async fn sizes(solr: &SolrClient, snapshot: &Snapshot, memory: &mut Memory) -> Arc<Figures> {
    const KEPT_FOR: Duration = Duration::from_secs(10);
    if let Some((_, sizes)) = memory.sizes.as_ref().filter(|(read, _)| read.elapsed() < KEPT_FOR) {
        return sizes.clone();
    }
    let sizes = figures::read_cloud(solr, snapshot, Detail::Sizes, Duration::from_secs(2)).await;
    memory.sizes.insert((Instant::now(), Arc::new(sizes))).1.clone()
}

async fn lacks_pod_monitors(context: &Context, snapshot: &Snapshot) -> bool {
    let names = snapshot.names();
    let is_wanted = snapshot.spec().prometheus.as_ref().is_some_and(|it| it.pod_monitor.enable);
    if !is_wanted || context.cache.view(&names).get(Kind::PodMonitor, &names.part("metrics")).is_some() {
        return false;
    }
    let api = crate::runtime::watch::api(&context.runtime.client, Kind::PodMonitor, Some(&names.namespace));
    matches!(api.list_metadata(&ListParams::default().limit(1)).await, Err(kube::Error::Api(status)) if status.code == 404)
}

/// An ensemble stays with whoever runs it; the flag decides only for new ones.
async fn uses_zookeeper_operator(context: &Context, snapshot: &Snapshot) -> Result<bool, PassError> {
    if snapshot.provided_ensemble().is_none() || zookeeper::stateful_set(snapshot).is_some() {
        return Ok(false);
    }
    let names = snapshot.names();
    let api = Api::<DynamicObject>::namespaced_with(
        context.runtime.client.clone(),
        &names.namespace,
        &Kind::ZookeeperCluster.resource(),
    );
    match api.get(&names.part("zookeeper")).await {
        Ok(cluster) => Ok(owner(&cluster).is_none_or(|owner| snapshot.cloud.metadata.uid.as_ref() == Some(owner))),
        Err(kube::Error::Api(status)) if status.code == 404 => Ok(context.shared.zookeeper_operator),
        Err(error) => Err(error.into()),
    }
}

/// A quota or an admission policy that refuses a pod shows only in the StatefulSet's Events.
async fn creation_error(
    context: &Context,
    set: Option<&StatefulSet>,
    pods: usize,
) -> Result<Option<String>, PassError> {
    let Some(set) = set.filter(|set| set.spec.as_ref().and_then(|spec| spec.replicas) > i32::try_from(pods).ok())
    else {
        return Ok(None);
    };
    let about_it =
        ListParams::default().fields(&format!("involvedObject.uid={}", set.uid().unwrap_or_default())).match_any();
    let events = Api::<Event>::namespaced(context.runtime.client.clone(), &set.namespace().unwrap_or_default())
        .list(&about_it)
        .await?;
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
            Api::<DynamicObject>::namespaced_with(context.runtime.client.clone(), &names.namespace, &kind.resource()),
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
