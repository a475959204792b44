//! The campaign's packs and switches, and its files.

use axum::Form;
use axum::extract::State;
use axum::response::Redirect;
use itertools::Itertools;
use malison::pack::spec::Setting;
use malison::pack::{Ruleset, Value};
use malison::time::DAY;
use malison_app::{EntryCommand, RulesChange};
use maud::{Markup, html};

use super::page::{PageContext, PageRequest};
use super::proposal::{parse_proposal, render_proposal_fields};
use super::restore;
use super::submit::submit_form;
use crate::html::fields::{render_field, render_hidden_input, render_select};
use crate::html::{self, render_prose};
use crate::http::error::Result;
use crate::http::fields::Fields;
use crate::state::SharedState;

pub async fn show_page(request: PageRequest) -> Result<Markup> {
    request.render(|context| Ok(("Rules".into(), render_body(context)?))).await
}

fn render_body(context: &PageContext) -> Result<Markup> {
    let rulesets = context.snapshot.rules.rulesets();
    let is_shared = |key: &str| rulesets.iter().all(|ruleset| ruleset.pack().settings.contains_key(key));
    let render_settings_group = |heading: &str, ruleset: &Ruleset, shared: bool| {
        let settings = ruleset.pack().settings.iter().filter(|(key, _)| is_shared(key) == shared).collect_vec();
        html! {
            @if !settings.is_empty() {
                section.panel { h2 { (heading) } @for (key, definition) in settings { (render_setting(context, ruleset, key, definition)) } }
            }
        }
    };
    Ok(html! {
        header.heading { h1 { "Rules and files" } p { "A change applies from now on, is logged, and can be undone." } }
        div #rules.columns data-live {
            div.stack {
                section.panel { h2 { "Change any value" } (render_value_form(context)) }
                @for ruleset in rulesets { (render_settings_group(&ruleset.game.label, ruleset, false)) }
            }
            div.stack {
                section.panel { h2 { "Files" } (render_file_links()) (restore::render_form()) }
                section.panel { h2 { "House rules" } (render_packs(context)?) }
                @for ruleset in rulesets.iter().take(1) { (render_settings_group("Every game", ruleset, true)) }
                section.panel { h2 { "The clock" } (render_clock_form(context)) }
            }
        }
    })
}

fn render_setting(context: &PageContext, ruleset: &Ruleset, key: &str, setting: &Setting) -> Markup {
    let (label, value) = (html::format_title(key), setting.value.to_string());
    let list = ruleset.game.lists.iter().find(|list| Some(&list.key) == setting.kind.as_ref());
    let is_flag = matches!(setting.value, Value::Flag(_)) || setting.kind.as_deref() == Some("flag");
    let description = html! { span { (label) " " small { (render_prose(&setting.about)) } } };
    let fields = html! {
        (render_hidden_input("name", key))
        @if let (true, Ok(is_on)) = (is_flag, setting.value.to_bool()) {
            (description)
            button.switch id={ "setting-" (key) } role="switch" aria-checked=(is_on) aria-label=(label)
                name="value" value=(!is_on) {}
        } @else {
            label {
                (description)
                @if let Some(list) = list {
                    (render_select("value", &value, list.entries.iter().map(|entry| (&entry.key, &entry.label))))
                } @else {
                    input name="value" value=(value) required;
                }
            }
            button aria-label={ "Set " (label) } { "Set" }
        }
    };
    context.render_form("/rules", "setting", fields)
}

/// The query prefills this form with a house rule that the lab proposes.
fn render_value_form(context: &PageContext) -> Markup {
    let render_input = |name, placeholder| html! { input name=(name) value=[context.query.get(name)] placeholder=(placeholder) required; };
    let fields = html! {
        (render_field("Setting, or its keys in the packs", "", render_input("name", "lists.exposure.wound.modifier")))
        (render_field("New value", "", render_input("value", "-30")))
        @if let Ok(proposal) = parse_proposal(&context.query) { (render_proposal_fields(&proposal)) }
        button.primary[context.query.get("value").is_some()] { "Change it" }
    };
    context.render_form("/rules", "row edit", fields)
}

fn render_file_links() -> Markup {
    html! {
        ul.lines {
            li { a href="/import" { "Import" } small { "tables, characters and packs" } }
            li { a href="/reference" { "Reference sheet" } small { "your rules, to print" } }
            li {
                span {
                    "The log as " a href="/api/export/markdown" { "Markdown" } " or " a href="/api/export/csv" { "CSV" }
                }
                small { "secrets included" }
            }
            li { a href="/api/backup" download { "Download a backup" } small { "the whole campaign" } }
        }
    }
}

fn render_packs(context: &PageContext) -> Result<Markup> {
    let snapshot = &context.snapshot;
    let packs =
        snapshot.list_packs()?.into_iter().filter(|pack| !pack.built_in).unique_by(|pack| pack.header.name.clone());
    let changed_games = snapshot.list_changed_games()?;
    let render_row = |name: &str, about: &str, change: RulesChange, verb: &str| {
        let button = html! { button aria-label={ (verb) " " (name) } { (verb) } };
        html! { div.setting { span { (name) " " small { (render_prose(about)) } } (context.render_request_button(change, None, button)) } }
    };
    Ok(html! {
        @for pack in packs {
            @let (name, about) = (&pack.header.name, &pack.header.about);
            @if pack.in_force { (render_row(name, about, RulesChange::Remove(name.clone()), "Remove")) } @else { (render_row(name, about, RulesChange::Add(pack.file), "Add")) }
        }
        @for game in snapshot.rules.rulesets().iter().map(|ruleset| &ruleset.game).filter(|game| changed_games.contains(&game.key)) {
            div.setting {
                span { (game.label) " " small { "Its house rules, settings and tables, to give to another GM" } }
                a.button href={ "/api/rules/" (game.key) } download { "Download as a pack" }
            }
        }
        @if let Ok(update) = snapshot.prepare_update() {
            @let about = "This campaign keeps its own copy, which differs from this Malison's";
            (render_row("the built-in rules", about, update, "Update"))
        }
    })
}

fn render_clock_form(context: &PageContext) -> Markup {
    let day = context.snapshot.party.now / DAY + 1;
    let fields = html! {
        (render_field("Day", "", html! { input name="day" type="number" min="1" value=(day) required; }))
        (render_field("Hour", "", html! { input name="hour" placeholder="14:30" required; }))
        button { "Set the clock" }
    };
    html! {
        p.muted { "Say what time it is. No time passes, and nothing falls due." }
        (context.render_form("/clock", "row edit", fields))
    }
}

pub async fn set_rule_values(State(state): State<SharedState>, Form(fields): Form<Fields>) -> Result<Redirect> {
    let proposal = parse_proposal(&fields)?;
    let changes = state.with_snapshot(move |snapshot| Ok(proposal.list_changes(&snapshot.rules)?)).await?;
    submit_form(&state, &fields, EntryCommand::Rules(changes)).await
}
