//! The database: its file, and every SQL statement outside the migrations.

pub mod counters;
pub mod credentials;
pub mod entries;
pub mod events;
pub mod file;
pub mod journal;
pub mod packed;
pub mod records;
pub mod requests;
pub mod states;
pub mod transaction;
