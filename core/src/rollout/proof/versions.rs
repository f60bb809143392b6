//! The changes of version that cannot work, whatever a trial says: they fail on the data or on the other nodes.

use k8s_openapi::api::core::v1::Pod;

use super::view::Release;
use super::words::Disproof;
use crate::cloud::pod::{self, Identity, Process};
use crate::cloud::snapshot::Snapshot;
use crate::diagnosis::finding::Finding;
use crate::solr_state::cluster_state::{Replica, Shard};
use crate::support::text::some_of;

fn has_run(pod: &Pod) -> bool {
    pod::process(pod, false) != Process::NeverRan && (!pod::is_terminating(pod) || !pod::has_never_been_ready(pod))
}

/// The versions that have had the data open, each with its tag. A stopped cloud has only its StatefulSet to tell.
fn in_use(snapshot: &Snapshot) -> Vec<(Release, &str)> {
    let pods = snapshot.solr_pods();
    let is_stopped = pods.is_empty() && !snapshot.status().known_collections.is_empty();
    let last_image =
        snapshot.next_pod().filter(|_| is_stopped).and_then(|spec| pod::solr_container(spec)?.image.as_deref());
    let tags = pods.into_values().filter(|pod| has_run(pod)).map(pod::version).chain(last_image.map(pod::tag));
    tags.filter_map(|tag| Some((Release::of(tag)?, tag))).collect()
}

/// The Solr nodes whose pods have a later version than the spec names.
pub(super) fn nodes_going_back(snapshot: &Snapshot) -> Vec<String> {
    let wanted = Release::of(snapshot.solr_version());
    let is_newer =
        |pod: &&Pod| wanted.zip(Release::of(pod::version(pod))).is_some_and(|(it, own)| it.is_older_than(own));
    snapshot.solr_pods().into_values().filter(is_newer).filter_map(Identity::of).map(|pod| pod.node()).collect()
}

pub(crate) fn downgrade(snapshot: &Snapshot, aborted: &[String]) -> Option<Finding> {
    let (from, why) = closed_way_back(snapshot, aborted)?;
    Some(Disproof::Downgrade { from, to: snapshot.solr_version(), why: &why }.stall(&snapshot.names()))
}

/// The later tag that has run, and why the spec's cannot follow it.
///
/// A pod can go back while a node of the older version lets it join, and leads each shard that it must rebuild.
/// `aborted` are the nodes for which the user has accepted the risk.
pub fn closed_way_back<'a>(snapshot: &'a Snapshot, aborted: &[String]) -> Option<(&'a str, String)> {
    let (wanted, running) = (Release::of(snapshot.solr_version())?, in_use(snapshot));
    let (_, from) = running.iter().filter(|(release, _)| wanted.is_older_than(*release)).max()?;
    let newer = nodes_going_back(snapshot);
    if !newer.is_empty() && newer.iter().all(|node| aborted.contains(node)) {
        return None;
    }
    let has_no_way_back = |shard: &&Shard| {
        let is_newer = |replica: &Replica| newer.contains(&replica.node);
        let is_led_from_before = shard.replicas.iter().any(|replica| replica.leader && !is_newer(replica));
        !shard.state.is_retired() && shard.replicas.iter().any(is_newer) && !is_led_from_before
    };
    let why = match &snapshot.solr.cluster {
        _ if running.iter().all(|(release, _)| wanted.is_older_than(*release)) => {
            "Every pod has had the later version, and an older Solr may not read an index that it has written to."
                .into()
        }
        Err(_) => "It is unknown whether the older pods lead every shard, because Solr's state cannot be read.".into(),
        Ok(state) => {
            let shards = some_of(state.shards.iter().filter(has_no_way_back).map(Shard::to_string));
            Some(format!("No older pod leads {shards}, so nothing could rebuild its replicas."))
                .filter(|_| !shards.is_empty())?
        }
    };
    Some((from, why))
}

/// Nodes that are two major versions apart do not work together.
pub(crate) fn skipped_major(snapshot: &Snapshot) -> Option<Finding> {
    let (to, (oldest, from)) = (snapshot.solr_version(), in_use(snapshot).into_iter().min()?);
    let next = oldest.major + 1;
    (Release::of(to)?.major > next).then(|| Disproof::SkippedMajor { from, to, next }.stall(&snapshot.names()))
}

/// Whether some pod goes to a later major version, which cannot open every index that its own can.
pub fn needs_index_ages(snapshot: &Snapshot) -> bool {
    let wanted = Release::of(snapshot.solr_version());
    wanted.is_some_and(|wanted| in_use(snapshot).iter().any(|(release, _)| release.major < wanted.major))
}

pub(super) fn old_index(snapshot: &Snapshot) -> Option<Finding> {
    let (to, ages) = (snapshot.solr_version(), snapshot.inputs.proof.index_ages.as_ref()?);
    let major = Release::of(to)?.major;
    let too_old = ages.iter().find_map(|(collection, age)| {
        let created_by = age.clone().ok().filter(|created_by| created_by + 1 < major)?;
        Some(Disproof::IndexTooOld { collection, created_by, to })
    });
    let unknown = || {
        ages.iter()
            .find_map(|(collection, age)| Some(Disproof::IndexAgeUnknown { collection, error: age.as_ref().err()? }))
    };
    Some(too_old.or_else(unknown)?.stall(&snapshot.names()))
}
