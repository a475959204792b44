//! Converts row weights to ranges of results.

use malison::dice::{MAX_SIDES, Range};
use malison::error;

use super::dice;
use super::draft::TableDraft;
use crate::text::truncate_text;

/// Weights are fixed-point millionths, so that fractions sum exactly.
const WEIGHT_SCALE: i64 = 1_000_000;

/// Parses `5`, `5%`, `2.5` or `2,5`.
fn parse_weight(cell: &str) -> Result<i64, malison::Error> {
    if cell.is_empty() {
        return Err(error!(InvalidFile, "the row has no weight"));
    }
    let number = cell.trim_end_matches(['%', ' ']).replace(',', ".").parse::<f64>().ok();
    let weight = number
        .filter(|number| (1e-6..=1e6).contains(number))
        .map(|number| (number * WEIGHT_SCALE as f64).round() as i64);
    weight.ok_or_else(|| {
        error!(InvalidFile, "`{cell}` is not a weight", cell = truncate_text(cell))
            .with_hint("Give a number above 0, or take the row out")
    })
}

/// Whether `cells` sum to 100, or to 1, since spreadsheets store percentages as fractions.
pub fn sum_to_100_percent(cells: &[&str]) -> bool {
    cells
        .iter()
        .map(|cell| parse_weight(cell))
        .sum::<Result<i64, _>>()
        .is_ok_and(|sum| sum == 100 * WEIGHT_SCALE || sum == WEIGHT_SCALE)
}

/// Whether the last of `cells` equals the sum of `source_cells`.
pub fn is_running_total(cells: &[&str], source_cells: &[&str]) -> bool {
    let sum = source_cells.iter().flat_map(|cell| parse_weight(cell)).sum();
    cells.last().is_some_and(|last| parse_weight(last) == Ok(sum))
}

/// Gives each row of `draft` a range proportional to its weight in `cells`, and sets a die that covers all the ranges.
pub fn assign_ranges(draft: &mut TableDraft, cells: &[&str], are_percentages: bool) {
    let weights: Vec<_> = cells.iter().map(|cell| parse_weight(cell)).collect();
    let valid_weights = || weights.iter().flatten();
    let sum: i64 = valid_weights().sum();
    let mut unit = valid_weights().fold(WEIGHT_SCALE, |unit, &weight| gcd(unit, weight));
    if sum == WEIGHT_SCALE && weights.len() > 1 {
        unit = gcd(unit, WEIGHT_SCALE / 100);
    } else if sum / unit > MAX_SIDES.into() {
        unit = valid_weights().fold(0, |unit, &weight| gcd(unit, weight));
    }
    if let Some(last) = draft
        .entries
        .last()
        .filter(|_| are_percentages && valid_weights().count() == cells.len() && !sum_to_100_percent(cells))
    {
        let message = format!(
            "the percentages add up to {}, not 100. If that is meant, head the column `Weight`",
            sum as f64 / WEIGHT_SCALE as f64
        );
        draft.diagnostics.push(last.location.to_diagnostic(message));
    }
    let mut max_result = 0;
    for (entry, weight) in draft.entries.iter_mut().zip(weights) {
        entry.range = weight.map(|weight| {
            let from = max_result + 1;
            max_result += weight / unit;
            Range { from, to: max_result }
        });
    }
    draft.dice = dice::format_uniform_dice(1, max_result).ok();
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
