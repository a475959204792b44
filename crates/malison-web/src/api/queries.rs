//! The operations that only read.

use axum::extract::{Path, Query, RawQuery, State};
use axum::{Extension, Json};
use malison::error;
use malison::play::EventGroup;
use malison_app::rules::RulesCatalog;
use malison_app::{
    Amendment, CampaignStatus, CharacterView, EntrySummary, EntryText, Pagination, PartyView, PlayerState, Progress,
    RollPrompt, StateChanges,
};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::describe::{DescribeInput, EventStream, OperationInput};
use crate::http::credentials::Credentials;
use crate::http::error::{HttpError, Result};
use crate::http::fields::Fields;
use crate::http::json::JsonBody;
use crate::state::SharedState;

#[derive(Deserialize, JsonSchema)]
pub struct LogQuery {
    /// Start below this entry number.
    before: Option<i64>,
    /// The number of entries to return: 50 by default, and 1,000 at most.
    count: Option<usize>,
}

/// What an amendment would change.
#[derive(Serialize, JsonSchema)]
pub struct AmendmentPreview {
    /// The first entries from the amended one on.
    entries: Vec<EntrySummary>,
    /// The later entries that could no longer happen as they did.
    dropped: Vec<String>,
    /// Every difference to the present.
    changes: Vec<StateChanges>,
    /// The party afterwards, with the revision at which this is the result.
    party: PartyView,
}

/// A preview takes the `dice` that the amendment will.
impl DescribeInput for RawQuery {
    fn describe_input(input: &mut OperationInput, _: &mut SchemaGenerator) {
        input.add_parameter(
            "query",
            "dice",
            serde_json::json!({ "type": "string", "description": "Faces for the new rolls" }),
        );
    }
}

pub async fn get_party(State(state): State<SharedState>) -> Result<Json<PartyView>> {
    state.with_app(|app| Ok(Json(app.get_party(true)?))).await
}

pub async fn get_character(State(state): State<SharedState>, Path(name): Path<String>) -> Result<Json<CharacterView>> {
    state
        .with_app(move |app| {
            Ok(Json(app.get_character(&name).map_err(HttpError::from_path_error)?.characters.remove(0)))
        })
        .await
}

pub async fn list_history(
    State(state): State<SharedState>,
    Path(name): Path<String>,
    Query(range): Query<Pagination>,
) -> Result<Json<Vec<EventGroup>>> {
    state.with_app(move |app| app.list_history(&name, range).map(Json).map_err(HttpError::from_path_error)).await
}

pub async fn get_player_state(State(state): State<SharedState>, Path(name): Path<String>) -> Result<Json<PlayerState>> {
    state.with_app(move |app| app.get_player_state(&name).map(Json).map_err(HttpError::from_path_error)).await
}

pub async fn preview_amendment(
    State(state): State<SharedState>,
    RawQuery(query): RawQuery,
    JsonBody(amendment): JsonBody<Amendment>,
) -> Result<Json<AmendmentPreview>> {
    let mut options = Fields::from(query.as_deref()).parse_request_options()?;
    let build_preview = move |app: &mut malison_app::App| match app.preview_amendment(&amendment, &mut options)? {
        Progress::RollRequired(roll) => Err(error!(InvalidInput, "a roll is required: {roll}", roll = roll).into()),
        Progress::Done(report) => Ok(Json(AmendmentPreview {
            entries: report.entries.iter().map(EntrySummary::from).collect(),
            party: PartyView { revision: options.expected_revision, ..report.after.view_party() },
            dropped: report.dropped,
            changes: report.changes,
        })),
    };
    state.with_app(build_preview).await
}

pub async fn get_roll_prompt(State(state): State<SharedState>) -> Result<Json<Option<RollPrompt>>> {
    state.with_app(|app| Ok(Json(app.get_status()?.waiting))).await
}

pub async fn list_entries(
    State(state): State<SharedState>,
    Query(query): Query<LogQuery>,
) -> Result<Json<Vec<EntrySummary>>> {
    state.with_app(move |app| Ok(Json(app.list_entry_summaries(query.before, query.count)?))).await
}

pub async fn get_entry(
    State(state): State<SharedState>,
    Path(number): Path<i64>,
    Query(range): Query<Pagination>,
) -> Result<Json<EntryText>> {
    state.with_app(move |app| Ok(Json(app.get_entry_page(number, range)?.into()))).await
}

pub async fn get_rules(State(state): State<SharedState>) -> Result<Json<RulesCatalog>> {
    state.with_snapshot(|snapshot| Ok(Json(snapshot.get_rules_catalog()))).await
}

pub async fn get_status(State(state): State<SharedState>) -> Result<Json<CampaignStatus>> {
    state.with_app(|app| Ok(Json(app.get_status()?))).await
}

/// The stream ends when its credentials are revoked.
pub async fn stream_events(
    State(state): State<SharedState>,
    Extension(credentials): Extension<Credentials>,
) -> Result<EventStream> {
    state.refresh_live_state().await?;
    Ok(EventStream(
        state.broadcaster.open_stream(move |live| credentials.is_valid(&live.gm_access).then(|| live.status.clone())),
    ))
}
