//! Components of the GM's view of a character sheet.

use malison::Rules;
use malison::formatting::format_signed;
use malison::play::{Character, Gauge, SheetView};
use malison::time::format_duration;
use maud::{Markup, html};

use super::text::{capitalize_first, format_action_url, render_penalties, render_prose_with};

/// A gauge with a larger range is rendered as a bar.
const MAX_PIPS: u64 = 12;

pub fn render_secret_badge() -> Markup {
    html! { " " span.secret title="The player does not know" { "secret" } }
}

/// Returns the CSS class for how close `gauge` is to its limit.
pub fn get_severity_class(gauge: &Gauge) -> &'static str {
    match gauge.get_distance_to_limit().unsigned_abs() as f64 / gauge.from.abs_diff(gauge.limit).max(1) as f64 {
        _ if gauge.get_distance_to_limit() <= 1 => "dire",
        ..0.2 => "dire",
        ..0.4 => "uneasy",
        _ => "calm",
    }
}

pub fn render_gauge(gauge: &Gauge) -> Markup {
    let (range, min) = (gauge.from.abs_diff(gauge.limit), gauge.from.min(gauge.limit));
    let filled_count = gauge.value.saturating_sub(min).max(0).unsigned_abs().min(range);
    html! {
        div class={ "gauge " (get_severity_class(gauge)) } {
            span { (capitalize_first(&gauge.label)) }
            b { (gauge.value) }
            @if range <= MAX_PIPS {
                span.pips aria-hidden="true" { @for pip in 0..range.max(1) { i.on[pip < filled_count] {} } }
            } @else {
                svg.bar aria-hidden="true" { rect height="100%" width={ (filled_count.saturating_mul(100) / range) "%" } {} }
            }
            small {
                (gauge.fate.as_ref().map_or("danger", |fate| fate.key())) " at " (gauge.limit)
            }
        }
    }
}

/// Renders the alerts, linking each action that they name. A reminder's action may be for other characters to take.
pub fn render_alerts(rules: &Rules, character: &Character, sheet: &SheetView) -> Markup {
    let action_name = |action_name: &str| {
        let is_own = character.reminders.iter().all(|reminder| reminder.action != action_name);
        match character.get_ruleset(rules).find_action(action_name) {
            Some(action) => {
                html! { a href=(format_action_url(&sheet.game, &action.key, is_own.then_some(&sheet.name))) { (action_name) } }
            }
            None => html! { code { (action_name) } },
        }
    };
    html! { @for alert in &sheet.alerts { p.alert { (render_prose_with(alert, action_name)) } } }
}

/// Renders the active effects with their remaining durations, and the resulting roll modifiers.
pub fn render_effects(sheet: &SheetView, is_detailed: bool) -> Markup {
    let modifiers: Vec<_> = sheet.figures.iter().filter(|derived| derived.modifier && derived.value != 0).collect();
    html! {
        @if !sheet.effects.is_empty() {
            ul.lines { @for effect in &sheet.effects {
                li {
                    span title=(effect.text) { (effect.format_name()) @if effect.secret { (render_secret_badge()) } }
                    small { (effect.format_remaining_duration()) }
                    @if is_detailed { p { (effect.text) } }
                }
            } }
        }
        @if !modifiers.is_empty() { (render_penalties(modifiers.iter().map(|derived| (format_signed(derived.value), &*derived.label)))) }
    }
}

/// Renders the last `max_count` records or, if it is `None`, all records with their descriptions.
pub fn render_records(sheet: &SheetView, max_count: Option<usize>) -> Markup {
    let skipped_count = max_count.map_or(0, |max_count| sheet.records.len().saturating_sub(max_count));
    html! {
            @if !sheet.records.is_empty() {
                ul.lines.records {
                    @for record in &sheet.records[skipped_count..] {
                        li {
                            span { (capitalize_first(&record.name)) @if record.secret { (render_secret_badge()) } }
                            small { @if record.summary.is_empty() { (record.kind) } @else { (record.summary) } }
                            @if max_count.is_none() {
                                @if !record.symptom.is_empty() { p { "First sign: " (record.symptom) } }
                                @if !record.note.is_empty() { p { (record.note) } }
    @if !record.secret_note.is_empty() { p { (record.secret_note) (render_secret_badge()) } }
                            }
                        }
                    }
                    @if skipped_count > 0 { li { small { "and " (skipped_count) " more" } } }
                }
            }
        }
}

/// Renders `timers`, each with its character's name if one is given.
pub fn render_timers<'a>(timers: impl Iterator<Item = (Option<&'a str>, &'a malison::play::TimerView)>) -> Markup {
    html! {
        ul.lines { @for (name, timer) in timers {
            li {
                span { @if let Some(name) = name { strong { (name) } " " (timer.label) } @else { (capitalize_first(&timer.label)) } }
                small { "in " (format_duration(timer.left)) }
            }
        } }
    }
}
