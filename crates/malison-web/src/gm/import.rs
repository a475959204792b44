//! Imports tables, characters and packs from uploaded files, with a preview before each is applied.

use axum::Form;
use axum::extract::{Multipart, State};
use axum::response::Redirect;
use itertools::Itertools;
use malison::{PackFile, error};
use malison_app::rules::{PackImpact, PackPreview, Table, read_table, read_tables};
use malison_app::{CharacterImport, EntryCommand, Snapshot, decode_text};
use maud::{Markup, html};

use super::page::{PageContext, PageRequest};
use super::submit::submit_form;
use crate::html::fields::{render_chip, render_field, render_hidden_input, render_select};
use crate::html::{self, format_count, report};
use crate::http::error::Result;
use crate::http::fields::Fields;
use crate::state::SharedState;

const IMPORT_KINDS: [(&str, &str); 3] =
    [("table", "A roll table"), ("characters", "Characters"), ("pack", "A house-rule pack")];
/// The maximum number of rows in a preview.
const MAX_PREVIEW_ROWS: usize = 120;

/// The parsed content of an uploaded file.
enum ParsedImport {
    Tables(Vec<Table>),
    /// With each new character's name, game and scores.
    Characters(CharacterImport, Vec<[String; 3]>),
    Pack(PackPreview),
}

fn parse_import(fields: &Fields, name: Option<&str>, file: &[u8], snapshot: &Snapshot) -> Result<ParsedImport> {
    let pack = PackFile::new(name.unwrap_or("pack"), decode_text(file));
    Ok(match if pack.parse_header().is_ok() { "pack" } else { fields.get_required("kind")? } {
        "characters" => {
            let import = snapshot.read_characters(file, name, fields.get("game"))?;
            let rows = snapshot.preview_characters(&import)?;
            ParsedImport::Characters(import, rows)
        }
        "pack" => ParsedImport::Pack(snapshot.preview_packs(&[pack])?),
        _ => ParsedImport::Tables(read_tables(file, name)?),
    })
}

pub async fn show_page(request: PageRequest) -> Result<Markup> {
    request.render(|context| Ok(("Import".into(), render_body(context, &context.query, html! {})))).await
}

pub async fn show_preview(request: PageRequest, mut parts: Multipart) -> Result<Markup> {
    let (mut fields, mut upload) = (Fields::default(), None);
    while let Some(part) = parts.next_field().await? {
        match part.file_name().map(String::from) {
            Some(name) => upload = Some((name, part.bytes().await?)).filter(|(_, file)| !file.is_empty()),
            None => fields.0.push((part.name().unwrap_or_default().into(), part.text().await?)),
        }
    }
    let parsing = request.state.with_snapshot(move |state| {
        let parsed = match (&upload, fields.0.iter().find(|(name, text)| name == "text" && !text.trim().is_empty())) {
            (Some((name, file)), _) => parse_import(&fields, Some(name), file, &state),
            (None, Some((_, text))) => parse_import(&fields, None, text.as_bytes(), &state),
            (None, None) => Err(error!(InvalidInput, "paste something, or choose a file").into()),
        };
        Ok((fields, parsed))
    });
    let (fields, parsed) = parsing.await?;
    let render_page = move |context: &PageContext| {
        let preview =
            parsed.map_or_else(|failure| html::render_error(&failure.error), |parsed| render_preview(context, parsed));
        Ok(("Import".into(), render_body(context, &fields, preview)))
    };
    request.render(render_page).await
}

fn render_body(context: &PageContext, fields: &Fields, preview: Markup) -> Markup {
    let kind = fields.get("kind").unwrap_or(IMPORT_KINDS[usize::from(context.snapshot.party.characters.is_empty())].0);
    let games = context.snapshot.rules.rulesets().iter().map(|ruleset| (&*ruleset.game.key, &*ruleset.game.label));
    let games = render_select(
        "game",
        fields.get("game").unwrap_or_default(),
        [("", "Whichever fits")].into_iter().chain(games),
    );
    let example = "01–40 Horns\n41–75 Fur\n76–00 A third eye";
    html! {
        header.heading { h1 { "Import" } p { "You see what was read before anything changes." } }
        div.columns {
            form.panel.stack data-previewed method="post" action="/import" enctype="multipart/form-data" {
                fieldset.chips {
                    legend { "What is it?" }
                    @for (value, label) in IMPORT_KINDS { (render_chip("radio", "kind", value, label, value == kind)) }
                }
                div data-for="characters" { (render_field("Their game", "", games)) }
                (render_field("Paste it", "From a PDF, a web page, a spreadsheet or a chat", html! {
                    textarea name="text" rows="9" placeholder=(example) { (fields.get("text").unwrap_or_default()) }
                }))
                (render_field("Or choose a file", "CSV, xlsx, Markdown, text, a Foundry export or a pack", html! {
                    input type="file" name="file";
                }))
                div.commit { button.primary { "Preview" } }
            }
            div.stack.preview data-preview { (preview) }
        }
    }
}

