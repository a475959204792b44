mod characters;
mod diagnostics;
mod exports;
mod import;
mod limits;
mod log;
mod pack_impact;
mod properties;
mod rules;
mod secrets;
mod tables;

use malison_files::{Table, read_tables};
use rust_xlsxwriter::Workbook;

fn read_fixture(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/fixtures/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[track_caller]
fn parse_table(file: impl AsRef<[u8]>) -> Table {
    let mut tables = read_tables(file.as_ref(), None).unwrap();
    assert_eq!(tables.len(), 1, "{tables:?}");
    tables.remove(0)
}

/// Formats the dice and rows of `table` on one line.
fn summarize_table(table: &Table) -> String {
    table
        .rows
        .iter()
        .fold(table.dice.clone(), |summary, row| format!("{summary} | {}..{} {}", row.from, row.to, row.text))
}

#[track_caller]
fn get_error_message(file: impl AsRef<[u8]>) -> String {
    read_tables(file.as_ref(), None).unwrap_err().to_string()
}

/// Builds an xlsx file from `(name, csv)` pairs. Numeric cells are stored as numbers.
fn build_workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let mut workbook = Workbook::new();
    for (name, csv) in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        for (line, row) in csv.lines().zip(0..) {
            for (cell, column) in line.split(',').zip(0..) {
                match cell.parse::<f64>() {
                    Ok(number) => sheet.write(row, column, number).unwrap(),
                    Err(_) => sheet.write(row, column, cell).unwrap(),
                };
            }
        }
    }
    workbook.save_to_buffer().unwrap()
}
