//! The layout shared by all pages.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::assets::format_asset_url;

/// Renders a full page. `live_urls` are the event stream and the JSON endpoint that update its `data-live` elements.
pub fn render_document(title: &str, live_urls: Option<(&str, &str)>, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Malison" }
                link rel="icon" href=(format_asset_url("sigil.svg"));
                link rel="stylesheet" href=(format_asset_url("malison.css"));
                script src=(format_asset_url("theme.js")) {}
                script type="module" src=(format_asset_url("main.js")) {}
            }
            body data-events=[live_urls.map(|urls| urls.0)] data-status=[live_urls.map(|urls| urls.1)] { (body) }
        }
    }
}

/// Renders a page with only `error`, and no campaign data.
pub fn render_error_page(error: &malison::Error) -> Markup {
    render_document(
        "Not done",
        None,
        html! { main.bare #main { (render_logo()) h1 { "Not done" } (super::text::render_error(error)) } },
    )
}

pub fn render_logo() -> Markup {
    html! { span.sigil aria-hidden="true" { (PreEscaped(include_str!("../../assets/sigil.svg"))) } }
}

pub fn render_theme_switch() -> Markup {
    html! { button.plain type="button" data-theme-switch aria-label="Dark or light theme" { span.moon {} } }
}

pub fn render_offline_notice() -> Markup {
    html! { span #offline role="status" hidden { "Reconnecting…" } }
}
