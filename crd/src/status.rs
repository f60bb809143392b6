use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ConnectionInfo;
use crate::schema::terse;

/// What the controller last saw, and the little that it must remember.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SolrCloudStatus {
    /// The generation that this status describes, or -1 before the controller has seen the object.
    pub observed_generation: Option<i64>,
    #[schemars(schema_with = "terse::<Vec<Condition>>")]
    pub conditions: Vec<Condition>,
    pub solr_nodes: Vec<SolrNodeStatus>,
    pub replicas: i32,
    pub ready_replicas: i32,
    /// Pods on the current revision.
    pub up_to_date_nodes: i32,
    /// Pods that are both ready and current.
    pub updated_replicas: i32,
    pub unavailable_replicas: i32,
    pub pod_selector: String,
    /// The oldest image tag in use.
    pub version: String,
    /// The wanted image tag, while some pod runs another.
    pub target_version: Option<String>,
    pub internal_common_address: String,
    pub external_common_address: Option<String>,
    pub zookeeper_connection_info: ConnectionInfo,
    pub backup_restore_ready: bool,
    pub backup_repositories_available: BTreeMap<String, bool>,
    /// Fields of the spec that have no effect, each with the reason.
    pub ignored_fields: Vec<String>,
    /// The work under way.
    pub operation: Option<Operation>,
    /// The running rollout.
    pub rollout: Option<Rollout>,
    /// How long a pod takes from leaving the Service to having recovered.
    pub seconds_per_pod: Option<u32>,
    pub restart_schedule: Option<ScheduleStatus>,
    /// Restarts that were asked for and have not happened yet.
    pub pending_restarts: Vec<PendingRestart>,
    /// The requests in the object's annotation that have been taken up.
    pub handled_requests: Vec<String>,
    /// Whether replicas are still to be evened out.
    pub rebalancing: bool,
    /// Whether shard leaders are still to be evened out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub balancing_leaders: bool,
    /// Solr nodes whose dead replicas are being rebuilt.
    pub repairing: Vec<String>,
    /// Some of the cloud's collections, by which another ZooKeeper is recognised as this cloud's.
    pub known_collections: Vec<String>,
}

impl SolrCloudStatus {
    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.type_ == kind)
    }

    /// The condition, if it is true.
    pub fn holding(&self, kind: &str) -> Option<&Condition> {
        self.condition(kind).filter(|condition| condition.status == "True")
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct SolrNodeStatus {
    pub name: String,
    /// The Kubernetes node.
    pub node_name: String,
    pub internal_address: String,
    pub external_address: Option<String>,
    pub ready: bool,
    pub version: String,
    pub spec_up_to_date: bool,
    pub scheduled_for_deletion: bool,
    /// How the pod becomes current: Skipped, Silent, InPlace, Graceful or Enforced.
    pub rotation: Option<String>,
    /// What differs, or who asked for a restart.
    pub reason: Option<String>,
    /// Whether a restart is wanted and has not begun.
    pub pending_restart: bool,
    /// Where the pod is in its restart.
    pub phase: Option<String>,
    /// The rule that holds the pod back.
    pub blocked_by: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Operation {
    /// Starting, Rollout, ScaleDown, Evict, Repair or Rebalance.
    pub kind: String,
    /// A digest of the work that is left. The progress deadline runs while it stays the same.
    pub progress: String,
    #[schemars(schema_with = "terse::<Option<Time>>")]
    pub last_progress: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Rollout {
    #[schemars(schema_with = "terse::<Option<Time>>")]
    pub started: Option<Time>,
    /// The pods that have begun to restart, in order.
    pub restarts: Vec<PodRestart>,
    /// The waves to come. The next plan keeps to them unless it finds a shorter way.
    pub waves: Vec<Vec<String>>,
    /// A rule that is waived until this rollout ends.
    pub waived: Option<String>,
    /// Whether the user agreed to lose data that cannot be kept.
    pub lose_data: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PodRestart {
    pub pod: String,
    /// The pod that was replaced.
    pub uid: String,
    pub wave: u32,
    #[schemars(schema_with = "terse::<Option<Time>>")]
    pub started: Option<Time>,
    #[schemars(schema_with = "terse::<Option<Time>>")]
    pub recovered: Option<Time>,
    /// Shards that were offline already, with a dead copy on this pod.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offline_before: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct ScheduleStatus {
    pub schedule: String,
    #[schemars(schema_with = "terse::<Option<Time>>")]
    pub next: Option<Time>,
    #[schemars(schema_with = "terse::<Option<Time>>")]
    pub last: Option<Time>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct PendingRestart {
    pub pod: String,
    /// The restart is done once the pod has another UID.
    pub uid: String,
    pub reason: String,
}
