//! Helpers for Kubernetes objects held as JSON.

use serde_json::Value;
use sha2::{Digest, Sha256};

/// Removes null fields, which to the API server are absent ones.
pub fn without_nulls(mut value: Value) -> Value {
    retain(&mut value, &|_, field| !field.is_null());
    value
}

/// Keeps the fields that `keep` accepts, at every depth, innermost first.
pub fn retain(value: &mut Value, keep: &impl Fn(&str, &Value) -> bool) {
    match value {
        Value::Object(fields) => fields.retain(|key, field| {
            retain(field, keep);
            keep(key, field)
        }),
        Value::Array(items) => items.iter_mut().for_each(|item| retain(item, keep)),
        _ => {}
    }
}

/// `base` with the fields of `overlay` laid over it. Lists are replaced whole, and nulls change nothing.
pub fn merged(mut base: Value, overlay: Value) -> Value {
    match (&mut base, overlay) {
        (_, Value::Null) => base,
        (Value::Object(fields), Value::Object(overlay)) => {
            for (key, value) in overlay {
                let old = fields.remove(&key).unwrap_or_default();
                fields.insert(key, merged(old, value));
            }
            base
        }
        (_, overlay) => overlay,
    }
}

/// The elements of a list, or none if it is no list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The string, or an empty one if it is no string.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The element of a list of containers, variables or volumes that has this name.
pub fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    items(list).iter().find(|item| item["name"] == name).unwrap_or(&Value::Null)
}

/// A short, stable digest.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().take(8).map(|byte| format!("{byte:02x}")).collect()
}
