//! Escapes user text, so that programs that open an export do not interpret it as formulas or markup.

use std::borrow::Cow;

use csv::{QuoteStyle, Terminator, WriterBuilder};

use crate::text::normalize_text;

/// Whether a spreadsheet would evaluate `text`. Leading apostrophes are skipped, so that escaping is reversible.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches(|c: char| c == '\'' || c.is_whitespace());
    text.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}

/// Prefixes `text` with an apostrophe if a spreadsheet would evaluate it as a formula.
fn escape_csv_cell(text: &str) -> Cow<'_, str> {
    let is_negative_number = text.starts_with('-') && text.parse::<i64>().is_ok();
    if is_formula(text) && !is_negative_number { format!("'{text}").into() } else { text.into() }
}

/// The inverse of [`escape_csv_cell`].
pub(crate) fn unescape_csv_cell(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

/// Formats `cells` as one CRLF-terminated CSV record, with formulas escaped and text quoted.
pub fn format_csv_line<T: AsRef<str>>(cells: impl IntoIterator<Item = T>) -> String {
    // All text is quoted, so that a spreadsheet that splits at semicolons cannot find a formula inside a cell.
    let mut writer =
        WriterBuilder::new().quote_style(QuoteStyle::NonNumeric).terminator(Terminator::CRLF).from_writer(Vec::new());
    let write_result = writer.write_record(cells.into_iter().map(|cell| escape_csv_cell(cell.as_ref()).into_owned()));
    write_result.expect("writing to a Vec cannot fail");
    String::from_utf8_lossy(&writer.into_inner().expect("writing to a Vec cannot fail")).into_owned()
}

/// Normalizes `text` to one line and escapes it for a Markdown table cell or heading.
pub(crate) fn escape_markdown_cell(text: &str) -> String {
    let mut escaped = String::new();
    for c in html_escape::encode_text(&normalize_text(text)).chars() {
        if r"\`*_[]|~#$^".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    // `%%` would start an Obsidian comment.
    escaped.replace("%%", r"\%\%")
}

/// Like [`escape_markdown_cell`], but also escapes a leading list marker. For the start of a paragraph or list item.
pub(crate) fn escape_markdown_line(text: &str) -> String {
    let mut line = escape_markdown_cell(text);
    let marker_offset = line.find(|c: char| !c.is_ascii_digit()).unwrap_or(0);
    if ["- ", "--", "+ ", ". ", ") "].iter().any(|marker| line[marker_offset..].starts_with(marker)) {
        line.insert(marker_offset, '\\');
    }
    line
}
