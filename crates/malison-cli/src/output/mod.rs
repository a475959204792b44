//! Formats results for the terminal.

pub mod events;
pub mod lab;
pub mod odds;
pub mod report;
pub mod sheet;
mod terminal;

pub use terminal::*;
