//! Derives an OpenAPI operation from a handler's signature, so that the two cannot disagree.

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Value, json};

use crate::http::error::Result;
use crate::http::json::JsonBody;

/// What an operation takes.
#[derive(Default)]
pub struct OperationInput {
    pub parameters: Vec<Value>,
    /// The body's schema, by media type.
    pub body: Option<Value>,
}

impl OperationInput {
    pub fn has_parameter(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter["name"] == name)
    }

    pub fn add_parameter(&mut self, location: &str, name: &str, mut schema: Value) {
        let description = schema.as_object_mut().and_then(|schema| schema.remove("description")).unwrap_or("".into());
        self.parameters.push(json!({ "in": location, "name": name, "description": description, "required": location == "path", "schema": schema }));
    }
}

/// An extractor.
pub trait DescribeInput {
    fn describe_input(_input: &mut OperationInput, _generator: &mut SchemaGenerator) {}
}

/// A handler's result.
pub trait DescribeOutput {
    /// The successful responses, by status.
    fn describe_output(generator: &mut SchemaGenerator) -> Value;
}

pub trait DescribeHandler<Arguments> {
    type Output: DescribeOutput;

    fn describe_arguments(generator: &mut SchemaGenerator) -> OperationInput;
}

macro_rules! impl_describe_handler {
    ($($argument:ident),*) => {
        impl<F: Fn($($argument),*) -> R, R: Future<Output = Result<O>>, O: DescribeOutput, $($argument: DescribeInput),*>
            DescribeHandler<($($argument,)*)> for F
        {
            type Output = O;

            fn describe_arguments(generator: &mut SchemaGenerator) -> OperationInput {
                let mut input = OperationInput::default();
                $($argument::describe_input(&mut input, generator);)*
                input
            }
        }
    };
}

impl_describe_handler!(A);
impl_describe_handler!(A, B);
impl_describe_handler!(A, B, C);
impl_describe_handler!(A, B, C, D);

pub fn describe_json(schema: impl Into<Value>) -> Value {
    json!({ "application/json": { "schema": schema.into() } })
}

impl<T> DescribeInput for State<T> {}
impl<T> DescribeInput for Extension<T> {}
/// Path parameters are described from the route's path.
impl<T> DescribeInput for Path<T> {}

impl<T: JsonSchema> DescribeInput for Query<T> {
    fn describe_input(input: &mut OperationInput, generator: &mut SchemaGenerator) {
        for (name, schema) in
            T::json_schema(generator).get("properties").and_then(Value::as_object).into_iter().flatten()
        {
            input.add_parameter("query", name, schema.clone());
        }
    }
}

impl<T: JsonSchema> DescribeInput for JsonBody<T> {
    fn describe_input(input: &mut OperationInput, generator: &mut SchemaGenerator) {
        input.body = Some(describe_json(generator.subschema_for::<T>()));
    }
}

impl DescribeInput for Bytes {
    fn describe_input(input: &mut OperationInput, _: &mut SchemaGenerator) {
        input.body =
            Some(json!({ "application/octet-stream": { "schema": { "type": "string", "format": "binary" } } }));
    }
}

impl<T: JsonSchema> DescribeOutput for Json<T> {
    fn describe_output(generator: &mut SchemaGenerator) -> Value {
        json!({ "200": { "description": "Success", "content": describe_json(generator.subschema_for::<T>()) } })
    }
}

/// Declares a response that is not JSON, with the media types that it can have.
macro_rules! raw_response {
    ($($name:ident: $($media_type:literal => $schema:tt),+;)*) => {$(
        pub struct $name(pub Response);

        impl IntoResponse for $name {
            fn into_response(self) -> Response {
                self.0
            }
        }

        impl DescribeOutput for $name {
            fn describe_output(_: &mut SchemaGenerator) -> Value {
                json!({ "200": { "description": "Success", "content": { $($media_type: { "schema": $schema }),+ } } })
            }
        }
    )*};
}

raw_response! {
    TextFile: "text/plain" => { "type": "string" };
    LogFile: "text/markdown" => { "type": "string" }, "text/csv" => { "type": "string" }, "application/json" => { "type": "object", "additionalProperties": true };
    BinaryFile: "application/octet-stream" => { "type": "string", "format": "binary" };
    EventStream: "text/event-stream" => { "type": "string" };
}
