use std::fs;

use malison::PackFile;
use malison_campaign::{Amendment, Campaign, CampaignOptions, DiceInput, RulesChange};
use rusqlite::Connection;
use serde_json::Value;

use crate::test_campaign::{CampaignExt, TestCampaign, parse_command};

/// Returns the error from opening and writing to a file that contains `bytes`. Asserts that the file is unmodified.
fn get_open_error(fixture: &TestCampaign, bytes: &[u8]) -> String {
    let path = fixture.directory.path().join("other.malison");
    fs::write(&path, bytes).unwrap();
    let result = Campaign::open(&path)
        .and_then(|mut campaign| campaign.act(parse_command("advance: by=1 day").into(), &DiceInput::default()));
    assert_eq!(fs::read(&path).unwrap(), bytes);
    result.unwrap_err().to_string()
}

#[test]
fn a_foreign_truncated_or_newer_file_is_rejected_and_unmodified() {
    let fixture = TestCampaign::with_two_characters();
    let file_bytes = fs::read(&fixture.path).unwrap();
    assert!(
        get_open_error(&fixture, b"Dear diary, today the party went down a mine and never came up.")
            .contains("not a Malison campaign")
    );
    assert!(get_open_error(&fixture, b"").contains("not a Malison campaign"));
    for length in [100, file_bytes.len() / 2, file_bytes.len() - 4096, file_bytes.len() - 1] {
        assert!(get_open_error(&fixture, &file_bytes[..length]).contains("damaged or cut short"), "{length}");
    }
    for (statement, expected_message) in
        [("PRAGMA user_version = 99", "format 99"), ("PRAGMA application_id = 7", "not a Malison campaign")]
    {
        Connection::open(&fixture.path).unwrap().execute_batch(statement).unwrap();
        assert!(get_open_error(&fixture, &fs::read(&fixture.path).unwrap()).contains(expected_message));
    }
}

#[test]
fn a_campaign_or_a_backup_never_replaces_a_file() {
    let fixture = TestCampaign::with_two_characters();
    let before = fs::read(&fixture.path).unwrap();
    assert!(
        Campaign::create(&fixture.path, CampaignOptions::default()).is_err()
            && fixture.campaign.write_backup(&fixture.path).is_err()
    );
    assert_eq!(fs::read(&fixture.path).unwrap(), before);
    assert_eq!(fs::read_dir(fixture.directory.path()).unwrap().count(), 1);
}

#[test]
fn concurrent_writers_and_backups_lose_no_entries() {
    let fixture = TestCampaign::with_two_characters();
    let get_backup_path = |number: usize| fixture.directory.path().join(format!("{number}.malison"));
    std::thread::scope(|scope| {
        for _ in 0..3 {
            let mut campaign = Campaign::open(&fixture.path).unwrap();
            scope.spawn(move || {
                (0..20).for_each(|_| {
                    drop(campaign.act(parse_command("advance: by=1 day").into(), &DiceInput::default()).unwrap())
                })
            });
        }
        (0..3).for_each(|number| fixture.campaign.write_backup(&get_backup_path(number)).unwrap());
    });
    assert_eq!(
        (fixture.campaign.verify().unwrap().entry_count, fixture.get_party().now),
        (62, 60 * malison::time::DAY)
    );
    (0..3).for_each(|number| {
        assert!(Campaign::open(&get_backup_path(number)).unwrap().verify().unwrap().entry_count >= 2)
    });
}

/// Applies `alter` to the last `packed` value in the SQL table `table_name`, and returns the error from `verify`.
fn get_tampering_error(table_name: &str, alter: impl Fn(Vec<u8>) -> Vec<u8>) -> String {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command("expose Gunther: kind=wound", "40 1 4");
    fixture.campaign.verify().unwrap();
    let connection = Connection::open(&fixture.path).unwrap();
    let where_clause = format!("WHERE id = (SELECT max(id) FROM {table_name})");
    let packed =
        connection.query_row(&format!("SELECT packed FROM {table_name} {where_clause}"), [], |row| row.get(0)).unwrap();
    connection.execute(&format!("UPDATE {table_name} SET packed = ? {where_clause}"), [alter(packed)]).unwrap();
    fixture.campaign.verify().unwrap_err().to_string()
}

