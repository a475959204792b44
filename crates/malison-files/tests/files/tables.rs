use malison_files::{decode_text, read_table, read_tables};
use serde_json::json;

use crate::{build_workbook, parse_table, read_fixture, summarize_table};

const FIXTURE_NAMES: [&str; 7] =
    ["clean.csv", "note.md", "pages.txt", "pasted.txt", "roll20.txt", "spreadsheet.csv", "weights.csv"];
const EXPECTED_SUMMARY: &str = "1d100 | 1..5 Amber eyes | 6..49 Scales, dry and grey | 50..50 A tail 2 feet long \
    | 51..95 Skin like crème brûlée | 96..100 A second mouth";

#[track_caller]
fn assert_parsed_tables(cases: &[(&str, &str)]) {
    let summarize_file = |file: &str| {
        read_tables(file.as_bytes(), None)
            .map(|tables| tables.iter().map(summarize_table).collect::<Vec<_>>().join(" // "))
    };
    let mismatches: Vec<_> = cases
        .iter()
        .filter(|(file, expected)| summarize_file(file).as_deref() != Ok(expected))
        .map(|(file, _)| (file, summarize_file(file)))
        .collect();
    assert!(mismatches.is_empty(), "{mismatches:#?}");
}

#[test]
fn every_format_and_encoding_yields_the_same_rows() {
    for name in FIXTURE_NAMES {
        let text = decode_text(&read_fixture(&format!("tables/{name}")));
        let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let windows: Vec<u8> = text.chars().map(|c| if c == '–' { 0x96 } else { c as u8 }).collect();
        let old_mac = text.replace("\r\n", "\n").replace('\n', "\r").into_bytes();
        for bytes in [text.into_bytes(), utf16, windows, old_mac] {
            assert_eq!(summarize_table(&parse_table(bytes)), EXPECTED_SUMMARY, "{name}");
        }
    }
}

#[test]
fn json_omits_empty_fields() {
    let tables =
        read_tables(b"Roll,Name,Symptom,Note\n1,Fur,,\n2,Horns,Headache,Sharp.", Some("my/Beasts.csv")).unwrap();
    let horns =
        json!({"from": 2, "to": 2, "text": "Horns: Sharp.", "name": "Horns", "symptom": "Headache", "note": "Sharp."});
    assert_eq!(
        json!(tables),
        json!([{"name": "Beasts", "dice": "1d2", "rows": [{"from": 1, "to": 1, "text": "Fur"}, horns]}])
    );
}

#[test]
fn ranges_are_parsed_and_dice_are_inferred() {
    assert_parsed_tables(&[
        ("1—95 A\n96+ B", "1d100 | 1..95 A | 96..100 B"),
        ("100 or less A\n101-120 B\n121 or more C", "1d100 | 1..100 A | 101..120 B | 121..121 C"),
        ("11-36 A\n41-66 B", "1d66 | 11..36 A | 41..66 B"),
        ("001-500 A\n501-000 B", "1d1000 | 1..500 A | 501..1000 B"),
        ("1d3-2,Result\n−1,A\n0,B\n1,C", "1d3-2 | -1..-1 A | 0..0 B | 1..1 C"),
        ("-1 A\n0 B\n1 C", "1d3-2 | -1..-1 A | 0..0 B | 1..1 C"),
        ("2-6 A\n7 B\n8-12 C", "2d6 | 2..6 A | 7..7 B | 8..12 C"),
        ("d100 Result\n00-49 A\n50-99 B", "1d100-1 | 0..49 A | 50..99 B"),
        ("1-99,A\n0,B", "1d100 | 1..99 A | 100..100 B"),
        ("d6,Result\n1-6,A\n7-9,B", "1d6 | 1..6 A | 7..9 B"),
        ("1-60 A\n61-66 B", "1d6*11+1d11-11 | 1..60 A | 61..66 B"),
    ]);
}

