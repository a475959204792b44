//! The stored results of requests, which a retry gets in place of being executed again.

use malison::bail;

use crate::error::Error;
use crate::model::request::{IdempotencyKey, RequestStatus, WriteEffect, WriteResult};
use crate::storage::transaction::Transaction;

/// The most scenes in a result.
const MAX_RESULT_SCENES: usize = 200;

fn load_result(transaction: &Transaction, revision: i64, effect: Option<WriteEffect>) -> Result<RequestStatus, Error> {
    let row =
        transaction.find_journal_row(revision)?.ok_or_else(|| Error::damaged("its journal lacks an operation"))?;
    let entry =
        row.added_rows.first().map(|row| transaction.load_entry_page(*row, 0, MAX_RESULT_SCENES)).transpose()?;
    Ok(RequestStatus::Done(WriteResult { operation: row.operation, entry, effect: effect.map(Box::new) }))
}

/// Returns the result of the request that has just been executed, and stores it under `key`.
pub fn complete_request(
    transaction: &Transaction,
    key: Option<&str>,
    effect: WriteEffect,
) -> Result<RequestStatus, Error> {
    let revision = transaction.get_revision()?;
    transaction.complete_idempotency_key(key, revision)?;
    load_result(transaction, revision, Some(effect))
}

impl Transaction<'_> {
    /// The status of the request that was submitted with this key, if one was.
    pub fn find_request_status(&self, key: &IdempotencyKey) -> Result<Option<RequestStatus>, Error> {
        match self.load_idempotency_key(&key.key)? {
            None => Ok(None),
            Some((fingerprint, _)) if !fingerprint.is_empty() && fingerprint != key.fingerprint => {
                bail!(InvalidInput, "this idempotency key has been used for another request")
            }
            Some((_, Some(revision))) => load_result(self, revision, None).map(Some),
            Some((_, None)) => Ok(Some(RequestStatus::Waiting(self.get_roll_prompt()?.ok_or_else(Error::stale)?))),
        }
    }
}
