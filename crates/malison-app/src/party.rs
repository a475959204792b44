//! Use cases that show the party and the campaign's status to the GM.

use malison::play::{Character, Gauge, Party, Secret, SheetView};
use malison::time::{Seconds, format_timestamp};
use malison::{Error, Rules};
use malison_campaign::{DataVersion, Operation, OperationKind, RollPrompt, Transaction};
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::App;
use crate::snapshot::Snapshot;

/// One character, secrets included.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CharacterView {
    /// The sheet.
    #[serde(flatten)]
    pub sheet: SheetView,
    /// The numbers that are on their way to a limit.
    pub gauges: Vec<Gauge>,
    /// What the GM can reveal to the player, or has revealed.
    pub secrets: Vec<Secret>,
}

/// The clock and the characters, secrets included.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct PartyView {
    /// The campaign's revision. A scenario has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<i64>,
    /// The clock, in seconds.
    pub now: Seconds,
    /// The clock, in words.
    pub clock: String,
    /// The characters, in the order that they joined.
    pub characters: Vec<CharacterView>,
}

/// What has last happened to the campaign.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct CampaignStatus {
    /// A number that increases with every change to the log.
    pub revision: i64,
    /// The last change to the log.
    pub last: Option<Operation>,
    /// The roll that a suspended request waits for.
    pub waiting: Option<RollPrompt>,
}

/// What every page of the GM's screen needs, from one revision.
#[derive(Clone, Debug)]
pub struct Overview {
    /// The current rules and party.
    pub snapshot: Snapshot,
    /// The revision, the last change and the suspended request.
    pub status: CampaignStatus,
    /// The operation that undo would revert.
    pub undoable: Option<Operation>,
    /// The operation that redo would apply.
    pub redoable: Option<Operation>,
}

impl CharacterView {
    /// The view of a character under `rules`.
    pub fn new(character: &Character, rules: &Rules) -> Self {
        Self {
            sheet: character.build_sheet_view(rules),
            gauges: character.list_gauges(rules),
            secrets: character.list_secrets(rules),
        }
    }
}

impl PartyView {
    pub(crate) fn new(rules: &Rules, party: &Party, revision: Option<i64>) -> Self {
        let characters = party.characters.iter().map(|character| CharacterView::new(character, rules)).collect();
        Self { revision, now: party.now, clock: format_timestamp(party.now), characters }
    }
}

fn read_status(transaction: &Transaction) -> Result<CampaignStatus, malison_campaign::Error> {
    let (last, waiting) = (transaction.list_operations(1)?.pop(), transaction.get_roll_prompt()?);
    Ok(CampaignStatus { revision: transaction.get_revision()?, last, waiting })
}

impl App {
    /// The party. Retired characters are left out unless `includes_retired`.
    pub fn get_party(&self, includes_retired: bool) -> Result<PartyView, Error> {
        let (revision, mut state) =
            self.read(|transaction| Ok((transaction.get_revision()?, transaction.get_state()?)))?;
        state.party.characters.retain(|character| includes_retired || !character.retired);
        Ok(PartyView::new(&state.rules, &state.party, Some(revision)))
    }

    /// The party with only the character of this name.
    pub fn get_character(&self, name: &str) -> Result<PartyView, Error> {
        let (revision, mut state) =
            self.read(|transaction| Ok((transaction.get_revision()?, transaction.get_state()?)))?;
        state.party.characters = vec![state.party.characters.swap_remove(state.party.find_character_index(name)?)];
        Ok(PartyView::new(&state.rules, &state.party, Some(revision)))
    }

    /// The revision, the last change and the suspended request.
    pub fn get_status(&self) -> Result<CampaignStatus, Error> {
        self.read(read_status)
    }

    /// The snapshot and the status together.
    pub fn get_overview(&self) -> Result<Overview, Error> {
        self.read(|transaction| {
            Ok(Overview {
                snapshot: transaction.get_state()?.into(),
                status: read_status(transaction)?,
                undoable: transaction.find_revertible(OperationKind::Undo)?,
                redoable: transaction.find_revertible(OperationKind::Redo)?,
            })
        })
    }

    /// A value that differs after any write to the campaign, by any program.
    pub fn get_data_version(&self) -> Result<DataVersion, Error> {
        Ok(self.get_campaign()?.get_data_version()?)
    }
}
