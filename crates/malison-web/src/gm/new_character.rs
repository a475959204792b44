//! The form that adds a character, and the example parties that an empty campaign offers.

use super::submit::submit_form;
use axum::Form;
use axum::extract::State;
use axum::response::Redirect;
use malison::pack::Options;
use malison::play::Command;
use malison_app::{ExampleParty, list_example_parties};
use maud::{Markup, html};

use super::page::{PageContext, PageRequest};
use crate::html::fields::{self, ActionControls, render_field, render_hidden_input};
use crate::html::{self, format_url, layout};
use crate::http::error::Result;
use crate::http::fields::Fields;
use crate::state::SharedState;

pub fn render_welcome(context: &PageContext) -> Markup {
    let mut examples = list_example_parties();
    let button = html! { button.primary { "Use the example party" } };
    html! {
        div.welcome {
            (layout::render_logo())
            h1 { "Nobody is corrupted. Yet." }
            p { "Begin with your own party, or with an example that one Undo takes away again." }
            div.cards { @for ruleset in context.snapshot.rules.rulesets() {
                section.card {
                    h2 { (ruleset.game.label) }
                    @if let Some(ExampleParty { description, commands }) = examples.swap_remove(&ruleset.game.key) {
                        p { (description) }
                        (context.render_request_button(Command::Together(commands), None, button.clone()))
                    }
                    a href=(format_url("/characters/new", [("game", &*ruleset.game.key)])) { "Add my own character" }
                }
            } }
            p { a href="/import" { "Import a party from a spreadsheet or Foundry" } }
        }
    }
}

pub async fn show_page(request: PageRequest) -> Result<Markup> {
    request.render(render_page).await
}

fn render_page(context: &PageContext) -> Result<(String, Markup)> {
    let (party, ruleset) = (&context.snapshot.party, context.select_game()?);
    let body = html! {
        header.heading {
            h1 { "Add a character" }
            p { "Only the name is needed. " a href="/import" { "Or import a party." } }
        }
        (html::render_game_tabs("/characters/new", &context.snapshot.rules, ruleset))
        form.panel.stack method="post" action="/characters/new" autocomplete="off" {
            (context.render_submit_fields("/"))
            (render_hidden_input("game", &ruleset.game.key))
            (render_field("Name", "", html! { input name="name" required autofocus maxlength="200"; }))
            (ActionControls { ruleset, party, action: &ruleset.creation, values: &Options::new() }.render_all())
            div.commit { (fields::render_dice_mode()) button.primary { "Add" } }
        }
    };
    Ok(("Add a character".into(), body))
}

pub async fn add_character(State(state): State<SharedState>, Form(fields): Form<Fields>) -> Result<Redirect> {
    let (name, game) = (fields.get_required("name")?.into(), fields.get("game").map(Into::into));
    submit_form(&state, &fields, Command::Add { name, game, options: fields.parse_options() }).await
}
