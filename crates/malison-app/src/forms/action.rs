//! The defaults of an action's form.

use std::borrow::Cow;

use itertools::Itertools;
use malison::engine::Kind;
use malison::pack::{Action, ActionOption, Input, Ruleset};
use malison::play::{Character, Step};
use malison::{Error, names};

use crate::snapshot::Snapshot;

/// A pack's action, or `advance` as if a pack declared it.
pub fn find_action<'a>(ruleset: &'a Ruleset, name: &str) -> Result<Cow<'a, Action>, Error> {
    if names::names_match(name, Step::ADVANCE) {
        let mut duration = ActionOption::default();
        (duration.key, duration.label, duration.input) = ("by".into(), "by".into(), Input::Value(Kind::Duration));
        duration.sets_duration = true;
        let (key, about) = (Step::ADVANCE.into(), "Move the clock, for everyone".into());
        return Ok(Cow::Owned(Action { key, about, options: vec![duration], ..Action::default() }));
    }
    let keys = ruleset.actions.iter().map(|action| &action.key);
    ruleset.find_action(name).map(Cow::Borrowed).ok_or_else(|| Error::unknown_name("action", name, keys))
}

impl Snapshot {
    /// The characters who can be chosen for an action.
    pub fn list_candidates(&self, ruleset: &Ruleset, action: &Action) -> Vec<&Character> {
        if action.key == Step::ADVANCE { Vec::new() } else { self.list_active_characters(ruleset) }
    }

    /// The characters whom an action's form preselects: everyone for the main action, and else those who wait for it.
    pub fn list_default_actors(&self, ruleset: &Ruleset, action: &Action) -> Vec<&Character> {
        let mut candidates = self.list_candidates(ruleset, action);
        if candidates.len() > 1 && ruleset.get_main_action().is_none_or(|main| main.key != action.key) {
            candidates.retain(|character| {
                character.list_pending_actions(&self.rules).iter().any(|(key, _)| *key == action.key)
            });
        }
        candidates
    }

    /// The game and the key of each action that an alert waits for, with the names of the characters who have it.
    pub fn list_pending_actions(&self) -> Vec<((&str, String), Vec<&str>)> {
        let pending = self.party.characters.iter().filter(|character| character.is_in_play()).flat_map(|character| {
            let actions = character.list_pending_actions(&self.rules).into_iter();
            actions.map(|(action, _)| ((character.game.as_str(), action), character.name.as_str()))
        });
        pending.into_group_map().into_iter().sorted().collect()
    }
}
