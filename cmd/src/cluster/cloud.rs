//! Reads one cloud into a snapshot, and writes to its SolrCloud.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use futures::{FutureExt, StreamExt, TryFutureExt};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::Node;
use kube::api::{DynamicObject, ListParams, Patch, PatchParams};
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use solrcloud_client::figures::{self, Detail};
use solrcloud_client::inspection::inspect;
use solrcloud_client::read::{self, ReadLevel};
use solrcloud_client::secrets::{ObserveError, Secrets};
use solrcloud_client::snapshot::{Reader, begin};
use solrcloud_client::transport::Transport;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::layout::Layout;
use solrcloud_core::cloud::names::{self, Names};
use solrcloud_core::cloud::snapshot::{NodeFacts, Objects, Snapshot, node_facts};
use solrcloud_core::evaluation::evaluate;
use solrcloud_core::operation::action::Kind;
use solrcloud_core::solr_state::cluster_state::Shard;
use solrcloud_core::solr_state::figures::Figures;
use solrcloud_core::solr_state::solr_view::SolrView;
use solrcloud_core::spec::input;
use solrcloud_core::support::text::{nearest, some_of};
use solrcloud_crd::{SolrBackup, SolrCloud};

use super::forward::PortForward;
use super::session::{Session, explain, without_kind};
use crate::cloud_view::CloudView;
use crate::flags::Target;

const CONCURRENT_CALLS: usize = 16;
/// For commands that are of little use without the figures.
pub const FIGURES_PATIENCE: Duration = Duration::from_secs(8);

#[derive(Clone)]
pub struct Cloud {
    pub session: Session,
    pub names: Names,
    /// It keeps the connections to the cloud's pods open.
    pub(super) transport: Arc<Transport>,
}

impl Cloud {
    pub fn api<K: Resource<Scope = NamespaceResourceScope, DynamicType = ()>>(&self) -> Api<K> {
        Api::namespaced(self.session.client.clone(), &self.names.namespace)
    }

    pub fn label(&self) -> String {
        format!("{}={}", names::CLOUD_LABEL, self.names.cloud)
    }

    /// The SolrCloud as it is stored, with no default filled in.
    pub async fn stored(&self) -> Result<DynamicObject> {
        let Names { cloud, namespace } = &self.names;
        match self.session.attempt(self.session.cloud_api(Some(namespace)).get(cloud)).await {
            Err(kube::Error::Api(status)) if status.code == 404 => {
                let others = self.session.clouds(false, None).await?;
                let guess = nearest(cloud, others.iter().map(ResourceExt::name_any));
                bail!(NoSuchCloud(format!("namespace {namespace} has no SolrCloud {cloud}{guess}")))
            }
            found => found.map_err(|error| explain(&error)),
        }
    }

    pub fn parse(stored: &DynamicObject) -> Result<SolrCloud> {
        input::cloud_from(&json!(stored))
            .map_err(|error| anyhow!("the SolrCloud {} cannot be read: {error}", stored.name_any()))
    }

    pub fn begin(stored: &DynamicObject, objects: Objects) -> Result<Snapshot> {
        begin(Reader::Plugin, stored, objects)
            .map_err(|error| anyhow!("the SolrCloud {} cannot be read: {error}", stored.name_any()))
    }

    async fn list<K>(&self) -> Result<Vec<K>>
    where
        K: Resource<Scope = NamespaceResourceScope, DynamicType = ()> + Clone + DeserializeOwned + std::fmt::Debug,
    {
        Ok(self.session.call(self.api::<K>().list(&ListParams::default().labels(&self.label()))).await?.items)
    }

    /// The SolrBackups that name this cloud.
    pub async fn backups(&self) -> Result<Vec<SolrBackup>> {
        let api = Api::<DynamicObject>::namespaced_with(
            self.session.client.clone(),
            &self.names.namespace,
            &Kind::SolrBackup.resource(),
        );
        let all = self.session.call(api.list(&ListParams::default())).await?.items.into_iter();
        let parsed = all.filter_map(|object| serde_json::from_value::<SolrBackup>(json!(object)).ok());
        Ok(parsed.filter(|backup| backup.spec.solr_cloud == self.names.cloud).collect())
    }

