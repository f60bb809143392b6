//! A writer and a reader that never retry, and a watcher of shards, all through the common Service.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream, ToSocketAddrs};
use std::process::{Child, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use solrcloud_core::json::{items, text};

use crate::cloud::Cloud;
use crate::shell::{bin, command, pause};

const REQUESTS_A_SECOND: f64 = 20.0;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub queries: usize,
    pub failed_queries: Vec<String>,
    pub writes: usize,
    pub failed_writes: Vec<String>,
    pub slowest_write_seconds: f64,
    /// For how long Solr's own state showed a shard with no active copy on a live node.
    pub dark_seconds: f64,
    /// Each time that every replica became active again: when the last look that saw otherwise began.
    pub recovered_after: Vec<jiff::Timestamp>,
    /// The acknowledged writes; once checked, only those that are missing.
    pub lost: Vec<String>,
}

impl Outcome {
    #[track_caller]
    pub fn assert_safe(&self) {
        assert!(self.writes > self.failed_writes.len() + 20 && self.queries > 20, "there was no load: {self:?}");
        assert!(self.dark_seconds == 0.0 && self.lost.is_empty(), "{self:?}");
    }
}

pub struct Load(Child);

impl Load {
    pub fn on(cloud: &Cloud) -> Self {
        let line = format!("lab in {}/load {}:80", bin(), cloud.url.trim_start_matches("http://"));
        let load = Self(command(&line).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        pause(3.0);
        load
    }

    /// Stops the load, and looks for every write that Solr acknowledged.
    pub fn finish(self, cloud: &Cloud) -> Outcome {
        let mut outcome: Outcome = serde_json::from_slice(&self.0.wait_with_output().unwrap().stdout).unwrap();
        cloud.solr("docs/update?commit=true");
        let found = cloud.solr("docs/select?q=*:*&fl=id&rows=1000000");
        let found: HashSet<&str> = items(&found["response"]["docs"]).iter().map(|it| text(&it["id"])).collect();
        outcome.lost.retain(|id| !found.contains(id.as_str()));
        outcome
    }
}

/// Runs on the lab's node, until standard input is closed.
pub fn generate(service: &str) -> Outcome {
    let address = service.to_socket_addrs().unwrap().next().unwrap();
    let (stop, run) = (AtomicBool::new(false), fastrand::u32(..));
    let repeat = |rate: f64, step: &mut dyn FnMut()| {
        while !stop.load(Ordering::Relaxed) {
            let began = Instant::now();
            step();
            pause((1.0 / rate - began.elapsed().as_secs_f64()).max(0.0));
        }
    };
    let mut outcome = Outcome::default();
    let Outcome {
        queries,
        failed_queries,
        writes,
        failed_writes,
        slowest_write_seconds,
        dark_seconds,
        recovered_after,
        lost,
    } = &mut outcome;
    let mut write = || {
        let (id, began) = (format!("{run}-{writes}"), Instant::now());
        *writes += 1;
        match request(address, "docs/update", &json!([{ "id": id }]).to_string()) {
            Ok(_) => lost.push(id),
            Err(error) => failed_writes.push(error),
        }
        *slowest_write_seconds = slowest_write_seconds.max(began.elapsed().as_secs_f64());
    };
    let mut query = || {
        *queries += 1;
        failed_queries.extend(request(address, "docs/select?q=*:*&rows=0", "").err());
    };
    let (mut looked, mut short_at) = (Instant::now(), None);
    let mut watch = || {
        let began = jiff::Timestamp::now();
        if let Ok(serving) = request(address, "admin/collections?action=CLUSTERSTATUS", "").map(|it| serving(&it)) {
            let is_dark = serving.iter().any(|copies| !copies.contains(&true));
            *dark_seconds += if is_dark { looked.elapsed().as_secs_f64() } else { 0.0 };
            if serving.concat().contains(&false) {
                short_at = Some(began)
            } else {
                recovered_after.extend(short_at.take())
            }
        }
        looked = Instant::now();
    };
    std::thread::scope(|scope| {
        scope.spawn(|| repeat(REQUESTS_A_SECOND, &mut write));
        scope.spawn(|| repeat(REQUESTS_A_SECOND, &mut query));
        scope.spawn(|| repeat(8.0, &mut watch));
        drop(std::io::stdin().read_to_end(&mut Vec::new()));
        stop.store(true, Ordering::Relaxed);
    });
    outcome
}

/// For each shard, whether each copy is active on a live node.
fn serving(reply: &Value) -> Vec<Vec<bool>> {
    let live = items(&reply["cluster"]["live_nodes"]);
    let serves = |replica: &Value| replica["state"] == "active" && live.contains(&replica["node_name"]);
    let shards = reply["cluster"]["collections"]["docs"]["shards"].as_object().unwrap().values();
    shards.map(|shard| shard["replicas"].as_object().unwrap().values().map(serves).collect()).collect()
}

/// One connection for each request, so that each meets the Service as it is now.
fn request(address: SocketAddr, path: &str, body: &str) -> Result<Value, String> {
    let exchange = || {
        let mut stream = TcpStream::connect_timeout(&address, Duration::from_secs(5))?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        let (method, length) = (if body.is_empty() { "GET" } else { "POST" }, body.len());
        let head =
            format!("{method} /solr/{path} HTTP/1.0\r\nContent-Type: application/json\r\nContent-Length: {length}");
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
        std::io::read_to_string(stream)
    };
    let reply = exchange().unwrap_or_else(|error| error.to_string());
    let body = reply.split_once("\r\n\r\n").map_or(reply.as_str(), |(_, body)| body);
    let parsed: Value = serde_json::from_str(body).unwrap_or_default();
    if parsed["responseHeader"]["status"] == 0 {
        return Ok(parsed);
    }
    let why: String = parsed["error"]["msg"].as_str().unwrap_or(body).chars().take(200).collect();
    Err(format!("{} {why}", jiff::Timestamp::now().strftime("%H:%M:%S%.1f")))
}

#[test]
fn an_active_copy_on_a_dead_node_does_not_serve() {
    use solrcloud_core::testing::{cluster, reply};
    assert_eq!(serving(&reply(&cluster(2, &["0* 1d", "v* 1r"]))), [[true, false], [false, false]]);
}
