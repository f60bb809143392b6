//! The checks of pods: disks, memory, storage, certificates and ZooKeeper.

use bytesize::ByteSize;
use k8s_openapi::api::core::v1::Pod;
use serde_json::json;
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::pod;
use solrcloud_core::cloud::snapshot::Snapshot;
use solrcloud_core::diagnosis::finding::{Finding, Severity, Subject};
use solrcloud_core::finding;
use solrcloud_core::support::quantity::bytes;
use solrcloud_core::support::text::{count, sentence, some_of, utc};
use solrcloud_core::zookeeper;

const FULL_SHARE: f64 = 0.95;
/// What the JVM needs beside its heap, at the least: classes, threads and buffers.
const BESIDE_THE_HEAP: u64 = 256 << 20;
const CERTIFICATE_WARNING_DAYS: i64 = 14;
const CERTIFICATE_ERROR_DAYS: i64 = 3;

pub(super) fn findings(snapshot: &Snapshot, layout: &Layout) -> Vec<Finding> {
    let (cloud, names) = (layout.cloud(), snapshot.names());
    let mut all: Vec<_> = (0..cloud.pods.len()).filter_map(|pod| disk(snapshot, layout, pod)).collect();
    let heaps = snapshot.solr_pods().into_iter().filter_map(|(index, pod)| {
        let heap = cloud.figures.pod(&cloud.pods[index].name).ok().and_then(|figures| figures.heap);
        heap_finding(snapshot, pod, heap.map(|heap| heap.total).or_else(|| pod::heap_bytes(pod))?)
    });
    all.extend(heaps.min_by_key(|finding| finding.severity));

    let unread: Vec<_> =
        cloud.pods.iter().filter_map(|pod| Some((&pod.name, cloud.figures.pod(&pod.name).err()?))).collect();
    all.extend(unread.first().map(|(_, why)| {
        let found = finding!(
            DiskLow,
            "The disks of {} were not checked: {}",
            some_of(unread.iter().map(|it| it.0)),
            sentence(why)
        );
        found.rated(Severity::Unknown).run(names.command("top"))
    }));
    all.extend(cloud.pods.iter().any(|pod| !pod.data_persists).then(|| {
        let cause = "The storage is ephemeral. If all pods of a shard stop together, its documents are lost. Storage cannot \
            change in place: restore a backup into a new cloud with dataStorage.persistent.";
        finding!(EphemeralStorage, "{cause}").warning().run(names.command("backup create"))
    }));
    all.extend(certificate(snapshot).into_iter().chain(spare_zookeeper(snapshot)));
    all
}

fn disk(snapshot: &Snapshot, layout: &Layout, index: usize) -> Option<Finding> {
    let pod = &layout.cloud().pods[index];
    let disk = layout.cloud().figures.pod(&pod.name).ok()?.disk?;
    let largest = layout.counted_replicas_on(index).filter_map(|(view, _)| Some((layout.shard_bytes(view)?, view)));
    let (free, largest) = (ByteSize(disk.free()), largest.max_by_key(|(bytes, _)| *bytes));
    let found = match disk.share() >= FULL_SHARE {
        true => finding!(DiskLow, "The disk of {} is nearly full: {free} is free.", pod.name),
        false => largest.filter(|(bytes, _)| *bytes > disk.free()).map(|(bytes, view)| {
            let copy = format!("would copy {} beside the old index, and fail.", ByteSize(bytes));
            finding!(DiskLow, "The disk of {} has {free} free. A full recovery of {} {copy}", pod.name, view.shard)
                .warning()
        })?,
    };
    let storage = format!("{}Gi", disk.total.saturating_mul(2).div_ceil(1 << 30));
    let claim = json!({ "pvcTemplate": { "spec": { "resources": { "requests": { "storage": storage } } } } });
    let fix = match pod.data_persists {
        true => patch(snapshot, json!({ "dataStorage": { "persistent": claim } })),
        false => format!("{} --by size", snapshot.names().command("rebalance")),
    };
    Some(found.about(Subject::Pod, &pod.name).run(fix))
}

/// None if the pod has no memory limit, or the heap fits it.
pub(crate) fn heap_finding(snapshot: &Snapshot, pod: &Pod, heap: u64) -> Option<Finding> {
    let resources = pod::solr_container(pod.spec.as_ref()?)?.resources.as_ref()?;
    let limit = bytes(&resources.limits.as_ref()?.get("memory")?.0)?;
    let needed = heap.saturating_add(BESIDE_THE_HEAP.max(heap / 4));
    let severity = if heap >= limit { Severity::Error } else { Severity::Warning };
    let found = finding!(
        HeapTooLarge,
        "The Java heap can grow to {}, and the memory limit is {}. Java needs memory beside its heap, so the kernel can kill Solr.",
        ByteSize(heap),
        ByteSize(limit)
    );
    let limits = json!({ "resources": { "limits": { "memory": format!("{}Mi", needed.div_ceil(1 << 20)) } } });
    let fix = patch(snapshot, json!({ "customSolrKubeOptions": { "podOptions": limits } }));
    (needed > limit).then(|| found.rated(severity).run(fix))
}

fn certificate(snapshot: &Snapshot) -> Option<Finding> {
    let (all, names) = (&snapshot.solr.inspection.as_ref()?.certificates, snapshot.names());
    let Some((end, pod)) = all.iter().filter_map(|(pod, end)| Some((*end.as_ref().ok()?, pod))).min() else {
        let (pod, why) = all.iter().find_map(|(pod, end)| Some((pod, end.as_ref().err()?)))?;
        let found = finding!(CertificateExpires, "The certificate of {pod} could not be read: {}", sentence(why));
        return Some(found.rated(Severity::Unknown).run(names.command("status")));
    };
    let days = end.duration_since(snapshot.now).as_hours().div_euclid(24);
    let severity = if days < CERTIFICATE_ERROR_DAYS { Severity::Error } else { Severity::Warning };
    let (expires, renew) = (if end < snapshot.now { "expired" } else { "expires" }, "Renew it in its Secret.");
    let found = finding!(
        CertificateExpires,
        "The certificate of {pod} {expires} on {}. {renew} A pod reads a new one when it restarts.",
        utc(end)
    );
    (days < CERTIFICATE_WARNING_DAYS)
        .then(|| found.rated(severity).about(Subject::Pod, pod).run(names.command("rollout restart")))
}

fn spare_zookeeper(snapshot: &Snapshot) -> Option<Finding> {
    let members = usize::from(zookeeper::size(snapshot, snapshot.own_ensemble()?));
    let ready = snapshot.zookeeper_pods().filter(|pod| pod::is_ready(pod)).count();
    let has = format!("{}, of which {ready} {} ready", count(members, "member"), if ready == 1 { "is" } else { "are" });
    let found = finding!(ZookeeperHasNoSpare, "ZooKeeper has {has}. If one more stops, Solr takes no writes.");
    let grow = patch(snapshot, json!({ "zookeeperRef": { "provided": { "replicas": 3 } } }));
    (ready == members / 2 + 1)
        .then(|| found.warning().run(if members < 3 { grow } else { snapshot.names().describe_zookeeper() }))
}

/// A command that changes the spec.
pub(super) fn patch(snapshot: &Snapshot, spec: serde_json::Value) -> String {
    let (names, patch) = (snapshot.names(), json!({ "spec": spec }));
    format!("kubectl patch solr {} -n {} --type merge -p '{patch}'", names.cloud, names.namespace)
}
