//! Subcommands and options made from the actions that packs declare.

use std::ffi::OsStr;

use anyhow::Result;
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, ValueHint};
use indexmap::IndexMap;
use itertools::Itertools;
use malison::Rules;
use malison::engine::{Game, Kind};
use malison::pack::{Action, ActionOption, Input, Options, Value};
use malison::play::Step;

use crate::args::action::{ActionArgs, StepArgs, parse_names, parse_own_options};
use crate::output::sanitize_text;

/// Distinguishes the argument ids of pack options from those of built-in options.
const OPTION_ID_PREFIX: &str = "option:";
const POSITIONAL_ID: &str = "first";

/// The actions that share a name, each with its game.
type GameActions<'a> = Vec<(&'a Game, &'a Action)>;

fn group_actions_by_name(rules: &Rules) -> IndexMap<&str, GameActions<'_>> {
    let mut actions: IndexMap<&str, GameActions> = IndexMap::new();
    for ruleset in rules.rulesets() {
        for action in &ruleset.actions {
            actions.entry(&action.key).or_default().push((&ruleset.game, action));
        }
    }
    actions
}

/// Adds the actions and options of `rules` to the `builtin` command.
pub fn add_pack_commands(mut builtin: Command, rules: &Rules) -> Command {
    let actions = group_actions_by_name(rules);
    if actions.contains_key("restore") {
        // A pack's action takes the name, and the built-in command is renamed to its alias.
        builtin = builtin.mut_subcommand("restore", |command| command.alias(None).name("restore-backup"));
    }
    let creations: GameActions = rules.rulesets().iter().map(|ruleset| (&ruleset.game, &ruleset.creation)).collect();
    let all_actions: GameActions = actions.values().flatten().chain(&creations).copied().collect();
    let subcommands = actions.iter().filter(|(name, _)| builtin.find_subcommand(name).is_none());
    let subcommands = subcommands.map(|(name, game_actions)| build_subcommand(name, game_actions)).collect_vec();
    builtin
        .mut_subcommand("add", |add| add_pack_options(add.clone(), &add, &creations, false))
        .mut_subcommand("amend", |amend| add_pack_options(amend.clone(), &amend, &all_actions, true))
        .subcommands(subcommands.into_iter().map(|subcommand| subcommand.display_order(1000)))
}

fn build_subcommand(name: &str, game_actions: &GameActions) -> Command {
    let about = game_actions.iter().map(|(game, action)| format!("{} [{}]", action.about, game.key)).join("; ");
    let who =
        Arg::new("who").value_name("WHO").required(true).help("A character, several with commas between, or `all`");
    let mut command = Command::new(name.to_owned()).arg(who);
    let positionals = game_actions
        .iter()
        .filter_map(|&(game, action)| Some((game, action.find_option(action.positional_option.as_ref()?)?)))
        .collect_vec();
    if let Some((_, option)) = positionals.first() {
        command = command.arg(
            add_help_and_completions(Arg::new(POSITIONAL_ID), &positionals)
                .value_name(option.key.to_uppercase())
                .allow_negative_numbers(true),
        );
    }
    let builtin = ActionArgs::augment_args(Command::new(""));
    ActionArgs::augment_args(add_pack_options(command, &builtin, game_actions, false)).about(sanitize_text(&about))
}

/// Supplies shell completions. It accepts any text, since the packs resolve aliases and give better hints.
#[derive(Clone)]
struct CompletionValueParser(Vec<String>);

impl TypedValueParser for CompletionValueParser {
    type Value = String;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!self.0.is_empty()).then(|| Box::new(self.0.iter().map(PossibleValue::new)) as _)
    }
}

/// Sets the help text and the completion values of `arg`.
fn add_help_and_completions(arg: Arg, declarations: &[(&Game, &ActionOption)]) -> Arg {
    let lists = declarations.iter().filter_map(|(game, option)| match option.input {
        Input::Value(Kind::Choice(list)) => Some(&game.lists[list].entries),
        _ => None,
    });
    // The shell executes the completion script, so keys with special characters are excluded.
    let is_shell_safe = |key: &String| key.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let choices = lists.flatten().map(|entry| entry.key.clone()).filter(is_shell_safe).unique().collect();
    arg.help(format_help(declarations))
        .value_parser(CompletionValueParser(choices))
        .hide_possible_values(true)
        .value_hint(ValueHint::Other)
}

/// Formats an option's help, with a line for each game in which it differs.
fn format_help(declarations: &[(&Game, &ActionOption)]) -> String {
    let format_line = |(game, option): &(&Game, &ActionOption)| match option.input {
        Input::Value(Kind::Choice(list)) => {
            format!("{}: {}", option.about, game.lists[list].entries.iter().map(|entry| &entry.key).join(", "))
        }
        _ => option.about.clone(),
    };
    let lines = declarations
        .iter()
        .map(|declaration| (&declaration.0.key, format_line(declaration)))
        .unique_by(|(_, line)| line.clone())
        .collect_vec();
    let labelled = lines
        .iter()
        .map(|(game, line)| sanitize_text(&if lines.len() > 1 { format!("[{game}] {line}") } else { line.clone() }));
    labelled.collect_vec().join("\n")
}

