//! The result types of an odds query.

use indexmap::IndexMap;
use serde::{Serialize, Serializer};

use crate::engine::{Game, Kind, Measure};
use crate::play::Plan;
use crate::time::Seconds;

/// The odds for a party.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Odds {
    /// The rules that they are for, in words.
    pub rules: String,
    /// Each character's, in the party's order.
    pub characters: Vec<CharacterOdds>,
    /// The chance that at least one of those in play at the start is not alive at the end.
    pub anyone_lost: f64,
    /// If the characters depend on one another: cases in which they do not, each with its probability.
    #[serde(skip)]
    pub cases: Vec<(f64, Vec<CharacterOdds>)>,
}

/// The odds for one character.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct CharacterOdds {
    /// Their name.
    pub name: String,
    /// Their game.
    pub game: String,
    /// How the odds were found.
    #[serde(flatten)]
    pub basis: MethodUsed,
    /// The measures, in the order asked.
    #[serde(serialize_with = "by_key")]
    #[schemars(with = "IndexMap<String, IndexMap<String, f64>>")]
    pub measures: Vec<Distribution>,
    /// The chance that they are in play at the start and not alive at the end, whichever measures were asked.
    pub lost: f64,
    /// How they stand at each moment asked, in the order asked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub timeline: Vec<TimelineSample>,
}

/// How odds were found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(tag = "method", rename_all = "lowercase")]
pub enum MethodUsed {
    /// By solving.
    Exact {
        /// The chance that was too thinly spread to follow. It is under 1e-10, and no chance is out by more.
        unaccounted: f64,
    },
    /// By simulating.
    Simulate {
        /// How many trials.
        trials: u64,
        /// The mean number of tests in a trial. Those that cannot alter the answer are not rolled, nor counted.
        tests_per_trial: f64,
    },
}

/// The probability of each value of a measure.
#[derive(Clone, Debug, PartialEq)]
pub struct Distribution {
    /// The measure's name in commands and JSON.
    pub key: String,
    /// The display name.
    pub label: String,
    /// Whether the measure is a boolean, encoded as 0 or 1.
    pub is_flag: bool,
    /// The initial value, or `None` if the plan creates the character.
    pub start: Option<i64>,
    /// The values with nonzero probability, in ascending order.
    pub outcomes: Vec<Outcome>,
}

/// One value of a measure.
#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    /// The value. A fate is its index in [`Game::fates`].
    pub value: i64,
    /// The value's name if it has one, and otherwise the number as text.
    pub name: String,
    /// The value's probability.
    pub chance: f64,
}

/// A character's probabilities after all events at or before one sample time.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct TimelineSample {
    /// The time since the start.
    pub at: Seconds,
    /// The chance of each fate by its key, `alive` first.
    #[serde(serialize_with = "by_fate")]
    pub fates: IndexMap<String, f64>,

    /// The chance of having mutated since the start.
    pub mutated: f64,
}

impl CharacterOdds {
    /// The distribution of the measure `key`, if it was requested.
    pub fn measure(&self, key: &str) -> Option<&Distribution> {
        self.measures.iter().find(|distribution| distribution.key == key)
    }
}

impl MethodUsed {
    /// Returns the 95% Wilson interval around the simulated probability `chance`, or `None` for an exact result.
    ///
    /// ```
    /// let basis = malison::odds::MethodUsed::Simulate { trials: 100, tests_per_trial: 1.0 };
    /// let (low, high) = basis.compute_confidence_interval(0.5).unwrap();
    /// assert_eq!(format!("{low:.4} to {high:.4}"), "0.4038 to 0.5962");
    /// ```
    pub fn compute_confidence_interval(self, chance: f64) -> Option<(f64, f64)> {
        const Z: f64 = 1.959_963_984_540_054;
        let Self::Simulate { trials, .. } = self else { return None };
        let z_squared_per_trial = Z * Z / trials as f64;
        let (center, half_width) = (
            chance + z_squared_per_trial / 2.0,
            (z_squared_per_trial * (chance * (1.0 - chance) + z_squared_per_trial / 4.0)).sqrt(),
        );
        let end = |end: f64| (end / (1.0 + z_squared_per_trial)).clamp(0.0, 1.0);
        Some((end(center - half_width).min(chance), end(center + half_width).max(chance)))
    }
}

impl Outcome {
    pub(super) fn new(game: &Game, measure: &Measure, value: i64, chance: f64) -> Self {
        Self {
            value,
            name: measure.get_value_name(game, value).map_or_else(|| value.to_string(), str::to_owned),
            chance,
        }
    }
}

impl Distribution {
    /// The distribution of a measure for the character at `index` in a plan's party.
    pub(super) fn new(measure: &Measure, plan: &Plan, index: usize, outcomes: Vec<Outcome>) -> Self {
        let mut creations =
            plan.iter_steps().filter(|step| step.action == "add").flat_map(|step| &step.character_actions);
        let is_new = creations.any(|(created, _)| *created == index);
        let start = (!is_new).then(|| measure.evaluate(&plan.party.characters[index].sheet));
        Self {
            key: measure.key.clone(),
            label: measure.label.clone(),
            is_flag: measure.kind == Kind::Flag,
            start,
            outcomes,
        }
    }
    /// The mean of the values.
    pub fn mean(&self) -> f64 {
        self.outcomes.iter().map(|outcome| outcome.value as f64 * outcome.chance).sum()
    }

    /// The probability of the value called `name`, such as `spawn` or `3`.
    pub fn chance(&self, name: &str) -> f64 {
        self.outcomes.iter().find(|outcome| outcome.name == name).map_or(0.0, |outcome| outcome.chance)
    }
}

impl TimelineSample {
    /// Returns the probability of any fate except `alive`.
    pub fn get_lost_probability(&self) -> f64 {
        self.fates.values().skip(1).sum()
    }
}

fn by_key<S: Serializer>(measures: &[Distribution], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(measures.iter().map(|distribution| {
        let mut chances = IndexMap::new();
        for outcome in &distribution.outcomes {
            *chances.entry(&outcome.name).or_insert(0.0) += outcome.chance;
        }
        (&distribution.key, chances)
    }))
}

fn by_fate<S: Serializer>(chances: &IndexMap<String, f64>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(chances.iter().filter(|(_, chance)| **chance > 0.0))
}
