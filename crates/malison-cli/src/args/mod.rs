//! The groups of arguments that several commands share.

pub mod action;
pub mod odds;
pub mod rules;
