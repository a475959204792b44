//! Restores a backup that the GM uploads.

use axum::extract::Multipart;
use malison::error;
use malison_app::load_backup;
use maud::{Markup, html};

use super::page::PageRequest;

use crate::html::fields::render_field;
use crate::http::error::Result;

pub fn render_form() -> Markup {
    html! {
        form.row.edit method="post" action="/restore" enctype="multipart/form-data" {
            (render_field("Go back to a backup", "The campaign as it is now is kept in a file beside it", html! {
                input type="file" name="file" accept=".malison" required;
            }))
            button { "Restore" }
        }
    }
}

pub async fn restore_backup(request: PageRequest, mut parts: Multipart) -> Result<Markup> {
    let file = parts.next_field().await?.ok_or_else(|| error!(InvalidInput, "choose a backup file"))?.bytes().await?;
    let backup = tokio::task::spawn_blocking(move || load_backup(&file[..])).await??;
    let report = request.state.with_app(|app| Ok(app.restore_backup(backup)?)).await?;
    let body = html! {
        header.heading {
            h1 { "Restored" }
            p { "The log now runs to entry " (report.entry_count) ". " a href="/" { "Go to the party" } }
            @if let Some(path) = &report.previous { p { "The campaign as it was before is in " code { (path) } "." } }
        }
    };
    request.render(|_| Ok(("Restored".into(), body))).await
}
