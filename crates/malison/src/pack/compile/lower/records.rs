//! Effects on records and timers.

use std::sync::Arc;

use super::flow_graph::FlowNode;
use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::dice::Operator;
use crate::engine::validate_name;
use crate::engine::{
    Block, Cursor, Description, Effect, Expr, Kind, Location, NameSource, Op, Overlap, RecordKindId, RestartPolicy,
    Slot, TimerId, TimerStart,
};
use crate::pack::compile::blocks::{build_assignment, build_conditional, build_slot_assignment};
use crate::pack::compile::declare::symbols;
use crate::pack::defaults::DEFAULTS;
use crate::pack::location::build_path;
use crate::pack::spec::ast;
use crate::time::Seconds;
use crate::{Error, error};

impl Lowerer<'_> {
    fn resolve_cursor(&self, key: &str) -> Result<(RecordKindId, Cursor), Error> {
        match self.scope.get_binding(key) {
            Some(&Binding::Record(kind, cursor)) => Ok((kind, cursor)),
            _ => symbols::resolve_record_kind(self.game, key).and(Err(error!(
                InvalidFile,
                "no `{name}` is at hand here",
                name = key
            )
            .with_hint("Pick one with `each`"))),
        }
    }

    /// Resolves the record bound to `key`, and returns its kind and the slot that holds its id.
    pub(super) fn resolve_record(&self, key: &str) -> Result<(RecordKindId, Slot), Error> {
        match self.resolve_cursor(key)? {
            (kind, Cursor::Slot(slot)) => Ok((kind, slot)),
            (_, Cursor::Current) => Err(error!(InvalidFile, "a `{key}` cannot be changed from here", key = key)),
        }
    }

    pub(super) fn resolve_timer(&self, key: &str) -> Result<(TimerId, Option<Cursor>), Error> {
        let timer = symbols::resolve_timer(self.game, key)?;
        let record = self.game.timers[timer].record.map(|kind| self.resolve_cursor(&self.game.records[kind].key));
        Ok((timer, record.transpose()?.map(|(_, cursor)| cursor)))
    }

    pub(super) fn resolve_timer_slot(&self, key: &str) -> Result<(TimerId, Option<Slot>), Error> {
        let (timer, _) = self.resolve_timer(key)?;
        let record = self.game.timers[timer].record.map(|kind| self.resolve_record(&self.game.records[kind].key));
        Ok((timer, record.transpose()?.map(|(_, slot)| slot)))
    }

    pub(super) fn build_timer_start(
        &self,
        timer: TimerId,
        record: Option<Slot>,
        after: Expr,
        restart_policy: RestartPolicy,
    ) -> Effect {
        let min_delay = (!self.game.timers[timer].immediate).into();
        Op::StartTimer(Arc::new(TimerStart { timer, record, delay: after, min_delay, restart_policy })).into()
    }

    pub(super) fn lower_start(&mut self, start: &ast::Start) -> Result<Block, Error> {
        let key = &start.timer;
        let (timer, record) = self.resolve_timer_slot(key)?;
        let after = self.lower_optional_duration(&start.after).or_else(|| {
            let (spec, path) = symbols::find_timer_spec(&self.parsed.pack, self.game, timer)?;
            let (key, delay) = spec
                .after
                .as_ref()
                .map(|after| ("after", after))
                .or(spec.every.as_ref().map(|every| ("every", every)))?;
            Some(self.with_path(path, |this| this.lower_duration(key, delay)))
        });
        let after = after.ok_or_else(|| {
            error!(InvalidFile, "the timer `{timer}` has no default delay", timer = key).with_hint("Give `after`")
        })?;
        Ok(vec![self.build_timer_start(timer, record, after, start.keep)])
    }

    pub(super) fn lower_remove(&mut self, key: &str) -> Result<Block, Error> {
        let (kind, cursor) = self.resolve_record(key)?;
        Ok(vec![Op::RemoveRecord { kind, cursor, timers: self.game.records[kind].timers.clone() }.into()])
    }

    fn resolve_naming(&mut self, named: Option<&str>) -> Result<Option<NameSource>, Error> {
        let Some(named) = named else { return Ok(None) };
        validate_name(named)?;
        self.action.read_options.insert(named.into());
        Ok(Some(match self.scope.get_binding(named) {
            Some(&Binding::Record(kind, Cursor::Slot(slot))) => NameSource::FromRecord(kind, slot),
            Some(Binding::Text(text)) => {
                NameSource::Literal(Description::from_name(text.as_deref().unwrap_or_default()))
            }
            _ => NameSource::Literal(Description::from_name(named)),
        }))
    }

    /// The effect that adds a record, and the slot that will hold its id. Binding its name is left to the caller.
    pub(super) fn build_record_addition(&mut self, kind: RecordKindId, naming: Option<NameSource>) -> (Effect, Slot) {
        let (record_kind, cursor) = (&self.game.records[kind], self.scope.allocate_slot());
        let naming = naming.unwrap_or_else(|| NameSource::Literal(Description::from_name(&record_kind.label)));
        let known = self.parsed.pack.records[&record_kind.key].known;
        (Op::AddRecord { kind, cursor, naming, known, field_count: record_kind.fields.len() }.into(), cursor)
    }

    pub(super) fn lower_add(&mut self, form: &ast::Add) -> Result<Block, Error> {
        let key = &form.kind;
        let (kind, naming) =
            (symbols::resolve_record_kind(self.game, key)?, self.resolve_naming(form.named.as_deref())?);
        let duplicate_search = naming
            .clone()
            .filter(|_| self.evaluate_flag(&form.unless_held))
            .map(|naming| self.build_record_search(kind, naming));
        let (add, cursor) = self.build_record_addition(kind, naming);
        let mut block = vec![add];
        for ast::Spanned { key: field, node: formula } in &form.fields {
            let index = symbols::resolve_field(self.game, kind, field)?;
            let field = &self.game.records[kind].fields[index];

            let (value, _) =
                self.with_flow_target(FlowNode::Field(kind, index), |this| this.lower_formula(formula, field.kind));
            block.push(build_assignment(Location::Field(kind, cursor, index), value, &field.label, field.kind));
        }
        self.scope.bind(key, Binding::Record(kind, Cursor::Slot(cursor)));
        block.extend(self.lower_arm(&form.body));
        Ok(match duplicate_search {
            Some((search, found_slot)) => {
                [search, build_conditional(Expr::Slot(found_slot).join(Operator::Equal, Expr::Number(0)), block)]
                    .concat()
            }
            None => block,
        })
    }

    /// Builds a search for the record that matches `naming`. Returns the effects and the slot that receives its id, or 0.
    pub(super) fn build_record_search(&mut self, kind: RecordKindId, naming: NameSource) -> (Block, Slot) {
        let found_slot = self.scope.allocate_slot();
        let search = self.build_record_loop(kind, Some(naming), |_, cursor| {
            vec![build_slot_assignment(found_slot, Expr::Slot(cursor))]
        });
        ([vec![build_slot_assignment(found_slot, Expr::Number(0))], search].concat(), found_slot)
    }

    /// Builds a loop over the records of `kind`, restricted to those that match `naming` if it is given.
    pub(super) fn build_record_loop(
        &mut self,
        kind: RecordKindId,
        naming: Option<NameSource>,
        body: impl FnOnce(&mut Self, Slot) -> Block,
    ) -> Block {
        self.with_scope(|this| {
            let cursor = this.scope.allocate_slot();
            this.scope.bind(&this.game.records[kind].key, Binding::Record(kind, Cursor::Slot(cursor)));
            let body = build_conditional(
                naming.map_or(Expr::Number(1), |naming| Expr::HasName(kind, cursor, naming)),
                body(this, cursor),
            );
            let next = build_slot_assignment(cursor, Expr::NextRecord(kind, cursor));
            let loop_effect =
                Effect { op: Op::While(Expr::Slot(cursor)), arms: vec![[body, vec![next.clone()]].concat()] };
            vec![build_slot_assignment(cursor, Expr::Number(0)), next, loop_effect]
        })
    }

    pub(super) fn lower_each(&mut self, form: &ast::Each) -> Result<Block, Error> {
        let key = &form.subject;
        let body =
            |this: &mut Self| build_conditional(this.lower_number_or(&form.condition, 1), this.lower_arm(&form.body));
        self.action.read_options.insert(key.into());
        let numbers = match self.scope.get_binding(key) {
            Some(Binding::Numbers(numbers)) => numbers.clone(),
            // A rule shared by several actions may iterate over a `numbers` option that only some of them have.
            None if self.is_numbers_option(key) => Vec::new(),
            _ => {
                let (kind, naming) =
                    (symbols::resolve_record_kind(self.game, key)?, self.resolve_naming(form.named.as_deref())?);
                return Ok(self.build_record_loop(kind, naming, |this, _| body(this)));
            }
        };
        let lower_iteration = |number| {
            self.scope.bind_constant(key, number, Kind::Number);
            body(self)
        };
        Ok(numbers.into_iter().flat_map(lower_iteration).collect())
    }

    fn is_numbers_option(&self, key: &str) -> bool {
        let mut options = self.parsed.pack.actions.values().filter_map(|action| action.options.get(key));
        options.any(|option| option.kind.as_deref() == Some("numbers"))
    }

    pub(super) fn evaluate_overlap_window(&mut self) -> Seconds {
        let Some(formula) = &self.parsed.pack.game.overlap_window else {
            return DEFAULTS
                .overlap_windows
                .iter()
                .find_map(|text| self.game.calendar.parse_duration(text).ok())
                .unwrap_or(0);
        };
        self.with_empty_scope(build_path(["game"]), |this| {
            let window = this.lower_duration("overlap_window", formula).as_constant().filter(|window| *window >= 0);
            let window =
                window.ok_or_else(|| error!(InvalidFile, "`overlap_window` must be a fixed duration of 0 or more"));
            this.with_key("overlap_window", |this| this.report_if_error(window)).unwrap_or(0)
        })
    }

    pub(super) fn lower_overlap(&mut self, form: &ast::Overlap) -> Result<Block, Error> {
        let (timer, cursor) = self.resolve_timer_slot(&form.timer)?;
        let every =
            symbols::find_timer_spec(&self.parsed.pack, self.game, timer).and_then(|(spec, _)| spec.every.as_ref());
        let (Some(kind), Some(cursor), Some(every)) = (self.game.timers[timer].record, cursor, every) else {
            return Err(error!(InvalidFile, "`overlap` takes a record's timer that has an `every`"));
        };
        let lower_argument = |this: &mut Self, argument: &ast::Argument| {
            argument.as_ref().map_or(Expr::Number(0), |formula| this.lower_pure(&formula.key, &formula.node))
        };
        let (every, rank) = self
            .with_visited_record(kind, |this| (this.lower_pure("overlap", every), lower_argument(this, &form.rank)));
        let (plus, duration) = (lower_argument(self, &form.plus), lower_argument(self, &form.span));
        let marks = self.game.records[kind].fields.len() - 1;
        let window = self.evaluate_overlap_window();
        let overlap =
            Overlap { kind, cursor, flags: marks, timer, interval: every, rank, rank_modifier: plus, duration, window };
        Ok(vec![Effect { op: Op::Overlap(Arc::new(overlap)), arms: vec![self.lower_arm(&form.body)] }])
    }
}
