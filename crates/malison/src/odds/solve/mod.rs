//! Propagates a weighted set of states through a slice, merging equal states after each step.
//!
//! With probabilities as weights, the result is exact. With trial counts, sampled at each step, it is a simulation.

mod clock;
mod edges;
mod fuse;
mod keys;
mod state_map;
mod step;
mod transition_cache;

use std::rc::Rc;

use foldhash::HashMap;
use rand::rngs::Xoshiro256PlusPlus;

use super::histogram::Histogram;
use super::op_cost;
use super::program::{Block, Node, NodeKind, Program, Slice, VarSet, collect_measured_vars};
use super::question::{ProgressScope, SolveError};
use crate::dice::Pmf;
use crate::engine::{Access, Expr, Op, Sheet, Slot, Var};
use crate::time::Seconds;
use fuse::FusedProgram;
use keys::{KeyCodec, StatePart};
use state_map::{LaneWeights, PagePool, ScalarWeight, StateMap, Weights};
use transition_cache::TransitionCache;

/// Work is counted in units of about a nanosecond.
mod cost {
    pub const EDGE: u64 = 5;
    /// One step of a simulated trial.
    pub const TRIAL_STEP: u64 = 10;
    pub const DRAW: u64 = 50;
    pub const PROJECTION: u64 = 200;
    pub const DYNAMIC_STATE: u64 = 300;
    pub const STEP: u64 = 300;
    pub const EFFORT: u64 = 1_000_000;
}

/// The number of keys that fit in the CPU cache together with their successors in a subtree.
const PARTITION_SIZE: usize = 256;
const MAX_BYTES: usize = 150 << 20;
/// The maximum probability that an exact result may omit.
const MAX_UNACCOUNTED: f64 = 1e-10;
/// The probability below which a key is pruned while computing transitions that are cached and reused.
const NEGLIGIBLE_PROBABILITY: f64 = 1e-19;

/// Returns the exact histogram of each slice.
pub fn solve(slices: &[Slice], effort: u64, progress: ProgressScope) -> Result<Vec<Histogram>, SolveError> {
    let mut work_limit = effort.saturating_mul(cost::EFFORT);
    let solve_slice = |(index, slice)| {
        let progress = progress.subdivide(index, slices.len());
        let histogram = match fuse::select_lane_slot(slice) {
            None => Solver::<ScalarWeight>::run(slice, None, None, &mut work_limit, progress),
            lane => Solver::<LaneWeights>::run(slice, lane, None, &mut work_limit, progress),
        }?;
        let is_accurate = histogram.get_unaccounted_probability() < MAX_UNACCOUNTED;
        is_accurate
            .then_some(histogram)
            .ok_or(SolveError::SolverLimitExceeded { resource: "budget of pruned probability", limit: None })
    };
    slices.iter().enumerate().map(solve_slice).collect()
}

/// Simulates `trials` as one multinomial batch. Fails if that exceeds `work_limit`, in units of about a nanosecond.
pub fn simulate_batch(
    slice: &Slice,
    trials: u64,
    rng: Xoshiro256PlusPlus,
    mut work_limit: u64,
    progress: ProgressScope,
) -> Result<Histogram, SolveError> {
    Solver::<ScalarWeight>::run(slice, None, Some((trials, rng)), &mut work_limit, progress.without_reporting())
}

/// Returns the parts of a key that hold the `live` variables or the clock.
fn list_live_parts(live: &VarSet) -> Vec<StatePart> {
    StatePart::from_vars(live.iter().chain([&Var::Now]))
}

/// The probability that may still be pruned. A key may consume at most one share, and each use shrinks the shares.
struct PruningBudget {
    probability: f64,
    share_count: f64,
}

impl PruningBudget {
    fn try_consume(&mut self, probability: f64) -> bool {
        let is_within_budget = probability * self.share_count < self.probability;
        if is_within_budget {
            (self.probability, self.share_count) = (self.probability - probability, self.share_count + 0.5);
        }
        is_within_budget
    }
}