    /// What Kubernetes knows. `with_rest` adds the claims and Services, which only plans and reports look at.
    pub async fn kubernetes(&self, with_rest: bool) -> Result<Snapshot> {
        let rest = async {
            if with_rest { futures::try_join!(self.list(), self.list()) } else { Ok((Vec::new(), Vec::new())) }
        };
        let (stored, stateful_sets, pods, revisions, rest, backups) =
            futures::join!(self.stored(), self.list(), self.list(), self.list(), rest, self.backups());
        let (stored, (claims, services)) = (stored?, rest?);
        let objects = Objects {
            stateful_sets: stateful_sets?,
            pods: pods?,
            revisions: revisions?,
            claims,
            services,
            // A user who may not read them, or a cluster with no such CRD, does without.
            backups: backups.unwrap_or_default(),
            ..Objects::default()
        };
        Self::begin(&stored, objects)
    }

    pub async fn snapshot(&self, level: ReadLevel) -> Result<Snapshot> {
        let mut snapshot = self.kubernetes(level == ReadLevel::Act).await?;
        let nodes = async { if level == ReadLevel::Display { BTreeMap::new() } else { self.nodes(&snapshot).await } };
        (snapshot.solr, snapshot.objects.nodes) = futures::join!(self.read_solr(&snapshot, level), nodes);
        // A plan says how much a temporary copy has to copy, and whether there is room for it.
        let is_single = |shard: &Shard| shard.replicas.iter().filter(|replica| replica.kind.can_lead()).count() == 1;
        if level == ReadLevel::Act
            && snapshot.solr.cluster.iter().flat_map(|state| &state.shards).any(is_single)
            && let Ok(solr) = self.solr(&snapshot).await
        {
            snapshot.solr.figures = figures::read_cloud(&solr, &snapshot, Detail::Sizes, FIGURES_PATIENCE).await.into();
        }
        Ok(snapshot)
    }

    /// A snapshot with the pods' figures.
    pub async fn measured(&self, level: ReadLevel, detail: Detail, patience: Duration) -> Result<Snapshot> {
        Ok(self.measure(self.kubernetes(level == ReadLevel::Act).await?, level, detail, patience).await)
    }

    /// Adds Solr's state and the pods' figures. They are read beside the state, and given only so much longer than that.
    pub async fn measure(
        &self,
        mut snapshot: Snapshot,
        level: ReadLevel,
        detail: Detail,
        patience: Duration,
    ) -> Snapshot {
        let (solr, pods) = match self.solr(&snapshot).await {
            Ok(solr) => (solr, endpoints(&snapshot)),
            Err(error) => return Snapshot { solr: SolrView::unreadable(error.to_string()), ..snapshot },
        };
        let state = read::read(&solr, &pods, level.for_cloud(&snapshot)).shared();
        let figures = figures::read(&solr, &pods, detail, state.clone().then(|_| tokio::time::sleep(patience)));
        let nodes = async { if level == ReadLevel::Display { BTreeMap::new() } else { self.nodes(&snapshot).await } };
        let (view, figures, nodes) = futures::join!(state, figures, nodes);
        (snapshot.solr, snapshot.objects.nodes) = (SolrView { figures: Arc::new(figures), ..view }, nodes);
        snapshot
    }

    /// What a preview of moves is made from.
    pub async fn with_sizes(&self) -> Result<CloudView> {
        self.measured(ReadLevel::Status, Detail::Sizes, FIGURES_PATIENCE).map_ok(CloudView::of).await
    }

