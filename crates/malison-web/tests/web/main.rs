//! Integration tests of the server, over real connections.

mod amend;
mod api;
mod api_input;
mod credentials;
mod guards;
mod imports;
mod lab;
mod openapi;
mod pages;
mod secrets;
mod test_server;

use serde_json::{Value, json};
use test_server::{TestResponse, TestServer};

const FORM_HEADER: (&str, &str) = ("content-type", "application/x-www-form-urlencoded");
const JSON_HEADER: (&str, &str) = ("content-type", "application/json");

fn build_wound_body(character_name: &str) -> Value {
    json!({ "who": [character_name], "options": { "kind": "wound" } })
}

impl TestServer {
    fn get_revision(&self) -> i64 {
        self.get("/api/party").parse_json()["revision"].as_i64().unwrap()
    }

    fn adjust_character(&self, character_name: &str, change: &str) {
        self.post("/api/commands", json!({ "adjust": { "who": [character_name], "set": [change] } })).parse_json();
    }

    fn answer_roll(&self, prompt: &Value, answer: Value) -> TestResponse {
        self.post(&format!("/api/roll/{}", prompt["ticket"].as_str().unwrap()), answer)
    }

    fn add_pack(&self, text: &str) {
        self.post("/api/rules", json!([{ "add": { "file": "house.toml", "text": text } }])).parse_json();
    }
}
