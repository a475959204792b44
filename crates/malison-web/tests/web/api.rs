use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc;

use malison::play::{Command, Step};
use malison_app::{App, RequestOptions};
use serde_json::json;

use crate::{JSON_HEADER, TestServer, build_wound_body};

#[test]
fn an_action_is_logged_with_its_dice_and_can_be_undone_and_amended() {
    let server = TestServer::with_characters(&["Gunther"]);
    let get_corruption = || server.get("/api/characters/gunther").parse_json()["measures"]["corruption"].clone();
    assert_eq!(
        server.post("/api/actions/expose?dice=40", build_wound_body("Gunther")).parse_json()["entry"]["number"],
        2
    );
    let line = server.get("/api/log/2").parse_json()["lines"][1].clone();
    assert_eq!(line, "  Exposure test: CI 50 − 20 wound = 30; rolled 40 (typed), failed by 10");
    assert_eq!(get_corruption(), 1);
    server.post("/api/undo", json!({})).parse_json();
    assert_eq!(get_corruption(), 0);
    server.post("/api/redo", json!({})).parse_json();

    let amendment = json!({ "options": { "modifier": 15 } });
    let preview = server.post("/api/amend/preview", amendment.clone()).parse_json();
    assert_eq!((&preview["party"]["characters"][0]["measures"]["corruption"], get_corruption()), (&json!(0), json!(1)));
    server.post("/api/amend", amendment).parse_json();
    assert_eq!(get_corruption(), 0);
}

#[test]
fn a_rejected_request_reports_the_reason_and_changes_nothing() {
    let server = TestServer::with_characters(&["Gunther"]);
    for (path, body, status, expected_message) in [
        ("/api/actions/expose", build_wound_body("Gunter"), 422, "Gunther"),
        ("/api/actions/exposed", build_wound_body("Gunther"), 422, "`expose`"),
        ("/api/actions/expose", json!({ "kind": "wound" }), 422, "there is no field `kind`"),
        ("/api/actions/expose?dise=5", build_wound_body("Gunther"), 422, "Did you mean `dice`?"),
        ("/api/actions/expose?revision=0", build_wound_body("Gunther"), 409, "changed meanwhile"),
        ("/api/undo?revision=0", json!({}), 409, "changed meanwhile"),
        ("/api/odds", json!({ "example": "mine", "trials": 1_000_000_000 }), 422, "trials at most"),
        (
            "/api/odds",
            json!({ "scenario": "packs = ['../house.toml']" }),
            422,
            "there is no optional pack `../house.toml`",
        ),
    ] {
        let response = server.post(path, body);
        assert!(
            response.status == status
                && response.text.starts_with("{\"error\":")
                && response.text.contains(expected_message),
            "{response:?}"
        );
    }
    assert_eq!(server.get_revision(), 1);
}

#[test]
fn concurrent_requests_with_one_idempotency_key_execute_once() {
    let server = TestServer::with_characters(&["Gunther"]);
    let send = |body: String| {
        server.send_as_gm("POST", "/api/actions/expose", &[JSON_HEADER, ("idempotency-key", "a")], &body)
    };
    let responses: Vec<_> = std::thread::scope(|scope| {
        [(); 6]
            .map(|()| scope.spawn(|| send(build_wound_body("Gunther").to_string()).parse_json()))
            .map(|handle| handle.join().unwrap())
            .into()
    });
    assert!(responses.iter().all(|response| *response == responses[0]));
    assert_eq!(server.get_revision(), 2);
    assert!(send(build_wound_body("all").to_string()).text.contains("another request"));
    server.post("/api/undo", json!({})).parse_json();
    assert_eq!(
        (send(build_wound_body("Gunther").to_string()).parse_json(), server.get_revision()),
        (responses[0].clone(), 3)
    );
}

#[test]
fn physical_rolls_are_prompted_in_turn_without_blocking_other_writes() {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    let send = || {
        server.send_as_gm(
            "POST",
            "/api/actions/expose?ask=tests",
            &[JSON_HEADER, ("idempotency-key", "a")],
            &build_wound_body("Gunther").to_string(),
        )
    };
    let first = send();
    assert_eq!((first.status, send().parse_json()), (202, first.parse_json()));
    assert_eq!(server.answer_roll(&first.parse_json(), json!({ "faces": 101 })).status, 422);
    let second = server.answer_roll(&first.parse_json(), json!({ "faces": 40 })).parse_json();
    assert_eq!(second["wanted"]["key"]["name"], "Will Power");
    assert_eq!(server.answer_roll(&first.parse_json(), json!({ "faces": 40 })).status, 409);
    assert!(server.post("/api/actions/expose?ask=all", build_wound_body("Elsa")).text.contains("still waiting"));

    server.adjust_character("Elsa", "ci=45");
    assert_eq!(App::new(&server.path).get_status().unwrap().waiting.unwrap().ticket, second["ticket"]);
    let done = server.answer_roll(&second, json!({ "machine": "rest" })).parse_json();
    assert_eq!(done["entry"]["scenes"][0]["beats"][0]["what"]["test"]["roll"], 40);
    assert_eq!((send().parse_json(), server.get("/api/roll").parse_json()), (done, json!(null)));
    App::new(&server.path).verify_campaign().unwrap();
}

#[test]
fn a_pending_or_cancelled_amendment_leaves_the_log_unchanged() {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    server.post("/api/actions/expose", build_wound_body("Gunther")).parse_json();
    let log = server.get("/api/log").parse_json();
    let prompt = server.post("/api/amend?ask=tests", json!({ "who": ["Gunther", "Elsa"] })).parse_json();
    assert_eq!((&prompt["status"], server.get("/api/log").parse_json()), (&json!("waiting"), log.clone()));
    server.send_as_gm("DELETE", &format!("/api/roll/{}", prompt["ticket"].as_str().unwrap()), &[], "").parse_json();
    assert_eq!((server.get("/api/roll").parse_json(), server.get("/api/log").parse_json()), (json!(null), log));
}

