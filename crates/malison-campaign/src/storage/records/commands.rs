//! The stored form of an entry's command.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use malison::PackFile;
use malison::engine::EntityId;
use malison::pack::{Options, Value};
use malison::play::{Adjustment, AllocationKey, CharacterId, Command, Resolution, Step};
use malison::time::Seconds;
use serde::{Deserialize, Serialize};
use serde_with::{As, Same};

use super::{Record, is_default};
use crate::model::command::{EntryCommand, RulesChange};

stored_as! {
    EntryCommand => EntryCommandRecord,
    Command => CommandRecord,
    RulesChange => RulesChangeRecord,
    PackFile => PackRecord,
    AllocationKey => AllocationKeyRecord,
    Vec<(AllocationKey, EntityId)> => As<Vec<(Record, Same)>>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "EntryCommand", rename_all = "snake_case")]
enum EntryCommandRecord {
    New,
    Command(#[serde(with = "CommandRecord")] Command),
    Rules(#[serde(with = "As::<Vec<Record>>")] Vec<RulesChange>),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RulesChange", rename_all = "snake_case")]
enum RulesChangeRecord {
    Add(#[serde(with = "PackRecord")] PackFile),
    Remove(String),
    Set(String, Value),
    Update(#[serde(with = "As::<Vec<Record>>")] Vec<PackFile>),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "PackFile")]
struct PackRecord {
    file: String,
    text: String,
    built_in: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Command", rename_all = "snake_case")]
enum CommandRecord {
    Add { name: String, game: Option<String>, options: Options },
    Step(#[serde(with = "StepRecord")] Step),
    Adjust(#[serde(with = "AdjustmentRecord")] Adjustment),
    Rename { who: String, to: String },
    Retire { who: String, back: bool },
    Reveal { who: String, what: Vec<String>, hide: bool },
    Dismiss,
    Clock { to: Seconds },
    Together(#[serde(with = "As::<Vec<Record>>")] Vec<Command>),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Step")]
struct StepRecord {
    action: String,
    #[serde(default, skip_serializing_if = "is_default")]
    who: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    options: Options,
    #[serde(default, skip_serializing_if = "is_default")]
    own: IndexMap<String, Options>,
    #[serde(default, skip_serializing_if = "is_default")]
    until_event: bool,
    #[serde(default, with = "ResolutionRecord")]
    resolution: Resolution,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Resolution")]
struct ResolutionRecord {
    is_from_all: bool,
    duration: Option<Seconds>,
    records: BTreeMap<CharacterId, Vec<EntityId>>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Adjustment")]
struct AdjustmentRecord {
    who: Vec<String>,
    set: Vec<String>,
    timers: Vec<String>,
    add: Vec<String>,
    remove: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "AllocationKey")]
struct AllocationKeyRecord {
    owner: CharacterId,
    kind: String,
    row: String,
}
