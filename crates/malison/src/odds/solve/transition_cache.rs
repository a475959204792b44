//! The transition cache of one node.

use super::keys::{StateKey, StatePart};
use super::state_map::{KeyIndex, Weights};
use crate::engine::Op;
use crate::odds::program::{Node, NodeKind, VarSet};
use foldhash::HashMap;
use itertools::Itertools;
use std::ops::Range;

/// Edge destinations: the next node, termination, or the arm with index `destination - TO_FIRST_ARM`.
pub const TO_NEXT_NODE: usize = 0;
pub const TO_END: usize = 1;
pub const TO_FIRST_ARM: usize = 2;

/// One transition from the states of a key.
pub struct Edge {
    /// Added to the key after the parts that the node writes have been cleared.
    pub bits: StateKey,
    pub destination: u32,
    pub probability: EdgeProbability,
    /// Alias table entry: the threshold below which this edge is sampled, and the edge that is sampled otherwise.
    pub alias: (u64, u32),
}

pub enum EdgeProbability {
    /// The same probability for every lane index.
    Uniform(f64),
    /// The index in [`TransitionCache::rows`] of the probability for each lane index.
    PerLane(u32),
    /// The first source lane index with nonzero probability, and the transition matrix rows from that index on.
    Matrix(u8, Range<u32>),
}

/// One outcome for one state.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub destination: usize,
    pub bits: StateKey,
    /// The new lane index, if the node writes the lane's slot.
    pub lane_index: Option<usize>,
    pub probability: f64,
}

/// The cached transitions of one node.
pub struct TransitionCache<W> {
    pub reads: Vec<StatePart>,
    pub writes: Vec<StatePart>,
    /// For each destination, the parts live there: those that the node preserves, and those that it writes.
    pub live_parts: Vec<(Vec<StatePart>, Vec<StatePart>)>,
    /// The projections seen so far. `entries` holds the edge range and mean test count of each.
    pub projections: KeyIndex,
    pub entries: Vec<(Range<u32>, f64)>,
    pub edges: Vec<Edge>,
    pub rows: Vec<W>,
    /// For a test that depends only on its target and score, the outcomes by `(target, score)`.
    pub outcomes_by_target: Option<HashMap<(i64, i64), Vec<Outcome>>>,
    /// For each destination, the ratio of output keys to input keys in the previous step.
    pub fan_out: Vec<f32>,
    pub has_tests: bool,
}

impl<W: Weights> TransitionCache<W> {
    pub fn new(node: &Node, measured_vars: &VarSet) -> Self {
        let writes = StatePart::from_vars(&node.access.writes);
        // An op writes the records or the clock only partially, so those parts are also read.
        let carried = writes.iter().filter(|part| !matches!(part, StatePart::Slot(_)));
        let reads = StatePart::from_vars(&node.access.reads).into_iter().chain(carried.copied()).collect();
        let partition_parts = |live: &VarSet| {
            let parts = super::list_live_parts(live).into_iter();
            parts.partition(|part| !writes.contains(part))
        };
        let live_sets = [&node.live, measured_vars].into_iter().chain(node.arms.iter().map(|arm| &arm.live));
        Self {
            live_parts: live_sets.map(partition_parts).collect(),
            outcomes_by_target: matches!(node.as_op(), Some(Op::Test(test)) if test.is_self_contained())
                .then(HashMap::default),
            has_tests: matches!(node.kind, NodeKind::Fused(_) | NodeKind::Op(Op::Test(_))),
            fan_out: vec![0.0; TO_FIRST_ARM + node.arms.len()],
            reads,
            writes,
            projections: KeyIndex::default(),
            entries: Vec::new(),
            edges: Vec::new(),
            rows: Vec::new(),
        }
    }

    /// Returns the edges and mean test count of a projection.
    #[inline(always)]
    pub fn get(&self, projection_index: usize) -> (&[Edge], f64) {
        let (edges, test_count) = &self.entries[projection_index];
        (&self.edges[edges.start as usize..edges.end as usize], *test_count)
    }

    pub fn estimate_bytes(&self) -> usize {
        size_of_val(&self.edges[..]) + size_of_val(&self.rows[..]) + 56 * self.entries.len()
    }

    pub fn store_rows(&mut self, rows: &[W]) -> Range<u32> {
        self.rows.extend_from_slice(rows);
        (self.rows.len() - rows.len()) as u32..self.rows.len() as u32
    }

    /// Adds an edge on which each state keeps its lane index.
    pub fn add_lane_preserving_edge(&mut self, destination: usize, bits: StateKey, probabilities: &W) {
        let first = probabilities.as_ref()[0];
        let is_uniform = probabilities.as_ref().iter().all(|probability| *probability == first);
        let probability = if is_uniform {
            EdgeProbability::Uniform(first)
        } else {
            EdgeProbability::PerLane(self.store_rows(&[*probabilities]).start)
        };
        self.edges.push(Edge { bits, destination: destination as u32, probability, alias: (0, 0) });
    }

    /// Adds an edge with a transition matrix that has one row per source lane index.
    pub fn add_matrix_edge(&mut self, destination: usize, bits: StateKey, rows: &[W]) {
        let nonzero_rows = rows.iter().positions(|row| !row.is_zero());
        if let Some((first, last)) = nonzero_rows.minmax().into_option() {
            let probability = EdgeProbability::Matrix(first as u8, self.store_rows(&rows[first..=last]));
            self.edges.push(Edge { bits, destination: destination as u32, probability, alias: (0, 0) });
        }
    }
}

impl Edge {
    /// Returns the edge's probability if it is uniform, as it is with one state per key, and otherwise 0.
    pub fn get_uniform_probability(&self) -> f64 {
        if let EdgeProbability::Uniform(probability) = self.probability { probability } else { 0.0 }
    }
}
