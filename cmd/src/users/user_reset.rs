//! `user reset`: new passwords for the generated users, written straight to ZooKeeper.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use serde_json::{Value, json};
use solrcloud_client::secrets::{ObserveError, Secrets, new_password, random};
use solrcloud_client::solr::Credentials;
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::names;
use solrcloud_core::cloud::snapshot::{LoginNotes, Snapshot, template_annotation};
use solrcloud_core::render::secrets::{secret, zookeeper_secret};
use solrcloud_core::security::passwords::{admits, hashed, spare_login, with_login};
use solrcloud_core::security::secrets::go_with_the_cloud;
use solrcloud_core::security::users::{self, ADMIN, CONTROLLER, VIEWER, keys, other_login, secret_of};
use solrcloud_core::support::text::some_of;
use solrcloud_core::zookeeper;
use solrcloud_core::zookeeper::access::{self, Logins};

use super::logins::{UserSecret, Users};
use crate::change::proposal::Proposal;
use crate::change::question::Changing;
use crate::cluster::Cloud;
use crate::cluster::in_pod::InPod;

pub async fn run(cloud: Cloud, changing: &Changing, shows_password: bool) -> Result<()> {
    let (snapshot, names) = (cloud.kubernetes(true).await?, cloud.names.clone());
    let are_generated = users::are_generated(snapshot.spec());
    ensure!(
        are_generated || access::are_in_use(&snapshot),
        "{} has no generated passwords, so there is nothing to reset",
        names.cloud
    );
    let running = endpoints(&snapshot).into_iter().next();
    let running =
        running.with_context(|| format!("Solr must run in one pod for this. See `{}`", names.command("status")))?;
    let pod = InPod { cloud: &cloud, name: &running.pod };

    let zookeepers = lost_zookeeper_secrets(&cloud, &snapshot).await?;
    let lost = match are_generated {
        true => locked_out(&cloud, &snapshot, &pod.security_json().await?).await?,
        false => Vec::new(),
    };
    if lost.is_empty() && zookeepers.is_empty() {
        return changing
            .nothing(&names.cloud, "Every generated Secret is there, and Solr accepts its password.".to_owned());
    }
    let mut change = change(&cloud, &lost, &zookeepers);
    if !changing.agrees(&change)? {
        return Ok(());
    }

    for (name, variables) in &zookeepers {
        restore_zookeeper_secret(&pod, &snapshot, name, variables).await?;
    }
    let mut said: Vec<_> = zookeepers.iter().map(|(name, _)| format!("The Secret {name} is back.")).collect();
    if !lost.is_empty() {
        let (logins, security) = add_logins(&pod, &lost).await?;
        store_logins(&cloud, &snapshot, &logins, &security).await?;
        let users = Users { admin: cloud.privileged(&snapshot).await?, cloud: cloud.clone(), snapshot, security };
        for (user, login) in &logins {
            users.until_accepted(login).await?;
            said.push(users.acceptance_of(&format!(
                "the login {} from the Secret {}",
                login.username,
                secret_of(&names, user)
            )));
            if shows_password && *user == ADMIN {
                change.data["password"] = login.password.clone().into();
                said.push(format!("Login: {}\nPassword: {}", login.username, login.password));
            }
        }
        let finish = names.command_on("user rotate USER --finish");
        said.push(format!("The old passwords still work. To end that, run `{finish}` for each of these users."));
    }
    changing.done(&change, said.join("\n"))
}

fn change(cloud: &Cloud, lost: &[&str], zookeepers: &[(String, &str)]) -> Proposal {
    let restored = zookeepers.iter().map(|(name, _)| format!("The Secret {name} is made again from a running pod."));
    let reset = (!lost.is_empty()).then(|| {
        format!(
            "These users get a new login and password: {}. Other users, and all roles, stay as they are.",
            some_of(lost)
        )
    });
    Proposal {
        name: cloud.names.cloud.clone(),
        preview: restored.chain(reset).chain(["No pod restarts, and no document changes.".into()]).collect(),
        question: Some("Reset the passwords?".into()),
        data: json!({ "users": lost }),
        ..Proposal::default()
    }
}

