use malison::play::{Command, Step};
use malison::time::{DAY, HOUR, MINUTE};

use crate::test_party::{TestParty, create_gunther};

const TEST: &str = "Exposure test";
const TOUCH: &str = "expose: kind=handling-mixed, for=1 turn";
const WOUND: &str = "expose: kind=wound, amount=20";

#[test]
fn ci_is_rolled_for_each_creature() {
    let bases = [
        (10, "beastman chaos-creature"),
        (20, "troll wyvern"),
        (30, "ogre giant-insect doppelganger"),
        (40, "human elf goblinoid animal giant vampire amphisbaena"),
        (50, "dwarf gnome treeman lizardman troglodyte fimir giant-eagle dragon-turtle undead"),
        (60, "dragon zoat amoeba mould pegasus"),
        (70, "halfling unicorn"),
        (80, "skaven"),
    ];
    let listed = bases.iter().flat_map(|(base, names)| names.split(' ').map(move |name| (name, "3 0", base + 13)));
    for (species, dice, ci) in listed.chain([("elemental", "4", 94), ("daemon", "1 2 3 4 5 6 7 8 9 0", 55)]) {
        let mut party = TestParty::new();
        party.add_character("It", "wfrp", &format!("species={species}"), dice);
        assert_eq!(party.get_tracks(["ci"]), [ci], "{species}");
    }
}

#[test]
fn resist_warpstone_adds_2d10_up_to_100_and_comes_by_chance() {
    for (options, dice, ci) in [
        ("ci=50, resist_warpstone", "3 4", 57),
        ("ci=95, resist_warpstone", "9 9", 100),
        ("ci=50, innate_skills=3", "11 10 1 1", 52),
        ("ci=50, innate_skills=2", "11 20", 50),
        ("ci=50, innate_skills=1, species=halfling", "20 1 2", 53),
        ("ci=50, innate_skills=1, species=halfling", "21", 50),
    ] {
        let mut party = TestParty::new();
        party.add_character("It", "wfrp", options, dice);
        assert_eq!(party.get_tracks(["ci"]), [ci], "{options}");
    }
}

#[test]
fn each_kind_protection_and_circumstance_moves_the_target() {
    for (options, targets) in [
        ("kind=proximity, for=1 turn", &[70][..]),
        ("kind=handling-pure, for=1 turn", &[30]),
        ("kind=handling-mixed, for=1 turn", &[50]),
        ("kind=wound", &[30]),
        ("kind=ingested-pure", &[0]),
        ("kind=ingested-mixed", &[30]),
        ("kind=proximity, for=1 turn, clothing, barrier, aura=2, amount=-15, modifier=3", &[83]),
        ("kind=proximity, for=1 turn, barrier=25, morrslieb=full", &[85]),
        ("kind=proximity, for=1 turn, morrslieb=almost-full", &[65]),
        ("kind=proximity, for=5 turns, lead", &[]),
        ("kind=wound, clothing, barrier, lead, aura=1", &[35]),
        ("kind=proximity, for=1 round", &[95]),
        ("kind=proximity, for=8 rounds", &[70, 90]),
        ("kind=proximity, for=25 turns, every=10 turns", &[70, 70, 70]),
        ("kind=proximity, for=62 rounds, every=10 turns", &[70, 90]),
    ] {
        assert_eq!(
            create_gunther("").run_action(&format!("expose: {options}"), "…").list_targets(TEST),
            targets,
            "{options}"
        );
    }
}

