//! Executes any write request.

use malison::bail;
use malison::play::Ask;

use super::act::{append_entry, check_revision, create_draft, create_hand};
use super::amend::{apply_amendment, resolve_amendment};
use super::idempotency::complete_request;
use super::suspension::{apply_reply, suspend_request, take_pending_request};
use super::undo::revert_operations;
use crate::error::Error;
use crate::model::entry::OperationKind;
use crate::model::request::{
    PendingRequest, RequestOptions, RequestStatus, ResolvedRequest, RollReply, WriteEffect, WriteRequest,
};
use crate::storage::transaction::Transaction;

pub fn submit_request(
    transaction: &Transaction,
    request: WriteRequest,
    options: RequestOptions,
) -> Result<RequestStatus, Error> {
    let RequestOptions { dice, expected_revision, idempotency_key, can_suspend } = options;
    if let Some(key) = &idempotency_key {
        if let Some(status) = transaction.find_request_status(key)? {
            return Ok(status);
        }
        transaction.store_idempotency_key(key)?;
    }
    check_revision(transaction, expected_revision)?;
    let idempotency_key = idempotency_key.map(|key| key.key);
    let revert = |kind, count| {
        if dice.ask != Ask::Never || !dice.preset_faces.is_empty() {
            bail!(InvalidInput, "undo and redo roll no dice, so leave out `dice` and `ask`");
        }
        let effect = WriteEffect::Reverted(revert_operations(transaction, kind, count)?);
        complete_request(transaction, idempotency_key.as_deref(), effect)
    };
    let request = match request {
        WriteRequest::Act(command) => ResolvedRequest::Act(create_draft(transaction, command)?),
        WriteRequest::Amend(amendment) => ResolvedRequest::Amend(resolve_amendment(transaction, &amendment)?),
        WriteRequest::Undo(count) => return revert(OperationKind::Undo, count.max(1)),
        WriteRequest::Redo(count) => return revert(OperationKind::Redo, count.max(1)),
    };
    let pending =
        PendingRequest { request, dice, recorded_rolls: Vec::new(), answered_keys: Vec::new(), idempotency_key };
    execute_request(transaction, pending, can_suspend)
}

pub fn answer_roll(transaction: &Transaction, ticket: &str, reply: RollReply) -> Result<RequestStatus, Error> {
    let (mut pending, prompt) = take_pending_request(transaction, ticket)?;
    match apply_reply(transaction, &mut pending, prompt, reply)? {
        Some(prompt) => Ok(RequestStatus::Waiting(prompt)),
        None => execute_request(transaction, pending, true),
    }
}

pub fn cancel_request(transaction: &Transaction, ticket: &str) -> Result<(), Error> {
    transaction.delete_idempotency_key(take_pending_request(transaction, ticket)?.0.idempotency_key.as_deref())
}

fn execute_request(
    transaction: &Transaction,
    mut pending: PendingRequest,
    can_suspend: bool,
) -> Result<RequestStatus, Error> {
    let hand = create_hand(transaction, &pending.dice, &pending.recorded_rolls)?;
    let result = transaction.with_savepoint(|| match &mut pending.request {
        ResolvedRequest::Act(draft) => append_entry(transaction, draft, hand),
        ResolvedRequest::Amend(amendment) => apply_amendment(transaction, amendment, hand).map(WriteEffect::Amended),
    });
    match result {
        Err(Error::RollRequired(roll)) if can_suspend => {
            suspend_request(transaction, pending, *roll).map(RequestStatus::Waiting)
        }
        result => complete_request(transaction, pending.idempotency_key.as_deref(), result?),
    }
}
