use serde_json::{Value, json};

use crate::{FORM_HEADER, TestServer, build_wound_body};

/// Concatenates every immediate response that a player can get, errors included, without the date and `player_path`.
fn collect_player_responses(server: &TestServer, player_path: &str) -> String {
    let requests = [
        ("GET", "", ""),
        ("GET", "/view.json", ""),
        ("GET", "/other", ""),
        ("GET", "/roll", ""),
        ("POST", "/roll", ""),
        ("POST", "/roll", "ticket=guess&faces=5"),
        ("GET", "x", ""),
    ];
    let responses = requests.map(|(method, path, body)| {
        let mut response = server.send_anonymous(method, &format!("{player_path}{path}"), &[FORM_HEADER], body);
        response.headers.remove("date");
        format!("{response:?}")
    });
    (responses.join("\n") + &server.open_event_stream(&format!("{player_path}/events")).next().unwrap())
        .replace(player_path, "")
}

fn build_step_command(action: &str, character_name: &str, options: Value) -> Value {
    json!({ "step": { "action": action, "who": [character_name], "options": options } })
}

/// Returns commands that must not be observable by Gunther's player, each with its dice.
fn list_secret_commands() -> Vec<(&'static str, Value)> {
    let build_adjustment =
        |character_name: &str, change: &str| ("", json!({ "adjust": { "who": [character_name], "set": [change] } }));
    vec![
        build_adjustment("Gunther", "ci=61"),
        build_adjustment("Gunther", "corruption=7"),
        // The exposure test is a critical success, and the threshold test then brings a mutation.
        ("1,60", build_step_command("expose", "Gunther", json!({ "kind": "wound" }))),
        build_adjustment("Gunther", "Ring.abilities=9"),
        build_adjustment("Gunther", "chaos_taint=2"),
        ("", json!({ "adjust": { "who": ["Gunther"], "timers": ["recovery=9 days"] } })),
        ("", json!({ "step": { "action": "advance", "options": { "by": "3 hours" } } })),
        ("99", build_step_command("expose", "Elsa", json!({ "kind": "wound" }))),
        ("", json!({ "add": { "name": "Spy", "game": "maledictum", "options": {} } })),
        ("", json!({ "reveal": { "who": "Elsa", "what": ["ci", "rolls"], "hide": false } })),
    ]
}

fn start_server_with_ring() -> TestServer {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    server
        .post("/api/commands", build_step_command("give", "Gunther", json!({ "name": "Ring", "category": "active" })))
        .parse_json();
    server
}

#[test]
fn a_secret_event_changes_no_player_response_and_sends_no_update() {
    let server = start_server_with_ring();
    let player_path = server.create_player_link("Gunther");
    let before = collect_player_responses(&server, &player_path);
    let (mut player_events, mut gm_events) = (
        server.open_event_stream(&format!("{player_path}/events")),
        server.open_event_stream(&format!("/api/events?key={}", server.key)),
    );
    player_events.next().and(gm_events.next()).unwrap();
    for (dice, command) in list_secret_commands() {
        server.post(&format!("/api/commands?dice={dice}"), command.clone()).parse_json();
        gm_events.next().unwrap();
        assert_eq!(collect_player_responses(&server, &player_path), before, "{command}");
    }
    let sheet = server.get("/api/characters/Gunther").parse_json();
    assert_eq!(sheet["measures"]["mutated"], 1, "there has to be something to hide");

    let prompt = server.post("/api/actions/expose?ask=tests", build_wound_body("Elsa")).parse_json();
    server.answer_roll(&prompt, json!({ "hand": true })).parse_json();
    assert_eq!(collect_player_responses(&server, &player_path), before, "another player's roll");

    server.adjust_character("Gunther", "nausea=1");
    assert!(
        player_events.next().unwrap().contains("Nausea"),
        "the first event sent to the player must be the visible change"
    );
}

#[test]
fn initial_secret_values_change_no_player_response() {
    let collect_responses = |game: &str, options: Value| {
        let server = TestServer::with_characters(&[]);
        server.post("/api/characters", json!({ "name": "Ada", "game": game, "options": options })).parse_json();
        collect_player_responses(&server, &server.create_player_link("Ada"))
    };
    assert_eq!(
        collect_responses("wfrp", json!({ "ci": 12, "corruption": 5 })),
        collect_responses("wfrp", json!({ "ci": 88 }))
    );
    assert_eq!(collect_responses("feng-shui", json!({ "long_term": 7 })), collect_responses("feng-shui", json!({})));
    assert_ne!(collect_responses("maledictum", json!({ "corruption": 3 })), collect_responses("maledictum", json!({})));
}

