//! The API server's HTTP side.

use std::collections::BTreeMap;

use bytes::Bytes;
use futures::StreamExt;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::{Frame, Incoming};
use hyper::{Method, Response, header};
use serde_json::{Value, json};

use super::object::Key;
use super::patch::Patch;
use super::request::{Failure, Request, Write};
use super::selector::Selector;
use super::store::{Change, Store};
use super::{Kubernetes, rbac};
use crate::fake::http::{Reply, query_of, reply};
use crate::fake::streams;
use crate::fake::world::{Shared, TICK};

type Query = BTreeMap<String, String>;

pub async fn answer(world: Shared, mut http: hyper::Request<Incoming>) -> Reply {
    let header = |name| http.headers().get(name).and_then(|it| it.to_str().ok()).unwrap_or_default().to_owned();
    let (user, content_type) = (header(header::AUTHORIZATION).replace("Bearer ", ""), header(header::CONTENT_TYPE));
    let query: Query = query_of(http.uri()).into_iter().collect();
    if http.uri().path() == "/apis" {
        return reply(200, json!({ "groups": [] }));
    }
    let Some((key, subresource)) = route(http.uri().path()) else {
        return reply(404, Failure::not_found(&Key::new("paths", "", http.uri().path())).status());
    };
    let verb = match *http.method() {
        Method::GET if query.contains_key("watch") => "watch",
        Method::GET if key.name.is_empty() => "list",
        Method::GET => "get",
        Method::POST => "create",
        Method::PUT => "update",
        Method::PATCH => "patch",
        _ => "delete",
    };
    let sent = http.body_mut().collect().await.map(|it| it.to_bytes()).unwrap_or_default();
    let request = Request { user, verb, key, subresource, body: serde_json::from_slice(&sent).unwrap_or_default() };
    let refusal = world.lock().kubernetes.refusal(&request);
    let result = match (refusal, verb, request.subresource.as_str()) {
        (Some(failure), ..) => Err(failure),
        (_, "watch", _) => return watch(world, selector(&request.key, &query), &query),
        (_, _, "portforward" | "exec") => return streams::upgrade(world, http, request),
        (_, _, "log") => return reply(200, ""),
        _ => world.lock().kubernetes.serve(&request, &query, &content_type),
    };
    if !["get", "list", "watch"].contains(&verb) && !is_dry_run(&request, &query) {
        world.lock().kubernetes.writes.push(Write { request, failure: result.clone().err() });
    }
    result.map_or_else(|failure| reply(failure.code, failure.status()), |object| reply(200, object))
}

fn is_dry_run(request: &Request, query: &Query) -> bool {
    query.contains_key("dryRun") || !request.body["dryRun"].is_null()
}

/// The object and the subresource. None in a group whose CRDs are not installed.
fn route(path: &str) -> Option<(Key, String)> {
    let segments: Vec<&str> = path.split('/').filter(|it| !it.is_empty()).collect();
    let rest = match &segments[..] {
        ["api", _, rest @ ..] => rest,
        ["apis", group, _, rest @ ..]
            if group.ends_with("k8s.io") || !group.contains('.') || *group == "solr.apache.org" =>
        {
            rest
        }
        _ => return None,
    };
    let (namespace, rest) = match rest {
        ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
        rest => ("", rest),
    };
    let part = |index: usize| rest.get(index).copied().unwrap_or_default();
    Some((Key::new(rest.first()?, namespace, part(1)), part(2).into()))
}

fn selector(key: &Key, query: &Query) -> Selector {
    let given = |name: &str| query.get(name).cloned().unwrap_or_default();
    let (resource, namespace) = (key.resource.clone(), key.namespace.clone());
    Selector { resource, namespace, labels: given("labelSelector"), fields: given("fieldSelector") }
}

