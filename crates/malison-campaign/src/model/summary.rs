//! Summaries and pages of entries, whose size does not grow with the entry.

use malison::play::{CharacterId, Digest, Event, EventGroup};
use malison::time::Seconds;
use schemars::JsonSchema;
use serde::Serialize;

use super::entry::Entry;

const MAX_HIGHLIGHTS: usize = 12;

/// The summary of an entry.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct EntrySummary {
    /// The position in the log.
    pub number: i64,
    /// The command in one line.
    pub summary: String,
    /// The clock before the command.
    pub start: Seconds,
    /// The clock after the command.
    pub end: Seconds,
    /// Whether the GM has amended it.
    pub amended: bool,
    /// The number of scenes.
    #[serde(rename = "events")]
    pub scene_count: usize,
    /// The result for each character in it.
    #[serde(rename = "gists")]
    pub characters: Vec<CharacterSummary>,
}

/// The result of an entry for one character.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct CharacterSummary {
    /// The character's id, or 0 for rolls that are for the whole party.
    #[serde(rename = "who")]
    pub id: CharacterId,
    /// The character's name at the time.
    pub name: String,
    /// The action that they took. It is empty if only the clock moved.
    pub title: String,
    /// The number of main tests that they took.
    #[serde(rename = "tests")]
    pub test_count: usize,
    /// The number of those that they failed.
    #[serde(rename = "failed")]
    pub failure_count: usize,
    /// The net change to each track, and each effect that started or ended.
    pub changes: Vec<String>,
    /// The most important events.
    pub highlights: Vec<Event>,
    /// The number of important events that are not in `highlights`.
    #[serde(rename = "more")]
    pub omitted_count: usize,
}

/// An entry's summary, with a range of its scenes.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct EntryPage {
    /// The summary of the whole entry.
    #[serde(flatten)]
    pub summary: EntrySummary,
    /// The number of scenes before these.
    #[serde(rename = "from")]
    pub offset: usize,
    /// The scenes, in order.
    pub scenes: Vec<EventGroup>,
}

impl From<&Entry> for EntrySummary {
    fn from(entry: &Entry) -> Self {
        let summarize_character = |digest: Digest| {
            let highlights = digest.select_highlights(MAX_HIGHLIGHTS);
            CharacterSummary {
                id: digest.character_id,
                name: digest.name.into(),
                title: digest.title.into(),
                test_count: digest.tests.values().map(|(taken, _)| taken).sum(),
                failure_count: digest.tests.values().map(|(_, failed)| failed).sum(),
                changes: [digest.format_changes(), digest.format_statuses()].concat(),
                highlights: highlights.iter().map(|&(_, event)| event.clone()).collect(),
                omitted_count: digest.highlights.len() - highlights.len(),
            }
        };
        let Entry { number, start, end, amended, .. } = *entry;
        let characters = Digest::from_event_groups(&entry.scenes).into_iter().map(summarize_character).collect();
        Self {
            number,
            summary: entry.summary.clone(),
            start,
            end,
            amended,
            scene_count: entry.scenes.len(),
            characters,
        }
    }
}
