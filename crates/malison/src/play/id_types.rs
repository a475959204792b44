//! The types of the ids of characters and log entries.

use crate::engine::EntityId;

/// Identifies a character. It is stable across renames.
pub type CharacterId = EntityId;

/// The placeholder character id on rolls for the whole party.
pub const NO_CHARACTER: CharacterId = 0;

/// Identifies a log entry through amendments and renumbering.
pub type EntryId = i64;
