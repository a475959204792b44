//! Finds the packs and scenarios that a request names.

use std::path::Path;

use itertools::Itertools;
use malison::{Error, ErrorKind, PackFile, error, names};
pub use malison_files::decode_text;
pub use malison_files::limits::MAX_BYTES as MAX_FILE_BYTES;

/// Reads a local file. It returns `None` if there is no file at the path. A request without one can name no file.
pub type FileReader = fn(&Path) -> Result<Option<Vec<u8>>, Error>;

/// Returns the path and text of the file `name` in `directory`, or else the name and text of one of `shipped`.
pub(crate) fn load_text(
    name: &str,
    directory: &Path,
    read_file: Option<FileReader>,
    category: &str,
    shipped: Vec<(String, String)>,
) -> Result<(String, String), Error> {
    let path = if name == "-" { name.into() } else { directory.join(name) };
    if let Some(bytes) = read_file.map(|read_file| read_file(&path)).transpose()?.flatten() {
        return Ok((path.display().to_string(), decode_text(&bytes)));
    }
    let names = shipped.iter().map(|(key, _)| key);
    shipped.iter().find(|(key, _)| names::names_match(key, name)).cloned().ok_or_else(|| match read_file {
        None => Error::unknown_name(category, name, names),
        Some(_) if name.contains(['.', '/', '\\']) => {
            error!(NotFound, "cannot read {path}: there is no such file", path = path.display())
        }
        Some(_) => Error::unknown_name(&format!("file or {category}"), name, names),
    })
}

/// Loads the pack file `name` in `directory`, or else the optional pack of that name.
pub fn load_pack(name: &str, directory: &Path, read_file: Option<FileReader>) -> Result<PackFile, Error> {
    let optional = malison::pack::list_optional_packs()
        .into_iter()
        .filter_map(|pack| Some((pack.parse_header().ok()?.name, pack.text)));
    load_text(name, directory, read_file, "optional pack", optional.collect())
        .map(|(file, text)| PackFile::new(file, text))
}

/// Prefixes each problem in an imported file with `file_name`.
pub(crate) fn convert_file_error(error: malison_files::Error, file_name: Option<&str>) -> Error {
    let prefix = file_name.map_or(String::new(), |name| format!("{name}: "));
    Error::new(ErrorKind::InvalidFile, error.faults.iter().map(|fault| format!("{prefix}{fault}")).join("\n"))
}
