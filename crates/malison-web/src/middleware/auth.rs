//! Authenticates the GM.

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::Response;
use malison::error;

use super::origin::get_header;
use crate::http::credentials::{Credentials, format_session_cookie};
use crate::http::error::{HttpError, Result};
use crate::state::SharedState;

pub async fn require_gm(
    State(state): State<SharedState>,
    Extension(credentials): Extension<Credentials>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let access = state.get_gm_access().await;
    if !credentials.is_valid(&access) {
        let error =
            error!(NotAllowed, "this needs the GM's secret").with_hint("Open the link that `malison serve` printed");
        return Err(HttpError::new(StatusCode::UNAUTHORIZED, error));
    }
    // The link starts a session, so that the key need not stay in the address bar for the table to read.
    let starts_session = credentials.has_link_key(&access)
        && credentials.find_session(&access).is_none()
        && !request.uri().path().starts_with("/api/");
    let is_secure = state.site.uses_https(get_header(request.headers(), "host").unwrap_or_default());
    let mut response = next.run(request).await;
    if starts_session {
        let cookie = format_session_cookie(&state.site.format_cookie_name(), &access.create_session()?, is_secure);
        response.headers_mut().insert(header::SET_COOKIE, cookie);
    }
    Ok(response)
}
