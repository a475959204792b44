//! Lowers the body of an action with its option values.

use super::actions::CREATION_ACTION_KEY;
use super::lowerer::{Lowerer, ValidationMode};
use super::scope::Binding;
use crate::dice::{Operator, Syntax};
use crate::engine::{
    Access, AssignOp, Block, Cursor, Description, Expr, Game, Kind, Location, NameSource, RecordKindId, Sheet, Text,
    Var,
};
use crate::pack::compile::blocks::{build_assignment, build_conditional, build_guard, build_slot_assignment};
use crate::pack::compile::declare::symbols;
use crate::pack::compile::inputs;
use crate::pack::compile::parse::ParsedPack;
use crate::pack::compile::triggers::Triggers;
use crate::pack::location::build_path;
use crate::pack::spec::{ActionSpec, Formula, Requirement, TriggerEvent};
use crate::pack::{Action, ActionContext, CompiledAction, Options};
use crate::time::{MAX_DURATION, Seconds};
use crate::{Error, error};

/// The maximum number of requirements of an action. Each adds one nesting level.
const MAX_REQUIREMENTS: usize = 20;

/// The setup effects and guards that precede an action's own effects.
#[derive(Default)]
struct Prologue {
    effects: Block,
    /// The preconditions, each with its refusal message.
    guards: Vec<(Expr, Text)>,
    own_record: Option<(RecordKindId, usize)>,
}

/// A per-record requirement, with its index in the action's `requires`.
type RecordFilter<'a> = (usize, &'a Requirement);

impl<'a> Lowerer<'a> {
    /// A lowerer for one use of an action of a compiled `game`.
    pub fn for_action(parsed: &'a ParsedPack, game: &'a Game, triggers: &Triggers, context: &ActionContext) -> Self {
        let mut lowerer = Self::new(parsed, game, game.slot_count, ValidationMode::Lenient);
        lowerer.fate_checks = triggers.fate_checks.clone();
        lowerer.action.context = context.clone();
        lowerer
    }

    /// Reports the errors in an action and in its presets.
    pub fn check_action(&mut self, action: &Action) {
        let compiled = self.compile_action(action, None, true);
        self.with_path(build_path(["actions", &action.key]), |this| this.report_if_error(compiled));
        self.check_presets(action);
    }

    /// Lowers an action without its triggers. With no `options`, every option is unknown.
    pub fn compile_action(
        &mut self,
        action: &Action,
        options: Option<Options>,
        at_table: bool,
    ) -> Result<CompiledAction, Error> {
        self.budget.rule_size = 0;
        self.action.other_option = action.secondary_action.as_ref().map(|also| also.character_option.clone());
        self.with_scope(|this| {
            this.scope.bind_constant("at_table", at_table.into(), Kind::Flag);
            let mut compiled =
                match this.parsed.pack.actions.get(&action.key).filter(|_| action.key != CREATION_ACTION_KEY) {
                    Some(spec) => this.with_path(build_path(["actions", &action.key]), |this| {
                        this.lower_action(action, spec, options)
                    }),
                    None => this.lower_creation(action, options.as_ref()),
                }?;
            compiled.slot_count = this.scope.slot_count;
            Ok(compiled)
        })
    }

    fn lower_creation(&mut self, action: &Action, options: Option<&Options>) -> Result<CompiledAction, Error> {
        let mut block = Block::new();
        for (key, spec) in &self.parsed.pack.tracks {
            let slot = symbols::resolve_track(self.game, key)?;
            let given = action.find_option(key).filter(|_| spec.ask).zip(options.and_then(|options| options.get(key)));
            let value = match (given, &spec.start) {
                (Some((option, value)), _) => {
                    inputs::parse_option_value(self.game, option, value).map_err(|error| error.with_option(key))?
                }
                (None, Some(_)) => self.lower_start_value(slot).unwrap_or(Expr::Number(0)),
                (None, None) => continue,
            };
            block.push(self.build_track_change(slot, AssignOp::Set, value));
        }
        for option in action.options.iter().filter(|option| option.path[0] == "character") {
            self.bind_option(option, options, &mut block)?;
        }
        block.extend(self.lower_command_triggers(TriggerEvent::Add));

        Ok(CompiledAction { title: "joins the party".into(), before: block, ..CompiledAction::default() })
    }

    /// A new character's value for a track.
    pub(super) fn lower_start_value(&mut self, slot: usize) -> Option<Expr> {
        let track = &self.game.tracks[slot];
        let start = self.parsed.pack.tracks.get(&track.key)?.start.as_ref()?;
        Some(self.with_empty_scope(build_path(["tracks", &track.key, "start"]), |this| {
            this.lower_formula(start, track.kind).0
        }))
    }

