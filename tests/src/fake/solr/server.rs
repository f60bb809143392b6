//! The part of Solr's HTTP API that the controller and the plugin use.

use std::collections::BTreeMap;
use std::convert::Infallible;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use solrcloud_core::security::passwords::{admits, hashed};
use solrcloud_core::solr_state::cluster_state::ClusterState;
use solrcloud_core::support::json::{items, text};
use solrcloud_core::testing;
use tokio::io::DuplexStream;

use super::{Node, Shard};
use crate::fake::http::{Reply, query_of, reply};
use crate::fake::world::{Shared, TICK, World};

type Query = BTreeMap<String, String>;
type Outcome = Result<Value, (u16, String)>;

/// None if no Solr runs in the pod.
pub fn connect(world: &Shared, pod: &str) -> Option<DuplexStream> {
    let (uid, world) = (world.lock().solr.behind(pod)?.uid.clone(), world.clone());
    let (near, far) = tokio::io::duplex(1 << 16);
    let service = service_fn(move |request| {
        let answer = answer(world.clone(), uid.clone(), request);
        async { Ok::<_, Infallible>(answer.await) }
    });
    tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(far), service));
    Some(near)
}

async fn answer(world: Shared, uid: String, request: hyper::Request<Incoming>) -> Reply {
    let (head, body) = request.into_parts();
    let body =
        serde_json::from_slice(&body.collect().await.map(|it| it.to_bytes()).unwrap_or_default()).unwrap_or_default();
    let (path, query): (_, Query) = (head.uri.path(), query_of(&head.uri).into_iter().collect());
    let login = head.headers.get("authorization").map(|it| STANDARD.decode(&it.as_bytes()["Basic ".len()..]).unwrap());
    while world.lock().is_held(&query) {
        tokio::time::sleep(TICK).await;
    }
    match world.lock().call_solr(&uid, login.map(|it| String::from_utf8(it).unwrap()), path, &query, &body) {
        Ok(Value::String(bytes)) => {
            Reply::new(Full::from(bytes.chars().map(|it| it as u8).collect::<Vec<u8>>()).boxed_unsync())
        }
        Ok(body) => reply(200, body),
        Err((code, message)) => reply(code, json!({ "error": { "msg": message, "code": code } })),
    }
}

fn given<'a>(query: &'a Query, name: &str) -> &'a str {
    query.get(name).map_or("", String::as_str)
}

fn shard_in<'a>(shards: &'a mut [Shard], query: &Query) -> Result<&'a mut Shard, (u16, String)> {
    let is_it = |it: &&mut Shard| it.collection == given(query, "collection") && it.name == given(query, "shard");
    shards.iter_mut().find(is_it).ok_or((400, "Invalid shard".into()))
}

impl World {
    fn is_held(&self, query: &Query) -> bool {
        let is_deposed = |shard: &Shard| shard.is_deposed(given(query, "core_node_name"), &self.zookeeper);
        self.solr.holds_step_downs && self.solr.shards.iter().any(is_deposed)
    }

    pub fn security(&self) -> Value {
        self.zookeeper.znodes.get("/security.json").map_or(Value::Null, |it| serde_json::from_slice(&it.data).unwrap())
    }

    fn call_solr(&mut self, uid: &str, login: Option<String>, path: &str, query: &Query, body: &Value) -> Outcome {
        let is_connected = self.zookeeper.is_up && self.solr.nodes.get(uid).is_some_and(|node| node.has_joined);
        if !is_connected {
            return Err((503, "Host Unavailable: Not connected to zk".into()));
        }
        let security = self.security();
        let is_known =
            login.as_ref().and_then(|it| it.split_once(':')).map(|(user, password)| admits(&security, user, password));
        if !security.is_null() && !is_known.unwrap_or(path.starts_with("/solr/admin/info/")) {
            return Err((401, "Bad credentials".into()));
        }
        match (path.trim_start_matches("/solr/admin/"), given(query, "action")) {
            ("info/health", _) => Ok(json!({ "status": "OK" })),
            ("collections", action) => self.collections_api(action, query),
            ("cores", "STATUS") => Ok(self.core_status(&self.solr.nodes[uid], given(query, "core"))),
            ("cores", "REJOINLEADERELECTION") => {
                let shard = shard_in(&mut self.solr.shards, query)?;
                shard.join_election(given(query, "core_node_name"), &self.solr.nodes[uid], &mut self.zookeeper);
                Ok(json!({}))
            }
            ("metrics", _) => Ok(self.metrics(&self.solr.nodes[uid])),
            ("authentication" | "authorization", _) => Ok(self.edit_security(uid, body)),
            _ if path.ends_with("/select") => match self.solr.nodes[uid].flag("searchError") {
                Some(error) => Err((500, error.into())),
                None => Ok(json!({ "response": { "numFound": 100 } })),
            },
            _ if path.ends_with("/admin/segments") => {
                let made = if self.solr.commits_have_no_time { json!({}) } else { json!({ "commitTimeMSec": "1" }) };
                let info = json!({ "segmentsFileName": "segments_2", "userData": made });
                Ok(json!({ "info": info, "segments": { "_0": { "size": 100, "sizeInBytes": 1 << 20 } } }))
            }
            _ if path.ends_with("/update") => {
                self.solr.commits_have_no_time &= given(query, "prepareCommit").is_empty();
                Ok(json!({}))
            }
            // The start of a segments file, with each byte as a character.
            _ if path.ends_with("/replication") => {
                let created_by = char::from(self.solr.indexes_created_by.unwrap_or(9));
                Ok(format!("\x3f\u{d7}\x6c\x17\x08segments{}\x09\0\0{created_by}", "\0".repeat(21)).into())
            }
            _ => Err((404, format!("the fake has no {path}"))),
        }
    }