#[test]
fn the_six_results_change_at_the_printed_margins() {
    // Every secondary roll fails, and every minor effect is Nausea or Dizziness, which modify no test.
    for (dice, points, insanity, effects, minutes) in [
        ("2", 0, 0, 0, None),
        ("3 41 4", 0, 0, 1, Some(100)),
        ("20 40", 0, 0, 0, None),
        ("21 56 41 4", 0, 1, 1, Some(200)),
        ("50 55 40", 0, 0, 0, None),
        ("51 36 4", 1, 1, 1, Some(200)),
        ("79 35 4", 1, 0, 1, Some(200)),
        ("80 2 36 2 2 4 4", 2, 2, 2, Some(200)),
        ("98 1 35 1 4", 1, 0, 1, Some(200)),
        ("99 5 36 6 4 4 4 4 4", 5, 6, 3, Some(200)),
    ] {
        let mut party = create_gunther("");
        party.run_action(TOUCH, dice);
        assert_eq!(party.get_tracks(["corruption", "insanity", "nausea"]), [points, insanity, effects], "{dice}");
        assert_eq!(party.get_time_remaining("nausea"), minutes.map(|minutes| minutes * MINUTE), "{dice}");
    }
}

#[test]
fn criticals_have_the_printed_edges_and_beat_the_margin() {
    let is_critical = |line: &str, test_index: usize, dice: &str| {
        create_gunther("")
            .run_action(line, dice)
            .format_output()
            .lines()
            .filter(|line| line.contains("; rolled"))
            .nth(test_index)
            .unwrap()
            .contains("critical")
    };
    let format_touch = |target: i64| format!("{TOUCH}, modifier={}", target - 50);
    assert!(
        is_critical(&format_touch(30), 0, "2 …")
            && !is_critical(&format_touch(29), 0, "2 …")
            && is_critical(&format_touch(-40), 0, "1 …")
    );
    assert!(
        is_critical(&format_touch(70), 0, "99 …")
            && !is_critical(&format_touch(71), 0, "99 …")
            && is_critical(&format_touch(140), 0, "00 …")
    );
    let format_dose = |target: i64| format!("expose: kind=ingested-pure, modifier={}", target - 50);
    assert!(is_critical(&format_dose(31), 1, "1 2 …") && !is_critical(&format_dose(30), 1, "1 2 …"));
    assert!(is_critical(&format_dose(69), 1, "1 99 …") && !is_critical(&format_dose(70), 1, "1 99 …"));
}

#[test]
fn a_critical_failure_at_a_distance_is_only_a_bad_failure() {
    let mut party = create_gunther("");
    party.run_action("expose: kind=proximity, for=1 turn, amount=20", "00 2 1 1 4");
    party.assert_output_contains("d2: 2");
}

#[test]
fn minor_effects_last_their_own_times_from_when_the_exposure_stops() {
    for (dice, effect, duration) in [
        ("1", "dizziness", 200 * MINUTE),
        ("2 7", "nosebleeds", 7 * HOUR),
        ("3", "weariness", 200 * MINUTE),
        ("5", "coughing", 4000),
        ("6 98", "blindness", 100 * MINUTE),
        ("7", "headache", 200 * MINUTE),
        ("8", "hallucinations", 200 * MINUTE),
        ("9 3 4", "growths", 7 * DAY),
    ] {
        let two_turn_exposure = "expose: kind=handling-mixed, for=2 turns";
        assert_eq!(
            create_gunther("").run_action(two_turn_exposure, &format!("51 1 {dice} 1")).get_time_remaining(effect),
            Some(duration),
            "{effect}"
        );
        assert_eq!(
            create_gunther("").run_action(two_turn_exposure, &format!("3 99 {dice} 1")).get_time_remaining(effect),
            Some(duration / 2),
            "half {effect}"
        );
    }
    assert_eq!(create_gunther("ci=51").run_action(TOUCH, "3 99 5").get_time_remaining("coughing"), Some(1990));
}

#[test]
fn a_repeat_strengthens_an_effect_and_keeps_the_later_end() {
    let mut party = create_gunther("");
    party.run_action(TOUCH, "51 1 4").advance_clock("10 turns", "").run_action(TOUCH, "3 99 4");
    assert_eq!((party.get_tracks(["nausea"]), party.get_time_remaining("nausea")), ([2], Some(189 * MINUTE)));
    party.advance_clock("189 turns", "");
    assert_eq!(party.get_tracks(["nausea"]), [0]);
}

