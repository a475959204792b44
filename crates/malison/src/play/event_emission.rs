//! Emits the events that describe what each op did.

use super::interpreter::Interpreter;
use super::op_outcome::{OpOutcome, PriorState, get_believed_value};
use super::{Event, EventKind, Reminder, RollResult, Term};
use crate::engine::{
    AssignOp, Change, ControlFlow, Critical, Game, Kind, Location, Op, RecordKindId, Sheet, Sum, Table, Test,
};

impl Interpreter<'_, '_> {
    pub fn emit_event(&mut self, kind: EventKind, known: bool) -> &mut Event {
        self.work_budget.charge_event(&kind);
        self.events.push_mut(Event { what: kind, dice: Vec::new(), known, milestone: false })
    }

    pub fn emit_op_events(&mut self, op: &Op, OpOutcome { drawn, dice, flow, prior_state: before }: OpOutcome) {
        let (game, sheet, first_event) = (self.game, &self.character.sheet, self.events.len());
        match (op, before) {
            (Op::Change(change), PriorState::Number { previous: was, unbounded, believed }) => {
                self.emit_change_event(change, was, unbounded, !dice.is_empty());
                self.update_believed_change(change, unbounded, believed, was, first_event);
            }
            (Op::Test(test), _) => self.emit_test_event(test),
            (Op::Table(table), _) => return self.emit_row_event(table, drawn, flow, dice),
            (Op::StartTimer(start), _)
                if !dice.is_empty() || game.statuses.iter().any(|status| status.timer == start.timer) =>
            {
                let (timer, id) = (&game.timers[start.timer], start.record.map_or(0, |slot| sheet.slots[slot]));
                let label =
                    timer.label.render(game, sheet, timer.record.and_then(|kind| sheet.state.get_record(kind, id)));
                let wait = sheet.state.get_deadline(start.timer, id).map_or(0, |due| due - sheet.state.now);
                self.emit_event(EventKind::Timer { label, wait }, false);
            }
            (Op::AddRecord { kind, cursor, .. }, _) => self.emit_gain_event(*kind, sheet.slots[*cursor]),
            (Op::RemoveRecord { kind, .. }, PriorState::Record(record)) if !game.records[*kind].quiet => {
                self.emit_event(
                    EventKind::Lost { kind: game.records[*kind].label.clone(), name: record.description.name.clone() },
                    record.known,
                );
            }
            (Op::Message { text, known, milestone }, _) => match text.render(game, sheet, None) {
                text if text.is_empty() => {}
                text => self.emit_event(EventKind::Told { text }, *known).milestone = *milestone,
            },
            (Op::Remind { text, action }, _) => {
                let text = text.render(game, sheet, None);
                let at = sheet.state.now;
                self.character.reminders.push(Reminder { text: text.clone(), action: action.clone(), at });
                self.emit_event(EventKind::Told { text }, false);
            }
            (Op::Reveal(kind, cursor), _) => {
                let found = sheet.state.get_record(*kind, sheet.slots[*cursor]).map(|record| &record.description.name);
                let gained = self
                    .events
                    .iter_mut()
                    .rfind(|event| matches!(&event.what, EventKind::Gained { name, .. } if Some(name) == found));
                gained.into_iter().for_each(|event| event.known = true);
            }
            (Op::Refuse(template), _) => {
                let why = template.render(game, sheet, None);
                self.emit_event(EventKind::Refused { why }, false);
            }
            (Op::End(fate), _) => self.emit_event(self.game.get_fate(*fate).into(), true).milestone = true,
            _ => {}
        }
        if !dice.is_empty() {
            if self.events.len() == first_event {
                self.emit_event(EventKind::Roll { name: dice[0].name.clone(), result: drawn.to_string() }, false);
            }
            self.events[first_event].dice = dice;
        }
    }

    fn evaluate_terms(&self, sum: &Sum) -> Vec<Term> {
        Term::evaluate_sum(sum, self.game, self.get_sheet())
    }

