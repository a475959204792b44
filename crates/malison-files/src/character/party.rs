//! Parses a party from a grid with one character per row or per column.

use malison::names::normalize_name;

use super::Character;
use crate::grid::{Grid, GridRow};
use crate::limits::{MAX_CELLS, check_limit};
use crate::text::truncate_text;
use crate::{Diagnostic, Error, Location};

/// Headings of the name column, in priority order.
const NAME_HEADINGS: [&str; 6] = ["character-name", "name", "character", "pc", "names", "characters"];
const GAME_HEADINGS: [&str; 3] = ["game", "system", "ruleset"];
/// Used only to distinguish headings from names, and so to detect a grid's orientation.
const COMMON_HEADINGS: &str = "game player species race ci corruption toughness t willpower will-power wp cool intelligence \
    wounds insanity fortitude discipline chi magic will constitution";

pub fn has_heading(row: &GridRow) -> bool {
    find_name_column(&row.cells).is_some() || row.iter_nonempty_cells().any(is_common_heading)
}

fn is_common_heading(heading: &str) -> bool {
    let heading = normalize_name(heading);
    COMMON_HEADINGS.split(' ').any(|common| common == heading)
}

fn find_name_column(header: &[String]) -> Option<usize> {
    NAME_HEADINGS
        .iter()
        .find_map(|name| header.iter().position(|heading| normalize_name(heading).trim_end_matches(':') == *name))
}

/// Parses the characters of every grid that has a name heading.
pub fn parse_characters(grids: &[Grid]) -> Result<Vec<Character>, Error> {
    let parties: Vec<_> = grids.iter().filter_map(|grid| Some((grid, skip_to_header(&grid.rows)?))).collect();
    // If any grid has score headings, grids with only a name heading are not character lists.
    let has_scores = |rows: &[GridRow]| rows.iter().any(|row| row.iter_nonempty_cells().any(is_common_heading));
    let any_has_scores = parties.iter().any(|(_, rows)| has_scores(rows));
    let (mut characters, mut diagnostics, mut cell_count) = (Vec::new(), Vec::new(), 0);
    for (grid, rows) in parties.into_iter().filter(|(_, rows)| !any_has_scores || has_scores(rows)) {
        let transposed = is_transposed(rows).then(|| transpose_rows(rows, &mut cell_count)).transpose()?;
        for result in parse_rows(transposed.as_deref().unwrap_or(rows)) {
            match result {
                Ok(character) => characters.push(character),
                Err(diagnostic) => {
                    diagnostics.push(Diagnostic { table: grid.name.clone().filter(|_| grids.len() > 1), ..diagnostic })
                }
            }
        }
    }
    Error::ok_if_empty(diagnostics, characters)
}

/// Returns the suffix of `rows` that starts at the header, or at a top row of character names.
fn skip_to_header(rows: &[GridRow]) -> Option<&[GridRow]> {
    let has_name_heading = |row: &GridRow| find_name_column(&row.cells).is_some();
    let multi_cell_index = rows.iter().position(|row| has_name_heading(row) && !row.has_single_cell());
    let has_empty_corner = |pair: &[GridRow]| pair[0].get_cell(0).is_empty() && is_common_heading(pair[1].get_cell(0));
    let Some(header_index) = multi_cell_index.or_else(|| rows.iter().position(has_name_heading)) else {
        return Some(&rows[rows.windows(2).position(has_empty_corner)?..]);
    };
    let column = find_name_column(&rows[header_index].cells)?;
    let headings_above = rows[..header_index]
        .iter()
        .rev()
        .take_while(|row| !row.has_single_cell() && is_common_heading(row.get_cell(column)));
    Some(&rows[header_index - headings_above.count()..])
}

/// Whether the headings are in the first column.
fn is_transposed(rows: &[GridRow]) -> bool {
    let first_column_count =
        rows.iter().filter(|row| row.iter_nonempty_cells().next().is_some_and(is_common_heading)).count();
    first_column_count > rows[0].iter_nonempty_cells().filter(|cell| is_common_heading(cell)).count()
        || find_name_column(&rows[0].cells).is_none()
}

/// Converts each non-empty column to a row, adding the grid's size to `cell_count`.
fn transpose_rows(rows: &[GridRow], cell_count: &mut usize) -> Result<Vec<GridRow>, Error> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    *cell_count = cell_count.saturating_add(width.saturating_mul(rows.len()));
    check_limit(*cell_count, MAX_CELLS, "cells")?;
    let column = |column: usize| GridRow {
        location: Location::Column(column + 1),
        cells: rows.iter().map(|row| row.get_cell(column).into()).collect(),
    };
    Ok((0..width).map(column).filter(|row| row.iter_nonempty_cells().next().is_some()).collect())
}

fn parse_rows(rows: &[GridRow]) -> Vec<Result<Character, Diagnostic>> {
    let header = &rows[0];
    let name_column = find_name_column(&header.cells).unwrap_or(0);
    let game_column = header.cells.iter().position(|heading| GAME_HEADINGS.contains(&normalize_name(heading).as_str()));
    let headings: Vec<String> = header.cells.iter().map(|heading| truncate_text(heading)).collect();
    let parse_character = |row: &GridRow| {
        if row.get_cell(name_column).is_empty() {
            return Err(row.location.to_diagnostic("the character has no name"));
        }
        if row.cells.len() > headings.len() {
            return Err(row
                .location
                .to_diagnostic("there are more cells than headings. Put quotes round a cell that has a comma"));
        }
        let other_cells = headings
            .iter()
            .zip(&row.cells)
            .enumerate()
            .filter(|&(column, _)| column != name_column && Some(column) != game_column);
        let nonempty_cells =
            other_cells.map(|(_, pair)| pair).filter(|(heading, cell)| !heading.is_empty() && !cell.is_empty());
        Ok(Character {
            name: row.get_cell(name_column).into(),
            place: row.location,
            game: game_column.map(|game| row.get_cell(game)).filter(|game| !game.is_empty()).map(Into::into),
            values: nonempty_cells.map(|(heading, cell)| (heading.clone(), cell.clone())).collect(),
            records: Vec::new(),
        })
    };
    let is_total = |row: &GridRow| {
        row.iter_nonempty_cells().next().is_some_and(|cell| matches!(normalize_name(cell).as_str(), "total" | "totals"))
    };
    let is_remark = |row: &GridRow| row.has_single_cell() && row.get_cell(name_column).is_empty();
    rows[1..]
        .iter()
        .filter(|row| row.cells != header.cells && !is_total(row) && !is_remark(row))
        .map(parse_character)
        .collect()
}
