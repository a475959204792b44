//! The OpenAPI document, with a path for each action that the packs declare.

use std::sync::LazyLock;

use axum::extract::State;
use axum::{Extension, Json};
use malison::Rules;
use malison_app::ErrorReport;
use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, ReplaceConstValue};
use serde_json::{Value, json};

use super::action_schemas::{describe_actions, describe_creation_options};
use super::client_schemas::{add_tuple_items, remove_defaults, simplify_components};
use super::describe::describe_json;
use super::endpoint::Endpoint;
use super::routes::list_endpoints;
use crate::http::credentials::Credentials;
use crate::http::error::Result;
use crate::state::SharedState;

const OPTIONS_POINTER: &str = "/requestBody/content/application~1json/schema/properties/options";

fn describe_endpoint(endpoint: &Endpoint, [input_generator, generator]: &mut [SchemaGenerator; 2]) -> Value {
    let mut input = (endpoint.describe_input)(input_generator);
    for name in endpoint
        .path
        .split('/')
        .filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'))
        .filter(|name| *name != "action")
    {
        input.add_parameter("path", name, json!({ "type": if name == "number" { "integer" } else { "string" } }));
    }
    let mut responses = (endpoint.describe_output)(generator);
    responses["default"] = json!({ "description": "Why nothing was done", "content": describe_json(generator.subschema_for::<ErrorReport>()) });
    let mut operation = json!({ "operationId": endpoint.id, "summary": endpoint.summary, "parameters": input.parameters, "responses": responses });
    if let Some(content) = input.body {
        operation["requestBody"] = json!({ "required": true, "content": content });
    }
    operation
}

fn replace_options(mut operation: Value, options: Value) -> Value {
    if let Some(schema) = operation.pointer_mut(OPTIONS_POINTER) {
        *schema = options;
    }
    operation
}

fn build_document(rules: &Rules) -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = "/components/schemas".into());
    let settings =
        settings.with_transform(RecursiveTransform(add_tuple_items)).with_transform(ReplaceConstValue::default());
    // A response has the fields that are serialised, which differ from those that a request needs.
    let (mut generators, mut paths) =
        ([settings.clone(), settings.for_serialize()].map(SchemaSettings::into_generator), json!({}));
    for endpoint in list_endpoints() {
        let operation = describe_endpoint(&endpoint, &mut generators);
        match endpoint.id {
            "take_action" => {
                for (key, summary, options) in describe_actions(rules) {
                    let mut operation = replace_options(operation.clone(), options);
                    (operation["operationId"], operation["summary"]) =
                        (format!("take_action_{key}").replace('-', "_").into(), summary.into());
                    paths[format!("/api/actions/{key}")][endpoint.method] = operation;
                }
            }
            "add_character" => {
                paths[endpoint.path][endpoint.method] = replace_options(operation, describe_creation_options(rules))
            }
            _ => paths[endpoint.path][endpoint.method] = operation,
        }
    }
    let mut schemas = generators.iter_mut().flat_map(|generator| generator.take_definitions(true)).collect();
    simplify_components(&mut schemas);
    let bearer = json!({ "type": "http", "scheme": "bearer", "description": "The `key` in the GM's link" });
    let mut document = json!({
        "openapi": "3.1.0",
        "info": { "title": "Malison", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "gm": [] }],
        "paths": paths,
        "components": { "securitySchemes": { "gm": bearer }, "schemas": schemas },
    });
    remove_defaults(&mut document);
    document
}

/// House rules belong to the campaign, so without the GM's secret this describes the printed rules.
pub async fn get_document(
    State(state): State<SharedState>,
    Extension(credentials): Extension<Credentials>,
) -> Result<Json<Value>> {
    static PUBLIC_DOCUMENT: LazyLock<Value> = LazyLock::new(|| build_document(&Rules::standard()));
    if credentials.is_valid(&state.get_gm_access().await) {
        return state.with_snapshot(|snapshot| Ok(Json(build_document(&snapshot.rules)))).await;
    }
    Ok(Json(PUBLIC_DOCUMENT.clone()))
}