#[test]
fn a_change_by_another_program_reaches_the_stream() {
    let server = TestServer::with_characters(&[]);
    let mut events = server.open_event_stream(&format!("/api/events?key={}", server.key));
    assert!(events.next().unwrap().contains("\"revision\":0"));
    let advance = Command::Step(Step::advance("3 days"));
    App::new(&server.path).submit_request(advance.into(), RequestOptions::default()).unwrap();
    assert!(events.next().unwrap().contains("3 days"));
}

#[test]
fn the_odds_and_the_lab_agree_about_the_current_party() {
    let server = TestServer::with_characters(&["Gunther"]);
    server.adjust_character("Gunther", "corruption=5");
    let build_steps =
        |modifier: i64| json!([{ "action": "expose", "options": { "kind": "wound", "modifier": modifier } }]);
    let get_mutation_probability = |modifier| {
        let odds = server.post("/api/odds", json!({ "steps": build_steps(modifier) })).parse_json();
        odds["characters"][0]["measures"]["mutated"]["1"].as_f64().unwrap()
    };
    let sweep =
        server.post("/api/lab/sweep", json!({ "steps": build_steps(0), "vary": ["modifier=0,40"] })).parse_json();
    let get_sweep_value = |index: usize| sweep["points"][index]["value"].as_f64().unwrap();
    assert!(
        get_mutation_probability(0) > get_mutation_probability(40)
            && (get_sweep_value(0) - get_mutation_probability(0)).abs() < 1e-9
            && (get_sweep_value(1) - get_mutation_probability(40)).abs() < 1e-9
    );
    let tune = json!({ "steps": build_steps(0), "vary": ["modifier"], "at_most": (get_mutation_probability(40) + 1e-7).to_string() });
    assert_eq!(server.post("/api/lab/tune", tune).parse_json()["found"]["at"], json!([40]));
}

#[test]
fn expensive_odds_requests_do_not_block_others_and_are_cancelled_on_disconnect() {
    let server = TestServer::with_characters(&["Gunther"]);
    let step = json!({ "action": "expose", "options": { "kind": "proximity", "for": "1 day", "modifier": 100 } });
    let body = json!({ "steps": [step], "method": "simulate", "trials": 10_000_000 }).to_string();
    let (host, (status_sender, status_receiver)) = (server.base_url.trim_start_matches("http://"), mpsc::channel());
    let send_odds_request = |_| {
        let (mut stream, key, length) = (TcpStream::connect(host).unwrap(), &server.key, body.len());
        let headers = format!("Host: {host}\r\nContent-Type: application/json\r\nContent-Length: {length}");
        write!(stream, "POST /api/odds?key={key} HTTP/1.1\r\n{headers}\r\n\r\n{body}").unwrap();
        let (mut reader, status_sender, mut status) = (stream.try_clone().unwrap(), status_sender.clone(), [0; 12]);
        std::thread::spawn(move || reader.read_exact(&mut status).map(|()| status_sender.send(status)));
        stream
    };
    let streams: Vec<_> = (0..17).map(send_odds_request).collect();
    assert_eq!(&status_receiver.recv().unwrap(), b"HTTP/1.1 503", "the queue is full, so the rest are in it");
    server.post("/api/actions/expose", build_wound_body("Gunther")).parse_json();
    assert!(server.get("/act/odds?do=expose&who=Gunther&o.kind=wound").text.contains("Exact"));

    streams.iter().for_each(|stream| drop(stream.shutdown(Shutdown::Both)));
    let send_cheap_request = || server.post("/api/odds", json!({ "steps": [{ "action": "witness" }] }));
    std::iter::repeat_with(send_cheap_request)
        .find(|response| !response.text.contains("too many"))
        .unwrap()
        .parse_json();
}

#[test]
fn files_are_imported_and_exported() {
    let server = TestServer::with_characters(&[]);
    server.send_as_gm("POST", "/api/import", &[], "Name,CI,Cool\nHeidi,44,35\n").parse_json();
    server.send_as_gm("PUT", "/api/tables/mutations", &[], "1-3 Brass Ears\n4-6 Brass Toes\n").parse_json();
    assert!(server.get("/reference").text.contains("Brass Toes"));
    assert!(server.get("/api/export/csv").text.contains("Heidi"));
    assert!(server.get("/api/backup").text.starts_with("SQLite format 3"));
}

#[test]
fn the_timeline_includes_the_end_of_fight_check_at_every_sample_time() {
    let server = TestServer::with_characters(&[]);
    server
        .post("/api/characters", json!({ "name": "Lin", "game": "feng-shui", "options": { "mind": 7 } }))
        .parse_json();
    let build_mist_steps = |minutes: i64| json!([{ "action": "expose", "options": { "kind": "mist", "for": format!("{minutes} minutes") } }]);
    let get_mutation_probability = |minutes| {
        let odds = server.post("/api/odds", json!({ "steps": build_mist_steps(minutes) })).parse_json();
        odds["characters"][0]["measures"]["mutated"]["1"].as_f64().unwrap()
    };
    let timeline =
        server.post("/api/lab/timeline", json!({ "steps": build_mist_steps(20), "risk": "10%" })).parse_json();
    let safe_minutes = timeline["characters"][0]["curves"][0]["longest"]["at"].as_i64().unwrap() / 60;
    assert!(
        get_mutation_probability(safe_minutes) <= 0.1 && get_mutation_probability(safe_minutes + 1) > 0.1,
        "{safe_minutes}"
    );
}
