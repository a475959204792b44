//! The operations that compute odds.

use std::marker::PhantomData;

use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use malison::bail;
use malison::lab::{Comparison, Sweep, Target, Timeline, Tuning, parse_amount};
use malison_app::odds::{LabQuestion, LabReport, LabRequest, OddsReport, OddsRequest};
use schemars::{JsonSchema, SchemaGenerator};

use super::describe::DescribeOutput;
use super::odds_body::OddsBody;
use crate::http::error::Result;
use crate::http::json::JsonBody;
use crate::state::SharedState;

/// A report whose result is a `T`.
pub struct LabResponse<T>(LabReport, PhantomData<T>);

impl<T> IntoResponse for LabResponse<T> {
    fn into_response(self) -> Response {
        Json(self.0).into_response()
    }
}

impl<T: JsonSchema> DescribeOutput for LabResponse<T> {
    fn describe_output(generator: &mut SchemaGenerator) -> serde_json::Value {
        Json::<LabReport<T>>::describe_output(generator)
    }
}

pub async fn compute_odds(
    State(state): State<SharedState>,
    JsonBody(body): JsonBody<OddsBody>,
) -> Result<Json<OddsReport>> {
    body.check_fields(&["measures", "moments"])?;
    let request = OddsRequest {
        measures: body.measures.clone(),
        sample_times: body.moments.clone(),
        solver: body.parse_solver_options()?,
    };
    state.workers.lab.run_job(body.prepare_job(&state).await?, move |job| Ok(Json(job.compute_odds(&request)?))).await
}

async fn run_lab<T>(state: SharedState, question: LabQuestion, body: OddsBody) -> Result<LabResponse<T>> {
    let request = LabRequest { question, character: body.who.clone(), solver: body.parse_solver_options()? };
    let report =
        state.workers.lab.run_job(body.prepare_job(&state).await?, move |job| Ok(job.run_lab(&request)?)).await?;
    Ok(LabResponse(report, PhantomData))
}

pub async fn compute_timeline(
    State(state): State<SharedState>,
    JsonBody(body): JsonBody<OddsBody>,
) -> Result<LabResponse<Timeline>> {
    body.check_fields(&["who", "risk"])?;
    run_lab(state, LabQuestion::Timeline { risk: body.risk.as_deref().map(parse_amount).transpose()? }, body).await
}

pub async fn compute_party_odds(
    State(state): State<SharedState>,
    JsonBody(body): JsonBody<OddsBody>,
) -> Result<LabResponse<Comparison>> {
    body.check_fields(&["who", "measures"])?;
    run_lab(state, LabQuestion::Party { measures: body.parse_measures()? }, body).await
}

pub async fn compare_cases(
    State(state): State<SharedState>,
    JsonBody(body): JsonBody<OddsBody>,
) -> Result<LabResponse<Comparison>> {
    body.check_fields(&["who", "measures", "cases", "vary"])?;
    run_lab(
        state,
        LabQuestion::Compare { measures: body.parse_measures()?, cases: body.cases.clone(), axes: body.vary.clone() },
        body,
    )
    .await
}

pub async fn sweep_parameters(
    State(state): State<SharedState>,
    JsonBody(body): JsonBody<OddsBody>,
) -> Result<LabResponse<Sweep>> {
    body.check_fields(&["who", "measures", "vary"])?;
    run_lab(state, LabQuestion::Sweep { measure: body.parse_single_measure()?, axes: body.vary.clone() }, body).await
}

pub async fn tune_parameter(
    State(state): State<SharedState>,
    JsonBody(body): JsonBody<OddsBody>,
) -> Result<LabResponse<Tuning>> {
    body.check_fields(&["who", "measures", "vary", "at_most", "at_least"])?;
    let target = match (&body.at_most, &body.at_least) {
        (Some(max), None) => Target::AtMost(parse_amount(max)?),
        (None, Some(min)) => Target::AtLeast(parse_amount(min)?),
        _ => bail!(InvalidInput, "give a target, either `at_most` or `at_least`"),
    };
    let [parameter] = &body.vary[..] else { bail!(InvalidInput, "give one thing to `{option}`", option = "vary") };
    run_lab(
        state,
        LabQuestion::Tune { measure: body.parse_single_measure()?, parameter: parameter.clone(), target },
        body,
    )
    .await
}
