//! The results that one row of a table covers.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use winnow::ascii::{digit1, space0};
use winnow::combinator::{alt, delimited, opt, preceded, terminated};
use winnow::{Parser, Result};

use super::DASHES;
use crate::{Error, error};

/// The results from `from` to `to`, both included. An open end is `i64::MIN` or `i64::MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Range {
    /// The lowest result.
    pub from: i64,
    /// The highest result.
    pub to: i64,
}

impl Range {
    /// Every result.
    pub const ALL: Self = Self { from: i64::MIN, to: i64::MAX };

    /// Whether the row covers this result.
    pub fn contains(self, value: i64) -> bool {
        (self.from..=self.to).contains(&value)
    }

    /// The intersection with `other`, if it is not empty.
    pub fn intersect(self, other: Self) -> Option<Self> {
        let intersection = Self { from: self.from.max(other.from), to: self.to.min(other.to) };
        (intersection.from <= intersection.to).then_some(intersection)
    }

    /// The subslice of `results`, which must be ascending, that is in this range.
    pub fn filter_sorted(self, results: &[i64]) -> &[i64] {
        let rest = &results[results.partition_point(|&result| result < self.from)..];
        &rest[..rest.partition_point(|&result| result <= self.to)]
    }

    /// The parts of this range below and above `other`.
    pub(crate) fn subtract(self, other: Self) -> impl Iterator<Item = Self> {
        let below = other.from.checked_sub(1).and_then(|to| self.intersect(Self { from: i64::MIN, to }));
        let above = other.to.checked_add(1).and_then(|from| self.intersect(Self { from, to: i64::MAX }));
        below.into_iter().chain(above)
    }
}

/// Parses forms such as `7`, `01–05`, `96-00`, `96+`, `100 or less` and `-3 to -1`.
///
/// ```
/// use malison::dice::Range;
/// assert_eq!("96–00".parse(), Ok(Range { from: 96, to: 100 }));
/// ```
impl FromStr for Range {
    type Err = Error;

    fn from_str(text: &str) -> std::result::Result<Self, Error> {
        match parse_range.parse(text.trim().to_lowercase().replace(DASHES, "-").replace('\u{a0}', " ").as_str()) {
            Ok(range) if range.from <= range.to => Ok(range),
            Ok(_) => Err(error!(InvalidInput, "the range `{value}` runs backwards", value = text)),
            Err(_) => Err(error!(
                InvalidInput,
                "`{value}` is not a range such as `7`, `1-5`, `96+` or `100 or less`",
                value = text
            )),
        }
    }
}

fn parse_range(input: &mut &str) -> Result<Range> {
    let or_more = alt(("+", "or more", "or higher", "or above", "or over", "and above", "and over", "and up"));
    let or_less = alt(("or less", "or lower", "or below", "or under", "and below", "and under"));
    let separator = delimited(space0, alt(("-", "to", "..")), space0);
    alt((
        (parse_number.with_taken(), separator, parse_number).map(|((from, from_text), _, to)| match from_text {
            // Some books count percentile dice from `00` to `99`.
            "00" if to < from => Range { from: 0, to },
            _ => Range { from, to: if to == 0 && from > 0 { next_power_of_ten(from) } else { to } },
        }),
        terminated(parse_number, (space0, or_more)).map(|from| Range { from, ..Range::ALL }),
        terminated(parse_number, (space0, or_less)).map(|to| Range { to, ..Range::ALL }),
        preceded((alt((">=", "≥")), space0), parse_number).map(|from| Range { from, ..Range::ALL }),
        preceded((alt(("<=", "≤", "up to")), space0), parse_number).map(|to| Range { to, ..Range::ALL }),
        parse_number.map(|value| Range { from: value, to: value }),
    ))
    .parse_next(input)
}

/// An upper bound of `0` means the die's highest face: `8-0` ends at 10.
fn next_power_of_ten(from: i64) -> i64 {
    10_i64.pow(from.ilog10() + 1)
}

fn parse_number(input: &mut &str) -> Result<i64> {
    let digits = (opt(alt(('-', '+'))), digit1).take();
    digits
        .verify_map(|text: &str| match text {
            "00" => Some(100),
            "000" => Some(1000),
            _ => text.parse::<i32>().ok().map(i64::from),
        })
        .parse_next(input)
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.from, self.to) {
            (i64::MIN, i64::MAX) => write!(f, "any"),
            (i64::MIN, to) => write!(f, "{to} or less"),
            (from, i64::MAX) => write!(f, "{from}+"),
            (from, to) if from == to => write!(f, "{from}"),
            (from, to) if from < 0 => write!(f, "{from} to {to}"),
            (from, to) => write!(f, "{from}-{to}"),
        }
    }
}
