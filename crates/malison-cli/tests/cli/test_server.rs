//! A `malison serve` process, and a client with the GM's key.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};

use ureq::Agent;
use ureq::http::Request;

pub struct TestServer {
    child: Child,
    pub base_url: String,
    key: String,
    agent: Agent,
}

impl TestServer {
    pub fn new(mut command: Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let link = lines.find(|line| line.starts_with("http")).unwrap();
        let (base, key) = link.split_once("/?key=").unwrap();
        let agent = Agent::config_builder().proxy(None).max_redirects(0).http_status_as_error(false).build().into();
        Self { child, base_url: base.into(), key: key.into(), agent }
    }

    /// `body` is sent as JSON if `path` is under `/api`, and otherwise as a form.
    fn send_request(&self, method: &str, path: &str, body: &str) -> ureq::http::Response<ureq::Body> {
        let content_type =
            if path.starts_with("/api") { "application/json" } else { "application/x-www-form-urlencoded" };
        let request = Request::builder().method(method).uri(format!("{}{path}", self.base_url));
        let request =
            request.header("authorization", format!("Bearer {}", self.key)).header("content-type", content_type);
        let response = match method {
            "GET" | "DELETE" => self.agent.run(request.body(()).unwrap()),
            _ => self.agent.run(request.body(body).unwrap()),
        };
        response.unwrap_or_else(|error| panic!("{method} {path}: {error}"))
    }

    /// Asserts that the request succeeds, and returns a reader of the response body.
    pub fn open_stream(&self, method: &str, path: &str, body: &str) -> impl Read + Send + use<> {
        let response = self.send_request(method, path, body);
        assert!(
            response.status().as_u16() < 400,
            "{method} {path}: {}",
            response.into_body().read_to_string().unwrap()
        );
        response.into_body().into_reader()
    }

    /// Returns the response's status and body, even if the request fails.
    #[allow(dead_code, reason = "the benchmark shares this file")]
    pub fn try_request(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        let response = self.send_request(method, path, body);
        (response.status().as_u16(), response.into_body().read_to_string().unwrap())
    }

    pub fn request_bytes(&self, method: &str, path: &str, body: &str) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.open_stream(method, path, body).read_to_end(&mut bytes).unwrap();
        bytes
    }
}

impl Drop for TestServer {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).unwrap();
    }
}