    fn lower_action(
        &mut self,
        action: &Action,
        spec: &'a ActionSpec,
        mut options: Option<Options>,
    ) -> Result<CompiledAction, Error> {
        if let Some((options, kind)) = options.as_mut().zip(action.added_record_kind) {
            self.apply_preset(action, kind, options)?;
        }
        let mut prologue = Prologue::default();
        for option in &action.options {
            self.bind_option(option, options.as_ref(), &mut prologue.effects)?;
        }
        let title = match &spec.title {
            Some(title) => self.lower_template("title", title),
            None => format!("takes the action `{}`", action.key).as_str().into(),
        };
        let duration = self.evaluate_duration(spec, options.is_some())?;
        let aftermath = spec.aftermath.as_ref().and_then(|formula| self.lower_pure("aftermath", formula).as_constant());
        let aftermath = aftermath.unwrap_or(0).clamp(0, MAX_DURATION);

        let selected = self.action.context.selected_records.clone().map(NameSource::Ids);
        let subject =
            action.find_record_option().map(|(key, kind)| (kind, selected.or_else(|| self.get_given_name(key))));
        if let Some((kind, Some(naming))) = subject.clone().filter(|_| spec.on.is_some()) {
            self.select_subject(kind, naming, &mut prologue);
        }
        let filters = self.lower_requirements(spec, &mut prologue)?;
        let executed_slot = self.scope.allocate_slot();
        let mut body =
            action.added_record_kind.map_or(Block::new(), |kind| self.add_from_options(action, kind, &mut prologue));
        match subject.filter(|_| spec.each.is_some()) {
            Some((kind, naming)) => body.extend(self.lower_each_subject(spec, kind, naming, &filters)),
            None => body.extend(self.lower_block("do", &spec.effects)),
        }
        let mut after = self.lower_block("then", &spec.then);

        let Prologue { effects: mut before, mut guards, own_record } = prologue;
        // A guard that the options alone make false is an error in the command, not a refusal for one character.
        if let Some((_, reason)) =
            guards.iter().find(|(condition, _)| options.is_some() && condition.as_constant() == Some(0))
        {
            let sheet = Sheet { slots: vec![0; self.scope.slot_count], ..Sheet::new(self.game, 0) };
            return Err(error!(NotAllowed, "a character {reason}", reason = reason.render(self.game, &sheet, None)));
        }
        guards.retain(|(condition, _)| condition.as_constant().is_none());
        if !after.is_empty() && !guards.is_empty() {
            before.push(build_slot_assignment(executed_slot, Expr::Number(0)));
            body.insert(0, build_slot_assignment(executed_slot, Expr::Number(1)));
            after = build_conditional(Expr::Slot(executed_slot), after);
        }
        before
            .extend(guards.into_iter().rfold(body, |inner, (condition, reason)| build_guard(condition, inner, reason)));

        Ok(CompiledAction { title, before, duration, after, aftermath, own_record, slot_count: 0 })
    }

    /// Evaluates the action's duration in seconds. It must be constant if `has_options` is true.
    fn evaluate_duration(&mut self, spec: &ActionSpec, has_options: bool) -> Result<Seconds, Error> {
        let duration = spec.takes.as_ref().map_or(Expr::Number(0), |duration| self.lower_duration("takes", duration));
        let is_option = |read: &Var| matches!(read, Var::Slot(slot) if *slot > self.game.timer_cursor());
        if duration.has_dice() || !Access::from_expr(&duration).reads.iter().all(is_option) {
            let error = error!(InvalidFile, "the clock is shared, so `takes` may depend on options and settings alone");
            self.with_key("takes", |this| this.report(error));
        }
        match duration.as_constant() {
            Some(duration @ 0..=MAX_DURATION) => Ok(duration),
            Some(_) => Err(error!(LimitExceeded, "`takes` must be 0 or more, and 100 years at most")),
            None if has_options => {
                Err(error!(InvalidFile, "`takes` must name each option directly if that option may be dice"))
            }
            None => Ok(0),
        }
    }

    /// Adds to `prologue` a search for the record that the action is `on`, and a guard that the record exists.
    fn select_subject(&mut self, kind: RecordKindId, naming: NameSource, prologue: &mut Prologue) {
        let record_kind = &self.game.records[kind];
        let missing_message = self.lower_text(&format!("has no {} called {{{}}}", record_kind.label, record_kind.key));
        let (search, found_slot) = self.build_record_search(kind, naming);
        prologue.effects.extend(search);
        prologue.guards.push((Expr::Slot(found_slot), missing_message));
        prologue.own_record = Some((kind, found_slot));
        self.scope.bind(&record_kind.key, Binding::Record(kind, Cursor::Slot(found_slot)));
    }

