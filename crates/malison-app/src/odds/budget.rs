//! How much work each kind of question may take. A unit is a millisecond or two, for one character.

use malison::odds::{Method, Question};

/// The most trials that a server runs for one request.
pub const MAX_REMOTE_TRIALS: u64 = 10_000_000;

/// The work allowed for a question.
#[derive(Clone, Copy)]
pub(super) enum Budget {
    /// A scenario's odds, or one lab question.
    Full = 5000,
    /// An action at the table, or one point of many. A large one is simulated sooner.
    Reduced = 1000,
    /// An attempt to solve more measures than the default ones.
    Optional = 60,
    /// A first estimate.
    Estimate = 4,
}

/// How odds are computed.
#[derive(Clone, Copy, Debug, Default)]
pub struct SolverOptions {
    /// Whether to solve or simulate.
    pub method: Method,
    /// The number of trials, if it simulates. By default, the longer a trial is the fewer are run.
    pub trials: Option<u64>,
    /// Seeds the trials.
    pub seed: u64,
    /// The number of threads, or 0 for one on each core.
    pub threads: usize,
    /// Whether a quick simulation is enough, because the full answer is requested next.
    pub is_estimate: bool,
}

impl SolverOptions {
    /// `budget` applies to [`Method::Auto`]. A method that the user chose gets the full budget.
    pub(super) fn build_question(self, budget: Budget) -> Question {
        let (method, budget) = match self.method {
            _ if self.is_estimate => (Method::Simulate, Budget::Estimate),
            Method::Auto => (Method::Auto, budget),
            method => (method, Budget::Full),
        };
        Question {
            method,
            effort: budget as u64,
            trials: self.trials,
            seed: self.seed,
            threads: self.threads,
            ..Question::default()
        }
    }
}
