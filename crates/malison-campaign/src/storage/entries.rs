//! The entries of the log, and their summaries.

use malison::play::EntryId;
use rusqlite::params;

use super::packed::{Json, Packed};
use super::records::{Stored, StoredRef};
use super::transaction::Transaction;
use crate::error::Error;
use crate::model::command::EntryCommand;
use crate::model::entry::Entry;
use crate::model::state::{RowId, State};
use crate::model::summary::{EntryPage, EntrySummary};

impl Transaction<'_> {
    /// The entry with this number.
    pub fn get_entry(&self, number: i64) -> Result<Entry, Error> {
        self.load_entry(self.get_entry_row(number)?)
    }

    /// The command of the entry with this number.
    pub fn get_command(&self, number: i64) -> Result<EntryCommand, Error> {
        let Json(Stored(command)) =
            self.query_value("SELECT deed FROM entries WHERE id = ?", [self.get_entry_row(number)?])?;
        Ok(command)
    }

    /// The entry with this number, with up to `count` scenes from `offset`.
    pub fn get_entry_page(&self, number: i64, offset: usize, count: usize) -> Result<EntryPage, Error> {
        self.load_entry_page(self.get_entry_row(number)?, offset, count)
    }

    /// Up to `count` summaries, newest first, of the entries below number `before` or of all entries.
    pub fn list_summaries(&self, before: Option<i64>, count: usize) -> Result<Vec<EntrySummary>, Error> {
        let end = before.unwrap_or(i64::MAX).min(self.get_last_number()? + 1);
        (1..end).rev().take(count).map(|number| self.load_summary(self.get_entry_row(number)?)).collect()
    }

    /// The current number of the entry with this id, if it is live.
    pub(crate) fn find_entry_number(&self, id: EntryId) -> Result<Option<i64>, Error> {
        self.find_value("SELECT number FROM entries WHERE live AND stable_id = ?", [id])
    }

    /// Whether replaying the entry gives its stored result. A migrated entry may not.
    pub(crate) fn is_reproducible(&self, row: RowId) -> Result<bool, Error> {
        self.query_value("SELECT is_reproducible FROM entries WHERE id = ?", [row])
    }

    pub(crate) fn load_entry(&self, row: RowId) -> Result<Entry, Error> {
        let query =
            "SELECT stable_id, number, summary, deed, allocations, start, now, amended FROM entries WHERE id = ?";
        let (id, number, summary, Json(Stored(command)), Json(Stored(allocations)), start, end, amended) =
            self.sql.prepare_cached(query)?.query_row([row], |row| row.try_into())?;
        Ok(Entry {
            id,
            number,
            summary,
            command,
            allocations,
            start,
            end,
            amended,
            scenes: self.load_scenes(row, 0..usize::MAX)?,
        })
    }

    pub(crate) fn load_entry_page(&self, row: RowId, offset: usize, count: usize) -> Result<EntryPage, Error> {
        Ok(EntryPage {
            summary: self.load_summary(row)?,
            offset,
            scenes: self.load_scenes(row, offset..offset.saturating_add(count))?,
        })
    }

    fn load_summary(&self, row: RowId) -> Result<EntrySummary, Error> {
        let Packed(Stored(summary)) = self.query_value("SELECT packed FROM headlines WHERE entry = ?", [row])?;
        Ok(summary)
    }

    /// Stores a live entry and the state after it.
    pub(crate) fn append_entry(&self, before: &State, entry: &Entry, after: &mut State) -> Result<RowId, Error> {
        self.store_state(before, after)?;
        let Entry { number, amended, start, end, id, summary, .. } = entry;
        let (command, allocations) = (Json(StoredRef(&entry.command)), Json(StoredRef(&entry.allocations)));
        let (packs, sheets) = (Json(&after.pack_rows), Json(&after.sheet_rows));
        let values = params![number, amended, command, start, end, packs, sheets, id, summary, allocations];
        let row = self.insert_row("INSERT INTO entries VALUES (NULL, ?, 1, ?, ?, ?, ?, ?, ?, ?, ?, 1, ?)", values)?;
        self.store_scenes(row, &entry.scenes)?;
        self.execute(
            "INSERT INTO headlines VALUES (?, ?)",
            params![row, Packed(StoredRef(&EntrySummary::from(entry)))],
        )?;
        Ok(row)
    }

    pub(crate) fn set_entries_live(&self, rows: &[RowId], is_live: bool) -> Result<(), Error> {
        rows.iter().try_for_each(|row| self.execute("UPDATE entries SET live = ? WHERE id = ?", params![is_live, row]))
    }
}
