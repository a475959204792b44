use std::collections::HashSet;

use serde_json::{Value, json};

use crate::{TestServer, build_wound_body};

#[test]
fn every_operation_has_its_own_id_and_a_schema_for_each_response() {
    let (document, mut ids) = (TestServer::with_characters(&[]).get("/openapi.json").parse_json(), HashSet::new());
    for operation in
        document["paths"].as_object().unwrap().values().flat_map(|methods| methods.as_object().unwrap().values())
    {
        assert!(ids.insert(operation["operationId"].as_str().unwrap()), "{operation}");
        let mut contents = operation["responses"]
            .as_object()
            .unwrap()
            .values()
            .flat_map(|response| response["content"].as_object().unwrap().values());
        assert!(
            contents.all(|content| content["schema"].as_object().is_some_and(|schema| !schema.is_empty())),
            "{operation}"
        );
    }
    assert!(ids.len() >= 54);
}

#[test]
fn responses_match_their_schemas() {
    let server = TestServer::with_characters(&["Gunther"]);
    let (document, example) = (server.get("/openapi.json").parse_json(), json!({ "example": "inquest" }));
    let tune = json!({ "example": "inquest", "vary": ["corruption"], "at_most": "50%" });
    for (template, url, body) in [
        ("/api/actions/expose", "/api/actions/expose?dice=99", build_wound_body("Gunther")),
        ("/api/actions/expose", "/api/actions/expose?ask=all", build_wound_body("Gunther")),
        ("/api/amend/preview", "/api/amend/preview", json!({ "strike": true })),
        ("/api/odds", "/api/odds", json!({ "example": "inquest", "moments": ["1 day"] })),
        ("/api/lab/timeline", "/api/lab/timeline", example.clone()),
        ("/api/lab/party", "/api/lab/party", example),
        ("/api/lab/tune", "/api/lab/tune", tune),
        ("/api/party", "/api/party", Value::Null),
        ("/api/rules", "/api/rules", Value::Null),
        ("/api/status", "/api/status", Value::Null),
        ("/api/log/{number}", "/api/log/2", Value::Null),
        ("/api/characters/{name}/player", "/api/characters/Gunther/player", Value::Null),
    ] {
        let (method, response) =
            if body.is_null() { ("get", server.get(url)) } else { ("post", server.post(url, body)) };
        let mut schema =
            document["paths"][template][method]["responses"]["200"]["content"]["application/json"]["schema"].clone();
        schema["components"] = document["components"].clone();
        let validator = jsonschema::validator_for(&schema).unwrap();
        validator.validate(&response.parse_json()).unwrap_or_else(|error| panic!("{url}: {error}"));
        assert!(!validator.is_valid(&json!({})), "{url}");
    }
}
