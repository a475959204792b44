//! Renders text with the values of a sheet.

use super::{Cursor, Game, Part, Record, RecordKindId, Sheet, Text};
use crate::formatting::format_signed;

impl Text {
    /// Renders the text for `sheet`, with `current_record` as [`Cursor::Current`].
    pub fn render(&self, game: &Game, sheet: &Sheet, current_record: Option<&Record>) -> String {
        let Some((_, parts)) =
            self.0.iter().find(|(condition, _)| condition.evaluate_with_record(sheet, current_record) != 0)
        else {
            return String::new();
        };
        let get_description = |kind: &RecordKindId, cursor: &Cursor| {
            cursor.find_record(*kind, sheet, current_record).map(|record| &record.description)
        };
        let mut text = String::new();
        for part in parts {
            match part {
                Part::Literal(literal) => text += literal,
                Part::Value(expr, kind) => {
                    text += &game.format_value(*kind, expr.evaluate_with_record(sheet, current_record))
                }
                Part::Signed(expr) => text += &format_signed(expr.evaluate_with_record(sheet, current_record)),
                Part::Name(kind, cursor) => {
                    text += get_description(kind, cursor).map_or("", |description| &description.name)
                }
                Part::Symptom(kind, cursor) => {
                    text += get_description(kind, cursor).map_or("", |description| &description.symptom)
                }
                Part::Note(kind, cursor) => {
                    text += get_description(kind, cursor).map_or("", |description| &description.note)
                }
            }
        }
        text.truncate(text.trim_end().len());
        text
    }
}
