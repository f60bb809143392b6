//! Conditions, and the Events that mark their transitions.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::ResourceExt;
use solrcloud_crd::{SolrCloudStatus, UpdateMethod};

use super::{Findings, Work, dark_shards, degradation};
use crate::action::Event;
use crate::layout::Layout;
use crate::operate::Stall;
use crate::schedule::whole_seconds;
use crate::snapshot::Snapshot;
use crate::text::{count, harmless, some_of};
use crate::zookeeper::Ensemble;
use crate::{names, pod, render};

/// How long a cause that often passes must last before it is a stall.
const GRACE_SECONDS: i64 = 30;
const DEFAULT_DEADLINE_SECONDS: u32 = 1800;

/// True, false or unknown; the reason; the message.
type Finding = (Option<bool>, &'static str, String);

fn as_expected() -> Finding {
    (Some(false), "AsExpected", String::new())
}

fn condition(
    earlier: &SolrCloudStatus,
    generation: Option<i64>,
    now: Timestamp,
    kind: &str,
    (holds, reason, message): Finding,
) -> Condition {
    let status = holds.map_or("Unknown", |holds| if holds { "True" } else { "False" });
    let unchanged = earlier.condition(kind).filter(|earlier| earlier.status == status);
    Condition {
        type_: kind.into(),
        status: status.into(),
        reason: reason.into(),
        message: harmless(&message),
        observed_generation: generation,
        last_transition_time: unchanged
            .map_or_else(|| whole_seconds(now), |earlier| earlier.last_transition_time.clone()),
    }
}

pub(super) fn all(findings: &Findings, status: &SolrCloudStatus, work: Option<&Work>) -> Vec<Condition> {
    let snapshot = findings.snapshot;
    let stall = stall(findings, status, work);
    let progressing = match (work, &stall) {
        (Some(work), None) if snapshot.is_paused() => (Some(false), "Paused", work.message.clone()),
        (Some(work), None) => (Some(true), work.kind, work.message.clone()),
        (Some(work), Some(_)) => (Some(false), "Stalled", work.message.clone()),
        (None, _) => (Some(false), "Idle", String::new()),
    };
    let error = snapshot.inputs.error_streak.clone().map(|error| (Some(true), "ContinuousErrors", error));
    let ignored =
        (!status.ignored_fields.is_empty()).then(|| (Some(true), "FieldsIgnored", status.ignored_fields.join("; ")));
    let found = [
        ("Ready", ready(findings, work, stall.as_ref())),
        ("Available", available(findings.layout)),
        ("Degraded", degraded(findings.layout, findings.ensemble)),
        ("Progressing", progressing),
        ("Stalled", stall.map_or_else(as_expected, |stall| (Some(true), stall.reason, stall.message))),
        ("Error", error.unwrap_or_else(as_expected)),
        ("Unsupported", ignored.unwrap_or_else(as_expected)),
    ];
    found
        .map(|(kind, finding)| condition(snapshot.status(), status.observed_generation, snapshot.now, kind, finding))
        .into()
}

/// The conditions that a cloud under the Apache operator would have, if that operator wrote any.
pub fn beside_apache(snapshot: &Snapshot, layout: &Layout) -> Vec<Condition> {
    let (ready, progressing) = match crate::apache::unfinished(snapshot, layout) {
        Some(left) => ((Some(false), "ApacheOperator", left.clone()), (Some(true), "ApacheOperator", left)),
        None => (
            (Some(true), "AllPodsReady", format!("{} ready and current", count(layout.live.len(), "pod"))),
            (Some(false), "Idle", String::new()),
        ),
    };
    let found = [
        ("Ready", ready),
        ("Available", available(layout)),
        ("Degraded", degraded(layout, None)),
        ("Progressing", progressing),
    ];
    found.map(|(kind, finding)| condition(snapshot.status(), None, snapshot.now, kind, finding)).into()
}

fn stall(findings: &Findings, status: &SolrCloudStatus, work: Option<&Work>) -> Option<Stall> {
    let since = status.operation.as_ref().and_then(|operation| operation.last_progress.as_ref());
    // A cloud at rest has no operation to time a stall by. It has been unready for that reason since its work ended.
    let earlier = findings.snapshot.status();
    let is_for_it = |ready: &&Condition| findings.stall.as_ref().is_some_and(|stall| stall.reason == ready.reason);
    let at_rest = earlier.condition("Ready").filter(is_for_it).zip(earlier.condition("Progressing"));
    let since = since.or(at_rest.map(|(ready, work)| (&ready.last_transition_time).max(&work.last_transition_time)));
    let still_for = since.map_or(0, |since| findings.snapshot.now.duration_since(since.0).as_secs());
    let managed = &findings.snapshot.spec().update_strategy.managed;
    let deadline = i64::from(managed.progress_deadline_seconds.unwrap_or(DEFAULT_DEADLINE_SECONDS));
    let overdue = work.filter(|work| !work.is_patient && deadline > 0 && still_for >= deadline).map(|work| {
        Stall::new(
            "ProgressDeadlineExceeded",
            format!("no progress for {:#}: {}", SignedDuration::from_secs(deadline), work.message),
        )
    });
    findings.stall.clone().filter(|stall| !stall.may_pass || still_for >= GRACE_SECONDS).or(overdue)
}

/// A Solr that refuses our password, or admits anyone, does not mend itself.
pub fn access_stall(snapshot: &Snapshot) -> Option<Stall> {
    if snapshot.solr.credentials_refused {
        let error = snapshot.solr.cluster.as_ref().err()?;
        return Some(Stall::new(
            "CredentialsRefused",
            format!("{error}; check solrSecurity and its Secret. No running pod is restarted"),
        ));
    }
    // A security.json that the user manages may admit whom it likes.
    let is_bootstrapped = crate::render::bootstrap_secret(snapshot).is_some();
    let is_open = is_bootstrapped && snapshot.solr.refuses_strangers == Some(false);
    is_open.then(|| {
        Stall::unless_it_passes("SolrIsOpen", "Solr answers calls with no password, although solrSecurity is set")
    })
}

fn available(layout: &Layout) -> Finding {
    let fleet = layout.fleet;
    let dark: Vec<_> = dark_shards(layout).map(|view| view.shard.to_string()).collect();
    match fleet.whole_state() {
        _ if !fleet.pods.iter().any(|pod| pod.process == crate::fleet::Process::Running) => {
            (Some(false), "NoPodRunning", "Solr is not running in any pod".into())
        }
        Err(error) => (None, "SolrUnreachable", format!("Solr's state cannot be read: {error}")),
        Ok(_) if dark.is_empty() => (Some(true), "AllShardsServing", String::new()),
        Ok(_) => (
            Some(false),
            "ShardsOffline",
            format!("{} with no serving copy: {}", count(dark.len(), "shard"), some_of(dark)),
        ),
    }
}

fn degraded(layout: &Layout, ensemble: Option<&Ensemble>) -> Finding {
    let fleet = layout.fleet;
    let ensemble = ensemble.filter(|ensemble| ensemble.ready < ensemble.members);
    let ensemble =
        ensemble.map(|it| ("ZookeeperDegraded", format!("{} of {} ZooKeeper members are ready", it.ready, it.members)));
    let found = match &fleet.cluster {
        Err(error) if fleet.pods.iter().any(|pod| pod.ready) => {
            Some(("SolrUnreachable", format!("Solr's state cannot be read: {error}")))
        }
        _ => degradation(layout),
    };
    found.or(ensemble).map_or_else(as_expected, |(reason, message)| (Some(true), reason, message))
}

fn ready(findings: &Findings, work: Option<&Work>, stall: Option<&Stall>) -> Finding {
    let not_ready = |reason, message| (Some(false), reason, message);
    let pods = findings.snapshot.solr_pods();
    if let Some(stall) = stall.or(findings.stall.as_ref().filter(|stall| stall.reason == "SolrIsOpen")) {
        return not_ready(stall.reason, stall.message.clone());
    }
    if let Some(work) = work {
        return not_ready(work.kind, work.message.clone());
    }
    if let Some((&index, verdict)) = findings.verdicts.iter().find(|(_, verdict)| !verdict.is_current) {
        let member = &findings.layout.fleet.pods[index];
        let why = member.deferred.as_ref().map(|hold| format!("; {}", hold.reason)).unwrap_or_default();
        return not_ready("PodsNotCurrent", format!("{}: {}{why}", member.name, verdict.reason));
    }
    let serves = |pod| pod::is_ready(pod) && pod::leaving_since(pod).is_none();
    match pods.iter().find(|(_, pod)| !serves(pod)) {
        Some((&index, _)) => {
            not_ready("Starting", format!("{} is not in the Service", findings.layout.fleet.pods[index].name))
        }
        None => {
            let waiting = template_notice(findings.snapshot).map(|notice| format!("; {notice}")).unwrap_or_default();
            (Some(true), "AllPodsReady", format!("{} ready and current{waiting}", count(pods.len(), "pod")))
        }
    }
}

/// Says that pods have an older generation of our template, and when they get the latest.
pub fn template_notice(snapshot: &Snapshot) -> Option<String> {
    let pods = snapshot.solr_pods().into_values();
    let older = pods.filter(|pod| render::generation_in(pod.metadata.annotations.as_ref()) < render::LATEST).count();
    let is_adopted = snapshot.stateful_set().is_some_and(|set| set.annotations().contains_key(names::ADOPTED));
    let when = match snapshot.spec().update_strategy.method {
        UpdateMethod::Managed if !is_adopted => "their next restart",
        _ => "the next change of the spec that restarts them",
    };
    (older > 0 && !snapshot.is_run_by_apache())
        .then(|| format!("an improved pod template is waiting for {}; they get it at {when}", count(older, "pod")))
}

/// The status of an object that the controller leaves alone.
pub fn not_acting(
    earlier: &SolrCloudStatus,
    generation: Option<i64>,
    now: Timestamp,
    stall: &Stall,
) -> SolrCloudStatus {
    let mut status = SolrCloudStatus { observed_generation: generation, ..earlier.clone() };
    for (kind, holds) in [("Ready", false), ("Stalled", true)] {
        set(&mut status, condition(earlier, generation, now, kind, (Some(holds), stall.reason, stall.message.clone())));
    }
    status
}

/// The status of a cloud whose passes keep failing before anything can be decided.
pub fn failing(snapshot: &Snapshot) -> SolrCloudStatus {
    let (earlier, generation) = (snapshot.status(), snapshot.cloud.metadata.generation);
    let stall = Stall::new("ContinuousErrors", snapshot.inputs.error_streak.clone().unwrap_or_default());
    let mut status = not_acting(earlier, generation, snapshot.now, &stall);
    set(&mut status, condition(earlier, generation, snapshot.now, "Error", (Some(true), stall.reason, stall.message)));
    status
}

fn set(status: &mut SolrCloudStatus, new: Condition) {
    match status.conditions.iter_mut().find(|old| old.type_ == new.type_) {
        Some(old) => *old = new,
        None => status.conditions.push(new),
    }
}

pub fn events(earlier: &SolrCloudStatus, status: &SolrCloudStatus) -> Vec<Event> {
    let mut events = Vec::new();
    for new in &status.conditions {
        let old = earlier.condition(&new.type_);
        let (holds, is_same) =
            (new.status == "True", old.is_some_and(|old| old.status == new.status && old.reason == new.reason));
        let (is_news, is_warning) = match new.type_.as_str() {
            "Ready" | "Progressing" => (holds, false),
            "Available" => (old.is_some() && (holds || new.reason != "NoPodRunning"), !holds),
            "Degraded" => (holds && new.reason == "DeadReplica", true),
            _ => (holds, true),
        };
        if is_news && !is_same {
            let note =
                if new.message.is_empty() { format!("{} is {}", new.type_, new.status) } else { new.message.clone() };
            events.push(Event { reason: new.reason.clone(), note, is_warning });
        }
    }
    let verdict = |node: &solrcloud_crd::SolrNodeStatus| {
        (node.rotation.clone().unwrap_or_default(), node.reason.clone().unwrap_or_default())
    };
    let mut changed: std::collections::BTreeMap<_, Vec<_>> = std::collections::BTreeMap::new();
    for node in status.solr_nodes.iter().filter(|node| verdict(node).0 != "Skipped") {
        if !earlier.solr_nodes.iter().any(|old| old.name == node.name && verdict(old) == verdict(node)) {
            changed.entry(verdict(node)).or_default().push(&node.name);
        }
    }
    events.extend(changed.into_iter().map(|((mode, reason), pods)| {
        Event::normal(&format!("Rotation{mode}"), format!("{}: {reason}", some_of(pods)))
    }));
    events
}
