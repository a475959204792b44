//! Prompts, pipes and colour.

use std::fs;

use crate::test_directory::{TestDirectory, decode_utf8};

#[test]
fn each_roll_is_prompted_by_name_and_again_after_invalid_input() {
    let directory = TestDirectory::with_gunther("");
    let output = directory.run_with_input("expose Gunther wound --ask", "140\n00\n2\n5\n1\n9\n3 4\n");
    let (prompts, stdout) = (decode_utf8(&output.stderr), decode_utf8(&output.stdout));
    for expected in [
        "Exposure test (d100; CI 50 − 20 wound = 30): 140",
        "shows 1 to 100",
        "Corruption Points (d6)",
        "Will Power (d100; Will Power 30)",
        "Small growths (2d6)",
    ] {
        assert!(prompts.contains(expected), "`{expected}` is not in:\n{prompts}");
    }
    assert!(stdout.contains("rolled 100 (typed), a critical failure") && stdout.contains("2d6: 3+4 typed"), "{stdout}");
}

#[test]
fn amending_an_earlier_entry_requires_confirmation() {
    let directory = TestDirectory::with_gunther("");
    directory.run_json("expose Gunther wound --dice 40,1,4");
    directory.run_json("advance 1h");
    let get_corruption = || directory.run_json("show")["characters"][0]["measures"]["corruption"].clone();
    let declined = directory.run_with_input("amend 2 --die 1=1", "n\n");
    assert!(
        !declined.status.success()
            && decode_utf8(&declined.stderr).contains("Corruption Points 1 → 0")
            && get_corruption() == 1
    );
    assert!(directory.run_with_input("amend 2 --die 1=1", "y\n").status.success() && get_corruption() == 0);
}

#[test]
fn action_odds_change_nothing_and_include_a_doses_delayed_effects() {
    let directory = TestDirectory::with_gunther("");
    let before = fs::read(directory.get_campaign_path()).unwrap();
    let odds = directory.run_json("expose Gunther ingested-pure --odds --measure fate");
    assert!(odds["characters"][0]["measures"]["fate"]["spawn"].as_f64() > Some(0.01));
    assert_eq!(fs::read(directory.get_campaign_path()).unwrap(), before);
}

#[test]
fn the_campaign_is_named_by_an_option_or_the_environment() {
    let directory = TestDirectory::with_gunther("");
    fs::rename(directory.get_campaign_path(), directory.0.path().join("other.malison")).unwrap();
    assert_eq!(directory.run_json("expose Gunther wound -c other.malison")["entry"]["number"], 2);
    assert!(
        directory.build_command("show").env("MALISON_CAMPAIGN", "other.malison").output().unwrap().status.success()
    );
}

#[test]
fn color_is_only_for_terminals_and_input_escape_codes_are_removed() {
    let directory = TestDirectory::with_gunther("");
    let has_escapes = |arguments, variables: &[&str]| {
        let output =
            directory.build_command(arguments).envs(variables.iter().map(|name| (name, "1"))).output().unwrap();
        assert!(output.status.success());
        output.stdout.contains(&0x1b)
    };
    assert!(
        !has_escapes("show", &[])
            && has_escapes("show", &["CLICOLOR_FORCE"])
            && !has_escapes("show", &["CLICOLOR_FORCE", "NO_COLOR"])
    );
    let echoed = directory.run_with_input("show \u{1b}[2JGunter", "").stderr;
    assert!(decode_utf8(&echoed).contains("Gunter") && !echoed.contains(&0x1b));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let mut child = TestDirectory::with_gunther("").build_command("run mine --rolls").current_dir(".").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.success(), decode_utf8(&output.stderr)), (true, String::new()));
}

#[test]
fn completions_and_the_man_page_include_pack_actions() {
    let directory = TestDirectory::with_gunther("");
    for target in ["bash", "zsh", "fish", "powershell", "elvish", "man"] {
        assert!(
            directory.run_json(&format!("generate {target}"))["text"].as_str().unwrap().contains("morrslieb"),
            "{target}"
        );
    }
    for (target, expected) in
        [("bash", "handling-pure"), ("zsh", "halfling"), ("man", "MALISON LAB TUNE"), ("man", "EXIT STATUS")]
    {
        assert!(
            directory.run_json(&format!("generate {target}"))["text"].as_str().unwrap().contains(expected),
            "{expected}"
        );
    }
}

#[test]
fn odds_of_a_blast_count_the_check_that_must_follow() {
    let directory = TestDirectory::with_gunther("");
    directory.run_json("add Lin --game feng-shui");
    let odds = directory.run_json("expose Lin blast --magic 8 --outcome 4 --odds");
    assert!(odds["characters"][0]["measures"]["mutated"]["1"].as_f64() > Some(0.5));
}

