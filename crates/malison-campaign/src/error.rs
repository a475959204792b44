//! The error type, and the messages for SQLite's errors.

use malison::play::{Halt, RollRequest};
use malison::{ErrorKind, error};
use rusqlite::ErrorCode;

/// Why a request did not complete. The campaign is unchanged.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request failed.
    #[error(transparent)]
    Failed(#[from] malison::Error),
    /// The request needs a roll: add the answer to its dice, and submit it again.
    #[error("a roll is required: {0}")]
    RollRequired(Box<RollRequest>),
}

impl Error {
    /// The kind of a failure.
    pub fn kind(&self) -> Option<ErrorKind> {
        if let Self::Failed(error) = self { Some(error.kind()) } else { None }
    }

    /// Whether the rules or the log refused the request, as opposed to the storage failing.
    pub(crate) fn is_refusal(&self) -> bool {
        self.kind().is_some_and(|kind| kind != ErrorKind::Io)
    }

    pub(crate) fn stale() -> Self {
        error!(Conflict, "the campaign changed meanwhile, so nothing was done")
            .with_hint("Look at it again, and repeat the action")
            .into()
    }

    pub(crate) fn not_a_campaign() -> Self {
        error!(Io, "this file is not a Malison campaign").with_hint("It has been left as it is").into()
    }

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Self {
        error!(Io, "the campaign file is damaged or cut short ({cause})", cause = cause)
            .with_hint("It has been left as it is: go back to a backup with `malison restore`")
            .into()
    }

    pub(crate) fn storage(cause: impl std::fmt::Display) -> Self {
        error!(Io, "{cause}, so nothing was changed", cause = cause).into()
    }

    pub(crate) fn busy() -> Self {
        Self::storage("another program has kept the campaign locked for too long")
    }
}

impl From<Error> for malison::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Failed(error) => error,
            Error::RollRequired(roll) => error!(InvalidInput, "a roll is required: {roll}", roll = roll),
        }
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Rejected(error) => Self::Failed(error),
            Halt::Wants(request) => Self::RollRequired(request),
        }
    }
}

impl From<getrandom::Error> for Error {
    fn from(error: getrandom::Error) -> Self {
        Self::storage(format!("the operating system gave no random numbers ({error})"))
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::damaged(error)
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::NotADatabase) => Self::not_a_campaign(),
            Some(ErrorCode::DatabaseCorrupt) | None => Self::damaged(error),
            Some(ErrorCode::DiskFull) => Self::storage("the disk is full"),
            Some(ErrorCode::ReadOnly) => Self::storage("the campaign file or its directory is read-only"),
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::busy(),
            Some(ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                Self::storage("the campaign file, or a journal beside it, cannot be opened")
            }
            Some(_) => Self::storage(format!("the campaign file could not be read or written ({error})")),
        }
    }
}
