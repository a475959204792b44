//! The campaign's data, and the logic that needs no database.

pub mod amendment;
pub mod command;
pub mod correction;
pub mod credentials;
pub mod diff;
pub mod entry;
pub mod request;
pub mod state;
pub mod summary;
