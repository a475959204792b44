//! Monte Carlo simulation.
//!
//! Trials run in batches whose size and seed depend only on the question, so the thread count cannot alter the result.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::histogram::Histogram;
use super::parallel::map_reduce;
use super::program::{Block, Node, Slice};
use super::question::{ProgressScope, Question, SolveError};
use super::solve::simulate_batch;
use super::trial_simulator::TrialSimulator;
use crate::engine::Op;

/// The minimum and maximum trial count, if `Question::trials` is `None`.
const DEFAULT_TRIAL_RANGE: (u64, u64) = (100, 100_000);
/// The number of trial steps per unit of effort.
const STEPS_PER_EFFORT: u64 = 70_000;
/// The approximate number of steps in one batch, and in estimating the cost of a trial.
const BATCH_STEPS: u64 = 200_000;

/// The minimum and maximum trial count of one multinomial batch.
const MULTINOMIAL_BATCH_RANGE: (u64, u64) = (10_000, 250_000);

/// Returns the histogram of trial outcomes and the trial count.
pub fn simulate(slice: &Slice, question: &Question, progress: ProgressScope) -> Result<(Histogram, u64), SolveError> {
    let steps_per_trial = estimate_steps_per_trial(slice, progress)?;
    let max_trials = (question.effort.saturating_mul(STEPS_PER_EFFORT) / steps_per_trial)
        .clamp(DEFAULT_TRIAL_RANGE.0, DEFAULT_TRIAL_RANGE.1);
    let magnitude = 10_u64.pow(max_trials.ilog10());
    let trials = question.trials.unwrap_or(max_trials / magnitude * magnitude);
    let runner = BatchRunner { slice, question, progress, trials };
    if trials >= MULTINOMIAL_BATCH_RANGE.0 && has_deterministic_timers(slice) {
        // If the states diverge anyway, a batch is abandoned once it has cost as much as per-trial simulation would.
        let get_work_limit =
            |trials: u64| trials.saturating_mul(steps_per_trial).saturating_mul(15).saturating_add(1 << 24);
        let batch_size = trials.div_ceil(4).clamp(MULTINOMIAL_BATCH_RANGE.0, MULTINOMIAL_BATCH_RANGE.1);
        match runner.run_batches(batch_size, |trials, rng| {
            simulate_batch(slice, trials, rng, get_work_limit(batch_size), progress)
        }) {
            Err(SolveError::SolverLimitExceeded { .. }) => {}
            histogram => return Ok((histogram?, trials)),
        }
    }
    let histogram = runner.run_batches(BATCH_STEPS.div_ceil(steps_per_trial), |trials, rng| {
        let mut simulator = TrialSimulator::new(slice, progress, rng);
        (0..trials).try_for_each(|_| simulator.run_trial().map(drop))?;
        Ok(simulator.histogram)
    })?;
    Ok((histogram, trials))
}

/// Whether timer start times are independent of dice, so that many trials share a state.
fn has_deterministic_timers(slice: &Slice) -> bool {
    let is_start = |node: &Node| matches!(node.as_op(), Some(Op::StartTimer(_)));
    slice.program.body.iter_nodes().all(|node| match node.as_op() {
        Some(Op::StartTimer(start)) => start.delay.as_constant().is_some(),
        Some(Op::Test(_) | Op::Table(_)) => !node.arms.iter().flat_map(Block::iter_nodes).any(is_start),
        _ => true,
    })
}

/// Estimates the mean number of steps in a trial from a few trials whose results are discarded.
fn estimate_steps_per_trial(slice: &Slice, progress: ProgressScope) -> Result<u64, SolveError> {
    let mut simulator = TrialSimulator::new(slice, progress, Xoshiro256PlusPlus::seed_from_u64(u64::MAX));
    let (mut trials, mut step_count) = (0, 0);
    while trials < 32 && step_count < BATCH_STEPS {
        // Add the cost of initializing the sheet and recording the result.
        step_count += simulator.run_trial()? + 10;
        trials += 1;
    }
    Ok(step_count / trials)
}

struct BatchRunner<'a> {
    slice: &'a Slice<'a>,
    question: &'a Question,
    progress: ProgressScope<'a>,
    trials: u64,
}

impl BatchRunner<'_> {
    fn run_batches(
        &self,
        batch_size: u64,
        run_batch: impl Fn(u64, Xoshiro256PlusPlus) -> Result<Histogram, SolveError> + Sync,
    ) -> Result<Histogram, SolveError> {
        let (batch_count, completed_count) = (self.trials.div_ceil(batch_size), AtomicU64::new(0));
        let run_at = |index: u64| {
            self.progress.check_cancelled()?;
            let seed = self.question.seed.wrapping_mul(0xD134_2543_DE82_EF95).wrapping_add(index);
            let histogram =
                run_batch(batch_size.min(self.trials - index * batch_size), Xoshiro256PlusPlus::seed_from_u64(seed))?;
            self.progress.report((completed_count.fetch_add(1, Relaxed) + 1) as f64 / batch_count as f64);
            Ok(histogram)
        };
        let histogram = map_reduce(
            (self.question.threads, usize::MAX),
            batch_count as usize,
            |index| run_at(index as u64),
            Histogram::merge,
        )?;
        Ok(histogram.unwrap_or_else(|| Histogram::new(self.slice)))
    }
}
