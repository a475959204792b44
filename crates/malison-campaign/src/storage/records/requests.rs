//! The stored form of a suspended request.

use indexmap::IndexMap;
use malison::dice::Dice;
use malison::engine::EntityId;
use malison::pack::Options;
use malison::play::{AllocationKey, Ask, CharacterId, EntryId, EventGroup, RollKey, RollRequest, RollResult};
use malison::time::Seconds;
use serde::{Deserialize, Serialize};
use serde_with::As;

use super::Record;
use crate::model::amendment::{Amendment, Edit, ResolvedAmendment};
use crate::model::command::{Draft, EntryCommand};
use crate::model::request::{DiceInput, PendingRequest, ResolvedRequest, RollPrompt};

stored_as! {
    PendingRequest => PendingRequestRecord,
    RollPrompt => RollPromptRecord,
    Amendment => AmendmentRecord,
    RollKey => RollKeyRecord,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "PendingRequest")]
struct PendingRequestRecord {
    #[serde(with = "RequestRecord")]
    request: ResolvedRequest,
    #[serde(with = "DiceInputRecord")]
    dice: DiceInput,
    #[serde(with = "As::<Vec<(Record, Record)>>")]
    recorded_rolls: Vec<(RollKey, RollResult)>,
    #[serde(with = "As::<Vec<Record>>")]
    answered_keys: Vec<RollKey>,
    idempotency_key: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ResolvedRequest", rename_all = "snake_case")]
enum RequestRecord {
    Act(#[serde(with = "DraftRecord")] Draft),
    Amend(#[serde(with = "ResolvedAmendmentRecord")] ResolvedAmendment),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Draft")]
struct DraftRecord {
    #[serde(with = "As::<Record>")]
    command: EntryCommand,
    entry_id: EntryId,
    #[serde(with = "As::<Record>")]
    allocations: Vec<(AllocationKey, EntityId)>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ResolvedAmendment")]
struct ResolvedAmendmentRecord {
    target: EntryId,
    #[serde(with = "EditRecord")]
    edit: Edit,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Edit", rename_all = "snake_case")]
enum EditRecord {
    Correct {
        #[serde(with = "As::<Box<Record>>")]
        changes: Box<Amendment>,
        #[serde(with = "As::<Vec<(Record, Record)>>")]
        rolls: Vec<(RollKey, RollResult)>,
    },
    Insert(#[serde(with = "DraftRecord")] Draft),
    Strike,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Amendment")]
struct AmendmentRecord {
    number: Option<i64>,
    options: Options,
    without: Vec<String>,
    only: Option<String>,
    own: IndexMap<String, Options>,
    who: Vec<String>,
    until_event: Option<bool>,
    dice: Vec<(usize, String)>,
    #[serde(default, with = "As::<Option<Record>>")]
    insert: Option<EntryCommand>,
    strike: bool,
}

/// Once a request is suspended, its faces and answers are among its recorded rolls.
#[derive(Serialize, Deserialize)]
#[serde(remote = "DiceInput")]
struct DiceInputRecord {
    ask: Ask,
    #[serde(skip)]
    preset_faces: Vec<String>,
    #[serde(skip)]
    answers: Vec<String>,
    seed: Option<u64>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RollPrompt")]
struct RollPromptRecord {
    ticket: String,
    summary: String,
    #[serde(with = "RollRequestRecord")]
    roll: RollRequest,
    is_delegated: bool,
    #[serde(with = "As::<Option<Record>>")]
    previous_roll: Option<RollResult>,
    revision: i64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RollRequest")]
struct RollRequestRecord {
    #[serde(with = "RollKeyRecord")]
    key: RollKey,
    character: String,
    against: String,
    #[serde(with = "As::<Vec<Record>>")]
    so_far: Vec<EventGroup>,
    #[serde(skip)]
    rolled_dice: Vec<(RollKey, RollResult)>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RollKey")]
struct RollKeyRecord {
    who: CharacterId,
    entry: EntryId,
    after: Seconds,
    name: String,
    dice: Dice,
    nth: usize,
}
