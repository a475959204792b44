//! GM-only text reaches a row's `secret`, and no other part of it.

use malison::Rules;
use malison::dice::Range;
use malison_files::{Row, RulesTable, Table, render_reference_sheet};
use serde_json::json;

use crate::{build_workbook, get_error_message, parse_table};

const RANGE: Range = Range { from: 1, to: 2 };

fn build_row(roll: i64, name: &str, secret: &str) -> Row {
    Row::new(Range { from: roll, to: roll }, name, "", "").with_secret(secret)
}

#[test]
fn a_hidden_column_of_text_is_secret_and_one_of_numbers_is_read() {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let sheet = workbook.add_worksheet().set_name("Gifts & curses").unwrap();
    sheet
        .write_row_matrix(
            0,
            0,
            [["d2", "Name", "Note"], ["1", "Horns", "The cult tracks them"], ["2", "Fur", "It sheds"]],
        )
        .unwrap();
    sheet.set_column_hidden(0).unwrap().set_column_hidden(2).unwrap();
    let tables = malison_files::read_tables(&workbook.save_to_buffer().unwrap(), None).unwrap();
    assert_eq!(tables[0].rows, [build_row(1, "Horns", "The cult tracks them"), build_row(2, "Fur", "It sheds")]);
}

fn build_foundry_table(mut result: serde_json::Value) -> String {
    result["range"] = json!([1, 2]);
    json!({ "name": "Gifts", "formula": "1d2", "results": [result] }).to_string()
}

#[test]
fn hidden_html_is_secret_in_every_format() {
    for hidden in [
        r#"<section class="secret" id="secret-1"><p>A spy</p><p>knows.</p></section>"#,
        r#"<section class="secret"><section>A spy</section>knows.</section>"#,
        r#"<section class="secret">A <section class="secret">spy</section> knows.</section>"#,
        r#"<SECTION CLASS="revealed Secret">A spy knows.</SECTION>"#,
        "<secret-block>A spy knows.</secret-block>",
        "<!-- A spy knows. -->",
        "<span hidden>A <span>spy</span> knows.</span>",
        r#"<span style="color: red; display: none">A spy knows.</span>"#,
        r#"<div data-visibility="gm">A spy knows.</div>"#,
    ] {
        let html = format!("Curled {hidden} <img hidden>horns");
        let cell = format!("Curled {hidden} horns");
        for file in [
            build_foundry_table(json!({ "text": html })).into_bytes(),
            build_foundry_table(json!({ "name": "", "description": html })).into(),
            build_foundry_table(json!({ "name": cell })).into(),
            format!("| d2 | Result |\n|-|-|\n| 1-2 | {html} |").into(),
            format!("d2,Result\n1-2,\"{}\"", cell.replace('"', "\"\"")).into(),
            format!("1-2 {cell}").into(),
            format!("!import-table-item --Gifts --{} --2", html.replace("--", "<%%-%%>")).into(),
            build_workbook(&[("Gifts", &format!("d2,Result\n1-2,{cell}"))]),
        ] {
            let expected = Row::new(RANGE, "Curled horns", "", "").with_secret("A spy knows.");
            assert_eq!(parse_table(&file).rows, [expected], "{}", String::from_utf8_lossy(&file));
        }
    }
}

#[test]
fn an_unclosed_foundry_section_is_secret_to_the_end() {
    let description = r#"<p>They curl.</p><section class="secret"><p>@UUID[Actor.a]{A spy} knows."#;
    let file = build_foundry_table(json!({ "name": "Horns", "description": description }));
    assert_eq!(parse_table(file).rows, [Row::new(RANGE, "Horns", "", "They curl.").with_secret("A spy knows.")]);
}

#[test]
fn a_comment_is_the_secret_of_its_row() {
    let expected = [build_row(1, "Horns", "A spy knows."), build_row(2, "Fur", "")];
    for file in [
        "| d2 | Result |\n|-|-|\n| 1 | Horns %%A spy knows.%% |\n| 2 | Fur |\n\n%%About the note%%",
        "| d2 | Result |\n|-|-|\n| 1 | %%A spy%% Horns | %%knows.%%\n| 2 | Fur |",
        "| d2 | Result |\n|-|-|\n| 1 | Horns %%A spy\n\nknows.%% |\n| 2 | Fur |",
        "| d2 | Result |\n|-|-|\n| 1 | Horns |\n%% A spy knows. %%\n| 2 | Fur |",
        "| d2 | Result | d2 | Result |\n|-|-|-|-|\n| 1 | Horns %%A spy knows.%% | 2 | Fur |",
        "```mermaid\n%% code\n```\n`%%`\n\n| d2 | Result |\n|-|-|\n| 1 | Horns %%A spy knows.%% |\n| 2 | Fur |",
        "1. Horns %%A spy knows.%%\n2. Fur",
        "- 1 Horns\n%%\nA spy\nknows.\n%%\n- 2 Fur",
        "1 Horns\r\n\r\n%%A spy knows.%%\r\n\r\n2 Fur",
        "1\tHorns %%A spy knows.%%\n2\tFur",
    ] {
        assert_eq!(parse_table(file).rows, expected, "{file}");
    }
}

