//! An error with its HTTP status.

use axum::extract::multipart::MultipartError;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use malison::{Error, ErrorKind, error};
use malison_app::ErrorReport;

use super::limits::{MAX_BACKUP_BYTES, MAX_BODY_BYTES};

pub type Result<T> = std::result::Result<T, HttpError>;

#[derive(Clone, Debug)]
pub struct HttpError {
    pub status: StatusCode,
    pub error: Error,
}

impl HttpError {
    pub fn new(status: StatusCode, error: Error) -> Self {
        Self { status, error }
    }

    /// Converts a rejection that has only a status and a message.
    pub fn from_rejection(status: StatusCode, message: String) -> Self {
        if status != StatusCode::PAYLOAD_TOO_LARGE {
            return Self::new(status, Error::new(ErrorKind::InvalidInput, message));
        }
        let (file_limit, backup_limit) = (malison_app::MAX_FILE_BYTES >> 20, MAX_BACKUP_BYTES >> 20);
        let limits =
            format!("{} kB, or {file_limit} MB for a file and {backup_limit} MB for a backup", MAX_BODY_BYTES >> 10);
        Self::new(status, error!(LimitExceeded, "the request body exceeds its limit: {limit}", limit = limits))
    }

    /// For a name in the URL's path: if it matches nothing, the status is 404.
    pub fn from_path_error(error: Error) -> Self {
        if error.kind() == ErrorKind::UnknownName { Self::new(StatusCode::NOT_FOUND, error) } else { error.into() }
    }
}

impl IntoResponse for HttpError {
    fn into_response(self) -> Response {
        (self.status, Extension(self.clone()), Json(ErrorReport::from(&self.error))).into_response()
    }
}

impl From<Error> for HttpError {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Io => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::UNPROCESSABLE_ENTITY,
        };
        Self::new(status, error)
    }
}

impl From<tokio::task::JoinError> for HttpError {
    fn from(cause: tokio::task::JoinError) -> Self {
        error!(Io, "the request failed: {cause}", cause = cause).into()
    }
}

impl From<MultipartError> for HttpError {
    fn from(error: MultipartError) -> Self {
        Self::from_rejection(error.status(), error.body_text())
    }
}
