//! The table of the API's operations.

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn, from_fn_with_state};

use super::endpoint::{Endpoint, reject_unknown_input};
use super::idempotency::replay_retried_request;
use super::{files, odds, queries, writes};
use crate::http::limits::{MAX_BACKUP_BYTES, MAX_UPLOAD_BYTES};
use crate::state::SharedState;

/// Each operation's id is its handler's name.
pub fn list_endpoints() -> Vec<Endpoint> {
    vec![
        Endpoint::get("/api/party", queries::get_party, "The clock and every sheet, secrets included"),
        Endpoint::get("/api/characters/{name}", queries::get_character, "One sheet, with its gauges and secrets"),
        Endpoint::get("/api/characters/{name}/history", queries::list_history, "A character's scenes, newest first"),
        Endpoint::get("/api/characters/{name}/player", queries::get_player_state, "What a character's player knows"),
        Endpoint::put(
            "/api/characters/{name}/link",
            writes::create_player_link,
            "The player's link, created if there is none",
        ),
        Endpoint::delete("/api/characters/{name}/link", writes::revoke_player_link, "Revoke the player's link"),
        Endpoint::post("/api/characters", writes::add_character, "Add a character"),
        Endpoint::post("/api/actions/{action}", writes::take_action, "Take an action"),
        Endpoint::post(
            "/api/commands",
            writes::run_command,
            "Adjust, rename, retire, reveal, or do several things as one",
        ),
        Endpoint::post("/api/undo", writes::undo_operation, "Take back the last action or amendment"),
        Endpoint::post("/api/redo", writes::redo_operation, "Bring back what was undone, with the same dice"),
        Endpoint::post("/api/amend", writes::amend_entry, "Correct an entry, and play the later ones again"),
        Endpoint::post("/api/amend/preview", queries::preview_amendment, "What an amendment would change"),
        Endpoint::get("/api/roll", queries::get_roll_prompt, "The roll that an action waits for, or null"),
        Endpoint::post("/api/roll/{ticket}", writes::answer_roll, "Answer that roll, or hand it to the player"),
        Endpoint::delete("/api/roll/{ticket}", writes::cancel_request, "Call off the action that waits"),
        Endpoint::get("/api/log", queries::list_entries, "Summaries of the entries, newest first"),
        Endpoint::get("/api/log/{number}", queries::get_entry, "One entry, with every die"),
        Endpoint::get("/api/rules", queries::get_rules, "The packs, and each game's settings, measures and actions"),
        Endpoint::get("/api/rules/{game}", files::export_house_rules, "A game's house rules, as one pack"),
        Endpoint::post("/api/rules", writes::change_rules, "Add or remove packs, or change settings")
            .with_body_limit(MAX_UPLOAD_BYTES),
        Endpoint::post("/api/odds", odds::compute_odds, "The odds of some steps for the party, or of a scenario"),
        Endpoint::post(
            "/api/lab/timeline",
            odds::compute_timeline,
            "The chance of a mutation and of each fate over time",
        ),
        Endpoint::post("/api/lab/party", odds::compute_party_odds, "Each character's odds, and anyone's"),
        Endpoint::post("/api/lab/compare", odds::compare_cases, "The same measures in several cases"),
        Endpoint::post("/api/lab/sweep", odds::sweep_parameters, "One measure as one or two parameters vary"),
        Endpoint::post("/api/lab/tune", odds::tune_parameter, "The value at which a measure meets a target"),
        Endpoint::put(
            "/api/tables/{name}",
            files::import_table,
            "Replace one of the rules' tables with one from a file",
        )
        .with_body_limit(MAX_UPLOAD_BYTES),
        Endpoint::post("/api/import", files::import_characters, "Add the characters in a file")
            .with_body_limit(MAX_UPLOAD_BYTES),
        Endpoint::get(
            "/api/export/{format}",
            files::export_log,
            "The log as markdown, csv or json, for the GM or for one player",
        ),
        Endpoint::get(
            "/api/status",
            queries::get_status,
            "The revision, the last change and the roll that is waited for",
        ),
        Endpoint::get("/api/events", queries::stream_events, "The status now, and again after each change"),
        Endpoint::get("/api/backup", files::download_backup, "A copy of the campaign file"),
        Endpoint::post("/api/restore", files::restore_backup, "Replace the campaign with a backup")
            .with_body_limit(MAX_BACKUP_BYTES),
    ]
}

pub fn build_routes(state: &SharedState) -> Router<SharedState> {
    let mut generator = schemars::SchemaGenerator::default();
    list_endpoints().into_iter().fold(Router::new(), |router, endpoint| {
        let operation = std::sync::Arc::new((endpoint.describe_input)(&mut generator));
        let mut route = endpoint.route;
        if operation.has_parameter("Idempotency-Key") {
            route = route.route_layer(from_fn_with_state(state.clone(), replay_retried_request));
        }
        let check_input = from_fn(move |request, next| reject_unknown_input(operation.clone(), request, next));
        router.route(
            endpoint.path,
            route.route_layer(check_input).route_layer(DefaultBodyLimit::max(endpoint.body_limit)),
        )
    })
}
