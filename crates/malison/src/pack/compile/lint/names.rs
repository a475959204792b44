//! Lints for invalid identifiers, duplicate names and dangling references.

use itertools::Itertools;

use crate::dice::Syntax;
use crate::pack::Action;
use crate::pack::location::LocatedError;
use crate::pack::location::build_path;
use crate::pack::spec::{Pack, parse_signature};
use crate::{Error, error, names};

/// The names of the built-in CLI commands.
pub const RESERVED_COMMAND_NAMES: &[&str] = &[
    "new", "clock", "add", "advance", "show", "log", "undo", "redo", "amend", "adjust", "rename", "retire", "reveal",
    "dismiss", "run", "odds", "lab", "table", "pack", "rules", "import", "export", "serve", "verify", "backup", "help",
    "examples", "generate",
];
/// Option names that commands, steps and requests reserve.
const RESERVED_OPTION_NAMES: &[&str] = &[
    "who",
    "do",
    "own",
    "repeat",
    "steps",
    "json",
    "odds",
    "ask",
    "dice",
    "seed",
    "help",
    "campaign",
    "rolls",
    "then",
    "until-event",
    "measure",
    "method",
    "trials",
    "threads",
    "before",
    "yes",
    "preview",
];
/// Words that expressions and `adjust` reserve.
const RESERVED_WORDS: [&str; 8] = ["true", "false", "now", "own", "fate", "and", "or", "not"];

pub fn find_invalid_names(pack: &Pack, actions: &[&Action]) -> Vec<LocatedError> {
    [
        find_invalid_identifiers(pack),
        find_duplicate_names(pack),
        find_dangling_names(pack),
        actions.iter().flat_map(|action| find_invalid_options(action)).collect(),
    ]
    .concat()
}

/// Lists the section and key of each track, status, formula and setting. They share one namespace.
fn list_value_names(pack: &Pack) -> impl Iterator<Item = (&'static str, &str)> {
    let sections = [
        ("tracks", pack.tracks.keys().collect_vec()),
        ("statuses", pack.statuses.keys().collect()),
        ("formulas", pack.formulas.keys().collect()),
        ("settings", pack.settings.keys().collect()),
    ];
    sections.into_iter().flat_map(|(section, keys)| keys.into_iter().map(move |key| (section, key.as_str())))
}

fn check_identifier(name: &str) -> Option<Error> {
    if RESERVED_WORDS.contains(&name) {
        return Some(error!(InvalidFile, "`{name}` is a reserved word", name = name).with_hint("Choose another name"));
    }
    let is_identifier = !name.contains('.') && name.parse() == Ok(Syntax::Name(name.into()));
    (!is_identifier).then(|| {
        error!(InvalidFile, "an expression could not name `{name}`", name = name)
            .with_hint("Use one word that is not dice, with `_` for spaces")
    })
}

fn find_invalid_identifiers(pack: &Pack) -> Vec<LocatedError> {
    let globals = list_value_names(pack)
        .chain(pack.timers.keys().map(|key| ("timers", key.as_str())))
        .chain(pack.records.keys().map(|key| ("records", key.as_str())))
        .map(|(section, key)| (build_path([section, key]), key));
    let procedures = pack.procedures.keys().map(|key| (build_path(["procedures", key]), parse_signature(key).0));
    let record_members = pack.records.iter().flat_map(|(kind, record)| {
        let keys =
            record.fields.keys().map(|key| ("fields", key)).chain(record.timers.keys().map(|key| ("timers", key)));
        keys.map(move |(section, key)| (build_path(["records", kind, section, key]), key.as_str()))
    });
    globals
        .chain(procedures)
        .chain(record_members)
        .filter_map(|(path, name)| Some((path, check_identifier(name)?)))
        .collect()
}

fn find_duplicate_names(pack: &Pack) -> Vec<LocatedError> {
    let duplicates = list_value_names(pack).duplicates_by(|(_, key)| *key).map(|(section, key)| {
        (
            build_path([section, key]),
            error!(InvalidFile, "`{key}` is the name of another track, status, formula or setting", key = key),
        )
    });
    let timers = pack.timers.keys().filter(|key| pack.statuses.contains_key(*key));
    let timers = timers.map(|key| {
        (build_path(["timers", key]), error!(InvalidFile, "the status `{key}` has a timer of that name", key = key))
    });
    let is_valid_action_key = |key: &str| {
        key == names::normalize_name(key)
            && key.starts_with(char::is_alphabetic)
            && key.chars().all(|c| c.is_alphanumeric() || c == '-')
    };
    let commands = pack
        .actions
        .keys()
        .filter(|key| RESERVED_COMMAND_NAMES.contains(&key.as_str()) || !is_valid_action_key(key))
        .map(|key| {
            (
                build_path(["actions", key]),
                error!(InvalidFile, "`{key}` cannot name an action", key = key)
                    .with_hint("Use lower-case words and hyphens that no command has"),
            )
        });
    let fate = pack
        .measures
        .contains_key("fate")
        .then(|| (build_path(["measures", "fate"]), error!(InvalidFile, "every game has the measure `fate` already")));
    duplicates.chain(timers).chain(commands).chain(fate).collect()
}

fn find_dangling_names(pack: &Pack) -> Vec<LocatedError> {
    let modified =
        pack.statuses.iter().flat_map(|(key, status)| status.modifies.keys().map(move |formula| (key, formula)));
    let modifiers = modified.filter(|(_, formula)| !pack.formulas.contains_key(*formula)).map(|(key, formula)| {
        (
            build_path(["statuses", key, "modifies", formula]),
            Error::unknown_name("formula", formula, pack.formulas.keys()),
        )
    });
    let actions = [("reckoning", &pack.game.reckoning), ("main_action", &pack.game.main_action)]
        .into_iter()
        .filter_map(|(key, action)| {
            let action = action.as_ref().filter(|action| !pack.actions.contains_key(*action))?;
            Some((build_path(["game", key]), Error::unknown_name("action", action, pack.actions.keys())))
        });
    modifiers.chain(actions).collect()
}

/// Each option of `action` becomes a command-line flag, so its names must be valid, unreserved and unique.
fn find_invalid_options(action: &Action) -> Vec<LocatedError> {
    let names = || {
        action.options.iter().flat_map(|option| {
            [&option.key].into_iter().chain(&option.aliases).map(move |name| (option, names::normalize_name(name)))
        })
    };
    let is_reserved =
        |name: &str| RESERVED_OPTION_NAMES.contains(&name) || action.key == "add" && ["name", "game"].contains(&name);
    let invalid_names = names().filter_map(|(option, name)| {
        let error = if is_reserved(&name) {
            Some(
                error!(InvalidFile, "the command has its own `{name}`", name = name)
                    .with_hint("Give this option another name"),
            )
        } else {
            check_identifier(&name.replace('-', "_"))
        };
        Some((option.path.clone(), error.or_else(|| check_identifier(&option.key))?))
    });
    let duplicates = names().duplicates_by(|(_, name)| name.clone());
    invalid_names
        .chain(duplicates.map(|(option, name)| {
            (option.path.clone(), error!(InvalidFile, "`{name}` names another option too", name = name))
        }))
        .collect()
}
