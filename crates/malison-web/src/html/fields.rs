//! Form controls, generated from a pack's declarations.

use itertools::Itertools;
use malison::dice::Dice;
use malison::engine::{Game, Kind, RecordKindId};
use malison::pack::{Action, ActionOption, Input, Options, Ruleset};
use malison::play::{Character, Party, format_reference};
use malison::time::MINUTE;
use maud::{Markup, html};

use super::text::{capitalize_first, format_title, render_prose};

use crate::http::fields::OPTION_PREFIX;
const MAX_CHIPS: usize = 8;
const MAX_SLIDER_RANGE: i64 = 200;

pub fn render_hidden_input(name: &str, value: impl ToString) -> Markup {
    html! { input type="hidden" name=(name) value=(value.to_string()); }
}

/// Renders `control` with its `label` and `help` text.
pub fn render_field(label: &str, help: &str, control: Markup) -> Markup {
    html! { label.field { span { (label) } (control) @if !help.is_empty() { small { (render_prose(help)) } } } }
}

pub fn render_select<V: AsRef<str>, L: AsRef<str>>(
    name: &str,
    selected: &str,
    choices: impl IntoIterator<Item = (V, L)>,
) -> Markup {
    html! {
        select name=(name) { @for (value, label) in choices {
            option value=(value.as_ref()) selected[value.as_ref() == selected] { (label.as_ref()) }
        } }
    }
}

/// Renders a checkbox or a radio button, styled as a chip.
pub fn render_chip(input_type: &str, name: &str, value: &str, label: &str, checked: bool) -> Markup {
    html! { label.chip { input type=(input_type) name=(name) value=(value) checked[checked]; span { (label) } } }
}

/// Renders a text input for a number, dice or a duration, with a slider that sets its leading number.
pub fn render_slider(name: &str, label: &str, value: &str, placeholder: &str, (min, max): (i64, i64)) -> Markup {
    let parse_leading_number = |text: &str| text.split(' ').next()?.parse().ok();
    let initial_value =
        parse_leading_number(value).or_else(|| parse_leading_number(placeholder)).unwrap_or(0).min(max).max(min);
    html! {
        span.slide {
            input name=(name) value=(value) placeholder=(placeholder) aria-label=(label);
            input type="range" min=(min) max=(max) value=(initial_value) tabindex="-1" aria-label={ (label) " slider" };
        }
    }
}

/// Renders the input for a roll of physical dice.
pub fn render_roll_input(dice: Dice) -> Markup {
    html! {
        label.die {
            span { (dice) }
            input #faces name="faces" inputmode="numeric" required autofocus aria-label={ "What " (dice) " shows" };
        }
        @if dice.count() > 1 { small { "Type the total, or each die." } }
        button.primary { "Enter" }
    }
}

/// The checkbox that stops the clock early, if the action can take time.
pub fn render_until_event(action: &Action, is_checked: bool) -> Markup {
    html! {
        @if action.options.iter().any(|option| option.sets_duration) {
            label.tick {
                input type="checkbox" name="until" value="yes" checked[is_checked];
                span { "Stop when something happens" small { "At the first mutation, discovery or end" } }
            }
        }
    }
}

/// Renders the radio buttons that select which rolls use physical dice.
pub fn render_dice_mode() -> Markup {
    html! {
        fieldset.chips data-remember="ask" {
            legend { "Dice" }
            (render_chip("radio", "ask", "never", "The machine's", true))
            (render_chip("radio", "ask", "tests", "Ours, for tests", false))
            (render_chip("radio", "ask", "all", "Ours, for everything", false))
        }
    }
}

/// Renders suggested durations in the units of `game`, for any input with `list="spans"`.
pub fn render_duration_list(game: &Game) -> Markup {
    let units = game
        .calendar
        .units
        .iter()
        .filter(|(_, unit_seconds)| *unit_seconds > 1)
        .sorted_by_key(|(_, unit_seconds)| unit_seconds);
    html! {
        datalist #spans { @for (unit, _) in units {
            option value={ "1 " (unit) };
            option value={ "3 " (unit) "s" };
            option value={ "10 " (unit) "s" };
        } }
    }
}

