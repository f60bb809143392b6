//! The collections that we make for a while, and that no client knows.

use crate::backup::series::is_scratch;
use crate::config_set::upload_of;

/// Whether an upload or a restore has made the collection or config set for its own use.
pub fn is_own(name: &str) -> bool {
    is_scratch(name) || upload_of(name).is_some()
}

/// Whether Solr's text names one of them, or one of their cores.
pub fn is_named_in(text: &str) -> bool {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"._-".contains(c));
    words
        .filter(|word| word.contains('.'))
        .any(|word| is_own(word.rsplit_once("_shard").map_or(word, |it| it.0).trim_end_matches('.')))
}
