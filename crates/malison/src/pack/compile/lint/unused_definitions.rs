//! Definitions in a house rule that nothing uses. Most often one is a misspelling of an existing name.

use std::collections::HashSet;

use itertools::Itertools;

use crate::pack::Action;
use crate::pack::compile::lower::Usage;
use crate::pack::defaults::DEFAULTS;
use crate::pack::layers::LayerStack;
use crate::pack::location::MAX_DIAGNOSTICS;
use crate::pack::location::build_path;
use crate::pack::location::{LocatedError, Path};
use crate::pack::spec::{CollectText, Pack, parse_signature};
use crate::{error, names};

pub fn find_unused_definitions(
    stack: &LayerStack,
    pack: &Pack,
    actions: &[&Action],
    usage: &Usage,
) -> Vec<LocatedError> {
    let lint = Lint { stack, pack, actions, used: &usage.definitions };
    let errors = [
        lint.find_never_inlined(),
        lint.find_unreferenced(),
        lint.find_empty_or_misspelt(),
        lint.find_suspect_entries(),
    ];
    errors.into_iter().flatten().filter(|(path, _)| stack.is_declared_by_house_rule(path)).collect()
}

struct Lint<'a> {
    stack: &'a LayerStack<'a>,
    pack: &'a Pack,
    actions: &'a [&'a Action],
    /// The section and key of each definition that was inlined.
    used: &'a HashSet<(&'static str, String)>,
}

/// Returns every token of every expression and effect in `pack`, excluding help text.
fn list_tokens(pack: &Pack) -> HashSet<&str> {
    let mut texts = Vec::new();
    pack.collect_text(&mut texts);
    texts.into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_').chain([text])).collect()
}

/// Whether `name` is a likely typo of `other`.
fn is_typo(name: &str, other: &str) -> bool {
    names::names_match(name, other)
        || other.len() > 3
            && strsim::damerau_levenshtein(&names::normalize_name(name), &names::normalize_name(other)) <= 1
}

