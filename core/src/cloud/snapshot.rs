//! Everything that one pass knows about one cloud. Saved as JSON, it is a report.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use k8s_openapi::api::apps::v1::{ControllerRevision, StatefulSet};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{Node, PersistentVolumeClaim, Pod, PodSpec, Service};
use kube::{Resource, ResourceExt};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use solrcloud_crd::{ProvidedZookeeper, SolrCloud, SolrCloudSpec, SolrCloudStatus, Subject, given};

use super::names::{self, Names};
use super::pod::{self, Identity, Process};
use crate::backup::view::BackupView;
use crate::diagnosis::finding::Finding;
use crate::operation::action::Kind;
use crate::operation::failure::Failures;
use crate::operation::request::{self, Ask, Request, UnknownRequest};
use crate::rollout::proof::view::ProofView;
use crate::solr_state::figures::Figures;
use crate::solr_state::solr_view::SolrView;

/// The format of the reports that this release writes.
pub const FORMAT: u32 = 1;

/// One cloud at one moment: the only input of a pass.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    /// The version of this layout.
    pub format: u32,
    /// When it was taken.
    pub now: Timestamp,
    /// The SolrCloud, with its stored status.
    pub cloud: SolrCloud,
    /// Its Kubernetes objects.
    pub objects: Objects,
    /// What Solr has said.
    pub solr: SolrView,
    /// What else the controller knows.
    #[serde(default)]
    pub inputs: Inputs,
}

/// The objects that carry the cloud's label, ZooKeeper's among them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Objects {
    /// Solr's, and a provided ZooKeeper's.
    pub stateful_sets: Vec<StatefulSet>,
    /// Solr's and ZooKeeper's pods.
    pub pods: Vec<Pod>,
    /// The StatefulSets' templates, and the earlier specs.
    pub revisions: Vec<ControllerRevision>,
    /// The data volumes.
    pub claims: Vec<PersistentVolumeClaim>,
    /// The common, headless and per-pod Services.
    pub services: Vec<Service>,
    /// The SolrBackups that name the cloud.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub backups: Vec<solrcloud_crd::SolrBackup>,
    /// The Kubernetes nodes of the pods, by name.
    pub nodes: BTreeMap<String, NodeFacts>,
}

/// What matters about a Kubernetes node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct NodeFacts {
    /// Its topology zone.
    pub zone: Option<String>,
    /// Whether it is marked unschedulable, or an autoscaler is about to remove it.
    pub cordoned: bool,
}

/// What was learned from objects that the spec refers to, and from earlier passes. It holds no secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Inputs {
    /// A Secret or ConfigMap that is missing or unusable.
    pub problem: Option<String>,
    /// A generated Secret that is gone while running pods depend on what it held.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lost_secret: Option<String>,
    /// What was noted when ZooKeeper's logins were generated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zookeeper_logins: Option<LoginNotes>,
    /// Why ZooKeeper is still open to strangers, although every pod has its login.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zookeeper_left_open: Option<LeftOpen>,
    /// What the user's own ConfigMap holds.
    pub provided_config: Option<ProvidedConfig>,
    /// A digest of the certificates, unless their renewal is to restart nothing.
    pub tls_digest: Option<String>,
    /// The certificate's Secret has PEM files but no keystore.
    pub keystore_missing: bool,
    /// The same for the client certificate.
    pub client_keystore_missing: bool,
    /// `provided` means a ZookeeperCluster, for the ZooKeeper operator to run.
    pub zookeeper_operator: bool,
    /// What is in the ZooKeeper that the spec is changing to, or why it cannot be read.
    pub new_zookeeper: Option<Result<ZookeeperContents, String>>,
    /// Nodes of other SolrClouds whose pods are down or about to be, whatever Solr says.
    pub others_away: BTreeSet<String>,
    /// Why the StatefulSet cannot create a pod.
    pub creation_error: Option<String>,
    /// Why ZooKeeper's StatefulSet cannot create a pod.
    pub zookeeper_creation_error: Option<String>,
    /// The pod that leads a provided ZooKeeper. It is read only while members restart.
    pub zookeeper_leader: Option<String>,
    /// Whether the API server has OpenShift's security API.
    pub is_open_shift: bool,
    /// The spec asks for a PodMonitor, and the cluster has no such kind.
    #[serde(skip)]
    pub lacks_pod_monitors: bool,
    /// Under checkPeerName: Solr's certificate is for the pods' Service names, or at least not for their headless names.
    pub certificate_fits_service_names: bool,
    /// The calls that have failed lately.
    pub failures: Failures,
    /// The error of the last passes, once there have been too many of one kind in a row.
    pub error_streak: Option<String>,
    /// The state of the running backups and restores in Solr.
    #[serde(skip)]
    pub backups: BackupView,
    /// What has been found out about the change that is on its way.
    #[serde(skip)]
    pub proof: ProofView,
    /// Why clients are not served, although Solr's state is sound.
    #[serde(skip)]
    pub client_failures: Vec<Finding>,
    /// Whether it has yet to be shown, since the last operation, that they are served.
    #[serde(skip)]
    pub are_clients_unchecked: bool,
    /// The spec as the user wrote it, with no default filled in.
    #[serde(skip)]
    pub written_spec: Option<Value>,
    /// Every watched object that the cloud owns.
    #[serde(skip)]
    pub owned: Vec<Owned>,
    /// Whether an earlier pass's calls to Solr have yet to end.
    #[serde(skip)]
    pub has_calls_under_way: bool,
    /// Whether the reader left these inputs out, as the plugin does. The stored status then stands in for them.
    #[serde(skip)]
    pub is_partial: bool,
}

