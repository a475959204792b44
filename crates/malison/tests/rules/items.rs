use malison::time::{HOUR, MINUTE};

use crate::test_party::{TestParty, create_gunther};

const TEST: &str = "Item test";

fn create_party_with_item(item: &str) -> TestParty {
    create_gunther("").run_action(&format!("give: name=It, {item}"), "").clone()
}

#[test]
fn power_comes_from_abilities_and_what_the_item_is() {
    for (item, power) in [
        ("abilities=2", 2),
        ("bonus=+10/+2", 3),
        ("bonus=+20, abilities=1", 3),
        ("chaos", 3),
        ("daemonic", 4),
        ("chaos, daemonic", 4),
        ("warpstone=3", 4),
        ("abilities=3, dawnstone", 2),
        ("dawnstone", 0),
    ] {
        let mut party = create_party_with_item(&format!("category=dormant, {item}"));
        assert_eq!(party.list_records("item")[0].summary, format!("dormant, power {power}"));
        assert_eq!(party.run_action("use: item=It", "1").list_targets(TEST), [60 - 5 * (power - 1).max(0)], "{item}");
    }
}

#[test]
fn each_category_has_its_own_test() {
    let mut sword = create_party_with_item("category=passive");
    assert_eq!(sword.run_action("use: item=It, rounds=9, ready=4", "1").list_targets(TEST), [58]);
    assert_eq!(sword.party.now, 130);
    sword.assert_error_contains("use Gunther: item=It", "give its `rounds`");
    sword.assert_error_contains("wear Gunther: item=It", "no such active item");

    let mut potion = create_party_with_item("category=single-use");
    assert_eq!(potion.run_action("use: item=It", "1").list_targets(TEST), [80]);
    potion.assert_error_contains("use Gunther: item=It", "no item");

    let mut wand = create_party_with_item("category=dormant, charges=2");
    assert_eq!(wand.run_action("use: item=It", "1").list_records("item").len(), 1);
    assert!(wand.run_action("use: item=It", "1").list_records("item").is_empty());
}

#[test]
fn the_milder_results_change_at_their_margins() {
    for (dice, expected) in [
        ("20", [0, 0, 0]),
        ("21 41 4", [0, 0, 1]),
        ("50 40", [0, 0, 0]),
        ("51 56 41 4", [0, 1, 1]),
        ("79 55 40", [0, 0, 0]),
        ("80 36 4", [1, 1, 1]),
        ("99 2 36 2 2 4 4", [2, 2, 2]),
    ] {
        assert_eq!(
            create_party_with_item("category=active, worn").advance_clock("1 hour", dice).get_tracks([
                "corruption",
                "insanity",
                "nausea"
            ]),
            expected,
            "{dice}"
        );
    }
}

#[test]
fn worn_items_are_tested_each_full_hour_and_part_hours_carry_over() {
    let mut party = create_party_with_item("category=active");
    party.run_action("give: name=Ring of Enhancement", "").run_action("wear", "").advance_clock("100 minutes", "1 1");
    assert_eq!(party.list_targets(TEST), [50, 35]);
    party.run_action("remove", "").advance_clock("2 days", "").run_action("wear: item=It", "");
    assert_eq!(party.get_time_remaining("It.test"), Some(20 * MINUTE));
}

#[test]
fn a_routine_wears_an_item_for_some_hours_each_day() {
    let mut party = create_party_with_item("category=active");
    assert_eq!(party.run_action("wear: daily=10 hours", "").advance_clock("3 days", "…").list_targets(TEST).len(), 30);
    assert_eq!(party.run_action("wear: daily=90 minutes", "").advance_clock("2 days", "…").list_targets(TEST).len(), 3);
    party.run_action("remove", "").advance_clock("2 days", "");
}

