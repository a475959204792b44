//! Use cases that add several characters: from a file, or from an example.

use indexmap::IndexMap;
use itertools::Itertools;
use malison::Error;
use malison::play::{Command, Hand};
use malison_files::{Import, read_characters};
use serde::Deserialize;

use crate::files::convert_file_error;
use crate::snapshot::Snapshot;

/// The characters in a file, ready to be added.
#[derive(Clone, Debug)]
pub struct CharacterImport {
    /// Adds all of them.
    pub command: Command,
    /// The headings that mean nothing in their game.
    pub ignored_headings: Vec<String>,
}

/// A party to try a game with.
#[derive(Clone, Debug, Deserialize)]
pub struct ExampleParty {
    /// Who they are.
    #[serde(rename = "about")]
    pub description: String,
    /// The commands that add them.
    pub commands: Vec<Command>,
}

/// The example party of each built-in game, by the game's key.
pub fn list_example_parties() -> IndexMap<String, ExampleParty> {
    toml::from_str(include_str!("../assets/example-parties.toml")).expect("the tests add each example party")
}

impl Snapshot {
    /// Reads the characters in a file. `game` is for those whose game the file does not give.
    pub fn read_characters(
        &self,
        bytes: &[u8],
        file_name: Option<&str>,
        game: Option<&str>,
    ) -> Result<CharacterImport, Error> {
        let import =
            read_characters(bytes).and_then(|characters| Import::new(&characters, &self.rules, &self.party, game));
        let Import { command, ignored } = import.map_err(|error| convert_file_error(error, file_name))?;
        Ok(CharacterImport { command, ignored_headings: ignored })
    }

    /// The name, the game and the given scores of each character in an import.
    pub fn preview_characters(&self, import: &CharacterImport) -> Result<Vec<[String; 3]>, Error> {
        let played =
            self.party.play(&self.rules, &import.command, &Hand::default()).map_err(malison::play::Halt::into_error);
        let commands = if let Command::Together(commands) = &import.command {
            commands
        } else {
            std::slice::from_ref(&import.command)
        };
        let scores = commands.iter().filter_map(|command| match command {
            Command::Add { options, .. } => {
                Some(options.iter().map(|(key, value)| format!("{key} {value}")).join(", "))
            }
            _ => None,
        });
        let added = played?.0.characters.into_iter().skip(self.party.characters.len()).zip(scores);
        Ok(added
            .map(|(character, scores)| {
                [character.name.clone(), character.get_ruleset(&self.rules).game.label.clone(), scores]
            })
            .collect())
    }
}
