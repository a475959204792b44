//! A character's fate: `alive`, or one that their game declares.

use std::fmt;

use serde::Serialize;

/// A fate, by its index in [`Game::fates`](super::Game::fates).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FateId(pub usize);

impl FateId {
    /// The fate of a character who is still in play.
    pub const ALIVE: Self = Self(0);
}

/// A fate. It serialises as its key, and displays as its label.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(transparent)]
pub struct Fate {
    key: String,
    #[serde(skip)]
    label: String,
}

impl Fate {
    /// The key of the one fate that no pack can declare.
    pub const ALIVE_KEY: &str = "alive";

    pub(crate) fn new(key: &str, label: &str) -> Self {
        Self { key: key.into(), label: label.into() }
    }

    /// Its name in packs, commands and JSON.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// The text that completes "Elsa is …".
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Whether it is `alive`.
    pub fn is_alive(&self) -> bool {
        self.key == Self::ALIVE_KEY
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.label)
    }
}
