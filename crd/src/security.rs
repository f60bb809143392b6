use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One key of a Secret in the cloud's namespace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SecretKey {
    #[serde(default)]
    pub name: String,
    pub key: String,
    pub optional: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Security {
    pub authentication_type: Option<AuthenticationType>,
    /// A Secret with the keys username and password. Without one, users and a security.json are generated.
    pub basic_auth_secret: Option<String>,
    /// Whether the probes' paths need a password too.
    pub probes_require_auth: bool,
    /// A security.json to upload if ZooKeeper has none. It needs basicAuthSecret.
    pub bootstrap_security_json: Option<SecretKey>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum AuthenticationType {
    #[default]
    Basic,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Tls {
    pub pkcs12_secret: Option<SecretKey>,
    pub key_store_password_secret: Option<SecretKey>,
    pub trust_store_secret: Option<SecretKey>,
    pub trust_store_password_secret: Option<SecretKey>,
    pub client_auth: ClientAuth,
    pub verify_client_hostname: bool,
    pub check_peer_name: bool,
    /// Restart the pods, safely, when the certificate's Secret changes.
    #[serde(rename = "restartOnTLSSecretUpdate")]
    pub restart_on_tls_secret_update: bool,
    /// Stores that something else, such as a CSI driver, mounts in the pod.
    #[serde(rename = "mountedTLSDir")]
    pub mounted_tls_dir: Option<MountedTlsDir>,
    /// A Secret with ca.crt, and tls.crt and tls.key if Solr needs them, for the controller and the plugin.
    /// Default: the Secrets above.
    pub management_secret: Option<String>,
    /// Let the controller and the plugin accept any certificate from Solr.
    pub insecure_skip_verify: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ClientAuth {
    #[default]
    None,
    Want,
    Need,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MountedTlsDir {
    pub path: String,
    pub keystore_file: Option<String>,
    pub keystore_password_file: Option<String>,
    pub keystore_password: Option<String>,
    pub truststore_file: Option<String>,
    pub truststore_password_file: Option<String>,
    pub truststore_password: Option<String>,
}
