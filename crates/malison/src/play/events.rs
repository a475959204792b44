//! The event types of the log, which stay valid when the rules change.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{CharacterId, EntryId};
use crate::dice::Dice;
use crate::engine::{Critical, Fate};
use crate::formatting::{format_number, format_signed};
use crate::pack::defaults::get_default_fate_label;
use crate::time::{Seconds, format_duration};

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The events of one action or timer for one character.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct EventGroup {
    /// The character's id.
    pub who: CharacterId,
    /// Their name at the time.
    pub name: String,
    /// When it happened.
    pub at: Seconds,
    /// What they were doing, as a phrase that follows their name.
    pub title: String,
    /// Whether a timer caused it, rather than the GM.
    #[serde(skip_serializing_if = "is_default")]
    pub timed: bool,
    /// The earlier action that started the timer which caused it. Without one, its own entry is the cause.
    #[serde(skip_serializing_if = "is_default")]
    pub origin: Option<Origin>,
    /// The events, in order.
    pub beats: Vec<Event>,
}

/// The action that caused a timer or a roll.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Origin {
    /// The id of its entry.
    pub entry: EntryId,
    /// When it began, moved by as much as the clock has since been set or paused.
    pub start: Seconds,
}

/// One logged event.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Event {
    /// Its kind and payload.
    pub what: EventKind,
    /// The dice that decided it.
    #[serde(skip_serializing_if = "is_default")]
    pub dice: Vec<RollResult>,
    /// Whether the player knows of it.
    #[serde(skip_serializing_if = "is_default")]
    pub known: bool,
    /// Whether it is a mutation, a discovery, a fate or similar.
    #[serde(skip_serializing_if = "is_default")]
    pub milestone: bool,
}

/// The result of one roll of one or more dice.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct RollResult {
    /// Its position among the rolls of its action, from 1.
    pub number: usize,
    /// What it was rolled for.
    pub name: String,
    /// Its role in a compound roll, such as the `minus` die of an open roll.
    #[serde(skip_serializing_if = "is_default")]
    pub part: String,
    /// Which dice.
    pub dice: Dice,
    /// Each die's face, or their total alone if that is what was typed.
    pub faces: Vec<u32>,
    /// Whether someone typed it in.
    #[serde(skip_serializing_if = "is_default")]
    pub typed: bool,
}

/// A named part of a sum.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Term(pub String, pub i64);

/// The kind and payload of an event.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    /// A roll against a target. With a `score`, score plus roll had to reach it.
    Test {
        /// The test's name.
        name: String,
        /// The terms of the target.
        target: Vec<Term>,
        /// The terms of the score, in a test of rolling high.
        #[serde(skip_serializing_if = "is_default")]
        score: Vec<Term>,
        /// What the roll counts as.
        roll: i64,
        /// Zero or more is a success, unless it is a critical.
        margin: i64,
        /// Which critical it is, if any.
        #[serde(skip_serializing_if = "is_default")]
        critical: Option<Critical>,
        /// The result as text.
        verdict: String,
        /// Whether the pack defines the verdict's text, as neither result is plainly a failure.
        #[serde(skip_serializing_if = "is_default")]
        worded: bool,
    },
    /// A roll on a table.
    Row {
        /// The table's name.
        table: String,
        /// The total of the dice.
        roll: i64,
        /// The terms that are added to the roll.
        #[serde(skip_serializing_if = "is_default")]
        plus: Vec<Term>,
        /// The row's name.
        result: String,
    },
    /// Any other roll.
    Roll {
        /// What the roll is for.
        name: String,
        /// The result as text.
        result: String,
    },
    /// A track rose or fell. `past` is the part of a loss that its floor stopped.
    Change {
        /// The track's key.
        track: String,
        /// The track's label.
        label: String,
        /// The label for exactly one, if that differs.
        #[serde(skip_serializing_if = "is_default")]
        one: String,
        /// The change in its value.
        by: i64,
        /// Its new value.
        now: i64,
        /// The part of a loss that its minimum stopped.
        #[serde(skip_serializing_if = "is_default")]
        past: i64,
        /// The change as the player perceives it, if a hidden drain makes that differ from `by`.
        #[serde(skip_serializing_if = "is_default")]
        believed_by: Option<i64>,
    },
    /// A track was given a value.
    Set {
        /// The track's key.
        track: String,
        /// The track's label.
        label: String,
        /// Its new value as text.
        to: String,
    },
    /// A status began, changed strength or ended.
    Status {
        /// The status's label.
        label: String,
        /// Its new strength, which is 0 if it ended.
        strength: i64,
        /// Its description.
        text: String,
    },
    /// A timer was started.
    Timer {
        /// The timer's label.
        label: String,
        /// The time until it fires.
        wait: Seconds,
    },
    /// A record was added.
    Gained {
        /// The label of its kind.
        kind: String,
        /// Its name.
        name: String,
    },
    /// A record was removed.
    Lost {
        /// The label of its kind.
        kind: String,
        /// Its name.
        name: String,
    },
    /// A message for the GM.
    Told {
        /// The message.
        text: String,
    },
    /// The character could not take the action.
    Refused {
        /// The reason.
        why: String,
    },
    /// The character's fate changed.
    Fate {
        /// The fate's key.
        fate: String,
        /// Its label, unless that is the default. With it, the event prints without the rules.
        #[serde(skip_serializing_if = "is_default")]
        label: Option<String>,
    },
}

