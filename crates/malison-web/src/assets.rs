//! The style sheets, scripts and icon, embedded in the binary.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::LazyLock;

use axum::Router;
use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;

use crate::http::error::Result;

macro_rules! text {
    ($($file:literal),*) => { concat!($(include_str!(concat!("../assets/", $file))),*) };
}

const SCRIPT_CONTENT_TYPE: &str = "text/javascript; charset=utf-8";
const ASSETS: [(&str, &str, &str); 7] = [
    (
        "malison.css",
        "text/css; charset=utf-8",
        text!(
            "css/base.css",
            "css/frame.css",
            "css/forms.css",
            "css/sheets.css",
            "css/story.css",
            "css/odds.css",
            "css/papers.css",
            "css/print.css"
        ),
    ),
    ("theme.js", SCRIPT_CONTENT_TYPE, text!("js/theme.js")),
    ("main.js", SCRIPT_CONTENT_TYPE, text!("js/main.js")),
    ("live.js", SCRIPT_CONTENT_TYPE, text!("js/live.js")),
    ("forms.js", SCRIPT_CONTENT_TYPE, text!("js/forms.js")),
    ("odds.js", SCRIPT_CONTENT_TYPE, text!("js/odds.js")),
    ("sigil.svg", "image/svg+xml", text!("sigil.svg")),
];

/// Returns the URL of the asset `name`. It includes a hash of all assets, so browsers may cache it indefinitely.
pub fn format_asset_url(name: &str) -> String {
    static VERSION: LazyLock<u64> = LazyLock::new(|| BuildHasherDefault::<DefaultHasher>::new().hash_one(ASSETS));
    format!("/assets/{:x}/{name}", *VERSION)
}

async fn serve_asset(Path((_, name)): Path<(String, String)>) -> Result<impl IntoResponse> {
    let asset = ASSETS.into_iter().find(|(asset_name, ..)| *asset_name == name);
    let (_, content_type, content) = asset.ok_or_else(|| malison::error!(NotFound, "there is no such file"))?;
    Ok(([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "max-age=31536000, immutable")], content))
}

pub fn build_routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    Router::new().route("/assets/{version}/{name}", get(serve_asset))
}
