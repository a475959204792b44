use malison::dice::Range;
use malison_files::{Row, Table, format_csv_line};

fn build_gifts_table() -> Table {
    let rows = vec![
        Row::new(Range { from: 1, to: 5 }, "=cmd|x", "", ""),
        Row::new(Range { from: 6, to: i64::MAX }, "<b>Horns</b>", "An \"ache\"", "Sharp."),
    ];
    Table::new("Gifts", "d10", rows)
}

#[test]
fn csv_has_no_formulas_and_no_dates() {
    let expected_lines = [
        r#""Gifts","","","""#,
        r#""Roll (1d10)","Name","Symptom","Note""#,
        r#""1 to 5","'=cmd|x","","""#,
        r#""6+","<b>Horns</b>","An ""ache""","Sharp.""#,
    ];
    assert_eq!(build_gifts_table().to_csv().lines().collect::<Vec<_>>(), expected_lines);
    assert_eq!(format_csv_line(["+1", "-2", "-2+3", " @a"]), "\"'+1\",-2,\"'-2+3\",\"' @a\"\r\n");
}

#[test]
fn markup_is_escaped() {
    assert!(build_gifts_table().to_markdown().contains("| 1-5 | =cmd\\|x |  |  |\n| 6+ | &lt;b&gt;Horns&lt;/b&gt; |"));
    assert!(build_gifts_table().to_foundry().contains(r#""text": "&lt;b&gt;Horns&lt;/b&gt;: Sharp.""#));
}

#[test]
fn a_d66_is_exported_as_two_dice() {
    let table = crate::parse_table("11-66 Fur");
    assert!(table.to_foundry().contains("1d6*10+1d6"));
    assert_eq!(crate::parse_table(table.to_foundry()), table);
}

#[test]
fn a_pack_has_one_line_per_row() {
    let expected = r#"[pack]
name = "mine"
game = "wfrp"
about = "An imported table in place of mutations."

[tables.mutations]
replace = true
label = "Gifts"
dice = "1d10"
known = false

[tables.mutations.rows]
"1-5" = { name = "=cmd|x" }
"6+" = { name = "<b>Horns</b>", symptom = 'An "ache"', note = "Sharp." }
"#;
    assert_eq!(build_gifts_table().to_pack("mutations", "mine", "wfrp", false), expected);
}
