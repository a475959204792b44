//! The lab's form, which is a view of the request in the URL.
//!
//! The script fetches the page again as the request changes, and updates the parts marked `data-derived`.

use itertools::Itertools;
use malison::lab::{Parameter, ParameterType, Unit};
use malison::pack::{Action, Ruleset, Value};
use malison_app::Snapshot;
use malison_app::forms::find_action;
use malison_app::odds::Overrides;
use maud::{Markup, html};

use super::question::{QuestionContext, render_question, render_select_with_value};
use super::request::{HOUSE_RULES, REPEAT, SET, find_measure_unit, parse_subject};
use crate::gm::action_form::{parse_initial_values, render_controls};
use crate::gm::page::PageContext;
use crate::html;
use crate::html::fields::{render_chip, render_field, render_hidden_input, render_slider};
use crate::http::error::Result;
use crate::http::fields::{Fields, OPTION_PREFIX, OWN_PREFIX};

pub fn render_form(page: &PageContext, snapshot: &Snapshot, ruleset: &Ruleset) -> Result<Markup> {
    let query = &page.query;
    let action = query.get("do").map(|name| find_action(ruleset, name)).transpose()?;
    let setup = parse_subject(query)
        .and_then(|subject| Ok(page.app.prepare_odds_job(subject, Overrides::default())?.load_subject()?))
        .ok();
    let parameters = setup.as_ref().and_then(|setup| setup.list_parameters().ok()).unwrap_or_default();
    let planned_party = setup.as_ref().and_then(|setup| setup.build_plan().ok()).map(|plan| plan.party);
    let party = planned_party.as_ref().or(action.is_some().then_some(&snapshot.party));
    let characters = party.iter().flat_map(|party| &party.characters).filter(|character| character.is_in_play());
    let tuned_setup = setup.as_ref().filter(|_| query.get("question") == Some("tune"));
    let context = QuestionContext {
        parameter_names: list_parameter_names(&parameters, action.as_deref(), ruleset),
        character_names: characters.map(|character| &*character.name).collect(),
        target_unit: tuned_setup.and_then(|setup| find_measure_unit(query, setup).ok()).unwrap_or(Unit::Chance),
    };
    let (rule_parameters, scenario_parameters): (Vec<_>, Vec<_>) =
        parameters.iter().partition(|parameter| parameter.get_pack_path().is_some());
    let has_rule_values =
        rule_parameters.iter().any(|parameter| query.get(&format!("{SET}{}", parameter.name)).is_some());
    let get_value = |name| query.get(name).unwrap_or_default();
    let controls = html! {
        @if let Some(action) = &action {
            h2 {
                @match query.get("before") {
                    Some(number) => { "The party before entry " (number) ": " }
                    None => "The party as it stands: ",
                }
                (html::format_title(&action.key))
            }
            (render_hidden_input("game", &ruleset.game.key)) (render_hidden_input("do", &action.key))
            @let values = parse_initial_values(query, snapshot, ruleset, action);
            (render_controls(snapshot, ruleset, action, &snapshot.list_candidates(ruleset, action), &values))
            div.fields {
                (render_field("Times over", "", render_slider(REPEAT, "Times over", get_value(REPEAT), "1", (1, 50))))
                (render_field("Then wait", "", html! { input name="then" value=(get_value("then")) list="spans"; }))
            }
        } @else if let Some(example) = query.get("example") {
            h2 { "The example: " (example) }
            p.quiet { (setup.as_ref().and_then(|setup| setup.scenario().title()).unwrap_or_default()) }
            (render_hidden_input("example", example))
            div.fields { (render_parameter_controls(scenario_parameters.into_iter().filter(|parameter| parameter.now.is_some()), query)) }
        } @else {
            h2 { "A scenario" }
            (render_field("Its text", "", html! { textarea name="scenario" rows="22" { (get_value("scenario")) } }))
        }
        @if action.is_none() {
            label.tick {
                input type="checkbox" name=(HOUSE_RULES) value="yes" checked[query.get(HOUSE_RULES).is_some()];
                span { "With the campaign's house rules" small { "Otherwise it runs under the printed rules" } }
            }
        }
        details open[has_rule_values] {
            summary { "Under other rules" }
            div #rule-dials.fields data-derived { (render_parameter_controls(rule_parameters.into_iter(), query)) }
        }
    };
    Ok(html! {
        form.lab autocomplete="off" data-odds="/lab/answer" {
            section.panel.answer {
                (render_question(query, &context))
                div #odds aria-live="polite" { noscript { "The lab needs JavaScript." } }
            }
            section.panel.stack {
                (controls)
                div #extra-fields.fields data-derived { (render_extra_fields(query, &controls)) }
            }
        }
    })
}

