//! Reminders for the GM, each of which waits for one use of an action.

use itertools::Itertools;

use super::{Character, Party};
use crate::formatting::format_count;

/// A sheet lists this many reminders for one action, and counts the rest.
const MAX_LISTED_REMINDERS: usize = 5;

impl Party {
    /// Removes the oldest reminder for `action`. Those of `actors` go last: an actor is not their own witness.
    /// If there were several, returns a message that names the one removed.
    pub(super) fn resolve_reminder(&mut self, action: &str, actors: &[usize]) -> Option<String> {
        let pending = self.characters.iter().enumerate().flat_map(|(owner, character)| {
            let reminders = character.reminders.iter().enumerate().filter(|(_, reminder)| reminder.action == action);
            reminders.map(move |(index, reminder)| (actors.contains(&owner), reminder.at, owner, index))
        });
        let (remaining_count, (.., owner, index)) = (pending.clone().count().checked_sub(1)?, pending.min()?);
        let character = &mut self.characters[owner];
        let (text, remaining) =
            (character.reminders.remove(index).text, format_count(remaining_count, "more reminder"));
        (remaining_count > 0).then(|| format!("Settled for {}: “{text}” Still waiting: {remaining}.", character.name))
    }
}

impl Character {
    /// The text of each reminder, oldest first.
    pub(super) fn list_reminders(&self) -> Vec<String> {
        let actions = self.reminders.iter().map(|reminder| &reminder.action).unique();
        let list_for_action = |action: &String| {
            let mut texts = self
                .reminders
                .iter()
                .filter(|reminder| reminder.action == *action)
                .map(|reminder| reminder.text.clone())
                .collect_vec();
            let unlisted_count = texts.drain(texts.len().min(MAX_LISTED_REMINDERS)..).count();
            texts.extend((unlisted_count > 0).then(|| format!("And {unlisted_count} more for `{action}`.")));
            texts
        };
        actions.flat_map(list_for_action).collect()
    }
}
