//! Odds for plans in which the characters depend on one another through the clock: a duration is dice, or the clock
//! stops at anyone's first event. Each is a mixture of cases in which the characters are independent.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use itertools::Itertools;

use super::character_results::{rebase_measure, select_measures};
use super::histogram::MUTATED;
use super::question::ProgressScope;
use super::{
    CharacterOdds, Distribution, Method, MethodUsed, Odds, Outcome, Question, TimelineSample, Watch, solve_independent,
};
use crate::engine::{FateId, Measure};
use crate::play::{Character, EventGroup, EventKind, Halt, Hand, Plan};
use crate::time::Seconds;
use crate::{Error, Rules, error};

/// The maximum number of combinations of rolled durations that are solved separately.
const MAX_VARIANTS: usize = 400;
/// The range of the number of trials, if the question gives none.
const MIN_TRIALS: u64 = 100;
const MAX_TRIALS: u64 = 20_000;
/// The number of play events per unit of effort.
const EVENTS_PER_EFFORT: u64 = 1000;

pub fn solve(rules: &Rules, plan: &Plan, question: &Question, watch: &Watch) -> Result<Odds, Error> {
    let variants = if plan.stops_at_event() { None } else { plan.list_variants(MAX_VARIANTS) };
    match variants {
        Some(variants) => solve_variants(rules, variants, question, watch),
        None if question.method == Method::Exact => Err(error!(
            LimitExceeded,
            "these odds cannot be exact: the clock stops at an event, or the durations have over {limit} combinations",
            limit = MAX_VARIANTS
        )
        .with_hint("Simulate them")),
        None => simulate_play(rules, plan, question, watch),
    }
}

fn solve_variants(
    rules: &Rules,
    variants: Vec<(f64, Plan)>,
    question: &Question,
    watch: &Watch,
) -> Result<Odds, Error> {
    let mut cases = Vec::new();
    for (index, (probability, plan)) in variants.into_iter().enumerate() {
        // With independent seeds, the mixture is at least as precise as each of its cases.
        let question = Question { seed: question.seed.wrapping_add(index as u64), ..question.clone() };
        cases.push((probability, solve_independent(rules, &plan, &question, watch)?));
    }
    Ok(mix_cases(rules, cases))
}

/// Simulates by playing `plan` repeatedly. Trials with equal results form one case.
fn simulate_play(rules: &Rules, plan: &Plan, question: &Question, watch: &Watch) -> Result<Odds, Error> {
    let (progress, characters) = (ProgressScope::new(watch), &plan.party.characters);
    let list_measures = |character: &Character| {
        character
            .get_ruleset(rules)
            .game
            .measures
            .iter()
            .map(|measure| rebase_measure(measure, &character.sheet))
            .collect_vec()
    };
    let measures = characters.iter().map(list_measures).collect_vec();
    let (mut counts, mut trials, mut event_count, mut test_count) = (IndexMap::new(), 0, 0, 0);
    let budget = question.effort.saturating_mul(EVENTS_PER_EFFORT);
    while question
        .trials
        .map_or(trials < MIN_TRIALS || trials < MAX_TRIALS && event_count < budget, |trial_count| trials < trial_count)
    {
        progress.check_cancelled()?;
        progress.report(
            question
                .trials
                .map_or(event_count as f64 / budget.max(1) as f64, |trial_count| trials as f64 / trial_count as f64),
        );
        let hand = Hand::seeded(question.seed.wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(trials));
        let (party, outputs) = plan.play(rules, &hand).map_err(Halt::into_error)?;
        let groups = || outputs.iter().flat_map(|output| &output.scenes);
        let events = || groups().flat_map(|group| &group.beats);
        event_count += (10 * characters.len() + groups().count() + events().count()) as u64;
        test_count += events().filter(|event| matches!(event.what, EventKind::Test { .. })).count();
        let results = party.characters.iter().zip(&measures).map(|(character, measures)| {
            let groups = groups().filter(|group| group.who == character.id);
            TrialResult::new(character, measures, groups, question, plan.party.now)
        });
        *counts.entry(results.collect_vec()).or_insert(0_u64) += 1;
        trials += 1;
    }
    let basis = MethodUsed::Simulate {
        trials,
        tests_per_trial: test_count as f64 / (trials * characters.len().max(1) as u64) as f64,
    };
    let to_case = |(results, count): (Vec<TrialResult>, u64)| {
        let odds = results
            .iter()
            .enumerate()
            .map(|(index, result)| result.to_odds(rules, plan, index, &measures[index], question, basis));
        (count as f64 / trials as f64, odds.collect())
    };
    Ok(mix_cases(rules, counts.into_iter().map(to_case).collect()))
}

/// How one trial ended for one character.
#[derive(PartialEq, Eq, Hash)]
struct TrialResult {
    fate: FateId,
    /// The value of each requested measure.
    values: Vec<i64>,
    /// For each sample time, whether they had met their fate and whether they had mutated.
    samples: Vec<(bool, bool)>,
}

