use malison::pack::Value;
use malison::play::Command;
use malison_campaign::{Amendment, DiceInput, Entry, RulesChange};

use crate::test_campaign::{CampaignExt, TestCampaign, parse_command};

const EXPOSE_COMMAND: &str = "expose Gunther: kind=handling-mixed, for=1 turn";

fn build_option_amendment(number: i64, options: &str) -> Amendment {
    Amendment { number: Some(number), options: Value::options(options), ..Amendment::default() }
}

fn build_roll_amendment(number: i64, roll_number: usize, faces: &str) -> Amendment {
    Amendment { number: Some(number), dice: vec![(roll_number, faces.into())], ..Amendment::default() }
}

#[test]
fn amending_an_option_reuses_recorded_rolls_and_discards_old_effects() {
    let (mut amended, mut with_gloves) = (TestCampaign::with_two_characters(), TestCampaign::with_two_characters());
    amended.run_command(EXPOSE_COMMAND, "53 40 9 6 6");
    let before = amended.get_party();
    // With gloves the 53 passes, Will Power gets its bonus, and a Toughness roll is new.
    let dice_input = DiceInput { preset_faces: vec!["12".into()], ..DiceInput::default() };
    amended.campaign.amend(&build_option_amendment(3, "gloves"), &dice_input).unwrap();
    with_gloves.run_command(&format!("{EXPOSE_COMMAND}, clothing"), "53 40 12");
    assert_eq!(amended.get_party(), with_gloves.get_party());
    assert!(
        amended.campaign.read(|transaction| transaction.get_entry(3)).unwrap().amended
            && amended.campaign.verify().is_ok()
    );

    amended.campaign.undo().unwrap();
    assert_eq!(amended.get_party(), before);
}

#[test]
fn amended_roll_is_marked_as_typed() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command(EXPOSE_COMMAND, "");
    let entry =
        fixture.campaign.amend(&build_roll_amendment(3, 1, "01"), &DiceInput::default()).unwrap().entries.remove(0);
    let dice: Vec<_> =
        entry.scenes.iter().flat_map(|group| group.iter_rolls()).map(|roll| (roll.sum_faces(), roll.typed)).collect();
    assert_eq!(dice, [(1, true)]);
    for (amendment, expected_message) in [
        (build_roll_amendment(3, 2, "5"), "no roll 2"),
        (build_roll_amendment(3, 1, "101"), "1 to 100"),
        (build_option_amendment(3, ""), "say what"),
    ] {
        assert!(
            fixture
                .campaign
                .amend(&amendment, &DiceInput::default())
                .unwrap_err()
                .to_string()
                .contains(expected_message)
        );
    }
}

#[test]
fn per_character_amendment_accepts_a_renamed_character() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command("expose all: kind=proximity, for=1 turn", "1 1");
    fixture
        .campaign
        .act(Command::Rename { who: "Elsa".into(), to: "Ilse".into() }.into(), &DiceInput::default())
        .unwrap();
    let amendment = Amendment { only: Some("Ilse".into()), ..build_option_amendment(3, "aura=2") };
    let entry = fixture.campaign.amend(&amendment, &DiceInput::default()).unwrap().entries.remove(0);
    let auras: Vec<bool> = entry
        .scenes
        .iter()
        .flat_map(|group| &group.beats)
        .map(|event| event.to_string().contains("+ 10 aura"))
        .collect();
    assert_eq!(auras, [false, true]);
}

#[test]
fn later_entries_replay_with_recorded_rolls_and_match_the_preview() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command(EXPOSE_COMMAND, "60 1 3");
    fixture.run_command(EXPOSE_COMMAND, "48 1 4");
    fixture.run_command("expose Elsa: kind=handling-pure, for=10 turns", "");
    let (before, revision) =
        (fixture.get_party(), fixture.campaign.read(|transaction| transaction.get_revision()).unwrap());
    assert_eq!(fixture.get_measure(0, "corruption"), "2");

    // Without the Weariness of entry 3, the 48 of entry 4 passes.
    let amendment = build_roll_amendment(3, 1, "1");
    let preview = fixture.campaign.preview_amendment(&amendment, &Default::default()).unwrap();
    assert_eq!(
        (fixture.get_party(), fixture.campaign.read(|transaction| transaction.get_revision()).unwrap()),
        (before.clone(), revision)
    );
    let amended = fixture.campaign.amend(&amendment, &DiceInput::default()).unwrap();
    assert_eq!((&preview.entries, &preview.after.party), (&amended.entries, &fixture.get_party()));
    assert_eq!(
        (fixture.get_measure(0, "corruption"), &fixture.get_party().characters[1]),
        ("0".into(), &before.characters[1])
    );
}

