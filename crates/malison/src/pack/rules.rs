//! Every game that a list of packs defines.

use itertools::Itertools;

use super::compile::ValidationMode;
use super::layers::{self, Layer, LayerStack};
use super::{PackFile, Ruleset, Value, list_built_in_packs, overrides};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::engine::{Expr, Game, Kind};
use crate::time::Seconds;
use crate::{Error, error, names};

/// Every game that a campaign or a scenario can play.
///
/// ```
/// use malison::{PackFile, Rules};
/// let house = PackFile::new("house.toml", "pack = { name = 'slow', game = 'wfrp' }\nsettings.test_interval = '1 hour'");
/// let rules = Rules::standard().with_packs([house]).unwrap();
/// assert_eq!(rules.get_ruleset("wfrp").unwrap().game.label, "Warhammer Fantasy Roleplay");
/// ```
#[derive(Clone, Debug)]
pub struct Rules {
    packs: Vec<PackFile>,
    rulesets: Vec<Ruleset>,
}

impl Rules {
    /// The five rule texts as printed.
    pub fn standard() -> Self {
        Self::load_unchecked(list_built_in_packs()).expect("the built-in packs are checked by the tests")
    }

    /// Loads `packs` without the strict checks. For packs that were validated before, such as a campaign's copies.
    pub fn load_unchecked(packs: Vec<PackFile>) -> Result<Self, Diagnostics> {
        Self::load(packs, ValidationMode::Lenient)
    }

    /// Loads and validates `packs`, each overriding those before it. Every diagnostic is reported.
    pub fn load_checked(packs: Vec<PackFile>) -> Result<Self, Diagnostics> {
        Self::load(packs, ValidationMode::Strict)
    }

    /// Loads `packs` instead of the current packs. Diagnostics that the current packs also have are ignored, because
    /// an earlier release may have validated a campaign's packs less strictly.
    pub fn replace_packs(&self, packs: Vec<PackFile>) -> Result<Self, Diagnostics> {
        Self::load_checked(packs.clone()).or_else(|Diagnostics(mut diagnostics)| {
            let old = Self::load_checked(self.packs.clone()).err().map_or(Vec::new(), |old| old.0);
            diagnostics.retain(|diagnostic| old.iter().all(|old| old.get_key() != diagnostic.get_key()));
            if diagnostics.is_empty() { Self::load_unchecked(packs) } else { Err(Diagnostics(diagnostics)) }
        })
    }

    /// Returns these rules with `packs` appended as higher layers.
    pub fn with_packs(&self, packs: impl IntoIterator<Item = PackFile>) -> Result<Self, Diagnostics> {
        self.replace_packs(self.packs.iter().cloned().chain(packs).collect())
    }

    /// Returns these rules with `house_rules`. Each replaces the house rule of the same name, or else is appended.
    pub fn with_house_rules(&self, house_rules: impl IntoIterator<Item = PackFile>) -> Result<Self, Diagnostics> {
        let get_pack_name = |pack: &PackFile| Some(names::normalize_name(&pack.parse_header().ok()?.name));
        let names = self.packs.iter().map(|old| if old.built_in { None } else { get_pack_name(old) }).collect_vec();
        let mut packs = self.packs.clone();
        for pack in house_rules {
            match get_pack_name(&pack).and_then(|new_name| names.iter().position(|old| old.as_ref() == Some(&new_name)))
            {
                Some(index) => packs[index] = pack,
                None => packs.push(pack),
            }
        }
        self.replace_packs(packs)
    }

    fn load(packs: Vec<PackFile>, validation: ValidationMode) -> Result<Self, Diagnostics> {
        let (mut layers, parse_errors): (Vec<Layer>, Vec<Diagnostics>) =
            packs.iter().map(Layer::parse).partition_result();
        let mut diagnostics: Vec<Diagnostic> = parse_errors.into_iter().flat_map(|diagnostics| diagnostics.0).collect();
        layers::reduce_copies_to_edits(&mut layers);
        let mut rulesets = Vec::new();
        let game_layers = layers.iter().filter_map(|layer| Some((layer.header.game.as_deref()?, layer)));
        for (game, first_layer) in game_layers.unique_by(|(game, _)| *game) {
            // Compiling a pack for an unknown game would only add spurious unknown-name errors.
            if let Some(diagnostic) = first_layer.check_game_declaration(&list_games(&rulesets)) {
                diagnostics.push(diagnostic);
                continue;
            }
            let mut stack = LayerStack::new(game, &layers);
            let ruleset = Ruleset::compile(&mut stack, validation);
            diagnostics.extend(stack.collect_diagnostics());
            rulesets.push(ruleset);
        }
        diagnostics.extend(layers::find_undeclared_settings(&layers, &list_games(&rulesets)));
        if diagnostics.is_empty() { Ok(Self { packs, rulesets }) } else { Err(diagnostics.into_iter().collect()) }
    }