struct Solver<'a, W> {
    slice: &'a Slice<'a>,
    progress: ProgressScope<'a>,
    measured_vars: VarSet,
    /// The timers whose remaining time is read.
    read_timers: VarSet,
    codec: KeyCodec,
    /// Transition caches by node address.
    caches: HashMap<usize, Box<TransitionCache<W>>>,
    /// The PMFs of draws that read no variables, by op address.
    pmf_cache: HashMap<usize, Rc<Pmf>>,
    /// Scratch sheet on which ops are applied.
    sheet: Sheet,
    /// If set, weights are trial counts.
    rng: Option<Xoshiro256PlusPlus>,
    /// `None` while a fused subtree is being solved in isolation.
    pruning_budget: Option<PruningBudget>,
    now: Seconds,
    /// The index of the first sample time that the clock has not passed.
    next_sample_index: usize,
    /// Final states that are not yet in `histogram`.
    ended: StateMap<W>,
    histogram: Histogram,
    work: u64,
    work_limit: u64,
    pages: PagePool<W>,
    cache_bytes: usize,
}

impl<'a, W: Weights> Solver<'a, W> {
    fn run(
        slice: &'a Slice<'a>,
        lane: Option<Slot>,
        trials: Option<(u64, Xoshiro256PlusPlus)>,
        work_limit: &mut u64,
        progress: ProgressScope<'a>,
    ) -> Result<Histogram, SolveError> {
        let FusedProgram { program: Program { mut sheet, body, .. }, counters } = fuse::fuse_subtrees(slice);
        let (measured_vars, mut codec) =
            (collect_measured_vars(&slice.measures), KeyCodec::new(&sheet, lane, W::WIDTH, &counters));
        let start_key = codec.pack(&list_live_parts(&body.live), &mut sheet)?;
        let (mut states, mut pages) = (StateMap::<W>::default(), PagePool::new());
        states.get_or_insert(start_key, &mut pages).as_mut()[codec.lane_index(&sheet)] =
            trials.as_ref().map_or(1.0, |(trials, _)| *trials as f64);
        let mut solver = Self {
            slice,
            progress,
            read_timers: body.iter_nodes().flat_map(collect_explicit_reads).chain(measured_vars.clone()).collect(),
            measured_vars,
            codec,
            caches: HashMap::default(),
            pmf_cache: HashMap::default(),
            rng: trials.map(|(_, rng)| rng),
            pruning_budget: Some(PruningBudget { probability: 0.8 * MAX_UNACCOUNTED, share_count: 1000.0 }),
            now: sheet.state.now,
            sheet,
            next_sample_index: 0,
            ended: StateMap::default(),
            histogram: Histogram::new(slice),
            work: 0,
            work_limit: *work_limit,
            pages,
            cache_bytes: 0,
        };
        let mut output = StateMap::default();
        solver.run_block(&body, states, &mut output)?;
        solver.record_ended_states();
        solver.ended = output;
        solver.record_ended_states();
        *work_limit = work_limit.saturating_sub(solver.work);
        Ok(solver.histogram)
    }

    /// Runs `block` on `states`, and adds the resulting states to `output`.
    fn run_block(
        &mut self,
        block: &Block,
        mut states: StateMap<W>,
        output: &mut StateMap<W>,
    ) -> Result<(), SolveError> {
        let Some((last, others)) = block.nodes.split_last() else {
            // Only a whole program can be empty.
            *output = states;
            return Ok(());
        };
        for node in others {
            let mut next = StateMap::default();
            self.run_node(node, states, &mut next)?;
            states = next;
        }
        self.run_node(last, states, output)
    }

    fn run_node(&mut self, node: &Node, mut states: StateMap<W>, output: &mut StateMap<W>) -> Result<(), SolveError> {
        match node.kind {
            // The clock advances even if no states remain.
            NodeKind::Wait(duration, _) => self.run_wait(node, duration, states, output)?,
            NodeKind::Repeat(repeat_count) => {
                for _ in 1..repeat_count {
                    states = self.run_iteration(&node.arms[0], states)?;
                }
                self.run_block(&node.arms[0], states, output)?;
            }
            _ if states.is_empty() => {}
            NodeKind::Op(Op::While(_)) => {
                while !states.is_empty() {
                    let entering = self.run_step(node, states, output)?.swap_remove(0);
                    states = self.run_iteration(&node.arms[0], entering)?;
                }
            }
            // States that differ in parts that a subtree does not write cannot merge in it, so they run in partitions.
            NodeKind::Op(_)
                if states.len() > 2 * PARTITION_SIZE
                    && node.arms.iter().flat_map(|arm| &arm.nodes).any(|node| !node.arms.is_empty()) =>
            {
                let written = StatePart::from_vars(node.iter_nodes().flat_map(|node| &node.access.writes));
                let unchanged_mask = self.codec.get_mask(&list_live_parts(&node.live)) & !self.codec.get_mask(&written);
                output.reserve(output.len() + states.len());
                let partition_count = states.len() / PARTITION_SIZE;
                for partition in states
                    .split(unchanged_mask, partition_count, &mut self.pages)
                    .into_iter()
                    .filter(|partition| !partition.is_empty())
                {
                    self.run_branches(node, partition, output)?;
                }
            }
            NodeKind::Op(_) | NodeKind::Fused(_) => self.run_branches(node, states, output)?,
        }
        Ok(())
    }

