//! Prompts for physical dice, one roll at a time, entered by the GM or delegated to a player.

use super::submit::redirect_after_request;
use axum::Form;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use malison::ErrorKind;
use malison_app::{RollPrompt, RollReply};
use maud::{Markup, html};

use super::page::{PageContext, PageRequest};
use crate::html::fields::{self, render_hidden_input};
use crate::html::{capitalize_first, entries};
use crate::http::error::Result;
use crate::http::fields::Fields;
use crate::state::SharedState;

pub async fn show_page(request: PageRequest) -> Result<Response> {
    let status = request.state.with_app(|app| Ok(app.get_status()?)).await?;
    let Some(prompt) = status.waiting else {
        return Ok(Redirect::to(&format!("/?done={}", status.revision)).into_response());
    };
    Ok(request.render(move |context| Ok(("Roll".into(), render_body(context, &prompt)?))).await.into_response())
}

fn render_body(context: &PageContext, prompt: &RollPrompt) -> Result<Markup> {
    let RollPrompt { ticket, summary, roll: request, is_delegated, previous_roll, revision } = prompt;
    let has_link = context.app.list_player_links()?.contains_key(&request.key.who);
    let groups: Vec<_> = request.so_far.iter().filter(|group| !group.beats.is_empty()).collect();
    let render_reply_button =
        |value: &str, label: &str| html! { button name="reply" value=(value) formnovalidate { (label) } };
    Ok(html! {
        div #prompt.rolling data-live {
            form.panel.throw method="post" action="/roll" autocomplete="off" {
                (render_hidden_input("ticket", ticket))
                p.muted { (summary) }
                h1 { (request.character) " " small { (capitalize_first(&request.key.name)) } }
                @if !request.against.is_empty() { p { (request.against) } }
                @if *is_delegated {
                    p.die.awaited { span { (request.key.dice) } }
                    p role="status" { "Their player is rolling. They see only the die." }
                    (render_reply_button("take", "Take it back"))
                } @else {
                    (fields::render_roll_input(request.key.dice))
                    div.row {
                        @if has_link { (render_reply_button("hand", "Hand it to the player")) }
                        (render_reply_button("machine", "Roll this one for me"))
                        (render_reply_button("rest", "Roll all the rest"))
                    }
                    @if !has_link {
                        small { "To hand rolls over, " a href="/players" { "give the player a link" } "." }
                    }
                }
                div.row {
                    @if let Some(previous_roll) = previous_roll {
                        button.plain name="reply" value="back" formnovalidate { "Take back the " (previous_roll.sum_faces()) }
                    }
                    button.plain name="reply" value="off" formnovalidate { "Call the action off" }
                }
            }
            @if *revision != context.status.revision {
                p.alert { "The campaign has changed. The dice so far stand, and the next one works them out afresh." }
            } @else if !groups.is_empty() {
                section.panel { h2 { "So far, newest first" } (entries::render_event_groups(groups.into_iter().rev())) }
            }
        }
    })
}

pub async fn answer_roll(State(state): State<SharedState>, Form(fields): Form<Fields>) -> Result<Redirect> {
    let ticket = fields.get_required("ticket")?.to_owned();
    let reply = match fields.get("reply") {
        Some("off") => None,
        Some("hand") => Some(RollReply::Delegate(true)),
        Some("take") => Some(RollReply::Delegate(false)),
        Some("back") => Some(RollReply::Back),
        Some("rest") => Some(RollReply::RollRemaining),
        Some("machine") => Some(RollReply::Faces(String::new())),
        _ => Some(RollReply::Faces(fields.get_required("faces")?.into())),
    };
    let result = state.with_app(move |app| match reply {
        Some(reply) => Ok(redirect_after_request(&app.answer_roll(&ticket, reply)?, "/")),
        None => Ok(app.cancel_request(&ticket).map(|()| Redirect::to("/"))?),
    });
    match result.await {
        // A prompt that is already answered redirects to the next one.
        Err(failure) if failure.error.kind() == ErrorKind::Conflict => Ok(Redirect::to("/roll")),
        result => result,
    }
}
