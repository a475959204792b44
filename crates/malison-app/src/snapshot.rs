//! The rules and the party at one point in the log.

use std::sync::Arc;

use itertools::Itertools;
use malison::pack::Ruleset;
use malison::play::{Character, Party};
use malison::{Error, Rules};
use malison_campaign::State;

/// The rules and the party after one entry. Use cases that only compute are its methods, and hold no lock.
#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The entry's number.
    pub number: i64,
    /// The rules in force.
    pub rules: Arc<Rules>,
    /// The characters and the clock.
    pub party: Party,
}

impl Default for Snapshot {
    fn default() -> Self {
        Self { number: 0, rules: Rules::standard().into(), party: Party::default() }
    }
}

impl From<State> for Snapshot {
    fn from(state: State) -> Self {
        Self { number: state.number, rules: state.rules, party: state.party }
    }
}

impl Snapshot {
    /// The character with this name or id.
    pub fn find_character(&self, name: &str) -> Result<&Character, Error> {
        Ok(&self.party.characters[self.party.find_character_index(name)?])
    }

    /// The games that the party plays.
    pub fn list_played_games(&self) -> impl Iterator<Item = &Ruleset> {
        self.rules.rulesets().iter().filter(|ruleset| self.party.iter_games().contains(ruleset.game.key.as_str()))
    }

    pub(crate) fn list_played_game_keys(&self) -> Vec<String> {
        self.party.iter_games().unique().map(String::from).collect()
    }

    /// The game with this name. The default is the first character's, or else the first game.
    pub fn select_game(&self, name: Option<&str>) -> Result<&Ruleset, Error> {
        let first_game = self.rules.rulesets().first().map(|ruleset| ruleset.game.key.as_str());
        self.rules.get_ruleset(name.or(self.party.iter_games().next()).or(first_game).unwrap_or_default())
    }

    /// The characters of a game who are in play.
    pub fn list_active_characters(&self, ruleset: &Ruleset) -> Vec<&Character> {
        self.party
            .characters
            .iter()
            .filter(|character| character.is_in_play() && character.game == ruleset.game.key)
            .collect()
    }
}
