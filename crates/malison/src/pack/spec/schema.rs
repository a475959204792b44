//! The JSON Schema of a pack's file.

use std::borrow::Cow;

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use super::ast::Effect;
use super::parser::FORMS;
use super::{Formula, Header, Map, Pack, RowSpec};

/// The JSON Schema that gives editors completion and help in a pack.
///
/// It is in draft 7, which the TOML extensions of editors read.
pub fn generate_schema() -> Value {
    let mut generator =
        SchemaSettings::draft07().with_transform(RecursiveTransform(adapt_schema_for_layering)).into_generator();
    let (header, formula) = (generator.subschema_for::<Header>(), generator.subschema_for::<Formula>());
    let mut schema = generator.into_root_schema_for::<Pack>().to_value();
    schema["title"] = json!("Malison pack");
    schema["required"] = json!(["pack"]);
    schema["properties"]["pack"] = header.to_value();
    // A setting, or any other part that has a `value`, may be changed by giving that alone.
    let setting = &mut schema["properties"]["settings"]["additionalProperties"];
    *setting = json!({ "anyOf": [formula, setting.take()] });
    schema["properties"].as_object_mut().map(|keys| keys.shift_remove("replace"));
    schema
}

/// TOML has no null, and any table may say `replace = true`.
fn adapt_schema_for_layering(schema: &mut Schema) {
    schema.remove("default");
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|name| name != "null");
    }
    if let Some(Value::Array(forms)) = schema.get_mut("anyOf") {
        forms.retain(|form| form["type"] != "null");
    }
    // Only the header and the forms of effects have required keys, and they are never merged.
    let is_atomic = schema.get("required").is_some();
    if schema.get("type").is_some_and(|name| name == "object") && !is_atomic {
        let help = "Take the place of what earlier packs have here, instead of adding to it.";
        let keys = schema.ensure_object().entry("properties").or_insert(json!({}));
        keys["replace"] = json!({ "description": help, "type": "boolean" });
    }
}

impl JsonSchema for Effect {
    fn schema_name() -> Cow<'static, str> {
        "Effects".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let effect_schema = generator.subschema_for::<Self>();
        let build_form_schema = |(verb, other_keys): &(&str, &[&str])| {
            let is_effect_key = |key: &str| ["then", "else", "do", "pass", "fail", "apart", "secretly"].contains(&key);
            let keys = other_keys
                .iter()
                .chain([verb])
                .map(|key| (key.to_string(), if is_effect_key(key) { effect_schema.clone() } else { true.into() }));
            json_schema!({ "type": "object", "required": [verb], "properties": keys.collect::<Map<_>>(), "additionalProperties": false })
        };
        let simple_forms =
            [json_schema!({ "type": "string" }), json_schema!({ "type": "array", "items": effect_schema })];
        let forms: Vec<Schema> = simple_forms
            .into_iter()
            .chain(FORMS.iter().map(build_form_schema))
            .chain([generator.subschema_for::<RowSpec>()])
            .collect();
        json_schema!({ "anyOf": forms })
    }
}
