//! Compares two packs, or two sets of rules.

use std::fmt;

use itertools::Itertools;
use malison::pack::{Diagnostics, is_atomic_key, parse_toml};
use malison::{PackFile, Rules};
use serde::Serialize;
use toml::{Table, Value};
use toml_writer::ToTomlKey;

/// One value that differs.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The game's key, when sets of rules are compared.
    pub game: Option<String>,
    /// The dotted TOML key path.
    pub path: String,
    /// The value in the first input, if present.
    pub before: Option<Value>,
    /// The value in the second input, if present.
    pub after: Option<Value>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides = [('-', &self.before), ('+', &self.after)];
        let lines =
            sides.into_iter().filter_map(|(sign, value)| Some(format!("{sign} {} = {}", self.path, value.as_ref()?)));
        lines.format("\n").fmt(f)
    }
}

/// Lists the values that differ between the unmerged packs `before` and `after`.
pub fn diff_packs(before: &PackFile, after: &PackFile) -> Result<Vec<Difference>, Diagnostics> {
    let parse_pack = |pack: &PackFile| parse_toml(&pack.file, &pack.text);
    Ok(diff_tables(None, &[], Some(&parse_pack(before)?), Some(&parse_pack(after)?)))
}

/// Lists the values that differ in each game, after its packs are merged.
pub fn diff_rules(before: &Rules, after: &Rules) -> Vec<Difference> {
    let games = before.rulesets().iter().chain(after.rulesets()).map(|ruleset| ruleset.game.key.as_str()).unique();
    let diff_game = |game| {
        let [before, after] = [before, after].map(|rules| rules.get_ruleset(game).ok().map(|ruleset| ruleset.merged()));
        diff_tables(Some(game), &[], before, after)
    };
    games.flat_map(diff_game).collect()
}

fn diff_tables(game: Option<&str>, path: &[&str], before: Option<&Table>, after: Option<&Table>) -> Vec<Difference> {
    let diff_key = |key: &String| {
        let (parent, path) = (path.last().copied().unwrap_or_default(), [path, &[key]].concat());
        let [before, after] = [before, after].map(|table| table?.get(key));
        let is_nonempty_table = |value: &Value| value.as_table().is_some_and(|table| !table.is_empty());
        if before == after {
            Vec::new()
        } else if !is_atomic_key(parent, key) && before.into_iter().chain(after).all(is_nonempty_table) {
            diff_tables(game, &path, before.and_then(Value::as_table), after.and_then(Value::as_table))
        } else {
            let path = path.iter().map(|key| key.to_toml_key()).join(".");
            vec![Difference { game: game.map(Into::into), path, before: before.cloned(), after: after.cloned() }]
        }
    };
    before.into_iter().chain(after).flat_map(Table::keys).unique().flat_map(diff_key).collect()
}
