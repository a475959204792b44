//! Lowers fates, triggers and `while` timers, for the trigger-insertion pass.

use std::collections::BTreeSet;

use super::lowerer::Lowerer;
use crate::dice::Operator;
use crate::engine::{Access, Block, Expr, FateId, Kind, Op, Var};
use crate::pack::compile::blocks::{build_conditional, build_switch};
use crate::pack::compile::declare::symbols;
use crate::pack::compile::triggers::Trigger;
use crate::pack::location::Path;
use crate::pack::location::build_path;
use crate::pack::spec::{TriggerEvent, ast};

impl Lowerer<'_> {
    /// Lowers the trigger at `path`. `lower` gives its condition and its effects.
    fn lower_trigger(&mut self, path: Path, lower: impl FnOnce(&mut Self) -> (Expr, Block)) -> Trigger {
        let start_size = self.budget.game_size;
        let (condition, block) = self.with_empty_scope(path.clone(), lower);
        let (dependencies, size) = (Access::from_expr(&condition).reads, self.budget.game_size - start_size);
        Trigger { path, dependencies, writes: BTreeSet::new(), block, size }
    }

    /// Lowers each fate's condition, and keeps its check for the rolls that are lowered later.
    pub(super) fn lower_fates(&mut self) -> Vec<(FateId, Expr)> {
        let (mut conditions, mut checks) = (Vec::new(), Vec::new());
        for (key, spec) in &self.parsed.pack.fates {
            let fate = self.with_path(build_path(["fates", key]), |this| {
                this.report_if_error(symbols::resolve_fate(this.game, key))
            });
            let (Some(fate), Some(formula)) = (fate, &spec.0.value) else { continue };
            checks.push(self.lower_trigger(build_path(["fates", key]), |this| {
                let (condition, _) = this.lower_formula(formula, Kind::Number);
                let condition = this.reject_dice(condition);
                conditions.push((fate, condition.clone()));
                (condition.clone(), build_conditional(condition, vec![Op::End(fate).into()]))
            }));
        }
        self.fate_checks = checks.into();
        conditions
    }

    /// The `when` triggers, and then the `while` timers.
    pub(super) fn lower_conditional_triggers(&mut self) -> Vec<Trigger> {
        let (pack, mut triggers) = (&self.parsed.pack, Vec::new());
        self.budget.rule_size = 0;
        for (key, spec) in &pack.triggers {
            let Some(condition) = &spec.when else { continue };
            let trigger = self.lower_trigger(build_path(["triggers", key]), |this| {
                let condition = this.lower_pure("when", condition);
                (condition.clone(), build_conditional(condition, this.lower_block("do", &spec.effects)))
            });
            triggers.push(Trigger { writes: Access::from_block(&trigger.block).writes, ..trigger });
        }
        for (key, spec) in &pack.timers {
            let (Some(condition), Some(timer)) = (&spec.runs_while, self.game.find_timer(key)) else { continue };
            let mut trigger = self.lower_trigger(build_path(["timers", key]), |this| {
                let condition = this.lower_pure("while", condition);
                let is_stopped = Expr::TimeRemaining(timer, None).join(Operator::Less, Expr::Number(0));
                let start = this.lower_start(&ast::Start { timer: key.clone(), ..ast::Start::default() });
                let start = build_conditional(is_stopped, this.report_if_error(start).unwrap_or_default());
                (condition.clone(), build_switch(condition, vec![vec![Op::CancelTimer(timer, None).into()], start]))
            });
            trigger.dependencies.insert(Var::Timer(timer));
            triggers.push(trigger);
        }
        triggers
    }

    /// The effects of the triggers that follow a command.
    pub(super) fn lower_command_triggers(&mut self, event: TriggerEvent) -> Block {
        let triggers = self.parsed.pack.triggers.iter().filter(|(_, trigger)| trigger.on == Some(event));
        triggers
            .flat_map(|(key, trigger)| {
                self.with_path(build_path(["triggers", key]), |this| this.lower_block("do", &trigger.effects))
            })
            .collect()
    }
}
