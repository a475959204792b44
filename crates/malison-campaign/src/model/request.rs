//! Requests that change the log, and their results.

use malison::play::{Ask, RollKey, RollRequest, RollResult};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::amendment::{Amendment, AmendmentResult, Edit, ResolvedAmendment};
use super::command::{Draft, EntryCommand};
use super::entry::{Entry, Operation};
use super::state::State;
use super::summary::EntryPage;

/// Any change to the log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WriteRequest {
    /// Appends an entry.
    Act(EntryCommand),
    /// Changes the past, and replays the later entries.
    Amend(Box<Amendment>),
    /// Reverts this many operations, or none if there are fewer.
    Undo(usize),
    /// Applies this many reverted operations again, with the same dice.
    Redo(usize),
}

/// Where a request's dice come from. A request that is repeated with more answers keeps its earlier rolls.
#[derive(Clone, Debug, Default)]
pub struct DiceInput {
    /// Which rolls need an answer.
    pub ask: Ask,
    /// Faces given in advance, one for each die.
    pub preset_faces: Vec<String>,
    /// The answers to the rolls requested so far.
    pub answers: Vec<String>,
    /// Seeds the machine's rolls, in place of the campaign's seed.
    pub seed: Option<u64>,
}

/// How a request is executed.
#[derive(Clone, Debug, Default)]
pub struct RequestOptions {
    /// The dice.
    pub dice: DiceInput,
    /// The request is a conflict unless the campaign is at this revision.
    pub expected_revision: Option<i64>,
    /// Makes a repeated request return the first result, and change nothing.
    pub idempotency_key: Option<IdempotencyKey>,
    /// Whether a request that needs a roll is stored until the roll is answered. Otherwise it is an error.
    pub can_suspend: bool,
}

/// Identifies a request that may be retried.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IdempotencyKey {
    /// The client's key.
    pub key: String,
    /// A hash of the request, which detects a key that is reused for another.
    pub fingerprint: String,
}

/// The status of a request.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum RequestStatus {
    /// It is complete.
    Done(WriteResult),
    /// It is suspended until a roll is answered.
    Waiting(RollPrompt),
}

/// The result of a complete request.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct WriteResult {
    /// The last operation on the log.
    #[serde(flatten)]
    pub operation: Operation,
    /// The first entry that the operation added.
    pub entry: Option<EntryPage>,
    /// The whole result. A retried request has none.
    #[serde(skip)]
    pub effect: Option<Box<WriteEffect>>,
}

/// All that a request did.
#[derive(Clone, Debug)]
pub enum WriteEffect {
    /// It appended this entry, with the states before and after it.
    Appended(Entry, Box<[State; 2]>),
    /// It made an amendment.
    Amended(AmendmentResult),
    /// It undid or redid these operations.
    Reverted(Vec<Operation>),
}

/// The roll that a suspended request waits for.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct RollPrompt {
    /// Identifies this prompt, so that an answer counts once. It is random, and so tells a player nothing.
    pub ticket: String,
    /// The request in one line.
    pub summary: String,
    /// The roll, with the last events before it.
    #[serde(rename = "wanted")]
    pub roll: RollRequest,
    /// Whether the character's player has been asked to roll.
    #[serde(rename = "handed")]
    pub is_delegated: bool,
    /// The previous answer, which can be taken back.
    #[serde(rename = "last")]
    pub previous_roll: Option<RollResult>,
    /// The campaign's revision when the roll was requested. At another revision, the events so far may differ.
    pub revision: i64,
}

/// A reply to a [`RollPrompt`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RollReply {
    /// The faces, or their total. If it is empty, the machine makes this roll.
    Faces(String),
    /// The machine makes this roll and all later ones.
    RollRemaining,
    /// Discards the previous answer, and asks for that roll again.
    Back,
    /// Delegates the roll to the player, or takes it back.
    Delegate(bool),
}

/// A request that can wait for dice, with its names and numbers resolved to ids.
pub enum ResolvedRequest {
    Act(Draft),
    Amend(ResolvedAmendment),
}

/// A request in progress.
pub struct PendingRequest {
    pub request: ResolvedRequest,
    pub dice: DiceInput,
    /// Every roll that has been shown.
    pub recorded_rolls: Vec<(RollKey, RollResult)>,
    /// The rolls whose prompts have been answered, in order.
    pub answered_keys: Vec<RollKey>,
    pub idempotency_key: Option<String>,
}

impl ResolvedRequest {
    /// The new command, if it has one.
    pub fn get_draft(&self) -> Option<&Draft> {
        match self {
            Self::Act(draft) | Self::Amend(ResolvedAmendment { edit: Edit::Insert(draft), .. }) => Some(draft),
            Self::Amend(_) => None,
        }
    }
}

impl<T: Into<EntryCommand>> From<T> for WriteRequest {
    fn from(command: T) -> Self {
        Self::Act(command.into())
    }
}

impl From<Amendment> for WriteRequest {
    fn from(amendment: Amendment) -> Self {
        Self::Amend(amendment.into())
    }
}