/// An object that the cloud owns.
#[derive(Clone, Debug)]
pub struct Owned {
    /// Its kind.
    pub kind: Kind,
    /// Its name.
    pub name: String,
    /// Its UID.
    pub uid: String,
}

/// What a `providedConfigMap` holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ProvidedConfig {
    /// Whether it has solr.xml.
    pub has_solr_xml: bool,
    /// Whether it has log4j2.xml.
    pub has_log4j: bool,
    /// A digest of both files.
    pub digest: String,
    /// The settings for a ZooKeeper login that its solr.xml does not have.
    #[serde(default)]
    pub lacking_settings: Vec<String>,
    /// Whether its solr.xml logs in to ZooKeeper in a way that no flag changes.
    #[serde(default)]
    pub has_own_zookeeper_login: bool,
    /// The backup repositories that its solr.xml has.
    #[serde(default)]
    pub repositories: Option<Vec<String>>,
}

/// What ZooKeeper's admin Secret says about the time when it was generated. It outlives the SolrCloud, as ZooKeeper's data does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct LoginNotes {
    /// ZooKeeper had data then, so clients may be reading it with no login.
    pub was_in_use: bool,
    /// When it took the place of a login that was lost.
    pub replaced_at: Option<String>,
}

/// Why ZooKeeper has not been closed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum LeftOpen {
    /// The ACLs could not be set, with this error.
    Failed(String),
    /// This node of another cloud would be shut out.
    SharedWith(String),
}

/// What a ZooKeeper holds of a Solr cluster.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ZookeeperContents {
    /// The collections' names.
    pub collections: Vec<String>,
    /// The nodes that have a session with it.
    pub live_nodes: Vec<String>,
}

impl Snapshot {
    /// A snapshot with nothing from Solr yet.
    pub fn new(cloud: SolrCloud, objects: Objects, now: Timestamp) -> Self {
        let solr = SolrView::unreadable("it has not been asked yet");
        Self { format: FORMAT, now, cloud, objects, solr, inputs: Inputs::default() }
    }

    /// The cloud's name and namespace.
    pub fn names(&self) -> Names {
        Names::of(&self.cloud)
    }

    /// The cloud's spec.
    pub fn spec(&self) -> &SolrCloudSpec {
        &self.cloud.spec
    }

    /// The Solr image tag that the pods should have. A cloud keeps the default that it was created with.
    pub fn solr_version(&self) -> &str {
        const FIRST_DEFAULT: &str = "9.10.0";
        let image = self.next_pod().and_then(pod::solr_container).and_then(|solr| solr.image.as_deref());
        let has_first_default = image.map_or(self.status().version.as_str(), pod::tag) == FIRST_DEFAULT;
        if given(&self.spec().solr_image.tag).is_none() && has_first_default {
            FIRST_DEFAULT
        } else {
            self.spec().solr_version()
        }
    }

