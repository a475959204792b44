//! The error type: a kind, named values, source locations and hints.

use std::fmt;
use std::ops::Range;

use indexmap::IndexMap;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Diagnostics, render_diagnostics};
use crate::formatting::join_sentences;

/// The category of an [`Error`]. Programs branch on this, never on the message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// A name matches nothing.
    UnknownName,
    /// A name matches several things.
    AmbiguousName,
    /// A value is missing, malformed or out of range, or does not apply to the request.
    InvalidInput,
    /// The request is valid, but the rules or the current state do not allow it.
    NotAllowed,
    /// A documented limit of size or work was exceeded.
    LimitExceeded,
    /// A pack, scenario or imported file has errors.
    InvalidFile,
    /// The work was cancelled.
    Cancelled,
    /// The requested resource does not exist.
    NotFound,
    /// The state changed after the request was prepared.
    Conflict,
    /// Reading or writing a file failed.
    Io,
}

/// A failed request. Nothing has changed when one is returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<ErrorData>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct ErrorData {
    kind: ErrorKind,
    message: String,
    values: IndexMap<&'static str, String>,
    hints: Vec<String>,
    diagnostics: Vec<Diagnostic>,
}

/// Creates an [`Error`] from a kind and a format string. Each named argument is also stored as one of its values.
///
/// ```
/// let error = malison::error!(LimitExceeded, "`trials` is {value}; the maximum is {limit}", value = 12, limit = 10);
/// assert_eq!((error.kind(), error.get_value("limit")), (malison::ErrorKind::LimitExceeded, Some("10")));
/// ```
#[macro_export]
macro_rules! error {
    ($kind:ident, $format:literal $(, $name:ident = $value:expr)* $(,)?) => {
        match ($($value.to_string(),)*) {
            ($($name,)*) => $crate::Error::new($crate::ErrorKind::$kind, format!($format $(, $name = $name)*))
                $(.with_value(stringify!($name), $name))*,
        }
    };
}

/// Returns early with an [`error!`].
#[macro_export]
macro_rules! bail {
    ($($argument:tt)*) => { return Err($crate::error!($($argument)*).into()) };
}

impl Error {
    /// An error with no values, hints or locations. [`error!`] is usually shorter.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        let (message, values) = (message.into(), IndexMap::new());
        Self(Box::new(ErrorData { kind, message, values, hints: Vec::new(), diagnostics: Vec::new() }))
    }

    /// Adds a named value, such as `option` or `limit`.
    pub fn with_value(mut self, name: &'static str, value: impl ToString) -> Self {
        self.0.values.insert(name, value.to_string());
        self
    }

    /// Adds a sentence that says how to fix the error.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hints.push(hint.into());
        self
    }

    /// Prefixes the message with `context` and a colon.
    pub fn with_context(mut self, context: impl fmt::Display) -> Self {
        self.0.message = format!("{context}: {}", self.0.message);
        self
    }

    /// Names the option that the error is about, in the message and as the value `option`.
    pub fn with_option(self, option: &str) -> Self {
        self.with_context(format_args!("`{option}`")).with_value("option", option)
    }

    /// Names the character that the error is about, in the message and as the value `character`.
    pub fn with_character(self, character: &str) -> Self {
        self.with_context(character).with_value("character", character)
    }

    /// Replaces the kind.
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    /// The category.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without hints.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The named values, in the order that they were added.
    pub fn values(&self) -> &IndexMap<&'static str, String> {
        &self.0.values
    }

    /// The value with this name.
    pub fn get_value(&self, name: &str) -> Option<&str> {
        self.0.values.get(name).map(String::as_str)
    }

    /// Sentences that say how to fix the error.
    pub fn hints(&self) -> &[String] {
        &self.0.hints
    }

    /// For an error in a pack or a scenario: each problem, with its location.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0.diagnostics
    }

    /// The error as a user should read it. Each diagnostic is shown with its source line.
    pub fn render(&self) -> String {
        match self.diagnostics() {
            [] => self.to_string().replace(|c: char| c.is_control() && c != '\n', "\u{fffd}"),
            diagnostics => render_diagnostics(diagnostics),
        }
    }

    /// The error as a diagnostic at the byte range `span` of `source`, which is the text of `file`.
    pub fn into_diagnostic(self, file: &str, source: &str, span: Range<usize>) -> Diagnostic {
        Diagnostic::new(file, source, span, self.0.message, self.0.hints)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&join_sentences([&self.0.message].into_iter().chain(&self.0.hints)))
    }
}

impl std::error::Error for Error {}

/// For programs that embed the library. The library itself always gives a kind.
impl From<&str> for Error {
    fn from(message: &str) -> Self {
        Self::new(ErrorKind::InvalidInput, message)
    }
}

impl From<Diagnostics> for Error {
    fn from(diagnostics: Diagnostics) -> Self {
        let mut error = Self::new(ErrorKind::InvalidFile, diagnostics.to_string());
        error.0.diagnostics = diagnostics.0;
        error
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Diagnostics::from(diagnostic).into()
    }
}
