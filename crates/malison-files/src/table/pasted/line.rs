//! Splits pasted text into lines, and classifies each without context.

use malison::dice::{DASHES, Range};
use unicode_normalization::UnicodeNormalization;

use crate::limits::{MAX_ROWS, check_limit};
use crate::table::{dice, roll};
use crate::text::normalize_text;
use crate::{Error, Location};

/// A line that ends in one of these words continues on the next line.
const CONTINUATION_WORDS: [&str; 18] = [
    "a", "and", "at", "by", "for", "gain", "gains", "has", "lose", "loses", "of", "or", "suffer", "suffers", "take",
    "takes", "to", "with",
];

pub struct Line {
    pub location: Location,
    pub text: String,
    pub after_blank: bool,
    /// Whether the line ends with a soft hyphen, in the middle of a word.
    pub ends_with_soft_hyphen: bool,
    /// The apparent roll at the start of the line, and the remaining text.
    pub leading_roll: Option<(Result<Range, malison::Error>, String)>,
    /// The next valid roll at the start of a later line.
    pub next_range: Option<Range>,
    /// Whether a page number was removed directly before or after the line.
    pub is_near_page_number: bool,
}

/// Parses the non-blank lines of `text`.
pub fn parse_lines(text: &str) -> Result<Vec<Line>, Error> {
    let (mut lines, mut after_blank) = (Vec::new(), false);
    for (raw_line, line_number) in text.lines().zip(1..) {
        let is_blank = !raw_line.contains(char::is_alphanumeric);
        if !is_blank {
            let text = normalize_text(&expand_ligatures(raw_line));
            let (location, leading_roll, ends_with_soft_hyphen) =
                (Location::Line(line_number), parse_leading_roll(&text), raw_line.trim_end().ends_with('\u{ad}'));
            lines.push(Line {
                location,
                text,
                after_blank,
                ends_with_soft_hyphen,
                leading_roll,
                next_range: None,
                is_near_page_number: false,
            });
            check_limit(lines.len(), MAX_ROWS, "rows")?;
        }
        after_blank = is_blank;
    }
    Ok(lines)
}

/// Sets each line's `next_range`.
pub fn link_next_ranges(lines: &mut [Line]) {
    let mut next_range = None;
    for line in lines.iter_mut().rev() {
        line.next_range = next_range;
        next_range = line.get_range().or(next_range);
    }
}

impl Line {
    /// Returns the leading roll, if it is valid.
    pub fn get_range(&self) -> Option<Range> {
        self.leading_roll.as_ref()?.0.as_ref().ok().copied()
    }

    /// Returns the text after the leading roll, or the whole text if there is no roll.
    pub fn get_text_after_roll(&self) -> &str {
        self.leading_roll.as_ref().map_or(&self.text, |(_, rest)| rest)
    }

    pub fn is_header(&self) -> bool {
        self.leading_roll.is_none()
            && self.text.split(' ').count() <= 8
            && self.text.split(' ').take(2).any(|word| dice::find_in_heading(word).is_some())
    }

    /// Whether the line has no roll, and follows a blank line or is all uppercase.
    pub fn resembles_title(&self) -> bool {
        self.leading_roll.is_none() && (self.after_blank || is_all_caps(&self.text))
    }

    /// Whether the line ends mid-sentence, or is a roll with no text.
    pub fn is_unfinished(&self) -> bool {
        let last_word = self.text.rsplit(' ').next().unwrap_or_default().to_lowercase();
        self.text.ends_with(',')
            || CONTINUATION_WORDS.contains(&last_word.as_str())
            || self.get_text_after_roll().is_empty()
    }
}

pub fn starts_lowercase(text: &str) -> bool {
    text.starts_with(char::is_lowercase)
}

pub fn is_all_caps(text: &str) -> bool {
    !text.contains(char::is_lowercase)
}

/// Expands ligatures such as `fi` to separate letters, so that text searches match them.
fn expand_ligatures(line: &str) -> String {
    let mut expanded = String::new();
    for c in line.chars() {
        if ('\u{fb00}'..='\u{fb06}').contains(&c) { expanded.extend(c.nfkc()) } else { expanded.push(c) }
    }
    expanded
}

/// Parses the longest prefix of `line` (up to 3 words) that is a roll, and returns it with the remaining text.
pub fn parse_leading_roll(line: &str) -> Option<(Result<Range, malison::Error>, String)> {
    let line = ["- ", "* ", "• "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line);
    let word_ends: Vec<usize> = line.match_indices(' ').map(|(offset, _)| offset).chain([line.len()]).take(3).collect();
    for (extra_word_count, &end) in word_ends.iter().enumerate().rev() {
        let cell = line[..end].trim_matches(['.', ':', ')', '(', '*']);
        // In `3 -10 Fellowship` the dash is a minus sign.
        if !roll::resembles_roll(cell) || extra_word_count == 1 && line[word_ends[0] + 1..].starts_with(DASHES) {
            continue;
        }
        let range = roll::parse_roll(cell);
        // A single word may be an invalid roll, unless it is an amount such as `2.5`, `50%` or `1/2`.
        let is_amount = cell.contains(['.', ',', '%', '/']) && !(roll::is_date(cell) && cell.len() > 5);
        let is_roll = if range.is_ok() { !cell.ends_with('%') } else { extra_word_count == 0 && !is_amount };
        if is_roll {
            let rest = line[end..].trim_start();
            let after_separator = rest.strip_prefix(|c| DASHES.contains(&c) || c == ':' || c == '|');
            return Some((range, after_separator.and_then(|rest| rest.strip_prefix(' ')).unwrap_or(rest).into()));
        }
    }
    None
}
