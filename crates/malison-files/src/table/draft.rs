//! An unvalidated table, and the validation that converts it to a `Table`.

use malison::dice::Range;

use super::dice::DiceFormula;
use super::{Row, Table};
use crate::limits::MAX_CELL_LENGTH;
use crate::secret::append_secret;
use crate::secret::markup::split_markup;
use crate::{Diagnostic, Error, Location};

#[derive(Default)]
pub struct TableDraft {
    pub name: Option<String>,
    /// The heading of the text column, used as a fallback table name.
    pub subject: Option<String>,
    pub dice: Option<String>,
    pub entries: Vec<DraftRow>,
    /// Errors that are not specific to one row.
    pub diagnostics: Vec<Diagnostic>,
    /// A hint about an alternative interpretation of the file, appended to the first overlap error.
    pub overlap_hint: &'static str,
}

pub struct DraftRow {
    pub location: Location,
    pub range: Result<Range, malison::Error>,
    pub name: String,
    pub symptom: String,
    pub note: String,
    pub secret: String,
}

impl DraftRow {
    pub fn new(location: Location, range: Result<Range, malison::Error>, name: impl Into<String>) -> Self {
        Self { location, range, name: name.into(), symptom: String::new(), note: String::new(), secret: String::new() }
    }

    pub fn text_fields(&self) -> [&str; 4] {
        [&self.name, &self.symptom, &self.note, &self.secret]
    }

    /// Moves comments and hidden elements from the visible fields to `secret`, and removes their markup.
    pub fn extract_secrets(&mut self) {
        let secret = split_markup(&self.secret);
        self.secret = secret.visible;
        append_secret(&mut self.secret, &secret.secret);
        for field in [&mut self.name, &mut self.symptom, &mut self.note] {
            let split = split_markup(field);
            *field = split.visible;
            append_secret(&mut self.secret, &split.secret);
        }
    }
}

/// A successfully parsed range and its source location.
struct LocatedRange {
    range: Range,
    location: Location,
    /// The previous row's range is invalid, so a gap before this row is not reported.
    follows_invalid: bool,
}

impl TableDraft {
    pub fn validate(mut self) -> Result<Table, Error> {
        self.normalize_trailing_zero();
        let (mut rows, mut located_ranges, mut is_previous_invalid) = (Vec::new(), Vec::new(), false);
        for entry in std::mem::take(&mut self.entries) {
            let (location, [name, symptom, note, secret]) = (entry.location, entry.text_fields());
            let follows_invalid = std::mem::replace(&mut is_previous_invalid, entry.range.is_err());
            let range = match &entry.range {
                Ok(range) => *range,
                Err(error) => {
                    self.diagnostics.push(location.to_diagnostic(error));
                    continue;
                }
            };
            let row = Row::new(range, name, symptom, note).with_secret(secret);
            if row.text.is_empty() && row.secret.is_some() {
                let hint = "Give it a name that players may see, outside any comment or GM-only column";
                self.diagnostics
                    .push(location.to_diagnostic(format!("the row for {range} has only GM-only text. {hint}")));
            } else if row.text.is_empty() {
                self.diagnostics.push(location.to_diagnostic(format!("the row for {range} has no text")));
            } else if entry.text_fields().iter().any(|field| field.chars().count() > MAX_CELL_LENGTH) {
                self.diagnostics.push(
                    location.to_diagnostic(format!("a row's text may have {MAX_CELL_LENGTH} characters at most")),
                );
            }
            rows.push(row);
            located_ranges.push(LocatedRange { range, location, follows_invalid });
        }
        rows.sort_by_key(Row::range);
        located_ranges.sort_by_key(|row| row.range);
        let ranges: Vec<Range> = located_ranges.iter().map(|row| row.range).collect();
        let formula = DiceFormula::for_rows(self.dice.as_deref(), &ranges);
        self.check_coverage(&located_ranges, formula.as_ref().ok(), is_previous_invalid);
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.place);
        match formula {
            Ok(formula) => {
                let table = Table { name: self.name.unwrap_or_default(), dice: String::new(), rows };
                Error::ok_if_empty(self.diagnostics, table.with_formula(formula))
            }
            Err(error) => {
                if !located_ranges.is_empty() || self.diagnostics.is_empty() {
                    self.diagnostics.push(Diagnostic { table: None, place: None, message: error.to_string() });
                }
                Err(Error::from_diagnostics(self.diagnostics))
            }
        }
    }

    /// Treats a final `0` after 9, 99 or 999 as the die's maximum, since spreadsheets convert `00` to `0`.
    fn normalize_trailing_zero(&mut self) {
        if let [.., DraftRow { range: Ok(previous), .. }, DraftRow { range: Ok(last), .. }] = &mut self.entries[..]
            && *last == (Range { from: 0, to: 0 })
            && matches!(previous.to, 9 | 99 | 999)
        {
            *last = Range { from: previous.to + 1, to: previous.to + 1 };
        }
    }

    /// Reports each overlap and gap in `rows`, which must be in ascending order.
    fn check_coverage(&mut self, rows: &[LocatedRange], formula: Option<&DiceFormula>, is_last_invalid: bool) {
        let Some(first) = rows.first() else { return };
        let clamp_to_results = |gap: Option<Range>| formula?.clamp_to_results(gap?);
        let dice = formula.map_or("", |formula| &formula.text);
        let dice_hint = if self.dice.is_some() { "" } else { ". If those are not the dice, name them in the heading" };
        let below = first.range.from.checked_sub(1).map(|to| Range { to, ..Range::ALL });
        if let Some(gap) = clamp_to_results(below).filter(|_| !first.follows_invalid) {
            self.diagnostics.push(
                first
                    .location
                    .to_diagnostic(format!("gap at {}, before the first row on {dice}{dice_hint}", format_range(gap))),
            );
        }
        let mut highest = first;
        for row in &rows[1..] {
            let (current_text, highest_text) =
                (format_range(row.range), format!("{} on {}", format_range(highest.range), highest.location));
            if let Some(overlap) = row.range.intersect(highest.range) {
                let overlap_hint = std::mem::take(&mut self.overlap_hint);
                self.diagnostics.push(row.location.to_diagnostic(format!(
                    "overlap at {}: {current_text} meets {highest_text}{overlap_hint}",
                    format_range(overlap)
                )));
            } else if highest.range.to + 1 < row.range.from && !row.follows_invalid {
                let gap = Range { from: highest.range.to + 1, to: row.range.from - 1 };
                // Outside the dice's range every integer must be covered, since a modifier can produce it.
                let is_outside_dice = formula.is_none_or(|formula| formula.get_bounds().intersect(gap) != Some(gap));
                if let Some(gap) = if is_outside_dice { Some(gap) } else { clamp_to_results(Some(gap)) } {
                    self.diagnostics.push(
                        row.location.to_diagnostic(format!(
                            "gap at {}: {current_text} follows {highest_text}",
                            format_range(gap)
                        )),
                    );
                }
            }
            if row.range.to > highest.range.to {
                highest = row;
            }
        }
        let above = highest.range.to.checked_add(1).map(|from| Range { from, ..Range::ALL });
        if let Some(gap) = clamp_to_results(above).filter(|_| !is_last_invalid) {
            self.diagnostics.push(
                highest
                    .location
                    .to_diagnostic(format!("gap at {}, after the last row on {dice}{dice_hint}", format_range(gap))),
            );
        }
    }
}

/// Formats `range` with an en dash, unless it starts below zero.
fn format_range(range: Range) -> String {
    if range.from < 0 { range.to_string() } else { range.to_string().replace('-', "–") }
}
