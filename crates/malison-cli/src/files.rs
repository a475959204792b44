//! Reads the files that commands name. The path `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use malison::{Error, bail, error};
use malison_app::MAX_FILE_BYTES;

fn convert_read_error(path: &Path, cause: io::Error) -> Error {
    error!(Io, "cannot read {path}: {cause}", path = path.display(), cause = cause)
}

pub fn open_file(path: &Path) -> Result<Box<dyn Read>, Error> {
    Ok(if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).map_err(|cause| convert_read_error(path, cause))?)
    })
}

pub fn read_file(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    open_file(path)?
        .take(MAX_FILE_BYTES as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| convert_read_error(path, cause))?;
    if bytes.len() > MAX_FILE_BYTES {
        bail!(
            LimitExceeded,
            "{path} is too large: a file may be {limit} MB at most",
            path = path.display(),
            limit = MAX_FILE_BYTES >> 20
        );
    }
    Ok(bytes)
}

/// A [`malison_app::FileReader`]. A directory does not hide an example or a pack of the same name.
pub fn read_file_if_present(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    (path == "-" || path.exists() && !path.is_dir()).then(|| read_file(path)).transpose()
}
