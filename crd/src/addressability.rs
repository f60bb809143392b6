use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::given;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Addressability {
    /// The port that Solr listens on. Default: 8983.
    pub pod_port: Option<u16>,
    /// The port of the common Service. Default: 80, or 443 with TLS.
    pub common_service_port: Option<u16>,
    /// The cluster's DNS domain. When set, Solr advertises fully qualified names.
    pub kube_domain: Option<String>,
    /// Which name a node advertises: its own Service's, or its name under the headless Service.
    /// Default: Service for a new cloud; a running one keeps what it has.
    pub node_addressing: Option<NodeAddressing>,
    /// Addresses outside the cluster.
    pub external: Option<External>,
}

impl Addressability {
    pub fn port(&self) -> u16 {
        self.pod_port.filter(|port| *port > 0).unwrap_or(8983)
    }

    /// What follows the namespace in an internal name.
    pub fn domain_suffix(&self) -> String {
        given(&self.kube_domain).map(|domain| format!(".svc.{domain}")).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum NodeAddressing {
    #[default]
    Service,
    Headless,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct External {
    pub method: ExternalMethod,
    pub domain_name: String,
    #[serde(default)]
    pub additional_domain_names: Vec<String>,
    /// Have nodes advertise their external names.
    #[serde(default)]
    pub use_external_address: bool,
    #[serde(default)]
    pub hide_common: bool,
    #[serde(default)]
    pub hide_nodes: bool,
    /// The port of each node's Service behind an Ingress. Default: 80, or 443 with TLS.
    pub node_port_override: Option<u16>,
    #[serde(rename = "ingressTLSTermination")]
    pub ingress_tls_termination: Option<IngressTls>,
}

impl External {
    pub fn advertised(&self) -> bool {
        self.use_external_address && !self.hide_nodes && !self.terminates_tls()
    }

    pub fn terminates_tls(&self) -> bool {
        let termination = self.ingress_tls_termination.as_ref();
        termination.is_some_and(|tls| tls.use_default_tls_secret || given(&tls.tls_secret).is_some())
    }

    pub fn nodes_behind_ingress(&self) -> bool {
        self.method == ExternalMethod::Ingress && !self.hide_nodes
    }

    pub fn domains(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.domain_name).chain(&self.additional_domain_names)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ExternalMethod {
    #[default]
    Ingress,
    #[serde(rename = "ExternalDNS")]
    ExternalDns,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct IngressTls {
    #[serde(rename = "useDefaultTLSSecret")]
    pub use_default_tls_secret: bool,
    pub tls_secret: Option<String>,
}