    /// These rules without their house rules.
    pub fn without_house_rules(&self) -> Result<Self, Diagnostics> {
        Self::load_unchecked(self.packs.iter().filter(|pack| pack.built_in).cloned().collect())
    }

    /// The packs, in ascending order of precedence.
    pub fn packs(&self) -> &[PackFile] {
        &self.packs
    }

    /// Every game.
    pub fn rulesets(&self) -> &[Ruleset] {
        &self.rulesets
    }

    /// Returns the ruleset whose key or label is `game`.
    pub fn get_ruleset(&self, game: &str) -> Result<&Ruleset, Error> {
        let games = || self.rulesets.iter();
        let keys = games().map(|ruleset| &ruleset.game.key);
        let key_match = games().find(|ruleset| names::names_match(&ruleset.game.key, game));
        key_match
            .or_else(|| games().find(|ruleset| names::names_match(&ruleset.game.label, game)))
            .ok_or_else(|| Error::unknown_name("game", game, keys))
    }

    /// Parses the duration `text` with the first of `games` that has its units, or else with any game.
    pub fn parse_fixed_duration<'a>(
        &self,
        text: &str,
        games: impl IntoIterator<Item = &'a str>,
    ) -> Result<Seconds, Error> {
        self.try_each_game(games, |ruleset| ruleset.game.calendar.parse_duration(text))
    }

    /// Like [`parse_fixed_duration`](Self::parse_fixed_duration), for a duration that may have dice.
    pub fn parse_duration<'a>(&self, text: &str, games: impl IntoIterator<Item = &'a str>) -> Result<Expr, Error> {
        self.try_each_game(games, |ruleset| ruleset.parse_value(Kind::Duration, &text.into(), Some(0), None))
    }

    /// The first success among `games` and then all games, or else the first error.
    fn try_each_game<'a, T>(
        &self,
        games: impl IntoIterator<Item = &'a str>,
        parse: impl Fn(&Ruleset) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let preferred: Vec<&Ruleset> =
            games.into_iter().unique().filter_map(|game| self.get_ruleset(game).ok()).collect();
        let results = preferred.into_iter().chain(&self.rulesets).map(parse);
        results.find_or_first(Result::is_ok).unwrap_or_else(|| Err(error!(NotFound, "the rules have no game")))
    }

    /// Names these rules for a result's heading, as in `the printed rules with gentler`.
    pub fn describe(&self) -> String {
        let describe_pack = |pack: &PackFile| {
            let header = pack.parse_header().ok()?;
            Some(match header.about.strip_prefix(overrides::ABOUT_PREFIX) {
                Some(value) => format!("{}={value}", header.name.replace("settings.", "")),
                None => header.name,
            })
        };
        match self.packs.iter().filter(|pack| !pack.built_in).filter_map(describe_pack).unique().join(", ") {
            names if names.is_empty() => "the printed rules".into(),
            names => format!("the printed rules with {names}"),
        }
    }

    /// Builds the packs that set `name` to `value`. `name` is a setting's name or a key path, such as
    /// `lists.exposure.proximity.modifier`. The override applies to every game that has it, unless `name` starts with
    /// a game's key, as `wfrp.tracks.corruption.known` does.
    pub fn build_override_packs(&self, name: &str, value: &Value) -> Result<Vec<PackFile>, Error> {
        overrides::build_override_packs(&self.rulesets, name, value)
    }
}

fn list_games(rulesets: &[Ruleset]) -> Vec<&Game> {
    rulesets.iter().map(|ruleset| &ruleset.game).collect()
}
