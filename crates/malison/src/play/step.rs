//! An action as the GM requests it, and as the log stores it.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::CharacterId;
use super::lookup::includes_all;
use crate::engine::EntityId;
use crate::pack::{Options, Value};
use crate::time::Seconds;

/// An action for some characters: a step of a scenario, or a command at the table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// A pack's action, or `advance`, whose one option is `by`.
    pub action: String,
    /// Who takes it. If omitted or `all`, everyone who can.
    #[serde(default, deserialize_with = "Step::deserialize_who", skip_serializing_if = "Vec::is_empty")]
    pub who: Vec<String>,
    /// The options for all of them.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub options: Options,
    /// Further options for some of them, by name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub own: IndexMap<String, Options>,
    /// Whether the clock stops early at the first mutation, discovery or end. An `advance` then needs no `by`,
    /// and looks a year ahead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub until_event: bool,
    /// The values resolved when the step was executed. Empty in a request.
    #[serde(skip)]
    pub resolution: Resolution,
}

/// The values of an executed step that replay reuses instead of recomputing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Resolution {
    /// Whether `who` was expanded from `all`. Those who cannot take the step then skip it.
    pub is_from_all: bool,
    /// How far the clock moved.
    pub duration: Option<Seconds>,
    /// The sorted ids of the records that each character acted on.
    pub records: BTreeMap<CharacterId, Vec<EntityId>>,
}

impl Step {
    /// The action that only moves the clock.
    pub const ADVANCE: &str = "advance";

    /// An action for the characters named, or for all if none are.
    pub fn new<'a>(action: &str, who: &[&str], options: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        let options = options.into_iter().map(|(key, value)| (key.into(), value)).collect();
        Self {
            action: action.into(),
            who: who.iter().map(|name| name.to_string()).collect(),
            options,
            ..Self::default()
        }
    }

    /// Creates a step that advances the clock by the duration `by`.
    pub fn advance(by: &str) -> Self {
        Self::new(Self::ADVANCE, &[], [("by", by.into())])
    }

    /// Whether it only moves the clock.
    pub fn is_advance(&self) -> bool {
        crate::names::names_match(&self.action, Self::ADVANCE)
    }

    /// Deserializes `who`. An empty list, such as an empty selection, is an error and never means everyone.
    pub fn deserialize_who<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
        Some(Vec::deserialize(deserializer)?)
            .filter(|names| !names.is_empty())
            .ok_or_else(|| serde::de::Error::custom("`who` is empty: name a character, or `all`"))
    }

    /// Whether `who` has still to be expanded to everyone in play.
    pub(super) fn names_all(&self) -> bool {
        self.who.is_empty() || includes_all(&self.who)
    }

    /// Whether it is for whoever can take it, and not for named characters.
    pub fn is_for_all(&self) -> bool {
        self.names_all() || self.resolution.is_from_all
    }
}
