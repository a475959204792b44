use malison::play::Command;

use crate::test_party::{TestParty, create_gunther};

/// Returns everything that the first character's player can read of the sheet and of the last action.
fn format_player_output(party: &TestParty) -> String {
    let character = &party.party.characters[0];
    let visible_events: Vec<String> =
        party.event_groups.iter().flat_map(|group| character.filter_visible_events(group)).collect();
    format!("{}\n{}", serde_json::to_string(&character.player_view(party.rules)).unwrap(), visible_events.join("\n"))
}

fn set_visibility(party: &mut TestParty, name: &str, hide: bool) {
    party.run_command(&Command::Reveal { who: "Gunther".into(), what: vec![name.into()], hide }, "").unwrap();
}

#[test]
fn a_player_sees_symptoms_but_no_ci_points_tests_or_growing_mutation() {
    let mut party = create_gunther("ci=83, corruption=5");
    party.run_action("expose: kind=wound", "70 99 3 95 1 1 10 4 4");
    let (output, mutation) = (format_player_output(&party), party.list_records("mutation")[0].name.clone());
    assert!(output.contains("Weariness") && output.contains("+1 Insanity Point"));
    for secret in ["CI", "81", "Corruption", "rolled", "days", "hours", &mutation] {
        assert!(!output.contains(secret), "`{secret}` is in {output}");
    }
    assert!(format_player_output(party.run_action("discover", "1")).contains(&mutation));
}

#[test]
fn an_items_power_and_curse_are_secret_until_revealed() {
    let mut party = create_gunther("");
    party.run_action("give: name=Ring of Invisibility, worn, chaos", "");
    assert!(
        format_player_output(&party).contains("Ring of Invisibility")
            && ["power", "curse", "remembers"].iter().all(|secret| !format_player_output(&party).contains(secret))
    );
    for (name, expected) in [("Ring of Invisibility", "power 3"), ("ci", "\"CI\"")] {
        set_visibility(&mut party, name, false);
        assert!(format_player_output(&party).contains(expected), "{name}");
        set_visibility(&mut party, name, true);
        assert!(!format_player_output(&party).contains(expected), "{name}");
    }
}

#[test]
fn a_player_sees_no_events_of_others_and_sees_their_own_corruption_in_maledictum() {
    let mut party = TestParty::new().with_character("Ione", "maledictum", "").with_character("Vey", "maledictum", "");
    party.run_action("expose Vey: kind=major", "90");
    assert!(party.event_groups.iter().all(|group| party.party.characters[0].filter_visible_events(group).is_empty()));
    assert!(format_player_output(party.run_action("expose Ione: kind=major", "90")).contains("+4 Corruption"));
}

#[test]
fn revealed_dates_leak_no_mutations_or_gm_notes() {
    let mut party = create_gunther("corruption=6");
    party
        .run_action("expose: kind=wound", "1 61 1 1 10 4 4")
        .run_action("give: name=Magic Sword", "")
        .adjust_tracks("Sword.note=holds Ssrakk");
    set_visibility(&mut party, "due", false);
    assert!(
        !format_player_output(&party).contains(&party.list_records("mutation")[0].name)
            && !format_player_output(&party).contains("Ssrakk")
    );
}

#[test]
fn a_known_test_does_not_leak_the_terms_of_its_target() {
    let pack =
        malison::PackFile::new("open.toml", "pack = { name = 'open', game = 'wfrp' }\ntests.exposure.known = true");
    for (dice, expected) in [("2", "2, a critical success"), ("40 1 1", "40, passed"), ("70 1 4", "70, failed")] {
        let mut party = create_gunther("ci=83").with_packs(vec![pack.clone()]);
        let group = party.run_action("expose: kind=wound", dice).event_groups[0].clone();
        assert_eq!(
            party.party.characters[0].filter_visible_events(&group)[0],
            format!("Exposure test: rolled {expected}")
        );
        assert!(!format_player_output(&party).contains("83"));
    }
}

#[test]
fn revealed_rolls_omit_targets_and_hiding_a_score_hides_its_changes() {
    let mut party = create_gunther("ci=83, corruption=6");
    let groups = party.run_action("expose: kind=wound", "1 95 3 4 10 4 4").event_groups.clone();
    let mut get_visible_output = |name, hide| {
        set_visibility(&mut party, name, hide);
        party.party.characters[0].filter_visible_events(&groups[0]).join("\n")
    };
    assert!(get_visible_output("rolls", false).ends_with("Threshold test: rolled 95, failed"));
    assert!(get_visible_output("ci", false).contains("−7 CI") && !get_visible_output("ci", true).contains("CI"));
}

#[test]
fn revealed_dates_are_only_those_of_what_the_player_knows() {
    let mut party = create_gunther("");
    party.run_action("expose: kind=wound", "40 1 3").run_action("give: name=Plain Ring, category=active, worn", "");
    set_visibility(&mut party, "due", false);
    assert!(format_player_output(&party).contains("end of Weariness in"));
    for (secret, date) in [("corruption", "recovery test in 90 days"), ("Plain Ring", "test for Plain Ring in 1 hour")]
    {
        assert!(!format_player_output(&party).contains(date), "{date}");
        set_visibility(&mut party, secret, false);
        assert!(format_player_output(&party).contains(date), "{date}");
    }
}

#[test]
fn a_disguised_ring_does_not_leak_its_power() {
    let mut party = create_gunther("");
    party
        .run_action("give: name=Gold Band, category=active, trait=enhancement, worn", "")
        .run_action("cast", "")
        .assert_output_contains("150%");
    assert!(!format_player_output(&party).contains("150%"));
}
