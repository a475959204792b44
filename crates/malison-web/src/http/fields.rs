//! The fields of a form or a query.

use std::str::FromStr;

use malison::pack::{Options, Value};
use malison::play::{Ask, Step};
use malison::{bail, error};
use malison_app::forms::EntryValues;
use malison_app::{DiceInput, RequestOptions};
use serde::{Deserialize, Serialize};

use super::error::Result;
use super::json::parse_json;

/// The prefix of the fields that are an action's options.
pub const OPTION_PREFIX: &str = "o.";
/// The prefix of the fields that hold one character's own options.
pub const OWN_PREFIX: &str = "own.";

/// Names and values, in order. A field with an empty value counts as absent.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Fields(pub Vec<(String, String)>);

impl Fields {
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.trim())).filter(|(_, value)| !value.is_empty())
    }

    /// Whether there is a field `name`, even with an empty value.
    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|(key, _)| key == name)
    }

    pub fn get_all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.iter().filter(move |(key, _)| *key == name).map(|(_, value)| value)
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.get_all(name).last()
    }

    pub fn get_required(&self, name: &str) -> Result<&str> {
        Ok(self.get(name).ok_or_else(|| error!(InvalidInput, "the field `{option}` is missing", option = name))?)
    }

    pub fn parse_number<T: FromStr>(&self, name: &str) -> Result<Option<T>> {
        let parse = |value: &str| {
            value.parse().map_err(|_| {
                error!(InvalidInput, "`{option}` must be a whole number, not `{value}`", option = name, value = value)
            })
        };
        Ok(self.get(name).map(parse).transpose()?)
    }

    /// The fields whose names start with `prefix`, by the rest of their names.
    pub fn strip_prefix<'a>(&'a self, prefix: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.iter().filter_map(move |(name, value)| Some((name.strip_prefix(prefix)?, value)))
    }

    pub fn parse_options(&self) -> Options {
        self.strip_prefix(OPTION_PREFIX).map(|(key, value)| (key.into(), Value::from_input(value))).collect()
    }

    /// The values in an action's form.
    pub fn parse_values(&self) -> EntryValues {
        let who: Vec<String> = self.get_all("who").map(Into::into).collect();
        let own = self.strip_prefix(OWN_PREFIX).filter(|(name, _)| who.iter().any(|actor| actor == name));
        let own = own.map(|(name, own)| (name.into(), Value::options(own))).collect();
        EntryValues { who, own, options: self.parse_options(), until_event: self.get("until").is_some() }
    }

    /// The step that an action's form describes.
    pub fn parse_step(&self) -> Result<Step> {
        let (action, EntryValues { who, options, own, until_event }) = (self.get_required("do")?, self.parse_values());
        if who.is_empty() && action != Step::ADVANCE {
            bail!(InvalidInput, "choose who takes part");
        }
        Ok(Step { action: action.into(), who, options, own, until_event, ..Step::default() })
    }

    /// The fields `ask`, `dice`, `answer` and `revision`. An empty `answer` leaves that roll to the machine.
    pub fn parse_request_options(&self) -> Result<RequestOptions> {
        let ask: Ask = parse_json(&serde_json::Value::from(self.get("ask").unwrap_or("never")).to_string())?;
        let faces = self.get_all("dice").flat_map(|faces| faces.split([',', ' '])).filter(|face| !face.is_empty());
        let answers = self.0.iter().filter(|(name, _)| name == "answer").map(|(_, answer)| answer.clone()).collect();
        let dice = DiceInput { ask, preset_faces: faces.map(Into::into).collect(), answers, seed: None };
        Ok(RequestOptions { dice, expected_revision: self.parse_number("revision")?, ..RequestOptions::default() })
    }
}

impl From<Option<&str>> for Fields {
    fn from(query: Option<&str>) -> Self {
        Self(form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().collect())
    }
}
