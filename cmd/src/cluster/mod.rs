//! The plugin's way into Kubernetes and Solr.

mod access;
mod api_client;
mod cloud;
mod connection;
mod dry_run;
mod exec_login;
mod forward;
pub mod in_pod;
pub mod logs;
mod session;

pub use self::cloud::{Cloud, FIGURES_PATIENCE, NoSuchCloud, explain_reference};
pub use self::connection::Connection;
pub use self::forward::open_port;
pub use self::session::{Controller, NO_CONTROLLER, Session, explain, without_kind};
