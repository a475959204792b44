//! Outcome probabilities of a plan, solved exactly or simulated.
//!
//! This module contains no game rules. Each character's part of the plan is partially evaluated, sliced to the
//! dependencies of the measures, and then executed with the same ops as play.

mod abstract_state;
mod answer;
mod bounds;
mod character_results;
mod coupled;
mod histogram;
mod op_cost;
mod parallel;
mod partial_eval;
mod program;
mod question;
mod simulate;
mod slice;
mod solve;
mod trial_simulator;

use itertools::Itertools;

pub use answer::{CharacterOdds, Distribution, MethodUsed, Odds, Outcome, TimelineSample};
pub use question::{Method, Question, Watch};

use crate::engine::{FateId, Game, Measure};
use crate::play::Plan;
use crate::time::Seconds;
use crate::{Error, Rules, error, names};
use character_results::{CharacterQuery, select_measures, solve_all};
use question::ProgressScope;

/// The maximum of `Question::trials`.
pub const MAX_TRIALS: u64 = 10_000_000_000;
/// The maximum length of `Question::sample_times`.
pub(crate) const MAX_SAMPLE_TIMES: usize = 10_000;

/// Computes the odds for each character of `plan`.
///
/// ```
/// use malison::odds::{Question, Watch, odds};
/// use malison::{Rules, Scenario};
/// let text = r#"
///     characters = [{ name = "Gunther", game = "wfrp", ci = 50, toughness = 4 }]
///     steps = [{ do = "expose", kind = "handling-pure", for = "10 turns" }]"#;
/// let rules = Rules::standard();
/// let plan = Scenario::parse("handling.toml", text)?.build_plan(&rules)?;
/// let odds = odds(&rules, &plan, &Question::default(), &Watch::default())?;
/// let fate = odds.characters[0].measure("fate").unwrap();
/// assert!(fate.chance("alive") > 0.9);
/// # Ok::<(), malison::Error>(())
/// ```
pub fn odds(rules: &Rules, plan: &Plan, question: &Question, watch: &Watch) -> Result<Odds, Error> {
    validate_question(
        question,
        &plan.party.characters.iter().map(|character| &character.get_ruleset(rules).game).collect_vec(),
    )?;
    if plan.has_random_duration() || plan.stops_at_event() {
        return coupled::solve(rules, plan, question, watch);
    }
    let characters = solve_independent(rules, plan, question, watch)?;
    Ok(Odds { rules: rules.describe(), anyone_lost: get_anyone_lost(&characters), characters, cases: Vec::new() })
}

fn get_anyone_lost(characters: &[CharacterOdds]) -> f64 {
    characters.iter().fold(0.0, |probability, character| probability + (1.0 - probability) * character.lost)
}

/// Computes the odds for a plan with fixed durations, in which each character can be solved independently.
fn solve_independent(
    rules: &Rules,
    plan: &Plan,
    question: &Question,
    watch: &Watch,
) -> Result<Vec<CharacterOdds>, Error> {
    let party = &plan.party.characters;
    let games: Vec<&Game> = party.iter().map(|character| &character.get_ruleset(rules).game).collect();
    let sample_times: Vec<Seconds> =
        question.sample_times.iter().map(|offset| plan.party.now.saturating_add(*offset)).sorted().dedup().collect();

    let mut cases: Vec<CharacterQuery> = Vec::new();
    let mut case_indices = Vec::new();
    for (character_index, (character, game)) in party.iter().zip(&games).enumerate() {
        ProgressScope::new(watch).check_cancelled()?;
        let program = partial_eval::build_program(game, plan, character_index)
            .map_err(|error| error.with_character(&character.name))?;
        // Characters with the same game and program share one result.
        let duplicate_index = cases.iter().position(|case| case.game.key == game.key && case.program == program);
        case_indices.push(duplicate_index.unwrap_or(cases.len()));
        if duplicate_index.is_none() {
            cases.push(CharacterQuery::new(character, game, program));
        }
    }
    let case_results = solve_all(&cases, &sample_times, question, ProgressScope::new(watch))?;

    let mut characters = Vec::new();
    for (character_index, (character, game)) in party.iter().zip(games).enumerate() {
        let (requested_measures, results) = (
            select_measures(question, &cases[case_indices[character_index]].measures),
            &case_results[case_indices[character_index]],
        );
        let to_distribution = |measure: &&Measure| {
            Distribution::new(measure, plan, character_index, results.list_outcomes(game, measure))
        };
        let to_sample = |&offset: &Seconds| {
            results.get_sample(
                game,
                offset,
                sample_times.partition_point(|&time| time < plan.party.now.saturating_add(offset)),
            )
        };
        let fates = results.list_outcomes(game, &game.measures[0]).into_iter();
        let lost = fates.filter(|fate| fate.value != FateId::ALIVE.0 as i64 && character.is_in_play());
        characters.push(CharacterOdds {
            name: character.name.clone(),
            game: game.key.clone(),
            basis: results.basis,
            measures: requested_measures.iter().map(to_distribution).collect(),
            lost: lost.fold(0.0, |sum, fate| sum + fate.chance),
            timeline: question.sample_times.iter().map(to_sample).collect(),
        });
    }
    Ok(characters)
}

fn validate_question(question: &Question, games: &[&Game]) -> Result<(), Error> {
    let measure_keys = || games.iter().flat_map(|game| &game.measures).map(|measure| &measure.key);
    if let Some(name) = question.measures.iter().find(|name| !measure_keys().any(|key| names::names_match(key, name))) {
        return Err(Error::unknown_name("measure", name, measure_keys()));
    }
    if question.trials.is_some_and(|trials| !(1..=MAX_TRIALS).contains(&trials)) {
        return Err(error!(
            InvalidInput,
            "the number of `{option}` should be from 1 to {limit}",
            option = "trials",
            limit = MAX_TRIALS
        ));
    }
    if question.sample_times.len() > MAX_SAMPLE_TIMES || question.sample_times.iter().any(|offset| *offset < 0) {
        return Err(error!(
            InvalidInput,
            "a timeline has {limit} moments at most, and none before the start",
            limit = MAX_SAMPLE_TIMES
        ));
    }
    Ok(())
}
