//! The rows of the tables that `status` and the TUI show.

use std::collections::BTreeMap;

use bytesize::ByteSize;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use serde::Serialize;
use solrcloud_core::cloud::layout::{Layout, PlacedReplica, ReplicaHealth, ShardView};
use solrcloud_core::cloud::names::Names;
use solrcloud_core::cloud::pod::{self, Process};
use solrcloud_core::cloud::shard_health::ShardHealth;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::clients::CHECKING;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::evaluation::Evaluation;
use solrcloud_core::rollout::plan::rule::Rule;
use solrcloud_core::rollout::plan::waves::Phase;
use solrcloud_core::rollout::verdicts::verdict::Mode;
use solrcloud_core::solr_state::cluster_state::ReplicaType;
use solrcloud_core::solr_state::solr_view::Overseer;
use solrcloud_core::solr_state::usage::{self, Recovery, UsageRow};
use solrcloud_core::spec::input;
use solrcloud_core::support::text::some_of;

use crate::diagnose::usage_table::{UNKNOWN, progress};
use crate::output::length;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PodRow {
    pub name: String,
    pub state: &'static str,
    pub version: String,
    pub replicas: Option<usize>,
    pub active: Option<usize>,
    pub leaders: Option<usize>,
    pub overseer: bool,
    pub canary: bool,
    pub rotation: Mode,
    /// Its part in what is going on, or what ails it.
    pub note: String,
    pub node: String,
    pub kubernetes_node: String,
    pub zone: Option<String>,
    pub created: Option<Timestamp>,
    pub restarts: i32,
    pub last_exit: Option<LastExit>,
    /// The copies of an index that are running, by core.
    pub recoveries: BTreeMap<String, Recovery>,
}

#[derive(Serialize)]
pub struct LastExit {
    pub reason: String,
    pub time: Option<Timestamp>,
}

impl PodRow {
    /// "3/4" active replicas and "2" leaders, or question marks.
    pub fn counts(&self) -> [String; 2] {
        let replicas = self.active.zip(self.replicas).map(|(active, all)| format!("{active}/{all}"));
        [replicas, self.leaders.map(|leaders| leaders.to_string())].map(|known| known.unwrap_or("?".into()))
    }

