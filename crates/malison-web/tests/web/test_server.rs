//! A real server on a free loopback port, and a client for it.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::PathBuf;
use std::time::Duration;

use malison_app::App;
use malison_web::{NetworkOptions, WebApp};
use serde_json::{Value, json};
use ureq::Agent;
use ureq::http::{HeaderMap, Request};

pub struct TestServer {
    pub base_url: String,
    pub key: String,
    pub path: PathBuf,
    agent: Agent,
    _directory: tempfile::TempDir,
}

#[derive(Debug)]
pub struct TestResponse {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl TestResponse {
    /// Asserts that the request succeeded, and parses the body.
    #[track_caller]
    pub fn parse_json(&self) -> Value {
        assert!(self.status < 300, "{self:?}");
        serde_json::from_str(&self.text).unwrap()
    }
}

impl TestServer {
    pub fn with_network_options(options: NetworkOptions) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("campaign.malison");
        let (mut app, listener) = (App::new(&path), TcpListener::bind("127.0.0.1:0").unwrap());
        app.create_campaign(&[], 0, Some(1)).unwrap();
        let web = WebApp::new(app, NetworkOptions { port: listener.local_addr().unwrap().port(), ..options }).unwrap();
        let link = web.format_local_link();
        let (base, key) = link.split_once("/?key=").unwrap();
        listener.set_nonblocking(true).unwrap();
        std::thread::spawn(move || {
            tokio::runtime::Runtime::new().unwrap().block_on(async {
                tokio::spawn(web.poll_changes());
                axum::serve(tokio::net::TcpListener::from_std(listener).unwrap(), web.build_router()).await
            })
        });
        let config = Agent::config_builder().http_status_as_error(false).max_redirects(0).proxy(None);
        // The timeout makes a hanging test fail.
        let agent = config.timeout_global(Some(Duration::from_secs(600))).build().into();
        Self { base_url: base.into(), key: key.into(), path, agent, _directory: directory }
    }

    /// Starts a server whose campaign has a WFRP character for each of `names`.
    pub fn with_characters(names: &[&str]) -> Self {
        let server = Self::with_network_options(NetworkOptions::default());
        for name in names {
            server
                .post("/api/characters", json!({ "name": name, "game": "wfrp", "options": { "ci": 50 } }))
                .parse_json();
        }
        server
    }

    /// Sends a request with only `headers`, and no added credentials.
    pub fn send_anonymous(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> TestResponse {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.base_url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let response = match method {
            "GET" | "DELETE" => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(request.body(body).unwrap()),
        };
        let (parts, mut body) = response.unwrap().into_parts();
        let text = String::from_utf8_lossy(&body.read_to_vec().unwrap()).into();
        TestResponse { status: parts.status.as_u16(), headers: parts.headers, text }
    }

    pub fn send_as_gm(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> TestResponse {
        self.send_anonymous(
            method,
            path,
            &[headers, &[("authorization", &format!("Bearer {}", self.key))]].concat(),
            body,
        )
    }

    pub fn get(&self, path: &str) -> TestResponse {
        self.send_as_gm("GET", path, &[], "")
    }

    pub fn post(&self, path: &str, body: Value) -> TestResponse {
        self.send_as_gm("POST", path, &[("content-type", "application/json")], &body.to_string())
    }

    /// Creates the player link of the character `name`, and returns its path.
    pub fn create_player_link(&self, name: &str) -> String {
        let link = self.send_as_gm("PUT", &format!("/api/characters/{name}/link"), &[], "").parse_json();
        link["link"].as_str().unwrap().replace(&self.base_url, "")
    }

    /// Returns the raw event lines of the stream at `path`, without keep-alive comments.
    pub fn open_event_stream(&self, path: &str) -> impl Iterator<Item = String> + Send + use<> {
        let body = self.agent.get(format!("{}{path}", self.base_url)).call().unwrap().into_body();
        BufReader::new(body.into_reader()).lines().map_while(Result::ok).filter(|line| !["", ":"].contains(&&**line))
    }
}
