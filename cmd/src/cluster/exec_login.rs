//! A kubeconfig's exec credential plugin. kube runs one three times for each client, and never renews a certificate.

use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::{SignedDuration, Timestamp};
use kube::config::{ExecConfig, ExecInteractiveMode};
use kube::{Client, Config};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::Mutex;

/// A request must not arrive with credentials that have just expired.
const MARGIN: SignedDuration = SignedDuration::from_secs(10);

#[derive(Deserialize)]
struct Reply {
    status: Credential,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Credential {
    token: Option<String>,
    client_certificate_data: Option<String>,
    client_key_data: Option<String>,
    expiration_timestamp: Option<Timestamp>,
}

/// A client that runs the plugin now, and again whenever its credentials expire.
pub async fn client(config: Config, plugin: ExecConfig) -> Result<Client> {
    let current = Arc::new(Mutex::new(log_in(&config, &plugin).await?));
    let namespace = config.default_namespace.clone();
    let send = move |request| {
        let (current, config, plugin) = (current.clone(), config.clone(), plugin.clone());
        async move {
            let mut current = current.lock().await;
            if current.valid_until().is_some_and(|end| Timestamp::now().duration_until(end) < MARGIN) {
                *current = log_in(&config, &plugin).await?;
            }
            let client = current.clone();
            drop(current);
            Ok::<_, tower::BoxError>(client.send(request).await?)
        }
    };
    Ok(Client::new(tower::service_fn(send), namespace))
}

async fn log_in(config: &Config, plugin: &ExecConfig) -> Result<Client> {
    let (mut config, plugin) = (config.clone(), plugin.clone());
    let credential = tokio::task::spawn_blocking(move || run(&plugin)).await??;
    let user = &mut config.auth_info;
    (user.exec, user.token) = (None, credential.token.map(Into::into));
    if let Some((certificate, key)) = credential.client_certificate_data.zip(credential.client_key_data) {
        user.client_certificate_data = Some(STANDARD.encode(certificate));
        user.client_key_data = Some(STANDARD.encode(key).into());
    }
    Ok(super::api_client::new(config)?.with_valid_until(credential.expiration_timestamp))
}

fn run(plugin: &ExecConfig) -> Result<Credential> {
    let program = plugin.command.as_deref().context("the kubeconfig's exec credential plugin has no command")?;
    let is_interactive = plugin.interactive_mode != Some(ExecInteractiveMode::Never)
        && std::io::IsTerminal::is_terminal(&std::io::stdin());
    let mut spec = json!({ "interactive": is_interactive });
    if plugin.provide_cluster_info {
        spec["cluster"] = json!(plugin.cluster);
    }
    let request = json!({ "apiVersion": plugin.api_version, "kind": "ExecCredential", "spec": spec });
    let output = Command::new(program)
        .args(plugin.args.iter().flatten())
        .envs(plugin.env.iter().flatten().filter_map(|variable| variable.get("name").zip(variable.get("value"))))
        .env("KUBERNETES_EXEC_INFO", request.to_string())
        .stdin(if is_interactive { Stdio::inherit() } else { Stdio::null() })
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run the kubeconfig's credential plugin {program}"))?;
    ensure!(output.status.success(), "the kubeconfig's credential plugin {program} has failed ({})", output.status);
    // The parser's error would quote the token.
    let reply = serde_saphyr::from_slice::<Reply>(&output.stdout).ok();
    Ok(reply.with_context(|| format!("the credential plugin {program} has printed no ExecCredential"))?.status)
}