#[test]
fn a_drain_is_hidden_from_the_player_until_revealed() {
    let server = TestServer::with_characters(&["Gunther"]);
    server.post("/api/rules", json!([{ "set": ["life_drain", true] }])).parse_json();
    let ring = json!({ "name": "Ring", "category": "active", "drains": "cool", "worn": true });
    server.post("/api/commands", build_step_command("give", "Gunther", ring)).parse_json();
    let player_path = server.create_player_link("Gunther");
    let before = collect_player_responses(&server, &player_path);
    server.post("/api/actions/advance", json!({ "options": { "by": "7 days" } })).parse_json();
    assert_eq!(collect_player_responses(&server, &player_path), before);
    server
        .post("/api/commands", json!({ "reveal": { "who": "Gunther", "what": ["cool"], "hide": false } }))
        .parse_json();
    assert!(
        server
            .send_anonymous("GET", &format!("{player_path}/view.json"), &[], "")
            .text
            .contains(r#""Cool","value":"23""#)
    );
}

#[test]
fn each_secret_can_be_revealed_and_hidden_again() {
    let server = start_server_with_ring();
    for (dice, command) in list_secret_commands() {
        server.post(&format!("/api/commands?dice={dice}"), command).parse_json();
    }
    let (player_path, secrets) =
        (server.create_player_link("Gunther"), server.get("/api/characters/Gunther").parse_json()["secrets"].clone());
    let before = collect_player_responses(&server, &player_path);
    // A modifier of zero is not displayed, and no timer is visible to this player.
    for name in secrets
        .as_array()
        .unwrap()
        .iter()
        .map(|secret| &secret["name"])
        .filter(|name| *name != "ci_rolls" && *name != "due")
    {
        for hide in [false, true] {
            server
                .post("/api/commands", json!({ "reveal": { "who": "Gunther", "what": [name], "hide": hide } }))
                .parse_json();
            assert_eq!(collect_player_responses(&server, &player_path) == before, hide, "{name}");
        }
    }
}

#[test]
fn a_delegated_roll_shows_only_the_dice_and_accepts_only_that_player() {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    let (gunther_path, elsa_path) = (server.create_player_link("Gunther"), server.create_player_link("Elsa"));
    let get_view = || server.send_anonymous("GET", &format!("{gunther_path}/view.json"), &[], "").parse_json();
    let (before, prompt) =
        (get_view(), server.post("/api/actions/expose?ask=tests", build_wound_body("Gunther")).parse_json());
    let ticket = prompt["ticket"].as_str().unwrap();
    let submit_roll = |player_path: &str, faces: &str| {
        server.send_anonymous(
            "POST",
            &format!("{player_path}/roll"),
            &[FORM_HEADER],
            &format!("ticket={ticket}&faces={faces}"),
        )
    };
    let is_waiting = || server.get("/api/roll").parse_json()["ticket"] == ticket;
    submit_roll(&gunther_path, "40");
    assert!(is_waiting() && get_view() == before, "the roll has not been delegated");

    server.answer_roll(&prompt, json!({ "hand": true })).parse_json();
    let mut expected = before.clone();
    expected["roll"] = json!({ "ticket": ticket, "dice": { "count": 1, "sides": 100 } });
    assert_eq!(get_view(), expected);
    let invalid_response = submit_roll(&gunther_path, "400");
    assert!(
        invalid_response.status == 422
            && !invalid_response.text.contains("Exposure")
            && !collect_player_responses(&server, &gunther_path).contains("Exposure")
    );
    submit_roll(&elsa_path, "40");
    assert!(is_waiting());

    submit_roll(&gunther_path, "40");
    submit_roll(&gunther_path, "41");
    let next = server.get("/api/roll").parse_json();
    assert_eq!((&next["wanted"]["so_far"][0]["beats"][0]["what"]["test"]["roll"], get_view()), (&json!(40), before));
}

#[test]
fn a_revoked_link_ends_its_stream_and_is_not_reused_for_a_new_character() {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    let (gunther_path, elsa_path) = (server.create_player_link("Gunther"), server.create_player_link("Elsa"));
    let mut events = server.open_event_stream(&format!("{gunther_path}/events"));
    events.next().unwrap();
    server.send_as_gm("DELETE", "/api/characters/Gunther/link", &[], "").parse_json();
    assert_eq!((events.next(), server.send_anonymous("GET", &gunther_path, &[], "").status), (None, 404));

    server.post("/api/undo", json!({})).parse_json();
    server.post("/api/characters", json!({ "name": "Spy", "game": "wfrp" })).parse_json();
    assert_eq!(server.send_anonymous("GET", &elsa_path, &[], "").status, 404);
    assert_eq!(server.send_anonymous("GET", &format!("/p/{}", server.key), &[], "").status, 404);
}
