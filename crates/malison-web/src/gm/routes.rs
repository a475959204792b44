//! The routes of the GM's screen.

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};

use super::{
    action, adjust, amend, character, import, lab, log, new_character, party, players, reference, restore, roll, rules,
    submit,
};
use crate::http::limits::{MAX_BACKUP_BYTES, MAX_UPLOAD_BYTES};
use crate::state::SharedState;

pub fn build_routes() -> Router<SharedState> {
    let upload_limit = DefaultBodyLimit::max(MAX_UPLOAD_BYTES);
    Router::new()
        .route("/", get(party::show_page))
        .route("/order", post(submit::submit_serialized_request).layer(upload_limit))
        .route("/act", get(action::show_page).post(action::submit_action))
        .route("/act/odds", get(action::show_odds))
        .route("/clock", post(adjust::set_clock))
        .route("/roll", get(roll::show_page).post(roll::answer_roll))
        .route("/characters/new", get(new_character::show_page).post(new_character::add_character))
        .route("/characters/{id}", get(character::show_page).post(adjust::adjust_character))
        .route("/log", get(log::show_page))
        .route("/log/{number}", get(log::show_entry))
        .route("/log/{number}/amend", get(amend::show_page))
        .route("/lab", get(lab::show_page))
        .route("/lab/answer", get(lab::show_answer))
        .route("/import", get(import::show_page).post(import::show_preview).layer(upload_limit))
        .route("/import/table", post(import::import_tables).layer(upload_limit))
        .route("/reference", get(reference::show_page))
        .route("/players", get(players::show_page).post(players::change_link))
        .route("/rules", get(rules::show_page).post(rules::set_rule_values))
        .route("/restore", post(restore::restore_backup).layer(DefaultBodyLimit::max(MAX_BACKUP_BYTES)))
        .route("/sign-out", post(players::sign_out))
}
