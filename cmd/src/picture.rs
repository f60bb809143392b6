//! What there is to show of a cloud, worked out once for `status` and the TUI alike.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use serde::Serialize;
use solrcloud_core::assess::{Assessment, assess};
use solrcloud_core::fleet::{Fleet, Process};
use solrcloud_core::layout::{CopyState, Layout, ShardView};
use solrcloud_core::operate::{Operation, operate};
use solrcloud_core::request::{self, Ask};
use solrcloud_core::rotation::{self, Mode};
use solrcloud_core::snapshot::Snapshot;
use solrcloud_core::solr::{Overseer, ReplicaType};
use solrcloud_core::status::{self, ShardHealth};
use solrcloud_core::text::{count, some_of};
use solrcloud_core::{pod, zookeeper};

pub struct Picture {
    pub snapshot: Snapshot,
    pub assessment: Assessment,
    pub operation: Operation,
    pub conditions: Vec<Condition>,
    /// Whether the conditions answer the present spec and requests.
    pub is_seen: bool,
    /// In the order of the fleet's pods.
    pub pods: Vec<PodRow>,
    pub collections: Vec<CollectionRow>,
    pub shards: Vec<ShardRow>,
    /// The worst that is wrong with the shards or pods right now.
    pub degradation: Option<String>,
}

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
    pub rotation: Mode,
    /// Its part in what is going on, or what ails it.
    pub note: String,
    pub node: String,
    pub kubernetes_node: String,
    pub created: Option<Timestamp>,
}

#[derive(Serialize)]
pub struct CollectionRow {
    pub name: String,
    pub health: ShardHealth,
    pub shards: usize,
    pub replicas: usize,
    pub active: usize,
    /// The shards that are not healthy.
    pub ailing: Vec<String>,
}

pub struct ShardRow {
    pub name: String,
    pub health: Option<ShardHealth>,
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub pod: Option<usize>,
    pub kind: ReplicaType,
    pub state: CopyState,
    pub leads: bool,
    pub is_leaving: bool,
    pub is_arriving: bool,
}

impl Picture {
    pub fn of(snapshot: Snapshot) -> Self {
        let assessment = assess(&snapshot);
        let layout = Layout::of(&assessment.fleet);
        let operation = operate(&layout);
        let is_apache = snapshot.is_run_by_apache();
        let conditions =
            if is_apache { status::beside_apache(&snapshot, &layout) } else { snapshot.status().conditions.clone() };
        let (pods, collections) = (pod_rows(&snapshot, &assessment, &layout, &operation), collection_rows(&layout));
        let shards = layout.shards.iter().map(shard_row).collect();
        let degradation = status::degradation(&layout).map(|(_, message)| message);
        let is_seen = is_apache || request::are_all_seen(&snapshot);
        Self { snapshot, assessment, operation, conditions, is_seen, pods, collections, shards, degradation }
    }

    pub fn fleet(&self) -> &Fleet {
        &self.assessment.fleet
    }

