//! Detects page numbers, headers and footers in text copied from a book.

use std::collections::HashSet;
use std::sync::LazyLock;

use itertools::Itertools;
use malison::dice::Range;
use regex_lite::Regex;

use super::line::{Line, is_all_caps, starts_lowercase};
use crate::table::roll::{is_plausible_minimum, is_successor};

/// The number of lines after a page number that are searched for the table's next row.
const MAX_LOOKAHEAD_LINES: usize = 30;

static PAGE_LABEL_PATTERN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^((Page|PAGE) \d+( (of|OF) \d+)?|\d+ of \d+|[-–—] ?\d+ ?[-–—]|\[\d+\])$";
    Regex::new(pattern).expect("the regex is valid")
});

pub fn resembles_page_number(text: &str) -> bool {
    (1..=4).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit()) && !text.starts_with('0')
}

/// Removes page numbers from `lines`, and flags the adjacent lines.
pub fn remove_page_numbers(mut lines: Vec<Line>) -> Vec<Line> {
    let (mut retained_lines, mut row, mut after_number) = (Vec::<Line>::new(), None::<CurrentRow>, false);
    lines.reverse();
    while let Some(mut line) = lines.pop() {
        let following_lines = lines.iter().rev().take(MAX_LOOKAHEAD_LINES);
        let is_page_label = line.text.len() < 20 && PAGE_LABEL_PATTERN.is_match(&line.text);
        if is_page_label
            || resembles_page_number(&line.text)
                && is_page_number(&line, row, retained_lines.last(), &following_lines.collect_vec())
        {
            retained_lines.last_mut().into_iter().for_each(|previous_line| previous_line.is_near_page_number = true);
            after_number = true;
            continue;
        }
        let is_prose =
            starts_lowercase(line.get_text_after_roll()) || retained_lines.last().is_some_and(Line::is_unfinished);
        if let Some(range) =
            line.get_range().filter(|&range| row.is_none_or(|row| is_successor(range, row.range) || !is_prose))
        {
            row = Some(CurrentRow { range, is_roll_only: line.get_text_after_roll().is_empty() });
        }
        line.is_near_page_number = std::mem::take(&mut after_number);
        retained_lines.push(line);
    }
    retained_lines
}

/// The row being parsed.
#[derive(Clone, Copy)]
struct CurrentRow {
    range: Range,
    /// Whether the row's roll is on a line with no other text.
    is_roll_only: bool,
}

/// Whether a bare number is neither the next row nor the end of `row`. An ambiguous one is kept for validation.
fn is_page_number(
    line: &Line,
    row: Option<CurrentRow>,
    previous_line: Option<&Line>,
    following_lines: &[&Line],
) -> bool {
    let Some(number) = line.get_range() else { return false };
    // The facing page's number may come next.
    let following_lines = match following_lines {
        [facing, rest @ ..] if facing.text == (number.from + 1).to_string() => rest,
        following_lines => following_lines,
    };
    let next_row = following_lines
        .first()
        .and_then(|next| next.get_range().filter(|_| !starts_lowercase(next.get_text_after_roll())));
    let has_text = next_row.is_none() && following_lines.first().is_some_and(|next| !next.is_header());
    let Some(row) = row else {
        let first = following_lines.iter().find_map(|line| line.get_range());
        return first.is_some_and(|first| first.from <= number.from && (is_plausible_minimum(first.from) || !has_text));
    };
    if is_successor(number, row.range) {
        return next_row.is_some_and(|next| next.from == number.from) && !row.is_roll_only;
    }
    if !has_text {
        // As in `Lose` above `10`.
        return !previous_line.is_some_and(Line::is_unfinished)
            || following_lines.first().is_some_and(|next| next.is_header());
    }
    let resumes =
        following_lines.iter().filter_map(|line| line.get_range()).any(|range| is_successor(range, row.range));
    let is_far = number.from > row.range.to.saturating_add(10);
    starts_lowercase(&following_lines[0].text) && (resumes || number.from < row.range.from)
        || number.from > 100
        || !row.is_roll_only && (resumes || is_far)
}

/// The normalized titles, table headers and page headers seen so far, which a new page may repeat.
#[derive(Default)]
pub struct PageHeaders(HashSet<String>);

/// The classification of a line between rows.
#[derive(PartialEq, Eq)]
pub enum LineKind {
    PageHeader,
    Ambiguous,
    Text,
}

impl PageHeaders {
    pub fn record_line(&mut self, line: &Line) {
        self.0.insert(normalize_header(&line.text));
    }

    /// Classifies a `line` that is not the next row. `previous_line` is the last line of the current row.
    pub fn classify_line(&mut self, line: &Line, previous_line: &Line) -> LineKind {
        let normalized = normalize_header(&line.text);
        if normalized.is_empty() || starts_lowercase(line.get_text_after_roll()) && !line.is_header() {
            return LineKind::Text;
        }
        if self.0.contains(&normalized) && (line.is_near_page_number || !previous_line.get_text_after_roll().is_empty())
        {
            return LineKind::PageHeader;
        }
        let words = line.text.split(' ').collect_vec();
        let long_words = || words.iter().filter(|word| word.chars().filter(|c| c.is_alphabetic()).count() > 3);
        let is_title = words.len() <= 8
            && !line.text.ends_with(['.', ',', ';', '!', '?', ')'])
            && long_words().all(|word| !starts_lowercase(word));
        let is_uppercase = is_all_caps(&line.text) && !is_all_caps(previous_line.get_text_after_roll());
        let has_number = resembles_page_number(words[0]) || resembles_page_number(words[words.len() - 1]);
        let kind = match long_words().count() {
            _ if !is_title => LineKind::Text,
            _ if normalized.starts_with("chapter ") => LineKind::PageHeader,
            1.. if is_uppercase && line.is_near_page_number => LineKind::PageHeader,
            2.. if is_uppercase && has_number && !previous_line.is_unfinished() => LineKind::PageHeader,
            _ if previous_line.is_unfinished() || line.leading_roll.is_some() => LineKind::Text,
            2.. if is_uppercase => LineKind::Ambiguous,
            1.. if line.is_near_page_number => LineKind::Ambiguous,
            _ => LineKind::Text,
        };
        if kind == LineKind::PageHeader {
            self.0.insert(normalized);
        }
        kind
    }
}

/// Removes what varies between pages: case, punctuation, a number at either end, and `(continued)`.
fn normalize_header(text: &str) -> String {
    let text = text.to_lowercase();
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect_vec();
    words.pop_if(|word| resembles_page_number(word));
    words.pop_if(|word| matches!(*word, "continued" | "cont" | "contd"));
    words.into_iter().skip_while(|word| resembles_page_number(word)).join(" ")
}
