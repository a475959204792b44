use malison::play::EventKind;
use malison::time::DAY;

use crate::test_party::{TestParty, create_gunther};

/// Creates a caster with Threshold 12 and 13 Taint, which gives +15 on the catastrophe table.
fn create_caster_over_threshold() -> TestParty {
    create_gunther("magical_taint=13, wounds=20")
}

/// Casts so that the catastrophe roll has the given total. `dice` gives the subsequent rolls.
fn cast_with_total(mut party: TestParty, total: i64, dice: &str) -> TestParty {
    let ambient = (total - 16) / 10;
    party.run_action(&format!("cast: ambient_other={ambient}"), &format!("{} {dice}", total - 15 - 10 * ambient));
    party
}

fn find_catastrophe_modifier(party: &TestParty) -> Option<i64> {
    party.event_groups.iter().flat_map(|group| &group.beats).find_map(|event| match &event.what {
        EventKind::Row { table: table_name, plus, .. } if table_name == "catastrophe" => {
            Some(malison::play::Term::sum_values(plus))
        }
        _ => None,
    })
}

#[test]
fn threshold_is_rounded_half_up_and_halved_for_dwarves_and_halflings() {
    for (options, threshold) in
        [("cool=32", 12), ("cool=33", 13), ("cool=34, species=dwarf", 6), ("cool=35, species=halfling", 7)]
    {
        assert_eq!(create_gunther(options).get_derived_value("taint_threshold"), threshold, "{options}");
    }
}

#[test]
fn the_table_is_rolled_only_over_threshold_with_every_modifier() {
    for (character_options, cast, expected) in [
        ("", "taint=12", None),
        ("chaos_taint=2", "taint=12", Some(30)),
        ("thaumatology", "taint=14", Some(20)),
        ("chromatic", "taint=13, ambient_same=1, ambient_superior=1, ambient_other=1", Some(45)),
        ("", "taint=13, ambient_same=2, ambient_superior=1", Some(45)),
        ("", "taint=13, chaos_form, dark", Some(25)),
        ("", "taint=13, chaos_form, high", Some(5)),
        ("magical_taint=13", "", Some(15)),
    ] {
        assert_eq!(
            find_catastrophe_modifier(create_gunther(character_options).run_action(&format!("cast: {cast}"), "…")),
            expected,
            "{character_options} {cast}"
        );
    }
}

#[test]
fn each_filled_row_does_as_printed() {
    let tracks = ["backlash", "insanity", "wounds", "magical_taint", "chaos_taint"];
    for (totals, dice, expected) in [
        ([16, 100], "", [0, 0, 20, 13, 0]),
        ([101, 105], "3", [1, 0, 20, 13, 0]),
        ([106, 114], "", [0, 1, 20, 13, 0]),
        ([115, 119], "4", [0, 0, 16, 13, 0]),
        ([120, 139], "", [0, 0, 20, 12, 1]),
        ([140, 159], "5", [0, 0, 20, 18, 0]),
        ([160, 199], "3", [0, 0, 20, 10, 3]),
        ([200, 219], "6 4", [0, 4, 20, 13, 0]),
        ([220, 279], "2 5", [0, 2, 20, 8, 5]),
        ([280, 299], "6 5", [0, 0, 20, 2, 11]),
    ] {
        totals.into_iter().for_each(|sum| {
            assert_eq!(cast_with_total(create_caster_over_threshold(), sum, dice).get_tracks(tracks), expected, "{sum}")
        });
    }
    cast_with_total(create_caster_over_threshold(), 131, "").assert_output_contains("a blank row, so 120-124 applies");
}

#[test]
fn the_casters_headache_spares_ci_and_toughness() {
    let mut party = cast_with_total(create_caster_over_threshold(), 101, "3");
    party.adjust_tracks("headache=1");
    assert_eq!(["ci_rolls", "toughness_rolls", "other_rolls"].map(|key| party.get_derived_value(key)), [0, -5, -10]);
}

#[test]
fn blank_rows_can_do_nothing_or_be_filled() {
    let party = cast_with_total(create_caster_over_threshold().with_setting("blank_rows_fall", "false"), 131, "");
    assert_eq!(party.get_tracks(["chaos_taint"]), [0]);

    let pack = malison::pack::list_optional_packs().into_iter().filter(|pack| pack.file.contains("full-catastrophes"));
    let filled = create_caster_over_threshold().with_packs(pack.collect());
    let results = (101..300).map(|sum| {
        cast_with_total(filled.clone(), sum, "…")
            .format_output()
            .split(": ")
            .nth(1)
            .unwrap()
            .lines()
            .next()
            .unwrap()
            .to_owned()
    });
    let results: std::collections::BTreeSet<String> = results.collect();
    assert_eq!(results.len(), 9 + 31);
    assert!(results.iter().all(|result| !result.contains("blank row")));
}