    /// A snapshot with everything that `check` looks at.
    pub async fn inspected(&self, level: ReadLevel, limit: Duration) -> Result<Snapshot> {
        let mut snapshot = self.measured(level, Detail::Traffic, FIGURES_PATIENCE).await?;
        if let Ok(solr) = self.solr(&snapshot).await {
            let (reader, pods) = (self.admin(&snapshot, &solr).await, endpoints(&snapshot));
            let cloud_state = evaluate(&snapshot).cloud;
            let layout = Layout::of(&cloud_state);
            let inspection = inspect(&solr, reader.as_ref().unwrap_or(&solr), &layout, &pods);
            snapshot.solr.inspection = tokio::time::timeout(limit, inspection).await.ok();
        }
        Ok(snapshot)
    }

    pub async fn read_figures(&self, snapshot: &Snapshot) -> Figures {
        let Ok(solr) = self.solr(snapshot).await else { return Figures::default() };
        figures::read_cloud(&solr, snapshot, Detail::Traffic, FIGURES_PATIENCE).await
    }

    pub async fn cloud_view(&self, level: ReadLevel) -> Result<CloudView> {
        self.snapshot(level).map_ok(CloudView::of).await
    }

    /// Zones only sharpen a preview, so a user who may not read Nodes does without.
    async fn nodes(&self, snapshot: &Snapshot) -> BTreeMap<String, NodeFacts> {
        let names: BTreeSet<String> =
            snapshot.solr_pods().values().filter_map(|pod| pod.spec.as_ref()?.node_name.clone()).collect();
        let api = &Api::<Node>::all(self.session.client.clone());
        let read = |name: String| async move {
            self.session.attempt(api.get(&name)).await.ok().map(|node| (name, node_facts(&node)))
        };
        let found: Vec<_> = futures::stream::iter(names).map(read).buffer_unordered(CONCURRENT_CALLS).collect().await;
        found.into_iter().flatten().collect()
    }

    pub async fn read_solr(&self, snapshot: &Snapshot, level: ReadLevel) -> SolrView {
        match self.solr(snapshot).await {
            Ok(solr) => read::read(&solr, &endpoints(snapshot), level.for_cloud(snapshot)).await,
            Err(error) => SolrView::unreadable(error.to_string()),
        }
    }

    /// Reads the Secrets and the ConfigMap that the pod template depends on.
    pub async fn read_references(&self, snapshot: &mut Snapshot) -> Result<()> {
        let mut secrets = Secrets::new(&self.session.client, snapshot);
        self.session
            .call(async { Ok(secrets.references(&self.session.client, snapshot).await) })
            .await?
            .map_err(explain_reference)
    }

    pub async fn patch(&self, patch: &Patch<Value>) -> kube::Result<()> {
        let params = PatchParams { field_manager: Some("kubectl-solr".into()), ..Default::default() };
        let api = self.session.cloud_api(Some(&self.names.namespace));
        self.session.attempt(api.patch(&self.names.cloud, &params, patch)).await.map(drop)
    }
}

pub fn explain_reference(error: ObserveError) -> anyhow::Error {
    match error {
        ObserveError::Api(error) => explain(&error),
        ObserveError::Reference(problem) => anyhow!(problem),
    }
}

/// The cloud does not exist, so trying again will not help.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoSuchCloud(String);

impl Session {
    pub fn cloud(&self, names: Names) -> Cloud {
        let transport =
            if self.is_from_a_pod { Transport::direct() } else { Transport::through(PortForward(self.client.clone())) };
        Cloud { session: self.clone(), names, transport }
    }

    /// The named cloud, or the only one. Whether a named one exists shows when it is read.
    pub async fn target(&self, target: &Target) -> Result<Cloud> {
        if let Some(name) = &target.name {
            let name = without_kind(name, &["solrcloud", "solrclouds", "solr"])?;
            return Ok(self.cloud(Names { cloud: name.into(), namespace: self.namespace.clone() }));
        }
        match &self.clouds(false, None).await?[..] {
            [only] => Ok(self.cloud(Names::of(only))),
            [] => bail!("namespace {} has no SolrCloud; `kubectl solr status -A` looks in all", self.namespace),
            several => bail!(
                "say which cloud: namespace {} has {}",
                self.namespace,
                some_of(several.iter().map(ResourceExt::name_any))
            ),
        }
    }
}