#[test]
fn spreadsheet_layouts_are_detected() {
    let expected = "1d6 | 1..3 A | 4..6 B";
    assert_parsed_tables(&[
        ("1\t3\tA\n4\t6\tB", expected),
        ("A,1-3\nB,4-6", expected),
        ("Roll,Result\n1,\"A;2\"", "1d1 | 1..1 A;2"),
        ("4-6|B\n1-3|A", expected),
        ("id,Result,Roll\n0,A,1-3\n1,B,4-6", expected),
        ("sep=;\nW6;Ergebnis\n1-3;A\n4-6;B", expected),
        ("Wurf;Ergebnis\n'1-3;A\n=\"4-6\";B", expected),
        ("d6,Result,,d6,Result\n1-3,A,,4-6,B", expected),
        ("Title\n\nRoll,Text\n1-3,A\nWorse\nRoll,Text\n1,B", "1d3 | 1..3 A // 1d1 | 1..1 B"),
        ("Roll,Text\n1-3,A\nRoll,Text\n4-6,B\nFrom an old book", expected),
        ("Weight,Result\n3,A\n3,B\n6,Total", expected),
        ("Result;%\nA;12,5\nB;87,5", "1d200 | 1..25 A | 26..200 B"),
        ("70,A\n30,B", "1d100 | 1..70 A | 71..100 B"),
        ("Roll,Result\n1,Dry, grey\n2,B", "1d2 | 1..1 Dry, grey | 2..2 B"),
        ("d2,Name,Effect,Page\n1,A,Hurts.,p. 4\n2,B", "1d2 | 1..1 A: Hurts. | 2..2 B"),
        ("W2;Gabe;Wirkung\n1;A;Weh\n2;B", "1d2 | 1..1 A: Wirkung: Weh | 2..2 B"),
        ("1.0,3E+00,A\n4.0,6.00,B", expected),
        ("```csv\n1-3,A\n4-6,B\n```\n", expected),
        ("From,To,Result\n1,5,A\n6,,B", "1d6 | 1..5 A | 6..6 B"),
    ]);
}

#[test]
fn pasted_text_is_parsed() {
    assert_parsed_tables(&[
        ("1. Red, wet\n2) Blue\n3: Green", "1d3 | 1..1 Red, wet | 2..2 Blue | 3..3 Green"),
        ("1 Bony \u{fb01}ns, cre\u{300}me", "1d1 | 1..1 Bony fins, crème"),
        ("1 A tail\n2 feet long\n2 Fur", "1d2 | 1..1 A tail 2 feet long | 2..2 Fur"),
        ("1 Gain\n5 Wounds\n2 Lose\n1d10 Wounds", "1d2 | 1..1 Gain 5 Wounds | 2..2 Lose 1d10 Wounds"),
        ("d4 Result\n1-2 Horns\n214\nd4 Result\n3-4 Fur", "1d4 | 1..2 Horns | 3..4 Fur"),
        ("1 -10 Fellowship\n2 - Half-\nblind", "1d2 | 1..1 -10 Fellowship | 2..2 Half-blind"),
        ("1-3\tDry\nand grey\n4-6\tFur", "1d6 | 1..3 Dry and grey | 4..6 Fur"),
        ("MINOR\nd2 Result\n1-2 Fur\nMAJOR\nd4 Result\n1-4 Horns", "1d2 | 1..2 Fur // 1d4 | 1..4 Horns"),
        ("1 Fur\n2 Horns\n\nThe next chapter.", "1d2 | 1..1 Fur | 2..2 Horns"),
    ]);
}

#[test]
fn each_column_of_rolls_is_a_table() {
    let expected = "1d6 | 1..4 A | 5..6 B // 1d6 | 1..2 B | 3..6 C";
    assert_parsed_tables(&[
        (&decode_text(&read_fixture("gods.csv")), expected),
        ("Mutation,Human,High Elf\nC,-,3 to 6\nA,1 to 4,n/a\nB,5 to 6,1 to 2", expected),
        ("d6 Khorne;d6 Nurgle;Result\n1-4;;A\n5-6;1-2;B\n;3-6;C", expected),
        ("Khorne from,Khorne to,Nurgle from,Nurgle to,Name\n1,4,,,A\n5,6,1,2,B\n,,3,6,C", expected),
        ("Weight (man),Weight (elf),Name\n4,0,A\n2,2,B\n0,4,C", expected),
        ("1-4\t-\tA\n5-6\t1-2\tB\n-\t3-6\tC", expected),
        ("|Khorne|Nurgle|Gift|\n|-|-|-|\n|1-4|—|A|\n|5-6|1-2|B|\n|—|3-6|C|", expected),
        ("Man,Elf,Gift\n70,40,A\n30,60,B", "1d100 | 1..70 A | 71..100 B // 1d100 | 1..40 A | 41..100 B"),
        ("d2,Name,Range,Page,Damage,No.\n1,A,30,12-13,1-3,1\n2,B,60,14,1-6,2", "1d2 | 1..1 A | 2..2 B"),
        ("d4,Chance,Name\n1,25%,A\n2-4,75%,B", "1d4 | 1..1 A | 2..4 B"),
        ("%,Cumulative %,Name\n25,25,A\n75,100,B", "1d100 | 1..25 A | 26..100 B"),
    ]);
    let multi_key_csv = b"Khorne,Nurgle,Mutation\n1-4,1,A\n5,2-3,B\n6,5-6,C";
    let select_table =
        |selector| read_table(multi_key_csv, Some("gifts.csv"), selector).map_err(|error| error.to_string());
    assert!(select_table(None).unwrap_err().ends_with("1 `Khorne`, 2 `Nurgle`"));
    assert_eq!(summarize_table(&select_table(Some("khorne")).unwrap()), "1d6 | 1..4 A | 5..5 B | 6..6 C");
    assert_eq!(select_table(Some("nurgle")).unwrap_err(), "line 4: gap at 4: 5–6 follows 2–3 on line 3");
    assert!(
        crate::get_error_message("Khorne Nurgle Gift\n1-4 1-2 A\n5-6 3-6 B")
            .contains("rolls under `Khorne Nurgle Gift`")
    );
}

