//! The page that corrects an entry: a form, and then a preview to confirm.

use axum::extract::Path;
use itertools::Itertools;
use malison::play::{EventGroup, RollResult, Step};
use malison_app::forms::EntryForm;
use malison_app::{Amendment, EntryPage};
use maud::{Markup, html};

use super::action_form::render_controls;
use super::log;
use super::page::{PageContext, PageRequest};
use super::preview::render_preview;
use crate::html::fields::{self, render_hidden_input};
use crate::html::{self, entries};
use crate::http::error::Result;
use crate::http::fields::Fields;

/// The prefix of the fields that change a roll.
const ROLL_PREFIX: &str = "die.";

pub async fn show_page(Path(number): Path<i64>, request: PageRequest) -> Result<Markup> {
    request.render(move |context| Ok((format!("Amend entry {number}"), render_page(context, number)?))).await
}

fn parse_amendment(query: &Fields, number: i64, form: Option<&EntryForm>) -> Result<Amendment> {
    if query.get("strike").is_some() {
        return Ok(Amendment { number: Some(number), strike: true, ..Amendment::default() });
    }
    let dice = query
        .strip_prefix(ROLL_PREFIX)
        .filter_map(|(roll_number, faces)| Some((roll_number.parse().ok()?, faces.into())))
        .collect();
    let changes = form.map(|form| form.build_amendment(&query.parse_values())).transpose()?;
    Ok(Amendment { number: Some(number), dice, ..changes.unwrap_or_default() })
}

fn render_entry_controls(form: &EntryForm, edited: Option<&Fields>) -> Result<Markup> {
    let (snapshot, values) = (&form.before, edited.map_or_else(|| form.values.clone(), Fields::parse_values));
    let ruleset = snapshot.rules.get_ruleset(&form.game)?;
    let candidates =
        if form.values.who.is_empty() { Vec::new() } else { snapshot.list_candidates(ruleset, &form.action) };
    Ok(render_controls(snapshot, ruleset, &form.action, &candidates, &values))
}

fn render_page(context: &PageContext, number: i64) -> Result<Markup> {
    let (query, page, form) =
        (&context.query, log::load_entry_page(context, number)?, context.app.get_entry_form(number)?);
    let edited = query.get("preview").map(|_| query);
    Ok(html! {
        div.stack.narrow {
            header.heading { h1 { "Amend entry " (number) } p { (html::capitalize_first(&page.summary.summary)) } }
            (render_insertion_menu(context, number))
            @if edited.is_some() || query.get("strike").is_some() { (render_preview(context, parse_amendment(query, number, form.as_ref()))) }
            form.panel.stack data-previewed autocomplete="off" {
                (render_hidden_input("from", page.offset))
                @if let Some(form) = &form { (render_entry_controls(form, edited)?) }
                (render_roll_inputs(&page, query))
                p.muted { "Every die that you leave alone is kept, here and in later entries. For any new roll:" }
                div.commit {
                    (fields::render_dice_mode())
                    button.primary[edited.is_none()] name="preview" value="yes" { "See what changes" }
                    button name="strike" value="yes" formnovalidate { "It never happened…" }
                }
            }
        }
    })
}

/// Renders the events, with an input for each roll.
fn render_roll_inputs(page: &EntryPage, query: &Fields) -> Markup {
    let roll_count = page.scenes.iter().flat_map(EventGroup::iter_rolls).count();
    let render_input = |group: &EventGroup, roll: &RollResult| {
        let (name, label) = (
            format!("{ROLL_PREFIX}{}", roll.number),
            format!("{}. {}: {}", roll.number, group.name, roll.format_purpose()),
        );
        html! { input name=(name) value=[query.get(&name)] placeholder=(roll.faces.iter().join("+")) aria-label=(label); }
    };
    html! {
        @if roll_count > 0 {
            details open[roll_count <= 12 || page.offset > 0 || query.strip_prefix(ROLL_PREFIX).next().is_some()] {
                summary { "Change a die" }
                ol.scenes.rerolls { @for group in page.scenes.iter().filter(|group| group.iter_rolls().next().is_some()) {
                    li {
                        (entries::render_group_heading(group))
                        @for event in group.beats.iter().filter(|event| !event.dice.is_empty()) {
                            p { @for roll in &event.dice { (render_input(group, roll)) } (entries::render_event(event)) }
                        }
                    }
                } }
                (log::render_pagination(page, ""))
            }
        }
    }
}

/// Renders the links that insert an action before entry `number`.
fn render_insertion_menu(context: &PageContext, number: i64) -> Markup {
    let before = number.to_string();
    let render_link = |game: &str, action: &str| {
        let url = html::format_url("/act", [("game", game), ("do", action), ("before", &before)]);
        html! { li { a href=(url) { strong { (html::format_title(action)) } } } }
    };
    html! {
        div.actions {
            details.menu {
                summary.button { "Put a forgotten action before it" }
                ul { @for ruleset in context.snapshot.list_played_games() {
                    @for action in ruleset.actions.iter().map(|action| &*action.key).chain([Step::ADVANCE]) {
                        (render_link(&ruleset.game.key, action))
                    }
                } }
            }

        }
    }
}
