//! kubectl's connection flags, which kubectl itself does not parse for a plugin.

use std::path::PathBuf;

use anyhow::{Context as _, Result, bail};
use kube::Config;
use kube::config::{
    AuthInfo, Cluster, Context, KubeConfigOptions, Kubeconfig, NamedAuthInfo, NamedCluster, NamedContext,
};

use crate::flags::Timeout;

const FROM_FLAGS: &str = "kubectl-solr-flags";

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Connection")]
pub struct Connection {
    /// The namespace [default: the context's]
    #[arg(short, long, global = true)]
    pub namespace: Option<String>,
    /// The kubeconfig context
    #[arg(long, global = true)]
    pub context: Option<String>,
    /// The kubeconfig file. kubectl's other connection flags work too; --help lists them
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig cluster
    #[arg(long, global = true, hide_short_help = true)]
    cluster: Option<String>,
    /// The kubeconfig user
    #[arg(long, global = true, hide_short_help = true)]
    user: Option<String>,
    /// The API server's address
    #[arg(short, long, global = true, hide_short_help = true, value_name = "URL")]
    server: Option<String>,
    /// The name that the API server's certificate must have
    #[arg(long, global = true, hide_short_help = true, value_name = "NAME")]
    tls_server_name: Option<String>,
    /// The API server's CA
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    certificate_authority: Option<String>,
    /// Accept any certificate from the API server
    #[arg(long, global = true, hide_short_help = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    insecure_skip_tls_verify: Option<bool>,
    /// Accept any certificate from Solr
    #[arg(long, global = true, hide_short_help = true)]
    pub solr_insecure_skip_tls_verify: bool,
    /// Call Solr as the user in this Secret, which has the keys username and password
    #[arg(long, global = true, hide_short_help = true, value_name = "SECRET")]
    pub solr_secret: Option<String>,
    /// A client certificate for the API server
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    client_certificate: Option<String>,
    /// Its key
    #[arg(long, global = true, hide_short_help = true, value_name = "FILE")]
    client_key: Option<String>,
    /// A bearer token for the API server
    #[arg(long, global = true, hide_short_help = true)]
    token: Option<String>,
    /// A user name for the API server's basic auth
    #[arg(long, global = true, hide_short_help = true)]
    username: Option<String>,
    /// Its password
    #[arg(long, global = true, hide_short_help = true)]
    password: Option<String>,
    /// A user to impersonate
    #[arg(long = "as", global = true, hide_short_help = true, value_name = "USER")]
    as_user: Option<String>,
    /// A UID to impersonate
    #[arg(long, global = true, hide_short_help = true, value_name = "UID")]
    as_uid: Option<String>,
    /// A group to impersonate; may be repeated
    #[arg(long, global = true, hide_short_help = true, value_name = "GROUP")]
    as_group: Vec<String>,
    /// An extra field to impersonate; may be repeated
    #[arg(long, global = true, hide_short_help = true, value_name = "KEY=VALUE")]
    as_user_extra: Vec<String>,
    /// How long one call to the API server may take; 0 for no limit [default: 30s]
    #[arg(long, global = true, hide_short_help = true, value_name = "TIME")]
    pub request_timeout: Option<Timeout>,
    /// Accepted as kubectl does; the plugin never asks for compression
    #[arg(long, global = true, hide_short_help = true, num_args = 0..=1, require_equals = true, default_missing_value = "true", value_name = "BOOL")]
    disable_compression: Option<bool>,
    /// Accepted as kubectl does; the plugin caches nothing
    #[arg(long, global = true, hide_short_help = true, value_name = "DIR")]
    cache_dir: Option<PathBuf>,
}

impl Connection {
    /// With nothing that names a cluster, it is the one whose pod this runs in.
    pub fn is_from_a_pod(&self) -> bool {
        self.files().is_empty() && self.server.is_none()
    }

    fn files(&self) -> Vec<PathBuf> {
        self.kubeconfig.clone().map_or_else(usual_files, |path| vec![path])
    }

    pub async fn config(&self) -> Result<Config> {
        if self.is_from_a_pod() {
            // A pod's own cluster must not stand in for one that was asked for by name.
            let is_named = self.context.is_some() || self.cluster.is_some() || self.user.is_some();
            let own = Config::incluster().ok().filter(|_| !is_named);
            let mut config =
                own.context("no cluster to talk to: there is no kubeconfig; set KUBECONFIG, or give --kubeconfig")?;
            return self.override_user(&mut config.auth_info).map(|()| config);
        }
        let file = self.files().iter().try_fold(Kubeconfig::default(), |all, path| {
            let merged = Kubeconfig::read_from(path).and_then(|file| all.merge(file));
            merged.with_context(|| format!("cannot read the kubeconfig {}", path.display()))
        })?;
        Ok(Config::from_custom_kubeconfig(self.laid_over(file)?, &KubeConfigOptions::default()).await?)
    }

