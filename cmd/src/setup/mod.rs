//! `install`, `uninstall` and `version`.

mod adoption;
pub mod install;
mod installed;
mod manifests;
mod readiness;
pub mod uninstall;
pub mod version;
