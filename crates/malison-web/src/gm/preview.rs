//! The preview of an amendment, with the prompts for any real dice that it needs.

use malison::play::RollRequest;
use malison_app::{Amendment, AmendmentReport, EntrySummary, Progress, RequestOptions};
use maud::{Markup, html};

use super::page::PageContext;
use crate::html::fields::{self, render_hidden_input};
use crate::html::{self, capitalize_first, entries, format_count};
use crate::http::error::Result;

/// Renders an error in place of the preview, so that the form below it can be corrected.
pub fn render_preview(context: &PageContext, amendment: Result<Amendment>) -> Markup {
    let render = || -> Result<Markup> {
        let (amendment, mut options) = (amendment?, context.query.parse_request_options()?);
        // The prompt's own field holds the newest answer.
        if context.query.contains("faces") {
            options.dice.answers.push(
                context.query.get("faces").filter(|_| !context.query.contains("machine")).unwrap_or_default().into(),
            );
        }
        let progress = match context.app.preview_amendment(&amendment, &mut options) {
            // A mistyped answer is asked for again.
            Err(error) if context.query.contains("faces") && options.dice.answers.pop().is_some() => {
                let Progress::RollRequired(roll) = context.app.preview_amendment(&amendment, &mut options)? else {
                    return Err(error.into());
                };
                return Ok(html! { (html::render_error(&error)) (render_prompt(context, &roll, &options)) });
            }
            progress => progress?,
        };
        Ok(match progress {
            Progress::RollRequired(roll) => render_prompt(context, &roll, &options),
            Progress::Done(report) => render_report(context, amendment, &report, &options),
        })
    };
    render().unwrap_or_else(|failure| html::render_error(&failure.error))
}

/// The fields that repeat a preview's dice, at its revision.
fn render_dice_fields(context: &PageContext, options: &RequestOptions) -> Markup {
    html! {
        @if let Some(ask) = context.query.get("ask") { (render_hidden_input("ask", ask)) }
        @if let Some(revision) = options.expected_revision { (render_hidden_input("revision", revision)) }
        @for answer in &options.dice.answers { (render_hidden_input("answer", answer)) }
    }
}

fn render_prompt(context: &PageContext, roll: &RollRequest, options: &RequestOptions) -> Markup {
    let form_fields = context
        .query
        .0
        .iter()
        .filter(|(name, _)| !["ask", "revision", "answer", "faces", "machine"].contains(&name.as_str()));
    html! {
        form.panel.throw data-preview autocomplete="off" {
            @for (name, value) in form_fields { (render_hidden_input(name, value)) }
            (render_dice_fields(context, options))
            h2 { (roll.character) " " small { (capitalize_first(&roll.key.name)) } }
            @if !roll.against.is_empty() { p { (roll.against) } }
            (fields::render_roll_input(roll.key.dice))
            button name="machine" value="yes" formnovalidate { "Roll this one for me" }
        }
    }
}

fn render_report(
    context: &PageContext,
    amendment: Amendment,
    report: &AmendmentReport,
    options: &RequestOptions,
) -> Markup {
    let verb = if amendment.insert.is_some() { "Put it in" } else { "Amend" };
    let confirmation = html! { (render_dice_fields(context, options)) button.primary autofocus { (verb) } };
    html! {
        section.panel data-preview {
            @if amendment.strike {
                h2 { "It would be struck out" }
            } @else {
                h2 { "It would read" }
                @for entry in report.entries.iter().take(1) { (entries::render_character_summaries(&EntrySummary::from(entry))) }
            }
            h2 { "And the present would change" }
            (entries::render_state_changes(&report.changes))
            @for reason in &report.dropped { p.alert { "Could no longer happen: " (html::render_prose(reason)) } }
            div.commit {
                p.muted {
                    @if report.later_count > 0 { "This replays " (format_count(report.later_count, "later action")) ". " }
                    "One Undo takes it back."
                }
                (context.render_request_button(amendment, Some("/log"), confirmation))
            }
        }
    }
}
