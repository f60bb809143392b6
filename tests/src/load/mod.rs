//! The load of a real indexer and its readers: batches over pooled connections, through the common Service, with no
//! retry. Afterwards every acknowledged write is looked for on every replica.

mod audit;
mod client;
mod generate;
mod outcome;

use std::io::Write;
use std::process::{Child, Stdio};

pub use self::client::Target;
pub use self::generate::generate;
pub use self::outcome::Outcome;
use crate::cloud::Cloud;
use crate::shell::{bin, command, pause};

/// A running `load` program. It writes to every collection that the cloud has.
pub struct Load(Child);

impl Load {
    pub fn on(cloud: &Cloud) -> Self {
        let line = format!("lab in {}/load --json {} {}", bin(), cloud.curl_flags, cloud.url);
        let load = Self(command(&line).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
        pause(3.0);
        load
    }

    /// Stops the load, and looks for every write that Solr acknowledged.
    pub fn finish(mut self) -> Outcome {
        writeln!(self.0.stdin.as_mut().unwrap()).unwrap();
        serde_json::from_slice(&self.0.wait_with_output().unwrap().stdout).expect("the load program has failed")
    }
}
