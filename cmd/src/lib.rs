//! `kubectl solr`. It is a library only so that the benchmark can draw the TUI; it has no API to rely on.
//!
//! `cluster` reads a cloud, `picture` works out what to show of it, `propose` turns a wish into a preview and a write,
//! and `commands` and `tui` put those before the user.

mod cli;
mod cluster;
mod commands;
mod files;
mod output;
#[doc(hidden)]
pub mod picture;
mod plan_text;
mod propose;
#[doc(hidden)]
pub mod tui;

use std::process::ExitCode;

use clap::Parser;

/// An outcome with an exit code of its own. Any other error is 1.
#[derive(Debug, thiserror::Error)]
enum Unfinished {
    /// A wrong argument that clap cannot judge.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Stalled(String),
    #[error("{0}")]
    NotYet(String),
}

#[doc(hidden)]
pub fn main() -> ExitCode {
    let run = || {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        let result = runtime.block_on(commands::run(cli::Cli::parse()));
        // A call that timed out may still be looking up a name.
        runtime.shutdown_background();
        result
    };
    let Err(error) = run() else { return ExitCode::SUCCESS };
    output::note(&format!("error: {error:#}"));
    ExitCode::from(match error.downcast_ref() {
        Some(Unfinished::Usage(_)) => 2,
        Some(Unfinished::Stalled(_)) => 3,
        Some(Unfinished::NotYet(_)) => 4,
        None => 1,
    })
}