#[test]
fn an_exchange_stops_at_the_taint_held_but_row_120_always_gives() {
    let create_tainted_party =
        |magical: i64| create_gunther(&format!("magical_taint={magical}, chaos_taint={}", 13 - magical));
    assert_eq!(
        cast_with_total(create_tainted_party(2), 160, "4 99").get_tracks(["magical_taint", "chaos_taint"]),
        [0, 13]
    );
    assert_eq!(
        cast_with_total(create_tainted_party(0), 120, "99").get_tracks(["magical_taint", "chaos_taint"]),
        [0, 14]
    );
    assert_eq!(cast_with_total(create_tainted_party(0), 160, "4 99").list_targets("Mutation check"), [5]);
}

#[test]
fn magical_taint_falls_as_each_day_of_the_clock_ends() {
    let mut party = create_gunther("willpower=59");
    party.advance_clock("23 hours", "").run_action("cast: taint=5", "").adjust_tracks("headache=3");
    assert_eq!(party.advance_clock("1 hour", "").get_tracks(["magical_taint"]), [3]);
    assert_eq!(party.advance_clock("2 days", "").get_tracks(["magical_taint"]), [0]);
}

#[test]
fn dwarves_and_halflings_resist_chaos_taint_given_directly() {
    for (species, taken) in [("human", 5), ("dwarf", 3), ("halfling", 0)] {
        assert_eq!(
            create_gunther(&format!("species={species}")).run_action("taint: chaos=5", "").get_tracks(["chaos_taint"]),
            [taken]
        );
    }
    assert_eq!(create_gunther("species=halfling").run_action("taint: chaos=11", "").get_tracks(["chaos_taint"]), [1]);
}

#[test]
fn the_mutation_check_follows_chaos_taint_and_comes_yearly() {
    let mut party = create_gunther("");
    party.run_action("taint: chaos=14", "11").advance_clock("100 days", "").run_action("taint: chaos=0", "11");
    assert_eq!(party.get_time_remaining("yearly_check"), Some(365 * DAY));
    party.advance_clock("1 year", "10 50");
    assert!(
        party.get_tracks(["permanent_mutations", "insanity"]) == [1, 0] && !party.list_records("mutation")[0].secret
    );
    assert_eq!(party.adjust_tracks("chaos_taint=12").get_time_remaining("yearly_check"), None);
}

#[test]
fn row_200s_mutation_lasts_until_taint_is_below_threshold() {
    let mut party = cast_with_total(create_caster_over_threshold(), 200, "5 50 2");
    assert_eq!(party.get_tracks(["temporary_mutations", "insanity", "chaos_taint"]), [1, 2, 0]);
    assert_eq!(party.advance_clock("1 day", "").list_records("mutation").len(), 1);
    assert!(party.advance_clock("1 day", "").list_records("mutation").is_empty());
}

#[test]
fn at_300_the_caster_burns_out_or_explodes() {
    for (sum, target) in [(300, 40), (349, 40), (350, 30), (400, 20)] {
        assert_eq!(cast_with_total(create_caster_over_threshold(), sum, "…").list_targets("Toughness"), [target]);
    }
    let mut party = cast_with_total(create_caster_over_threshold(), 300, "40 3 4 2");
    assert_eq!(party.get_tracks(["wounds", "intelligence", "cool", "willpower"]), [13, 20, 20, 25]);
    party.assert_error_contains("heal Gunther", "has lost no Wounds");
    party.run_action("give: name=Potion", "").assert_error_contains("use Gunther: item=Potion", "burnt out");
    party.assert_error_contains("cast Gunther", "burnt out");

    let mut party = create_caster_over_threshold();
    party.run_action("cast: ambient_other=28, distances=10 11 25 90", "5 64");
    ["10 yards: 4", "11 yards: 3", "25 yards: 2", "90 yards: 0"]
        .into_iter()
        .for_each(|hits| party.assert_output_contains(hits));
    assert_eq!(party.get_sheet().fate.key(), "dead");
}

#[test]
fn items_and_named_casters_also_trigger_the_catastrophe_table() {
    let mut party = create_caster_over_threshold().with_character("Elsa", "wfrp", "ci=50");
    party.run_action("give Gunther: name=Spell Ring", "").run_action("use Gunther: item=Spell Ring, taint=1", "1 1");
    assert!(party.format_output().starts_with("Item test") && find_catastrophe_modifier(&party) == Some(30));
    assert_eq!(
        find_catastrophe_modifier(
            party.run_action("give Gunther: name=Boots of Speed", "").run_action("wear Gunther", "1")
        ),
        Some(30)
    );
    assert_eq!(find_catastrophe_modifier(party.advance_clock("1 hour", "1")), None);
    assert_eq!(find_catastrophe_modifier(party.run_action("shield Elsa", "")), None);
    assert_eq!(find_catastrophe_modifier(party.clone().run_action("shield Gunther: taint=1", "1")), Some(45));
    assert_eq!(find_catastrophe_modifier(party.run_action("cleanse Elsa: caster=Gunther, taint=1", "1 1")), Some(45));
}
