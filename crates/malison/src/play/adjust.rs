//! The GM's manual adjustments to a sheet.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::execution_context::ExecutionContext;
use super::interpreter::Interpreter;
use super::lookup::includes_all;
use super::{EventKind, Halt, Party, format_reference};
use crate::engine::{AssignOp, Change, Expr, Kind, Location, Op, RestartPolicy, Slot, TimerId, TimerStart};
use crate::pack::{Ruleset, Value};
use crate::time::{Seconds, format_duration};
use crate::{Error, Rules, error, names};

/// Changes that the GM makes by hand. Records are added first and removed last.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Adjustment {
    /// Whose sheets; `all` for everyone in play.
    pub who: Vec<String>,
    /// Such as `ci=45`, `wounds-=d3`, `weariness=2`, `fate=alive`, `Horns.name=Antlers` or `Wand.charges=3`.
    pub set: Vec<String>,
    /// Such as `recovery=2 weeks`, `shield=off` or `Horns.grown=3 days`.
    pub timers: Vec<String>,
    /// Records to add, such as `mutation=Horns`.
    pub add: Vec<String>,
    /// The names of records to remove.
    pub remove: Vec<String>,
}

fn split_assignment<'a>(text: &'a str, example: &str) -> Result<(&'a str, &'a str), Error> {
    let (left, right) = text.split_once('=').ok_or_else(|| {
        error!(InvalidInput, "`{value}` should be written as in `{example}`", value = text, example = example)
    })?;
    Ok((left.trim(), right.trim()))
}

impl Party {
    /// Replaces the names in `who` with ids. If the adjustment names records on several sheets, returns one for each
    /// character, since those records have different ids.
    pub(super) fn split_adjustment(&self, adjustment: &mut Adjustment) -> Result<Option<Vec<Adjustment>>, Error> {
        let mut indexes = self.find_character_indexes(&adjustment.who)?;
        if includes_all(&adjustment.who) {
            indexes =
                self.characters.iter().positions(|character| character.is_in_play()).chain(indexes).unique().collect();
        }
        if indexes.is_empty() {
            return Err(error!(InvalidInput, "the adjustment selects no character"));
        }
        adjustment.who = indexes.iter().map(|index| format_reference(self.characters[*index].id)).collect();
        let mut targets = adjustment.set.iter().chain(&adjustment.timers).filter_map(|change| change.split_once('='));
        let names_records = !adjustment.remove.is_empty() || targets.any(|(target, _)| target.contains('.'));
        let for_character = |reference: &String| Adjustment { who: vec![reference.clone()], ..adjustment.clone() };
        Ok((names_records && indexes.len() > 1).then(|| adjustment.who.iter().map(for_character).collect()))
    }

    /// Applies an adjustment, and replaces the names of records in it with ids.
    pub(super) fn apply_adjustment(
        &mut self,
        rules: &Rules,
        adjustment: &mut Adjustment,
        context: &mut ExecutionContext,
    ) -> Result<(), Halt> {
        if [&adjustment.set, &adjustment.timers, &adjustment.add, &adjustment.remove]
            .iter()
            .all(|changes| changes.is_empty())
        {
            return Err(error!(InvalidInput, "the adjustment is empty")
                .with_hint("Say what to adjust, as in `standing=-10` or `fate=alive`")
                .into());
        }
        for index in self.find_character_indexes(&adjustment.who)? {
            let (now, character) = (self.now, &mut self.characters[index]);
            let (ruleset, paused_at) = (character.get_ruleset(rules), character.sheet.state.now);
            let old_names: HashMap<_, _> = character
                .iter_records()
                .map(|(_, record)| (record.description.id, record.description.clone()))
                .collect();
            character.resume_clock(&ruleset.game, now);
            let title = ("is adjusted by the GM".into(), false);
            context.run_event_group(&ruleset.game, character, title, |interpreter| {
                interpreter.apply_adjustment(ruleset, adjustment)
            })?;
            if character.retired {
                character.resume_clock(&ruleset.game, paused_at);
            }
            let descriptions = character.iter_records().map(|(_, record)| record.description.clone());
            let renamed = descriptions.filter(|new| old_names.get(&new.id).is_some_and(|old| old.name != new.name));
            renamed.collect_vec().into_iter().for_each(|record| self.propagate_name(record.id, &record.name));
        }
        self.advance_clock(rules, 0, false, context)
    }
}

