//! The declare pass: it gives every list, track, record and timer an index, and resolves names to them.

mod outline;
pub mod symbols;

pub use outline::declare_game;
