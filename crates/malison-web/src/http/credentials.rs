//! The GM's credentials in a request, and the session cookie.

use axum::http::request::Parts;
use axum::http::{HeaderValue, header};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use malison_app::GmAccess;

use super::fields::Fields;

#[derive(Clone)]
pub struct Credentials {
    /// The `key` in the query.
    link_key: Option<String>,
    bearer_token: Option<String>,
    session_tokens: Vec<String>,
}

impl Credentials {
    /// `cookie_name` is `None` if cookies do not count for this request.
    pub fn parse(request: &Parts, cookie_name: Option<&str>) -> Self {
        let authorization =
            request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        // Browsers also send the cookies of other apps on this host, which may hold any bytes.
        let headers =
            request.headers.get_all(header::COOKIE).iter().map(|value| String::from_utf8_lossy(value.as_bytes()));
        let cookies =
            headers.flat_map(Cookie::split_parse).flatten().filter(|cookie| Some(cookie.name()) == cookie_name);
        Self {
            link_key: Fields::from(request.uri.query()).get("key").map(Into::into),
            bearer_token: authorization
                .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
                .map(|(_, token)| token.trim().into()),
            session_tokens: cookies.map(|cookie| cookie.value().into()).collect(),
        }
    }

    pub fn has_link_key(&self, access: &GmAccess) -> bool {
        self.link_key.as_ref().is_some_and(|key| access.is_key(key))
    }

    pub fn find_session(&self, access: &GmAccess) -> Option<&str> {
        self.session_tokens.iter().find(|token| access.is_session(token)).map(String::as_str)
    }

    pub fn is_valid(&self, access: &GmAccess) -> bool {
        self.has_link_key(access)
            || self.bearer_token.as_ref().is_some_and(|key| access.is_key(key))
            || self.find_session(access).is_some()
    }
}

/// The `Set-Cookie` value that stores a session token for a year.
pub fn format_session_cookie(name: &str, token: &str, is_secure: bool) -> HeaderValue {
    let cookie =
        Cookie::build((name, token)).path("/").max_age(Duration::days(365)).http_only(true).same_site(SameSite::Strict);
    cookie.secure(is_secure).to_string().try_into().expect("the name and the token are ASCII")
}
