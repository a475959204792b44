//! Malison's use cases, each as one typed function.
//!
//! This crate decides defaults, limits, the rules that a question runs under, and what a player may see. The command
//! line, the pages and the API only parse its input and format its output.
//!
//! ```
//! use malison::play::{Command, Step};
//! use malison_app::{App, RequestOptions};
//! # let directory = tempfile::tempdir().unwrap();
//! # let path = directory.path().join("campaign.malison");
//! let mut app = App::new(path);
//! app.create_campaign(&[], 0, None)?;
//! app.submit_request(Command::Step(Step::advance("3 days")).into(), RequestOptions::default())?;
//! assert_eq!(app.get_party(true)?.clock, "day 4, 00:00");
//! # Ok::<(), malison::Error>(())
//! ```

#![warn(missing_docs)]

mod access;
mod app;
mod campaign_file;
mod characters;
mod error;
mod files;
pub mod forms;
mod log;
pub mod odds;
mod party;
mod player;
pub mod rules;
mod scenario;
mod snapshot;
mod write;

pub use app::App;
pub use campaign_file::{RestoreReport, load_backup};
pub use characters::{CharacterImport, ExampleParty, list_example_parties};
pub use error::ErrorReport;
pub use files::{FileReader, MAX_FILE_BYTES, decode_text, load_pack};
pub use log::{EntryText, LogExport, LogPage, Pagination};
pub use malison_campaign::{
    Amendment, Backup, Campaign, CampaignOptions, CharacterSummary, DataVersion, DiceInput, Entry, EntryCommand,
    EntryPage, EntrySummary, FORMAT, GmAccess, IdempotencyKey, Operation, OperationKind, RequestOptions, RequestStatus,
    RollPrompt, RollReply, RulesChange, StateChanges, TrackChange, VerificationReport, WriteRequest, WriteResult,
    generate_token,
};
pub use malison_files::LogFormat;
pub use party::{CampaignStatus, CharacterView, Overview, PartyView};
pub use player::{DelegatedRoll, PlayerState};
pub use scenario::{ScenarioRequest, ScenarioRun, ScenarioSource};
pub use snapshot::Snapshot;
pub use write::{ActionReport, AmendmentReport, Progress, WriteReport, build_write_request, resolve_clock_time};
