use std::fs::{self, File};

use malison::ErrorKind;
use malison::play::Command;
use malison_app::{App, list_example_parties, load_backup};
use tempfile::TempDir;

use crate::fixture::{create_in_memory, parse_command, submit};

/// A campaign with one entry, and a backup of it.
fn create_with_backup() -> (App, TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let mut app = App::new(directory.path().join("campaign.malison"));
    app.create_campaign(&[], 0, Some(1)).unwrap();
    submit(&mut app, parse_command("add G wfrp"));
    app.get_gm_access().unwrap();
    app.write_backup(Some(directory.path().join("backup.malison"))).unwrap();
    (app, directory)
}

fn list_names(app: &App) -> Vec<String> {
    app.get_party(true).unwrap().characters.into_iter().map(|character| character.sheet.name).collect()
}

#[test]
fn a_file_that_is_copied_or_moved_over_an_open_campaign_is_reopened() {
    for is_moved in [false, true] {
        let (mut app, directory) = create_with_backup();
        let (key, [path, other_path]) = (
            app.get_gm_access().unwrap(),
            ["campaign.malison", "backup.malison"].map(|name| directory.path().join(name)),
        );
        submit(&mut app, parse_command("add Here wfrp"));
        submit(&mut App::new(&other_path), parse_command("add There wfrp"));
        if is_moved { fs::rename(&other_path, &path) } else { fs::copy(&other_path, &path).map(drop) }.unwrap();
        submit(&mut app, parse_command("add Later wfrp"));
        assert_eq!(list_names(&App::new(&path)), ["G", "There", "Later"]);
        assert_eq!((app.verify_campaign().unwrap().entry_count, app.get_gm_access().unwrap()), (3, key));
    }
}

#[test]
fn an_older_file_that_is_copied_over_an_open_campaign_revives_no_revoked_link() {
    let (mut app, directory) = create_with_backup();
    app.create_player_link("G", false).unwrap();
    let backup_path = app.write_backup(None).unwrap();
    app.revoke_player_link("G").unwrap();
    fs::copy(backup_path, directory.path().join("campaign.malison")).unwrap();
    app.get_gm_access().unwrap();
    assert_eq!(app.list_player_links().unwrap().len(), 0);
}

#[test]
fn no_revision_is_issued_twice_after_a_restore() {
    let (mut app, directory) = create_with_backup();
    submit(&mut app, parse_command("add E wfrp"));
    let backup = load_backup(File::open(directory.path().join("backup.malison")).unwrap()).unwrap();
    app.restore_backup(backup).unwrap();
    assert_eq!(app.get_status().unwrap().revision, 3);
    submit(&mut app, parse_command("add H wfrp"));
    assert_eq!((app.get_status().unwrap().revision, app.verify_campaign().unwrap().entry_count), (4, 2));
}

#[test]
fn a_backup_holds_no_gm_key() {
    let (mut app, directory) = create_with_backup();
    let backup = fs::read(directory.path().join("backup.malison")).unwrap();
    assert!(!String::from_utf8_lossy(&backup).contains(app.get_gm_access().unwrap().get_key()));
}

#[test]
fn restoring_keeps_the_previous_campaign_and_revives_no_revoked_link() {
    let (mut app, directory) = create_with_backup();
    app.create_player_link("G", false).unwrap();
    let backup_path = app.write_backup(None).unwrap();
    app.revoke_player_link("G").unwrap();
    submit(&mut app, parse_command("add E wfrp"));
    let report = app.restore_backup(load_backup(File::open(backup_path).unwrap()).unwrap()).unwrap();
    assert_eq!((list_names(&app), app.list_player_links().unwrap().len()), (vec!["G".into()], 0));
    assert_eq!(list_names(&App::new(directory.path().join(report.previous.unwrap()))), ["G", "E"]);
}

#[test]
fn a_damaged_campaign_is_restored_and_a_damaged_backup_is_refused() {
    let (_, directory) = create_with_backup();
    let (path, backup) =
        (directory.path().join("campaign.malison"), fs::read(directory.path().join("backup.malison")).unwrap());
    assert_eq!(load_backup(&backup[..backup.len() - 100]).err().unwrap().kind(), ErrorKind::InvalidFile);
    fs::write(&path, "damaged").unwrap();
    let mut app = App::new(&path);
    let report = app.restore_backup(load_backup(&backup[..]).unwrap()).unwrap();
    assert_eq!(
        (list_names(&app), fs::read_to_string(report.previous.unwrap()).unwrap()),
        (vec!["G".into()], "damaged".into())
    );
}

#[test]
fn verify_notices_a_removed_pack_that_is_still_in_force() {
    let (mut app, directory) = create_with_backup();
    let gentler = app.get_snapshot(None).unwrap().find_pack("gentler", None).unwrap();
    submit(&mut app, malison_app::RulesChange::Add(gentler));
    submit(&mut app, malison_app::RulesChange::Remove("gentler".into()));
    let keep_pack = "UPDATE entries SET packs = (SELECT packs FROM entries WHERE number = 2) WHERE number = 3";
    rusqlite::Connection::open(directory.path().join("campaign.malison")).unwrap().execute(keep_pack, []).unwrap();
    assert!(app.verify_campaign().unwrap_err().get_value("entry").unwrap().starts_with("#3"));
}

#[test]
fn every_built_in_game_has_an_example_party() {
    let (mut app, mut parties) = (create_in_memory(1), list_example_parties());
    for ruleset in app.get_snapshot(None).unwrap().rules.rulesets() {
        submit(&mut app, Command::Together(parties.swap_remove(&ruleset.game.key).unwrap().commands));
        assert!(app.get_snapshot(None).unwrap().party.iter_games().any(|game| game == ruleset.game.key));
    }
}
