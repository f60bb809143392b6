//! What only `check` finds, with and without `--upgrade`.

use serde_json::{Value, json};
use solrcloud_core::cloud::names;
use solrcloud_core::config_set::ConfigSet;
use solrcloud_core::diagnosis::code::Code;
use solrcloud_core::diagnosis::finding::Finding;
use solrcloud_core::evaluation::evaluate;
use solrcloud_core::rollout::proof::trial::{Outcome, outcome};
use solrcloud_core::solr_state::inspection::{Inspection, Unlike};
use solrcloud_core::support::json::merged;
use solrcloud_core::testing::{backup, ephemeral, now, running, with_sizes};

use super::{ago, parsed, sound};
use crate::cloud_view::CloudView;
use crate::diagnose::findings::check::all;
use crate::diagnose::findings::check::upgrade::{self, Holdings};

fn of_upgrade(code: Code, is_so: bool) -> Option<Vec<Finding>> {
    let either = |so: &'static str, not: &'static str| if is_so { so } else { not };
    let (mut tags, mut spec, mut config, mut created_by) = (["9.10.1", "10.0.0"], json!({}), "", 9);
    match code {
        Code::DowngradeRefused => tags[1] = either("9.9.0", "9.10.2"),
        Code::MajorVersionSkipped => tags[0] = either("8.11.4", "9.0.0"),
        Code::NoWayBack => tags[1] = either("10.0.0", "9.10.2"),
        Code::VersionUnknown => tags[1] = either("nightly", "10.0.0-slim"),
        Code::IndexTooOld => created_by -= u32::from(is_so),
        Code::RemovedSetting => spec = json!({ "solrModules": [either("hdfs", "ltr")] }),
        Code::RemovedClass => {
            config = either(r#"<cache class="solr.LRUCache"/>"#, r#"<cache class="solr.CaffeineCache"/>"#)
        }
        Code::ModuleMissing => {
            (config, spec) = (r#"<handler class="solr.SQLHandler"/>"#, json!({ "solrModules": [either("ltr", "sql")] }))
        }
        Code::LibDirective => config = either(r#"<lib dir="a"/>"#, r#"<!-- <lib dir="a"/> -->"#),
        Code::ConfigSetUnchecked => config = either("<open>", "<closed/>"),
        Code::TrialFailed => {
            let ended = json!({ "terminated": { "exitCode": u8::from(is_so), "message": "The config set shop does not load" } });
            let tester = json!({ "name": names::TRIAL_CONTAINER, "ready": false, "restartCount": 0, "image": "", "imageID": "", "state": ended });
            let Outcome::Failed(failures) =
                outcome(&parsed(json!({ "status": { "containerStatuses": [tester] } })), now())
            else {
                return Some(Vec::new());
            };
            return Some(vec![upgrade::failed_trial(&sound(), &failures[0])]);
        }
        _ => return None,
    }
    let mut then = running(merged(json!({ "solrImage": { "tag": tags[0] } }), spec), &["0* 1"]);
    then.cloud.spec.solr_image.tag = Some(tags[1].into());
    let set = ConfigSet([("solrconfig.xml".into(), format!("<config>{config}</config>").into())].into());
    let holdings = Holdings {
        config_sets: [("shop".into(), Ok(set))].into(),
        created_by: [("docs".into(), Ok(created_by))].into(),
    };
    Some(upgrade::findings(&then, &holdings))
}

pub fn case(code: Code, is_so: bool) -> Option<Vec<Finding>> {
    let either = |so: &'static str, not: &'static str| if is_so { so } else { not };
    let limits = json!({ "podOptions": { "resources": { "limits": { "memory": either("500Mi", "656Mi") } } } });
    let spec: Value = if code == Code::HeapTooLarge { json!({ "customSolrKubeOptions": limits }) } else { json!({}) };
    let mut snapshot = running(spec, &[if code == Code::SingleReplica { either("0* 1P", "0* 1T") } else { "0* 1" }]);
    let free = if code == Code::DiskLow && is_so { 499 } else { 500 };
    snapshot.solr.figures = with_sizes(evaluate(&snapshot).cloud, &[500], &[free; 3]).figures;
    let mut inspection = Inspection::default();
    let mut unlike = |how| inspection.unlike.extend(is_so.then(|| ("docs_shard1_replica_n1".into(), how)));
    match code {
        Code::DiskLow | Code::HeapTooLarge | Code::SingleReplica => {}
        Code::ReplicasDiffer => unlike(Unlike::Differs { documents: 1, leader_documents: 2 }),
        Code::ReplicaBehind => unlike(Unlike::StoppedCopying),
        Code::CertificateExpires => {
            drop(inspection.certificates.insert("a".into(), Ok(ago(-86_400 * if is_so { 13 } else { 15 }))))
        }
        Code::EphemeralStorage if is_so => snapshot = ephemeral(snapshot),
        Code::EphemeralStorage => {}
        Code::OneNode => {
            let pods = snapshot.objects.pods.iter_mut().zip(["a", either("a", "b"), "c"]);
            pods.for_each(|(pod, node)| pod.spec.as_mut().unwrap().node_name = Some(node.into()));
        }
        Code::NoRecentBackup => {
            let saved = json!([{ "collection": "docs", "successful": true }]);
            snapshot.objects.backups.push(backup(json!({})));
            snapshot.objects.backups[0].status = parsed(
                json!({ "startTimestamp": ago(3600 * if is_so { 49 } else { 47 }), "collectionBackupStatuses": saved }),
            );
        }
        Code::ZookeeperHasNoSpare => {
            snapshot.cloud.spec.zookeeper_ref = parsed(json!({ "provided": { "replicas": 3 } }));
            let ready = ["Ready", "ContainersReady"].map(|kind| json!({ "type": kind, "status": "True" }));
            let member = json!({ "metadata": { "labels": { names::TECHNOLOGY_LABEL: names::ZOOKEEPER } }, "status": { "conditions": ready } });
            snapshot.objects.pods.extend(vec![parsed(member); if is_so { 2 } else { 3 }]);
        }
        _ => return of_upgrade(code, is_so),
    }
    snapshot.solr.inspection = Some(inspection);
    Some(all(&CloudView::of(snapshot), Vec::new()))
}
