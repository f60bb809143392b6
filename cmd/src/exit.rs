//! Outcomes that have an exit code of their own.

/// An outcome with an exit code of its own. Any other error is 1.
#[derive(Debug, thiserror::Error)]
pub enum Unfinished {
    /// A wrong argument that clap cannot judge.
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Stalled(String),
    #[error("{0}")]
    NotYet(String),
}
