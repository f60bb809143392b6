//! Every change that the plugin can make, as a preview and a write. The commands and the TUI share them.

pub mod control;
pub mod moves;
pub mod restart;

use anyhow::{Result, anyhow, bail, ensure};
use kube::api::Patch;
use serde_json::{Value, json};
use solrcloud_core::names;
use solrcloud_core::request::{self, Ask, Request};
use solrcloud_core::snapshot::Snapshot;

use crate::cluster::{Cloud, explain, nearest, without_kind};
use crate::picture::Picture;

pub struct Proposal {
    pub preview: Vec<String>,
    /// Absent where the change is harmless enough to make without asking.
    pub question: Option<String>,
    pub write: Write,
    /// What to say afterwards.
    pub done: String,
}

pub enum Write {
    Nothing,
    Requests {
        add: Vec<Ask>,
        withdraw: Withdrawal,
    },
    Patch(Patch<Value>),
    /// Beside the Apache operator there is nobody to ask: the command moves the replicas itself.
    Foreground,
}

#[derive(Default)]
pub enum Withdrawal {
    #[default]
    None,
    Restarts,
    Evictions(Vec<String>),
}

impl Proposal {
    pub fn nothing(done: impl Into<String>) -> Self {
        Self { preview: Vec::new(), question: None, write: Write::Nothing, done: done.into() }
    }
}

impl Write {
    fn ask(ask: Ask) -> Self {
        Self::Requests { add: vec![ask], withdraw: Withdrawal::None }
    }

    pub async fn make(&self, cloud: &Cloud) -> Result<()> {
        match self {
            Self::Nothing | Self::Foreground => Ok(()),
            Self::Patch(patch) => cloud.patch(patch).await.map_err(|error| explain(&error)),
            Self::Requests { add, withdraw } => write_requests(cloud, add, withdraw).await,
        }
    }
}

async fn write_requests(cloud: &Cloud, add: &[Ask], withdraw: &Withdrawal) -> Result<()> {
    const TRIES: usize = 20;
    let stamp = jiff::Timestamp::now().as_nanosecond();
    let is_withdrawn = |request: &Request| match (withdraw, &request.ask) {
        (Withdrawal::Restarts, Ask::Restart { .. }) => true,
        (Withdrawal::Evictions(pods), Ask::Evict { pod, .. }) => pods.contains(pod),
        _ => false,
    };
    // The version in the patch keeps it from overwriting someone else's request, and also fails on any status write.
    for _ in 0..TRIES {
        let snapshot = cloud.kubernetes(false).await?;
        let mut requests = request::outstanding(&snapshot).map_err(|error| anyhow!(error))?;
        requests.retain(|request| !is_withdrawn(request));
        requests.extend(
            add.iter().zip(0..).map(|(ask, index)| Request { id: format!("{stamp:x}-{index}"), ask: ask.clone() }),
        );
        let list = if requests.is_empty() { None } else { Some(serde_json::to_string(&requests)?) };
        let metadata = json!({ "resourceVersion": snapshot.cloud.metadata.resource_version, "annotations": { names::REQUESTS: list } });
        match cloud.patch(&Patch::Merge(json!({ "metadata": metadata }))).await {
            Err(kube::Error::Api(status)) if status.code == 409 => {}
            result => return result.map_err(|error| explain(&error)),
        }
    }
    bail!("the SolrCloud changed under each of {TRIES} tries; try again")
}

pub fn needs_our_controller(snapshot: &Snapshot, what: &str) -> Result<()> {
    ensure!(
        !snapshot.is_run_by_apache(),
        "{what} needs the kubectl-solr controller, and the Apache operator runs this cloud; `kubectl solr install` shows how to switch"
    );
    Ok(())
}

/// The index of the pod that a user named, by its name or its ordinal.
pub fn find_pod(picture: &Picture, word: &str) -> Result<usize> {
    let (name, names) = (without_kind(word, &["pod", "pods", "po"])?, picture.snapshot.names());
    let pods = picture.snapshot.solr_pods();
    let index = names.ordinal(name).or(name.parse().ok()).filter(|index| pods.contains_key(index));
    index.ok_or_else(|| {
        anyhow!("{} has no pod {name}{}", names.cloud, nearest(name, pods.keys().map(|index| names.part(index))))
    })
}
