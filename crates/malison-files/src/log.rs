//! Streaming export of the campaign log.

use itertools::Itertools;
use malison::play::{Character, Event, EventGroup};
use malison::time::{DAY, Seconds, format_timestamp};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::escape::escape_markdown_line;
use crate::text::{normalize_text, truncate_text};
use crate::{escape_markdown_cell, format_csv_line};

/// The output format of a log export.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    /// A Markdown document.
    Markdown,
    /// Comma-separated values.
    Csv,
    /// JSON.
    Json,
}

/// One entry of a log.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct LogEntry<'a> {
    /// The entry's sequence number in the log.
    pub number: i64,
    /// A summary of the GM's command.
    pub summary: &'a str,
    /// The game time before the entry.
    pub start: Seconds,
    /// The game time after the entry.
    pub end: Seconds,
    /// Whether the GM has amended the entry.
    pub amended: bool,
    /// The resulting event groups.
    pub scenes: &'a [EventGroup],
}

/// Writes a log incrementally: call [`format_header`](Self::format_header), then
/// [`format_entry`](Self::format_entry) for each entry, then [`finish`](Self::finish).
///
/// A player's version has only the events [visible](Character::filter_visible_events) to their character, with the day
/// of each. Entries, event groups and times of day are omitted, since their count and timing would leak secret events.
#[derive(Debug)]
pub struct LogWriter {
    format: LogFormat,
    player: Option<Character>,
    has_elements: bool,
    current_day: Option<i64>,
}

impl LogWriter {
    /// Creates a writer for the GM's version if `player` is `None`, or else for that character's player.
    pub fn new(format: LogFormat, player: Option<Character>) -> Self {
        Self { format, player, has_elements: false, current_day: None }
    }

    /// Returns the text that precedes the first entry.
    pub fn format_header(&self) -> String {
        // Without a byte order mark, Excel decodes the file with the system code page.
        let format_csv_header = |cells: &[&str]| format!("\u{feff}{}", format_csv_line(cells));
        match (self.format, &self.player) {
            (LogFormat::Markdown, None) => "# Campaign log\n".into(),
            (LogFormat::Markdown, Some(player)) => format!("# What {} knows\n", escape_markdown_cell(&player.name)),
            (LogFormat::Csv, None) => {
                format_csv_header(&["Entry", "Command", "Time", "Character", "Doing", "Event", "Dice", "Known"])
            }
            (LogFormat::Csv, Some(_)) => format_csv_header(&["Day", "Event"]),
            (LogFormat::Json, None) => r#"{"entries":["#.into(),
            (LogFormat::Json, Some(player)) => format!(r#"{{"character":{},"events":["#, json!(player.name)),
        }
    }

    /// Returns the text for `entry`, which may be empty.
    pub fn format_entry(&mut self, entry: LogEntry) -> String {
        match (&self.player, self.format) {
            (Some(player), _) => {
                let list_visible_events = |group: &EventGroup| {
                    std::iter::repeat(group.at.div_euclid(DAY) + 1).zip(player.filter_visible_events(group))
                };
                let lines = entry.scenes.iter().flat_map(list_visible_events).collect_vec();
                lines.into_iter().map(|(day, text)| self.format_player_event(day, &text)).collect()
            }
            (None, LogFormat::Markdown) => format_markdown_entry(entry),
            (None, LogFormat::Csv) => format_csv_entry(entry),
            (None, LogFormat::Json) => self.format_json_element(&json!(entry)),
        }
    }

    /// Returns the text that follows the last entry.
    pub fn finish(self) -> String {
        if self.format == LogFormat::Json { "\n]}\n" } else { "" }.into()
    }

    fn format_player_event(&mut self, day: i64, text: &str) -> String {
        match self.format {
            LogFormat::Markdown if self.current_day.replace(day) != Some(day) => {
                format!("\n## Day {day}\n\n- {}\n", escape_markdown_line(text))
            }
            LogFormat::Markdown => format!("- {}\n", escape_markdown_line(text)),
            LogFormat::Csv => format_csv_line([day.to_string(), normalize_text(text)]),
            LogFormat::Json => self.format_json_element(&json!({ "day": day, "text": text })),
        }
    }

    fn format_json_element(&mut self, value: &serde_json::Value) -> String {
        format!("{}\n{value}", if std::mem::replace(&mut self.has_elements, true) { "," } else { "" })
    }
}

fn format_summary(entry: LogEntry) -> String {
    format!("{}{}", entry.summary, if entry.amended { " (amended)" } else { "" })
}

fn format_markdown_entry(entry: LogEntry) -> String {
    let format_line = |events: &[Event]| format!("  - {}\n", escape_markdown_line(&events.iter().join(" · ")));
    let group = |group: &EventGroup| {
        let title = escape_markdown_cell(&format!("{} {}", group.name, group.title));
        format!("- **{}** {title}\n{}", format_timestamp(group.at), group.split_lines().map(format_line).join(""))
    };
    let groups = match entry.scenes {
        [] => format!("It is {}.\n", format_timestamp(entry.end)),
        groups => groups.iter().map(group).join(""),
    };
    format!("\n## {}. {}\n\n{groups}", entry.number, escape_markdown_cell(&format_summary(entry)))
}

/// One row per event, or per group or entry with no events. Every row repeats the summary, so it is truncated.
fn format_csv_entry(entry: LogEntry) -> String {
    let (number, summary) = (entry.number.to_string(), truncate_text(&format_summary(entry)));
    let format_row = |timestamp: Seconds, name: &str, title: &str, event: Option<&Event>| {
        let [description, dice, known] = event.map_or(Default::default(), |event| {
            [event.to_string(), event.dice.iter().join(", "), if event.known { "yes" } else { "no" }.into()]
        });
        format_csv_line(
            [&number, &summary, &format_timestamp(timestamp), name, title, &description, &dice, &known]
                .map(normalize_text),
        )
    };
    let group = |group: &EventGroup| {
        let events = group.beats.iter().map(Some).pad_using(1, |_| None);
        events.map(|event| format_row(group.at, &group.name, &group.title, event)).join("")
    };
    entry.scenes.iter().map(group).pad_using(1, |_| format_row(entry.end, "", "", None)).join("")
}
