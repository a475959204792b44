//! A problem in a pack or a scenario, with its location in the file.

use std::fmt;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use itertools::Itertools;
use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::formatting::join_sentences;

/// The maximum number of characters of a source line that are kept on each side of a span's start.
const MAX_CONTEXT_CHARS: usize = 400;
/// The maximum number of characters that are rendered of a message or a hint.
const MAX_RENDERED_CHARS: usize = 1000;
/// The maximum number of diagnostics that are rendered.
const MAX_RENDERED_COUNT: usize = 20;

/// One problem in a file. In JSON and on one line, its hints follow its message.
#[derive(Clone, Debug, PartialEq, Eq, schemars::JsonSchema)]
pub struct Diagnostic {
    /// The file.
    pub file: String,
    /// The line, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
    /// Sentences that say how to fix it.
    #[schemars(skip)]
    pub hints: Vec<String>,
    #[schemars(skip)]
    excerpt: Box<Excerpt>,
}

/// A span, with enough of its first line to render it without the file.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Excerpt {
    span: Range<usize>,
    column: usize,
    text: String,
    /// The bytes of `text` that are in the span.
    underline: Range<usize>,
}

impl Excerpt {
    fn new(source: &str, span: Range<usize>) -> Self {
        let (before, after) = source.split_at(source.floor_char_boundary(span.start));
        let before = before.rsplit('\n').next().unwrap_or_default();
        let after = after.lines().next().unwrap_or_default();
        let skipped_count = before.chars().count().saturating_sub(MAX_CONTEXT_CHARS);
        let prefix: String =
            (skipped_count > 0).then_some('…').into_iter().chain(before.chars().skip(skipped_count)).collect();
        let (prefix, suffix) = (sanitize_text(&prefix, usize::MAX), sanitize_text(after, MAX_CONTEXT_CHARS));
        let underlined_count = after[..after.floor_char_boundary(span.len())].chars().count();
        let underlined_length: usize = suffix.chars().take(underlined_count).map(char::len_utf8).sum();
        let underline = prefix.len()..prefix.len() + underlined_length;
        Self { span, column: before.chars().count() + 1, text: prefix + &suffix, underline }
    }
}

/// The first `max_chars` characters of `text`, with each control character replaced.
fn sanitize_text(text: &str, max_chars: usize) -> String {
    let replace_control = |c: char| match c {
        '\t' | '\n' => ' ',
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    let ellipsis = text.chars().nth(max_chars).map(|_| '…');
    text.chars().take(max_chars).map(replace_control).chain(ellipsis).collect()
}

impl Diagnostic {
    /// A problem at the byte range `span` of `source`, which is the text of `file`.
    pub(crate) fn new(file: &str, source: &str, span: Range<usize>, message: String, hints: Vec<String>) -> Self {
        let line = 1 + source.bytes().take(span.start).filter(|&byte| byte == b'\n').count();
        Self { file: file.into(), line, message, hints, excerpt: Box::new(Excerpt::new(source, span)) }
    }

    /// The byte range in the file.
    pub fn span(&self) -> Range<usize> {
        self.excerpt.span.clone()
    }

    /// The column at which the span starts, in characters from 1.
    pub fn column(&self) -> usize {
        self.excerpt.column
    }

    /// The message, followed by the hints.
    pub fn format_message(&self) -> String {
        join_sentences([&self.message].into_iter().chain(&self.hints))
    }

    /// The key for sorting and deduplication. It excludes the span, which an edit elsewhere in the file may move.
    pub(crate) fn get_key(&self) -> (&str, usize, &str) {
        (&self.file, self.line, &self.message)
    }

    fn render(&self) -> String {
        let Excerpt { text, underline, .. } = &*self.excerpt;
        let sanitize = |text: &String| sanitize_text(text, MAX_RENDERED_CHARS);
        // A snippet computes its own column, which is wrong if the start of its line is cut off.
        let is_truncated = self.column() > MAX_CONTEXT_CHARS + 1;
        let origin =
            is_truncated.then(|| Origin::path(sanitize(&self.file)).line(self.line).char_column(self.column()));
        let snippet = Snippet::source(text).path((!is_truncated).then(|| sanitize(&self.file))).line_start(self.line);
        let group = (Level::ERROR.primary_title(sanitize(&self.message)))
            .elements(origin)
            .element(snippet.annotation(AnnotationKind::Primary.span(underline.clone())))
            .elements(self.hints.iter().map(|hint| Level::HELP.message(sanitize(hint))));
        Renderer::plain().render(&[group])
    }
}

/// Renders each diagnostic with its source line underlined, up to `MAX_RENDERED_COUNT` of them.
pub(crate) fn render_diagnostics(diagnostics: &[Diagnostic]) -> String {
    let omitted_count = diagnostics.len().saturating_sub(MAX_RENDERED_COUNT);
    let summary = (omitted_count > 0).then(|| format!("{omitted_count} more not shown"));
    diagnostics.iter().take(MAX_RENDERED_COUNT).map(Diagnostic::render).chain(summary).join("\n\n")
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Diagnostic", 3)?;
        fields.serialize_field("file", &self.file)?;
        fields.serialize_field("line", &self.line)?;
        fields.serialize_field("message", &self.format_message())?;
        fields.end()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.file, self.line, self.format_message())
    }
}

/// Every problem found, in order of file and line.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, thiserror::Error)]
#[error("{}", .0.iter().join("\n"))]
pub struct Diagnostics(pub Vec<Diagnostic>);

impl Diagnostics {
    /// The messages without their locations, for a pack that was generated from a value that the user gave.
    pub fn format_messages(self) -> String {
        self.0.iter().map(Diagnostic::format_message).unique().join("; ")
    }
}

impl FromIterator<Diagnostic> for Diagnostics {
    fn from_iter<I: IntoIterator<Item = Diagnostic>>(diagnostics: I) -> Self {
        let sorted = diagnostics.into_iter().sorted_by(|a, b| a.get_key().cmp(&b.get_key()));
        Self(sorted.dedup_by(|a, b| a.get_key() == b.get_key()).collect())
    }
}

impl From<Diagnostic> for Diagnostics {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}