    /// The stored status, or an empty one.
    pub fn status(&self) -> &SolrCloudStatus {
        static NONE: LazyLock<SolrCloudStatus> = LazyLock::new(SolrCloudStatus::default);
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

    /// This object with this spec, which is what a request is made for.
    pub fn subject(&self) -> Subject {
        let metadata = &self.cloud.metadata;
        Subject { uid: metadata.uid.clone().unwrap_or_default(), generation: metadata.generation.unwrap_or(0) }
    }

    /// The listed requests, without those that the controller has read and refused.
    pub fn requests(&self) -> Result<Vec<Request>, String> {
        let status = self.status();
        let is_refused = |id| status.refused_requests.contains_key(id) && status.handled_requests.contains(id);
        let listed = self.listed_requests()?;
        Ok(listed.iter().filter(|request| !is_refused(&request.id)).cloned().collect())
    }

    /// The requests in the cloud's annotation that this release understands, or why it cannot be read at all.
    pub(crate) fn listed_requests(&self) -> Result<Vec<Request>, String> {
        Ok(self.request_entries()?.into_iter().flatten().collect())
    }

    /// The annotation's other entries.
    pub fn unknown_requests(&self) -> Vec<UnknownRequest> {
        self.request_entries().into_iter().flatten().filter_map(Result::err).collect()
    }

    fn request_entries(&self) -> Result<Vec<Result<Request, UnknownRequest>>, String> {
        self.cloud
            .annotations()
            .get(names::REQUESTS)
            .map_or(Ok(Vec::new()), |annotation| request::parse_each(annotation))
    }

    /// This snapshot as it would be with more requests. A preview evaluates it.
    pub fn with_requests(&self, asks: impl IntoIterator<Item = Ask>) -> Self {
        let mut requests = self.listed_requests().unwrap_or_default();
        let request = |(ask, index)| Request { id: format!("preview-{index}"), subject: Some(self.subject()), ask };
        requests.extend(asks.into_iter().zip(requests.len()..).map(request));
        let mut then = self.clone();
        then.cloud.annotations_mut().insert(names::REQUESTS.into(), json!(requests).to_string());
        then
    }

    /// Marks a snapshot whose inputs were not read.
    pub fn into_partial(mut self) -> Self {
        // The ZooKeeper operator's StatefulSet has the same name as ours would, and another owner.
        let zookeeper = self.stateful_set_named(&self.names().part("zookeeper"));
        let is_foreign = |owner: &String| self.cloud.metadata.uid.as_ref() != Some(owner);
        self.inputs.zookeeper_operator |= zookeeper.and_then(owner).is_some_and(is_foreign);
        self.inputs.is_partial = true;
        self
    }

    /// Whether the user has paused the cloud.
    pub fn is_paused(&self) -> bool {
        self.cloud.annotations().get(names::PAUSED).is_some_and(|value| !value.trim().eq_ignore_ascii_case("false"))
    }

    /// The cloud's StatefulSet with this name.
    pub fn stateful_set_named(&self, name: &str) -> Option<&StatefulSet> {
        self.objects.stateful_sets.iter().find(|set| set.metadata.name.as_deref() == Some(name))
    }

    /// Solr's StatefulSet.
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

    /// The pod template of one of the StatefulSets' revisions.
    pub fn template_of(&self, revision: &str) -> Option<&Value> {
        let found = self.objects.revisions.iter().find(|found| found.metadata.name.as_deref() == Some(revision))?;
        found.data.as_ref()?.0.pointer("/spec/template")
    }

    /// The Solr pods, by ordinal.
    pub fn solr_pods(&self) -> BTreeMap<usize, &Pod> {
        let names = self.names();
        let pods = self.objects.pods.iter().filter(|pod| has_technology(*pod, names::SOLR));
        pods.filter_map(|pod| Some((names.ordinal(pod.metadata.name.as_ref()?)?, pod))).collect()
    }

    /// Whether the pod has its StatefulSet's equivalent revision.
    pub fn is_on_equivalent_revision(&self, pod: &Pod) -> bool {
        let equivalent = self.stateful_set().and_then(equivalent_revision);
        equivalent.is_some() && pod.labels().get(names::REVISION_LABEL) == equivalent
    }

    /// Whether the pod was made from an earlier release's template, or the Apache operator's.
    pub fn has_older_template(&self, pod: &Pod) -> bool {
        pod.annotations().contains_key(names::OLDER_TEMPLATE) || self.is_on_equivalent_revision(pod)
    }

    /// The pods' figures, with each disk no larger than its pod may fill it.
    pub fn figures(&self) -> Arc<Figures> {
        let mut figures = self.solr.figures.clone();
        for pod in self.solr_pods().into_values().filter_map(Identity::of) {
            if let Some(limit) = pod.disk_limit()
                && let Some(Ok(read)) = Arc::make_mut(&mut figures).0.get_mut(pod.name)
            {
                read.limit_disk(limit);
            }
        }
        figures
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

    /// The spec's backup repositories that the user's own solr.xml does not have.
    pub fn unknown_repositories(&self) -> impl Iterator<Item = &String> {
        let known = self.inputs.provided_config.as_ref().and_then(|config| config.repositories.as_ref());
        let names = self.spec().backup_repositories.iter().map(|repository| &repository.name);
        names.filter(move |name| known.is_some_and(|known| !known.contains(name)))
    }

    /// The settings of the provided ensemble, unless the spec names another ZooKeeper.
    pub fn provided_ensemble(&self) -> Option<&ProvidedZookeeper> {
        static DEFAULT: LazyLock<ProvidedZookeeper> = LazyLock::new(ProvidedZookeeper::default);
        let reference = &self.spec().zookeeper_ref;
        reference.connection_info.is_none().then(|| reference.provided.as_ref().unwrap_or(&DEFAULT))
    }

    /// The same, if it is our own StatefulSet's and not the ZooKeeper operator's.
    pub fn own_ensemble(&self) -> Option<&ProvidedZookeeper> {
        self.provided_ensemble().filter(|_| !self.inputs.zookeeper_operator)
    }

    /// The pods of a provided ZooKeeper.
    pub fn zookeeper_pods(&self) -> impl Iterator<Item = &Pod> {
        self.objects.pods.iter().filter(|pod| has_technology(*pod, names::ZOOKEEPER))
    }
}

/// Whether the object's technology label has this value.
pub fn has_technology(object: &impl Resource, technology: &str) -> bool {
    object.labels().get(names::TECHNOLOGY_LABEL).is_some_and(|value| value == technology)
}

/// The UID of the object's controller.
pub fn owner(object: &impl Resource) -> Option<&String> {
    object.owner_references().iter().find(|owner| owner.controller == Some(true)).map(|owner| &owner.uid)
}

/// The revision that a StatefulSet's pods should have, once Kubernetes has caught up with its spec.
pub fn update_revision(set: &StatefulSet) -> Option<&String> {
    set.annotations().get(names::WANTED_REVISION).or_else(|| revision_of_template(set))
}

/// The revision that a pod created now would have, once Kubernetes has caught up with the StatefulSet's spec.
pub fn revision_of_template(set: &StatefulSet) -> Option<&String> {
    let status = set.status.as_ref().filter(|status| status.observed_generation == set.metadata.generation)?;
    status.update_revision.as_ref().filter(|revision| !revision.is_empty())
}

/// The revision whose pods differ from the StatefulSet's template only by what a later release has improved.
pub fn equivalent_revision(set: &StatefulSet) -> Option<&String> {
    set.annotations().get(names::EQUIVALENT_REVISION)
}

/// An annotation of the StatefulSet's pod template.
pub fn template_annotation<'a>(set: &'a StatefulSet, key: &str) -> Option<&'a String> {
    set.spec.as_ref()?.template.metadata.as_ref()?.annotations.as_ref()?.get(key)
}

