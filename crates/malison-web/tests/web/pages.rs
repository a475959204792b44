use malison::Rules;
use serde_json::json;

use crate::{FORM_HEADER, TestServer, build_wound_body};

const NEW_GAME: &str = r#"
    pack = { name = "deep", game = "deep" }
    game.label = "The Deep"
    tracks.brine = { label = "Brine", limit = 4, shown = true }
    measures.mutated = { value = "brine > 3", default = true }
    fates.dissolved = "brine >= 9"
    [actions.submerge]
    about = "Go under"
    title = "goes under"
    options.fathoms = { required = true, min = 1, max = 5, about = "How far down" }
    do = "brine += fathoms + d2""#;

#[test]
fn every_action_has_a_form_with_each_option_and_a_path_in_the_api() {
    let (server, rules) = (TestServer::with_characters(&[]), Rules::standard());
    let paths = server.get("/openapi.json").parse_json()["paths"].clone();
    for ruleset in rules.rulesets() {
        let game = &ruleset.game.key;
        server.post("/api/characters", json!({ "name": game, "game": game })).parse_json();
        for action in &ruleset.actions {
            let (page, operation) = (
                server.get(&format!("/act?game={game}&do={}", action.key)),
                paths[format!("/api/actions/{}", action.key)].to_string(),
            );
            assert_eq!(page.status, 200, "{page:?}");
            for option in &action.options {
                assert!(page.text.contains(&format!("name=\"o.{}\"", option.key)), "{} {}", action.key, option.key);
                assert!(operation.contains(&format!("\"{}\":", option.key)), "{} {}", action.key, option.key);
            }
        }
    }
}

#[test]
fn a_custom_game_is_playable_and_hidden_from_anonymous_clients() {
    let server = TestServer::with_characters(&[]);
    server.add_pack(NEW_GAME);
    server.send_as_gm("POST", "/characters/new", &[FORM_HEADER], "name=Ishmael&game=deep");
    assert!(server.get("/act?game=deep&do=submerge").text.contains("How far down"));
    assert!(server.get("/act/odds?do=submerge&who=Ishmael&o.fathoms=2").text.contains("<b>50"));
    server.send_as_gm("POST", "/act", &[FORM_HEADER], "do=submerge&who=Ishmael&o.fathoms=2");
    assert!(server.get("/").text.contains("goes under"));
    assert!(server.get("/openapi.json").text.contains("fathoms"));
    assert!(!server.send_anonymous("GET", "/openapi.json", &[], "").text.contains("fathoms"));
}

#[test]
fn a_form_submitted_twice_executes_once() {
    let server = TestServer::with_characters(&[]);
    let send = |nonce| {
        server.send_as_gm("POST", "/act", &[FORM_HEADER], &format!("do=advance&o.by=1+day&once={nonce}")).status
    };
    assert_eq!(([send(1), send(1)], server.get_revision()), ([303; 2], 1));
    assert_eq!((send(2), server.get_revision()), (303, 2));
}

#[test]
fn names_and_imported_text_are_escaped() {
    let name = "Max <xmp a=\"'>&";
    let server = TestServer::with_characters(&[name]);
    server
        .send_as_gm("PUT", "/api/tables/mutations", &[], "1-3 <xmp>Ears\n4-6 [Toes](https://other.example)<xmp>\n")
        .parse_json();
    server.post("/api/commands", json!({ "adjust": { "who": ["all"], "add": ["mutation=<xmp>Ears"] } })).parse_json();
    server.post("/api/actions/expose", build_wound_body(name)).parse_json();
    server.post("/api/actions/expose?ask=all", build_wound_body(name)).parse_json();
    let query =
        format!("do=expose&o.kind=wound&who={}", form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>());
    let pages =
        ["/", "/characters/1", "/log", "/log/3", "/log/4/amend", "/roll", "/players", "/reference", "/act?do=<xmp>"];
    let query_paths = ["/act", "/act/odds", "/lab", "/lab/answer"].map(|path| format!("{path}?{query}"));
    for path in pages
        .map(|path| path.replace('<', "%3C").replace('>', "%3E"))
        .into_iter()
        .chain(query_paths)
        .chain([server.create_player_link("Max")])
    {
        let page = server.get(&path).text;
        assert!(
            page.contains("&lt;xmp") && !page.contains("<xmp") && !page.contains("href=\"https:"),
            "{path}: {page}"
        );
    }
}

#[test]
fn a_large_entry_is_paginated() {
    let server = TestServer::with_characters(&["Gunther"]);
    let body = json!({ "options": { "kind": "proximity", "for": "250 turns", "modifier": 200, "amount": 20 } });
    let event_count = server.post("/api/actions/expose", body).parse_json()["entry"]["events"].as_u64().unwrap();
    assert!(server.get("/log/2?from=100").text.contains(&format!("Events 101 to 200 of {event_count}")));
    let get_groups = |query: &str| server.get(&format!("/api/log/2?{query}")).parse_json()["scenes"].clone();
    assert_eq!(get_groups("from=7&count=1")[0], get_groups("count=8")[7]);
    assert_eq!(server.get("/log/2?from=18446744073709551615").status, 200);
}

