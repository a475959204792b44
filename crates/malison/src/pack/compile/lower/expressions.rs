//! Lowers expressions, and resolves the names in them.

use super::flow_graph::FlowNode;
use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::dice::{Dice, DiceRoll, Operator, Syntax};
use crate::engine::{Access, Cursor, Expr, Fold, Kind, Var};
use crate::pack::compile::declare::symbols;
use crate::pack::compile::inputs;
use crate::pack::location::build_path;
use crate::pack::spec::Formula;
use crate::{Error, error, names};

const FUNCTIONS: [&str; 12] =
    ["if", "min", "max", "open", "given", "other", "left", "count", "sum", "least", "reveal", "seems"];

/// An expression and the kind of its value.
pub type TypedExpr = (Expr, Kind);

const ZERO: TypedExpr = (Expr::Number(0), Kind::Number);

impl Lowerer<'_> {
    /// The syntax tree of `formula`, or 0 with the error reported.
    pub(super) fn get_syntax<'f>(&mut self, formula: &'f Formula) -> &'f Syntax {
        self.report_if_error(formula.get_syntax()).unwrap_or(&Syntax::Number(0))
    }

    /// Lowers `formula`, which may roll dice. `expected` selects the list in which a quoted name is resolved.
    pub(super) fn lower_formula(&mut self, formula: &Formula, expected: Kind) -> TypedExpr {
        let syntax = self.get_syntax(formula);
        self.lower_syntax(syntax, expected)
    }

    /// Lowers `formula` at `key`, and reports an error if it contains dice.
    pub(super) fn lower_pure(&mut self, key: &str, formula: &Formula) -> Expr {
        self.with_key(key, |this| {
            let (expr, _) = this.lower_formula(formula, Kind::Number);
            this.reject_dice(expr)
        })
    }

    /// Lowers the duration `formula` at `key`, which may contain dice. A nonzero number without a unit is an error.
    pub(super) fn lower_duration(&mut self, key: &str, formula: &Formula) -> Expr {
        self.with_key(key, |this| {
            let (duration, kind) = this.lower_formula(formula, Kind::Duration);
            if kind != Kind::Duration && duration.as_constant() != Some(0) {
                this.report(
                    error!(InvalidFile, "`{key}` needs a unit of time", key = key)
                        .with_hint("Write it as in \"3 days\" or \"d6 hours\""),
                );
            }
            duration
        })
    }

    /// Evaluates `formula` at `key`. Reports an error and returns 0 if it is not a compile-time constant.
    pub(super) fn evaluate_constant(&mut self, key: &str, formula: &Formula) -> i64 {
        self.lower_pure(key, formula).as_constant().unwrap_or_else(|| {
            self.with_key(key, |this| {
                this.report(error!(InvalidFile, "this must be a fixed value, made of numbers and settings"))
            });
            0
        })
    }

    pub(super) fn reject_dice(&mut self, expr: Expr) -> Expr {
        if !expr.has_dice() {
            return expr;
        }
        self.report(
            error!(InvalidFile, "dice cannot be rolled here").with_hint("Name the roll first, as in \"let luck = d6\""),
        );
        Expr::Number(0)
    }

    pub(super) fn lower_syntax(&mut self, syntax: &Syntax, expected: Kind) -> TypedExpr {
        let outer = self.budget.expression_start;
        self.budget.expression_start.get_or_insert(self.budget.game_size);
        let typed = self.with_nesting(1, |this| this.lower_term(syntax, expected));
        self.budget.expression_start = outer;
        typed.unwrap_or(ZERO)
    }

    fn lower_term(&mut self, syntax: &Syntax, expected: Kind) -> TypedExpr {
        let typed = match syntax {
            Syntax::Number(value) => Ok((Expr::Number(*value), Kind::Number)),
            Syntax::Roll(throw) => Ok((Expr::Roll(*throw), Kind::Number)),
            Syntax::Name(name) => self.resolve_name(name, expected),
            Syntax::Literal(word) => self.resolve_word(word, expected),
            Syntax::Binary(operator, a, b) => Ok(self.lower_binary(*operator, a, b, expected)),
            Syntax::Call(function, arguments) => self.lower_function(function, arguments, expected),
            Syntax::Duration(_, unit) if unit.eq_ignore_ascii_case("d") => {
                Err(error!(InvalidFile, "a die needs its sides, as in `2d6`").with_hint("For time, write `days`"))
            }
            Syntax::Duration(count, unit) => self.game.calendar.get_unit_length(unit).map(|length| {
                (
                    self.lower_syntax(count, Kind::Number).0.join(Operator::Multiply, Expr::Number(length)),
                    Kind::Duration,
                )
            }),
            Syntax::Labelled(inner, _) => Ok(self.lower_syntax(inner, expected)),
        };
        self.report_if_error(typed).unwrap_or(ZERO)
    }

    /// Returns the quoted name that `syntax` is, or is bound to.
    pub(super) fn as_word(&self, syntax: &Syntax) -> Option<String> {
        match syntax {
            Syntax::Literal(word) => Some(word.clone()),
            Syntax::Name(name) => match self.scope.get_binding(name) {
                Some(Binding::Word(word)) => Some(word.clone()),
                _ => None,
            },
            _ => None,
        }
    }

    fn resolve_word(&self, word: &str, expected: Kind) -> Result<TypedExpr, Error> {
        match expected {
            Kind::Choice(list) => Ok((Expr::Number(self.game.lists[list].find_entry_index(word)?), expected)),
            _ => Err(error!(InvalidFile, "the list that '{name}' is from cannot be inferred here", name = word)),
        }
    }

    fn lower_binary(&mut self, operator: Operator, a: &Syntax, b: &Syntax, expected: Kind) -> TypedExpr {
        use Operator::{Add, Divide, Max, Min, Multiply, Remainder, Subtract};
        let ((a, left_kind), (b, right_kind)) = if self.as_word(a).is_some() {
            let b = self.lower_syntax(b, expected);
            (self.lower_syntax(a, b.1), b)
        } else {
            let a = self.lower_syntax(a, expected);
            let b = self.lower_syntax(b, a.1);
            (a, b)
        };
        let kind = match (operator, left_kind, right_kind) {
            (Min | Max, Kind::Choice(_), _) => left_kind,
            (Divide, _, Kind::Duration) => Kind::Number,
            (Add | Subtract | Multiply | Divide | Remainder | Min | Max, ..) => {
                if [left_kind, right_kind].contains(&Kind::Duration) { Kind::Duration } else { Kind::Number }
            }
            _ => Kind::Flag,
        };
        (a.join(operator, b), kind)
    }

    fn lower_function(&mut self, function: &str, arguments: &[Syntax], expected: Kind) -> Result<TypedExpr, Error> {
        let build_usage_error = |example: &str| {
            Err(error!(
                InvalidFile,
                "`{function}` is written as in `{example}`",
                function = function,
                example = example
            ))
        };
        match (function, arguments) {
            ("if", [condition, if_true, if_false]) => {
                let (condition, _) = self.lower_syntax(condition, Kind::Number);
                let ((if_true, kind), (if_false, else_kind)) =
                    (self.lower_syntax(if_true, expected), self.lower_syntax(if_false, expected));
                Ok((
                    self.reject_dice(condition).choose(vec![if_false, if_true]),
                    if kind == Kind::Number { else_kind } else { kind },
                ))
            }
            ("min", [a, b]) => Ok(self.lower_binary(Operator::Min, a, b, expected)),
            ("max", [a, b]) => Ok(self.lower_binary(Operator::Max, a, b, expected)),
            ("open", [Syntax::Roll(DiceRoll::Plain(Dice { count: 1, sides: sides @ 2.. }))]) => {
                Ok((Expr::Roll(DiceRoll::Open(*sides)), Kind::Number))
            }
            ("given", [Syntax::Name(option)]) => {
                self.action.read_options.insert(option.clone());
                match self.scope.get_binding(option) {
                    Some(Binding::Value { given, .. }) => Ok((given.clone(), Kind::Flag)),
                    Some(Binding::Text(text)) => Ok((Expr::Number(text.is_some().into()), Kind::Flag)),
                    _ => Err(Error::unknown_name("option", option, self.scope.bindings.iter().map(|(name, _)| name))),
                }
            }
            ("other", [Syntax::Name(option)]) if self.action.other_option.as_ref() == Some(option) => {
                Ok((Expr::Number(self.action.context.other_sheet.is_some().into()), Kind::Flag))
            }
            ("seems", [Syntax::Name(track)]) => self.lower_apparent_value(track),
            ("left", [Syntax::Name(timer)]) => {
                let (timer, cursor) = self.resolve_timer(timer)?;
                Ok((Expr::TimeRemaining(timer, cursor), Kind::Duration))
            }
            ("count", [Syntax::Name(kind)]) => self.lower_aggregate(kind, Fold::Sum, &Syntax::Number(1)),
            ("sum", [Syntax::Name(kind), operand]) => self.lower_aggregate(kind, Fold::Sum, operand),
            ("least", [Syntax::Name(kind), operand]) => self.lower_aggregate(kind, Fold::Min, operand),
            ("reveal", [secret]) => Ok(self.with_visibility(false, |this| this.lower_syntax(secret, expected))),
            ("if", _) => build_usage_error("if(TRACK < 30, 1, 2)"),
            ("min" | "max", _) => build_usage_error(&format!("{function}(d6, 3)")),
            ("open", _) => build_usage_error("open(d6)"),
            ("given", _) => build_usage_error("given(option)"),
            ("other", _) => Err(error!(
                InvalidFile,
                "`other` takes the option that the action's `also` names, as in `other(OPTION)`"
            )),
            ("seems", _) => build_usage_error("seems(TRACK)"),
            ("left", _) => build_usage_error("left(timer)"),
            ("reveal", _) => build_usage_error("reveal(TRACK)"),
            ("count", _) => build_usage_error("count(KIND)"),
            ("sum" | "least", _) => build_usage_error(&format!("{function}(KIND, KIND.FIELD)")),
            _ => Err(Error::unknown_name("function", function, FUNCTIONS)),
        }
    }

    fn lower_aggregate(&mut self, key: &str, fold: Fold, operand: &Syntax) -> Result<TypedExpr, Error> {
        let kind = symbols::resolve_record_kind(self.game, key)?;
        // Nested aggregates would take time polynomial in the number of records.
        if self.calls.iter().any(|(section, _)| *section == "totals") {
            return Err(error!(InvalidFile, "one `count`, `sum` or `least` cannot hold another")
                .with_hint("Name the inner one first, with `let`"));
        }
        self.trace_record_count_read(kind);
        self.calls.push(("totals", key.into()));
        let (operand, result_kind) = self.with_visited_record(kind, |this| this.lower_syntax(operand, Kind::Number));
        self.calls.pop();
        let result_kind = if result_kind == Kind::Duration { result_kind } else { Kind::Number };
        Ok((Expr::Aggregate(kind, fold, Box::new(self.reject_dice(operand))), result_kind))
    }

    /// Runs `lower` with the name of the record kind `kind` bound to the record being iterated.
    pub(super) fn with_visited_record<T>(&mut self, kind: usize, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.bindings.clone();
        // Only one record is visited at a time.
        self.scope.bindings.retain(|(_, binding)| !matches!(binding, Binding::Record(_, Cursor::Current)));
        self.scope.bind(&self.game.records[kind].key, Binding::Record(kind, Cursor::Current));
        let result = lower(self);
        self.scope.bindings = outer;
        result
    }

    /// Resolves the first segment of the dotted `name`, then looks up each further segment as a list entry's value.
    pub(super) fn resolve_name(&mut self, name: &str, expected: Kind) -> Result<TypedExpr, Error> {
        let mut parts = name.split('.');
        let first = parts.next().unwrap_or_default();
        if self.scope.get_binding(first).is_some() {
            self.action.read_options.insert(first.into());
        }
        let mut typed = match self.scope.get_binding(first).cloned() {
            Some(Binding::Value { expr, kind, .. }) => (expr, kind),
            Some(Binding::Local(slot, kind, node)) => {
                self.output.flows.record_read(node);
                (Expr::Slot(slot), kind)
            }
            Some(Binding::Word(word)) => self.resolve_word(&word, expected)?,
            Some(Binding::Record(kind, cursor)) => {
                let field = symbols::resolve_field(self.game, kind, parts.next().unwrap_or_default())?;
                self.output.flows.record_read(FlowNode::Field(kind, field));
                self.trace_field_read(kind, cursor, field);
                (Expr::Field(kind, cursor, field), self.game.records[kind].fields[field].kind)
            }
            Some(Binding::Text(_)) if self.action.other_option.as_deref() == Some(first) && name != first => {
                self.read_other_sheet(parts.next().unwrap_or_default(), expected)?
            }
            Some(Binding::Text(_) | Binding::Numbers(_)) => {
                return Err(error!(
                    InvalidFile,
                    "`{name}` is text or a list, but a single number is required",
                    name = first
                ));
            }
            None if first == "own" => self.resolve_global(parts.next().unwrap_or_default(), expected)?,
            None => self.resolve_global(first, expected)?,
        };
        for part in parts {
            typed = self.lower_entry_value(typed, part, expected)?;
        }
        Ok(typed)
    }

    /// Evaluates the track or formula `name` on the second character's sheet, as it is before the action.
    /// With no second character, it uses the acting character's sheet.
    fn read_other_sheet(&mut self, name: &str, expected: Kind) -> Result<TypedExpr, Error> {
        let (expr, kind) = self.resolve_global(name, expected)?;
        let Some(sheet) = &self.action.context.other_sheet else { return Ok((expr, kind)) };
        let is_local = |var: &Var| matches!(var, Var::Slot(slot) if *slot >= self.game.tracks.len());
        if expr.has_dice() || Access::from_expr(&expr).reads.iter().any(is_local) {
            return Err(error!(
                InvalidFile,
                "`{name}` is read from another character's sheet, so it cannot depend on dice",
                name = name
            ));
        }
        Ok((Expr::Number(expr.evaluate(sheet)), kind))
    }

    /// Lowers the value of the track `key` that the player sees: its `seems` formula, if it has one.
    fn lower_apparent_value(&mut self, key: &str) -> Result<TypedExpr, Error> {
        let slot = symbols::resolve_track(self.game, key)?;
        let Some(seems) = self.parsed.pack.tracks.get(key).and_then(|spec| spec.seems.as_ref()) else {
            return self.resolve_global(key, Kind::Number);
        };
        let compile = |this: &mut Self| {
            this.with_empty_scope(build_path(["tracks", key]), |this| this.lower_pure("seems", seems))
        };
        // Its reads are checked where the track is declared.
        let apparent_value = self.with_call("tracks", key, |this| this.with_visibility(false, compile));
        Ok((apparent_value.unwrap_or(Expr::Number(0)), self.game.tracks[slot].kind))
    }

    fn resolve_global(&mut self, name: &str, expected: Kind) -> Result<TypedExpr, Error> {
        let (pack, game) = (&self.parsed.pack, self.game);
        if let Some(slot) = game.find_track(name) {
            self.trace_track_read(slot);
            return Ok((Expr::Slot(slot), game.tracks[slot].kind));
        }
        if let Some(formula) = pack.formulas.get(name) {
            let modifier_count = pack.statuses.values().filter(|status| status.modifies.contains_key(name)).count();
            let lower_sum = |this: &mut Self| {
                let (base_value, kind) = this.lower_formula(&formula.0.value, expected);
                let terms = this.lower_status_terms(name).into_iter();
                (terms.fold(base_value, |sum, (_, term)| sum.join(Operator::Add, term)), kind)
            };
            return Ok(self
                .with_call("formulas", name, |this| this.with_nesting(modifier_count, lower_sum))
                .flatten()
                .unwrap_or(ZERO));
        }
        if let Some(setting) = pack.settings.get(name) {
            // An invalid value is reported once, where the setting is declared.
            return Ok(inputs::parse_setting(game, setting).map_or(ZERO, |(value, kind)| (Expr::Number(value), kind)));
        }
        match name {
            "true" | "false" => Ok((Expr::Number((name == "true").into()), Kind::Flag)),
            "now" => Ok((Expr::Now, Kind::Duration)),
            _ if game.find_record_kind(name).is_some() => {
                Err(error!(InvalidFile, "no `{name}` is at hand here", name = name).with_hint("Pick one with `each`"))
            }
            _ => {
                let local_names = self.scope.bindings.iter().map(|(name, _)| name);
                let global_names =
                    game.tracks.iter().map(|track| &track.key).chain(pack.formulas.keys()).chain(pack.settings.keys());
                Err(error!(UnknownName, "there is no track, formula, setting or option `{name}`", name = name)
                    .with_suggestion(names::find_closest_name(name, local_names.chain(global_names))))
            }
        }
    }

    /// Lowers a lookup of the value `key` in the list entry that `choice` selects.
    fn lower_entry_value(&mut self, (choice, kind): TypedExpr, key: &str, expected: Kind) -> Result<TypedExpr, Error> {
        let Kind::Choice(list) = kind else {
            return Err(error!(InvalidFile, "only a choice from a list has values such as `.{key}`", key = key));
        };
        let (list, choice) = (&self.game.lists[list].key, self.reject_dice(choice));
        let entries = &self.parsed.pack.lists[list];
        let keys = || entries.values().flat_map(|entry| entry.values.keys());
        if !keys().any(|value_key| value_key == key) {
            return Err(Error::unknown_name(&format!("value in the list `{list}` called"), key, keys()));
        }
        self.spend_budget(entries.len() / 8);
        let lowered = self.with_call("lists", &format!("{list}.{key}"), |this| {
            let values = entries.iter().map(|(name, entry)| match entry.values.get(key) {
                Some(formula) => this.with_empty_scope(build_path(["lists", list, name, key]), |this| {
                    this.lower_formula(formula, expected)
                }),
                None => ZERO,
            });
            let (branches, kinds): (Vec<Expr>, Vec<Kind>) = values.chain([ZERO]).unzip();
            (choice.choose(branches), kinds.into_iter().find(|kind| *kind != Kind::Number).unwrap_or_default())
        });
        Ok(lowered.unwrap_or(ZERO))
    }
}
