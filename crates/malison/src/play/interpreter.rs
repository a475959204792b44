//! A tree-walking interpreter that runs effects on one character.

use std::sync::Arc;

use super::dice_roller::{DiceRoller, RollContext};
use super::op_outcome::{OpOutcome, PriorState};
use super::work_budget::{WorkBudget, build_work_budget_error};
use super::{AllocationKey, Character, Event, Halt, IdAllocator, Origin, RollResult};
use crate::engine::{ControlFlow, Effect, Game, Op, RecordKindId, Sheet, Slot};
use crate::error;

/// The maximum number of events in one event group.
const MAX_EVENTS_PER_GROUP: usize = 10_000;
/// The maximum number of records of one kind on a sheet.
const MAX_RECORDS_PER_KIND: usize = 50_000;

/// Runs effects on one character, and collects the events of one event group.
pub struct Interpreter<'a, 'cup> {
    pub game: &'a Game,
    pub character: &'a mut Character,
    pub dice_roller: &'a mut DiceRoller<'cup>,
    pub work_budget: &'a mut WorkBudget,
    /// `None` in a plan, whose records are identified by name, as they are in its odds.
    pub ids: Option<&'a mut IdAllocator>,
    /// The action that caused the event group.
    pub origin: Origin,
    /// The [own record](crate::pack::CompiledAction::own_record) of the action being run.
    pub own_record: Option<(RecordKindId, Slot)>,
    pub events: Vec<Event>,
}

impl Interpreter<'_, '_> {
    /// Runs the effects of `block` in order. Returns `false` if a fate terminated it.
    pub fn run_block(&mut self, block: &[Effect]) -> Result<bool, Halt> {
        for (index, effect) in block.iter().enumerate() {
            let is_loop = matches!(effect.op, Op::While(_));
            loop {
                let is_alive = match self.execute_effect(effect)? {
                    ControlFlow::Continue => break,
                    ControlFlow::Arm(arm) => self.run_block(&effect.arms[arm])?,
                    ControlFlow::Terminate => false,
                };
                if !is_alive {
                    self.unwind_block(&block[index + 1..]);
                    return Ok(false);
                }
                if !is_loop {
                    break;
                }
            }
        }
        Ok(true)
    }

    /// Gives an id to the record at a cursor, if it has none. `is_from_table` says that a row has just named it.
    pub fn assign_id(&mut self, kind: RecordKindId, cursor: Slot, is_from_table: bool) {
        let (owner, sheet) = (self.character.id, &mut self.character.sheet);
        let record = sheet.state.get_record_mut(kind, sheet.slots[cursor]).filter(|record| record.description.id == 0);
        if let Some((record, ids)) = record.zip(self.ids.as_mut()) {
            let row = if is_from_table { record.description.name.clone() } else { String::new() };
            let key = AllocationKey { owner, kind: self.game.records[kind].key.clone(), row };
            Arc::make_mut(&mut record.description).id = ids.allocate(key);
        }
    }

    /// Applies an op, and keeps the ids of records and the origins of timers up to date.
    fn apply_op(&mut self, effect: &Effect, drawn: i64) -> ControlFlow {
        let sheet = &mut self.character.sheet;
        let timer = match &effect.op {
            Op::StartTimer(start) => Some((start.timer, start.record.map_or(0, |slot| sheet.slots[slot]))),
            _ => None,
        };
        let get_due = |sheet: &Sheet| timer.and_then(|(kind, record)| sheet.state.get_deadline(kind, record));
        let previous_due = get_due(sheet);
        let flow = effect.op.apply(sheet, drawn, effect.arms.len());
        match (&effect.op, timer) {
            (_, Some(timer)) if get_due(sheet) != previous_due => {
                self.character.timer_origins.insert(timer, self.origin);
            }
            (Op::AddRecord { kind, cursor, .. }, _) => self.assign_id(*kind, *cursor, false),
            (Op::Table(table), _) => {
                table.target_record.into_iter().for_each(|(kind, cursor)| self.assign_id(kind, cursor, true))
            }
            _ => {}
        }
        flow
    }

    pub fn get_sheet(&self) -> &Sheet {
        &self.character.sheet
    }

    fn execute_effect(&mut self, effect: &Effect) -> Result<ControlFlow, Halt> {
        self.work_budget.charge_op(&effect.op, &self.character.sheet);
        if let Op::AddRecord { kind, .. } = effect.op
            && self.get_sheet().state.records[kind].len() >= MAX_RECORDS_PER_KIND
        {
            return Err(error!(
                LimitExceeded,
                "a sheet holds {limit} {kind} at most",
                limit = MAX_RECORDS_PER_KIND,
                kind = self.game.records[kind].plural
            )
            .into());
        }
        self.work_budget.check_limits()?;
        if self.events.len() > MAX_EVENTS_PER_GROUP {
            return Err(build_work_budget_error(MAX_EVENTS_PER_GROUP, "events at one instant"));
        }
        let (op, mut dice) = (&effect.op, Vec::new());
        let drawn = loop {
            let drawn = self.draw_value(effect, &mut dice)?;
            if op.accepts_draw(self.get_sheet(), drawn) {
                break drawn;
            }
        };
        self.work_budget.charge_rolls(&dice);
        let prior_state = PriorState::capture_for_op(self.game, op, self.get_sheet(), drawn);
        let flow = self.apply_op(effect, drawn);
        self.emit_op_events(op, OpOutcome { drawn, dice, flow, prior_state });
        Ok(flow)
    }

    fn draw_value(&mut self, effect: &Effect, rolls: &mut Vec<RollResult>) -> Result<i64, Halt> {
        let (sheet, op) = (&self.character.sheet, &effect.op);
        let Some(draw) = op.get_draw_expr() else { return Ok(0) };
        let (name, is_test) = match op {
            Op::Table(table) if table.is_exhausted(sheet) => return Ok(0),
            Op::Table(table) => (table.name.as_str(), !table.modifier.terms.is_empty()),
            Op::Test(test) => (test.name.as_str(), true),
            Op::Change(change) => (change.name.as_str(), false),
            Op::StartTimer(_) => ("time", false),
            _ => ("chance", false),
        };
        let (character_id, character_name, origin) = (self.character.id, &self.character.name, self.origin);
        let roll_context =
            RollContext { character_id, character_name, origin, timestamp: sheet.state.now, name, is_test };
        let drawn = draw.roll(sheet, &mut |dice, part| match rolls.len() {
            MAX_EVENTS_PER_GROUP => Err(build_work_budget_error(MAX_EVENTS_PER_GROUP, "rolls for one effect")),
            count => {
                // Nearly every draw is a single roll, and the output retains them all, so avoid spare capacity.
                rolls.reserve_exact(usize::from(count == 0));
                Ok(rolls.push_mut(self.dice_roller.roll_dice(&roll_context, dice, part)?).sum_faces())
            }
        });
        match (drawn, op) {
            (Err(Halt::Wants(mut request)), Op::Test(test)) => {
                request.against = self.format_test_target(test);
                Err(Halt::Wants(request))
            }
            (drawn, _) => drawn,
        }
    }
}
