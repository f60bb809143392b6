//! A config set: the files that collections share.

use std::collections::BTreeMap;

use jiff::Timestamp;

/// The most bytes that a config set may have.
pub const SIZE_LIMIT: u64 = 64 << 20;
/// The most files that it may have.
pub const MOST_FILES: usize = 5000;
/// The file that every config set has at its root.
pub const SOLRCONFIG: &str = "solrconfig.xml";
/// The names of a schema, in the order in which Solr looks for them.
pub const SCHEMAS: [&str; 3] = ["managed-schema", "managed-schema.xml", "schema.xml"];

/// The contents of each file, by its path with `/` between folders.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConfigSet(pub BTreeMap<String, Vec<u8>>);

impl ConfigSet {
    /// The name of the schema that Solr reads.
    pub fn schema(&self) -> Option<&'static str> {
        let config = self.0.get(SOLRCONFIG).map(|bytes| String::from_utf8_lossy(bytes)).unwrap_or_default();
        let mut present = SCHEMAS.into_iter().filter(|name| self.0.contains_key(*name));
        let is_classic = config.split("<!--").any(|part| {
            part.split_once("-->")
                .map_or(part, |(_, after_comment)| after_comment)
                .contains("ClassicIndexSchemaFactory")
        });
        if is_classic { present.next_back() } else { present.next() }
    }
}

/// When a file in ZooKeeper was written.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    /// When it was created.
    pub first: Timestamp,
    /// When it got its present content.
    pub last: Timestamp,
}

/// Whether the path stays inside the folder that it is joined to, on any system.
pub fn is_plain_path(path: &str) -> bool {
    path.split('/').all(|segment| !["", ".", ".."].contains(&segment) && !segment.contains(['\\', ':', '\0']))
}

/// Whether Solr takes this as the name of a collection, an alias or a config set.
pub fn is_solr_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    !name.starts_with('-') && name.chars().all(is_allowed) && name.chars().any(|c| c != '.')
}
