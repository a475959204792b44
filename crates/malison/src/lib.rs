//! The corruption engine for tabletop role-playing games: rules as data, played, solved and simulated.
//!
//! | To | Use |
//! |---|---|
//! | Load the rules, with any house rules | [`Rules`], [`PackFile`] |
//! | Execute a command, logging every roll | [`play::Party::play`], given a [`play::Command`] and a [`play::Hand`] |
//! | Show a character | [`play::Character::build_sheet_view`], [`play::Character::player_view`] |
//! | Parse a scenario | [`Scenario`] |
//! | Compute the odds | [`odds::odds`], given a [`play::Plan`] |
//! | Sweep, tune or compare parameters | [`lab::Lab`] |
//!
//! Those are the stable API. [`engine`], [`names`], [`formatting`] and [`pack::spec`] are public for Malison's own
//! front ends, and may change in any release.
//!
//! The library accesses no file, terminal or system clock, and starts threads only with the feature `threads`. The
//! example `embed` shows the API in use; the crate `malison-campaign` stores a party in a file.

#![warn(missing_docs)]

mod diagnostic;
pub mod dice;
pub mod engine;
mod error;
pub mod formatting;
pub mod lab;
pub mod names;
pub mod odds;
pub mod pack;
pub mod play;
pub mod scenario;
pub mod time;

pub use error::{Error, ErrorKind};
pub use pack::{PackFile, Rules};
pub use scenario::Scenario;
