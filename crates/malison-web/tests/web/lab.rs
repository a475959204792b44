//! The lab's requests, its form, and the house rules that it proposes.

use serde_json::json;

use crate::FORM_HEADER;
use crate::test_server::TestServer;

const EXPOSURE: &str = "do=expose&who=Gunther&about=Gunther&o.kind=proximity&o.for=10+turns";

fn get_answer(server: &TestServer, query: &str) -> String {
    server.get(&format!("/lab/answer?{query}")).text
}

#[track_caller]
fn extract_between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap_or_else(|| panic!("no `{start}` in {text}"));
    rest.split_once(end).unwrap().0
}

/// Submits the rules form as the link in `answer` fills it in, and returns the new entry's summary.
fn adopt_house_rule(server: &TestServer, answer: &str) -> String {
    let query = extract_between(answer, "href=\"/rules?", "\"").replace("&amp;", "&");
    assert_eq!(server.send_as_gm("POST", "/rules", &[FORM_HEADER], &query).status, 303);
    server.get("/api/log").parse_json()[0]["summary"].as_str().unwrap().into()
}

#[test]
fn the_form_shows_every_value_of_the_request() {
    let server = TestServer::with_characters(&["Gunther"]);
    let extras = "&until=yes&own.Gunther=lead&set.lists.exposure.wound.modifier=5&set.life_drain=true";
    let page = server.get(&format!("/lab?{EXPOSURE}&question=sweep&vary=repeat&each=steps.1.aura{extras}")).text;
    for expected in [
        r#"<option value="repeat" selected>"#,
        r#"<option value="steps.1.aura" selected>"#,
        r#"name="until" value="yes" checked"#,
        r#"name="own.Gunther" value="lead=true""#,
        r#"name="set.lists.exposure.wound.modifier" value="5""#,
        r#"<option value="yes" selected>"#,
    ] {
        assert!(page.contains(expected), "{expected}");
    }
    assert!(server.get("/lab?do=expose&who=Gunther&about=").text.contains(r#"<option value="" selected>Everyone"#));
    assert!(server.get("/lab?do=expose&who=Absent").text.contains(r#"name="who" value="Absent" checked"#));
    assert!(server.get("/lab?do=expose&who=").text.contains(r#"name="who" value="Gunther">"#));
    assert_eq!(server.get("/lab?scenario=").status, 200);
}

#[test]
fn a_risk_is_a_percentage_or_a_ratio() {
    let server = TestServer::with_characters(&["Gunther"]);
    for question in ["timeline", "tune&vary=barrier"] {
        let get_risk_answer = |target| get_answer(&server, &format!("{EXPOSURE}&question={question}&target={target}"));
        let expected = get_risk_answer("5");
        assert!(expected.contains(" 5.0%"), "{expected}");
        for target in ["5%25", "5+%25", "1+in+20", "1/20"] {
            assert_eq!(get_risk_answer(target), expected, "{target}");
        }
        assert!(get_risk_answer("low").contains("is not a risk"));
    }
}

#[test]
fn the_target_of_a_mean_is_not_a_percentage() {
    let server = TestServer::with_characters(&["Gunther"]);
    let query = format!("{EXPOSURE}&question=tune&vary=barrier&measure=corruption");
    assert!(get_answer(&server, &format!("{query}&target=2")).contains("corruption at most 2.00"));
    assert!(get_answer(&server, &query).contains("give its target as a number"));
    assert!(server.get(&format!("/lab?{query}")).text.contains("Until the mean is"));
}

#[test]
fn sweeping_repeat_does_not_repeat_the_wait() {
    let server = TestServer::with_characters(&["Gunther"]);
    let query = "do=expose&who=Gunther&o.kind=wound&then=3+days&question=sweep&measure=insanity&vary=repeat&values=3";
    let [implicit, explicit] = ["", "&repeat=2"].map(|repeat| get_answer(&server, &format!("{query}{repeat}")));

    assert_eq!(extract_between(&implicit, "<tbody>", "</tbody>"), extract_between(&explicit, "<tbody>", "</tbody>"));
}

#[test]
fn a_question_with_before_uses_the_state_before_that_entry() {
    let server = TestServer::with_characters(&["Gunther"]);
    let expected = get_answer(&server, EXPOSURE);
    server.adjust_character("Gunther", "ci=20");
    assert_ne!(get_answer(&server, EXPOSURE), expected);
    assert_eq!(
        get_answer(&server, &format!("{EXPOSURE}&before=2")).replace(", counted from before entry 2", ""),
        expected
    );
}

#[test]
fn a_house_rule_sets_every_rule_value_in_one_entry_and_gives_the_tuned_odds() {
    let server = TestServer::with_characters(&["Gunther"]);
    let subject = format!("{EXPOSURE}&set.aura=1");
    let rule_values = "set.threshold_points=3&set.test_interval=1+hour&set.lists.exposure.proximity.modifier=-10";
    let answer = get_answer(&server, &format!("{subject}&{rule_values}&question=tune&vary=test_interval&target=5"));
    let assumptions = extract_between(&answer, "are not set: ", "</p>");
    assert!(assumptions.contains("10 turns") && assumptions.contains("aura = 1"), "{assumptions}");

    let tuned_value = extract_between(&answer, "should be ", " or more");
    let expected = "rules set threshold_points=3; rules set lists.exposure.proximity.modifier=-10";
    assert_eq!(adopt_house_rule(&server, &answer), format!("{expected}; rules set test_interval={tuned_value}"));
    let actual = get_answer(&server, &format!("{subject}&question=sweep&vary=repeat&values=1"));
    assert_eq!(extract_between(&actual, "<td>", "</td>"), extract_between(&answer, "There it is ", ".</p>"));
}

#[test]
fn a_house_rule_includes_a_scenarios_packs_and_settings() {
    let server = TestServer::with_characters(&[]);
    server.post("/api/rules", json!([{ "set": ["week_days", 8] }])).parse_json();
    let scenario = "packs = ['full-catastrophes']\nsettings.threshold_points = 3\n\
                    characters = [{ name = 'Elsa', game = 'wfrp', ci = 50 }]\n\
                    steps = [{ do = 'expose', kind = 'proximity', for = '10 turns' }]";
    let fields = [("scenario", scenario), ("question", "tune"), ("vary", "test_interval")];
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    assert!(!get_answer(&server, &query).contains("Make this a house rule"), "it was tuned without `week_days`");
    let answer = get_answer(&server, &format!("{query}&house-rules=yes"));
    let summary = adopt_house_rule(&server, &answer);
    let expected = "rules add full-catastrophes; rules set threshold_points=3; rules set test_interval=";
    assert!(summary.starts_with(expected), "{summary}");
}
