//! Locations in TOML: key paths, and the byte spans that they resolve to.

use std::cell::LazyCell;

use toml::de::{DeTable, DeValue};

use crate::Error;
use crate::diagnostic::Diagnostic;

/// The maximum number of diagnostics that one pass reports.
pub const MAX_DIAGNOSTICS: usize = 100;

/// The keys that lead to a value. Unlike a byte span, a path stays valid when packs are merged.
pub type Path = Vec<String>;

/// An error, with the path of the value that caused it.
pub type LocatedError = (Path, Error);

pub fn build_path<const N: usize>(keys: [&str; N]) -> Path {
    keys.map(String::from).into()
}

/// Converts errors to diagnostics in `source`. A path that is not there resolves to its longest prefix that is.
pub fn locate_errors(file: &str, source: &str, errors: impl IntoIterator<Item = LocatedError>) -> Vec<Diagnostic> {
    let root = LazyCell::new(|| DeTable::parse(source).ok().map(|table| DeValue::Table(table.into_inner())));
    let find_span = |path: Path| {
        let (mut value, mut span) = (root.as_ref(), 0..0);
        for key in path {
            let child = value.and_then(|value| value.get(&*key).or_else(|| value.get(key.parse::<usize>().ok()?)));
            span = child.map_or(span, toml::Spanned::span);
            value = child.map(toml::Spanned::get_ref);
        }
        span
    };
    errors.into_iter().map(|(path, error)| error.into_diagnostic(file, source, find_span(path))).collect()
}

/// [`locate_errors`] for one error.
pub fn locate_error(file: &str, source: &str, error: LocatedError) -> Diagnostic {
    locate_errors(file, source, [error]).swap_remove(0)
}
