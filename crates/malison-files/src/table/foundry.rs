//! Foundry VTT's roll tables, of versions 10 to 13.

use std::sync::LazyLock;

use html_escape::encode_text;
use itertools::Itertools;
use malison::dice::Range;
use malison::error;
use regex_lite::Regex;
use serde::Deserialize;
use serde_json::json;

use super::draft::{DraftRow, TableDraft};
use super::{Row, Table};
use crate::secret::html::split_html;
use crate::secret::markup::{escape_delimiters, split_markup};
use crate::secret::{SplitText, append_secret};
use crate::source::{LenientInteger, parse_documents};
use crate::{Error, Location};

/// `@UUID[Item.abc]{Horns}` is a link that shows as `Horns`.
static LINK_PATTERN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"@\w+\[[^\]]*\]\{([^}]*)\}").expect("the regex is valid"));

#[derive(Deserialize)]
struct RollTable {
    name: Option<String>,
    formula: Option<String>,
    results: Option<Vec<TableResult>>,
}

#[derive(Deserialize)]
struct TableResult {
    range: Option<Vec<serde_json::Value>>,
    /// HTML, up to version 12.
    text: Option<String>,
    name: Option<String>,
    /// HTML, from version 13.
    description: Option<String>,
    flags: Option<Flags>,
}

#[derive(Deserialize)]
struct Flags {
    malison: Option<MalisonFlags>,
}

/// Row data that Foundry has no field for.
#[derive(Default, Deserialize)]
#[serde(default)]
struct MalisonFlags {
    symptom: Option<String>,
    or_less: bool,
    or_more: bool,
}

pub fn parse_drafts(json: &str) -> Result<Vec<TableDraft>, Error> {
    let build_draft = |table: RollTable| {
        let results =
            table.results.ok_or_else(|| Error::new("this JSON is not a Foundry roll table: it has no `results`"))?;
        Ok(TableDraft {
            name: table.name,
            dice: table.formula.filter(|formula| !formula.trim().is_empty()),
            entries: results.into_iter().zip(1..).map(|(result, number)| convert_result(result, number)).collect(),
            ..TableDraft::default()
        })
    };
    parse_documents(json)?.into_iter().map(build_draft).collect()
}

fn convert_result(result: TableResult, number: usize) -> DraftRow {
    let malison_flags = result.flags.and_then(|flags| flags.malison).unwrap_or_default();
    let end = |value| LenientInteger::try_from(value).ok().and_then(|LenientInteger(end)| i32::try_from(end).ok());
    let range = match result.range.into_iter().flatten().map(end).collect_tuple() {
        Some((Some(from), Some(to))) if from <= to => Ok(Range {
            from: if malison_flags.or_less { i64::MIN } else { from.into() },
            to: if malison_flags.or_more { i64::MAX } else { to.into() },
        }),
        _ => Err(error!(InvalidFile, "`range` should be two whole numbers, the lower first")),
    };
    let parse_html = |html: Option<String>| match html.unwrap_or_default() {
        html if html.contains('@') => split_html(&LINK_PATTERN.replace_all(&html, "$1")),
        html => split_html(&html),
    };
    let (mut name, note) = (split_markup(&result.name.unwrap_or_default()), parse_html(result.description));
    if name.visible.trim().is_empty() && note.visible.trim().is_empty() {
        let text = parse_html(result.text);
        name.visible = text.visible;
        append_secret(&mut name.secret, &text.secret);
    }
    let SplitText { visible: name, mut secret } = name;
    append_secret(&mut secret, &note.secret);
    let symptom = malison_flags.symptom.unwrap_or_default();
    DraftRow { location: Location::Result(number), range, name, symptom, note: note.visible, secret }
}

impl Table {
    /// JSON for a Foundry roll table's "Import Data", with the fields of both version 13 and those before.
    pub fn to_foundry(&self) -> String {
        let escape_html = |text: &str| encode_text(text).replace('@', "&#64;");
        // `type` is left to its default, which is text, since versions spell that differently.
        let format_result = |(index, row): (usize, &Row)| {
            let secret_section = row.secret.as_deref().map(|secret| {
                format!(r#"<section class="secret" id="secret-{index:016}"><p>{}</p></section>"#, escape_html(secret))
            });
            json!({
                "range": [row.from, row.to],
                "weight": row.to.saturating_sub(row.from).saturating_add(1),
                "text": escape_html(&row.text),
                "name": escape_delimiters(row.title()),
                "description": escape_html(row.note.as_deref().unwrap_or_default()) + &secret_section.unwrap_or_default(),
                "flags": { "malison": { "symptom": row.symptom, "or_less": row.or_less, "or_more": row.or_more } },
            })
        };
        let results: Vec<_> = self.rows.iter().enumerate().map(format_result).collect();
        let table =
            json!({ "name": self.name, "formula": self.get_portable_dice(), "replacement": true, "results": results });
        format!("{table:#}\n")
    }
}
