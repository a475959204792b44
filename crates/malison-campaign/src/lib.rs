//! Stores a campaign in one SQLite database: its rules, its log with every die, and the state after each entry.
//!
//! Each change is one transaction, and several programs may have the file open at once.
//!
//! ```
//! use malison::play::{Command, Step};
//! use malison_campaign::{Campaign, CampaignOptions, RequestOptions, WriteRequest};
//! # let directory = tempfile::tempdir().unwrap();
//! # let path = directory.path().join("campaign.malison");
//! let mut campaign = Campaign::create(&path, CampaignOptions::default())?;
//! campaign.submit_request(Command::Step(Step::advance("3 days")).into(), RequestOptions::default())?;
//! campaign.submit_request(WriteRequest::Undo(1), RequestOptions::default())?;
//! assert_eq!(campaign.read(|transaction| transaction.get_state())?.party.now, 0);
//! # Ok::<(), malison_campaign::Error>(())
//! ```

#![warn(missing_docs)]

mod access;
mod backup;
mod campaign;
mod error;
mod migration;
mod model;
mod operations;
mod storage;

pub use backup::Backup;
pub use campaign::{Campaign, CampaignOptions, DataVersion};
pub use error::Error;
pub use migration::FORMAT;
pub use model::amendment::{Amendment, AmendmentResult};
pub use model::command::{EntryCommand, RulesChange};
pub use model::credentials::{GmAccess, generate_token};
pub use model::diff::StateChanges;
pub use model::entry::{Entry, Operation, OperationKind, TrackChange};
pub use model::request::{
    DiceInput, IdempotencyKey, RequestOptions, RequestStatus, RollPrompt, RollReply, WriteEffect, WriteRequest,
    WriteResult,
};
pub use model::state::State;
pub use model::summary::{CharacterSummary, EntryPage, EntrySummary};
pub use operations::verify::VerificationReport;
pub use storage::transaction::Transaction;
