//! Detects the format of an input file from its bytes.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::grid::{Grid, workbook};
use crate::limits::{MAX_BYTES, MAX_CELLS, MAX_ROWS, check_limit};
use crate::text::{parse_integer, strip_ansi_colors, truncate_text};
use crate::{Error, decode_text};
use malison::error;

pub enum Source {
    Workbook(Vec<Grid>),
    Json(String),
    /// Line endings are normalized to `\n`.
    Text(String),
}

impl Source {
    pub fn detect(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() > MAX_BYTES {
            return Err(Error::limit_exceeded(format!(
                "the file is larger than {} MB, which is the limit",
                MAX_BYTES >> 20
            )));
        }
        let text = match bytes {
            [b'P', b'K', 3, 4, ..] => return workbook::parse_grids(bytes).map(Self::Workbook),
            [b'%', b'P', b'D', b'F', ..] => Err("this is a PDF. Copy the table out of it, and paste it as text"),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Err("this is an old or locked Office file. Save it as xlsx or CSV"),
            _ => Ok(strip_ansi_colors(&decode_text(bytes)).replace("\r\n", "\n").replace('\r', "\n")),
        };
        let text = strip_code_fence(text.map_err(Error::new)?);
        match text.trim() {
            _ if text.contains('\0') => Err(Error::new("this is not text or a workbook. Save it as xlsx or UTF-8")),
            trimmed if trimmed.ends_with('\u{fffd}') => {
                Err(Error::new("cannot read the last letter. Save the file as UTF-8"))
            }
            "" => Err(Error::new("the file is empty")),
            trimmed if is_json(trimmed) => {
                check_limit(text.matches(['{', ',']).count(), MAX_CELLS, "values")?;
                Ok(Self::Json(text))
            }
            _ => {
                check_limit(
                    text.lines().filter(|line| line.contains(char::is_alphanumeric)).count(),
                    MAX_ROWS,
                    "rows",
                )?;
                Ok(Self::Text(text))
            }
        }
    }
}

/// Removes the code fence that chat programs put around a whole file. Line numbers are preserved.
fn strip_code_fence(text: String) -> String {
    let content = text.trim_end().strip_prefix("```").and_then(|rest| rest[rest.find('\n')?..].strip_suffix("```"));
    content.filter(|content| !content.contains("```")).map(String::from).unwrap_or(text)
}

/// JSON after a `//` comment also counts, so that its numbers are not parsed as pasted rows.
fn is_json(text: &str) -> bool {
    let mut characters = text.chars().filter(|c| !c.is_whitespace());
    matches!((characters.next(), characters.next()), (Some('{'), Some('"' | '}')) | (Some('['), Some('{' | ']')))
        || text.starts_with("//") && text.ends_with('}')
}

/// Parses a Foundry export, which is one document or an array of them.
pub fn parse_documents<T: DeserializeOwned>(json: &str) -> Result<Vec<T>, Error> {
    let is_list = json.trim_start().starts_with('[');
    let documents =
        if is_list { serde_json::from_str(json) } else { serde_json::from_str(json).map(|document| vec![document]) };
    documents.map_err(|error| {
        Error::new(format!("cannot read this as a Foundry export: {}", truncate_text(&error.to_string())))
    })
}

/// An integer stored as a JSON number or string. Foundry stores form input without converting it.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub struct LenientInteger(pub i64);

impl TryFrom<serde_json::Value> for LenientInteger {
    type Error = malison::Error;

    fn try_from(value: serde_json::Value) -> Result<Self, malison::Error> {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        parse_integer(&text)
            .map(Self)
            .ok_or_else(|| error!(InvalidInput, "{value} is not a whole number", value = value))
    }
}
