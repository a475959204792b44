//! Answers a retried request with its first result, before any of its work is done again.

use axum::body::Bytes;
use axum::extract::{FromRequest, Request, State};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use itertools::Itertools;
use malison::error;
use malison_app::IdempotencyKey;
use sha2::{Digest, Sha256};

use super::writes::WriteResponse;
use crate::http::error::{HttpError, Result};
use crate::http::fields::Fields;
use crate::state::SharedState;

const MAX_KEY_LENGTH: usize = 255;

/// Hashes what a request means. The order of its parameters and JSON keys, and its JSON spacing, do not count.
fn compute_fingerprint(request: &axum::http::request::Parts, body: &[u8]) -> String {
    let query = Fields::from(request.uri.query());
    let parameters = query.iter().filter(|(name, _)| !["key", "revision"].contains(name)).sorted().collect_vec();
    let json = serde_json::from_slice::<serde_json::Value>(body).ok().map(|mut json| {
        json.sort_all_objects();
        json.to_string()
    });
    let hash = Sha256::new().chain_update(format!("{} {} {parameters:?}", request.method, request.uri.path()));
    hex::encode(hash.chain_update(json.as_ref().map_or(body, String::as_bytes)).finalize())
}

pub async fn replay_retried_request(
    State(state): State<SharedState>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let Some(header) = request.headers().get("idempotency-key") else { return Ok(next.run(request).await) };
    let key =
        header.to_str().ok().filter(|key| (1..=MAX_KEY_LENGTH).contains(&key.len())).map(|key| format!("api {key}"));
    let key = key.ok_or_else(|| {
        error!(InvalidInput, "an idempotency key is 1 to {limit} ASCII characters", limit = MAX_KEY_LENGTH)
    })?;
    let (mut parts, body) = request.into_parts();
    let body = Bytes::from_request(Request::from_parts(parts.clone(), body), &()).await;
    let body = body.map_err(|rejection| HttpError::from_rejection(rejection.status(), rejection.body_text()))?;
    let key = IdempotencyKey { key, fingerprint: compute_fingerprint(&parts, &body) };
    parts.extensions.insert(key.clone());
    match state.with_app(move |app| Ok(app.find_request_status(&key)?)).await? {
        Some(status) => Ok(WriteResponse(status).into_response()),
        None => Ok(next.run(Request::from_parts(parts, body.into())).await),
    }
}
