//! The default names of exported packs, and the conflicts that adding a pack reports.

use itertools::Itertools;
use malison::{PackFile, Rules};
use malison_files::{PackImpact, PackValues, build_house_rules_pack};

fn build_pack(name: &str, game: &str, body: &str) -> PackFile {
    PackFile::new(name, format!("pack = {{ name = '{name}', game = '{game}' }}\n{body}"))
}

fn build_values(pack: &str, values: &[&str]) -> PackValues {
    PackValues { pack: pack.into(), values: values.iter().map(ToString::to_string).collect() }
}

fn compute_impact(earlier_packs: Vec<PackFile>, pack: &PackFile) -> PackImpact {
    let before = Rules::standard().with_packs(earlier_packs).unwrap();
    PackImpact::new(&before, &before.with_house_rules([pack.clone()]).unwrap(), pack).unwrap()
}

#[test]
fn default_names_differ_by_game_and_content() {
    let export_name = |game, body| {
        let rules = Rules::standard().with_packs([build_pack("ours", game, body)]).unwrap();
        build_house_rules_pack(&rules, game, None).unwrap().parse_header().unwrap().name
    };
    let names = [
        export_name("wfrp", "settings.week_days = 8"),
        export_name("wfrp", "settings.week_days = 9"),
        export_name("maledictum", "settings.succumb_at_once = true"),
    ];
    assert!(names.iter().all_unique() && names[2].starts_with("house-rules-maledictum-"), "{names:?}");
    assert_eq!(export_name("wfrp", "settings.week_days = 8"), names[0]);
}

#[test]
fn a_replaced_pack_loses_the_values_that_are_dropped_or_changed() {
    let old = build_pack("ours", "wfrp", "[settings]\nweek_days = 8\nthreshold_points = 5\nlife_drain = true");
    let new = build_pack("Ours", "wfrp", "[settings]\nthreshold_points = 4\nlife_drain.value = true");
    let expected = build_values("ours", &["settings.week_days = 8", "settings.threshold_points = 5"]);
    assert_eq!(compute_impact(vec![old.clone()], &new).replaces, Some(expected));
    assert!(
        compute_impact(vec![old], &build_pack("theirs", "wfrp", "settings.week_days = 9"))
            .describe_conflicts()
            .is_empty()
    );
}

#[test]
fn later_packs_and_settings_override_only_where_they_differ() {
    let body = "settings = { week_days = 8, threshold_points = 5, life_drain = true }\n\
                tables.minor_mutations.rows.1-10 = 'Horns'\ntables.lasting_mutations.rows.1 = 'Fur'";
    let later_body = "settings = { week_days = 6, life_drain = true }\ntables.minor_mutations.rows.5 = 'Tail'\n\
                      tables.lasting_mutations = { replace = true, dice = 'd2', rows.1-2 = 'Scales' }";
    let mut earlier_packs = vec![build_pack("ours", "wfrp", ""), build_pack("later", "wfrp", later_body)];
    earlier_packs.extend(Rules::standard().build_override_packs("week_days", &9.into()).unwrap());
    let rows = ["tables.minor_mutations.rows.1-10 = \"Horns\"", "tables.lasting_mutations.rows.1 = \"Fur\""];
    assert_eq!(
        compute_impact(earlier_packs, &build_pack("ours", "wfrp", body)).overridden_by,
        [build_values("later", &rows), build_values("settings.week_days", &["settings.week_days = 8"])]
    );
}
