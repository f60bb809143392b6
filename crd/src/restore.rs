//! Restores, as a SolrCloud's spec asks for them and as its status records them.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::operation::Operation;
use crate::schema::terse;

/// The backup that a new, empty cloud restores once, before clients reach it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RestoreFrom {
    /// The name of the SolrBackup that made it. That object need not exist.
    #[schemars(length(min = 1, max = 253), regex(pattern = "^[a-z0-9][-a-z0-9.]*$"))]
    pub backup: String,
    /// One of the cloud's backupRepositories. Default: the SolrBackup's, or the only one.
    pub repository_name: Option<String>,
    /// The folder in the repository. Default: the SolrBackup's, or the usual one.
    pub location: Option<String>,
    /// The cloud that made it, as NAMESPACE/NAME or as the id in `backup list`. Default: this namespace and name.
    pub cloud: Option<String>,
}

/// What has become of spec.restoreFrom.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct FirstRestore {
    /// Waiting, Restoring, Done or Skipped.
    pub phase: FirstRestorePhase,
    /// What it is doing, or has done.
    pub message: String,
    /// Whether it cannot go on without help.
    pub stalled: bool,
}

/// The steps of the first restore.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "a comment on a variant would change the CRD's schema")]
pub enum FirstRestorePhase {
    #[default]
    Waiting,
    Restoring,
    Done,
    Skipped,
}

/// A restore that the controller has accepted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Restore {
    /// The id of its request.
    pub id: String,
    /// What is restored, and where to.
    pub order: RestoreOrder,
    /// How far it has come: Waiting, Copying, Recovering, Done or Failed.
    pub phase: RestorePhase,
    /// What it waits for, or its result.
    pub message: String,
    /// Whether it has made no progress for some time. It then holds up no restart.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub stalled: bool,
    /// Whether someone has cancelled it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cancelled: bool,
    /// When it ended.
    #[schemars(schema_with = "terse::<Option<Time>>")]
    pub finished: Option<Time>,
    /// How many documents it has restored.
    pub documents: Option<u64>,
    /// The core that could not take its part of the point.
    pub damage: Option<Damage>,
    /// The controller's notes. They are present until it has cleaned up.
    pub work: Option<RestoreWork>,
}

/// Where a damaged point showed. That pod's log names the file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Damage {
    /// The pod's name.
    pub pod: String,
    /// The core's name.
    pub core: String,
}

/// What a restore must remember from one pass to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RestoreWork {
    /// What it is doing.
    pub step: RestoreStep,
    /// How often it has begun again.
    pub retries: u32,
    /// Whether Solr has taken the task of this step. Only then is the collection its own to remove.
    pub submitted: bool,
    /// A digest of the Solr processes at that time.
    pub processes: String,
    /// When Solr created the collection, in milliseconds.
    pub created: Option<i64>,
    /// Whether clients have written to the collection. It is then never removed.
    pub written: bool,
    /// How many documents each shard was found to have.
    pub documents: BTreeMap<String, u64>,
    /// The index folders that earlier restores have left in the collection to overwrite.
    pub earlier_indexes: Vec<String>,
    /// What could not be checked or restored.
    pub notes: Vec<String>,
    /// Why it has failed.
    pub error: Option<String>,
    /// Whether it begins again once it has cleaned up.
    pub will_retry: bool,
    /// Its progress.
    pub operation: Option<Operation>,
}

/// The steps of a restore.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "a comment on a variant would change the CRD's schema")]
pub enum RestoreStep {
    #[default]
    Copy,
    Check,
    Overwrite,
    CheckOverwritten,
    Configure,
    Replicate,
    Publish,
    CleanUp,
}

/// What to restore, and where to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct RestoreOrder {
    /// The name of the repository.
    pub repository: String,
    /// The folder, as Solr takes it.
    pub location: String,
    /// The name of the series.
    pub series: String,
    /// The point in that series.
    pub point: u32,
    /// The collection to restore into.
    pub collection: String,
    /// Whether an existing collection may be overwritten.
    pub overwrite: bool,
    /// The config set of a new collection. The backup's own is stored under this name if the name is free.
    pub config_set: Option<String>,
    /// Whether that name was free. A failed restore then removes the config set again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub config_set_is_new: bool,
    /// An alias to point at the collection once every replica has the point's documents.
    pub alias: Option<String>,
    /// Whether the point only goes into a scratch collection, to prove it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub verify_only: bool,
    /// Whether the cluster properties and the placement plugin are restored too, where the cloud has none.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub cluster_properties: bool,
}

/// The phases of a restore: Waiting, Copying, Recovering, and then Done or Failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "a comment on a variant would change the CRD's schema")]
pub enum RestorePhase {
    #[default]
    Waiting,
    Copying,
    Recovering,
    Done,
    Failed,
}

impl RestorePhase {
    /// Whether it has begun and not ended.
    pub fn is_running(self) -> bool {
        matches!(self, Self::Copying | Self::Recovering)
    }

    /// Whether it has ended.
    pub fn is_over(self) -> bool {
        matches!(self, Self::Done | Self::Failed)
    }
}
