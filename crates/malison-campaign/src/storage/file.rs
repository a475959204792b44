//! The database file: connecting to it, checking it, and creating or copying it atomically.

use std::path::Path;
use std::time::{Duration, SystemTime};

use file_id::FileId;
use malison::error;
use rusqlite::backup::{Backup, StepResult};
use rusqlite::{Connection, OpenFlags};

use crate::error::Error;

/// Marks an SQLite database as a campaign: "MALI".
const APPLICATION_ID: i32 = 0x4d41_4c49;
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// Differs after a file is written, overwritten or replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    pub file_id: FileId,
    length: u64,
    modified: Option<SystemTime>,
}

pub fn read_fingerprint(path: &Path) -> Option<Fingerprint> {
    let (metadata, file_id) = (path.metadata().ok()?, file_id::get_file_id(path).ok()?);
    Some(Fingerprint { file_id, length: metadata.len(), modified: metadata.modified().ok() })
}

pub fn connect(path: &Path) -> Result<Connection, Error> {
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    configure_connection(&connection)?;
    Ok(connection)
}

/// SQLite's default rollback journal is kept, because it leaves no second file beside an idle campaign.
pub fn configure_connection(connection: &Connection) -> Result<(), Error> {
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(64);
    connection.pragma_update(None, "trusted_schema", false)?;
    connection.pragma_update(None, "synchronous", "extra")?;
    // On macOS a plain fsync leaves data in the drive's cache.
    Ok(connection.pragma_update(None, "fullfsync", true)?)
}

pub fn set_application_id(connection: &Connection) -> Result<(), Error> {
    Ok(connection.pragma_update(None, "application_id", APPLICATION_ID)?)
}

/// Checks that the database is a campaign, and that the file at `path` is complete. Returns its format.
pub fn read_format(connection: &Connection, path: Option<&Path>) -> Result<usize, Error> {
    let _transaction = connection.unchecked_transaction()?;
    let get_pragma = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    let is_campaign = get_pragma("application_id")? == i64::from(APPLICATION_ID);
    let format = usize::try_from(get_pragma("user_version")?).ok().filter(|format| is_campaign && *format > 0);
    let format = format.ok_or_else(Error::not_a_campaign)?;
    // SQLite reads the missing end of a last page as zeros. Within a transaction, nobody else can change the length.
    let expected_length = (get_pragma("page_count")? * get_pragma("page_size")?).cast_unsigned();
    let is_truncated = path.is_some_and(|path| !path.metadata().is_ok_and(|file| file.len() >= expected_length));
    if is_truncated { Err(Error::damaged("its last page is incomplete")) } else { Ok(format) }
}

/// Returns two counters. One or the other changes whenever any connection writes.
pub fn read_change_counters(connection: &Connection) -> Result<(i64, u64), Error> {
    Ok((connection.pragma_query_value(None, "data_version", |row| row.get(0))?, connection.total_changes()))
}

/// Lets `fill` write a temporary file beside `path`, and then renames it. It never replaces a file.
pub fn create_file(path: &Path, fill: impl FnOnce(&Path) -> Result<(), Error>) -> Result<(), Error> {
    let to_error = |error: std::io::Error| match error.kind() {
        std::io::ErrorKind::AlreadyExists => {
            error!(Io, "{path} exists already, and has been left as it is", path = path.display())
        }
        kind => error!(Io, "cannot create {path}: {cause}", path = path.display(), cause = kind),
    };
    let absolute_path = std::path::absolute(path).map_err(to_error)?;
    let directory = absolute_path.parent().unwrap_or(&absolute_path);
    let temporary_file = tempfile::Builder::new().prefix(".malison-").tempfile_in(directory).map_err(to_error)?;
    fill(temporary_file.path())?;
    temporary_file.as_file().sync_all().map_err(to_error)?;
    Ok(temporary_file.persist_noclobber(path).map(drop).map_err(|error| to_error(error.error))?)
}

/// Writes a compact copy of the database to the empty file at `path`, and connects to it. What is then deleted from
/// the copy is overwritten.
pub fn copy_database(source: &Connection, path: &Path) -> Result<Connection, Error> {
    source.execute("VACUUM INTO ?", [path.to_string_lossy()])?;
    let copy = connect(path)?;
    copy.pragma_update(None, "secure_delete", true)?;
    Ok(copy)
}

/// Replaces the content of `target` with that of `source`, in one transaction.
pub fn overwrite_database(source: &Connection, target: &mut Connection) -> Result<(), Error> {
    match Backup::new(source, target)?.step(-1)? {
        StepResult::Done => Ok(()),
        _ => Err(Error::busy()),
    }
}
