//! The JSON form of an error.

use indexmap::IndexMap;
use malison::pack::Diagnostic;
use malison::{Error, ErrorKind};
use schemars::JsonSchema;
use serde::Serialize;

/// Why a request failed. Nothing has changed.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct ErrorReport {
    /// The message, with its hints.
    pub error: String,
    /// The category.
    pub kind: ErrorKind,
    /// The values that the message names, such as `name` or `limit`.
    pub values: IndexMap<&'static str, String>,
    /// Sentences that say how to fix the error.
    pub hints: Vec<String>,
    /// For an error in a pack or a scenario: each problem, with its location.
    pub diagnostics: Vec<Diagnostic>,
}

impl From<&Error> for ErrorReport {
    fn from(error: &Error) -> Self {
        let (hints, diagnostics) = (error.hints().to_vec(), error.diagnostics().to_vec());
        Self { error: error.to_string(), kind: error.kind(), values: error.values().clone(), hints, diagnostics }
    }
}