#[test]
fn an_older_effect_runs_out_in_a_new_exposure_unless_it_is_rolled_again() {
    let create_party = || create_gunther("").run_action(TOUCH, "51 1 3").advance_clock("198 turns", "").clone();
    let three_turn_exposure = "expose: kind=handling-mixed, for=3 turns";
    assert_eq!(create_party().run_action(three_turn_exposure, "1 1 1").list_targets(TEST), [45, 45, 50]);
    assert_eq!(create_party().run_action(three_turn_exposure, "60 1 3 1 1").list_targets(TEST), [45, 40, 40]);
}

#[test]
fn penalties_apply_to_the_correct_rolls() {
    let mut party = create_gunther("corruption=7");
    party.adjust_tracks("weariness=2, coughing=1, headache=3, dizziness=1, nausea=2, standing=-1");
    assert_eq!(
        ["physical_rolls", "movement_rolls", "balance_rolls"].map(|key| party.get_derived_value(key)),
        [-46, -51, -56]
    );
    party.run_action(TOUCH, "20 1 1 20");
    assert_eq!(
        [TEST, "Will Power", "Toughness", "Threshold test"].map(|test| party.list_targets(test)[0]),
        [29, 19, 4, 45]
    );
    assert_eq!(
        party
            .advance_clock("1 hour", "")
            .adjust_tracks("standing=-40")
            .advance_clock("3 months", "1")
            .list_targets("Recovery"),
        [50]
    );
}

#[test]
fn a_setting_defers_penalties_until_the_exposure_stops() {
    let mut party = create_gunther("").with_setting("effects_bite_at_once", "false");
    assert_eq!(party.run_action("expose: kind=handling-mixed, for=2 turns", "51 1 5 1").list_targets(TEST), [50, 50]);
    assert_eq!(party.run_action("expose: kind=handling-mixed, for=2 turns", "51 1 5 1").list_targets(TEST), [40, 40]);
    assert_eq!(party.get_derived_value("ci_rolls"), -20);
}

#[test]
fn blindness_is_permanent_on_99_or_00_but_from_ci_70_only_on_00() {
    for (ci, roll, blind) in [(69, "98", 0), (69, "99", 1), (70, "99", 0), (70, "00", 1)] {
        let mut party = create_gunther(&format!("ci={ci}"));
        party.run_action(TOUCH, &format!("75 1 6 {roll}")).advance_clock("1 month", "");
        assert_eq!(party.get_tracks(["blind", "blindness"]), [blind, 0], "{ci} {roll}");
    }
}

#[test]
fn hallucinations_and_growths_are_worse_as_ci_falls() {
    let texts = [80, 50, 30, 10]
        .map(|ci| create_gunther(&format!("ci={ci}")).adjust_tracks("hallucinations=1, growths=1").get_sheet().effects);
    assert!(texts.windows(2).all(|pair| pair[0].iter().zip(&pair[1]).all(|(mild, worse)| mild.text != worse.text)));
}

#[test]
fn the_threshold_test_changes_at_the_printed_margins() {
    // With 8 points the target is 40.
    for (dice, points, ci, temporary, permanent) in [
        ("2 3", 5, 50, 0, 0),
        ("10", 7, 50, 0, 0),
        ("11", 8, 50, 0, 0),
        ("29", 8, 50, 0, 0),
        ("30 2 4 …", 6, 46, 1, 0),
        ("50 3 6 …", 5, 44, 1, 0),
        ("51 2 3 …", 2, 45, 0, 1),
        ("69 6 6 …", 2, 38, 0, 1),
        ("70 5 1 2 3 …", 3, 44, 0, 1),
        ("99 1 1 2 3 4 …", 7, 40, 0, 1),
    ] {
        let mut party = create_gunther("corruption=8");
        party.run_action(TOUCH, &format!("1 {dice}"));
        assert_eq!(
            party.get_tracks(["corruption", "ci", "temporary_mutations", "permanent_mutations"]),
            [points, ci, temporary, permanent],
            "{dice}"
        );
    }
    assert!(create_gunther("corruption=5").run_action(TOUCH, "1").list_targets("Threshold test").is_empty());
}