    /// A kubeconfig with one context: the chosen one, with the flags laid over it.
    fn laid_over(&self, file: Kubeconfig) -> Result<Kubeconfig> {
        fn pick<T: Default>(
            what: &str,
            name: Option<&String>,
            mut all: impl Iterator<Item = (String, Option<T>)>,
        ) -> Result<T> {
            let Some(name) = name.filter(|name| !name.is_empty()) else { return Ok(T::default()) };
            let found =
                all.find(|(has, _)| has == name).with_context(|| format!("the kubeconfig has no {what} {name:?}"))?;
            Ok(found.1.unwrap_or_default())
        }
        let contexts = file.contexts.into_iter().map(|named| (named.name, named.context));
        let context: Context = pick("context", self.context.as_ref().or(file.current_context.as_ref()), contexts)?;
        let clusters = file.clusters.into_iter().map(|named| (named.name, named.cluster));
        let mut cluster: Cluster = pick("cluster", self.cluster.as_ref().or(Some(&context.cluster)), clusters)?;
        let users = file.auth_infos.into_iter().map(|named| (named.name, named.auth_info));
        let mut user: AuthInfo = pick("user", self.user.as_ref().or(context.user.as_ref()), users)?;

        let with_scheme =
            |server: &String| if server.contains("://") { server.clone() } else { format!("https://{server}") };
        cluster.server = self.server.as_ref().map(with_scheme).or(cluster.server);
        if cluster.server.is_none() {
            bail!("no cluster to talk to: the kubeconfig has no current context; give --context, or --server");
        }
        cluster.tls_server_name = self.tls_server_name.clone().or(cluster.tls_server_name);
        cluster.insecure_skip_tls_verify = self.insecure_skip_tls_verify.or(cluster.insecure_skip_tls_verify);
        if self.certificate_authority.is_some() {
            (cluster.certificate_authority, cluster.certificate_authority_data) =
                (self.certificate_authority.clone(), None);
            cluster.insecure_skip_tls_verify = self.insecure_skip_tls_verify;
        }
        self.override_user(&mut user)?;
        let name = || FROM_FLAGS.to_owned();
        let context = Context { cluster: name(), user: Some(name()), ..context };
        Ok(Kubeconfig {
            clusters: vec![NamedCluster { name: name(), cluster: Some(cluster), ..Default::default() }],
            auth_infos: vec![NamedAuthInfo { name: name(), auth_info: Some(user), ..Default::default() }],
            contexts: vec![NamedContext { name: name(), context: Some(context), ..Default::default() }],
            current_context: Some(name()),
            ..Default::default()
        })
    }

    fn override_user(&self, user: &mut AuthInfo) -> Result<()> {
        // Credentials on the command line replace the file's, which the API server might otherwise prefer.
        if self.token.is_some() || self.username.is_some() || self.client_certificate.is_some() {
            *user = AuthInfo {
                token: self.token.clone().map(Into::into),
                username: self.username.clone(),
                password: self.password.clone().map(Into::into),
                client_certificate: self.client_certificate.clone(),
                client_key: self.client_key.clone(),
                impersonate: user.impersonate.take(),
                impersonate_groups: user.impersonate_groups.take(),
                ..Default::default()
            };
        }
        user.impersonate = self.as_user.clone().or(user.impersonate.take());
        user.impersonate_uid = self.as_uid.clone().or(user.impersonate_uid.take());
        if !self.as_group.is_empty() {
            user.impersonate_groups = Some(self.as_group.clone());
        }
        for extra in &self.as_user_extra {
            let (key, value) = extra.split_once('=').context("--as-user-extra takes KEY=VALUE")?;
            user.impersonate_user_extra.get_or_insert_default().entry(key.into()).or_default().push(value.into());
        }
        Ok(())
    }
}

/// As kubectl does, it passes over the files in KUBECONFIG that do not exist.
fn usual_files() -> Vec<PathBuf> {
    let listed: Vec<PathBuf> = match std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => std::env::split_paths(&list).collect(),
        None => std::env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
    };
    listed.into_iter().filter(|path| path.try_exists().unwrap_or(true)).collect()
}
