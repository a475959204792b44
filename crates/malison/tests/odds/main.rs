//! Tests of the odds against reference values and against brute force.

mod brute_force;
mod example;
mod limits;
mod questions;
mod random_packs;
mod scenarios;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use malison::odds::{CharacterOdds, Method, Odds, Question, Watch, odds};
use malison::play::Plan;
use malison::{Error, Rules, Scenario};

/// The probability of each value of a measure, by the value's name.
type Probabilities = BTreeMap<String, f64>;

static RULES: LazyLock<Rules> = LazyLock::new(Rules::standard);

fn build_plan(rules: &Rules, scenario: &str) -> Plan {
    Scenario::parse("scenario.toml", scenario)
        .and_then(|parsed| parsed.build_plan(rules))
        .unwrap_or_else(|error| panic!("{error}"))
}

fn compute_odds(rules: &Rules, scenario: &str, question: &Question) -> Result<Odds, Error> {
    odds(rules, &build_plan(rules, scenario), question, &Watch::default())
}

fn build_question(measures: &[&str]) -> Question {
    Question { measures: measures.iter().map(|&key| key.into()).collect(), ..Question::default() }
}

fn create_simulated_lab(question: &Question, trials: u64) -> Question {
    Question { method: Method::Simulate, trials: Some(trials), ..question.clone() }
}

fn get_probabilities(character: &CharacterOdds, measure: &str) -> Probabilities {
    let outcomes = &character.measure(measure).unwrap().outcomes;
    outcomes.iter().map(|outcome| (outcome.name.clone(), outcome.chance)).collect()
}

/// Exact odds must match per value. Samples must pass a Kolmogorov-Smirnov test, and match per value within 6 sigma.
#[track_caller]
fn assert_distributions_match(
    label: &str,
    expected: &Probabilities,
    actual: &Probabilities,
    sample_count: Option<u64>,
) {
    let mut values: Vec<&String> =
        expected.keys().chain(actual.keys().filter(|value| !expected.contains_key(*value))).collect();
    values.sort_by_key(|value| (value.len(), *value));
    let mut cdf_difference = 0.0;
    for value in values {
        let [expected_probability, actual_probability] =
            [expected, actual].map(|probabilities| probabilities.get(value).copied().unwrap_or(0.0));
        cdf_difference += actual_probability - expected_probability;
        let is_match = match sample_count.map(|sample_count| sample_count as f64) {
            None => (actual_probability - expected_probability).abs() < 1e-9,
            Some(sample_count) => {
                let tolerance = 6.0 * (expected_probability * (1.0 - expected_probability).abs() / sample_count).sqrt()
                    + 4.0 / sample_count;
                expected_probability > 0.0
                    && (actual_probability - expected_probability).abs() <= tolerance
                    && cdf_difference.abs() <= 2.5 / sample_count.sqrt()
            }
        };
        assert!(is_match, "{label}: {value} has probability {actual_probability}, expected {expected_probability}");
    }
}
