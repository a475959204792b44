//! Formatting of numbers and names for display.

/// The characters accepted as a minus sign or as a range's dash.
pub const DASHES: [char; 9] = ['-', '−', '–', '—', '‐', '‑', '‒', '―', '－'];

/// Formats `value` with the Unicode minus sign.
pub fn format_number(value: i64) -> String {
    value.to_string().replace('-', "−")
}

/// Formats `count` with `noun`, pluralised: `1 roll` or `3 rolls`.
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Formats `value` with its sign, such as `+5` or `−10`.
pub fn format_signed(value: i64) -> String {
    format!("{}{}", if value < 0 { '−' } else { '+' }, value.unsigned_abs())
}

/// Converts the first character of `text` to uppercase.
pub fn capitalize_first(text: &str) -> String {
    let mut chars = text.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

/// Joins sentences, adding a full stop after each but the last unless it has end punctuation.
pub(crate) fn join_sentences<'a>(sentences: impl IntoIterator<Item = &'a String>) -> String {
    let append = |text: String, sentence: &String| match text.chars().last() {
        None => sentence.clone(),
        Some('.' | '?') => format!("{text} {sentence}"),
        Some(_) => format!("{text}. {sentence}"),
    };
    sentences.into_iter().fold(String::new(), append)
}

/// A key with spaces for its underscores and hyphens.
pub(crate) fn format_key(key: &str) -> String {
    key.replace(['_', '-'], " ")
}
