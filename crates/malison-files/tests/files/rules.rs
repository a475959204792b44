//! The rules as tables, differences and a reference sheet.

use malison::play::{Command, Hand, Party};
use malison::{PackFile, Rules};
use malison_files::{RulesTable, build_house_rules_pack, diff_packs, diff_rules, render_reference_sheet};

use crate::parse_table;

fn build_house_pack(text: &str) -> PackFile {
    PackFile::new("house.toml", format!("pack = {{ name = 'house', game = 'wfrp' }}\n{text}"))
}

#[test]
fn table_lookup_prefers_active_games() {
    let rules = Rules::standard();
    let find_names = |name, active_games: &[String]| {
        RulesTable::find_matches(&rules, name, active_games)
            .unwrap()
            .iter()
            .map(RulesTable::get_qualified_name)
            .collect::<Vec<_>>()
    };
    assert_eq!(find_names("Mutations", &["wfrp".to_owned()]), ["wfrp.minor_mutations", "wfrp.lasting_mutations"]);
    assert_eq!(find_names("mutations", &["maledictum".to_owned()]), ["maledictum.mutations"]);
    assert_eq!(find_names("maledictum.mutations", &["wfrp".to_owned()]), ["maledictum.mutations"]);
    assert_eq!(find_names("minor mutation", &[]), ["wfrp.minor_mutations"]);
    assert!(
        RulesTable::find_one(&rules, "mutations", &["wfrp".to_owned()]).unwrap_err().to_string().contains("could be")
    );
    assert!(
        RulesTable::find_matches(&rules, "malignacies", &[])
            .unwrap_err()
            .to_string()
            .contains("Did you mean `malignancies`?")
    );
}

#[test]
fn an_imported_table_is_rolled_with_its_own_dice() {
    let rules = Rules::standard();
    let old = RulesTable::find_one(&rules, "maledictum.mutations", &[]).unwrap();
    let rules = rules
        .with_packs([old
            .build_replacement_pack(&parse_table("d4,Name\n1-3,Horns {ci}\n4,\"A \"\"tail\"\"\""))
            .unwrap()])
        .unwrap();
    let add = Command::Add {
        name: "Ilse".into(),
        game: Some("maledictum".into()),
        options: [("mutations".into(), 1.into())].into(),
    };
    let hand = Hand { preset_faces: vec!["4".into()], ..Hand::default() };
    let (party, event_groups) = Party::default().play(&rules, &add, &hand).unwrap();
    assert_eq!(party.characters[0].build_sheet_view(&rules).records[0].name, "A \"tail\"");
    assert_eq!(event_groups[0].iter_rolls().next().unwrap().dice.sides(), 4);
}

#[test]
fn an_imported_table_keeps_rows_outside_its_dice_range() {
    let rules = Rules::standard();
    let old = RulesTable::find_one(&rules, "maledictum.mutations", &[]).unwrap();
    let rules =
        rules.with_packs([old.build_replacement_pack(&parse_table("d4,Name\n1-4,Horns\n5-6,Fur")).unwrap()]).unwrap();
    assert_eq!(RulesTable::find_one(&rules, "maledictum.mutations", &[]).unwrap().to_table().rows.len(), 2);
}

#[test]
fn descriptive_tables_round_trip_and_others_cannot_be_replaced() {
    let rules = Rules::standard();
    let (descriptive, others): (Vec<_>, Vec<_>) = RulesTable::list_all(&rules).partition(RulesTable::is_descriptive);
    let packs =
        descriptive.iter().map(|old| old.build_replacement_pack(&parse_table(old.to_table().to_csv())).unwrap());
    let reimported_rules = rules.with_packs(packs).unwrap();
    assert!(
        RulesTable::list_all(&reimported_rules)
            .map(|new| new.to_table())
            .eq(RulesTable::list_all(&rules).map(|old| old.to_table()))
    );
    assert_eq!(others.len(), 4);
    for old in others {
        assert!(
            old.build_replacement_pack(&parse_table("1-6 Horns"))
                .unwrap_err()
                .to_string()
                .contains("Change it through a pack")
        );
    }
}

