//! One operation of the API: its route and its description.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use axum::handler::Handler;
use axum::middleware::Next;
use axum::response::Response;
use axum::routing::{self, MethodRouter};
use malison::{Error, bail};
use schemars::SchemaGenerator;
use serde_json::Value;

use super::describe::{DescribeHandler, DescribeOutput, OperationInput};
use crate::http::error::Result;
use crate::http::fields::Fields;
use crate::http::limits::MAX_BODY_BYTES;
use crate::state::SharedState;

pub struct Endpoint {
    pub id: &'static str,
    pub method: &'static str,
    pub path: &'static str,
    pub summary: &'static str,
    pub route: MethodRouter<SharedState>,
    pub body_limit: usize,
    pub describe_input: fn(&mut SchemaGenerator) -> OperationInput,
    pub describe_output: fn(&mut SchemaGenerator) -> Value,
}

macro_rules! constructors {
    ($($method:ident),*) => {$(
        pub fn $method<T: 'static, A, H: Handler<T, SharedState> + DescribeHandler<A>>(path: &'static str, handler: H, summary: &'static str) -> Self {
            Self {
                id: std::any::type_name::<H>().rsplit("::").next().unwrap_or_default(),
                method: stringify!($method),
                path,
                summary,
                route: routing::$method(handler),
                body_limit: MAX_BODY_BYTES,
                describe_input: H::describe_arguments,
                describe_output: H::Output::describe_output,
            }
        }
    )*};
}

impl Endpoint {
    constructors!(get, post, put, delete);

    pub fn with_body_limit(self, body_limit: usize) -> Self {
        Self { body_limit, ..self }
    }
}

/// Refuses a query parameter or a body that the operation would ignore.
pub async fn reject_unknown_input(input: Arc<OperationInput>, mut request: Request, next: Next) -> Result<Response> {
    let names = input
        .parameters
        .iter()
        .filter(|parameter| parameter["in"] == "query")
        .filter_map(|parameter| parameter["name"].as_str());
    let names: Vec<_> = names.chain(["key"]).collect();
    if let Some((name, _)) =
        Fields::from(request.uri().query()).0.iter().find(|(name, _)| !names.contains(&name.as_str()))
    {
        return Err(Error::unknown_name("parameter", name, names).into());
    }
    if input.body.is_none() {
        let body = to_bytes(std::mem::replace(request.body_mut(), Body::empty()), MAX_BODY_BYTES).await;
        if !body.is_ok_and(|body| matches!(body.trim_ascii(), b"" | b"{}" | b"null")) {
            bail!(InvalidInput, "`{path}` takes no body", path = request.uri().path());
        }
    }
    Ok(next.run(request).await)
}
