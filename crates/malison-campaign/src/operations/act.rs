//! Appends an entry to the log.

use std::sync::Arc;

use malison::Rules;
use malison::play::{Execution, Hand, Party, RollKey, RollResult};

use crate::error::Error;
use crate::model::command::{Draft, EntryCommand};
use crate::model::entry::OperationKind;
use crate::model::request::{DiceInput, WriteEffect};
use crate::model::state::{Outcome, State};
use crate::storage::transaction::Transaction;

/// Reports a conflict unless the campaign is at the `expected` revision.
pub fn check_revision(transaction: &Transaction, expected: Option<i64>) -> Result<(), Error> {
    let revision = transaction.get_revision()?;
    if expected.is_some_and(|expected| expected != revision) { Err(Error::stale()) } else { Ok(()) }
}

/// Gives a command a new entry id.
pub fn create_draft(transaction: &Transaction, command: EntryCommand) -> Result<Draft, Error> {
    Ok(Draft { command, entry_id: transaction.allocate_entry_id()?, allocations: Vec::new() })
}

/// The dice for a request. The seed depends on the revision, so an action that is undone and repeated rolls anew.
pub fn create_hand(
    transaction: &Transaction,
    dice: &DiceInput,
    recorded_rolls: &[(RollKey, RollResult)],
) -> Result<Hand, Error> {
    let revision_bits = transaction.get_revision()?.cast_unsigned().wrapping_mul(0x2545_f491_4f6c_dd1d);
    let seed = dice.seed.unwrap_or(transaction.get_seed()? ^ revision_bits);
    Ok(Hand {
        // Recorded rolls draw nothing from the generator, so with the same seed later rolls would repeat them.
        seed: seed ^ (recorded_rolls.len() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15),
        ask: dice.ask,
        preset_faces: dice.preset_faces.clone(),
        answers: dice.answers.clone(),
        recorded_rolls: recorded_rolls.iter().cloned().collect(),
        ..Hand::default()
    })
}

/// Executes a draft on `state`, with new ids from the campaign's counter.
pub fn execute_draft(
    transaction: &Transaction,
    draft: &mut Draft,
    state: &State,
    mut hand: Hand,
    known_rules: Option<Arc<Rules>>,
) -> Result<Outcome, Error> {
    let mut next_id = transaction.get_next_entity_id()?;
    let outcome = state.execute_draft(draft, &mut hand, known_rules, &mut next_id);
    transaction.reserve_entity_ids(next_id)?;
    outcome
}

/// Stores entry 0.
pub fn append_first_entry(transaction: &Transaction, rules: Rules, party: Party) -> Result<(), Error> {
    let empty = State::new(-1, Arc::new(rules), party.clone());
    let execution = Execution { party, event_groups: Vec::new(), unused_faces: Vec::new(), unused_answers: Vec::new() };
    let draft = create_draft(transaction, EntryCommand::New)?;
    let (entry, mut state) = empty.build_next_entry(draft, Outcome { rules: empty.rules.clone(), execution }, false);
    transaction.append_entry(&empty, &entry, &mut state).map(drop)
}

/// Executes a draft on the current state, and stores the entry.
pub fn append_entry(transaction: &Transaction, draft: &mut Draft, mut hand: Hand) -> Result<WriteEffect, Error> {
    let state = transaction.get_state()?;
    // This command may reach a timer's roll that the suspended request has shown already.
    hand.recorded_rolls
        .extend(transaction.load_pending_request()?.into_iter().flat_map(|(pending, _)| pending.recorded_rolls));
    let outcome = execute_draft(transaction, draft, &state, hand, None)?;
    outcome.execution.check_dice_used()?;
    let (entry, mut after) = state.build_next_entry(draft.clone(), outcome, false);
    let row = transaction.append_entry(&state, &entry, &mut after)?;
    transaction.record_operation(OperationKind::Act, &entry.format_heading(), &[], &[row])?;
    Ok(WriteEffect::Appended(entry, Box::new([state, after])))
}