#[test]
fn later_entries_keep_their_rolls_when_an_earlier_duration_increases() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command("advance: by=1 hour", "");
    let list_rolls = |entry: malison_campaign::Entry| {
        entry.scenes.iter().flat_map(|group| group.iter_rolls()).cloned().collect::<Vec<_>>()
    };
    let original_rolls = list_rolls(fixture.run_command("expose Elsa: kind=handling-pure, for=10 turns", ""));
    fixture.campaign.amend(&build_option_amendment(3, "by=2 days"), &DiceInput::default()).unwrap();
    assert_eq!(list_rolls(fixture.campaign.read(|transaction| transaction.get_entry(4)).unwrap()), original_rolls);
}

#[test]
fn replay_reports_dropped_entries_and_applies_the_others() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command("expose Gunther: kind=ingested-pure", "1 1 1 1");
    fixture.run_command("expose Gunther Elsa: kind=proximity, for=1 turn", "1 60 1 1");
    fixture.run_command(EXPOSE_COMMAND, "1");
    fixture.run_command("shield Gunther", "");
    let (now, elsa) = (fixture.get_party().now, fixture.get_party().characters.remove(1));
    let amended = fixture.campaign.amend(&build_roll_amendment(3, 2, "00"), &DiceInput::default()).unwrap();
    assert_eq!((amended.dropped.len(), fixture.get_measure(0, "fate")), (3, "dead".into()));
    assert_eq!((fixture.get_party().now, fixture.get_party().characters.remove(1)), (now, elsa));
    fixture.campaign.verify().unwrap();
}

#[test]
fn amending_the_character_keeps_the_recorded_rolls() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command("expose Gunther: kind=wound", "40 90 3");
    let amended = fixture
        .campaign
        .amend(&Amendment { who: vec!["Elsa".into()], ..Amendment::default() }, &DiceInput::default())
        .unwrap();
    let group = &amended.entries[0].scenes[0];
    assert_eq!(
        (group.name.as_str(), group.iter_rolls().map(|roll| roll.sum_faces()).collect()),
        ("Elsa", vec![40, 90, 3])
    );
}

#[test]
fn an_entry_can_be_inserted_and_then_deleted() {
    let (mut inserted, mut reference) = (TestCampaign::with_two_characters(), TestCampaign::with_two_characters());
    let dice = "53 40 9 6 6";
    inserted.run_command(EXPOSE_COMMAND, dice);
    let before_insertion = inserted.get_party();
    let insert =
        Amendment { number: Some(3), insert: Some(parse_command("shield Gunther").into()), ..Amendment::default() };
    let amended = inserted.campaign.amend(&insert, &DiceInput::default()).unwrap();
    assert_eq!(amended.summary, "insert #3 shield Gunther");
    assert!(amended.list_changes()[0].changes.contains(&"Corruption Points 1 → 0".into()));
    let rolled = amended.entries[1].scenes.iter().flat_map(|group| group.iter_rolls()).flat_map(|roll| &roll.faces);
    let rolled: Vec<_> = rolled.map(u32::to_string).collect();
    assert_eq!(rolled[0], "53");
    reference.run_command("shield Gunther", "");
    reference.run_command(EXPOSE_COMMAND, &rolled.join(" "));
    assert_eq!(inserted.get_party().characters[0].sheet, reference.get_party().characters[0].sheet);
    inserted.campaign.verify().unwrap();

    let build_deletion = |number| Amendment { number: Some(number), strike: true, ..Amendment::default() };
    inserted.campaign.amend(&build_deletion(3), &DiceInput::default()).unwrap();
    assert_eq!(
        (inserted.get_measure(0, "corruption"), inserted.campaign.verify().unwrap().entry_count),
        ("1".into(), 3)
    );
    assert!(inserted.campaign.amend(&build_deletion(3), &DiceInput::default()).unwrap().entries.is_empty());
    inserted.campaign.execute(malison_campaign::WriteRequest::Undo(3), &DiceInput::default()).unwrap();
    assert_eq!(inserted.get_party(), before_insertion);

    for (amendment, expected_message) in [
        (build_deletion(1), "in the past"),
        (Amendment { insert: Some(parse_command("add Otto wfrp").into()), ..insert.clone() }, "in the past"),
        (Amendment { strike: true, ..build_option_amendment(3, "gloves") }, "one at a time"),
    ] {
        assert!(
            inserted
                .campaign
                .amend(&amendment, &DiceInput::default())
                .unwrap_err()
                .to_string()
                .contains(expected_message)
        );
    }
}

