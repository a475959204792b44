use malison::time::DAY;

use crate::test_party::TestParty;

const CHECK: &str = "Mutation check";

fn create_lin(options: &str) -> TestParty {
    TestParty::new().with_character(
        "Lin",
        "feng-shui",
        &format!("body=6, chi=4, mind=6, reflexes=8, willpower=7, {options}"),
    )
}

/// Ends a fight with the check failed by `margin`. `dice` gives the subsequent rolls.
fn fail_check(options: &str, margin: i64, dice: &str) -> TestParty {
    create_lin(options)
        .run_action(&format!("expose: kind=wave, shots={}", 7 + margin), "")
        .run_action("end-fight", &format!("1 1 {dice}"))
        .clone()
}

#[test]
fn the_rulebooks_two_day_example_is_reproduced() {
    let mut narya = create_lin("fortune=1");
    narya.run_action("expose: kind=wave, shots=9", "").run_action("end-fight: fortune", "2 3 3");
    assert_eq!(
        (narya.list_targets(CHECK), narya.get_tracks(["long_term", "fortune"]), narya.get_measure("mutated")),
        (vec![9], [1, 0], "0".into())
    );
    narya
        .advance_clock("1 day", "")
        .run_action("expose: kind=blast, magic=8, outcome=4", "")
        .run_action("end-fight", "6 1 2");
    assert_eq!((narya.list_targets(CHECK), narya.get_tracks(["long_term", "short_term"])), (vec![13], [3, 0]));
}

#[test]
fn convert_the_sum_setting_converts_the_total() {
    let get_long_term_after = |party: TestParty| {
        party
            .clone()
            .run_action("expose: kind=wave, shots=3", "")
            .run_action("end-fight", "1 1")
            .get_tracks(["long_term"])
    };
    assert_eq!(
        (
            get_long_term_after(create_lin("long_term=2")),
            get_long_term_after(create_lin("long_term=2").with_setting("convert_the_sum", "true"))
        ),
        ([2], [3])
    );
}

#[test]
fn each_form_of_chaos_gives_its_points() {
    for (options, points) in [
        ("mist, for=150 seconds", 2),
        ("storm, sequences=4", 4),
        ("storm, for=1 minute", 20),
        ("wave, shots=3", 3),
        ("immersion, shots=2", 10),
    ] {
        assert_eq!(
            create_lin("").run_action(&format!("expose: kind={options}"), "").get_tracks(["short_term"]),
            [points],
            "{options}"
        );
    }
    create_lin("").assert_error_contains("expose: kind=wave", "shots");
}

#[test]
fn an_advance_ends_the_fight_once_no_exposure_is_active() {
    let mut party = create_lin("");
    party
        .run_action("expose: kind=mist", "")
        .advance_clock("3 minutes", "")
        .advance_clock("3 minutes", "")
        .run_action("leave", "")
        .advance_clock("1 hour", "1 1");
    assert_eq!((party.list_targets(CHECK), party.get_tracks(["long_term"])), (vec![6], [1]));
}

#[test]
fn dice_explode_and_double_sixes_are_reported_and_rerolled() {
    let mut party = create_lin("fortune=1");
    party.run_action("expose: kind=wave, shots=1", "").run_action("end-fight: fortune", "6 6 2 6 6 1 6");
    party.assert_output_contains("rolled −5 (plus 6 typed, minus 6 typed, both rerolled: plus 2 typed");
    party.run_action("expose: kind=wave, shots=1", "").assert_error_contains("end-fight Lin: fortune", "no Fortune");
}

#[test]
fn only_the_band_reached_applies() {
    for (margins, worst, changes) in [
        ([0, 0], "none", 0),
        ([1, 3], "minor", 1),
        ([4, 6], "noticeable", 2),
        ([7, 8], "major", 2),
        ([9, 10], "monstrous", 2),
        ([11, 14], "attributes", 0),
        ([15, 40], "dissolution", 1),
    ] {
        for party in margins.map(|margin| fail_check("", margin, "…")) {
            assert_eq!(
                (party.get_measure("worst_change"), party.list_records("change").len()),
                (worst.into(), changes)
            );
            assert_eq!(party.format_output().contains("Creature Powers"), worst == "monstrous");
            assert_eq!(party.get_sheet().fate.key() == "dissolved", worst == "dissolution");
        }
    }
}

