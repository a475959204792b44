//! Gives every response its security headers, and every error the same form.

use axum::body;
use axum::extract::Request;
use axum::http::{HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::html::layout;
use crate::http::error::HttpError;

const SECURITY_HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    // With `no-referrer`, a browser would hide the Origin of our own forms.
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cache-control", "no-store"),
];
const MAX_REJECTION_BYTES: usize = 4096;

pub async fn finish_response(request: Request, next: Next) -> Response {
    let expects_json = request.uri().path().starts_with("/api/") || request.uri().path().ends_with(".json");
    let mut response = next.run(request).await;
    if response.status().is_client_error() || response.status().is_server_error() {
        response = format_error(response, expects_json).await;
    }
    for (name, value) in SECURITY_HEADERS {
        response.headers_mut().entry(HeaderName::from_static(name)).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Converts our errors and axum's rejections to JSON for programs, or to a page for people.
async fn format_error(response: Response, expects_json: bool) -> Response {
    let (mut parts, body) = response.into_parts();
    let error = match parts.extensions.remove::<HttpError>() {
        Some(error) => error,
        None => {
            let text = body::to_bytes(body, MAX_REJECTION_BYTES).await.ok().filter(|text| !text.is_empty());
            let reason = || parts.status.canonical_reason().unwrap_or_default().to_lowercase();
            HttpError::from_rejection(
                parts.status,
                text.map_or_else(reason, |text| String::from_utf8_lossy(&text).into()),
            )
        }
    };
    let mut response = if expects_json {
        error.into_response()
    } else {
        (error.status, layout::render_error_page(&error.error)).into_response()
    };
    response.headers_mut().extend(parts.headers.remove(header::ALLOW).map(|methods| (header::ALLOW, methods)));
    if parts.status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer realm=\"Malison\""));
    }
    response
}