/// Karpenter and the cluster autoscaler put these on a node before they drain it, and do not cordon it.
const DRAIN_TAINTS: [&str; 3] = ["karpenter.sh/disrupted", "karpenter.sh/disruption", "ToBeDeletedByClusterAutoscaler"];

/// Reduces a Node to what decisions need.
pub fn node_facts(node: &Node) -> NodeFacts {
    NodeFacts {
        zone: node.labels().get(names::ZONE_LABEL).cloned(),
        cordoned: node.spec.as_ref().is_some_and(|spec| {
            spec.unschedulable == Some(true)
                || spec.taints.iter().flatten().any(|it| DRAIN_TAINTS.contains(&it.key.as_str()))
        }),
    }
}

/// Whether a Lease's holder has renewed it lately. The margin allows for clocks that differ.
pub fn is_lease_held(lease: &Lease, now: jiff::Timestamp) -> bool {
    lease.spec.as_ref().is_some_and(|spec| {
        let life = i64::from(spec.lease_duration_seconds.unwrap_or(15)) + 5;
        given(&spec.holder_identity).is_some()
            && spec.renew_time.as_ref().is_some_and(|at| now.duration_since(at.0).as_secs() < life)
    })
}

/// The Secret with the password that we call Solr with.
pub fn basic_auth_secret(snapshot: &Snapshot) -> Option<String> {
    let security = snapshot.spec().solr_security.as_ref()?;
    Some(given(&security.basic_auth_secret).map_or_else(|| snapshot.names().part("basic-auth"), Into::into))
}