#[test]
fn attribute_changes_grow_with_the_failure_and_can_make_an_npc() {
    let attributes = ["body", "chi", "mind", "willpower", "reflexes", "magic"];
    assert_eq!(fail_check("", 11, "1").get_tracks(attributes), [7, 4, 5, 6, 8, 0]);
    assert_eq!(fail_check("chi=0", 14, "1 2 3 4").get_tracks(attributes), [8, 0, 5, 6, 6, 2]);
    assert_eq!(fail_check("chi=1", 11, "2").get_sheet().fate.key(), "alive");
    let party = fail_check("reflexes=1", 12, "3 2");
    assert_eq!((party.get_sheet().fate.key(), party.get_tracks(["magic"])), ("npc", [1]));
}

#[test]
fn an_escape_spends_three_shots_that_count_against_it() {
    let create_immersed_party = || create_lin("").run_action("expose: kind=immersion, shots=1", "").clone();
    let mut party = create_immersed_party();
    assert_eq!(party.run_action("escape", "1 1").list_targets("Willpower check"), [14]);
    assert_eq!(party.run_action("escape: by=leap", "6 1 1").list_targets("Willpower check"), [12]);
    assert_eq!(party.get_tracks(["short_term", "immersed"]), [35, 0]);
    assert_eq!(
        create_immersed_party().run_action("escape: by=flight", "").get_tracks(["short_term", "immersed"]),
        [5, 0]
    );
}

#[test]
fn sources_have_the_printed_intervals() {
    for (source, hours) in [
        ("undead-labour", 7 * 24),
        ("vampire-lover", 135 * 24),
        ("undead-servants", 13_140),
        ("numen", 4740),
        ("nature, every=2 days", 48),
    ] {
        assert_eq!(
            create_lin("").run_action(&format!("dwell: source={source}"), "").get_time_remaining("point"),
            Some(hours * 3600),
            "{source}"
        );
    }
    create_lin("").assert_error_contains("dwell: source=great-magic", "`every`");
}

#[test]
fn a_check_is_due_every_three_points_but_not_twice_in_a_week() {
    let mut party = create_lin("willpower=20");
    assert_eq!(
        party
            .run_action("dwell: source=undead-labour, every=1 day", "")
            .advance_clock("17 days", "…")
            .list_targets(CHECK),
        [3, 10, 17]
    );

    let mut party = create_lin("long_term=5");
    party.advance_clock("2 weeks", "").run_action("warp: source=vampire-blood, points=2", "");
    assert_eq!(party.run_action("warp: source=vampire-blood, points=1", "1 1").list_targets(CHECK), [6]);

    let mut party = create_lin("willpower=20");
    party
        .run_action("expose: kind=wave, shots=15", "")
        .run_action("end-fight", "1 1")
        .advance_clock("2 days", "")
        .run_action("warp: source=great-magic, points=3", "");
    assert_eq!(party.get_time_remaining("check"), Some(5 * DAY));
}

#[test]
fn points_fade_at_twice_their_rate_fastest_first_and_weekly_at_most() {
    let mut party = create_lin("long_term=1");
    party.run_action("dwell: source=numen, every=60 days", "").advance_clock("120 days", "").run_action("leave", "");
    for (days, points) in [(6, 3), (1, 2), (29, 2), (1, 1), (30, 0)] {
        assert_eq!(party.advance_clock(&format!("{days} days"), "").get_tracks(["long_term"]), [points]);
    }
}

#[test]
fn a_hostile_place_burns_points_away_and_changes_stay() {
    let mut party = fail_check("", 3, "1");
    party
        .run_action("dwell: source=hostile, every=1 day", "")
        .advance_clock("2 days", "")
        .assert_output_contains("It hurts");
    assert_eq!((party.get_tracks(["long_term"]), party.list_records("change").len()), ([0], 1));
}

