//! The front page: a summary of the party, the available actions, and the latest entry.

use itertools::Itertools;
use malison::pack::{Action, Ruleset};
use malison::play::{Character, Command, SheetView, Step};
use malison::time::MINUTE;
use maud::{Markup, html};

use super::new_character;
use super::page::{PageContext, PageRequest};
use crate::html::fields::{self, render_hidden_input};
use crate::html::{self, entries, format_action_url, sheet};
use crate::http::error::Result;

const MAX_LISTED_TIMERS: usize = 8;
const MAX_LISTED_RECORDS: usize = 4;

pub async fn show_page(request: PageRequest) -> Result<Markup> {
    request.render(|context| Ok(("Party".into(), html! { div #party data-live { (render_body(context)?) } }))).await
}

fn render_body(context: &PageContext) -> Result<Markup> {
    let (party, rules) = (&context.snapshot.party, &context.snapshot.rules);
    if party.characters.is_empty() {
        return Ok(new_character::render_welcome(context));
    }
    let (retired, active): (Vec<_>, Vec<_>) = party.characters.iter().partition(|character| character.retired);
    let sheets = active.iter().map(|character| character.build_sheet_view(rules)).collect_vec();
    let due = sheets.iter().flat_map(|sheet| sheet.due.iter().map(|due| (Some(sheet.name.as_str()), due)));
    let omitted_count = due.clone().count().saturating_sub(MAX_LISTED_TIMERS);
    let due = due.k_smallest_by_key(MAX_LISTED_TIMERS, |(name, due)| (due.at, *name)).collect_vec();
    Ok(html! {
        h1.unseen { "The party" }
        div.table.fresh[context.follows_own_change()] {
            section.doings aria-label="Actions" { @for ruleset in context.snapshot.list_played_games() { (render_action_links(ruleset, None)) } }
            section.party aria-label="Characters" {
                div.cards {
                    @for (character, sheet) in active.iter().zip(&sheets) { (render_character_card(context, character, sheet)) }
                }
                div.links {
                    a href="/characters/new" { "Add a character" }
                    @for character in retired { a href={ "/characters/" (character.id) } { (character.name) " (retired)" } }
                    @if active.iter().any(|character| !character.reminders.is_empty()) {
                        (context.render_request_button(Command::Dismiss, None, html! { button.plain { "Dismiss reminders" } }))
                    }
                }
            }
            div.side {
                section.panel.time { h2 { "Let time pass" } (render_pending_actions(context)) (render_clock_forms(context, context.select_game()?)) }
                @if !due.is_empty() {
                    section.panel.due {
                        h2 { "Due" }
                        (sheet::render_timers(due.into_iter()))
                        @if omitted_count > 0 { small.muted { "And " (omitted_count) " later, on each character's page." } }
                    }
                }
                section.panel.latest {
                    h2 { "Latest" }
                    @for summary in context.app.list_entry_summaries(None, Some(1))? { (entries::render_entry(&summary)) }
                }
            }
        }
    })
}

/// Renders a link to the form of each action in `ruleset`, with the main action first.
pub fn render_action_links(ruleset: &Ruleset, character_name: Option<&str>) -> Markup {
    let format_url = |action: &Action| format_action_url(&ruleset.game.key, &action.key, character_name);
    let Some(main_action) = ruleset.get_main_action() else { return html! {} };
    html! {
        div.actions {
            a.button.primary href=(format_url(main_action)) title=(main_action.about) { (html::format_title(&main_action.key)) "…" }
            details.menu id={ "actions-" (ruleset.game.key) } {
                summary.button { "Other actions" }
                ul { @for action in ruleset.actions.iter().filter(|action| action.key != main_action.key) {
                    li { a href=(format_url(action)) {
                        strong { (html::format_title(&action.key)) } " " small { (html::render_prose(&action.about)) }
                    } }
                } }
            }
            @if character_name.is_none() { span.game { (ruleset.game.label) } }
        }
    }
}

fn render_character_card(context: &PageContext, character: &Character, view: &SheetView) -> Markup {
    let rules = &context.snapshot.rules;
    let gauges = character.list_gauges(rules);
    // Tracks such as short-term points and Wounds have no limit, but the GM still needs to see them.
    let game = &character.get_ruleset(rules).game;
    let overflows = |key: &str| game.find_track(key).is_some_and(|index| game.tracks[index].reports_overflow);
    let extra_tracks = view.tracks.iter().filter(|track| track.secret || overflows(&track.key));
    let extra_tracks = extra_tracks.filter(|track| gauges.iter().all(|gauge| gauge.key != track.key));
    html! {
        article.card.gone[!view.fate.is_alive()] {
            h2 { a href={ "/characters/" (view.id) } { (view.name) } }
            @if !view.fate.is_alive() { p.fate { "Is " (view.fate) "." } }
            div.gauges { @for gauge in &gauges { (sheet::render_gauge(gauge)) } }
            @for track in extra_tracks { p.aside[track.secret] { (html::capitalize_first(&track.label)) " " b { (track.text) } } }
            (sheet::render_alerts(rules, character, view))
            (sheet::render_effects(view, false))
            (sheet::render_records(view, Some(MAX_LISTED_RECORDS)))
        }
    }
}

/// Renders the pending actions, such as `leave` for an open exposure, above the clock forms.
fn render_pending_actions(context: &PageContext) -> Markup {
    html! {
        @for ((game, action), names) in context.snapshot.list_pending_actions() {
            p.alert { "Still to " a href=(format_action_url(game, &action, None)) { (action) } ": " (names.iter().join(", ")) "." }
        }
    }
}

fn render_clock_forms(context: &PageContext, ruleset: &Ruleset) -> Markup {
    let render_advance_form = |class, fields| {
        context.render_form("/act", class, html! { (render_hidden_input("do", Step::ADVANCE)) (fields) })
    };
    let short_units = ruleset.game.calendar.units.iter().filter(|(_, unit_seconds)| (2..MINUTE).contains(unit_seconds));
    let units = short_units.map(|(unit, _)| unit.as_str()).chain(["minute", "hour", "day", "week"]);
    html! {
        (render_advance_form("spans", html! {
            @for duration in units.map(|unit| format!("1 {unit}")) { button name="o.by" value=(duration) { (duration) } }
        }))
        (render_advance_form("stack", html! {
            div.row {
                input #by name="o.by" list="spans" placeholder="or any span: 3 days" aria-label="How long" required;
                button { "Advance" }
                (fields::render_duration_list(&ruleset.game))
            }
            div.row {
                button name="until" value="yes" formnovalidate { "Until something happens" }
                a href=(format_action_url(&ruleset.game.key, Step::ADVANCE, None)) { "With odds…" }
            }
            small.muted { "It stops at a mutation, a discovery or an end, within the span typed or else a year." }
            (fields::render_dice_mode())
        }))
    }
}
