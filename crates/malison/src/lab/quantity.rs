//! The statistic to compute at each point: a probability or a mean.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::fmt;

use itertools::Itertools;

use super::{Estimate, Unit};
use crate::engine::{Fate, Game, Kind, Measure};
use crate::odds::{CharacterOdds, MethodUsed, Odds};
use crate::pack::Value;
use crate::play::Party;
use crate::{Error, Rules, error, names};

const LOST: &str = "lost";
/// Each operator, with the orderings that satisfy it. An operator comes before those that are substrings of it.
const COMPARISON_OPERATORS: [(&str, &[Ordering]); 7] = [
    (">=", &[Greater, Equal]),
    ("<=", &[Less, Equal]),
    ("!=", &[Less, Greater]),
    ("==", &[Equal]),
    ("=", &[Equal]),
    (">", &[Greater]),
    ("<", &[Less]),
];

/// The orderings that satisfy a comparison, and its right-hand side.
type Condition<'a> = (&'static [Ordering], &'a str);

/// One statistic derived from the odds.
///
/// | Written | Meaning |
/// |---|---|
/// | `mutated` | the chance that a yes-or-no measure holds |
/// | `lost` | the chance of any fate but `alive` |
/// | `fate=spawn` or `spawn`, `insanity>=6`, `worst_change>=major` | the chance of that |
/// | `ci` | the mean |
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Quantity {
    text: String,
    measure: String,
    condition: Option<(&'static [Ordering], String)>,
}

impl std::str::FromStr for Quantity {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.trim();
        let comparison = COMPARISON_OPERATORS
            .iter()
            .find_map(|(operator, orderings)| Some((text.split_once(operator)?, *orderings)));
        let (measure, condition) = match comparison {
            Some(((measure, value), orderings)) => (measure.trim(), Some((orderings, value.trim()))),
            None if names::names_match(text, LOST) => ("fate", Some((&[Greater][..], Fate::ALIVE_KEY))),

            None => (text, None),
        };
        if measure.is_empty() || condition.is_some_and(|(_, value)| value.is_empty()) {
            return Err(error!(
                InvalidInput,
                "`{value}` is not a measure such as mutated, lost, a track's name or NAME>=6",
                value = text
            ));
        }
        let condition = condition.map(|(orderings, value)| (orderings, value.into()));
        Ok(Self { text: text.into(), measure: measure.into(), condition })
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl Quantity {
    /// `mutated` and `lost`, which every game has.
    pub fn list_defaults() -> Vec<Self> {
        ["mutated", LOST].iter().flat_map(|text| text.parse()).collect()
    }

    /// The keys of the measures that it needs, in the games of `party`.
    pub(super) fn list_measures(&self, rules: &Rules, party: &Party) -> Vec<String> {
        party
            .iter_games()
            .filter_map(|game| self.find_measure(rules, game))
            .map(|(_, measure, _)| measure.key.clone())
            .collect()
    }

    /// Its measure and condition in `game`. A fate's key alone means `fate=KEY`.
    fn find_measure<'a>(
        &'a self,
        rules: &'a Rules,
        game: &str,
    ) -> Option<(&'a Game, &'a Measure, Option<Condition<'a>>)> {
        let game = &rules.get_ruleset(game).ok()?.game;
        let (key, condition) = match &self.condition {
            Some((orderings, value)) => (self.measure.as_str(), Some((*orderings, value.as_str()))),
            None if game.fates.iter().any(|fate| names::names_match(fate.key(), &self.measure)) => {
                ("fate", Some((&[Equal][..], self.measure.as_str())))
            }
            None => (self.measure.as_str(), None),
        };
        Some((game, game.measures.iter().find(|measure| names::names_match(&measure.key, key))?, condition))
    }

    /// Fails unless it is valid for at least one character in `party`.
    pub(super) fn validate(&self, rules: &Rules, party: &Party) -> Result<(), Error> {
        let matches: Vec<_> = party.iter_games().filter_map(|game| self.find_measure(rules, game)).collect();
        if matches.is_empty() {
            let measures = party.characters.iter().flat_map(|character| &character.get_ruleset(rules).game.measures);
            let names = measures.map(|measure| measure.key.as_str()).chain([LOST]);
            return Err(Error::unknown_name("measure", &self.measure, names));
        }
        matches.into_iter().try_for_each(|(game, measure, condition)| {
            match (condition, measure.get_value_name(game, 1)) {
                (Some((_, value)), _) => Ok(parse_measure_value(game, measure, value).map(drop)?),
                (None, Some(example)) => Err(error!(InvalidInput, "`{measure}` has no mean", measure = self)
                    .with_hint(format!("Ask for the chance of one value, as in `{self}={example}`"))),
                (None, None) => Ok(()),
            }
        })
    }

    /// Whether it is a chance or a mean, for this party.
    pub fn get_unit(&self, rules: &Rules, party: &Party) -> Unit {
        party.iter_games().find_map(|game| self.get_unit_in_game(rules, game)).unwrap_or(Unit::Chance)
    }

    fn get_unit_in_game(&self, rules: &Rules, game: &str) -> Option<Unit> {
        let (_, measure, condition) = self.find_measure(rules, game)?;
        Some(if condition.is_some() || measure.kind == Kind::Flag { Unit::Chance } else { Unit::Mean })
    }

    /// Its estimate for one character, if their game has the measure.
    pub(super) fn estimate_for_character(&self, rules: &Rules, odds: &CharacterOdds) -> Option<Estimate> {
        let (game, measure, condition) = self.find_measure(rules, &odds.game)?;
        let distribution = odds.measure(&measure.key)?;
        let (orderings, threshold) = match condition {
            Some((orderings, value)) => (orderings, parse_measure_value(game, measure, value).ok()?),
            None if measure.kind == Kind::Flag => (&[Less, Greater][..], 0),
            None => return Some(Estimate::from_mean(odds.basis, distribution)),
        };
        let outcomes =
            distribution.outcomes.iter().filter(|outcome| orderings.contains(&outcome.value.cmp(&threshold)));
        Some(Estimate::from_probability(odds.basis, outcomes.map(|outcome| outcome.chance).sum()))
    }

    /// The chance that it holds for anyone, or the mean over all whose game has the measure.
    pub(super) fn estimate_for_party(&self, rules: &Rules, party_odds: &Odds) -> Option<Estimate> {
        let unit = party_odds.characters.iter().find_map(|odds| self.get_unit_in_game(rules, &odds.game))?;
        let combine = |characters: &[CharacterOdds]| {
            Estimate::combine(
                unit,
                &characters.iter().filter_map(|odds| self.estimate_for_character(rules, odds)).collect::<Vec<_>>(),
            )
        };
        if party_odds.cases.is_empty() || unit == Unit::Mean {
            return combine(&party_odds.characters);
        }
        let chance =
            party_odds.cases.iter().filter_map(|(probability, case)| Some(probability * combine(case)?.value)).sum();
        let bases = party_odds.characters.iter().map(|odds| odds.basis);
        Some(Estimate::from_probability(
            bases.find_or_first(|basis| matches!(basis, MethodUsed::Simulate { .. }))?,
            chance,
        ))
    }
}

/// Parses `value` as the integer that represents it in `measure`.
fn parse_measure_value(game: &Game, measure: &Measure, value: &str) -> Result<i64, Error> {
    match measure.kind {
        _ if measure.expr.is_none() => game.find_fate(value).map(|fate| fate.0 as i64),
        Kind::Choice(list) => game.lists[list].find_entry_index(value),
        Kind::Flag => Value::from(value).to_bool().map(i64::from),
        Kind::Duration => game.calendar.parse_duration(value),
        Kind::Number => value.parse().map_err(|_| {
            error!(
                InvalidInput,
                "`{measure}` is a whole number, so not `{value}`",
                measure = measure.key,
                value = value
            )
        }),
    }
}
