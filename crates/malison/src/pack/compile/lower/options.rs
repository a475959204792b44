//! Declares an action's options, and binds them to their values.

use indexmap::IndexMap;
use itertools::Itertools;

use super::lowerer::Lowerer;
use super::scope::Binding;
use crate::engine::validate_name;
use crate::engine::{Block, Expr, Kind, Location, RecordKindId};
use crate::formatting::format_key;
use crate::pack::compile::blocks::build_assignment;
use crate::pack::compile::inputs;
use crate::pack::location::Path;
use crate::pack::location::build_path;
use crate::pack::spec::{Formula, OptionSpec};
use crate::pack::{Action, ActionOption, Input, Options};
use crate::{Error, error, names};

impl Lowerer<'_> {
    pub(super) fn declare_options(
        &mut self,
        parent_path: Path,
        options: &IndexMap<String, OptionSpec>,
    ) -> Vec<ActionOption> {
        let declare = |(key, spec): (&String, &OptionSpec)| {
            self.with_path([&parent_path[..], std::slice::from_ref(key)].concat(), |this| {
                let [min, max] = [("min", &spec.min), ("max", &spec.max)]
                    .map(|(key, bound)| Some(this.evaluate_constant(key, bound.as_ref()?)));
                this.check_bounds_order(min, max);
                ActionOption {
                    key: key.clone(),
                    label: spec.label.clone().unwrap_or_else(|| format_key(key)),
                    about: spec.about.clone(),
                    aliases: spec.aliases.clone(),
                    input: this
                        .report_if_error(inputs::resolve_input_type(this.game, spec.kind.as_deref()))
                        .unwrap_or_default(),
                    required: spec.required,
                    is_inherited: false,
                    sets_duration: false,
                    default: spec.default.as_ref().map(|default| default.text().into()),
                    implicit_value: spec.bare,
                    min,
                    max,
                    path: this.path.clone(),
                }
            })
        };
        options.iter().map(declare).collect()
    }

    pub(super) fn bind_option(
        &mut self,
        option: &ActionOption,
        options: Option<&Options>,
        block: &mut Block,
    ) -> Result<(), Error> {
        let (key, value) = (&option.key, options.and_then(|options| options.get(&option.key)));
        let add_option_context = |error: Error| error.with_option(key);
        if option.required && options.is_some() && value.is_none() {
            let choices = match option.input {
                Input::Value(Kind::Choice(list)) => {
                    format!(": {}", self.game.lists[list].entries.iter().map(|entry| &entry.key).join(", "))
                }
                _ => String::new(),
            };
            return Err(error!(InvalidInput, "`{option}` is needed", option = key)
                .with_hint(format!("{}{choices}", option.about)));
        }
        let binding = match option.input {
            Input::Text | Input::Character | Input::Record(_) => {
                let text =
                    value.map(|value| validate_name(&value.to_string())).transpose().map_err(add_option_context)?;
                Binding::Text(text.or(options.is_none().then(String::new)))
            }
            Input::Numbers if options.is_none() => Binding::Numbers(vec![0]),
            Input::Numbers => {
                Binding::Numbers(value.map_or(Ok(Vec::new()), inputs::parse_number_list).map_err(add_option_context)?)
            }
            Input::Value(_) | Input::Bonuses => {
                let kind = if let Input::Value(kind) = option.input { kind } else { Kind::Number };
                let mut expr = match (value, &option.default) {
                    (Some(value), _) => {
                        inputs::parse_option_value(self.game, option, value).map_err(add_option_context)?
                    }
                    (None, Some(default)) => self.with_path(option.path.clone(), |this| {
                        this.with_key("default", |this| this.lower_formula(&Formula::from(default.as_str()), kind).0)
                    }),
                    (None, None) => Expr::Number(if matches!(kind, Kind::Choice(_)) { -1 } else { 0 }),
                };
                if expr.as_constant().is_none() || options.is_none() {
                    let slot = self.scope.allocate_slot();
                    block.push(build_assignment(Location::Slot(slot), expr, &option.label, kind));
                    expr = Expr::Slot(slot);
                }
                let given = if options.is_some() { Expr::Number(value.is_some().into()) } else { expr.clone() };
                Binding::Value { expr, kind, label: option.label.clone(), given }
            }
        };
        self.scope.bind(key, binding);
        Ok(())
    }

    /// Fails if `given` has an option that no rule reads with these option values.
    pub fn check_options_read(&self, action: &Action, given: &Options) -> Result<(), Error> {
        let secondary_action = action.secondary_action.as_ref();
        let is_forwarded = |option: &ActionOption| {
            secondary_action.is_some_and(|secondary_action| {
                let secondary_spec = self.parsed.pack.actions.get(&secondary_action.action);
                given.contains_key(&secondary_action.character_option)
                    && (option.key == secondary_action.character_option
                        || secondary_spec.is_some_and(|spec| spec.options.contains_key(&option.key)))
            })
        };
        let is_set = |option: &ActionOption| given.get(&option.key).is_some_and(|value| value.to_bool() != Ok(false));
        let is_read = |option: &ActionOption| {
            option.required || option.path[0] == "records" || self.action.read_options.contains(&option.key)
        };
        match (
            action.options.iter().find(|option| is_set(option) && !is_read(option) && !is_forwarded(option)),
            secondary_action,
        ) {
            (None, _) => Ok(()),
            (Some(option), Some(secondary_action)) if option.is_inherited => Err(error!(
                InvalidInput,
                "`{option}` is for the `{role}`, and none is named",
                option = option.key,
                role = secondary_action.character_option
            )),
            (Some(option), _) => Err(error!(
                InvalidInput,
                "`{option}` has no effect on `{action}` with these options",
                option = option.key,
                action = action.key
            )
            .with_hint("Leave it out")),
        }
    }

    pub(super) fn apply_preset(&self, action: &Action, kind: RecordKindId, options: &mut Options) -> Result<(), Error> {
        let name = options.get("name").map(ToString::to_string).unwrap_or_default();
        if let Some((name, preset)) =
            self.parsed.pack.records[kind].presets.iter().find(|(preset, _)| names::names_match(preset, &name))
        {
            for (key, value) in action.canonicalize_options(preset)? {
                options.entry(key).or_insert(value);
            }
            options.insert("name".into(), name.as_str().into());
        }
        let missing = action.options.iter().find(|option| option.required && !options.contains_key(&option.key));
        if let Some((option, suggestion)) =
            missing.zip(names::find_closest_name(&name, self.parsed.pack.records[kind].presets.keys()))
        {
            return Err(error!(
                InvalidInput,
                "there is no preset `{name}`, so `{option}` is needed",
                name = name,
                option = option.key
            )
            .with_hint(format!("Did you mean `{suggestion}`?")));
        }
        Ok(())
    }

    pub(super) fn check_presets(&mut self, action: &Action) {
        let Some((kind, record)) = action.added_record_kind.and_then(|kind| self.parsed.pack.records.get_index(kind))
        else {
            return;
        };
        for (name, preset) in &record.presets {
            let validate_option = |(key, value): (String, _)| match action.find_option(&key) {
                Some(option) if matches!(option.input, Input::Value(_)) => {
                    inputs::parse_option_value(self.game, option, &value).map(drop)
                }
                _ => Ok(()),
            };
            let checked = action
                .canonicalize_options(preset)
                .and_then(|options| options.into_iter().try_for_each(validate_option));
            self.with_path(build_path(["records", kind, "presets", name]), |this| this.report_if_error(checked));
        }
    }
}
