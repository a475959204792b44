//! Suspends a request that needs a roll, and applies the replies to its prompts.

use indexmap::IndexMap;
use malison::play::{Ask, NO_CHARACTER, RollRequest, RollResult};
use malison::{bail, error};

use crate::error::Error;
use crate::model::credentials::generate_token;
use crate::model::request::{PendingRequest, RollPrompt, RollReply};
use crate::storage::transaction::Transaction;

/// The most scenes in a prompt.
const MAX_PROMPT_SCENES: usize = 8;

/// Stores a request with every roll that it has made, so that none of them changes while play goes on.
pub fn suspend_request(
    transaction: &Transaction,
    mut pending: PendingRequest,
    mut roll: RollRequest,
) -> Result<RollPrompt, Error> {
    if let Some(other) = transaction.get_roll_prompt()? {
        let error = error!(NotAllowed, "`{request}` is still waiting for dice", request = other.summary);
        return Err(error.with_hint("Finish it or call it off first").into());
    }
    let (draft, state) = (pending.request.get_draft(), transaction.get_state()?);
    draft.iter().flat_map(|draft| &draft.allocations).try_for_each(|(_, id)| transaction.reserve_entity_ids(id + 1))?;
    let summary = draft.map_or("amend".into(), |draft| draft.command.summarize(&state.rules, &[&state.party]));
    let rolls: IndexMap<_, _> = pending.recorded_rolls.drain(..).chain(roll.rolled_dice.drain(..)).collect();
    let previous_roll = pending.answered_keys.last().and_then(|key| rolls.get(key).cloned());
    pending.recorded_rolls.extend(rolls);
    roll.so_far.drain(..roll.so_far.len().saturating_sub(MAX_PROMPT_SCENES));
    let (ticket, revision) = (generate_token()?, transaction.get_revision()?);
    let prompt = RollPrompt { ticket, summary, roll, is_delegated: false, previous_roll, revision };
    transaction.store_pending_request(&pending, &prompt)?;
    Ok(prompt)
}

/// Removes the suspended request. It is a conflict unless that waits on `ticket`.
pub fn take_pending_request(transaction: &Transaction, ticket: &str) -> Result<(PendingRequest, RollPrompt), Error> {
    let pending =
        transaction.load_pending_request()?.filter(|(_, prompt)| prompt.ticket == ticket).ok_or_else(Error::stale)?;
    transaction.delete_pending_request()?;
    Ok(pending)
}

/// Applies a reply. Returns the prompt if it is still open, in which case the request is stored again.
pub fn apply_reply(
    transaction: &Transaction,
    pending: &mut PendingRequest,
    prompt: RollPrompt,
    reply: RollReply,
) -> Result<Option<RollPrompt>, Error> {
    match reply {
        RollReply::Delegate(true) if prompt.roll.key.who == NO_CHARACTER => {
            bail!(NotAllowed, "this roll is for the whole party, so it cannot be handed to a player")
        }
        RollReply::Delegate(is_delegated) => {
            let prompt = RollPrompt { is_delegated, ..prompt };
            return transaction.store_pending_request(pending, &prompt).map(|()| Some(prompt));
        }
        RollReply::Back => {
            let previous_key =
                pending.answered_keys.pop().ok_or_else(|| error!(NotAllowed, "no die has been entered yet"))?;
            pending.recorded_rolls.retain(|(key, _)| *key != previous_key);
        }
        RollReply::RollRemaining => pending.dice.ask = Ask::Never,
        RollReply::Faces(answer) => {
            let result = parse_answer(&prompt.roll, &answer)?;
            pending.answered_keys.push(prompt.roll.key.clone());
            pending.recorded_rolls.push((prompt.roll.key, result));
        }
    }
    Ok(None)
}

/// If `answer` is empty, the machine rolls.
fn parse_answer(roll: &RollRequest, answer: &str) -> Result<RollResult, Error> {
    let (dice, typed) = (roll.key.dice, !answer.trim().is_empty());
    let roll_die = |_| getrandom::u64().map(|bits| (bits % u64::from(dice.sides())) as u32 + 1);
    let faces =
        if typed { dice.parse_faces(answer)? } else { (0..dice.count()).map(roll_die).collect::<Result<_, _>>()? };
    Ok(RollResult { number: 0, name: roll.key.name.clone(), part: String::new(), dice, faces, typed })
}
