//! Stable ids for characters and records, and references to them in commands.

use std::collections::{HashMap, VecDeque};

use super::{CharacterId, Party};
use crate::engine::EntityId;
use crate::engine::parse_reference;

/// What an id was issued for. Replay gives the same id to whatever is created with the same key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AllocationKey {
    /// The record's owner, or 0 for a new character.
    pub owner: CharacterId,
    /// The key of the record's kind.
    pub kind: String,
    /// The table row that named the record, if one did. A record that rolls another row is another record.
    pub row: String,
}

/// Issues ids during one command.
#[derive(Clone, Debug, Default)]
pub struct IdAllocator {
    next_id: EntityId,
    recorded: HashMap<AllocationKey, VecDeque<EntityId>>,
    issued: Vec<(AllocationKey, EntityId)>,
}

impl IdAllocator {
    /// Reuses the `recorded` ids of an earlier run of the command, and then counts up from `next_id`.
    pub fn new(next_id: EntityId, recorded: &[(AllocationKey, EntityId)]) -> Self {
        let mut queues: HashMap<_, VecDeque<_>> = HashMap::new();
        recorded.iter().for_each(|(key, id)| queues.entry(key.clone()).or_default().push_back(*id));
        Self { next_id, recorded: queues, issued: Vec::new() }
    }

    /// Counts up from above every id that the party refers to.
    pub fn for_party(party: &Party) -> Self {
        let ids = party.characters.iter().flat_map(|character| {
            let records =
                character.iter_records().flat_map(|(_, record)| [record.description.id, record.description.source]);
            records.chain(character.revealed.iter().filter_map(|secret| parse_reference(secret))).chain([character.id])
        });
        Self::new(ids.max().unwrap_or(0) + 1, &[])
    }

    /// The id for a new character or record.
    pub fn allocate(&mut self, key: AllocationKey) -> EntityId {
        let id = self.recorded.get_mut(&key).and_then(VecDeque::pop_front).unwrap_or_else(|| {
            self.next_id += 1;
            self.next_id - 1
        });
        self.issued.push((key, id));
        id
    }

    /// The lowest id that has never been issued.
    pub fn get_next_id(&self) -> EntityId {
        self.next_id
    }

    /// The ids that were issued, in order.
    pub fn into_issued(self) -> Vec<(AllocationKey, EntityId)> {
        self.issued
    }
}
