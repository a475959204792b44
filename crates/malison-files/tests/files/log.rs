//! Log export.

use malison::Rules;
use malison::play::{Adjustment, Character, Command, EventGroup, Hand, Party, Step};
use malison_files::{LogEntry, LogFormat, LogWriter};

const FORMATS: [LogFormat; 3] = [LogFormat::Markdown, LogFormat::Csv, LogFormat::Json];

fn build_adjustment(change: &str) -> Command {
    Command::Adjust(Adjustment { who: vec!["=Elsa*".into()], set: vec![change.into()], ..Adjustment::default() })
}

fn run_commands(commands: &[Command]) -> (Character, Vec<(String, Vec<EventGroup>)>) {
    let add =
        Command::Add { name: "=Elsa*".into(), game: Some("wfrp".into()), options: [("ci".into(), 50.into())].into() };
    let (rules, mut party, mut entries) = (Rules::standard(), Party::default(), Vec::new());
    for command in [&add].into_iter().chain(commands) {
        let event_groups;
        (party, event_groups) = party.play(&rules, command, &Hand::default()).unwrap();
        entries.push((command.to_string(), event_groups));
    }
    (party.characters.remove(0), entries)
}

fn export_log(format: LogFormat, for_player: bool, commands: &[Command]) -> String {
    let (character, entries) = run_commands(commands);
    let mut writer = LogWriter::new(format, for_player.then_some(character));
    let mut text = writer.format_header();
    for ((summary, event_groups), number) in entries.iter().zip(1..) {
        text +=
            &writer.format_entry(LogEntry { number, summary, start: 0, end: 0, amended: false, scenes: event_groups });
    }
    text + &writer.finish()
}

#[test]
fn secret_events_do_not_affect_a_players_log() {
    let visible_commands = [build_adjustment("wounds-=2")];
    let mixed_commands = [
        build_adjustment("corruption+=3"),
        Command::Step(Step::advance("7 minutes")),
        build_adjustment("wounds-=2"),
        build_adjustment("ci-=9"),
    ];
    for format in FORMATS {
        assert_eq!(export_log(format, true, &mixed_commands), export_log(format, true, &visible_commands));
        assert!(export_log(format, true, &mixed_commands).contains("−2 Wounds"));
        assert!(export_log(format, false, &mixed_commands).contains("Corruption Points"));
    }
}

#[test]
fn each_format_is_well_formed_and_escapes_names() {
    let [markdown, csv, json] = FORMATS.map(|format| export_log(format, false, &[build_adjustment("ci-=9")]));
    assert!(markdown.contains(r"=Elsa\* is adjusted"));
    let rows: Vec<_> = csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert_eq!(
        rows.last().unwrap().iter().skip(3).collect::<Vec<_>>(),
        ["'=Elsa*", "is adjusted by the GM", "−9 CI (now 41)", "", "no"]
    );
    let json: serde_json::Value = serde_json::from_str(&json).unwrap();
    assert_eq!(json["entries"][1]["scenes"][0]["name"], "=Elsa*");
    let json: serde_json::Value =
        serde_json::from_str(&export_log(LogFormat::Json, true, &[build_adjustment("wounds-=1")])).unwrap();
    assert_eq!(json["events"], serde_json::json!([{ "day": 1, "text": "−1 Wound" }]));
}