#[test]
fn a_temporary_mutation_grows_is_found_stays_and_fades() {
    let mut party = create_gunther("corruption=6");
    party.run_action(TOUCH, "1 50 1 1 10 2 1 2 3").advance_clock("47 hours", "");
    assert!(party.list_records("mutation")[0].secret);
    party.advance_clock("1 hour", "2");
    assert!(!party.list_records("mutation")[0].secret && party.get_tracks(["insanity"]) == [2]);
    assert_eq!(party.advance_clock("3 weeks", "").list_records("mutation")[0].summary, "temporary, fading");
    assert!(party.advance_clock("3 days", "").list_records("mutation").is_empty());
    assert_eq!(party.get_measure("mutated"), "1");
}

#[test]
fn the_margin_shortens_or_lengthens_a_temporary_mutations_stay() {
    for (roll, extra_dice, weeks) in [("45", "1", 1), ("45", "3", 0), ("46", "", 2), ("54", "", 2), ("55", "3", 5)] {
        let mut party = create_gunther("corruption=6");
        party.run_action(TOUCH, &format!("1 {roll} 1 1 10 1 1 1 {extra_dice} 1")).advance_clock("1 day", "1");
        assert_eq!(party.get_time_remaining("fading").unwrap_or(0), weeks * 7 * DAY, "{roll}");
    }
}

#[test]
fn a_permanent_mutation_grows_faster_the_worse_the_failure_and_may_erupt() {
    assert_eq!(
        create_gunther("corruption=6").run_action(TOUCH, "1 63 1 1 10 1 1").get_time_remaining("grown"),
        Some(DAY)
    );
    assert_eq!(
        create_gunther("corruption=6, ci=100").run_action(TOUCH, "1 00 1 1 1 1 1 10 1 1").get_time_remaining("grown"),
        Some(14 * DAY)
    );

    let mut party = create_gunther("corruption=6").with_character("Elsa", "wfrp", "ci=50, cool=40");
    party.run_action("expose Gunther: kind=handling-mixed, for=1 turn", "1 64 1 1 10 1 1 4 4 3");
    party.assert_output_contains("−8 Wounds (now 0, and 1 past that)");
    assert_eq!((party.get_tracks(["insanity"]), party.get_sheet().fate.key()), ([3], "alive"));
    assert!(party.get_sheet().alerts[0].contains("witness"));
    party.run_action("witness Elsa", "41");
    assert!(party.get_track(1, "insanity") == 1 && party.get_sheet().alerts.is_empty());
}

#[test]
fn a_mutation_found_early_costs_its_insanity_once() {
    let mut party = create_gunther("corruption=6");
    party.run_action(TOUCH, "1 61 1 1 10 4 4").run_action("discover", "3").advance_clock("2 months", "");
    assert_eq!(party.get_tracks(["insanity"]), [3]);
    party.assert_error_contains("discover Gunther", "no such mutation");
}

#[test]
fn at_ci_0_a_creature_is_a_spawn_unless_it_cannot_be_one() {
    let mut party = create_gunther("corruption=6, ci=12");
    party.run_action("expose: kind=handling-mixed, for=5 turns", "1 23 6 6 10 4 4");
    assert_eq!(
        (party.get_sheet().fate.key(), party.get_measure("permanent_mutations"), party.party.now),
        ("spawn", "1".into(), 5 * MINUTE)
    );
    party.assert_error_contains("expose Gunther: kind=wound", "Chaos spawn");

    let mut party = create_gunther("corruption=6, ci=12, species=daemon");
    party.run_action(TOUCH, "1 23 6 6 10 4 4");
    assert_eq!((party.get_sheet().fate.key(), party.get_tracks(["ci"])), ("alive", [10]));
}

