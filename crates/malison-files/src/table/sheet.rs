//! Locates the tables in a grid: under titles, stacked vertically, or side by side.

use itertools::Itertools;

use super::columns;
use super::draft::{DraftRow, TableDraft};
use super::heading::ColumnRole;
use super::row_slice::RowSlice;
use super::{dice, roll};
use crate::Error;
use crate::grid::{Grid, GridRow};
use crate::limits::{MAX_ROWS, MAX_UNPACKED_BYTES, check_limit};

/// The maximum number of side-by-side tables in one sheet.
const MAX_SIDE_BY_SIDE_TABLES: usize = 50;

#[derive(Default)]
struct Block<'a> {
    title: Option<&'a str>,
    header: &'a [String],
    lines: Vec<&'a GridRow>,
}

pub fn parse_drafts(grids: &[Grid]) -> Result<Vec<TableDraft>, Error> {
    let (mut drafts, mut row_count, mut byte_count) = (Vec::new(), 0, 0);
    for grid in grids {
        // A default name such as `Sheet1` is less informative than the file name.
        let name = grid.name.as_deref().filter(|name| name.trim_end_matches(char::is_numeric).trim_end() != "Sheet");
        for block in split_blocks(&grid.rows) {
            let first_index = drafts.len();
            for draft in
                split_side_by_side(&block).iter().flat_map(|(header, lines)| columns::parse_drafts(header, lines))
            {
                // Each key column gets its own copy of the text, so the limits are checked incrementally.
                row_count += draft.entries.len();
                byte_count += draft.entries.iter().flat_map(DraftRow::text_fields).map(str::len).sum::<usize>();
                check_limit(row_count, MAX_ROWS, "rows")?;
                check_limit(byte_count, MAX_UNPACKED_BYTES, "bytes of text")?;
                drafts.push(draft);
            }
            if let [only] = &mut drafts[first_index..] {
                only.name = block.title.or(name).map(Into::into);
            }
        }
    }
    Ok(drafts)
}

fn split_blocks(lines: &[GridRow]) -> Vec<Block<'_>> {
    let first_row_index =
        lines.iter().position(|line| !line.has_single_cell() && line.iter_nonempty_cells().any(roll::resembles_roll));
    let mut blocks = vec![Block::default()];
    for (index, line) in lines.iter().enumerate() {
        let block = blocks.last_mut().expect("`blocks` is never empty");
        if !is_header(line, Some(index + 1) == first_row_index && block.header.is_empty()) {
            block.lines.push(line);
            continue;
        }
        let is_first = block.header.is_empty();
        let is_title = |line: &&&GridRow| {
            line.has_single_cell() && (is_first || !line.iter_nonempty_cells().any(roll::resembles_roll))
        };
        let row_count = block.lines.len() - block.lines.iter().rev().take_while(is_title).count();
        let mut titles = block.lines.split_off(row_count).into_iter().flat_map(GridRow::iter_nonempty_cells);
        let title = if is_first { titles.next() } else { titles.last() };
        // The same header again, with no title, is a page break.
        if title.is_some() || block.header != line.cells {
            blocks.push(Block { title, header: &line.cells, lines: Vec::new() });
        }
    }
    if let [block] = &mut blocks[..] {
        let first = block.lines.first().filter(|line| line.has_single_cell());
        block.title = first
            .and_then(|line| line.iter_nonempty_cells().next())
            .filter(|title| !title.starts_with(char::is_numeric));
    } else if blocks[0].lines.iter().filter(|line| !line.has_single_cell()).count() < 2 {
        // One line above the first header is a caption, such as `Edition, 2`.
        blocks.remove(0);
    }
    blocks
}

fn is_header(line: &GridRow, above_first_row: bool) -> bool {
    let starts_with_number =
        |cell: &str| cell.starts_with(|c: char| c.is_ascii_digit()) && dice::find_in_heading(cell).is_none();
    !line.has_single_cell()
        && !line.iter_nonempty_cells().any(roll::resembles_roll)
        && !line.iter_nonempty_cells().next().is_some_and(starts_with_number)
        && (above_first_row || line.iter_nonempty_cells().any(|heading| ColumnRole::from_heading(heading).is_key()))
}

/// Splits `block` at each roll heading that follows a text column. Parts with equal headings are merged.
fn split_side_by_side<'a>(block: &Block<'a>) -> Vec<(&'a [String], Vec<RowSlice<'a>>)> {
    let roles: Vec<ColumnRole> = block.header.iter().map(|heading| ColumnRole::from_heading(heading)).collect();
    let first_key_column = roles.iter().position(|role| role.is_key()).unwrap_or(0);
    let is_start = |&column: &usize| {
        let cell = block.lines.first().map_or("", |line| line.get_cell(column));
        // A spell's `Range` column does not start a new table.
        let is_unrelated = roles[column] == ColumnRole::Roll
            && block.header[column] != block.header[first_key_column]
            && roll::parse_single_value(cell).is_some_and(|number| !roll::is_plausible_minimum(number));
        let follows_text =
            !roles[column - 1].is_key() && (roles[column - 1], roles[column]) != (ColumnRole::To, ColumnRole::From);
        let is_key = roles[column].is_key() && roles[column] == roles[first_key_column];
        is_key && follows_text && column + 1 < roles.len() && roll::resembles_roll(cell) && !is_unrelated
    };
    let starts =
        [0].into_iter().chain((first_key_column + 2..roles.len()).filter(is_start).take(MAX_SIDE_BY_SIDE_TABLES));
    let mut parts: Vec<(&[String], Vec<RowSlice>)> = Vec::new();
    for (start, end) in starts.chain([usize::MAX]).tuple_windows() {
        let header = slice_columns(block.header, start, end);
        let lines = block
            .lines
            .iter()
            .map(|line| RowSlice { location: line.location, cells: slice_columns(&line.cells, start, end) });
        let lines = lines.filter(|line| !line.cells.is_empty());
        match parts.last_mut() {
            Some((last, earlier)) if *last == header => earlier.extend(lines),
            _ => parts.push((header, lines.collect())),
        }
    }
    parts
}

/// Returns the cells in columns `start..end`, without trailing empty cells.
fn slice_columns(cells: &[String], start: usize, end: usize) -> &[String] {
    let cells = cells.get(start..end.min(cells.len())).unwrap_or_default();
    &cells[..cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)]
}
