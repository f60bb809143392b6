//! The controller's program: its flags, its log, its HTTP server and its signals.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use anyhow::Context as _;
use clap::Parser;
use kube::Config;
use solrcloud_controller::{Controller, Metrics, Shared, serve};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::EnvFilter;

// musl's own allocator is slow. `make bench ONLY=static` compares the builds.
#[cfg(target_env = "musl")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Keeps each SolrCloud's objects and status true.
#[derive(Parser)]
#[command(version)]
struct Options {
    /// Namespaces to look after, joined by commas [default: all]
    #[arg(long, value_delimiter = ',')]
    watch_namespaces: Vec<String>,
    /// Make a ZookeeperCluster for `provided`, for the ZooKeeper operator to run
    #[arg(long)]
    zookeeper_operator: bool,
    /// Where to serve /healthz, /readyz and /metrics [default: port 8080, on IPv4 and IPv6]
    #[arg(long)]
    listen: Option<SocketAddr>,
    /// The name under which this replica holds the lease
    #[arg(long, env = "POD_NAME", default_value = "local")]
    identity: String,
}

#[tokio::main(worker_threads = 2)]
async fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new("info"));
    tracing_subscriber::fmt()
        .json()
        .flatten_event(true)
        .with_current_span(false)
        .with_span_list(false)
        .with_env_filter(filter)
        .init();

    let config = Config::infer().await.context("cannot find the API server")?;
    let metrics = Arc::new(Metrics::default());
    // The first takes IPv4 too. A kernel without IPv6 refuses it, and then the second is tried.
    let everywhere = vec![(Ipv6Addr::UNSPECIFIED, 8080).into(), (Ipv4Addr::UNSPECIFIED, 8080).into()];
    let addresses = options.listen.map_or(everywhere, |address| vec![address]);
    let listener = tokio::net::TcpListener::bind(&addresses[..])
        .await
        .with_context(|| format!("cannot listen on {addresses:?}"))?;
    tokio::spawn(serve(listener, metrics.clone()));

    let mut terminate = signal(SignalKind::terminate())?;
    let stop = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = tokio::signal::ctrl_c() => {}
        }
    };
    let clouds = Shared::new(&metrics, options.zookeeper_operator);
    Controller { config, identity: options.identity, namespaces: options.watch_namespaces, metrics, clouds }
        .run(stop)
        .await
}
