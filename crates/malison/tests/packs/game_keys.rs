//! Game-level pack keys: fates, the main action and the overlap window.

use malison::lab::Lab;
use malison::odds::{Question, Watch, odds};
use malison::play::{Command, Event, Hand, Party, Plan, Step};
use malison::{PackFile, Rules};
use serde_json::json;

use crate::{build_game_pack, build_house_rule, load_rules, play_steps};

const PETRIFY: &str =
    "fates.petrified = { value = 'doom >= 3', label = 'turned to stone' }\nactions.gaze.do = 'doom += d4'";

fn create_party(rules: &Rules) -> Party {
    let add_command = Command::Add { name: "Elsa".into(), game: Some("own".into()), options: Default::default() };
    Party::default().play(rules, &add_command, &Hand::default()).unwrap().0
}

#[test]
fn a_declared_fate_is_played_and_stored_by_its_key() {
    let rules = load_rules(build_game_pack(PETRIFY)).unwrap();
    let (gaze, hand) =
        (Command::Step(Step::new("gaze", &[], [])), Hand { preset_faces: vec!["4".into()], ..Hand::default() });
    let (party, groups) = create_party(&rules).play(&rules, &gaze, &hand).unwrap();
    let (view, saved) = (party.characters[0].build_sheet_view(&rules), party.characters[0].to_saved(&rules));
    assert_eq!((view.fate.to_string(), &json!(view)["fate"]), ("turned to stone".into(), &json!("petrified")));
    assert_eq!(json!(saved)["fate"], "petrified");

    assert_eq!(groups[0].beats.last().unwrap().to_string(), "Is now turned to stone.");
    let error = saved.restore_character(&load_rules(build_game_pack("")).unwrap(), 0).unwrap_err();
    assert_eq!(error.get_value("fate"), Some("petrified"));
}

#[test]
fn a_declared_fate_has_odds() {
    let rules = load_rules(build_game_pack(PETRIFY)).unwrap();
    let plan = Plan::at_table(&rules, &create_party(&rules), &[Step::new("gaze", &[], [])]).unwrap();
    let (question, watch) = (Question { sample_times: vec![0], ..Question::default() }, Watch::default());
    let result = json!(odds(&rules, &plan, &question, &watch).unwrap().characters[0]);
    let expected = json!({ "alive": 0.5, "petrified": 0.5 });
    assert_eq!((&result["measures"]["fate"], &result["timeline"][0]["fates"]), (&expected, &expected));

    let lab = Lab::new(Question::default(), &watch);
    let comparison = lab.compare_characters(&rules, &plan, &["petrified".parse().unwrap()]).unwrap();
    assert_eq!(comparison.rows[0].figures["petrified"].value, 0.5);
}

#[test]
fn default_fates_need_no_declaration_and_can_be_relabelled() {
    let play_action = |rules: &Rules| play_steps(rules, "own", "", &[Step::new("a", &[], [])], &[]).unwrap();
    assert_eq!(
        play_action(&load_rules(build_game_pack("actions.a.do = 'fate npc'")).unwrap()),
        "Is now a non-player character.\n"
    );
    let what = malison::play::EventKind::Fate { fate: "spawn".into(), label: None };
    let event = Event { what, dice: Vec::new(), known: false, milestone: false };
    assert_eq!(
        (event.to_string(), json!(event)),
        ("Is now a Chaos spawn.".into(), json!({ "what": { "fate": { "fate": "spawn" } } }))
    );

    // The first declared condition has priority, and a later pack's label does not remove it.
    let rules =
        load_rules(build_game_pack("fates = { dead = 'doom > 0', spawn = 'doom > 0' }\nactions.a.do = 'doom += 1'"))
            .unwrap();
    assert!(play_action(&rules).ends_with("Is now dead.\n"));
    let label = PackFile::new("label.toml", "pack = { name = 'label', game = 'own' }\nfates.dead.label = 'dust'");
    assert!(play_action(&rules.with_packs([label]).unwrap()).ends_with("Is now dust.\n"));
}

#[test]
fn invalid_game_keys_are_reported() {
    for (rules, expected) in [
        ("fates.alive = 'ci > 0'", "no fate to meet called `alive`"),
        ("fates.spwan = 'ci == 1'", "Did you mean `spawn`?"),
        ("actions.heal.do = 'fate petrified'", "no fate to meet called `petrified`"),
        ("game.main_action = 'exposs'", "Did you mean `expose`?"),
        ("game.overlap_window = 'd6 turns'", "must be a fixed duration"),
    ] {
        let message = load_rules(build_house_rule(rules)).unwrap_err();
        assert!(message.starts_with("house.toml:2: ") && message.contains(expected), "{message}");
    }
}

#[test]
fn the_main_action_is_declared_or_has_a_default() {
    let get_main_action = |pack, game| {
        load_rules(pack).unwrap().get_ruleset(game).unwrap().get_main_action().map(|action| action.key.clone())
    };
    assert_eq!(get_main_action(build_house_rule("game.main_action = 'heal'"), "wfrp").unwrap(), "heal");
    assert_eq!(
        get_main_action(build_game_pack("actions = { b.do = 'doom = 1', a.do = 'doom = 2' }"), "own").unwrap(),
        "b"
    );
    assert_eq!(
        get_main_action(build_game_pack("actions = { b.do = 'doom = 1', expose.do = 'doom = 2' }"), "own").unwrap(),
        "expose"
    );
    assert_eq!(get_main_action(build_game_pack(""), "own"), None);
}

#[test]
fn the_overlap_window_decides_whether_a_later_test_is_covered() {
    // The first cloud's test is due after 1 minute, and the second's 9 minutes later.
    let count_tests = |game_keys: &str| {
        let text = format!(
            "pack = {{ name = 'own', game = 'own' }}\ntracks.doom.label = 'Doom'\n{game_keys}
            records.cloud.fields.pace = 'duration'
            records.cloud.timers.test = {{ every = 'cloud.pace', do = [
                {{ overlap = 'cloud.test', rank = 'cloud.pace', span = 'cloud.pace', do = 'doom += 1' }}, 'remove cloud'] }}
            procedures.'enter(time)' = {{ add = 'cloud', with.pace = 'time', do = 'start cloud.test' }}
            actions.a.do = ['enter(1 minute)', 'enter(10 minutes)']"
        );
        let rules = load_rules(PackFile::new("own.toml", text)).unwrap();
        play_steps(&rules, "own", "", &[Step::new("a", &[], []), Step::advance("1 hour")], &[])
            .unwrap()
            .matches("+1 Doom")
            .count()
    };
    assert_eq!(count_tests("game = {}"), 2);
    assert_eq!(count_tests("game.overlap_window = '10 minutes'"), 1);
    assert_eq!(count_tests("game = {}\ntime.turn = '10 minutes'"), 1);
}
