//! One character's state.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{FateId, RecordKindId, TimerId};
use crate::time::Seconds;

/// Identifies a character or a record for a whole campaign. It is never reused. 0 means that none is assigned.
pub type EntityId = u32;

/// The complete rules state of one character.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sheet {
    /// The tracks, followed by the rules' local variables.
    pub slots: Vec<i64>,
    /// The clock, fate, records and timers.
    pub state: DynamicState,
}

/// The part of a sheet that is not in slots.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct DynamicState {
    /// The game clock.
    pub now: Seconds,
    /// No effects run once it is not [`FateId::ALIVE`].
    pub fate: FateId,
    /// The records of each kind, in order of id.
    pub records: Vec<Vec<Record>>,
    /// Running timers, in firing order.
    pub timers: Vec<Timer>,
}

/// Something that a character has: an item, a mutation, an exposure under way.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Record {
    /// Unique among the sheet's records of this kind, and never 0.
    pub id: i64,
    /// Its name and text.
    pub description: Arc<Description>,
    /// Whether the player knows of it.
    pub known: bool,
    /// The numbers that its kind declares.
    pub fields: Vec<i64>,
}

/// The text of a record or a table row, and a record's identity. It moves with a record to a new owner.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Description {
    /// What it is called.
    pub name: String,
    /// The first sign of it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub symptom: String,
    /// How it plays.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub note: String,
    /// Text for the GM only. No player view includes it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub secret: String,
    /// The record's id. Table rows, and records that a scenario or the solver adds, have none.
    #[serde(default, skip_serializing_if = "is_unassigned")]
    pub id: EntityId,
    /// The id of the record that this one is named after, such as the ring that a curse belongs to.
    #[serde(default, skip_serializing_if = "is_unassigned")]
    pub source: EntityId,
}

fn is_unassigned(id: &EntityId) -> bool {
    *id == 0
}

impl Description {
    /// The id of the record that this one is named after, or else its own.
    pub fn get_subject_id(&self) -> EntityId {
        if self.source == 0 { self.id } else { self.source }
    }

    /// Whether two records refer to the same thing: by id if one is named after a record, and otherwise by name.
    pub fn has_same_subject(&self, other: &Self) -> bool {
        let (own_id, other_id) = (self.get_subject_id(), other.get_subject_id());
        let is_linked = (self.source != 0 || other.source != 0) && own_id != 0 && other_id != 0;
        if is_linked { own_id == other_id } else { crate::names::names_match(&self.name, &other.name) }
    }
    /// A description with only `name` set.
    pub fn from_name(name: &str) -> Arc<Self> {
        Arc::new(Self { name: name.into(), ..Self::default() })
    }
}

/// A running timer. The order of the fields is the order of firing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Timer {
    /// When it fires.
    pub deadline: Seconds,
    /// The kind of timer.
    pub kind: TimerId,
    /// The id of the record that it belongs to, or 0.
    pub record: i64,
}

impl DynamicState {
    /// When the next timer fires, or `None` if there is no timer or the character is not alive.
    pub fn get_next_deadline(&self) -> Option<Seconds> {
        self.timers.first().filter(|_| self.fate == FateId::ALIVE).map(|timer| timer.deadline.max(self.now))
    }

    /// Removes the next timer if it is due by `end`, and advances the clock to its deadline.
    pub fn pop_due_timer(&mut self, end: Seconds) -> Option<Timer> {
        self.now = self.get_next_deadline().filter(|&deadline| deadline <= end)?;
        Some(self.timers.remove(0))
    }

    /// When a timer fires, if it is running.
    pub fn get_deadline(&self, kind: TimerId, record: i64) -> Option<Seconds> {
        self.timers.iter().find(|timer| (timer.kind, timer.record) == (kind, record)).map(|timer| timer.deadline)
    }

    /// Starts `timer`, replacing any running timer of the same kind and record.
    pub fn start_timer(&mut self, timer: Timer) {
        self.cancel_timer(timer.kind, timer.record);
        let index = self.timers.iter().rposition(|other| *other < timer).map_or(0, |earlier| earlier + 1);
        self.timers.insert(index, timer);
    }

    /// Stops a timer.
    pub fn cancel_timer(&mut self, kind: TimerId, record: i64) {
        if let Some(index) = self.timers.iter().position(|timer| (timer.kind, timer.record) == (kind, record)) {
            self.timers.remove(index);
        }
    }

    /// The record with this id.
    pub fn get_record(&self, kind: RecordKindId, id: i64) -> Option<&Record> {
        let records = &self.records[kind];
        records.get(records.binary_search_by_key(&id, |record| record.id).ok()?)
    }

    /// The record with this id, mutably.
    pub fn get_record_mut(&mut self, kind: RecordKindId, id: i64) -> Option<&mut Record> {
        let records = &mut self.records[kind];
        let index = records.binary_search_by_key(&id, |record| record.id).ok()?;
        records.get_mut(index)
    }

    /// Adds a record with `field_count` fields set to 0, and returns its id.
    pub fn add_record(
        &mut self,
        kind: RecordKindId,
        description: Arc<Description>,
        known: bool,
        field_count: usize,
    ) -> i64 {
        let id = self.records[kind].last().map_or(1, |last| last.id + 1);
        self.records[kind].push(Record { id, description, known, fields: vec![0; field_count] });
        id
    }

    /// Removes a record and its running timers. `timers` lists the timer kinds of its record kind.
    pub fn remove_record(&mut self, kind: RecordKindId, id: i64, timers: &[TimerId]) {
        self.records[kind].retain(|record| record.id != id);
        self.timers.retain(|timer| timer.record != id || !timers.contains(&timer.kind));
    }
}
