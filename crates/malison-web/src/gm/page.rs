//! What every page of the GM's has: the clock, the navigation, undo, and a notice of what was just done.

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use malison::pack::Ruleset;
use malison::time::format_timestamp;
use malison_app::{App, CampaignStatus, Operation, OperationKind, Overview, Snapshot, WriteRequest, generate_token};
use maud::{Markup, html};

use crate::html::fields::render_hidden_input;
use crate::html::{capitalize_first, layout};
use crate::http::error::{HttpError, Result};
use crate::http::fields::Fields;
use crate::state::SharedState;

const PAGES: [(&str, &str); 5] =
    [("/", "Party"), ("/log", "Log"), ("/lab", "Odds"), ("/players", "Players"), ("/rules", "Rules")];

/// A request for a page.
pub struct PageRequest {
    pub state: SharedState,
    pub query: Fields,
    pub path: String,
}

impl FromRequestParts<SharedState> for PageRequest {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, state: &SharedState) -> Result<Self> {
        Ok(Self { state: state.clone(), query: parts.uri.query().into(), path: parts.uri.path().into() })
    }
}

/// What a page is rendered from.
pub struct PageContext<'a> {
    pub app: &'a App,
    pub snapshot: Snapshot,
    pub status: CampaignStatus,
    pub query: Fields,
    path: String,
    /// Makes a form that is sent twice act once.
    form_nonce: String,
}

impl PageRequest {
    /// The page whose title and body `render_body` returns.
    pub async fn render(
        self,
        render_body: impl FnOnce(&PageContext) -> Result<(String, Markup)> + Send + 'static,
    ) -> Result<Markup> {
        let Self { state, query, path } = self;
        let render_page = move |app: &mut App| {
            let Overview { snapshot, status, undoable, redoable } = app.get_overview()?;
            let form_nonce = generate_token().map_err(malison::Error::from)?;
            let context = PageContext { app, snapshot, status, query, path, form_nonce };
            let (title, body) = render_body(&context)?;
            let body =
                html! { (context.render_header(undoable, redoable)) (context.render_notices()) main #main { (body) } };
            Ok(layout::render_document(&title, Some(("/api/events", "/api/status")), body))
        };
        state.with_app(render_page).await
    }
}

impl PageContext<'_> {
    /// The game that the URL names, or else the party's.
    pub fn select_game(&self) -> Result<&Ruleset> {
        Ok(self.snapshot.select_game(self.query.get("game"))?)
    }

    /// Whether the GM has come here from making the last change.
    pub fn follows_own_change(&self) -> bool {
        self.query.get("done") == Some(&self.status.revision.to_string())
    }

    /// The fields that make a form act once, and then go to `next_path`.
    pub fn render_submit_fields(&self, next_path: &str) -> Markup {
        html! { (render_hidden_input("once", &self.form_nonce)) (render_hidden_input("next", next_path)) }
    }

    /// A form that returns to this page.
    pub fn render_form(&self, action: &str, class: &str, fields: Markup) -> Markup {
        html! { form class=(class) method="post" action=(action) autocomplete="off" { (self.render_submit_fields(&self.path)) (fields) } }
    }

    /// A form that submits one request, and then goes to `next_path` or stays here.
    pub fn render_request_button(
        &self,
        request: impl Into<WriteRequest>,
        next_path: Option<&str>,
        button: Markup,
    ) -> Markup {
        html! {
            form.order method="post" action="/order" {
                (self.render_submit_fields(next_path.unwrap_or(&self.path)))
                (render_hidden_input("order", serde_json::to_string(&request.into()).unwrap_or_default()))
                (button)
            }
        }
    }

    fn render_header(&self, undoable: Option<Operation>, redoable: Option<Operation>) -> Markup {
        // An entry or a character may be gone once it is undone, so their pages lead back to the party.
        let next_path = PAGES.iter().all(|(path, _)| *path != self.path).then_some("/");
        let render_button = |request, label: &str, operation: Option<Operation>| {
            let (id, title) =
                (label.to_lowercase(), operation.map(|operation| format!("{label} {}", operation.summary)));
            let button = html! { button.plain id=(id) title=[&title] disabled[title.is_none()] { (label) } };
            self.render_request_button(
                request,
                next_path,
                html! { (render_hidden_input("revision", self.status.revision)) (button) },
            )
        };
        let is_current = |path: &str| path == self.path || path != "/" && self.path.starts_with(path);
        html! {
            header.masthead {
                a.skip href="#main" { "Skip to the page" }
                a.brand href="/" aria-label="Malison" { (layout::render_logo()) span { "Malison" } }
                nav aria-label="Pages" {
                    @for (path, label) in PAGES { a href=(path) aria-current=[is_current(path).then_some("page")] { (label) } }
                }
                (layout::render_offline_notice())
                div #now data-live {
                    span.clock { (capitalize_first(&format_timestamp(self.snapshot.party.now))) }
                    (render_button(WriteRequest::Undo(1), "Undo", undoable))
                    (render_button(WriteRequest::Redo(1), "Redo", redoable))
                }
                (layout::render_theme_switch())
            }
        }
    }

    fn render_notices(&self) -> Markup {
        html! {
            aside #notices data-live aria-live="polite" aria-label="News" {
                @if let Some(prompt) = self.status.waiting.as_ref().filter(|_| self.path != "/roll") {
                    p.notice.waiting { "Waiting for a roll: " (prompt.roll) " " a href="/roll" { "Go to it" } }
                }
                @if let Some(last) = self.status.last.as_ref().filter(|_| self.follows_own_change()) {
                    @match last.kind {
                        OperationKind::Undo => p.notice { "Undone: " (last.summary) },
                        OperationKind::Redo => p.notice { "Redone: " (last.summary) },
                        _ => p.notice.unseen[self.path == "/"] { "Done: " (last.summary) },
                    }
                }
            }
        }
    }
}
