//! Lookup, export and replacement of the rules' tables.

use itertools::Itertools;
use malison::pack::Ruleset;
use malison::pack::spec::TableSpec;
use malison::{Error, PackFile, Rules, error, names};

use super::effects::format_sentence;
use super::formatter::RuleFormatter;
use crate::{Row, Table};

/// One table of one game.
#[derive(Clone, Copy, Debug)]
pub struct RulesTable<'a> {
    /// The ruleset that defines the table.
    pub ruleset: &'a Ruleset,
    /// The table's key in that ruleset's packs.
    pub key: &'a str,
}

impl<'a> RulesTable<'a> {
    /// Every table of every game.
    pub fn list_all(rules: &'a Rules) -> impl Iterator<Item = Self> {
        rules.rulesets().iter().flat_map(|ruleset| ruleset.pack().tables.keys().map(move |key| Self { ruleset, key }))
    }

    /// Returns the tables that match `name`: at least one. Matches in `active_games` take precedence over all others.
    ///
    /// `name` is a key, a label or a [qualified name](Self::get_qualified_name). In a game with no such table it matches
    /// key suffixes, so that `mutations` matches both `minor_mutations` and `lasting_mutations`.
    pub fn find_matches(rules: &'a Rules, name: &str, active_games: &[String]) -> Result<Vec<Self>, Error> {
        let suffix = format!("-{}", names::normalize_name(name));
        let find_in_ruleset = |ruleset: &'a Ruleset| {
            let tables = || ruleset.pack().tables.keys().map(|key| Self { ruleset, key });
            match tables().find(|table| table.matches_name(name)) {
                Some(table) => vec![table],
                None => tables().filter(|table| names::normalize_name(table.key).ends_with(&suffix)).collect(),
            }
        };
        let (active_matches, other_matches): (Vec<_>, Vec<_>) = rules
            .rulesets()
            .iter()
            .flat_map(find_in_ruleset)
            .partition(|table| active_games.contains(&table.ruleset.game.key));
        let matches = [active_matches, other_matches].into_iter().find(|matches| !matches.is_empty());
        matches.ok_or_else(|| Error::unknown_name("table", name, Self::list_all(rules).map(|table| table.key)))
    }

    /// Returns the only table that matches `name`, or an error if `name` is ambiguous.
    pub fn find_one(rules: &'a Rules, name: &str, active_games: &[String]) -> Result<Self, Error> {
        let matches = Self::find_matches(rules, name, active_games)?;
        match (&matches[..], matches.iter().filter(|table| table.matches_name(name)).exactly_one()) {
            ([only], _) | (_, Ok(only)) => Ok(*only),
            _ => Err(error!(
                AmbiguousName,
                "`{name}` could be {candidates}",
                name = name,
                candidates = matches.iter().map(Self::get_qualified_name).join(" or ")
            )),
        }
    }

    fn matches_name(&self, name: &str) -> bool {
        [self.key, &self.get_qualified_name(), &self.get_label()]
            .iter()
            .any(|candidate| names::names_match(candidate, name))
    }

    fn get_spec(&self) -> &'a TableSpec {
        &self.ruleset.pack().tables[self.key]
    }

    /// The game key and table key, as in `wfrp.minor_mutations`.
    pub fn get_qualified_name(&self) -> String {
        format!("{}.{}", self.ruleset.game.key, self.key)
    }

    /// The display name.
    pub fn get_label(&self) -> String {
        RuleFormatter::new(self.ruleset).get_table_label(self.key)
    }

    /// Whether no row has effects, so that an imported table can replace this one.
    pub fn is_descriptive(&self) -> bool {
        self.ruleset.list_table_rows(self.key).into_iter().flatten().all(|(_, effects)| effects.is_none())
    }

    /// Converts the table for export. A description of each row's effects is appended to its note.
    pub fn to_table(&self) -> Table {
        let formatter = RuleFormatter::new(self.ruleset);
        let rows = self.ruleset.list_table_rows(self.key).into_iter().flatten().map(|(row, effects)| {
            let (description, effects) =
                (&row.description, effects.map(|effects| format_sentence(&formatter.describe_effect(effects))));
            Row::new(
                row.range,
                &description.name,
                &description.symptom,
                &format!("{} {}", description.note, effects.unwrap_or_default()),
            )
            .with_secret(&description.secret)
        });
        Table::new(&self.get_label(), self.get_spec().dice.text(), rows.collect())
    }

    /// Builds a pack that replaces this table with `table`, including its dice. The pack has this table's
    /// [qualified name](Self::get_qualified_name), so a second import replaces the first.
    pub fn build_replacement_pack(&self, table: &Table) -> Result<PackFile, Error> {
        let (name, key) = (self.get_qualified_name(), self.key);
        if !self.is_descriptive() {
            return Err(error!(NotAllowed, "the rows of `{table}` have effects, which a table of words would lose", table = key).with_hint(format!("Change it through a pack: start one with `malison pack new`, and write the rows under `[tables.{key}.rows]`")));
        }
        // Keep the original label, so that logged rolls still show their purpose regardless of the file's name.
        let table = Table { name: self.get_label(), ..table.clone() };
        Ok(PackFile::new(&name, table.to_pack(key, &name, &self.ruleset.game.key, self.get_spec().known)))
    }
}