#[test]
fn a_long_advance_warns_of_an_exposure_that_nobody_left() {
    let directory = TestDirectory::with_gunther("");
    let prints_warning = |arguments| {
        decode_utf8(&directory.run_with_input(arguments, "").stdout)
            .contains("All this while, Gunther: Exposed to warpstone")
    };
    assert!(
        !prints_warning("expose Gunther proximity")
            && !prints_warning("advance 2turns")
            && prints_warning("advance 8h")
    );
    directory.run_json("leave Gunther --before 4 --yes");
    assert!(!prints_warning("advance 8h"));
    assert_eq!(directory.run_json("show")["characters"][0]["fate"], "alive");
}

#[test]
fn odds_count_the_check_in_mist_too_and_give_the_chance_of_escape() {
    let directory = TestDirectory::with_gunther("");
    directory.run_json("add Lin --game feng-shui --mind 7");
    let get_measures =
        |arguments: &str| directory.run_json(&format!("{arguments} --odds"))["characters"][0]["measures"].clone();
    let without_mist = get_measures("expose Lin blast --magic 10 --outcome 10");
    directory.run_json("expose Lin mist");
    assert!(without_mist["fate"]["dissolved"].as_f64() > Some(0.3));
    assert_eq!(get_measures("expose Lin blast --magic 10 --outcome 10"), without_mist);
    // Difficulty 5 + 3 against Willpower 7 needs +1, which is as likely as −1 or worse, and a tie is about 1 in 7.
    let escaped = get_measures("escape Lin leap --at-once")["escaped"]["1"].as_f64().unwrap();
    assert!((0.42..0.43).contains(&escaped), "{escaped}");
}

#[test]
fn odds_for_a_mutated_character_are_of_further_mutation() {
    let (mutated, unmutated) =
        (TestDirectory::with_gunther("--corruption 5"), TestDirectory::with_gunther("--corruption 5"));
    mutated.run_json("adjust Gunther --add mutation=Horns");
    let get_odds = |directory: &TestDirectory| {
        directory.run_json("expose Gunther wound --odds")["characters"][0]["measures"]["mutated"].clone()
    };
    assert!(get_odds(&mutated) == get_odds(&unmutated) && get_odds(&unmutated)["0"].as_f64() > Some(0.1));
    assert!(decode_utf8(&mutated.run_with_input("expose Gunther wound --odds", "").stdout).contains("mutated further"));
}

#[test]
fn a_characters_own_number_needs_no_equals_sign() {
    let directory = TestDirectory::with_gunther("");
    let output = directory
        .build_command("expose Gunther proximity --for 1turn --own")
        .arg("Gunther: barrier 20, amount -5")
        .output();
    assert!(decode_utf8(&output.unwrap().stdout).contains("− 5 amount + 20 barrier"));
}

#[test]
fn ingestion_odds_exclude_an_ongoing_proximity_exposure() {
    let directory = TestDirectory::with_gunther("");
    directory.run_json("add Elsa");
    let get_drink_odds =
        || directory.run_json("expose Gunther ingested-mixed --odds --measure fate")["characters"].clone();
    let outside = get_drink_odds()[0]["lost"].as_f64().unwrap();
    directory.run_json("expose all proximity");
    let inside = get_drink_odds();
    assert!(inside.as_array().unwrap().len() == 1 && (inside[0]["lost"].as_f64().unwrap() - outside).abs() < 1e-9);
}

#[test]
fn odds_list_the_acting_character_first() {
    let directory = TestDirectory::with_gunther("");
    directory.run_json("add Elsa");
    directory.run_json("expose Gunther proximity");
    let odds = directory.run_json("expose Elsa handling-pure --for 3turns --odds --measure corruption");
    let names: Vec<_> = odds["characters"].as_array().unwrap().iter().map(|character| &character["name"]).collect();
    assert_eq!(names, ["Elsa", "Gunther"]);
}

#[test]
fn a_strike_names_the_removed_entry() {
    let directory = TestDirectory::with_gunther("");
    directory.run_json("expose Gunther wound");
    directory.run_json("advance 1hour");
    let stdout = decode_utf8(&directory.run_with_input("amend 2 --strike --yes", "").stdout);
    assert!(
        stdout.starts_with("Struck out: #2 expose Gunther: kind wound. The later entries move up by one."),
        "{stdout}"
    );
}

#[test]
fn odds_of_a_casting_count_burning_out() {
    let measures =
        TestDirectory::with_gunther("").run_json("cast Gunther --taint 30 --odds")["characters"][0]["measures"].clone();
    assert!(measures["burnt_out"]["1"].as_f64() > Some(0.1), "{measures}");
}

#[test]
fn a_scenario_warns_when_it_ignores_the_campaigns_house_rules() {
    let directory = TestDirectory::with_gunther("");
    let prints_warning =
        |arguments| decode_utf8(&directory.run_with_input(arguments, "").stderr).contains("house rules");
    assert!(!prints_warning("odds inquest"));
    directory.run_json("rules add gentler");
    assert!(
        prints_warning("odds inquest")
            && prints_warning("lab party inquest")
            && !prints_warning("odds inquest --pack gentler")
    );
}
