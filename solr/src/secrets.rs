//! Reads what a spec refers to, and Solr, into a snapshot. Secrets are read by name in the cloud's namespace.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use k8s_openapi::api::core::v1::{ConfigMap, Pod, Secret};
use kube::{Api, Client};
use p12_keystore::{KeyStore, KeyStoreEntry, Pkcs12ImportPolicy};
use solrcloud_core::cloud::endpoints::{answering_endpoint, endpoints};
use solrcloud_core::cloud::names::{Names, is_object_name};
use solrcloud_core::cloud::pod;
use solrcloud_core::cloud::snapshot::{ProvidedConfig, Snapshot, basic_auth_secret};
use solrcloud_core::config_set::config_xml;
use solrcloud_core::security::users::{self, keys};
use solrcloud_core::support::json::digest;
use solrcloud_core::zookeeper::access::LOGIN_SETTINGS;
use solrcloud_crd::{ClientAuth, SecretKey, Tls, ZookeeperAcl, given};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};

use super::admin::Admin;
use super::solr::{Access, Credentials, SolrClient};
use super::tls::{self, Trust};

type Files = BTreeMap<String, Vec<u8>>;

type Chain = Vec<CertificateDer<'static>>;

/// Why a Secret or ConfigMap cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum ObserveError {
    /// The spec refers to something that is missing or unusable.
    #[error("{0}")]
    Reference(String),
    /// The API server did not answer, or refused.
    #[error(transparent)]
    Api(#[from] kube::Error),
}

impl ObserveError {
    /// Whether the user may not read the object.
    pub fn is_forbidden(&self) -> bool {
        matches!(self, Self::Api(kube::Error::Api(status)) if status.code == 403)
    }
}

/// Random bytes, for a password or a salt.
pub fn random() -> Result<[u8; 24], ObserveError> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)
        .map_err(|error| ObserveError::Reference(format!("no randomness for a password: {error}")))?;
    Ok(bytes)
}

/// A password that needs no quoting in a URL or a shell.
pub fn new_password() -> Result<String, ObserveError> {
    Ok(URL_SAFE_NO_PAD.encode(random()?))
}

/// Fetches each Secret once.
pub struct Secrets {
    api: Api<Secret>,
    read: BTreeMap<String, Files>,
}

impl Secrets {
    /// Reads from the cloud's namespace only.
    pub fn new(client: &Client, snapshot: &Snapshot) -> Self {
        Self { api: Api::namespaced(client.clone(), &snapshot.names().namespace), read: BTreeMap::new() }
    }

    /// The Secret's keys and values.
    pub async fn files(&mut self, name: &str) -> Result<&Files, ObserveError> {
        if !self.read.contains_key(name) {
            let secret = if is_object_name(name) { self.api.get_opt(name).await? } else { None };
            let secret =
                secret.ok_or_else(|| ObserveError::Reference(format!("the Secret {name:?} does not exist")))?;
            self.read
                .insert(name.into(), secret.data.into_iter().flatten().map(|(key, bytes)| (key, bytes.0)).collect());
        }
        Ok(&self.read[name])
    }

    /// One value of a Secret, as text.
    pub async fn text(&mut self, name: &str, key: &str) -> Result<String, ObserveError> {
        let bytes = self.files(name).await?.get(key);
        let bytes = bytes.ok_or_else(|| ObserveError::Reference(format!("the Secret {name} has no key {key:?}")))?;
        // `echo` and editors end a file with a line break that is no part of the password.
        Ok(String::from_utf8_lossy(bytes).trim_end_matches(['\r', '\n']).into())
    }

    /// How to call this cloud's Solr.
    pub async fn access(&mut self, snapshot: &Snapshot, skip_verify: bool) -> Result<Access, ObserveError> {
        let mut access = Access::default();
        if let Some(name) = basic_auth_secret(snapshot) {
            access.credentials = Some(self.credentials(&name).await?);
        }
        if let Some(tls) = &snapshot.spec().solr_tls {
            let found = self.certificates(tls, snapshot.spec().solr_client_tls.as_ref()).await?;
            access.trust = Some(found.trust(tls, skip_verify)?);
        }
        Ok(access)
    }

