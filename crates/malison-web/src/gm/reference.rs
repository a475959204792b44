//! A game's reference sheet, to read or to print.

use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Alignment, Event, Options, Parser, Tag, TagEnd};

use super::page::{PageContext, PageRequest};
use crate::html;
use crate::http::error::Result;

/// `markdown` quotes user-supplied packs, so raw HTML is escaped, and links and images are removed.
fn render_markdown(markdown: &str) -> Markup {
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
        Event::Start(Tag::Link { .. } | Tag::Image { .. }) | Event::End(TagEnd::Link | TagEnd::Image) => None,
        // Alignment would be an inline style, which the content policy forbids.
        Event::Start(Tag::Table(columns)) => Some(Event::Start(Tag::Table(vec![Alignment::None; columns.len()]))),
        event => Some(event),
    });
    let mut html_text = String::new();
    pulldown_cmark::html::push_html(&mut html_text, events);
    PreEscaped(html_text)
}

pub async fn show_page(request: PageRequest) -> Result<Markup> {
    request.render(|context| Ok(("Reference sheet".into(), render_body(context)?))).await
}

fn render_body(context: &PageContext) -> Result<Markup> {
    let (rules, ruleset) = (&context.snapshot.rules, context.select_game()?);
    Ok(html! {
        div.stack.narrow {
            (html::render_game_tabs("/reference", rules, ruleset))
            div { button type="button" data-print { "Print" } }
            article.paper { (render_markdown(&context.snapshot.format_reference_sheet(Some(&ruleset.game.key), &[])?)) }
        }
    })
}
