//! Watches that retry for ever, and feed the cache.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::{OptionFuture, ready};
use futures::{FutureExt, Stream, StreamExt};
use kube::api::DynamicObject;
use kube::runtime::watcher::{Config, Event};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client};
use solrcloud_core::cloud::names::Names;
use solrcloud_core::operation::action::Kind;
use tokio::sync::Barrier;

use super::cache::{Cache, cloud_of};
use super::metrics::Metrics;

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// A watch that retries for ever, and says what it cannot do.
pub fn events<K>(
    api: Api<K>,
    config: Config,
    what: String,
    metrics: Arc<Metrics>,
) -> impl Stream<Item = Event<K>> + Send
where
    K: kube::Resource + Clone + serde::de::DeserializeOwned + std::fmt::Debug + Send + 'static,
{
    let note = move |event: &watcher::Result<Event<K>>| match event {
        Ok(Event::InitDone) => metrics.note_watch(&what, false),
        Ok(_) => {}
        Err(error) => {
            tracing::warn!(%error, "cannot watch {what}");
            if matches!(error, watcher::Error::InitialListFailed(_)) {
                metrics.note_watch(&what, true);
            }
        }
    };
    // Parsed pages are what fills memory at the start, when every kind is listed at once.
    slower_while_refused(watcher(api, config.page_size(20)).default_backoff())
        .map(unless_undefined)
        .inspect(note)
        .filter_map(|event| ready(event.ok()))
}

/// kube's backoff begins anew with each listing. So a kind that has no CRD, or is forbidden, would be asked for every second.
fn slower_while_refused<K>(
    events: impl Stream<Item = watcher::Result<Event<K>>>,
) -> impl Stream<Item = watcher::Result<Event<K>>> {
    let mut refused_since = None;
    events.then(move |event| {
        let pause = match &event {
            Ok(Event::Init) => refused_since.map(|since: tokio::time::Instant| since.elapsed().min(LONGEST_PAUSE)),
            Err(watcher::Error::InitialListFailed(kube::Error::Api(status))) if matches!(status.code, 403 | 404) => {
                refused_since.get_or_insert_with(tokio::time::Instant::now);
                None
            }
            _ => {
                refused_since = None;
                None
            }
        };
        OptionFuture::from(pause.map(tokio::time::sleep)).map(|_| event)
    })
}

/// Hands every event to `handle`, and waits at the barrier when the first listing is done.
pub async fn follow<K>(events: impl Stream<Item = Event<K>>, listed: &Barrier, mut handle: impl FnMut(Event<K>)) {
    let (mut events, mut barrier) = (std::pin::pin!(events), Some(listed));
    while let Some(event) = events.next().await {
        let is_listed = matches!(event, Event::InitDone);
        handle(event);
        if let Some(barrier) = barrier.take_if(|_| is_listed) {
            barrier.wait().await;
        }
    }
}

pub fn api(client: &Client, kind: Kind, scope: Option<&str>) -> Api<DynamicObject> {
    scope.map_or_else(
        || Api::all_with(client.clone(), &kind.resource()),
        |ns| Api::namespaced_with(client.clone(), ns, &kind.resource()),
    )
}

/// Keeps the cache in step with one kind's events, and returns the clouds that each concerns.
pub fn cache_writer(cache: Arc<Cache>, kind: Kind) -> impl FnMut(Event<DynamicObject>) -> Vec<Names> {
    let mut listing_since = Instant::now();
    move |event| match event {
        Event::Init => {
            listing_since = Instant::now();
            Vec::new()
        }
        Event::InitDone => cache.sweep(kind, None, listing_since),
        Event::Apply(object) | Event::InitApply(object) => {
            let cloud = cloud_of(kind, &object);
            cache.put(kind, object);
            cloud.into_iter().collect()
        }
        Event::Delete(object) => {
            cache.remove(kind, &object);
            cloud_of(kind, &object).into_iter().collect()
        }
    }
}

/// A kind whose CRD is not installed has no objects. The watch goes on, and finds them once it is.
fn unless_undefined<K>(event: watcher::Result<Event<K>>) -> watcher::Result<Event<K>> {
    match event {
        Err(watcher::Error::InitialListFailed(kube::Error::Api(status))) if status.code == 404 => Ok(Event::InitDone),
        event => event,
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU16, AtomicUsize, Ordering::Relaxed};

    use kube::client::Body;
    use serde_json::json;
    use tokio::time::timeout;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_kind_that_is_refused_is_seldom_asked_for_and_still_found_later() {
        for refusal in [403, 404] {
            let (code, calls) = (Arc::new(AtomicU16::new(refusal)), Arc::new(AtomicUsize::new(0)));
            let (answer, counter) = (code.clone(), calls.clone());
            let server = tower::service_fn(move |_| {
                counter.fetch_add(1, Relaxed);
                let code = answer.load(Relaxed);
                let metadata = json!({ "name": "found", "resourceVersion": "1" });
                let body = json!({ "code": code, "metadata": metadata, "items": [{ "metadata": metadata }] });
                ready(hyper::Response::builder().status(code).body(Body::from(body.to_string().into_bytes())))
            });
            let api = api(&Client::new(server, "default"), Kind::PodMonitor, None);
            let events = events(api, Config::default(), "podmonitors".into(), Arc::default());
            let mut objects = std::pin::pin!(events.filter(|event| ready(matches!(event, Event::InitApply(_)))));

            assert!(timeout(Duration::from_secs(600), objects.next()).await.is_err());
            assert!((15..30).contains(&calls.load(Relaxed)), "{calls:?} calls in ten minutes");
            code.store(200, Relaxed);
            assert!(timeout(LONGEST_PAUSE + Duration::from_secs(2), objects.next()).await.unwrap().is_some());
        }
    }
}
