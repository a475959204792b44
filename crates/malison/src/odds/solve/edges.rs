//! Computes a node's transitions, cached by the projection of the state onto the parts that the node reads.

use super::keys::{KeyCodec, StateKey, StatePart};
use super::state_map::{StateMap, Weights};
use super::transition_cache::{Edge, Outcome, TO_END, TO_FIRST_ARM, TO_NEXT_NODE, TransitionCache};

use super::{Solver, cost};
use crate::engine::{ControlFlow, Op, Slot, Test};
use crate::odds::program::{Node, NodeKind};
use crate::odds::question::SolveError;

fn has_lane(codec: &KeyCodec, parts: &[StatePart]) -> bool {
    codec.lane.is_some_and(|lane| parts.contains(&StatePart::Slot(lane)))
}

impl<W: Weights> Solver<'_, W> {
    /// Computes the edges of a `projection` that is not yet in `cache`.
    pub(super) fn compute_transitions(
        &mut self,
        node: &Node,
        cache: &mut TransitionCache<W>,
        projection: StateKey,
    ) -> Result<(), SolveError> {
        let (first_edge_index, bytes) = (cache.edges.len(), cache.estimate_bytes());
        let test_count = match &node.kind {
            NodeKind::Op(op) => self
                .compute_op_transitions(node, op, cache, projection)
                .map(|()| f64::from(matches!(op, Op::Test(_))))?,
            NodeKind::Fused(counters) => self.compute_fused_transitions(node, counters, cache, projection)?,
            NodeKind::Wait(..) | NodeKind::Repeat(_) => unreachable!("these take no step of their own"),
        };
        if self.rng.is_some() {
            build_alias_table(&mut cache.edges[first_edge_index..]);
        }
        cache.entries.push((first_edge_index as u32..cache.edges.len() as u32, test_count));
        self.cache_bytes += cache.estimate_bytes() - bytes;
        self.charge_work(cost::PROJECTION)
    }

    /// Solves a fused node's arm for a single key, and returns the mean number of tests in it.
    fn compute_fused_transitions(
        &mut self,
        node: &Node,
        counters: &[Slot],
        cache: &mut TransitionCache<W>,
        projection: StateKey,
    ) -> Result<f64, SolveError> {
        let (mut states, mut output) = (StateMap::<W>::default(), StateMap::default());
        states.get_or_insert(projection, &mut self.pages).as_mut().fill(1.0);
        let saved = (self.rng.take(), self.pruning_budget.take(), std::mem::take(&mut self.histogram.test_count));
        self.run_block(&node.arms[0], states, &mut output)?;
        let test_count = self.histogram.test_count;
        (self.rng, self.pruning_budget, self.histogram.test_count) = saved;

        // The counters started at 0, so they now hold the increments.
        let counters: Vec<_> = counters.iter().copied().map(StatePart::Slot).collect();
        let written = self.codec.get_mask(&cache.live_parts[TO_NEXT_NODE].1) | self.codec.get_mask(&counters);
        self.codec.check_overflow(output.keys().iter().fold(0, |bits, key| bits | key))?;
        output.iter().for_each(|(key, probabilities)| {
            cache.add_lane_preserving_edge(TO_NEXT_NODE, key & written, probabilities)
        });
        self.pages.release_all(output);
        Ok(test_count)
    }

    fn compute_op_transitions(
        &mut self,
        node: &Node,
        op: &Op,
        cache: &mut TransitionCache<W>,
        projection: StateKey,
    ) -> Result<(), SolveError> {
        let writes_lane = W::WIDTH > 1 && has_lane(&self.codec, &cache.writes);
        let lane_count = if writes_lane || has_lane(&self.codec, &cache.reads) { W::WIDTH } else { 1 };
        let (mut edge_keys, mut rows) = (indexmap::IndexSet::<_, foldhash::fast::FixedState>::default(), Vec::new());
        let rows_per_edge = if writes_lane { W::WIDTH } else { 1 };
        for source_lane in 0..lane_count {
            for Outcome { destination, bits, lane_index, probability } in
                self.compute_outcomes(node, op, cache, projection, source_lane)?
            {
                let edge_index = edge_keys.insert_full((destination, bits)).0;
                rows.resize(edge_keys.len() * rows_per_edge, W::ZERO);
                match (writes_lane, lane_count) {
                    (true, _) => {
                        rows[edge_index * rows_per_edge + source_lane].as_mut()[lane_index.unwrap_or(0)] += probability
                    }
                    (false, 1) => rows[edge_index].as_mut().iter_mut().for_each(|sum| *sum += probability),
                    (false, _) => rows[edge_index].as_mut()[source_lane] += probability,
                }
            }
            self.check_limits(size_of_val(&rows[..]))?;
        }
        for ((destination, bits), rows) in edge_keys.into_iter().zip(rows.chunks(rows_per_edge)) {
            if writes_lane {
                cache.add_matrix_edge(destination, bits, rows)
            } else {
                cache.add_lane_preserving_edge(destination, bits, &rows[0])
            }
        }
        Ok(())
    }

    /// Returns every outcome of `op` for one state.
    fn compute_outcomes(
        &mut self,
        node: &Node,
        op: &Op,
        cache: &mut TransitionCache<W>,
        projection: StateKey,
        source_lane: usize,
    ) -> Result<Vec<Outcome>, SolveError> {
        self.codec.unpack(projection, source_lane, &cache.reads, &mut self.sheet);
        let get_target = |test: &Test| test.evaluate_target_and_score(&self.sheet);
        let target =
            if let (Op::Test(test), Some(_)) = (op, &cache.outcomes_by_target) { Some(get_target(test)) } else { None };
        if let Some(outcomes) = target.and_then(|target| cache.outcomes_by_target.as_ref()?.get(&target)) {
            return self.charge_work(cost::DRAW).map(|()| outcomes.clone());
        }
        let pmf = self.get_pmf(op)?;
        if let Some(op_cost) = node.cost {
            self.charge_work(cost::TRIAL_STEP * op_cost.count_extra_steps(&self.sheet) * pmf.outcomes().len() as u64)?;
        }
        let is_slot = |part: &StatePart| matches!(part, StatePart::Slot(_));
        let mut outcomes: Vec<Outcome> = Vec::new();
        for &(drawn, probability) in pmf.outcomes() {
            let destination = match op.apply(&mut self.sheet, drawn, node.routes.len()) {
                ControlFlow::Continue => TO_NEXT_NODE,
                ControlFlow::Terminate => TO_END,
                ControlFlow::Arm(arm) => node.routes[arm].map_or(TO_NEXT_NODE, |arm| TO_FIRST_ARM + arm),
            };
            if let Op::StartTimer(_) = op {
                self.clamp_late_timers();
            }
            let written = &cache.live_parts[destination].1;
            let bits = self.codec.pack(written, &mut self.sheet)?;
            let lane_index = has_lane(&self.codec, written).then(|| self.codec.lane_index(&self.sheet));
            match outcomes.last_mut() {
                Some(last) if (last.destination, last.bits, last.lane_index) == (destination, bits, lane_index) => {
                    last.probability += probability
                }
                _ => outcomes.push(Outcome { destination, bits, lane_index, probability }),
            }
            self.charge_work(if written.iter().all(is_slot) { cost::DRAW } else { cost::DYNAMIC_STATE })?;
            self.codec.unpack(projection, source_lane, &cache.writes, &mut self.sheet);
        }
        // A single outcome has probability exactly 1, regardless of rounding in the sum.
        if let [only] = &mut outcomes[..] {
            only.probability = 1.0;
        }
        if let Some((by_target, target)) = cache.outcomes_by_target.as_mut().zip(target) {
            self.cache_bytes += size_of_val(&outcomes[..]);
            by_target.insert(target, outcomes.clone());
        }
        Ok(outcomes)
    }
}

/// Builds the alias table (Walker's method) that samples an edge in constant time.
fn build_alias_table(edges: &mut [Edge]) {
    // Multinomial sampling is fastest with the most probable edge first.
    edges.sort_by(|a, b| b.get_uniform_probability().total_cmp(&a.get_uniform_probability()));
    let mut heights: Vec<f64> = edges.iter().map(|edge| edge.get_uniform_probability() * edges.len() as f64).collect();
    let (mut underfull, mut overfull): (Vec<usize>, Vec<usize>) =
        (0..edges.len()).partition(|&edge| heights[edge] < 1.0);
    edges.iter_mut().zip(0..).for_each(|(edge, index)| edge.alias = (0, index));
    while let (Some(low), Some(&high)) = (underfull.pop(), overfull.last()) {
        edges[low].alias = ((heights[low] * u64::MAX as f64) as u64, high as u32);
        heights[high] -= 1.0 - heights[low];
        underfull.extend(overfull.pop_if(|high| heights[*high] < 1.0));
    }
}
