//! Resolves a parameter name among the options and settings of a scenario and its packs.

use itertools::Itertools;
use toml::{Table, Value as Toml};

use super::parameter::{ParameterLocation, Path};
use super::{Parameter, ParameterType, Setup};
use crate::engine::Kind;
use crate::pack::{Action, Input, Ruleset, Value};
use crate::play::Step;
use crate::{Error, error, names};

const CHARACTERS: &str = "characters";
const SETTINGS: &str = "settings";

/// One parameter that a name may resolve to.
struct Candidate {
    /// Its unqualified names.
    names: Vec<String>,
    /// The prefixes allowed before a dot: first the name of its group, and last the one that is unique to it.
    qualifiers: Vec<String>,
    is_explicit: bool,
    /// Whether it has the lowest priority in name resolution unless the scenario sets it explicitly.
    is_inherited: bool,
    parameter: Parameter,
}

fn find_parameter(setup: &Setup, name: &str) -> Result<Parameter, Error> {
    let (name, candidates) = (name.trim(), list_candidates(setup)?);
    if let Some(result) = resolve_name(&candidates, name) {
        return result;
    }
    let values = setup.rules.rulesets().iter().flat_map(|ruleset| list_pack_values(ruleset.merged(), "")).collect_vec();
    if let Some((path, value)) = values.iter().find(|(path, _)| names::names_match(path, name)) {
        return Ok(Parameter { name: name.into(), ..Parameter::from_pack_value(setup, path, value) });
    }
    let qualified_names = candidates.iter().flat_map(|candidate| {
        candidate.qualifiers.iter().map(|qualifier| format!("{qualifier}.{}", candidate.names[0]))
    });
    let names = match name.contains('.') {
        true => qualified_names.chain(values.iter().map(|(path, _)| path.clone())).collect_vec(),
        false => candidates.iter().map(|candidate| candidate.names[0].clone()).collect(),
    };
    Err(Error::unknown_name("option or setting", name, names))
}

fn list_parameters(setup: &Setup) -> Result<Vec<Parameter>, Error> {
    let candidates = list_candidates(setup)?;
    let resolve = |name: &String| resolve_name(&candidates, name)?.ok();
    let listed = candidates.iter().filter(|candidate| {
        (candidate.is_explicit || !candidate.is_inherited) && candidate.parameter.takes != ParameterType::Text
    });
    let parameters = listed.filter_map(|candidate| {
        let full_name = &candidate.parameter.sets[0];
        resolve(&candidate.names[0]).filter(|short| short.sets.contains(full_name)).or_else(|| resolve(full_name))
    });
    // The numeric fields of each list entry that a step selects, such as the modifier of its kind of exposure.
    let chosen = candidates.iter().filter(|candidate| {
        candidate.qualifiers[0] == "steps" && matches!(candidate.parameter.takes, ParameterType::Choice(_))
    });
    let chosen = chosen
        .filter_map(|candidate| candidate.parameter.now.as_ref())
        .map(|current_value| names::normalize_name(&current_value.to_string()))
        .collect_vec();
    let values = setup.rules.rulesets().iter().flat_map(|ruleset| list_pack_values(ruleset.merged(), ""));
    let choice_values = values.filter(|(path, value)| match path.split('.').collect_vec()[..] {
        ["lists", _, entry, _] => value.is_integer() && chosen.contains(&names::normalize_name(entry)),
        _ => false,
    });
    let parameters =
        parameters.chain(choice_values.map(|(path, value)| Parameter::from_pack_value(setup, &path, value)));
    Ok(parameters.unique_by(|parameter| parameter.name.clone()).collect())
}