#[test]
fn a_spawn_proof_wearer_gets_through_a_year_of_six_items_in_one_advance() {
    let mut party = create_gunther("spawn_proof");
    (1..=6).for_each(|number| _ = party.run_action(&format!("give: name=Ring {number}, category=active, worn"), ""));
    let year = malison::play::Command::Step(malison::play::Step::advance("1 year"));
    (party.party, party.event_groups) = party.party.play(party.rules, &year, &malison::play::Hand::seeded(1)).unwrap();
    assert_eq!(party.list_targets(TEST).len(), 6 * 24 * 365);
}

#[test]
fn an_item_test_is_an_exposure_of_its_own() {
    let mut party = create_party_with_item("category=dormant");
    party
        .adjust_tracks("corruption=6")
        .run_action("shield", "")
        .run_action("expose: kind=proximity, aura=4", "")
        .run_action("use: item=It", "86 1 99 3 30");
    assert_eq!((party.list_targets(TEST), party.list_targets("Threshold test")), (vec![85], vec![50]));
    assert_eq!(party.get_time_remaining("weariness"), Some(200 * MINUTE));
}

#[test]
fn an_item_is_transferred_with_its_state() {
    let mut party = create_party_with_item("category=dormant, abilities=2, chaos, charges=3")
        .with_character("Elsa", "wfrp", "ci=40");
    party.run_action("use Gunther: item=It", "1").run_action("hand Gunther: item=It, to=Elsa", "");
    assert!(party.list_records("item").is_empty());
    assert_eq!(
        party.party.characters[1].build_sheet_view(party.rules).records[0].summary,
        "dormant, power 4, charges: 2"
    );
    party.assert_error_contains("give Elsa: name=it, category=active", "already");
}

fn create_party_with_item_points(name: &str, value: &str) -> TestParty {
    create_party_with_item("category=dormant")
        .with_setting(name, value)
        .run_action("use: item=It", "99 2 1 1 4")
        .clone()
}

#[test]
fn a_separate_pool_adds_to_the_first_and_loses_points_last() {
    let mut party = create_party_with_item_points("separate_item_points", "true");
    party.adjust_tracks("corruption=5").run_action("use: item=It", "1 61 1 1 …");
    assert_eq!(
        (party.list_targets("Threshold test"), party.get_tracks(["corruption", "item_points"])),
        (vec![45], [0, 1])
    );
    assert_eq!(party.with_setting("separate_item_points", "false").get_tracks(["corruption", "item_points"]), [1, 0]);
}

#[test]
fn item_points_fade_monthly_or_on_a_weekly_test() {
    let mut monthly = create_party_with_item_points("item_fading", "monthly");
    assert_eq!(monthly.advance_clock("29 days", "").get_tracks(["item_points"]), [2]);
    assert_eq!(monthly.advance_clock("1 day", "").get_tracks(["item_points"]), [1]);
    assert_eq!(
        create_party_with_item_points("item_fading", "weekly")
            .advance_clock("5 weeks", "51 50 1")
            .get_tracks(["item_points"]),
        [0]
    );
}

#[test]
fn two_or_three_item_points_count_as_one() {
    assert_eq!(create_party_with_item_points("item_ratio", "2").get_measure("corruption"), "1");
    let mut party = create_party_with_item_points("item_ratio", "3");
    assert_eq!(party.get_measure("corruption"), "0");
    assert_eq!(
        party.adjust_tracks("item_points=19").run_action("use: item=It", "1 10").get_tracks(["item_points"]),
        [16]
    );
}

#[test]
fn life_drain_replaces_tests_and_is_hidden_until_it_is_noticed() {
    let mut party = create_gunther("").with_setting("life_drain", "true");
    party.run_action("give: name=It, category=active, worn, drains=willpower, drain=2, drain_every=1 day, returns_every=12 hours, noticed_at=6", "");
    let get_visible_willpower = |party: &TestParty| {
        party.party.characters[0]
            .player_view(party.rules)
            .scores
            .into_iter()
            .find(|item| item.label == "Will Power")
            .unwrap()
            .value
    };
    party.advance_clock("2 days", "");
    assert_eq!((party.get_tracks(["willpower"]), get_visible_willpower(&party)), ([31], "35".into()));
    assert!(party.event_groups.iter().all(|group| party.party.characters[0].filter_visible_events(group).is_empty()));
    assert_eq!(get_visible_willpower(party.advance_clock("1 day", "")), "29");
    assert_eq!(party.run_action("remove", "").advance_clock("1 day", "").get_tracks(["willpower"]), [31]);
    assert_eq!(party.advance_clock("1 week", "").get_tracks(["willpower"]), [35]);
    assert_eq!(create_party_with_item("category=active, worn").get_time_remaining("test"), Some(HOUR));
}

