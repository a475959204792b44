//! Parses CSV, TSV and other delimiter-separated text.

use csv::ReaderBuilder;

use super::{Grid, GridBuilder, GridRow};
use crate::escape::unescape_csv_cell;
use crate::{Error, Location};

/// The length of the prefix that is parsed with each candidate separator.
const SAMPLE_BYTES: usize = 64 << 10;

/// Returns the separator that yields the most lines satisfying `is_expected`, or `None` if no separator yields any.
pub fn detect_separator(text: &str, is_expected: impl Fn(&GridRow) -> bool) -> Option<u8> {
    let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
    let compute_score = |separator| {
        // Lines before a parse error still count. The error is reported when the whole file is parsed.
        let mut grid = Grid::default();
        fill_grid(&mut grid, sample, separator).ok();
        let multi_cell_lines = || grid.rows.iter().filter(|line| !line.has_single_cell());
        // The wrong separator leaves the quotes of other cells in the text.
        let unquoted_count =
            multi_cell_lines().filter(|line| !line.iter_nonempty_cells().any(|cell| cell.contains('"'))).count();
        (multi_cell_lines().filter(|line| is_expected(line)).count(), unquoted_count)
    };
    // The last candidate wins a tie, and a tab is the least likely to occur in cell text.
    let scores = b"|,;\t".map(|separator| (compute_score(separator), separator));
    let ((match_count, _), separator) = scores.into_iter().max_by_key(|&(score, _)| score)?;
    (match_count > 0).then_some(separator)
}

pub fn parse_grid(text: &str, separator: u8) -> Result<Grid, Error> {
    let mut grid = Grid::default();
    fill_grid(&mut grid, text, separator)?;
    // Excel's `sep=` directive declares the separator, and is not data.
    grid.rows.retain(|line| !(line.has_single_cell() && line.get_cell(0).starts_with("sep=")));
    Ok(grid)
}

fn fill_grid(grid: &mut Grid, text: &str, separator: u8) -> Result<(), Error> {
    let mut reader =
        ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let (mut builder, mut record) = (GridBuilder::default(), csv::StringRecord::new());
    loop {
        let start = reader.position().clone();
        if !reader.read_record(&mut record).map_err(|error| Error::new(error.to_string()))? {
            return Ok(());
        }
        // A record's position is before the empty lines that precede it.
        let raw_record = &text.as_bytes()[start.byte() as usize..reader.position().byte() as usize];
        let location =
            Location::Line(start.line() as usize + raw_record.iter().take_while(|&&byte| byte == b'\n').count());
        let quote_count = raw_record.iter().filter(|&&byte| byte == b'"').count();
        if quote_count % 2 == 1 && record.iter().any(|cell| cell.contains('\n')) {
            return Err(location.to_diagnostic("a cell opens with `\"` and never closes").into());
        }
        for (column, cell) in record.iter().enumerate() {
            builder.set_cell(grid, location, column, unescape_csv_cell(cell))?;
        }
    }
}
