//! Use cases for rules: what is in force, packs, and roll tables.

mod overview;
mod packs;
mod tables;

pub use malison_files::{Difference, PackImpact, Table};
pub use overview::{GameDescription, PackDescription, RulesCatalog, RulesOverview, SettingSummary};
pub use packs::{PackPreview, PackSummary};
pub use tables::{TableFormat, TableImport, TableSummary, read_table, read_tables};
