//! Size and character limits on a pack's TOML, checked before deserialization.

use itertools::Itertools;
use serde::Deserialize;
use toml::de::{DeTable, DeValue, Deserializer};
use toml::{Table, Value};

use super::location::{LocatedError, MAX_DIAGNOSTICS, Path};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::{Error, error};

const MAX_NESTING: usize = 40;
/// The maximum number of keys in a table or values in a list. The `rows` of a roll table are exempt.
const MAX_ENTRIES: usize = 500;
const MAX_NAME_LENGTH: usize = 200;
const MAX_TEXT_LENGTH: usize = 20_000;

/// Parses `text` as TOML, and reports the first error on each line. `file` is used in diagnostics.
pub fn parse_toml(file: &str, text: &str) -> Result<Table, Diagnostics> {
    let (table, errors) = DeTable::parse_recoverable(text);
    if !errors.is_empty() {
        let diagnostics = errors.iter().take(MAX_DIAGNOSTICS).map(|error| convert_toml_error(file, text, error));
        return Err(diagnostics.unique_by(|diagnostic| diagnostic.line).collect());
    }
    // The parser limits brackets and dotted keys each by themselves, but together they can overflow the stack.
    let mut level = table.get_ref().values().collect_vec();
    for _ in 0..MAX_NESTING {
        let values = || level.iter().map(|value| value.get_ref());
        let list_items = values().filter_map(DeValue::as_array).flat_map(|list| list.iter());
        level = values().filter_map(DeValue::as_table).flat_map(|table| table.values()).chain(list_items).collect();
    }
    if let Some(deepest) = level.first() {
        let error = error!(LimitExceeded, "tables and lists may nest {limit} deep at most", limit = MAX_NESTING);
        return Err(error.into_diagnostic(file, text, deepest.span()).into());
    }
    Table::deserialize(Deserializer::from(table)).map_err(|error| convert_toml_error(file, text, &error).into())
}

fn convert_toml_error(file: &str, text: &str, error: &toml::de::Error) -> Diagnostic {
    Diagnostic::new(file, text, error.span().unwrap_or_default(), error.message().trim().into(), Vec::new())
}

/// Returns an error for each key or value in `pack` that exceeds a limit, has a control character or misuses `replace`.
pub fn validate_toml(pack: &Table) -> Vec<LocatedError> {
    let mut validator = TomlValidator::default();
    validator.visit_table(pack);
    validator.errors
}

#[derive(Default)]
struct TomlValidator {
    path: Path,
    errors: Vec<LocatedError>,
}

/// Whether `text` has a control character that a terminal could interpret.
fn has_control_characters(text: &str) -> bool {
    text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\r' | '\t'))
}

impl TomlValidator {
    fn visit_table(&mut self, table: &Table) {
        table.iter().for_each(|(key, value)| self.visit_entry(key, value));
    }

    fn visit_entry(&mut self, key: &str, value: &Value) {
        self.path.push(key.into());
        match (self.check_entry(key, value), value) {
            (Some(error), _) if self.errors.len() < MAX_DIAGNOSTICS => self.errors.push((self.path.clone(), error)),
            (None, Value::Table(table)) => self.visit_table(table),
            (None, Value::Array(values)) => {
                values.iter().enumerate().for_each(|(index, value)| self.visit_entry(&index.to_string(), value));
            }
            _ => {}
        }
        self.path.pop();
    }

    fn check_entry(&self, key: &str, value: &Value) -> Option<Error> {
        let text = value.as_str().unwrap_or_default();
        let max_length = if ["label", "one", "plural"].contains(&key) { MAX_NAME_LENGTH } else { MAX_TEXT_LENGTH };
        let is_rows = key == "rows" && self.path.len() == 3 && self.path[0] == "tables";
        let entry_count = value.as_table().map(Table::len).or(value.as_array().map(Vec::len)).filter(|_| !is_rows);
        Some(if key.chars().count() > MAX_NAME_LENGTH {
            error!(LimitExceeded, "a key may be {limit} characters long at most", limit = MAX_NAME_LENGTH)
        } else if has_control_characters(key) || has_control_characters(text) {
            error!(InvalidFile, "this contains a control character").with_hint("Remove it")
        } else if text.chars().count() > max_length {
            error!(LimitExceeded, "`{key}` may be {limit} characters long at most", key = key, limit = max_length)
        } else if entry_count > Some(MAX_ENTRIES) {
            error!(LimitExceeded, "`{key}` may have {limit} entries at most", key = key, limit = MAX_ENTRIES)
        } else if key == "replace" && (self.path.len() == 1 || !value.is_bool()) {
            error!(
                InvalidFile,
                "`replace` is misplaced or not a boolean: write `replace = true` inside the table that replaces an earlier one"
            )
        } else {
            return None;
        })
    }
}