#[test]
fn verify_finds_a_sheet_or_a_die_that_was_tampered_with() {
    for (table_name, old, new) in
        [("sheets", r#""corruption":1"#, r#""corruption":2"#), ("passages", r#""faces":[40]"#, r#""faces":[1]"#)]
    {
        let message = get_tampering_error(table_name, |packed| {
            let json = String::from_utf8(zstd::decode_all(&packed[..]).unwrap()).unwrap();
            zstd::encode_all(json.replace(old, new).as_bytes(), 1).unwrap()
        });
        assert!(message.contains("differ at #3"), "{message}");
    }
}

#[test]
fn verify_finds_one_flipped_bit() {
    let message = get_tampering_error("passages", |mut packed| {
        packed[40] ^= 1;
        packed
    });
    assert!(message.contains("damaged"), "{message}");
}

/// Each fixture was written by the release that introduced its format, with that release's `show --all --json` output.
#[test]
fn every_format_version_opens_without_data_loss() {
    for format in [1, 2] {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("old.malison");
        fs::copy(format!("tests/fixtures/format-{format}.malison"), &path).unwrap();
        let expected: Value =
            serde_json::from_slice(&fs::read(format!("tests/fixtures/format-{format}.json")).unwrap()).unwrap();
        let mut campaign = Campaign::open(&path).unwrap();
        let state = campaign.get_state().unwrap();
        let sheets: Vec<_> =
            state.party.characters.iter().map(|character| character.build_sheet_view(&state.rules)).collect();
        assert_json_includes(&serde_json::json!({ "now": state.party.now, "characters": sheets }), &expected);
        assert_eq!(campaign.verify().unwrap().entry_count, state.number);
        let count_event_groups =
            |number| campaign.read(|transaction| transaction.get_entry(number)).unwrap().scenes.len();
        let summaries = campaign.read(|transaction| transaction.list_summaries(None, 1000)).unwrap();
        assert_eq!(summaries.len() as i64, state.number);
        assert!(summaries.iter().all(|summary| summary.scene_count == count_event_groups(summary.number)));
        assert_eq!(
            campaign.read(|transaction| transaction.list_track_changes(1, "ci", 1)).unwrap()[0].value,
            expected["characters"][0]["measures"]["ci"]
        );

        campaign.redo().unwrap();
        campaign.act(parse_command("advance: by=1 month").into(), &DiceInput::default()).unwrap();
        campaign.act(RulesChange::Set("test_interval".into(), "1 hour".into()).into(), &DiceInput::default()).unwrap();
        while campaign.undo().is_ok() {}
        assert!(campaign.get_state().unwrap().party.characters.is_empty());
    }
}

#[test]
fn a_stored_pack_that_fails_newer_lints_does_not_block_writes() {
    let build_pack_addition = |name: &str, shown: &str| {
        let alert = format!("alerts.{name} = {{ when = 'corruption > 3', text = '{{{shown}}}', known = true }}");
        let text = format!("pack = {{ name = '{name}', game = 'wfrp' }}\n{alert}");
        RulesChange::Add(PackFile::new(format!("{name}.toml"), text)).into()
    };
    let (mut fixture, dice_input) = (TestCampaign::with_two_characters(), DiceInput::default());
    fixture.campaign.act(build_pack_addition("old", "reveal(corruption)"), &dice_input).unwrap();
    let remove_reveal_sql = "UPDATE packs SET text = replace(text, 'reveal(corruption)', 'corruption');
                  UPDATE entries SET deed = replace(deed, 'reveal(corruption)', 'corruption')";
    Connection::open(&fixture.path).unwrap().execute_batch(remove_reveal_sql).unwrap();
    let mut campaign = Campaign::open(&fixture.path).unwrap();

    let message = campaign.act(build_pack_addition("new", "ci"), &dice_input).unwrap_err().to_string();
    assert!(message.contains("new.toml:2") && !message.contains("old.toml"), "{message}");
    campaign.act(build_pack_addition("new", "insanity"), &dice_input).unwrap();
    let amendment =
        Amendment { number: Some(1), options: malison::pack::Value::options("cool=40"), ..Amendment::default() };
    let amended = campaign.amend(&amendment, &dice_input).unwrap();
    assert_eq!((amended.dropped, amended.after.rules.packs()), (Vec::new(), amended.before.rules.packs()));
    assert_eq!(campaign.verify().unwrap().entry_count, 4);

    // The later rules change is replayed on a different pack list, and must not restore the deleted pack.
    let deletion_result =
        campaign.amend(&Amendment { number: Some(3), strike: true, ..Amendment::default() }, &dice_input).unwrap();
    let house_rule_files =
        deletion_result.after.rules.packs().iter().filter(|pack| !pack.built_in).map(|pack| &pack.file);
    assert_eq!(house_rule_files.collect::<Vec<_>>(), ["new.toml"]);
}

#[test]
fn verify_detects_a_modified_stored_pack() {
    let mut fixture = TestCampaign::with_two_characters();
    let pack =
        PackFile::new("slow.toml", "pack = { name = 'slow', game = 'wfrp' }\nsettings.test_interval = '7 hours'");
    fixture.campaign.act(RulesChange::Add(pack).into(), &DiceInput::default()).unwrap();
    let update_sql = "UPDATE packs SET text = replace(text, '7 hours', '8 hours') WHERE file = 'slow.toml'";
    Connection::open(&fixture.path).unwrap().execute_batch(update_sql).unwrap();
    let message = Campaign::open(&fixture.path).unwrap().verify().unwrap_err().to_string();
    assert!(message.contains("differ at #3"), "{message}");
}

/// Asserts that `actual` contains every value in `expected`. Objects in `actual` may have additional keys.
fn assert_json_includes(actual: &Value, expected: &Value) {
    match (actual, expected) {
        (_, Value::Object(expected)) => {
            expected.iter().for_each(|(key, expected)| assert_json_includes(&actual[key], expected))
        }
        (Value::Array(actual), Value::Array(expected)) if actual.len() == expected.len() => {
            actual.iter().zip(expected).for_each(|(actual, expected)| assert_json_includes(actual, expected))
        }
        _ => assert_eq!(actual, expected),
    }
}
