//! A transaction on the database.

use std::cell::RefCell;
use std::sync::Arc;

use malison::Rules;
use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, TransactionBehavior};

use crate::error::Error;
use crate::model::state::RowId;

/// The rules that were last read, with the row ids of their packs.
#[derive(Default)]
pub struct RulesCache(pub(super) RefCell<Option<(Vec<RowId>, Arc<Rules>)>>);

impl RulesCache {
    /// Makes the next read compare the packs' text, for when their row ids may have been reused.
    pub fn clear_row_ids(&self) {
        self.0.borrow_mut().iter_mut().for_each(|(row_ids, _)| row_ids.clear());
    }
}

/// A consistent view of a campaign.
pub struct Transaction<'a> {
    pub(crate) sql: &'a Connection,
    pub(super) rules_cache: &'a RulesCache,
}

/// Whether a transaction writes, and whether its writes last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TransactionMode {
    Read,
    Commit,
    RollBack,
}

impl Transaction<'_> {
    /// Runs `work` in a transaction. If it fails, the transaction is rolled back.
    pub(crate) fn run<T, E: From<Error>>(
        connection: &Connection,
        rules_cache: &RulesCache,
        mode: TransactionMode,
        work: impl FnOnce(&Transaction) -> Result<T, E>,
    ) -> Result<T, E> {
        let behavior =
            if mode == TransactionMode::Read { TransactionBehavior::Deferred } else { TransactionBehavior::Immediate };
        let sql = rusqlite::Transaction::new_unchecked(connection, behavior).map_err(Error::from)?;
        let mut result = work(&Transaction { sql: &sql, rules_cache });
        if mode == TransactionMode::Commit && result.is_ok() {
            result = sql.commit().map_err(|error| Error::from(error).into()).and(result);
        }
        if mode == TransactionMode::RollBack || mode == TransactionMode::Commit && result.is_err() {
            rules_cache.clear_row_ids();
        }
        result
    }

    /// Runs `work`, and rolls back its writes alone if it fails.
    pub(crate) fn with_savepoint<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.sql.execute_batch("SAVEPOINT attempt")?;
        let result = work();
        // After a storage error, SQLite may have rolled the whole transaction back already.
        if result.is_err() && !self.sql.is_autocommit() {
            self.sql.execute_batch("ROLLBACK TO attempt")?;
            self.rules_cache.clear_row_ids();
        }
        if !self.sql.is_autocommit() {
            self.sql.execute_batch("RELEASE attempt")?;
        }
        result
    }

    /// The first column of the first row.
    pub(crate) fn query_value<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<T, Error> {
        Ok(self.sql.prepare_cached(query)?.query_row(parameters, |row| row.get(0))?)
    }

    /// The first column of the first row, if there is one.
    pub(crate) fn find_value<T: FromSql>(&self, query: &str, parameters: impl Params) -> Result<Option<T>, Error> {
        Ok(self.sql.prepare_cached(query)?.query_row(parameters, |row| row.get(0)).optional()?)
    }

    pub(crate) fn execute(&self, statement: &str, parameters: impl Params) -> Result<(), Error> {
        Ok(self.sql.prepare_cached(statement)?.execute(parameters).map(drop)?)
    }

    pub(crate) fn insert_row(&self, statement: &str, parameters: impl Params) -> Result<RowId, Error> {
        Ok(self.sql.prepare_cached(statement)?.insert(parameters)?)
    }

    /// Runs SQLite's integrity check.
    pub(crate) fn check_integrity(&self) -> Result<(), Error> {
        let result: String = self.query_value("PRAGMA integrity_check(1)", [])?;
        if result == "ok" { Ok(()) } else { Err(Error::damaged(result)) }
    }
}
