//! Reads values from a scenario's TOML, attaching a path to each error.

use toml::{Table, Value as Toml};

use crate::pack::Options;
use crate::pack::location::{LocatedError, Path};
use crate::{Error, ErrorKind, error, names};

pub type LocatedResult<T> = Result<T, LocatedError>;

pub fn join_path(path: &[String], key: impl ToString) -> Path {
    [path, &[key.to_string()]].concat()
}

/// The tables in the list under a key, each with its path.
pub fn list_tables<'a>(table: &'a Table, path: &[String], key: &str) -> LocatedResult<Vec<(Path, &'a Table)>> {
    let path = join_path(path, key);
    let type_error = || {
        (
            path.clone(),
            error!(InvalidFile, "`{key}` should be a list of tables", key = key)
                .with_hint(format!("Write each under `[[{key}]]`")),
        )
    };
    let Some(value) = table.get(key) else { return Ok(Vec::new()) };
    let list = value.as_array().ok_or_else(type_error)?.iter().enumerate();
    list.map(|(index, entry)| Ok((join_path(&path, index), entry.as_table().ok_or_else(type_error)?))).collect()
}

pub fn parse_options(table: &Table, path: &[String], is_skipped: impl Fn(&str) -> bool) -> LocatedResult<Options> {
    let pairs = table.iter().filter(|(key, _)| !is_skipped(key));
    let parse_option = |(key, value): (&String, &Toml)| match value.clone().try_into() {
        Ok(value) => Ok((key.clone(), value)),
        Err(error) => Err((
            join_path(path, key),
            Error::new(ErrorKind::InvalidFile, toml::de::Error::message(&error)).with_option(key),
        )),
    };
    pairs.map(parse_option).collect()
}

/// Locates an error at the key in its `option` value, or else at the table.
pub fn locate_result<T>(result: Result<T, Error>, table: &Table, path: &[String]) -> LocatedResult<T> {
    result.map_err(|error| {
        let key = error.get_value("option").and_then(|option| table.keys().find(|key| names::names_match(key, option)));
        (key.map_or(path.to_vec(), |key| join_path(path, key)), error)
    })
}
