//! The text of a pack.

use serde::{Deserialize, Serialize};

/// The text of one pack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PackFile {
    /// Where it came from, for messages.
    pub file: String,
    /// Its TOML.
    pub text: String,
    /// Whether it is one of the printed rulesets, rather than a house rule.
    #[serde(default)]
    pub built_in: bool,
}

impl PackFile {
    /// A house-rule pack.
    pub fn new(file: impl Into<String>, text: impl Into<String>) -> Self {
        Self { file: file.into(), text: text.into(), built_in: false }
    }
}