    pub fn holding(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.type_ == kind && condition.status == "True")
    }

    /// The cloud in a word and a sentence.
    pub fn state(&self) -> (&'static str, &str) {
        if self.is_seen {
            state(&self.conditions)
        } else {
            ("Pending", "waiting for the controller to take up the change")
        }
    }

    /// Why the plan may lack pods that the latest change restarts.
    pub fn lag(&self) -> Option<&'static str> {
        if !self.is_seen {
            return Some("The controller has not taken up the latest change yet, so more pods may restart.");
        }
        rotation::is_catching_up(&self.snapshot)
            .then_some("The StatefulSet has not taken up the latest change yet, so more pods may restart.")
    }

    /// The shards in a sentence, from Solr's state as it was just read.
    pub fn health(&self) -> (Option<ShardHealth>, String) {
        if let Err(error) = self.fleet().whole_state() {
            return (None, format!("unknown: Solr's state cannot be read: {error}"));
        }
        let worst = self.collections.iter().map(|collection| collection.health).max().unwrap_or(ShardHealth::Healthy);
        let dark =
            self.shards.iter().filter(|shard| shard.health == Some(ShardHealth::Offline)).map(|shard| &shard.name);
        let shards: usize = self.collections.iter().map(|collection| collection.shards).sum();
        let text = match (worst, &self.degradation) {
            (ShardHealth::Offline, _) => format!("OFFLINE: no serving copy of {}", some_of(dark)),
            (ShardHealth::Healthy, _) if shards == 0 => "no collections".into(),
            (ShardHealth::Degraded, Some(why)) => format!("every shard is serving; {why}"),
            (ShardHealth::ReadOnly, Some(why)) => why.clone(),
            _ => format!("{} in {}, all healthy", count(shards, "shard"), count(self.collections.len(), "collection")),
        };
        (Some(worst), text)
    }

    /// Pods restarted, and in all, while a rollout runs.
    pub fn progress(&self) -> Option<(usize, usize)> {
        let fleet = self.fleet();
        let owed = fleet.pods.iter().filter(|pod| pod.restart.is_some() && pod.deferred.is_none()).count();
        if self.snapshot.is_run_by_apache() {
            return (owed > 0).then(|| (fleet.pods.len() - owed, fleet.pods.len()));
        }
        Some(status::restart_counts(fleet, &self.assessment.ledger))
            .filter(|(done, all)| done < all && !rotation::is_catching_up(&self.snapshot))
    }

    pub fn estimate(&self, waves: usize, now: Timestamp) -> Option<SignedDuration> {
        let settle = self.snapshot.spec().update_strategy.managed.settle_seconds.unwrap_or(0);
        status::estimate(waves, &self.assessment.ledger, settle, now)
    }

    /// The restarts that wait for their time, soonest first.
    pub fn coming_restarts(&self) -> Vec<(Timestamp, String)> {
        let slot = self.assessment.ledger.restart_schedule.iter();
        let slot = slot
            .filter_map(|schedule| Some((schedule.next.as_ref()?.0, format!("by the schedule {}", schedule.schedule))));
        let asked = request::all(&self.snapshot).unwrap_or_default().into_iter().filter_map(|request| {
            let Ask::Restart { pods, .. } = &request.ask else { return None };
            let pods = if pods.is_empty() { "every pod".into() } else { some_of(pods) };
            Some((request.waits_until(self.snapshot.now)?, format!("of {pods}, as requested")))
        });
        let mut coming: Vec<_> = slot.chain(asked).collect();
        coming.sort();
        coming
    }

    pub fn version(&self) -> String {
        let wanted = self.snapshot.spec().solr_version();
        let other = self.pods.iter().map(|pod| &pod.version).find(|version| !version.is_empty() && *version != wanted);
        other.map_or_else(|| wanted.into(), |other| format!("{other} -> {wanted}"))
    }

    pub fn zookeeper(&self) -> String {
        let host = zookeeper::hosts_in_use(&self.snapshot)
            .next()
            .unwrap_or_else(|| zookeeper::connection(&self.snapshot).host());
        let members: Vec<bool> = self.snapshot.zookeeper_pods().map(pod::is_ready).collect();
        let ready = members.iter().filter(|is| **is).count();
        if members.is_empty() { host } else { format!("{host} ({ready} of {} ready)", count(members.len(), "member")) }
    }

    /// What is fine now and worth knowing before the next restart.
    pub fn warnings(&self) -> Vec<String> {
        let is_headless = self.pods.iter().any(|pod| pod.node.contains("-solrcloud-headless."));
        let headless = "nodes advertise headless names, so peers may call a restarted pod's old address while DNS is cached, \
            and writes can stall; see solrAddressability.nodeAddressing";
        let ignored = self.snapshot.status().ignored_fields.iter().map(|field| format!("ignored: {field}"));
        let older = status::template_notice(&self.snapshot)
            .map(|notice| format!("{notice}. Until then a request on a pooled connection can fail when its pod stops"));
        is_headless.then(|| headless.to_owned()).into_iter().chain(older).chain(ignored).collect()
    }
}

