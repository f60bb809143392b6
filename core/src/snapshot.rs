//! Everything that one pass knows about one cloud. Saved as JSON, it is a report.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use k8s_openapi::api::apps::v1::{ControllerRevision, StatefulSet};
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Pod, PodSpec, Service};
use kube::{Resource, ResourceExt};
use serde::{Deserialize, Serialize};
use solrcloud_crd::{SolrCloud, SolrCloudSpec, SolrCloudStatus};

use crate::fleet::{Failures, Process};
use crate::names::{self, Names};
use crate::pod::{self, Identity};
use crate::solr::SolrView;

pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub format: u32,
    pub now: Timestamp,
    pub cloud: SolrCloud,
    pub objects: Objects,
    pub solr: SolrView,
    #[serde(default)]
    pub inputs: Inputs,
}

/// The objects that carry the cloud's label, ZooKeeper's among them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Objects {
    pub stateful_sets: Vec<StatefulSet>,
    pub pods: Vec<Pod>,
    pub revisions: Vec<ControllerRevision>,
    pub claims: Vec<PersistentVolumeClaim>,
    pub services: Vec<Service>,
    /// The Kubernetes nodes of the pods, by name.
    pub nodes: BTreeMap<String, NodeFacts>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeFacts {
    pub zone: Option<String>,
    pub cordoned: bool,
}

/// What was learned from objects that the spec refers to, and from earlier passes. It holds no secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Inputs {
    /// A Secret or ConfigMap that is missing or unusable.
    pub problem: Option<String>,
    pub provided_config: Option<ProvidedConfig>,
    pub tls_digest: Option<String>,
    /// The certificate's Secret has PEM files but no keystore.
    pub keystore_missing: bool,
    pub client_keystore_missing: bool,
    /// `provided` means a ZookeeperCluster, for the ZooKeeper operator to run.
    pub zookeeper_operator: bool,
    /// What is in the ZooKeeper that the spec is changing to, or why it cannot be read.
    pub new_zookeeper: Option<Result<ZookeeperContents, String>>,
    /// Nodes of other SolrClouds whose pods are down or about to be, whatever Solr says.
    pub others_away: BTreeSet<String>,
    /// Why the StatefulSet cannot create a pod.
    pub creation_error: Option<String>,
    pub failures: Failures,
    /// The error of the last passes, once there have been too many of one kind in a row.
    pub error_streak: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProvidedConfig {
    pub has_solr_xml: bool,
    pub has_log4j: bool,
    pub digest: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ZookeeperContents {
    pub collections: Vec<String>,
    pub live_nodes: Vec<String>,
}

impl Snapshot {
    pub fn new(cloud: SolrCloud, objects: Objects, now: Timestamp) -> Self {
        let solr = SolrView::unreadable("it has not been asked yet");
        Self { format: FORMAT, now, cloud, objects, solr, inputs: Inputs::default() }
    }

    pub fn names(&self) -> Names {
        Names::of(&self.cloud)
    }

    pub fn spec(&self) -> &SolrCloudSpec {
        &self.cloud.spec
    }

    pub fn status(&self) -> &SolrCloudStatus {
        static NONE: std::sync::LazyLock<SolrCloudStatus> = std::sync::LazyLock::new(SolrCloudStatus::default);
        self.cloud.status.as_ref().unwrap_or(&NONE)
    }

    /// Our CRD gives every object an `observedGeneration`, and the Apache operator's has no such field.
    pub fn is_run_by_apache(&self) -> bool {
        self.status().observed_generation.is_none()
    }

    /// Whether our controller has yet to make a full pass over this cloud.
    pub fn is_first_sight(&self) -> bool {
        self.status().condition("Available").is_none()
    }

    pub fn is_paused(&self) -> bool {
        self.cloud.annotations().get(names::PAUSED).is_some_and(|value| !value.trim().eq_ignore_ascii_case("false"))
    }

    pub fn stateful_set_named(&self, name: &str) -> Option<&StatefulSet> {
        self.objects.stateful_sets.iter().find(|set| set.metadata.name.as_deref() == Some(name))
    }

    pub fn stateful_set(&self) -> Option<&StatefulSet> {
        self.stateful_set_named(&self.names().stateful_set())
    }

    /// The StatefulSet's number of pods, which trails the spec's in a scale-down.
    pub fn size(&self) -> Option<usize> {
        usize::try_from(self.stateful_set()?.spec.as_ref()?.replicas?).ok()
    }

    /// What a pod created now would be.
    pub fn next_pod(&self) -> Option<&PodSpec> {
        self.stateful_set()?.spec.as_ref()?.template.spec.as_ref()
    }

    /// The Solr pods, by ordinal.
    pub fn solr_pods(&self) -> BTreeMap<usize, &Pod> {
        let names = self.names();
        let pods = self.objects.pods.iter().filter(|pod| has_technology(*pod, names::SOLR));
        pods.filter_map(|pod| Some((names.ordinal(pod.metadata.name.as_ref()?)?, pod))).collect()
    }

    /// The Solr nodes of this cloud that another should not count on.
    pub fn nodes_away(&self) -> BTreeSet<String> {
        let (names, pods) = (self.names(), self.solr_pods());
        // One that will not come up by itself is left for Solr to call dead, so that the others can say so.
        let is_down = |pod| pod::process(pod, false) != Process::Running && pod::fault(pod, self.now).is_none();
        let away = pods.values().filter(|pod| is_down(pod) || pod::leaving_since(pod).is_some());
        let coming = self.size().filter(|_| self.inputs.creation_error.is_none()).unwrap_or(0);
        let missing = (0..coming).filter(|index| !pods.contains_key(index)).filter_map(|index| {
            let name = &names.part(index);
            Some(Identity { spec: self.next_pod()?, name, namespace: &names.namespace, address: "" }.node())
        });
        away.filter_map(|pod| Some(Identity::of(pod)?.node())).chain(missing).collect()
    }

    pub fn zookeeper_pods(&self) -> impl Iterator<Item = &Pod> {
        self.objects.pods.iter().filter(|pod| has_technology(*pod, names::ZOOKEEPER))
    }
}

pub fn has_technology(object: &impl Resource, technology: &str) -> bool {
    object.labels().get(names::TECHNOLOGY_LABEL).is_some_and(|value| value == technology)
}

/// The UID of the object's controller.
pub fn owner(object: &impl Resource) -> Option<&String> {
    object.owner_references().iter().find(|owner| owner.controller == Some(true)).map(|owner| &owner.uid)
}

/// The revision that a StatefulSet's pods should have, once Kubernetes has caught up with its spec.
pub fn update_revision(set: &StatefulSet) -> Option<&String> {
    let status = set.status.as_ref().filter(|status| status.observed_generation == set.metadata.generation)?;
    status.update_revision.as_ref().filter(|revision| !revision.is_empty())
}
