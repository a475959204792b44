//! Dice expressions, the ranges of table rows, and the probability distribution of a roll.

use crate::{Error, error};
mod pmf;
mod range;
mod syntax;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use crate::formatting::DASHES;
pub use pmf::Pmf;
pub use range::Range;
pub use syntax::{Operator, Syntax};

/// The maximum number of dice in one roll.
const MAX_DICE: u32 = 100;
/// The maximum number of sides of a die.
pub const MAX_SIDES: u32 = 10_000;

/// Dice with the same number of sides, rolled together and summed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Dice {
    /// How many dice.
    pub(crate) count: u32,
    /// The highest face of each.
    pub(crate) sides: u32,
}

impl Dice {
    /// `count` dice of `sides` sides. Fails if either is 0 or exceeds its maximum.
    pub fn new(count: u32, sides: u32) -> Result<Self, Error> {
        if !(1..=MAX_DICE).contains(&count) || !(1..=MAX_SIDES).contains(&sides) {
            return Err(error!(
                LimitExceeded,
                "a roll has 1 to {max_count} dice of 1 to {max_sides} sides",
                max_count = MAX_DICE,
                max_sides = MAX_SIDES
            ));
        }
        Ok(Self { count, sides })
    }

    /// The number of dice.
    pub fn count(self) -> u32 {
        self.count
    }

    /// The number of sides of each.
    pub fn sides(self) -> u32 {
        self.sides
    }

    /// A single die.
    pub const fn single(sides: u32) -> Self {
        Self { count: 1, sides }
    }

    /// Parses the face of one physical die: `00` on percentile dice is 100, and a d10's `0` is 10.
    ///
    /// ```
    /// use malison::dice::Dice;
    /// assert_eq!(Dice::single(100).parse_face("00"), Ok(100));
    /// assert!(Dice::single(6).parse_face("0").is_err());
    /// ```
    pub fn parse_face(self, input: &str) -> Result<u32, Error> {
        match input.trim().parse::<u32>() {
            Ok(0) if matches!(self.sides, 10 | 100 | 1000) => Ok(self.sides),
            Ok(face) if (1..=self.sides).contains(&face) => Ok(face),
            _ => Err(error!(
                InvalidInput,
                "a d{limit} shows 1 to {limit}, not `{value}`",
                limit = self.sides,
                value = input.trim()
            )),
        }
    }

    /// Parses a whole roll: one face for each die, or one number for their total.
    pub fn parse_faces(self, input: &str) -> Result<Vec<u32>, Error> {
        let tokens: Vec<&str> = input.split([' ', ',', '+']).filter(|token| !token.trim().is_empty()).collect();
        let totals = self.count..=self.count * self.sides;
        match tokens[..] {
            _ if tokens.len() == self.count as usize => tokens.iter().map(|token| self.parse_face(token)).collect(),
            [total] => match total.trim().parse() {
                Ok(total) if totals.contains(&total) => Ok(vec![total]),
                _ => Err(error!(
                    InvalidInput,
                    "{dice} makes {min} to {max}, not `{value}`",
                    dice = self,
                    min = totals.start(),
                    max = totals.end(),
                    value = total.trim()
                )),
            },
            _ if self.count == 1 => Err(error!(InvalidInput, "give one number for the {dice}", dice = self)),
            _ => Err(error!(
                InvalidInput,
                "give {count} numbers for {dice}, or their total",
                count = self.count,
                dice = self
            )),
        }
    }
}

impl fmt::Display for Dice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            1 => write!(f, "d{}", self.sides),
            count => write!(f, "{count}d{}", self.sides),
        }
    }
}

/// How the dice of a roll are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DiceRoll {
    /// The dice are added.
    Plain(Dice),
    /// A die that shows its highest face is rolled again and added.
    Exploding(Dice),
    /// One exploding die minus another. If both start on their highest face, both are rerolled.
    Open(u32),
}

/// A callback that rolls dice and returns their total. The string labels the dice's role in the roll, or is empty.
pub trait RollSource<E>: FnMut(Dice, &'static str) -> Result<i64, E> {}

impl<E, F: FnMut(Dice, &'static str) -> Result<i64, E>> RollSource<E> for F {}

impl DiceRoll {
    /// Rolls once, calling `roll_dice` for each group of dice.
    pub fn roll<E>(self, roll_dice: &mut impl RollSource<E>) -> Result<i64, E> {
        match self {
            Self::Plain(dice) => roll_dice(dice, ""),
            Self::Exploding(Dice { count, sides }) => (0..count).try_fold(0, |sum, _| {
                Ok(sum + roll_explosions(roll_dice(Dice::single(sides), "")?, sides, "again", roll_dice)?)
            }),
            Self::Open(sides) => {
                let die = Dice::single(sides);
                let (mut plus, mut minus) = (roll_dice(die, "plus")?, roll_dice(die, "minus")?);
                while plus.min(minus) == i64::from(sides) {
                    (plus, minus) = (roll_dice(die, "both rerolled: plus")?, roll_dice(die, "minus")?);
                }
                Ok(roll_explosions(plus, sides, "plus again", roll_dice)?
                    - roll_explosions(minus, sides, "minus again", roll_dice)?)
            }
        }
    }
}

fn roll_explosions<E>(
    first: i64,
    sides: u32,
    label: &'static str,
    roll_dice: &mut impl RollSource<E>,
) -> Result<i64, E> {
    let (mut sum, mut last) = (first, first);
    while last == i64::from(sides) {
        last = roll_dice(Dice::single(sides), label)?;
        sum += last;
    }
    Ok(sum)
}