impl From<&Fate> for EventKind {
    fn from(fate: &Fate) -> Self {
        let label = (fate.label() != get_default_fate_label(fate.key())).then(|| fate.label().into());
        Self::Fate { fate: fate.key().into(), label }
    }
}

impl EventGroup {
    /// Iterates over its rolls, in order.
    pub fn iter_rolls(&self) -> impl Iterator<Item = &RollResult> {
        self.beats.iter().flat_map(|event| &event.dice)
    }

    /// Whether it contains a milestone event.
    pub fn is_milestone(&self) -> bool {
        self.beats.iter().any(|event| event.milestone)
    }

    /// Splits its events into output lines: an event that [needs its own line](Event::needs_own_line) gets one, and
    /// consecutive others share one.
    pub fn split_lines(&self) -> impl Iterator<Item = &[Event]> {
        self.beats.chunk_by(|a, b| !a.needs_own_line() && !b.needs_own_line())
    }
}

impl RollResult {
    /// Formats its name, followed by its `part` if it has one.
    pub fn format_purpose(&self) -> String {
        if self.part.is_empty() { self.name.clone() } else { format!("{}, {}", self.name, self.part) }
    }

    /// The sum of its faces.
    pub fn sum_faces(&self) -> i64 {
        self.faces.iter().map(|&face| i64::from(face)).sum()
    }
}

impl fmt::Display for RollResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.part.is_empty() { format!("{}:", self.dice) } else { self.part.clone() };
        write!(f, "{prefix} {}{}", self.faces.iter().format("+"), if self.typed { " typed" } else { "" })
    }
}

impl Term {
    /// Formats each term with its sign: ` − 20 handling + 5 clothing`.
    pub fn format_addends(terms: &[Self]) -> String {
        let format_term = |Self(label, value): &Self| {
            format!(" {} {} {label}", if *value < 0 { '−' } else { '+' }, value.unsigned_abs())
        };
        terms.iter().map(|term| format_term(term).trim_end().to_owned()).collect()
    }

    /// The sum of the terms.
    pub fn sum_values(terms: &[Self]) -> i64 {
        terms.iter().fold(0, |sum, term| sum.saturating_add(term.1))
    }

    /// Formats the terms and their total: `CI 50 − 20 handling = 30`.
    pub fn format_sum(terms: &[Self]) -> String {
        let Some((Self(label, first), rest)) = terms.split_first() else { return "0".into() };
        let total =
            if rest.is_empty() { String::new() } else { format!(" = {}", format_number(Self::sum_values(terms))) };
        format!("{label} {}{}{total}", format_number(*first), Self::format_addends(rest)).trim_start().into()
    }
}

/// Formats a change, such as `+1 Wound` or `−3 Wounds`.
pub(super) fn format_amount(delta: i64, label: &str, singular_label: &str) -> String {
    format!(
        "{} {}",
        format_signed(delta),
        if delta.unsigned_abs() == 1 && !singular_label.is_empty() { singular_label } else { label }
    )
}

/// Formats `strength` as a suffix for a status's name.
pub fn format_strength(strength: i64) -> String {
    match strength {
        0 => " over".into(),
        1 => String::new(),
        2 => " (double)".into(),
        3 => " (triple)".into(),
        _ => format!(" ({strength})"),
    }
}

