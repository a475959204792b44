//! Each scenario that has reference odds: solved, simulated and played.

use std::collections::BTreeMap;
use std::fs;

use malison::odds::{MethodUsed, Question};
use malison::play::Hand;

use crate::{
    Probabilities, RULES, assert_distributions_match, build_plan, compute_odds, create_simulated_lab, get_probabilities,
};

struct ReferenceCase {
    name: String,
    text: String,
    expected: BTreeMap<String, Probabilities>,
}

fn load_cases() -> Vec<ReferenceCase> {
    let paths = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/scenarios")).unwrap();
    let paths = paths
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"));
    let load_case = |path: std::path::PathBuf| ReferenceCase {
        name: path.file_stem().unwrap().to_string_lossy().into(),
        text: fs::read_to_string(path.with_extension("toml")).unwrap(),
        expected: serde_json::from_str(&fs::read_to_string(path).unwrap()).unwrap(),
    };
    let cases: Vec<ReferenceCase> = paths.map(load_case).collect();
    assert!(cases.len() >= 21);
    cases
}

impl ReferenceCase {
    fn build_question(&self) -> Question {
        Question { measures: self.expected.keys().cloned().collect(), ..Question::default() }
    }

    fn assert_matches(&self, get_actual: impl Fn(&str) -> Probabilities, sample_count: Option<u64>) {
        for (measure, expected) in &self.expected {
            assert_distributions_match(
                &format!("{}, {measure}", self.name),
                expected,
                &get_actual(measure),
                sample_count,
            );
        }
    }
}

#[test]
fn every_scenario_is_solved_exactly_by_default() {
    for case in load_cases() {
        let odds = compute_odds(&RULES, &case.text, &case.build_question()).unwrap().characters.remove(0);
        assert!(matches!(odds.basis, MethodUsed::Exact { unaccounted } if unaccounted < 1e-10), "{}", case.name);
        case.assert_matches(|measure| get_probabilities(&odds, measure), None);
    }
}

#[test]
fn per_trial_and_batched_simulation_match_the_reference() {
    for case in load_cases() {
        for trials in [2_000, 20_000] {
            let odds = compute_odds(&RULES, &case.text, &create_simulated_lab(&case.build_question(), trials))
                .unwrap()
                .characters
                .remove(0);
            case.assert_matches(|measure| get_probabilities(&odds, measure), Some(trials));
        }
    }
}

#[test]
fn play_matches_the_reference() {
    const PLAY_COUNT: u64 = 200;
    for case in load_cases() {
        let plan = build_plan(&RULES, &case.text);
        let play_seed = |seed| plan.play(&RULES, &Hand::seeded(seed)).unwrap().0.characters.remove(0);
        let final_characters: Vec<_> = (0..PLAY_COUNT).map(play_seed).collect();
        let game = &final_characters[0].get_ruleset(&RULES).game;
        let get_actual = |key: &str| {
            let (measure, mut actual) =
                (game.measures.iter().find(|measure| measure.key == key).unwrap(), Probabilities::new());
            for value in final_characters.iter().map(|character| measure.evaluate(&character.sheet)) {
                let name = measure.get_value_name(game, value).map_or(value.to_string(), Into::into);
                *actual.entry(name).or_default() += 1.0 / PLAY_COUNT as f64;
            }
            actual
        };
        case.assert_matches(get_actual, Some(PLAY_COUNT));
    }
}