    /// The same as the user in this Secret. Someone who may not read the cloud's certificates uses those in it.
    pub async fn access_as(
        &mut self,
        secret: &str,
        snapshot: &Snapshot,
        skip_verify: bool,
    ) -> Result<Access, ObserveError> {
        let credentials = Some(self.credentials(secret).await?);
        let Some(tls) = &snapshot.spec().solr_tls else { return Ok(Access { credentials, trust: None }) };
        let found = match self.certificates(tls, snapshot.spec().solr_client_tls.as_ref()).await {
            Err(error) if error.is_forbidden() => {
                let mut own = Certificates::default();
                own.add_pem(self.files(secret).await?);
                own
            }
            found => found?,
        };
        Ok(Access { credentials, trust: Some(found.trust(tls, skip_verify)?) })
    }

    /// The login and the password in a Secret.
    pub async fn credentials(&mut self, secret: &str) -> Result<Credentials, ObserveError> {
        let username = self.text(secret, keys::USERNAME).await?;
        Ok(Credentials { username, password: self.text(secret, keys::PASSWORD).await? })
    }

    /// A user's login from its own Secret or, until it has one, from the bootstrap Secret.
    pub async fn user(&mut self, names: &Names, user: &str) -> Result<Credentials, ObserveError> {
        let missing = match self.credentials(&users::secret_of(names, user)).await {
            Err(missing @ ObserveError::Reference(_)) => missing,
            found => return found,
        };
        for username in [user.into(), users::other_login(user)] {
            match self.text(&names.part("security-bootstrap"), &username).await {
                Err(ObserveError::Reference(_)) => {}
                found => return found.map(|password| Credentials { username, password }),
            }
        }
        Err(missing)
    }

    /// The generated admin, while its Secret exists. Older security.json files let only that user hand over a leader.
    pub async fn admin(&mut self, snapshot: &Snapshot, solr: &SolrClient) -> Option<SolrClient> {
        users::are_generated(snapshot.spec()).then_some(())?;
        let credentials = Some(self.user(&snapshot.names(), users::ADMIN).await.ok()?);
        Some(SolrClient { transport: solr.transport.clone(), access: Access { credentials, ..solr.access.clone() } })
    }

    /// Calls the pod that has answered, as the generated admin if there is one, and else as `solr`.
    pub async fn most_privileged(&mut self, snapshot: &Snapshot, solr: &SolrClient) -> Option<Admin> {
        let (via, pods) = (answering_endpoint(snapshot)?, endpoints(snapshot));
        Some(Admin { solr: self.admin(snapshot, solr).await.unwrap_or_else(|| solr.clone()), via, pods })
    }

    /// The certificates that verify the cloud's pods, as PEM, with no key. None without TLS.
    pub async fn authority(&mut self, snapshot: &Snapshot) -> Option<String> {
        let spec = snapshot.spec();
        let found = self.certificates(spec.solr_tls.as_ref()?, spec.solr_client_tls.as_ref()).await.ok()?;
        let pem = |der: &CertificateDer| {
            let lines: Vec<String> = der.chunks(48).map(|line| STANDARD.encode(line)).collect();
            format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
        };
        Some(found.trusted.iter().map(pem).collect())
    }

    /// One of ZooKeeper's logins.
    pub async fn zookeeper_login(&mut self, acl: &ZookeeperAcl) -> Result<Credentials, ObserveError> {
        let username = self.text(&acl.secret, &acl.username_key).await?;
        Ok(Credentials { username, password: self.text(&acl.secret, &acl.password_key).await? })
    }

    /// The ACL's user that this pod gives to its ZooKeeper.
    pub async fn zookeeper_user(&mut self, pod: &Pod) -> Result<Option<Credentials>, ObserveError> {
        let source = |name: &str| pod::secret_behind(pod.spec.as_ref()?, name);
        let Some((user, password)) = source("ZK_ALL_ACL_USERNAME").zip(source("ZK_ALL_ACL_PASSWORD")) else {
            return Ok(None);
        };
        let username = self.text(&user.name, &user.key).await?;
        Ok(Some(Credentials { username, password: self.text(&password.name, &password.key).await? }))
    }

