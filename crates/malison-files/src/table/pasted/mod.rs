//! Parses text copied from a book, where a row may wrap and its continuation line may start with a number.

mod line;
mod page;

use itertools::Itertools;
use malison::dice::Range;

use super::draft::{DraftRow, TableDraft};
use super::heading::ColumnRole;
use super::{dice, roll};
use crate::Error;
use crate::grid::{self, Grid};
use crate::secret::is_secret_heading;
use crate::text::{normalize_text, truncate_text};
use line::{Line, starts_lowercase};
use page::{LineKind, PageHeaders};

/// Whether `text` is pasted text rather than delimited data, although it contains `separator`.
pub fn matches_format(text: &str, separator: u8, grid: Option<&Grid>) -> bool {
    let separator = char::from(separator);
    let lines = || text.lines().filter(|line| !line.trim().is_empty()).take(1000);
    let has_roll_cell = |line: &&str| {
        line.contains(separator)
            && line.split(separator).any(|cell| roll::resembles_roll(cell.trim_matches([' ', '"'])))
    };
    let space_separated_count = lines()
        .filter(|line| !has_roll_cell(line) && line::parse_leading_roll(&normalize_text(line)).is_some())
        .count();
    let is_continuation = |line: &grid::GridRow| {
        starts_lowercase(line.get_cell(0))
            || line.get_cell(0).is_empty()
            || line.has_single_cell() && page::resembles_page_number(line.get_cell(0))
    };
    let has_wrapped_rows = separator == '\t'
        && grid.is_some_and(|grid| {
            let mut rows = grid.rows.iter().skip_while(|line| !roll::resembles_roll(line.get_cell(0)));
            rows.clone().all(|line| line.cells.len() <= 2) && rows.any(is_continuation)
        });
    has_wrapped_rows || space_separated_count > lines().filter(has_roll_cell).count()
}

/// Whether `text` starts as a pasted row does.
pub fn starts_with_roll(text: &str) -> bool {
    line::parse_leading_roll(text).is_some()
}

/// Whether a pasted header names a GM-only column after a column of results, as `d6 Result GM only` does.
fn has_secret_column(header: &str) -> bool {
    let mut words = header
        .split(' ')
        .skip_while(|word| !matches!(ColumnRole::from_heading(word), ColumnRole::Name | ColumnRole::Note));
    header.split(' ').next().is_some_and(|word| ColumnRole::from_heading(word).is_key())
        && is_secret_heading(&words.join(" "))
}

pub fn parse_drafts(text: &str) -> Result<Vec<TableDraft>, Error> {
    let mut lines = page::remove_page_numbers(line::parse_lines(text)?);
    line::link_next_ranges(&mut lines);
    let (mut drafts, mut parser) = (Vec::new(), TableParser::default());
    for (index, line) in lines.iter().enumerate() {
        if parser.is_table_boundary(line, lines.get(index + 1)) {
            drafts.extend(std::mem::take(&mut parser).finish());
        }
        match parser.classify_line(line) {
            LineKind::PageHeader => {}
            _ if parser.is_trailing_prose(line) => break,
            LineKind::Text => parser.consume_line(line),
            LineKind::Ambiguous => parser.draft.diagnostics.push(line.location.to_diagnostic(format!(
                "`{}` may be a page's heading. Take it out, or join it to the line above",
                truncate_text(&line.text)
            ))),
        }
    }
    drafts.extend(parser.finish());
    Ok(drafts)
}

/// The parser state for one table.
#[derive(Default)]
struct TableParser<'a> {
    draft: TableDraft,
    page_headers: PageHeaders,
    /// The last line before the rows.
    header: Option<&'a Line>,
    /// The last line of the current row.
    previous_line: Option<&'a Line>,
}

impl<'a> TableParser<'a> {
    /// Whether `line` is the title or header of another table.
    fn is_table_boundary(&self, line: &Line, next_line: Option<&Line>) -> bool {
        let first = self.draft.entries.first().and_then(|entry| entry.range.as_ref().ok());
        let restarts = first.zip(line.next_range).is_some_and(|(first, next)| next.from <= first.from.max(1));
        let is_title = line.text.starts_with('#') || line.resembles_title() && next_line.is_some_and(Line::is_header);
        restarts && (is_title || line.is_header())
    }

