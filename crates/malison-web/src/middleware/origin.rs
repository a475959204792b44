//! Refuses requests from other sites.

use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use malison::error;
use tower_http::cors::{AllowHeaders, AllowMethods, AllowOrigin, CorsLayer};

use crate::http::credentials::Credentials;
use crate::http::error::{HttpError, Result};
use crate::state::SharedState;

pub fn get_header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Checks the `Host` and the `Origin`, and adds the request's [`Credentials`] to it.
pub async fn check_origin(State(state): State<SharedState>, request: Request, next: Next) -> Result<Response> {
    let ((mut parts, body), site) = (request.into_parts(), &state.site);
    let read_header = |name| get_header(&parts.headers, name);
    let Some(host) = read_header("host").filter(|host| site.accepts_host(host)) else {
        let error = error!(NotAllowed, "this server does not answer to that name")
            .with_hint("See `--lan` and `--url` in `malison serve --help`");
        return Err(HttpError::new(StatusCode::FORBIDDEN, error));
    };
    let is_navigation = parts.method.is_safe() && read_header("sec-fetch-dest") == Some("document");
    let is_cross_origin = read_header("origin").is_some_and(|origin| !site.is_own_origin(origin, host))
        || !is_navigation && matches!(read_header("sec-fetch-site"), Some("cross-site" | "same-site"));
    if is_cross_origin
        && !read_header("origin").is_some_and(|origin| site.allows_cross_origin(origin, parts.uri.path()))
    {
        let error = error!(NotAllowed, "another site cannot use this server")
            .with_hint("See `--allow-origin` in `malison serve --help`");
        return Err(HttpError::new(StatusCode::FORBIDDEN, error));
    }
    // A page of an allowed origin needs the key itself, and cannot use the session of a GM who visits it.
    let credentials = Credentials::parse(&parts, (!is_cross_origin).then(|| site.format_cookie_name()).as_deref());
    parts.extensions.insert(credentials);
    let is_write = !parts.method.is_safe();
    let response = next.run(Request::from_parts(parts, body)).await;
    if is_write {
        state.broadcaster.notify_change();
    }
    Ok(response)
}

pub fn build_cors_layer(state: SharedState) -> CorsLayer {
    let is_allowed = move |origin: &axum::http::HeaderValue, request: &axum::http::request::Parts| {
        origin.to_str().is_ok_and(|origin| state.site.allows_cross_origin(origin, request.uri.path()))
    };
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(is_allowed.clone()))
        .allow_private_network(tower_http::cors::AllowPrivateNetwork::predicate(is_allowed))
        .allow_methods(AllowMethods::mirror_request())
        .allow_headers(AllowHeaders::mirror_request())
}
