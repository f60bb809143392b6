//! The writes that a decision asks for, as plain data.

use k8s_openapi::api::apps::v1::{ControllerRevision, Deployment, StatefulSet};
use k8s_openapi::api::core::v1::{ConfigMap, PersistentVolumeClaim, Pod, Service};
use k8s_openapi::api::networking::v1::Ingress;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube::core::{ApiResource, GroupVersionKind};
use kube::{Resource, ResourceExt};
use serde_json::{Value, json};
use solrcloud_crd::SolrCloud;

use crate::diagnosis::finding::Finding;
use crate::support::json;

/// A kind of Kubernetes object that the controller writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// The cloud itself.
    SolrCloud,
    /// It holds solr.xml and the scripts.
    ConfigMap,
    /// The common, headless and per-pod Services.
    Service,
    /// For external addresses.
    Ingress,
    /// It limits node drains.
    PodDisruptionBudget,
    /// The ZooKeeper operator's object.
    ZookeeperCluster,
    /// Solr's, or a provided ZooKeeper's.
    StatefulSet,
    /// A Solr or ZooKeeper pod.
    Pod,
    /// A pod's data volume.
    PersistentVolumeClaim,
    /// An earlier spec, or an earlier pod template.
    ControllerRevision,
    /// A backup of the cloud. Only its status is written.
    SolrBackup,
    /// The Prometheus Operator's object.
    PodMonitor,
    /// Only its status is written.
    SolrPrometheusExporter,
    /// An exporter's.
    Deployment,
}

impl Kind {
    /// Its group, version and plural name.
    pub fn resource(self) -> ApiResource {
        match self {
            Self::SolrCloud => ApiResource::erase::<SolrCloud>(&()),
            Self::SolrBackup => ApiResource::erase::<solrcloud_crd::SolrBackup>(&()),
            Self::SolrPrometheusExporter => ApiResource::erase::<solrcloud_crd::SolrPrometheusExporter>(&()),
            Self::Deployment => ApiResource::erase::<Deployment>(&()),
            Self::PodMonitor => {
                ApiResource::from_gvk(&GroupVersionKind::gvk("monitoring.coreos.com", "v1", "PodMonitor"))
            }
            Self::ConfigMap => ApiResource::erase::<ConfigMap>(&()),
            Self::Service => ApiResource::erase::<Service>(&()),
            Self::Ingress => ApiResource::erase::<Ingress>(&()),
            Self::PodDisruptionBudget => ApiResource::erase::<PodDisruptionBudget>(&()),
            Self::ZookeeperCluster => {
                ApiResource::from_gvk(&GroupVersionKind::gvk("zookeeper.pravega.io", "v1beta1", "ZookeeperCluster"))
            }
            Self::StatefulSet => ApiResource::erase::<StatefulSet>(&()),
            Self::Pod => ApiResource::erase::<Pod>(&()),
            Self::PersistentVolumeClaim => ApiResource::erase::<PersistentVolumeClaim>(&()),
            Self::ControllerRevision => ApiResource::erase::<ControllerRevision>(&()),
        }
    }
}

/// Which part of an object a patch goes to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// The object itself.
    Main,
    /// The `status` subresource.
    Status,
    /// A pod's `resize` subresource.
    Resize,
}

/// What is done to an object.
#[derive(Clone, Debug, PartialEq)]
pub enum Verb {
    /// Server-side apply, skipped while neither the object nor the manifest has changed.
    Apply(Value),
    /// `if_refused` is patched onto the object if the API server refuses for good.
    Patch {
        /// Where the patch goes.
        part: Part,
        /// A strategic merge patch, or a merge patch for a SolrCloud.
        patch: Value,
        /// The patch to make instead.
        if_refused: Option<Value>,
    },
    /// Deletes the object.
    Delete {
        /// Another object of the same name is not deleted.
        uid: String,
    },
}

/// One write to Kubernetes.
#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    /// The object's kind.
    pub kind: Kind,
    /// The object's name, in the cloud's namespace.
    pub name: String,
    /// What is done to it.
    pub verb: Verb,
    /// Published once the action has succeeded.
    pub event: Option<Event>,
}

/// A Kubernetes Event about the cloud.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// One word in CamelCase.
    pub reason: String,
    /// What has happened, for people to read.
    pub note: String,
    /// Whether its type is Warning.
    pub is_warning: bool,
}

impl Event {
    /// An Event that is no warning.
    pub fn normal(reason: &str, note: impl Into<String>) -> Self {
        Self { reason: reason.into(), note: note.into(), is_warning: false }
    }

    /// The Warning that reports a finding.
    pub fn of(finding: &Finding) -> Self {
        Self { reason: finding.code.to_string(), note: finding.to_string(), is_warning: true }
    }
}

impl Action {
    /// Applies the object.
    pub fn apply(kind: Kind, object: impl serde::Serialize) -> Self {
        let manifest = json!(object);
        let name = json::text(&manifest["metadata"]["name"]).into();
        Self { kind, name, verb: Verb::Apply(manifest), event: None }
    }

    /// The UID makes the patch fail on a namesake.
    pub fn patch(kind: Kind, object: &impl Resource, part: Part, mut patch: Value) -> Self {
        patch["metadata"]["uid"] = json!(object.uid());
        Self { kind, name: object.name_any(), verb: Verb::Patch { part, patch, if_refused: None }, event: None }
    }

    /// Patches this very pod.
    pub fn patch_pod(pod: &Pod, part: Part, patch: Value) -> Self {
        Self::patch(Kind::Pod, pod, part, patch)
    }

    /// Deletes this very object.
    pub fn delete(kind: Kind, object: &impl Resource) -> Self {
        Self {
            kind,
            name: object.name_any(),
            verb: Verb::Delete { uid: object.uid().unwrap_or_default() },
            event: None,
        }
    }

    /// Gives a patch the one to make if the API server refuses it.
    pub fn or_else(mut self, fallback: Value) -> Self {
        if let Verb::Patch { if_refused, .. } = &mut self.verb {
            *if_refused = Some(fallback);
        }
        self
    }

    /// Adds the Event to publish on success.
    pub fn announced(self, reason: &str, note: String) -> Self {
        Self { event: Some(Event::normal(reason, note)), ..self }
    }

    /// What its failures are counted under.
    pub fn key(&self) -> String {
        format!("{:?} {}", self.kind, self.name)
    }
}
