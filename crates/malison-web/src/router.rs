//! Assembles the routes and the middleware.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn, from_fn_with_state};
use malison::error;
use malison_app::App;
use tower_http::timeout::RequestBodyTimeoutLayer;

use crate::http::error::HttpError;
use crate::http::limits::MAX_BODY_BYTES;
use crate::middleware::{auth, origin, response};
use crate::state::site::{NetworkOptions, Site};
use crate::state::{ServerState, SharedState};
use crate::{api, assets, gm, player};

/// The longest pause in the middle of a request's body.
const BODY_TIMEOUT: Duration = Duration::from_secs(20);

/// A campaign, ready to be served.
pub struct WebApp {
    state: SharedState,
    gm_key: String,
}

impl WebApp {
    /// Opens the campaign, and generates the GM's key if it has none.
    pub fn new(mut app: App, network: NetworkOptions) -> Result<Self, malison::Error> {
        let (site, access) = (Site::new(network)?, app.get_gm_access()?);
        Ok(Self { gm_key: access.get_key().into(), state: Arc::new(ServerState::new(app, site, access)) })
    }

    /// The GM's link for this machine.
    pub fn format_local_link(&self) -> String {
        format!("{}/?key={}", self.state.site.format_local_url(), self.gm_key)
    }

    /// The GM's link for other devices, if they can reach the server.
    pub fn format_public_link(&self) -> Option<String> {
        Some(format!("{}/?key={}", self.state.site.get_public_url()?, self.gm_key))
    }

    /// A task that sends each change to the open event streams. The caller spawns it.
    pub fn poll_changes(&self) -> impl Future<Output = ()> + Send + use<> {
        self.state.clone().poll_changes()
    }

    /// Every route.
    pub fn build_router(&self) -> Router {
        let state = &self.state;
        let private_routes = gm::build_routes()
            .merge(api::build_routes(state))
            .route_layer(from_fn_with_state(state.clone(), auth::require_gm));
        Router::new()
            .merge(private_routes)
            .merge(player::build_routes())
            .merge(assets::build_routes())
            .route("/openapi.json", axum::routing::get(api::get_document))
            .fallback(async || HttpError::from(error!(NotFound, "there is no such page")))
            .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
            .layer(RequestBodyTimeoutLayer::new(BODY_TIMEOUT))
            .layer(from_fn_with_state(state.clone(), origin::check_origin))
            .layer(from_fn(response::finish_response))
            .layer(origin::build_cors_layer(state.clone()))
            .with_state(state.clone())
    }
}