#[test]
fn commented_out_rows_and_tables_are_not_read() {
    let expected = [build_row(1, "Horns", ""), build_row(2, "Fur", "")];
    for file in [
        "| d2 | Result |\n|-|-|\n| 1 | Horns |\n%%| 2 | Old |%%\n| 2 | Fur |",
        "| d2 | Result |\n|-|-|\n| 1 | Horns |\n%%\n| 2 | Old |\n| 3 | Older |\n%%\n| 2 | Fur |",
        "| d2 | Result |\n|-|-|\n| 1 | Horns |\n| %%2%% | %%Old%% |\n<!-- | 2 | Old | -->\n| 2 | Fur |",
        "%%\n\n| d2 | Result |\n|-|-|\n| 1-2 | Old |\n\n%%\n\n| d2 | Result |\n|-|-|\n| 1 | Horns |\n| 2 | Fur |",
        "1 Horns\n%%2 Old%%\n2 Fur\n%%\n3 Older\n%%",
    ] {
        assert_eq!(parse_table(file).rows, expected, "{file}");
    }
    assert_eq!(parse_table("## Gifts %%of the cult%%\n| d2 | Result |\n|-|-|\n| 1-2 | Fur |").name, "Gifts");
}

#[test]
fn a_gm_only_column_is_secret() {
    let expected = [Row::new(RANGE, "Horns", "", "They curl.").with_secret("A spy knows.")];
    for heading in
        ["GM only", "Secret", "GM's notes", "Notes (G.M. only)", "Hidden effect", "What to tell the GM alone"]
    {
        for file in [
            format!("d2,Name,Note,{heading}\n1-2,Horns,They curl.,A spy knows."),
            format!("| d2 | {heading} | Gift | Effect |\n|-|-|-|-|\n| 1-2 | A spy knows. | Horns | They curl. |"),
        ] {
            assert_eq!(parse_table(&file).rows, expected, "{file}");
        }
    }
    let unquoted_comma = parse_table("d2,Name,Secret,Note\n1,Horns,A spy, a priest,Curled\n2,Fur,,Grey");
    assert_eq!(unquoted_comma.rows[0], build_row(1, "Horns", "A spy, a priest, Curled"));
    let unescaped_pipe =
        parse_table("| d2 | Name | Secret | Note |\n|-|-|-|-|\n| 1 | Horns | A spy|a priest | Curled |\n| 2 | Fur |");
    assert_eq!(unescaped_pipe.rows[0], unquoted_comma.rows[0]);
}

#[test]
fn ambiguous_secrets_are_reported_with_their_source_line() {
    for (file, expected) in [
        ("1 Horns\n2 Fur %%A spy knows.", "line 2: `%%` starts hidden text that is never closed"),
        ("1 Horns <span hidden>A spy\n2 Fur", "line 1: `<span hidden>` starts hidden text"),
        ("d2,Secret\n1-2,A spy knows.", "line 2: the row for 1-2 has only GM-only text"),
        ("Roll Mutation Secret\n1 Horns A spy\n2 Fur", "line 1: pasted text has no columns"),
        ("d2 Result GM only\n1 Horns A spy\n2 Fur", "line 1: pasted text has no columns"),
        ("%%\nDraft\n%%\n1-2 Horns %%a\nb%%\n2-4 Fur", "line 6: overlap at 2: 2–4 meets 1–2 on line 4"),
    ] {
        assert!(get_error_message(file).starts_with(expected), "{}", get_error_message(file));
    }
    assert!(parse_table("1-2 Horns (GM only: a spy knows)").list_warnings()[0].contains("players can see"));
}

#[test]
fn exports_separate_secrets_and_preserve_literal_delimiters() {
    let row = Row::new(RANGE, "100%%% <!-- <i hidden>", "", "%%Curled%%").with_secret("A <spy> %% knows.");
    let original = Table::new("Gifts %%", "1d2", vec![row]);
    for export in [original.to_csv(), original.to_markdown(), original.to_foundry()] {
        assert_eq!(parse_table(&export), original, "{export}");
    }
    let foundry: serde_json::Value = serde_json::from_str(&original.to_foundry()).unwrap();
    let section = r#"<section class="secret" id="secret-0000000000000000"><p>A &lt;spy&gt; %% knows.</p></section>"#;
    assert_eq!(foundry["results"][0]["description"], format!("%%Curled%%{section}"));
    assert_eq!(original.to_foundry().matches("spy").count(), 1);
}

#[test]
fn an_imported_secret_reaches_the_rules_and_the_reference_sheet() {
    let (base_rules, imported) = (Rules::standard(), parse_table("1-2 Horns %%A spy knows.%%"));
    let pack =
        RulesTable::find_one(&base_rules, "minor_mutations", &[]).unwrap().build_replacement_pack(&imported).unwrap();
    let rules = base_rules.with_packs([pack]).unwrap();
    assert_eq!(RulesTable::find_one(&rules, "minor_mutations", &[]).unwrap().to_table().rows, imported.rows);
    let sheet = render_reference_sheet(&rules, &[rules.get_ruleset("wfrp").unwrap()]);
    assert!(sheet.contains("| Result | GM only |") && sheet.contains("| Horns | A spy knows. |"), "{sheet}");
}