#[test]
fn the_bodiless_are_immune_and_the_ethereal_for_a_time() {
    assert!(
        create_gunther("species=ghost")
            .run_action(TOUCH, "")
            .run_action("expose: kind=ingested-pure", "")
            .list_targets(TEST)
            .is_empty()
    );
    let mut party = create_gunther("");
    assert_eq!(
        party
            .run_action("ethereal: lasts=3 turns", "")
            .run_action("expose: kind=proximity, for=5 turns", "1 1")
            .list_targets(TEST)
            .len(),
        2
    );
}

#[test]
fn dire_results_take_only_their_own_modifiers() {
    let mut party = create_gunther("");
    party.adjust_tracks("weariness=1").run_action("shield: caster_level=1", "");
    party.run_action("expose: kind=ingested-mixed, amount=-10, aura=4, morrslieb=full, modifier=2", "…");
    assert_eq!([party.list_targets(TEST)[0], party.list_targets("Dire Results")[0]], [52, 92]);
}

#[test]
fn dire_results_change_at_the_printed_margins() {
    for (dice, points, ci, mutations, fate) in [
        ("2 3 9", 3, 41, 0, "alive"),
        ("20 5 9 9", 5, 32, 0, "alive"),
        ("21 10 1 1 4 1 2 3", 4, 44, 1, "alive"),
        ("50 10 1 1 4 1 2 3", 4, 44, 1, "alive"),
        ("51 1 1", 0, 50, 0, "alive"),
        ("79 1 1", 0, 50, 0, "alive"),
        ("80", 0, 50, 0, "dead"),
        ("99", 0, 50, 0, "dead"),
    ] {
        let mut party = create_gunther("");
        party.run_action("expose: kind=ingested-pure", &format!("1 {dice}"));
        assert_eq!(
            (party.get_tracks(["corruption", "ci", "permanent_mutations"]), party.get_sheet().fate.key()),
            ([points, ci, mutations], fate),
            "{dice}"
        );
    }
    let list_threshold_targets = |dice| {
        create_gunther("corruption=6").run_action("expose: kind=ingested-pure", dice).list_targets("Threshold test")
    };
    assert_eq!((list_threshold_targets("1 2 1 5 …"), list_threshold_targets("1 51 …")), (vec![40], vec![]));
}

#[test]
fn the_cascade_mutates_up_to_the_sixtieth_turn_and_ends_in_spawn_or_death() {
    let run_cascade = |options: &str| {
        create_gunther(options)
            .run_action("expose: kind=ingested-pure", "1 51 0 0")
            .advance_clock("1 hour", &"0 0 10 1 2 ".repeat(3))
            .clone()
    };
    let party = run_cascade("wounds=6");
    assert_eq!(
        (party.get_sheet().fate.key(), party.get_tracks(["permanent_mutations", "insanity", "wounds"])),
        ("spawn", [3, 3, 0])
    );
    assert_eq!(run_cascade("wounds=5").get_sheet().fate.key(), "dead");
    let party = run_cascade("species=daemon");
    assert_eq!((party.get_sheet().fate.key(), party.get_tracks(["ci"])), ("alive", [10]));
}

#[test]
fn recovery_comes_three_months_after_the_last_exposure_and_then_monthly() {
    let mut party = create_gunther("corruption=3");
    party
        .advance_clock("89 days", "")
        .run_action(TOUCH, "1")
        .advance_clock("89 days", "")
        .advance_clock("1 day", "50")
        .advance_clock("2 months", "51 1");
    assert_eq!(party.get_tracks(["corruption", "ci"]), [1, 50]);
    party.run_action(&format!("{TOUCH}, recovery=6 months"), "1").run_action(TOUCH, "1");
    assert_eq!(party.get_time_remaining("recovery"), Some(180 * DAY - MINUTE));
}

