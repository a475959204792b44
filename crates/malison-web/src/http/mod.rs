//! HTTP plumbing that needs no server state.

pub mod credentials;
pub mod error;
pub mod fields;
pub mod json;
pub mod limits;
