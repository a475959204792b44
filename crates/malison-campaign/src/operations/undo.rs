//! Undo and redo, which only change which entries are live.

use malison::bail;

use crate::error::Error;
use crate::model::entry::{Operation, OperationKind};
use crate::storage::transaction::Transaction;

/// Undoes or redoes `count` operations, as `kind` says. It is an error if there are fewer.
pub fn revert_operations(
    transaction: &Transaction,
    kind: OperationKind,
    count: usize,
) -> Result<Vec<Operation>, Error> {
    let (is_undo, verb) = (kind == OperationKind::Undo, kind.as_str());
    let revert_next = |done_count: usize| {
        let row = match transaction.find_revertible_row(kind)? {
            Some(row) => row,
            None if done_count == 0 => bail!(NotAllowed, "there is nothing to {verb}"),
            None => bail!(
                NotAllowed,
                "after {limit}, there is nothing to {verb}, so nothing was changed",
                limit = done_count
            ),
        };
        let (removed_rows, added_rows) =
            if is_undo { (row.added_rows, row.removed_rows) } else { (row.removed_rows, row.added_rows) };
        transaction.set_entries_live(&removed_rows, false)?;
        transaction.set_entries_live(&added_rows, true)?;
        transaction.set_undone(row.operation.revision, is_undo)?;
        transaction.record_operation(kind, &row.operation.summary, &removed_rows, &added_rows)
    };
    (0..count).map(revert_next).collect()
}
