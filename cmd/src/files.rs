//! Reads the files that users name.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use solrcloud_core::files::input::SIZE_LIMIT;
use solrcloud_core::files::{input, report};
use solrcloud_core::model::snapshot::Snapshot;

/// Parses a file, or standard input for `-`.
pub fn parse<T, E: std::fmt::Display>(path: &Path, limit: u64, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<T> {
    let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
    let bytes = read(path, limit).with_context(|| format!("cannot read {name}"))?;
    parse(&input::decode(&bytes)).map_err(|error| anyhow!("cannot use {name}: {error}"))
}

fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let too_large = || format!("it is larger than the limit of {} MiB", limit >> 20);
    let mut bytes = Vec::new();
    if path == "-" {
        std::io::stdin().take(limit + 1).read_to_end(&mut bytes)?;
    } else {
        let file = std::fs::File::open(path)?;
        let size = file.metadata()?.len();
        ensure!(size <= limit, too_large());
        bytes.reserve(size as usize + 1);
        file.take(limit + 1).read_to_end(&mut bytes)?;
    }
    ensure!(bytes.len() as u64 <= limit, too_large());
    Ok(bytes)
}

pub fn report(path: &Path) -> Result<Snapshot> {
    parse(path, SIZE_LIMIT, report::read)
}
