//! Keeps the screen's data coming. Any break starts the watches afresh, and marks what is shown as stale meanwhile.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use futures::stream::{BoxStream, select_all};
use futures::{FutureExt, StreamExt, TryStreamExt};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Event as KubeEvent;
use kube::api::DynamicObject;
use kube::runtime::watcher::{Config, Event};
use kube::runtime::{WatchStreamExt, watcher, watcher as watch};
use kube::{Api, Resource, ResourceExt};
use solrcloud_client::read::ReadLevel;
use solrcloud_core::cloud::snapshot::{Objects, Snapshot};
use solrcloud_core::solr_state::figures::Figures;
use solrcloud_core::solr_state::missing_core_timer::MissingCoreTimer;
use solrcloud_core::solr_state::solr_view::SolrView;
use solrcloud_core::support::json::items;
use tokio::sync::mpsc::Sender;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::messages::{EventRow, Update};
use crate::backup::points::{self, Search};
use crate::cloud_view::CloudView;
use crate::cluster::logs::{self, LogItem, LogQuery};
use crate::cluster::{Cloud, Controller, Session, explain};
use crate::diagnose::evidence;
use crate::rows::CloudRow;

const RETRY: Duration = Duration::from_secs(1);
/// Changes come in bursts, and one view serves a burst.
const GATHER: Duration = Duration::from_millis(80);
const EVIDENCE_INTERVAL: Duration = Duration::from_secs(15);
const HEARTBEAT: Duration = Duration::from_secs(5);

#[derive(Default)]
struct Store {
    clouds: Vec<DynamicObject>,
    objects: Objects,
    /// How many watches have listed.
    listed: usize,
}

impl Store {
    fn recoveries(&self) -> usize {
        let restarts = self.clouds.iter().flat_map(|cloud| items(&cloud.data["status"]["rollout"]["restarts"]));
        restarts.filter(|restart| !restart["recovered"].is_null()).count()
    }
}

type Change = Box<dyn FnOnce(&mut Store) + Send>;

fn changes<K>(api: Api<K>, config: Config, place: fn(&mut Store) -> &mut Vec<K>) -> BoxStream<'static, Result<Change>>
where
    K: Resource + Clone + serde::de::DeserializeOwned + std::fmt::Debug + Send + 'static,
{
    let mut listing = Vec::new();
    let change = move |event: Event<K>| -> Option<Change> {
        let is_kept = matches!(event, Event::Apply(_));
        match event {
            Event::Init => listing.clear(),
            Event::InitApply(object) => listing.push(object),
            Event::InitDone => {
                let all = std::mem::take(&mut listing);
                return Some(Box::new(move |store| (*place(store), store.listed) = (all, store.listed + 1)));
            }
            Event::Apply(object) | Event::Delete(object) => {
                return Some(Box::new(move |store| {
                    place(store).retain(|old| {
                        (&old.meta().name, &old.meta().namespace) != (&object.meta().name, &object.meta().namespace)
                    });
                    place(store).extend(is_kept.then_some(object));
                }));
            }
        }
        None
    };
    let fatal = |error| match error {
        // The watcher lists again by itself when its place in the history is gone.
        watcher::Error::WatchError(status) if status.code == 410 => Ok(None),
        other => Err(explain_watch(other)),
    };
    let events = watch(api, config).modify(|object| object.meta_mut().managed_fields = None).map_ok(change);
    events.filter_map(move |result| std::future::ready(result.or_else(fatal).transpose())).boxed()
}

fn explain_watch(error: watcher::Error) -> anyhow::Error {
    match error {
        watcher::Error::InitialListFailed(error)
        | watcher::Error::WatchStartFailed(error)
        | watcher::Error::WatchFailed(error) => explain(&error),
        other => anyhow!(other),
    }
}

async fn persist<F: Future<Output = Result<()>>>(updates: &Sender<Update>, attempt: impl Fn() -> F) {
    while let Err(error) = attempt().await {
        drop(updates.send(Update::Lost(error.to_string())).await);
        sleep(RETRY).await;
    }
}

/// A watch on a dead connection is silent, so a call that must be answered runs beside it.
async fn heartbeat(session: &Session, updates: &Sender<Update>) -> Result<()> {
    loop {
        let late = |_| anyhow!("the API server does not answer");
        timeout(HEARTBEAT, session.call(session.client.apiserver_version())).await.map_err(late)??;
        updates.send(Update::Alive { has_controller: session.controller().await != Controller::Absent }).await?;
        sleep(HEARTBEAT).await;
    }
}

