//! Common house rules take one or two lines, and change the output of play.

use malison::play::Step;
use malison::{PackFile, Rules};

use crate::{CURSE_PACK, build_game_pack, build_house_rule, load_rules, play_steps};

#[track_caller]
fn assert_rule_changes_output(rules: &str, options: &str, step: Step, dice: &[&str], expected: &str) {
    let steps = [step];
    let output = play_steps(&load_rules(build_house_rule(rules)).unwrap(), "wfrp", options, &steps, dice).unwrap();
    assert!(output.contains(expected), "{output}");
    assert!(
        !play_steps(&Rules::standard(), "wfrp", options, &steps, dice)
            .is_ok_and(|standard_output| standard_output.contains(expected))
    );
}

fn build_wound_step() -> Step {
    Step::new("expose", &[], [("kind", "wound".into())])
}

#[test]
fn a_house_rule_overrides_a_number() {
    assert_rule_changes_output(
        "lists.exposure.wound.modifier = -35",
        "ci=50",
        build_wound_step(),
        &["1"],
        "CI 50 − 35 wound",
    );
    assert_rule_changes_output(
        "settings.threshold_points = 1",
        "ci=50, corruption=1",
        build_wound_step(),
        &["1"],
        "Threshold test",
    );
}

#[test]
fn a_new_row_overrides_overlapping_earlier_rows() {
    let row = "tests.exposure.rows.'failure by 20-39' = 'corruption += 5'";
    assert_rule_changes_output(row, "ci=50", build_wound_step(), &["50"], "+5 Corruption Points");
    assert_rule_changes_output(row, "ci=50", build_wound_step(), &["69"], "+5 Corruption Points");
    let output =
        play_steps(&load_rules(build_house_rule(row)).unwrap(), "wfrp", "ci=50", &[build_wound_step()], &["49"])
            .unwrap();
    assert!(output.contains("+1 Corruption Point"));
}

#[test]
fn a_house_rule_replaces_a_table() {
    let table = "[tables.minor_effects]\nreplace = true\ndice = 'd2'\nrows = { 1 = 'Hiccups', 2 = { gain = 'blind' } }";
    assert_rule_changes_output(table, "ci=50", build_wound_step(), &["31", "1", "1"], "Hiccups");
    assert_rule_changes_output(table, "ci=50", build_wound_step(), &["31", "1", "2"], "Permanent blindness");
}

#[test]
fn a_house_rule_adds_or_changes_a_species() {
    assert_rule_changes_output(
        "lists.species.kobold.ci = '20 + d4'",
        "species=kobold",
        build_wound_step(),
        &["3", "1"],
        "CI 23 − 20",
    );
    assert_rule_changes_output("lists.species.elf.ci = 77", "species=elf", build_wound_step(), &["1"], "CI 77 − 20");
}

#[test]
fn a_pack_without_a_game_sets_a_setting_in_every_game() {
    let rules =
        load_rules(PackFile::new("week.toml", "pack.name = 'week'\nsettings = { week_days = 8, life_drain = true }"))
            .unwrap();
    assert!(rules.rulesets().iter().all(|ruleset| ruleset.game.calendar.parse_duration("1 week") == Ok(8 * 86_400)));
}

#[test]
fn a_minimal_game_needs_one_track_and_one_action() {
    let rules = load_rules(build_game_pack("actions.tempt.do = 'doom += d6'")).unwrap();
    assert_eq!(
        play_steps(&rules, "own", "", &[Step::new("tempt", &[], [])], &["4"]).unwrap(),
        "+4 Doom (d6: 4 typed; now 4)\n"
    );
    let measures = &rules.get_ruleset("own").unwrap().game.measures;
    assert_eq!(measures.iter().map(|measure| &measure.key).collect::<Vec<_>>(), ["fate", "mutated", "doom"]);
}

#[test]
fn the_example_pack_reaches_a_terminal_fate() {
    let rules = load_rules(PackFile::new("curse.toml", CURSE_PACK)).unwrap();
    let steps = [Step::new("plunder", &[], [("relic", "bell".into())]), Step::advance("1 year")];
    let output = play_steps(&rules, "tide", "resolve=1, sanity=12", &steps, &["20", "1", "4"]).unwrap();
    for expected in
        ["Resolve 1 − 6 the bell of the sunken chapel", "secret: new mark: Lodger", "the water rises", "Is now"]
    {
        assert!(output.contains(expected), "{output}");
    }
}

#[test]
fn the_optional_packs_are_valid() {
    Rules::standard().with_packs(malison::pack::list_optional_packs()).unwrap();
}

#[test]
fn a_value_is_overridden_by_setting_name_or_key_path() {
    let rules = Rules::standard();
    let load_with_override = |name: &str, value: &str| {
        rules.with_packs(rules.build_override_packs(name, &malison::pack::Value::from_input(value)).unwrap())
    };
    let extended_rules = load_with_override("Week days", "8").unwrap().with_packs([build_game_pack("")]).unwrap();
    assert_eq!(extended_rules.get_ruleset("own").unwrap().game.calendar.parse_duration("1 week"), Ok(8 * 86_400));
    let kobolds = load_with_override("lists.species.kobold.ci", "21").unwrap();
    assert!(play_steps(&kobolds, "wfrp", "species=kobold", &[], &[]).unwrap().contains("CI 21"));
    assert!(load_with_override("lists.exposure.wound.modifer", "5").unwrap_err().to_string().contains("Did you mean"));
}

#[test]
fn an_override_applies_to_every_game_with_the_path_or_to_the_named_game() {
    let rules = Rules::standard();
    let list_overridden_games = |name: &str, value: &str| -> Vec<_> {
        let packs = rules.build_override_packs(name, &malison::pack::Value::from_input(value)).unwrap();
        rules.with_packs(packs.clone()).unwrap();
        packs.iter().map(|pack| pack.parse_header().unwrap().game.unwrap()).collect()
    };
    // Only the Maledictum pack sets this key explicitly.
    assert_eq!(list_overridden_games("tracks.corruption.known", "true"), ["wfrp", "maledictum"]);
    assert_eq!(list_overridden_games("WFRP.tracks.corruption.max", "4"), ["wfrp"]);
    assert_eq!(list_overridden_games("maledictum.week_days", "8"), ["maledictum"]);
    assert!(rules.build_override_packs("feng-shui.tracks.corruption.max", &"4".into()).is_err());
}

#[test]
fn checked_and_unchecked_loading_compile_the_same_games() {
    let checked =
        load_rules(build_house_rule("settings = { life_drain = true, separate_item_points = true }")).unwrap();
    let unchecked = Rules::load_unchecked(checked.packs().to_vec()).unwrap();
    let format_games =
        |rules: &Rules| format!("{:?}", rules.rulesets().iter().map(|ruleset| &ruleset.game).collect::<Vec<_>>());
    assert!(format_games(&checked) == format_games(&unchecked));
}

#[test]
fn an_edited_copy_of_a_built_in_pack_changes_only_what_was_edited() {
    let original =
        malison::pack::list_built_in_packs().into_iter().find(|pack| pack.file == "wfrp/warpstone.toml").unwrap();
    let copy = PackFile::new("copy.toml", original.text.replace("modifier = -50", "modifier = -60"));
    let [copied, minimal] =
        [copy, build_house_rule("lists.exposure.ingested-pure.modifier = -60")].map(|pack| load_rules(pack).unwrap());
    assert!(copied.get_ruleset("wfrp").unwrap().merged() == minimal.get_ruleset("wfrp").unwrap().merged());
}
