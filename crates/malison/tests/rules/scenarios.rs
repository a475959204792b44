use malison::play::{Hand, Party};
use malison::{Rules, Scenario};

use crate::test_party::RULES;

const TWO_CHARACTERS: &str =
    r#"characters = [{ name = "Gunther", game = "wfrp", ci = 50 }, { name = "Ione", game = "maledictum" }]"#;

fn play_scenario(text: &str) -> Result<(Party, Rules), String> {
    let scenario = Scenario::parse("test.toml", text).map_err(|error| error.to_string())?;
    let rules = scenario.apply_settings(RULES.clone()).map_err(|error| error.to_string())?;
    let plan = scenario.build_plan(&rules).map_err(|error| error.to_string())?;
    Ok((plan.play(&rules, &Hand::seeded(1)).unwrap().0, rules))
}

#[test]
fn the_built_in_and_optional_packs_are_valid() {
    Rules::load_checked([malison::pack::list_built_in_packs(), malison::pack::list_optional_packs()].concat()).unwrap();
}

#[test]
fn a_step_that_a_character_cannot_take_is_skipped() {
    let steps = r#"steps = [{ do = "succumb", who = "Ione" }, { do = "expose", kind = "major", unresisted = true, repeat = 3 }]"#;
    let (party, rules) = play_scenario(&format!("{TWO_CHARACTERS}\n{steps}")).unwrap();
    assert_eq!(party.characters[1].build_sheet_view(&rules).measures["corruption"], 12.into());
}

#[test]
fn a_scenario_has_its_own_settings_and_start_time() {
    let text = format!(
        "{TWO_CHARACTERS}\nday = 2\nhour = '6:00'\nsettings.week_days = 8\nsteps = [{{ do = 'advance', by = '1 week' }}]"
    );
    assert_eq!(play_scenario(&text).unwrap().0.now, (9 * 24 + 6) * 3600);
}

#[test]
fn every_invalid_step_is_reported_with_its_line() {
    let steps = "[[steps]]\ndo = 'expose'\nkind = 'proximty'\n\n[[steps]]\ndo = 'advance'\nby = '3 dys'\n\n[[steps]]\ndo = 'use'\nitem = 'Wand'";
    let message = play_scenario(&format!("{TWO_CHARACTERS}\n{steps}")).unwrap_err();
    let lines: Vec<&str> = message.lines().collect();
    assert!(lines[0].starts_with("test.toml:4:") && lines[0].contains("`proximity`"), "{message}");
    assert!(lines[1].contains("`days`") && lines[2].contains("no item `Wand`"), "{message}");
}

#[test]
fn scenarios_past_the_limits_are_refused() {
    for (steps, expected) in [
        ("{ do = 'cast', repeat = 1000000000 }", "0 to 100000"),
        ("{ repeat = 1000, steps = [{ do = 'cast', repeat = 1000 }] }", "over 100000 steps"),
        ("{ do = 'advance', by = '99 years', repeat = 2 }", "100 years"),
        ("{ do = 'cast', taint = '999999999d999999999' }", "1 to 100 dice"),
    ] {
        let message = play_scenario(&format!("{TWO_CHARACTERS}\nsteps = [{steps}]")).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn pack_typos_that_parse_as_valid_rules_are_errors() {
    for (line, expected) in
        [("lists.species.Elf.ci = 90", "`elf`"), ("tests.exposure.rows.'failure by 50+' = 'corruption =+ 4'", "`+=`")]
    {
        let pack = malison::PackFile::new("slip.toml", format!("pack = {{ name = 'slip', game = 'wfrp' }}\n{line}"));
        assert!(RULES.with_packs([pack]).unwrap_err().to_string().contains(expected), "{line}");
    }
}
