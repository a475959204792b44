//! Finds `%%comments%%`, HTML comments and hidden HTML elements in text that is not itself HTML.

use std::borrow::Cow;
use std::ops::Range;

use super::html::{extract_all_text, measure_element, starts_hidden_element};
use super::{SplitText, append_secret};
use crate::text::truncate_text;

const COMMENT_DELIMITERS: [(&str, &str); 2] = [("%%", "%%"), ("<!--", "-->")];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// A delimiter in code or after a backslash is literal.
    Markdown,
    Plain,
}

pub struct HiddenSpan {
    /// Its byte range, delimiters included.
    pub range: Range<usize>,
    pub content: String,
}

/// A comment or hidden element with no closing delimiter.
pub struct UnclosedSpan {
    pub offset: usize,
    pub message: String,
}

/// Every hidden span of `text`, in order.
pub fn find_hidden_spans(text: &str, syntax: Syntax) -> impl Iterator<Item = Result<HiddenSpan, UnclosedSpan>> {
    let mut cursor = 0;
    std::iter::from_fn(move || {
        loop {
            let offset = cursor + text[cursor..].find(['%', '<', '\\', '`', '~'])?;
            match parse_hidden_span(&text[offset..]) {
                Some(Ok((length, content))) => {
                    cursor = offset + length;
                    return Some(Ok(HiddenSpan { range: offset..cursor, content }));
                }
                Some(Err(opener)) => {
                    cursor = text.len();
                    let message = format!(
                        "`{}` starts hidden text that is never closed. Close it, or remove it",
                        truncate_text(opener)
                    );
                    return Some(Err(UnclosedSpan { offset, message }));
                }
                None if syntax == Syntax::Markdown => cursor = offset + measure_literal(text, offset),
                None => cursor = offset + 1,
            }
        }
    })
}

/// The length and content of the hidden span that `text` starts with, if any. The error is its unclosed opener.
fn parse_hidden_span(text: &str) -> Option<Result<(usize, String), &str>> {
    for (opener, closer) in COMMENT_DELIMITERS {
        if let Some(rest) = text.strip_prefix(opener) {
            let span = rest.find(closer).map(|end| (opener.len() + end + closer.len(), rest[..end].into()));
            return Some(span.ok_or(opener));
        }
    }
    let rest = text.strip_prefix('<').filter(|rest| rest.starts_with(|first: char| first.is_ascii_alphabetic()))?;
    let tag_end = rest.find(['<', '>']).filter(|&index| rest[index..].starts_with('>'))?;
    let tag = &text[..tag_end + 2];
    // A CSV file doubles the quotes around an attribute's value.
    if !starts_hidden_element(tag) && !starts_hidden_element(&tag.replace("\"\"", "\"")) {
        return None;
    }
    let span = measure_element(text).map(|length| (length, extract_all_text(&text[..length])));
    Some(span.ok_or(tag))
}

/// The length of the Markdown escape, code span or fenced block at `offset`, or else of its ASCII opening marker.
fn measure_literal(text: &str, offset: usize) -> usize {
    let rest = &text[offset..];
    let marker = match rest.as_bytes() {
        [b'\\', next, ..] if next.is_ascii_punctuation() => return 2,
        [marker @ (b'`' | b'~'), ..] => char::from(*marker),
        _ => return 1,
    };
    let (run, content) = rest.split_at(rest.len() - rest.trim_start_matches(marker).len());
    let is_fence = run.len() >= 3 && (offset == 0 || text[..offset].ends_with('\n'));
    let content_length = if is_fence {
        // A block with no closing fence runs to the end of the note.
        Some(content.find(&format!("\n{run}")).map_or(content.len(), |index| index + 1 + run.len()))
    } else if marker == '`' {
        content.find(['`', '|', '\n']).filter(|&index| content[index..].starts_with(run)).map(|index| index + run.len())
    } else {
        None
    };
    run.len() + content_length.unwrap_or(0)
}

/// Splits one cell or name. A span that is never closed runs to the end of `text`.
pub fn split_markup(text: &str) -> SplitText {
    let (mut split, mut cursor) = (SplitText::default(), 0);
    for span in find_hidden_spans(text, Syntax::Plain) {
        let HiddenSpan { range, content } = span.unwrap_or_else(|UnclosedSpan { offset, .. }| HiddenSpan {
            range: offset..text.len(),
            content: text[offset..].into(),
        });
        split.visible += &text[cursor..range.start];
        append_secret(&mut split.secret, &content);
        cursor = range.end;
    }
    split.visible += &text[cursor..];
    split
}

/// Prevents literal delimiters in `text` from being parsed as hidden spans, in a format with no escape character.
/// Inserts zero-width spaces, which every parser then removes.
pub fn escape_delimiters(text: &str) -> Cow<'_, str> {
    match find_hidden_spans(text, Syntax::Plain).next() {
        Some(_) => text.replace('%', "%\u{200b}").replace('<', "<\u{200b}").into(),
        None => text.into(),
    }
}
