//! JSON bodies whose errors give the location and the nearest valid name.

use axum::Json;
use axum::extract::{FromRequest, Request};
use malison::{Error, ErrorKind, names};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::error::{HttpError, Result};

pub struct JsonBody<T>(pub T);

pub fn parse_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text)).map_err(|failure| {
        let message = failure.inner().to_string();
        let error = names::explain_serde_error(&message, "field")
            .unwrap_or_else(|| Error::new(ErrorKind::InvalidInput, message));
        let is_at_root = failure.path().iter().next().is_none();
        if is_at_root { error } else { error.with_context(format!("at `{}`", failure.path())) }.into()
    })
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let json = Json::<Box<RawValue>>::from_request(request, state).await;
        parse_json(
            json.map_err(|rejection| HttpError::from_rejection(rejection.status(), rejection.body_text()))?.get(),
        )
        .map(Self)
    }
}
