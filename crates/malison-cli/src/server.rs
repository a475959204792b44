//! Listens for HTTP connections, and serves them with the web app's router.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, TcpListener};
use std::ops::RangeInclusive;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use malison_web::WebApp;

/// A connection that has not sent a request's headers after this long is closed.
const HEADER_TIMEOUT: Duration = Duration::from_secs(10);
/// The pause after a failed accept, as when there are no file descriptors left.
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(100);
/// Each connection takes a file descriptor, and macOS allows 256 by default.
const MAX_OPEN_FILES: u64 = 8192;

/// Binds the first free port in `ports`.
pub fn bind_listener(address: Ipv4Addr, ports: RangeInclusive<u16>) -> io::Result<TcpListener> {
    let mut results = ports.map(|port| TcpListener::bind((address, port)));
    results
        .find(|result| !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::AddrInUse))
        .unwrap_or(Err(ErrorKind::AddrInUse.into()))
}

/// This machine's most likely address on a home network.
pub fn find_lan_address() -> Option<Ipv4Addr> {
    let addresses = if_addrs::get_if_addrs().ok()?.into_iter().filter_map(|interface| match interface.ip() {
        IpAddr::V4(ip) if !ip.is_loopback() && !ip.is_link_local() => Some(ip),
        _ => None,
    });
    // Containers and virtual machines tend to use 172.16/12.
    addresses.min_by_key(|ip| [192, 10].iter().position(|first| *first == ip.octets()[0]).unwrap_or(2))
}

/// Serves until the process ends. Each change is a transaction, so it may end at any time.
pub fn run_server(listener: TcpListener, web: &WebApp) -> io::Result<()> {
    let _ = rlimit::increase_nofile_limit(MAX_OPEN_FILES);
    listener.set_nonblocking(true)?;
    tokio::runtime::Runtime::new()?.block_on(async {
        tokio::spawn(web.poll_changes());
        let (listener, service) =
            (tokio::net::TcpListener::from_std(listener)?, TowerToHyperService::new(web.build_router()));
        let mut builder = http1::Builder::new();
        builder.timer(TokioTimer::new()).header_read_timeout(HEADER_TIMEOUT);
        loop {
            match listener.accept().await {
                Ok((stream, _)) => {
                    let _ = stream.set_nodelay(true);
                    tokio::spawn(builder.serve_connection(TokioIo::new(stream), service.clone()));
                }
                Err(_) => tokio::time::sleep(ACCEPT_RETRY_DELAY).await,
            }
        }
    })
}