fn list_parameter_names(parameters: &[Parameter], action: Option<&Action>, ruleset: &Ruleset) -> Vec<String> {
    let mut names = parameters
        .iter()
        .filter(|parameter| parameter.takes != ParameterType::Text)
        .map(|parameter| parameter.name.clone())
        .collect_vec();
    if let Some(action) = action.filter(|_| names.is_empty()) {
        // The form is incomplete, so there is no plan to take the parameters from.
        let keys = action.options.iter().map(|option| &option.key).chain(ruleset.pack().settings.keys());
        names.extend(keys.cloned().chain([REPEAT.into()]));
    }
    names
}

/// A control for each value of the request that has none in `controls`, so that it can be seen and removed.
fn render_extra_fields(query: &Fields, controls: &Markup) -> Markup {
    let escape = |text: &str| html! { (text) }.0;
    let has_control = |name: &str| controls.0.contains(&format!(" name=\"{}\"", escape(name)));
    let has_character = |name: &str| controls.0.contains(&format!(" name=\"who\" value=\"{}\"", escape(name)));
    html! {
        @for (name, value) in query.iter().unique() {
            @if name == "who" && !has_character(value) {
                div { (render_chip("checkbox", name, value, value, true)) }
            } @else if let Some(label) = [SET, OWN_PREFIX, OPTION_PREFIX].iter().find_map(|prefix| name.strip_prefix(prefix)) {
                @if !has_control(name) { (render_field(label, "", html! { input name=(name) value=(value); })) }
            }
        }
    }
}

/// Renders a control for each parameter. An empty control leaves the parameter unchanged.
fn render_parameter_controls<'a>(parameters: impl Iterator<Item = &'a Parameter>, query: &Fields) -> Markup {
    let render_control = |parameter: &Parameter| {
        let (name, label) = (format!("{SET}{}", parameter.name), &parameter.name);
        let (value, current_value) =
            (query.get(&name).unwrap_or_default(), parameter.now.as_ref().map(ToString::to_string).unwrap_or_default());
        let render_choices = |selected: &str, choices: Vec<&str>| {
            let choices = choices.into_iter().map(|choice| (choice, choice));
            render_select_with_value(&name, selected, [("", "As it is")].into_iter().chain(choices))
        };
        let slider_limit = current_value
            .split(' ')
            .next()
            .and_then(|count| count.parse::<i64>().ok())
            .unwrap_or(0)
            .saturating_mul(2)
            .max(30);
        let control = match &parameter.takes {
            ParameterType::Flag => {
                let selected =
                    Value::from_input(value).to_bool().map_or(value, |is_on| if is_on { "yes" } else { "no" });
                render_choices(selected, vec!["yes", "no"])
            }
            ParameterType::Choice(choices) => render_choices(value, choices.iter().map(String::as_str).collect()),
            ParameterType::Duration => render_slider(&name, label, value, &current_value, (1, slider_limit)),
            _ => {
                let bounds = (
                    parameter.min.unwrap_or(0).max(-slider_limit),
                    parameter.max.unwrap_or(slider_limit).min(slider_limit),
                );
                render_slider(&name, label, value, &current_value, bounds)
            }
        };
        render_field(label, "", control)
    };
    html! { @for parameter in parameters.filter(|parameter| parameter.takes != ParameterType::Text) { (render_control(parameter)) } }
}