impl TrialResult {
    fn new<'a>(
        character: &Character,
        measures: &[Measure],
        groups: impl Iterator<Item = &'a EventGroup> + Clone,
        question: &Question,
        start: Seconds,
    ) -> Self {
        let sheet = &character.sheet;
        let has_mutated = measures.iter().any(|measure| measure.key == MUTATED && measure.evaluate(sheet) != 0);
        let is_gain = |group: &&EventGroup| {
            group.beats.iter().any(|event| event.milestone && matches!(event.what, EventKind::Gained { .. }))
        };
        let mutated_at = has_mutated.then(|| groups.clone().find(is_gain).map_or(sheet.state.now, |group| group.at));
        let sample = |offset: &Seconds| {
            (sheet.state.now <= start + offset, mutated_at.is_some_and(|time| time <= start + offset))
        };
        Self {
            fate: sheet.state.fate,
            values: select_measures(question, measures).iter().map(|measure| measure.evaluate(sheet)).collect(),
            samples: question.sample_times.iter().map(sample).collect(),
        }
    }

    fn to_odds(
        &self,
        rules: &Rules,
        plan: &Plan,
        index: usize,
        measures: &[Measure],
        question: &Question,
        basis: MethodUsed,
    ) -> CharacterOdds {
        let character = &plan.party.characters[index];
        let game = &character.get_ruleset(rules).game;
        let to_distribution = |(measure, &value): (&Measure, &i64)| {
            Distribution::new(measure, plan, index, vec![Outcome::new(game, measure, value, 1.0)])
        };
        let to_sample = |(&offset, &(has_ended, has_mutated)): (&Seconds, &(bool, bool))| {
            let fate = if has_ended { self.fate } else { FateId::ALIVE };
            let fates =
                game.fates.iter().enumerate().map(|(index, other)| (other.key().into(), f64::from(index == fate.0)));
            TimelineSample { at: offset, fates: fates.collect(), mutated: f64::from(has_mutated) }
        };
        CharacterOdds {
            name: character.name.clone(),
            game: game.key.clone(),
            basis,
            measures: select_measures(question, measures).into_iter().zip(&self.values).map(to_distribution).collect(),
            lost: f64::from(character.is_in_play() && self.fate != FateId::ALIVE),
            timeline: question.sample_times.iter().zip(&self.samples).map(to_sample).collect(),
        }
    }
}

/// The odds over all cases, each weighted by its probability.
fn mix_cases(rules: &Rules, cases: Vec<(f64, Vec<CharacterOdds>)>) -> Odds {
    let mix_character = |index: usize| {
        let weighted = || cases.iter().map(|(probability, party)| (*probability, &party[index]));
        let average = |get_value: &dyn Fn(&CharacterOdds) -> f64| {
            weighted().map(|(probability, odds)| probability * get_value(odds)).sum::<f64>().min(1.0)
        };
        let mut mixed = cases[0].1[index].clone();
        for (item_index, distribution) in mixed.measures.iter_mut().enumerate() {
            let mut outcomes = BTreeMap::new();
            for (probability, odds) in weighted() {
                for outcome in &odds.measures[item_index].outcomes {
                    let total =
                        outcomes.entry(outcome.value).or_insert_with(|| Outcome { chance: 0.0, ..outcome.clone() });
                    total.chance = (total.chance + probability * outcome.chance).min(1.0);
                }
            }
            distribution.outcomes = outcomes.into_values().collect();
        }
        for (item_index, sample) in mixed.timeline.iter_mut().enumerate() {
            for (fate, chance) in &mut sample.fates {
                *chance = average(&|odds| odds.timeline[item_index].fates[fate]);
            }
            sample.mutated = average(&|odds| odds.timeline[item_index].mutated);
        }
        let least_precise = weighted().map(|(_, odds)| odds.basis).reduce(|a, b| match (a, b) {
            (MethodUsed::Exact { unaccounted: a }, MethodUsed::Exact { unaccounted: b }) => {
                MethodUsed::Exact { unaccounted: a.max(b) }
            }
            (MethodUsed::Simulate { trials: current_trials, .. }, MethodUsed::Simulate { trials, .. })
                if trials < current_trials =>
            {
                b
            }
            (MethodUsed::Exact { .. }, _) => b,
            _ => a,
        });
        CharacterOdds { lost: average(&|odds| odds.lost), basis: least_precise.unwrap_or(mixed.basis), ..mixed }
    };
    let anyone_lost =
        cases.iter().map(|(probability, party)| probability * super::get_anyone_lost(party)).sum::<f64>().min(1.0);
    Odds { rules: rules.describe(), characters: (0..cases[0].1.len()).map(mix_character).collect(), anyone_lost, cases }
}