/// Adds the options of `game_actions` to `command`, except those whose names `builtin` uses.
fn add_pack_options(mut command: Command, builtin: &Command, game_actions: &GameActions, is_hidden: bool) -> Command {
    let mut options: IndexMap<&str, Vec<(&Game, &ActionOption)>> = IndexMap::new();
    for &(game, action) in game_actions {
        action.options.iter().for_each(|option| options.entry(&option.key).or_default().push((game, option)));
    }
    let to_long_name = |key: &str| key.replace('_', "-");
    let mut used_names = builtin
        .get_arguments()
        .filter_map(Arg::get_long)
        .chain(["json", "campaign", "help"])
        .map(String::from)
        .collect_vec();
    options.retain(|key, _| !used_names.contains(&to_long_name(key)));
    used_names.extend(options.keys().map(|key| to_long_name(key)));
    for (key, declarations) in &options {
        let aliases = declarations
            .iter()
            .flat_map(|(_, option)| &option.aliases)
            .map(|alias| to_long_name(alias))
            .chain([key.to_string()]);
        let aliases = aliases.unique().filter(|alias| !used_names.contains(alias)).collect_vec();
        used_names.extend(aliases.clone());
        let is_positional = game_actions.iter().any(|(_, action)| action.positional_option.as_deref() == Some(key));
        let games = declarations.iter().map(|(game, _)| &game.key).unique().join(", ");
        let heading = if declarations.iter().all(|(_, option)| option.is_inherited) {
            "As part of it".into()
        } else {
            format!("Options in {games}")
        };
        let arg = add_help_and_completions(Arg::new(format!("{OPTION_ID_PREFIX}{key}")), declarations)
            .long(to_long_name(key))
            .aliases(aliases)
            .help_heading(heading);
        command = command.arg(configure_value(arg, declarations).hide(is_hidden || is_positional));
    }
    command
}

/// Sets the value name and the number of values of `arg`.
fn configure_value(arg: Arg, declarations: &[(&Game, &ActionOption)]) -> Arg {
    let is_flag = |option: &ActionOption| option.input == Input::Value(Kind::Flag);
    let arg = arg.action(ArgAction::Set).default_missing_value("true").value_name(match declarations[0].1.input {
        Input::Value(Kind::Number) => "N",
        Input::Value(Kind::Flag) => "no",
        Input::Value(Kind::Duration) => "TIME",
        Input::Value(Kind::Choice(_)) => "WHICH",
        Input::Numbers => "N,N",
        Input::Bonuses => "+10/+2",
        Input::Text | Input::Character | Input::Record(_) => "NAME",
    });
    if declarations.iter().all(|(_, option)| is_flag(option)) {
        arg.num_args(0..=1).require_equals(true)
    } else if declarations.iter().any(|(_, option)| is_flag(option) || option.implicit_value.is_some()) {
        arg.num_args(0..=1).allow_negative_numbers(true)
    } else {
        arg.num_args(1).allow_hyphen_values(true)
    }
}

/// Returns the pack options in `matches`, in command-line order.
pub fn parse_pack_options(matches: &ArgMatches) -> Options {
    let given = matches.ids().filter_map(|id| Some((id.as_str().strip_prefix(OPTION_ID_PREFIX)?, id.as_str())));
    given.filter_map(|(key, id)| Some((key.into(), Value::from_input(matches.get_one::<String>(id)?)))).collect()
}

/// Parses the subcommand `name` into a step and its other arguments. Returns `None` unless it is a pack's action.
pub fn parse_step(rules: &Rules, name: &str, matches: &ArgMatches) -> Result<Option<(Step, StepArgs)>> {
    let Some(game_actions) = group_actions_by_name(rules).swap_remove(name) else { return Ok(None) };
    let args = ActionArgs::from_arg_matches(matches)?;
    let positional = game_actions.iter().find_map(|(_, action)| action.positional_option.clone());
    let positional = positional.and_then(|key| Some((key, matches.get_one::<String>(POSITIONAL_ID)?.as_str().into())));
    let own = parse_own_options(&args.own)?;
    let who = parse_names(matches.get_one::<String>("who").map_or("", String::as_str))?;
    let options = positional.into_iter().chain(parse_pack_options(matches)).collect();
    Ok(Some((
        Step { action: name.into(), who, options, own, until_event: args.step.until_event, ..Step::default() },
        args.step,
    )))
}