#[test]
fn page_numbers_and_headers_are_removed_at_any_position() {
    let lines =
        ["Mutations", "d100 Result", "01-49 Scales, dry and", "grey", "50 Fur", "51-00", "A mouth", "that eats"];
    let page_breaks = [
        "214",
        "37",
        "Page 3 of 9",
        "- 214 -",
        "214\n215",
        "214\nMUTATIONS\nd100 Result",
        "REALM OF CHAOS\n214",
        "\n214\n\n\u{c}Chapter 5: Corruption",
        "214\nMutations (continued)",
    ];
    let expected = "1d100 | 1..49 Scales, dry and grey | 50..50 Fur | 51..100 A mouth that eats";
    for (index, page_break) in itertools::iproduct!([2, 3, 4, 5, 7, 8], page_breaks) {
        assert_parsed_tables(&[(&[&lines[..index], &[page_break], &lines[index..]].concat().join("\n"), expected)]);
    }
    let expected = "1d6 | 1..3 Horns | 4..6 Fur";
    assert_parsed_tables(&[
        ("Gifts\nRoll Result\n1-3 Horns\nGifts\nRoll Result\n4-6 Fur", expected),
        ("Gifts\n1-3 Horns\n214 Gifts\n4-6 Fur\nGifts | 215", expected),
        ("1-3 Horns\n214 REALM OF CHAOS\n4-6 Fur", expected),
        ("Realm of Chaos\nGifts\n1-3 Horns\nRealm of Chaos\n4-6 Fur", expected),
        ("1-3 Horns\n4\n4-6 Fur", expected),
        ("1-3\tHorns\n214\n4-6\tFur", expected),
    ]);
}

#[test]
fn text_resembling_a_page_break_is_kept_or_reported() {
    assert_parsed_tables(&[
        ("1 Lose Wounds, at least\n2d6\n2 Age by\n10", "1d2 | 1..1 Lose Wounds, at least 2d6 | 2..2 Age by 10"),
        ("1\n10\n2\n20", "1d2 | 1..1 10 | 2..2 20"),
        ("1\nHorns\n2\nFur", "1d2 | 1..1 Horns | 2..2 Fur"),
        ("Mutations\n1 Two more\nmutations\n2 Fur", "1d2 | 1..1 Two more mutations | 2..2 Fur"),
        ("1 Horns.\n214\nThey itch.\n2 Fur", "1d2 | 1..1 Horns. They itch. | 2..2 Fur"),
        ("1 Lose\nWeapon Skill\n214\n2 Fur", "1d2 | 1..1 Lose Weapon Skill | 2..2 Fur"),
        ("1 BLOOD\nLIKE FIRE\n2 FUR", "1d2 | 1..1 BLOOD LIKE FIRE | 2..2 FUR"),
    ]);
    for (file, expected) in [
        ("1\nHorns\n3\nFur\n4\nTail", "line 3: gap at 2"),
        ("1 Horns\nNIGHT VISION\n2 Fur", "line 2: `NIGHT VISION` may be a page's heading"),
        ("1 Horns\n214\nRealm of Chaos\n2 Fur", "line 3: `Realm of Chaos` may be a page's heading"),
    ] {
        assert!(crate::get_error_message(file).starts_with(expected), "{}", crate::get_error_message(file));
    }
}

#[test]
fn ansi_colors_are_stripped() {
    assert_parsed_tables(&[(
        "\x1b[1;32m1-5\x1b[0m Fur\n6 \x1b[38;5;9mHorns\x1b[m [2m]",
        "1d6 | 1..5 Fur | 6..6 Horns [2m]",
    )]);
}

