use malison::play::{Adjustment, Command};
use malison::time::{DAY, HOUR, MINUTE};

use crate::test_party::create_gunther;

fn to_list(text: &str) -> Vec<String> {
    vec![text.into()]
}

#[test]
fn scores_are_set_raised_and_lowered_by_any_of_their_names() {
    let mut party = create_gunther("");
    party.adjust_tracks("CI=45, wp+=5, wounds-=d3, Insanity Points=2");
    assert_eq!(party.get_tracks(["ci", "willpower", "wounds", "insanity"]), [45, 40, 6, 2]);
    for (change, expected) in
        [("ci=101", "100 at most"), ("insanty=1", "`insanity`"), ("ci", "TRACK=45"), ("fate=ded", "`dead`")]
    {
        assert!(
            party
                .try_adjust(Adjustment { set: to_list(change), ..Adjustment::default() })
                .unwrap_err()
                .contains(expected),
            "{change}"
        );
    }
}

#[test]
fn a_manually_set_effect_has_its_default_duration_unless_overridden() {
    let mut party = create_gunther("");
    assert_eq!(party.adjust_tracks("weariness=2").get_time_remaining("weariness"), Some(200 * MINUTE));
    party.try_adjust(Adjustment { timers: to_list("weariness=1 hour"), ..Adjustment::default() }).unwrap();
    assert_eq!(party.get_time_remaining("weariness"), Some(HOUR));
    assert_eq!(party.adjust_tracks("weariness=0").get_time_remaining("weariness"), None);
}

#[test]
fn a_mutation_can_be_added_renamed_rescheduled_and_removed() {
    let mut party = create_gunther("corruption=6");
    party.run_action("expose: kind=wound", "1 61 1 1 10 4 4");
    let name = party.list_records("mutation")[0].name.clone();
    party.adjust_tracks(&format!("{name}.name=Antlers"));
    party
        .try_adjust(Adjustment {
            timers: to_list("antlers.grown=now"),
            add: to_list("mutation=Horns"),
            ..Adjustment::default()
        })
        .unwrap();
    assert_eq!(party.get_tracks(["permanent_mutations", "insanity"]), [2, 1]);
    party.try_adjust(Adjustment { remove: vec!["Horns".into(), "Antlers".into()], ..Adjustment::default() }).unwrap();
    assert_eq!((party.list_records("mutation").len(), party.get_measure("mutated")), (0, "0".into()));
}

#[test]
fn reverting_a_fate_requires_removing_its_cause_and_resumes_timers() {
    let mut party = create_gunther("");
    party.adjust_tracks("weariness=1").adjust_tracks("ci=0").advance_clock("1 week", "");
    assert_eq!(party.get_sheet().fate.key(), "spawn");
    assert!(
        party
            .try_adjust(Adjustment { set: to_list("fate=alive"), ..Adjustment::default() })
            .unwrap_err()
            .contains("cause")
    );
    assert_eq!(party.adjust_tracks("fate=alive, ci=5").get_time_remaining("weariness"), Some(200 * MINUTE));
}

#[test]
fn timers_pause_while_retired_and_the_clock_can_be_set() {
    let mut party = create_gunther("corruption=1");
    party.run_command(&Command::Retire { who: "Gunther".into(), back: false }, "").unwrap();
    party.advance_clock("1 year", "").assert_error_contains("expose Gunther: kind=wound", "retired");
    party.run_command(&Command::Retire { who: "Gunther".into(), back: true }, "").unwrap();
    party.run_command(&Command::Clock { to: 9 * HOUR }, "").unwrap();
    assert_eq!((party.party.now, party.get_time_remaining("recovery")), (9 * HOUR, Some(90 * DAY)));
}

#[test]
fn names_match_partially_and_must_be_valid_and_unique() {
    let mut party =
        create_gunther("").with_character("Elsa Krebs", "wfrp", "ci=40").with_character("Otto Krebs", "wfrp", "ci=40");
    assert_eq!(party.party.find_character_index("elsa"), Ok(1));
    assert!(party.party.find_character_index("Krebs").unwrap_err().to_string().contains("Elsa Krebs or Otto Krebs"));
    for name in ["elsa  krebs", "all", "A, B", "", "Bell\u{7}"] {
        assert!(party.run_command(&Command::Rename { who: "Gunther".into(), to: name.into() }, "").is_err(), "{name}");
    }
}

#[test]
fn in_a_mixed_party_an_action_goes_to_those_whose_game_has_it() {
    let mut party = create_gunther("").with_character("Ione", "maledictum", "");
    party.run_action("expose: kind=major", "90").run_action("expose: kind=wound", "51 1 4");
    assert_eq!([0, 1].map(|index| party.get_track(index, "corruption")), [1, 4]);
    party.assert_error_contains("expose: kind=majr", "`major`");
    party.assert_error_contains("cast Ione", "Imperium Maledictum");
}
