//! JSON Schemas for the options that packs declare.

use indexmap::IndexMap;
use itertools::Itertools;
use malison::Rules;
use malison::engine::Kind;
use malison::pack::{Action, ActionOption, Input, Ruleset};
use malison::play::Step;
use serde_json::{Value, json};

fn describe_option(ruleset: &Ruleset, option: &ActionOption) -> Value {
    let mut schema = match option.input {
        Input::Value(Kind::Number) => json!({ "type": ["integer", "string"] }),
        Input::Value(Kind::Flag) => json!({ "type": "boolean" }),
        Input::Value(Kind::Choice(list)) => {
            json!({ "type": "string", "enum": ruleset.game.lists[list].entries.iter().map(|entry| &entry.key).collect_vec() })
        }
        Input::Value(Kind::Duration) => json!({ "type": "string", "examples": ["10 minutes"] }),
        _ => json!({ "type": "string" }),
    };
    schema["description"] = if option.about.is_empty() { &*option.label } else { &*option.about }.into();
    for (name, bound) in [("minimum", option.min), ("maximum", option.max)] {
        if let (Some(bound), Input::Value(Kind::Number)) = (bound, option.input) {
            schema[name] = bound.into();
        }
    }
    schema
}

/// An action's options in each game that has it. Generated clients name a class after each title.
fn describe_options<'a>(name: &str, games: impl IntoIterator<Item = (&'a Ruleset, &'a Action)>) -> Value {
    let describe_game = |(ruleset, action): (&Ruleset, &Action)| {
        let properties: IndexMap<_, _> =
            action.options.iter().map(|option| (&option.key, describe_option(ruleset, option))).collect();
        // A preset's name can stand in for a required option.
        let required = action
            .options
            .iter()
            .filter(|option| option.required && action.added_record_kind.is_none())
            .map(|option| &option.key)
            .collect_vec();
        json!({ "title": format!("{} {name}", ruleset.game.key), "type": "object", "properties": properties, "required": required })
    };
    json!({ "anyOf": games.into_iter().map(describe_game).collect_vec() })
}

/// The schema of a new character's options.
pub fn describe_creation_options(rules: &Rules) -> Value {
    describe_options("character", rules.rulesets().iter().map(|ruleset| (ruleset, &ruleset.creation)))
}

/// Each action's key, description and schema of options.
pub fn describe_actions(rules: &Rules) -> Vec<(&str, &str, Value)> {
    let mut games: IndexMap<&str, Vec<_>> = IndexMap::new();
    for ruleset in rules.rulesets() {
        ruleset.actions.iter().for_each(|action| games.entry(&action.key).or_default().push((ruleset, action)));
    }
    let declared = games.into_iter().map(|(key, games)| (key, &*games[0].1.about, describe_options(key, games)));
    let duration = json!({ "type": "object", "properties": { "by": { "type": "string", "examples": ["3 days"] } } });
    declared.chain([(Step::ADVANCE, "Move the clock", duration)]).collect()
}
