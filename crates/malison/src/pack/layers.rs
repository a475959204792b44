//! Merges packs as layers, and maps each error in the result to its file and line.

use itertools::Itertools;
use serde_path_to_error::Segment;
use toml::{Table, Value as Toml};

use super::location::{LocatedError, MAX_DIAGNOSTICS, Path, locate_error, locate_errors};
use super::spec::{Header, Pack};
use super::{PackFile, toml_validation};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::engine::Game;
use crate::{Error, ErrorKind, error, names};

/// The maximum size of a pack.
const MAX_PACK_BYTES: usize = 2 << 20;
/// Each deserialization error causes a game's packs to be deserialized again. This limits the total bytes processed.
const MAX_REPARSE_BYTES: usize = 10 << 20;
/// Keys whose values a later pack replaces entirely instead of merging.
const ATOMIC_KEYS: [&str; 4] = ["do", "then", "granted", "struck"];
/// Keys of tables whose entries a later pack replaces entirely.
const ATOMIC_ENTRY_PARENTS: [&str; 3] = ["rows", "procedures", "adjusted"];

/// One pack, parsed as TOML.
pub struct Layer<'a> {
    pub file: &'a PackFile,
    pub header: Header,
    table: Table,
}

impl PackFile {
    /// Parses the pack's `[pack]` header.
    pub fn parse_header(&self) -> Result<Header, Diagnostics> {
        Layer::parse(self).map(|layer| layer.header)
    }
}

impl<'a> Layer<'a> {
    pub fn parse(file: &'a PackFile) -> Result<Self, Diagnostics> {
        let (name, text) = (&file.file, &file.text);
        if text.len() > MAX_PACK_BYTES {
            return Err(error!(LimitExceeded, "a pack may be {limit} MB at most", limit = MAX_PACK_BYTES >> 20)
                .into_diagnostic(name, "", 0..0)
                .into());
        }
        let mut table = toml_validation::parse_toml(name, text)?;
        let diagnostics = locate_errors(name, text, toml_validation::validate_toml(&table));
        if !diagnostics.is_empty() {
            return Err(diagnostics.into_iter().collect());
        }
        let header = table.remove("pack").ok_or_else(|| {
            error!(InvalidFile, "a pack starts with `[pack]`, and under it a `name` and the `game` that it is for")
                .into_diagnostic(name, text, 0..0)
        })?;
        let header: Header = serde_path_to_error::deserialize(header).map_err(|error| {
            let path = [vec!["pack".into()], get_error_path(&error)].concat();
            locate_error(name, text, (path, convert_serde_error(error.inner().message())))
        })?;
        Ok(Self { file, header, table })
    }

    /// Checks a game's first pack: it must have a `[game]` section and a valid key that none of `earlier_games` has.
    pub fn check_game_declaration(&self, earlier_games: &[&Game]) -> Option<Diagnostic> {
        let game = self.header.game.as_deref()?;
        let games = || earlier_games.iter();
        let error = match games()
            .find(|other| names::names_match(&other.key, game) || names::names_match(&other.label, game))
        {
            Some(other) => error!(InvalidFile, "that game is written `{game}`", game = other.key),
            None if !self.table.contains_key("game") => {
                Error::unknown_name("game", game, games().map(|other| &other.key))
                    .with_hint("A pack that begins a new game has a `[game]` section")
            }
            None if game.is_empty() || game != names::normalize_name(game) || game.contains('.') => {
                error!(InvalidFile, "a game's key is lower-case words and hyphens")
            }
            None => return None,
        };
        self.locate_errors([(vec!["pack".into(), "game".into()], error)]).pop()
    }

    fn locate_errors(&self, errors: impl IntoIterator<Item = LocatedError>) -> Vec<Diagnostic> {
        locate_errors(&self.file.file, &self.file.text, errors)
    }

    /// Returns the length of the longest prefix of `path` that exists in this pack.
    fn count_matching_keys(&self, path: &[String]) -> usize {
        let first = path.first().and_then(|key| self.table.get(key));
        let mut keys = path.iter().skip(1);
        std::iter::successors(first, |value| get_child(value, keys.next()?)).count()
    }

    fn iter_settings(&self) -> impl Iterator<Item = (&String, &Toml)> {
        self.table.get("settings").and_then(Toml::as_table).into_iter().flatten()
    }
}

fn get_error_path<E>(error: &serde_path_to_error::Error<E>) -> Path {
    let key = |segment: &Segment| match segment {
        Segment::Seq { index } => Some(index.to_string()),
        Segment::Map { key } => Some(key.clone()),
        _ => None,
    };
    error.path().iter().map_while(key).collect()
}

fn get_child<'a>(value: &'a Toml, key: &str) -> Option<&'a Toml> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}

