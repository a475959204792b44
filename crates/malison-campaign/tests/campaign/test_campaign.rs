//! A test campaign in a temporary directory, with a compact command syntax.

use std::path::PathBuf;
use std::sync::LazyLock;

use malison::Rules;
use malison::pack::Value;
use malison::play::{Command, Party, Step};
use malison_campaign::{
    Amendment, AmendmentResult, Campaign, CampaignOptions, DiceInput, Entry, EntryCommand, Error, RequestOptions,
    RequestStatus, State, WriteEffect, WriteRequest,
};
use tempfile::TempDir;

pub static RULES: LazyLock<Rules> = LazyLock::new(Rules::standard);

pub struct TestCampaign {
    pub campaign: Campaign,
    pub path: PathBuf,
    pub directory: TempDir,
}

/// Parses a command such as `add Gunther wfrp: ci=50` or `expose Gunther Elsa: kind=wound`.
pub fn parse_command(line: &str) -> Command {
    let (head, options) = line.split_once(':').unwrap_or((line, ""));
    let (mut tokens, options) = (head.split_whitespace().map(String::from), Value::options(options));
    match tokens.next().unwrap() {
        action if action == "add" => Command::Add { name: tokens.next().unwrap(), game: tokens.next(), options },
        action => Command::Step(Step { action, who: tokens.collect(), options, ..Step::default() }),
    }
}

/// Shorthands for requests that do not wait for dice.
pub trait CampaignExt {
    fn execute(&mut self, request: WriteRequest, dice: &DiceInput) -> Result<WriteEffect, Error>;
    fn get_state(&self) -> Result<State, Error>;

    fn act(&mut self, command: EntryCommand, dice: &DiceInput) -> Result<Entry, Error> {
        let WriteEffect::Appended(entry, _) = self.execute(command.into(), dice)? else { unreachable!() };
        Ok(entry)
    }

    fn amend(&mut self, amendment: &Amendment, dice: &DiceInput) -> Result<AmendmentResult, Error> {
        let WriteEffect::Amended(result) = self.execute(amendment.clone().into(), dice)? else { unreachable!() };
        Ok(result)
    }

    fn undo(&mut self) -> Result<WriteEffect, Error> {
        self.execute(WriteRequest::Undo(1), &DiceInput::default())
    }

    fn redo(&mut self) -> Result<WriteEffect, Error> {
        self.execute(WriteRequest::Redo(1), &DiceInput::default())
    }
}

impl CampaignExt for Campaign {
    fn execute(&mut self, request: WriteRequest, dice: &DiceInput) -> Result<WriteEffect, Error> {
        let status =
            self.submit_request(request, RequestOptions { dice: dice.clone(), ..RequestOptions::default() })?;
        let RequestStatus::Done(result) = status else { unreachable!() };
        Ok(*result.effect.unwrap())
    }

    fn get_state(&self) -> Result<State, Error> {
        self.read(|transaction| transaction.get_state())
    }
}

impl TestCampaign {
    pub fn new(rules: &Rules, seed: u64) -> Self {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("test.malison");
        let campaign =
            Campaign::create(&path, CampaignOptions { rules: rules.clone(), start: 0, seed: Some(seed) }).unwrap();
        Self { campaign, path, directory }
    }

    /// A campaign with Gunther and Elsa in it, as entries 1 and 2.
    pub fn with_two_characters() -> Self {
        let mut fixture = Self::new(&RULES, 1);
        fixture.run_command("add Gunther wfrp: ci=50, toughness=4, willpower=35", "");
        fixture.run_command("add Elsa wfrp: ci=47", "");
        fixture
    }

    /// Runs the command `line`. Rolls use `preset_faces` first, and then the random number generator.
    #[track_caller]
    pub fn run_command(&mut self, line: &str, preset_faces: &str) -> Entry {
        let dice_input = DiceInput {
            preset_faces: preset_faces.split_whitespace().map(String::from).collect(),
            ..DiceInput::default()
        };
        self.campaign.act(parse_command(line).into(), &dice_input).unwrap()
    }

    pub fn get_party(&self) -> Party {
        self.campaign.get_state().unwrap().party
    }

    pub fn get_measure(&self, character_index: usize, key: &str) -> String {
        let state = self.campaign.get_state().unwrap();
        state.party.characters[character_index].build_sheet_view(&state.rules).measures[key].to_string()
    }
}
