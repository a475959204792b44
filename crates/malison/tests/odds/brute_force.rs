//! Reference solver that enumerates every path through the compiled rules, and merges only identical sheets.

use std::collections::HashMap;

use malison::engine::{ControlFlow, Effect, FateId, Game, Op, Sheet};
use malison::play::Plan;
use malison::time::Seconds;

pub type SheetDistribution = HashMap<Sheet, f64>;

pub struct BruteForceSolver<'a> {
    pub game: &'a Game,
    /// The number of draws that may still be enumerated before the solver returns `None`.
    pub remaining_draws: usize,
}

fn merge_sheets(sheets: &mut SheetDistribution, entries: impl IntoIterator<Item = (Sheet, f64)>) {
    entries.into_iter().for_each(|(sheet, probability)| *sheets.entry(sheet).or_default() += probability);
}

impl BruteForceSolver<'_> {
    /// Returns the first character's sheets at the end of `plan`, or after all events up to the time `until`.
    pub fn solve_until(&mut self, plan: &Plan, until: Seconds) -> Option<SheetDistribution> {
        let mut sheet = plan.party.characters[0].sheet.clone();
        let slot_count =
            plan.iter_steps().flat_map(|step| &step.character_actions).map(|(_, action)| action.slot_count).max()?;
        sheet.slots.resize(slot_count, 0);
        let (mut sheets, mut now) = (SheetDistribution::from([(sheet, 1.0)]), plan.party.now);
        for step in plan.iter_steps() {
            let action = step.character_actions.first().map(|(_, action)| action.clone()).unwrap_or_default();
            now += step.duration;
            sheets = self.run_block(&action.before, sheets)?;
            sheets = self.advance_clock(sheets, now.min(until))?;
            if now > until {
                break;
            }
            sheets = self.run_block(&action.after, sheets)?;
            sheets = self.advance_clock(sheets, now)?;
        }
        Some(sheets)
    }

    fn advance_clock(&mut self, mut sheets: SheetDistribution, end: Seconds) -> Option<SheetDistribution> {
        let mut finished = SheetDistribution::new();
        while !sheets.is_empty() {
            for (mut sheet, probability) in std::mem::take(&mut sheets) {
                if let Some(timer) = sheet.fire_next_timer(self.game, end) {
                    merge_sheets(
                        &mut sheets,
                        self.run_block(&self.game.timers[timer.kind].handler, [(sheet, probability)].into())?,
                    );
                } else {
                    sheet.state.now = if sheet.state.fate == FateId::ALIVE { end } else { sheet.state.now };
                    merge_sheets(&mut finished, [(sheet, probability)]);
                }
            }
        }
        // Clear the handlers' temporary slots, as saving a campaign does.
        let clear_temporaries = |(mut sheet, probability): (Sheet, f64)| {
            sheet.slots[self.game.tracks.len()..self.game.slot_count].fill(0);
            (sheet, probability)
        };
        merge_sheets(&mut sheets, finished.into_iter().map(clear_temporaries));
        Some(sheets)
    }

    fn run_block(&mut self, block: &[Effect], sheets: SheetDistribution) -> Option<SheetDistribution> {
        block.iter().try_fold(sheets, |sheets, effect| self.run_effect(effect, sheets))
    }

    fn run_effect(&mut self, effect: &Effect, sheets: SheetDistribution) -> Option<SheetDistribution> {
        let mut output = SheetDistribution::new();
        for (sheet, probability) in sheets {
            if sheet.state.fate != FateId::ALIVE {
                merge_sheets(&mut output, [(sheet, probability)]);
                continue;
            }
            for &(drawn, draw_probability) in effect.op.compute_pmf(&sheet)?.outcomes() {
                self.remaining_draws = self.remaining_draws.checked_sub(1)?;
                let mut sheet = sheet.clone();
                let flow = effect.op.apply(&mut sheet, drawn, effect.arms.len());
                let mut next = SheetDistribution::from([(sheet, probability * draw_probability)]);
                if let ControlFlow::Arm(arm) = flow {
                    next = self.run_block(&effect.arms[arm], next)?;
                    if matches!(effect.op, Op::While(_)) {
                        next = self.run_effect(effect, next)?;
                    }
                }
                merge_sheets(&mut output, next);
            }
        }
        Some(output)
    }
}
