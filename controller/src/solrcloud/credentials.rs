//! Generates the users of a cloud that asks for basic auth and brings no Secret. It never overwrites one.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use k8s_openapi::api::core::v1::Secret;
use kube::api::{ObjectMeta, PostParams};
use kube::{Api, Client, Resource};
use solrcloud_core::evaluation::validate;
use solrcloud_core::io::secrets::{ObserveError, Secrets};
use solrcloud_core::model::names;
use solrcloud_core::model::snapshot::Snapshot;
use solrcloud_core::render::security_json;
use solrcloud_crd::given;

const OPERATOR: &str = "k8s-oper";

pub async fn bootstrap(client: &Client, secrets: &mut Secrets, snapshot: &Snapshot) -> Result<(), ObserveError> {
    let names = snapshot.names();
    let (basic_auth, bootstrap) = (names.part("basic-auth"), names.part("security-bootstrap"));
    let is_ours_to_make =
        snapshot.spec().solr_security.as_ref().is_some_and(|security| given(&security.basic_auth_secret).is_none());
    // What is generated now is kept, so it must not come from settings that are refused.
    if !is_ours_to_make || validate::security(snapshot).is_err() || exists(secrets, &basic_auth).await? {
        return Ok(());
    }
    let api = Api::<Secret>::namespaced(client.clone(), &names.namespace);
    let create = async |name: &str, kind: &str, data: Vec<(&str, String)>| {
        let metadata = ObjectMeta {
            name: Some(name.into()),
            labels: Some([(names::CLOUD_LABEL.into(), names.cloud.clone())].into()),
            owner_references: snapshot.cloud.controller_owner_ref(&()).map(|owner| vec![owner]),
            ..Default::default()
        };
        let string_data = Some(data.into_iter().map(|(key, value)| (key.into(), value)).collect());
        api.create(
            &PostParams::default(),
            &Secret { metadata, string_data, type_: Some(kind.into()), ..Default::default() },
        )
        .await
    };

    // The first Secret holds every password, so that a crash before the second loses none.
    if !exists(secrets, &bootstrap).await? {
        let mut users = Vec::new();
        for name in ["admin", "solr", OPERATOR] {
            users.push((name, URL_SAFE_NO_PAD.encode(random()?), random()?));
        }
        let salted: Vec<_> = users.iter().map(|(name, password, salt)| (*name, password.as_str(), &salt[..])).collect();
        let file = ("security.json", security_json(snapshot, &salted).to_string());
        create(
            &bootstrap,
            "Opaque",
            users.into_iter().map(|(name, password, _)| (name, password)).chain([file]).collect(),
        )
        .await?;
    }
    let password = secrets.text(&bootstrap, OPERATOR).await?;
    create(&basic_auth, "kubernetes.io/basic-auth", vec![("username", OPERATOR.into()), ("password", password)])
        .await?;
    Ok(())
}

async fn exists(secrets: &mut Secrets, name: &str) -> Result<bool, ObserveError> {
    match secrets.files(name).await {
        Err(ObserveError::Reference(_)) => Ok(false),
        found => found.map(|_| true),
    }
}

fn random() -> Result<[u8; 24], ObserveError> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes)
        .map(|()| bytes)
        .map_err(|error| ObserveError::Reference(format!("no randomness for a password: {error}")))
}
