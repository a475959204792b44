use serde_json::json;

use crate::{FORM_HEADER, TestServer, build_wound_body};

/// Submits the form that confirms a preview.
fn confirm_preview(server: &TestServer, page: &str) {
    let form = page.split("data-preview>").nth(1).unwrap().split("</form>").next().unwrap();
    let fields = form.split("type=\"hidden\" name=\"").skip(1).map(|field| {
        let (name, rest) = field.split_once("\" value=\"").unwrap();
        (name, rest.split('"').next().unwrap().replace("&quot;", "\""))
    });
    let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    assert_eq!(server.send_as_gm("POST", "/order", &[FORM_HEADER], &body).status, 303);
}

#[test]
fn amending_a_shared_option_keeps_a_characters_own_value() {
    let server = TestServer::with_characters(&["Gunther", "Elsa"]);
    server.send_as_gm(
        "POST",
        "/act",
        &[FORM_HEADER],
        "do=expose&o.kind=wound&o.aura=1&who=Gunther&who=Elsa&own.Elsa=aura%3D4",
    );
    confirm_preview(
        &server,
        &server.get("/log/3/amend?preview=yes&o.kind=wound&o.aura=2&who=Gunther&who=Elsa&own.Elsa=aura%3D4").text,
    );
    assert_eq!(
        server.get("/api/log/3").parse_json()["summary"],
        "expose Gunther, Elsa: kind wound, aura 2; Elsa: aura 4"
    );
}

#[test]
fn an_open_ended_advance_is_amended_without_a_duration() {
    let server = TestServer::with_characters(&["Gunther"]);
    server.adjust_character("Gunther", "corruption=3");
    server.post("/api/actions/advance", json!({ "until_event": true })).parse_json();
    let (clock, form) = (server.get("/api/party").parse_json()["now"].clone(), server.get("/log/3/amend").text);
    assert!(form.contains("name=\"until\" value=\"yes\" checked") && !form.contains(" required"), "{form}");
    confirm_preview(&server, &server.get("/log/3/amend?preview=yes&until=yes&o.by=&die.1=100").text);
    assert_eq!(server.get("/api/party").parse_json()["now"], clock);
}

#[test]
fn real_dice_for_the_new_rolls_are_asked_for_before_the_preview() {
    let server = TestServer::with_characters(&["Gunther"]);
    server.post("/api/actions/expose?dice=1", build_wound_body("Gunther")).parse_json();
    let path = "/log/2/amend?preview=yes&o.kind=wound&who=Gunther&die.1=40&ask=tests";
    assert!(server.get(path).text.contains("<small>Will Power</small>"));
    let mistyped = server.get(&format!("{path}&faces=101")).text;
    assert!(mistyped.contains("class=\"problem\"") && mistyped.contains("<small>Will Power</small>"));
    confirm_preview(&server, &server.get(&format!("{path}&faces=7")).text);
    let lines = server.get("/api/log/2").parse_json()["lines"].to_string();
    assert!(["rolled 40 (typed)", "rolled 7 (typed)"].iter().all(|roll| lines.contains(roll)), "{lines}");
}

#[test]
fn buttons_send_ids() {
    let server = TestServer::with_characters(&["Gunther"]);
    server
        .post("/api/commands", json!({ "adjust": { "who": ["Gunther"], "add": ["mutation=Horns", "mutation=Horns"] } }))
        .parse_json();
    let page = server.get("/characters/1").text.replace("&quot;", "\"");
    assert!(page.contains(r#""who":"@1","what":["@3"]"#) && page.contains(r#"<option value="@3">Horns #2"#), "{page}");
}
