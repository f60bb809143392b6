//! The controller: it watches, has `solrcloud_core` decide, and applies.
//!
//! It is a library only so that tests can run it against fakes; it has no API to rely on.

mod exporter;
mod runtime;
mod solrcloud;

use std::sync::Arc;
use std::time::Duration;

use anyhow::bail;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};
use kube::Config;
use solrcloud_client::lease::Lease;

use crate::runtime::events::Events;
pub use crate::runtime::metrics::Metrics;
pub use crate::runtime::server::serve;
use crate::runtime::{Runtime, cluster, connect, election};
pub use crate::solrcloud::Shared;

/// How long a controller that is told to stop waits for its calls to Solr. A hand-off may wait 25 s for a TLOG replica's fetch, and
/// 30 s for the election. The pod's `terminationGracePeriodSeconds` must be longer.
pub const LONGEST_STOP: Duration = Duration::from_secs(80);

/// One replica of the controller.
pub struct Controller {
    pub config: Config,
    /// The name under which it holds the lease.
    pub identity: String,
    /// Empty means all.
    pub namespaces: Vec<String>,
    pub metrics: Arc<Metrics>,
    pub clouds: Shared,
}

impl Controller {
    /// Waits for the lease, and reconciles until `stop`. After an error the caller must end the async runtime, because
    /// another replica may lead by then.
    pub async fn run(self, stop: impl Future<Output = ()>) -> anyhow::Result<()> {
        let Self { config, identity, namespaces, metrics, mut clouds } = self;
        let client = connect::for_calls(config.clone())?;
        let runtime = Runtime {
            client: client.clone(),
            watch_client: connect::for_watches(config)?,
            cluster: Arc::default(),
            events: Events::new(client.clone(), &identity),
            metrics: metrics.clone(),
            uninterrupted: Arc::default(),
        };
        let mut lease = election::lease(client.clone(), &identity, metrics.clone());
        let lead = async {
            clouds.is_open_shift = connect::is_open_shift(&client).await;
            lease.acquire().await;
            metrics.leader.set(1);
            tracing::info!(version = env!("CARGO_PKG_VERSION"), "leading");
            // Passes run inside this future, so dropping it stops them between any two calls.
            tokio::select! {
                () = lease.hold() => bail!("lost the lease"),
                () = reconcile(&runtime, Arc::new(clouds), &namespaces) => bail!("the watches ended"),
            }
        };
        tokio::select! {
            result = lead => return result,
            () = stop => {}
        }
        finish_calls(&runtime, &mut lease).await?;
        if !lease.release().await {
            tracing::warn!("the lease could not be released, and will expire");
        }
        tracing::info!("stopped");
        Ok(())
    }
}

/// A shard whose leader is deposed takes no writes. The lease is kept meanwhile, so that no other replica interferes.
async fn finish_calls(runtime: &Runtime, lease: &mut Lease) -> anyhow::Result<()> {
    tokio::select! {
        // A replica that never led has nothing to finish, and no lease to hold.
        biased;
        () = runtime.uninterrupted.finished() => Ok(()),
        () = lease.hold() => bail!("lost the lease"),
        () = tokio::time::sleep(LONGEST_STOP) => bail!("a call to Solr did not end in time, and its work is left to the next controller"),
    }
}

async fn reconcile(runtime: &Runtime, clouds: Arc<Shared>, namespaces: &[String]) {
    let scopes: Vec<Option<&str>> = match namespaces {
        [] => vec![None],
        namespaces => namespaces.iter().map(|namespace| Some(namespace.trim())).collect(),
    };
    // Each namespace waits for the cluster's watches and its own. One that cannot be listed holds up no other.
    let mut tasks = vec![cluster::watch(&runtime.watch_client, &runtime.metrics, &runtime.cluster).boxed()];
    tasks.extend(scopes.iter().map(|scope| exporter::run(runtime, clouds.is_open_shift, *scope).boxed()));
    tasks.extend(scopes.into_iter().map(|scope| solrcloud::run(runtime, clouds.clone(), scope).boxed()));
    // Unlike `select_all`, this does not poll every watch whenever the lease is renewed.
    FuturesUnordered::from_iter(tasks).next().await;
}
