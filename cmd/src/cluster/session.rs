//! A connection to the API server: finding clouds and the controller, and errors that say what to do.

use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};
use k8s_openapi::api::coordination::v1::Lease;
use kube::api::{DynamicObject, ListParams};
use kube::{Api, Client, ResourceExt};
use solrcloud_core::cloud::names::{self, is_object_name};
use solrcloud_core::cloud::snapshot::is_lease_held;
use solrcloud_core::operation::action::Kind;
use solrcloud_core::support::text::excerpt;

use super::connection::Connection;

pub const NO_CONTROLLER: &str = "No controller is running, so nothing happens. See `kubectl solr install`.";

#[derive(Clone)]
pub struct Session {
    pub client: Client,
    pub namespace: String,
    pub skips_solr_verify: bool,
    pub solr_secret: Option<String>,
    /// Then the addresses of other pods can be reached.
    pub(super) is_from_a_pod: bool,
    timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Controller {
    Running {
        namespace: String,
        version: String,
    },
    Absent,
    /// Why we cannot look.
    Unknown(String),
}

impl Session {
    pub async fn open(connection: &Connection) -> Result<Self> {
        let config = connection.config().await?;
        let namespace = connection
            .namespace
            .clone()
            .filter(|given| !given.is_empty())
            .unwrap_or_else(|| config.default_namespace.clone());
        ensure!(is_object_name(&namespace), "{namespace:?} is no namespace's name");
        let timeout =
            connection.request_timeout.map_or(Duration::from_secs(30), |given| given.0.unwrap_or(Duration::MAX));
        let client = match config.auth_info.exec.clone() {
            Some(plugin) => super::exec_login::client(config, plugin).await?,
            None => super::api_client::new(config).map_err(|error| explain(&error))?,
        };
        let (skips_solr_verify, solr_secret) =
            (connection.solr_insecure_skip_tls_verify, connection.solr_secret.clone());
        Ok(Self {
            client,
            namespace,
            skips_solr_verify,
            solr_secret,
            is_from_a_pod: connection.is_from_a_pod(),
            timeout,
        })
    }

    /// Bounds a call in time, and leaves its error for the caller to look into.
    pub async fn attempt<T>(&self, call: impl Future<Output = kube::Result<T>>) -> kube::Result<T> {
        let late = |_| kube::Error::Service(format!("no answer within {:?}", self.timeout).into());
        tokio::time::timeout(self.timeout, call).await.map_err(late)?
    }

    pub async fn call<T>(&self, call: impl Future<Output = kube::Result<T>>) -> Result<T> {
        self.attempt(call).await.map_err(|error| explain(&error))
    }

    /// Untyped, so that one malformed cloud hides no other.
    pub fn cloud_api(&self, namespace: Option<&str>) -> Api<DynamicObject> {
        let (client, resource) = (self.client.clone(), Kind::SolrCloud.resource());
        match namespace {
            Some(namespace) => Api::namespaced_with(client, namespace, &resource),
            None => Api::all_with(client, &resource),
        }
    }

    pub async fn clouds(&self, everywhere: bool, selector: Option<&str>) -> Result<Vec<DynamicObject>> {
        let api = self.cloud_api((!everywhere).then_some(&self.namespace));
        match self
            .attempt(api.list(&ListParams { label_selector: selector.map(Into::into), ..Default::default() }))
            .await
        {
            Err(kube::Error::Api(status)) if status.code == 404 => {
                bail!("this cluster has no SolrCloud CRD; run `kubectl solr install`")
            }
            listed => Ok(listed.map_err(|error| explain(&error))?.items),
        }
    }

    pub async fn leases(&self, name: &str) -> kube::Result<Vec<Lease>> {
        let named = ListParams::default().fields(&format!("metadata.name={name}"));
        let mut leases = self.attempt(Api::<Lease>::all(self.client.clone()).list(&named)).await?.items;
        leases.retain(|lease| is_lease_held(lease, jiff::Timestamp::now()));
        Ok(leases)
    }

    pub async fn controller(&self) -> Controller {
        let leases = match self.leases(names::LEASE).await {
            Ok(leases) => leases,
            Err(error) => return Controller::Unknown(explain(&error).to_string()),
        };
        leases.first().map_or(Controller::Absent, |lease| Controller::Running {
            namespace: lease.namespace().unwrap_or_default(),
            version: lease.annotations().get(names::VERSION).cloned().unwrap_or_default(),
        })
    }
}

/// `NAME` from `NAME`, `kind/NAME` or `kind.group/NAME`.
pub fn without_kind<'a>(word: &'a str, kinds: &[&str]) -> Result<&'a str> {
    let (kind, name) = word.trim().split_once('/').unwrap_or((kinds[0], word.trim()));
    let kind = kind.split('.').next().unwrap_or_default().to_lowercase();
    ensure!(kinds.contains(&kind.as_str()) && is_object_name(name), "{word:?} is not the name of a {}", kinds[0]);
    Ok(name)
}

pub fn explain(error: &kube::Error) -> anyhow::Error {
    let cause = std::iter::successors(Some(error as &dyn std::error::Error), |error| error.source()).last();
    let cause = excerpt(&cause.map(ToString::to_string).unwrap_or_default());
    match error {
        kube::Error::Api(status) if status.code == 403 => {
            anyhow!("a permission is missing: {}", excerpt(&status.message))
        }
        kube::Error::Api(status) if status.code == 401 => {
            anyhow!("the API server refused your credentials; log in again")
        }
        kube::Error::Api(status) => anyhow!("{}", excerpt(&status.message)),
        kube::Error::Service(_) | kube::Error::HyperError(_) => anyhow!("cannot reach the API server: {cause}"),
        other => anyhow!("{}", excerpt(&other.to_string())),
    }
}
