//! The GM's pages, with one module for each.

mod action;
mod action_form;
mod adjust;
mod amend;
mod character;
mod import;
mod lab;
mod log;
mod new_character;
mod page;
mod party;
mod players;
mod preview;
mod proposal;
mod reference;
mod restore;
mod roll;
mod routes;
mod rules;
mod submit;

pub use routes::build_routes;
