//! The parse pass: from merged packs to typed definitions, with the rows of tests and tables in order.

mod rows;

use std::collections::HashMap;

use indexmap::IndexMap;

pub use rows::{Band, TableRow, parse_band};

use crate::pack::layers::LayerStack;
use crate::pack::spec::Pack;

/// One game's merged packs, with their effects and rows parsed.
#[derive(Clone, Debug)]
pub struct ParsedPack {
    pub pack: Pack,
    /// Each table's rows, lowest first.
    pub tables: IndexMap<String, Vec<TableRow>>,
    /// The results of each table whose dice are a few plain ones.
    pub results: HashMap<String, Vec<i64>>,
    /// Each test's bands, with the keys of their rows.
    pub bands: IndexMap<String, Vec<(Band, String)>>,
}

impl ParsedPack {
    /// Parses the rows of `pack`, which is the merge of `stack`. Errors are reported to `stack`.
    pub fn new(stack: &mut LayerStack, pack: Pack) -> Self {
        let tables = || pack.tables.iter();
        Self {
            tables: tables().map(|(key, table)| (key.clone(), rows::parse_rows(stack, &pack, key, table))).collect(),
            results: tables()
                .filter_map(|(key, table)| Some((key.clone(), rows::list_plain_results(table)?)))
                .collect(),
            bands: pack.tests.iter().map(|(key, test)| (key.clone(), rows::parse_bands(stack, key, test))).collect(),
            pack,
        }
    }
}
