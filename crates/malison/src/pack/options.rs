//! Option values as the GM enters them, before validation against an action.

use crate::{Error, error};
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Options by name.
pub type Options = IndexMap<String, Value>;

/// One option's value, as typed or as written in TOML or JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Value {
    /// `true` or `false`.
    Flag(bool),
    /// A whole number.
    Number(i64),
    /// A name, dice, a span of time or any of the others as text.
    Text(String),
    /// Several values.
    List(Vec<Value>),
    /// Options that share a first word: `ambient = { same = 2 }` is `ambient_same = 2`.
    Group(Options),
}

/// The derived implementation formats an error for each variant that it tries, which is a third of loading a sheet.
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        serde_untagged::UntaggedEnumVisitor::new()
            .expecting("a whole number, true, false, or words or dice in quotes")
            .bool(|flag| Ok(Self::Flag(flag)))
            .i64(|number| Ok(Self::Number(number)))
            .string(|text| Ok(Self::Text(text.into())))
            .seq(|values| values.deserialize().map(Self::List))
            .map(|options| options.deserialize().map(Self::Group))
            .deserialize(deserializer)
    }
}

impl Default for Value {
    fn default() -> Self {
        Self::Number(0)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl Value {
    /// Parses `text` as a number or a flag if possible, and otherwise keeps it as text.
    pub fn from_input(text: &str) -> Self {
        let text = text.trim();
        text.parse().map(Self::Number).or_else(|_| text.parse().map(Self::Flag)).unwrap_or_else(|_| text.into())
    }

    /// Converts the value to a boolean. Accepts `true`, `yes`, `y`, `on`, `x`, `1`, `false`, `no`, `n`, `off` and `0`.
    pub fn to_bool(&self) -> Result<bool, Error> {
        match self.to_string().trim().to_lowercase().as_str() {
            "true" | "yes" | "y" | "on" | "x" | "1" => Ok(true),
            "false" | "no" | "n" | "off" | "0" => Ok(false),
            _ => Err(error!(InvalidInput, "`{value}` is neither yes nor no", value = self)),
        }
    }

    /// Parses `clothing, aura=2, for 10 turns`: a bare name is `true`, and a number needs no `=` before it.
    pub fn options(text: &str) -> Options {
        let parse_option = |part: &str| {
            let is_number = |rest: &str| rest.trim_start_matches(['+', '-']).starts_with(|c: char| c.is_ascii_digit());
            let space_separated = part
                .match_indices(' ')
                .map(|(index, _)| (&part[..index], &part[index + 1..]))
                .find(|(_, rest)| is_number(rest));
            match part.split_once('=').or(space_separated) {
                Some((key, value)) => (key.trim().into(), Self::from_input(value)),
                None => (part.into(), Self::Flag(true)),
            }
        };
        text.split(',').map(str::trim).filter(|part| !part.is_empty()).map(parse_option).collect()
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::List(values) => values.iter().format(",").fmt(f),
            Self::Group(options) => options.iter().map(|(key, value)| format!("{key}={value}")).format(", ").fmt(f),
        }
    }
}
