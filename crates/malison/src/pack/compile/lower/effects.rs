//! Lowers each node of the syntax tree of effects.

use super::budget::MAX_UNROLLED_SIZE;
use super::lowerer::Lowerer;
use crate::dice::Operator;
use crate::engine::{Block, Cursor, Effect, Expr, Kind, Location, Op};
use crate::pack::compile::blocks::{build_assignment, build_slot_assignment, build_switch};
use crate::pack::compile::declare::symbols;
use crate::pack::spec::Formula;
use crate::pack::spec::ast::{self, Argument, Arm, Spanned};
use crate::{Error, error};

impl Lowerer<'_> {
    /// Lowers the effects under `key` in a scope of their own.
    pub(super) fn lower_block(&mut self, key: &str, effect: &ast::Effect) -> Block {
        self.with_key(key, |this| this.with_scope(|this| this.lower_effect(effect)))
    }

    pub(super) fn lower_arm(&mut self, arm: &Arm) -> Block {
        arm.as_ref().map_or(Block::new(), |arm| self.lower_block(&arm.key, &arm.node))
    }

    pub(super) fn lower_effect(&mut self, effect: &ast::Effect) -> Block {
        let block = self.with_nesting(1, |this| match effect {
            // What these bind stays in scope for the effects that follow them.
            ast::Effect::Sequence(_) | ast::Effect::Let { .. } | ast::Effect::Reveal(_) => this.lower_node(effect),
            _ => this.with_scope(|this| this.lower_node(effect)),
        });
        block.and_then(|block| self.report_if_error(block)).unwrap_or_default()
    }

    fn lower_node(&mut self, effect: &ast::Effect) -> Result<Block, Error> {
        use ast::Effect as Node;
        Ok(match effect {
            Node::Sequence(items) => {
                items.iter().flat_map(|item| self.with_key(&item.key, |this| this.lower_effect(&item.node))).collect()
            }
            Node::Assign { target, operator, amount } => {
                self.expand_choices(target, |this, target| this.lower_change(target, *operator, amount))?
            }
            Node::Let { name, value } => self.lower_let(name, value),
            Node::Call(call) => self.lower_call(call)?,
            Node::Gain(gain) => self.lower_gain(gain)?,
            Node::Lose(status) => self.lower_lose(status)?,
            Node::Release => self.lower_release(|_| true),
            Node::Start(start) => self.lower_start(start)?,
            Node::Cancel(key) => {
                let (timer, record) = self.resolve_timer_slot(key)?;
                vec![Op::CancelTimer(timer, record).into()]
            }
            Node::Remove(kind) => self.lower_remove(kind)?,
            Node::Reveal(key) => {
                let (kind, cursor) = self.resolve_record(key)?;
                self.mark_revealed(kind, Cursor::Slot(cursor));
                vec![Op::Reveal(kind, cursor).into()]
            }
            Node::Fate(key) => vec![Op::End(symbols::resolve_fate(self.game, key)?).into()],
            Node::AsRow(row) => self.lower_as_row(row)?,
            Node::Roll(roll) => self.expand_choices(&roll.table, |this, table| this.lower_roll(table, roll))?,
            Node::Test(test) => self.lower_test(test)?,
            Node::If { condition, then, otherwise } => self.lower_if(condition, then, otherwise),
            Node::Repeat { count, body } => self.lower_repeat(count, body),
            Node::Add(add) => self.lower_add(add)?,
            Node::Each(each) => self.lower_each(each)?,
            Node::Overlap(overlap) => self.lower_overlap(overlap)?,
            Node::Apart(body) => self.lower_apart(body),
            Node::Secretly(body) => {
                let outer = std::mem::replace(&mut self.is_secret, true);
                let block = self.lower_arm(body);
                self.is_secret = outer;
                block
            }
            Node::Tell { text, known, milestone } => {
                let (known, milestone) = (self.evaluate_flag(known), self.evaluate_flag(milestone));
                let text = self.with_visibility(known, |this| this.lower_template(&text.key, &text.node));
                vec![Op::Message { text, known, milestone }.into()]
            }
            Node::Remind { text, until } => {
                self.resolve_action(&until.key, &until.node);
                vec![Op::Remind { text: self.lower_template(&text.key, &text.node), action: until.node.clone() }.into()]
            }
            Node::Invalid { path, error } => {
                self.with_path([&self.path[..], path].concat(), |this| this.report(error.clone()));
                Block::new()
            }
        })
    }

    fn lower_number(&mut self, formula: &Spanned<Formula>) -> Expr {
        self.with_key(&formula.key, |this| this.lower_formula(&formula.node, Kind::Number).0)
    }

    pub(super) fn lower_number_or(&mut self, argument: &Argument, default: i64) -> Expr {
        argument.as_ref().map_or(Expr::Number(default), |formula| self.lower_number(formula))
    }

    pub(super) fn lower_optional_duration(&mut self, argument: &Argument) -> Option<Expr> {
        argument.as_ref().map(|formula| self.lower_duration(&formula.key, &formula.node))
    }

    pub(super) fn evaluate_flag(&mut self, argument: &Argument) -> bool {
        argument.as_ref().is_some_and(|formula| self.evaluate_constant(&formula.key, &formula.node) != 0)
    }

    fn lower_if(&mut self, condition: &Spanned<Formula>, then: &Arm, otherwise: &Arm) -> Block {
        let condition = self.lower_number(condition);
        let known_result = condition.as_constant().map(|value| value != 0);
        let arms = [(false, otherwise), (true, then)].map(|(result, arm)| {
            if known_result != Some(!result) {
                return self.lower_arm(arm);
            }
            // Checking a dead arm must allocate no slots, so that both validation modes give the same rules.
            let slot_count = self.scope.slot_count;
            if self.is_strict() {
                self.lower_arm(arm);
            }
            self.scope.slot_count = slot_count;
            Block::new()
        });
        build_switch(condition, arms.into())
    }

    fn lower_repeat(&mut self, count: &Spanned<Formula>, body: &Arm) -> Block {
        let count = self.lower_number(count);
        let (counter, start_size) = (self.scope.allocate_slot(), self.budget.get_unrolled_size());
        let mut body = self.lower_arm(body);
        match count.as_constant() {
            Some(..=0) => return Block::new(),
            Some(1) => return body,
            Some(count) => self.check_unrolled_size(count, self.budget.get_unrolled_size() - start_size),
            None => {}
        }
        body.push(build_slot_assignment(counter, Expr::Slot(counter).join(Operator::Subtract, Expr::Number(1))));
        let op = Op::While(Expr::Slot(counter).join(Operator::Greater, Expr::Number(0)));
        vec![
            build_assignment(Location::Slot(counter), count, "how many", Kind::Number),
            Effect { op, arms: vec![body] },
        ]
    }

    /// Rejects a fixed `count` of iterations that no command could finish.
    fn check_unrolled_size(&mut self, count: i64, body_size: u64) {
        let size = count.unsigned_abs().saturating_mul(body_size.max(1));
        if size <= MAX_UNROLLED_SIZE {
            self.budget.unrolling_size += size - body_size;
        } else if self.is_strict() {
            self.report(error!(
                LimitExceeded,
                "repeated {count} times, these rules come to more than {limit} steps",
                count = count,
                limit = MAX_UNROLLED_SIZE
            ));
        }
    }

    /// Lowers `effect` for `name`. If `name` contains `{choice}`, builds one branch for each entry of the choice's list.
    pub(super) fn expand_choices(
        &mut self,
        name: &str,
        effect: impl Fn(&mut Self, &str) -> Result<Block, Error>,
    ) -> Result<Block, Error> {
        let Some((prefix, (placeholder, suffix))) =
            name.split_once('{').and_then(|(prefix, rest)| Some((prefix, rest.split_once('}')?)))
        else {
            return effect(self, name);
        };
        let formula = Formula::from(placeholder);
        let syntax = self.get_syntax(&formula);
        if let Some(word) = self.as_word(syntax) {
            return effect(self, &format!("{prefix}{word}{suffix}"));
        }
        let (choice, Kind::Choice(list)) = self.lower_syntax(syntax, Kind::Number) else {
            return Err(error!(InvalidFile, "`{expression}` is not a choice from a list", expression = placeholder));
        };
        let arms = self.game.lists[list].entries.iter().map(|entry| {
            self.with_nesting(1, |this| effect(this, &format!("{prefix}{}{suffix}", entry.key)))
                .unwrap_or(Ok(Block::new()))
        });
        let arms = arms.chain([Ok(Block::new())]).collect::<Result<_, _>>()?;
        Ok(build_switch(choice, arms))
    }
}
