//! Kubernetes quantities, such as `500m` and `2Gi`.

use std::cmp::Ordering;

use kube_quantity::ParsedQuantity;
use serde_json::Value;

/// Compares two quantities. None if either cannot be read.
pub fn compare_quantities(a: &Value, b: &Value) -> Option<Ordering> {
    let parse = |value: &Value| ParsedQuantity::try_from(value.as_str()?).ok()?.to_bytes_f64();
    parse(a)?.partial_cmp(&parse(b)?)
}
