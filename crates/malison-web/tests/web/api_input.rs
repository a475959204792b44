use serde_json::json;

use crate::{JSON_HEADER, TestServer, build_wound_body};

#[test]
fn unknown_and_inapplicable_input_is_refused_with_the_nearest_name() {
    let server = TestServer::with_characters(&["Gunther"]);
    for (path, body, expected) in [
        (
            "/api/commands",
            json!({ "step": { "action": "expose", "character": "Gunther" } }),
            "there is no field `character`",
        ),
        ("/api/commands", json!({ "retire": { "who": "Gunther", "bakc": true } }), "Did you mean `back`?"),
        (
            "/api/amend",
            json!({ "insert": { "command": { "step": { "action": "shield", "resolution": {} } } } }),
            "`resolution`",
        ),
        ("/api/rules", json!([{ "add": { "file": "a", "txt": "" } }]), "Did you mean `text`?"),
        ("/api/actions/expose", json!({ "who": [], "options": { "kind": "wound" } }), "`who` is empty"),
        ("/api/commands", json!({ "step": { "action": "shield", "who": [] } }), "`who` is empty"),
        ("/api/commands", json!({ "together": [] }), "`together` is empty"),
        ("/api/amend", json!({ "who": [] }), "`who` is empty"),
        ("/api/amend", json!({ "dice": [[1, "2"], [1, "3"]] }), "roll 1 is given twice"),
        (
            "/api/actions/expose",
            json!({ "options": { "kind": "wound" }, "own": { "Gunther": { "aura": 1 }, "@1": { "aura": 3 } } }),
            "`aura` twice",
        ),
        ("/api/undo", json!({ "times": 2 }), "takes no body"),
        ("/api/odds?trials=5", json!({ "example": "mine" }), "there is no parameter `trials`"),
        ("/api/odds", json!({ "example": "mine", "who": "Elsa" }), "`who` does not apply"),
        ("/api/lab/timeline", json!({ "example": "mine", "repeat": 2 }), "`repeat` does not apply"),
    ] {
        let response = server.post(path, body);
        assert!(response.status == 422 && response.text.contains(expected), "{response:?}");
    }
    for path in
        ["/api/log?cuont=1", "/api/party?player=Gunther", "/api/export/csv?plaer=Gunther", "/api/export/csv?player="]
    {
        assert_eq!(server.get(path).status, 422, "{path}");
    }
    assert_eq!(server.get_revision(), 1);
}

#[test]
fn a_retry_gets_the_first_result_whatever_the_order_of_its_keys() {
    let server = TestServer::with_characters(&[]);
    let import =
        || server.send_as_gm("POST", "/api/import", &[("idempotency-key", "a")], "Name,CI\nHeidi,44\n").parse_json();
    assert_eq!(import(), import());
    let send = |body| {
        server.send_as_gm("POST", "/api/actions/expose", &[JSON_HEADER, ("idempotency-key", "b")], body).parse_json()
    };
    assert_eq!(
        send(r#"{"options":{"kind":"wound","aura":1}}"#),
        send(r#"{ "options": { "aura": 1, "kind": "wound" } }"#)
    );
    assert_eq!(server.get_revision(), 2);
}

#[test]
fn a_players_export_has_only_what_they_know() {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    server.post("/api/actions/expose?dice=40", build_wound_body("Gunther")).parse_json();
    let log = server.get("/api/export/markdown?player=Gunther").text;
    assert!(log.starts_with("# What Gunther knows") && !log.contains("Elsa") && !log.contains("Corruption"), "{log}");
    assert!(server.get("/players").text.contains("/api/export/markdown?player=%401"));
}

#[test]
fn repeat_applies_to_the_first_step_and_not_to_the_advance() {
    let server = TestServer::with_characters(&["Gunther"]);
    let steps = json!([{ "action": "expose", "options": { "kind": "wound" } }, { "action": "advance", "options": { "by": "1 hour" } }]);
    let get_odds = |body| server.post("/api/odds", body).parse_json();
    assert_eq!(
        get_odds(json!({ "steps": steps, "set": { "repeat": 3 } })),
        get_odds(json!({ "steps": steps, "repeat": 3 }))
    );
}

#[test]
fn a_forms_odds_stop_at_the_first_event() {
    let server = TestServer::with_characters(&["Gunther"]);
    let page = server.get("/act/odds?do=expose&who=Gunther&o.kind=handling-pure&o.for=1+hour&until=yes&quick=yes").text;
    assert!(page.contains("At the first event"), "{page}");
}