#[test]
fn a_shield_covers_its_last_instant_and_a_new_one_replaces_it() {
    let mut party = create_gunther("");
    party.run_action("shield: caster_level=4", "").run_action("shield: caster_level=1", "");
    assert_eq!(
        party.run_action("expose: kind=proximity, for=2 hours, every=1 hour", "1 1").list_targets(TEST),
        [95, 70]
    );
}

#[test]
fn cleansing_works_on_a_failed_magic_test_and_harms_when_miscast() {
    let get_tracks_after = |line, dice| {
        create_gunther("corruption=5").run_action(line, dice).get_tracks(["wounds", "corruption", "insanity"])
    };
    assert_eq!(get_tracks_after("cleanse", "35"), [7, 5, 0]);
    assert_eq!(get_tracks_after("cleanse", "36 2 3 31"), [5, 2, 1]);
    assert_eq!(get_tracks_after("cleanse: miscast", "3 30 35"), [4, 5, 0]);
    assert_eq!(get_tracks_after("cleanse: miscast", "1 31 36 2 20"), [6, 7, 1]);
}

#[test]
fn characters_enter_and_leave_while_the_clock_moves() {
    let mut party = create_gunther("").with_character("Elsa", "wfrp", "ci=40");
    party
        .run_action("expose Gunther: kind=proximity", "")
        .advance_clock("9 rounds", "1")
        .run_action("expose Elsa: kind=proximity", "");
    assert_eq!(party.advance_clock("1 turn", "1 1").list_targets(TEST), [70, 60]);
    assert_eq!(party.run_action("leave", "1").list_targets(TEST), [85]);
    party.advance_clock("1 hour", "").assert_error_contains("leave Elsa", "no such exposure");
}

#[test]
fn protections_can_be_set_per_character() {
    let mut party = create_gunther("").with_character("Elsa", "wfrp", "ci=50");
    let mut step =
        Step::new("expose", &["all"], [("kind", "proximity".into()), ("for", "1 turn".into()), ("aura", 1.into())]);
    step.own.insert("elsa".into(), [("aura".into(), 3.into()), ("gloves".into(), true.into())].into());
    party.run_command(&Command::Step(step), "1 1").unwrap();
    assert_eq!(party.list_targets(TEST), [75, 90]);
}

#[test]
fn of_overlapping_exposures_only_the_worst_is_tested() {
    let create_exposed_party = || create_gunther("").run_action("expose: kind=proximity", "").clone();
    let mut party = create_exposed_party();
    assert_eq!(party.run_action("expose: kind=handling-pure, for=2 turns", "1 1").list_targets(TEST), [30, 30]);
    assert_eq!(party.advance_clock("1 turn", "1").list_targets(TEST), [70]);

    let mut party = create_exposed_party();
    assert_eq!(
        party
            .advance_clock("1 round", "")
            .run_action("expose: kind=handling-pure, for=2 rounds", "1")
            .list_targets(TEST),
        [50]
    );
    party.advance_clock("3 rounds", "").advance_clock("1 turn", "1");

    let mut party = create_exposed_party();
    party.advance_clock("3 rounds", "").run_action("expose: kind=proximity, amount=5", "");
    assert_eq!(party.advance_clock("3 turns", "…").list_targets(TEST).len(), 3);
}

#[test]
fn a_wound_replaces_its_turns_test_unless_that_is_rolled_or_lower() {
    let wound_during = |kind: &str, delay, dice| {
        create_gunther("")
            .run_action(&format!("expose: kind={kind}"), "")
            .advance_clock(delay, dice)
            .run_action(WOUND, "1")
            .clone()
    };
    assert!(wound_during("proximity", "3 rounds", "").advance_clock("3 rounds", "").list_targets(TEST).is_empty());
    assert!(wound_during("handling-mixed", "3 rounds", "").advance_clock("3 rounds", "").list_targets(TEST).is_empty());
    assert_eq!(wound_during("handling-pure", "3 rounds", "").advance_clock("3 rounds", "1").list_targets(TEST), [30]);
    assert_eq!(wound_during("proximity", "1 turn", "1").advance_clock("1 turn", "1").list_targets(TEST), [70]);
}

