//! Builds table drafts from the columns of one table.

use std::collections::BTreeMap;

use super::row_slice::RowSlice;
use itertools::Itertools;
use malison::names::normalize_name;

use super::draft::{DraftRow, TableDraft};
use super::heading::ColumnRole;
use super::key::KeyColumn;
use super::{dice, roll, weights};
use crate::text::truncate_text;

/// The columns that hold a row's text.
struct TextColumns {
    name_column: usize,
    /// The symptom and note columns, each with the prefix to insert before its cell.
    other_columns: BTreeMap<usize, (ColumnRole, String)>,
    /// Cells at or beyond this index result from an unquoted comma.
    width: usize,
    secret_columns: Vec<usize>,
    header_width: usize,
}

impl TextColumns {
    fn detect_columns(header: &[String], roles: &[ColumnRole], keys: &[KeyColumn], rows: &[RowSlice]) -> Self {
        let key = keys[0];
        let min_row_width =
            rows.iter().filter(|row| !row.has_single_cell()).map(|row| row.cells.len()).min().unwrap_or(0);
        let width = header.len().max(min_row_width);
        let get_role = |column: usize| roles.get(column).copied().unwrap_or(ColumnRole::Other);
        let get_heading = |column: usize| header.get(column).map_or("", String::as_str);
        let has_text = |column| rows.iter().take(20).any(|row| row.get(column).contains(char::is_alphabetic));
        let columns: Vec<usize> = (0..width)
            .filter(|&column| {
                !keys.iter().any(|key| key.contains_column(column)) && get_role(column) != ColumnRole::Secret
            })
            .filter(|&column| {
                matches!(get_role(column), ColumnRole::Name | ColumnRole::Symptom | ColumnRole::Note)
                    || has_text(column)
            })
            .collect();
        let get_priority = |&column: &usize| match get_role(column) {
            ColumnRole::Name => u8::from(normalize_name(get_heading(column)) != "name"),
            ColumnRole::Other => 2 + u8::from(column < key.column),
            _ => 4,
        };
        let after_keys = keys.iter().map(|key| key.end_column.unwrap_or(key.column) + 1).max().unwrap_or(0);
        let name_column = columns.iter().copied().min_by_key(get_priority).unwrap_or(after_keys);
        let classify_column = |column| match (get_role(column), get_heading(column)) {
            (role @ ColumnRole::Symptom, _) => Some((column, (role, " ".into()))),
            (ColumnRole::Name | ColumnRole::Note, _) | (_, "") => Some((column, (ColumnRole::Note, " ".into()))),
            // If the name heading is recognized, other columns are metadata such as `Page`. Otherwise they are kept.
            _ if get_role(name_column) == ColumnRole::Name => None,
            (_, heading) => Some((column, (ColumnRole::Note, format!(" {}: ", truncate_text(heading))))),
        };
        let other_columns =
            columns.into_iter().filter(|&column| column != name_column).filter_map(classify_column).collect();
        let secret_columns = roles.iter().positions(|&role| role == ColumnRole::Secret).collect();
        Self { name_column, other_columns, width, secret_columns, header_width: header.len() }
    }

    fn build_draft_row(&self, row: RowSlice, key: KeyColumn) -> DraftRow {
        // In a row wider than the header, an unquoted comma may have moved secret text into any later column.
        let has_overflow = row.cells.len() > self.header_width;
        let is_secret = |column: usize| match has_overflow {
            true => self.secret_columns.first().is_some_and(|&first| column >= first),
            false => self.secret_columns.binary_search(&column).is_ok(),
        };
        let name = if is_secret(self.name_column) { "" } else { row.get(self.name_column) };
        let mut entry = DraftRow::new(row.location, key.parse_range(row), name);
        for (column, cell) in row.cells.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let (field, prefix) = match self.other_columns.get(&column) {
                _ if is_secret(column) && entry.secret.is_empty() => (&mut entry.secret, ""),
                _ if is_secret(column) => (&mut entry.secret, if has_overflow { ", " } else { " " }),
                Some((ColumnRole::Symptom, prefix)) => (&mut entry.symptom, prefix.as_str()),
                Some((_, prefix)) => (&mut entry.note, prefix.as_str()),
                None if column < self.width || column <= self.name_column => continue,
                None if entry.note.is_empty() => (&mut entry.name, ", "),
                None => (&mut entry.note, ", "),
            };
            field.extend([if field.is_empty() { prefix.trim_start() } else { prefix }, cell]);
        }
        entry
    }
}

