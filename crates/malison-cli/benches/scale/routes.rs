//! Benchmarks of requests over loopback, with a player event stream open for each of the first twenty characters.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use crate::commands::build_command;
use crate::test_server::TestServer;

const MAX_PLAYER_STREAMS: usize = 20;
const UNDO: &str = "POST /api/undo";
const STEPS: &str = r#"{"steps": [{"action": "expose", "who": ["C1"], "options": {"kind": "wound"}}]}"#;

/// Each request, its body, and the request that reverts it. Upper-case words are per-campaign placeholders.
const ROUTES: &[(&str, &str, &str)] = &[
    ("GET /", "", ""),
    ("GET /characters/1", "", ""),
    ("GET /characters/new", "", ""),
    ("GET /act?do=expose", "", ""),
    ("GET /act/odds?HANDLING&quick=yes", "", ""),
    ("GET /act/odds?HANDLING", "", ""),
    ("POST /act", "do=expose&o.kind=wound&EVERYONE", UNDO),
    ("POST /characters/1", "who=C1&edit=set&what=wounds&value=5", UNDO),
    ("POST /rules", "name=week_days&value=8", UNDO),
    ("GET /log", "", ""),
    ("GET /log/LAST", "", ""),
    ("GET /log/LAST/amend?preview=yes&who=C1&o.kind=wound", "", ""),
    ("GET /lab?HANDLING", "", ""),
    ("GET /lab/answer?HANDLING&quick=yes", "", ""),
    ("GET /players", "", ""),
    ("GET /rules", "", ""),
    ("GET /import", "", ""),
    ("GET /reference", "", ""),
    ("GET PLAYER", "", ""),
    ("GET /openapi.json", "", ""),
    ("GET /api/party", "", ""),
    ("GET /api/characters/C1", "", ""),
    ("GET /api/characters/C1/history", "", ""),
    ("GET /api/characters/C1/player", "", ""),
    ("GET /api/log", "", ""),
    ("GET /api/log/LAST", "", ""),
    ("GET /api/rules", "", ""),
    ("POST /api/characters", r#"{"name": "Otto"}"#, UNDO),
    ("POST /api/actions/expose", r#"{"who": ["C1"], "options": {"kind": "wound"}}"#, UNDO),
    ("POST /api/amend", r#"{"options": {"aura": 1}}"#, UNDO),
    (UNDO, "", "POST /api/redo"),
    ("PUT /api/tables/mutations", "01-60 Horns\n61-00 Fur\n", UNDO),
    ("POST /api/import", "Name,CI\nOtto,50\nPia,60\n", UNDO),
    ("POST /api/odds", STEPS, ""),
    ("POST /api/lab/party", STEPS, ""),
    ("GET /api/export/markdown", "", ""),
    ("GET /api/backup", "", ""),
];

struct BenchmarkServer {
    server: TestServer,
    placeholders: [(&'static str, String); 4],
}

impl BenchmarkServer {
    fn new(path: &Path) -> Self {
        let server = TestServer::new(build_command(path, "serve --port 0"));
        let request_json =
            |method, path: &str| serde_json::from_slice::<Value>(&server.request_bytes(method, path, "")).unwrap();
        let character_count = request_json("GET", "/api/party")["characters"].as_array().unwrap().len();
        let create_player_link = |number| {
            let link =
                request_json("PUT", &format!("/api/characters/C{number}/link"))["link"].as_str().unwrap().to_owned();
            format!("/p/{}", link.rsplit('/').next().unwrap())
        };
        for number in 1..=character_count.min(MAX_PLAYER_STREAMS) {
            let mut events = server.open_stream("GET", &format!("{}/events", create_player_link(number)), "");
            std::thread::spawn(move || std::io::copy(&mut events, &mut std::io::sink()));
        }
        let placeholders = [
            ("HANDLING", "do=expose&o.kind=handling-pure&o.for=10+turns&EVERYONE".into()),
            ("EVERYONE", (1..=character_count).map(|number| format!("&who=C{number}")).collect()),
            ("LAST", request_json("GET", "/api/log")[0]["number"].to_string()),
            ("PLAYER", create_player_link(1)),
        ];
        Self { server, placeholders }
    }

    fn send_request(&self, request: &str, body: &str) {
        let substitute = |text: &str| {
            self.placeholders
                .iter()
                .fold(text.to_owned(), |text, (placeholder, value)| text.replace(placeholder, value))
        };
        if let Some((method, path)) = request.split_once(' ') {
            self.server.request_bytes(method, &substitute(path), &substitute(body));
        }
    }
}

pub fn benchmark_routes(paths: &[PathBuf]) {
    let servers: Vec<_> = paths.iter().map(|path| BenchmarkServer::new(path)).collect();
    super::print_heading("Route");
    for (request, body, reset) in ROUTES {
        let reset = |server: &BenchmarkServer| {
            server.send_request(reset, "");
            // The shortest realistic interval between a user's requests.
            std::thread::sleep(Duration::from_millis(30));
        };
        super::benchmark_row(request, &servers, |server| server.send_request(request, body), reset);
    }
}
