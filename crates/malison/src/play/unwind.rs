//! Cleanup when a character's fate terminates an action early.
//!
//! The remaining effects are traversed without rolls. Only bookkeeping is applied: changes to the action's
//! own record (including its removal), and release of held statuses.
//! A character who is later rescued resumes with the action completed.

use super::interpreter::Interpreter;
use crate::engine::{ControlFlow, Effect, Expr, Location, Op};

impl Interpreter<'_, '_> {
    /// Applies the bookkeeping among effects that will not otherwise run.
    pub(super) fn unwind_block(&mut self, block: &[Effect]) {
        for effect in block {
            while let Some(arm) = self.unwind_op(effect) {
                self.unwind_block(&effect.arms[arm]);
                if !matches!(effect.op, Op::While(_)) {
                    break;
                }
            }
        }
    }

    /// Applies one op if it is bookkeeping, and returns the arm to take.
    fn unwind_op(&mut self, effect: &Effect) -> Option<usize> {
        let (game, sheet, op) = (self.game, &mut self.character.sheet, &effect.op);
        self.work_budget.charge_op(op, sheet);
        let is_own = |kind, cursor| {
            self.own_record.is_some_and(|(own_kind, own_cursor)| {
                own_kind == kind && sheet.slots[own_cursor] == sheet.slots[cursor]
            })
        };
        let mut active_statuses = game.statuses.iter().filter(|status| sheet.slots[status.strength] > 0);
        let has_dice = op.get_draw_expr().is_some_and(Expr::has_dice);
        let is_bookkeeping = match op {
            Op::Choose(_) | Op::While(_) => true,
            Op::RemoveRecord { kind, cursor, .. } => is_own(*kind, *cursor),
            Op::StartTimer(start) => active_statuses.any(|status| status.timer == start.timer),
            Op::Change(change) => match change.location {
                Location::Field(kind, cursor, _) => is_own(kind, cursor),
                Location::Slot(slot) if slot >= game.tracks.len() => {
                    if has_dice {
                        sheet.slots[slot] = 0;
                    }
                    true
                }
                Location::Slot(slot) => {
                    active_statuses.any(|status| [status.deferred_duration, status.deferred_strength].contains(&slot))
                }
            },
            Op::AddRecord { cursor, .. } => {
                sheet.slots[*cursor] = 0;
                false
            }
            _ => false,
        };
        if !is_bookkeeping || has_dice || self.work_budget.check_limits().is_err() {
            return None;
        }
        let drawn = op.get_draw_expr().map_or(0, |draw| draw.evaluate(sheet));
        if let ControlFlow::Arm(arm) = op.apply(sheet, drawn, effect.arms.len()) { Some(arm) } else { None }
    }
}
