//! The command implementations.

pub mod amend;
pub mod export;
pub mod file;
pub mod generate;
pub mod import;
pub mod lab;
pub mod log;
pub mod odds;
pub mod packs;
pub mod play;
pub mod rules;
pub mod run;
pub mod serve;
pub mod show;
pub mod tables;

pub mod write;
