//! What people reach for when Solr is slow: `top --queries` and `threads`.

pub mod queries;
pub mod threads;