impl Event {
    /// Whether it failed, if it is a test.
    pub fn is_failure(&self) -> Option<bool> {
        let EventKind::Test { margin, critical, .. } = self.what else { return None };
        Some(critical.map_or(margin < 0, |critical| critical == Critical::Failure))
    }

    /// Whether it is long or important enough for its own output line.
    pub fn needs_own_line(&self) -> bool {
        match &self.what {
            EventKind::Test { name, target, .. } => target.first().is_none_or(|first| first.0 != *name),
            EventKind::Row { plus, .. } => !plus.is_empty(),
            EventKind::Told { text } => text.len() > 50,
            kind => matches!(kind, EventKind::Fate { .. }),
        }
    }

    /// Formats the rolls in parentheses. A single face that equals `shown_total` is omitted.
    fn format_rolls(&self, shown_total: Option<i64>) -> String {
        match &self.dice[..] {
            [] => String::new(),
            [roll_result] if roll_result.faces.len() == 1 && shown_total == Some(roll_result.sum_faces()) => {
                if roll_result.typed { " (typed)" } else { "" }.into()
            }
            dice => format!(" ({})", dice.iter().format(", ")),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.what {
            EventKind::Test { name, target, score, roll, verdict, .. } => {
                let (rolled, target_text) = (
                    format!("rolled {}{}", format_number(*roll), self.format_rolls(Some(*roll))),
                    Term::format_sum(target),
                );
                match (&target[..], &score[..]) {
                    ([Term(first, _), ..], []) if first == name => write!(f, "{target_text}, {rolled}: {verdict}"),
                    (_, []) => write!(f, "{name}: {target_text}; {rolled}, {verdict}"),
                    _ => {
                        let result = format_number(Term::sum_values(score).saturating_add(*roll));
                        write!(
                            f,
                            "{name}: {}, {rolled}, makes {result} against {target_text}; {verdict}",
                            Term::format_sum(score)
                        )
                    }
                }
            }
            EventKind::Row { table, roll, plus, result } => {
                write!(f, "{table}, rolled {}{}", format_number(*roll), self.format_rolls(Some(*roll)))?;
                if !plus.is_empty() {
                    write!(
                        f,
                        "{} = {}",
                        Term::format_addends(plus),
                        format_number(Term::sum_values(plus).saturating_add(*roll))
                    )?;
                }
                if result.is_empty() { Ok(()) } else { write!(f, ": {result}") }
            }
            EventKind::Roll { name, result } => match &self.dice[..] {
                [roll_result] if roll_result.faces.len() == 1 && roll_result.sum_faces().to_string() == *result => {
                    write!(f, "{name}, {roll_result}")
                }
                _ => write!(f, "{name}: {result}{}", self.format_rolls(None)),
            },
            EventKind::Change { label, one, by, now, past, .. } => {
                let dice =
                    if self.dice.is_empty() { String::new() } else { format!("{}; ", self.dice.iter().format(", ")) };
                let excess_text = if *past == 0 { String::new() } else { format!(", and {past} past that") };
                write!(
                    f,
                    "{} ({dice}now {}{excess_text})",
                    format_amount(by.saturating_sub(*past), label, one),
                    format_number(*now)
                )
            }
            EventKind::Set { label, to, .. } if to == "yes" => write!(f, "{label}{}", self.format_rolls(None)),
            EventKind::Set { label, to, .. } if to == "no" => {
                write!(f, "no longer: {label}{}", self.format_rolls(None))
            }
            EventKind::Set { label, to, .. } => write!(f, "{label} {to}{}", self.format_rolls(None)),
            EventKind::Status { label, strength, text } => {
                let strength = format_strength(*strength);
                write!(
                    f,
                    "{label}{strength}{}",
                    if text.is_empty() { String::new() } else { format!(": {}", text.trim_end_matches('.')) }
                )
            }
            EventKind::Timer { label, wait } => {
                write!(f, "{label} in {}{}", format_duration(*wait), self.format_rolls(None))
            }
            EventKind::Gained { kind, name } => {
                write!(f, "{}new {kind}: {name}", if self.known { "" } else { "secret: " })
            }
            EventKind::Lost { kind, name } => write!(f, "{kind} gone: {name}"),
            EventKind::Told { text } => f.write_str(text),
            EventKind::Refused { why } => write!(f, "skipped, as the character {why}"),
            EventKind::Fate { fate, label } => {
                write!(f, "Is now {}.", label.clone().unwrap_or_else(|| get_default_fate_label(fate)))
            }
        }
    }
}
