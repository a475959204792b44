//! The log, and one entry of it in full.

use axum::extract::Path;
use malison_app::{EntryPage, Pagination};
use maud::{Markup, html};

use super::page::{PageContext, PageRequest};
use crate::html::{capitalize_first, entries};
use crate::http::error::Result;

const ENTRIES_PER_PAGE: usize = 10;
const GROUPS_PER_PAGE: usize = 100;

pub async fn show_page(request: PageRequest) -> Result<Markup> {
    request.render(|context| Ok(("Log".into(), render_entry_list(context)?))).await
}

fn render_entry_list(context: &PageContext) -> Result<Markup> {
    let before = context.query.parse_number::<i64>("before")?;
    let summaries = context.app.list_entry_summaries(before, Some(ENTRIES_PER_PAGE))?;
    Ok(html! {
        div #log.stack.narrow data-live {
            header.heading { h1 { "The log" } p { "Everything that has happened, newest first, with every die." } }
            @if let Some(changes) = context.follows_own_change().then(|| context.app.get_last_amendment_changes()).transpose()?.flatten() {
                section.panel { h2 { "What that changed" } (entries::render_state_changes(&changes)) p.muted { "One Undo takes it back." } }
            }
            h2.unseen { "Entries" }
            @for summary in &summaries { div.panel { (entries::render_entry(summary)) } }
            @if summaries.is_empty() { p.quiet { "Nothing has happened yet." } }
            p.links {
                @if let Some(before) = before.filter(|before| *before <= context.snapshot.number) {
                    a href={ "/log?before=" (before + ENTRIES_PER_PAGE as i64) } { "Newer" }
                }
                @if let Some(last) = summaries.last().filter(|last| last.number > 1) {
                    a href={ "/log?before=" (last.number) } { "Older" }
                }
            }
        }
    })
}

pub async fn show_entry(Path(number): Path<i64>, request: PageRequest) -> Result<Markup> {
    request.render(move |context| Ok((format!("Entry {number}"), render_entry_details(context, number)?))).await
}

/// The page of an entry that the URL selects.
pub fn load_entry_page(context: &PageContext, number: i64) -> Result<EntryPage> {
    let pagination =
        Pagination { offset: context.query.parse_number("from")?.unwrap_or(0), count: Some(GROUPS_PER_PAGE) };
    Ok(context.app.get_entry_page(number, pagination)?)
}

fn render_entry_details(context: &PageContext, number: i64) -> Result<Markup> {
    let entry_page = load_entry_page(context, number)?;
    let (summary, entry_url) = (&entry_page.summary, format!("/log/{number}"));
    Ok(html! {
        div #entry.stack.narrow data-live {
            header.heading {
                h1 { "Entry " (number) }
                p { (capitalize_first(&summary.summary)) }
                p { (entries::render_entry_time(summary)) " · " a href={ (entry_url) "/amend" } { "Amend" } }
            }
            section.panel { h2 { "In brief" } (entries::render_character_summaries(summary)) }
            section.panel {
                h2 { "The dice" }
                div data-unfolded { (entries::render_event_groups(&entry_page.scenes)) (render_pagination(&entry_page, &entry_url)) }
            }
        }
    })
}

/// Renders the links to the previous and next pages of a long entry.
pub fn render_pagination(EntryPage { summary, offset, scenes }: &EntryPage, entry_url: &str) -> Markup {
    let end = offset.saturating_add(scenes.len());
    html! {
        @if scenes.len() < summary.scene_count {
            p.links {
                @if *offset > 0 { a href={ (entry_url) "?from=" (offset.saturating_sub(GROUPS_PER_PAGE)) } { "Earlier" } }
                span.muted { "Events " (offset.saturating_add(1)) " to " (end) " of " (summary.scene_count) }
                @if end < summary.scene_count { a href={ (entry_url) "?from=" (end) } { "Later" } }
            }
        }
    }
}
