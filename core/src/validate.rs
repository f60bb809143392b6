//! What in a spec cannot be carried out: either it is refused whole, or it is named as ignored.

use std::collections::HashSet;

use solrcloud_crd::{SolrCloudSpec, Tls, given};

use crate::pod::{self, Identity};
use crate::snapshot::Snapshot;
use crate::zookeeper;

/// Why nothing of the spec is applied. The running cloud is left as it is.
pub fn refusal(snapshot: &Snapshot) -> Option<String> {
    let spec = snapshot.spec();
    let checks =
        [budgets(spec), storage(snapshot), ensemble(snapshot), security(spec), tls(snapshot), repositories(spec)];
    checks.into_iter().find_map(Result::err).or_else(|| snapshot.inputs.problem.clone())
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn budgets(spec: &SolrCloudSpec) -> Result<(), String> {
    let managed = &spec.update_strategy.managed;
    managed.pod_budget().and(managed.shard_budget()).map(drop).map_err(|why| format!("updateStrategy.managed: {why}"))
}

fn storage(snapshot: &Snapshot) -> Result<(), String> {
    let wanted = &snapshot.spec().data_storage.persistent;
    let claims = snapshot.stateful_set().and_then(|set| set.spec.as_ref()).map(|spec| &spec.volume_claim_templates);
    let Some(claims) = claims else { return Ok(()) };
    let has = claims.iter().flatten().next().and_then(|claim| claim.metadata.name.as_deref());
    let wanted = wanted.as_ref().map(|storage| given(&storage.pvc_template.metadata.name).unwrap_or("data"));
    require(
        has == wanted,
        "dataStorage cannot change between ephemeral and persistent, nor rename its claims; put it back",
    )
}

fn ensemble(snapshot: &Snapshot) -> Result<(), String> {
    require(
        !zookeeper::connection(snapshot).servers.is_empty(),
        "zookeeperRef.connectionInfo needs an internalConnectionString or an externalConnectionString",
    )?;
    let Some(provided) = zookeeper::own_ensemble(snapshot) else { return Ok(()) };
    require(provided.zetcd.is_none(), "zookeeperRef.provided.zetcd is not supported; remove it")?;
    require(
        [1, 3, 5].contains(&zookeeper::size(snapshot, provided)),
        "zookeeperRef.provided.replicas must be 1, 3 or 5",
    )?;
    let settings = provided.config.additional_config.iter();
    let has_break = settings.flat_map(|(key, value)| [key, value]).any(|text| text.contains(['\n', '\r']));
    require(!has_break, "zookeeperRef.provided.config.additionalConfig cannot hold a line break")
}

fn security(spec: &SolrCloudSpec) -> Result<(), String> {
    let Some(security) = &spec.solr_security else { return Ok(()) };
    require(
        security.bootstrap_security_json.is_none() || given(&security.basic_auth_secret).is_some(),
        "solrSecurity.bootstrapSecurityJson needs a basicAuthSecret",
    )
}

fn tls(snapshot: &Snapshot) -> Result<(), String> {
    let spec = snapshot.spec();
    require(spec.solr_client_tls.is_none() || spec.solr_tls.is_some(), "solrClientTLS needs solrTLS")?;
    if let Some(tls) = &spec.solr_tls {
        require(
            tls.pkcs12_secret.is_some() != tls.mounted_tls_dir.is_some(),
            "solrTLS needs one of pkcs12Secret and mountedTLSDir",
        )?;
    }
    let has_password = |tls: &Tls| tls.pkcs12_secret.is_none() || tls.key_store_password_secret.is_some();
    require(
        spec.solr_tls.iter().chain(&spec.solr_client_tls).all(has_password),
        "a pkcs12Secret needs a keyStorePasswordSecret",
    )?;
    let running = snapshot.solr_pods().into_values().filter(|pod| pod::containers_are_ready(pod));
    require(
        running.filter_map(Identity::of).all(|pod| pod.is_tls() == spec.solr_tls.is_some()) || spec.pod_count() == 0,
        "Solr nodes with and without TLS cannot talk to each other: scale to 0 to turn solrTLS on or off",
    )
}

fn repositories(spec: &SolrCloudSpec) -> Result<(), String> {
    let mut seen = HashSet::new();
    spec.backup_repositories.iter().try_for_each(|repository| {
        let kinds = [repository.gcs.is_some(), repository.s3.is_some(), repository.volume.is_some()];
        let name = &repository.name;
        require(
            kinds.iter().filter(|is| **is).count() == 1,
            &format!("backup repository {name} needs exactly one of gcs, s3 and volume"),
        )?;
        require(seen.insert(name), &format!("two backup repositories are called {name}"))
    })
}

/// Fields that are set and have no effect, each with the reason.
pub fn ignored(snapshot: &Snapshot) -> Vec<String> {
    let spec = snapshot.spec();
    let (storage, options) = (&spec.data_storage, &spec.custom_solr_kube_options);
    let external = spec.solr_addressability.external.as_ref();
    let live = snapshot.stateful_set().and_then(|set| set.spec.as_ref());
    let policy = options.stateful_set_options.pod_management_policy.map(|policy| format!("{policy:?}"));
    let class = storage.persistent.as_ref().and_then(|storage| storage.pvc_template.spec.storage_class_name.as_ref());
    let live_claim = live.and_then(|live| live.volume_claim_templates.as_ref()?.first()?.spec.as_ref());
    let admin_server = zookeeper::own_ensemble(snapshot).and_then(|provided| provided.admin_server_service.as_ref());
    let has_own_xml = snapshot.inputs.provided_config.as_ref().is_some_and(|config| config.has_solr_xml);
    let zookeeper = &spec.zookeeper_ref;
    let fields = [
        (
            storage.persistent.is_some() && storage.ephemeral.as_ref().is_some_and(|e| *e != Default::default()),
            "dataStorage.ephemeral: persistent wins",
        ),
        (
            zookeeper.connection_info.is_some() && zookeeper.provided.is_some(),
            "zookeeperRef.provided: connectionInfo wins",
        ),
        (
            admin_server.is_some_and(|admin| *admin != Default::default()),
            "zookeeperRef.provided.adminServerService: the admin server is off",
        ),
        (
            live.is_some_and(|live| policy.is_some() && live.pod_management_policy != policy),
            "customSolrKubeOptions.statefulSetOptions.podManagementPolicy: a StatefulSet cannot change it",
        ),
        (
            live_claim.is_some_and(|claim| class.is_some() && claim.storage_class_name.as_ref() != class),
            "dataStorage.persistent.pvcTemplate.spec.storageClassName: a StatefulSet cannot change it",
        ),
        (
            external.is_some_and(|external| external.use_external_address && !external.advertised()),
            "solrAddressability.external.useExternalAddress: nodes are hidden, or the Ingress ends TLS",
        ),
        (
            external.is_some_and(|external| {
                external.node_port_override.is_some_and(|port| port > 0) && !external.nodes_behind_ingress()
            }),
            "solrAddressability.external.nodePortOverride: no node is behind an Ingress",
        ),
        (
            spec.solr_addressability.node_addressing.is_some()
                && external.is_some_and(|e| e.advertised() || e.nodes_behind_ingress()),
            "solrAddressability.nodeAddressing: the external addressing decides the names",
        ),
        (
            spec.solr_tls.as_ref().is_some_and(|tls| tls.restart_on_tls_secret_update && tls.mounted_tls_dir.is_some()),
            "solrTLS.restartOnTLSSecretUpdate: a mountedTLSDir has no Secret",
        ),
        (
            has_own_xml && !spec.additional_libs.is_empty(),
            "additionalLibs: list them as sharedLib in your own solr.xml",
        ),
    ];
    fields.into_iter().filter(|(is_ignored, _)| *is_ignored).map(|(_, field)| field.into()).collect()
}
