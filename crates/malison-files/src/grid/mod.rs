//! A format-independent grid of text cells.

pub mod delimited;
mod hidden_columns;
pub mod markdown;
pub mod workbook;

use crate::limits::{MAX_CELL_LENGTH, MAX_CELLS, MAX_ROWS, MAX_UNPACKED_BYTES, check_limit};
use crate::text::normalize_text;
use crate::{Error, Location};

/// A CSV file, a sheet or a Markdown table, without its blank rows.
#[derive(Default)]
pub struct Grid {
    pub name: Option<String>,
    pub rows: Vec<GridRow>,
}

pub struct GridRow {
    pub location: Location,
    /// Normalized, with trailing empty cells removed.
    pub cells: Vec<String>,
}

impl GridRow {
    pub fn get_cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn iter_nonempty_cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    /// Whether the row has only one non-empty cell, as a title or a footnote does.
    pub fn has_single_cell(&self) -> bool {
        self.iter_nonempty_cells().nth(1).is_none()
    }
}

/// Builds the grids of one file, and enforces the size limits on their totals.
#[derive(Default)]
struct GridBuilder {
    row_count: usize,
    cell_count: usize,
    byte_count: usize,
}

impl GridBuilder {
    fn set_cell(&mut self, grid: &mut Grid, location: Location, column: usize, text: &str) -> Result<(), Error> {
        if text.chars().nth(MAX_CELL_LENGTH).is_some() {
            return Err(location.to_diagnostic(format!("a cell may have {MAX_CELL_LENGTH} characters at most")).into());
        }
        self.byte_count += text.len();
        check_limit(self.byte_count, MAX_UNPACKED_BYTES, "bytes of text")?;
        let text = normalize_text(text);
        if text.is_empty() {
            return Ok(());
        }
        let mut row =
            grid.rows.pop_if(|row| row.location == location).unwrap_or(GridRow { location, cells: Vec::new() });
        let width = row.cells.len().max(column + 1);
        self.row_count += usize::from(row.cells.is_empty());
        self.cell_count += width - row.cells.len();
        check_limit(self.row_count, MAX_ROWS, "rows")?;
        check_limit(self.cell_count, MAX_CELLS, "cells")?;
        row.cells.resize(width, String::new());
        row.cells[column] = text;
        grid.rows.push(row);
        Ok(())
    }
}
