use k8s_openapi::api::core::v1::{
    Affinity, Container, EmptyDirVolumeSource, EnvVar, LocalObjectReference, PersistentVolumeClaimSpec,
    PodSecurityContext, ResourceRequirements, Toleration, TopologySpreadConstraint, Volume, VolumeMount,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::schema::{anything, list_of_objects, terse};
use crate::{Image, ReclaimPolicy, TextMap};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ZookeeperRef {
    /// An ensemble that you run. It wins over provided.
    pub connection_info: Option<ConnectionInfo>,
    /// An ensemble that the controller runs.
    pub provided: Option<ProvidedZookeeper>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ConnectionInfo {
    /// host:port pairs, joined by commas.
    pub internal_connection_string: Option<String>,
    /// Used where internalConnectionString is empty.
    pub external_connection_string: Option<String>,
    /// Default: /.
    pub chroot: Option<String>,
    pub acl: Option<ZookeeperAcl>,
    pub read_only_acl: Option<ZookeeperAcl>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ZookeeperAcl {
    pub secret: String,
    pub username_key: String,
    pub password_key: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ProvidedZookeeper {
    /// 1, 3 or 5, fixed once the ensemble exists. Default: 3.
    #[schemars(range(min = 1))]
    pub replicas: Option<u16>,
    /// The disruption budget. It never exceeds what the quorum can spare. Default: 1.
    pub max_unavailable_replicas: Option<u16>,
    /// Default: /.
    pub chroot: Option<String>,
    /// Default: library/zookeeper:3.8.
    pub image: Image,
    /// Default: a claim of 5Gi for each member.
    pub persistence: Option<ZookeeperPersistence>,
    pub ephemeral: Option<ZookeeperEphemeral>,
    pub labels: TextMap,
    pub acl: Option<ZookeeperAcl>,
    pub read_only_acl: Option<ZookeeperAcl>,
    pub probes: ZookeeperProbes,
    #[schemars(schema_with = "list_of_objects")]
    pub volumes: Vec<Volume>,
    #[schemars(schema_with = "terse::<Vec<VolumeMount>>")]
    pub volume_mounts: Vec<VolumeMount>,
    #[schemars(schema_with = "list_of_objects")]
    pub containers: Vec<Container>,
    #[schemars(schema_with = "list_of_objects")]
    pub init_containers: Vec<Container>,
    /// Only a ZookeeperCluster has an admin server.
    pub admin_server_service: Option<AdminServerService>,
    pub client_service: ZookeeperService,
    pub headless_service: ZookeeperService,
    pub zookeeper_pod_policy: ZookeeperPodPolicy,
    pub config: ZookeeperConfig,
    /// No longer supported.
    #[schemars(schema_with = "anything")]
    pub zetcd: Option<serde_json::Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ZookeeperPersistence {
    pub reclaim_policy: ReclaimPolicy,
    #[schemars(schema_with = "terse::<PersistentVolumeClaimSpec>")]
    pub spec: PersistentVolumeClaimSpec,
    pub annotations: TextMap,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ZookeeperEphemeral {
    #[schemars(schema_with = "terse::<EmptyDirVolumeSource>")]
    pub emptydirvolumesource: EmptyDirVolumeSource,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ZookeeperProbes {
    pub readiness_probe: Option<ProbeTiming>,
    pub liveness_probe: Option<ProbeTiming>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ProbeTiming {
    pub initial_delay_seconds: Option<u32>,
    pub period_seconds: Option<u32>,
    pub failure_threshold: Option<u32>,
    pub success_threshold: Option<u32>,
    pub timeout_seconds: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct AdminServerService {
    pub annotations: TextMap,
    pub external: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ZookeeperService {
    pub annotations: TextMap,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ZookeeperPodPolicy {
    pub labels: TextMap,
    pub annotations: TextMap,
    #[schemars(schema_with = "anything")]
    pub affinity: Option<Affinity>,
    pub node_selector: TextMap,
    #[schemars(schema_with = "terse::<Vec<Toleration>>")]
    pub tolerations: Vec<Toleration>,
    #[schemars(schema_with = "list_of_objects")]
    pub topology_spread_constraints: Vec<TopologySpreadConstraint>,
    #[schemars(schema_with = "list_of_objects")]
    pub env: Vec<EnvVar>,
    #[schemars(schema_with = "terse::<Option<ResourceRequirements>>")]
    pub resources: Option<ResourceRequirements>,
    #[schemars(schema_with = "anything")]
    pub security_context: Option<PodSecurityContext>,
    pub service_account_name: Option<String>,
    /// Default: 30.
    pub termination_grace_period_seconds: Option<i64>,
    #[schemars(schema_with = "terse::<Vec<LocalObjectReference>>")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
}

/// Settings of zoo.cfg. Zero means the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ZookeeperConfig {
    pub init_limit: Option<i64>,
    pub tick_time: Option<i64>,
    pub sync_limit: Option<i64>,
    pub global_outstanding_limit: Option<i64>,
    pub pre_alloc_size: Option<i64>,
    pub snap_count: Option<i64>,
    pub commit_log_count: Option<i64>,
    pub snap_size_limit_in_kb: Option<i64>,
    pub max_cnxns: Option<i64>,
    pub max_client_cnxns: Option<i64>,
    pub min_session_timeout: Option<i64>,
    pub max_session_timeout: Option<i64>,
    pub auto_purge_snap_retain_count: Option<i64>,
    pub auto_purge_purge_interval: Option<i64>,
    #[serde(rename = "quorumListenOnAllIPs")]
    pub quorum_listen_on_all_ips: Option<bool>,
    pub additional_config: TextMap,
}
