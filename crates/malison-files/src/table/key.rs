//! Key columns: the rolls or weights that select a row.

use itertools::Itertools;
use malison::dice::Range;
use malison::error;

use super::heading::ColumnRole;
use super::row_slice::RowSlice;
use super::{roll, weights};
use crate::text::is_blank;

/// The number of leading columns that are searched for additional key columns.
const MAX_SEARCHED_COLUMNS: usize = 100;

/// A column of rolls or weights, or a pair for the two ends of each range.
#[derive(Clone, Copy)]
pub struct KeyColumn {
    pub column: usize,
    pub end_column: Option<usize>,
    pub role: ColumnRole,
}

impl KeyColumn {
    /// Finds every key column, left to right. There are several if each god or species has its own rolls.
    pub fn find_all(roles: &[ColumnRole], lines: &[RowSlice]) -> Vec<Self> {
        let rows = lines.iter().copied().filter(|line| !line.has_single_cell()).collect_vec();
        let Some(first) = Self::find_by_heading(roles, lines).or_else(|| Self::find_by_content(&rows)) else {
            return Vec::new();
        };
        let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
        let others = (0..width.min(MAX_SEARCHED_COLUMNS))
            .filter(|&column| !first.contains_column(column))
            .map(|column| Self::from_column(column, roles));
        others
            .filter(|other| other.is_alternative_to(first, &rows))
            .chain([first])
            .sorted_by_key(|key| key.column)
            .collect()
    }

    fn from_column(column: usize, roles: &[ColumnRole]) -> Self {
        let role = roles.get(column).copied().filter(|role| role.is_key()).unwrap_or(ColumnRole::Other);
        let is_to = |other: &usize| roles[*other] == ColumnRole::To;
        let end_column =
            if role == ColumnRole::From { (column..roles.len()).chain(0..column).find(is_to) } else { None };
        Self { column, end_column, role }
    }

    fn find_by_heading(roles: &[ColumnRole], lines: &[RowSlice]) -> Option<Self> {
        // Only the first column of each role is tried, so that the cost is independent of the header's width.
        let columns = [ColumnRole::From, ColumnRole::Roll, ColumnRole::Weight, ColumnRole::Percent]
            .map(|role| roles.iter().position(|&candidate| candidate == role));
        let has_rolls = |&column: &usize| lines.iter().any(|line| roll::resembles_roll(line.get(column)));
        Some(Self::from_column(columns.into_iter().flatten().find(has_rolls)?, roles))
    }

    /// Finds the first numeric column, if its values resemble rolls rather than years or characters' scores.
    fn find_by_content(rows: &[RowSlice]) -> Option<Self> {
        let column = rows.iter().find_map(|row| row.cells.iter().position(|cell| roll::resembles_roll(cell)))?;
        let collect_cells =
            |column| rows.iter().map(|row| row.get(column)).filter(|cell| !is_blank(cell)).collect_vec();
        let cells = collect_cells(column);
        let has_ranges = cells.iter().any(|cell| roll::is_multi_value(cell));
        let is_first_column = rows[0].cells.iter().take(column).all(|cell| is_blank(cell));
        let has_lowest_roll = is_first_column
            && cells.iter().any(|cell| roll::parse_single_value(cell).is_some_and(roll::is_plausible_minimum));
        let sums_to_100_percent = weights::sum_to_100_percent(&cells);
        let is_numeric = 2 * cells.iter().filter(|cell| roll::resembles_roll(cell)).count() > cells.len();
        let end_value_count =
            rows.iter().filter(|row| row.cells.len() > 2 && row.get(column + 1).parse::<f64>().is_ok()).count();
        let has_end_column = 2 * end_value_count > rows.len()
            && !has_ranges
            && !(sums_to_100_percent && weights::sum_to_100_percent(&collect_cells(column + 1)));
        let key = Self { column, end_column: has_end_column.then_some(column + 1), role: ColumnRole::Other };
        (is_numeric && (has_ranges || has_lowest_roll || sums_to_100_percent)).then_some(key)
    }

    /// Whether this is an independent key like `first`, rather than pages, damage, or the probability of `first`'s ranges.
    fn is_alternative_to(self, first: Self, rows: &[RowSlice]) -> bool {
        let collect_cells =
            |key: Self| rows.iter().filter(|&&row| !key.excludes_row(row)).map(|row| row.get(key.column)).collect_vec();
        let cells = collect_cells(self);
        if !cells.iter().any(|cell| roll::resembles_roll(cell)) || ![first.role, ColumnRole::Other].contains(&self.role)
        {
            return false;
        }
        if self.is_weight() {
            return !weights::is_running_total(&cells, &collect_cells(first));
        }
        if weights::sum_to_100_percent(&cells) && weights::sum_to_100_percent(&collect_cells(first)) {
            return true;
        }
        let ranges = rows.iter().filter_map(|&row| self.parse_range(row).ok()).collect_vec();
        // A column of row numbers is also contiguous, so it is excluded.
        let is_row_counter = cells.len() == rows.len() && ranges.iter().all(|range| range.from == range.to);
        roll::are_mostly_contiguous(ranges) && (self.role.is_key() || !is_row_counter)
    }

    pub fn contains_column(self, column: usize) -> bool {
        column == self.column || Some(column) == self.end_column
    }

    pub fn is_weight(self) -> bool {
        matches!(self.role, ColumnRole::Weight | ColumnRole::Percent)
    }

    /// Whether no roll selects `row` under this key.
    pub fn excludes_row(self, row: RowSlice) -> bool {
        let cell = row.get(self.column);
        is_blank(cell) && self.end_column.is_none_or(|end_column| is_blank(row.get(end_column)))
            || self.is_weight() && roll::parse_single_value(cell) == Some(0)
    }

    pub fn parse_range(self, row: RowSlice) -> Result<Range, malison::Error> {
        match (row.get(self.column), self.end_column.map_or("", |to| row.get(to))) {
            ("", "") => Err(error!(InvalidFile, "the row has no roll")),
            (only, "") => roll::parse_roll(only),
            ("", to) => roll::parse_roll(to).map(|to| Range { to: to.to, ..Range::ALL }),
            (from, "+") => roll::parse_roll(from).map(|from| Range { from: from.from, ..Range::ALL }),
            (from, to) => match (roll::parse_roll(from)?, roll::parse_roll(to)?) {
                (from, to) if from.from <= to.to => Ok(Range { from: from.from, to: to.to }),
                _ => format!("{from}-{to}").parse(),
            },
        }
    }
}
