//! Finding characters and records by name or id.

use itertools::Itertools;

use super::{Character, CharacterId, Party, format_reference, parse_reference};
use crate::engine::{EntityId, Game, Record, RecordKindId};
use crate::{Error, error, names};

/// The index of the name that equals `input`, or else of the only name that contains it as whole words.
fn match_name<'a>(noun: &str, input: &str, names: impl Iterator<Item = &'a str> + Clone) -> Result<usize, Error> {
    let pattern = format!("-{}-", names::normalize_name(input));
    let partial_matches = names
        .clone()
        .enumerate()
        .filter(|(_, name)| format!("-{}-", names::normalize_name(name)).contains(&pattern))
        .collect_vec();
    match (partial_matches.iter().find(|(_, name)| names::names_match(name, input)), &partial_matches[..]) {
        (Some(&(index, _)), _) | (None, &[(index, _)]) => Ok(index),
        (None, []) => Err(Error::unknown_name(noun, input, names)),
        (None, matches) => Err(error!(
            AmbiguousName,
            "`{name}` could be {candidates}",
            name = input,
            candidates = matches.iter().map(|(_, name)| name).join(" or ")
        )),
    }
}

/// Whether a list of names includes `all`.
pub(super) fn includes_all(names: &[String]) -> bool {
    names.iter().any(|name| names::names_match(name, "all"))
}

impl Party {
    /// The index of the character with this id (`@3`), this name, or a name that contains it.
    pub fn find_character_index(&self, name: &str) -> Result<usize, Error> {
        if let Some(id) = parse_reference(name) {
            let index = self.characters.iter().position(|character| character.id == id);
            return index.ok_or_else(|| error!(NotFound, "the character with id {id} is not in the party", id = id));
        }
        if self.characters.is_empty() {
            return Err(error!(UnknownName, "there is no character `{name}`, or any other yet", name = name)
                .with_hint("Make one with `add`"));
        }
        match_name("character", name, self.characters.iter().map(|character| character.name.as_str()))
    }

    /// The character with this id.
    pub fn get_character(&self, id: CharacterId) -> Option<&Character> {
        self.characters.iter().find(|character| character.id == id)
    }

    /// The index of each named character, once. `all` is skipped, but every other name must exist.
    pub(super) fn find_character_indexes(&self, names: &[String]) -> Result<Vec<usize>, Error> {
        let indexes =
            names.iter().filter(|name| !names::names_match(name, "all")).map(|name| self.find_character_index(name));
        indexes.process_results(|indexes| indexes.unique().collect())
    }

    /// Finds a character, and replaces `name` with a reference to their id.
    pub(super) fn resolve_name(&self, name: &mut String) -> Result<usize, Error> {
        let index = self.find_character_index(name)?;
        *name = format_reference(self.characters[index].id);
        Ok(index)
    }
}

/// The index of the record that a shared name refers to by default: for example an item, not its curse.
fn find_primary(game: &Game, same_name_records: &[(RecordKindId, &Record)]) -> Option<usize> {
    let non_quiet = same_name_records.iter().positions(|(kind, _)| !game.records[*kind].quiet).exactly_one().ok();
    non_quiet.or((same_name_records.len() == 1).then_some(0))
}

impl Character {
    /// The record with this id.
    pub fn get_record(&self, id: EntityId) -> Option<(RecordKindId, &Record)> {
        self.iter_records().find(|(_, record)| record.description.id == id)
    }

    /// The records that `name` matches, of one kind or of any. Several are returned only if they share a name.
    /// `Horns #2` is the second of that name, and `@12` is the record with that id.
    pub fn find_records(
        &self,
        game: &Game,
        kind: Option<RecordKindId>,
        name: &str,
    ) -> Result<Vec<(RecordKindId, &Record)>, Error> {
        let records =
            self.iter_records().filter(|(own_kind, _)| kind.is_none_or(|kind| kind == *own_kind)).collect_vec();
        let noun = kind.map_or("record", |kind| &game.records[kind].label);
        if let Some(id) = parse_reference(name) {
            let found = records.into_iter().find(|(_, record)| record.description.id == id);
            return Ok(vec![found.ok_or_else(|| {
                error!(NotFound, "{character} does not have that {category}", character = self.name, category = noun)
            })?]);
        }
        let names = records.iter().map(|(_, record)| record.description.name.as_str());
        let names = names.unique().unique_by(|name| names::normalize_name(name)).collect_vec();
        let find_by_name = |name: &str| {
            let name = names[match_name(noun, name, names.iter().copied())?];
            Ok::<_, Error>(
                records
                    .iter()
                    .copied()
                    .filter(|(_, record)| names::names_match(&record.description.name, name))
                    .collect_vec(),
            )
        };
        let numbered =
            name.rsplit_once('#').and_then(|(base, number)| Some((base, number.trim().parse::<usize>().ok()?)));
        let found = match (find_by_name(name), numbered) {
            (Err(error), Some((base, number))) => find_by_name(base).map_err(|_| error).and_then(|same_name_records| {
                let record = number.checked_sub(1).and_then(|index| same_name_records.get(index));
                Ok(vec![*record.ok_or_else(|| {
                    error!(UnknownName, "there is no {name} #{number}", name = base.trim(), number = number)
                })?])
            }),
            (found, _) => found,
        };
        found.map_err(|error| error.with_character(&self.name))
    }

    /// The one record that `name` matches, of one kind or of any.
    pub fn find_record(
        &self,
        game: &Game,
        kind: Option<RecordKindId>,
        name: &str,
    ) -> Result<(RecordKindId, &Record), Error> {
        let same_name_records = self.find_records(game, kind, name)?;
        find_primary(game, &same_name_records).map(|index| same_name_records[index]).ok_or_else(|| {
            let describe = |(index, (kind, record)): (usize, &(RecordKindId, &Record))| {
                let summary = game.records[*kind].summary.render(game, &self.sheet, Some(record));
                let summary = if summary.is_empty() { &game.records[*kind].label } else { &summary };
                format!("`{} #{}` ({summary})", record.description.name, index + 1)
            };
            error!(
                AmbiguousName,
                "{character}: `{name}` could be {candidates}",
                character = self.name,
                name = name,
                candidates = same_name_records.iter().enumerate().take(8).map(describe).join(" or ")
            )
        })
    }

    /// Returns an unambiguous name for each record, in the order of a [`SheetView`](super::SheetView)'s records.
    pub fn list_record_names(&self, game: &Game) -> Vec<String> {
        let groups = self
            .iter_records()
            .enumerate()
            .into_group_map_by(|(_, (_, record))| names::normalize_name(&record.description.name));
        let mut names = vec![String::new(); self.iter_records().count()];
        for group in groups.into_values() {
            let (indexes, same_name_records): (Vec<_>, Vec<_>) = group.into_iter().unzip();
            let primary = find_primary(game, &same_name_records);
            for (position, (index, (_, record))) in indexes.into_iter().zip(same_name_records).enumerate() {
                let name = &record.description.name;
                names[index] =
                    if primary == Some(position) { name.clone() } else { format!("{name} #{}", position + 1) };
            }
        }
        names
    }
}
