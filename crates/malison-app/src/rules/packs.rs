//! Use cases for packs: list, check, compare, preview and export them.

use std::path::Path;

use itertools::Itertools;
use malison::pack::spec::Header;
use malison::pack::{Ruleset, list_built_in_packs, list_optional_packs};
use malison::{Error, PackFile, Rules, bail, error};
use malison_campaign::RulesChange;
use malison_files::{Difference, PackImpact, build_house_rules_pack, diff_packs, diff_rules, render_reference_sheet};
use serde::Serialize;

use crate::files::{FileReader, load_text};
use crate::snapshot::Snapshot;

/// A pack in a list.
#[derive(Clone, Debug, Serialize)]
pub struct PackSummary {
    /// What the pack says of itself.
    #[serde(flatten)]
    pub header: Header,
    /// Whether it is one of the printed rulesets.
    pub built_in: bool,
    /// Whether the rules include it.
    pub in_force: bool,
    /// The pack.
    #[serde(skip)]
    pub file: PackFile,
}

/// What adding some packs would do.
#[derive(Clone, Debug, Serialize)]
pub struct PackPreview {
    /// Each value that would change.
    pub differences: Vec<Difference>,
    /// What each pack would replace, and what would override it.
    #[serde(rename = "packs")]
    pub impacts: Vec<PackImpact>,
    /// The changes that add them.
    #[serde(skip)]
    pub changes: Vec<RulesChange>,
}

/// Adds packs to `rules`. A built-in pack is among them already.
fn add_house_rules(rules: &Rules, packs: &[PackFile]) -> Result<Rules, Error> {
    Ok(rules.with_house_rules(packs.iter().filter(|pack| !pack.built_in).cloned())?)
}

impl Snapshot {
    /// The packs in force, and then the optional ones that are not.
    pub fn list_packs(&self) -> Result<Vec<PackSummary>, Error> {
        let in_force = self.rules.packs();
        let unused = list_optional_packs().into_iter().filter(|pack| in_force.iter().all(|own| own.text != pack.text));
        let packs = in_force.iter().map(|pack| (pack.clone(), true)).chain(unused.map(|pack| (pack, false)));
        packs
            .map(|(file, in_force)| {
                Ok(PackSummary { header: file.parse_header()?, built_in: file.built_in, in_force, file })
            })
            .collect()
    }

    /// The pack file at the path `name`, or else the listed pack of that name.
    pub fn find_pack(&self, name: &str, read_file: Option<FileReader>) -> Result<PackFile, Error> {
        let listed = self.list_packs()?;
        let by_name = listed.iter().rev().map(|pack| (pack.header.name.clone(), pack.file.text.clone()));
        let (file, text) = load_text(name, Path::new(""), read_file, "pack", by_name.collect())?;
        let known = listed.into_iter().find(|pack| pack.header.name == file && pack.file.text == text);
        Ok(known.map_or_else(|| PackFile::new(file, text), |pack| pack.file))
    }

    /// Checks packs, each on top of the rules and those before it.
    pub fn check_packs(&self, packs: &[PackFile]) -> Result<(), Error> {
        add_house_rules(&self.rules, packs).map(drop)
    }

    /// Compares two packs, one pack with the printed rules or, given none, the rules in force with the printed rules.
    pub fn compare_packs(&self, packs: &[PackFile]) -> Result<Vec<Difference>, Error> {
        let printed = self.rules.without_house_rules()?;
        // A house rule may need another under it, and then it is added to the rules in force.
        let apply_pack = |pack: &PackFile| {
            let packs = std::slice::from_ref(pack);
            add_house_rules(&printed, packs).or_else(|_| add_house_rules(&self.rules, packs))
        };
        Ok(match packs {
            [first, second] if first.built_in && second.built_in => diff_packs(first, second)?,
            [first, second] => diff_rules(&apply_pack(first)?, &apply_pack(second)?),
            [only] => diff_rules(&printed, &apply_pack(only)?),
            _ => diff_rules(&printed, &self.rules),
        })
    }

    /// What adding `packs` would change, replace and be overridden by.
    pub fn preview_packs(&self, packs: &[PackFile]) -> Result<PackPreview, Error> {
        let changes = packs.iter().cloned().map(RulesChange::Add).collect_vec();
        let after = RulesChange::apply_all(&changes, &self.rules)?;
        let impacts = packs.iter().map(|pack| PackImpact::new(&self.rules, &after, pack)).try_collect()?;
        Ok(PackPreview { differences: diff_rules(&self.rules, &after), impacts, changes })
    }

    /// The change that replaces the campaign's copies of the built-in packs, if they differ from this program's.
    pub fn prepare_update(&self) -> Result<RulesChange, Error> {
        let packs = list_built_in_packs();
        if self.rules.packs().iter().filter(|pack| pack.built_in).eq(&packs) {
            bail!(NotAllowed, "the campaign has this program's built-in packs already");
        }
        Ok(RulesChange::Update(packs))
    }

    /// The keys of the games whose rules differ from the printed ones.
    pub fn list_changed_games(&self) -> Result<Vec<String>, Error> {
        if self.rules.packs().iter().all(|pack| pack.built_in) {
            return Ok(Vec::new());
        }
        Ok(self.compare_packs(&[])?.into_iter().filter_map(|difference| difference.game).unique().collect())
    }

    /// All of a game's house rules as one pack. The default game is the only one that has any, those in play first.
    pub fn export_house_rules(&self, game: Option<&str>, name: Option<&str>) -> Result<PackFile, Error> {
        let played = self.list_played_game_keys();
        let games = match game {
            Some(game) => vec![game.into()],
            None => self.list_changed_games()?.into_iter().max_set_by_key(|game| played.contains(game)),
        };
        match &games[..] {
            [game] => build_house_rules_pack(&self.rules, game, name),
            [] => Err(error!(NotAllowed, "the campaign is played as printed, so there are no house rules to write")),
            _ => {
                Err(error!(AmbiguousName, "a pack is for one game, so give --game: {games}", games = games.join(", ")))
            }
        }
    }

    /// A reference sheet in Markdown, under the rules with `changes`. By default it has the games in play, or else all.
    pub fn format_reference_sheet(&self, game: Option<&str>, changes: &[RulesChange]) -> Result<String, Error> {
        let rules = RulesChange::apply_all(changes, &self.rules)?;
        let keys = game.map_or_else(|| self.list_played_game_keys(), |game| vec![game.into()]);
        let games: Vec<&Ruleset> = if keys.is_empty() {
            rules.rulesets().iter().collect()
        } else {
            keys.iter().map(|key| rules.get_ruleset(key)).try_collect()?
        };
        Ok(render_reference_sheet(&rules, &games))
    }

    /// The text of a new pack for `game`, which refers to the JSON Schema in `schema_file`.
    pub fn format_starter_pack(&self, name: &str, game: &str, schema_file: &str) -> Result<String, Error> {
        malison_files::build_starter_pack(&self.rules, name, game, schema_file)
    }
}
