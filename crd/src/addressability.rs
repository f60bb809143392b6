use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::given;

/// Solr's ports and host names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Addressability {
    /// The port that Solr listens on. Default: 8983.
    pub pod_port: Option<u16>,
    /// The port of the common Service. Default: 80, or 443 with TLS.
    pub common_service_port: Option<u16>,
    /// The cluster's DNS domain. When set, Solr advertises fully qualified names.
    pub kube_domain: Option<String>,
    /// The kind of name that a node advertises: Service (its own Service) or Headless (its name under the headless
    /// Service). Default: Service for a new cloud. A running cloud keeps its names.
    pub node_addressing: Option<NodeAddressing>,
    /// Addresses outside the cluster.
    pub external: Option<External>,
}

impl Addressability {
    /// The port that Solr listens on, with the default applied.
    pub fn port(&self) -> u16 {
        self.pod_port.filter(|port| *port > 0).unwrap_or(8983)
    }

    /// The part of an internal host name that follows the namespace.
    pub fn domain_suffix(&self) -> String {
        given(&self.kube_domain).map(|domain| format!(".svc.{domain}")).unwrap_or_default()
    }
}

/// The name that a node advertises: its own Service (Service), or its name under the headless Service (Headless).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "a comment on a variant would change the CRD's schema")]
pub enum NodeAddressing {
    #[default]
    Service,
    Headless,
}

/// Addresses outside the cluster.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct External {
    /// How Solr is exposed: Ingress or ExternalDNS.
    pub method: ExternalMethod,
    /// The domain of the external host names.
    pub domain_name: String,
    /// More domains under which Solr is exposed.
    #[serde(default)]
    pub additional_domain_names: Vec<String>,
    /// Whether nodes advertise their external names. Default: false.
    #[serde(default)]
    pub use_external_address: bool,
    /// Do not expose the common Service. Default: false.
    #[serde(default)]
    pub hide_common: bool,
    /// Do not expose the individual nodes. Default: false.
    #[serde(default)]
    pub hide_nodes: bool,
    /// The port of each node's Service behind an Ingress. Default: 80, or 443 with TLS.
    pub node_port_override: Option<u16>,
    /// Terminate TLS at the Ingress.
    #[serde(rename = "ingressTLSTermination")]
    pub ingress_tls_termination: Option<IngressTls>,
}

impl External {
    /// Whether nodes really advertise their external names.
    pub fn advertised(&self) -> bool {
        self.use_external_address && !self.hide_nodes && !self.terminates_tls()
    }

    /// Whether the Ingress terminates TLS.
    pub fn terminates_tls(&self) -> bool {
        let termination = self.ingress_tls_termination.as_ref();
        termination.is_some_and(|tls| tls.use_default_tls_secret || given(&tls.tls_secret).is_some())
    }

    /// Whether an Ingress exposes the individual nodes.
    pub fn nodes_behind_ingress(&self) -> bool {
        self.method == ExternalMethod::Ingress && !self.hide_nodes
    }

    /// The main domain, and then the additional ones.
    pub fn domains(&self) -> impl Iterator<Item = &String> {
        std::iter::once(&self.domain_name).chain(&self.additional_domain_names)
    }
}

/// How Solr is exposed: through an Ingress (Ingress), or through DNS records (ExternalDNS).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[expect(missing_docs, reason = "a comment on a variant would change the CRD's schema")]
pub enum ExternalMethod {
    #[default]
    Ingress,
    #[serde(rename = "ExternalDNS")]
    ExternalDns,
}

/// The certificate with which the Ingress terminates TLS.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct IngressTls {
    /// Use the Ingress controller's default certificate. Default: false.
    #[serde(rename = "useDefaultTLSSecret")]
    pub use_default_tls_secret: bool,
    /// The name of the Secret with the certificate.
    pub tls_secret: Option<String>,
}
