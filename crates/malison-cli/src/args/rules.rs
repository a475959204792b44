//! The arguments that name house rules and scenarios.

use std::path::Path;

use clap::Args;
use malison::pack::Value;
use malison::{Error, PackFile, error};
use malison_app::{RulesChange, ScenarioRequest, ScenarioSource, decode_text};

use crate::files::{read_file, read_file_if_present};

/// House rules named on the command line.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "House rules")]
pub struct HouseRuleArgs {
    /// A house-rule pack: a file, or an optional pack's name
    #[arg(long, value_name = "PACK")]
    pack: Vec<String>,
    /// A switch or setting, as in test_interval="10 turns"
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
}

/// The rules to run a scenario under.
#[derive(Args, Clone)]
pub struct ScenarioRuleArgs {
    #[command(flatten)]
    changes: HouseRuleArgs,
    /// Start from the campaign's rules, and not from the printed ones
    #[arg(long)]
    house_rules: bool,
}

/// A scenario, and the rules to run it under.
#[derive(Args, Clone)]
pub struct ScenarioArgs {
    /// A scenario's file, or an example's name
    pub scenario: String,
    #[command(flatten)]
    pub rules: ScenarioRuleArgs,
}

pub fn load_pack(name: &str) -> Result<PackFile, Error> {
    malison_app::load_pack(name, Path::new(""), Some(read_file_if_present))
}

/// Parses `NAME=VALUE`.
pub fn parse_setting(text: &str) -> Result<RulesChange, Error> {
    let (name, value) =
        text.split_once('=').ok_or_else(|| error!(InvalidInput, "write `{value}` as NAME=VALUE", value = text))?;
    Ok(RulesChange::Set(name.trim().into(), Value::from_input(value)))
}

impl HouseRuleArgs {
    pub fn load_changes(&self) -> Result<Vec<RulesChange>, Error> {
        let packs = self.pack.iter().map(|name| load_pack(name).map(RulesChange::Add));
        packs.chain(self.set.iter().map(|text| parse_setting(text))).collect()
    }
}

impl ScenarioArgs {
    pub fn to_request(&self) -> Result<ScenarioRequest, Error> {
        Ok(ScenarioRequest {
            // Standard input can be read only once, and `run --odds` loads its scenario twice.
            source: match self.scenario.as_str() {
                "-" => ScenarioSource::Text(decode_text(&read_file(Path::new("-"))?)),
                name => ScenarioSource::Name(name.into()),
            },
            uses_house_rules: self.rules.house_rules,
            rule_changes: self.rules.changes.load_changes()?,
            read_file: Some(read_file_if_present),
        })
    }
}
