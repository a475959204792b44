//! What the GM's forms offer and preselect.

mod action;
mod adjustment;
mod entry;

pub use action::find_action;
pub use adjustment::AdjustmentChoices;
pub use entry::{EntryForm, EntryValues};