    /// Adds the per-character requirements to `prologue` as guards, and returns the per-record ones as filters.
    fn lower_requirements(
        &mut self,
        spec: &'a ActionSpec,
        prologue: &mut Prologue,
    ) -> Result<Vec<RecordFilter<'a>>, Error> {
        if spec.requires.len() > MAX_REQUIREMENTS {
            return Err(error!(LimitExceeded, "an action has {limit} requirements at most", limit = MAX_REQUIREMENTS));
        }
        let mut filters = Vec::new();
        for (index, requirement) in spec.requires.iter().enumerate() {
            if spec.each.as_ref().is_some_and(|kind| reads_field_of(&requirement.that, kind)) {
                filters.push((index, requirement));
                continue;
            }
            let lower_guard = |this: &mut Self| {
                (this.lower_pure("that", &requirement.that), this.lower_template("else", &requirement.otherwise))
            };
            prologue.guards.push(self.with_key("requires", |this| this.with_key(index, lower_guard)));
        }
        Ok(filters)
    }

    fn get_given_name(&self, option: &str) -> Option<NameSource> {
        let Some(Binding::Text(Some(name))) = self.scope.get_binding(option) else { return None };
        Some(NameSource::Literal(Description::from_name(name)))
    }

    /// Builds the effects that add the action's record, with its options as field values. A duplicate name is refused.
    fn add_from_options(&mut self, action: &Action, kind: RecordKindId, prologue: &mut Prologue) -> Block {
        let (record_kind, naming) = (&self.game.records[kind], self.get_given_name("name"));
        if let Some(naming) = naming.clone() {
            let (search, found_slot) = self.build_record_search(kind, naming);
            prologue.effects.extend(search);
            let reason = self.lower_text(&format!("has one {} called {{name}} already", record_kind.label));
            prologue.guards.push((Expr::Slot(found_slot).join(Operator::Equal, Expr::Number(0)), reason));
        }
        let transferred = self.action.context.transferred_record.clone().map(NameSource::Literal);
        let (add, cursor) = self.build_record_addition(kind, transferred.or(naming));
        prologue.own_record = Some((kind, cursor));
        let fields = record_kind.fields.iter().enumerate().filter_map(|(index, field)| {
            action.options.iter().find(|option| option.key == field.key && option.path[0] == "records")?;
            let Some(Binding::Value { expr, .. }) = self.scope.get_binding(&field.key) else { return None };
            (expr.as_constant() != Some(0))
                .then(|| build_assignment(Location::Field(kind, cursor, index), expr.clone(), &field.label, field.kind))
        });
        let block = [add].into_iter().chain(fields).collect();
        self.scope.bind(&record_kind.key, Binding::Record(kind, Cursor::Slot(cursor)));
        block
    }

    /// The action's effects for each record that meets the filters, or the first filter's refusal if none does.
    fn lower_each_subject(
        &mut self,
        spec: &ActionSpec,
        kind: RecordKindId,
        naming: Option<NameSource>,
        filters: &[RecordFilter],
    ) -> Block {
        let found_slot = self.scope.allocate_slot();
        let reason = match filters.first() {
            Some((_, requirement)) => self.lower_template("requires", &requirement.otherwise),
            None => format!("has no such {}", self.game.records[kind].label).as_str().into(),
        };
        let record_loop = self.build_record_loop(kind, naming, |this, _| {
            let body =
                [vec![build_slot_assignment(found_slot, Expr::Number(1))], this.lower_block("do", &spec.effects)]
                    .concat();
            filters.iter().fold(body, |inner, (index, requirement)| {
                let condition = this.with_key("requires", |this| {
                    this.with_key(index, |this| this.lower_pure("that", &requirement.that))
                });
                build_conditional(condition, inner)
            })
        });
        [
            vec![build_slot_assignment(found_slot, Expr::Number(0))],
            record_loop,
            build_guard(Expr::Slot(found_slot), Block::new(), reason),
        ]
        .concat()
    }
}

/// Whether `formula` reads a field of the record kind `kind`.
fn reads_field_of(formula: &Formula, kind: &str) -> bool {
    let field = format!("{kind}.");
    let is_field_read = |part: &&Syntax| matches!(part, Syntax::Name(name) if name.starts_with(&field));
    formula.get_syntax().is_ok_and(|syntax| syntax.list_nodes().iter().any(is_field_read))
}
