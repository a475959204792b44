//! A per-character summary of the events of a long action.

use std::fmt;

use foldhash::HashSet;
use itertools::Itertools;

use super::events::{format_amount, format_strength};
use super::{CharacterId, Event, EventGroup, EventKind, NO_CHARACTER};
use crate::time::Seconds;

type IndexMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;

/// The aggregate of a sequence of event groups for one character.
#[derive(Clone, Debug, Default)]
pub struct Digest<'a> {
    /// The character's id.
    pub character_id: CharacterId,
    /// Their name.
    pub name: &'a str,
    /// The title of the GM's action; empty if only timers fired.
    pub title: &'a str,
    /// How many rolls were made.
    pub roll_count: usize,
    /// The total count and failure count of each test that shows its arithmetic.
    pub tests: IndexMap<&'a str, (usize, usize)>,
    /// The count of each verdict, for each test with pack-defined verdicts.
    pub verdicts: IndexMap<&'a str, IndexMap<&'a str, usize>>,
    /// The net change to each track that changed.
    pub changes: IndexMap<&'a str, NetChange<'a>>,
    /// The final strength of each status that changed.
    pub statuses: IndexMap<&'a str, i64>,
    /// The notable events, each with its timestamp.
    pub highlights: Vec<(Seconds, &'a Event)>,
    seen_messages: HashSet<&'a str>,
}

/// The net change to one track.
#[derive(Clone, Debug)]
pub struct NetChange<'a> {
    /// The track's name.
    pub label: &'a str,
    /// The label for an amount of exactly 1, if that differs.
    pub singular_label: &'a str,
    /// The sum of the changes.
    pub delta: i64,
    /// The value after the last change.
    pub final_value: i64,
    /// The loss in excess of the track's minimum.
    pub excess_loss: i64,
}

impl<'a> Digest<'a> {
    /// Builds a digest for each character in `groups`, in order of joining.
    pub fn from_event_groups(groups: &'a [EventGroup]) -> Vec<Self> {
        let mut digests: IndexMap<CharacterId, Self> = IndexMap::default();
        for group in groups {
            let digest = digests.entry(group.who).or_insert_with(|| Self {
                character_id: group.who,
                name: &group.name,
                ..Self::default()
            });
            if !group.timed && digest.title.is_empty() {
                digest.title = &group.title;
            }
            group.beats.iter().for_each(|event| digest.add_event(group.at, event));
        }
        digests.sorted_by(|a, _, b, _| a.cmp(b)).map(|(_, digest)| digest).collect()
    }

    /// Formats the results of each test.
    pub fn format_tests(&self) -> Vec<String> {
        let tests = self
            .tests
            .iter()
            .map(|(name, (test_count, failure_count))| format!("{name}: {failure_count} of {test_count} failed"));
        let verdicts = self.verdicts.iter().map(|(name, verdicts)| {
            format!("{name}: {}", verdicts.iter().map(|(verdict, count)| format!("{verdict} ×{count}")).join(", "))
        });
        tests.chain(verdicts).collect()
    }

    /// Formats the net change to each track.
    pub fn format_changes(&self) -> Vec<String> {
        self.changes
            .values()
            .filter(|change| change.delta != 0 || change.excess_loss != 0)
            .map(NetChange::to_string)
            .collect()
    }

    /// Formats the changed statuses: those still active, then those that ended.
    pub fn format_statuses(&self) -> Vec<String> {
        let (ended, active): (Vec<_>, Vec<_>) = self.statuses.iter().partition(|(_, strength)| **strength == 0);
        let active = active.into_iter().map(|(label, strength)| format!("{label}{}", format_strength(*strength)));
        let ended =
            (!ended.is_empty()).then(|| format!("worn off: {}", ended.iter().map(|(label, _)| label).join(", ")));
        active.chain(ended).collect()
    }

    /// Returns at most `max_count` highlights, in order. Milestones have priority, then later events.
    pub fn select_highlights(&self, max_count: usize) -> Vec<(Seconds, &'a Event)> {
        let indexes = (0..self.highlights.len())
            .k_largest_by_key(max_count, |&index| (self.highlights[index].1.milestone, index));
        indexes.sorted().map(|index| self.highlights[index]).collect()
    }

    fn add_event(&mut self, timestamp: Seconds, event: &'a Event) {
        self.roll_count += event.dice.len();
        match &event.what {
            EventKind::Test { name, verdict, worded: true, .. } => {
                *self.verdicts.entry(name).or_default().entry(verdict).or_default() += 1
            }
            EventKind::Test { name, .. } if event.needs_own_line() => {
                let (test_count, failure_count) = self.tests.entry(name).or_default();
                *test_count += 1;
                *failure_count += usize::from(event.is_failure() == Some(true));
            }
            EventKind::Change { track, label, one, by, now, past, .. } => {
                let net = self.changes.entry(track).or_insert(NetChange {
                    label,
                    singular_label: one,
                    delta: 0,
                    final_value: 0,
                    excess_loss: 0,
                });
                (net.delta, net.final_value, net.excess_loss) =
                    (net.delta.saturating_add(*by), *now, net.excess_loss.saturating_add(*past));
            }
            EventKind::Status { label, strength, .. } => {
                self.statuses.insert(label, *strength);
            }
            // A repeated message is highlighted only once.
            EventKind::Told { text } if !self.seen_messages.insert(text) && !event.milestone => {}
            EventKind::Roll { .. } if self.character_id == NO_CHARACTER => self.highlights.push((timestamp, event)),
            EventKind::Row { plus, .. } if !plus.is_empty() => self.highlights.push((timestamp, event)),
            EventKind::Gained { .. } | EventKind::Lost { .. } | EventKind::Told { .. } | EventKind::Fate { .. } => {
                self.highlights.push((timestamp, event))
            }
            _ => {}
        }
    }
}

impl fmt::Display for NetChange<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let excess_text =
            if self.excess_loss == 0 { String::new() } else { format!(", and {} past that", self.excess_loss) };
        write!(
            f,
            "{} (now {}{excess_text})",
            format_amount(self.delta.saturating_sub(self.excess_loss), self.label, self.singular_label),
            self.final_value
        )
    }
}
