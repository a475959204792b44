//! Use cases that read the log.

use itertools::Itertools;
use malison::play::{Character, CharacterId, EventGroup};
use malison::{Error, bail};
use malison_campaign::{Entry, EntryPage, EntrySummary, Operation, TrackChange};
use malison_files::{LogEntry, LogFormat, LogWriter};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::app::App;
use crate::snapshot::Snapshot;

const DEFAULT_PAGE_SIZE: usize = 50;
const MAX_PAGE_SIZE: usize = 1000;
/// The most changes in the chart of a track.
const MAX_TRACK_CHANGES: usize = 60;

/// A range of a list.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
pub struct Pagination {
    /// The number of items to skip.
    #[serde(default, rename = "from")]
    pub offset: usize,
    /// The number of items to return: 50 by default, and 1,000 at most.
    pub count: Option<usize>,
}

/// A page of an entry, as data and as text.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct EntryText {
    /// The entry's summary, and the scenes.
    #[serde(flatten)]
    pub page: EntryPage,
    /// The scenes as lines of text.
    pub lines: Vec<String>,
}

/// A selection of entries, to be read one at a time with [`App::get_entry`].
#[derive(Clone, Debug)]
pub struct LogPage {
    /// Their numbers, oldest first.
    pub numbers: Vec<i64>,
    /// The character that they were selected for.
    pub character_id: Option<CharacterId>,
    /// Whether earlier entries may match too.
    pub is_truncated: bool,
    /// The current rules and party.
    pub snapshot: Snapshot,
}

/// An export in progress. It reads one entry at a time, so play can go on during a long one.
#[derive(Debug)]
pub struct LogExport {
    writer: Option<LogWriter>,
    next_number: i64,
    last_number: i64,
}

fn get_page_size(count: Option<usize>) -> usize {
    count.unwrap_or(DEFAULT_PAGE_SIZE).min(MAX_PAGE_SIZE)
}

impl From<EntryPage> for EntryText {
    fn from(page: EntryPage) -> Self {
        let lines = page.scenes.iter().flat_map(|scene| {
            let lines = scene.split_lines().map(|line| format!("  {}", line.iter().format(" · ")));
            [format!("{} {}", scene.name, scene.title)].into_iter().chain(lines)
        });
        Self { lines: lines.collect(), page }
    }
}

impl App {
    /// Summaries of the entries below number `before`, or of all entries, newest first.
    pub fn list_entry_summaries(&self, before: Option<i64>, count: Option<usize>) -> Result<Vec<EntrySummary>, Error> {
        self.read(|transaction| transaction.list_summaries(before, get_page_size(count)))
    }

    /// Selects the entry with this `number`, or else the last `count` entries that the named character is in.
    pub fn select_entries(&self, number: Option<i64>, name: Option<&str>, count: usize) -> Result<LogPage, Error> {
        let snapshot = self.get_snapshot(None)?;
        let character_id = name.map(|name| snapshot.find_character(name)).transpose()?.map(|character| character.id);
        let numbers = match (number, character_id) {
            (Some(number), _) => vec![number],
            (_, Some(id)) => self.read(|transaction| transaction.list_entry_numbers(id, count))?,
            _ => (snapshot.number.saturating_sub_unsigned(count as u64).max(0) + 1..=snapshot.number).collect(),
        };
        let is_truncated = number.is_none() && numbers.len() == count && numbers.first() > Some(&1);
        Ok(LogPage { numbers, character_id, is_truncated, snapshot })
    }

    /// The entry with this number. With `character_id`, it has only that character's scenes.
    pub fn get_entry(&self, number: i64, character_id: Option<CharacterId>) -> Result<Entry, Error> {
        let mut entry = self.read(|transaction| transaction.get_entry(number))?;
        entry.scenes.retain(|scene| character_id.is_none_or(|id| scene.who == id));
        Ok(entry)
    }

    /// A range of the scenes of the entry with this number.
    pub fn get_entry_page(&self, number: i64, range: Pagination) -> Result<EntryPage, Error> {
        self.read(|transaction| transaction.get_entry_page(number, range.offset, get_page_size(range.count)))
    }

    /// A range of the scenes of the named character, newest first.
    pub fn list_history(&self, name: &str, range: Pagination) -> Result<Vec<EventGroup>, Error> {
        let id = self.get_snapshot(None)?.find_character(name)?.id;
        self.read(|transaction| transaction.list_history(id, range.offset, get_page_size(range.count)))
    }

    /// The last changes to one of a character's tracks, oldest first.
    pub fn list_track_changes(&self, character: &Character, track: &str) -> Result<Vec<TrackChange>, Error> {
        self.read(|transaction| transaction.list_track_changes(character.id, track, MAX_TRACK_CHANGES))
    }

    /// The last `count` operations on the log, oldest first, undos and amendments included.
    pub fn list_operations(&self, count: usize) -> Result<Vec<Operation>, Error> {
        self.read(|transaction| transaction.list_operations(count))
    }

    /// Starts an export of the GM's log or, with a character's name, of what that character's player knows.
    pub fn start_export(&self, format: LogFormat, player: Option<&str>) -> Result<LogExport, Error> {
        if player.is_some_and(|name| name.trim().is_empty()) {
            bail!(
                InvalidInput,
                "`{option}` is empty: name a character, or leave it out for the GM's log",
                option = "player"
            );
        }
        let snapshot = self.get_snapshot(None)?;
        let player = player.map(|name| snapshot.find_character(name)).transpose()?.cloned();
        Ok(LogExport { writer: Some(LogWriter::new(format, player)), next_number: 0, last_number: snapshot.number })
    }

    /// The next part of an export's text, or `None` at its end.
    pub fn continue_export(&self, export: &mut LogExport) -> Result<Option<String>, Error> {
        let number = export.next_number;
        export.next_number += 1;
        match &mut export.writer {
            Some(writer) if number == 0 => Ok(Some(writer.format_header())),
            Some(writer) if number <= export.last_number => {
                let Entry { summary, start, end, amended, scenes, .. } = self.get_entry(number, None)?;
                Ok(Some(writer.format_entry(LogEntry {
                    number,
                    summary: &summary,
                    start,
                    end,
                    amended,
                    scenes: &scenes,
                })))
            }
            writer => Ok(writer.take().map(LogWriter::finish)),
        }
    }
}