    fn collections_api(&mut self, action: &str, query: &Query) -> Outcome {
        let live_nodes = self.zookeeper.children("/live_nodes");
        match action {
            "LIST" => {
                Ok(json!({ "collections": self.solr.shards.iter().map(|it| &it.collection).collect::<Vec<_>>() }))
            }
            "OVERSEERSTATUS" => Ok(json!({ "leader": live_nodes.first() })),
            "CLUSTERSTATUS" => {
                let is_asked = |it: &&Shard| query.get("collection").is_none_or(|name| *name == it.collection);
                let shards = self.solr.shards.iter().filter(is_asked).map(Shard::state).collect();
                Ok(testing::reply(&ClusterState { live_nodes: live_nodes.into_iter().collect(), shards }))
            }
            "ADDREPLICA" => {
                self.solr.copied_nothing |= self.solr.commits_have_no_time;
                let node = self.solr.nodes.values().find(|node| node.name == given(query, "node"));
                let (node, core) = (node.ok_or((400, "the node is not live".into()))?, given(query, "name"));
                let shard = shard_in(&mut self.solr.shards, query)?;
                if shard.cores.iter().any(|it| it.replica.core == core) {
                    return Err((400, "Another replica with the same core name already exists".into()));
                }
                shard.add(core, serde_json::from_value(json!(given(query, "type"))).unwrap(), node);
                Ok(json!({}))
            }
            "DELETEREPLICA" => {
                let (shard, name) = (shard_in(&mut self.solr.shards, query)?, given(query, "replica"));
                let at =
                    shard.cores.iter().position(|it| it.replica.name == name).ok_or((400, "Invalid replica".into()))?;
                if shard.believes_it_leads.as_deref() != Some(name) {
                    shard.leave_election(name, &mut self.zookeeper);
                }
                shard.cores.remove(at);
                Ok(json!({}))
            }
            _ => Err((400, format!("the fake has no {action}"))),
        }
    }

    fn cores_on<'a>(&'a self, node: &'a Node) -> impl Iterator<Item = &'a str> {
        let cores = self.solr.shards.iter().flat_map(|shard| &shard.cores);
        cores.filter(|it| it.replica.node == node.name && it.volume == node.volume).map(|it| it.replica.core.as_str())
    }

    /// Every shard is taking writes, which is when a hand-off has the most to do.
    fn core_status(&self, node: &Node, asked: &str) -> Value {
        let version = jiff::Timestamp::now().as_millisecond();
        let mut status = if asked.is_empty() { json!({}) } else { json!({ asked: {} }) };
        for core in self.cores_on(node).filter(|core| asked.is_empty() || *core == asked) {
            status[core] =
                json!({ "index": { "version": version, "numDocs": 100, "current": false, "sizeInBytes": 1 << 20 } });
        }
        json!({ "status": status, "initFailures": {} })
    }

    fn metrics(&self, node: &Node) -> Value {
        let mut metrics = json!({
            "solr.jvm": { "memory.heap.used": 100 << 20, "memory.heap.max": 400 << 20 },
            "solr.node": { "CONTAINER.fs.usableSpace": self.solr.free_bytes.unwrap_or(90 << 30), "CONTAINER.fs.totalSpace": 100_u64 << 30 },
        });
        for core in self.cores_on(node) {
            metrics[format!("solr.core.{core}")] = json!({ "CORE.coreName": core, "SEARCHER.searcher.numDocs": 100, "INDEX.sizeInBytes": self.solr.core_bytes.unwrap_or(1 << 20) });
        }
        json!({ "metrics": metrics })
    }

    fn edit_security(&mut self, uid: &str, commands: &Value) -> Value {
        let mut security = self.security();
        for (login, password) in commands["set-user"].as_object().into_iter().flatten() {
            security["authentication"]["credentials"][login] = hashed(text(password), b"salt").into();
        }
        for login in items(&commands["delete-user"]) {
            security["authentication"]["credentials"][text(login)] = Value::Null;
        }
        for (login, roles) in commands["set-user-role"].as_object().into_iter().flatten() {
            security["authorization"]["user-role"][login] = roles.clone();
        }
        for list in ["/authentication/credentials", "/authorization/user-role"] {
            security.pointer_mut(list).and_then(Value::as_object_mut).unwrap().retain(|_, it| !it.is_null());
        }
        self.solr.nodes[uid].write(&mut self.zookeeper, "/security.json", &security.to_string()).unwrap();
        security
    }
}
