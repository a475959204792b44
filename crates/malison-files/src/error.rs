//! File errors and their source locations.

use malison::ErrorKind;
use std::fmt;

use itertools::Itertools;
use serde::Serialize;

/// Every diagnostic for a file. `Display` prints one per line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("{}", faults.iter().format("\n"))]
pub struct Error {
    /// The diagnostics, in source order.
    pub faults: Vec<Diagnostic>,
    #[serde(skip)]
    kind: ErrorKind,
}

impl Error {
    pub(crate) fn new(message: impl ToString) -> Self {
        Diagnostic { table: None, place: None, message: message.to_string() }.into()
    }

    pub(crate) fn from_diagnostics(diagnostics: Vec<Diagnostic>) -> Self {
        Self { faults: diagnostics, kind: ErrorKind::InvalidFile }
    }

    /// An error for a file that exceeds one of the [`limits`](crate::limits).
    pub(crate) fn limit_exceeded(message: impl ToString) -> Self {
        Self { kind: ErrorKind::LimitExceeded, ..Self::new(message) }
    }

    /// [`ErrorKind::LimitExceeded`] if the file is too large, or else [`ErrorKind::InvalidFile`].
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Returns `Ok(value)` if `diagnostics` is empty, or else an error that contains them.
    pub(crate) fn ok_if_empty<T>(diagnostics: Vec<Diagnostic>, value: T) -> Result<T, Self> {
        if diagnostics.is_empty() { Ok(value) } else { Err(Self::from_diagnostics(diagnostics)) }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::from_diagnostics(vec![diagnostic])
    }
}

impl From<Error> for malison::Error {
    fn from(error: Error) -> Self {
        Self::new(error.kind, error.to_string())
    }
}

/// One error in a file, with its location.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Diagnostic {
    /// The name of the table or worksheet, if the file has several.
    pub table: Option<String>,
    /// The location, or `None` if the error applies to the whole file or table.
    pub place: Option<Location>,
    /// The error message, with a suggested fix.
    pub message: String,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.table, self.place) {
            (Some(table), Some(location)) => write!(f, "`{table}`, {location}: ")?,
            (Some(table), None) => write!(f, "`{table}`: ")?,
            (None, Some(location)) => write!(f, "{location}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

/// A 1-based location in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Location {
    /// A line of text.
    Line(usize),
    /// A row of a workbook's sheet.
    Row(usize),
    /// A column, in a grid with one character per column.
    Column(usize),
    /// One of a Foundry table's results.
    Result(usize),
}

impl Location {
    pub(crate) fn to_diagnostic(self, message: impl ToString) -> Diagnostic {
        Diagnostic { table: None, place: Some(self), message: message.to_string() }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Row(number) => write!(f, "row {number}"),
            Self::Column(number) => write!(f, "column {number}"),
            Self::Result(number) => write!(f, "result {number}"),
        }
    }
}
