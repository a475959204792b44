//! A character's page: the sheet, track charts, history and secrets.

use axum::extract::Path;
use itertools::Itertools;
use malison::play::{Character, CharacterId, Command, SheetView, format_reference};
use malison_app::Pagination;
use maud::{Markup, html};

use super::page::{PageContext, PageRequest};
use super::{adjust, party};
use crate::html::{self, capitalize_first, chart, entries, sheet};
use crate::http::error::Result;

const GROUPS_PER_PAGE: usize = 8;

pub async fn show_page(Path(id): Path<CharacterId>, request: PageRequest) -> Result<Markup> {
    request
        .render(move |context| {
            let character = context.snapshot.party.get_character(id);
            render_page(
                context,
                character.ok_or_else(|| malison::error!(NotFound, "there is no character with id {id}", id = id))?,
            )
        })
        .await
}

fn render_page(context: &PageContext, character: &Character) -> Result<(String, Markup)> {
    let rules = &context.snapshot.rules;
    let (view, ruleset, gauges) =
        (character.build_sheet_view(rules), character.get_ruleset(rules), character.list_gauges(rules));
    let charts: Vec<_> = gauges
        .iter()
        .map(|gauge| context.app.list_track_changes(character, &gauge.key).map(|changes| (gauge, changes)))
        .filter_ok(|(_, changes)| changes.len() > 1 || changes.iter().any(|change| change.previous_value.is_some()))
        .try_collect()?;
    let body = html! {
        header.heading #name data-live {
            h1 { (view.name) }
            p { (ruleset.game.label) @if view.retired { " · retired" } }
            @if !view.fate.is_alive() { p.fate { "Is " (view.fate) "." } }
            @if character.is_in_play() { (party::render_action_links(ruleset, Some(&view.name))) }
        }
        div.columns {
            div.stack {
                section.panel #sheet data-live {
                    h2 { "Sheet" }
                    div.gauges { @for gauge in &gauges { (sheet::render_gauge(gauge)) } }
                    (sheet::render_alerts(rules, character, &view))
                    (render_details(&view))
                }
                section.panel #secrets data-live { (render_secret_toggles(context, character)) }
                section.panel #edits data-live { (adjust::render_forms(context, character, &view)) }
            }
            div.stack #past data-live {
                section.panel {
                    h2 { "Decline" }
                    @for (gauge, changes) in &charts { (chart::render_track_chart(gauge, changes)) }
                    @if charts.is_empty() { p.quiet { "None so far." } }
                }
                section.panel { h2 { "History, newest first" } (render_history(context, view.id)?) }
            }
        }
    };
    Ok((view.name, body))
}

fn render_details(view: &SheetView) -> Markup {
    let tracks = view.tracks.iter().filter(|track| track.limit.is_none()).map(|track| {
        let value = html! {
            (capitalize_first(&track.text))
            @if let Some(believed) = track.believed { " " small { "believes " (believed) } }
            @if track.secret { (sheet::render_secret_badge()) }
        };
        (&*track.label, value)
    });
    let derived_values = view.figures.iter().filter(|derived| !derived.modifier);
    let headings = view.records.iter().map(|record| &record.heading).unique().join(", ");
    html! {
        (html::render_scores(tracks.chain(derived_values.map(|derived| (&*derived.label, html! { (derived.value) })))))
        @if !view.effects.is_empty() { h2 { "Effects" } }
        (sheet::render_effects(view, true))
        @if !view.records.is_empty() { h2 { (capitalize_first(&headings)) } (sheet::render_records(view, None)) }
        @if !view.due.is_empty() { h2 { "Due" } (sheet::render_timers(view.due.iter().map(|due| (None, due)))) }
    }
}

fn render_secret_toggles(context: &PageContext, character: &Character) -> Markup {
    let toggles = character.list_secrets(&context.snapshot.rules).into_iter().enumerate().map(|(index, secret)| {
        let (id, hide) = (format!("secret-{index}"), secret.revealed);
        let button = html! { button.toggle id=(id) aria-pressed=(hide) { (capitalize_first(&secret.label)) } };
        context.render_request_button(
            Command::Reveal { who: format_reference(character.id), what: vec![secret.reference], hide },
            None,
            button,
        )
    });
    html! {
        h2 { "What the player may see" }
        p.muted { "Press a secret to reveal it, and again to hide it. " a href="/players" { "Their link" } }
        div.chips { @for toggle in toggles { (toggle) } }
    }
}

fn render_history(context: &PageContext, id: CharacterId) -> Result<Markup> {
    let offset = context.query.parse_number("skip")?.unwrap_or(0);
    let groups =
        context.app.list_history(&format_reference(id), Pagination { offset, count: Some(GROUPS_PER_PAGE + 1) })?;
    Ok(html! {
        (entries::render_event_groups(groups.iter().take(GROUPS_PER_PAGE)))
        p.links {
            @if offset > 0 { a href={ "?skip=" (offset.saturating_sub(GROUPS_PER_PAGE)) "#past" } { "Newer" } }
            @if groups.len() > GROUPS_PER_PAGE { a href={ "?skip=" (offset + GROUPS_PER_PAGE) "#past" } { "Older" } }
        }
    })
}
