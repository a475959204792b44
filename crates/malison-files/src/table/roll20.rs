//! Parses the chat commands that Roll20's TableExport script writes.

use super::draft::{DraftRow, TableDraft};
use super::weights;
use crate::limits::{MAX_TABLES, check_limit};
use crate::secret::SplitText;
use crate::secret::html::split_html;
use crate::text::{normalize_text, truncate_text};
use crate::{Error, Location};
use malison::error;

const TABLE_COMMAND: &str = "!import-table";
const ITEM_COMMAND: &str = "!import-table-item";
const ESCAPES: [(&str, &str); 4] =
    [("<%%91%%>", "["), ("<%%93%%>", "]"), ("<%%-%%>", "--"), ("[TABLEEXPORT:ESCAPE]", " --")];

pub fn matches_format(text: &str) -> bool {
    text.lines().any(|line| line.trim_start().starts_with(TABLE_COMMAND))
}

pub fn parse_drafts(text: &str) -> Result<Vec<TableDraft>, Error> {
    let mut tables: Vec<(TableDraft, Vec<String>)> = Vec::new();
    for (line, line_number) in text.lines().zip(1..) {
        let line = normalize_text(line);
        let mut fields = line.split(" --").map(str::trim);
        // Copied from the chat, a command may follow the sender's name.
        if !fields.next().is_some_and(|command| command.ends_with(ITEM_COMMAND)) {
            continue;
        }
        let [table, item, weight] = [(); 3].map(|()| fields.next().unwrap_or_default());
        let name = Some(truncate_text(&unescape_field(table)));
        let index = tables.iter().position(|(draft, _)| draft.name == name).unwrap_or_else(|| {
            tables.push((TableDraft { name, ..TableDraft::default() }, Vec::new()));
            tables.len() - 1
        });
        check_limit(tables.len(), MAX_TABLES, "tables")?;
        let (draft, weights) = &mut tables[index];
        let SplitText { visible, secret } = split_html(&unescape_field(item));
        draft.entries.push(DraftRow {
            secret,
            ..DraftRow::new(Location::Line(line_number), Err(error!(InvalidFile, "the row has no weight")), visible)
        });
        // The script gives an item without a weight the weight 1.
        weights.push(if weight.is_empty() { "1" } else { weight }.into());
    }
    let finish_draft = |(mut draft, cells): (TableDraft, Vec<String>)| {
        weights::assign_ranges(&mut draft, &cells.iter().map(String::as_str).collect::<Vec<_>>(), false);
        draft
    };
    Ok(tables.into_iter().map(finish_draft).collect())
}

fn unescape_field(field: &str) -> String {
    ESCAPES.iter().fold(field.into(), |text: String, (escape, replacement)| text.replace(escape, replacement))
}