/// The fields for one action.
pub struct ActionControls<'a> {
    pub ruleset: &'a Ruleset,
    pub party: &'a Party,
    pub action: &'a Action,
    /// The initial option values.
    pub values: &'a Options,
}

impl ActionControls<'_> {
    pub fn render_all(&self) -> Markup {
        let is_primary =
            |option: &&ActionOption| option.required || self.action.positional_option.as_ref() == Some(&option.key);
        let is_duration =
            |option: &&ActionOption| option.input == Input::Value(Kind::Duration) && option.default.is_none();
        let sorted = self
            .action
            .options
            .iter()
            .sorted_by_key(|option| (!is_primary(option), !is_duration(option), is_checkbox(option)));
        let (secondary, primary): (Vec<_>, Vec<_>) = sorted.partition(|option| option.is_inherited);
        html! {
            div.fields { @for option in primary { (self.render_option(option)) } }
            @if !secondary.is_empty() {
                details open[secondary.iter().any(|option| self.values.contains_key(&option.key))] {
                    summary { "More options" }
                    div.fields { @for option in secondary { (self.render_option(option)) } }
                }
            }
            (render_duration_list(&self.ruleset.game))
        }
    }

    fn list_characters(&self) -> impl Iterator<Item = &Character> {
        self.party
            .characters
            .iter()
            .filter(|character| character.is_in_play() && character.game == self.ruleset.game.key)
    }

    /// Lists the preset names for the record that the action adds. Each preset supplies its own options.
    fn list_presets(&self) -> Vec<&String> {
        let kind = self
            .action
            .added_record_kind
            .and_then(|kind| self.ruleset.pack().records.get(&self.ruleset.game.records[kind].key));
        kind.into_iter().flat_map(|kind| kind.presets.keys()).collect()
    }

    /// Renders all records of `kind`, grouped by owner. A script hides the groups of unselected characters.
    fn render_record_select(&self, name: &str, kind: RecordKindId, selected: &str, required: bool) -> Markup {
        // A name matches that record on every selected character. Records with duplicate names need their ids.
        let list_choices = |character: &Character| {
            let records = character
                .iter_records()
                .zip(character.list_record_names(&self.ruleset.game))
                .filter(|((own_kind, _), _)| *own_kind == kind);
            let choices = records.map(|((_, record), label)| {
                let reference = format_reference(record.description.id);
                (
                    if selected == reference || label != record.description.name { reference } else { label.clone() },
                    label,
                )
            });
            choices.collect_vec()
        };
        let groups = self
            .list_characters()
            .map(|character| (&character.name, list_choices(character)))
            .filter(|(_, names)| !names.is_empty());
        let groups = groups.collect_vec();
        let is_listed = groups.iter().any(|(_, names)| names.iter().any(|(value, _)| value == selected));
        html! {
            select name=(name) {
                option value="" { @if required { "—" } @else { "(all that fit)" } }
                @if !selected.is_empty() && !is_listed { option selected { (selected) } }
                @for (owner, names) in groups {
                    optgroup label=(owner) { @for (value, label) in names { option value=(value) selected[value == selected] { (label) } } }
                }
            }
        }
    }

    /// Returns a short description of the default value of `option`.
    fn format_placeholder(&self, option: &ActionOption) -> String {
        let Some(default) = &option.default else { return String::new() };
        match (self.ruleset.pack().settings.get(default), default.strip_prefix('\'')) {
            (Some(setting), _) => setting.value.to_string(),
            (_, Some(choice)) => choice.trim_end_matches('\'').into(),
            _ if default.starts_with(|character: char| character.is_ascii_digit()) => default.clone(),
            _ => "automatic".into(),
        }
    }

    fn render_option(&self, option: &ActionOption) -> Markup {
        let (name, label, placeholder) = (
            format!("{OPTION_PREFIX}{}", option.key),
            capitalize_first(&option.label),
            self.format_placeholder(option),
        );
        let given_value = self.values.get(&option.key);
        let value = given_value.map(ToString::to_string).unwrap_or_default();
        // A preset supplies the other options, so no choice is preselected if the action has presets.
        let presets = self.list_presets();
        let flag = given_value.and_then(|given_value| given_value.to_bool().ok());
        let render_choices = |value: &str, choices: Vec<(String, String)>| {
            let unset =
                choices.iter().find(|(key, _)| *key == placeholder).map_or(placeholder.as_str(), |(_, label)| label);
            let unset = (!option.required)
                .then(|| (String::new(), if unset.is_empty() { "—".into() } else { format!("({unset})") }));
            render_select(&name, value, unset.into_iter().chain(choices))
        };
        let control = match (option.input, option.min.zip(option.max)) {
            _ if is_checkbox(option) => {
                return html! {
                    label.tick {
                        input type="checkbox" name=(name) value="true" checked[flag == Some(true)];
                        span { (label) small { (render_prose(&option.about)) } }
                    }
                };
            }
            (Input::Value(Kind::Flag), _) => render_choices(
                &flag.map(|flag| flag.to_string()).unwrap_or_default(),
                vec![("true".into(), "Yes".into()), ("false".into(), "No".into())],
            ),
            (Input::Value(Kind::Choice(list)), _) => {
                let list = &self.ruleset.game.lists[list];
                let selected = list
                    .find_entry_index(&value)
                    .ok()
                    .and_then(|index| list.get_entry(index))
                    .map(|entry| entry.key.as_str());
                if option.required && list.entries.len() <= MAX_CHIPS {
                    return html! {
                        fieldset.chips.wide {
                            legend { @if option.about.is_empty() { (label) } @else { (render_prose(&option.about)) } }
                            @for (index, entry) in list.entries.iter().enumerate() {
                                @let checked = selected.map_or(index == 0 && presets.is_empty(), |key| key == entry.key);
                                (render_chip("radio", &name, &entry.key, &capitalize_first(&entry.label), checked))
                            }
                        }
                    };
                }
                render_choices(
                    selected.unwrap_or_default(),
                    list.entries.iter().map(|entry| (entry.key.clone(), format_title(&entry.label))).collect(),
                )
            }
            (Input::Character, _) => {
                let choices = self.list_characters().map(|character| {
                    let is_chosen_by_id = format_reference(character.id) == value;
                    (if is_chosen_by_id { value.clone() } else { character.name.clone() }, character.name.clone())
                });
                render_choices(
                    &value,
                    choices
                        .chain(given_value.map(|_| (value.clone(), value.clone())))
                        .unique_by(|(key, _)| key.clone())
                        .collect(),
                )
            }
            (Input::Record(kind), _) => self.render_record_select(&name, kind, &value, option.required),
            (Input::Text, _) if option.key == "name" && !presets.is_empty() => html! {
                input name=(name) value=(value) list="presets" required[option.required];
                datalist #presets { @for preset in &presets { option value=(preset); } }
            },
            (Input::Value(Kind::Number), Some((min, max))) if max.saturating_sub(min) <= MAX_SLIDER_RANGE => {
                render_slider(&name, &label, &value, &placeholder, (min, max))
            }
            (Input::Value(Kind::Duration), _) if option.key == "for" => {
                let units = &self.ruleset.game.calendar.units;
                let unit =
                    units.iter().rfind(|(_, unit_seconds)| *unit_seconds == MINUTE).map_or("minute", |(unit, _)| unit);
                render_slider(&name, &label, &value, &format!("… {unit}s"), (1, 60))
            }
            (input, _) => {
                let list_id = (input == Input::Value(Kind::Duration)).then_some("spans");
                let placeholder =
                    if placeholder.is_empty() && list_id.is_some() { "as in 10 minutes" } else { &placeholder };
                html! { input name=(name) value=(value) placeholder=(placeholder) list=[list_id] required[option.required]; }
            }
        };
        render_field(&label, if option.about == option.label { "" } else { &option.about }, control)
    }
}

/// Whether `option` is a flag that is false unless checked.
fn is_checkbox(option: &ActionOption) -> bool {
    option.input == Input::Value(Kind::Flag) && option.default.is_none()
}
