//! Shared page components. Maud escapes every value, so user input cannot inject markup.

pub mod chart;
pub mod entries;
pub mod fields;
pub mod layout;
pub mod odds;
pub mod report;
pub mod sheet;
mod text;

pub use text::*;
