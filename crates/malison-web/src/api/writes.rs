//! The operations that change the campaign.

use axum::Json;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use indexmap::IndexMap;
use malison::pack::{Options, Value};
use malison::play::{Ask, Command, Step};
use malison_app::{Amendment, EntryCommand, RequestOptions, RequestStatus, RollReply, RulesChange, WriteRequest};
use schemars::{JsonSchema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::describe::{DescribeInput, DescribeOutput, OperationInput, describe_json};
use crate::http::error::{HttpError, Result};
use crate::http::fields::Fields;
use crate::http::json::JsonBody;
use crate::state::SharedState;

/// What any write may come with: its dice, an expected revision and an idempotency key.
pub struct WriteParams {
    pub state: SharedState,
    options: RequestOptions,
}

pub struct WriteResponse(pub RequestStatus);

impl FromRequestParts<SharedState> for WriteParams {
    type Rejection = HttpError;

    async fn from_request_parts(parts: &mut Parts, state: &SharedState) -> Result<Self> {
        let options = Fields::from(parts.uri.query()).parse_request_options()?;
        Ok(Self {
            state: state.clone(),
            options: RequestOptions { idempotency_key: parts.extensions.remove(), ..options },
        })
    }
}

impl DescribeInput for WriteParams {
    fn describe_input(input: &mut OperationInput, generator: &mut SchemaGenerator) {
        let describe = |kind: &str, description: &str| json!({ "type": kind, "description": description });
        input.add_parameter(
            "query",
            "revision",
            describe("integer", "Refuse with 409 unless the campaign is at this revision"),
        );
        input.add_parameter(
            "query",
            "dice",
            describe("string", "Faces rolled in advance, in order, with commas between"),
        );
        input.add_parameter("query", "ask", generator.subschema_for::<Ask>().into());
        input.add_parameter(
            "header",
            "Idempotency-Key",
            describe("string", "A retry with the same key changes nothing, and gets the first result"),
        );
    }
}

impl IntoResponse for WriteResponse {
    fn into_response(self) -> Response {
        let status = if matches!(self.0, RequestStatus::Waiting(_)) { StatusCode::ACCEPTED } else { StatusCode::OK };
        (status, Json(self.0)).into_response()
    }
}

impl DescribeOutput for WriteResponse {
    fn describe_output(generator: &mut SchemaGenerator) -> serde_json::Value {
        let content = describe_json(generator.subschema_for::<RequestStatus>());
        json!({ "200": { "description": "Done", "content": content }, "202": { "description": "Waiting for a roll", "content": content } })
    }
}

impl WriteParams {
    pub async fn submit(self, request: impl Into<WriteRequest>) -> Result<WriteResponse> {
        let (Self { state, options }, request) = (self, request.into());
        state.with_app(move |app| Ok(WriteResponse(app.submit_request(request, options)?))).await
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct AddCharacterBody {
    name: String,
    /// Needed unless the options or the party decide it.
    game: Option<String>,
    #[serde(default)]
    options: Options,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(inline)]
pub struct ActionBody {
    /// Who takes the action. If omitted, everyone who can.
    #[serde(deserialize_with = "Step::deserialize_who")]
    who: Vec<String>,
    options: Options,
    /// Further options for some of them, by name.
    own: IndexMap<String, Options>,
    /// Stop the clock at the first mutation, discovery or end.
    until_event: bool,
}

/// A reply to a roll's prompt.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum RollReplyBody {
    /// The total, or each die.
    Faces(Value),
    /// Leave `this` roll to the machine, or the `rest`.
    Machine(MachineScope),
    /// Hand the roll to the character's player, or take it back.
    Hand(bool),
    /// Discard the last die, and ask for it again.
    Back,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MachineScope {
    This,
    Rest,
}

#[derive(Serialize, JsonSchema)]
pub struct PlayerLink {
    link: String,
}

pub async fn add_character(params: WriteParams, JsonBody(body): JsonBody<AddCharacterBody>) -> Result<WriteResponse> {
    params.submit(Command::Add { name: body.name, game: body.game, options: body.options }).await
}

pub async fn take_action(
    params: WriteParams,
    Path(action): Path<String>,
    JsonBody(body): JsonBody<ActionBody>,
) -> Result<WriteResponse> {
    let ActionBody { who, options, own, until_event } = body;
    params.submit(Command::Step(Step { action, who, options, own, until_event, ..Step::default() })).await
}

pub async fn run_command(params: WriteParams, JsonBody(command): JsonBody<Command>) -> Result<WriteResponse> {
    params.submit(command).await
}

pub async fn undo_operation(params: WriteParams) -> Result<WriteResponse> {
    params.submit(WriteRequest::Undo(1)).await
}

pub async fn redo_operation(params: WriteParams) -> Result<WriteResponse> {
    params.submit(WriteRequest::Redo(1)).await
}

pub async fn amend_entry(params: WriteParams, JsonBody(amendment): JsonBody<Amendment>) -> Result<WriteResponse> {
    params.submit(amendment).await
}

pub async fn change_rules(params: WriteParams, JsonBody(changes): JsonBody<Vec<RulesChange>>) -> Result<WriteResponse> {
    params.submit(EntryCommand::Rules(changes)).await
}

pub async fn answer_roll(
    State(state): State<SharedState>,
    Path(ticket): Path<String>,
    JsonBody(body): JsonBody<RollReplyBody>,
) -> Result<WriteResponse> {
    let reply = match body {
        RollReplyBody::Faces(faces) => RollReply::Faces(faces.to_string()),
        RollReplyBody::Machine(MachineScope::This) => RollReply::Faces(String::new()),
        RollReplyBody::Machine(MachineScope::Rest) => RollReply::RollRemaining,
        RollReplyBody::Back => RollReply::Back,
        RollReplyBody::Hand(is_delegated) => RollReply::Delegate(is_delegated),
    };
    state.with_app(move |app| Ok(WriteResponse(app.answer_roll(&ticket, reply)?))).await
}

pub async fn cancel_request(State(state): State<SharedState>, Path(ticket): Path<String>) -> Result<Json<()>> {
    state.with_app(move |app| Ok(Json(app.cancel_request(&ticket)?))).await
}

pub async fn create_player_link(
    State(state): State<SharedState>,
    Path(name): Path<String>,
) -> Result<Json<PlayerLink>> {
    let secret =
        state.with_app(move |app| app.create_player_link(&name, false).map_err(HttpError::from_path_error)).await?;
    Ok(Json(PlayerLink { link: state.site.format_player_link(&secret) }))
}

pub async fn revoke_player_link(State(state): State<SharedState>, Path(name): Path<String>) -> Result<Json<()>> {
    state.with_app(move |app| app.revoke_player_link(&name).map(Json).map_err(HttpError::from_path_error)).await
}