pub async fn clouds(session: Session, everywhere: bool, selector: Option<String>, updates: Sender<Update>) {
    let follow = async || -> Result<()> {
        let api = session.cloud_api((!everywhere).then_some(&session.namespace));
        let (mut changes, mut store) = (
            changes(api, Config { label_selector: selector.clone(), ..Config::default() }, |store| &mut store.clouds),
            Store::default(),
        );
        while let Some(change) = changes.try_next().await? {
            change(&mut store);
            let mut rows: Vec<_> = store.clouds.iter().map(CloudRow::of).collect();
            rows.sort_by(|a, b| (&a.namespace, &a.name).cmp(&(&b.namespace, &b.name)));
            updates.send(Update::Clouds(rows)).await?;
        }
        bail!("the watch ended")
    };
    persist(&updates, || {
        futures::future::try_join(follow(), heartbeat(&session, &updates)).map(|result| result.map(drop))
    })
    .await;
}

pub async fn cloud(cloud: Cloud, updates: Sender<Update>) {
    let attempt = || {
        futures::future::try_join(cloud_views(&cloud, &updates), heartbeat(&cloud.session, &updates))
            .map(|result| result.map(drop))
    };
    futures::join!(persist(&updates, attempt), events(&cloud, &updates), evidence(&cloud, &updates));
}

async fn cloud_views(cloud: &Cloud, updates: &Sender<Update>) -> Result<()> {
    let (ours, named) = (|| Config::default().labels(&cloud.label()), format!("metadata.name={}", cloud.names.cloud));
    let watches = [
        changes(cloud.session.cloud_api(Some(&cloud.names.namespace)), Config::default().fields(&named), |store| {
            &mut store.clouds
        }),
        changes(cloud.api(), ours(), |store| &mut store.objects.stateful_sets),
        changes(cloud.api(), ours(), |store| &mut store.objects.pods),
        changes(cloud.api(), ours(), |store| &mut store.objects.revisions),
    ];
    let (expected, mut changes, mut store) = (watches.len(), select_all(watches), Store::default());
    let snapshot = |store: &Store| {
        let stored =
            store.clouds.first().ok_or_else(|| anyhow!("the SolrCloud {} has been deleted", cloud.names.cloud))?;
        Cloud::begin(stored, store.objects.clone())
    };
    // The last good reading stands in, marked with its age, while Solr cannot be read.
    let (mut solr, mut read_at, mut failure) = (SolrView::unreadable("it is being read"), None::<Timestamp>, None);
    let (mut reading, mut missing_cores) = (futures::stream::FuturesUnordered::new(), MissingCoreTimer::default());
    let (mut draw_at, mut ask_at, mut pause) = (None, Instant::now(), RETRY);
    // Figures have their own pace, so that a slow pod delays nothing else.
    let (mut measuring, mut figures, mut measure_at) =
        (futures::stream::FuturesUnordered::new(), Arc::default(), Instant::now());
    loop {
        let is_listed = store.listed >= expected;
        tokio::select! {
            change = changes.try_next() => {
                let recovered = store.recoveries();
                change?.ok_or_else(|| anyhow!("the watches ended"))?(&mut store);
                // The controller has seen a newer Solr than we have, and the screen should not contradict it.
                if store.recoveries() != recovered {
                    reading.clear();
                    (ask_at, draw_at) = (Instant::now(), Some(Instant::now() + RETRY));
                }
                draw_at.get_or_insert(Instant::now() + GATHER);
                ask_at = ask_at.min(Instant::now() + poll_interval(&solr, true) / 2);
            }
            () = sleep_until(ask_at), if is_listed && reading.is_empty() => {
                let snapshot = snapshot(&store)?;
                reading.push(async move { futures::join!(cloud.read_solr(&snapshot, ReadLevel::Display), cloud.backups()) });
            }
            () = sleep_until(measure_at), if is_listed && measuring.is_empty() => {
                let snapshot = snapshot(&store)?;
                measuring.push(async move { cloud.read_figures(&snapshot).await });
            }
            Some(read) = measuring.next() => {
                let is_first = Figures::is_empty(&figures);
                figures = Arc::new(read.since(&figures));
                let wait = if is_first { RETRY } else { measure_interval(&solr) };
                (draw_at, measure_at) = (Some(Instant::now()), Instant::now() + wait);
            }
            Some((mut view, backups)) = reading.next() => {
                store.objects.backups = backups.unwrap_or_default();
                // What is absent when the screen opens has most likely been so for long.
                missing_cores.drop_recent(&mut view, read_at.map_or(Timestamp::UNIX_EPOCH, |_| Timestamp::now()), &[]);
                failure = view.cluster.as_ref().err().cloned();
                if failure.is_none() || read_at.is_none() {
                    (read_at, solr) = (failure.is_none().then(Timestamp::now), view);
                }
                (draw_at, ask_at) = (Some(Instant::now()), Instant::now() + if failure.is_some() { RETRY } else { pause });
            }
            () = sleep_until(draw_at.unwrap_or(ask_at)), if is_listed && draw_at.is_some() => {
                let snapshot = Snapshot { solr: SolrView { figures: figures.clone(), ..solr.clone() }, ..snapshot(&store)? };
                let cloud_view = tokio::task::spawn_blocking(|| CloudView::of(snapshot)).await?;
                pause = poll_interval(&solr, cloud_view.state().0 != "Ready");
                ask_at = ask_at.min(Instant::now() + pause);
                updates.send(Update::CloudView { cloud_view: Box::new(cloud_view), stale_solr: read_at.zip(failure.clone()) }).await?;
                draw_at = None;
            }
        }
    }
}