/// Each missing Secret, with the start of the variables in which the pods have its login.
async fn lost_zookeeper_secrets(cloud: &Cloud, snapshot: &Snapshot) -> Result<Vec<(String, &'static str)>> {
    let (Logins { admin, reader }, mut lost) = (Logins::of(&cloud.names), Vec::new());
    for (name, variables) in [(admin.secret, "ZK_ALL_ACL"), (reader.secret, "ZK_READ_ACL")] {
        if access::are_in_use(snapshot) && cloud.session.call(cloud.api::<Secret>().get_opt(&name)).await?.is_none() {
            lost.push((name, variables));
        }
    }
    Ok(lost)
}

async fn restore_zookeeper_secret(pod: &InPod<'_>, snapshot: &Snapshot, name: &str, variables: &str) -> Result<()> {
    let login =
        [pod.variable(&format!("{variables}_USERNAME")).await?, pod.variable(&format!("{variables}_PASSWORD")).await?];
    let replaced_at =
        zookeeper::stateful_set(snapshot).and_then(|set| template_annotation(set, names::LOGIN_REPLACED_AT));
    let notes = LoginNotes { was_in_use: access::was_in_use(snapshot), replaced_at: replaced_at.cloned() };
    let notes = Some(&notes).filter(|_| name == Logins::of(&pod.cloud.names).admin.secret);
    pod.cloud
        .store_secret(&mut UserSecret(zookeeper_secret(snapshot, name, go_with_the_cloud(snapshot), login, notes)))
        .await
}

/// The generated users for whom no Secret has a password that Solr accepts. A viewer that was removed stays away.
async fn locked_out(cloud: &Cloud, snapshot: &Snapshot, security: &Value) -> Result<Vec<&'static str>> {
    let (mut secrets, mut lost) = (Secrets::new(&cloud.session.client, snapshot), Vec::new());
    let is_known = |login: &str| !security["authentication"]["credentials"][login].is_null();
    let has_viewer = is_known(VIEWER) || is_known(&other_login(VIEWER));
    for user in [ADMIN, CONTROLLER].into_iter().chain(has_viewer.then_some(VIEWER)) {
        let read = async {
            match secrets.user(&cloud.names, user).await {
                Err(ObserveError::Api(error)) => Err(error),
                found => Ok(found.ok()),
            }
        };
        let login = cloud.session.call(read).await?;
        lost.extend(login.is_none_or(|it| !admits(security, &it.username, &it.password)).then_some(user));
    }
    Ok(lost)
}

/// Solr hears of the passwords first, because guarded probes use one as soon as it is in its Secret.
async fn add_logins(pod: &InPod<'_>, users: &[&'static str]) -> Result<(Vec<(&'static str, Credentials)>, Value)> {
    // Someone may have changed it while the question was open.
    let (mut security, mut logins) = (pod.security_json().await?, Vec::new());
    for user in users {
        let login = Credentials { username: spare_login(&security, user), password: new_password()? };
        security = with_login(security, user, &login.username, hashed(&login.password, &random()?))
            .context("the security.json in ZooKeeper does not use basic auth with roles, so nothing was reset")?;
        logins.push((*user, login));
    }
    pod.store_security_json(&security).await?;
    Ok((logins, security))
}

async fn store_logins(
    cloud: &Cloud,
    snapshot: &Snapshot,
    logins: &[(&str, Credentials)],
    security: &Value,
) -> Result<()> {
    for (user, login) in logins {
        let mut secret = cloud.user_secret(snapshot, user).await?;
        secret.set_login(login);
        secret.set(keys::NEXT_PASSWORD, None);
        secret.set(keys::ROTATED_AT, Some(&Timestamp::now().to_string()));
        secret.set(keys::CA, Secrets::new(&cloud.session.client, snapshot).authority(snapshot).await.as_deref());
        cloud.store_secret(&mut secret).await?;
    }
    // The controller would make the users' Secrets from this one, so it comes last.
    let name = cloud.names.part("security-bootstrap");
    let found = cloud.session.call(cloud.api::<Secret>().get_opt(&name)).await?;
    let mut bootstrap =
        UserSecret(found.unwrap_or_else(|| secret(snapshot, &name, go_with_the_cloud(snapshot), Vec::new())));
    let held = bootstrap.0.data.get_or_insert_default();
    held.retain(|login, password| admits(security, login, &String::from_utf8_lossy(&password.0)));
    for (_, login) in logins {
        bootstrap.set(&other_login(&login.username), None);
        bootstrap.set(&login.username, Some(&login.password));
    }
    bootstrap.set("security.json", Some(&security.to_string()));
    cloud.store_secret(&mut bootstrap).await
}
