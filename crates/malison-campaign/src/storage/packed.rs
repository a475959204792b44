//! Column types that hold JSON.

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The fastest of the standard levels. Events are so repetitive that slower ones gain little.
const COMPRESSION_LEVEL: i32 = 1;

/// A value stored as JSON text.
pub struct Json<T>(pub T);

/// A value stored as JSON, compressed by Zstandard with a checksum.
pub struct Packed<T>(pub T);

fn compress_json(value: &impl Serialize) -> std::io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
    compressor.include_checksum(true)?;
    compressor.compress(&serde_json::to_vec(value)?)
}

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        serde_json::to_string(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?
            .into_sql(parameter)
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(column: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(column.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

impl<T: Serialize> ToSql for Packed<T> {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        compress_json(&self.0)
            .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?
            .into_sql(parameter)
    }
}

impl<T: DeserializeOwned> FromSql for Packed<T> {
    fn column_result(column: ValueRef<'_>) -> FromSqlResult<Self> {
        let json = zstd::decode_all(column.as_blob()?).map_err(FromSqlError::other)?;
        serde_json::from_slice(&json).map(Self).map_err(FromSqlError::other)
    }
}
