//! The suspended request, and the idempotency keys.

use rusqlite::{OptionalExtension, params};

use super::packed::Json;
use super::records::{Stored, StoredRef};
use super::transaction::Transaction;
use crate::error::Error;
use crate::model::request::{IdempotencyKey, PendingRequest, RollPrompt};

impl Transaction<'_> {
    /// The roll that the suspended request waits for, if there is one.
    pub fn get_roll_prompt(&self) -> Result<Option<RollPrompt>, Error> {
        Ok(self.load_pending_request()?.map(|(_, prompt)| prompt))
    }

    pub(crate) fn load_pending_request(&self) -> Result<Option<(PendingRequest, RollPrompt)>, Error> {
        let pending = self.find_value("SELECT json FROM pending", [])?;
        Ok(pending.map(|Json((Stored(request), Stored(prompt)))| (request, prompt)))
    }

    pub(crate) fn store_pending_request(&self, request: &PendingRequest, prompt: &RollPrompt) -> Result<(), Error> {
        self.execute("INSERT INTO pending VALUES (1, ?)", [Json((StoredRef(request), StoredRef(prompt)))])
    }

    pub(crate) fn delete_pending_request(&self) -> Result<(), Error> {
        self.execute("DELETE FROM pending", [])
    }

    /// The fingerprint stored for a key, and the revision that its request gave. A suspended request has none yet.
    pub(crate) fn load_idempotency_key(&self, key: &str) -> Result<Option<(String, Option<i64>)>, Error> {
        let mut query = self.sql.prepare_cached("SELECT request, revision FROM receipts WHERE key = ?")?;
        Ok(query.query_row([key], |row| row.try_into()).optional()?)
    }

    pub(crate) fn store_idempotency_key(&self, key: &IdempotencyKey) -> Result<(), Error> {
        self.execute("INSERT INTO receipts VALUES (?, ?, NULL)", [&key.key, &key.fingerprint])
    }

    pub(crate) fn complete_idempotency_key(&self, key: Option<&str>, revision: i64) -> Result<(), Error> {
        self.execute("UPDATE receipts SET revision = ? WHERE key = ?", params![revision, key])
    }

    pub(crate) fn delete_idempotency_key(&self, key: Option<&str>) -> Result<(), Error> {
        self.execute("DELETE FROM receipts WHERE key = ?", [key])
    }
}