    /// Whether `line` starts the prose that follows the last table.
    fn is_trailing_prose(&self, line: &Line) -> bool {
        let has_text = self.draft.entries.last().is_some_and(|last| !last.name.is_empty());
        has_text
            && line.leading_roll.is_none()
            && line.next_range.is_none()
            && line.after_blank
            && !starts_lowercase(&line.text)
    }

    fn classify_line(&mut self, line: &Line) -> LineKind {
        let (Some(last), Some(previous_line)) = (self.draft.entries.last(), self.previous_line) else {
            return LineKind::Text;
        };
        if line.get_range().is_some_and(|range| follows_row(range, last)) {
            LineKind::Text
        } else {
            self.page_headers.classify_line(line, previous_line)
        }
    }

    fn consume_line(&mut self, line: &'a Line) {
        let (Some(last), Some(previous_line)) = (self.draft.entries.last_mut(), self.previous_line) else {
            return self.consume_leading_line(line);
        };
        self.previous_line = Some(line);
        match &line.leading_roll {
            Some((range, rest)) if !is_wrapped(line, previous_line, last) => {
                self.draft.entries.push(DraftRow::new(line.location, range.clone(), rest));
            }
            _ => {
                let ends_with_hyphen =
                    last.name.strip_suffix('-').is_some_and(|word| word.ends_with(char::is_alphabetic));
                if !(last.name.is_empty() || ends_with_hyphen || previous_line.ends_with_soft_hyphen) {
                    last.name.push(' ');
                }
                last.name += &line.text;
            }
        }
    }

    /// Consumes a line that precedes the table, or its first row.
    fn consume_leading_line(&mut self, line: &'a Line) {
        let precedes_rows = line.get_range().zip(line.next_range).is_some_and(|(range, next)| next.from <= range.from);
        if let Some((range, rest)) =
            line.leading_roll.as_ref().filter(|(_, rest)| !(precedes_rows && starts_lowercase(rest)))
        {
            self.previous_line = Some(line);
            return self.draft.entries.push(DraftRow::new(line.location, range.clone(), rest));
        }
        self.header = Some(line);
        self.page_headers.record_line(line);
        if line.is_header() {
            self.draft.dice = dice::find_in_heading(&line.text);
        } else {
            self.draft.name.get_or_insert_with(|| line.text.trim_start_matches(['#', ' ']).into());
        }
    }

    fn finish(mut self) -> Option<TableDraft> {
        let location = self.draft.entries.first()?.location;
        let second_rolls =
            self.draft.entries.iter().filter_map(|entry| line::parse_leading_roll(&entry.name)?.0.ok()).collect_vec();
        let are_rolls = second_rolls.iter().any(|range| range.from < range.to);
        if are_rolls && 2 * second_rolls.len() > self.draft.entries.len() && roll::are_mostly_contiguous(second_rolls) {
            let header_text =
                self.header.map_or(String::new(), |header| format!(" under `{}`", truncate_text(&header.text)));
            self.draft.diagnostics.push(location.to_diagnostic(format!(
                "there are several columns of rolls{header_text}. Keep just one, or put each in a column of a spreadsheet"
            )));
        }
        if let Some(header) = self.header.filter(|header| has_secret_column(&header.text)) {
            self.draft.diagnostics.push(header.location.to_diagnostic(
                "pasted text has no columns, so the GM-only column cannot be separated. \
                 Use a spreadsheet, or put each secret between `%%` marks and remove its heading",
            ));
        }
        Some(TableDraft { overlap_hint: ". If this line only continues the row above, join the two", ..self.draft })
    }
}

fn follows_row(range: Range, row: &DraftRow) -> bool {
    row.range.as_ref().is_ok_and(|&row| roll::is_successor(range, row))
}

/// Whether the number that starts `line` continues a sentence. If ambiguous it is a row, so that validation reports it.
fn is_wrapped(line: &Line, previous_line: &Line, last: &DraftRow) -> bool {
    let Some(range) = line.get_range() else { return false };
    let is_prose = starts_lowercase(line.get_text_after_roll()) && !starts_lowercase(&last.name);
    let next_follows_last = line.next_range.is_some_and(|next| follows_row(next, last));
    if follows_row(range, last) {
        next_follows_last && (is_prose || previous_line.is_unfinished())
    } else {
        is_prose || previous_line.is_unfinished() && (next_follows_last || line.next_range.is_none())
    }
}
