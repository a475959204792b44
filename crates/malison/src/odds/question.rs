//! Query parameters, progress reporting and cancellation.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use serde::{Deserialize, Serialize};

use crate::time::Seconds;
use crate::{Error, error};

/// The measures to compute for a plan, and the method and work budget to use.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Question {
    /// The requested measures, or empty for each game's defaults. Each character reports those that their game has.
    pub measures: Vec<String>,
    /// Whether to solve or simulate.
    pub method: Method,
    /// The number of trials to simulate. If `None`, as many as `effort` allows, from 100 to 100,000.
    pub trials: Option<u64>,
    /// The same seed gives the same answer, on any number of threads.
    pub seed: u64,
    /// The maximum number of threads for characters and trials, or 0 for one per core.
    pub threads: usize,
    /// Offsets from the start at which to report the probability of each fate, and of having mutated.
    pub sample_times: Vec<Seconds>,
    /// The work budget for solving one character, and separately for simulating them. Work is counted, never timed;
    /// one unit takes 1 to 2 ms.
    pub effort: u64,
}

impl Default for Question {
    fn default() -> Self {
        Self {
            measures: Vec::new(),
            method: Method::Auto,
            trials: None,
            seed: 0,
            threads: 0,
            sample_times: Vec::new(),
            effort: 5000,
        }
    }
}

/// How to find the odds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// Solve if the question is small enough, and otherwise simulate.
    #[default]
    Auto,
    /// Solve, or refuse.
    Exact,
    /// Simulate.
    Simulate,
}

impl std::str::FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let methods = [("auto", Self::Auto), ("exact", Self::Exact), ("simulate", Self::Simulate)];
        let matched =
            methods.into_iter().find(|(key, _)| crate::names::names_match(key, name)).map(|(_, method)| method);
        matched.ok_or_else(|| Error::unknown_name("method", name, methods.map(|(key, _)| key)))
    }
}

/// A progress and cancellation handle to share with another thread.
#[derive(Debug, Default)]
pub struct Watch {
    cancelled: AtomicBool,
    progress: AtomicU64,
    /// For a series of questions: how many are complete, and how many are expected.
    completed_count: AtomicU64,
    expected_count: AtomicU64,
}

impl Watch {
    /// Makes the running question, and any later one that uses this watch, return an error promptly.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// The completed fraction of the current question, from 0 to 1. It decreases on a fallback to simulation.
    pub fn progress(&self) -> f64 {
        let completed_count = self.completed_count.load(Relaxed);
        let expected_count = self.expected_count.load(Relaxed).max(completed_count + 1);
        (completed_count as f64 + f64::from_bits(self.progress.load(Relaxed))) / expected_count as f64
    }

    /// Makes [`progress`](Self::progress) cover a series of about `expected_count` questions.
    pub(crate) fn begin_series(&self, expected_count: usize) {
        self.completed_count.store(0, Relaxed);
        self.expected_count.store(expected_count as u64, Relaxed);
    }

    /// Counts one question of the series as complete.
    pub(crate) fn complete_question(&self) {
        self.progress.store(0, Relaxed);
        self.completed_count.fetch_add(1, Relaxed);
    }
}

/// The reason that solving or simulating failed.
#[derive(Debug)]
pub(super) enum SolveError {
    Cancelled,
    /// The exact solver exceeded the `limit` on a `resource`.
    SolverLimitExceeded {
        resource: &'static str,
        limit: Option<u64>,
    },
    TrialLimitExceeded,
}

impl SolveError {
    /// Converts to an [`Error`] attributed to the character `name`.
    pub fn with_character(self, name: &str) -> Error {
        Error::from(self).with_character(name)
    }
}

impl From<SolveError> for Error {
    fn from(error: SolveError) -> Self {
        match error {
            SolveError::Cancelled => error!(Cancelled, "cancelled before the odds were found"),
            SolveError::SolverLimitExceeded { resource, limit } => match limit {
                Some(limit) => error!(
                    LimitExceeded,
                    "exact solver exceeded its {resource} of {limit}",
                    resource = resource,
                    limit = limit
                ),
                None => error!(LimitExceeded, "exact solver exceeded its {resource}", resource = resource),
            }
            .with_hint("Simulate it, or ask for fewer measures"),
            SolveError::TrialLimitExceeded => error!(LimitExceeded, "one trial exceeded its work budget")
                .with_hint("A rule may contain an infinite loop, or a timer may fire too often"),
        }
    }
}

/// The subrange of a [`Watch`]'s progress that belongs to one subtask.
#[derive(Clone, Copy)]
pub(super) struct ProgressScope<'a> {
    watch: &'a Watch,
    start: f64,
    width: f64,
}

impl<'a> ProgressScope<'a> {
    pub fn new(watch: &'a Watch) -> Self {
        Self { watch, start: 0.0, width: 1.0 }
    }

    /// Returns the scope of part `index` of `part_count` equal parts.
    pub fn subdivide(self, index: usize, part_count: usize) -> Self {
        let width = self.width / part_count as f64;
        Self { start: self.start + width * index as f64, width, ..self }
    }

    /// Returns a scope that only checks for cancellation, for work whose progress the caller reports.
    pub fn without_reporting(self) -> Self {
        Self { width: 0.0, ..self }
    }

    pub fn report(self, fraction: f64) {
        if self.width > 0.0 {
            self.watch.progress.store((self.start + self.width * fraction).min(1.0).to_bits(), Relaxed);
        }
    }

    pub fn check_cancelled(self) -> Result<(), SolveError> {
        if self.watch.cancelled.load(Relaxed) { Err(SolveError::Cancelled) } else { Ok(()) }
    }
}
