//! Submits a form's request, and redirects to the next page.

use axum::Form;
use axum::extract::State;
use axum::response::Redirect;
use malison_app::{IdempotencyKey, OperationKind, RequestOptions, RequestStatus, WriteRequest, WriteResult};
use sha2::{Digest, Sha256};

use crate::http::error::Result;
use crate::http::fields::Fields;
use crate::http::json::parse_json;
use crate::state::SharedState;

fn is_local_path(path: &str) -> bool {
    path.starts_with('/') && !path.contains("//") && path.chars().all(|c| c == '/' || c.is_ascii_alphanumeric())
}

pub fn redirect_after_request(status: &RequestStatus, next_path: &str) -> Redirect {
    match status {
        RequestStatus::Done(WriteResult { operation, .. }) => {
            let next_path = if operation.kind == OperationKind::Amend { "/log" } else { next_path };
            Redirect::to(&format!("{next_path}?done={}", operation.revision))
        }
        RequestStatus::Waiting(_) => Redirect::to("/roll"),
    }
}

/// Submits `request` once, however often the same `fields` are sent.
pub async fn submit_form(state: &SharedState, fields: &Fields, request: impl Into<WriteRequest>) -> Result<Redirect> {
    let key = fields.get("once").map(|_| format!("form {}", hex::encode(Sha256::digest(format!("{:?}", fields.0)))));
    let idempotency_key = key.map(|key| IdempotencyKey { key, fingerprint: String::new() });
    let (request, options) = (request.into(), RequestOptions { idempotency_key, ..fields.parse_request_options()? });
    let status = state.with_app(move |app| Ok(app.submit_request(request, options)?)).await?;
    Ok(redirect_after_request(&status, fields.get("next").filter(|path| is_local_path(path)).unwrap_or("/")))
}

/// Handles a button whose request was serialised into its page.
pub async fn submit_serialized_request(
    State(state): State<SharedState>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    submit_form(&state, &fields, parse_json::<WriteRequest>(fields.get_required("order")?)?).await
}