    /// Formats the score and target of `test` for a roll request.
    pub fn format_test_target(&self, test: &Test) -> String {
        let sum = |sum| Term::format_sum(&self.evaluate_terms(sum));
        test.score.iter().chain([&test.target]).map(sum).collect::<Vec<_>>().join(" against ")
    }

    fn emit_change_event(&mut self, change: &Change, previous: i64, unbounded: i64, has_dice: bool) {
        let (game, sheet) = (self.game, self.get_sheet());
        let now = change.location.get_value(sheet);
        let track = match change.location {
            Location::Slot(slot) => {
                game.tracks.get(slot).filter(|track| !track.quiet).map(|track| (track, game.find_status(slot)))
            }
            Location::Field(..) => None,
        };
        let Some((track, status)) = track else {
            if has_dice {
                self.emit_event(
                    EventKind::Roll { name: change.name.clone(), result: game.format_value(change.kind, now) },
                    false,
                );
            }
            return;
        };
        let known = !change.secret && track.known;
        let (key, label) = (track.key.clone(), track.label.clone());
        let kind = match (status, change.operator, track.kind) {
            (_, AssignOp::Set, Kind::Choice(_)) => {
                EventKind::Set { track: key, label, to: game.format_value(track.kind, now) }
            }
            (Some(status), ..) if now > 0 || previous > 0 => {
                // The description is included only when the status begins or is assigned.
                let is_new = now > 0 && (previous == 0 || change.operator == AssignOp::Set);
                EventKind::Status {
                    label,
                    strength: now,
                    text: if is_new { status.text.render(game, sheet, None) } else { String::new() },
                }
            }
            _ if !has_dice && previous == if track.reports_overflow { unbounded } else { now } => return,
            (_, AssignOp::Set, _) | (.., Kind::Flag | Kind::Duration | Kind::Choice(_)) => {
                EventKind::Set { track: key, label, to: game.format_value(track.kind, now) }
            }
            _ => {
                let past = if track.reports_overflow { now.saturating_sub(unbounded).max(0) } else { 0 };
                let one = if track.singular_label == label { String::new() } else { track.singular_label.clone() };
                EventKind::Change {
                    track: key,
                    label,
                    one,
                    by: now.saturating_sub(previous),
                    now,
                    past,
                    believed_by: None,
                }
            }
        };
        self.emit_event(kind, known);
    }

    /// Sets `believed_by` on a change's event to the delta that the player perceives, which excludes a hidden drain.
    /// `first_event` is the index of the event, if the change had one.
    fn update_believed_change(
        &mut self,
        change: &Change,
        unbounded: i64,
        believed: Option<i64>,
        previous: i64,
        first_event: usize,
    ) {
        let (game, sheet) = (self.game, &mut self.character.sheet);
        let Location::Slot(slot) = change.location else { return };
        let value = sheet.slots[slot];
        let (track, first_event, difference) = match believed {
            Some(believed) => {
                if let Some(concealed) = game.tracks[slot].concealed_loss {
                    let loss = value.saturating_sub(unbounded).min(believed.saturating_sub(previous)).max(0);
                    sheet.slots[concealed] = sheet.slots[concealed].saturating_add(loss);
                }
                let believed_change = get_believed_value(game, change, sheet).unwrap_or(value).saturating_sub(believed);
                (&game.tracks[slot], first_event, believed_change.saturating_sub(value.saturating_sub(previous)))
            }
            // To the player, a concealed loss that is given back is part of the last gain.
            None => match game.tracks.iter().find(|track| track.concealed_loss == Some(slot)) {
                Some(track) => (track, 0, previous.saturating_sub(value)),
                None => return,
            },
        };
        let last_change = self.events[first_event..].iter_mut().rev().find_map(|event| match &mut event.what {
            EventKind::Change { track: key, by, believed_by, .. } if *key == track.key && event.known => {
                Some((*by, believed_by))
            }
            _ => None,
        });
        if let Some((by, believed_by)) = last_change.filter(|_| difference != 0) {
            *believed_by = Some(believed_by.unwrap_or(by).saturating_add(difference));
        }
    }

