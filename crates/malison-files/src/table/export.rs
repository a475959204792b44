//! Exports a table as CSV, Markdown or a pack.

use itertools::Itertools;
use malison::dice::Range;
use toml::Value;
use toml_writer::ToTomlKey;

use super::dice::{D66_EXPRESSION, DiceFormula};
use super::{Row, Table};
use crate::escape::{escape_markdown_cell, format_csv_line};
use crate::secret::markup::escape_delimiters;

impl Table {
    /// Formats a title row, a header with the dice, and the rows. Ranges are written `1 to 5`, which no spreadsheet
    /// parses as a date.
    pub fn to_csv(&self) -> String {
        let lines = self.build_cell_rows(format!("Roll ({})", self.dice), |range| match range {
            Range { from: 0.., to } if to < i64::MAX => range.to_string().replace('-', " to "),
            _ => range.to_string(),
        });
        let title = (0..lines[0].len()).map(|column| if column == 0 { self.name.as_str() } else { "" });
        let rows = lines.iter().map(|cells| format_csv_line(cells.iter().map(|cell| escape_delimiters(cell)))).join("");
        let csv = format_csv_line(title.map(escape_delimiters)) + &rows;
        // Without a byte order mark, Excel decodes the file with the system code page.
        if csv.is_ascii() { csv } else { format!("\u{feff}{csv}") }
    }

    /// A heading and a pipe table, which Obsidian's Dice Roller can roll.
    pub fn to_markdown(&self) -> String {
        let lines = self.build_cell_rows(format!("dice: {}", self.get_portable_dice()), |range| range.to_string());
        let format_line =
            |cells: &Vec<String>| format!("| {} |\n", cells.iter().map(|cell| escape_markdown_cell(cell)).join(" | "));
        let (header, delimiter_row) = (format_line(&lines[0]), " --- |".repeat(lines[0].len()));
        format!(
            "## {}\n\n{header}|{delimiter_row}\n{}",
            escape_markdown_cell(&self.name),
            lines[1..].iter().map(format_line).join("")
        )
    }

    /// Formats a pack for `game` that replaces the table `table_key` with this one. If `known` is true, players see
    /// its rolls.
    pub fn to_pack(&self, table_key: &str, pack_name: &str, game: &str, known: bool) -> String {
        let about = format!("An imported table in place of {table_key}.");
        let [pack_name, game, about, label, dice] = [pack_name, game, &about, &self.name, &self.dice].map(Value::from);
        let (key, formula) = (table_key.to_toml_key(), DiceFormula::parse(&self.dice));
        // Tables often have rows outside their dice's range, for modifiers that Malison's rules may not have.
        let is_unreachable =
            |row: &Row| formula.as_ref().is_ok_and(|dice| dice.clamp_to_results(row.range()).is_none());
        let spare_rows_line = if self.rows.iter().any(is_unreachable) { "spare_rows = true\n" } else { "" };
        let row = |row: &Row| {
            let parts = ["name", "symptom", "note", "secret"].into_iter().zip(get_text_fields(row));
            let fields: toml::Table = parts.filter_map(|(field, text)| Some((field.into(), text?.into()))).collect();
            format!("{} = {}\n", Value::from(row.range().to_string()), Value::from(fields))
        };
        format!(
            "[pack]\nname = {pack_name}\ngame = {game}\nabout = {about}\n\n\
             [tables.{key}]\nreplace = true\nlabel = {label}\ndice = {dice}\nknown = {known}\n{spare_rows_line}\n\
             [tables.{key}.rows]\n{}",
            self.rows.iter().map(row).join("")
        )
    }

    /// Expands `1d66`, which other programs interpret as one 66-sided die.
    pub(super) fn get_portable_dice(&self) -> &str {
        if self.dice == "1d66" { D66_EXPRESSION } else { &self.dice }
    }

    /// Returns the header and the rows, omitting columns that are empty in every row.
    fn build_cell_rows(&self, dice: String, format_range: impl Fn(Range) -> String) -> Vec<Vec<String>> {
        let used_columns = (0..4)
            .filter(|&column| column == 0 || self.rows.iter().any(|row| get_text_fields(row)[column].is_some()))
            .collect_vec();
        let build_line = |roll: String, parts: [Option<&str>; 4]| {
            [roll]
                .into_iter()
                .chain(used_columns.iter().map(|&column| parts[column].unwrap_or_default().into()))
                .collect()
        };
        let header = build_line(
            dice,
            [if used_columns.len() == 1 { "Result" } else { "Name" }, "Symptom", "Note", "GM only"].map(Some),
        );
        [header]
            .into_iter()
            .chain(self.rows.iter().map(|row| build_line(format_range(row.range()), get_text_fields(row))))
            .collect()
    }
}

fn get_text_fields(row: &Row) -> [Option<&str>; 4] {
    [Some(row.title()), row.symptom.as_deref(), row.note.as_deref(), row.secret.as_deref()]
}
