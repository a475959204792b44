//! Prints events, in detail or as a digest.

use std::io::Result;

use itertools::Itertools;
use malison::Rules;
use malison::engine::Game;
use malison::formatting::format_count;
use malison::play::{Digest, Event, EventGroup, EventKind, Party};
use malison::time::{HOUR, Seconds, format_duration, format_timestamp};

use super::terminal::{BOLD, DIM, ERROR, Output, PLAIN, SECRET, Span, WARNING, join_with_dots};

/// A digest is printed if the event group count exceeds both this total and the per-character limit below.
const MAX_DETAILED_GROUPS: usize = 12;
const MAX_DETAILED_GROUPS_PER_CHARACTER: usize = 3;
/// The maximum number of highlights in one character's digest.
const MAX_HIGHLIGHTS: usize = 40;

/// Prints the event groups of one action.
pub struct EventPrinter<'a> {
    pub groups: &'a [EventGroup],
    pub start: Seconds,
    pub end: Seconds,
    pub rules: &'a Rules,
    pub party: &'a Party,
}

pub fn format_event(event: &Event) -> Span {
    let style = match event.what {
        EventKind::Fate { .. } => ERROR,
        EventKind::Gained { .. } if !event.known => SECRET,
        _ if event.milestone => WARNING,
        EventKind::Roll { .. } | EventKind::Timer { .. } => DIM,
        _ => PLAIN,
    };
    (style, event.to_string())
}

impl EventPrinter<'_> {
    /// Returns whether it printed a digest. With `shows_rolls`, it prints every roll with its number, and no digest.
    pub fn print_events(&self, out: &mut Output, shows_rolls: bool) -> Result<bool> {
        let group_counts = self.groups.iter().filter(|group| !group.beats.is_empty()).counts_by(|group| group.who);
        let is_digest = group_counts.values().sum::<usize>()
            > MAX_DETAILED_GROUPS.max(MAX_DETAILED_GROUPS_PER_CHARACTER * group_counts.len())
            && !shows_rolls;
        if is_digest {
            Digest::from_event_groups(self.groups).iter().try_for_each(|digest| self.print_digest(out, digest))?;
        } else {
            self.groups
                .iter()
                .filter(|group| !self.is_redundant_heading(group))
                .try_for_each(|group| self.print_group(out, group, shows_rolls))?;
        }
        Ok(is_digest)
    }

    /// Whether `group` is empty, and another group has events for the same character and title.
    fn is_redundant_heading(&self, group: &EventGroup) -> bool {
        group.beats.is_empty()
            && self
                .groups
                .iter()
                .any(|other| other.who == group.who && other.title == group.title && !other.beats.is_empty())
    }

    fn find_game(&self, character_id: u32) -> Option<&Game> {
        Some(&self.party.characters.iter().find(|character| character.id == character_id)?.get_ruleset(self.rules).game)
    }

    /// Formats `timestamp` as a turn number in a short action, and otherwise as a time. Empty if no time passed.
    fn format_time_prefix(&self, character_id: u32, timestamp: Seconds) -> String {
        match self.find_game(character_id).and_then(|game| game.calendar.get_unit_length("turn").ok()) {
            _ if self.end == self.start => String::new(),
            Some(turn_seconds) if self.end - self.start <= 4 * HOUR => {
                format!("Turn {}  ", ((timestamp - self.start + turn_seconds - 1) / turn_seconds).max(1))
            }
            _ => format!("{}  ", format_timestamp(timestamp)),
        }
    }

    fn print_group(&self, out: &mut Output, group: &EventGroup, shows_roll_numbers: bool) -> Result<()> {
        let format_span = |event: &Event| match format_event(event) {
            (style, text) if shows_roll_numbers && !event.dice.is_empty() => {
                (style, format!("[{}] {text}", event.dice.iter().map(|roll| roll.number).join(",")))
            }
            span => span,
        };
        let mut lines = group.split_lines().map(|line| join_with_dots(line.iter().map(format_span)));
        let heading = match group.title.is_empty() {
            true => [vec![(PLAIN, ": ".into())], lines.next().unwrap_or_default()].concat(),
            false => vec![(PLAIN, format!(" {}", group.title))],
        };
        out.print_line(
            0,
            [vec![(DIM, self.format_time_prefix(group.who, group.at)), (BOLD, group.name.clone())], heading].concat(),
        )?;
        lines.try_for_each(|line| out.print_line(2, line))
    }

    fn print_digest(&self, out: &mut Output, digest: &Digest) -> Result<()> {
        let title = match (digest.title, self.end - self.start) {
            (_, 0) => String::new(),
            ("", duration) => format!(", over {}", format_duration(duration)),
            (title, duration) => format!(" {title}, over {}", format_duration(duration)),
        };
        out.print_line(
            0,
            [
                (BOLD, digest.name.into()),
                (PLAIN, title),
                (DIM, format!(" ({})", format_count(digest.roll_count, "roll"))),
            ],
        )?;
        let lines = [digest.format_tests(), digest.format_changes(), digest.format_statuses()];
        for line in lines.into_iter().filter(|line| !line.is_empty()) {
            out.print_line(2, join_with_dots(line.into_iter().map(|text| (PLAIN, text))))?;
        }
        let highlights = digest.select_highlights(MAX_HIGHLIGHTS);
        for (timestamp, events) in &highlights.iter().chunk_by(|(timestamp, _)| *timestamp) {
            let (events, mut prefix) = (
                events.map(|(_, event)| *event).collect_vec(),
                self.format_time_prefix(digest.character_id, timestamp),
            );
            for line in events.chunk_by(|a, b| !a.needs_own_line() && !b.needs_own_line()) {
                out.print_line(
                    2,
                    [vec![(DIM, prefix.clone())], join_with_dots(line.iter().copied().map(format_event))].concat(),
                )?;
                prefix = " ".repeat(prefix.len());
            }
        }
        match digest.highlights.len() - highlights.len() {
            0 => Ok(()),
            omitted_count => out.print_line(2, [(DIM, format!("And {omitted_count} more."))]),
        }
    }
}
