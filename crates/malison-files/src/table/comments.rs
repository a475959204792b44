//! Removes the hidden spans of a text file before it is parsed, and then attaches each to its row as a secret.

use itertools::Itertools;

use super::draft::TableDraft;
use super::{pasted, roll};
use crate::grid::markdown;
use crate::limits::{MAX_ROWS, MAX_UNPACKED_BYTES, check_limit};
use crate::secret::append_secret;
use crate::secret::markup::{HiddenSpan, Syntax, find_hidden_spans};
use crate::{Diagnostic, Error, Location};

/// How many bytes before a comment are searched for the name of its row, where several rows share a line.
const CONTEXT_BYTES: usize = 500;

/// A line of the visible text.
#[derive(Default)]
struct Line {
    /// Its number in the source, from 1.
    number: usize,
    text: String,
    comments: Vec<Comment>,
}

struct Comment {
    /// Its byte offset in the visible line.
    offset: usize,
    content: String,
}

/// Runs `parse` on the visible part of `source`. Line numbers in the result are those of `source`.
pub fn parse_with_comments(
    source: &str,
    parse: impl FnOnce(&str) -> Result<Vec<TableDraft>, Error>,
) -> Result<Vec<TableDraft>, Error> {
    let syntax = if markdown::has_delimiter_row(source) { Syntax::Markdown } else { Syntax::Plain };
    let spans: Vec<_> = find_hidden_spans(source, syntax).take(MAX_ROWS + 1).try_collect().map_err(|unclosed| {
        Location::Line(count_newlines(&source[..unclosed.offset]) + 1).to_diagnostic(unclosed.message)
    })?;
    check_limit(spans.len(), MAX_ROWS, "comments")?;
    if spans.is_empty() {
        return parse(source);
    }
    let lines = split_lines(source, spans, syntax);
    let restore_line_number = |location: &mut Location| {
        if let Location::Line(number) = location {
            *number = lines.get(*number - 1).map_or(*number, |line| line.number);
        }
    };
    let restore_diagnostics = |diagnostics: &mut [Diagnostic]| {
        diagnostics.iter_mut().flat_map(|diagnostic| &mut diagnostic.place).for_each(restore_line_number)
    };
    let mut drafts = parse(&lines.iter().map(|line| &line.text).join("\n")).map_err(|mut error| {
        restore_diagnostics(&mut error.faults);
        error
    })?;
    attach_comments(&lines, &mut drafts)?;
    for draft in &mut drafts {
        restore_diagnostics(&mut draft.diagnostics);
        draft.entries.iter_mut().for_each(|entry| restore_line_number(&mut entry.location));
    }
    Ok(drafts)
}

fn count_newlines(text: &str) -> usize {
    text.matches('\n').count()
}

/// The lines of `source` without `spans`. A line that is all comment is removed, since a blank line would end a table.
fn split_lines(source: &str, spans: Vec<HiddenSpan>, syntax: Syntax) -> Vec<Line> {
    let (mut lines, mut line) = (Vec::new(), Line { number: 1, ..Line::default() });
    let (mut cursor, mut number) = (0, 1);
    for span in spans.into_iter().map(Some).chain([None]) {
        let end = span.as_ref().map_or(source.len(), |span| span.range.start);
        for (index, text) in source[cursor..end].split('\n').enumerate() {
            if index > 0 {
                number += 1;
                push_line(&mut lines, std::mem::replace(&mut line, Line { number, ..Line::default() }));
            }
            if line.text.trim().is_empty() {
                line.number = number;
            }
            line.text += text;
        }
        if let Some(HiddenSpan { range, content }) = span {
            // A quoted CSV cell doubles its quotes.
            let content = if syntax == Syntax::Plain { content.replace("\"\"", "\"") } else { content };
            line.comments.push(Comment { offset: line.text.len(), content });
            number += count_newlines(&source[range.clone()]);
            cursor = range.end;
        }
    }
    push_line(&mut lines, line);
    lines
}

fn push_line(lines: &mut Vec<Line>, mut line: Line) {
    if line.comments.is_empty() {
        // Two blank lines separate as much as any number do, and the file's limits do not count them.
        let is_redundant =
            line.text.is_empty() && lines.last_chunk().is_some_and(|[a, b]| a.text.is_empty() && b.text.is_empty());
        return lines.extend((!is_redundant).then_some(line));
    }
    let content = line.comments.iter().map(|comment| &comment.content).join(" ");
    if !line.text.contains(char::is_alphanumeric) && content.lines().any(resembles_row) {
        line.comments.clear();
    }
    if line.text.contains(|character: char| !character.is_whitespace() && character != '>') {
        lines.push(line);
    } else if let Some(previous) = lines.last_mut() {
        let offset = previous.text.len();
        previous.comments.extend(line.comments.into_iter().map(|comment| Comment { offset, ..comment }));
    }
}

/// Whether a line of a comment is a commented-out row, and not a remark on the row above.
fn resembles_row(line: &str) -> bool {
    let line = line.trim();
    line.starts_with('|')
        || pasted::starts_with_roll(line)
        || line.split(['|', ',', ';', '\t']).next().is_some_and(roll::resembles_roll)
}

/// Appends each comment to the secret of the row that it is in or under. Comments outside tables are dropped.
fn attach_comments(lines: &[Line], drafts: &mut [TableDraft]) -> Result<(), Error> {
    let entries = drafts.iter().enumerate().flat_map(|(draft_index, draft)| {
        draft.entries.iter().enumerate().filter_map(move |(entry_index, entry)| match entry.location {
            Location::Line(number) => Some((number, (draft_index, entry_index))),
            _ => None,
        })
    });
    let entries_by_line = entries.into_group_map();
    let (mut current_entries, mut byte_count) = (Vec::new(), 0);
    for (line, number) in lines.iter().zip(1..) {
        if let Some(entries) = entries_by_line.get(&number) {
            current_entries.clone_from(entries);
        } else if line.text.trim().is_empty() {
            // A blank line ends a table only after its last row.
            current_entries.retain(|&(draft, entry)| entry + 1 < drafts[draft].entries.len());
        }
        for Comment { offset, content } in &line.comments {
            let context = &line.text[line.text.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES))..*offset];
            let nearest_entries = current_entries
                .iter()
                .max_set_by_key(|&&(draft, entry)| context.rfind(&drafts[draft].entries[entry].name));
            for &(draft, entry) in nearest_entries {
                byte_count += content.len();
                check_limit(byte_count, MAX_UNPACKED_BYTES, "bytes of text")?;
                append_secret(&mut drafts[draft].entries[entry].secret, content);
            }
        }
    }
    Ok(())
}
