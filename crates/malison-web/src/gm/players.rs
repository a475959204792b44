//! Each player's private link.

use crate::html::format_url;
use crate::http::credentials::Credentials;
use crate::state::site::Site;
use axum::extract::State;
use axum::response::Redirect;
use axum::{Extension, Form};
use malison::play::{Character, format_reference};
use maud::{Markup, PreEscaped, html};
use qrcode::QrCode;
use qrcode::render::svg;

use super::page::{PageContext, PageRequest};
use crate::html::fields::render_hidden_input;
use crate::http::error::Result;
use crate::http::fields::Fields;
use crate::state::SharedState;

pub async fn show_page(request: PageRequest) -> Result<Markup> {
    let state = request.state.clone();
    request.render(move |context| Ok(("Players".into(), render_body(context, &state.site)?))).await
}

fn render_body(context: &PageContext, site: &Site) -> Result<Markup> {
    let links = context.app.list_player_links()?;
    let characters = context
        .snapshot
        .party
        .characters
        .iter()
        .filter(|character| !character.retired || links.contains_key(&character.id));
    Ok(html! {
        header.heading {
            h1 { "Players" }
            p { "Each link shows one character as their player knows them: symptoms, penalties and what you reveal." }
        }
        @if site.get_public_url().is_none() {
            p.alert {
                "These links work only on this computer. For phones on your network, start with "
                code { "malison serve --lan" } "."
            }
        }
        div #links.cards.seats data-live {
            @for character in characters { (render_player_card(context, character, links.get(&character.id).map(|secret| site.format_player_link(secret)))) }
        }
        form.links method="post" action="/sign-out" {
            button.plain { "Sign this browser out" }
            small.muted { "Before you lend it to a player. Your link signs it in again." }
        }
    })
}

fn render_player_card(context: &PageContext, character: &Character, link: Option<String>) -> Markup {
    let reference = format_reference(character.id);
    let render_button = |change: &str, class: &str, label: &str| {
        let fields = html! { (render_hidden_input("who", &reference)) button class=(class) name="change" value=(change) { (label) } };
        context.render_form("/players", "order", fields)
    };
    html! {
        section.card {
            h2 { (character.name) }
            @if let Some(link) = link {
                (render_qr_code(&link))
                a.address href=(link) target="_blank" { (link) }
                div.row {
                    button type="button" data-copy=(link) { "Copy" }
                    (render_button("renew", "plain", "Replace"))
                    (render_button("revoke", "plain", "Revoke"))
                }
            } @else {
                p.quiet { "No link yet." }
                (render_button("make", "primary", "Make a link"))
            }
            p.links { a href={ "/characters/" (character.id) "#secrets" } { "Reveal or hide secrets" }
                a href=(format_url("/api/export/markdown", [("player", &*reference)])) download { "Download what they know" }
            }
        }
    }
}

fn render_qr_code(link: &str) -> Markup {
    let svg_document = QrCode::new(link).map(|code| code.render::<svg::Color>().build()).unwrap_or_default();
    let svg_element = PreEscaped(&svg_document[svg_document.find("<svg").unwrap_or(0)..]);
    html! { div.qr role="img" aria-label="The link as a QR code" { (svg_element) } }
}

pub async fn change_link(State(state): State<SharedState>, Form(fields): Form<Fields>) -> Result<Redirect> {
    let update_link =
        move |app: &mut malison_app::App| match (fields.get_required("who")?, fields.get_required("change")?) {
            (name, "revoke") => Ok(app.revoke_player_link(name)?),
            (name, change) => Ok(app.create_player_link(name, change == "renew").map(drop)?),
        };
    state.with_app(update_link).await.map(|()| Redirect::to("/players"))
}

pub async fn sign_out(
    State(state): State<SharedState>,
    Extension(credentials): Extension<Credentials>,
) -> Result<Redirect> {
    if let Some(token) = credentials.find_session(&state.get_gm_access().await).map(String::from) {
        state.with_app(move |app| Ok(app.revoke_session(&token)?)).await?;
    }
    Ok(Redirect::to("/"))
}