    pub fn remarks(&self) -> String {
        let slowest = self.recoveries.values().max_by_key(|recovery| recovery.seconds_left);
        let remarks = [
            slowest.map(|recovery| format!("copied {}", progress(*recovery))),
            self.canary.then(|| "canary".into()),
            self.overseer.then(|| "overseer".into()),
            Some(self.note.clone()).filter(|note| !note.is_empty()),
        ];
        remarks.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    /// "2 (OOMKilled 5m ago)".
    pub fn restarts(&self, now: Timestamp) -> String {
        let Some(LastExit { reason, time }) = &self.last_exit else { return self.restarts.to_string() };
        let ago = time.map(|time| format!(", {} ago", length(now.duration_since(time)))).unwrap_or_default();
        format!("{} ({reason}{ago})", self.restarts)
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CollectionRow {
    pub name: String,
    pub health: ShardHealth,
    pub shards: usize,
    pub replicas: usize,
    pub active: usize,
    /// The shards that are not healthy.
    pub ailing: Vec<String>,
    pub documents: Option<u64>,
    /// Of one replica of each shard.
    pub bytes: Option<u64>,
    pub aliases: Vec<String>,
    pub config_set: Option<String>,
    /// It is being created, restored or deleted.
    #[serde(skip)]
    pub is_changing: bool,
    /// Of the TLOG or PULL replica that is furthest behind its leader.
    pub behind_seconds: Option<i64>,
}

impl CollectionRow {
    pub const HEADER: [&str; 9] =
        ["COLLECTION", "HEALTH", "SHARDS", "ACTIVE", "DOCS", "SIZE", "CONFIG SET", "ALIASES", ""];

    pub fn cells(&self) -> [String; 9] {
        let remarks = [
            Some(some_of(&self.ailing)).filter(|shards| !shards.is_empty()),
            self.behind_seconds
                .filter(|it| *it > 0)
                .map(|it| format!("a replica is {} behind", length(SignedDuration::from_secs(it)))),
        ];
        [
            self.name.clone(),
            if self.is_changing && self.health == ShardHealth::Healthy { "changing" } else { self.health.describe() }
                .into(),
            self.shards.to_string(),
            format!("{}/{}", self.active, self.replicas),
            self.documents.map_or(UNKNOWN.into(), |documents| documents.to_string()),
            self.bytes.map_or(UNKNOWN.into(), |bytes| ByteSize(bytes).to_string()),
            self.config_set.clone().unwrap_or(UNKNOWN.into()),
            some_of(&self.aliases),
            remarks.into_iter().flatten().collect::<Vec<_>>().join("; "),
        ]
    }
}

pub struct ShardRow {
    pub name: String,
    pub health: Option<ShardHealth>,
    /// It is not searched yet, and is no leftover of a split either.
    pub is_building: bool,
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub pod: Option<usize>,
    pub kind: ReplicaType,
    pub state: ReplicaHealth,
    pub leads: bool,
    pub is_leaving: bool,
    pub is_arriving: bool,
}

/// A line of the list of clouds, from the SolrCloud alone.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CloudRow {
    pub namespace: String,
    pub name: String,
    pub state: &'static str,
    pub message: String,
    pub version: String,
    pub ready_pods: i32,
    pub desired_pods: usize,
    pub address: String,
    pub conditions: Vec<Condition>,
}

impl CloudRow {
    pub fn of(stored: &kube::api::DynamicObject) -> Self {
        let names = Names::of(stored);
        let parsed = input::cloud_from(&serde_json::json!(stored));
        let status = parsed.as_ref().ok().and_then(|cloud| cloud.status.clone()).unwrap_or_default();
        let desired_pods = parsed.as_ref().map_or(0, |cloud| cloud.spec.pod_count());
        let is_up = [status.ready_replicas, status.up_to_date_nodes] == [desired_pods as i32; 2];
        let error = parsed.err().map(|error| format!("The SolrCloud cannot be read: {error}"));
        let (state, message) = match (&error, status.observed_generation) {
            (Some(error), _) => ("Invalid", error.as_str()),
            (_, None) => (if is_up { "Ready" } else { "NotReady" }, "The Apache operator runs this cloud."),
            (_, seen) if seen != stored.metadata.generation => {
                ("Pending", "The controller has not seen the latest spec yet.")
            }
            _ => state(&status.conditions),
        };
        Self {
            namespace: names.namespace,
            name: names.cloud,
            state,
            message: message.into(),
            version: status
                .target_version
                .map_or_else(|| status.version.clone(), |target| format!("{} -> {target}", status.version)),
            ready_pods: status.ready_replicas,
            desired_pods,
            address: status.internal_common_address,
            conditions: status.conditions,
        }
    }

    pub const HEADER: [&str; 6] = ["NAMESPACE", "NAME", "STATE", "PODS", "VERSION", "MESSAGE"];

    pub fn cells(&self) -> [String; 6] {
        let pods = format!("{}/{}", self.ready_pods, self.desired_pods);
        [self.namespace.clone(), self.name.clone(), self.state.into(), pods, self.version.clone(), self.message.clone()]
    }
}

pub fn state(conditions: &[Condition]) -> (&'static str, &str) {
    let find = |kind: &str| conditions.iter().find(|condition| condition.type_ == kind);
    let holding = |kind: &'static str| {
        find(kind).filter(|condition| condition.status == "True").map(|found| (kind, found.message.as_str()))
    };
    let paused =
        find("Progressing").filter(|found| found.reason == "Paused").map(|found| ("Paused", found.message.as_str()));
    let canary = find("Ready").filter(|found| found.reason == "Canary").map(|found| ("Canary", found.message.as_str()));
    let of_clients = find("Ready").and_then(|ready| match Code::of(ready) {
        Some(code) if code.fails_clients() => Some(("Failing", ready.message.as_str())),
        _ => (ready.reason == CHECKING).then_some(("Progressing", ready.message.as_str())),
    });
    let found = of_clients
        .or(holding("Stalled"))
        .or(paused)
        .or(holding("Progressing"))
        .or(canary)
        .or(holding("Degraded"))
        .or(holding("Ready"));
    found.unwrap_or((
        "NotReady",
        find("Ready").map_or("The controller has not seen this cloud yet.", |ready| &ready.message),
    ))
}

pub(crate) fn pod_rows(snapshot: &Snapshot, evaluation: &Evaluation, layout: &Layout) -> Vec<PodRow> {
    let (cloud_state, pods, plan) = (layout.cloud(), snapshot.solr_pods(), &evaluation.next.plan);
    let mut notes = vec![None; cloud_state.pods.len()];
    for pod in &plan.blocked {
        notes[pod.pod] = Some(match pod.rule {
            Rule::Canary => "waits for the canary".into(),
            rule => format!("blocked (rule {rule}): {}", pod.reason),
        });
    }
    for (wave, planned) in
        plan.waves.iter().zip(1..).flat_map(|(wave, number)| wave.pods.iter().map(move |pod| (number, pod)))
    {
        let why = cloud_state.pods[planned.pod].restart.as_deref().unwrap_or_default();
        notes[planned.pod] = Some(match planned.phase.is_under_way() {
            // Outside a rollout nothing is restarted by us: the pod starts for the first time, or someone else deleted it.
            true if planned.phase == Phase::Restarting && evaluation.record.rollout.is_none() => planned.reason.clone(),
            true => format!("{}: {}", planned.phase.describe(), planned.reason),
            false => format!("restarts in wave {}: {why}", wave + waves_done(evaluation)),
        });
    }
    let row = |(index, note): (usize, Option<String>)| {
        let (pod_state, found, verdict) = (&cloud_state.pods[index], pods.get(&index), evaluation.verdicts.get(&index));
        let replicas = |is: fn(&PlacedReplica) -> bool| {
            cloud_state
                .cluster
                .is_ok()
                .then(|| layout.counted_replicas_on(index).filter(|(_, placed)| is(placed)).count())
        };
        let drain = cloud_state.drain_of(index).map(|_| {
            if layout.shards_on[index].is_empty() { "evicted; takes no replicas" } else { "being emptied" }.into()
        });
        let outdated = verdict.filter(|verdict| !verdict.is_current).map(|verdict| verdict.reason.clone());
        PodRow {
            name: pod_state.name.clone(),
            state: match pod_state.process {
                _ if pod_state.silent_node.is_some() => "NodeDown",
                Process::Gone if found.is_some() => "Stopping",
                Process::Gone => "Missing",
                _ if pod_state.fault.is_some() => "Failing",
                _ if pod_state.leaving_since.is_some() => "Leaving",
                Process::NeverRan => "Starting",
                _ if !pod_state.ready => "NotReady",
                _ if cloud_state.cluster.is_err() || layout.is_healthy(index) => "Ready",
                _ if !layout.is_up(index) => "NotLive",
                _ if layout.counted_replicas_on(index).any(|(view, it)| view.is_searched() && it.state.is_dead()) => {
                    "Damaged"
                }
                _ => "Recovering",
            },
            version: found.map(|pod| pod::version(pod).into()).unwrap_or_default(),
            replicas: replicas(|_| true),
            active: replicas(|placed| placed.state == ReplicaHealth::Serving),
            leaders: replicas(|placed| placed.leads()),
            overseer: cloud_state.overseer == Overseer::On(pod_state.node.clone()),
            canary: pod_state.is_canary,
            rotation: verdict.map_or(Mode::Skipped, |verdict| verdict.mode),
            note: pod_state.fault.clone().or(drain).or(note).or(outdated).unwrap_or_default(),
            node: pod_state.node.clone(),
            kubernetes_node: found.and_then(|pod| pod.spec.as_ref()?.node_name.clone()).unwrap_or_default(),
            zone: pod_state.zone.clone(),
            created: found.and_then(|pod| Some(pod.metadata.creation_timestamp.as_ref()?.0)),
            restarts: found.map_or(0, |pod| pod::restarts(pod).0),
            last_exit: found.and_then(|pod| pod::restarts(pod).1).map(|run| LastExit {
                reason: pod::exit_reason(run),
                time: run.finished_at.as_ref().map(|time| time.0),
            }),
            recoveries: (layout.replicas_on(index))
                .filter_map(|(view, it)| usage::recovery(layout, view, it).map(|copy| (it.replica.core.clone(), copy)))
                .collect(),
        }
    };
    notes.into_iter().enumerate().map(row).collect()
}

/// How many waves of the running rollout are over, so that the plan's waves keep their numbers as it shortens.
pub fn waves_done(evaluation: &Evaluation) -> usize {
    let restarts = || evaluation.record.rollout.iter().flat_map(|rollout| &rollout.restarts);
    let running =
        restarts().filter(|restart| restart.recovered.is_none()).map(|restart| restart.wave.saturating_sub(1)).max();
    running.or(restarts().map(|restart| restart.wave).max()).unwrap_or(0) as usize
}

pub(crate) fn collection_rows(layout: &Layout, figures: &[UsageRow]) -> Vec<CollectionRow> {
    let row = |(views, figures): (&[ShardView], &UsageRow)| {
        let searched = || views.iter().filter(|view| view.is_searched());
        let replicas = || searched().flat_map(|view| view.replicas());
        let settings = layout.cloud().settings.get(&views[0].shard.collection);
        let unserved = settings.and_then(|it| it.unserved_range.as_ref());
        CollectionRow {
            name: views[0].shard.collection.clone(),
            health: searched()
                .map(ShardHealth::of)
                .chain(unserved.map(|_| ShardHealth::Offline))
                .max()
                .unwrap_or(ShardHealth::Healthy),
            shards: searched().count(),
            replicas: replicas().count(),
            active: replicas().filter(|placed| placed.state == ReplicaHealth::Serving).count(),
            ailing: searched()
                .filter(|view| ShardHealth::of(view) != ShardHealth::Healthy)
                .map(|view| view.shard.name.clone())
                .collect(),
            documents: figures.documents,
            bytes: figures.bytes,
            aliases: settings.map(|it| it.aliases.clone()).unwrap_or_default(),
            config_set: settings.and_then(|it| it.config_set.clone()),
            is_changing: searched().next().is_none()
                || (layout.cloud().changing.contains(&figures.name) && searched().count() < views.len()),
            behind_seconds: (searched().flat_map(|view| view.replicas().iter().map(move |placed| (view, placed))))
                .filter(|(_, placed)| placed.state.may_serve())
                .filter_map(|(view, placed)| usage::behind_seconds(layout, view, placed))
                .max(),
        }
    };
    layout.shards.chunk_by(|a, b| a.shard.collection == b.shard.collection).zip(figures).map(row).collect()
}

pub(crate) fn shard_row(view: &ShardView) -> ShardRow {
    let cells = view.replicas().iter().enumerate().map(|(index, placed)| Cell {
        pod: placed.pod,
        kind: placed.replica.kind,
        state: placed.state,
        leads: placed.leads(),
        is_leaving: view.moves.iter().any(|(source, _)| *source == index),
        is_arriving: view.moves.iter().any(|(_, replacement)| *replacement == index),
    });
    ShardRow {
        name: view.shard.to_string(),
        health: view.is_searched().then(|| ShardHealth::of(view)),
        is_building: !view.is_searched() && !view.shard.state.is_retired(),
        cells: cells.collect(),
    }
}
