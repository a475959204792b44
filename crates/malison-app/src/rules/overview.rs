//! Descriptions of the rules in force.

use indexmap::IndexMap;
use itertools::Itertools;
use malison::pack::spec::Header;
use malison::pack::{Ruleset, Value};
use malison::{Error, PackFile};
use schemars::JsonSchema;
use serde::Serialize;

use super::packs::PackSummary;
use crate::snapshot::Snapshot;

/// The packs and settings in force.
#[derive(Clone, Debug, Serialize)]
pub struct RulesOverview {
    /// The packs, lowest first.
    pub packs: Vec<PackSummary>,
    /// The settings. One that several games share is listed once.
    pub settings: Vec<SettingSummary>,
    /// Whether this program's built-in packs differ from the campaign's.
    pub update_available: bool,
}

/// A setting and the games that have it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SettingSummary {
    /// Its name.
    pub name: String,
    /// Its value.
    pub value: Value,
    /// The keys of the games in which it has that value.
    pub games: Vec<String>,
    /// What it does.
    pub about: String,
    /// Whether it chooses between readings of the printed rules.
    pub switch: bool,
    /// Whether a house rule has changed it.
    pub changed: bool,
}

/// The packs, and what each game offers.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RulesCatalog {
    /// The packs, lowest first.
    pub packs: Vec<PackDescription>,
    /// The games.
    pub games: Vec<GameDescription>,
}

/// A pack in force.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PackDescription {
    file: String,
    built_in: bool,
    pack: Option<Header>,
}

/// One game.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct GameDescription {
    game: String,
    label: String,
    settings: IndexMap<String, SettingDescription>,
    measures: Vec<String>,
    /// The description of each action, by its key.
    actions: IndexMap<String, String>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct SettingDescription {
    value: Value,
    about: String,
}

impl Snapshot {
    /// The packs and settings in force.
    pub fn get_rules_overview(&self) -> Result<RulesOverview, Error> {
        let (printed, mut settings) = (self.rules.without_house_rules()?, Vec::<SettingSummary>::new());
        for ruleset in self.rules.rulesets() {
            let printed_settings = printed.get_ruleset(&ruleset.game.key).ok().map(|printed| &printed.pack().settings);
            for (name, setting) in &ruleset.pack().settings {
                let changed = printed_settings
                    .and_then(|settings| settings.get(name))
                    .is_some_and(|old| old.value != setting.value);
                let (value, about, games) =
                    (setting.value.clone(), setting.about.clone(), vec![ruleset.game.key.clone()]);
                match settings.iter_mut().find(|other| {
                    (&other.name, &other.value, &other.about, other.changed) == (name, &value, &about, changed)
                }) {
                    Some(shared) => shared.games.extend(games),
                    None => settings.push(SettingSummary {
                        name: name.clone(),
                        value,
                        games,
                        about,
                        switch: setting.switch,
                        changed,
                    }),
                }
            }
        }
        let packs = self.list_packs()?.into_iter().filter(|pack| pack.in_force).collect();
        Ok(RulesOverview { packs, settings, update_available: self.prepare_update().is_ok() })
    }

    /// The packs, and each game's settings, measures and actions.
    pub fn get_rules_catalog(&self) -> RulesCatalog {
        let describe_pack = |pack: &PackFile| PackDescription {
            file: pack.file.clone(),
            built_in: pack.built_in,
            pack: pack.parse_header().ok(),
        };
        let describe_game = |ruleset: &Ruleset| GameDescription {
            game: ruleset.game.key.clone(),
            label: ruleset.game.label.clone(),
            settings: (ruleset.pack().settings.iter())
                .map(|(name, setting)| {
                    (name.clone(), SettingDescription { value: setting.value.clone(), about: setting.about.clone() })
                })
                .collect(),
            measures: ruleset.game.measures.iter().map(|measure| measure.key.clone()).collect(),
            actions: ruleset.actions.iter().map(|action| (action.key.clone(), action.about.clone())).collect(),
        };
        let packs = self.rules.packs().iter().map(describe_pack).collect_vec();
        RulesCatalog { packs, games: self.rules.rulesets().iter().map(describe_game).collect() }
    }
}
