//! Import and export of GMs' files: roll tables, characters and handouts, parsed from bytes and written to strings.
//!
//! ```
//! let tables = malison_files::read_tables("01–50 Horns\n51–00 Fur".as_bytes(), None)?;
//! assert_eq!(tables[0].dice, "1d100");
//! assert_eq!((tables[0].rows[1].from, tables[0].rows[1].to), (51, 100));
//! # Ok::<(), malison_files::Error>(())
//! ```

#![warn(missing_docs)]

mod character;
mod error;
mod escape;
mod grid;
pub mod limits;
mod log;
mod rules;
mod secret;
mod source;
mod table;
mod text;

pub use character::{Character, Import, read_characters};
pub use error::{Diagnostic, Error, Location};
use escape::escape_markdown_cell;
pub use escape::format_csv_line;
pub use log::{LogEntry, LogFormat, LogWriter};
pub use rules::{
    Difference, PackImpact, PackValues, RulesTable, build_house_rules_pack, build_starter_pack, diff_packs, diff_rules,
    render_reference_sheet,
};
pub use table::{Row, Table, read_table, read_tables};
pub use text::decode_text;
