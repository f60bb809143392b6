//! What is wrong with replicas, where Solr's state does not show it.

use std::collections::BTreeSet;

use solrcloud_core::cloud::layout::{Layout, PlacedReplica, ReplicaHealth, ShardView};
use solrcloud_core::cloud::names::Names;
use solrcloud_core::cloud::pod;
use solrcloud_core::cloud::shard_health::ShardHealth;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::finding::{Finding, Subject};
use solrcloud_core::finding;
use solrcloud_core::solr_state::cluster_state::ReplicaState;
use solrcloud_core::support::text::{count, excerpt, some_of};

/// After a commit, each replica needs a moment to open its searcher or to copy the index.
const SETTLED_SECONDS: i64 = 15;

/// A replica that finds over a tenth more or fewer documents than its leader, while the shard is quiet.
pub fn unlike_counts(layout: &Layout, names: &Names) -> Option<Finding> {
    layout.searched().filter(|view| !view.is_busy).find_map(|view| {
        let serving = || view.replicas().iter().filter(|placed| placed.state == ReplicaHealth::Serving);
        let documents = |placed: &PlacedReplica| layout.figures_of(placed)?.documents;
        let last_commit = serving().filter_map(|placed| layout.figures_of(placed)?.committed_at).max()?;
        let leaders = documents(serving().find(|placed| placed.leads())?)?;
        let counted = serving().filter_map(|placed| Some((placed, documents(placed)?)));
        let (placed, own) = counted.max_by_key(|(_, own)| own.abs_diff(leaders))?;
        let is_settled = layout.cloud().now.duration_since(last_commit).as_secs() >= SETTLED_SECONDS;
        (is_settled && own.abs_diff(leaders) > leaders / 10).then(|| {
            let (kind, core, pod) = (placed.replica.kind.as_str(), &placed.replica.core, layout.place_of(placed));
            let found = finding!(
                ReplicaCountsDiffer,
                "The {kind} replica {core} on {pod} finds {}, and its leader finds {leaders}. So a search gives different \
                 results from one request to the next.",
                count(own as usize, "document")
            );
            found.warning().about(Subject::Replica, core).run(names.command("check"))
        })
    })
}

/// Replicas that the state calls active, on a pod whose metrics have no such core.
pub fn active_without_core(layout: &Layout, names: &Names) -> Option<Finding> {
    let lacks_core = |placed: &&PlacedReplica| {
        let figures = layout.cloud().figures.pod(layout.place_of(placed));
        placed.state == ReplicaHealth::Serving
            && !placed.is_moving
            && figures.is_ok_and(|pod| !pod.cores.contains_key(&placed.replica.core))
    };
    let lacking: Vec<_> =
        layout.searched().filter(|view| !view.is_busy).flat_map(|it| it.replicas()).filter(lacks_core).collect();
    let pods: BTreeSet<_> = lacking.iter().map(|placed| layout.place_of(placed)).collect();
    (!lacking.is_empty()).then(|| {
        finding!(CoreNotLoaded,
            "The state calls these replicas active, but Solr on {} has not loaded them: {}. They serve nothing. If this \
             lasts, restart such a pod, and then run `{}` or restore a backup.",
            some_of(pods),
            some_of(lacking.iter().map(|placed| &placed.replica.core)),
            names.command("repair")
        ).warning()
    })
}

/// The replicas that the state calls down, though their pod has them loaded and has long been ready.
pub fn down_but_loaded<'a>(layout: &'a Layout, snapshot: &Snapshot) -> Vec<&'a PlacedReplica<'a>> {
    let pods = snapshot.solr_pods();
    let is_settled = |index: usize| {
        let since = pods.get(&index).and_then(|found| pod::ready_since(found));
        layout.is_up(index) && since.is_some_and(|it| snapshot.now.duration_since(it).as_secs() >= 2 * SETTLED_SECONDS)
    };
    let is_suspect = |placed: &&PlacedReplica| {
        let is_loaded = layout.figures_of(placed).is_some() && !placed.is_moving;
        placed.replica.state == ReplicaState::Down && is_loaded && placed.pod.is_some_and(is_settled)
    };
    layout.searched().filter(|view| !view.is_busy).flat_map(|view| view.replicas()).filter(is_suspect).collect()
}

/// Explains such a replica, once its pod has said that all its cores are active.
pub fn wrongly_down(layout: &Layout, placed: &PlacedReplica, names: &Names) -> Finding {
    let pod = layout.place_of(placed);
    finding!(ReplicaStateStale,
        "The state.json in ZooKeeper calls {} down, but Solr on {pod} has it as active, and so does not recover it. The \
         file was edited, or an update of it was lost. If this lasts, run `kubectl delete pod {pod} -n {}`.",
        placed.replica.core, names.namespace
    ).warning().about(Subject::Replica, &placed.replica.core)
}

