//! Size limits for one input file.

use crate::Error;

/// The maximum file size. To have a larger file rejected, a caller need only read `MAX_BYTES + 1` bytes.
pub const MAX_BYTES: usize = 8 << 20;
/// The maximum decompressed size of a workbook.
pub const MAX_UNPACKED_BYTES: usize = 32 << 20;
/// The maximum number of rows, or of non-blank text lines.
pub const MAX_ROWS: usize = 100_000;
/// The maximum number of cells, counting each row up to its last non-empty cell.
pub const MAX_CELLS: usize = 1_000_000;
/// The maximum number of characters in a cell.
pub const MAX_CELL_LENGTH: usize = 10_000;
/// The maximum number of tables or worksheets.
pub const MAX_TABLES: usize = 500;

pub(crate) fn check_limit(count: usize, limit: usize, unit: &str) -> Result<(), Error> {
    if count > limit {
        return Err(Error::limit_exceeded(format!("the file has more than {limit} {unit}, which is the limit")));
    }
    Ok(())
}
