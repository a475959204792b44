//! The journal: every operation on the log, with the entries that it removed and added.

use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{OptionalExtension, params};

use super::packed::Json;
use super::transaction::Transaction;
use crate::error::Error;
use crate::model::entry::{Operation, OperationKind};
use crate::model::state::RowId;

/// A row of the journal.
pub struct JournalRow {
    pub operation: Operation,
    pub removed_rows: Vec<RowId>,
    pub added_rows: Vec<RowId>,
}

impl FromSql for OperationKind {
    fn column_result(column: ValueRef<'_>) -> FromSqlResult<Self> {
        let name = column.as_str()?;
        [Self::Act, Self::Amend, Self::Undo, Self::Redo]
            .into_iter()
            .find(|kind| kind.as_str() == name)
            .ok_or(FromSqlError::InvalidType)
    }
}

impl Transaction<'_> {
    /// A number that increases with every operation on the log.
    pub fn get_revision(&self) -> Result<i64, Error> {
        self.query_value("SELECT max(min_revision, (SELECT coalesce(max(id), 0) FROM journal)) FROM campaign", [])
    }

    /// Raises the revision above that of `other`.
    pub(crate) fn reserve_revisions_of(&self, other: &Transaction) -> Result<(), Error> {
        self.execute("UPDATE campaign SET min_revision = max(min_revision, ?)", [other.get_revision()? + 1])
    }

    /// The last `count` operations, oldest first, undos included.
    pub fn list_operations(&self, count: usize) -> Result<Vec<Operation>, Error> {
        let mut query = self.sql.prepare_cached(
            "SELECT * FROM (SELECT id, kind, summary FROM journal ORDER BY id DESC LIMIT ?) ORDER BY id",
        )?;
        let operations = query.query_map([i64::try_from(count).unwrap_or(-1)], |row| row.try_into())?;
        Ok(operations
            .map(|row| row.map(|(revision, kind, summary)| Operation { revision, kind, summary }))
            .collect::<Result<_, _>>()?)
    }

    /// The operation that the next undo would revert, or that the next redo would apply.
    pub fn find_revertible(&self, kind: OperationKind) -> Result<Option<Operation>, Error> {
        Ok(self.find_revertible_row(kind)?.map(|row| row.operation))
    }

    pub(crate) fn find_revertible_row(&self, kind: OperationKind) -> Result<Option<JournalRow>, Error> {
        let query = match kind {
            OperationKind::Redo => "SELECT min(id) FROM journal WHERE standing = 'undone'",
            _ => "SELECT max(id) FROM journal WHERE standing = 'done'",
        };
        self.find_journal_row(self.query_value::<Option<i64>>(query, [])?.unwrap_or(0))
    }

    pub(crate) fn find_journal_row(&self, revision: i64) -> Result<Option<JournalRow>, Error> {
        let mut query = self.sql.prepare_cached("SELECT kind, summary, removed, added FROM journal WHERE id = ?")?;
        let row = query.query_row([revision], |row| row.try_into()).optional()?;
        Ok(row.map(|(kind, summary, Json(removed_rows), Json(added_rows))| JournalRow {
            operation: Operation { revision, kind, summary },
            removed_rows,
            added_rows,
        }))
    }

    pub(crate) fn set_undone(&self, revision: i64, is_undone: bool) -> Result<(), Error> {
        self.execute(
            "UPDATE journal SET standing = iif(?, 'undone', 'done') WHERE id = ?",
            params![is_undone, revision],
        )
    }

    /// Appends to the journal. After a new action or amendment, nothing can be redone.
    pub(crate) fn record_operation(
        &self,
        kind: OperationKind,
        summary: &str,
        removed_rows: &[RowId],
        added_rows: &[RowId],
    ) -> Result<Operation, Error> {
        let is_new = matches!(kind, OperationKind::Act | OperationKind::Amend);
        if is_new {
            self.execute("UPDATE journal SET standing = 'dropped' WHERE standing = 'undone'", [])?;
        }
        let (revision, standing) = (self.get_revision()? + 1, is_new.then_some("done"));
        let values = params![revision, kind.as_str(), standing, summary, Json(removed_rows), Json(added_rows)];
        self.execute("INSERT INTO journal VALUES (?, ?, ?, ?, ?, ?)", values)?;
        Ok(Operation { revision, kind, summary: summary.into() })
    }
}
