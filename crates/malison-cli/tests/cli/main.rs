//! End-to-end tests of the built binary.

mod conformance;
mod connections;
mod durability;
mod imports;
mod terminal;
mod test_directory;
mod test_server;
mod transcripts;