    async fn certificates(&mut self, server: &Tls, client: Option<&Tls>) -> Result<Certificates, ObserveError> {
        let mut found = Certificates::default();
        if let Some(name) = given(&server.management_secret) {
            found.add_pem(self.files(name).await?);
        } else {
            for tls in client.into_iter().chain([server]) {
                let trust_password =
                    tls.trust_store_password_secret.as_ref().or(tls.key_store_password_secret.as_ref());
                self.add_store(&mut found, tls.pkcs12_secret.as_ref(), tls.key_store_password_secret.as_ref()).await?;
                self.add_store(&mut found, tls.trust_store_secret.as_ref(), trust_password).await?;
            }
        }
        Ok(found)
    }

    async fn add_store(
        &mut self,
        found: &mut Certificates,
        store: Option<&SecretKey>,
        password: Option<&SecretKey>,
    ) -> Result<(), ObserveError> {
        let Some(store) = store else { return Ok(()) };
        let password = match password {
            Some(password) => self.text(&password.name, &password.key).await?,
            None => String::new(),
        };
        let files = self.files(&store.name).await?;
        if !found.add_pem(files) {
            let unusable =
                |why: String| ObserveError::Reference(format!("{} in the Secret {} {why}", store.key, store.name));
            let bytes = files.get(&store.key).ok_or_else(|| unusable("does not exist".into()))?;
            let opened = KeyStore::from_pkcs12(bytes, &password, Pkcs12ImportPolicy::Relaxed);
            found
                .add_pkcs12(&opened.map_err(|error| unusable(format!("cannot be opened with its password: {error}")))?);
        }
        Ok(())
    }

    /// Notes what the pod template depends on: the provided ConfigMap, and the certificates' Secrets.
    pub async fn references(&mut self, client: &Client, snapshot: &mut Snapshot) -> Result<(), ObserveError> {
        let spec = &snapshot.cloud.spec;
        if let Some(name) = given(&spec.custom_solr_kube_options.config_map_options.provided_config_map) {
            let api: Api<ConfigMap> = Api::namespaced(client.clone(), &snapshot.names().namespace);
            let map = if is_object_name(name) { api.get_opt(name).await? } else { None };
            snapshot.inputs.provided_config = Some(provided_config(name, map).map_err(ObserveError::Reference)?);
        }
        let mut watched = Vec::new();
        for tls in spec.solr_tls.iter().chain(&spec.solr_client_tls) {
            for store in tls.pkcs12_secret.iter().chain(&tls.trust_store_secret) {
                let files = self.files(&store.name).await?;
                let is_missing_for = |side: &Option<Tls>| {
                    side.iter().any(|tls| tls.pkcs12_secret.as_ref() == Some(store)) && !files.contains_key(&store.key)
                };
                snapshot.inputs.keystore_missing |= is_missing_for(&spec.solr_tls);
                snapshot.inputs.client_keystore_missing |= is_missing_for(&spec.solr_client_tls);
                if tls.restart_on_tls_secret_update != Some(false) {
                    watched.extend(files.get("tls.crt").or(files.get(&store.key)).into_iter().flatten());
                }
            }
        }
        snapshot.inputs.tls_digest = (!watched.is_empty()).then(|| digest(watched));
        if snapshot.stateful_set().is_none() {
            snapshot.inputs.certificate_fits_service_names = self.fits_service_names(snapshot).await == Some(true);
        }
        Ok(())
    }

    async fn fits_service_names(&mut self, snapshot: &Snapshot) -> Option<bool> {
        let (tls, names, mut found) = (snapshot.spec().solr_tls.as_ref()?, snapshot.names(), Certificates::default());
        self.add_store(&mut found, tls.pkcs12_secret.as_ref(), tls.key_store_password_secret.as_ref()).await.ok()?;
        let (chain, _) = found.identity?;
        let domain = format!("{}{}", names.namespace, snapshot.spec().solr_addressability.domain_suffix());
        let covers = |host: String| chain.first().is_some_and(|certificate| tls::is_for(certificate, &host));
        let pod = names.part(0);
        Some(covers(format!("{pod}.{domain}")) || !covers(format!("{pod}.{}.{domain}", names.part("headless"))))
    }
}

