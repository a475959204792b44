//! The operations that take or return a file.

use axum::Json;
use axum::body::{Body, Bytes};
use axum::extract::{Path, Query, State};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use futures_util::{TryStreamExt, stream};
use malison_app::rules::read_table;
use malison_app::{EntryCommand, LogFormat, RestoreReport, load_backup};
use schemars::JsonSchema;
use serde::Deserialize;

use super::describe::{BinaryFile, LogFile, TextFile};
use super::writes::{WriteParams, WriteResponse};
use crate::http::error::Result;
use crate::state::SharedState;

#[derive(Deserialize, JsonSchema)]
pub struct TableQuery {
    /// Which table, by name or number, in a file with several.
    table: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ImportQuery {
    /// The characters' game, if the file does not decide it.
    game: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct ExportQuery {
    /// Export only what this character's player knows.
    player: Option<String>,
}

fn create_attachment(media_type: &str, file_name: &str, content: impl IntoResponse) -> Response {
    let disposition = format!("attachment; filename=\"{file_name}\"");
    ([(header::CONTENT_TYPE, media_type), (header::CONTENT_DISPOSITION, &disposition)], content).into_response()
}

pub async fn import_table(
    params: WriteParams,
    Path(name): Path<String>,
    Query(query): Query<TableQuery>,
    file: Bytes,
) -> Result<WriteResponse> {
    let import = params.state.with_snapshot(move |snapshot| {
        Ok(snapshot.prepare_table_import(&[(&name, &read_table(&file, None, query.table.as_deref())?)])?)
    });
    let changes = import.await?.changes;
    params.submit(EntryCommand::Rules(changes)).await
}

pub async fn import_characters(
    params: WriteParams,
    Query(query): Query<ImportQuery>,
    file: Bytes,
) -> Result<WriteResponse> {
    let import = params
        .state
        .with_snapshot(move |snapshot| Ok(snapshot.read_characters(&file, None, query.game.as_deref())?))
        .await?;
    params.submit(import.command).await
}

pub async fn export_log(
    State(state): State<SharedState>,
    Path(format): Path<LogFormat>,
    Query(query): Query<ExportQuery>,
) -> Result<LogFile> {
    let (media_type, extension) = match format {
        LogFormat::Markdown => ("text/markdown; charset=utf-8", "md"),
        LogFormat::Csv => ("text/csv; charset=utf-8", "csv"),
        LogFormat::Json => ("application/json", "json"),
    };
    let file_name = format!("{}.{extension}", if query.player.is_some() { "player-log" } else { "log" });
    let export = state.with_app(move |app| Ok(app.start_export(format, query.player.as_deref())?)).await?;
    let parts = stream::try_unfold((state, export), async |(state, mut export)| {
        let (text, export) = state.with_app(move |app| Ok((app.continue_export(&mut export)?, export))).await?;
        Result::Ok(text.map(|text| (text, (state, export))))
    });
    Ok(LogFile(create_attachment(media_type, &file_name, Body::from_stream(parts.map_err(|failure| failure.error)))))
}

pub async fn export_house_rules(State(state): State<SharedState>, Path(game): Path<String>) -> Result<TextFile> {
    let pack = state.with_snapshot(move |snapshot| Ok(snapshot.export_house_rules(Some(&game), None)?)).await?;
    Ok(TextFile(create_attachment("text/plain; charset=utf-8", &pack.file, pack.text)))
}

pub async fn download_backup(State(state): State<SharedState>) -> Result<BinaryFile> {
    let (file_name, bytes) = state.with_app(|app| Ok(app.read_backup()?)).await?;
    Ok(BinaryFile(create_attachment("application/octet-stream", &file_name, bytes)))
}

pub async fn restore_backup(State(state): State<SharedState>, file: Bytes) -> Result<Json<RestoreReport>> {
    let backup = tokio::task::spawn_blocking(move || load_backup(&file[..])).await??;
    state.with_app(|app| Ok(Json(app.restore_backup(backup)?))).await
}
