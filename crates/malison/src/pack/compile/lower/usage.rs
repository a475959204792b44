//! What lowering records for the lints: the definitions that are used, and the modifiers of tables.

use std::collections::{HashMap, HashSet};

use crate::dice::{Range, Syntax};
use crate::pack::spec::Formula;

#[derive(Default)]
pub struct Usage {
    /// The section and key of each definition that was inlined.
    pub definitions: HashSet<(&'static str, String)>,
    /// For each table, the range of what any rule adds to a roll on it.
    pub table_modifiers: HashMap<String, Range>,
}

impl Usage {
    /// Records a roll on `table`. A `modifier` that is not a literal number may have any value.
    pub fn record_roll(&mut self, table: &str, modifier: Option<&Formula>) {
        let range = match modifier.map(Formula::get_syntax) {
            None => Range { from: 0, to: 0 },
            Some(Ok(&Syntax::Number(number))) => Range { from: number, to: number },
            Some(_) => Range::ALL,
        };
        let combined = self.table_modifiers.entry(table.into()).or_insert(range);
        *combined = Range { from: combined.from.min(range.from), to: combined.to.max(range.to) };
    }
}