fn render_preview(context: &PageContext, parsed: ParsedImport) -> Markup {
    let render_button = |label: &str| html! { button.primary { (label) } };
    match parsed {
        ParsedImport::Tables(tables) => html! {
            form.stack method="post" action="/import/table" {
                (context.render_submit_fields("/rules"))
                @for (index, table) in tables.iter().enumerate() { (render_table_preview(context, index, table, tables.len() == 1)) }
                div.commit { (render_button(if tables.len() == 1 { "Use this table" } else { "Use these tables" })) }
            }
        },
        ParsedImport::Characters(CharacterImport { command, ignored_headings }, rows) => html! {
            section.panel {
                h2 { (format_count(rows.len(), "character")) }
                (report::render_table("Characters", &["Name", "Game", "Scores"].map(String::from), rows.into_iter().map(Vec::from)))
                @if !ignored_headings.is_empty() { p.alert { "The rules have no use for: " (ignored_headings.join(", ")) "." } }
                (context.render_request_button(command, Some("/"), render_button("Add them")))
            }
        },
        ParsedImport::Pack(PackPreview { differences, impacts, changes }) => html! {
            @let changed = differences.iter().map(ToString::to_string).collect_vec();
            section.panel {
                h2 { "It is valid, and changes " (format_count(changed.len(), "value")) }
                (render_values(&changed))
                @for (sentence, values) in impacts.iter().flat_map(PackImpact::describe_conflicts) {
                    p.alert { (html::render_prose(&sentence)) }
                    (render_values(values))
                }
                (context.render_request_button(EntryCommand::Rules(changes), Some("/rules"), render_button("Add this pack")))
            }
        },
    }
}

fn render_values(values: &[String]) -> Markup {
    html! {
        @if !values.is_empty() { ul.lines { @for value in values.iter().take(MAX_PREVIEW_ROWS) { li { code { (value) } } } } }
        @if values.len() > MAX_PREVIEW_ROWS { p.muted { "And " (values.len() - MAX_PREVIEW_ROWS) " more." } }
    }
}

fn render_table_preview(context: &PageContext, index: usize, table: &Table, is_only_table: bool) -> Markup {
    let selected = context.snapshot.suggest_replaced_table(table, is_only_table).unwrap_or_default();
    let targets = context.snapshot.list_replaceable_tables().into_iter();
    let choices = targets
        .map(|target| (target.name, format!("{} ({})", html::capitalize_first(&target.label), target.game_label)));
    let choices = [(String::new(), "Nothing: leave it out".into())].into_iter().chain(choices);
    let has_secrets = table.rows.iter().any(|row| row.secret.is_some());
    let headings = [&table.dice, "Result"].into_iter().chain(has_secrets.then_some("GM only")).map(String::from);
    let rows = table.rows.iter().take(MAX_PREVIEW_ROWS).map(|row| {
        let secret = has_secrets.then(|| row.secret.clone().unwrap_or_default());
        [row.range().to_string(), row.text.clone()].into_iter().chain(secret).collect()
    });
    html! {
        section.panel {
            h2 { (table.name) " · " (format_count(table.rows.len(), "row")) }
            (render_hidden_input(&format!("table.{index}"), table.to_markdown()))
            (render_field("Roll it in place of", "", render_select(&format!("as.{index}"), &selected, choices)))
            @for warning in table.list_warnings() { p.alert { (html::render_prose(&warning)) } }
            (report::render_table(&table.name, &headings.collect_vec(), rows))
            @if table.rows.len() > MAX_PREVIEW_ROWS { p.muted { "And " (table.rows.len() - MAX_PREVIEW_ROWS) " more." } }
        }
    }
}

pub async fn import_tables(State(state): State<SharedState>, Form(fields): Form<Fields>) -> Result<Redirect> {
    let form = fields.clone();
    let import = state.with_snapshot(move |snapshot| {
        let read_field = |(index, name)| {
            Result::Ok((name, read_table(form.get_required(&format!("table.{index}"))?.as_bytes(), None, None)?))
        };
        let tables: Vec<_> = form.strip_prefix("as.").map(read_field).try_collect()?;
        Ok(snapshot.prepare_table_import(&tables.iter().map(|(name, table)| (*name, table)).collect_vec())?)
    });
    submit_form(&state, &fields, EntryCommand::Rules(import.await?.changes)).await
}