    fn run_branches(&mut self, node: &Node, states: StateMap<W>, output: &mut StateMap<W>) -> Result<(), SolveError> {
        let arms = node.arms.iter().zip(self.run_step(node, states, output)?);
        arms.filter(|(_, states)| !states.is_empty()).try_for_each(|(arm, states)| self.run_block(arm, states, output))
    }

    /// Runs one iteration of a loop's `body`, and returns the states that remain after pruning.
    fn run_iteration(&mut self, body: &Block, states: StateMap<W>) -> Result<StateMap<W>, SolveError> {
        let mut output = StateMap::default();
        self.run_block(body, states, &mut output)?;
        self.prune(&mut output);
        Ok(output)
    }

    /// Removes keys of negligible probability.
    fn prune(&mut self, states: &mut StateMap<W>) {
        if self.rng.is_some() {
            return;
        }
        states.retain(&mut self.pages, |weights| match &mut self.pruning_budget {
            Some(pruning_budget) => !pruning_budget.try_consume(weights.sum_weights()),
            None => weights.sum_weights() >= NEGLIGIBLE_PROBABILITY,
        });
    }

    /// Returns the PMF of the draw of `op` on the scratch sheet.
    fn get_pmf(&mut self, op: &Op) -> Result<Rc<Pmf>, SolveError> {
        let address = std::ptr::from_ref(op).addr();
        if let Some(pmf) = self.pmf_cache.get(&address) {
            return Ok(pmf.clone());
        }
        let pmf =
            Rc::new(op.compute_pmf(&self.sheet).ok_or(SolveError::SolverLimitExceeded {
                resource: "limit on the results of one roll",
                limit: None,
            })?);
        self.charge_work(cost::TRIAL_STEP * op_cost::count_pmf_steps(&pmf))?;
        let is_state_independent = |draw: &Expr| draw.has_dice() && Access::from_expr(draw).reads.is_empty();
        if op.get_draw_expr().is_some_and(is_state_independent)
            && !matches!(op, Op::Table(table) if table.rerolls_duplicates)
        {
            self.pmf_cache.insert(address, pmf.clone());
        }
        Ok(pmf)
    }

    fn charge_work(&mut self, work: u64) -> Result<(), SolveError> {
        self.work += work;
        self.check_limits(0)
    }

    /// Fails on cancellation, or if the work or memory budget is exceeded. Memory includes `temporary_bytes`.
    fn check_limits(&self, temporary_bytes: usize) -> Result<(), SolveError> {
        if self.pages.estimate_peak_bytes() + self.cache_bytes + self.codec.bytes + temporary_bytes > MAX_BYTES {
            return Err(SolveError::SolverLimitExceeded {
                resource: "memory budget in bytes",
                limit: Some(MAX_BYTES as u64),
            });
        }
        if self.work > self.work_limit {
            return Err(SolveError::SolverLimitExceeded {
                resource: "work budget in units",
                limit: Some(self.work_limit),
            });
        }
        self.progress.check_cancelled()
    }
}

/// Returns the variables that `node` reads, excluding the old deadline that a restarted timer may keep.
fn collect_explicit_reads(node: &Node) -> VarSet {
    match node.as_op() {
        Some(Op::StartTimer(start)) => Access::from_expr(&start.delay).reads,
        Some(_) => node.access.reads.clone(),
        None => VarSet::new(),
    }
}
