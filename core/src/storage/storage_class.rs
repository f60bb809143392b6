//! A cluster with no default StorageClass: saying so, and starting again once the spec has a way out.

use k8s_openapi::api::apps::v1::StatefulSet;
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, PersistentVolumeClaimSpec};

use super::claims::{self, claims, class_of, lacks_a_class, template_in};
use crate::cloud::names;
use crate::cloud::snapshot::{Snapshot, has_technology};
use crate::diagnosis::finding::Finding;
use crate::finding;
use crate::zookeeper;

/// A volume that someone has made by hand is bound within this time.
const BINDING_SECONDS: i64 = 5;

/// The StatefulSet of Solr or of our ZooKeeper, with the claims that the spec asks for. None is ephemeral storage.
struct Storage<'a> {
    technology: &'static str,
    set: &'a StatefulSet,
    wanted: Option<Option<&'a PersistentVolumeClaimSpec>>,
}

fn storages(snapshot: &Snapshot) -> impl Iterator<Item = Storage<'_>> {
    let solr = snapshot.stateful_set().map(|set| {
        let wanted = claims::persistent(snapshot).map(|storage| Some(&storage.pvc_template.spec));
        Storage { technology: names::SOLR, set, wanted }
    });
    let ensemble = zookeeper::stateful_set(snapshot).zip(snapshot.own_ensemble()).map(|(set, provided)| {
        let is_persistent = provided.persistence.is_some() || provided.ephemeral.is_none();
        let wanted = is_persistent.then(|| provided.persistence.as_ref().map(|storage| &storage.spec));
        Storage { technology: names::ZOOKEEPER, set, wanted }
    });
    solr.into_iter().chain(ensemble)
}

/// Whether any claim waits for a StorageClass, however briefly.
pub fn is_awaited(snapshot: &Snapshot) -> bool {
    snapshot.objects.claims.iter().any(lacks_a_class)
}

pub fn stall(snapshot: &Snapshot) -> Option<Finding> {
    let has_waited = |claim: &PersistentVolumeClaim| {
        let created = claim.metadata.creation_timestamp.as_ref();
        created.is_some_and(|at| snapshot.now.duration_since(at.0).as_secs() >= BINDING_SECONDS)
    };
    let waits = |technology| {
        storages(snapshot)
            .any(|it| it.technology == technology && !it.has_a_way_out() && !it.has_left_classless_claims())
            && claims(snapshot, technology).any(|claim| lacks_a_class(claim) && has_waited(claim))
    };
    let (solr, zookeeper) = (waits(names::SOLR), waits(names::ZOOKEEPER));
    let has_data = storages(snapshot).any(|it| waits(it.technology) && !it.has_never_had_a_volume(snapshot));
    (solr || zookeeper).then(|| finding!(NoStorageClass, "{}", advice(solr, zookeeper, has_data)))
}

fn advice(solr: bool, zookeeper: bool, has_data: bool) -> String {
    let cause = "Volume claims wait for a StorageClass, and this cluster has no default one.";
    let default = "mark one as the cluster's default. `kubectl get storageclass` lists them.";
    if has_data {
        return format!("{cause} Add PersistentVolumes for the claims, or choose a StorageClass and {default}");
    }
    let fields = |of_solr, of_zookeeper| {
        let all = [solr.then_some(of_solr), zookeeper.then_some(of_zookeeper)];
        all.into_iter().flatten().collect::<Vec<_>>().join(" and ")
    };
    format!(
        "{cause} To keep the data, name a StorageClass in {}, or {default} To lose the data whenever a pod is deleted, \
         set {}.",
        fields(
            "dataStorage.persistent.pvcTemplate.spec.storageClassName",
            "zookeeperRef.provided.persistence.spec.storageClassName"
        ),
        fields("`dataStorage: {ephemeral: {}}`", "`zookeeperRef: {provided: {ephemeral: {}}}`"),
    )
}

/// The StatefulSets to make anew, because their claim templates cannot change.
pub fn sets_to_replace(snapshot: &Snapshot) -> impl Iterator<Item = &StatefulSet> {
    storages(snapshot).filter(|it| it.has_a_way_out() && it.has_never_had_a_volume(snapshot)).map(|it| it.set)
}

/// The claims that a replaced StatefulSet has left. Its successor would wait for them too.
pub fn claims_to_replace(snapshot: &Snapshot) -> impl Iterator<Item = &PersistentVolumeClaim> {
    let replaced = storages(snapshot).filter(Storage::has_left_classless_claims);
    replaced.flat_map(|it| claims(snapshot, it.technology)).filter(|claim| lacks_a_class(claim))
}

impl Storage<'_> {
    fn has_left_classless_claims(&self) -> bool {
        template_in(self.set).is_none_or(|template| class_of(template).is_some())
    }

    fn has_a_way_out(&self) -> bool {
        let names_a_class = |spec: &PersistentVolumeClaimSpec| spec.storage_class_name.is_some();
        !self.has_left_classless_claims() && self.wanted.is_none_or(|spec| spec.is_some_and(names_a_class))
    }

    fn has_never_had_a_volume(&self, snapshot: &Snapshot) -> bool {
        let mut pods = snapshot.objects.pods.iter().filter(|pod| has_technology(*pod, self.technology));
        let mut own = snapshot.objects.claims.iter().filter(|it| has_technology(*it, self.technology)).peekable();
        own.peek().is_some()
            && own.all(lacks_a_class)
            && pods.all(|pod| pod.spec.as_ref().is_some_and(|spec| spec.node_name.is_none()))
    }
}
