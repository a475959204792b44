//! The player view. It is rendered only from a [`PlayerState`], which holds only what the player knows.

use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::StatusCode;
use axum::response::{Redirect, Response};
use axum::routing::{get, post};
use axum::{Form, Json, Router};
use malison::error;
use malison::play::{PlayerView, PlayerViewItem};
use malison_app::{DelegatedRoll, PlayerState};
use maud::{Markup, html};

use crate::html::{self, fields, layout};
use crate::http::error::{HttpError, Result};
use crate::http::fields::Fields;
use crate::http::limits::MAX_ROLL_BYTES;
use crate::state::SharedState;
use crate::state::live::{MAX_PLAYER_STREAMS, PlayerSubscription};

pub fn build_routes() -> Router<SharedState> {
    Router::new()
        .route("/p/{secret}", get(show_page))
        .route("/p/{secret}/view.json", get(get_state))
        .route("/p/{secret}/events", get(stream_events))
        .route("/p/{secret}/roll", post(answer_roll).layer(DefaultBodyLimit::max(MAX_ROLL_BYTES)))
}

/// Campaign errors may quote a character sheet, so they are replaced with a generic error.
async fn find_subscription(state: &SharedState, secret: &str) -> Result<PlayerSubscription> {
    let to_generic_error =
        |_| HttpError::new(StatusCode::SERVICE_UNAVAILABLE, error!(Io, "the campaign cannot be read just now"));
    let subscription = state.refresh_live_state().await.map_err(to_generic_error)?.players.get(secret).cloned();
    Ok(subscription
        .ok_or_else(|| error!(NotFound, "this link leads nowhere now").with_hint("Ask your GM for a new one"))?)
}

async fn get_state(State(state): State<SharedState>, Path(secret): Path<String>) -> Result<Json<PlayerState>> {
    Ok(Json(find_subscription(&state, &secret).await?.state))
}

async fn stream_events(State(state): State<SharedState>, Path(secret): Path<String>) -> Result<Response> {
    let permit = find_subscription(&state, &secret).await?.stream_permits.try_acquire_owned().map_err(|_| {
        HttpError::new(
            StatusCode::TOO_MANY_REQUESTS,
            error!(LimitExceeded, "this link has {limit} streams open already", limit = MAX_PLAYER_STREAMS),
        )
    })?;
    Ok(state.broadcaster.open_stream(move |live| {
        let _held_while_streaming = &permit;
        Some(live.players.get(&secret)?.state.clone())
    }))
}

async fn answer_roll(
    State(state): State<SharedState>,
    Path(secret): Path<String>,
    Form(fields): Form<Fields>,
) -> Result<Redirect> {
    // A duplicate answer, or one sent after the GM revoked the delegation, only redirects to the current state.
    let roll = find_subscription(&state, &secret).await?.state.roll;
    if let Some(roll) = roll.filter(|roll| fields.get("ticket") == Some(&roll.ticket)) {
        let faces = fields.get("machine").is_none().then(|| fields.get("faces").unwrap_or_default().to_owned());
        state.with_app(move |app| Ok(app.answer_delegated_roll(&roll, faces)?)).await?;
    }
    Ok(Redirect::to(&format!("/p/{secret}")))
}

async fn show_page(State(state): State<SharedState>, Path(secret): Path<String>) -> Result<Markup> {
    let PlayerState { character, recent_lines, roll } = find_subscription(&state, &secret).await?.state;
    let body = html! {
        main.player #main {
            div #handed data-live aria-live="polite" {
                @if let Some(DelegatedRoll { ticket, dice }) = roll {
                    form.panel.throw method="post" action={ "/p/" (secret) "/roll" } autocomplete="off" {
                        h2 { "The GM asks you to roll" }
                        input type="hidden" name="ticket" value=(ticket);
                        (fields::render_roll_input(dice))
                        button name="machine" value="1" formnovalidate { "Roll it for me" }
                    }
                }
            }
            div #known data-live {
                (render_sheet(&character))
                @if !recent_lines.is_empty() {
                    section { h2 { "Lately" } ol.lately { @for line in recent_lines { li { (line) } } } }
                }
            }
            footer { (layout::render_offline_notice()) (layout::render_theme_switch()) }
        }
    };
    Ok(layout::render_document(
        &character.name,
        Some((&format!("/p/{secret}/events"), &format!("/p/{secret}/view.json"))),
        body,
    ))
}

fn render_sheet(view: &PlayerView) -> Markup {
    let render_section = |heading: &str, items: &[PlayerViewItem]| {
        html! {
            @if !items.is_empty() {
                section {
                    h2 { (heading) }
                    ul.omens { @for item in items {
                        li {
                            strong { (item.label) } " " span.muted { (item.value) } @if !item.text.is_empty() {
                                p { (item.text) }
                            }
                        }
                    } }
                }
            }
        }
    };
    html! {
        header {
            (layout::render_logo())
            h1 { (view.name) }
            p.muted { (view.game) }
            @if !view.fate.is_alive() { p.fate { "You are " (view.fate) "." } }
        }
        @for notice in &view.notices { p.alert { (html::render_prose(notice)) } }
        @if view.symptoms.is_empty() && view.things.is_empty() && view.fate.is_alive() {
            p.quiet { "You feel much as you always have." }
        }
        (render_section("You feel", &view.symptoms))
        @if !view.penalties.is_empty() {
            section {
                h2 {
                    "On your rolls"
                } (html::render_penalties(view.penalties.iter().map(|item| (item.value.clone(), &*item.label))))
            }
        }
        (render_section("You bear", &view.things))
        section {
            h2 { "You know" } (html::render_scores(view.scores.iter().map(|item| (&*item.label, html! {
                (html::capitalize_first(&item.value))
            }))))
        }
    }
}
