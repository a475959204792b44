//! JSON for bots and virtual tabletops. One table gives both the routes and their OpenAPI description.

mod action_schemas;
mod client_schemas;
mod describe;
mod endpoint;
mod files;
mod idempotency;
mod odds;
mod odds_body;
mod openapi;
mod queries;
mod routes;
mod writes;

pub use openapi::get_document;
pub use routes::build_routes;
