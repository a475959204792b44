//! Use cases for a player. They return only what that player knows.

use std::collections::HashMap;

use malison::dice::Dice;
use malison::play::{Character, PlayerView};
use malison::{Error, Rules};
use malison_campaign::{RollReply, Transaction};
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::App;

const RECENT_LINE_COUNT: usize = 12;

/// All that one player is ever sent.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct PlayerState {
    /// The character as the player knows them.
    pub character: PlayerView,
    /// What they last noticed, newest first. There are no times, because a secret event moves the clock too.
    #[serde(rename = "lately")]
    pub recent_lines: Vec<String>,
    /// The roll that the GM has asked them to make.
    pub roll: Option<DelegatedRoll>,
}

/// A roll that a player is asked to make: the dice, and not what they are for.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct DelegatedRoll {
    /// Identifies the prompt.
    pub ticket: String,
    /// The dice to roll.
    pub dice: Dice,
}

fn read_player_state(
    transaction: &Transaction,
    rules: &Rules,
    character: &Character,
) -> Result<PlayerState, malison_campaign::Error> {
    let prompt =
        transaction.get_roll_prompt()?.filter(|prompt| prompt.is_delegated && prompt.roll.key.who == character.id);
    Ok(PlayerState {
        character: character.player_view(rules),
        recent_lines: transaction.list_visible_lines(character, RECENT_LINE_COUNT)?,
        roll: prompt.map(|prompt| DelegatedRoll { ticket: prompt.ticket, dice: prompt.roll.key.dice }),
    })
}

impl App {
    /// What the player of the character with this name knows.
    pub fn get_player_state(&self, name: &str) -> Result<PlayerState, Error> {
        self.read(|transaction| {
            let state = transaction.get_state()?;
            read_player_state(
                transaction,
                &state.rules,
                &state.party.characters[state.party.find_character_index(name)?],
            )
        })
    }

    /// What each player who has a link knows, by the link's secret.
    pub fn list_player_states(&self) -> Result<HashMap<String, PlayerState>, Error> {
        self.read(|transaction| {
            let (links, state) = (transaction.list_player_links()?, transaction.get_state()?);
            let linked = links.into_iter().filter_map(|(id, secret)| Some((secret, state.party.get_character(id)?)));
            linked
                .map(|(secret, character)| Ok((secret, read_player_state(transaction, &state.rules, character)?)))
                .collect()
        })
    }

    /// Answers a delegated roll with `faces`, or else has the machine roll. Only invalid faces are an error.
    ///
    /// Any other error may disclose a secret, so the roll goes back to the GM, who gets that error on answering it.
    pub fn answer_delegated_roll(&mut self, roll: &DelegatedRoll, faces: Option<String>) -> Result<(), Error> {
        faces.as_deref().map(|faces| roll.dice.parse_faces(faces)).transpose()?;
        if self.answer_roll(&roll.ticket, RollReply::Faces(faces.unwrap_or_default())).is_err() {
            let _ = self.answer_roll(&roll.ticket, RollReply::Delegate(false));
        }
        Ok(())
    }
}