/// Builds one draft per key column from `lines`. `header` may be empty.
pub fn parse_drafts(header: &[String], lines: &[RowSlice]) -> impl Iterator<Item = TableDraft> {
    let roles: Vec<ColumnRole> = header.iter().map(|heading| ColumnRole::from_heading(heading)).collect();
    let keys = KeyColumn::find_all(&roles, lines);
    (0..keys.len()).map(move |index| build_draft(header, &roles, lines, &keys, keys[index]))
}

fn build_draft(
    header: &[String],
    roles: &[ColumnRole],
    lines: &[RowSlice],
    keys: &[KeyColumn],
    key: KeyColumn,
) -> TableDraft {
    let belongs_to_other_key =
        |line: RowSlice| key.excludes_row(line) && keys.iter().any(|other| !other.excludes_row(line));
    let body = lines.iter().copied().skip_while(|&line| header.is_empty() && !is_row(line, key));
    let text_columns =
        TextColumns::detect_columns(header, roles, keys, &body.clone().filter(|&line| is_row(line, key)).collect_vec());
    // A name with no roll is an invalid row, unless it is in a footnote's position.
    let is_missing_roll = |line: RowSlice| {
        line.has_single_cell()
            && !line.get(text_columns.name_column).is_empty()
            && (text_columns.name_column > key.column || key.role == ColumnRole::Weight)
    };
    let rows =
        body.filter(|&line| (is_row(line, key) || is_missing_roll(line)) && !belongs_to_other_key(line)).collect_vec();
    let heading = header.get(key.column).filter(|heading| !heading.is_empty());
    let mut draft = TableDraft {
        name: (keys.len() > 1).then(|| heading.cloned().unwrap_or_else(|| format!("Column {}", key.column + 1))),
        subject: header.get(text_columns.name_column).cloned(),
        dice: heading.and_then(|heading| dice::find_in_heading(heading)),
        entries: rows.iter().map(|&row| text_columns.build_draft_row(row, key)).collect(),
        ..TableDraft::default()
    };
    apply_weights(&mut draft, key, &rows.iter().map(|row| row.get(key.column)).collect_vec());
    draft
}

/// Subheadings, footnotes and totals are not rows. A single cell that starts like a roll is an invalid row.
fn is_row(line: RowSlice, key: KeyColumn) -> bool {
    let roll = line.get(key.column);
    let is_total =
        || line.cells.iter().any(|cell| matches!(normalize_name(cell).trim_end_matches(':'), "total" | "sum"));
    match line.has_single_cell() {
        true => roll.starts_with(|c: char| c.is_ascii_digit()) || roll::resembles_roll(roll),
        false if key.is_weight() => !is_total(),
        false => roll::resembles_roll(roll) || !is_total(),
    }
}

/// Interprets `cells` as weights if the heading declares them, or if the numbers cannot be rolls.
fn apply_weights(draft: &mut TableDraft, key: KeyColumn, cells: &[&str]) {
    let is_consecutive = || {
        let numbers = cells.iter().map(|cell| roll::parse_single_value(cell)).sorted();
        numbers.tuple_windows().all(|(a, b)| a.is_some_and(|a| b == Some(a + 1)))
    };
    let has_only_numbers =
        key.end_column.is_none() && !cells.iter().any(|cell| roll::is_multi_value(cell) || roll::is_date(cell));
    match key.role {
        ColumnRole::Weight if !cells.iter().any(|cell| roll::is_multi_value(cell)) => {
            weights::assign_ranges(draft, cells, false)
        }
        ColumnRole::Percent if has_only_numbers && (weights::sum_to_100_percent(cells) || !is_consecutive()) => {
            weights::assign_ranges(draft, cells, true)
        }
        ColumnRole::Other if has_only_numbers && weights::sum_to_100_percent(cells) && !is_consecutive() => {
            weights::assign_ranges(draft, cells, true)
        }
        ColumnRole::Other if has_only_numbers => {
            draft.overlap_hint = ". If the numbers are weights, head their column `Weight`"
        }
        _ => {}
    }
}
