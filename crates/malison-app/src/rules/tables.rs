//! Use cases for roll tables: read, list, import and export them.

use itertools::Itertools;
use malison::{Error, PackFile, bail};
use malison_campaign::RulesChange;
use malison_files::{RulesTable, Table};
use serde::Serialize;

use crate::files::convert_file_error;
use crate::snapshot::Snapshot;

/// A table of the rules, in a list.
#[derive(Clone, Debug, Serialize)]
pub struct TableSummary {
    /// Its name in commands.
    pub name: String,
    /// Its title.
    pub label: String,
    /// Its dice.
    pub dice: String,
    /// The number of rows.
    #[serde(rename = "rows")]
    pub row_count: usize,
    /// Whether its rows are only text, so that it can be replaced.
    pub descriptive: bool,
    /// The name of its game.
    #[serde(skip)]
    pub game_label: String,
}

/// The formats that a table is exported in.
#[derive(Clone, Copy, Debug)]
pub enum TableFormat {
    /// Comma-separated values.
    Csv,
    /// A Markdown table.
    Markdown,
    /// A Foundry VTT roll table.
    Foundry,
}

/// The replacement of some of the rules' tables.
#[derive(Clone, Debug)]
pub struct TableImport {
    /// The names of the tables that it replaces.
    pub replaced_names: Vec<String>,
    /// The changes that replace them.
    pub changes: Vec<RulesChange>,
}

/// Reads every table in a file.
pub fn read_tables(bytes: &[u8], file_name: Option<&str>) -> Result<Vec<Table>, Error> {
    malison_files::read_tables(bytes, file_name).map_err(|error| convert_file_error(error, file_name))
}

/// Reads the only table in a file, or the one with the name or number in `selector`.
pub fn read_table(bytes: &[u8], file_name: Option<&str>, selector: Option<&str>) -> Result<Table, Error> {
    malison_files::read_table(bytes, file_name, selector).map_err(|error| convert_file_error(error, file_name))
}

fn summarize_table(table: RulesTable) -> TableSummary {
    let Table { name: label, dice, rows } = table.to_table();
    let game_label = table.ruleset.game.label.clone();
    TableSummary {
        name: table.get_qualified_name(),
        label,
        dice,
        row_count: rows.len(),
        descriptive: table.is_descriptive(),
        game_label,
    }
}

impl Snapshot {
    /// The tables of one game, or of all.
    pub fn list_tables(&self, game: Option<&str>) -> Result<Vec<TableSummary>, Error> {
        let game = game.map(|game| self.rules.get_ruleset(game)).transpose()?;
        let tables = RulesTable::list_all(&self.rules)
            .filter(|table| game.is_none_or(|game| game.game.key == table.ruleset.game.key));
        Ok(tables.map(summarize_table).collect())
    }

    /// The tables that can be replaced, those of the games in play first.
    pub fn list_replaceable_tables(&self) -> Vec<TableSummary> {
        let (played, tables) =
            (self.list_played_game_keys(), RulesTable::list_all(&self.rules).filter(RulesTable::is_descriptive));
        tables.sorted_by_key(|table| !played.contains(&table.ruleset.game.key)).map(summarize_table).collect()
    }

    /// The name of the table that an imported one most likely replaces. A file's only table always has one.
    pub fn suggest_replaced_table(&self, imported: &Table, is_only_table: bool) -> Option<String> {
        let namesake = RulesTable::find_one(&self.rules, &imported.name, &self.list_played_game_keys()).ok();
        let first =
            || self.list_replaceable_tables().into_iter().next().filter(|_| is_only_table).map(|table| table.name);
        namesake.filter(RulesTable::is_descriptive).map(|table| table.get_qualified_name()).or_else(first)
    }

    /// One table of the rules, and its text in `format`.
    pub fn export_table(&self, name: &str, format: TableFormat) -> Result<(Table, String), Error> {
        let table = RulesTable::find_one(&self.rules, name, &self.list_played_game_keys())?.to_table();
        let text = match format {
            TableFormat::Csv => table.to_csv(),
            TableFormat::Markdown => table.to_markdown(),
            TableFormat::Foundry => table.to_foundry(),
        };
        Ok((table, text))
    }

    /// The pack that replaces the one table called `name`.
    pub fn build_table_pack(&self, name: &str, table: &Table) -> Result<PackFile, Error> {
        RulesTable::find_one(&self.rules, name, &self.list_played_game_keys())?.build_replacement_pack(table)
    }

    /// Replaces the tables that each name means with the table beside it.
    pub fn prepare_table_import(&self, replacements: &[(&str, &Table)]) -> Result<TableImport, Error> {
        let mut import = TableImport { replaced_names: Vec::new(), changes: Vec::new() };
        for (name, new) in replacements {
            for old in RulesTable::find_matches(&self.rules, name, &self.list_played_game_keys())? {
                import.replaced_names.push(old.get_qualified_name());
                import.changes.push(RulesChange::Add(old.build_replacement_pack(new)?));
            }
        }
        if import.changes.is_empty() || !import.replaced_names.iter().all_unique() {
            bail!(InvalidInput, "choose what to roll each table in place of, and no two the same");
        }
        Ok(import)
    }
}
