//! The player's view. It is built from known values only, never by filtering the GM's view.

use serde::Serialize;

use super::events::{format_amount, format_strength};
use super::{Character, Event, EventGroup, EventKind, format_reference};
use crate::engine::{Access, Fate, Game, Record, Timer, Var};
use crate::formatting::format_signed;
use crate::time::format_duration;
use crate::{Error, Rules, error, names};

/// The keys of secrets that cover a category, not one value on the sheet.
const DUE_SECRET_KEY: &str = "due";
const ROLLS_SECRET_KEY: &str = "rolls";

/// Marks a secret as a score, where a record has the same name.
pub const SCORE_PREFIX: &str = "score:";

/// A character as their player knows them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct PlayerView {
    /// Their name.
    pub name: String,
    /// Their game's name.
    pub game: String,
    /// Their fate.
    pub fate: Fate,
    /// The scores that they know, as they believe them to be.
    pub scores: Vec<PlayerViewItem>,
    /// What they feel.
    pub symptoms: Vec<PlayerViewItem>,
    /// What that does to their rolls.
    pub penalties: Vec<PlayerViewItem>,
    /// What they have, and the changes that they have found.
    pub things: Vec<PlayerViewItem>,
    /// Warnings, and anything due that the GM has revealed.
    pub notices: Vec<String>,
}

/// One label and value in the player's view.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct PlayerViewItem {
    /// What it is.
    pub label: String,
    /// Its value or state.
    pub value: String,
    /// More about it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
}

/// Something that is kept from a player unless the GM reveals it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Secret {
    /// Its name for `reveal`.
    pub name: String,
    /// A name for `reveal` that is unaffected by renames and duplicate names.
    pub reference: String,
    /// Its display name.
    pub label: String,
    /// Whether the player sees it now.
    pub revealed: bool,
}

impl Character {
    pub(super) fn is_revealed(&self, record: &Record) -> bool {
        !self.revealed.is_empty() && self.revealed.contains(&format_reference(record.description.id))
    }

    /// Whether `timer` belongs to something that the player knows of, so that showing it leaks nothing.
    fn is_timer_visible(&self, game: &Game, timer: &Timer) -> bool {
        let definition = &game.timers[timer.kind];
        if let Some(kind) = definition.record {
            // A known milestone record implies its timers. A known item does not imply that it corrupts.
            let is_known = |record: &Record| record.known && game.records[kind].milestone;
            let record = self.sheet.state.get_record(kind, timer.record);
            return record.is_some_and(|record| is_known(record) || self.is_revealed(record));
        }
        if let Some(status) = game.statuses.iter().find(|status| status.timer == timer.kind) {
            return game.tracks[status.strength].known || self.revealed.contains(&game.tracks[status.strength].key);
        }
        let get_secret_track = |var: &Var| match var {
            Var::Slot(slot) => game.tracks.get(*slot).filter(|track| !track.known),
            _ => None,
        };
        let Access { reads, writes } = Access::from_block(&definition.handler);
        writes.iter().filter_map(get_secret_track).any(|track| self.revealed.contains(&track.key))
            || reads.union(&writes).all(|var| get_secret_track(var).is_none())
    }

