//! The values that a game has when its packs do not give them.

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::formatting::format_key;

#[derive(Deserialize)]
pub struct Defaults {
    /// The main action of a game that has it.
    pub main_action: String,
    /// Durations, of which the first that a game's calendar can parse is used.
    pub overlap_windows: Vec<String>,
    /// The key and label of each fate that every game has.
    pub fates: IndexMap<String, String>,
}

pub static DEFAULTS: LazyLock<Defaults> =
    LazyLock::new(|| toml::from_str(include_str!("../../packs/defaults.toml")).expect("the tests load the defaults"));

/// The label of the fate `key`, if no pack gives it one.
pub fn get_default_fate_label(key: &str) -> String {
    DEFAULTS.fates.get(key).cloned().unwrap_or_else(|| format_key(key))
}
