use k8s_openapi::api::core::v1::{
    Affinity, Container, EnvVar, Lifecycle, LocalObjectReference, PodSecurityContext, Probe, ResourceRequirements,
    SecurityContext, SessionAffinityConfig, Toleration, TopologySpreadConstraint, VolumeMount,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::TextMap;
use crate::schema::{terse, volume_source};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct CustomKubeOptions {
    pub pod_options: PodOptions,
    pub stateful_set_options: StatefulSetOptions,
    pub common_service_options: ServiceOptions,
    pub headless_service_options: ServiceOptions,
    pub node_service_options: ServiceOptions,
    pub config_map_options: ConfigMapOptions,
    pub ingress_options: IngressOptions,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PodOptions {
    pub labels: TextMap,
    pub annotations: TextMap,
    #[schemars(schema_with = "terse::<Option<ResourceRequirements>>")]
    pub resources: Option<ResourceRequirements>,
    #[schemars(schema_with = "terse::<Vec<EnvVar>>")]
    pub env_vars: Vec<EnvVar>,
    pub node_selector: TextMap,
    #[schemars(schema_with = "terse::<Vec<Toleration>>")]
    pub tolerations: Vec<Toleration>,
    #[schemars(schema_with = "terse::<Option<Affinity>>")]
    pub affinity: Option<Affinity>,
    #[schemars(schema_with = "terse::<Vec<TopologySpreadConstraint>>")]
    pub topology_spread_constraints: Vec<TopologySpreadConstraint>,
    pub priority_class_name: Option<String>,
    pub service_account_name: Option<String>,
    #[schemars(schema_with = "terse::<Vec<LocalObjectReference>>")]
    pub image_pull_secrets: Vec<LocalObjectReference>,
    pub volumes: Vec<AdditionalVolume>,
    #[schemars(schema_with = "terse::<Vec<Container>>")]
    pub sidecar_containers: Vec<Container>,
    #[schemars(schema_with = "terse::<Vec<Container>>")]
    pub init_containers: Vec<Container>,
    #[schemars(schema_with = "terse::<Option<PodSecurityContext>>")]
    pub pod_security_context: Option<PodSecurityContext>,
    #[schemars(schema_with = "terse::<Option<SecurityContext>>")]
    pub container_security_context: Option<SecurityContext>,
    #[schemars(schema_with = "terse::<Option<ResourceRequirements>>")]
    pub default_init_container_resources: Option<ResourceRequirements>,
    #[schemars(schema_with = "terse::<Option<SecurityContext>>")]
    pub default_init_container_security_context: Option<SecurityContext>,
    #[schemars(schema_with = "terse::<Option<Probe>>")]
    pub liveness_probe: Option<Probe>,
    #[schemars(schema_with = "terse::<Option<Probe>>")]
    pub readiness_probe: Option<Probe>,
    #[schemars(schema_with = "terse::<Option<Probe>>")]
    pub startup_probe: Option<Probe>,
    #[schemars(schema_with = "terse::<Option<Lifecycle>>")]
    pub lifecycle: Option<Lifecycle>,
    /// Default: 60.
    #[schemars(range(min = 10))]
    pub termination_grace_period_seconds: Option<i64>,
    pub share_process_namespace: Option<bool>,
    pub enable_service_links: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AdditionalVolume {
    pub name: String,
    pub source: VolumeSource,
    /// Where the Solr container mounts it, if at all.
    #[serde(default)]
    #[schemars(schema_with = "terse::<Option<VolumeMount>>")]
    pub default_container_mount: Option<VolumeMount>,
}

/// A pod's volume without its name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct VolumeSource(#[schemars(schema_with = "volume_source")] pub serde_json::Map<String, serde_json::Value>);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct StatefulSetOptions {
    pub labels: TextMap,
    pub annotations: TextMap,
    /// Default: Parallel. It cannot change later.
    pub pod_management_policy: Option<PodManagementPolicy>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum PodManagementPolicy {
    #[default]
    Parallel,
    OrderedReady,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ServiceOptions {
    pub labels: TextMap,
    pub annotations: TextMap,
    #[schemars(regex(pattern = "^(None|ClientIP)$"))]
    pub session_affinity: Option<String>,
    #[schemars(schema_with = "terse::<Option<SessionAffinityConfig>>")]
    pub session_affinity_config: Option<SessionAffinityConfig>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ConfigMapOptions {
    pub labels: TextMap,
    pub annotations: TextMap,
    /// A ConfigMap with your own solr.xml, log4j2.xml or both. A change to it restarts the pods.
    pub provided_config_map: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct IngressOptions {
    pub labels: TextMap,
    pub annotations: TextMap,
    pub ingress_class_name: Option<String>,
}