pub fn state(conditions: &[Condition]) -> (&'static str, &str) {
    let find = |kind: &str| conditions.iter().find(|condition| condition.type_ == kind);
    let holding = |kind: &'static str| {
        find(kind).filter(|condition| condition.status == "True").map(|found| (kind, found.message.as_str()))
    };
    let paused =
        find("Progressing").filter(|found| found.reason == "Paused").map(|found| ("Paused", found.message.as_str()));
    let found = holding("Stalled").or(paused).or(holding("Progressing")).or(holding("Degraded")).or(holding("Ready"));
    found.unwrap_or(("NotReady", find("Ready").map_or("the controller has not seen it yet", |ready| &ready.message)))
}

fn pod_rows(snapshot: &Snapshot, assessment: &Assessment, layout: &Layout, operation: &Operation) -> Vec<PodRow> {
    let (fleet, pods, plan) = (layout.fleet, snapshot.solr_pods(), &operation.plan);
    let mut notes = vec![None; fleet.pods.len()];
    plan.blocked.iter().for_each(|pod| notes[pod.pod] = Some(format!("blocked ({}): {}", pod.rule, pod.reason)));
    for (wave, planned) in
        plan.waves.iter().zip(1..).flat_map(|(wave, number)| wave.pods.iter().map(move |pod| (number, pod)))
    {
        let why = fleet.pods[planned.pod].restart.as_deref().unwrap_or_default();
        notes[planned.pod] = Some(match planned.phase.is_under_way() {
            true => format!("{}: {}", planned.phase.describe(), planned.reason),
            false => format!("wave {}: {why}", wave + waves_done(assessment)),
        });
    }
    let row = |(index, note): (usize, Option<String>)| {
        let (member, found, verdict) = (&fleet.pods[index], pods.get(&index), assessment.verdicts.get(&index));
        let copies = |is: fn(&solrcloud_core::layout::Copy) -> bool| {
            fleet.cluster.is_ok().then(|| layout.counted_copies_on(index).filter(|(_, copy)| is(copy)).count())
        };
        let drain = fleet.drain_of(index).map(|_| {
            if layout.shards_on[index].is_empty() { "evicted; takes no replicas" } else { "being emptied" }.into()
        });
        let outdated = verdict.filter(|verdict| !verdict.is_current).map(|verdict| verdict.reason.clone());
        PodRow {
            name: member.name.clone(),
            state: match member.process {
                Process::Gone if found.is_some() => "Stopping",
                Process::Gone => "Missing",
                _ if member.fault.is_some() => "Failing",
                _ if member.leaving_since.is_some() => "Leaving",
                Process::NeverRan => "Starting",
                _ if !member.ready => "NotReady",
                _ if fleet.cluster.is_err() || layout.is_whole(index) => "Ready",
                _ if !layout.is_up(index) => "NotLive",
                _ if layout.counted_copies_on(index).any(|(_, copy)| copy.state.is_dead()) => "Damaged",
                _ => "Recovering",
            },
            version: found.map(|pod| pod::version(pod).into()).unwrap_or_default(),
            replicas: copies(|_| true),
            active: copies(|copy| copy.state == CopyState::Serving),
            leaders: copies(|copy| copy.leads()),
            overseer: fleet.overseer == Overseer::On(member.node.clone()),
            rotation: verdict.map_or(Mode::Skipped, |verdict| verdict.mode),
            note: member.fault.clone().or(drain).or(note).or(outdated).unwrap_or_default(),
            node: member.node.clone(),
            kubernetes_node: found.and_then(|pod| pod.spec.as_ref()?.node_name.clone()).unwrap_or_default(),
            created: found.and_then(|pod| Some(pod.metadata.creation_timestamp.as_ref()?.0)),
        }
    };
    notes.into_iter().enumerate().map(row).collect()
}

