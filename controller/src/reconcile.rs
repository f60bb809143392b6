//! One pass over one cloud: observe, decide, store the status, act.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use kube::api::DynamicObject;
use kube::runtime::controller::Action as Requeue;
use serde_json::json;
use solrcloud_core::action::{Event, Kind};
use solrcloud_core::decide::{Decision, decide, farewell};
use solrcloud_core::handoff::{self, Calls, HandOff, Step};
use solrcloud_core::mover::{self, Stage};
use solrcloud_core::names::Names;
use solrcloud_core::observe::{Secrets, endpoints, endpoints_until_stopped};
use solrcloud_core::operate::{SolrStep, Stall};
use solrcloud_core::snapshot::Snapshot;
use solrcloud_core::solr::SolrClient;
use solrcloud_core::{history, input, status};
use solrcloud_crd::SolrCloudStatus;

use crate::act::{Actor, describe};
use crate::memory::{Memory, lock};
use crate::observe;
use crate::watch::Context;

const AT_ONCE: Duration = Duration::from_millis(20);
const WHILE_LEFT_ALONE: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
pub enum PassError {
    #[error("{}", describe(.0))]
    Api(#[from] kube::Error),
    #[error("an object cannot be read: {0}")]
    Object(#[from] serde_json::Error),
    #[error("deciding failed: {0}")]
    Decide(#[from] tokio::task::JoinError),
}

/// When to look again, and the error that the pass met and went on from.
struct Outcome(Duration, Option<(&'static str, String)>);

pub async fn reconcile(cloud: Arc<DynamicObject>, context: Arc<Context>) -> Result<Requeue, Infallible> {
    let names = Names::of(&*cloud);
    let known = lock(&context.memories).get(&names).cloned();
    let (is_first, mut memory) = (known.is_none(), known.unwrap_or_default());
    context.metrics.reconciles.inc();
    let pass = pass(&context, &names, &mut memory);
    let result = if is_first { context.first_passes.take(pass).await } else { pass.await };
    let Outcome(wait, error) = match result {
        Ok(outcome) => outcome,
        Err(PassError::Api(kube::Error::Api(status))) if matches!(status.code, 404 | 409) => {
            return Ok(Requeue::requeue(Duration::from_millis(100)));
        }
        Err(error) => Outcome(Duration::MAX, Some(("api", error.to_string()))),
    };
    if let Some((kind, error)) = &error {
        tracing::warn!(namespace = names.namespace, cloud = names.cloud, kind, error, "a pass met an error");
        context.metrics.count_error(kind);
    }
    memory.streak.note(error);
    let wait = memory.streak.retry_in().map_or(wait, |retry| retry.min(wait));
    if context.cache.view(&names).get(Kind::SolrCloud, &names.cloud).is_some() {
        lock(&context.memories).insert(names, memory);
    } else {
        context.forget(&names);
    }
    Ok(Requeue::requeue(wait))
}

async fn pass(context: &Context, names: &Names, memory: &mut Memory) -> Result<Outcome, PassError> {
    let view = context.cache.view(names);
    let Some(object) = view.all::<DynamicObject>(Kind::SolrCloud)?.pop() else {
        return Ok(Outcome(WHILE_LEFT_ALONE, None));
    };
    let actor = Actor { context, names, cloud: &object, view: &view };
    if object.data["status"]["observedGeneration"].is_null() {
        let error = "the SolrCloud CRD is not ours and cannot hold our status; run `kubectl solr install`";
        return Ok(Outcome(WHILE_LEFT_ALONE, Some(("crd", error.into()))));
    }
    if let Some(namespace) = context.cluster.apache_operator() {
        let message =
            format!("the Apache Solr Operator is running in namespace {namespace}; nothing is done until it stops");
        return leave_alone(&actor, Stall::new("ApacheOperatorRunning", message)).await;
    }
    let mut snapshot = match input::cloud_from(&json!(object)) {
        Ok(cloud) => observe::from_cache(context, cloud, &view)?,
        Err(error) => return leave_alone(&actor, Stall::new("InvalidSpec", error)).await,
    };
    if object.metadata.deletion_timestamp.is_some() {
        let failed = actor.run(&farewell(&snapshot), memory).await;
        return Ok(Outcome(WHILE_LEFT_ALONE, failed.map(|error| ("api", error))));
    }

    // An edit may be the cure, so it ends every back-off.
    let subject = (object.metadata.uid.clone(), object.metadata.generation);
    if std::mem::replace(&mut memory.subject, subject.clone()) != subject {
        memory.failures.clear();
    }
    snapshot.inputs.failures = memory.failures.clone();
    snapshot.inputs.error_streak = memory.streak.message();
    let solr = match observe::complete(context, &mut snapshot, memory).await {
        Err(error) if snapshot.inputs.error_streak.is_some() => {
            store(&actor, snapshot.status(), &status::failing(&snapshot)).await?;
            return Err(error);
        }
        solr => solr?,
    };
    let (snapshot, mut decision) = decide_aside(snapshot).await?;
    let claim = || context.cluster.neighbours.claim(&snapshot, &decision.leaving_nodes);
    if decision.is_disruptive && !(observe::confirm(context, names, &view).await? && claim()) {
        return Ok(Outcome(AT_ONCE, None));
    }
    store(&actor, snapshot.status(), &decision.status).await?;
    context.metrics.record(names, &decision);

    if decision.is_complete {
        decision.actions.extend(actor.unwanted(&decision.actions));
    }
    decision.actions.extend(history::record(&snapshot, &object.data["spec"]));
    let refused = actor.run(&decision.actions, memory).await;
    let has_handed_over = hand_over_leaders(&actor, &snapshot, &decision, &solr, memory).await;
    // The Solr steps were chosen under the old leaders, so they wait for the next pass.
    let has_moved = has_handed_over || move_replicas(&actor, &snapshot, &decision, &solr, memory).await;
    if decision.status.operation.is_none() && refused.is_none() {
        memory.failures.retain(|key, failure| handoff::is_remembered(key, failure, snapshot.now));
    }
    let is_up = decision.fleet.pods.iter().any(|pod| pod.ready);
    let unreadable = snapshot.solr.cluster.as_ref().err().filter(|_| is_up).map(|error| ("solr", error.clone()));
    let move_failed =
        memory.failures.iter().find(|(key, _)| decision.solr_steps.iter().any(|step| step.key() == **key));
    let move_failed = move_failed.map(|(_, failure)| ("move", failure.error.clone()));
    Ok(Outcome(
        if has_moved { AT_ONCE } else { decision.look_again_in },
        refused.map(|error| ("api", error)).or(unreadable).or(move_failed),
    ))
}

/// A large cloud takes long enough to plan that it would hold up the others.
async fn decide_aside(snapshot: Snapshot) -> Result<(Snapshot, Decision), PassError> {
    let is_large =
        snapshot.objects.pods.len() > 30 || snapshot.solr.cluster.as_ref().is_ok_and(|state| state.shards.len() > 1000);
    let work = move || {
        let decision = decide(&snapshot);
        (snapshot, decision)
    };
    Ok(if is_large { tokio::task::spawn_blocking(work).await? } else { work() })
}

async fn store(actor: &Actor<'_>, earlier: &SolrCloudStatus, status: &SolrCloudStatus) -> kube::Result<()> {
    if earlier != status {
        actor.store_status(status).await?;
        for event in status::events(earlier, status) {
            actor.publish(&event).await;
        }
    }
    Ok(())
}

async fn leave_alone(actor: &Actor<'_>, stall: Stall) -> Result<Outcome, PassError> {
    actor.context.cluster.neighbours.forget(actor.names);
    let earlier = serde_json::from_value(actor.cloud.data["status"].clone()).unwrap_or_default();
    let status = status::not_acting(&earlier, actor.cloud.metadata.generation, jiff::Timestamp::now(), &stall);
    store(actor, &earlier, &status).await?;
    Ok(Outcome(WHILE_LEFT_ALONE, None))
}

/// Returns whether any leader has changed.
async fn hand_over_leaders(
    actor: &Actor<'_>,
    snapshot: &Snapshot,
    decision: &Decision,
    solr: &SolrClient,
    memory: &mut Memory,
) -> bool {
    if decision.hand_offs.is_empty() {
        return false;
    }
    let (names, admin) = (actor.names, Secrets::new(&actor.context.client, snapshot).admin(snapshot, solr).await);
    let log = |hand_off: &HandOff, step: Step| {
        let shard = hand_off.shard_name();
        tracing::info!(namespace = names.namespace, cloud = names.cloud, shard, ?step, "a hand-off has taken a step");
    };
    let pods = endpoints_until_stopped(snapshot);
    let calls = Calls { solr, admin: admin.as_ref(), store: memory.elections.store(), pods: &pods, on_step: &log };
    let outcomes = handoff::execute(&decision.hand_offs, &decision.fleet, &calls, &mut memory.failures).await;
    for (hand_off, outcome) in &outcomes {
        let event = match outcome {
            Ok(()) => Event::normal("LeaderHandedOver", format!("handed {}", hand_off.describe())),
            Err(error) => Event {
                is_warning: true,
                ..Event::normal("LeaderNotHandedOver", format!("cannot hand {}: {error}", hand_off.describe()))
            },
        };
        actor.publish(&event).await;
    }
    outcomes.iter().any(|(_, outcome)| outcome.is_ok())
}

async fn move_replicas(
    actor: &Actor<'_>,
    snapshot: &Snapshot,
    decision: &Decision,
    solr: &SolrClient,
    memory: &mut Memory,
) -> bool {
    let via =
        endpoints(snapshot).into_iter().find(|endpoint| snapshot.solr.answered_by.as_ref() == Some(&endpoint.pod));
    let Some(via) = via else { return false };
    let done = mover::execute(&decision.solr_steps, &decision.fleet, solr, &via, &mut memory.failures).await;
    for step in &done {
        if matches!(step, SolrStep::Remove(planned) if planned.stage == Stage::Finishing) {
            actor.context.metrics.replicas_moved.inc();
        }
        let (reason, note) = step.describe();
        actor.publish(&Event::normal(reason, note)).await;
    }
    !done.is_empty()
}