#[test]
fn a_meta_charset_tag_does_not_affect_decoding() {
    assert_eq!(
        summarize_table(&parse_table("1 Crème <meta charset=\"koi8-r\">")),
        "1d1 | 1..1 Crème <meta charset=\"koi8-r\">"
    );
}

const MARKDOWN_NOTE: &str = "# Party\n\n| Name | Toughness |\n|-|-|\n| Elsa | 35 |\n\n\
    ## Eyes\n\n| d2 | Colour |\n|-|-|\n| 1 | **Red**<br>raw |\n| 2 | {gold|silver} specks |\n\n\
    | d4 | Limb |\n|-|-|\n| 1-2 | Arm |\n| 4 | Leg |\n^limbs\n";

#[test]
fn an_invalid_table_is_reported_and_a_valid_one_can_still_be_selected() {
    let select_table =
        |selector| read_table(MARKDOWN_NOTE.as_bytes(), None, selector).map_err(|error| error.to_string());
    assert_eq!(crate::get_error_message(MARKDOWN_NOTE), "`limbs`, line 17: gap at 3: 4 follows 1–2 on line 16");
    assert_eq!(summarize_table(&select_table(Some("EYES")).unwrap()), "1d2 | 1..1 Red raw | 2..2 {gold|silver} specks");
    assert_eq!(select_table(Some("1")), select_table(Some("eyes")));
    assert!(select_table(None).unwrap_err().ends_with("1 `Eyes`, 2 `limbs`"));
    assert!(select_table(Some("limb")).unwrap_err().contains("Did you mean `limbs`?"));
}

#[test]
fn each_worksheet_is_parsed() {
    let sheets =
        [("Minor", "\n,From,To,Result\n,1,95,A\n,96,0,B"), ("About", "By me"), ("Major", "%,Text\n0.3,C\n0.7,D")];
    let tables = read_tables(&build_workbook(&sheets), None).unwrap();
    let summaries: Vec<_> = tables.iter().map(|table| format!("{} {}", table.name, summarize_table(table))).collect();
    assert_eq!(summaries, ["Minor 1d100 | 1..95 A | 96..100 B", "Major 1d100 | 1..30 C | 31..100 D"]);
}

#[test]
fn each_foundry_version_is_parsed() {
    let results = json!([
        {"type": 0, "weight": 9, "range": [1, 1], "text": "Tooth &amp; <b>claw</b>"},
        {"type": "text", "range": [2, 2], "name": "", "description": "<p>One.</p><p>@UUID[Item.x]{Two}.</p>"},
        {"range": ["3", 3.0], "name": "A < B", "description": ""},
        {"range": [4, 6], "name": "Horns", "description": "<p>Sharp.</p>"},
    ]);
    let file = json!({"name": "Gifts", "formula": "d4", "results": results}).to_string();
    assert_eq!(
        summarize_table(&parse_table(file)),
        "1d4 | 1..1 Tooth & claw | 2..2 One. Two. | 3..3 A < B | 4..6 Horns: Sharp."
    );
}

#[test]
fn roll20_escapes_and_multiple_tables_are_parsed() {
    let file = "!import-table-item --A --<%%91%%>x<%%93%%> <%%-%%>y --2 --\n!import-table-item --B --z --1 --";
    assert_parsed_tables(&[(file, "1d2 | 1..2 [x] --y // 1d1 | 1..1 z")]);
}

#[test]
fn a_short_prefix_before_a_colon_is_the_row_name() {
    let pasted = "1 Iron Skin: Gain +2 Armour: it rings.\n2 You wake one day and find this: a tail.\n";
    let rows = malison_files::read_table(pasted.as_bytes(), None, None).unwrap().rows;
    assert_eq!(
        (rows[0].name.as_deref(), rows[0].note.as_deref()),
        (Some("Iron Skin"), Some("Gain +2 Armour: it rings."))
    );
    assert_eq!((rows[0].text.as_str(), &rows[1].name), ("Iron Skin: Gain +2 Armour: it rings.", &None));
}

#[test]
fn a_parenthesized_colon_does_not_split_a_row_and_a_reroll_row_warns() {
    let table = crate::parse_table("1 Extra Eye (GM: it spies)\n2 Roll twice\n3 A roll of fat\n");
    assert_eq!((&table.rows[0].note, table.list_warnings().len()), (&None, 1));
    assert!(table.list_warnings()[0].starts_with("Row 2, “Roll twice”"));
}