/// How many waves of the running rollout are over, so that the plan's waves keep their numbers as it shortens.
pub fn waves_done(assessment: &Assessment) -> usize {
    let restarts = || assessment.ledger.rollout.iter().flat_map(|rollout| &rollout.restarts);
    let running =
        restarts().filter(|restart| restart.recovered.is_none()).map(|restart| restart.wave.saturating_sub(1)).max();
    running.or(restarts().map(|restart| restart.wave).max()).unwrap_or(0) as usize
}

fn collection_rows(layout: &Layout) -> Vec<CollectionRow> {
    let row = |views: &[ShardView]| {
        let searched = || views.iter().filter(|view| view.is_searched());
        let copies = || searched().flat_map(|view| &view.copies);
        CollectionRow {
            name: views[0].shard.collection.clone(),
            health: searched().map(ShardHealth::of).max().unwrap_or(ShardHealth::Healthy),
            shards: searched().count(),
            replicas: copies().count(),
            active: copies().filter(|copy| copy.state == CopyState::Serving).count(),
            ailing: searched()
                .filter(|view| ShardHealth::of(view) != ShardHealth::Healthy)
                .map(|view| view.shard.name.clone())
                .collect(),
        }
    };
    layout.shards.chunk_by(|a, b| a.shard.collection == b.shard.collection).map(row).collect()
}

fn shard_row(view: &ShardView) -> ShardRow {
    let cells = view.copies.iter().enumerate().map(|(index, copy)| Cell {
        pod: copy.pod,
        kind: copy.replica.kind,
        state: copy.state,
        leads: copy.leads(),
        is_leaving: view.moves.iter().any(|(source, _)| *source == index),
        is_arriving: view.moves.iter().any(|(_, replacement)| *replacement == index),
    });
    ShardRow {
        name: view.shard.to_string(),
        health: view.is_searched().then(|| ShardHealth::of(view)),
        cells: cells.collect(),
    }
}

impl PodRow {
    /// "3/4" active replicas and "2" leaders, or question marks.
    pub fn counts(&self) -> [String; 2] {
        let replicas = self.active.zip(self.replicas).map(|(active, all)| format!("{active}/{all}"));
        [replicas, self.leaders.map(|leaders| leaders.to_string())].map(|known| known.unwrap_or("?".into()))
    }

    pub fn remarks(&self) -> String {
        match (self.overseer, self.note.is_empty()) {
            (true, true) => "overseer".into(),
            (true, false) => format!("overseer; {}", self.note),
            (false, _) => self.note.clone(),
        }
    }
}

impl CollectionRow {
    pub const HEADER: [&str; 5] = ["COLLECTION", "HEALTH", "SHARDS", "ACTIVE", ""];

    pub fn cells(&self) -> [String; 5] {
        let active = format!("{}/{}", self.active, self.replicas);
        [self.name.clone(), self.health.describe().into(), self.shards.to_string(), active, some_of(&self.ailing)]
    }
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
        let names = solrcloud_core::names::Names::of(stored);
        let parsed = crate::cluster::Cloud::parse(stored);
        let status = parsed.as_ref().ok().and_then(|cloud| cloud.status.clone()).unwrap_or_default();
        let desired_pods = parsed.as_ref().map_or(0, |cloud| cloud.spec.pod_count());
        let is_up = [status.ready_replicas, status.up_to_date_nodes] == [desired_pods as i32; 2];
        let error = parsed.err().map(|error| error.to_string());
        let (state, message) = match (&error, status.observed_generation) {
            (Some(error), _) => ("Invalid", error.as_str()),
            (_, None) => (if is_up { "Ready" } else { "NotReady" }, "run by the Apache operator"),
            (_, seen) if seen != stored.metadata.generation => ("Pending", "the controller has not seen its spec yet"),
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
