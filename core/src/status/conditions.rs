//! Conditions, and the Events that mark their transitions.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use solrcloud_crd::SolrCloudStatus;

use super::facts::Facts;
use super::progress::Work;
use crate::cloud::apache;
use crate::cloud::layout::Layout;
use crate::cloud::pod::{self, Process};
use crate::cloud::shard_health::offline_shards;
use crate::cloud::snapshot::{LeftOpen, Snapshot};
use crate::diagnosis::clients::CHECKING;
use crate::diagnosis::code::Code;
use crate::diagnosis::finding::Finding;
use crate::diagnosis::notices::template_notice;
use crate::diagnosis::shards;
use crate::finding;
use crate::operation::deadline::{Deadline, Standing, still_for};
use crate::operation::schedule::whole_seconds;
use crate::rollout::canary;
use crate::rollout::plan::words::unreadable_state;
use crate::support::text::{count, harmless, sentence, some_of};
use crate::zookeeper::access::Logins;

/// How long a cause that often passes must last before it is a stall.
const GRACE: SignedDuration = SignedDuration::from_secs(30);
const DEFAULT_DEADLINE_SECONDS: u32 = 1800;

/// True, false or unknown; the reason; the message.
type Verdict = (Option<bool>, &'static str, String);

fn as_expected() -> Verdict {
    (Some(false), "AsExpected", String::new())
}

fn condition(
    earlier: &SolrCloudStatus,
    generation: Option<i64>,
    now: Timestamp,
    kind: &str,
    (holds, reason, message): Verdict,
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

pub(super) fn all(facts: &Facts, status: &SolrCloudStatus, work: Option<&Work>) -> Vec<Condition> {
    let snapshot = facts.snapshot;
    let stall = stall(facts, status, work);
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
        ("Ready", ready(facts, work, stall.as_ref())),
        ("Available", available(facts.layout)),
        ("Degraded", degraded(&facts.findings, facts.layout)),
        ("Progressing", progressing),
        ("Stalled", stall.map_or_else(as_expected, |stall| (Some(true), stall.code.into(), stall.to_string()))),
        ("Error", error.unwrap_or_else(as_expected)),
        ("Unsupported", ignored.unwrap_or_else(as_expected)),
    ];
    found
        .map(|(kind, verdict)| condition(snapshot.status(), status.observed_generation, snapshot.now, kind, verdict))
        .into()
}

/// The conditions that a cloud under the Apache operator would have, if that operator wrote any.
pub fn beside_apache(snapshot: &Snapshot, layout: &Layout) -> Vec<Condition> {
    let (ready, progressing) = match apache::unfinished(snapshot, layout) {
        Some(left) => ((Some(false), "ApacheOperator", left.clone()), (Some(true), "ApacheOperator", left)),
        None => (
            (Some(true), "AllPodsReady", format!("{} ready and current.", count(layout.live.len(), "pod"))),
            (Some(false), "Idle", String::new()),
        ),
    };
    let found = [
        ("Ready", ready),
        ("Available", available(layout)),
        ("Degraded", degraded(&shards::degradations(layout), layout)),
        ("Progressing", progressing),
    ];
    found.map(|(kind, verdict)| condition(snapshot.status(), None, snapshot.now, kind, verdict)).into()
}

fn stall(facts: &Facts, status: &SolrCloudStatus, work: Option<&Work>) -> Option<Finding> {
    let is_lasting = |stall: &Finding| !stall.is_transient || age_of(stall, facts.snapshot, status) >= GRACE;
    // Work that has just begun may be the cure for what clients meet.
    let of_clients = facts.snapshot.inputs.client_failures.iter().filter(|_| work.is_none());
    facts
        .stall
        .iter()
        .chain(of_clients)
        .find(|it| is_lasting(it))
        .cloned()
        .or_else(|| overdue(facts.snapshot, status, work?))
}

/// An operation's clock restarts when its obstacle changes.
fn age_of(stall: &Finding, snapshot: &Snapshot, status: &SolrCloudStatus) -> SignedDuration {
    if status.operation.is_some() {
        return still_for(status.operation.as_ref(), snapshot.now);
    }
    // A cloud at rest has been unready for that reason since its work ended.
    let earlier = snapshot.status();
    let ready = earlier.condition("Ready").filter(|ready| Code::of(ready) == Some(stall.code));
    let Some((ready, work)) = ready.zip(earlier.condition("Progressing")) else { return SignedDuration::ZERO };
    snapshot.now.duration_since(ready.last_transition_time.0.max(work.last_transition_time.0))
}

/// Restarts and moves are never given up, because the spec goes on asking for them.
fn overdue(snapshot: &Snapshot, status: &SolrCloudStatus, work: &Work) -> Option<Finding> {
    let seconds = snapshot.spec().update_strategy.managed.progress_deadline_seconds.unwrap_or(DEFAULT_DEADLINE_SECONDS);
    let stalls_after = (seconds > 0 && !work.is_patient).then(|| SignedDuration::from_secs(seconds.into()));
    match (Deadline { stalls_after, fails_after: None }).judge(status.operation.as_ref(), snapshot.now) {
        Standing::InTime => None,
        Standing::Stalled(since) | Standing::Failed(since) => {
            Some(finding!(ProgressDeadlineExceeded, "There has been no progress for {since:#}. {}", work.message))
        }
    }
}

fn available(layout: &Layout) -> Verdict {
    let cloud = layout.cloud();
    let offline: Vec<_> = offline_shards(layout).map(|view| view.shard.to_string()).collect();
    match cloud.complete_state() {
        _ if !cloud.pods.iter().any(|pod| pod.process == Process::Running) => {
            (Some(false), "NoPodRunning", "Solr is not running in any pod.".into())
        }
        Err(error) => (None, "SolrUnreachable", unreadable_state(error)),
        Ok(_) if offline.is_empty() => (Some(true), "AllShardsServing", String::new()),
        Ok(_) => {
            (Some(false), "ShardsOffline", format!("{} offline: {}.", count(offline.len(), "shard"), some_of(offline)))
        }
    }
}

fn degraded(findings: &[Finding], layout: &Layout) -> Verdict {
    let is_any_ready = layout.cloud().pods.iter().any(|pod| pod.ready);
    let Some(worst) =
        findings.iter().find(|it| it.code.degrades() && (is_any_ready || it.code != Code::SolrUnreachable))
    else {
        return as_expected();
    };
    let alike = findings.iter().filter(|it| it.code == Code::DeadReplica && worst.code == it.code).skip(1);
    let others = some_of(alike.filter_map(|it| it.subject.name()));
    let others = if others.is_empty() { others } else { format!(" Other dead replicas: {others}.") };
    // This condition had its reasons before there were codes.
    let reason = if worst.code == Code::ShardsOffline { Code::ShardHasNoLeader } else { worst.code };
    (Some(true), reason.into(), format!("{worst}{others}"))
}

fn ready(facts: &Facts, work: Option<&Work>, stall: Option<&Finding>) -> Verdict {
    let not_ready = |reason, message| (Some(false), reason, message);
    let (pods, inputs) = (facts.snapshot.solr_pods(), &facts.snapshot.inputs);
    let is_open = |stall: &&Finding| matches!(stall.code, Code::SolrIsOpen | Code::ZookeeperIsOpen);
    let of_clients = inputs.client_failures.first().filter(|_| work.is_none());
    if let Some(found) = stall.or(facts.stall.as_ref().filter(is_open)).or(of_clients) {
        return not_ready(found.code.into(), found.to_string());
    }
    if let Some(work) = work {
        return not_ready(work.kind, work.message.clone());
    }
    if inputs.are_clients_unchecked {
        return not_ready(CHECKING, "Checking that clients are served.".into());
    }
    if let Some(hold) = canary::hold(facts.layout.cloud()) {
        let pods = facts.layout.cloud().pods.iter().filter(|pod| pod.is_canary).map(|pod| &pod.name);
        return not_ready("Canary", format!("The canary runs on {}. {}", some_of(pods), hold.reason));
    }
    if let Some((&index, verdict)) = facts.verdicts.iter().find(|(_, verdict)| !verdict.is_current) {
        let pod_state = &facts.layout.cloud().pods[index];
        let why = pod_state.deferred.as_ref().map(|hold| format!(" {}", hold.reason)).unwrap_or_default();
        return not_ready("PodsNotCurrent", format!("{} is not current: {}.{why}", pod_state.name, verdict.reason));
    }
    let serves = |pod| pod::is_ready(pod) && pod::leaving_since(pod).is_none();
    match pods.iter().find(|(_, pod)| !serves(pod)) {
        Some((&index, _)) => {
            not_ready("Starting", format!("{} is not in the Service.", facts.layout.cloud().pods[index].name))
        }
        None => {
            let notices = [template_notice(facts.snapshot), shared_zookeeper_notice(facts.snapshot)];
            let waiting: String = notices.iter().flatten().map(|notice| format!(" {notice}")).collect();
            (Some(true), "AllPodsReady", format!("{} ready and current.{waiting}", count(pods.len(), "pod")))
        }
    }
}

fn shared_zookeeper_notice(snapshot: &Snapshot) -> Option<String> {
    let Some(LeftOpen::SharedWith(node)) = &snapshot.inputs.zookeeper_left_open else { return None };
    Some(format!(
        "ZooKeeper stays open to anyone who can reach it, because the node {node} of another cloud uses it. To close it, \
         give that cloud the login in the Secret {}, and set zookeeperRef.provided.publicRead here.",
        Logins::of(&snapshot.names()).admin.secret
    ))
}

/// The status of an object that the controller leaves alone.
pub fn not_acting(
    earlier: &SolrCloudStatus,
    generation: Option<i64>,
    now: Timestamp,
    stall: &Finding,
) -> SolrCloudStatus {
    stalled_for(earlier, generation, now, stall.code.into(), &stall.to_string())
}

pub(crate) fn stalled_for(
    earlier: &SolrCloudStatus,
    generation: Option<i64>,
    now: Timestamp,
    reason: &'static str,
    message: &str,
) -> SolrCloudStatus {
    let mut status = SolrCloudStatus { observed_generation: generation, ..earlier.clone() };
    for (kind, holds) in [("Ready", false), ("Stalled", true)] {
        set(&mut status, condition(earlier, generation, now, kind, (Some(holds), reason, message.into())));
    }
    status
}

/// The status of a cloud whose passes keep failing before anything can be decided.
pub fn failing(snapshot: &Snapshot) -> SolrCloudStatus {
    let (earlier, generation) = (snapshot.status(), snapshot.cloud.metadata.generation);
    let error = sentence(snapshot.inputs.error_streak.as_deref().unwrap_or_default());
    let stall = finding!(ContinuousErrors, "The controller cannot work on this cloud. {error}");
    let mut status = not_acting(earlier, generation, snapshot.now, &stall);
    set(
        &mut status,
        condition(earlier, generation, snapshot.now, "Error", (Some(true), stall.code.into(), stall.message)),
    );
    status
}

fn set(status: &mut SolrCloudStatus, new: Condition) {
    match status.conditions.iter_mut().find(|old| old.type_ == new.type_) {
        Some(old) => *old = new,
        None => status.conditions.push(new),
    }
}
