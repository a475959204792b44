//! Text decoding and normalization.

use itertools::Itertools;
use malison::dice::DASHES;
use unicode_normalization::UnicodeNormalization;

/// Decodes `bytes`, detecting the encoding: UTF-8, UTF-16, Windows-1252 or another code page.
///
/// ```
/// assert_eq!(malison_files::decode_text(b"Skin like cr\xe8me"), "Skin like crème");
/// ```
pub fn decode_text(bytes: &[u8]) -> String {
    // With an empty language, detection uses only the bytes. The library's other function would obey a `<meta>` tag
    // quoted in the text.
    auto_encoder::encode_bytes_from_language(bytes, "")
}

/// Removes ANSI color sequences. Any other escape sequence loses only its `ESC [` prefix, so that no rows are lost.
pub(crate) fn strip_ansi_colors(text: &str) -> String {
    let mut segments = text.split("\x1b[");
    let prefix = segments.next();
    let rest = segments.map(|segment| {
        segment.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m').unwrap_or(segment)
    });
    prefix.into_iter().chain(rest).collect()
}

/// Collapses whitespace to single spaces, applies NFC, and removes invisible and control characters.
pub(crate) fn normalize_text(text: &str) -> String {
    let is_invisible =
        |c: char| c.is_control() && !c.is_whitespace() || matches!(c, '\u{ad}' | '\u{200b}' | '\u{feff}');
    let visible: String = text.chars().filter(|&c| !is_invisible(c)).nfc().collect();
    visible.split_whitespace().join(" ")
}

/// Normalizes `text` and truncates it to 120 bytes plus an ellipsis, for use in a name or a message.
pub(crate) fn truncate_text(text: &str) -> String {
    let (prefix, rest) = text.split_at(text.floor_char_boundary(120));
    normalize_text(prefix) + if rest.is_empty() { "" } else { "…" }
}

/// Whether `cell` is empty or a placeholder: dashes or `n/a`.
pub(crate) fn is_blank(cell: &str) -> bool {
    cell.chars().all(|c| DASHES.contains(&c)) || cell.eq_ignore_ascii_case("n/a")
}

/// Parses `50`, `50.0`, `50,00`, `5.0E+01` and `45 %`. Rejects `.000` and `,000`, which could mean thousands.
pub(crate) fn parse_integer(cell: &str) -> Option<i64> {
    let normalized = cell.nfkc().collect::<String>().replace(DASHES, "-").replace(',', ".");
    let normalized = normalized.trim_end_matches('%').trim();
    let number: f64 = normalized.parse().ok().filter(|_| !normalized.ends_with(".000"))?;
    (number.fract() == 0.0 && number.abs() < 1e15).then_some(number as i64)
}