#[test]
fn each_source_has_its_aesthetic_and_nature_only_rots_the_undead() {
    for (source, table_name) in [
        ("vampire-blood", "unlife"),
        ("nature", "nature"),
        ("numen", "numen"),
        ("great-magic, aesthetic=nature", "nature"),
    ] {
        create_lin("")
            .run_action(&format!("warp: source={source}, points=22"), "1 1 1")
            .assert_output_contains(table_name);
    }
    let mut party = create_lin("undead");
    party.run_action("warp: source=nature, points=9", "").assert_output_contains("rots");
    assert_eq!(party.get_tracks(["long_term"]), [0]);
}

#[test]
fn a_willpower_roll_can_steer_a_change() {
    let mut party = fail_check("", 1, "1");
    let rolled = party.list_records("change")[0].name.clone();
    let steer = format!("steer: change={rolled}, difficulty=8, into=Amber eyes");
    assert_eq!(party.run_action(&steer, "1 1").list_records("change")[0].name, rolled);
    assert_eq!(party.run_action(&steer, "2 1").list_records("change")[0].name, "Amber eyes");
}

#[test]
fn fortune_can_be_declared_for_a_timer_triggered_check() {
    let mut party = create_lin("fortune=1");
    party
        .run_action("declare-fortune", "")
        .run_action("dwell: source=undead-labour", "")
        .advance_clock("6 weeks", "1 1 4 1 1");
    assert_eq!(party.get_tracks(["fortune"]), [0]);
}

#[test]
fn mist_ends_with_the_fight_and_leaving_it_keeps_other_sources() {
    let mut party = create_lin("");
    party.run_action("dwell: source=numen", "").run_action("expose: kind=mist", "").run_action("leave", "");
    assert_eq!((party.list_records("weather").len(), party.list_records("source").len()), (0, 1));
    party
        .run_action("expose: kind=mist", "")
        .advance_clock("2 minutes", "")
        .run_action("end-fight", "1 1")
        .advance_clock("1 day", "");
    assert_eq!(party.get_tracks(["short_term"]), [0]);
    party.assert_error_contains("escape Lin", "not immersed");
}

#[test]
fn party_wide_fortune_still_rolls_the_check_of_a_character_without_any() {
    let mut party = create_lin("fortune=0");
    party.run_action("expose: kind=mist", "").advance_clock("3 minutes", "");
    party.assert_error_contains("end-fight Lin: fortune", "has no Fortune left");
    party.run_action("end-fight: fortune", "2 2").assert_output_contains("the roll goes without");
    assert_eq!((party.list_targets(CHECK), party.list_records("weather").len()), (vec![3], 0));
}

#[test]
fn a_storm_entered_twice_counts_once() {
    let mut party = create_lin("");
    party
        .run_action("expose: kind=storm", "")
        .run_action("expose: kind=storm", "")
        .run_action("expose: kind=storm, sequences=2", "");
    assert_eq!((party.get_tracks(["short_term"]), party.list_records("weather").len()), ([2], 1));
}

#[test]
fn dwelling_for_a_time_is_dwelling_and_then_leaving() {
    let (mut timed, mut manual) = (create_lin(""), create_lin(""));
    timed.run_action("dwell: source=undead-labour, for=2 weeks", "");
    manual.run_action("dwell: source=undead-labour", "").advance_clock("2 weeks", "").run_action("leave", "");
    assert_eq!(
        (timed.get_tracks(["long_term"]), &timed.party.characters[0].sheet),
        ([2], &manual.party.characters[0].sheet)
    );
}

#[test]
fn leaving_the_mist_reports_the_remaining_sources() {
    let mut party = create_lin("");
    party.run_action("dwell: source=undead-labour", "").run_action("expose: kind=mist", "");
    party.run_action("leave", "").assert_output_contains("Still lives with labour beside the undead");
}

#[test]
fn months_of_dwelling_end_an_open_fight_first() {
    let mut party = create_lin("");
    party.run_action("expose: kind=wave, shots=4", "").run_action("dwell: source=undead-labour, for=2 weeks", "2 2");
    assert_eq!((party.list_targets(CHECK), party.get_tracks(["short_term", "long_term"])), (vec![4], [0, 2]));
}
