use malison_files::{Character, Location, read_characters};

use crate::{build_workbook, read_fixture};

fn summarize_characters(file: impl AsRef<[u8]>) -> Result<Vec<String>, String> {
    let summarize_character = |Character { name, game, values, records, .. }| {
        let pairs = values.into_iter().chain(records).map(|(heading, value)| format!("{heading}={value}"));
        [name].into_iter().chain(game).chain(pairs).collect::<Vec<_>>().join(" ")
    };
    let characters = read_characters(file.as_ref()).map_err(|error| error.to_string())?;
    Ok(characters.into_iter().map(summarize_character).collect())
}

#[test]
fn a_party_is_parsed_from_rows_or_columns() {
    for file in [
        "Name,Game,CI,Will Power\nGunther,wfrp,50,35\nElsa,,45,".into(),
        "Our party;;\n\nCI;Will Power;NAME;Game\n50;35;Gunther;wfrp\n;;\n45;;Elsa".into(),
        "Name\tGunther\tElsa\nGame\twfrp\nCI\t50\t45\nWill Power\t35".into(),
        ",Gunther,Elsa\nGame,wfrp\nCI,50,45\nWill Power,35".into(),
        "| Name | Game | CI | Will Power |\n|-|-|-|-|\n| Gunther | wfrp | 50 | 35 |\n| Elsa | | 45 |".into(),
        build_workbook(&[
            ("Loot", "Name,Price\nRope,2"),
            ("Party", "Name,Game,CI,Will Power\nGunther,wfrp,50,35\nElsa,,45"),
        ]),
    ] {
        assert_eq!(summarize_characters(file).unwrap(), ["Gunther wfrp CI=50 Will Power=35", "Elsa CI=45"]);
    }
    assert_eq!(read_characters(b"Party\n\nName,CI\nElsa,45").unwrap()[0].place, Location::Line(4));
}

#[test]
fn invalid_party_files_are_rejected() {
    assert_eq!(summarize_characters("Name,CI,Cool\n,50,30").unwrap_err(), "line 2: the character has no name");
    assert!(
        summarize_characters("Name,CI\nElsa,1\nelsa,2").unwrap_err().starts_with("line 3: `elsa` is also on line 2")
    );
    assert!(summarize_characters("Name,CI\nElsa, the Red,1").unwrap_err().starts_with("line 2: there are more cells"));
    assert!(summarize_characters("Elsa,45").unwrap_err().contains("`Name` column"));
}

#[test]
fn actor_totals_are_computed() {
    assert_eq!(
        summarize_characters(read_fixture("maledictum-actor.json")).unwrap(),
        ["Ione maledictum toughness=35 willpower=41 fortitude=45 discipline=46 corruption=2 mutation=Amber eyes"]
    );
}

#[test]
fn an_actor_of_another_system_is_rejected_with_its_system_id() {
    for origin in [r#""_stats": {"systemId": "dnd5e"}"#, r#""flags": {"exportSource": {"system": "dnd5e"}}"#] {
        assert!(
            summarize_characters(format!(r#"{{"name": "Bo", "system": {{"skills": []}}, {origin}}}"#))
                .unwrap_err()
                .contains("`dnd5e`")
        );
    }
}
