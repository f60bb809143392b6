//! Schemas for the fields that the derived one does not fit.

use k8s_openapi::api::core::v1::Volume;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::Value;

pub(crate) fn walk(schema: &mut Value, visit: &mut impl FnMut(&mut serde_json::Map<String, Value>)) {
    let Some(schema) = schema.as_object_mut() else { return };
    visit(schema);
    for (key, child) in schema {
        match (key.as_str(), child) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(|field| walk(field, visit)),
            ("items" | "additionalProperties", child) => walk(child, visit),
            _ => {}
        }
    }
}

/// A Kubernetes type without its descriptions. With them, the CRD would be too large for `kubectl apply`.
pub(crate) fn terse<T: JsonSchema>(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = generator.subschema_for::<T>().to_value();
    walk(&mut schema, &mut |schema| drop(schema.remove("description")));
    Schema::try_from(schema).unwrap_or_default()
}

pub(crate) fn volume_source(generator: &mut SchemaGenerator) -> Schema {
    let mut schema = terse::<Volume>(generator);
    schema.remove("required");
    if let Some(Value::Object(fields)) = schema.get_mut("properties") {
        fields.remove("name");
    }
    schema
}

pub(crate) fn budget(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "x-kubernetes-int-or-string": true,
        "x-kubernetes-validations": [{
            "rule": "type(self) == int || self.matches('^([0-9]{1,9}|([0-9]{1,2}|100)%)$')",
            "message": "must be a number (0 for no limit) or a percentage from 0% to 100%",
        }],
    })
}

pub(crate) fn anything(_: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true })
}

/// For types that are too large to include twice. The API server checks them in the StatefulSet.
pub(crate) fn list_of_objects(generator: &mut SchemaGenerator) -> Schema {
    json_schema!({ "type": "array", "items": anything(generator) })
}
