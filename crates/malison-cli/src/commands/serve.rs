//! The `serve` command, which starts the web app.

use std::net::Ipv4Addr;

use crate::server::{bind_listener, find_lan_address, run_server};
use anyhow::{Context, Result};
use clap::Args;
use malison_app::App;
use malison_web::{NetworkOptions, WebApp};
use serde_json::json;

use crate::context::CliContext;
use crate::output::{BOLD, DIM, PLAIN};

/// Fixed, so that player links stay valid across restarts.
const DEFAULT_PORT: u16 = 6254;

#[derive(Args)]
pub struct ServeArgs {
    /// The port; 0 for any that is free [default: 6254, or the next that is free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Let phones and other devices on your network connect
    #[arg(long)]
    lan: bool,
    /// The address at which a tunnel or a proxy serves it, such as https://table.example
    #[arg(long)]
    url: Option<String>,
    /// Let pages of this site call the API with the GM's key, as in http://localhost:30000; may be repeated
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Replace the GM's link, so that the old one no longer works
    #[arg(long)]
    new_link: bool,
}

pub fn serve_campaign(
    context: &mut CliContext,
    ServeArgs { port, lan, url, allow_origin, new_link }: ServeArgs,
) -> Result<()> {
    let address = if lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
    let ports = port.map_or(DEFAULT_PORT..=DEFAULT_PORT + 20, |port| port..=port);
    let listener = bind_listener(address, ports.clone())
        .with_context(|| format!("cannot listen on port {}. Choose another with --port", ports.start()))?;
    let mut app = App::new(&context.campaign_path);
    let verb = if app.open_or_create_campaign()? { "Made" } else { "Opened" };
    if new_link {
        app.replace_gm_key()?;
    }
    let (port, lan_address) = (listener.local_addr()?.port(), lan.then(find_lan_address).flatten());
    let web = WebApp::new(
        app,
        NetworkOptions { port, allows_lan: lan, lan_address, public_url: url, allowed_origins: allow_origin },
    )?;
    let (link, public_link, path) =
        (web.format_local_link(), web.format_public_link(), context.campaign_path.display().to_string());
    context.out.print_result(&json!({ "campaign": path, "link": link, "far_link": public_link }), |out| {
        out.print_text(PLAIN, format!("{verb} {path}. Here is the GM's link. Keep it from your players:"))?;
        out.print_text(BOLD, &link)?;
        match &public_link {
            Some(public_link) => {
                out.print_text(PLAIN, "From your other devices:").and_then(|()| out.print_text(BOLD, public_link))?
            }
            None if lan => out.print_text(PLAIN, "This computer seems to be on no network.")?,
            None => out.print_text(DIM, "Only this computer can connect. For the players' phones, add --lan.")?,
        }
        out.print_text(DIM, "Press Ctrl+C to stop. Everything is saved as it happens.")
    })?;
    context.out.flush()?;
    Ok(run_server(listener, &web)?)
}
