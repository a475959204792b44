//! Parses the cell that holds a row's range of results.

use std::sync::LazyLock;

use malison::dice::{DASHES, MAX_SIDES, Range};
use malison::error;
use regex_lite::Regex;

use crate::text::truncate_text;

/// The maximum length in bytes of a roll, weight or date.
const MAX_ROLL_LENGTH: usize = 32;

static DATE_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let month =
        "(jan|f[eé][bv]|m[aä]r|mrz|a[pvb]r|ma[yi]|ju[nli]|a[ugo]|sep|o[ck]t|nov|d[eéi][cz]|ene)[a-zûä]{0,6}\\.?";
    let named_month = format!(r"\d\d?\.?[-/ ]?{month}([-/ ]\d+)?|{month}[-/ ]\d+(, \d+)?");
    let numeric_date = r"\d+[-/.]\d\d?[-/.]\d+([ t][\d:]+( [ap]m)?)?|\d\d?/\d+|\d\d?\.\d\d?\.";
    Regex::new(&format!("^({named_month}|{numeric_date})$")).expect("the regex is valid")
});

pub fn parse_roll(cell: &str) -> Result<Range, malison::Error> {
    match parse_range(cell) {
        Ok(range) if !is_date_serial(range) => Ok(range),
        Err(error) if !is_date(cell) => Err(error),
        _ => Err(error!(InvalidFile, "`{cell}` is a date: a spreadsheet has turned the range into one", cell = cell)
            .with_hint("Format the column as text and type the range again, or write it as `1 to 5`")),
    }
}

fn parse_range(cell: &str) -> Result<Range, malison::Error> {
    // Users write `'1-5` or `="1-5"` to prevent a spreadsheet from converting the range to a date.
    let unquoted = cell.trim_matches(['\'', '=', '"', '%']);
    match unquoted.parse::<f64>() {
        // `5.0` or `5E+00`, as a spreadsheet may show a whole number.
        Ok(number) if unquoted.contains(['.', 'e', 'E']) && number.fract() == 0.0 => {
            truncate_text(&number.to_string()).parse()
        }
        _ => truncate_text(unquoted.trim_end_matches('.')).parse(),
    }
}

/// Whether `range` is a spreadsheet date serial: a count of days since 1900.
fn is_date_serial(range: Range) -> bool {
    range.from == range.to && (i64::from(MAX_SIDES) + 1..80_000).contains(&range.from)
}

pub fn is_date(cell: &str) -> bool {
    cell.len() <= MAX_ROLL_LENGTH
        && cell.contains(|c: char| c.is_ascii_digit())
        && DATE_PATTERN.is_match(&cell.to_lowercase())
}

/// Whether `cell` appears to be a roll or a weight, valid or not.
pub fn resembles_roll(cell: &str) -> bool {
    let is_numeric = |c: char| c.is_ascii_digit() || DASHES.contains(&c) || ".,% ".contains(c);
    cell.len() <= MAX_ROLL_LENGTH
        && cell.contains(|c: char| c.is_ascii_digit())
        && (cell.chars().all(is_numeric) || parse_range(cell).is_ok() || is_date(cell))
}

/// Parses `cell` as a range of exactly one value, and returns that value.
pub fn parse_single_value(cell: &str) -> Option<i64> {
    parse_range(cell).ok().filter(|range| range.from == range.to).map(|range| range.from)
}

/// Whether `cell` is a valid range of more than one result.
pub fn is_multi_value(cell: &str) -> bool {
    parse_range(cell).is_ok_and(|range| range.from < range.to)
}

/// Whether `result` can be the lowest result of common dice.
pub fn is_plausible_minimum(result: i64) -> bool {
    result <= 3 || result == 11
}

/// Whether `range` starts directly after `previous` ends, on ordinary dice or on a d66.
pub fn is_successor(range: Range, previous: Range) -> bool {
    match range.from.saturating_sub(previous.to) {
        1 => true,
        5 => previous.to % 10 == 6 && (16..=56).contains(&previous.to),
        _ => false,
    }
}

/// Whether `ranges` start at a plausible minimum and are contiguous enough to be a table, allowing for some errors.
pub fn are_mostly_contiguous(mut ranges: Vec<Range>) -> bool {
    ranges.sort();
    let adjacent_count = ranges.array_windows().filter(|[previous, range]| is_successor(*range, *previous)).count();
    ranges.first().is_some_and(|first| is_plausible_minimum(first.from)) && 3 * adjacent_count >= ranges.len()
}
