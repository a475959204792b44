//! Rows of a table that neither its dice nor any modifier can reach.

use std::collections::HashMap;

use itertools::Itertools;

use crate::dice::Range;
use crate::error;
use crate::pack::compile::parse::{ParsedPack, TableRow};
use crate::pack::layers::LayerStack;
use crate::pack::location::LocatedError;
use crate::pack::location::build_path;

/// A later pack's smaller dice may deliberately exclude earlier rows, so rows from layers below the dice are skipped.
pub fn find_unreachable_rows(
    stack: &LayerStack,
    parsed: &ParsedPack,
    modifiers: &HashMap<String, Range>,
) -> Vec<LocatedError> {
    let mut errors = Vec::new();
    for (key, spec) in parsed.pack.tables.iter().filter(|(_, spec)| !spec.spare_rows) {
        let (Some(&modifier_range), Some(results)) = (modifiers.get(key), parsed.results.get(key)) else { continue };
        let rows = &parsed.tables[key];
        let is_reached = |index: usize| {
            let Range { from, to } = get_covered_totals(rows, index);
            let required_rolls =
                Range { from: from.saturating_sub(modifier_range.to), to: to.saturating_sub(modifier_range.from) };
            modifier_range == Range::ALL || !required_rolls.filter_sorted(results).is_empty()
        };
        // A later pack's rows may have split a row into fragments.
        let fragments = (0..rows.len()).into_group_map_by(|&index| &rows[index].path[3]);
        let dice_layer = stack.find_source_layer(&build_path(["tables", key, "dice"]));
        let unreached = fragments.into_iter().filter(|(_, fragments)| !fragments.iter().copied().any(is_reached));
        let mut unreached = unreached
            .sorted_by_key(|(_, fragments)| fragments[0])
            .map(|(row, _)| build_path(["tables", key, "rows", row]));
        if let Some(row) =
            unreached.find(|row| stack.is_set_by_house_rule(row) && stack.find_source_layer(row) >= dice_layer)
        {
            let (row_key, dice) = (&row[3], spec.dice.text());
            let error = error!(
                InvalidFile,
                "no roll of {dice} on `{table}` reaches the row `{row}`",
                dice = dice,
                table = key,
                row = row_key
            )
            .with_hint("Change the `dice`, or say `spare_rows = true`");
            errors.push((row, error));
        }
    }
    errors
}

/// Returns the totals that select `rows[index]`, including those in the gap above it or beyond the table's ends.
fn get_covered_totals(rows: &[TableRow], index: usize) -> Range {
    let from = if index == 0 { i64::MIN } else { rows[index].row.range.from };
    Range { from, to: rows.get(index + 1).map_or(i64::MAX, |next| next.row.range.from.saturating_sub(1)) }
}
