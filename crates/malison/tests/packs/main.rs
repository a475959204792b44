//! Tests of the pack language, from the point of view of a house-rule author.

mod changes;
mod diagnostics;
mod docs;
mod game_keys;
mod limits;
mod schema;
mod validation;

use malison::play::{Command, Hand, Party, Step};
use malison::{PackFile, Rules};

const CURSE_PACK: &str = include_str!("../../examples/creeping-curse/pack.toml");

/// Builds a house-rule pack for `wfrp`, with `rules` starting on line 2.
fn build_house_rule(rules: &str) -> PackFile {
    PackFile::new("house.toml", format!("pack = {{ name = 'house', game = 'wfrp' }}\n{rules}"))
}

/// Builds a game with one track, `doom`, and with `rules` starting on line 2.
fn build_game_pack(rules: &str) -> PackFile {
    let header = "pack = { name = 'own', game = 'own' }";
    PackFile::new("own.toml", format!("{header}\n{rules}\n[game]\n[tracks.doom]\nlabel = 'Doom'\nshown = true"))
}

fn load_rules(pack: PackFile) -> Result<Rules, String> {
    Rules::load_checked([malison::pack::list_built_in_packs(), vec![pack]].concat())
        .map_err(|diagnostics| diagnostics.to_string())
}

/// Adds a character, runs `steps` with `preset_faces` as the first rolls, and returns the events, one per line.
fn play_steps(
    rules: &Rules,
    game: &str,
    options: &str,
    steps: &[Step],
    preset_faces: &[&str],
) -> Result<String, String> {
    let add_command =
        Command::Add { name: "Elsa".into(), game: Some(game.into()), options: malison::pack::Value::options(options) };
    let batch = Command::Together([add_command].into_iter().chain(steps.iter().cloned().map(Command::Step)).collect());
    let hand = Hand { preset_faces: preset_faces.iter().map(ToString::to_string).collect(), ..Hand::default() };
    let (party, groups) = Party::default().play(rules, &batch, &hand).map_err(|halt| halt.to_string())?;
    let elsa = &party.characters[0];
    elsa.build_sheet_view(rules);
    elsa.player_view(rules);
    assert_eq!(
        elsa.to_saved(rules).restore_character(rules, party.now).unwrap().build_sheet_view(rules).measures,
        elsa.build_sheet_view(rules).measures
    );
    Ok(groups.iter().flat_map(|group| &group.beats).map(|event| format!("{event}\n")).collect())
}
