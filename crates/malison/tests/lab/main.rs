//! Tests of the lab, on a game small enough to solve by hand and on the standard rules.

mod charts;
mod gentler;
mod names;
mod questions;
mod timeline;

use std::sync::LazyLock;

use malison::lab::{Lab, Quantity, Setup};
use malison::odds::{Method, Question, Watch};
use malison::{PackFile, Rules, Scenario};

static WATCH: LazyLock<Watch> = LazyLock::new(Watch::default);
static RULES: LazyLock<Rules> =
    LazyLock::new(|| Rules::standard().with_packs([PackFile::new("rot.toml", include_str!("rot.toml"))]).unwrap());

fn create_exact_lab() -> Lab<'static> {
    Lab::new(Question { method: Method::Exact, ..Question::default() }, &WATCH)
}

fn create_simulated_lab(trials: u64) -> Lab<'static> {
    Lab::new(Question { method: Method::Simulate, trials: Some(trials), seed: 1, ..Question::default() }, &WATCH)
}

fn parse_setup(text: &str) -> Setup {
    let scenario = Scenario::parse("test.toml", text).unwrap();
    let rules = scenario.apply_settings(RULES.clone()).unwrap();
    Setup::new(scenario, rules)
}

/// Ann, in the game of `rot.toml`, while the clock advances by `duration`.
fn create_rot_setup(duration: &str) -> Setup {
    parse_setup(&format!(
        "characters = [{{ name = 'Ann', game = 'rot' }}]\nsteps = [{{ do = 'advance', by = '{duration}' }}]"
    ))
}

fn create_handling_setup(duration: &str) -> Setup {
    parse_setup(&format!(
        "characters = [{{ name = 'Gunther', game = 'wfrp', ci = 50, toughness = 4 }}]
         steps = [{{ do = 'expose', kind = 'handling-pure', for = '{duration}' }}]"
    ))
}

fn parse_quantity(text: &str) -> Quantity {
    text.parse().unwrap()
}

/// A probability computed directly by `odds`, without the lab.
fn compute_direct_odds(setup: &Setup, measure: &str, value: &str) -> f64 {
    let odds = malison::odds::odds(setup.rules(), &setup.build_plan().unwrap(), &Question::default(), &WATCH).unwrap();
    odds.characters[0].measure(measure).unwrap().chance(value)
}

/// The probability of at least one failure in `test_count` tests of `rot.toml`.
fn compute_mutation_probability(test_count: i32) -> f64 {
    1.0 - 0.9_f64.powi(test_count)
}

/// The probability of at least two failures in `test_count` tests.
fn compute_death_probability(test_count: i32) -> f64 {
    compute_mutation_probability(test_count) - f64::from(test_count) * 0.1 * 0.9_f64.powi(test_count - 1)
}

#[track_caller]
fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() < 1e-9, "{actual} differs from the expected {expected}");
}

#[track_caller]
fn assert_error_contains<T: std::fmt::Debug>(result: Result<T, malison::Error>, expected: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}