impl Kubernetes {
    fn refusal(&self, request: &Request) -> Option<Failure> {
        let staged = self.refusals.iter().find(|refusal| (refusal.matches)(request)).map(|refusal| refusal.code);
        let is_a_new_pod = request.key.resource == "pods" && request.body["kind"] == "Pod";
        if let Some(says) = self.pod_policy.filter(|_| is_a_new_pod).and_then(|policy| policy(&request.body)) {
            let message = format!("pods {} is forbidden: {says}", request.body["metadata"]["name"]);
            return Some(Failure { message, ..Failure::refused(request, 403) });
        }
        staged.or((!rbac::allows(request)).then_some(403)).map(|code| Failure::refused(request, code))
    }

    fn serve(&mut self, request: &Request, query: &Query, content_type: &str) -> Result<Value, Failure> {
        let Request { key, subresource, body, .. } = request;
        let mut scratch: Option<Store> = is_dry_run(request, query).then(|| self.store.clone());
        let store = scratch.as_mut().unwrap_or(&mut self.store);
        let object = match request.verb {
            "list" => {
                let selector = selector(key, query);
                let mut items: Vec<_> = store
                    .iter()
                    .filter(|(key, it)| selector.matches(key, it))
                    .map(|(_, it)| Value::clone(it))
                    .collect();
                // Events are written to one group, and listed from the other.
                items.iter_mut().filter(|it| it["kind"] == "Event").for_each(|it| it["apiVersion"] = "v1".into());
                return Ok(
                    json!({ "metadata": { "resourceVersion": store.changes().len().to_string() }, "items": items }),
                );
            }
            "get" => store.get(key).ok_or_else(|| Failure::not_found(key)),
            "create" => {
                let mut object = body.clone();
                object["metadata"]["namespace"] = key.namespace.clone().into();
                store.create(object)
            }
            "update" => store.update(key, subresource, body.clone()),
            "patch" => store.patch(key, subresource, &patch(content_type, query, body.clone())),
            _ => store.delete(key, body),
        };
        object.map(|object| Value::clone(&object))
    }
}

fn patch(content_type: &str, query: &Query, body: Value) -> Patch {
    match content_type {
        "application/json-patch+json" => Patch::Json(body),
        "application/merge-patch+json" => Patch::Merge(body),
        "application/strategic-merge-patch+json" => Patch::Strategic(body),
        _ => Patch::Apply { manager: query["fieldManager"].clone(), manifest: body },
    }
}

fn watch(world: Shared, selector: Selector, query: &Query) -> Reply {
    let since: usize = query.get("resourceVersion").and_then(|it| it.parse().ok()).unwrap_or(0);
    let batches = futures::stream::unfold(since, move |seen| {
        let (world, selector) = (world.clone(), selector.clone());
        async move {
            loop {
                let changes = world.lock().kubernetes.store.changes()[seen..].to_vec();
                if !changes.is_empty() {
                    let events =
                        changes.iter().zip(seen + 1..).filter_map(|(it, version)| event(it, version, &selector));
                    return Some((events.map(|event| format!("{event}\n")).collect::<String>(), seen + changes.len()));
                }
                tokio::time::sleep(TICK).await;
            }
        }
    });
    let frames =
        batches.filter(|batch| std::future::ready(!batch.is_empty())).map(|it| Ok(Frame::data(Bytes::from(it))));
    Response::new(StreamBody::new(frames).boxed_unsync())
}

/// An object that stops matching the selector is reported as deleted.
fn event(change: &Change, version: usize, selector: &Selector) -> Option<Value> {
    let matching =
        |side: &Option<_>| side.clone().filter(|it: &super::store::Object| selector.matches(&change.key, it));
    let (kind, object) = match (matching(&change.before), matching(&change.after)) {
        (None, after) => ("ADDED", after?),
        (Some(_), Some(after)) => ("MODIFIED", after),
        (Some(before), None) => ("DELETED", before),
    };
    let mut event = json!({ "type": kind, "object": object });
    event["object"]["metadata"]["resourceVersion"] = version.to_string().into();
    Some(event)
}
