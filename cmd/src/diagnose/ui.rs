use anyhow::{Context, Result, anyhow};
use solrcloud_core::cloud::endpoints::endpoints;
use solrcloud_core::cloud::pod::Endpoint;
use solrcloud_core::cloud::snapshot::{Snapshot, basic_auth_secret};
use solrcloud_core::render;
use solrcloud_crd::given;
use tokio::net::{TcpListener, TcpStream};

use crate::change::look::{open, pod_in};
use crate::cluster::{Cloud, Connection, open_port};
use crate::flags::Target;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  kubectl solr ui books --port 0")]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// The port on 127.0.0.1; 0 picks a free one
    #[arg(short, long, default_value_t = 8983)]
    port: u16,
    /// Show this pod's page, such as a canary's [default: any pod that is ready]
    #[arg(long, value_name = "POD")]
    pod: Option<String>,
}

pub async fn run(args: Args, connection: &Connection) -> Result<()> {
    let cloud = open(&args.target, connection).await?;
    let snapshot = cloud.kubernetes(false).await?;
    let scheme = if pod(&snapshot, args.pod.as_deref())?.is_tls { "https" } else { "http" };
    let listener = TcpListener::bind(("127.0.0.1", args.port))
        .await
        .with_context(|| format!("cannot listen on port {}; choose another with --port", args.port))?;
    // The user that we call Solr with may not query or read logs.
    let admin = render::bootstrap_secret(&snapshot)
        .filter(|_| snapshot.spec().solr_security.as_ref().is_some_and(|it| given(&it.basic_auth_secret).is_none()));
    let login = match (admin, basic_auth_secret(&snapshot)) {
        (Some(_), _) => Some(format!(
            "Log in as admin. To see the password, run `{}`.",
            cloud.names.command_on("user list admin --show-password")
        )),
        (None, Some(_)) => Some("Solr asks for a password. Log in as a user from your own security.json.".into()),
        (None, None) => None,
    };
    let address =
        format!("Solr's admin page is at {scheme}://{}/solr/ until you press Ctrl-C.", listener.local_addr()?);
    output::lines([address].into_iter().chain(login))?;
    loop {
        let (browser, cloud, named) = (listener.accept().await?.0, cloud.clone(), args.pod.clone());
        tokio::spawn(async move {
            forward(browser, &cloud, named.as_deref())
                .await
                .inspect_err(|error| output::note(&format!("warning: {error}")))
        });
    }
}

fn pod(snapshot: &Snapshot, named: Option<&str>) -> Result<Endpoint> {
    let name = named.map(|word| pod_in(snapshot, word).map(|index| snapshot.names().part(index))).transpose()?;
    let found = endpoints(snapshot).into_iter().find(|it| name.as_ref().is_none_or(|name| it.pod == *name));
    found.with_context(|| format!("Solr is not running in {}", name.as_deref().unwrap_or("any pod")))
}

/// Each connection picks its pod anew, so the page outlives a rollout.
async fn forward(mut browser: TcpStream, cloud: &Cloud, named: Option<&str>) -> Result<()> {
    let mut solr = open_port(&cloud.session.client, &pod(&cloud.kubernetes(false).await?, named)?)
        .await
        .map_err(|error| anyhow!(error))?;
    // Either side may hang up at any time.
    drop(tokio::io::copy_bidirectional(&mut browser, &mut solr).await);
    Ok(())
}
