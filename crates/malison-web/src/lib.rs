//! The GM's screen, the players' view and the HTTP API, as a router. The caller provides the listener.
//!
//! It knows no rule and makes no decision: it parses requests for [`malison_app`], and formats the results.
//!
//! ```no_run
//! use malison_web::{NetworkOptions, WebApp};
//! # async fn serve() -> Result<(), Box<dyn std::error::Error>> {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
//! let network = NetworkOptions { port: listener.local_addr()?.port(), ..NetworkOptions::default() };
//! let web = WebApp::new(malison_app::App::new("campaign.malison"), network)?;
//! println!("{}", web.format_local_link());
//! tokio::spawn(web.poll_changes());
//! axum::serve(listener, web.build_router()).await?;
//! # Ok(()) }
//! ```

#![warn(missing_docs)]

mod api;
mod assets;
mod gm;
mod html;
mod http;
mod middleware;
mod player;
mod router;
mod state;

pub use router::WebApp;
pub use state::site::NetworkOptions;
