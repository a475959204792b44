//! A sheet as the GM sees it.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Character, CharacterId, Term};
use crate::Rules;
use crate::engine::{EntityId, Fate, Game, Kind, Record, RecordKindId, Timer};
use crate::pack::Value;
use crate::time::Seconds;

/// Everything about one character, secrets included.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct SheetView {
    /// Stays with them through any change of name.
    pub id: CharacterId,
    /// Their name.
    pub name: String,
    /// Their game's key.
    pub game: String,
    /// Whether they have left play.
    pub retired: bool,
    /// Their fate.
    pub fate: Fate,
    /// Each measure that odds can be asked about.
    pub measures: IndexMap<String, Value>,
    /// Their scores.
    pub tracks: Vec<TrackView>,
    /// Their active statuses.
    pub effects: Vec<StatusView>,
    /// Net modifiers, and other values derived from the sheet.
    pub figures: Vec<DerivedValueView>,
    /// Their items, mutations, exposures and the like.
    pub records: Vec<RecordView>,
    /// Their running timers, soonest first.
    pub due: Vec<TimerView>,
    /// The active alerts and reminders for the GM.
    pub alerts: Vec<String>,
}

/// A score.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct TrackView {
    /// Its name in commands.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// Its value.
    pub value: i64,
    /// Its formatted value; empty for a flag, which shows only its label.
    pub text: String,
    /// The value at which something happens.
    pub limit: Option<i64>,
    /// What the player believes it to be, if that differs.
    pub believed: Option<i64>,
    /// Whether it is kept from the player.
    pub secret: bool,
}

/// An ailment or a spell.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct StatusView {
    /// Its name in commands.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// Its strength.
    pub strength: i64,
    /// Its description.
    pub text: String,
    /// The time left, if that is running.
    pub left: Option<Seconds>,
    /// Whether its timer is paused until an exposure ends.
    pub held: bool,
    /// Whether it is kept from the player.
    pub secret: bool,
}

/// A value derived from the sheet.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct DerivedValueView {
    /// Its name in commands.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// Its value.
    pub value: i64,
    /// Whether it is added to rolls.
    pub modifier: bool,
    /// A modifier's parts.
    pub terms: Vec<Term>,
    /// Whether it is kept from the player.
    pub secret: bool,
}

/// Something that a character has.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct RecordView {
    /// Its id, which commands accept as `@id`.
    pub id: EntityId,
    /// Its kind's name in commands.
    pub kind: String,
    /// The heading for those of its kind.
    pub heading: String,
    /// Its name.
    pub name: String,
    /// Whether its name is only that of its kind.
    pub unnamed: bool,
    /// A summary of its state.
    pub summary: String,
    /// The first sign of it.
    pub symptom: String,
    /// Its effect in play.
    pub note: String,
    /// Text for the GM only.
    pub secret_note: String,
    /// Whether it is kept from the player.
    pub secret: bool,
}

/// A running timer.
#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub struct TimerView {
    /// Its name for `adjust`.
    pub timer: String,
    /// The same, with its record's id in place of the record's name.
    pub reference: String,
    /// Its display name.
    pub label: String,
    /// When it fires.
    pub at: Seconds,
    /// The time until it fires.
    pub left: Seconds,
    /// Whether it belongs to something that the player does not know of.
    pub secret: bool,
}

impl StatusView {
    /// Its label and strength, such as `Nausea (double)`.
    pub fn format_name(&self) -> String {
        format!("{}{}", self.label, super::events::format_strength(self.strength))
    }

    /// Formats its remaining duration.
    pub fn format_remaining_duration(&self) -> String {
        match (self.held, self.left) {
            (true, _) => "until after the exposure".into(),
            (_, Some(remaining)) => format!("{} left", crate::time::format_duration(remaining)),
            _ => "for good".into(),
        }
    }
}

impl Character {
    /// Builds the GM's view of their sheet.
    pub fn build_sheet_view(&self, rules: &Rules) -> SheetView {
        let (game, sheet) = (&self.get_ruleset(rules).game, &self.sheet);
        let measures = game.measures.iter().map(|measure| {
            let value = measure.evaluate(sheet);
            (measure.key.clone(), measure.get_value_name(game, value).map_or(value.into(), Value::from))
        });
        let alerts = self.iter_active_alerts(game).filter(|alert| !self.dismissed.contains(alert));
        SheetView {
            id: self.id,
            name: self.name.clone(),
            game: self.game.clone(),
            retired: self.retired,
            fate: game.get_fate(sheet.state.fate).clone(),
            measures: measures.collect(),
            tracks: self.iter_track_views(game).collect(),
            effects: self.iter_status_views(game).collect(),
            figures: self.iter_derived_value_views(game).collect(),
            records: self.iter_records().map(|(kind, record)| self.build_record_view(game, kind, record)).collect(),
            due: self.iter_timer_views(game).map(|(_, view)| view).collect(),
            alerts: alerts.chain(self.list_reminders()).collect(),
        }
    }

    /// The action of each alert on their sheet that has one, with the alert's text.
    pub fn list_pending_actions(&self, rules: &Rules) -> Vec<(String, String)> {
        let game = &self.get_ruleset(rules).game;
        let active = game.alerts.iter().filter(|alert| self.is_alive() && alert.condition.evaluate(&self.sheet) != 0);
        let pending =
            active.filter_map(|alert| Some((alert.action.clone()?, alert.text.render(game, &self.sheet, None))));
        pending.filter(|(_, text)| !self.dismissed.contains(text)).collect()
    }