#[test]
fn the_ring_of_enhancement_reports_on_each_casting() {
    let mut party = create_gunther("");
    party.run_action("give: name=ring of enhancement, worn", "").run_action("cast", "");
    ["150%", "−20", "Darksurge"].into_iter().for_each(|expected| party.assert_output_contains(expected));
}

#[test]
fn the_ring_of_invisibility_remembers_and_betrays_its_wearers() {
    let mut party = create_gunther("").with_character("Elsa", "wfrp", "ci=40");
    party
        .run_action("give Gunther: name=Ring of Invisibility", "")
        .assert_error_contains("betray Gunther: haunting=Ring of Invisibility", "no curse");
    party
        .run_action("wear Gunther", "")
        .run_action("betray Gunther: haunting=Invisibility", "")
        .assert_output_contains("Suddenly visible");
    party
        .run_action("hand Gunther: item=Ring, to=Elsa", "")
        .run_action("betray Gunther: haunting=Ring, yards=12", "")
        .assert_output_contains("Vanishes");
    party.assert_error_contains("betray Gunther: haunting=Ring, yards=13", "12 yards");
}

#[test]
fn the_dead_can_be_looted_and_potions_counted() {
    let mut party = create_gunther("").with_character("Elsa", "wfrp", "ci=40");
    party
        .run_action("give Gunther: name=Potion, charges=2", "")
        .adjust_tracks("fate=dead")
        .run_action("hand Gunther: item=Potion, to=Elsa", "");
    assert!(party.list_records("item").is_empty());
    party
        .run_action("use Elsa: item=Potion", "1")
        .run_action("use Elsa: item=Potion", "1")
        .assert_error_contains("use Elsa: item=Potion", "no item");
    party.assert_error_contains("give Elsa: name=Ring of Invisiblity", "`Ring of Invisibility`");
}

#[test]
fn fighters_use_their_weapons_for_different_times_in_one_fight() {
    let mut party = create_gunther("").with_character("Elsa", "wfrp", "ci=50");
    let mut step = malison::play::Step::new("use", &[], [("item", "Sword".into()), ("rounds", 6.into())]);
    step.own.insert("Elsa".into(), [("rounds".into(), 2.into())].into());
    party.run_action("give: name=Magic Sword", "").run_command(&malison::play::Command::Step(step), "1 1").unwrap();
    assert_eq!((party.list_targets(TEST), party.party.now), (vec![68, 76], MINUTE));
}

#[test]
fn the_ring_of_enhancement_lengthens_its_wearers_shield() {
    let mut party = create_gunther("");
    assert_eq!(
        party
            .run_action("give: name=Ring of Enhancement, worn", "")
            .run_action("shield: caster_level=2", "")
            .get_time_remaining("shield"),
        Some(3 * HOUR)
    );
}

#[test]
fn a_ring_worn_daily_is_explained_once_and_a_single_curse_needs_no_name() {
    let mut party = create_gunther("");
    party
        .run_action("give: name=Ring of Invisibility", "")
        .run_action("wear: daily=30 minutes", "")
        .assert_output_contains("Invisible");
    assert!(party.list_records("item")[0].summary.ends_with("tested after 1 hour more wear"));
    assert!(!party.advance_clock("3 days", "…").format_output().contains("Invisible"));
    party.run_action("betray Gunther", "").assert_output_contains("visible");
}
