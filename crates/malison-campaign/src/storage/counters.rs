//! The campaign's seed, and its id counters, which never decrease.

use malison::engine::EntityId;
use malison::play::EntryId;

use super::transaction::Transaction;
use crate::error::Error;

impl Transaction<'_> {
    pub(crate) fn initialize_counters(&self, seed: u64) -> Result<(), Error> {
        self.execute("INSERT INTO campaign (seed) VALUES (?)", [seed.cast_signed()])
    }

    pub(crate) fn get_seed(&self) -> Result<u64, Error> {
        self.query_value("SELECT seed FROM campaign", []).map(i64::cast_unsigned)
    }

    pub(crate) fn get_next_entity_id(&self) -> Result<EntityId, Error> {
        self.query_value("SELECT next_entity_id FROM campaign", [])
    }

    /// Marks every entity id below `next_id` as issued.
    pub(crate) fn reserve_entity_ids(&self, next_id: EntityId) -> Result<(), Error> {
        self.execute("UPDATE campaign SET next_entity_id = ?1 WHERE next_entity_id < ?1", [next_id])
    }

    pub(crate) fn allocate_entry_id(&self) -> Result<EntryId, Error> {
        self.query_value("UPDATE campaign SET next_entry_id = next_entry_id + 1 RETURNING next_entry_id - 1", [])
    }

    /// Raises both counters to those of `other`.
    pub(crate) fn reserve_ids_of(&self, other: &Transaction) -> Result<(), Error> {
        let next_entry_id: EntryId = other.query_value("SELECT next_entry_id FROM campaign", [])?;
        self.execute("UPDATE campaign SET next_entry_id = max(next_entry_id, ?)", [next_entry_id])?;
        self.reserve_entity_ids(other.get_next_entity_id()?)
    }
}