#[test]
fn a_shared_option_can_be_removed_or_added_for_one_character() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command("expose all: kind=proximity, for=1 turn, clothing", "1 1");
    let mut amend = |amendment| fixture.campaign.amend(&amendment, &DiceInput::default()).unwrap().summary;
    let removal =
        Amendment { only: Some("Elsa".into()), without: vec!["gloves".into()], ..build_option_amendment(3, "") };
    assert_eq!(amend(removal), "amend #3 expose all: kind proximity, for 1 turn; Gunther: clothing");
    let own = [("elsa".into(), Value::options("aura=2"))].into();
    assert!(amend(Amendment { own, ..build_option_amendment(3, "") }).ends_with("; Gunther: clothing; Elsa: aura 2"));
}

fn list_roll_totals(entry: &Entry) -> Vec<i64> {
    entry.scenes.iter().flat_map(|group| group.iter_rolls()).map(|roll| roll.sum_faces()).collect()
}

#[test]
fn a_test_whose_time_shifts_keeps_its_rolls() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command("give Gunther: name=Magic Sword", "");
    fixture.run_command("use Gunther: rounds=8", "95 20");
    let entry = fixture
        .campaign
        .amend(&build_option_amendment(4, "rounds=7"), &DiceInput::default())
        .unwrap()
        .entries
        .remove(0);
    assert_eq!(list_roll_totals(&entry)[..2], [95, 20]);

    fixture.run_command("expose Elsa: kind=proximity, for=9 rounds", "1 2");
    let dice_input = DiceInput { preset_faces: vec!["1".into()], ..DiceInput::default() };
    let entry =
        fixture.campaign.amend(&build_option_amendment(5, "for=15 rounds"), &dice_input).unwrap().entries.remove(0);
    assert_eq!(list_roll_totals(&entry), [1, 2, 1]);
    fixture.campaign.verify().unwrap();
}

#[test]
fn inserting_a_short_advance_preserves_later_rolls() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command("expose all: kind=proximity", "");
    let before = list_roll_totals(&fixture.run_command("advance: by=20 turns", ""));
    let insert = Some(parse_command("advance: by=2 rounds").into());
    let amendment = Amendment { number: Some(4), insert, ..Amendment::default() };
    assert_eq!(
        list_roll_totals(&fixture.campaign.amend(&amendment, &DiceInput::default()).unwrap().entries[1]),
        before
    );
}

#[test]
fn inserted_entries_can_change_rules_and_use_current_character_names() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.run_command("expose Gunther: kind=wound", "40 1 4");
    fixture
        .campaign
        .act(Command::Rename { who: "Elsa".into(), to: "Ilse".into() }.into(), &DiceInput::default())
        .unwrap();
    let rules_change = RulesChange::Set("lists.exposure.wound.modifier".into(), 0.into()).into();
    for entry_command in [rules_change, parse_command("shield Elsa: caster=Ilse, taint=2").into()] {
        let amendment = Amendment { number: Some(3), insert: Some(entry_command), ..Amendment::default() };
        fixture.campaign.amend(&amendment, &DiceInput::default()).unwrap();
    }
    assert_eq!([fixture.get_measure(0, "corruption"), fixture.get_measure(1, "magical_taint")], ["0", "2"]);
    fixture.campaign.verify().unwrap();
}
