use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{SecretKey, VolumeSource};

/// A name, and exactly one of gcs, s3 and volume.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BackupRepository {
    #[schemars(length(max = 100), regex(pattern = "^[a-zA-Z0-9]([-_a-zA-Z0-9]*[a-zA-Z0-9])?$"))]
    pub name: String,
    pub gcs: Option<GcsRepository>,
    pub s3: Option<S3Repository>,
    pub volume: Option<VolumeRepository>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GcsRepository {
    pub bucket: String,
    pub gcs_credential_secret: Option<SecretKey>,
    pub base_location: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct S3Repository {
    pub region: String,
    pub bucket: String,
    pub base_location: Option<String>,
    pub endpoint: Option<String>,
    pub proxy_url: Option<String>,
    #[serde(default)]
    pub credentials: S3Credentials,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct S3Credentials {
    pub access_key_id_secret: Option<SecretKey>,
    pub secret_access_key_secret: Option<SecretKey>,
    pub session_token_secret: Option<SecretKey>,
    pub credentials_file_secret: Option<SecretKey>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VolumeRepository {
    /// A volume that every pod can write to.
    pub source: VolumeSource,
    /// The folder within the volume. Default: the cloud's name.
    pub directory: Option<String>,
}
