//! Action declarations, and actions compiled with their options.

use std::sync::Arc;

use super::{Options, Value};
use crate::engine::{Block, Description, EntityId, Game, Kind, Record, RecordKindId, Sheet, Slot, Text};
use crate::time::Seconds;
use crate::{Error, error, names};

/// An action that a GM can run. CLI commands, scenario steps and forms are generated from it.
#[derive(Clone, Debug, Default)]
pub struct Action {
    /// Its name.
    pub key: String,
    /// One line of help.
    pub about: String,
    /// The options that it accepts.
    pub options: Vec<ActionOption>,
    /// The key of the option that is positional on the command line.
    pub positional_option: Option<String>,
    /// The kind of record that it adds, if any.
    pub added_record_kind: Option<RecordKindId>,
    /// Whether a character who is out of play can take it.
    pub even_if_gone: bool,
    /// The action that a second character takes as part of this one.
    pub secondary_action: Option<SecondaryAction>,
}

/// An action that a second character takes as part of another action.
#[derive(Clone, Debug)]
pub struct SecondaryAction {
    /// The key of the option that names the second character.
    pub character_option: String,
    /// The key of the action that the second character takes.
    pub action: String,
    /// Fixed options for that action.
    pub fixed_options: Options,
}

/// The declaration of one option of an action.
#[derive(Clone, Debug, Default)]
pub struct ActionOption {
    /// Its name.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// One line of help.
    pub about: String,
    /// Other names for it.
    pub aliases: Vec<String>,
    /// The type of its value.
    pub input: Input,
    /// Whether it must be given.
    pub required: bool,
    /// Whether it is inherited from another action through `borrows`, and rarely needed here.
    pub is_inherited: bool,
    /// Whether the action's duration depends on it.
    pub sets_duration: bool,
    /// The expression for its value when not given.
    pub default: Option<String>,
    /// Its value when the option is given without one.
    pub implicit_value: Option<i64>,
    /// Its minimum value.
    pub min: Option<i64>,
    /// Its maximum value.
    pub max: Option<i64>,
    /// The path of its declaration in the pack.
    pub(super) path: Vec<String>,
}

/// The type of an option's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// A number or dice, a flag, a duration or a choice.
    Value(Kind),
    /// Free text.
    Text,
    /// A character's name.
    Character,
    /// The name of a record that the character has.
    Record(RecordKindId),
    /// A list of numbers.
    Numbers,
    /// Bonuses such as `+10/+2`, counted one for each +10 and one for each +1 besides.
    Bonuses,
}

impl Default for Input {
    fn default() -> Self {
        Self::Value(Kind::Number)
    }
}

/// What compiling an action needs besides its options.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ActionContext {
    /// The value of `at_table` in expressions.
    pub at_table: bool,
    /// Whether an option that no rule reads is an error.
    pub rejects_unused_options: bool,
    /// The sorted ids of the records to act on. Without them, records are selected by name.
    pub selected_records: Option<Arc<[EntityId]>>,
    /// The text and identity of a record that another character hands over.
    pub transferred_record: Option<Arc<Description>>,
    /// The sheet of the character that the `also` option names, unless that is the acting character.
    pub other_sheet: Option<Sheet>,
}

/// An action compiled with its option values, for one character.
#[derive(Clone, Debug, Default)]
pub struct CompiledAction {
    /// The heading of its event group.
    pub title: Text,
    /// The effects that run before the clock advances.
    pub before: Block,
    /// The number of seconds by which the clock advances.
    pub duration: Seconds,
    /// The effects that run after the clock advances. They may read slots that `before` wrote.
    pub after: Block,
    /// The additional time, in seconds, until its outcome is final.
    pub aftermath: Seconds,
    /// The kind of the record that it adds or acts `on`, and the slot with that record's local id.
    pub own_record: Option<(RecordKindId, Slot)>,
    /// The number of slots that it needs.
    pub slot_count: usize,
}

impl Action {
    /// Finds the option whose key, label or alias is `name`.
    pub fn find_option(&self, name: &str) -> Option<&ActionOption> {
        let has_name = |option: &&ActionOption| {
            [&option.key, &option.label].into_iter().chain(&option.aliases).any(|key| names::names_match(key, name))
        };
        self.options.iter().find(|option| option.key == name).or_else(|| self.options.iter().find(has_name))
    }

    /// Returns `options` under their declared keys, with groups flattened. Fails on an unknown or conflicting option.
    pub fn canonicalize_options(&self, options: &Options) -> Result<Options, Error> {
        let flattened = options.iter().flat_map(|(key, value)| match value {
            Value::Group(group) => group.iter().map(|(suffix, value)| (format!("{key}_{suffix}"), value)).collect(),
            value => vec![(key.clone(), value)],
        });
        let mut canonical = Options::new();
        for (key, value) in flattened {
            let keys = self.options.iter().map(|option| &option.key);
            let option = self.find_option(&key).ok_or_else(|| {
                Error::unknown_name("option", &key, keys)
                    .with_context(format_args!("`{}`", self.key))
                    .with_value("option", &key)
            })?;
            if let Some(previous) =
                canonical.insert(option.key.clone(), value.clone()).filter(|previous| previous != value)
            {
                return Err(error!(
                    InvalidInput,
                    "`{option}` is given twice, as {first} and as {value}",
                    option = option.key,
                    first = previous,
                    value = value
                ));
            }
        }
        Ok(canonical)
    }

    /// Returns the key and record kind of the option that names one of the character's records.
    pub fn find_record_option(&self) -> Option<(&str, RecordKindId)> {
        self.options.iter().find_map(|option| match option.input {
            Input::Record(kind) => Some((option.key.as_str(), kind)),
            _ => None,
        })
    }

    /// Builds the options with which this action would add a copy of `record`.
    pub(crate) fn build_options_from_record(&self, game: &Game, kind: RecordKindId, record: &Record) -> Options {
        let fields = game.records[kind].fields.iter().zip(&record.fields);
        let options = fields.filter_map(|(field, &value)| {
            let option = self.options.iter().find(|option| option.key == field.key && option.path[0] == "records")?;
            let value = match field.kind {
                Kind::Choice(list) => game.lists[list].get_entry(value)?.key.as_str().into(),
                _ if value == 0 && option.default.is_none() => return None,
                // The field counts levels, and each `+1` is one level.
                _ if option.input == Input::Bonuses => {
                    Value::List(vec![Value::Number(1); value.clamp(0, 1000) as usize])
                }
                Kind::Duration => Value::Text(format!("{value} seconds")),
                Kind::Number | Kind::Flag => Value::Number(value),
            };
            Some((field.key.clone(), value))
        });
        options.chain([("name".into(), record.description.name.as_str().into())]).collect()
    }
}
