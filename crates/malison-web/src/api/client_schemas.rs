//! Rewrites the schema constructs that client generators reject or mistranslate.

use serde_json::{Map, Value, json};

const REFERENCE_PREFIX: &str = "#/components/schemas/";

/// Client generators need `items` beside a tuple's `prefixItems`.
pub fn add_tuple_items(schema: &mut schemars::Schema) {
    if let Some(items) = schema.get("prefixItems").cloned() {
        schema.insert("items".into(), json!({ "anyOf": items }));
    }
}

/// Applies `visit` to every object in `value`, parents first.
fn visit_objects(value: &mut Value, visit: &impl Fn(&mut Map<String, Value>)) {
    match value {
        Value::Object(object) => {
            visit(object);
            object.values_mut().for_each(|child| visit_objects(child, visit));
        }
        Value::Array(items) => items.iter_mut().for_each(|child| visit_objects(child, visit)),
        _ => {}
    }
}

/// Generators ignore the siblings of a `$ref`, which hold the tag of an internally tagged enum.
fn wrap_reference_siblings(variant: &mut Map<String, Value>) {
    if variant.contains_key("properties")
        && let Some(reference) = variant.remove("$ref")
    {
        let siblings = std::mem::take(variant);
        variant.insert("allOf".into(), json!([{ "$ref": reference }, siblings]));
    }
}

/// The tag value or the only property of an enum's variant, in PascalCase.
fn derive_variant_name(variant: &Map<String, Value>) -> Option<String> {
    let properties = variant.get("properties")?.as_object()?;
    let tag = properties.values().find_map(|property| property["enum"][0].as_str());
    let words = tag.or(properties.keys().next().map(String::as_str))?.split('_');
    Some(words.map(|word| word[..1].to_uppercase() + &word[1..]).collect())
}

/// Rewrites the `components.schemas` of a document.
pub fn simplify_components(schemas: &mut Map<String, Value>) {
    let mut variant_schemas = Map::new();
    for (name, schema) in schemas.iter_mut() {
        let Some(variants) = schema.get_mut("oneOf").and_then(Value::as_array_mut) else { continue };
        // Otherwise each documented unit variant becomes an enum type of its own.
        if let Some(values) = variants.iter().map(|variant| variant["enum"].as_array()).collect::<Option<Vec<_>>>() {
            let values: Vec<_> = values.into_iter().flatten().cloned().collect();
            schema.as_object_mut().map(|schema| schema.remove("oneOf"));
            (schema["type"], schema["enum"]) = ("string".into(), values.into());
            continue;
        }
        // openapi-python-client fails on inline objects in a component's union.
        for variant in variants.iter_mut().filter_map(Value::as_object_mut) {
            let Some(variant_name) = derive_variant_name(variant) else { continue };
            let key = format!("{name}{variant_name}Variant");
            wrap_reference_siblings(variant);
            let reference = Map::from_iter([("$ref".into(), format!("{REFERENCE_PREFIX}{key}").into())]);
            variant_schemas.insert(key, std::mem::replace(variant, reference).into());
        }
    }
    schemas.extend(variant_schemas);
    // Neither generator supports a union that refers directly to itself, so nested values are left untyped.
    for (name, schema) in schemas.iter_mut().filter(|(_, schema)| schema.get("anyOf").is_some()) {
        let reference = Value::from(format!("{REFERENCE_PREFIX}{name}"));
        visit_objects(schema, &|object| object.retain(|key, value| key != "$ref" || *value != reference));
    }
}

/// openapi-typescript makes a property that has a `default` required, even in a request.
pub fn remove_defaults(document: &mut Value) {
    visit_objects(document, &|object| {
        if object.get("type").is_some_and(|kind| !kind.is_object()) || object.contains_key("$ref") {
            object.remove("default");
        }
    });
}
