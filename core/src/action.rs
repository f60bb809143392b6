//! The writes that a decision asks for, as plain data.

use k8s_openapi::api::apps::v1::{ControllerRevision, StatefulSet};
use k8s_openapi::api::core::v1::{ConfigMap, PersistentVolumeClaim, Pod, Service};
use k8s_openapi::api::networking::v1::Ingress;
use k8s_openapi::api::policy::v1::PodDisruptionBudget;
use kube::api::{ApiResource, GroupVersionKind};
use kube::{Resource, ResourceExt};
use serde_json::{Value, json};
use solrcloud_crd::SolrCloud;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    SolrCloud,
    ConfigMap,
    Service,
    Ingress,
    PodDisruptionBudget,
    ZookeeperCluster,
    StatefulSet,
    Pod,
    PersistentVolumeClaim,
    ControllerRevision,
}

impl Kind {
    pub fn resource(self) -> ApiResource {
        match self {
            Self::SolrCloud => ApiResource::erase::<SolrCloud>(&()),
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Main,
    Status,
    Resize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verb {
    /// Server-side apply, skipped while neither the object nor the manifest has changed.
    Apply(Value),
    /// `if_refused` is patched onto the object if the API server refuses for good.
    Patch {
        part: Part,
        patch: Value,
        if_refused: Option<Value>,
    },
    Delete {
        uid: String,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Action {
    pub kind: Kind,
    pub name: String,
    pub verb: Verb,
    /// Published once the action has succeeded.
    pub event: Option<Event>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub reason: String,
    pub note: String,
    pub is_warning: bool,
}

impl Event {
    pub fn normal(reason: &str, note: impl Into<String>) -> Self {
        Self { reason: reason.into(), note: note.into(), is_warning: false }
    }
}

impl Action {
    pub fn apply(kind: Kind, manifest: Value) -> Self {
        let name = crate::json::text(&manifest["metadata"]["name"]).into();
        Self { kind, name, verb: Verb::Apply(manifest), event: None }
    }

    /// The UID makes the patch fail on a namesake.
    pub fn patch(kind: Kind, object: &impl Resource, part: Part, mut patch: Value) -> Self {
        patch["metadata"]["uid"] = json!(object.uid());
        Self { kind, name: object.name_any(), verb: Verb::Patch { part, patch, if_refused: None }, event: None }
    }

    pub fn patch_pod(pod: &Pod, part: Part, patch: Value) -> Self {
        Self::patch(Kind::Pod, pod, part, patch)
    }

    pub fn delete(kind: Kind, object: &impl Resource) -> Self {
        Self {
            kind,
            name: object.name_any(),
            verb: Verb::Delete { uid: object.uid().unwrap_or_default() },
            event: None,
        }
    }

    pub fn or_else(mut self, fallback: Value) -> Self {
        if let Verb::Patch { if_refused, .. } = &mut self.verb {
            *if_refused = Some(fallback);
        }
        self
    }

    pub fn announced(self, reason: &str, note: String) -> Self {
        Self { event: Some(Event::normal(reason, note)), ..self }
    }

    /// What its failures are counted under.
    pub fn key(&self) -> String {
        format!("{:?} {}", self.kind, self.name)
    }
}
