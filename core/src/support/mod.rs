//! Small helpers that know nothing about Solr.

pub mod json;
pub(crate) mod quantity;
pub(crate) mod settings;
pub mod text;
