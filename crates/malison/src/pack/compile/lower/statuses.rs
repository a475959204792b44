//! Lowers statuses, which stack and expire, to primitive effects.
//!
//! A held status's timer does not start until `release`. Until then its `held` track stores the rolled duration or,
//! if the duration depends on the sheet at release, the percentage of that duration to apply.

use super::lowerer::Lowerer;
use crate::Error;
use crate::dice::Operator::{Add, Divide, Equal, Less, Max, Multiply, Subtract};
use crate::engine::{Access, AssignOp, Block, Expr, Kind, Location, Op, RestartPolicy, Status, Text, Var};
use crate::pack::compile::blocks::{build_assignment, build_conditional, build_slot_assignment};
use crate::pack::compile::declare::symbols;
use crate::pack::location::build_path;
use crate::pack::spec::{StatusSpec, ast};

const HUNDRED_PERCENT: Expr = Expr::Number(100);
const ZERO: Expr = Expr::Number(0);

impl<'a> Lowerer<'a> {
    fn list_statuses(&self) -> impl Iterator<Item = (&'a String, &'a Status, &'a StatusSpec)> + use<'a> {
        self.parsed.pack.statuses.iter().zip(&self.game.statuses).map(|((key, spec), status)| (key, status, spec))
    }

    pub(super) fn lower_status_duration(&mut self, key: &str, spec: &StatusSpec) -> Option<Expr> {
        let lasts = spec.lasts.as_ref()?;
        Some(self.with_empty_scope(build_path(["statuses", key]), |this| this.lower_duration("lasts", lasts)))
    }

    fn is_deferred(&mut self, key: &str, spec: &StatusSpec) -> bool {
        let formula = spec.bites_at_once.as_ref();
        formula.is_some_and(|formula| {
            self.with_empty_scope(build_path(["statuses", key]), |this| {
                this.evaluate_constant("bites_at_once", formula)
            }) == 0
        })
    }

    /// Rounds `duration` down to a multiple of the game's tick.
    fn round_to_tick(&mut self, duration: Expr) -> Expr {
        let tick = self.parsed.pack.game.tick.as_ref();
        let tick = tick.map_or(1, |tick| {
            self.with_empty_scope(build_path(["game"]), |this| this.evaluate_constant("tick", tick)).max(1)
        });
        duration.join(Divide, Expr::Number(tick)).join(Multiply, Expr::Number(tick))
    }

    pub(super) fn lower_gain(&mut self, form: &ast::Gain) -> Result<Block, Error> {
        let key = &form.status;
        let (status, spec) = symbols::resolve_status(&self.parsed.pack, self.game, key)?;
        let (stacks, duration_override) = (spec.stacks.unwrap_or(true), self.lower_optional_duration(&form.lasts));
        let held = spec.held && duration_override.is_none();
        let (strength, percent) = (self.lower_number_or(&form.strength, 1), self.lower_number_or(&form.percent, 100));
        let mut block = Block::new();
        if held && self.is_deferred(key, spec) {
            let is_below_max =
                Expr::Slot(status.strength).join(Less, self.lower_bounds(status.strength).1.unwrap_or(ZERO));
            block.push(build_slot_assignment(
                status.deferred_strength,
                Expr::Slot(status.deferred_strength).join(Add, is_below_max),
            ));
        }
        block.push(self.build_track_change(
            status.strength,
            if stacks { AssignOp::Add } else { AssignOp::Set },
            strength,
        ));
        match duration_override.or_else(|| self.lower_status_duration(key, spec)) {
            None => block.push(Op::CancelTimer(status.timer, None).into()),
            Some(duration) if held => {
                let held_value = if duration.has_dice() {
                    duration.join(Multiply, percent).join(Divide, HUNDRED_PERCENT)
                } else {
                    percent
                };
                let name = format!("time for {}", self.game.tracks[status.strength].label);
                block.push(build_assignment(
                    Location::Slot(status.deferred_duration),
                    Expr::Slot(status.deferred_duration).join(Max, held_value),
                    &name,
                    Kind::Duration,
                ));
            }
            Some(duration) => {
                let duration = if percent == HUNDRED_PERCENT {
                    duration
                } else {
                    self.round_to_tick(duration.join(Multiply, percent).join(Divide, HUNDRED_PERCENT))
                };
                block.push(self.build_timer_start(
                    status.timer,
                    None,
                    duration,
                    if stacks { RestartPolicy::KeepLater } else { RestartPolicy::Replace },
                ));
            }
        }
        Ok(block)
    }

    pub(super) fn lower_lose(&mut self, key: &str) -> Result<Block, Error> {
        let (status, _) = symbols::resolve_status(&self.parsed.pack, self.game, key)?;
        Ok([
            self.build_status_reset(status),
            vec![build_slot_assignment(status.deferred_duration, ZERO), Op::CancelTimer(status.timer, None).into()],
        ]
        .concat())
    }

    fn build_status_reset(&mut self, status: &Status) -> Block {
        vec![
            self.build_track_change(status.strength, AssignOp::Set, ZERO),
            build_slot_assignment(status.deferred_strength, ZERO),
        ]
    }

    /// Builds the timer handler that resets `status`, unless it has been gained again and is held.
    pub(super) fn build_expiry(&mut self, status: &Status) -> Block {
        build_conditional(Expr::Slot(status.deferred_duration).join(Equal, ZERO), self.build_status_reset(status))
    }

    /// Starts the timer of each held status that satisfies `is_selected`.
    pub(super) fn lower_release(&mut self, is_selected: impl Fn(&Status) -> bool) -> Block {
        let mut block = Block::new();
        for (key, status, spec) in self.list_statuses().filter(|(_, status, spec)| spec.held && is_selected(status)) {
            let Some(duration) = self.lower_status_duration(key, spec) else { continue };
            let held = Expr::Slot(status.deferred_duration);
            let duration = self.round_to_tick(if duration.has_dice() {
                held.clone()
            } else {
                duration.join(Multiply, held.clone()).join(Divide, HUNDRED_PERCENT)
            });
            let start = self.build_timer_start(status.timer, None, duration, RestartPolicy::KeepLater);
            block.extend(build_conditional(
                held,
                vec![
                    start,
                    build_slot_assignment(status.deferred_duration, ZERO),
                    build_slot_assignment(status.deferred_strength, ZERO),
                ],
            ));
        }
        block
    }

    /// Lowers `body` as a separate exposure: the statuses that it holds, and no others, are released at its end.
    pub(super) fn lower_apart(&mut self, body: &ast::Arm) -> Block {
        let saved_slots: Vec<_> = self
            .list_statuses()
            .filter(|(.., spec)| spec.held)
            .map(|(_, status, _)| (status.deferred_duration, self.scope.allocate_slot()))
            .collect();
        self.spend_budget(saved_slots.len());
        let body = self.lower_arm(body);
        let written = Access::from_block(&body).writes;
        let iter_modified = || saved_slots.iter().filter(|(held, _)| written.contains(&Var::Slot(*held)));
        let save_effects = iter_modified().flat_map(|&(held, saved_slot)| {
            [build_slot_assignment(saved_slot, Expr::Slot(held)), build_slot_assignment(held, ZERO)]
        });
        let restore_effects =
            iter_modified().map(|&(held, saved_slot)| build_slot_assignment(held, Expr::Slot(saved_slot)));
        save_effects
            .chain(body)
            .chain(self.lower_release(|status| written.contains(&Var::Slot(status.deferred_duration))))
            .chain(restore_effects)
            .collect()
    }

    /// Returns the labelled terms that statuses add to `formula`.
    pub(super) fn lower_status_terms(&mut self, formula: &str) -> Vec<(Text, Expr)> {
        let mut terms = Vec::new();
        for (key, status, spec) in self.list_statuses() {
            let Some(modifier) = spec.modifies.get(formula) else { continue };
            let modifier = self.with_empty_scope(build_path(["statuses", key, "modifies"]), |this| {
                this.trace_track_read(status.strength);
                this.lower_pure(formula, modifier)
            });
            let mut strength = Expr::Slot(status.strength);
            if self.is_deferred(key, spec) {
                strength = strength.join(Subtract, Expr::Slot(status.deferred_strength)).join(Max, ZERO);
            }
            terms.push((
                self.game.tracks[status.strength].label.to_lowercase().as_str().into(),
                modifier.join(Multiply, strength),
            ));
        }
        terms
    }
}