impl Lint<'_> {
    fn find_never_inlined(&self) -> Vec<LocatedError> {
        let pack = self.pack;
        let sections = [
            ("tests", pack.tests.keys().collect_vec()),
            ("tables", pack.tables.keys().collect()),
            ("formulas", pack.formulas.keys().collect()),
            ("procedures", pack.procedures.keys().collect()),
        ];
        let definitions = sections.into_iter().flat_map(|(section, keys)| {
            keys.into_iter().map(move |key| (section, key.clone(), build_path([section, key])))
        });
        let values = pack.lists.iter().flat_map(|(list, entries)| {
            let values = entries.iter().flat_map(|(entry, spec)| spec.values.keys().map(move |value| (entry, value)));
            values.map(move |(entry, value)| {
                ("lists", format!("{list}.{value}"), build_path(["lists", list, entry, value]))
            })
        });
        let unused = definitions.chain(values).filter(|(section, key, _)| !self.used.contains(&(section, key.clone())));
        let build_error = |(section, key, path): (&str, String, Path)| {
            let used =
                self.used.iter().filter(|(other, _)| *other == section).map(|(_, key)| parse_signature(key).0).sorted();
            (
                path,
                error!(InvalidFile, "no rule uses `{key}`", key = key)
                    .with_suggestion(names::find_closest_name(parse_signature(&key).0, used)),
            )
        };
        unused
            .filter(|(.., path)| self.stack.is_declared_by_house_rule(path))
            .take(MAX_DIAGNOSTICS)
            .map(build_error)
            .collect()
    }

    /// A track, status or record with a `label` is exempt, because the GM may update it manually.
    fn find_unreferenced(&self) -> Vec<LocatedError> {
        let (pack, tokens) = (self.pack, list_tokens(self.pack));
        // Each definition, with whether it can have an effect without being named.
        let sections = [
            ("settings", pack.settings.keys().map(|key| (key, false)).collect_vec()),
            ("lists", pack.lists.keys().map(|key| (key, false)).collect()),
            ("timers", pack.timers.iter().map(|(key, timer)| (key, timer.runs_while.is_some())).collect()),
            ("tracks", pack.tracks.iter().map(|(key, track)| (key, track.label.is_some())).collect()),
            ("statuses", pack.statuses.iter().map(|(key, status)| (key, status.label.is_some())).collect()),
            ("records", pack.records.iter().map(|(key, record)| (key, record.label.is_some())).collect()),
        ];
        let globals = sections.into_iter().flat_map(|(section, keys)| {
            keys.into_iter().map(move |(key, is_exempt)| (build_path([section, key]), is_exempt))
        });
        let options = self.actions.iter().flat_map(|action| &action.options).map(|option| option.path.clone());
        let timers = (pack.records.iter()).flat_map(|(kind, record)| {
            record.timers.keys().map(move |key| build_path(["records", kind, "timers", key]))
        });
        let nested = options.filter(|path| path.len() > 1 && path[0] != "tracks").chain(timers);
        let definitions = globals.chain(nested.map(|path| (path, false))).collect_vec();
        let unreferenced = definitions.iter().filter(|(_, is_exempt)| !is_exempt).filter_map(|(path, _)| {
            let (key, parent) = path
                .split_last()
                .filter(|(key, _)| !tokens.contains(key.as_str()) && self.stack.is_declared_by_house_rule(path))?;
            let error = match parent {
                [section] if ["tracks", "statuses", "records"].contains(&section.as_str()) => {
                    error!(InvalidFile, "no rule uses `{key}`, and it has no `label`", key = key)
                }
                _ => error!(InvalidFile, "no rule uses `{key}`", key = key),
            };
            let siblings = definitions.iter().filter_map(|(other, _)| other.split_last());
            let siblings = siblings.filter(|(other, other_parent)| *other != key && *other_parent == parent);
            Some((path.clone(), error.with_suggestion(names::find_closest_name(key, siblings.map(|(other, _)| other)))))
        });
        unreferenced.take(MAX_DIAGNOSTICS).collect()
    }

    fn find_empty_or_misspelt(&self) -> Vec<LocatedError> {
        let pack = self.pack;
        let actions = pack.actions.iter().filter(|(_, action)| {
            action.effects.is_empty() && action.then.is_empty() && action.takes.is_none() && action.adds.is_none()
        });
        let actions = actions.map(|(key, _)| {
            let suggestion = names::find_closest_name(key, pack.actions.keys().filter(|other| *other != key));
            (
                build_path(["actions", key]),
                error!(InvalidFile, "`{key}` has nothing to `do`", key = key).with_suggestion(suggestion),
            )
        });
        let lists = pack.lists.iter().filter(|(_, entries)| entries.is_empty());
        let lists = lists.map(|(key, _)| {
            (build_path(["lists", key]), error!(InvalidFile, "the list `{key}` has no entries", key = key))
        });
        let units = pack.time.keys().enumerate().filter_map(|(index, unit)| {
            let suggestion = pack.time.keys().take(index).find(|other| is_typo(unit, other))?;
            Some((
                build_path(["time", unit]),
                error!(InvalidFile, "`{unit}` would be a new unit of time", unit = unit)
                    .with_suggestion(Some(suggestion)),
            ))
        });
        let fates = pack.fates.iter().filter(|(_, spec)| spec.0.label.is_none()).filter_map(|(key, _)| {
            let mut existing =
                DEFAULTS.fates.keys().chain(pack.fates.keys()).take_while(|other| !names::names_match(key, other));
            let suggestion = existing.find(|other| is_typo(key, other))?;
            let error = error!(InvalidFile, "`{key}` would be a new fate", key = key).with_suggestion(Some(suggestion));
            Some((build_path(["fates", key]), error.with_hint("If not, give it a `label`")))
        });
        actions.chain(lists).chain(units).chain(fates).collect()
    }

    /// Finds new entries of a built-in list that look like a typo, or that lack a value that all existing entries have.
    fn find_suspect_entries(&self) -> Vec<LocatedError> {
        let mut errors = Vec::new();
        for (list, entries) in &self.pack.lists {
            let (new, old): (Vec<_>, Vec<_>) = entries
                .iter()
                .partition(|(key, _)| self.stack.is_declared_by_house_rule(&build_path(["lists", list, key])));
            let shared = old.iter().take(1).flat_map(|(_, first)| first.values.keys());
            let shared =
                shared.filter(|value| old.iter().all(|(_, entry)| entry.values.contains_key(*value))).collect_vec();
            for (key, entry) in new {
                let error = match old.iter().find(|(other, _)| entry.label.is_none() && is_typo(key, other)) {
                    Some((suggestion, _)) => Some(
                        error!(InvalidFile, "`{key}` would be a new entry", key = key)
                            .with_suggestion(Some(suggestion))
                            .with_hint("If not, give it a `label`"),
                    ),
                    None => (shared.iter().find(|value| !entry.values.contains_key(**value))).map(|value| {
                        error!(
                            InvalidFile,
                            "`{key}` has no `{value}`, which every other entry of `{list}` has",
                            key = key,
                            value = value,
                            list = list
                        )
                    }),
                };
                errors.extend(error.map(|error| (build_path(["lists", list, key]), error)));
            }
        }
        errors
    }
}