    /// Iterates over the text of each alert whose condition is true.
    pub(super) fn iter_active_alerts<'a>(&'a self, game: &'a Game) -> impl Iterator<Item = String> + 'a {
        let active = game.alerts.iter().filter(|alert| self.is_alive() && alert.condition.evaluate(&self.sheet) != 0);
        active.map(|alert| alert.text.render(game, &self.sheet, None))
    }

    pub(super) fn iter_track_views<'a>(&'a self, game: &'a Game) -> impl Iterator<Item = TrackView> + 'a {
        let scores =
            game.tracks.iter().zip(&self.sheet.slots).enumerate().filter(|(slot, _)| game.find_status(*slot).is_none());
        scores.filter_map(|(_, (track, &value))| {
            let believed = track
                .apparent_value
                .as_ref()
                .map(|perceived| perceived.evaluate(&self.sheet))
                .filter(|believed| *believed != value);
            (!track.quiet && (track.always_shown || value != 0 || believed.is_some())).then(|| TrackView {
                key: track.key.clone(),
                label: track.label.clone(),
                value,
                text: if track.kind == Kind::Flag { String::new() } else { game.format_value(track.kind, value) },
                limit: track.limit.as_ref().map(|limit| limit.evaluate(&self.sheet)),
                believed,
                secret: !track.known && !self.revealed.contains(&track.key),
            })
        })
    }

    pub(super) fn iter_status_views<'a>(&'a self, game: &'a Game) -> impl Iterator<Item = StatusView> + 'a {
        let sheet = &self.sheet;
        game.statuses.iter().filter(|status| sheet.slots[status.strength] > 0).map(move |status| {
            let track = &game.tracks[status.strength];
            StatusView {
                key: track.key.clone(),
                label: track.label.clone(),
                strength: sheet.slots[status.strength],
                text: status.text.render(game, sheet, None),
                left: sheet.state.get_deadline(status.timer, 0).map(|due| due - sheet.state.now),
                held: sheet.slots[status.deferred_duration] > 0,
                secret: !track.known && !self.revealed.contains(&track.key),
            }
        })
    }

    pub(super) fn iter_derived_value_views<'a>(
        &'a self,
        game: &'a Game,
    ) -> impl Iterator<Item = DerivedValueView> + 'a {
        game.derived_values.iter().map(|derived| DerivedValueView {
            key: derived.key.clone(),
            label: derived.label.clone(),
            value: derived.sum.total.evaluate(&self.sheet),
            modifier: derived.is_modifier,
            terms: Term::evaluate_sum(&derived.sum, game, &self.sheet)
                .into_iter()
                .filter(|term| derived.is_modifier && term.1 != 0)
                .collect(),
            secret: !derived.known && !self.revealed.contains(&derived.key),
        })
    }

    /// Each of their records, with its kind.
    pub fn iter_records(&self) -> impl Iterator<Item = (RecordKindId, &Record)> + Clone {
        self.sheet
            .state
            .records
            .iter()
            .enumerate()
            .flat_map(|(kind, records)| records.iter().map(move |record| (kind, record)))
    }

    fn build_record_view(&self, game: &Game, kind: RecordKindId, record: &Record) -> RecordView {
        let (definition, description) = (&game.records[kind], &record.description);
        RecordView {
            id: description.id,
            secret_note: description.secret.clone(),
            kind: definition.key.clone(),
            heading: definition.plural.clone(),
            name: description.name.clone(),
            unnamed: definition.quiet && description.name == definition.label,
            summary: definition.summary.render(game, &self.sheet, Some(record)),
            symptom: description.symptom.clone(),
            note: description.note.clone(),
            secret: !record.known && !self.is_revealed(record),
        }
    }

    pub(super) fn iter_timer_views<'a>(&'a self, game: &'a Game) -> impl Iterator<Item = (&'a Timer, TimerView)> + 'a {
        let (sheet, state) = (&self.sheet, &self.sheet.state);
        let keys = self.iter_records().map(|(kind, record)| (kind, record.id));
        let names: HashMap<_, _> = keys.zip(self.list_record_names(game)).collect();
        state.timers.iter().filter(|_| self.is_alive()).filter_map(move |timer| {
            let kind = &game.timers[timer.kind];
            let record = kind.record.and_then(|kind| state.get_record(kind, timer.record));
            let held = game
                .statuses
                .iter()
                .any(|status| status.timer == timer.kind && sheet.slots[status.deferred_duration] > 0);
            let is_relevant = !held
                && kind
                    .relevance_condition
                    .as_ref()
                    .is_none_or(|is_relevant| is_relevant.evaluate_with_record(sheet, record) != 0);
            let format_timer_name = |owner: Option<String>| match owner.zip(kind.key.split_once('.')) {
                Some((owner, (_, key))) => format!("{owner}.{key}"),
                None => kind.key.clone(),
            };
            let build_view = || TimerView {
                timer: format_timer_name(kind.record.and_then(|kind| names.get(&(kind, timer.record)).cloned())),
                reference: format_timer_name(record.map(|record| super::format_reference(record.description.id))),
                label: kind.label.render(game, sheet, record),
                at: timer.deadline,
                left: timer.deadline - state.now,
                secret: record.is_some_and(|record| !record.known && !self.is_revealed(record)),
            };
            is_relevant.then(|| (timer, build_view()))
        })
    }
}