/// Calls `apply` with the record and the key in a change such as `Wand.charges=3`, and writes back the record's reference.
fn with_record_target(
    change: &mut String,
    apply: impl FnOnce(Option<&mut String>, &str, &str) -> Result<(), Halt>,
) -> Result<(), Halt> {
    let original = change.clone();
    let (target, value) = split_assignment(&original, "TRACK=45")?;
    let Some((record, key)) = target.rsplit_once('.') else { return apply(None, target, value) };
    let mut record = record.to_owned();
    let result = apply(Some(&mut record), key, value);
    *change = format!("{record}.{key}={value}");
    result
}

impl Interpreter<'_, '_> {
    fn apply_adjustment(&mut self, ruleset: &Ruleset, adjustment: &mut Adjustment) -> Result<(), Halt> {
        let Adjustment { set, timers, add, remove, .. } = adjustment;
        let was_alive = self.character.is_alive();
        for text in add {
            let (key, name) = split_assignment(text, "KIND=NAME")?;
            self.add_record(ruleset, key, name)?;
        }
        for change in set.iter_mut() {
            with_record_target(change, |record, target, value| match (record, AssignOp::parse_target(target)) {
                (Some(record), (assign_op, key)) => self.adjust_record(ruleset, record, key, assign_op, value),
                (None, (assign_op, target)) => self.override_track_or_fate(ruleset, target, assign_op, value),
            })?;
        }
        for change in timers {
            split_assignment(change, "TIMER=2 weeks")?;
            with_record_target(change, |record, name, delay_text| {
                self.reschedule_timer(ruleset, record, name, delay_text)
            })?;
        }
        remove.iter_mut().try_for_each(|name| self.remove_record(name))?;
        if self.character.is_alive() && !was_alive {
            self.run_block(&self.game.on_rescue)?;
        }
        if self.character.is_alive() {
            self.run_block(&self.game.on_adjust)?;
        }
        self.apply_fate_conditions(
            set.iter().any(|text| names::names_match(text.split('=').next().unwrap_or_default(), "fate")),
        )
    }
    /// Applies `assign_op` with `amount` to the track in `slot`, clamped to the track's bounds.
    pub(super) fn change_track(&mut self, slot: Slot, assign_op: AssignOp, amount: Expr) -> Result<bool, Halt> {
        let track = &self.game.tracks[slot];
        let (floor, ceiling, name) = (track.floor.clone(), track.ceiling.clone(), track.label.clone());
        let change = Change {
            location: Location::Slot(slot),
            operator: assign_op,
            amount,
            floor,
            ceiling,
            name,
            kind: track.kind,
            secret: false,
        };
        self.run_block(&[Op::Change(Arc::new(change)).into()])
    }

    pub(super) fn emit_message(&mut self, text: String) {
        self.emit_event(EventKind::Told { text }, false);
    }

    /// Ends the character if a fate's condition holds, and otherwise runs the game's triggers.
    pub(super) fn apply_fate_conditions(&mut self, is_fate_assigned: bool) -> Result<(), Halt> {
        let (game, sheet) = (self.game, &self.character.sheet);
        match game.fate_conditions.iter().find(|(_, condition)| condition.evaluate(sheet) != 0) {
            _ if !self.character.is_alive() => Ok(()),
            Some((fate, _)) if is_fate_assigned => Err(error!(
                NotAllowed,
                "the adjusted sheet would make {character} {fate} again",
                character = self.character.name,
                fate = game.get_fate(*fate)
            )
            .with_hint("Adjust the cause in the same command")
            .into()),
            Some((fate, _)) => self.run_block(&[Op::End(*fate).into()]).map(drop),
            None => self.run_block(&game.triggers).map(drop),
        }
    }

