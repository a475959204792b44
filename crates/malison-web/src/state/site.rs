//! The hosts and origins that the server accepts.

use std::net::{IpAddr, Ipv4Addr};

use axum::http::Uri;
use axum::http::uri::Authority;
use itertools::Itertools;
use malison::{Error, error};

/// Who may reach the server, besides this machine.
#[derive(Clone, Debug, Default)]
pub struct NetworkOptions {
    /// The port that the caller listens on.
    pub port: u16,
    /// Whether devices on the local network may connect, by this machine's IP address.
    pub allows_lan: bool,
    /// This machine's address on the local network, for the players' links.
    pub lan_address: Option<Ipv4Addr>,
    /// The URL at which a tunnel or a proxy serves it, such as `https://table.example`.
    pub public_url: Option<String>,
    /// Other sites whose pages may call the API with the GM's key, such as `http://localhost:30000`.
    pub allowed_origins: Vec<String>,
}

pub struct Site {
    port: u16,
    allows_lan: bool,
    public_host: Option<Authority>,
    public_url: Option<String>,
    allowed_origins: Vec<String>,
}

fn parse_ip_address(host: &Authority) -> Option<IpAddr> {
    match host.host() {
        "localhost" => Some(Ipv4Addr::LOCALHOST.into()),
        name => name.trim_matches(['[', ']']).parse().ok(),
    }
}

/// Returns the origin as a browser writes it, and its host.
fn parse_origin(url: &str) -> Result<(String, Authority), Error> {
    let parse = || {
        let uri =
            url.to_lowercase().parse::<Uri>().ok().filter(|uri| uri.path_and_query().is_none_or(|path| path == "/"))?;
        let (scheme, host) = (uri.scheme_str()?, uri.authority()?.as_str());
        let host = host
            .strip_suffix([("http", ":80"), ("https", ":443")].iter().find(|(known, _)| *known == scheme)?.1)
            .unwrap_or(host);
        Some((format!("{scheme}://{host}"), host.parse().ok()?))
    };
    parse()
        .ok_or_else(|| error!(InvalidInput, "`{value}` is not an address such as https://table.example", value = url))
}

impl Site {
    pub fn new(options: NetworkOptions) -> Result<Self, Error> {
        let NetworkOptions { port, allows_lan, lan_address, public_url, allowed_origins } = options;
        let (public_url, public_host) = public_url.as_deref().map(parse_origin).transpose()?.unzip();
        let allowed_origins =
            allowed_origins.iter().map(|url| parse_origin(url)).map_ok(|(origin, _)| origin).try_collect()?;
        let public_url = public_url.or(lan_address.map(|address| format!("http://{address}:{port}")));
        Ok(Self { port, allows_lan, public_host, public_url, allowed_origins })
    }

    pub fn format_local_url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    /// The URL to give to other devices.
    pub fn get_public_url(&self) -> Option<&str> {
        self.public_url.as_deref()
    }

    pub fn format_player_link(&self, secret: &str) -> String {
        format!("{}/p/{secret}", self.public_url.clone().unwrap_or_else(|| self.format_local_url()))
    }

    /// Browsers share cookies between ports, so each server has its own name for its cookie.
    pub fn format_cookie_name(&self) -> String {
        format!("malison-{}", self.port)
    }

    /// Whether a browser reaches `host` over HTTPS. It does too if a proxy has replaced the host with a loopback one.
    pub fn uses_https(&self, host: &str) -> bool {
        let is_lan_address =
            host.parse().ok().and_then(|host| parse_ip_address(&host)).is_some_and(|ip| !ip.is_loopback());
        self.get_public_url().is_some_and(|url| url.starts_with("https:")) && !is_lan_address
    }

    /// Another site can point its own name at this machine, but cannot pass as an IP address.
    pub fn accepts_host(&self, host: &str) -> bool {
        host.parse::<Authority>().is_ok_and(|host| {
            parse_ip_address(&host).is_some_and(|ip| self.allows_lan || ip.is_loopback())
                || Some(&host) == self.public_host.as_ref()
        })
    }

    pub fn is_own_origin(&self, origin: &str, host: &str) -> bool {
        origin.strip_prefix("http://") == Some(host) || Some(origin) == self.get_public_url()
    }

    /// Whether a page from `origin` may call `path`.
    pub fn allows_cross_origin(&self, origin: &str, path: &str) -> bool {
        (path.starts_with("/api/") || path == "/openapi.json")
            && self.allowed_origins.iter().any(|allowed| allowed == origin)
    }
}
