use malison::dice::Range;
use malison_files::{Row, Table, read_characters, read_tables};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::{build_workbook, read_fixture};

/// Tokens that are significant to at least one parser.
const TOKENS: &[&str] = &[
    "\n",
    "\n",
    "\n",
    " ",
    ",",
    ";",
    "\t",
    "|",
    "\"",
    "'",
    "-",
    "–",
    "+",
    "=",
    "@",
    "#",
    "*",
    "\\",
    "^",
    "<b>",
    "&amp;",
    "[a]{b}",
    "0",
    "00",
    "1",
    "2",
    "1-5",
    "96+",
    "2147483647",
    " or less",
    "5-Jan",
    "%",
    "%%",
    "<!--",
    "-->",
    "<b hidden>",
    "</b>",
    "`",
    "d6",
    "d66",
    "dice: ",
    "Roll",
    "From",
    "To",
    "Weight",
    "Name",
    "CI",
    "Total",
    "é",
    "fur",
    "\n|-|-|\n",
    "!import-table-item --",
    " --",
];

fn generate_text(max_tokens: usize) -> impl Strategy<Value = String> {
    vec(select(TOKENS), 0..max_tokens).prop_map(|tokens| tokens.concat())
}

fn generate_table() -> impl Strategy<Value = Table> {
    let generate_field = || prop_oneof![generate_text(4), "\\PC{0,8}"];
    let rows = vec((1..9_i64, generate_field(), generate_field(), generate_field(), generate_field()), 1..7);
    (generate_field(), -3..3_i64, rows, any::<[bool; 2]>()).prop_map(|(name, offset, rows, [or_less, or_more])| {
        let (mut max_result, last_index) = (offset, rows.len() - 1);
        let rows = rows.into_iter().enumerate().map(|(index, (width, name, symptom, note, secret))| {
            let from = if or_less && index == 0 && last_index > 0 { i64::MIN } else { max_result + 1 };
            max_result += width;
            let range = Range { from, to: if or_more && index == last_index { i64::MAX } else { max_result } };
            let row = Row::new(range, &name, &symptom, &note).with_secret(&secret);
            if row.text.is_empty() { Row::new(range, "Fur", &symptom, "") } else { row }
        });
        let rows = rows.collect();
        Table::new(&format!("{name}s"), &format!("1d{}{offset:+}", max_result - offset), rows)
    })
}

fn run_both_parsers(bytes: &[u8]) {
    read_characters(bytes).ok();
    for table in read_tables(bytes, None).unwrap_or_default() {
        assert!(table.rows.windows(2).all(|pair| pair[0].to < pair[1].from));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn exports_round_trip(table in generate_table()) {
        for export in [table.to_csv(), table.to_markdown(), table.to_foundry()] {
            prop_assert_eq!(read_tables(export.as_bytes(), None), Ok(vec![table.clone()]), "{}", export);
        }
    }

    #[test]
    fn a_pack_keeps_every_row(table in generate_table(), key in generate_text(4)) {
        let pack: toml::Table = table.to_pack(&key, "mine", "wfrp", false).parse().unwrap();
        for row in &table.rows {
            prop_assert_eq!(pack["tables"][&key]["rows"][row.range().to_string()]["name"].as_str(), Some(row.title()));
        }
    }

    #[test]
    fn arbitrary_input_never_panics(text in generate_text(40), bytes in vec(any::<u8>(), 0..60)) {
        run_both_parsers(text.as_bytes());
        run_both_parsers(&bytes);
    }

    #[test]
    fn a_corrupted_file_never_panics(position in any::<Index>(), patch in generate_text(4)) {
        let samples = ["tables/note.md", "tables/pasted.txt", "tables/weights.csv", "maledictum-actor.json"];
        for mut bytes in samples.map(read_fixture).into_iter().chain([build_workbook(&[("A", "1-6,Fur")])]) {
            let byte_index = position.index(bytes.len());
            bytes.splice(byte_index..=byte_index, patch.bytes());
            run_both_parsers(&bytes);
        }
    }
}
