//! The page of any action: its form, with its odds beside it.

use axum::Form;
use axum::extract::State;
use axum::response::Redirect;
use malison::play::Command;
use malison_app::forms::find_action;
use malison_app::odds::{OddsRequest, Overrides, SolverOptions, Subject};
use malison_app::{Amendment, build_write_request};
use maud::{Markup, html};

use super::action_form::{parse_initial_values, render_controls};
use super::page::{PageContext, PageRequest};
use super::preview::render_preview;
use super::submit::submit_form;
use crate::html::fields::{self, render_hidden_input};
use crate::html::{self, render_prose};
use crate::http::error::Result;
use crate::http::fields::Fields;
use crate::state::SharedState;

pub async fn show_page(request: PageRequest) -> Result<Markup> {
    request.render(render_page).await
}

fn render_page(context: &PageContext) -> Result<(String, Markup)> {
    let (query, before) = (&context.query, context.query.parse_number("before")?);
    let snapshot = context.app.get_snapshot(before)?;
    let ruleset = snapshot.rules.get_ruleset(&context.select_game()?.game.key)?;
    let action = find_action(ruleset, query.get_required("do")?)?;
    let (title, values) = (html::format_title(&action.key), parse_initial_values(query, &snapshot, ruleset, &action));
    let build_insertion = || {
        Ok(Amendment {
            number: before,
            insert: Some(Command::Step(query.parse_step()?).into()),
            ..Amendment::default()
        })
    };
    let body = html! {
        header.heading { h1 { (title) } p { (render_prose(&action.about)) "." } }
        @if let Some(number) = before {
            p.alert { "This goes in before entry " (number) ", and the later ones are played again on their own dice." }
            @if query.get("preview").is_some() { (render_preview(context, build_insertion())) }
        }
        // An insertion is previewed first.
        form.action method=(if before.is_some() { "get" } else { "post" }) action="/act" autocomplete="off" data-odds="/act/odds"
            data-previewed[before.is_some()] {
            div.panel.stack {
                @if let Some(number) = before { (render_hidden_input("before", number)) } @else { (context.render_submit_fields("/")) }
                (render_hidden_input("game", &ruleset.game.key)) (render_hidden_input("do", &action.key))
                (render_controls(&snapshot, ruleset, &action, &snapshot.list_candidates(ruleset, &action), &values))
            }
            section.panel.forecast {
                header {
                    h2 { "The odds" }
                    input name="then" value=[query.get("then")] list="spans" aria-label="How much later" placeholder="or later: 2 weeks";
                }
                div #odds aria-live="polite" { noscript { "The odds need JavaScript." } }
                a href="/lab" data-carry { "Take this to the odds lab" }
            }
            div.panel.commit {
                (fields::render_dice_mode())
                @if before.is_some() { button.primary name="preview" value="yes" { "See what changes" } } @else { button.primary { (title) } }
            }
        }
    };
    Ok((title, body))
}

pub async fn submit_action(State(state): State<SharedState>, Form(fields): Form<Fields>) -> Result<Redirect> {
    submit_form(
        &state,
        &fields,
        build_write_request(Command::Step(fields.parse_step()?), fields.parse_number("before")?),
    )
    .await
}

/// The odds of the form as it is, or what is wrong with it.
pub async fn show_odds(PageRequest { state, query, .. }: PageRequest) -> Markup {
    let render_odds = async {
        let subject = Subject::from_action(query.parse_step()?, query.get("then"), query.parse_number("before")?);
        let solver = SolverOptions { is_estimate: query.get("quick").is_some(), ..SolverOptions::default() };
        let job = state.with_app(|app| Ok(app.prepare_odds_job(subject, Overrides::default())?)).await?;
        state
            .workers
            .forms
            .run_job(job, move |job| {
                Ok(html::odds::render_party_odds(&job.compute_odds(&OddsRequest { solver, ..OddsRequest::default() })?))
            })
            .await
    };
    render_odds.await.unwrap_or_else(html::render_validation_hint)
}
