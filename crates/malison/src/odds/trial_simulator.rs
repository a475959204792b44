//! Simulates one trial at a time, on an unpacked sheet.

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::histogram::Histogram;
use super::program::{Block, Node, NodeKind, Slice};
use super::question::{ProgressScope, SolveError};
use crate::dice::Dice;
use crate::engine::{ControlFlow, Expr, Op, Sheet};
use crate::time::Seconds;

/// The maximum number of steps in one trial.
const MAX_STEPS: u64 = 100_000_000;
/// The number of steps between limit checks.
const LIMIT_CHECK_INTERVAL: u64 = 1 << 12;
/// The maximum number of records on one sheet.
const MAX_RECORDS: usize = 10_000;

/// The reason that a trial exited early.
enum TrialExit {
    Ended,
    Failed(SolveError),
}

pub struct TrialSimulator<'a> {
    slice: &'a Slice<'a>,
    progress: ProgressScope<'a>,
    rng: Xoshiro256PlusPlus,
    sheet: Sheet,
    /// The index of the first sample time that this trial has not passed.
    next_sample_index: usize,
    /// The number of steps in this trial so far.
    step_count: u64,
    /// The step count at which the limits are next checked.
    next_check_step: u64,
    pub histogram: Histogram,
}

impl<'a> TrialSimulator<'a> {
    pub fn new(slice: &'a Slice<'a>, progress: ProgressScope<'a>, rng: Xoshiro256PlusPlus) -> Self {
        Self {
            slice,
            progress,
            rng,
            sheet: Sheet::default(),
            next_sample_index: 0,
            step_count: 0,
            next_check_step: 0,
            histogram: Histogram::new(slice),
        }
    }

    /// Runs one trial, adds its result to `histogram`, and returns its step count.
    pub fn run_trial(&mut self) -> Result<u64, SolveError> {
        let program = &self.slice.program;
        self.sheet.slots.clone_from(&program.sheet.slots);
        self.sheet.state.clone_from(&program.sheet.state);
        (self.next_sample_index, self.step_count, self.next_check_step) = (0, 0, LIMIT_CHECK_INTERVAL);
        if let Err(TrialExit::Failed(error)) = self.run_block(&program.body) {
            return Err(error);
        }
        self.histogram.record_final_state(self.slice, &self.sheet, 1.0, self.next_sample_index);
        Ok(self.step_count)
    }

    fn run_block(&mut self, block: &Block) -> Result<(), TrialExit> {
        for node in &block.nodes {
            match &node.kind {
                NodeKind::Op(op) => self.run_op(op, node)?,
                NodeKind::Wait(duration, _) => self.run_wait(*duration, node)?,
                NodeKind::Fused(_) => self.run_block(&node.arms[0])?,
                NodeKind::Repeat(repeat_count) => (0..*repeat_count).try_for_each(|_| self.run_block(&node.arms[0]))?,
            }
        }
        Ok(())
    }

    fn run_op(&mut self, op: &Op, node: &Node) -> Result<(), TrialExit> {
        self.histogram.test_count += f64::from(matches!(op, Op::Test(_)));
        loop {
            if let Some(cost) = node.cost {
                self.step_count += cost.count_extra_steps(&self.sheet);
            }
            self.count_step()?;
            let drawn = match op.get_draw_expr() {
                Some(draw) if node.has_dice => self.roll_expr(draw),
                draw => draw.map_or(0, |draw| draw.evaluate(&self.sheet)),
            };
            if !op.accepts_draw(&self.sheet, drawn) {
                continue;
            }
            match op.apply(&mut self.sheet, drawn, node.routes.len()) {
                ControlFlow::Continue => return Ok(()),
                ControlFlow::Terminate => return Err(TrialExit::Ended),
                ControlFlow::Arm(arm) => node.routes[arm].map_or(Ok(()), |arm| self.run_block(&node.arms[arm]))?,
            }
            if !matches!(op, Op::While(_)) {
                return Ok(());
            }
        }
    }

    fn roll_expr(&mut self, draw: &Expr) -> i64 {
        let mut roll_dice = |Dice { count, sides }, _| {
            Ok::<_, std::convert::Infallible>((0..count).map(|_| i64::from(self.rng.random_range(1..=sides))).sum())
        };
        let Ok(drawn) = draw.roll(&self.sheet, &mut roll_dice);
        drawn
    }

    fn run_wait(&mut self, duration: Seconds, node: &Node) -> Result<(), TrialExit> {
        let end = self.sheet.state.now.saturating_add(duration);
        loop {
            self.count_step()?;
            let next = self.sheet.state.get_next_deadline().map_or(end, |due| due.min(end));
            if self.slice.sample_times.get(self.next_sample_index).is_some_and(|&time| time < next) {
                let sample_end = self.slice.sample_times.partition_point(|&time| time < next);
                self.histogram.record_samples(self.slice, &self.sheet, 1.0, self.next_sample_index..sample_end);
                self.next_sample_index = sample_end;
            }
            let Some(timer) = self.sheet.fire_next_timer(self.slice.game, end) else { break };
            node.find_handler_index(timer).map_or(Ok(()), |arm| self.run_block(&node.arms[arm]))?;
        }
        self.sheet.state.now = end;
        Ok(())
    }

    fn count_step(&mut self) -> Result<(), TrialExit> {
        self.step_count += 1;
        if self.step_count < self.next_check_step { Ok(()) } else { self.check_limits() }
    }

    #[cold]
    fn check_limits(&mut self) -> Result<(), TrialExit> {
        self.next_check_step = self.step_count + LIMIT_CHECK_INTERVAL;
        if self.step_count > MAX_STEPS || self.sheet.state.records.iter().map(Vec::len).sum::<usize>() > MAX_RECORDS {
            return Err(TrialExit::Failed(SolveError::TrialLimitExceeded));
        }
        self.progress.check_cancelled().map_err(TrialExit::Failed)
    }
}
