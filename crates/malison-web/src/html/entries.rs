//! Log entries: their summaries and their detailed events.

use malison::play::{Event, EventGroup, NO_CHARACTER, Step};
use malison::time::{format_duration, format_timestamp};
use malison_app::{CharacterSummary, EntrySummary, StateChanges};
use maud::{Markup, html};

use super::text::{capitalize_first, format_count, render_prose};

pub fn render_event(event: &Event) -> Markup {
    let failed = event.is_failure();
    html! {
        span.beat.failed[failed == Some(true)].passed[failed == Some(false)].milestone[event.milestone] {
            (render_prose(&capitalize_first(&event.to_string())))
        }
    }
}

/// Renders the character name, title and timestamp of `group`.
pub fn render_group_heading(group: &EventGroup) -> Markup {
    html! { p.who { strong { (group.name) } " " (group.title) " " small { (format_timestamp(group.at)) } } }
}

/// Renders every event of the groups, with its rolls and arithmetic.
pub fn render_event_groups<'a>(groups: impl IntoIterator<Item = &'a EventGroup>) -> Markup {
    html! {
        ol.scenes { @for group in groups {
            li {
                (render_group_heading(group))
                @for line in group.split_lines() { p { @for event in line { (render_event(event)) } } }
            }
        } }
    }
}

fn render_changes(changes: &[String]) -> Markup {
    html! { @if !changes.is_empty() { p.changes { @for change in changes { span { (change) } " " } } } }
}

/// Renders an amendment's changes to the current state of `characters`.
pub fn render_state_changes(characters: &[StateChanges]) -> Markup {
    html! {
        ul.gists { @for character in characters { li { p.who { strong { (character.name) } } (render_changes(&character.changes)) } } }
        @if characters.is_empty() { p.quiet { "Nothing." } }
    }
}

fn render_character_summary(summary: &CharacterSummary) -> Markup {
    html! {
        li {
            p.who {
                @if summary.id == NO_CHARACTER { strong { (summary.name) } } @else { a href={ "/characters/" (summary.id) } { (summary.name) } } " " (summary.title)
                @if summary.test_count > 0 { " " small { "failed " (summary.failure_count) " of " (format_count(summary.test_count, "test")) } }
            }
            (render_changes(&summary.changes))
            @for highlight in &summary.highlights { p.highlight { (render_event(highlight)) } }
            @if summary.omitted_count > 0 { p.muted { "And " (summary.omitted_count) " more, among the dice." } }
        }
    }
}

/// Renders an entry's outcome for each character.
pub fn render_character_summaries(summary: &EntrySummary) -> Markup {
    html! {
        ul.gists { @for character in &summary.characters { (render_character_summary(character)) } }
        @if summary.characters.is_empty() && summary.summary.starts_with(Step::ADVANCE) { p.quiet { "Nothing happens." } }
    }
}

/// Renders an entry's start time and duration.
pub fn render_entry_time(summary: &EntrySummary) -> Markup {
    html! {
        (capitalize_first(&format_timestamp(summary.start)))
        @if summary.end > summary.start { " · " (format_duration(summary.end - summary.start)) }
        @if summary.amended { " · amended" }
    }
}

/// Renders an entry's summary. Its events are fetched when the `details` element is opened.
pub fn render_entry(summary: &EntrySummary) -> Markup {
    let entry_url = format!("/log/{}", summary.number);
    html! {
        article.entry {
            header {
                h3 { a href=(entry_url) { span.number { "#" (summary.number) } " " (capitalize_first(&summary.summary)) } }
                small { (render_entry_time(summary)) }
            }
            (render_character_summaries(summary))
            footer {
                @if summary.scene_count > 0 {
                    details id={ "dice-" (summary.number) } data-unfold=(entry_url) {
                        summary { "The dice" }
                        div { a href=(entry_url) { "Read " (format_count(summary.scene_count, "event")) } }
                    }
                }
                a href={ (entry_url) "/amend" } aria-label={ "Amend entry " (summary.number) } { "Amend" }
            }
        }
    }
}
