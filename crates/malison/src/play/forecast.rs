//! A character's sheet after some steps, if no test or table had any effect and other dice showed their average.

use std::convert::Infallible;

use super::ResolvedStep;
use crate::dice::Dice;
use crate::engine::{ControlFlow, Effect, Game, Op, Sheet};
use crate::time::Seconds;

/// The maximum number of effects that one forecast applies. Later ones are skipped.
const MAX_EFFECTS: usize = 2_000_000;

/// A forecast for one character.
pub(super) struct Forecast<'a> {
    game: &'a Game,
    character_index: usize,
    pub sheet: Sheet,
    pub step_count: usize,
    effect_count: usize,
}

impl<'a> Forecast<'a> {
    pub fn new(game: &'a Game, character_index: usize, sheet: Sheet) -> Self {
        Self { game, character_index, sheet, step_count: 0, effect_count: 0 }
    }

    pub fn apply_step(&mut self, step: &ResolvedStep) {
        self.step_count += 1;
        let compiled_action = step
            .character_actions
            .iter()
            .find(|(index, _)| *index == self.character_index)
            .map(|(_, compiled_action)| compiled_action);
        if let Some(compiled_action) = compiled_action {
            self.sheet.slots.resize(compiled_action.slot_count.max(self.game.slot_count), 0);
            self.apply_block(&compiled_action.before);
        }
        self.advance_clock(step.duration);
        compiled_action.into_iter().for_each(|compiled_action| self.apply_block(&compiled_action.after));
    }

    fn advance_clock(&mut self, duration: Seconds) {
        let end = self.sheet.state.now.saturating_add(duration);
        while duration > 0
            && self.effect_count < MAX_EFFECTS
            && let Some(timer) = self.sheet.fire_next_timer(self.game, end)
        {
            self.effect_count += 1;
            self.apply_block(&self.game.timers[timer.kind].handler);
        }
        self.sheet.state.now = end;
    }

    fn apply_block(&mut self, block: &[Effect]) {
        for effect in block.iter().filter(|effect| !matches!(effect.op, Op::Test(_) | Op::Table(_) | Op::End(_))) {
            while self.effect_count < MAX_EFFECTS {
                self.effect_count += 1;
                let drawn = effect.op.get_draw_expr().map_or(0, |draw| evaluate_with_average_dice(draw, &self.sheet));
                let ControlFlow::Arm(arm) = effect.op.apply(&mut self.sheet, drawn, effect.arms.len()) else { break };
                self.apply_block(&effect.arms[arm]);
                if !matches!(effect.op, Op::While(_)) {
                    break;
                }
            }
        }
    }
}

/// The value of an expression with each roll at its average, rounded down so that no die explodes.
pub(super) fn evaluate_with_average_dice(expr: &crate::engine::Expr, sheet: &Sheet) -> i64 {
    let mut average = |Dice { count, sides }, _| Ok::<_, Infallible>(i64::from(count * (sides + 1) / 2));
    let Ok(value) = expr.roll(sheet, &mut average);
    value
}
