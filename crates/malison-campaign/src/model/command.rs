//! What a log entry does.

use std::fmt;

use itertools::Itertools;
use malison::engine::EntityId;
use malison::pack::Value;
use malison::play::{AllocationKey, Command, EntryId, Party};
use malison::{Error, PackFile, Rules, names};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What one entry of the log does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum EntryCommand {
    /// Creates the campaign.
    #[serde(skip)]
    New,
    /// Changes the party.
    Command(Command),
    /// Changes the rules, from this entry on.
    Rules(Vec<RulesChange>),
}

/// One change to a campaign's packs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RulesChange {
    /// Adds a pack on top, or replaces the house-rule pack of the same name.
    Add(PackFile),
    /// Removes the house-rule pack of this name.
    Remove(String),
    /// Gives a new value to a setting, or to the value at a path in the packs.
    Set(String, Value),
    /// Replaces the campaign's copies of the built-in packs with these.
    Update(Vec<PackFile>),
}

/// A command that is not in the log yet, with the ids that it has been given so far.
#[derive(Clone, Debug)]
pub struct Draft {
    pub command: EntryCommand,
    pub entry_id: EntryId,
    pub allocations: Vec<(AllocationKey, EntityId)>,
}

impl From<Command> for EntryCommand {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl From<RulesChange> for EntryCommand {
    fn from(change: RulesChange) -> Self {
        Self::Rules(vec![change])
    }
}

pub fn get_pack_name(pack: &PackFile) -> String {
    pack.parse_header().map_or_else(|_| pack.file.clone(), |header| header.name)
}

impl EntryCommand {
    /// The command in one line, with each id replaced by its name in the first of `parties` that has it.
    pub fn summarize(&self, rules: &Rules, parties: &[&Party]) -> String {
        if let Self::Command(command) = self { command.summarize(rules, parties) } else { self.to_string() }
    }
}

impl fmt::Display for EntryCommand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_change = |change: &RulesChange| match change {
            RulesChange::Add(pack) => format!("rules add {}", get_pack_name(pack)),
            RulesChange::Remove(name) => format!("rules remove {name}"),
            RulesChange::Set(name, value) => format!("rules set {name}={value}"),
            RulesChange::Update(_) => "rules update".into(),
        };
        match self {
            Self::New => f.write_str("new"),
            Self::Command(command) => command.fmt(f),
            Self::Rules(changes) => changes.iter().map(format_change).format("; ").fmt(f),
        }
    }
}

impl RulesChange {
    pub(crate) fn removes_pack(&self, pack: &PackFile) -> bool {
        let has_name = |name: &str| names::names_match(&get_pack_name(pack), name);
        !pack.built_in && matches!(self, Self::Remove(name) if has_name(name) || has_name(&format!("settings.{name}")))
    }

    /// Returns `rules` with each of `changes` applied in order.
    pub fn apply_all(changes: &[Self], rules: &Rules) -> Result<Rules, Error> {
        changes.iter().try_fold(rules.clone(), |rules, change| change.apply(&rules))
    }

    fn apply(&self, rules: &Rules) -> Result<Rules, Error> {
        let mut packs = rules.packs().to_vec();
        match self {
            Self::Add(pack) => return Ok(rules.with_house_rules([pack.clone()])?),
            Self::Remove(name) => {
                let names = packs.iter().filter(|pack| !pack.built_in).map(get_pack_name).collect_vec();
                if packs.extract_if(.., |pack| self.removes_pack(pack)).count() == 0 {
                    return Err(Error::unknown_name("house-rule pack", name, names));
                }
            }
            Self::Set(name, value) => {
                let new_packs = rules.build_override_packs(name, value)?;
                packs.retain(|old| {
                    old.built_in || !new_packs.iter().any(|new| names::names_match(&get_pack_name(old), &new.file))
                });
                return rules
                    .replace_packs([packs, new_packs].concat())
                    .map_err(|faults| Error::new(malison::ErrorKind::InvalidInput, faults.format_messages()));
            }
            Self::Update(built_in) => {
                packs = built_in.iter().cloned().chain(packs.into_iter().filter(|pack| !pack.built_in)).collect()
            }
        }
        Ok(rules.replace_packs(packs)?)
    }
}
