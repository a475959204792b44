use std::io::{Cursor, Write};

use malison_files::limits::{MAX_BYTES, MAX_CELL_LENGTH, MAX_ROWS, MAX_TABLES, MAX_UNPACKED_BYTES};
use rust_xlsxwriter::Workbook;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::{get_error_message, parse_table};

#[test]
fn a_file_exceeding_any_limit_is_rejected() {
    assert!(get_error_message(vec![b'1'; MAX_BYTES + 1]).contains("8 MB"));
    assert!(get_error_message("1,A\n".repeat(MAX_ROWS + 1)).contains("100000 rows"));
    assert!(get_error_message(format!("1,A\n2,{}", "a".repeat(MAX_CELL_LENGTH + 1))).contains("10000 characters"));
    assert!(get_error_message("|d1|A|\n|-|-|\n|1|B|\n\n".repeat(MAX_TABLES + 1)).contains("500 tables"));
    let multi_key_csv: String =
        (1..=2000).map(|roll| format!("{roll}-{},", roll + i32::from(roll == 2000)).repeat(60) + "A\n").collect();
    assert!(get_error_message(multi_key_csv).contains("100000 rows"));
    assert!(get_error_message("1-20000 A").contains("largest die"));
}

#[test]
fn a_workbook_exceeding_the_unpacked_size_limit_is_rejected() {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file("xl/sharedStrings.xml", SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    zip.write_all(&vec![b' '; MAX_UNPACKED_BYTES + 1]).unwrap();
    assert!(get_error_message(zip.finish().unwrap().into_inner()).contains("once unpacked"));
}

#[test]
fn a_cell_at_the_maximum_row_and_column_does_not_exceed_limits() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write_row(0, 0, ["1-6", "Fur"]).unwrap().write(1_048_575, 16_383, "x").unwrap();
    assert_eq!(parse_table(workbook.save_to_buffer().unwrap()).rows.len(), 1);
}

#[test]
fn the_largest_die_can_have_a_row_for_each_side() {
    let file: String = (1..=10_000).map(|roll| format!("{roll} Fur\n")).collect();
    assert_eq!(parse_table(file).dice, "1d10000");
}

#[test]
fn a_file_error_converts_with_its_kind() {
    let get_kind = |bytes: &[u8]| malison::Error::from(malison_files::read_tables(bytes, None).unwrap_err()).kind();
    assert_eq!(get_kind(b"1-3 Horns\n3-6 Fur"), malison::ErrorKind::InvalidFile);
    assert_eq!(get_kind(&vec![b'a'; malison_files::limits::MAX_BYTES + 1]), malison::ErrorKind::LimitExceeded);
}
