//! Manual adjustments to a character sheet and to the clock.

use super::submit::submit_form;
use axum::Form;
use axum::extract::State;
use axum::response::Redirect;
use malison::play::{Adjustment, Character, Command, SheetView, format_reference};
use malison_app::forms::AdjustmentChoices;
use malison_app::resolve_clock_time;
use maud::{Markup, html};

use super::page::PageContext;
use crate::html::capitalize_first;
use crate::html::fields::{render_field, render_hidden_input, render_select};
use crate::http::error::Result;
use crate::http::fields::Fields;
use crate::state::SharedState;

fn capitalize_labels(choices: &[(String, String)]) -> impl Iterator<Item = (&String, String)> {
    choices.iter().map(|(value, label)| (value, capitalize_first(label)))
}

pub fn render_forms(context: &PageContext, character: &Character, view: &SheetView) -> Markup {
    let (choices, reference) = (AdjustmentChoices::new(character, &context.snapshot.rules), format_reference(view.id));
    let render_edit_form = |edit: &str, button: &str, fields: Markup| {
        let fields = html! { (render_hidden_input("who", &reference)) (render_hidden_input("edit", edit)) (fields) button { (button) } };
        context.render_form(&format!("/characters/{}", view.id), "row edit", fields)
    };
    let render_value_field = |label: &str, placeholder: &str| {
        render_field(label, "", html! { input name="value" placeholder=(placeholder) required; })
    };
    let timers = view.due.iter().map(|timer| (&timer.reference, capitalize_first(&timer.label)));
    let fates = character
        .get_ruleset(&context.snapshot.rules)
        .game
        .fates
        .iter()
        .map(|fate| (fate.key(), capitalize_first(&fate.to_string())));
    let retire_button = html! { button { @if view.retired { "Return to play" } @else { "Retire from play" } } };
    html! {
        h2 { "Overrule the rules" }
        (render_edit_form("set", "Adjust", html! {
            (render_field("Score or effect", "", render_select("what", "", capitalize_labels(&choices.values))))
            (render_field("Change", "", render_select("how", "=", [("=", "Set to"), ("+=", "Raise by"), ("-=", "Lower by")])))
            (render_value_field("Value", "5, or d6"))
        }))
        details #more-edits {
            summary { "Timers, records, fate and name" }
            @if !view.due.is_empty() {
                (render_edit_form("timer", "Move", html! {
                    (render_field("Timer", "", render_select("what", "", timers))) (render_value_field("Due in", "2 weeks, now or off"))
                }))
            }
            @if !choices.record_kinds.is_empty() {
                (render_edit_form("add", "Give", html! {
                    (render_field("New", "", render_select("what", "", capitalize_labels(&choices.record_kinds)))) (render_value_field("Called", "Horns"))
                }))
            }
            @if !choices.records.is_empty() {
                (render_edit_form("remove", "Remove", render_field("Take away", "", render_select("value", "", capitalize_labels(&choices.records)))))
            }
            (render_edit_form("set", "Decree", html! {
                (render_hidden_input("what", "fate"))
                (render_field("Fate", "", render_select("value", view.fate.key(), fates)))
                (render_field("And undo its cause", "", html! { input name="also" placeholder="as in ci=10"; }))
            }))
            (render_edit_form("rename", "Rename", render_value_field("New name", "")))
            (context.render_request_button(Command::Retire { who: reference.clone(), back: view.retired }, None, retire_button))
        }
    }
}

pub async fn adjust_character(State(state): State<SharedState>, Form(fields): Form<Fields>) -> Result<Redirect> {
    let (who, value) = (fields.get_required("who")?.to_owned(), fields.get_required("value")?.to_owned());
    let change =
        fields.get_required("what").map(|target| format!("{target}{}{value}", fields.get("how").unwrap_or("=")));
    let mut adjustment = Adjustment { who: vec![who.clone()], ..Adjustment::default() };
    match fields.get_required("edit")? {
        "rename" => return submit_form(&state, &fields, Command::Rename { who, to: value }).await,
        "timer" => adjustment.timers.push(change?),
        "add" => adjustment.add.push(change?),
        "remove" => adjustment.remove.push(value),
        _ => adjustment.set.extend(fields.get_all("also").map(Into::into).chain([change?])),
    }
    submit_form(&state, &fields, Command::Adjust(adjustment)).await
}

pub async fn set_clock(State(state): State<SharedState>, Form(fields): Form<Fields>) -> Result<Redirect> {
    let now = state.with_snapshot(|snapshot| Ok(snapshot.party.now)).await?;
    submit_form(
        &state,
        &fields,
        Command::Clock { to: resolve_clock_time(now, fields.parse_number("day")?, fields.get("hour"))? },
    )
    .await
}
