//! Format 1 to 2: compresses sheets, summaries and events.

use itertools::Itertools;
use rusqlite::params;
use serde_json::Value;

use crate::error::Error;
use crate::model::state::RowId;
use crate::storage::packed::{Json, Packed};
use crate::storage::records::Stored;
use crate::storage::transaction::Transaction;

pub fn convert_data(transaction: &Transaction) -> Result<(), Error> {
    let sql = transaction.sql;
    for table in ["sheets", "headlines"] {
        for row in sql
            .prepare(&format!("SELECT * FROM plain_{table}"))?
            .query_map([], |row| <(RowId, Value)>::try_from(row))?
        {
            let (id, json) = row?;
            transaction.execute(&format!("INSERT INTO {table} VALUES (?, ?)"), params![id, Packed(json)])?;
        }
    }
    for entry_row in sql.prepare("SELECT id FROM entries")?.query_map([], |row| row.get(0))? {
        let (entry_row, mut query) =
            (entry_row?, sql.prepare_cached("SELECT json FROM scenes WHERE entry = ? ORDER BY id")?);
        let scenes: Vec<_> =
            query.query_map([entry_row], |row| row.get(0))?.map_ok(|Json(Stored(scene))| scene).try_collect()?;
        transaction.store_scenes(entry_row, &scenes)?;
    }
    Ok(sql.execute_batch("DROP TABLE plain_sheets; DROP TABLE plain_headlines; DROP TABLE scenes")?)
}
