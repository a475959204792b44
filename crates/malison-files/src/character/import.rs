//! Converts parsed characters into the command that adds them to a party.

use itertools::Itertools;
use malison::engine::{Kind, RecordKind};
use malison::pack::{ActionOption, Input, Options, Ruleset, Value};
use malison::play::{Adjustment, Command, Hand, MAX_CHARACTERS, Party};
use malison::{Rules, error, names};

use super::Character;
use crate::limits::check_limit;
use crate::text::{is_blank, parse_integer, truncate_text};
use crate::{Diagnostic, Error};

/// A validated character import.
#[derive(Clone, Debug, PartialEq)]
pub struct Import {
    /// Adds all the characters atomically.
    pub command: Command,
    /// The headings that match nothing in their game.
    pub ignored: Vec<String>,
}

impl Import {
    /// Matches headings to the options of each character's game, and reports every invalid cell.
    ///
    /// `game` is the default for characters that specify none. If it is `None`, the game is inferred from the headings.
    pub fn new(characters: &[Character], rules: &Rules, party: &Party, game: Option<&str>) -> Result<Self, Error> {
        check_limit(characters.len(), MAX_CHARACTERS, "characters")?;
        let default_ruleset = match game {
            Some(game) => Some(rules.get_ruleset(game).map_err(|error| Error::new(error.to_string()))?),
            None => infer_ruleset(characters, rules, party),
        };
        let (mut commands, mut ignored, mut diagnostics) = (Vec::new(), Vec::new(), Vec::new());
        for character in characters {
            let ruleset = match &character.game {
                Some(game) => rules
                    .get_ruleset(&truncate_text(game))
                    .map_err(|error| character.place.to_diagnostic(error.to_string()))?,
                None => default_ruleset.ok_or_else(|| {
                    let games = rules.rulesets().iter().map(|ruleset| &ruleset.game.key).join(", ");
                    Error::new(format!(
                        "the headings do not show which game this is. Name it, or add a `Game` column: {games}"
                    ))
                })?,
            };
            let character_commands = build_commands(character, ruleset, &mut ignored, &mut diagnostics);
            // A dry run, so that errors that only `Party::play` detects are also reported with their location.
            if let Err(halt) = party.play(rules, &Command::Together(character_commands.clone()), &Hand::default()) {
                diagnostics.push(character.place.to_diagnostic(halt.to_string()));
            }
            commands.extend(character_commands);
        }
        let diagnostics = diagnostics.into_iter().unique_by(Diagnostic::to_string).collect();
        let ignored = ignored.into_iter().unique().collect();
        Error::ok_if_empty(diagnostics, Self { command: Command::Together(commands), ignored })
    }
}

/// Returns the ruleset that matches the most headings. A tie goes to the party's game, or else yields `None`.
fn infer_ruleset<'a>(characters: &[Character], rules: &'a Rules, party: &Party) -> Option<&'a Ruleset> {
    let without_game = characters.iter().filter(|character| character.game.is_none());
    let headings =
        without_game.flat_map(|character| &character.values).map(|(heading, _)| heading).unique().collect_vec();
    let compute_score = |ruleset: &&Ruleset| {
        let match_count = headings.iter().filter(|heading| find_option(ruleset, heading).is_some()).count();
        (match_count, party.iter_games().contains(ruleset.game.key.as_str()))
    };
    rules.rulesets().iter().max_set_by_key(compute_score).into_iter().exactly_one().ok()
}

/// Returns the lowercase letters and digits of `heading`, up to any opening bracket.
fn normalize_heading(heading: &str) -> String {
    let prefix = heading.split(['(', '[']).next().unwrap_or_default();
    prefix.to_lowercase().chars().filter(|c| c.is_alphanumeric()).collect()
}

fn list_option_names(option: &ActionOption) -> impl Iterator<Item = String> {
    [&option.key, &option.label].into_iter().chain(&option.aliases).map(|name| normalize_heading(name))
}

fn find_option<'a>(ruleset: &'a Ruleset, heading: &str) -> Option<&'a ActionOption> {
    let (creation, normalized_heading) = (&ruleset.creation, normalize_heading(heading));
    creation
        .find_option(heading)
        .or_else(|| creation.options.iter().find(|option| list_option_names(option).contains(&normalized_heading)))
}

