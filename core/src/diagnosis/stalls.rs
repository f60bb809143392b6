//! The one finding that is reported as the reason why the work cannot go on.

use kube::ResourceExt;

use super::code::Code;
use super::finding::{Finding, Subject};
use crate::cloud::cloud_state::{CloudState, PodState};
use crate::cloud::layout::Layout;
use crate::cloud::names;
use crate::cloud::pod::Process;
use crate::cloud::snapshot::{LeftOpen, Snapshot, basic_auth_secret, has_technology};
use crate::evaluation::Evaluation;
use crate::operation::action::{Action, Kind, Verb};
use crate::operation::steps::NextSteps;
use crate::rollout::canary;
use crate::security::users;
use crate::spec::history::is_suspect;
use crate::storage::{claims, storage_class};
use crate::support::text::{count, sentence};
use crate::zookeeper::ensemble::Ensemble;
use crate::{finding, render, zookeeper};

/// The first that lasts, or else the first that may pass. `found_later` is what the decision has met.
pub fn first(
    snapshot: &Snapshot,
    evaluation: &Evaluation,
    layout: &Layout,
    actions: &[Action],
    found_later: Option<Finding>,
    is_edit_on_its_way: bool,
) -> Option<Finding> {
    let (Evaluation { spec, next, ensemble, problem, .. }, names) = (evaluation, snapshot.names());
    let with_undo = |stall: Finding| match stall.code == Code::PodFailing && is_suspect(snapshot) {
        true => Finding { message: format!("{} The last change may be the cause.", stall.message), ..stall }
            .run(names.command("rollout undo")),
        false => stall,
    };
    let electing = layout.searched().find(|view| view.is_electing()).map(|view| {
        let found = finding!(
            ShardHasNoLeader,
            "Writes to {} fail. It has an active replica, but Solr elects no leader.",
            view.shard
        );
        found.about(Subject::Shard, view.shard).run(format!("{} --level WARN", names.command("logs"))).transient()
    });
    let stalls = [
        spec.refusal.clone(),
        storage_class::stall(snapshot),
        deleted_claim(snapshot, next),
        refused_object(snapshot, actions),
        wrong_access(snapshot),
        zookeeper_outage(snapshot, layout.cloud(), ensemble.as_ref()),
        canary::follower_of_a_newer_leader(snapshot, layout),
        next.stall.clone().map(with_undo),
        ensemble.as_ref().and_then(|ensemble| ensemble.stall.clone()).map(with_undo),
        found_later,
        problem.clone(),
        open_zookeeper(snapshot),
        stalled_restore(snapshot),
        electing,
    ];
    // An edit may be the cure for a failing pod, which shows only once the StatefulSets have accepted it.
    let stalls = stalls.into_iter().flatten().filter(|it| spec.proof.pending.is_none() || it.code != Code::PodFailing);
    let stalls = stalls.map(|it| if is_edit_on_its_way && it.code == Code::PodFailing { it.transient() } else { it });
    stalls.min_by_key(|stall| stall.is_transient)
}

/// It is not reported while replicas move off the pod, so that the eviction which it advises can be followed.
fn deleted_claim(snapshot: &Snapshot, next: &NextSteps) -> Option<Finding> {
    let is_being_emptied = |pod: &str| next.moves.moves.iter().any(|planned| planned.from == pod);
    snapshot.objects.pods.iter().filter(|pod| !is_being_emptied(&pod.name_any())).find_map(|pod| {
        let (claim, name) = (claims::being_deleted_under(snapshot, pod)?, pod.name_any());
        let volume = claim.spec.as_ref().and_then(|spec| spec.volume_name.as_deref()).unwrap_or("behind it");
        let first = match has_technology(pod, names::SOLR) {
            true => format!("To move its replicas to other pods, run `kubectl solr evict {name} -n {}`.", snapshot.names().namespace),
            false => "A ZooKeeper member copies its data back from the others, if they are all Ready.".into(),
        };
        let found = finding!(
            ClaimBeingDeleted,
            "The claim {} is being deleted. Its data is lost when {name} stops, so the controller does not restart that \
             pod. {first} If no other pod can have the data, set the reclaim policy of the PersistentVolume {volume} to \
             Retain. When the data is safe, delete the pod.",
            claim.name_any()
        );
        Some(found.about(Subject::Pod, name))
    })
}