/// The packs of one game in ascending order of precedence, with the errors reported so far.
pub struct LayerStack<'a> {
    pub game: &'a str,
    layers: Vec<&'a Layer<'a>>,
    errors: Vec<LocatedError>,
}

impl<'a> LayerStack<'a> {
    pub fn new(game: &'a str, layers: &'a [Layer<'a>]) -> Self {
        let layers =
            layers.iter().filter(|layer| layer.header.game.as_deref().is_none_or(|layer_game| layer_game == game));
        Self { game, layers: layers.collect(), errors: Vec::new() }
    }

    /// Merges the layers. A value that fails to deserialize is reported and removed, so that the rest can be checked.
    pub fn merge(&mut self) -> (Table, Pack) {
        let mut merged = Table::new();
        for layer in &self.layers {
            merge_tables(&mut merged, &layer.table, "");
        }
        let mut document = Toml::Table(merged);
        if let Some(Toml::Table(settings)) = document.get_mut("settings") {
            // A bare value for a setting that this game lacks is for another game, or is reported as unknown.
            settings.retain(|_, setting| setting.is_table());
        }
        let byte_count: usize = self.layers.iter().map(|layer| layer.file.text.len()).sum();
        let pack = loop {
            let error = match serde_path_to_error::deserialize(document.clone()) {
                Ok(pack) => break pack,
                Err(error) => error,
            };
            let path = get_error_path(&error);
            let removed = remove_path(&mut document, &path);
            self.errors.push((path, convert_serde_error(error.inner().message())));
            if !removed || self.errors.len() >= MAX_DIAGNOSTICS || self.errors.len() * byte_count > MAX_REPARSE_BYTES {
                break Pack::default();
            }
        };
        (if let Toml::Table(table) = document { table } else { Table::new() }, pack)
    }

    /// Returns the index of the layer that supplied the value at `path`.
    pub fn find_source_layer(&self, path: &[String]) -> usize {
        self.layers.iter().position_max_by_key(|layer| layer.count_matching_keys(path)).unwrap_or(0)
    }

    /// Whether the first layer that contains `path` is a house rule.
    pub fn is_declared_by_house_rule(&self, path: &[String]) -> bool {
        self.layers
            .iter()
            .find(|layer| layer.count_matching_keys(path) == path.len())
            .is_some_and(|layer| !layer.file.built_in)
    }

    /// Whether a house rule supplied the value at `path`.
    pub fn is_set_by_house_rule(&self, path: &[String]) -> bool {
        !self.layers[self.find_source_layer(path)].file.built_in
    }

    /// Whether no error has been reported.
    pub fn is_valid(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn report(&mut self, errors: impl IntoIterator<Item = LocatedError>) {
        self.errors.extend(errors);
    }

    pub fn collect_diagnostics(&self) -> Vec<Diagnostic> {
        let by_layer = self
            .errors
            .iter()
            .unique_by(|(path, error)| (path, error.message()))
            .take(MAX_DIAGNOSTICS)
            .into_group_map_by(|(path, _)| self.find_responsible_layer(path));
        let mut diagnostics = Vec::new();
        for (index, errors) in by_layer {
            let layer = self.layers[index];
            let is_shared = layer.header.game.is_none() && !layer.file.built_in;
            diagnostics.extend(layer.locate_errors(errors.into_iter().cloned().map(|(path, error)| {
                if is_shared && !path.starts_with(&["settings".into()]) {
                    (path, error.with_context(format_args!("in `{}`, since this pack names no `game`", self.game)))
                } else {
                    (path, error)
                }
            })));
        }
        diagnostics
    }

    /// Returns the index of the layer to report an error at `path` in. If a house rule modified a built-in definition,
    /// an error anywhere in that definition is attributed to the house rule.
    fn find_responsible_layer(&self, path: &[String]) -> usize {
        let house_rule_index =
            self.layers.iter().rposition(|layer| !layer.file.built_in && layer.count_matching_keys(path) > 1);
        house_rule_index.filter(|_| !self.is_set_by_house_rule(path)).unwrap_or_else(|| self.find_source_layer(path))
    }
}

/// Whether a later pack replaces the value of `key` in the table `parent` entirely, instead of merging into it.
pub fn is_atomic_key(parent: &str, key: &str) -> bool {
    ATOMIC_KEYS.contains(&key) || ATOMIC_ENTRY_PARENTS.contains(&parent)
}

fn merge_tables(base: &mut Table, overlay: &Table, parent: &str) {
    for (key, new) in overlay.iter().filter(|(key, _)| *key != "replace") {
        let is_replaced = is_atomic_key(parent, key);
        if parent == "rows" {
            // Reinsert the row at the end, so that key order distinguishes newer rows from older ones.
            base.remove(key);
        }
        if let Some(condition) = base.get_mut(key).filter(|old| parent == "fates" && !old.is_table() && new.is_table())
        {
            // A later pack may label a fate without repeating its condition.
            *condition = Table::from_iter([("value".into(), condition.clone())]).into();
        }
        match (base.get_mut(key), new) {
            (Some(Toml::Table(old)), Toml::Table(new))
                if !is_replaced && new.get("replace") != Some(&Toml::Boolean(true)) =>
            {
                merge_tables(old, new, key);
            }
            (Some(Toml::Table(old)), new)
                if !is_replaced && !new.is_table() && (old.contains_key("value") || parent == "fates") =>
            {
                old.insert("value".into(), new.clone());
            }
            (_, Toml::Table(new)) if !is_replaced => {
                let mut merged = Table::new();
                merge_tables(&mut merged, new, key);
                base.insert(key.clone(), Toml::Table(merged));
            }
            _ => {
                base.insert(key.clone(), new.clone());
            }
        }
    }
}

/// Reduces each edited copy of a built-in pack to its edits. The full copy would revert the layers in between.
pub fn reduce_copies_to_edits(layers: &mut [Layer]) {
    for index in 0..layers.len() {
        let (lower_layers, [copy, ..]) = layers.split_at_mut(index) else { continue };
        let is_original = |layer: &&Layer| {
            layer.file.built_in && (&layer.header.name, &layer.header.game) == (&copy.header.name, &copy.header.game)
        };
        if let Some(original) = lower_layers.iter().find(is_original) {
            retain_edits(&mut copy.table, &original.table, "");
        }
    }
}

fn retain_edits(copy: &mut Table, original: &Table, parent: &str) {
    copy.retain(|key, value| match (value, original.get(key)) {
        (value, Some(old)) if value == old => false,
        (Toml::Table(new), Some(Toml::Table(old))) if !is_atomic_key(parent, key) && !new.contains_key("replace") => {
            retain_edits(new, old, key);
            true
        }
        _ => true,
    });
}

fn remove_path(value: &mut Toml, path: &[String]) -> bool {
    match (value, path) {
        (Toml::Table(table), [key]) => table.remove(key).is_some(),
        (Toml::Table(table), [key, rest @ ..]) => {
            table.get_mut(key).is_some_and(|inner| remove_path(inner, rest)) || table.remove(key).is_some()
        }
        _ => false,
    }
}

/// Converts serde's `message` to a user-facing error that suggests the closest key instead of listing all keys.
pub fn convert_serde_error(message: &str) -> Error {
    match names::explain_serde_error(message, "key") {
        Some(explanation) => explanation,
        None => match message.trim().strip_prefix("invalid type: ").and_then(|rest| rest.rsplit_once(", expected ")) {
            Some((_, "a boolean")) => error!(InvalidFile, "this should be `true` or `false`, without quotes"),
            Some((_, "a string")) => error!(InvalidFile, "this should be words in quotes"),
            Some((_, "a sequence")) => error!(InvalidFile, "this should be a list in square brackets"),
            Some((_, "i64")) => error!(InvalidFile, "this should be a whole number"),
            Some((_, expected)) if expected == "a map" || expected.starts_with("struct") => {
                error!(InvalidFile, "this should be a table of keys, under a `[heading]` or in `{{ … }}`")
            }
            Some((_, expected)) if expected.starts_with("a whole number") => {
                Error::new(ErrorKind::InvalidFile, format!("this should be {expected}"))
            }
            _ => Error::new(ErrorKind::InvalidFile, message.trim()),
        },
    }
}

/// Returns a diagnostic for each bare value assigned to a setting that no pack of that game declares.
pub fn find_undeclared_settings(layers: &[Layer], games: &[&Game]) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        let game = &layer.header.game;
        if game.as_ref().is_some_and(|game| games.iter().all(|loaded| loaded.key != *game)) {
            continue;
        }
        let applicable_layers = layers[..index].iter().filter(|lower_layer| {
            game.is_none() || lower_layer.header.game.is_none() || lower_layer.header.game == *game
        });
        let declared: Vec<&String> = applicable_layers
            .flat_map(Layer::iter_settings)
            .filter(|(_, value)| value.is_table())
            .map(|(key, _)| key)
            .collect();
        let unknown = layer.iter_settings().filter(|(key, value)| !value.is_table() && !declared.contains(key));
        let build_error = |(key, _): (&String, _)| {
            (vec!["settings".into(), key.clone()], Error::unknown_name("setting", key, &declared))
        };
        diagnostics.extend(layer.locate_errors(unknown.take(MAX_DIAGNOSTICS).map(build_error)));
    }
    diagnostics
}
