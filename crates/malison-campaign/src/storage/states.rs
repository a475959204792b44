//! The rules and the sheets after each entry.

use std::sync::Arc;

use itertools::Itertools;
use malison::play::{Character, Party, SavedCharacter};
use malison::{PackFile, Rules, error};
use rusqlite::params;

use super::packed::{Json, Packed};
use super::transaction::Transaction;
use crate::error::Error;
use crate::model::state::{RowId, State};

impl Transaction<'_> {
    /// The number of the last entry.
    pub fn get_last_number(&self) -> Result<i64, Error> {
        self.query_value("SELECT max(number) FROM entries WHERE live", [])
    }

    /// The row of the live entry with this number.
    pub(crate) fn get_entry_row(&self, number: i64) -> Result<RowId, Error> {
        if let Some(row) = self.find_value("SELECT id FROM entries WHERE live AND number = ?", [number])? {
            return Ok(row);
        }
        let last = self.get_last_number()?;
        Err(error!(InvalidInput, "there is no entry {number}: the log runs to {limit}", number = number, limit = last)
            .into())
    }

    /// The current state.
    pub fn get_state(&self) -> Result<State, Error> {
        self.get_state_after(self.get_last_number()?)
    }

    /// The state after the entry with this number.
    pub fn get_state_after(&self, number: i64) -> Result<State, Error> {
        self.load_state(self.get_entry_row(number)?)
    }

    /// The rules in force.
    pub fn get_rules(&self) -> Result<Arc<Rules>, Error> {
        self.load_rules(self.get_entry_row(self.get_last_number()?)?)
    }

    pub(crate) fn load_state(&self, entry_row: RowId) -> Result<State, Error> {
        let mut query = self.sql.prepare_cached("SELECT number, now, packs, sheets FROM entries WHERE id = ?")?;
        let (number, now, Json(pack_rows), Json(sheet_rows)): (_, _, Json<Vec<RowId>>, Json<Vec<RowId>>) =
            query.query_row([entry_row], |row| row.try_into())?;
        let rules = self.compile_packs(&pack_rows)?;
        let load_character = |row| {
            let Packed::<SavedCharacter>(saved) = self.query_value("SELECT packed FROM sheets WHERE id = ?", [row])?;
            saved.restore_character(&rules, now).map_err(Error::damaged)
        };
        let party = Party { now, characters: sheet_rows.iter().map(load_character).try_collect()? };
        Ok(State { number, rules, party, pack_rows, sheet_rows })
    }

    /// The rules in force after an entry.
    pub(crate) fn load_rules(&self, entry_row: RowId) -> Result<Arc<Rules>, Error> {
        self.compile_packs(
            &self.query_value::<Json<Vec<RowId>>>("SELECT packs FROM entries WHERE id = ?", [entry_row])?.0,
        )
    }

    fn compile_packs(&self, pack_rows: &[RowId]) -> Result<Arc<Rules>, Error> {
        let cache = &self.rules_cache.0;
        if let Some((_, rules)) = cache.borrow().as_ref().filter(|(cached_rows, _)| cached_rows == pack_rows) {
            return Ok(rules.clone());
        }
        let mut query = self.sql.prepare_cached("SELECT file, text, built_in FROM packs WHERE id = ?")?;
        let read_pack = |id| {
            query.query_row([id], |row| Ok(PackFile { file: row.get(0)?, text: row.get(1)?, built_in: row.get(2)? }))
        };
        let packs: Vec<PackFile> = pack_rows.iter().map(read_pack).try_collect()?;
        let rules = match cache.take().filter(|(_, rules)| rules.packs() == packs) {
            Some((_, rules)) => rules,
            None => Arc::new(Rules::load_unchecked(packs).map_err(Error::damaged)?),
        };
        cache.replace(Some((pack_rows.into(), rules.clone())));
        Ok(rules)
    }

    /// Stores the packs and sheets of `after` that `before` does not have, and sets the row ids in `after`.
    pub(crate) fn store_state(&self, before: &State, after: &mut State) -> Result<(), Error> {
        let store_pack =
            |pack: &PackFile| match before.pack_rows.iter().zip(before.rules.packs()).find(|(_, old)| *old == pack) {
                Some((row, _)) => Ok(*row),
                None => self.insert_row(
                    "INSERT INTO packs VALUES (NULL, ?, ?, ?)",
                    params![pack.file, pack.text, pack.built_in],
                ),
            };
        after.pack_rows = after.rules.packs().iter().map(store_pack).try_collect()?;
        self.store_sheets(before, after)
    }

    pub(crate) fn store_sheets(&self, before: &State, after: &mut State) -> Result<(), Error> {
        let has_same_rules = Arc::ptr_eq(&after.rules, &before.rules);
        let store_sheet = |(index, character): (usize, &Character)| match before.party.characters.get(index) {
            Some(old) if has_same_rules && character.has_same_saved_state(old) => Ok(before.sheet_rows[index]),
            _ => self.insert_row("INSERT INTO sheets VALUES (NULL, ?)", [Packed(character.to_saved(&after.rules))]),
        };
        after.sheet_rows = after.party.characters.iter().enumerate().map(store_sheet).try_collect()?;
        Ok(())
    }
}
