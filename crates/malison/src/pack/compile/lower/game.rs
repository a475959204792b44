//! Lowers all of a game's rules other than its actions.

use super::flow_graph::FlowNode;
use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::engine::{
    Access, Alert, Block, Cursor, DerivedValue, Expr, Game, Kind, Measure, RestartPolicy, Text, TimerId, TimerKind, Var,
};
use crate::formatting::format_key;
use crate::pack::compile::blocks::build_conditional;
use crate::pack::compile::declare::symbols;
use crate::pack::compile::inputs;
use crate::pack::compile::triggers::Triggers;
use crate::pack::location::build_path;
use crate::pack::spec::{AlertSpec, Effect, Formula, Show, TextTemplate, TimerSpec, TriggerEvent};
use crate::{error, names};

impl Lowerer<'_> {
    /// Checks the value of each setting against its type and bounds.
    pub fn check_settings(&mut self) {
        for (key, spec) in &self.parsed.pack.settings {
            self.with_path(build_path(["settings", key]), |this| {
                let mut evaluate_bound =
                    |key, bound: &Option<Formula>| bound.as_ref().map(|bound| this.evaluate_constant(key, bound));
                let (min, max) = (evaluate_bound("min", &spec.min), evaluate_bound("max", &spec.max));
                let checked = inputs::parse_setting(this.game, spec)
                    .and_then(|(value, kind)| inputs::check_bounds(this.game, kind, &Expr::Number(value), min, max));
                this.report_if_error(checked.map_err(|error| error.with_option(key)));
            });
        }
    }

    /// Reports an error if `min` exceeds `max`.
    pub(super) fn check_bounds_order(&mut self, min: Option<i64>, max: Option<i64>) {
        if let Some((min, max)) = min.zip(max).filter(|(min, max)| min > max) {
            self.report(error!(InvalidFile, "the minimum, {min}, exceeds the maximum, {max}", min = min, max = max));
        }
    }

    /// The length in seconds of the unit of time `unit`.
    pub fn evaluate_time_unit(&mut self, unit: &str, formula: &Formula) -> i64 {
        let length = self
            .with_path(build_path(["time"]), |this| this.lower_duration(unit, formula).as_constant())
            .filter(|length| *length > 0);
        if length.is_none() && self.output.errors.is_empty() {
            self.with_path(build_path(["time", unit]), |this| {
                this.report(error!(InvalidFile, "a unit is a fixed duration of a second or more"))
            });
        }
        length.unwrap_or(1)
    }

    /// The game with its rules lowered, and the triggers that have yet to be inserted into them.
    pub fn lower_game(&mut self) -> (Game, Triggers) {
        let (pack, mut game) = (&self.parsed.pack, self.game.clone());
        game.fate_conditions = self.lower_fates();
        // An invalid window is an error even if no rule uses it.
        self.evaluate_overlap_window();
        for (slot, track) in game.tracks.iter_mut().enumerate() {
            (track.floor, track.ceiling) = self.lower_bounds(slot);
            let [min, max] = [&track.floor, &track.ceiling].map(|bound| bound.as_ref().and_then(Expr::as_constant));
            let section = if pack.tracks.contains_key(&track.key) { "tracks" } else { "statuses" };
            self.with_path(build_path([section, &track.key]), |this| this.check_bounds_order(min, max));
            track.initial_value = self.lower_start_value(slot);
            let Some(spec) = pack.tracks.get(&track.key) else { continue };
            let mut lower_optional = |key, formula: &Option<Formula>, known| {
                let lower_optional = |this: &mut Self| Some(this.lower_pure(key, formula.as_ref()?));
                self.with_path(build_path(["tracks", &track.key]), |this| {
                    this.with_seems_formula(|this| this.with_visibility(known, lower_optional))
                })
            };
            (track.limit, track.apparent_value) =
                (lower_optional("limit", &spec.limit, false), lower_optional("seems", &spec.seems, spec.known));
            track.concealed_loss = spec.concealed_loss.as_ref().and_then(|key| {
                self.with_path(build_path(["tracks", &track.key, "concealed_loss"]), |this| {
                    this.report_if_error(symbols::resolve_track(this.game, key))
                })
            });
        }
        for (status, (key, spec)) in game.statuses.iter_mut().zip(&pack.statuses) {
            self.with_path(build_path(["statuses", key]), |this| {
                status.duration = this.lower_status_duration(key, spec);
                status.text = this.lower_template("text", &spec.text);
                let (key, feels) = spec.feels.as_ref().map_or(("text", &spec.text), |feels| ("feels", feels));
                status.player_text = this.with_visibility(!spec.secret, |this| this.lower_template(key, feels));
            });
        }
        for (id, (kind, (key, spec))) in game.records.iter_mut().zip(&pack.records).enumerate() {
            self.with_path(build_path(["records", key]), |this| {
                this.with_visited_record(id, |this| {
                    kind.summary = this.lower_template("summary", &spec.summary);
                    this.mark_revealed(id, Cursor::Current);
                    kind.player_summary = this.with_visibility(true, |this| this.lower_template("seems", &spec.seems));
                });
                let mut lower_manual_hook =
                    |key, effects: &Effect| this.with_timer_record(Some(id), |this| this.lower_block(key, effects));
                (kind.on_grant, kind.on_remove) =
                    (lower_manual_hook("granted", &spec.granted), lower_manual_hook("struck", &spec.struck));
                for (key, effects) in &spec.adjusted {
                    this.with_key("adjusted", |this| {
                        let Some(index) =
                            this.with_key(key, |this| this.report_if_error(symbols::resolve_field(this.game, id, key)))
                        else {
                            return;
                        };
                        let field = &mut kind.fields[index];
                        field.on_adjust = Some(this.with_timer_record(Some(id), |this| {
                            this.scope.bind_local("was", field.kind, FlowNode::Field(id, index));
                            this.lower_block(key, effects)
                        }));
                    });
                }
            });
        }
        game.timers = (0..game.timers.len()).map(|timer| self.lower_timer(timer)).collect();
        for (key, spec) in &pack.formulas {
            let (Some(show), label) = (spec.0.show, self.get_label(key)) else { continue };
            let sum = self.with_path(build_path(["formulas", key]), |this| {
                this.with_visibility(spec.0.known, |this| this.lower_derived_value(key))
            });
            game.derived_values.push(DerivedValue {
                key: key.clone(),
                label,
                sum,
                is_modifier: show == Show::Modifier,
                known: spec.0.known,
            });
        }
        for (key, spec) in &pack.alerts {
            let alert = |this: &mut Self| Alert {
                condition: this.lower_pure("when", &spec.when),
                text: this.with_visibility(spec.known, |this| this.lower_template("text", &spec.text)),
                action: this.find_alert_action(spec),
                known: spec.known,
            };
            game.alerts.push(self.with_path(build_path(["alerts", key]), alert));
        }
        for (key, _) in pack.triggers.iter().filter(|(_, trigger)| trigger.on.is_some() == trigger.when.is_some()) {
            self.with_path(build_path(["triggers", key]), |this| {
                this.report(error!(InvalidFile, "a trigger has either `on` or `when`"))
            });
        }
        game.measures = self.lower_measures();
        let triggers =
            Triggers { conditional: self.lower_conditional_triggers(), fate_checks: self.fate_checks.clone() };
        game.on_advance = self.lower_command_triggers(TriggerEvent::Advance);
        game.on_adjust = self.lower_command_triggers(TriggerEvent::Adjust);
        game.on_rescue = self.lower_command_triggers(TriggerEvent::Rescue);
        game.slot_count = self.scope.slot_count;
        // Actions use the slots after the game's, so that timers and triggers cannot overwrite their values.
        self.scope.next_slot = game.slot_count;
        (game, triggers)
    }

    fn find_alert_action(&mut self, spec: &AlertSpec) -> Option<String> {
        if let Some(action) = &spec.action {
            return self.resolve_action("action", action).map(|_| action.clone());
        }
        let texts = match &spec.text {
            TextTemplate::One(text) => vec![text],
            TextTemplate::Several(variants) => variants.iter().map(|variant| &variant.text).collect(),
        };
        let mut quoted = texts.into_iter().flat_map(|text| text.split('`').skip(1).step_by(2));
        quoted.find_map(|name| self.parsed.pack.actions.keys().find(|key| names::names_match(key, name)).cloned())
    }

    fn lower_measures(&mut self) -> Vec<Measure> {
        let build_measure =
            |key: &str, expr, kind| Measure { key: key.into(), label: key.into(), expr, kind, is_default: true };
        let mut measures = vec![build_measure("fate", None, Kind::Number)];
        let declared = &self.parsed.pack.measures;
        measures.extend(
            (!declared.contains_key("mutated")).then(|| build_measure("mutated", Some(Expr::Number(0)), Kind::Flag)),
        );
        // If a game declares no measures, its always-shown tracks are its measures.
        let shown_tracks =
            self.game.tracks.iter().enumerate().filter(|(_, track)| declared.is_empty() && track.always_shown);
        measures.extend(shown_tracks.enumerate().map(|(index, (slot, track))| Measure {
            label: track.label.clone(),
            is_default: index == 0,
            ..build_measure(&track.key, Some(Expr::Slot(slot)), track.kind)
        }));
        for (key, spec) in declared {
            let (expr, kind) = self.with_path(build_path(["measures", key]), |this| {
                let (expr, kind) = this.lower_formula(&spec.0.value, Kind::Number);
                (this.reject_dice(expr), kind)
            });
            let label = spec.0.label.clone().unwrap_or_else(|| self.get_label(key));
            measures.push(Measure {
                key: key.clone(),
                label,
                expr: Some(expr),
                kind,
                is_default: spec.0.default || key == "mutated",
            });
        }
        measures
    }

    /// Runs `lower` with the name of the record kind `kind` bound to the record at the timer cursor.
    fn with_timer_record<T>(&mut self, kind: Option<usize>, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.budget.rule_size = 0;
        self.with_scope(|this| {
            if let Some(kind) = kind {
                this.scope
                    .bind(&this.game.records[kind].key, Binding::Record(kind, Cursor::Slot(this.game.timer_cursor())));
            }
            lower(this)
        })
    }

    fn lower_timer(&mut self, id: TimerId) -> TimerKind {
        let (game, mut timer) = (self.game, self.game.timers[id].clone());

        if let Some((spec, path)) = symbols::find_timer_spec(&self.parsed.pack, self.game, id) {
            self.with_path(path, |this| {
                match timer.record {
                    Some(kind) => this.with_visited_record(kind, |this| this.lower_timer_details(&mut timer, spec)),
                    None => this.lower_timer_details(&mut timer, spec),
                }
                timer.handler = this.with_timer_record(timer.record, |this| this.lower_handler(id, spec));
            });
        } else if let Some(status) = game.statuses.iter().find(|status| status.timer == id) {
            timer.label = format!("end of {}", game.tracks[status.strength].label).as_str().into();
            timer.handler = self.build_expiry(status);
        }

        timer
    }

    fn lower_timer_details(&mut self, timer: &mut TimerKind, spec: &TimerSpec) {
        timer.label = spec
            .label
            .as_ref()
            .map_or(format_key(&timer.key).as_str().into(), |label| self.lower_template("label", label));
        timer.title = spec.title.as_ref().map_or(Text::default(), |title| self.lower_template("title", title));
        timer.relevance_condition = spec.only_if.as_ref().map(|condition| self.lower_pure("if", condition));
        timer.interval = spec.every.as_ref().map(|interval| self.lower_duration("every", interval));
        let delay =
            spec.after.as_ref().map(|after| self.lower_duration("after", after)).or_else(|| timer.interval.clone());
        timer.calendar_delay = delay.filter(|delay| {
            let reads = Access::from_expr(delay).reads;
            !delay.has_dice() && reads.contains(&Var::Now) && !reads.iter().any(|var| matches!(var, Var::Timer(_)))
        });
    }

    /// Lowers the effects that run when the timer `id` fires, including its restart.
    fn lower_handler(&mut self, id: TimerId, spec: &TimerSpec) -> Block {
        let record = self.game.timers[id].record.map(|_| self.game.timer_cursor());
        if record.is_some() && spec.runs_while.is_some() {
            self.with_key("while", |this| {
                this.report(
                    error!(InvalidFile, "a record's timer cannot have `while`").with_hint("Use `start` and `cancel`"),
                )
            });
        }
        let interval = spec.every.as_ref().map(|interval| self.lower_duration("every", interval));
        if interval.as_ref().and_then(Expr::as_constant).is_some_and(|interval| interval <= 0) {
            self.with_key("every", |this| this.report(error!(InvalidFile, "`every` must be a second or more")));
        }
        let restart = interval.map(|interval| self.build_timer_start(id, record, interval, RestartPolicy::Replace));
        let condition = spec.only_if.as_ref().map_or(Expr::Number(1), |condition| self.lower_pure("if", condition));
        restart.into_iter().chain(build_conditional(condition, self.lower_block("do", &spec.effects))).collect()
    }
}