/// Finds an option within edit distance 2 of `heading`. Short names must match exactly: `WS` is not a typo of `WP`.
fn find_similar_option<'a>(ruleset: &'a Ruleset, heading: &str) -> Option<&'a ActionOption> {
    let heading = normalize_heading(heading);
    let is_similar = |name: String| {
        name.chars().next() == heading.chars().next()
            && strsim::damerau_levenshtein(&name, &heading) <= (name.len() / 4).min(2)
    };
    ruleset.creation.options.iter().find(|option| list_option_names(option).any(is_similar))
}

/// Finds the record kind that `heading` names, if such records are added by name alone.
fn find_record_kind<'a>(ruleset: &'a Ruleset, heading: &str) -> Option<&'a RecordKind> {
    let is_added_by_name = |id| !ruleset.actions.iter().any(|action| action.added_record_kind == Some(id));
    let kinds = ruleset.game.records.iter().enumerate().filter(|(id, kind)| !kind.quiet && is_added_by_name(*id));
    kinds.map(|(_, kind)| kind).find(|kind| {
        [&kind.label, &kind.plural].iter().any(|name| normalize_heading(name) == normalize_heading(heading))
    })
}

fn build_commands(
    character: &Character,
    ruleset: &Ruleset,
    ignored: &mut Vec<String>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Command> {
    let (mut options, mut records) = (Options::new(), character.records.clone());
    let supplied_keys = character
        .values
        .iter()
        .filter_map(|(heading, _)| find_option(ruleset, heading))
        .map(|option| &option.key)
        .collect_vec();
    for (heading, cell) in character.values.iter().filter(|(_, cell)| !is_blank(cell)) {
        let mut report_error = |error: malison::Error| {
            diagnostics.push(
                character
                    .place
                    .to_diagnostic(format!("{}, under `{heading}`: {error}", truncate_text(&character.name))),
            );
        };
        match (find_option(ruleset, heading), find_record_kind(ruleset, heading), parse_integer(cell)) {
            (_, Some(_), _) if names::names_match(cell, "none") => {}
            (_, Some(kind), None) => {
                let names = cell.split([',', ';']).filter(|name| !name.trim().is_empty());
                records.extend(names.map(|name| (kind.key.clone(), truncate_text(name))));
            }
            (None, Some(_), Some(0)) => {}
            (None, Some(kind), _) => {
                report_error(error!(InvalidInput, "name each {kind}, with commas between", kind = kind.label))
            }
            (Some(option), ..) => match parse_cell(ruleset, option, cell) {
                Ok(value) if *options.entry(option.key.clone()).or_insert(value.clone()) == value => {}
                Ok(_) => report_error(error!(
                    InvalidInput,
                    "another column gives a different {option}",
                    option = option.label
                )),
                Err(error) => report_error(error),
            },
            (None, None, _) => match find_similar_option(ruleset, heading)
                .filter(|suggestion| !supplied_keys.contains(&&suggestion.key))
            {
                Some(suggestion) => diagnostics
                    .extend(Error::new(malison::Error::unknown_name("score", heading, [&suggestion.key])).faults),
                None => ignored.push(heading.clone()),
            },
        }
    }
    let name = character.name.clone();
    let additions = records.iter().map(|(kind, name)| format!("{kind}={name}")).collect_vec();
    let adjustment = (!additions.is_empty()).then(|| Adjustment {
        who: vec![name.clone()],
        add: additions,
        ..Adjustment::default()
    });
    let add_command = Command::Add { name, game: Some(ruleset.game.key.clone()), options };
    [add_command].into_iter().chain(adjustment.map(Command::Adjust)).collect()
}

fn parse_cell(ruleset: &Ruleset, option: &ActionOption, cell: &str) -> Result<Value, malison::Error> {
    let Input::Value(kind) = option.input else { return Ok(cell.into()) };
    let value = match (kind, parse_integer(cell)) {
        (Kind::Number | Kind::Flag, Some(number)) => number.into(),
        (Kind::Flag, _) if ["✓", "✔", "☑"].contains(&cell) => true.into(),
        _ => truncate_text(cell).as_str().into(),
    };
    let parsed = ruleset.parse_value(kind, &value, option.min, option.max);
    // In a cell, `7/9` and `40-50` are not arithmetic expressions.
    if kind == Kind::Number
        && matches!(value, Value::Text(_))
        && !parsed.as_ref().is_ok_and(|expression| expression.has_dice())
    {
        return Err(error!(InvalidInput, "`{value}` is not a whole number or dice", value = value));
    }
    parsed.map(|_| value)
}
