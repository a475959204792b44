//! What a request passes through on its way to a handler.

pub mod auth;
pub mod origin;
pub mod response;
