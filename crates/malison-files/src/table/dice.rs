//! A table's dice: declared in its heading, or inferred from its rows.

use std::sync::LazyLock;

use malison::dice::{DASHES, Dice, MAX_SIDES, Range, Syntax};
use malison::error;
use regex_lite::Regex;

use crate::text::truncate_text;

/// A d66 as an expression that other programs evaluate correctly.
pub const D66_EXPRESSION: &str = "1d6*10+1d6";
const COMMON_SIDES: [i64; 8] = [4, 6, 8, 10, 12, 20, 100, 1000];

static DICE_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let die = r"\d*[dw](\d+\b|%)";
    Regex::new(&format!(r"\b{die}( ?[-+*] ?({die}|\d+\b))*")).expect("the regex is valid")
});

/// Extracts the dice from a heading such as `D100`, `dice: 1d20`, `Roll (2d6)` or the German `W100`.
pub fn find_in_heading(heading: &str) -> Option<String> {
    let heading = truncate_text(heading).to_lowercase().replace(DASHES, "-");
    match heading.strip_prefix("dice:").map(str::trim) {
        Some(formula) if !formula.is_empty() => Some(formula.into()),
        _ if !heading.contains(|c: char| c.is_ascii_digit() || c == '%') => None,
        _ => DICE_PATTERN.find(&heading).map(|matched| matched.as_str().replace('w', "d")),
    }
}

pub struct DiceFormula {
    pub text: String,
    /// Every possible result, in ascending order.
    results: Vec<i64>,
}

impl DiceFormula {
    pub fn parse(source: &str) -> Result<Self, malison::Error> {
        let build_error = || {
            error!(InvalidFile, "cannot roll a table with `{dice}`", dice = truncate_text(source))
                .with_hint("Use a few plain dice, such as `1d100` or `2d6+1`")
        };
        let mut text = source.to_lowercase().replace(char::is_whitespace, "").replace(DASHES, "-");
        text = text.replace("d%", "d100").replace("d00", "d100");
        if text.starts_with('d') {
            text.insert(0, '1');
        }
        let syntax: Syntax = text.parse().map_err(|_| build_error())?;
        let results = syntax.list_results().filter(|_| !syntax.has_exploding_dice()).ok_or_else(build_error)?;
        if D66_EXPRESSION.parse() == Ok(syntax) {
            text = "1d66".into();
        }
        Ok(Self { text, results })
    }

    /// Parses `declared_dice`, or infers the dice from `rows`, which must be in ascending order.
    pub fn for_rows(declared_dice: Option<&str>, rows: &[Range]) -> Result<Self, malison::Error> {
        let (Some(first), Some(max_result)) = (rows.first(), rows.iter().map(|row| row.to).max()) else {
            return Err(error!(InvalidFile, "the table has no rows"));
        };
        let Some(declared_dice) = declared_dice else { return Self::parse(&infer_dice(rows)?) };
        let formula = Self::parse(declared_dice)?;
        match (formula.text.as_str(), first.from, max_result) {
            ("1d66", 1, 66) => Self::parse(&format_uniform_dice(1, 66)?),
            // These dice have a 0 face, and some books number their rows from 0.
            ("1d10", 0, 9) | ("1d100", 0, 99) => Self::parse(&format_uniform_dice(0, max_result)?),
            _ => Ok(formula),
        }
    }

    /// Returns the range from the lowest result to the highest.
    pub fn get_bounds(&self) -> Range {
        Range { from: self.results[0], to: self.results[self.results.len() - 1] }
    }

    /// Narrows `range` to the possible results, or returns `None` if it contains none.
    pub fn clamp_to_results(&self, range: Range) -> Option<Range> {
        let results = range.filter_sorted(&self.results);
        Some(Range { from: *results.first()?, to: *results.last()? })
    }
}

fn infer_dice(rows: &[Range]) -> Result<String, malison::Error> {
    let endpoints = || {
        rows.iter().flat_map(|row| [row.from, row.to]).filter(|&endpoint| endpoint != i64::MIN && endpoint != i64::MAX)
    };
    let (low, high) = (endpoints().min().unwrap_or(1), endpoints().max().unwrap_or(1));
    let (or_less, or_more) = (rows[0].from == i64::MIN, rows.iter().any(|row| row.to == i64::MAX));
    let is_d66_result = |endpoint: i64| (1..=6).contains(&(endpoint / 10)) && (1..=6).contains(&(endpoint % 10));
    let common_sides = COMMON_SIDES.into_iter().find(|&sides| sides >= high).unwrap_or(high);
    match (low, high) {
        (11, 61..) if endpoints().all(is_d66_result) => Ok("1d66".into()),
        (2..=4, _) if !or_less && high % low == 0 && COMMON_SIDES[..6].contains(&(high / low)) => {
            Ok(Dice::new(low as u32, (high / low) as u32)?.to_string())
        }
        (..=0, _) => format_uniform_dice(low, high),
        // In an open-ended table, rows slightly above 100 exist for modifiers.
        (_, 101..=300) if or_less || or_more => format_uniform_dice(1, 100),
        _ if or_more => format_uniform_dice(1, common_sides),
        // Ranges that end just below 100 indicate a d100 table whose last row is missing.
        (_, 90..=99) if rows.iter().any(|row| row.from < row.to) => format_uniform_dice(1, 100),
        _ => format_uniform_dice(1, high),
    }
}

/// Returns a dice expression that is uniform over `low..=high`.
pub fn format_uniform_dice(low: i64, high: i64) -> Result<String, malison::Error> {
    let (dice, offset) = match high - low + 1 {
        sides if sides > MAX_SIDES.into() => Err(error!(
            LimitExceeded,
            "the rows need a d{sides}, and the largest die is a d{limit}",
            sides = sides,
            limit = MAX_SIDES
        ))?,
        // `1d66` means tens and units.
        66 => ("1d6*11+1d11".into(), low - 12),
        sides => (format!("1d{sides}"), low - 1),
    };
    Ok(if offset == 0 { dice } else { format!("{dice}{offset:+}") })
}
