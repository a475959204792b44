//! Human-readable views of the active rules: tables, differences and a reference sheet.

mod bundle;
mod diff;
mod effects;
mod formatter;
mod impact;
mod sheet;
mod starter;
mod tables;

pub use bundle::build_house_rules_pack;
pub use diff::{Difference, diff_packs, diff_rules};
pub use impact::{PackImpact, PackValues};
pub use sheet::render_reference_sheet;
pub use starter::build_starter_pack;
pub use tables::RulesTable;
