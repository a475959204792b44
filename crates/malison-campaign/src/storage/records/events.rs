//! The stored form of events and of entries' summaries.

use malison::dice::Dice;
use malison::engine::Critical;
use malison::play::{CharacterId, EntryId, Event, EventGroup, EventKind, Origin, RollResult, Term};
use malison::time::Seconds;
use serde::{Deserialize, Serialize};
use serde_with::As;

use super::{Record, is_default};
use crate::model::summary::{CharacterSummary, EntrySummary};

stored_as! {
    EventGroup => SceneRecord,
    Origin => OriginRecord,
    Event => EventRecord,
    RollResult => RollRecord,
    EntrySummary => EntrySummaryRecord,
    CharacterSummary => CharacterSummaryRecord,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "EventGroup")]
struct SceneRecord {
    who: CharacterId,
    name: String,
    at: Seconds,
    title: String,
    #[serde(default, skip_serializing_if = "is_default")]
    timed: bool,
    #[serde(default, skip_serializing_if = "is_default", with = "As::<Option<Record>>")]
    origin: Option<Origin>,
    #[serde(with = "As::<Vec<Record>>")]
    beats: Vec<Event>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Origin")]
struct OriginRecord {
    entry: EntryId,
    start: Seconds,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Event")]
struct EventRecord {
    #[serde(with = "EventKindRecord")]
    what: EventKind,
    #[serde(default, skip_serializing_if = "is_default", with = "As::<Vec<Record>>")]
    dice: Vec<RollResult>,
    #[serde(default, skip_serializing_if = "is_default")]
    known: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    milestone: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RollResult")]
struct RollRecord {
    number: usize,
    name: String,
    #[serde(default, skip_serializing_if = "is_default")]
    part: String,
    dice: Dice,
    faces: Vec<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    typed: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "EventKind", rename_all = "snake_case")]
enum EventKindRecord {
    Test {
        name: String,
        target: Vec<Term>,
        #[serde(default, skip_serializing_if = "is_default")]
        score: Vec<Term>,
        roll: i64,
        margin: i64,
        #[serde(default, skip_serializing_if = "is_default")]
        critical: Option<Critical>,
        verdict: String,
        #[serde(default, skip_serializing_if = "is_default")]
        worded: bool,
    },
    Row {
        table: String,
        roll: i64,
        #[serde(default, skip_serializing_if = "is_default")]
        plus: Vec<Term>,
        result: String,
    },
    Roll {
        name: String,
        result: String,
    },
    Change {
        track: String,
        label: String,
        #[serde(default, skip_serializing_if = "is_default")]
        one: String,
        by: i64,
        now: i64,
        #[serde(default, skip_serializing_if = "is_default")]
        past: i64,
        #[serde(default, skip_serializing_if = "is_default")]
        believed_by: Option<i64>,
    },
    Set {
        track: String,
        label: String,
        to: String,
    },
    Status {
        label: String,
        strength: i64,
        text: String,
    },
    Timer {
        label: String,
        wait: Seconds,
    },
    Gained {
        kind: String,
        name: String,
    },
    Lost {
        kind: String,
        name: String,
    },
    Told {
        text: String,
    },
    Refused {
        why: String,
    },
    Fate {
        fate: String,
        #[serde(default, skip_serializing_if = "is_default")]
        label: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "EntrySummary")]
struct EntrySummaryRecord {
    number: i64,
    summary: String,
    start: Seconds,
    end: Seconds,
    amended: bool,
    #[serde(rename = "events")]
    scene_count: usize,
    #[serde(rename = "gists", with = "As::<Vec<Record>>")]
    characters: Vec<CharacterSummary>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "CharacterSummary")]
struct CharacterSummaryRecord {
    #[serde(rename = "who")]
    id: CharacterId,
    name: String,
    title: String,
    #[serde(rename = "tests")]
    test_count: usize,
    #[serde(rename = "failed")]
    failure_count: usize,
    changes: Vec<String>,
    #[serde(with = "As::<Vec<Record>>")]
    highlights: Vec<Event>,
    #[serde(rename = "more", alias = "earlier")]
    omitted_count: usize,
}
