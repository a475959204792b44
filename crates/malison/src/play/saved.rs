//! A character serialized with names instead of indexes, so that it can be read under any later rules.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Character, CharacterId, Origin, Reminder};
use crate::engine::{Description, Game, Kind, Record, Sheet, Timer};
use crate::pack::Value;
use crate::time::Seconds;
use crate::{Error, Rules, error};

/// A character as a campaign stores them. Numbers at zero are left out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedCharacter {
    id: CharacterId,
    name: String,
    game: String,
    retired: bool,
    fate: String,
    /// When their clock stopped, if they are out of play.
    stopped: Option<Seconds>,
    tracks: IndexMap<String, Value>,
    records: IndexMap<String, Vec<SavedRecord>>,
    timers: Vec<(String, i64, Seconds)>,
    #[serde(default)]
    timer_origins: Vec<(String, i64, Origin)>,
    revealed: BTreeSet<String>,
    reminders: Vec<Reminder>,
    dismissed: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct SavedRecord {
    id: i64,
    words: Arc<Description>,
    known: bool,
    fields: IndexMap<String, Value>,
}

fn encode_values<'a>(game: &Game, numbers: impl Iterator<Item = (&'a String, Kind, i64)>) -> IndexMap<String, Value> {
    let encode_value = |(key, kind, number): (&String, Kind, i64)| match kind {
        Kind::Choice(list) => Some((
            key.clone(),
            game.lists[list].get_entry(number).map_or(Value::Number(-1), |entry| entry.key.as_str().into()),
        )),
        _ => (number != 0).then(|| (key.clone(), number.into())),
    };
    numbers.filter_map(encode_value).collect()
}

fn decode_value(game: &Game, kind: Kind, value: &Value) -> Option<i64> {
    match (kind, value) {
        (Kind::Choice(list), Value::Text(key)) => game.lists[list].find_entry_index(key).ok(),
        (_, Value::Number(number)) => Some(*number),
        _ => None,
    }
}

impl Character {
    /// Whether `self` and `other` have the same saved form under the same rules.
    pub fn has_same_saved_state(&self, other: &Self) -> bool {
        let Self {
            id,
            name,
            game,
            retired,
            sheet: Sheet { slots, state: frame },
            timer_origins,
            revealed,
            reminders,
            dismissed,
        } = self;
        let other_state = &other.sheet.state;
        (id, name, game, retired, revealed, reminders)
            == (&other.id, &other.name, &other.game, &other.retired, &other.revealed, &other.reminders)
            && (frame.fate, &frame.records, &frame.timers)
                == (other_state.fate, &other_state.records, &other_state.timers)
            && (self.is_in_play() || frame.now == other_state.now)
            && (slots, dismissed, timer_origins) == (&other.sheet.slots, &other.dismissed, &other.timer_origins)
    }

    /// Clears temporary slots, origins of stopped timers and dismissals of inactive alerts, so that equivalent sheets
    /// compare equal.
    pub(super) fn normalize_state(&mut self, game: &Game) {
        self.sheet.slots.truncate(game.tracks.len());
        self.sheet.slots.resize(game.slot_count, 0);
        let running: BTreeSet<_> = self.sheet.state.timers.iter().map(|timer| (timer.kind, timer.record)).collect();
        self.timer_origins.retain(|timer, _| running.contains(timer));
        if !self.dismissed.is_empty() {
            self.dismissed = self.iter_active_alerts(game).filter(|alert| self.dismissed.contains(alert)).collect();
        }
    }

