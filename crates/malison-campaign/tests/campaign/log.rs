use malison::PackFile;
use malison::play::Ask;
use malison_campaign::{Campaign, DiceInput, Error, RequestOptions, RollReply, RulesChange, WriteRequest};

use crate::test_campaign::{CampaignExt, RULES, TestCampaign, parse_command};

#[test]
fn undo_is_journaled_and_a_new_action_clears_the_redo_stack() {
    let mut fixture = TestCampaign::with_two_characters();
    fixture.campaign.undo().unwrap();
    assert_eq!(
        fixture.campaign.read(|transaction| transaction.list_operations(1)).unwrap()[0].summary,
        "#2 add Elsa: game wfrp, ci 47"
    );
    fixture.run_command("advance: by=1 day", "");
    assert!(fixture.campaign.redo().is_err());
    let kinds: Vec<_> = fixture
        .campaign
        .read(|transaction| transaction.list_operations(3))
        .unwrap()
        .into_iter()
        .map(|operation| operation.kind.as_str())
        .collect();
    assert_eq!(kinds, ["act", "undo", "act"]);
    (0..2).for_each(|_| drop(fixture.campaign.undo().unwrap()));
    assert!(fixture.campaign.undo().unwrap_err().to_string().contains("nothing to undo"));
}

#[test]
fn state_is_unchanged_until_every_requested_roll_is_answered() {
    let mut fixture = TestCampaign::with_two_characters();
    let (before, build_wound_command) = (fixture.get_party(), || parse_command("expose Gunther: kind=wound").into());
    let mut dice_input = DiceInput { ask: Ask::Tests, seed: Some(2), ..DiceInput::default() };
    for (name, answer) in [("Exposure test", "40"), ("Will Power", "")] {
        let Err(Error::RollRequired(request)) = fixture.campaign.act(build_wound_command(), &dice_input) else {
            panic!("{name} should be requested")
        };
        assert_eq!((request.key.name.as_str(), fixture.get_party()), (name, before.clone()));
        dice_input.answers.push(answer.into());
    }
    let entry = fixture.campaign.act(build_wound_command(), &dice_input).unwrap();
    assert_eq!(entry.scenes[0].iter_rolls().take(3).map(|roll| roll.typed).collect::<Vec<_>>(), [true, false, false]);
    let stale = RequestOptions { dice: dice_input, expected_revision: Some(2), ..RequestOptions::default() };
    assert_eq!(
        fixture.campaign.submit_request(WriteRequest::Act(build_wound_command()), stale).unwrap_err().kind(),
        Some(malison::ErrorKind::Conflict)
    );
}

#[test]
fn a_rules_change_applies_to_later_entries_and_is_persisted() {
    let mut fixture = TestCampaign::with_two_characters();
    let expose_command = "expose Gunther: kind=proximity, for=1 turn";
    let first_entry = fixture.run_command(expose_command, "1");
    let house_rule = PackFile::new(
        "kinder.toml",
        "pack = { name = 'kinder', game = 'wfrp' }\nlists.exposure.proximity.modifier = 40",
    );
    fixture.campaign.act(RulesChange::Add(house_rule).into(), &DiceInput::default()).unwrap();
    fixture.campaign = Campaign::open(&fixture.path).unwrap();
    assert!(fixture.run_command(expose_command, "1").scenes[1].beats[0].to_string().contains("+ 40 proximity"));
    assert_eq!(fixture.campaign.read(|transaction| transaction.get_entry(3)).unwrap(), first_entry);
    fixture.campaign.verify().unwrap();
    (0..2).for_each(|_| drop(fixture.campaign.undo().unwrap()));
    assert!(fixture.run_command(expose_command, "1").scenes[1].beats[0].to_string().contains("+ 20 proximity"));
}

#[test]
fn removing_a_pack_that_a_character_depends_on_is_rejected() {
    let mut fixture = TestCampaign::with_two_characters();
    let pack = PackFile::new("imps.toml", "pack = { name = 'imps', game = 'wfrp' }\nlists.species.imp.ci = 20");
    fixture.campaign.act(RulesChange::Add(pack).into(), &DiceInput::default()).unwrap();
    fixture.run_command("add Nib: species=imp", "");
    let error = fixture.campaign.act(RulesChange::Remove("imps".into()).into(), &DiceInput::default()).unwrap_err();
    assert!(error.to_string().contains("Nib has the species `imp`"), "{error}");
}

