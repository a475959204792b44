//! The output of the commands that import packs and tables.

use crate::test_directory::{TestDirectory, decode_utf8};

#[test]
fn rules_add_reports_conflicts_and_a_preview_changes_nothing() {
    let directory = TestDirectory::with_gunther("");
    let add_pack = |options: &str, settings: &str| {
        let pack = format!("pack = {{ name = 'ours', game = 'wfrp' }}\nsettings = {{ {settings} }}");
        decode_utf8(&directory.run_with_input(&format!("rules add - {options}"), &pack).stdout)
    };
    add_pack("", "threshold_points = 5");
    directory.run_json("rules set week_days=9");
    let expected = "`ours` replaces the pack of the same name, which loses these values:\n  \
                    settings.threshold_points = 5\n\
                    `settings.week_days` comes later, and overrides these values of `ours`:\n  \
                    settings.week_days = 8\n";
    let preview = add_pack("--preview", "week_days = 8");
    assert!(preview.contains("+ settings.threshold_points.value = 6") && preview.contains(expected), "{preview}");
    let backdated_preview = add_pack("--before 3 --preview", "week_days = 8");
    assert!(backdated_preview.contains("loses these values") && backdated_preview.contains("nothing has changed"));
    let output = add_pack("", "week_days = 8");
    assert!(output.starts_with(expected) && output.contains("Entry 4."), "{output}");
}

#[test]
fn rules_export_names_a_pack_by_its_game_unless_a_name_is_given() {
    let directory = TestDirectory::with_gunther("");
    directory.run_json("rules set threshold_points=5");
    let export = |options: &str| decode_utf8(&directory.run_with_input(&format!("rules export {options}"), "").stdout);
    assert!(export("").contains("name = \"house-rules-wfrp-"));
    assert!(export("--name ours").contains("name = \"ours\""));
}

#[test]
fn table_show_labels_gm_only_text() {
    let output = decode_utf8(
        &TestDirectory::with_gunther("").run_with_input("table show -", "1-2 Horns %%A spy knows.%%").stdout,
    );
    assert!(output.ends_with("1-2  Horns\n           GM only: A spy knows.\n"), "{output}");
}
