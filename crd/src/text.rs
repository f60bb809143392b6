//! Text as manifests have it.

/// Labels, annotations and other text maps.
pub type TextMap = std::collections::BTreeMap<String, String>;

/// The trimmed text, or `None` if it is absent or empty. The Apache operator stores unset text as `""`.
pub fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
