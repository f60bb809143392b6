use k8s_openapi::api::core::v1::{EmptyDirVolumeSource, HostPathVolumeSource, PersistentVolumeClaimSpec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::TextMap;
use crate::schema::terse;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct DataStorage {
    /// A claim for each pod. It wins over ephemeral.
    pub persistent: Option<PersistentStorage>,
    pub ephemeral: Option<EphemeralStorage>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PersistentStorage {
    /// Whether claims go when the cloud is deleted, or their pod is emptied and scaled away. Default: Retain.
    pub reclaim_policy: ReclaimPolicy,
    pub pvc_template: ClaimTemplate,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ReclaimPolicy {
    #[default]
    Retain,
    Delete,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ClaimTemplate {
    pub metadata: ClaimMetadata,
    #[schemars(schema_with = "terse::<PersistentVolumeClaimSpec>")]
    pub spec: PersistentVolumeClaimSpec,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ClaimMetadata {
    /// Default: data.
    pub name: Option<String>,
    pub labels: TextMap,
    pub annotations: TextMap,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct EphemeralStorage {
    #[schemars(schema_with = "terse::<Option<HostPathVolumeSource>>")]
    pub host_path: Option<HostPathVolumeSource>,
    #[schemars(schema_with = "terse::<Option<EmptyDirVolumeSource>>")]
    pub empty_dir: Option<EmptyDirVolumeSource>,
}