/// What `status` reads besides the state. It costs several logs, so the time that it takes sets its pace.
async fn evidence(cloud: &Cloud, updates: &Sender<Update>) {
    loop {
        let began = Instant::now();
        let found = evidence::look(cloud).await.map(|(_, evidence)| evidence.findings);
        drop(updates.send(Update::Evidence(found.unwrap_or_default())).await);
        sleep(EVIDENCE_INTERVAL.max(10 * began.elapsed())).await;
    }
}

/// Solr has no watch. A large state costs Solr and us more to read, so it is read less often.
fn poll_interval(solr: &SolrView, is_busy: bool) -> Duration {
    let replicas = solr.cluster.as_ref().map_or(0, |state| state.replicas().count()) as u64;
    Duration::from_millis(if is_busy { 1000 + replicas / 20 } else { 5000 + replicas })
}

/// Each core's metrics cost time to send and to parse.
fn measure_interval(solr: &SolrView) -> Duration {
    Duration::from_millis(5000 + 100 * solr.cluster.as_ref().map_or(0, |state| state.replicas().count()) as u64)
}

async fn events(cloud: &Cloud, updates: &Sender<Update>) {
    const KEPT: usize = 500;
    let prefix = cloud.names.stateful_set();
    let mut rows = BTreeMap::new();
    let mut batches = watch(cloud.api::<KubeEvent>(), Config::default())
        .default_backoff()
        .applied_objects()
        .ready_chunks(KEPT)
        .boxed();
    while let Some(batch) = batches.next().await {
        let mut is_changed = false;
        for event in batch {
            let event = match event {
                Ok(event) => event,
                Err(error) => {
                    drop(updates.send(Update::EventsBreak(explain_watch(error).to_string())).await);
                    continue;
                }
            };
            let about = event.involved_object.name.clone().unwrap_or_default();
            let is_cloud = about == cloud.names.cloud && event.involved_object.kind.as_deref() == Some("SolrCloud");
            // Kubernetes' routine Events would drown ours, so only its warnings are kept.
            let is_warning = event.type_.as_deref() == Some("Warning");
            // Every start and stop fails some probes.
            let is_routine = event.reason.as_deref() == Some("Unhealthy");
            if is_cloud || (is_warning && !is_routine && about.contains(&prefix)) {
                let repeated = event.series.as_ref().and_then(|series| series.last_observed_time.as_ref());
                let exact = repeated.or(event.event_time.as_ref()).map(|time| time.0);
                let rough = event.last_timestamp.as_ref().or(event.metadata.creation_timestamp.as_ref());
                let time = exact.or(rough.map(|time| time.0)).unwrap_or_default();
                let (name, message) = (
                    event.name_any(),
                    event.message.unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" "),
                );
                let message = if is_cloud { message } else { format!("{about}: {message}") };
                rows.retain(|(_, known), _| *known != name);
                rows.insert(
                    (time, name),
                    EventRow { time, is_warning, reason: event.reason.unwrap_or_default(), message },
                );
                is_changed = true;
            }
        }
        while rows.len() > KEPT {
            rows.pop_first();
        }
        if is_changed {
            drop(updates.send(Update::Events(rows.values().rev().cloned().collect())).await);
        }
    }
}

pub async fn log(cloud: Cloud, query: LogQuery, updates: Sender<Update>) {
    while let Err(error) = logs::send(&cloud, &query, &updates).await {
        drop(updates.send(LogItem::Break { pod: cloud.names.cloud.clone(), why: error.to_string() }.into()).await);
        sleep(HEARTBEAT).await;
    }
}

/// A check reads the version of every document, so it is repeated seldom.
pub async fn findings(cloud: Cloud, updates: Sender<Update>) {
    loop {
        let found = evidence::check(&cloud).await.map_err(|error| error.to_string());
        drop(updates.send(Update::Findings(found)).await);
        sleep(Duration::from_secs(300)).await;
    }
}

pub async fn points(cloud: Cloud, updates: Sender<Update>) {
    loop {
        let listed = async {
            points::of_backups(
                &cloud,
                &cloud.cloud_view(ReadLevel::Display).await?,
                None,
                Search { at: &Default::default(), collections: &[], in_all_clouds: false },
            )
            .await
        };
        let (rows, error) = listed.await.unwrap_or_else(|error| (Vec::new(), Some(error)));
        drop(updates.send(Update::Points(rows, error.map(|error| format!("{error:#}")))).await);
        sleep(Duration::from_secs(30)).await;
    }
}
