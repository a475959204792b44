//! Errors are data, and diagnostics point at their source.

use malison::pack::Value;
use malison::play::{Command, Halt, Hand, Party};
use malison::{Error, ErrorKind, Rules, Scenario};

use crate::build_house_rule;

fn get_pack_error(rules: &str) -> Error {
    Rules::standard().with_packs([build_house_rule(rules)]).unwrap_err().into()
}

#[test]
fn a_diagnostic_underlines_its_value() {
    let rules = "actions.heal.do = ['wounds += 1', { if = true, then = 'gain nausia' }]";
    let error = get_pack_error(rules);
    let [diagnostic] = error.diagnostics() else { panic!("{error}") };
    assert_eq!(&build_house_rule(rules).text[diagnostic.span()], "'gain nausia'");
    assert_eq!((error.kind(), diagnostic.line, diagnostic.column()), (ErrorKind::InvalidFile, 2, 55));
    let message = "there is no status `nausia`. Did you mean `nausea`?";
    assert_eq!(
        serde_json::to_value(diagnostic).unwrap(),
        serde_json::json!({ "file": "house.toml", "line": 2, "message": message })
    );
    let rendered = error.render();
    let underline = format!("| {}{}\n", " ".repeat(54), "^".repeat(13));
    for expected in ["house.toml:2:55", rules, &underline, "help: Did you mean `nausea`?"] {
        assert!(rendered.contains(expected), "`{expected}` is not in:\n{rendered}");
    }
}

#[test]
fn rendering_is_bounded_and_has_no_control_characters() {
    let padding = "é".repeat(15_000);
    let long_line =
        get_pack_error(&format!("actions.heal = {{ about = '{padding}', do = 'nope' }} # {padding}")).render();
    assert!(
        long_line.len() < 2000 && long_line.contains("^^^^^^") && long_line.contains("house.toml:2:15035"),
        "{long_line}"
    );

    let many_errors =
        get_pack_error(&(0..50).map(|index| format!("settings.nope{index} = 1\n")).collect::<String>()).render();
    assert!(many_errors.matches("error:").count() == 20 && many_errors.ends_with("30 more not shown"), "{many_errors}");

    let escaped = get_pack_error("tracks.ci.label = '\u{1b}[2J\u{9b}'").render();
    assert!(escaped.contains("[2J") && !escaped.contains(|c: char| c.is_control() && c != '\n'), "{escaped:?}");
}

#[test]
fn an_option_error_names_the_option_the_value_and_the_limit() {
    let add = Command::Add { name: "Elsa".into(), game: Some("wfrp".into()), options: Value::options("corruption=-3") };
    let Err(Halt::Rejected(error)) = Party::default().play(&Rules::standard(), &add, &Hand::default()) else {
        panic!()
    };
    let values = ["option", "value", "limit"].map(|name| error.get_value(name).unwrap());
    assert_eq!((error.kind(), values), (ErrorKind::InvalidInput, ["corruption", "−3", "0"]));
}

#[test]
fn a_scenario_error_is_located_by_its_option() {
    let text = "[[characters]]\nname = 'Elsa'\ngame = 'wfrp'\nci = '`game`'\n";
    let error = Scenario::parse("s.toml", text).unwrap().build_plan(&Rules::standard()).unwrap_err();
    assert_eq!(&text[error.diagnostics()[0].span()], "'`game`'");
}

proptest::proptest! {
    #[test]
    fn any_span_renders_without_control_characters(source in "[aé漢\\t\\r\\n\\x1b ]{0,600}", start in 0..400_usize, length in 0..400_usize) {
        let diagnostic = Error::new(ErrorKind::InvalidFile, "bad").into_diagnostic("f.toml", &source, start..start + length);
        let rendered = Error::from(diagnostic).render();
        assert!(rendered.starts_with("error: bad") && !rendered.contains(|c: char| c.is_control() && c != '\n'));
    }
}
