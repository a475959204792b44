use malison::PackFile;

use crate::test_party::TestParty;

/// Creates Ione, whose Corruption limit is 3 + 4.
fn create_ione(options: &str) -> TestParty {
    TestParty::new().with_character(
        "Ione",
        "maledictum",
        &format!("toughness=35, willpower=41, fortitude=45, discipline=46, {options}"),
    )
}

fn create_party_with_test_due() -> TestParty {
    create_ione("corruption=7").run_action("expose: kind=minor", "90").clone()
}

fn is_due(party: &TestParty) -> bool {
    party.get_tracks(["test_due"]) == [1]
}

#[test]
fn success_levels_take_off_corruption() {
    for (options, roll, gained) in [
        ("kind=minor", "46", 1),
        ("kind=moderate", "39", 1),
        ("kind=major", "46", 4),
        ("kind=major", "40", 4),
        ("kind=major", "19", 1),
        ("kind=major", "09", 0),
        ("kind=major, modifier=-50", "05", 4),
        ("kind=major, modifier=70", "95", 2),
        ("kind=major, modifier=70", "96", 4),
        ("kind=major, difficulty=easy", "55", 1),
        ("kind=major, advantage", "91", 1),
        ("kind=major, advantage", "19", 1),
        ("kind=major, disadvantage", "19", 4),
        ("kind=major, disadvantage", "01", 1),
        ("kind=major, advantage, disadvantage", "19", 1),
        ("kind=major, advantage, modifier=70", "00", 4),
        ("kind=major, unresisted", "", 4),
        ("kind=see-daemons", "90", 2),
    ] {
        assert_eq!(
            create_ione("").run_action(&format!("expose: {options}"), roll).get_tracks(["corruption"]),
            [gained],
            "{options} {roll}"
        );
    }
}

#[test]
fn a_skill_is_its_characteristic_unless_given_and_suits_the_cause() {
    let mut party = TestParty::new().with_character("Ione", "maledictum", "toughness=35, willpower=41");
    for (options, target) in
        [("kind=touch-mutant", 35), ("kind=read-tome", 41), ("kind=read-tome, skill=fortitude, difficulty=hard", 15)]
    {
        assert_eq!(party.run_action(&format!("expose: {options}"), "1").list_targets("Skill test"), [target]);
    }
}

#[test]
fn exceeding_the_two_bonuses_makes_one_test_pending() {
    assert!(!is_due(create_ione("corruption=6").run_action("expose: kind=minor", "90")));
    assert!(!is_due(create_ione("corruption=9").run_action("expose: kind=minor", "1")));
    let mut party = create_party_with_test_due();
    party
        .run_action("expose: kind=minor", "90")
        .advance_clock("1 month", "")
        .run_action("start-adventure", "")
        .assert_output_contains("held over");
    party.run_action("succumb", "46").assert_error_contains("succumb Ione", "no test");
    assert_eq!(party.get_tracks(["corruption"]), [9]);
}

#[test]
fn succumb_at_once_setting_rolls_immediately_on_the_resisting_skill() {
    let mut party = create_ione("corruption=7").with_setting("succumb_at_once", "true");
    assert_eq!(
        party.run_action("expose: kind=minor, skill=fortitude, modifier=-10", "90 1").list_targets("Skill test"),
        [35, 45]
    );
    assert!(!is_due(&party));
}

#[test]
fn succumbing_sheds_corruption_and_changes_body_or_mind() {
    for (die, kind) in [("0", "mutation"), ("2", "mutation"), ("7", "malignancy")] {
        let mut party = create_party_with_test_due();
        party.run_action("succumb", &format!("47 {die} 50"));
        assert_eq!(
            (party.get_tracks(["corruption"]), party.list_records(kind).len(), party.get_measure("mutated")),
            ([4], 1, "1".into())
        );
    }
}

#[test]
fn a_duplicate_is_rerolled_and_an_exhausted_table_still_counts() {
    let mut party = create_party_with_test_due();
    party
        .run_action("succumb", "90 2 50")
        .adjust_tracks("corruption=9, test_due=yes")
        .run_action("succumb", "90 2 50 50 90");
    assert_ne!(party.list_records("mutation")[0].name, party.list_records("mutation")[1].name);

    let single_row_pack = "pack = { name = 'short', game = 'maledictum' }\ntables.mutations = { replace = true, dice = 'd1', rows.1 = 'Horns' }";
    let mut party = create_party_with_test_due().with_packs(vec![PackFile::new("short.toml", single_row_pack)]);
    party
        .run_action("succumb", "90 2 1")
        .adjust_tracks("corruption=9, test_due=yes")
        .run_action("succumb", "90 2")
        .assert_output_contains("name it yourself");
    assert_eq!(party.get_measure("mutations"), "2");
}

#[test]
fn the_soul_has_limits_with_a_warning_one_step_before() {
    for (die, limit) in [(2, 3), (1, 4)] {
        let mut party = create_ione("");
        for count in 1..=limit + 1 {
            assert_eq!(party.get_sheet().fate.key(), "alive");
            party
                .adjust_tracks("corruption=9, test_due=yes")
                .run_action("succumb", &format!("90 {die} {}", count * 20));
            assert_eq!(party.format_output().contains("One more"), count == limit);
        }
        assert_eq!(party.get_sheet().fate.key(), "spawn");
    }
}

#[test]
fn absolution_down_to_the_limit_cancels_the_test() {
    let mut party = create_party_with_test_due();
    assert!(is_due(party.adjust_tracks("corruption=10").run_action("absolve: points=2", "")));
    assert!(!is_due(party.run_action("absolve: points=d3", "1")));
}

#[test]
fn a_held_over_test_is_for_this_adventure_and_then_overdue() {
    let mut party = TestParty::new().with_character("Ione", "maledictum", "corruption=9, test_due");
    for expected in ["of the next adventure", "of this adventure", "overdue"] {
        assert!(party.get_sheet().alerts[0].contains(expected), "{expected}");
        party.run_action("start-adventure", "");
    }
    party.run_action("succumb", "1").run_action("expose: kind=minor, unresisted", "");
    assert!(party.get_sheet().alerts[0].contains("of the next adventure"));
}