#[test]
fn differences_are_listed_per_value() {
    let (rules, pack) =
        (Rules::standard(), build_house_pack("settings.threshold_points = 8\nlists.species.kobold.ci = 'd20'"));
    let differences = diff_rules(&rules, &rules.with_packs([pack.clone()]).unwrap());
    assert_eq!(
        differences.iter().map(ToString::to_string).collect::<Vec<_>>(),
        [
            "- settings.threshold_points.value = 6\n+ settings.threshold_points.value = 8",
            "+ lists.species.kobold.ci = \"d20\""
        ]
    );
    let differences = diff_packs(&pack, &build_house_pack("settings.threshold_points = 8")).unwrap();
    assert_eq!(
        differences.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["- lists.species.kobold.ci = \"d20\""]
    );
}

#[test]
fn the_reference_sheet_describes_rows_and_marks_house_rules() {
    let render_sheet = |rules: &Rules| render_reference_sheet(rules, &[rules.get_ruleset("wfrp").unwrap()]);
    let base_sheet = render_sheet(&Rules::standard());
    assert!(!base_sheet.contains("house rule)"));
    assert!(
        base_sheet.contains("| Failure by 1-29 | +1 Corruption Point; Will Power test (if failed, +1 Insanity Point);")
    );

    let pack = build_house_pack(
        "tests.threshold.rows.'failure by 50+' = ['ci -= 2 * d6', { tell = '<b>|*' }]\nlists.species.elf.ci = 60",
    );
    let modified_sheet = render_sheet(&Rules::standard().with_packs([pack]).unwrap());
    assert!(modified_sheet.contains("| Failure by 30-49 | Lose points† (points lost: d6); −3d6 CI;"));
    assert!(
        modified_sheet
            .contains(r"| Failure by 50+ **(house rule)** | Lower CI by 2 × d6; tell the GM “&lt;b&gt;\|\*” |")
    );
    assert!(modified_sheet.contains("| elf **(house rule)** | 60 |"));
    assert_eq!(modified_sheet.matches("(house rule)").count(), 4, "the pack, the test, its row and the species");
}

#[test]
fn a_starter_pack_is_valid_with_or_without_its_examples() {
    let rules = Rules::standard();
    let build_starter = |game| malison_files::build_starter_pack(&rules, "ours", game, "pack.schema.json");
    for game in ["wfrp", "maledictum", "Feng Shui", "My Game"] {
        rules.with_packs([PackFile::new("ours.toml", build_starter(game).unwrap())]).unwrap();
    }
    for game in ["wfrp", "maledictum", "feng-shui"] {
        let with_examples =
            rules.with_packs([PackFile::new("ours.toml", build_starter(game).unwrap().replace("\n# ", "\n"))]).unwrap();
        assert_eq!(diff_rules(&rules, &with_examples).len(), 1, "only the row of the table is new");
    }
    assert!(build_starter("wfpr").unwrap_err().to_string().contains("Did you mean `wfrp`?"));
}

#[test]
fn house_rules_round_trip_through_one_pack() {
    let base_rules = Rules::standard();
    assert!(build_house_rules_pack(&base_rules, "wfrp", "ours").unwrap_err().to_string().contains("played as printed"));
    let old = RulesTable::find_one(&base_rules, "wfrp.minor_mutations", &[]).unwrap();
    let packs = [
        malison::pack::list_optional_packs(),
        base_rules.build_override_packs("test_interval", &"7 turns".into()).unwrap(),
        vec![
            old.build_replacement_pack(&parse_table("1-2 Horns\n3-4 Fur")).unwrap(),
            build_house_pack("lists.exposure.wound.modifier = -30"),
        ],
    ];
    let original_rules = base_rules.with_packs(packs.concat()).unwrap();
    let rebuilt_rules =
        base_rules.with_packs([build_house_rules_pack(&original_rules, "wfrp", "ours").unwrap()]).unwrap();
    assert!(diff_rules(&base_rules, &rebuilt_rules).len() > 30);
    assert_eq!(diff_rules(&original_rules, &rebuilt_rules), []);
}
