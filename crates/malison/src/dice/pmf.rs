//! The probability mass function of a roll.

use itertools::Itertools;

use super::{Dice, DiceRoll};

/// Explosions less probable than this are omitted, so the probabilities sum to slightly less than 1.
const MIN_PROBABILITY: f64 = 1e-17;
/// The maximum number of result pairs combined over all the sums and products of one roll.
const MAX_PAIRS: usize = 4_000_000;
/// The maximum number of results of a sum or product. Nested parentheses keep many in memory at once.
const MAX_RESULTS: usize = 250_000;

/// Results in ascending order, each with its probability.
#[derive(Clone, Debug)]
pub struct Pmf {
    outcomes: Vec<(i64, f64)>,
    pair_count: usize,
}

impl Pmf {
    fn new(outcomes: Vec<(i64, f64)>) -> Self {
        Self { outcomes, pair_count: 0 }
    }

    /// The distribution in which `value` has probability 1.
    pub(crate) fn from_constant(value: i64) -> Self {
        Self::new(vec![(value, 1.0)])
    }

    /// The distribution of `roll`, or `None` if it exceeds `MAX_PAIRS` or `MAX_RESULTS`.
    pub(crate) fn from_roll(roll: DiceRoll) -> Option<Self> {
        match roll {
            DiceRoll::Plain(Dice { count, sides }) => Self::from_uniform_die(sides).sum_repeated(count),
            DiceRoll::Exploding(Dice { count, sides }) => Self::from_exploding_die(sides).sum_repeated(count),
            DiceRoll::Open(sides) => {
                let (die, max_face) = (Self::from_exploding_die(sides), i64::from(sides));
                let (pair_count, retained_probability) = (die.count_pairs_with(&die)?, 1.0 - f64::from(sides).powi(-2));
                let retained = die.iter_pairs(&die).filter(|&(plus, minus, _)| plus.min(minus) < max_face);
                Some(Self {
                    pair_count,
                    ..retained
                        .map(|(plus, minus, probability)| (plus - minus, probability / retained_probability))
                        .collect()
                })
            }
        }
    }

    fn from_uniform_die(sides: u32) -> Self {
        Self::new((1..=i64::from(sides)).map(|face| (face, 1.0 / f64::from(sides))).collect())
    }

    fn from_exploding_die(sides: u32) -> Self {
        let max_face = i64::from(sides);
        let depths = (0..).map(|depth| (i64::from(depth) * max_face, f64::from(sides).powi(-depth - 1)));
        let depths = depths.take_while(|&(_, probability)| probability > MIN_PROBABILITY);
        Self::new(
            depths.flat_map(|(base, probability)| (1..max_face).map(move |face| (base + face, probability))).collect(),
        )
    }

    /// The distribution of the sum of `count` independent samples.
    fn sum_repeated(self, count: u32) -> Option<Self> {
        // Each die is paired with the running sum, whose range grows with each die.
        let pair_factor = (count * count.saturating_sub(1) / 2) as usize;
        if self.outcomes.len().saturating_pow(2).saturating_mul(pair_factor) > MAX_PAIRS {
            return None;
        }
        (1..count).try_fold(self.clone(), |sum, _| sum.combine(&self, |a, b| a + b))
    }

    /// The total pair count after combining with `other`, or `None` if it exceeds `MAX_PAIRS`.
    fn count_pairs_with(&self, other: &Self) -> Option<usize> {
        let pair_count =
            self.outcomes.len().saturating_mul(other.outcomes.len()).saturating_add(self.pair_count + other.pair_count);
        (pair_count <= MAX_PAIRS).then_some(pair_count)
    }

    fn iter_pairs(&self, other: &Self) -> impl Iterator<Item = (i64, i64, f64)> {
        self.outcomes.iter().flat_map(|&(a, p)| other.outcomes.iter().map(move |&(b, q)| (a, b, p * q)))
    }

    /// The distribution of `operation` over two independent rolls, or `None` if it exceeds a size limit.
    pub(crate) fn combine(&self, other: &Self, operation: impl Fn(i64, i64) -> i64) -> Option<Self> {
        let pair_count = self.count_pairs_with(other)?;
        let Self { outcomes, .. } =
            self.iter_pairs(other).map(|(a, b, probability)| (operation(a, b), probability)).collect();
        (outcomes.len() <= MAX_RESULTS).then_some(Self { outcomes, pair_count })
    }

    /// The number of result pairs that were combined to compute this distribution.
    pub(crate) fn pair_count(&self) -> usize {
        self.pair_count
    }

    /// Each result with its probability, in ascending order.
    pub fn outcomes(&self) -> &[(i64, f64)] {
        &self.outcomes
    }
}

impl FromIterator<(i64, f64)> for Pmf {
    fn from_iter<I: IntoIterator<Item = (i64, f64)>>(outcomes: I) -> Self {
        let sorted = outcomes.into_iter().sorted_by_key(|&(value, _)| value);
        Self::new(sorted.coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) }).collect())
    }
}
