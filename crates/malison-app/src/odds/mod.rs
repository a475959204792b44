//! Use cases that compute odds: for one plan, and for the lab's questions.
//!
//! [`App::prepare_odds_job`](crate::App::prepare_odds_job) copies what it needs from the campaign. The host then runs the job on any
//! thread, and can cancel it.

mod budget;
mod job;
mod lab;
mod outcome;
mod proposal;
mod request;
mod suggestions;

pub use budget::{MAX_REMOTE_TRIALS, SolverOptions};
pub use job::{OddsContext, OddsJob};
pub use lab::{LabReport, LabResult};
pub use outcome::{OddsReport, is_unchanged};
pub use proposal::HouseRuleProposal;
pub use request::{DEFAULT_RISK, LabQuestion, LabRequest, OddsRequest, Overrides, Subject};
pub use suggestions::suggest_axis;
