//! Parses the worksheets of an xlsx file.

use std::fmt::Display;
use std::io::{self, Cursor, Read};

use calamine::{Data, DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use super::hidden_columns::{list_hidden_columns, mark_as_secret};
use super::{Grid, GridBuilder};
use crate::limits::{MAX_TABLES, MAX_UNPACKED_BYTES, check_limit};
use crate::text::truncate_text;
use crate::{Error, Location};

pub fn parse_grids(bytes: &[u8]) -> Result<Vec<Grid>, Error> {
    check_limit(measure_unpacked_size(bytes).map_err(build_read_error)?, MAX_UNPACKED_BYTES, "bytes once unpacked")?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(build_read_error)?;
    let mut sheets = workbook.sheets_metadata().to_vec();
    sheets.retain(|sheet| sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible);
    check_limit(sheets.len(), MAX_TABLES, "sheets")?;
    let (mut builder, mut grids) = (GridBuilder::default(), Vec::new());
    for sheet in sheets {
        let mut grid = Grid { name: Some(truncate_text(&sheet.name)), rows: Vec::new() };
        // Stream the cells, since loading a whole sheet allocates a dense range up to its farthest cell.
        let mut cells = workbook.worksheet_cells_reader(&sheet.name).map_err(build_read_error)?;
        while let Some(cell) = cells.next_cell().map_err(build_read_error)? {
            let (row, column) = cell.get_position();
            builder.set_cell(
                &mut grid,
                Location::Row(row as usize + 1),
                column as usize,
                &format_cell(cell.get_value()),
            )?;
        }
        let hidden_columns = list_hidden_columns(bytes, &sheet.name).map_err(build_read_error)?;
        mark_as_secret(grid.rows.iter_mut().map(|row| &mut row.cells), &hidden_columns);
        grids.push(grid);
    }
    Ok(grids)
}

/// Decompresses at most `MAX_UNPACKED_BYTES + 1` bytes, since an archive's declared sizes are untrusted.
fn measure_unpacked_size(bytes: &[u8]) -> io::Result<usize> {
    let mut archive = ZipArchive::new(Cursor::new(bytes))?;
    let mut size = 0;
    for index in 0..archive.len() {
        let remaining_bytes = (MAX_UNPACKED_BYTES + 1 - size) as u64;
        size += io::copy(&mut archive.by_index(index)?.take(remaining_bytes), &mut io::sink())? as usize;
    }
    Ok(size)
}

fn format_cell(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02}")
        }
        // Round off the floating-point error in formula results, which spreadsheets do not display.
        DataRef::Float(number) => ((number * 1e9).round() / 1e9).to_string(),
        other => Data::from(other.clone()).to_string(),
    }
}

fn build_read_error(error: impl Display) -> Error {
    Error::new(format!(
        "cannot read this as a workbook ({}). Save it as xlsx or CSV",
        truncate_text(&error.to_string())
    ))
}
