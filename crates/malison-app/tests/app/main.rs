//! The use cases, through the library.

mod campaign_file;
mod fixture;
mod migration;
mod stateful;
mod suspension;
