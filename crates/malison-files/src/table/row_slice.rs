//! One row of a table in a grid.

use crate::Location;

/// The columns of a grid row that belong to one table.
#[derive(Clone, Copy)]
pub struct RowSlice<'a> {
    pub location: Location,
    pub cells: &'a [String],
}

impl<'a> RowSlice<'a> {
    pub fn get(self, column: usize) -> &'a str {
        self.cells.get(column).map_or("", String::as_str)
    }

    pub fn has_single_cell(self) -> bool {
        self.cells.iter().filter(|cell| !cell.is_empty()).count() < 2
    }
}