fn provided_config(name: &str, map: Option<ConfigMap>) -> Result<ProvidedConfig, String> {
    let data = map.ok_or_else(|| format!("the providedConfigMap {name:?} does not exist"))?.data.unwrap_or_default();
    let (solr_xml, log4j) = (data.get("solr.xml"), data.get("log4j2.xml"));
    if solr_xml.is_none() && log4j.is_none() {
        return Err(format!("the providedConfigMap {name} has neither solr.xml nor log4j2.xml"));
    }
    if solr_xml.is_some_and(|xml| !xml.contains("${solr.port.advertise") && !xml.contains("${hostPort")) {
        return Err(format!(
            "solr.xml in {name} must set hostPort to ${{solr.port.advertise:80}}, or nodes cannot find each other"
        ));
    }
    let digest = digest(format!("{}\0{}", solr_xml.map_or("", |xml| xml), log4j.map_or("", |xml| xml)));
    let settings = solr_xml.and_then(|xml| config_xml::solrcloud_settings(xml)).unwrap_or_default();
    let is_fixed = |name: &&str| settings.get(*name).is_some_and(|value| !value.contains(&format!("${{{name}")));
    let lacking = LOGIN_SETTINGS.into_iter().filter(|name| solr_xml.is_some() && !settings.contains_key(*name));
    Ok(ProvidedConfig {
        has_solr_xml: solr_xml.is_some(),
        has_log4j: log4j.is_some(),
        digest,
        lacking_settings: lacking.map(Into::into).collect(),
        repositories: solr_xml.and_then(|xml| config_xml::repositories(xml)),
        has_own_zookeeper_login: LOGIN_SETTINGS.iter().any(is_fixed),
    })
}

#[derive(Default)]
struct Certificates {
    trusted: Chain,
    /// The first that is found.
    identity: Option<(Chain, PrivateKeyDer<'static>)>,
}

impl Certificates {
    fn trust(self, server: &Tls, skip_verify: bool) -> Result<Trust, ObserveError> {
        let verifies = !skip_verify && !server.insecure_skip_verify;
        if verifies && self.trusted.is_empty() {
            let message = "no CA to verify Solr with: name a Secret with a ca.crt in solrTLS.managementSecret, or set solrTLS.insecureSkipVerify";
            return Err(ObserveError::Reference(message.into()));
        }
        let identity = self.identity.filter(|_| server.client_auth != ClientAuth::None);
        Trust::new(verifies.then_some(self.trusted), server.check_peer_name, identity)
            .map_err(|error| ObserveError::Reference(format!("the client certificate cannot be used: {error}")))
    }

    /// Returns whether the Secret had a certificate and key as PEM.
    fn add_pem(&mut self, files: &Files) -> bool {
        let chain = |key: &str| -> Chain {
            files.get(key).iter().flat_map(|pem| CertificateDer::pem_slice_iter(pem).flatten()).collect()
        };
        self.trusted.extend(chain("ca.crt").into_iter().chain(chain("tls.crt")));
        let identity = files
            .get("tls.key")
            .and_then(|pem| PrivateKeyDer::from_pem_slice(pem).ok())
            .map(|key| (chain("tls.crt"), key));
        let is_complete = identity.is_some();
        self.identity = self.identity.take().or(identity);
        is_complete
    }

    fn add_pkcs12(&mut self, store: &KeyStore) {
        let der = |certificate: &p12_keystore::Certificate| CertificateDer::from(certificate.as_der().to_vec());
        for (_, entry) in store.entries() {
            match entry {
                KeyStoreEntry::Certificate(certificate) => self.trusted.push(der(certificate)),
                KeyStoreEntry::PrivateKeyChain(pair) => {
                    let chain: Chain = pair.certs().iter().map(der).collect();
                    self.trusted.extend(chain.clone());
                    self.identity.get_or_insert((chain, PrivateKeyDer::Pkcs8(pair.key().as_der().to_vec().into())));
                }
                KeyStoreEntry::Secret(_) => {}
            }
        }
    }
}
