//! The versions of the file format, and the migration from each to the next.

mod to_v2;
mod to_v3;

use malison::error;

use crate::error::Error;
use crate::storage::transaction::Transaction;

/// The version of the file format that this program writes.
pub const FORMAT: usize = 3;

type ConvertData = fn(&Transaction) -> Result<(), Error>;

/// For each format, the change to the schema and then to the data.
const MIGRATIONS: [(&str, ConvertData); FORMAT] = [
    (include_str!("1.sql"), |_| Ok(())),
    (include_str!("2.sql"), to_v2::convert_data),
    (include_str!("3.sql"), to_v3::convert_data),
];

/// Whether `format` is older than [`FORMAT`]. A newer one is an error.
pub fn needs_migration(format: usize) -> Result<bool, Error> {
    if format > FORMAT {
        let error = error!(
            Io,
            "this campaign is in format {value}, and this Malison knows up to {limit}",
            value = format,
            limit = FORMAT
        );
        return Err(error.with_hint("It has been left as it is: update Malison to open it").into());
    }
    Ok(format < FORMAT)
}

/// Brings the database up to [`FORMAT`].
pub fn migrate_database(transaction: &Transaction) -> Result<(), Error> {
    // Another program may have migrated it while this one waited for the write lock.
    let version: u32 = transaction.query_value("PRAGMA user_version", [])?;
    for (schema, convert_data) in MIGRATIONS.iter().skip(version as usize) {
        transaction.sql.execute_batch(schema)?;
        convert_data(transaction)?;
    }
    Ok(transaction.sql.pragma_update(None, "user_version", version.max(FORMAT as u32))?)
}