    fn override_track_or_fate(
        &mut self,
        ruleset: &Ruleset,
        target: &str,
        assign_op: AssignOp,
        value: &str,
    ) -> Result<(), Halt> {
        if names::names_match(target, "fate") {
            let fate = self.game.find_fate(value)?;
            self.character.sheet.state.fate = fate;
            self.emit_event(self.game.get_fate(fate).into(), true).milestone = true;
            return Ok(());
        }

        let game = self.game;
        let tracks = || game.tracks.iter().enumerate().filter(|(_, track)| !track.key.contains('.'));
        let found = tracks().find(|(_, track)| {
            [&track.key, &track.label].into_iter().chain(&track.aliases).any(|name| names::names_match(name, target))
        });
        let keys = tracks().map(|(_, track)| track.key.as_str()).chain(["fate"]);
        let (slot, track) = found.ok_or_else(|| Error::unknown_name("score or effect", target, keys))?;
        // On a signed scale, `+10` is a value. Elsewhere it may be meant as an increment.
        let is_signed = track.floor.as_ref().is_some_and(|floor| floor.evaluate(&self.character.sheet) < 0);
        if assign_op == AssignOp::Set && value.trim_start().starts_with('+') && !is_signed {
            let error = error!(InvalidInput, "`{option}={value}` is ambiguous", option = target, value = value);
            let amount = value.trim_start_matches([' ', '+']);
            return Err(error
                .with_hint(format!("Write `{target}+={amount}` to add, or `{target}={amount}` to set"))
                .into());
        }
        let bound = |bound: &Option<Expr>| {
            bound.as_ref().filter(|_| assign_op == AssignOp::Set).map(|bound| bound.evaluate(&self.character.sheet))
        };
        let amount =
            ruleset.parse_value(track.kind, &Value::from_input(value), bound(&track.floor), bound(&track.ceiling));
        self.change_track(slot, assign_op, amount.map_err(|error| error.with_option(target))?)?;
        let sheet = &mut self.character.sheet;
        track
            .concealed_loss
            .into_iter()
            .filter(|_| assign_op == AssignOp::Set)
            .for_each(|concealed| sheet.slots[concealed] = 0);
        match game.find_status(slot) {
            Some(status) if sheet.slots[slot] == 0 => {
                (sheet.slots[status.deferred_duration], sheet.slots[status.deferred_strength]) = (0, 0);
                sheet.state.cancel_timer(status.timer, 0);
            }
            Some(status)
                if sheet.slots[status.deferred_duration] == 0
                    && sheet.state.get_deadline(status.timer, 0).is_none() =>
            {
                status.duration.clone().map(|duration| self.start_timer(status.timer, None, duration)).transpose()?;
            }
            None if track.quiet => {
                let value_text = game.format_value(track.kind, sheet.slots[slot]);
                self.emit_message(format!("{} {value_text}", track.label));
            }
            _ => {}
        }
        Ok(())
    }

    fn start_timer(&mut self, timer: TimerId, record: Option<Slot>, delay: Expr) -> Result<bool, Halt> {
        self.run_block(&[Op::StartTimer(Arc::new(TimerStart {
            timer,
            record,
            delay,
            min_delay: 0,
            restart_policy: RestartPolicy::Replace,
        }))
        .into()])
    }

    fn reschedule_timer(
        &mut self,
        ruleset: &Ruleset,
        record: Option<&mut String>,
        name: &str,
        delay_text: &str,
    ) -> Result<(), Halt> {
        let (game, kind) = (self.game, record.map(|name| self.select_record(name)).transpose()?.map(|(kind, _)| kind));
        let id = kind.map_or(0, |_| self.get_sheet().slots[game.timer_cursor()]);
        let timers = || game.timers.iter().enumerate().filter(|(_, timer)| timer.record == kind);
        let get_short_key = |key: &str| key.rsplit('.').next().unwrap_or_default().to_owned();
        let found = timers().find(|(_, timer)| names::names_match(&get_short_key(&timer.key), name));
        let (timer, definition) = found
            .ok_or_else(|| Error::unknown_name("timer", name, timers().map(|(_, timer)| get_short_key(&timer.key))))?;
        let sheet = &mut self.character.sheet;
        let label = definition.label.render(game, sheet, kind.and_then(|kind| sheet.state.get_record(kind, id)));
        let status = game.statuses.iter().find(|status| status.timer == timer);
        if let Some(status) = status {
            if sheet.slots[status.strength] == 0 {
                return Err(error!(
                    NotAllowed,
                    "{character} does not have {status}",
                    character = self.character.name,
                    status = game.tracks[status.strength].label
                )
                .into());
            }
            sheet.slots[status.deferred_duration] = 0;
        }
        if ["off", "never"].iter().any(|keyword| names::names_match(keyword, delay_text)) {
            sheet.state.cancel_timer(timer, id);
            self.emit_message(format!("{label}: stopped"));
            return Ok(());
        }
        let delay = if names::names_match(delay_text, "now") {
            Expr::Number(0)
        } else {
            ruleset.parse_value(Kind::Duration, &delay_text.into(), None, None)?
        };
        let has_timer_event = status.is_some() || delay.has_dice();
        self.start_timer(timer, kind.map(|_| game.timer_cursor()), delay)?;
        let frame = &self.character.sheet.state;
        let remaining: Seconds = frame.get_deadline(timer, id).map_or(0, |due| due - frame.now);
        if !has_timer_event {
            self.emit_message(format!("{label} in {}", format_duration(remaining)));
        }
        Ok(())
    }
}