    /// Shows or hides one secret (a score, a derived value, a record, `due` or `rolls`), and returns its label.
    /// `name` is replaced with a reference to it.
    pub(super) fn set_secret_visibility(
        &mut self,
        game: &Game,
        name: &mut String,
        is_visible: bool,
    ) -> Result<String, Error> {
        let tracks = game.tracks.iter().filter(|track| !track.quiet);
        let tracks = tracks.map(|track| (&*track.key, &*track.label, !track.known || track.apparent_value.is_some()));
        let derived_values = game.derived_values.iter().map(|derived| (&*derived.key, &*derived.label, !derived.known));
        let scores: Vec<_> = tracks
            .chain(derived_values)
            .chain([(DUE_SECRET_KEY, "what is due", true), (ROLLS_SECRET_KEY, "every roll", true)])
            .collect();
        let score_name = name.strip_prefix(SCORE_PREFIX);
        let score = scores.iter().find(|(key, label, _)| {
            [key, label].iter().any(|candidate| names::names_match(candidate, score_name.unwrap_or(name)))
        });
        let has_same_name_record =
            self.iter_records().any(|(_, record)| names::names_match(&record.description.name, name));
        let (secret, label) = match score {
            Some((key, _, true)) if has_same_name_record => {
                return Err(error!(
                    AmbiguousName,
                    "`{name}` could be the score, `{score}`, or the record, `{name} #1`",
                    name = name,
                    score = [SCORE_PREFIX, key].concat()
                ));
            }
            Some((key, label, _)) if !has_same_name_record => {
                *name = format!("{SCORE_PREFIX}{key}");
                (key.to_string(), label.to_string())
            }
            _ => {
                let record_names = self.iter_records().map(|(_, record)| record.description.name.as_str());
                let is_record_name = |name: &str| {
                    name.starts_with('@')
                        || record_names.clone().any(|record_name| {
                            names::normalize_name(record_name).contains(&names::normalize_name(name))
                        })
                };
                let (_, record) = self.find_record(game, None, name).map_err(|error| match is_record_name(name) {
                    true => error,
                    false => Error::unknown_name(
                        "secret",
                        name,
                        scores.iter().map(|(key, ..)| *key).chain(record_names.clone()),
                    ),
                })?;
                *name = format_reference(record.description.id);
                (name.clone(), record.description.name.clone())
            }
        };
        if is_visible {
            self.revealed.insert(secret);
        } else if !self.revealed.remove(&secret) {
            return Err(error!(
                NotAllowed,
                "{secret} has not been revealed to {character}, so it cannot be hidden",
                secret = label,
                character = self.name
            ));
        }
        Ok(label)
    }

    /// Everything on their sheet that the GM could reveal, or has.
    pub fn list_secrets(&self, rules: &Rules) -> Vec<Secret> {
        let game = &self.get_ruleset(rules).game;
        let tracks =
            self.iter_track_views(game).map(|track| (track.secret || track.believed.is_some(), track.key, track.label));
        let effects = self.iter_status_views(game).map(|effect| (effect.secret, effect.key, effect.label));
        let derived_values =
            self.iter_derived_value_views(game).map(|derived| (derived.secret, derived.key, derived.label));
        let others = [(DUE_SECRET_KEY, "what is due"), (ROLLS_SECRET_KEY, "every roll")]
            .map(|(key, label)| (true, key.into(), label.into()));
        let scores = tracks.chain(effects).chain(derived_values).chain(others).filter_map(|(secret, name, label)| {
            let revealed = self.revealed.contains(&name);
            (secret || revealed).then_some(Secret { reference: format!("{SCORE_PREFIX}{name}"), name, label, revealed })
        });
        let records = self.iter_records().zip(self.list_record_names(game)).filter_map(|((kind, record), name)| {
            let render_text = |text: &crate::engine::Text| text.render(game, &self.sheet, Some(record));
            let has_hidden_part = !record.known
                || render_text(&game.records[kind].summary) != render_text(&game.records[kind].player_summary);
            let label = if record.known { format!("all about {name}") } else { name.clone() };
            let (reference, revealed) = (format_reference(record.description.id), self.is_revealed(record));
            (has_hidden_part || revealed).then_some(Secret { name, reference, label, revealed })
        });
        scores.chain(records).collect()
    }

    /// Whether their player may read tests that are otherwise secret.
    pub fn can_see_all_rolls(&self) -> bool {
        self.revealed.contains(ROLLS_SECRET_KEY)
    }

