//! The parameters that the lab can vary.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;
use toml::Value as Toml;

use super::Setup;
use crate::engine::{Game, Kind};
use crate::pack::Value;
use crate::play::Plan;
use crate::{Error, ErrorKind, Rules, error};

/// Something in a scenario or its packs that can be given another value.
#[derive(Clone, Debug, Default, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Parameter {
    /// The name that it was found by.
    pub name: String,
    /// The full name of each value that it sets, such as `Gunther.ci` or `steps.2.for`.
    pub sets: Vec<String>,
    /// The values that it removes from the scenario so that they are derived from it, as CI is from the species.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frees: Vec<String>,
    /// What sort of value it takes.
    pub takes: ParameterType,
    /// Its present value, or the first of them, if one is written or is the default.
    pub now: Option<Value>,
    /// The minimum that the rules allow, if any. A duration's is in seconds.
    pub min: Option<i64>,
    /// The maximum that the rules allow, if any.
    pub max: Option<i64>,
    #[serde(skip)]
    pub(super) locations: Vec<ParameterLocation>,
}

/// The type of a parameter's value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ParameterType {
    /// A whole number, or dice.
    #[default]
    Number,
    /// A duration.
    Duration,
    /// Yes or no.
    Flag,
    /// One of these.
    Choice(Vec<String>),
    /// Free text.
    Text,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum ParameterLocation {
    /// A key in the scenario's table at `path`, with the keys to remove from that table.
    Scenario { path: Path, key: String, removed_keys: Vec<String> },
    /// A path in the packs.
    Pack(String),
}

pub(super) type Path = Vec<(String, usize)>;

impl ParameterType {
    pub(super) fn from_kind(game: &Game, kind: Kind) -> Self {
        match kind {
            Kind::Number => Self::Number,
            Kind::Duration => Self::Duration,
            Kind::Flag => Self::Flag,
            Kind::Choice(list) => {
                Self::Choice(game.lists[list].entries.iter().map(|entry| entry.key.clone()).collect())
            }
        }
    }
}

impl Parameter {
    pub(super) fn from_pack_value(setup: &Setup, path: &str, value: &Toml) -> Self {
        let takes = match value {
            Toml::Integer(_) => ParameterType::Number,
            Toml::Boolean(_) => ParameterType::Flag,
            Toml::String(text) if setup.rules.parse_fixed_duration(text, []).is_ok() => ParameterType::Duration,
            _ => ParameterType::Text,
        };
        let (now, locations) = (value.clone().try_into().ok(), vec![ParameterLocation::Pack(path.into())]);
        Self { name: path.into(), sets: vec![path.into()], takes, now, locations, ..Self::default() }
    }

    /// The values that `parameters` reset and that none of them sets.
    pub fn list_reset_values(parameters: &[&Self]) -> Vec<String> {
        let is_set = |name: &String| parameters.iter().any(|parameter| parameter.sets.contains(name));
        parameters.iter().flat_map(|parameter| &parameter.frees).filter(|name| !is_set(name)).cloned().collect()
    }

    /// Its name for [`Rules::build_override_packs`](crate::Rules::build_override_packs), if it is a value in the packs.
    pub fn get_pack_path(&self) -> Option<&str> {
        if let [ParameterLocation::Pack(name)] = &self.locations[..] { Some(name) } else { None }
    }

    pub(super) fn set_value(&self, setup: &mut Setup, value: &Value) -> Result<(), Error> {
        for location in &self.locations {
            match location {
                ParameterLocation::Pack(path) => {
                    setup.rules = setup
                        .rules
                        .with_packs(setup.rules.build_override_packs(path, value)?)
                        .map_err(|diagnostics| Error::new(ErrorKind::InvalidInput, diagnostics.format_messages()))?
                        .into();
                }
                ParameterLocation::Scenario { path, key, removed_keys } => {
                    let table = path.iter().try_fold(setup.scenario.table_mut(), |table, (list, index)| {
                        table.get_mut(list)?.get_mut(index)?.as_table_mut()
                    });
                    let table = table.ok_or_else(|| {
                        error!(InvalidInput, "`{option}` belongs to another scenario", option = self.name)
                    })?;
                    table.retain(|key, _| !removed_keys.iter().any(|removed_key| removed_key == key));
                    table.insert(
                        key.clone(),
                        Toml::try_from(value).map_err(|reason| error!(InvalidInput, "{reason}", reason = reason))?,
                    );
                }
            }
        }
        Ok(())
    }
}

impl Setup {
    /// A copy with each parameter in `changes` set to its value.
    pub fn with_values(&self, changes: &[(&Parameter, &Value)]) -> Result<Self, Error> {
        let mut setup = self.clone();
        // A parameter that resets other options goes first, so that it cannot undo a value given with it.
        for (parameter, value) in changes.iter().sorted_by_key(|(parameter, _)| parameter.frees.is_empty()) {
            parameter.set_value(&mut setup, value)?;
        }
        Ok(setup)
    }

    /// The rules and the plan with `changes` applied. An error names the parameters and values.
    pub(super) fn build_plan_with_values(&self, changes: &[(&Parameter, &Value)]) -> Result<(Arc<Rules>, Plan), Error> {
        let result = self.with_values(changes).and_then(|setup| Ok((setup.rules.clone(), setup.build_plan()?)));
        result.map_err(|error| {
            match changes.iter().map(|(parameter, value)| format!("{}={value}", parameter.name)).join(", ") {
                values if values.is_empty() => error,
                values => error.with_context(format_args!("with {values}")),
            }
        })
    }
}
