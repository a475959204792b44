//! A roll on a table.

use std::sync::Arc;

use super::{Description, Expr, RecordKindId, Sheet, Slot, Sum};
use crate::dice::Range;
use crate::names;

/// A roll on a table. Its effect has an arm for each row.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    /// What the table is called.
    pub name: String,
    /// What is rolled.
    pub dice: Expr,
    /// What is added to the roll.
    pub modifier: Sum,
    /// The rows, lowest first. A total beyond either end takes the row at that end.
    pub rows: Vec<Row>,
    /// Whether a total in a gap between rows selects the row below it, rather than no row.
    pub gaps_use_lower_row: bool,
    /// The slot that receives the total, for the rows to read.
    pub total_slot: Slot,
    /// The record that receives the row's description.
    pub target_record: Option<(RecordKindId, Slot)>,
    /// Whether a row is rolled again if a record of that kind has its name already.
    pub rerolls_duplicates: bool,
    /// Whether the player sees it.
    pub known: bool,
}

/// One row of a table.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// The totals that it covers.
    pub range: Range,
    /// Its name and text.
    pub description: Arc<Description>,
    /// Whether an unmodified roll can select it.
    pub rollable: bool,
}

impl Table {
    /// The index of the row that `total` selects.
    pub fn find_row_index(&self, total: i64) -> Option<usize> {
        let index = self.rows.partition_point(|row| row.range.from <= total).saturating_sub(1);
        let is_gap = total > self.rows[index].range.to && index + 1 < self.rows.len();
        (!is_gap || self.gaps_use_lower_row).then_some(index)
    }

    fn compute_total(&self, sheet: &Sheet, rolled: i64) -> i64 {
        rolled.saturating_add(self.modifier.total.evaluate(sheet))
    }

    fn is_duplicate(&self, sheet: &Sheet, row: &Row) -> bool {
        let records = self
            .target_record
            .filter(|_| self.rerolls_duplicates)
            .map_or(&[][..], |(kind, _)| &sheet.state.records[kind]);
        records.iter().any(|record| names::names_match(&record.description.name, &row.description.name))
    }

    /// Whether duplicates are rerolled and every rollable row is a duplicate.
    pub fn is_exhausted(&self, sheet: &Sheet) -> bool {
        self.rerolls_duplicates && self.rows.iter().all(|row| !row.rollable || self.is_duplicate(sheet, row))
    }

    pub(super) fn accepts_roll(&self, sheet: &Sheet, rolled: i64) -> bool {
        let row_index = self.find_row_index(self.compute_total(sheet, rolled));
        !row_index.is_some_and(|row_index| self.is_duplicate(sheet, &self.rows[row_index])) || self.is_exhausted(sheet)
    }

    pub(super) fn apply(&self, sheet: &mut Sheet, rolled: i64) -> Option<usize> {
        let total = self.compute_total(sheet, rolled);
        sheet.slots[self.total_slot] = total;
        let row_index = self.find_row_index(total).filter(|_| !self.is_exhausted(sheet))?;
        if let Some(record) =
            self.target_record.and_then(|(kind, cursor)| sheet.state.get_record_mut(kind, sheet.slots[cursor]))
        {
            record.description = self.rows[row_index].description.clone();
        }
        Some(row_index)
    }
}
