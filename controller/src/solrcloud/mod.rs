//! The SolrCloud reconciler: it runs a pass over a cloud whenever something of that cloud changes.

mod act;
mod backups;
mod calls;
mod clients;
mod context;
mod credentials;
mod elections;
mod error;
mod memory;
mod metrics;
mod observe;
mod pass;
mod proofs;
mod shared_cluster;
#[cfg(test)]
mod tests;
mod zookeeper_guard;

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use futures::future::{join_all, ready};
use kube::runtime::controller::Controller;
use kube::runtime::reflector::store::Writer;
use kube::runtime::watcher::{Config, Event};
use kube::runtime::{WatchStreamExt, controller, reflector};
use solrcloud_core::cloud::names;
use solrcloud_core::operation::action::Kind;
use tokio::sync::Barrier;

use self::context::Context;
use self::pass::reconcile;
use crate::runtime::Runtime;
use crate::runtime::watch::{api, cache_writer, events, follow};

pub use self::context::Shared;

const CHILDREN: [Kind; 10] = [
    Kind::StatefulSet,
    Kind::Pod,
    Kind::ControllerRevision,
    Kind::PersistentVolumeClaim,
    Kind::Service,
    Kind::ConfigMap,
    Kind::Ingress,
    Kind::PodDisruptionBudget,
    Kind::SolrBackup,
    Kind::PodMonitor,
];

/// Looks after the clouds of one namespace, or of all, and never returns.
pub async fn run(runtime: &Runtime, shared: Arc<Shared>, scope: Option<&str>) {
    // Nothing is decided until every watch has listed once: an object that is missing would be created or judged gone.
    let listed = &Barrier::new(CHILDREN.len() + 1);
    let (trigger, triggers) = unbounded();
    let (context, client) = (Arc::new(Context::new(runtime.clone(), shared, trigger)), &runtime.watch_client);
    let resource = Kind::SolrCloud.resource();
    let what = |kind: Kind| format!("{} in {}", kind.resource().plural, scope.unwrap_or("all namespaces"));
    let children = CHILDREN.map(|kind| {
        let (mut record, context) = (cache_writer(context.cache.clone(), kind), context.clone());
        let config =
            if kind == Kind::SolrBackup { Config::default() } else { Config::default().labels(names::CLOUD_LABEL) };
        let events = events(api(client, kind, scope), config, what(kind), runtime.metrics.clone());
        follow(events, listed, move |event| {
            for names in record(event) {
                context.wake(&names);
            }
        })
    });

    // The cache has the clouds themselves, untyped so that a malformed one breaks no watch. The store needs only names.
    let (mut record, forgetful) = (cache_writer(context.cache.clone(), Kind::SolrCloud), context.clone());
    let clouds =
        events(api(client, Kind::SolrCloud, scope), Config::default(), what(Kind::SolrCloud), runtime.metrics.clone())
            .map(move |event| {
                let is_removal = matches!(event, Event::Delete(_) | Event::InitDone);
                record(event.clone()).iter().filter(|_| is_removal).for_each(|gone| forgetful.forget(gone));
                Ok(event.modify(|cloud| {
                    cloud.data = serde_json::Value::Null;
                    (cloud.metadata.managed_fields, cloud.metadata.annotations) = (None, None);
                }))
            });
    let writer = Writer::new(resource.clone());
    let store = writer.as_reader();
    let passes = Controller::for_stream_with(reflector(writer, clouds).applied_objects(), store, resource.clone())
        .with_config(controller::Config::default().debounce(Duration::from_millis(20)))
        .reconcile_on(triggers);
    let run = async {
        listed.wait().await;
        runtime.cluster.listed().await;
        let never_fails = |_, never: &std::convert::Infallible, _| match *never {};
        passes.run(reconcile, never_fails, context).for_each(|_| ready(())).await;
    };
    futures::join!(join_all(children), run);
}
