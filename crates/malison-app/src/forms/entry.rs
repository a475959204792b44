//! An entry's options as a form, and the amendment that an edited form means.

use indexmap::IndexMap;
use itertools::Itertools;
use malison::pack::{Action, Options, Value};
use malison::play::{Command, format_reference};
use malison::{Error, bail};
use malison_campaign::{Amendment, EntryCommand};

use super::action::find_action;
use crate::app::App;
use crate::snapshot::Snapshot;

/// The editable values of an entry. Characters are named as they were called then.
#[derive(Clone, Debug, Default)]
pub struct EntryValues {
    /// Who took part.
    pub who: Vec<String>,
    /// The options for all of them.
    pub options: Options,
    /// Each character's own options.
    pub own: IndexMap<String, Options>,
    /// Whether the clock stopped at the first event.
    pub until_event: bool,
}

/// An entry that has options.
#[derive(Clone, Debug)]
pub struct EntryForm {
    /// The rules and the party before it.
    pub before: Snapshot,
    /// The key of its game.
    pub game: String,
    /// Its action.
    pub action: Action,
    /// Its values as they are stored.
    pub values: EntryValues,
}

/// Compares as text, because a form returns the number `5` as it returns the text `5`.
fn is_same_value(old: Option<&Value>, new: &Value) -> bool {
    old.is_some_and(|old| old.to_string() == new.to_string())
}

fn build_form(before: Snapshot, command: Command) -> Option<EntryForm> {
    let (ruleset, action, mut values) = match command {
        Command::Add { game, options, .. } => {
            let ruleset = before.party.select_ruleset(&before.rules, game.as_deref(), &options).ok()?;
            (ruleset, ruleset.creation.clone(), EntryValues { options, ..EntryValues::default() })
        }
        Command::Step(step) => {
            let find_character = |name: &String| before.find_character(name).ok();
            let actors = step.who.iter().filter_map(find_character).filter(|_| !step.is_advance()).collect_vec();
            let mut rulesets =
                actors.iter().map(|actor| actor.get_ruleset(&before.rules)).chain(before.select_game(None));
            let (ruleset, action) =
                rulesets.find_map(|ruleset| Some((ruleset, find_action(ruleset, &step.action).ok()?)))?;
            let who =
                actors.iter().filter(|actor| actor.game == ruleset.game.key).map(|actor| actor.name.clone()).collect();
            let own = step
                .own
                .iter()
                .filter_map(|(name, own)| Some((find_character(name)?.name.clone(), own.clone())))
                .collect();
            (
                ruleset,
                action.into_owned(),
                EntryValues { who, own, options: step.options.clone(), until_event: step.until_event },
            )
        }
        _ => return None,
    };
    values.options = action.canonicalize_options(&values.options).ok()?;
    Some(EntryForm { game: ruleset.game.key.clone(), before, action, values })
}

impl App {
    /// The form of the entry with this number, if it has options.
    pub fn get_entry_form(&self, number: i64) -> Result<Option<EntryForm>, Error> {
        match self.read(|transaction| transaction.get_command(number))? {
            EntryCommand::Command(command) => Ok(build_form(self.get_snapshot(Some(number))?, command)),
            _ => Ok(None),
        }
    }
}

impl EntryForm {
    /// The amendment that changes the stored values to `new`, and nothing else.
    pub fn build_amendment(&self, new: &EntryValues) -> Result<Amendment, Error> {
        let (old, mut amendment) = (&self.values, Amendment::default());
        let resolve_name =
            |name: &String| self.before.find_character(name).map(|character| format_reference(character.id));
        if new.who.iter().sorted().ne(old.who.iter().sorted()) {
            if new.who.is_empty() {
                bail!(InvalidInput, "choose who took part");
            }
            amendment.who = new.who.iter().map(resolve_name).try_collect()?;
        }
        let changed_options = new.options.iter().filter(|(key, value)| !is_same_value(old.options.get(*key), value));
        amendment.options = changed_options.map(|(key, value)| (key.clone(), value.clone())).collect();
        amendment.without = old.options.keys().filter(|key| !new.options.contains_key(*key)).cloned().collect();
        for name in new.who.iter().filter(|name| old.own.contains_key(*name) || new.own.contains_key(*name)) {
            let [old_own, new_own] = [old, new].map(|values| values.own.get(name).cloned().unwrap_or_default());
            let is_same = old_own.len() == new_own.len()
                && new_own.iter().all(|(key, value)| is_same_value(old_own.get(key), value));
            // A form states each character's own options in full, so they also outlast any change to the shared ones.
            if !is_same || !amendment.options.is_empty() || !amendment.without.is_empty() {
                amendment.own.insert(resolve_name(name)?, new_own);
            }
        }
        let has_changes = amendment != Amendment::default();
        amendment.until_event =
            (new.until_event != old.until_event || new.until_event && has_changes).then_some(new.until_event);
        Ok(amendment)
    }
}
