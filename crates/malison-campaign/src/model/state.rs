//! The state after an entry, and the execution of a command on it.

use std::sync::Arc;

use malison::engine::EntityId;
use malison::play::{Character, Execution, Hand, IdAllocator, Party};
use malison::{Rules, bail};

use super::command::{Draft, EntryCommand, RulesChange};
use super::entry::Entry;
use crate::error::Error;

/// A row id in the database.
pub type RowId = i64;

/// The campaign after one entry.
#[derive(Clone, Debug)]
pub struct State {
    /// The entry's number, which is 0 for a new campaign.
    pub number: i64,
    /// The rules in force.
    pub rules: Arc<Rules>,
    /// The characters and the clock.
    pub party: Party,
    /// Where its packs and sheets are stored. Both are empty until it is.
    pub(crate) pack_rows: Vec<RowId>,
    pub(crate) sheet_rows: Vec<RowId>,
}

/// The result of a command, before it is stored.
pub struct Outcome {
    pub rules: Arc<Rules>,
    pub execution: Execution,
}

impl Outcome {
    /// Describes how it differs from a stored state, if it does.
    pub fn find_difference(&self, stored: &State) -> Option<String> {
        // Reminders are only text, and another version may word them differently.
        let differs = |(played, stored): &(&Character, &Character)| {
            !Character { reminders: stored.reminders.clone(), ..(*played).clone() }.has_same_saved_state(stored)
        };
        let (party, characters) = (&self.execution.party, &stored.party.characters);
        match party.characters.iter().zip(characters).find(differs) {
            Some((character, _)) => Some(format!("{}'s sheet is not what the dice give", character.name)),
            None => ((party.now, party.characters.len(), self.rules.packs())
                != (stored.party.now, characters.len(), stored.rules.packs()))
                .then(|| "the clock, the party or the rules are not what the entry gives".into()),
        }
    }
}

impl State {
    pub(crate) fn new(number: i64, rules: Arc<Rules>, party: Party) -> Self {
        Self { number, rules, party, pack_rows: Vec::new(), sheet_rows: Vec::new() }
    }

    /// Executes a draft, and resolves the names in it. A change of rules gives `known_rules` if they are provided.
    /// New ids count up from `next_id`, which is raised past them.
    pub(crate) fn execute_draft(
        &self,
        draft: &mut Draft,
        hand: &mut Hand,
        known_rules: Option<Arc<Rules>>,
        next_id: &mut EntityId,
    ) -> Result<Outcome, Error> {
        hand.entry = draft.entry_id;
        let mut ids = IdAllocator::new(*next_id, &draft.allocations);
        let (rules, result) = match &mut draft.command {
            EntryCommand::New => bail!(NotAllowed, "the campaign has been created already"),
            EntryCommand::Command(command) => {
                (self.rules.clone(), self.party.execute(&self.rules, command, hand, &mut ids))
            }
            EntryCommand::Rules(changes) if changes.is_empty() => {
                bail!(InvalidInput, "the list of rule changes is empty")
            }
            EntryCommand::Rules(changes) => {
                let rules =
                    known_rules.map_or_else(|| RulesChange::apply_all(changes, &self.rules).map(Arc::new), Ok)?;
                let result = self.party.execute_rules_change(&self.rules, &rules, hand, &mut ids);
                (rules, result)
            }
        };
        *next_id = ids.get_next_id();
        let issued = ids.into_issued();
        // A run that stopped for a roll may have stopped before ids that an earlier run issued.
        if result.is_ok() || issued.len() > draft.allocations.len() {
            draft.allocations = issued;
        }
        Ok(Outcome { rules, execution: result? })
    }

    /// The entry for an executed draft, and the state after it. Neither is stored yet.
    pub(crate) fn build_next_entry(&self, draft: Draft, outcome: Outcome, amended: bool) -> (Entry, Self) {
        let Outcome { rules, execution: Execution { party, event_groups: scenes, .. } } = outcome;
        let Draft { command, entry_id, allocations } = draft;
        let summary = command.summarize(&rules, &[&self.party, &party]);
        let (number, start, end) = (self.number + 1, self.party.now, party.now);
        let entry = Entry { id: entry_id, number, summary, command, allocations, start, end, amended, scenes };
        (entry, Self::new(number, rules, party))
    }
}
