use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use crate::{get_error_message, read_fixture};

#[test]
fn an_overlap_and_a_gap_are_both_reported() {
    assert_eq!(
        get_error_message(read_fixture("faulty/overlap-and-gap.txt")),
        "line 2: overlap at 50: 50 meets 1–50 on line 1. If this line only continues the row above, join the two\n\
         line 3: gap at 51–52: 53–100 follows 1–50 on line 1"
    );
}

#[test]
fn dates_are_reported_without_a_gap_error() {
    let message = get_error_message(read_fixture("faulty/ranges-became-dates.csv"));
    let lines: Vec<_> = message.lines().collect();
    assert_eq!(lines.len(), 2, "{message}");
    assert!(lines[0].starts_with("line 2: `05-Jan` is a date") && lines[0].contains("as text"));
    assert!(lines[1].starts_with("line 3: `10-Jun` is a date"));
}

#[test]
fn every_date_format_is_detected() {
    for date in ["5-Jan", "Jun-49", "1/5/2024", "2024-01-05", "05.01.2024", "05. Mai", "45296"] {
        assert!(
            get_error_message(format!("{date},A\n6-10,B")).starts_with(&format!("line 1: `{date}` is a date")),
            "{date}"
        );
    }
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet().write_row(0, 0, ["Roll", "Result"]).unwrap().write(1, 1, "A").unwrap();
    let date = ExcelDateTime::from_ymd(2024, 1, 5).unwrap();
    sheet.write_with_format(1, 0, &date, &Format::new().set_num_format("d-mmm")).unwrap();
    assert!(get_error_message(workbook.save_to_buffer().unwrap()).starts_with("row 2: `2024-01-05` is a date"));
}

#[test]
fn an_undecodable_last_character_is_an_error() {
    assert!(get_error_message(b"1-6,Caf\xe9").contains("as UTF-8"));
}

#[test]
fn each_diagnostic_has_its_location() {
    for (file, expected) in [
        ("d20,Result\r\n\r\n\r\n1-18,A", "line 4: gap at 19–20, after the last row"),
        ("6-100 A", "line 1: gap at 1–5, before the first row"),
        ("1-50 A\n51-95 B", "line 2: gap at 96–100"),
        ("d66,Result\n11-26,A\n33-66,B", "line 3: gap at 31–32"),
        ("1-50 A\n60-51 B", "line 2: the range `60-51` runs backwards"),
        ("1 A\n2 B\n1 C\n3 D", "line 3: overlap at 1"),
        ("Roll,Result\n1,A\n2,", "line 3: the row for 2 has no text"),
        ("Roll,Result\n1,A\nten,B", "line 3: `ten` is not a range"),
        ("Roll,Result\n1,A\n,B\n2,C", "line 3: the row has no roll"),
        ("Roll,Result\n1,A\n2,\"B\n3,C\n", "line 3: a cell opens with `\"`"),
        ("%,Result\nn/a,A\n50,B", "line 2: `n/a` is not a weight"),
        ("3,A\n1,B\n1,C", "head their column `Weight`"),
        ("%,Result\n50,A\n45,B", "line 3: the percentages add up to 95"),
        ("Weight,Result\n1,A\n-2,B", "line 3: `-2` is not a weight"),
        (r#"{"results": [{"range": [2, 1], "text": "A"}]}"#, "result 1: `range`"),
        (r#"{"formula": "999999999d999999999", "results": [{"range": [1, 1], "text": "A"}]}"#, "cannot roll"),
        (r#"{"name": "Ione"}"#, "not a Foundry roll table"),
        ("Only prose.", "found no roll table"),
        (" \n", "empty"),
        ("%PDF-1.7", "paste it as text"),
    ] {
        assert!(get_error_message(file).contains(expected), "{file}\n{}", get_error_message(file));
    }
}