/// Resolves `name`, or returns `None` if it matches no candidate.
fn resolve_name(candidates: &[Candidate], name: &str) -> Option<Result<Parameter, Error>> {
    let (qualifier, key) = name.rsplit_once('.').map_or((None, name), |(qualifier, key)| (Some(qualifier), key));
    let contains_name = |names: &[String], name| names.iter().any(|known_name| names::names_match(known_name, name));
    let name_matches = candidates.iter().filter(|candidate| contains_name(&candidate.names, key));
    let mut matches = name_matches
        .filter(|candidate| qualifier.is_none_or(|qualifier| contains_name(&candidate.qualifiers, qualifier)))
        .collect_vec();
    if qualifier.is_none() {
        // An unqualified name prefers values that the scenario sets explicitly. All characters rank together.
        let has_character =
            matches.iter().any(|candidate| candidate.is_explicit && candidate.qualifiers[0] == CHARACTERS);
        let rank = |candidate: &&Candidate| match candidate.is_explicit
            || (has_character && candidate.qualifiers[0] == CHARACTERS)
        {
            true => 0,
            false => 1 + u8::from(candidate.is_inherited),
        };
        matches = matches.into_iter().min_set_by_key(rank);
        let is_equivalent = |a: &Candidate, b: &Candidate| {
            a.qualifiers[0] == b.qualifiers[0] && (a.qualifiers[0] == CHARACTERS || a.parameter.now == b.parameter.now)
        };
        if !matches.iter().all(|candidate| is_equivalent(candidate, matches[0])) {
            let full_names =
                matches.iter().map(|candidate| format!("`{}`", candidate.parameter.sets[0])).take(12).join(" or ");
            let group = matches.iter().map(|candidate| &candidate.qualifiers[0]).all_equal_value();
            let hint = group.map(|group| format!("For all of them, say `{group}.{key}`"));
            return Some(Err(hint.into_iter().fold(
                error!(AmbiguousName, "`{name}` could be {candidates}", name = name, candidates = full_names),
                Error::with_hint,
            )));
        }
    }
    let parameters = || matches.iter().map(|candidate| &candidate.parameter);
    let first = parameters().next()?.clone();
    Some(Ok(Parameter {
        name: name.into(),
        sets: parameters().flat_map(|parameter| parameter.sets.clone()).unique().collect(),
        frees: parameters().flat_map(|parameter| parameter.frees.clone()).collect(),
        locations: parameters().flat_map(|parameter| parameter.locations.clone()).dedup().collect(),
        ..first
    }))
}

fn list_candidates(setup: &Setup) -> Result<Vec<Candidate>, Error> {
    let (party, mut candidates) = (setup.build_plan()?.party, Vec::new());
    for ((path, table), character) in list_tables(setup.scenario.table(), &[], CHARACTERS).zip(&party.characters) {
        let ruleset = character.get_ruleset(&setup.rules);
        let qualifiers = [CHARACTERS.into(), format_path(&path), character.name.clone()];
        candidates.extend(list_option_candidates(ruleset, &ruleset.creation, &path, table, &qualifiers));
        for (action, kind) in ruleset.actions.iter().filter_map(|action| Some((action, action.added_record_kind?))) {
            let Some(list) = table.keys().find(|key| names::names_match(key, &ruleset.game.records[kind].plural))
            else {
                continue;
            };
            for (path, record) in list_tables(table, &path, list) {
                let name = record.get("name").and_then(Toml::as_str).map_or_else(|| format_path(&path), String::from);
                let qualifiers = [list.clone(), format_path(&path), name.clone(), format!("{}.{name}", character.name)];
                candidates.extend(list_option_candidates(ruleset, action, &path, record, &qualifiers));
            }
        }
    }
    let rulesets = party.iter_games().unique().filter_map(|game| setup.rules.get_ruleset(game).ok()).collect_vec();
    collect_step_candidates(&rulesets, setup.scenario.table(), &[], &mut candidates);
    candidates.extend(rulesets.into_iter().flat_map(list_setting_candidates));
    Ok(candidates)
}

fn collect_step_candidates(
    rulesets: &[&Ruleset],
    table: &Table,
    path: &[(String, usize)],
    candidates: &mut Vec<Candidate>,
) {
    for (path, step) in list_tables(table, path, "steps") {
        let action = step.get("do").and_then(Toml::as_str);
        let qualifiers =
            ["steps".into()].into_iter().chain(action.map(String::from)).chain([format_path(&path)]).collect_vec();
        for (key, parameter_type) in [("repeat", ParameterType::Number), ("by", ParameterType::Duration)] {
            if key == "repeat" || action.is_some_and(|action| names::names_match(action, Step::ADVANCE)) {
                let mut candidate = build_candidate(vec![key.into()], &path, step, &qualifiers, &[]);
                (candidate.parameter.takes, candidate.parameter.min) = (parameter_type, Some(0));
                candidates.push(Candidate { is_inherited: true, ..candidate });
            }
        }
        for (ruleset, action) in rulesets.iter().filter_map(|ruleset| Some((ruleset, ruleset.find_action(action?)?))) {
            candidates.extend(list_option_candidates(ruleset, action, &path, step, &qualifiers));
        }
        collect_step_candidates(rulesets, step, &path, candidates);
    }
}