    /// Their sheet as their player knows it.
    pub fn player_view(&self, rules: &Rules) -> PlayerView {
        let (game, sheet) = (&self.get_ruleset(rules).game, &self.sheet);
        let build_item = |label, value| PlayerViewItem { label, value, text: String::new() };
        let scores = self.iter_track_views(game).filter(|track| !track.secret).map(|track| {
            let believed = track.believed.filter(|_| !self.revealed.contains(&track.key));
            build_item(track.label, believed.map_or(track.text, |believed| believed.to_string()))
        });
        let (modifiers, numbers): (Vec<_>, Vec<_>) =
            self.iter_derived_value_views(game).filter(|derived| !derived.secret).partition(|derived| derived.modifier);
        let symptoms = self.iter_status_views(game).filter(|effect| !effect.secret).filter_map(|effect| {
            let text = game.find_status(game.find_track(&effect.key)?)?.player_text.render(game, sheet, None);
            Some(PlayerViewItem { label: effect.label, value: format_strength(effect.strength).trim().into(), text })
        });
        let records = self.iter_records().filter_map(|(kind, record)| {
            let (definition, is_revealed) = (&game.records[kind], self.is_revealed(record));
            let value = if is_revealed { &definition.summary } else { &definition.player_summary }.render(
                game,
                sheet,
                Some(record),
            );
            // A milestone record's note describes its effect in play. Other records' notes are for the GM only.
            let text = if definition.milestone { record.description.note.clone() } else { String::new() };
            (is_revealed || record.known).then(|| PlayerViewItem {
                label: record.description.name.clone(),
                value,
                text,
            })
        });
        let alerts =
            game.alerts.iter().filter(|alert| alert.known && self.is_alive() && alert.condition.evaluate(sheet) != 0);
        let due = self
            .iter_timer_views(game)
            .filter(|(timer, _)| self.revealed.contains(DUE_SECRET_KEY) && self.is_timer_visible(game, timer))
            .map(|(_, due)| format!("{} in {}", due.label, format_duration(due.left)));
        PlayerView {
            name: self.name.clone(),
            game: game.label.clone(),
            fate: game.get_fate(sheet.state.fate).clone(),
            scores: scores
                .chain(numbers.into_iter().map(|derived| build_item(derived.label, derived.value.to_string())))
                .collect(),
            symptoms: symptoms.collect(),
            penalties: modifiers
                .into_iter()
                .filter(|derived| derived.value != 0)
                .map(|derived| build_item(derived.label, format_signed(derived.value)))
                .collect(),
            things: records.collect(),
            notices: alerts.map(|alert| alert.text.render(game, sheet, None)).chain(due).collect(),
        }
    }

    /// Formats the events of `group` that their player may read. Omits other characters' events, the title, and totals
    /// that would expose a hidden drain.
    pub fn filter_visible_events(&self, group: &EventGroup) -> Vec<String> {
        let is_revealed = |secret: &str| self.revealed.contains(secret);
        let format_event = |event: &Event| match &event.what {
            // A target's terms may be secret even if the test is not, and the roll and margin would leak the target.
            EventKind::Test { name, roll, verdict, margin, .. } if event.known || is_revealed(ROLLS_SECRET_KEY) => {
                let verdict = verdict.strip_suffix(&format!(" by {}", margin.unsigned_abs())).unwrap_or(verdict);
                Some(format!("{name}: rolled {roll}, {verdict}"))
            }
            EventKind::Change { track, label, one, by, believed_by, .. } if event.known || is_revealed(track) => {
                let by = believed_by.filter(|_| !is_revealed(track)).unwrap_or(*by);
                (by != 0).then(|| format_amount(by, label, one))
            }
            _ if !event.known => None,
            EventKind::Row { table, result, .. } => (!result.is_empty()).then(|| format!("{table}: {result}")),
            EventKind::Status { label, strength, .. } => Some(format!("{label}{}", format_strength(*strength))),
            EventKind::Set { .. } => None,
            _ => Some(event.to_string()),
        };
        group.beats.iter().filter(|_| group.who == self.id).filter_map(format_event).collect()
    }
}
