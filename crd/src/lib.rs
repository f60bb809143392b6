//! The SolrCloud API: a superset of the Apache Solr Operator's `solr.apache.org/v1beta1`.
//!
//! Fields hold what the user wrote. Defaults are applied by the accessors, on reading.

mod addressability;
mod backup;
mod kube_options;
mod schema;
mod security;
mod spec;
mod status;
mod storage;
mod update;
mod zookeeper;

pub use addressability::*;
pub use backup::*;
pub use kube_options::*;
pub use schema::{OWNER_ANNOTATION, OWNER_NAME, definition};
pub use security::*;
pub use spec::*;
pub use status::*;
pub use storage::*;
pub use update::*;
pub use zookeeper::*;

/// Labels, annotations and other text maps.
pub type TextMap = std::collections::BTreeMap<String, String>;

/// The trimmed text, or `None` if it is absent or empty. The Apache operator stores unset text as `""`.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
