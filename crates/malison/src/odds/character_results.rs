//! Chooses between solving and simulating for each character, and runs it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use itertools::Itertools;

use super::histogram::{Histogram, MUTATED};
use super::program::{Program, Slice};
use super::question::{ProgressScope, SolveError};
use super::{Method, MethodUsed, Outcome, Question, TimelineSample, parallel, simulate, solve};
use crate::dice::Operator;
use crate::engine::{Expr, Game, Measure, Sheet};
use crate::play::Character;
use crate::time::Seconds;
use crate::{Error, names};

/// The approximate limit on characters solved concurrently, since each may use much memory.
const MAX_CONCURRENT_CHARACTERS: usize = 4;

/// The inputs for solving one character.
pub struct CharacterQuery<'a> {
    name: &'a str,
    pub game: &'a Game,
    pub measures: Vec<Measure>,
    pub program: Program,
}

impl<'a> CharacterQuery<'a> {
    pub fn new(character: &'a Character, game: &'a Game, program: Program) -> Self {
        let measures = game.measures.iter().map(|measure| rebase_measure(measure, &character.sheet)).collect();
        Self { name: &character.name, game, measures, program }
    }
}

/// If `sheet` has already mutated, rewrites `mutated` to test whether its count exceeds the current count.
pub fn rebase_measure(measure: &Measure, sheet: &Sheet) -> Measure {
    match &measure.expr {
        Some(Expr::Binary(Operator::Greater, count, _)) if measure.key == MUTATED && measure.evaluate(sheet) != 0 => {
            Measure {
                label: format!("{} further", measure.label),
                expr: Some(Expr::Binary(Operator::Greater, count.clone(), Expr::Number(count.evaluate(sheet)).into())),
                ..measure.clone()
            }
        }
        _ => measure.clone(),
    }
}

/// Returns the `measures` that `question` requests, or the defaults if it names none.
pub fn select_measures<'a>(question: &Question, measures: &'a [Measure]) -> Vec<&'a Measure> {
    if question.measures.is_empty() {
        return measures.iter().filter(|measure| measure.is_default).collect();
    }
    let find_by_name = |name: &String| measures.iter().find(|measure| names::names_match(&measure.key, name));
    question.measures.iter().filter_map(find_by_name).unique_by(|measure| &measure.key).collect()
}

pub fn solve_all<'a>(
    queries: &'a [CharacterQuery],
    sample_times: &'a [Seconds],
    question: &Question,
    progress: ProgressScope,
) -> Result<Vec<CharacterResults<'a>>, Error> {
    let completed_count = AtomicUsize::new(0);
    progress.report(0.0);
    let solve_at = |index: usize| {
        let character_progress = if queries.len() == 1 { progress } else { progress.without_reporting() };
        let results = solve_character(&queries[index], sample_times, question, character_progress)
            .map_err(|error| error.with_character(queries[index].name))?;
        progress.report((completed_count.fetch_add(1, Relaxed) + 1) as f64 / queries.len() as f64);
        Ok(vec![results])
    };
    let all_results =
        parallel::map_reduce((question.threads, MAX_CONCURRENT_CHARACTERS), queries.len(), solve_at, |a, b| {
            a.into_iter().chain(b).collect()
        });
    all_results.map(Option::unwrap_or_default)
}

/// Solves or simulates one character.
fn solve_character<'a>(
    query: &'a CharacterQuery,
    sample_times: &'a [Seconds],
    question: &Question,
    progress: ProgressScope,
) -> Result<CharacterResults<'a>, SolveError> {
    let CharacterQuery { game, measures, program, .. } = query;
    progress.check_cancelled()?;
    let mutated = measures.iter().filter(|measure| measure.key == MUTATED && !sample_times.is_empty());
    let required_measures = measures[..1].iter().chain(mutated).chain(select_measures(question, measures));
    let required_measures: Vec<&Measure> = required_measures.unique_by(|measure| &measure.key).collect();
    if question.method != Method::Simulate {
        let slices = Slice::partition_measures(game, program, &required_measures, sample_times);
        match solve::solve(&slices, question.effort, progress) {
            Ok(histograms) => {
                let basis = MethodUsed::Exact {
                    unaccounted: histograms.iter().map(Histogram::get_unaccounted_probability).fold(0.0, f64::max),
                };
                let histograms = slices.into_iter().map(|slice| slice.measures).zip(histograms).collect();
                return Ok(CharacterResults { basis, total_weight: 1.0, histograms });
            }
            Err(SolveError::SolverLimitExceeded { .. }) if question.method == Method::Auto => {}
            Err(error) => return Err(error),
        }
    }
    let slice = Slice::new(game, program, required_measures, sample_times);
    let (histogram, trials) = simulate::simulate(&slice, question, progress)?;
    let basis = MethodUsed::Simulate { trials, tests_per_trial: histogram.test_count / trials as f64 };
    Ok(CharacterResults { basis, total_weight: trials as f64, histograms: vec![(slice.measures, histogram)] })
}

/// One character's histograms, each with the measures that it covers.
pub struct CharacterResults<'a> {
    pub basis: MethodUsed,
    /// The weight that corresponds to probability 1.
    total_weight: f64,
    histograms: Vec<(Vec<&'a Measure>, Histogram)>,
}

impl CharacterResults<'_> {
    fn find_histogram(&self, key: &str) -> Option<(&Histogram, usize)> {
        let find_index = |measures: &[&Measure]| measures.iter().position(|measure| measure.key == key);
        self.histograms.iter().find_map(|(measures, histogram)| Some((histogram, find_index(measures)?)))
    }

    fn to_probability(&self, weight: f64) -> f64 {
        (weight / self.total_weight).min(1.0)
    }

    pub fn list_outcomes(&self, game: &Game, measure: &Measure) -> Vec<Outcome> {
        let values = self
            .find_histogram(&measure.key)
            .into_iter()
            .flat_map(|(histogram, measure_index)| &histogram.values[measure_index]);
        values.map(|(&value, &weight)| Outcome::new(game, measure, value, self.to_probability(weight))).collect()
    }

    pub fn get_sample(&self, game: &Game, at: Seconds, sample_index: usize) -> TimelineSample {
        let get_weights = |key| self.find_histogram(key).map(|(histogram, _)| &histogram.samples[sample_index]);
        let fate_weights =
            get_weights(&game.measures[0].key).into_iter().flat_map(|(fates, _)| fates).chain(std::iter::repeat(&0.0));
        let fates =
            game.fates.iter().zip(fate_weights).map(|(fate, weight)| (fate.key().into(), self.to_probability(*weight)));
        TimelineSample {
            at,
            fates: fates.collect(),
            mutated: self.to_probability(get_weights(MUTATED).map_or(0.0, |(_, mutated)| *mutated)),
        }
    }
}
