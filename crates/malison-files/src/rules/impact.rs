//! Detects conflicts between an added pack and the existing house rules.

use itertools::Itertools;
use malison::dice::Range;
use malison::pack::{is_atomic_key, parse_toml};
use malison::{Error, PackFile, Rules, names};
use serde::Serialize;
use toml::{Table, Value};
use toml_writer::ToTomlKey;

/// The conflicts between an added pack and the other house rules.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PackImpact {
    /// The added pack's name.
    pub name: String,
    /// The pack of the same name that it replaces, with the values that the added pack drops or changes.
    pub replaces: Option<PackValues>,
    /// Each later pack or setting, with the added pack's values that it overrides.
    pub overridden_by: Vec<PackValues>,
}

/// A pack, and the values that a conflict with it concerns.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PackValues {
    /// The pack's name, as `rules remove` takes it.
    pub pack: String,
    /// Each as `path = value`.
    pub values: Vec<String>,
}

/// One value that a pack writes.
struct Leaf {
    path: Vec<String>,
    value: Value,
}

struct ParsedPack {
    name: String,
    game: Option<String>,
    /// Without the `[pack]` header.
    body: Table,
}

impl PackImpact {
    /// Compares the rules `before` and `after` the addition of `pack`. `after` may have other additions too.
    pub fn new(before: &Rules, after: &Rules, pack: &PackFile) -> Result<Self, Error> {
        let added = ParsedPack::parse(pack)?;
        let earlier_packs: Vec<_> =
            before.packs().iter().filter(|old| !old.built_in).map(ParsedPack::parse).try_collect()?;
        let replaces = earlier_packs.into_iter().find(|old| names::names_match(&old.name, &added.name)).map(|old| {
            let has_same_scope = added.game.is_none() || added.game == old.game;
            let is_kept = |leaf: &Leaf| has_same_scope && leaf.find_in(&added.body) == Some(&leaf.value);
            let values = old.list_leaves().iter().filter(|leaf| !is_kept(leaf)).map(Leaf::format_assignment).collect();
            PackValues { pack: old.name, values }
        });
        let later_packs = after.packs().iter().skip_while(|other| *other != pack).skip(1);
        let later_packs: Vec<_> = later_packs.map(ParsedPack::parse).try_collect()?;
        let overridden_by = find_overrides(after, &added, &later_packs);
        Ok(Self { name: added.name, replaces, overridden_by })
    }

    /// A sentence for each conflict, with the values to list under it. Empty if there is no conflict.
    pub fn describe_conflicts(&self) -> Vec<(String, &[String])> {
        let name = &self.name;
        let replacement = self.replaces.iter().map(|PackValues { values, .. }| {
            let consequence = if values.is_empty() { "and keeps all its values." } else { "which loses these values:" };
            (format!("`{name}` replaces the pack of the same name, {consequence}"), &values[..])
        });
        let overrides = self.overridden_by.iter().map(|PackValues { pack, values }| {
            (format!("`{pack}` comes later, and overrides these values of `{name}`:"), &values[..])
        });
        replacement.chain(overrides).collect()
    }
}

/// The values of `added` that are overridden in `rules`, grouped by the last of `later_packs` that writes each.
fn find_overrides(rules: &Rules, added: &ParsedPack, later_packs: &[ParsedPack]) -> Vec<PackValues> {
    let (leaves, mut overrides) = (added.list_leaves(), Vec::new());
    for ruleset in rules.rulesets().iter().filter(|ruleset| added.applies_to(&ruleset.game.key)) {
        for leaf in &leaves {
            let is_in_force = leaf.find_in(ruleset.merged()) == Some(&leaf.value);
            let index = later_packs.iter().rposition(|later| {
                later.applies_to(&ruleset.game.key)
                    && (!is_in_force && later.writes_path(&leaf.path) || later.overlaps_row(&leaf.path))
            });
            overrides.extend(index.map(|index| (index, leaf.format_assignment())));
        }
    }
    let groups = overrides.into_iter().unique().into_group_map().into_iter().sorted();
    groups.map(|(index, values)| PackValues { pack: later_packs[index].name.clone(), values }).collect()
}

impl ParsedPack {
    fn parse(pack: &PackFile) -> Result<Self, Error> {
        let (header, mut body) = (pack.parse_header()?, parse_toml(&pack.file, &pack.text)?);
        body.remove("pack");
        Ok(Self { name: header.name, game: header.game, body })
    }

    fn applies_to(&self, game: &str) -> bool {
        self.game.as_ref().is_none_or(|pack_game| pack_game == game)
    }

    fn list_leaves(&self) -> Vec<Leaf> {
        list_leaves(&self.body, &[])
    }

    /// Whether it writes the value at `path`, or replaces a table that contains it.
    fn writes_path(&self, path: &[String]) -> bool {
        let mut table = &self.body;
        for key in path {
            match table.get(key) {
                Some(Value::Table(inner)) if inner.get("replace") != Some(&true.into()) => table = inner,
                value => return value.is_some(),
            }
        }
        true
    }

    /// Whether `path` is a table's row, and this pack has a row under another key for some of the same rolls.
    fn overlaps_row(&self, path: &[String]) -> bool {
        let [section, table, rows, key] = path else { return false };
        let (Ok(range), "tables", "rows") = (key.parse::<Range>(), section.as_str(), rows.as_str()) else {
            return false;
        };
        let own_rows = self.body.get(section).and_then(|tables| tables.get(table)?.get(rows)?.as_table());
        let other_keys = own_rows.into_iter().flat_map(Table::keys).filter(|other| *other != key);
        other_keys.filter_map(|other| other.parse::<Range>().ok()).any(|other| other.intersect(range).is_some())
    }
}

fn list_leaves(table: &Table, parent_path: &[String]) -> Vec<Leaf> {
    let parent = parent_path.last().map_or("", String::as_str);
    let leaves = table.iter().filter(|(key, _)| *key != "replace").flat_map(|(key, value)| {
        let path = [parent_path, std::slice::from_ref(key)].concat();
        match value {
            Value::Table(inner) if !is_atomic_key(parent, key) => list_leaves(inner, &path),
            value => vec![Leaf { path, value: value.clone() }],
        }
    });
    leaves.collect()
}

impl Leaf {
    /// The value that `table` has at this path. `x = 5` and `x.value = 5` are the same value.
    fn find_in<'a>(&self, table: &'a Table) -> Option<&'a Value> {
        let mut value = table.get(&self.path[0])?;
        for key in &self.path[1..] {
            value = if key == "value" && !value.is_table() { value } else { value.get(key)? };
        }
        Some(value.get("value").filter(|_| !self.value.is_table()).unwrap_or(value))
    }

    fn format_assignment(&self) -> String {
        format!("{} = {}", self.path.iter().map(|key| key.to_toml_key()).join("."), self.value)
    }
}