    /// The character in the form to store.
    pub fn to_saved(&self, rules: &Rules) -> SavedCharacter {
        let (game, state) = (&self.get_ruleset(rules).game, &self.sheet.state);
        let records = game.records.iter().zip(&state.records).filter(|(_, records)| !records.is_empty()).map(
            |(kind, records)| {
                let record = |record: &Record| {
                    let fields =
                        kind.fields.iter().zip(&record.fields).map(|(field, &number)| (&field.key, field.kind, number));
                    SavedRecord {
                        id: record.id,
                        words: record.description.clone(),
                        known: record.known,
                        fields: encode_values(game, fields),
                    }
                };
                (kind.key.clone(), records.iter().map(record).collect())
            },
        );
        SavedCharacter {
            id: self.id,
            name: self.name.clone(),
            game: self.game.clone(),
            retired: self.retired,
            fate: game.get_fate(state.fate).key().into(),
            stopped: (!self.is_in_play()).then_some(state.now),
            tracks: encode_values(
                game,
                game.tracks.iter().zip(&self.sheet.slots).map(|(track, &number)| (&track.key, track.kind, number)),
            ),
            records: records.collect(),
            timers: state
                .timers
                .iter()
                .map(|timer| (game.timers[timer.kind].key.clone(), timer.record, timer.deadline))
                .collect(),
            timer_origins: (self.timer_origins.iter())
                .map(|(&(kind, record), origin)| (game.timers[kind].key.clone(), record, *origin))
                .collect(),
            revealed: self.revealed.clone(),
            reminders: self.reminders.clone(),
            dismissed: self.dismissed.clone(),
        }
    }
}

impl SavedCharacter {
    /// The character at `now`, under the rules that they were saved with.
    pub fn restore_character(self, rules: &Rules, now: Seconds) -> Result<Character, Error> {
        match self.restore_lossy(rules, now)? {
            (character, dropped) if dropped.is_empty() => Ok(character),
            (character, dropped) => Err(error!(
                NotAllowed,
                "the rules do not define {character}'s {dropped}",
                character = character.name,
                dropped = dropped.join(", ")
            )),
        }
    }

    /// Restores the character, and also returns the names of the values that were dropped because `rules` lacks them.
    pub(super) fn restore_lossy(self, rules: &Rules, now: Seconds) -> Result<(Character, Vec<String>), Error> {
        let ruleset = rules.get_ruleset(&self.game).map_err(|_| {
            error!(
                NotAllowed,
                "{character} is in `{game}`, which these rules lack",
                character = self.name,
                game = self.game
            )
        })?;
        let (game, mut dropped) = (&ruleset.game, Vec::new());
        let mut sheet = Sheet::new(game, self.stopped.unwrap_or(now));
        sheet.state.fate = game.find_fate(&self.fate).map_err(|_| {
            error!(
                NotAllowed,
                "{character} has the fate `{fate}`, which these rules lack",
                character = self.name,
                fate = self.fate
            )
        })?;
        for (key, value) in &self.tracks {
            match game.find_track(key).map(|slot| (slot, decode_value(game, game.tracks[slot].kind, value))) {
                Some((slot, Some(number))) => sheet.slots[slot] = number,
                Some(_) => {
                    return Err(error!(
                        NotAllowed,
                        "{character} has the {key} `{value}`, which these rules lack",
                        character = self.name,
                        key = key,
                        value = value
                    ));
                }
                None => dropped.push(format!("{key} {value}")),
            }
        }
        for (key, records) in self.records {
            let Some(kind) = game.find_record_kind(&key) else {
                dropped.extend(records.iter().map(|record| format!("{key} {}", record.words.name)));
                continue;
            };
            let restore = |SavedRecord { id, words, known, fields }| {
                let field = |field: &crate::engine::Field| {
                    fields.get(&field.key).map_or(0, |value| decode_value(game, field.kind, value).unwrap_or(-1))
                };
                Record { id, description: words, known, fields: game.records[kind].fields.iter().map(field).collect() }
            };
            sheet.state.records[kind] = records.into_iter().map(restore).collect();
        }
        for (key, record, due) in self.timers {
            match game.find_timer(&key) {
                Some(kind) => sheet.state.timers.push(Timer { deadline: due, kind, record }),
                None => dropped.push(format!("the timer {key}")),
            }
        }
        sheet.state.timers.sort();
        let origins = self.timer_origins.into_iter();
        let timer_origins: BTreeMap<_, _> =
            origins.filter_map(|(key, record, origin)| Some(((game.find_timer(&key)?, record), origin))).collect();
        let Self { id, name, game, retired, revealed, reminders, dismissed, .. } = self;
        Ok((Character { id, name, game, retired, sheet, timer_origins, revealed, reminders, dismissed }, dropped))
    }
}
