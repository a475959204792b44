//! Characters from a spreadsheet or a Foundry export.

mod actor;
mod import;
mod party;

use std::collections::HashMap;

use malison::names;
use serde::Serialize;

use crate::grid::{delimited, markdown};
use crate::source::Source;
use crate::{Error, Location};
pub use import::Import;

/// A character as parsed from a file. The headings are interpreted later, against a ruleset.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Character {
    /// The name.
    pub name: String,
    /// The source location, for error messages.
    pub place: Location,
    /// The game, if the file specifies one.
    pub game: Option<String>,
    /// The heading and raw text of each non-empty cell.
    pub values: Vec<(String, String)>,
    /// Each `mutation` or `malignancy`, with its name.
    pub records: Vec<(String, String)>,
}

/// Reads a party from CSV, TSV, xlsx or a Markdown table, or Imperium Maledictum actors from a Foundry export.
///
/// The format is detected from the content.
pub fn read_characters(bytes: &[u8]) -> Result<Vec<Character>, Error> {
    let characters = match Source::detect(bytes)? {
        Source::Json(json) => actor::parse_actors(&json)?,
        Source::Workbook(sheets) => party::parse_characters(&sheets)?,
        Source::Text(text) => match markdown::parse_grids(&text)? {
            tables if !tables.is_empty() => party::parse_characters(&tables)?,
            _ => {
                let separator = delimited::detect_separator(&text, party::has_heading).unwrap_or(b',');
                party::parse_characters(&[delimited::parse_grid(&text, separator)?])?
            }
        },
    };
    if characters.is_empty() {
        return Err(Error::new("found no characters. Give each a row, under a header that has a `Name` column"));
    }
    let mut locations_by_name = HashMap::new();
    let duplicates =
        characters.iter().filter_map(|Character { name, place: location, .. }| {
            let earlier_location = locations_by_name.insert(names::normalize_name(name), location)?;
            Some(location.to_diagnostic(format!(
                "`{name}` is also on {earlier_location}. Give each character a name of their own"
            )))
        });
    Error::ok_if_empty(duplicates.collect(), characters)
}
