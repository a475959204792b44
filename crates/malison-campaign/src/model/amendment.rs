//! A change to an earlier log entry, and its result.

use indexmap::IndexMap;
use malison::pack::Options;
use malison::play::{EntryId, RollKey, RollResult};
use serde::{Deserialize, Serialize};

use super::command::{Draft, EntryCommand};
use super::diff::{StateChanges, compare_states};
use super::entry::Entry;
use super::state::State;

/// A correction to one entry.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Amendment {
    /// The entry's number, or the last.
    pub number: Option<i64>,
    /// Options to give or change.
    pub options: Options,
    /// Options to remove.
    pub without: Vec<String>,
    /// The one character that the options are for, if not all who took part.
    pub only: Option<String>,
    /// For some characters by name, all the options that they alone should have had.
    pub own: IndexMap<String, Options>,
    /// Who really took part, if that was wrong.
    #[serde(deserialize_with = "malison::play::Step::deserialize_who", skip_serializing_if = "Vec::is_empty")]
    pub who: Vec<String>,
    /// Whether the clock should have stopped at the first event. A new duration turns that off unless this is `true`.
    pub until_event: Option<bool>,
    /// Rolls to change: each one's number in the entry, and what it should show.
    pub dice: Vec<(usize, String)>,
    /// Instead of a correction: a command to insert just before the entry.
    pub insert: Option<EntryCommand>,
    /// Instead of a correction: deletes the entry.
    pub strike: bool,
}

/// An amendment with ids in place of its entry number, roll numbers and names.
#[derive(Clone, Debug)]
pub struct ResolvedAmendment {
    pub target: EntryId,
    pub edit: Edit,
}

#[derive(Clone, Debug)]
pub enum Edit {
    Correct { changes: Box<Amendment>, rolls: Vec<(RollKey, RollResult)> },
    Insert(Draft),
    Strike,
}

/// The result of an amendment.
#[derive(Clone, Debug)]
pub struct AmendmentResult {
    /// The number of the entry that was corrected, inserted or deleted.
    pub number: i64,
    /// The amendment in one line.
    pub summary: String,
    /// The heading of the deleted entry.
    pub deleted_heading: Option<String>,
    /// The first few entries from `number` on, after the amendment.
    pub entries: Vec<Entry>,
    /// The number of later entries that were replayed.
    pub later_count: usize,
    /// The later entries that could not be replayed unchanged, each with the reason.
    pub dropped: Vec<String>,
    /// The current state without the amendment.
    pub before: State,
    /// The current state with it.
    pub after: State,
}

impl AmendmentResult {
    /// Every difference between the two states.
    pub fn list_changes(&self) -> Vec<StateChanges> {
        compare_states(&self.before, &self.after)
    }
}