fn list_option_candidates(
    ruleset: &Ruleset,
    action: &Action,
    path: &Path,
    table: &Table,
    qualifiers: &[String],
) -> Vec<Candidate> {
    let candidates = action.options.iter().map(|option| {
        let depends_on_option = |key: &&String| {
            let start = action
                .find_option(key)
                .and_then(|dependent| ruleset.merged().get("tracks")?.get(&dependent.key)?.get("start"));
            qualifiers[0] == CHARACTERS
                && start.and_then(Toml::as_str).is_some_and(|start| start.contains(&format!("{}.", option.key)))
        };
        let names = [&option.key, &option.label].into_iter().chain(&option.aliases).cloned().collect();
        let mut candidate = build_candidate(
            names,
            path,
            table,
            qualifiers,
            &table.keys().filter(depends_on_option).cloned().collect_vec(),
        );
        let parameter_type = if let Input::Value(kind) = option.input {
            ParameterType::from_kind(&ruleset.game, kind)
        } else {
            ParameterType::Text
        };
        let default = option.default.as_ref().and_then(|default| match ruleset.pack().settings.get(default) {
            Some(setting) => Some(setting.value.clone()),
            None => default.parse().ok().map(Value::Number),
        });
        candidate.parameter = Parameter {
            takes: parameter_type,
            now: candidate.parameter.now.or(default),
            min: option.min,
            max: option.max,
            ..candidate.parameter
        };
        Candidate { is_inherited: option.is_inherited, ..candidate }
    });
    candidates.collect()
}

fn build_candidate(
    names: Vec<String>,
    path: &Path,
    table: &Table,
    qualifiers: &[String],
    reset_keys: &[String],
) -> Candidate {
    let explicit_entry = table.iter().find(|(key, _)| names.iter().any(|name| names::names_match(name, key)));
    let qualify_key = |key: &String| format!("{}.{key}", qualifiers[qualifiers.len() - 1]);
    let removed_keys = explicit_entry.map(|(key, _)| key).into_iter().chain(reset_keys).cloned().collect();
    let parameter = Parameter {
        sets: vec![qualify_key(&names[0])],
        frees: reset_keys.iter().map(qualify_key).collect(),
        now: explicit_entry.and_then(|(_, value)| value.clone().try_into().ok()),
        locations: vec![ParameterLocation::Scenario { path: path.clone(), key: names[0].clone(), removed_keys }],
        ..Parameter::default()
    };
    Candidate {
        names,
        qualifiers: qualifiers.to_vec(),
        is_explicit: explicit_entry.is_some(),
        is_inherited: false,
        parameter,
    }
}

fn list_setting_candidates(ruleset: &Ruleset) -> impl Iterator<Item = Candidate> {
    ruleset.pack().settings.iter().map(|(key, setting)| {
        let list = |name| ruleset.game.lists.iter().position(|list| list.key == name).map(Kind::Choice);
        let kind = match (setting.kind.as_deref(), &setting.value) {
            (Some("flag"), _) | (None, Value::Flag(_)) => Kind::Flag,
            (Some("duration"), _) => Kind::Duration,
            (name, _) => name.and_then(list).unwrap_or_default(),
        };
        let bound = |end| ruleset.merged().get(SETTINGS)?.get(key)?.get(end)?.as_integer();
        let parameter = Parameter {
            sets: vec![format!("{SETTINGS}.{key}")],
            takes: ParameterType::from_kind(&ruleset.game, kind),
            now: Some(setting.value.clone()),
            min: bound("min"),
            max: bound("max"),
            locations: vec![ParameterLocation::Pack(key.clone())],
            ..Parameter::default()
        };
        Candidate {
            names: vec![key.clone()],
            qualifiers: vec![SETTINGS.into()],
            is_explicit: false,
            is_inherited: false,
            parameter,
        }
    })
}

/// The tables in the list under a key, each with its path.
fn list_tables<'a>(table: &'a Table, path: &[(String, usize)], key: &str) -> impl Iterator<Item = (Path, &'a Table)> {
    let list = table.get(key).and_then(Toml::as_array).into_iter().flatten().enumerate();
    list.filter_map(move |(index, entry)| Some(([path, &[(key.into(), index)]].concat(), entry.as_table()?)))
}

/// Formats `path` with dots and 1-based indexes.
fn format_path(path: &Path) -> String {
    path.iter().map(|(list, index)| format!("{list}.{}", index + 1)).join(".")
}

/// Every scalar value in a pack, with its path.
fn list_pack_values<'a>(table: &'a Table, path: &str) -> Vec<(String, &'a Toml)> {
    let values = table.iter().flat_map(|(key, value)| match value {
        Toml::Table(inner) => list_pack_values(inner, &format!("{path}{key}.")),
        Toml::Array(_) => Vec::new(),
        value => vec![(format!("{path}{key}"), value)],
    });
    values.collect()
}

impl Setup {
    /// The parameter called `name`: an option of the characters, their items or the steps, or a value in the packs.
    pub fn find_parameter(&self, name: &str) -> Result<Parameter, Error> {
        find_parameter(self, name)
    }

    /// Every option and setting that is not free text, each with a name that resolves to it.
    pub fn list_parameters(&self) -> Result<Vec<Parameter>, Error> {
        list_parameters(self)
    }
}
