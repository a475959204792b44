//! Roll table import: detects a file's format and dispatches to its parser.

mod columns;
mod comments;
mod dice;
mod draft;
mod export;
mod foundry;
mod heading;
mod key;
mod model;
mod pasted;
mod roll;
mod roll20;
mod row_slice;
mod sheet;
mod weights;

use std::path::Path;

use itertools::Itertools;
use malison::names;

use crate::grid::{delimited, markdown};
use crate::limits::{MAX_ROWS, MAX_TABLES, check_limit};
use crate::source::Source;
use crate::text::truncate_text;
use crate::{Diagnostic, Error};
use draft::{DraftRow, TableDraft};
pub use model::{Row, Table};

/// Reads every roll table in a file, or reports all their errors. Tables of other kinds are skipped.
///
/// The format is detected from `bytes`. `file_name` is used only to name a table that has no title.
pub fn read_tables(bytes: &[u8], file_name: Option<&str>) -> Result<Vec<Table>, Error> {
    let drafts = parse_drafts(bytes, file_name)?;
    let has_several = drafts.len() > 1;
    let (mut tables, mut diagnostics) = (Vec::new(), Vec::new());
    for draft in drafts {
        let name = draft.name.clone().filter(|_| has_several);
        match draft.validate() {
            Ok(table) => tables.push(table),
            Err(error) => diagnostics
                .extend(error.faults.into_iter().map(|diagnostic| Diagnostic { table: name.clone(), ..diagnostic })),
        }
    }
    Error::ok_if_empty(diagnostics, tables)
}

/// Reads one table of a file, ignoring validation errors in the others.
///
/// `selector` is the table's name or 1-based index. It may be `None` if the file has only one table.
pub fn read_table(bytes: &[u8], file_name: Option<&str>, selector: Option<&str>) -> Result<Table, Error> {
    let mut drafts = parse_drafts(bytes, file_name)?;
    let names: Vec<&str> = drafts.iter().flat_map(|draft| draft.name.as_deref()).collect();
    let mut matching_indices: Vec<usize> =
        names.iter().positions(|name| selector.is_none_or(|selector| names::names_match(selector, name))).collect();
    if let (Some(selector), []) = (selector, &matching_indices[..]) {
        let number = selector.trim().parse().ok().filter(|number| (1..=names.len()).contains(number));
        matching_indices
            .push(number.ok_or_else(|| Error::new(malison::Error::unknown_name("table", selector, &names)))? - 1);
    }
    if let [index] = matching_indices[..] {
        return drafts.swap_remove(index).validate();
    }
    let candidates = matching_indices.iter().map(|&index| format!("{} `{}`", index + 1, names[index])).join(", ");
    Err(Error::new(format!("the file has several tables. Choose one by its name or number: {candidates}")))
}

/// Returns at least one draft, each with a name.
fn parse_drafts(bytes: &[u8], file_name: Option<&str>) -> Result<Vec<TableDraft>, Error> {
    let mut drafts = match Source::detect(bytes)? {
        Source::Workbook(sheets) => {
            let mut drafts = sheet::parse_drafts(&sheets)?;
            drafts.iter_mut().flat_map(|draft| &mut draft.entries).for_each(DraftRow::extract_secrets);
            drafts
        }
        Source::Json(json) => foundry::parse_drafts(&json)?,
        Source::Text(text) if roll20::matches_format(&text) => roll20::parse_drafts(&text)?,
        Source::Text(text) => comments::parse_with_comments(&text, parse_text)?,
    };
    check_limit(drafts.len(), MAX_TABLES, "tables")?;
    check_limit(drafts.iter().map(|draft| draft.entries.len()).sum(), MAX_ROWS, "rows")?;
    if drafts.is_empty() {
        return Err(Error::new("found no roll table. Each row needs a roll and some text, as in `1-5 Amber eyes`"));
    }
    let stem = file_name.and_then(|name| Path::new(name).file_stem()?.to_str()).filter(|&stem| stem != "-");
    let stem = stem.filter(|_| drafts.len() == 1);
    for draft in &mut drafts {
        let title = draft.name.take();
        let names = [title.as_deref(), stem, draft.subject.as_deref(), Some("Table")];
        draft.name = names.into_iter().flatten().map(truncate_text).find(|name| !name.is_empty());
    }
    Ok(drafts)
}

fn parse_text(text: &str) -> Result<Vec<TableDraft>, Error> {
    let grids = markdown::parse_grids(text)?;
    if !grids.is_empty() {
        return sheet::parse_drafts(&grids);
    }
    let Some(separator) =
        delimited::detect_separator(text, |line| line.iter_nonempty_cells().any(roll::resembles_roll))
    else {
        return pasted::parse_drafts(text);
    };
    // Commas also occur in pasted sentences, and tabs in pasted rows that wrap.
    let grid = delimited::parse_grid(text, separator);
    if pasted::matches_format(text, separator, grid.as_ref().ok()) {
        pasted::parse_drafts(text)
    } else {
        sheet::parse_drafts(&[grid?])
    }
}