#[test]
fn full_paginated_and_per_character_reads_of_a_long_entry_agree() {
    let mut fixture = TestCampaign::new(&RULES, 1);
    (1..=3).for_each(|number| drop(fixture.run_command(&format!("add Imp{number} wfrp: species=daemon, ci=60"), "")));
    let entry = fixture.run_command("expose: kind=proximity, for=200 turns", "");
    assert!(entry.scenes.len() > 600);
    assert_eq!(fixture.campaign.read(|transaction| transaction.get_entry(4)).unwrap(), entry);
    for (offset, count) in [(0, 1), (255, 2), (256, 256), (100, 450), (590, 10_000), (10_000, 5), (7, 0)] {
        let expected: Vec<_> = entry.scenes.iter().skip(offset).take(count).cloned().collect();
        assert_eq!(
            fixture.campaign.read(|transaction| transaction.get_entry_page(4, offset, count)).unwrap().scenes,
            expected
        );
    }
    let character_groups: Vec<_> =
        entry.scenes.iter().rev().filter(|group| group.who == 2).skip(30).take(150).cloned().collect();
    assert_eq!(fixture.campaign.read(|transaction| transaction.list_history(2, 30, 150)).unwrap(), character_groups);
    assert_eq!(fixture.campaign.read(|transaction| transaction.list_entry_numbers(2, 9)).unwrap(), [2, 4]);

    let track_changes = fixture.campaign.read(|transaction| transaction.list_track_changes(2, "insanity", 90)).unwrap();
    assert_eq!((track_changes.len(), track_changes[89].value.to_string()), (90, fixture.get_measure(1, "insanity")));
    assert!(track_changes.windows(2).all(|pair| Some(pair[0].value) == pair[1].previous_value));
}

#[test]
fn a_multi_entry_undo_is_atomic() {
    let mut fixture = TestCampaign::with_two_characters();
    assert!(
        fixture.campaign.execute(WriteRequest::Undo(3), &DiceInput::default()).is_err()
            && fixture.get_party().characters.len() == 2
    );
    fixture.campaign.execute(WriteRequest::Undo(2), &DiceInput::default()).unwrap();
    assert!(fixture.get_party().characters.is_empty());
}

#[test]
fn a_back_reply_requests_the_previous_roll_again() {
    let mut fixture = TestCampaign::with_two_characters();
    let dice_input = DiceInput { ask: Ask::Tests, ..DiceInput::default() };
    let options = RequestOptions { dice: dice_input, can_suspend: true, ..RequestOptions::default() };
    fixture.campaign.submit_request(parse_command("expose Gunther: kind=wound").into(), options).unwrap();
    let mut reply = |reply| {
        let ticket = fixture.campaign.read(|transaction| transaction.get_roll_prompt()).unwrap().unwrap().ticket;
        fixture.campaign.answer_roll(&ticket, reply).unwrap();
        fixture
            .campaign
            .read(|transaction| transaction.get_roll_prompt())
            .unwrap()
            .map(|prompt| (prompt.roll.against, prompt.previous_roll.map(|roll| roll.sum_faces())))
    };
    assert_eq!(reply(RollReply::Faces("40".into())), Some(("Will Power 35".into(), Some(40))));
    assert_eq!(reply(RollReply::Back), Some(("CI 50 − 20 wound = 30".into(), None)));
    assert_eq!(reply(RollReply::Faces("1".into())), None);
    assert_eq!(fixture.get_measure(0, "corruption"), "0");
}

#[test]
fn an_entry_summary_prioritises_milestone_events() {
    let mut fixture = TestCampaign::new(&RULES, 1);
    fixture.run_command("add Imp wfrp: species=daemon, ci=20", "");
    fixture.run_command("expose: kind=handling-pure, for=1 hour", "");
    let summary = fixture
        .campaign
        .read(|transaction| transaction.list_summaries(None, 1))
        .unwrap()
        .remove(0)
        .characters
        .remove(0);
    assert!(summary.omitted_count > 0 && summary.highlights.iter().all(|event| event.milestone));
}
