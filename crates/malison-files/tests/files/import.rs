//! Importing characters from a file into a party.

use malison::Rules;
use malison::play::{Hand, Party, SheetView};
use malison_files::{Import, read_characters};

use crate::read_fixture;

fn import_characters(file: impl AsRef<[u8]>, game: Option<&str>) -> Result<(Vec<SheetView>, Vec<String>), String> {
    let (rules, party) = (Rules::standard(), Party::default());
    let characters = read_characters(file.as_ref()).unwrap();
    let import = Import::new(&characters, &rules, &party, game).map_err(|error| error.to_string())?;
    let (party, _) = party.play(&rules, &import.command, &Hand::default()).unwrap();
    Ok((party.characters.iter().map(|character| character.build_sheet_view(&rules)).collect(), import.ignored))
}

fn get_scores<const N: usize>(sheet: &SheetView, keys: [&str; N]) -> [i64; N] {
    keys.map(|key| sheet.tracks.iter().find(|track| track.key == key).unwrap().value)
}

#[test]
fn heading_and_cell_variants_are_accepted() {
    let file = "Name;Player;RACE;CI (%);T;will power;XP;Cool;Mutations\nElsa;Jo;Dwarves;50,0;4.0;45 %;33;–;Horns, Fur";
    let (sheets, ignored) = import_characters(file, None).unwrap();
    assert_eq!(get_scores(&sheets[0], ["species", "ci", "toughness", "willpower", "cool"]), [1, 50, 4, 45, 30]);
    assert_eq!(sheets[0].records.iter().map(|record| &record.name).collect::<Vec<_>>(), ["Horns", "Fur"]);
    assert_eq!(ignored, ["Player", "XP"]);
}

#[test]
fn every_invalid_cell_is_reported_with_its_line() {
    let file = "Name,CI,Wounds,Toughnes\nElsa,high,7,3\nOtto,150,7/9,3\nall,1,1,1";
    assert_eq!(
        import_characters(file, None).unwrap_err().lines().collect::<Vec<_>>(),
        [
            "line 2: Elsa, under `CI`: `high` is not a whole number or dice",
            "there is no score `Toughnes`. Did you mean `toughness`?",
            "line 3: Otto, under `CI`: it is 100 at most, not 150",
            "line 3: Otto, under `Wounds`: `7/9` is not a whole number or dice",
            "line 4: `all` cannot be a name: commands read `all`, commas, colons and a leading dash",
        ]
    );
}

#[test]
fn an_ambiguous_game_is_an_error() {
    let file = "Name,Willpower\nElsa,35";
    assert!(import_characters(file, None).unwrap_err().contains("which game"));
    assert_eq!(import_characters(file, Some("maledictum")).unwrap().0[0].game, "maledictum");
}

#[test]
fn an_actor_is_imported_with_its_mutations() {
    let (sheets, _) = import_characters(read_fixture("maledictum-actor.json"), None).unwrap();
    assert_eq!(
        get_scores(&sheets[0], ["toughness", "willpower", "fortitude", "discipline", "corruption"]),
        [35, 41, 45, 46, 2]
    );
    assert_eq!(sheets[0].measures["mutations"], 1.into());
}

#[test]
fn only_unambiguous_integer_formats_are_accepted() {
    let import_ci = |cell| {
        import_characters(format!("Name;CI\nElsa;{cell}"), None).map(|(sheets, _)| get_scores(&sheets[0], ["ci"]))
    };
    for cell in ["61", "61,00", "6.1E+01", "６１", "+61"] {
        assert_eq!(import_ci(cell), Ok([61]), "{cell}");
    }
    for cell in ["1.000", "0.61", "NaN", "inf"] {
        assert!(import_ci(cell).unwrap_err().contains("not a whole number"), "{cell}");
    }
    let actor = String::from_utf8(read_fixture("maledictum-actor.json")).unwrap();
    for number in ["33.0", "\"33\""] {
        let changed = actor.replacen(": 33", &format!(": {number}"), 1);
        assert_ne!(changed, actor);
        assert_eq!(get_scores(&import_characters(changed, None).unwrap().0[0], ["toughness"]), [35]);
    }
}
