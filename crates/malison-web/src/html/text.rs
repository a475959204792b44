//! Text, links and small lists.

use itertools::Itertools;
pub use malison::formatting::{capitalize_first, format_count};
use maud::{Markup, html};

/// Renders engine text, in which names are delimited by backticks.
pub fn render_prose(text: &str) -> Markup {
    render_prose_with(text, |name| html! { code { (name) } })
}

pub fn render_prose_with(text: &str, render_name: impl Fn(&str) -> Markup) -> Markup {
    html! { @for (index, part) in text.split('`').enumerate() { @if index % 2 == 0 { (part) } @else { (render_name(part)) } } }
}

/// Formats a key such as `end-fight` as a heading.
pub fn format_title(key: &str) -> String {
    capitalize_first(&key.replace(['-', '_'], " "))
}

/// Appends the URL-encoded `query` to `path`.
pub fn format_url<'a>(path: &str, query: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    form_urlencoded::Serializer::for_suffix(format!("{path}?"), path.len() + 1).extend_pairs(query).finish()
}

/// Returns the URL of the form for `action`.
pub fn format_action_url(game: &str, action: &str, character_name: Option<&str>) -> String {
    format_url(
        "/act",
        [("game", game), ("do", action)]
            .into_iter()
            .chain(character_name.map(|character_name| ("who", character_name))),
    )
}

pub fn render_error(error: &malison::Error) -> Markup {
    html! {
        @if error.diagnostics().is_empty() {
            p.problem role="alert" { (render_prose(&capitalize_first(&error.to_string()))) }
        } @else {
            pre.problem role="alert" { (error.render()) }
        }
    }
}

/// Renders net modifiers, grouping consecutive labels that have the same value.
pub fn render_penalties<'a>(modifiers: impl Iterator<Item = (String, &'a str)>) -> Markup {
    let groups = modifiers.chunk_by(|(value, _)| value.clone());
    html! {
        ul.penalties {
            @for (value, group) in &groups { li { b { (value) } span { (group.map(|(_, label)| label).join(" · ")) } } }
        }
    }
}

pub fn render_scores<'a>(scores: impl Iterator<Item = (&'a str, Markup)>) -> Markup {
    html! {
        dl.scores { @for (label, value) in scores {
            div { dt { (capitalize_first(label)) } dd { @if value.0.is_empty() { "yes" } @else { (value) } } }
        } }
    }
}

/// Renders a link to `path` for each game.
pub fn render_game_tabs(path: &str, rules: &malison::Rules, current: &malison::pack::Ruleset) -> Markup {
    html! {
        nav.tabs aria-label="Games" { @for game in rules.rulesets().iter().map(|ruleset| &ruleset.game) {
            a href=(format_url(path, [("game", &*game.key)])) aria-current=[(game.key == current.game.key).then_some("page")] {
                (game.label)
            }
        } }
    }
}

/// Renders the reason that a form has no odds yet. Incomplete forms are normal, so it is not styled as an error.
pub fn render_validation_hint(failure: crate::http::error::HttpError) -> Markup {
    let error = &failure.error;
    html! { @if error.diagnostics().is_empty() { p.quiet { (render_prose(&capitalize_first(&error.to_string()))) } } @else { pre.quiet { (error.render()) } } }
}