#[test]
fn forms_preselect_no_item_category_and_no_spell_target() {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    let count_checked = |action| server.get(&format!("/act?do={action}")).text.matches("\" checked>").count();
    // The automatic dice option is always checked. `expose` also checks its first kind and both characters.
    assert_eq!(["give", "cleanse", "leave", "expose"].map(count_checked), [1, 1, 1, 4]);
    server.send_as_gm("POST", "/act", &[FORM_HEADER], "do=expose&o.kind=proximity&who=Elsa");
    assert_eq!(count_checked("leave"), 2);
}

#[test]
fn a_forgotten_action_is_previewed_and_inserted() {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    server.send_as_gm("POST", "/act", &[FORM_HEADER], "do=expose&o.kind=proximity&who=Gunther&who=Elsa");
    let preview = server.get("/act?do=shield&who=Elsa&before=3&preview=yes").text;
    assert!(
        preview.contains("now has Warpstone Shield") && preview.contains("This replays 1 later action"),
        "{preview}"
    );
    server.send_as_gm("POST", "/act", &[FORM_HEADER], "do=shield&who=Elsa&before=3");
    let log = server.get("/api/log").parse_json();
    assert_eq!([&log[1]["summary"], &log[0]["summary"]], ["shield Elsa", "expose Gunther, Elsa: kind proximity"]);
    assert!(server.get("/log/3/amend?strike=yes").text.contains("no longer has Warpstone Shield"));
}

#[test]
fn multiple_tables_are_imported_atomically_and_exported_as_one_pack() {
    let (source, destination) = (TestServer::with_characters(&[]), TestServer::with_characters(&[]));
    let tables = "table.0=1-2+Horns%0A3-4+Fur&as.0=maledictum.mutations&table.1=1+Spite%0A2+Dread&as.1=maledictum";
    assert_eq!(source.send_as_gm("POST", "/import/table", &[FORM_HEADER], &format!("{tables}.mutations")).status, 422);
    assert_eq!(
        source.send_as_gm("POST", "/import/table", &[FORM_HEADER], &format!("{tables}.malignancies")).status,
        303
    );
    source.post("/api/rules", json!([{ "set": ["succumb_at_once", true] }])).parse_json();
    let page = source.get("/rules").text;
    assert!(page.contains("/api/rules/maledictum") && !page.contains("/api/rules/wfrp"));

    destination.add_pack(&source.get("/api/rules/maledictum").text);
    let export_pack = |server: &TestServer| server.get("/api/rules/maledictum").text;
    assert!(
        export_pack(&destination) == export_pack(&source)
            && ["Horns", "Dread", "succumb_at_once"]
                .iter()
                .all(|expected| export_pack(&destination).contains(expected))
    );
}

#[test]
fn an_amendment_removes_one_characters_protection_and_the_log_shows_the_changes() {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    server.send_as_gm("POST", "/act", &[FORM_HEADER], "do=expose&o.kind=proximity&who=Gunther&who=Elsa&own.Elsa=lead");
    assert!(server.get("/").text.contains(">leave</a>: Gunther."));
    assert!(server.get("/log/3/amend").text.contains("name=\"own.Elsa\" value=\"lead=true\""));
    let preview = server.get("/log/3/amend?preview=yes&o.kind=proximity&who=Gunther&who=Elsa&own.Elsa=").text;
    assert!(preview.contains("now has exposure"), "{preview}");
    let revision = server.post("/api/amend", json!({ "own": { "Elsa": {} } })).parse_json()["revision"].clone();
    assert!(server.get(&format!("/log?done={revision}")).text.contains("now has exposure"));
}

#[test]
fn a_forms_odds_show_their_horizon_and_the_actions_default_measures() {
    let server = TestServer::with_characters(&["Gunther"]);
    server
        .post("/api/characters", json!({ "name": "Ione", "game": "maledictum", "options": { "corruption": 5 } }))
        .parse_json();
    server.post("/api/actions/expose", json!({ "options": { "kind": "proximity" } })).parse_json();
    for (form, expected) in [
        ("do=expose&who=Gunther&o.kind=ingested-mixed", "1 hour from now, if <code>leave</code> follows"),
        ("do=cast&who=Gunther&o.taint=14", "Magical Taint"),
        ("do=expose&who=Ione&o.kind=major", "if <code>succumb</code> follows"),
    ] {
        assert!(server.get(&format!("/act/odds?{form}")).text.contains(expected), "{expected}");
    }
}
