//! The characters, and the one clock that they share.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{CharacterId, Origin, validate_name};
use crate::engine::{FateId, Game, Sheet, TimerId};
use crate::time::Seconds;
use crate::{Error, Rules, error, names};

/// The maximum number of characters in one party, including retired ones.
pub const MAX_CHARACTERS: usize = 1000;

/// Everyone in a campaign or a scenario.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Party {
    /// The game clock.
    pub now: Seconds,
    /// The characters, in the order that they joined.
    pub characters: Vec<Character>,
}

/// One character.
#[derive(Clone, Debug, PartialEq)]
pub struct Character {
    /// Their id.
    pub id: CharacterId,
    /// Their name.
    pub name: String,
    /// The game that they belong to.
    pub game: String,
    /// Whether they are retired. A retired character's clock is paused.
    pub retired: bool,
    /// Their state under the rules.
    pub sheet: Sheet,
    /// The action that caused each running timer, keyed by the timer's kind and the local id of its record.
    pub timer_origins: BTreeMap<(TimerId, i64), Origin>,
    /// The secrets that the GM has let the player see: keys of scores, and references to records.
    pub revealed: BTreeSet<String>,
    /// The pending reminders for the GM.
    pub reminders: Vec<Reminder>,
    /// The text of each alert that the GM has dismissed. An alert reappears if its text changes.
    pub dismissed: BTreeSet<String>,
}

/// A pending task for the GM.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reminder {
    /// The message.
    pub text: String,
    /// The action that resolves it.
    pub action: String,
    /// When it was created.
    #[serde(default)]
    pub at: Seconds,
}

impl Party {
    /// Iterates over the game key of each character who is not retired, in party order.
    pub fn iter_games(&self) -> impl Iterator<Item = &str> {
        self.characters.iter().filter(|character| !character.retired).map(|character| character.game.as_str())
    }

    /// Returns `name` normalized, if it is valid and no character other than the one at `own_index` has it.
    pub(super) fn validate_new_name(&self, name: &str, own_index: Option<usize>) -> Result<String, Error> {
        let name = validate_name(name)?;
        if name.contains([',', ':']) || names::names_match(&name, "all") || name.starts_with('-') {
            return Err(error!(
                InvalidInput,
                "`{name}` cannot be a name: commands read `all`, commas, colons and a leading dash",
                name = name
            ));
        }
        match self.characters.iter().position(|other| names::names_match(&other.name, &name)) {
            Some(other_index) if Some(other_index) != own_index => Err(error!(
                NotAllowed,
                "there is a character called {name} already",
                name = self.characters[other_index].name
            )),
            _ => Ok(name),
        }
    }

    /// Adds a character with a blank sheet, and returns their index.
    pub(crate) fn add_character(&mut self, id: CharacterId, name: &str, game: &Game) -> Result<usize, Error> {
        if self.characters.len() >= MAX_CHARACTERS {
            return Err(error!(LimitExceeded, "a party has {limit} characters at most", limit = MAX_CHARACTERS));
        }
        self.characters.push(Character {
            id,
            timer_origins: BTreeMap::new(),
            name: self.validate_new_name(name, None)?,
            game: game.key.clone(),
            retired: false,
            sheet: Sheet::new(game, self.now),
            revealed: BTreeSet::new(),
            reminders: Vec::new(),
            dismissed: BTreeSet::new(),
        });
        Ok(self.characters.len() - 1)
    }
}

impl Character {
    /// Whether their fate is `alive`.
    pub fn is_alive(&self) -> bool {
        self.sheet.state.fate == FateId::ALIVE
    }

    /// Whether they are alive and not retired.
    pub fn is_in_play(&self) -> bool {
        self.is_alive() && !self.retired
    }

    /// Returns the ruleset of their game.
    pub fn get_ruleset<'a>(&self, rules: &'a Rules) -> &'a crate::pack::Ruleset {
        rules
            .get_ruleset(&self.game)
            .expect("a character is only ever made or restored under rules that have their game")
    }

    /// Returns an error if the character is retired or has a fate other than `alive`.
    pub(super) fn check_in_play(&self, game: &Game) -> Result<(), Error> {
        let (name, fate) = (&self.name, game.get_fate(self.sheet.state.fate));
        match (self.retired, self.is_alive()) {
            (true, _) => Err(error!(NotAllowed, "{character} is retired", character = name)
                .with_hint("Bring them back with `retire --back`")),
            (_, false) => Err(error!(NotAllowed, "{character} is {fate}", character = name, fate = fate)
                .with_hint("To overrule that, `adjust` them with fate=alive")),
            _ => Ok(()),
        }
    }

    /// Sets their clock to `now`. Each timer keeps its remaining duration, unless its delay depends on the time of day.
    pub(super) fn resume_clock(&mut self, game: &Game, now: Seconds) {
        let offset = now - std::mem::replace(&mut self.sheet.state.now, now);
        if offset == 0 {
            return;
        }
        self.timer_origins.values_mut().for_each(|origin| origin.start = origin.start.saturating_add(offset));
        let mut timers = self.sheet.state.timers.clone();
        for timer in &mut timers {
            let kind = &game.timers[timer.kind];
            let record = kind.record.and_then(|kind| self.sheet.state.get_record(kind, timer.record));
            timer.deadline = match &kind.calendar_delay {
                Some(delay) => now.saturating_add(delay.evaluate_with_record(&self.sheet, record).max(1)),
                None => timer.deadline.saturating_add(offset),
            };
        }
        timers.sort();
        self.sheet.state.timers = timers;
    }
}
