//! The dice input of a command, and the keys that identify a roll across executions.

use std::collections::HashMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{CharacterId, EntryId, EventGroup, Origin, RollResult};
use crate::dice::Dice;
use crate::time::Seconds;
use crate::{Error, error};

/// Which rolls are made by hand.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Ask {
    /// None, apart from any preset faces.
    #[default]
    Never,
    /// Tests, and percentile rolls on tables that have effects.
    Tests,
    /// Every one.
    All,
}

/// The dice input of a command. Execution is deterministic for a given input.
#[derive(Clone, Debug, Default)]
pub struct Hand {
    /// The seed for generated rolls.
    pub seed: u64,
    /// The id of the entry being played, if there is a log.
    pub entry: EntryId,
    /// Which rolls to ask for.
    pub ask: Ask,
    /// Preset faces, one for each die, in order.
    pub preset_faces: Vec<String>,
    /// The answers so far to roll requests, one for each roll. For an empty answer, the roll is generated.
    pub answers: Vec<String>,
    /// Recorded rolls, reused wherever their key recurs.
    pub recorded_rolls: HashMap<RollKey, RollResult>,
}

/// Identifies a roll across repeated executions of an action.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, schemars::JsonSchema)]
pub struct RollKey {
    /// The id of the character who rolls.
    pub who: CharacterId,
    /// The entry of the action that caused the roll, directly or through timers.
    pub entry: EntryId,
    /// How long after that action began.
    pub after: Seconds,
    /// What it is for.
    pub name: String,
    /// Which dice.
    pub dice: Dice,
    /// The number of earlier rolls whose other fields are equal.
    pub nth: usize,
}

/// A roll that execution is blocked on.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct RollRequest {
    /// Which roll.
    pub key: RollKey,
    /// The character's name.
    pub character: String,
    /// For the GM: the arithmetic of the target, if it is a test.
    pub against: String,
    /// The event groups up to the roll.
    pub so_far: Vec<EventGroup>,
    /// Every earlier roll, for [`Hand::recorded_rolls`].
    #[serde(skip)]
    pub rolled_dice: Vec<(RollKey, RollResult)>,
}

/// The reason that a command did not complete. No state has changed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Halt {
    /// The command is invalid or not allowed.
    #[error(transparent)]
    Rejected(#[from] Error),
    /// The command needs a roll: add the answer to [`Hand::answers`], and execute it again.
    #[error("a roll is required: {0}")]
    Wants(Box<RollRequest>),
}

impl Halt {
    /// Converts to the rejection's error, or an error for the missing roll. For callers that cannot prompt for dice.
    pub fn into_error(self) -> Error {
        match self {
            Self::Rejected(error) => error,
            Self::Wants(roll) => error!(InvalidInput, "a roll is required: {roll}", roll = roll),
        }
    }
}

impl fmt::Display for RollRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let against = if self.against.is_empty() { String::new() } else { format!("; {}", self.against) };
        write!(f, "{}, {} ({}{against})", self.character, self.key.name, self.key.dice)
    }
}

impl Hand {
    /// Creates an input that generates every roll from `seed`.
    pub fn seeded(seed: u64) -> Self {
        Self { seed, ..Self::default() }
    }

    /// Adds the rolls in `groups` to `recorded_rolls`. `start` is when their action began.
    pub fn record_rolls(&mut self, groups: &[EventGroup], start: Seconds) {
        let origin = Origin { entry: self.entry, start };
        self.recorded_rolls.extend(list_keyed_rolls(groups, origin).map(|(key, roll)| (key, roll.clone())));
    }
}

impl RollKey {
    /// Identifies the rolls that one character makes for one cause at one instant.
    pub fn get_group(&self) -> (CharacterId, EntryId, Seconds) {
        (self.who, self.entry, self.after)
    }
}

/// A roll's character, name and dice.
type RollSignature = (CharacterId, String, Dice);

/// Lists each roll in the event groups of one entry, with its key. `entry_origin` is that entry's origin.
pub fn list_keyed_rolls(groups: &[EventGroup], entry_origin: Origin) -> impl Iterator<Item = (RollKey, &RollResult)> {
    let mut key_generator = RollKeyGenerator::default();
    let rolls = groups.iter().flat_map(|group| group.iter_rolls().map(move |roll| (group, roll)));
    rolls.map(move |(group, roll)| {
        (
            key_generator.generate_key(
                group.who,
                group.origin.unwrap_or(entry_origin),
                group.at,
                &roll.format_purpose(),
                roll.dice,
            ),
            roll,
        )
    })
}

/// Generates roll keys. Counts the rolls at the current timestamp, to distinguish those with the same signature.
#[derive(Default)]
pub(super) struct RollKeyGenerator {
    current_timestamp: Seconds,
    counts: HashMap<(EntryId, Seconds, RollSignature), usize>,
}

impl RollKeyGenerator {
    pub fn generate_key(
        &mut self,
        who: CharacterId,
        origin: Origin,
        timestamp: Seconds,
        name: &str,
        dice: Dice,
    ) -> RollKey {
        if std::mem::replace(&mut self.current_timestamp, timestamp) != timestamp {
            self.counts.clear();
        }
        let (entry, after) = (origin.entry, timestamp - origin.start);
        let count = self.counts.entry((entry, after, (who, name.into(), dice))).or_default();
        *count += 1;
        RollKey { who, entry, after, name: name.into(), dice, nth: *count - 1 }
    }
}