    fn emit_test_event(&mut self, test: &Test) {
        let sheet = self.get_sheet();
        let (roll, margin) = (sheet.slots[test.roll_slot], sheet.slots[test.margin_slot]);
        let critical = test.find_critical(sheet).map(|(critical, _)| critical);
        let (verdict_index, default_verdict) = match (critical, margin >= 0) {
            (Some(Critical::Success), _) => (2, "a critical success".into()),
            (Some(Critical::Failure), _) => (3, "a critical failure".into()),
            (None, true) => (0, if test.has_margin_bands { format!("passed by {margin}") } else { "holds".into() }),
            (None, false) => {
                (1, if test.has_margin_bands { format!("failed by {}", margin.unsigned_abs()) } else { "fails".into() })
            }
        };
        let (verdict, worded) =
            (test.outcome_labels[verdict_index].clone().unwrap_or(default_verdict), test.outcome_labels[0].is_some());
        let (target, score) = (
            self.evaluate_terms(&test.target),
            test.score.as_ref().map_or(Vec::new(), |score| self.evaluate_terms(score)),
        );
        self.emit_event(
            EventKind::Test { name: test.name.clone(), target, score, roll, margin, critical, verdict, worded },
            test.is_visible,
        );
    }

    fn emit_row_event(&mut self, table: &Table, roll: i64, flow: ControlFlow, dice: Vec<RollResult>) {
        let total = self.get_sheet().slots[table.total_slot];
        let result = match flow {
            ControlFlow::Arm(row) if table.target_record.is_none() => {
                let (row, is_last) = (&table.rows[row], row + 1 == table.rows.len());
                let fallback_text = if total > row.range.to && !is_last {
                    format!("a blank row, so {} applies. ", row.range)
                } else {
                    String::new()
                };
                let text_parts =
                    [&row.description.name, &row.description.note].into_iter().filter(|text| !text.is_empty());
                format!("{fallback_text}{}", itertools::join(text_parts, ". "))
            }
            ControlFlow::Arm(_) => String::new(),
            _ if dice.is_empty() && table.rerolls_duplicates => {
                "no new row is left, so name it yourself with `adjust`".into()
            }
            _ => "a blank row, so nothing happens".into(),
        };
        let plus = self.evaluate_terms(&table.modifier).into_iter().filter(|term| term.1 != 0).collect();
        // Remove the event that was emitted when the record was added, before the table named it.
        let described = table.target_record.map(|(kind, cursor)| (kind, self.get_sheet().slots[cursor]));
        if let Some((kind, _)) = described {
            let label = &self.game.records[kind].label;
            self.events.retain(
                |event| !matches!(&event.what, EventKind::Gained { kind, name } if kind == label && name == label),
            );
        }
        self.emit_event(EventKind::Row { table: table.name.clone(), roll, plus, result }, table.known).dice = dice;
        if let Some((kind, id)) = described {
            self.emit_gain_event(kind, id);
        }
    }

    pub fn emit_gain_event(&mut self, kind: RecordKindId, id: i64) {
        let definition = &self.game.records[kind];
        if let Some(record) = self.get_sheet().state.get_record(kind, id).filter(|_| !definition.quiet) {
            let (name, known) = (record.description.name.clone(), record.known);
            self.emit_event(EventKind::Gained { kind: definition.label.clone(), name }, known).milestone =
                definition.milestone;
        }
    }
}

impl Term {
    /// Evaluates `sum` on `sheet`, and returns its first term and every other nonzero term.
    pub(super) fn evaluate_sum(sum: &Sum, game: &Game, sheet: &Sheet) -> Vec<Self> {
        let values = sum.terms.iter().enumerate().map(|(index, (label, term))| (index, label, term.evaluate(sheet)));
        let shown = values.filter(|&(index, _, value)| index == 0 || value != 0);
        shown.map(|(_, label, value)| Self(label.render(game, sheet, None), value)).collect()
    }
}
