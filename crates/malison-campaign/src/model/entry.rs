//! The entries of the log, and the operations that have changed it.

use malison::engine::EntityId;
use malison::play::{AllocationKey, EntryId, EventGroup, Origin};
use malison::time::Seconds;
use schemars::JsonSchema;
use serde::Serialize;

use super::command::{Draft, EntryCommand};

/// One command and its events.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    /// The id, which amendments and renumbering do not change.
    #[serde(skip)]
    pub id: EntryId,
    #[serde(skip)]
    pub(crate) allocations: Vec<(AllocationKey, EntityId)>,
    /// The position in the log.
    pub number: i64,
    /// The command in one line.
    pub summary: String,
    /// The command, with ids in place of names.
    #[serde(skip)]
    pub command: EntryCommand,
    /// The clock before the command.
    pub start: Seconds,
    /// The clock after the command.
    pub end: Seconds,
    /// Whether the GM has amended it.
    pub amended: bool,
    /// The events, in order.
    pub scenes: Vec<EventGroup>,
}

/// A change to the log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Operation {
    /// The campaign's revision after it.
    pub revision: i64,
    /// The type of change.
    pub kind: OperationKind,
    /// What was done, undone or redone.
    pub summary: String,
}

/// The types of [`Operation`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OperationKind {
    /// Appended an entry.
    Act,
    /// Corrected, inserted or struck an entry.
    Amend,
    /// Reverted an operation.
    Undo,
    /// Applied a reverted operation again.
    Redo,
}

/// One change to a track.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackChange {
    /// The game time.
    pub timestamp: Seconds,
    /// The value before, unless the track was assigned.
    pub previous_value: Option<i64>,
    /// The value after.
    pub value: i64,
}

impl OperationKind {
    /// The name in the journal.
    pub fn as_str(self) -> &'static str {
        ["act", "amend", "undo", "redo"][self as usize]
    }
}

impl Entry {
    pub(crate) fn to_draft(&self) -> Draft {
        Draft { command: self.command.clone(), entry_id: self.id, allocations: self.allocations.clone() }
    }

    /// The origin of the rolls that its own command causes.
    pub fn get_origin(&self) -> Origin {
        Origin { entry: self.id, start: self.start }
    }

    /// The number and the summary.
    pub fn format_heading(&self) -> String {
        format!("#{} {}", self.number, self.summary)
    }
}