fn refused_object(snapshot: &Snapshot, actions: &[Action]) -> Option<Finding> {
    // A trial's pod that is refused has a stall of its own.
    let mut objects =
        actions.iter().filter(|it| it.kind != Kind::Pod || !matches!(it.verb, Verb::Apply(_))).map(Action::key);
    objects.find_map(|object| {
        let error = &snapshot.inputs.failures.get(&object).filter(|failure| failure.is_lasting())?.error;
        Some(finding!(ObjectRefused, "The API server refuses {object}: {}", sentence(error)))
    })
}

/// A Solr that refuses our password, or admits anyone, does not fix itself.
fn wrong_access(snapshot: &Snapshot) -> Option<Finding> {
    if !snapshot.solr.credentials_refused {
        // A security.json that the user manages may admit whom it likes.
        let is_open = render::bootstrap_secret(snapshot).is_some() && snapshot.solr.refuses_strangers == Some(false);
        let open = "Solr answers calls without a password, although solrSecurity is set.";
        return is_open.then(|| finding!(SolrIsOpen, "{open} Correct the security.json in ZooKeeper.").transient());
    }
    let error = snapshot.solr.cluster.as_ref().err()?;
    let Some(secret) = basic_auth_secret(snapshot) else {
        return Some(finding!(
            CredentialsRefused,
            "Solr asks for a password ({error}). Restarts are on hold. Name a Secret in solrSecurity.basicAuthSecret. Only \
             basic auth works here; for JWT, add it with Solr's MultiAuthPlugin."
        ));
    };
    let reset = snapshot.names().command_on("user reset");
    let cure = match users::are_generated(snapshot.spec()) {
        true => format!("If the earlier Secrets are lost, run `{reset}`. No document is lost."),
        false => "Make that Secret match Solr's security.json.".into(),
    };
    Some(finding!(
        CredentialsRefused,
        "Solr rejected the user in Secret {secret} ({error}). Restarts are on hold. {cure}"
    ))
}

fn stalled_restore(snapshot: &Snapshot) -> Option<Finding> {
    let status = snapshot.status();
    let hanging = status.restores.iter().find(|restore| restore.stalled).map(|restore| &restore.message);
    // An edit may be the cure, and the next pass judges it.
    let is_judged = status.observed_generation == snapshot.cloud.metadata.generation;
    let first = status.first_restore.as_ref().filter(|first| first.stalled && is_judged).map(|first| &first.message);
    Some(Finding::new(Code::RestoreStalled, hanging.or(first)?.clone()))
}

fn open_zookeeper(snapshot: &Snapshot) -> Option<Finding> {
    let Some(LeftOpen::Failed(error)) = &snapshot.inputs.zookeeper_left_open else { return None };
    let (error, service) = (sentence(error), snapshot.names().part("zookeeper-client"));
    let found = finding!(
        ZookeeperIsOpen,
        "ZooKeeper may be open to anyone who can reach it, because the controller cannot set its ACLs. {error} Check that \
         the controller can reach the Service {service} on port 2181."
    );
    Some(found.transient())
}

/// The root cause, when Solr has been up and no pod gives its state any more.
fn zookeeper_outage(snapshot: &Snapshot, cloud: &CloudState, ensemble: Option<&Ensemble>) -> Option<Finding> {
    const EFFECT: &str = "Solr takes no writes, and restarts are on hold.";
    let has_served =
        |pod: &&PodState| matches!(pod.process, Process::Running | Process::Stopped) && !pod.has_never_been_ready;
    let mut served = cloud.pods.iter().filter(has_served).peekable();
    served.peek().filter(|_| cloud.cluster.is_err())?;
    let found = match ensemble.filter(|it| it.ready <= it.members / 2) {
        Some(Ensemble { ready, members, .. }) => finding!(
            ZookeeperUnavailable,
            "ZooKeeper has no quorum: {ready} of {} ready. {EFFECT}",
            count(*members, "member")
        )
        .run(cloud.names.describe_zookeeper()),
        None => finding!(
            ZookeeperUnavailable,
            "Solr on {} has lost its connection to ZooKeeper {}. {EFFECT} Check that ZooKeeper has a quorum, and that the \
             pods can reach it.",
            served.find(|it| snapshot.solr.disconnected.contains(&it.name))?.name,
            zookeeper::hosts_in_use(snapshot).next().unwrap_or_default()
        ),
    };
    Some(found.transient())
}
