//! The checks of shards and replicas.

use std::collections::{BTreeMap, BTreeSet};

use solrcloud_core::cloud::layout::{Layout, ShardView};
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::diagnosis::finding::{Finding, Severity, Subject};
use solrcloud_core::diagnosis::shards::{of_shards, second_replica};
use solrcloud_core::finding;
use solrcloud_core::solr_state::inspection::Unlike;
use solrcloud_core::support::text::{count, sentence, shell_word, some_of};

pub(super) fn findings(snapshot: &Snapshot, layout: &Layout) -> Vec<Finding> {
    let (names, mut all) = (snapshot.names(), differences(snapshot, layout));
    let is_single =
        |view: &ShardView| view.lacks == 0 && view.replicas().iter().filter(|it| it.can_lead()).count() == 1;
    let single = of_shards(
        layout,
        Code::SingleReplica,
        "with one replica that can lead, so that a lost disk loses it",
        is_single,
    );
    all.extend(single.map(|(found, first)| found.warning().run(second_replica(layout, first))));

    let pods = snapshot.solr_pods();
    let node = |pod: usize| pods.get(&pod)?.spec.as_ref()?.node_name.as_ref();
    let only_node = |view: &ShardView| {
        let nodes: Option<BTreeSet<_>> = view.replicas().iter().map(|placed| node(placed.pod?)).collect();
        nodes.filter(|nodes| nodes.len() == 1 && view.replicas().len() > 1)?.pop_first()
    };
    let spread = |view: &ShardView| {
        let elsewhere = pods.keys().find(|&&pod| node(pod).is_some_and(|it| Some(it) != only_node(view)));
        match elsewhere.zip(view.replicas().iter().min_by_key(|placed| placed.leads())) {
            Some((to, from)) => names.command_on(&format!(
                "move {} --from {} --to {}",
                shell_word(&view.shard.to_string()),
                layout.place_of(from),
                names.part(to)
            )),
            None => format!("kubectl get pods -n {} -o wide  # every pod is there: add a node", names.namespace),
        }
    };
    let together =
        of_shards(layout, Code::OneNode, "with all replicas on one Kubernetes node", |it| only_node(it).is_some());
    all.extend(together.map(|(found, first)| found.warning().run(spread(first))));
    all
}

fn differences(snapshot: &Snapshot, layout: &Layout) -> Vec<Finding> {
    let names = snapshot.names();
    let untried = |found: Finding| found.rated(Severity::Unknown).run(names.command("check"));
    let Some(inspection) = &snapshot.solr.inspection else {
        return vec![untried(finding!(ReplicasDiffer, "The replicas were not compared with their leaders."))];
    };
    let (mut all, mut unknown) = (Vec::new(), BTreeMap::<&str, BTreeSet<String>>::new());
    for view in layout.searched() {
        for placed in view.replicas() {
            let (core, pod) = (&placed.replica.core, layout.place_of(placed));
            let rebuild = format!("{} --replica {}", names.command("repair"), shell_word(core));
            match inspection.unlike.get(core) {
                None => {}
                Some(Unlike::Unknown(why)) => drop(unknown.entry(why).or_default().insert(view.shard.to_string())),
                Some(Unlike::StoppedCopying) => {
                    let what = "is active, but has stopped copying its leader's index. It serves old documents.";
                    all.push(
                        finding!(ReplicaBehind, "{core} on {pod} {what}").about(Subject::Replica, core).run(rebuild),
                    );
                }
                Some(&Unlike::Differs { documents, leader_documents }) => {
                    let leader = view.replicas().iter().find(|it| it.leads()).map_or("", |it| layout.place_of(it));
                    let start = format!(
                        "{core} on {pod} is active, and differs from the leader of {} on {leader}.",
                        view.shard
                    );
                    let counts = format!(
                        "It has {}, and the leader has {leader_documents}.",
                        count(documents as usize, "document")
                    );
                    let (advice, fix) = match documents.cmp(&leader_documents) {
                        std::cmp::Ordering::Less => (String::new(), rebuild),
                        std::cmp::Ordering::Equal => (" Some documents have other versions.".into(), rebuild),
                        std::cmp::Ordering::Greater => (
                            format!(
                                " The leader has fewer, so do not rebuild this replica yet: it may have the only copy of some \
                                 documents. A failed write can leave such documents. If you need them, index them again. If \
                                 not, run `{rebuild}`. The next command lists its documents."
                            ),
                            names.command_on(&format!(
                                "api {} --pod {pod}",
                                shell_word(&format!("/solr/{core}/select?q=*:*&fl=id&distrib=false&rows={documents}"))
                            )),
                        ),
                    };
                    all.push(
                        finding!(ReplicasDiffer, "{start} {counts}{advice}").about(Subject::Replica, core).run(fix),
                    );
                }
            }
        }
    }
    all.extend(unknown.into_iter().map(|(why, shards)| {
        untried(finding!(
            ReplicasDiffer,
            "The replicas of {} could not be compared: {}",
            some_of(shards),
            sentence(why)
        ))
    }));
    all
}