/// A shard with no replica that serves, and with one on a node that is neither live nor ours.
pub fn foreign_node(layout: &Layout) -> Option<Finding> {
    let cloud = layout.cloud();
    let is_foreign = |placed: &&PlacedReplica| placed.state == ReplicaHealth::Vanished && placed.pod.is_none();
    let offline = layout.searched().filter(|view| ShardHealth::of(view) == ShardHealth::Offline);
    let (view, placed) = offline.into_iter().find_map(|view| Some((view, view.replicas().iter().find(is_foreign)?)))?;
    Some(finding!(ForeignNode,
        "The state.json of {} has replicas on {}, which is no node of this cloud. Its nodes have names like {}. Either the \
         pods' number or addresses have changed, or that file was edited or comes from another cloud.",
        view.shard.collection,
        excerpt(&placed.replica.node),
        cloud.pods.first()?.node
    ).about(Subject::Shard, view.shard))
}

/// The shards in which a replica waits for a leader that the state says is there.
pub fn waiting_for_their_leader<'a>(layout: &'a Layout) -> impl Iterator<Item = &'a ShardView<'a>> {
    let waits = |placed: &PlacedReplica| {
        placed.state != ReplicaHealth::Serving && placed.pod.is_some_and(|pod| layout.is_up(pod))
    };
    let is_led = |view: &ShardView| view.replicas().iter().any(|it| it.leads() && it.state == ReplicaHealth::Serving);
    layout.searched().filter(move |view| is_led(view) && view.replicas().iter().any(waits))
}

/// Explains a shard whose leader has no entry in ZooKeeper.
pub fn unregistered_leader(layout: &Layout, view: &ShardView, names: &Names) -> Option<Finding> {
    let pod = layout.place_of(view.replicas().iter().find(|placed| placed.leads())?);
    Some(finding!(LeaderEntryLost,
        "The state says that {pod} leads {}, but its entry {} is gone from ZooKeeper. No replica can recover without it. \
         If this lasts, stop all writes and run `kubectl delete pod {pod} -n {}`. The shard is offline until that pod is back.",
        view.shard,
        excerpt(&format!("/{}/leader", leader_folder(view))),
        names.namespace
    ).warning().about(Subject::Shard, view.shard))
}

/// Where ZooKeeper has the entry `leader` of a shard.
pub fn leader_folder(view: &ShardView) -> String {
    format!("collections/{}/leaders/{}", view.shard.collection, view.shard.name)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use jiff::SignedDuration;
    use serde_json::json;
    use solrcloud_core::evaluation::evaluate;
    use solrcloud_core::solr_state::figures::{CoreFigures, Figures, PodFigures};
    use solrcloud_core::testing::{now, running};

    use super::*;

    #[test]
    fn only_a_leader_that_a_replica_waits_for_is_looked_up() {
        let snapshot = running(json!({}), &["0* 1", "0* 1d", "0d 1d"]);
        let cloud = evaluate(&snapshot).cloud;
        let layout = Layout::of(&cloud);
        let told: Vec<_> = waiting_for_their_leader(&layout)
            .filter_map(|it| unregistered_leader(&layout, it, &snapshot.names()))
            .collect();
        assert!(
            told.len() == 1 && told[0].message.contains("/collections/docs/leaders/shard2/leader is gone"),
            "{told:?}"
        );
    }

    #[test]
    fn an_active_replica_is_missed_only_in_metrics_that_were_read() {
        let told = |figures: Result<PodFigures, String>| {
            let mut snapshot = running(json!({}), &["0* 1"]);
            snapshot.solr.figures = Arc::new(Figures([("books-solrcloud-1".into(), figures)].into()));
            active_without_core(&Layout::of(&evaluate(&snapshot).cloud), &snapshot.names()).map(|it| it.to_string())
        };
        assert!(told(Ok(PodFigures::default())).unwrap().contains("Solr on books-solrcloud-1 has not loaded them"));
        assert_eq!(told(Err("it was too slow".into())), None);
    }

    #[test]
    fn a_foreign_node_is_the_cause_only_of_an_offline_shard() {
        let told =
            |shard| foreign_node(&Layout::of(&evaluate(&running(json!({}), &[shard])).cloud)).map(|it| it.to_string());
        assert!(told("v*").unwrap().contains("which is no node of this cloud"));
        assert_eq!([told("0* v"), told("0d")], [None, None]);
    }

    #[test]
    fn counts_are_compared_only_in_a_quiet_shard() {
        let told = |followers: u64, seconds_ago: i64| {
            let mut snapshot = running(json!({}), &["0* 1"]);
            let committed_at = Some(now() - SignedDuration::from_secs(seconds_ago));
            let replicas = snapshot.solr.cluster.as_ref().unwrap().replicas().zip([100, followers]).enumerate();
            let pods = replicas.map(|(pod, (replica, documents))| {
                let core = CoreFigures { documents: Some(documents), committed_at, ..Default::default() };
                let figures = PodFigures { cores: [(replica.core.clone(), core)].into(), ..Default::default() };
                (format!("books-solrcloud-{pod}"), Ok(figures))
            });
            snapshot.solr.figures = Arc::new(Figures(pods.collect()));
            unlike_counts(&Layout::of(&evaluate(&snapshot).cloud), &snapshot.names()).map(|it| it.to_string())
        };
        assert!(told(40, 60).unwrap().contains("on books-solrcloud-1 finds 40 documents, and its leader finds 100"));
        assert_eq!([told(40, 2), told(95, 60)], [None, None]);
    }
}
