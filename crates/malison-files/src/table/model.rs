//! A roll table and its rows.

use super::dice;
use crate::text::normalize_text;
use itertools::Itertools;
use malison::dice::Range;
use serde::Serialize;

/// A roll table. An imported table has exactly one row for every result of its dice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Table {
    /// The table's name.
    pub name: String,
    /// Such as `1d100`, `2d6` or `1d3-2`.
    pub dice: String,
    /// In ascending order.
    pub rows: Vec<Row>,
}

impl Table {
    /// Creates a table for export, without validation. Open-ended rows get `from` and `to` from the bounds of `dice`.
    pub fn new(name: &str, dice: &str, mut rows: Vec<Row>) -> Self {
        rows.sort_by_key(Row::range);
        let table = Self { name: normalize_text(name), dice: dice.into(), rows };
        match dice::DiceFormula::parse(dice) {
            Ok(formula) => table.with_formula(formula),
            Err(_) => table,
        }
    }

    /// Lists warnings for rows that instruct a reroll, which is not executed and is treated as an ordinary result,
    /// and for rows whose visible text is labelled as GM-only.
    pub fn list_warnings(&self) -> Vec<String> {
        let reroll_phrases = ["roll twice", "roll again", "roll two", "roll three", "reroll", "re-roll"];
        let rows = self
            .rows
            .iter()
            .filter(|row| reroll_phrases.iter().any(|phrase| row.text.to_lowercase().starts_with(phrase)));
        let hint = "will be given as a result like any other. If it comes up, `amend` that die, or `adjust` the sheet";
        let reroll_warnings = rows.map(|row| format!("Row {}, “{}”, {hint}.", row.range(), row.text));
        let label_warnings = self.rows.iter().filter_map(|row| {
            let visible = format!("{} {}", row.text, row.symptom.as_deref().unwrap_or_default()).to_lowercase();
            let label = SECRET_LABELS.iter().find(|label| visible.contains(*label))?;
            let hint = "To hide that part, put it between `%%` marks or in a column headed `GM only`";
            Some(format!("Row {} says “{label}” in text that players can see. {hint}.", row.range()))
        });
        reroll_warnings.chain(label_warnings).collect()
    }

    pub(super) fn with_formula(mut self, formula: dice::DiceFormula) -> Self {
        let bounds = formula.get_bounds();
        for row in &mut self.rows {
            let Range { from, to } = row.range();
            row.from = if row.or_less { bounds.from.min(to) } else { from };
            row.to = if row.or_more { bounds.to.max(from) } else { to };
        }
        Self { dice: formula.text, ..self }
    }
}

/// Lower-case labels that suggest GM-only text, but do not delimit it.
const SECRET_LABELS: [&str; 5] = ["gm only", "gm-only", "gm note", "dm only", "secret:"];
/// The maximum number of words before a colon that are parsed as a name.
const MAX_NAME_WORDS: usize = 5;

/// One row of a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Row {
    /// The lowest result.
    pub from: i64,
    /// The highest result.
    pub to: i64,
    /// The display text: the name, then a colon and the note.
    pub text: String,
    /// The name alone, if the row also has a symptom or a note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The first thing that the character notices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symptom: Option<String>,
    /// The description.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Text for the GM only. It is never part of `text`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
    /// Whether the row also covers every result below `from`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub or_less: bool,
    /// Whether the row also covers every result above `to`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub or_more: bool,
}

impl Row {
    /// Creates a row. An empty `symptom` or `note` becomes `None`. If `name` is empty, `note` is used as the name.
    pub fn new(range: Range, name: &str, symptom: &str, note: &str) -> Self {
        let [mut name, symptom, mut note] =
            [name, symptom, note].map(|part| Some(normalize_text(part)).filter(|text| !text.is_empty()));
        if name.is_none() {
            name = note.take();
        }
        // Books print a row as `Iron Skin: gain 2 Armour`.
        let split_name = name.as_ref().filter(|_| note.is_none()).and_then(|text| text.split_once(": "));
        if let Some((prefix, rest)) = split_name.filter(|(prefix, _)| {
            (1..=MAX_NAME_WORDS).contains(&prefix.split_whitespace().count())
                && !prefix.ends_with(' ')
                && !prefix.contains(['(', '[', '"', '“'])
        }) {
            (name, note) = (Some(prefix.to_owned()), Some(rest.to_owned()));
        }
        Self {
            from: range.from,
            to: range.to,
            text: name.iter().chain(&note).join(": "),
            name: name.filter(|_| symptom.is_some() || note.is_some()),
            symptom,
            note,
            secret: None,
            or_less: range.from == i64::MIN,
            or_more: range.to == i64::MAX,
        }
    }

    /// Sets the GM-only text. An empty `secret` becomes `None`.
    #[must_use]
    pub fn with_secret(self, secret: &str) -> Self {
        Self { secret: Some(normalize_text(secret)).filter(|secret| !secret.is_empty()), ..self }
    }

    /// The results that the row covers, with `i64::MIN` or `i64::MAX` for an open end.
    pub fn range(&self) -> Range {
        Range {
            from: if self.or_less { i64::MIN } else { self.from },
            to: if self.or_more { i64::MAX } else { self.to },
        }
    }

    /// Returns `name`, or `text` if `name` is `None`.
    pub fn title(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.text)
    }
}
