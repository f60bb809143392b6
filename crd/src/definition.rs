//! The CustomResourceDefinition: the types' schema, with validation added and its size reduced.

use kube::CustomResourceExt;
use serde_json::{Value, json};

use crate::exporter::SolrPrometheusExporter;
use crate::schema::walk;
use crate::solr_backup::SolrBackup;
use crate::spec::SolrCloud;

/// The annotation that distinguishes our CRD from the Apache operator's.
pub const OWNER_ANNOTATION: &str = "solr.apache.org/controller";
/// The value of [`OWNER_ANNOTATION`] on our CRD.
pub const OWNER_NAME: &str = "kubectl-solr";

/// The CRD, as JSON.
pub fn definition() -> Value {
    let mut crd = json!(SolrCloud::crd());
    let version = &mut crd["spec"]["versions"][0];
    version["subresources"]["scale"] = json!({
        "specReplicasPath": ".spec.replicas",
        "statusReplicasPath": ".status.readyReplicas",
        "labelSelectorPath": ".status.podSelector",
    });
    let columns = [
        ("Version", "string", ".status.version"),
        ("TargetVersion", "string", ".status.targetVersion"),
        ("DesiredNodes", "integer", ".spec.replicas"),
        ("Nodes", "integer", ".status.replicas"),
        ("ReadyNodes", "integer", ".status.readyReplicas"),
        ("UpToDateNodes", "integer", ".status.upToDateNodes"),
        ("Age", "date", ".metadata.creationTimestamp"),
    ];
    let root = finish(&mut crd, &columns);
    // The API server would drop an empty list, and Helm would then see a conflict with what the plugin has applied.
    root.as_object_mut().map(|root| root.remove("required"));
    root["x-kubernetes-validations"] = name_rules();
    let spec = &mut root["properties"]["spec"];
    spec["default"] = json!({});
    // The scale subresource cannot be read without it.
    spec["properties"]["replicas"]["default"] = json!(3);
    spec["properties"]["zookeeperRef"]["properties"]["provided"]["x-kubernetes-validations"] = json!([{
        "rule": "!has(self.zetcd)",
        "message": "zetcd is not supported: remove it to get a provided ZooKeeper, or use connectionInfo",
    }]);
    crd
}

/// The CRD of SolrBackup, as JSON.
pub fn backup_definition() -> Value {
    let mut crd = json!(SolrBackup::crd());
    let columns = [
        ("Cloud", "string", ".spec.solrCloud"),
        ("Started", "date", ".status.startTimestamp"),
        ("Finished", "boolean", ".status.finished"),
        ("Successful", "boolean", ".status.successful"),
        ("NextBackup", "string", ".status.nextScheduledTime"),
        ("Age", "date", ".metadata.creationTimestamp"),
    ];
    finish(&mut crd, &columns)["properties"]["spec"]["properties"]["solrCloud"]["x-kubernetes-validations"] = json!([{ "rule": "self == oldSelf", "message": "it cannot change: make another SolrBackup for another cloud" }]);
    crd
}

/// The CRD of SolrPrometheusExporter, as JSON.
pub fn exporter_definition() -> Value {
    let mut crd = json!(SolrPrometheusExporter::crd());
    let columns = [
        ("Ready", "boolean", ".status.ready"),
        ("Scrape Interval", "integer", ".spec.scrapeInterval"),
        ("Age", "date", ".metadata.creationTimestamp"),
        ("Message", "string", ".status.conditions[0].message"),
    ];
    finish(&mut crd, &columns);
    crd
}

/// Adds what all CRDs have, and returns the schema.
fn finish<'a>(crd: &'a mut Value, columns: &[(&str, &str, &str)]) -> &'a mut Value {
    crd["metadata"]["annotations"] = json!({ OWNER_ANNOTATION: OWNER_NAME });
    let version = &mut crd["spec"]["versions"][0];
    version["additionalPrinterColumns"] =
        columns.iter().map(|(name, kind, path)| json!({ "name": name, "type": kind, "jsonPath": path })).collect();

    let root = &mut version["schema"]["openAPIV3Schema"];
    walk(root, &mut |schema| {
        // Rust's defaults would be written into the user's object, and a null would be stored.
        schema.remove("default");
        schema.remove("nullable");
        for bound in ["minimum", "maximum"] {
            schema.entry(bound).and_modify(|number| *number = json!(number.as_f64().map(|it| it as i64)));
        }
        // The API server warns about formats that it does not know.
        if schema.get("format").and_then(Value::as_str).is_some_and(|format| format.starts_with("uint")) {
            schema.insert("format".into(), "int32".into());
        }
    });
    // Until the controller has seen an object, Flux and Argo CD must not treat it as healthy.
    let status = &mut root["properties"]["status"];
    status["default"] = json!({ "observedGeneration": -1 });
    status["properties"]["observedGeneration"]["default"] = json!(-1);
    root
}

/// A StatefulSet's name has room for 52 characters, and the longest of ours ends in `-solrcloud-zookeeper`.
fn name_rules() -> Value {
    json!([
        {
            "rule": "self.metadata.name.matches('^[a-z][-a-z0-9]*$')",
            "message": "the name must start with a letter and have no dots, because Services are named after it",
        },
        {
            "rule": "size(self.metadata.name) <= (has(self.spec.zookeeperRef) && has(self.spec.zookeeperRef.connectionInfo) ? 42 : 31)",
            "message": "the name is too long for its pods: at most 31 characters, or 42 with zookeeperRef.connectionInfo",
        },
    ])
}
