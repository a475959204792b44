//! Campaigns in real files.

mod amend;
mod conformance;
mod file;
mod log;
mod test_campaign;