#[test]
fn the_clock_can_stop_at_the_first_event() {
    let mut party = create_gunther("corruption=6");
    party.run_action(TOUCH, "1 61 1 1 10 2 2");
    party.run_command(&Command::Step(Step { until_event: true, ..Step::advance("1 year") }), "1").unwrap();
    assert_eq!(party.party.now, MINUTE + 17 * DAY);
}

#[test]
fn the_empires_week_has_eight_days() {
    let mut party = create_gunther("corruption=6").with_setting("week_days", "8");
    assert_eq!(party.run_action(TOUCH, "1 61 1 1 10 1 1").get_time_remaining("grown"), Some(5 * DAY));
    assert_eq!(party.advance_clock("1 week", "1").party.now, MINUTE + 8 * DAY);
}

#[test]
fn the_gm_is_alerted_at_six_insanity_points() {
    create_gunther("insanity=5").run_action(TOUCH, "51 99 4").assert_output_contains("insanity test is due");
}

#[test]
fn errors_suggest_the_closest_name() {
    let mut party = create_gunther("");
    party.assert_error_contains("expose Gunter: kind=wound", "`Gunther`");
    party.assert_error_contains("expose: kind=handling-pur", "`handling-pure`");
    party.assert_error_contains("expose: kind=wound, auras=1", "`aura`");
    party.assert_error_contains("expose: kind=proximity, for=10 trns", "`turns`");
    party.assert_error_contains("expose: kind=wound, amount=25", "20 at most");
    party.assert_error_contains("expose: kind=wound, for=1 turn", "in an instant");
    party.assert_error_contains("expose: kind=handling", "`handling-pure` or `handling-mixed`");
    party.assert_error_contains("expos", "`expose`");
    assert!(party.try_action(WOUND, "1 5").unwrap_err().contains("left over: 5"));
}

#[test]
fn every_mutation_has_a_name_a_symptom_and_a_note() {
    for (game, table_name, min_count) in [
        ("wfrp", "minor_mutations", 30),
        ("wfrp", "lasting_mutations", 50),
        ("maledictum", "mutations", 30),
        ("maledictum", "malignancies", 30),
    ] {
        let rows = crate::test_party::RULES
            .get_ruleset(game)
            .unwrap()
            .list_table_rows(table_name)
            .unwrap()
            .map(|(row, _)| &row.description);
        let complete_rows = rows.filter(|description| {
            [&description.name, &description.symptom, &description.note].iter().all(|text| !text.is_empty())
        });
        assert!(complete_rows.count() >= min_count, "{table_name}");
    }
}

#[test]
fn protection_can_be_gained_in_the_middle_of_an_exposure() {
    let mut party = create_gunther("");
    party
        .run_action("expose: kind=proximity, amount=-10", "")
        .advance_clock("2 rounds", "")
        .run_action("expose: kind=proximity, aura=4", "");
    assert_eq!(party.advance_clock("5 rounds", "1").list_targets(TEST), [80]);
    assert_eq!(party.run_action("expose: kind=proximity, lead", "1").list_targets(TEST), [105]);
    assert!(party.advance_clock("1 hour", "").list_targets(TEST).is_empty());
}

#[test]
fn a_dismissed_alert_returns_only_when_it_changes() {
    let mut party = create_gunther("insanity=6");
    party.run_command(&Command::Dismiss, "").unwrap();
    assert!(party.advance_clock("1 day", "").get_sheet().alerts.is_empty());
    assert_eq!(party.adjust_tracks("insanity=7").get_sheet().alerts.len(), 1);
}
