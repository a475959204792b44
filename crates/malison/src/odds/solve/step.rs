//! Propagates the weights of a state map along the edges of one node.

use multiversion::multiversion;
use rand::Rng;
use rand::rngs::Xoshiro256PlusPlus;
use rand_distr::{Binomial, Distribution};

use super::keys::StateKey;
use super::state_map::{PAGE_SIZE, PagePool, StateMap, Weights};
use super::transition_cache::{Edge, EdgeProbability, TO_END, TO_FIRST_ARM, TO_NEXT_NODE, TransitionCache};
use super::{Solver, cost};
use crate::odds::program::Node;
use crate::odds::question::SolveError;

/// Up to this many trials per edge, sampling each trial from the alias table is faster than binomial sampling.
const MAX_ALIAS_TRIALS_PER_EDGE: usize = 24;

/// The state map of each edge destination, with the mask of the key bits that are preserved there.
struct Destinations<W>(Vec<(StateMap<W>, StateKey)>);

impl<W: Weights> Destinations<W> {
    #[inline(always)]
    fn get_target_weights(&mut self, key: StateKey, edge: &Edge, pages: &mut PagePool<W>) -> &mut W {
        let (states, kept_mask) = &mut self.0[edge.destination as usize];
        states.get_or_insert((key & *kept_mask) + edge.bits, pages)
    }
}

impl<W: Weights> Solver<'_, W> {
    /// Applies the transitions of `node`, and returns the states that enter each of its arms.
    pub(super) fn run_step(
        &mut self,
        node: &Node,
        states: StateMap<W>,
        output: &mut StateMap<W>,
    ) -> Result<Vec<StateMap<W>>, SolveError> {
        let address = std::ptr::from_ref(node).addr();
        let mut cache =
            self.caches.remove(&address).unwrap_or_else(|| Box::new(TransitionCache::new(node, &self.measured_vars)));
        // The input keys use only the bits allocated so far, so these masks stay valid as the columns grow.
        let mut destinations = Destinations(
            cache
                .live_parts
                .iter()
                .map(|(kept_parts, _)| (StateMap::default(), self.codec.get_mask(kept_parts)))
                .collect(),
        );
        destinations.0[TO_NEXT_NODE].0 = std::mem::take(output);
        destinations.0[TO_END].0 = std::mem::take(&mut self.ended);
        self.apply_transitions(node, &mut cache, states, &mut destinations)?;
        self.charge_work(cost::STEP)?;
        self.caches.insert(address, cache);
        *output = std::mem::take(&mut destinations.0[TO_NEXT_NODE].0);
        self.ended = std::mem::take(&mut destinations.0[TO_END].0);
        Ok(destinations.0.drain(TO_FIRST_ARM..).map(|(states, _)| states).collect())
    }

    #[inline(always)]
    fn intern_projection(
        &mut self,
        node: &Node,
        cache: &mut TransitionCache<W>,
        projection: StateKey,
    ) -> Result<usize, SolveError> {
        let projection_index = cache.projections.get_or_insert(projection);
        if projection_index == cache.entries.len() {
            self.compute_transitions(node, cache, projection)?;
        }
        Ok(projection_index)
    }

    fn apply_transitions(
        &mut self,
        node: &Node,
        cache: &mut TransitionCache<W>,
        mut states: StateMap<W>,
        destinations: &mut Destinations<W>,
    ) -> Result<(), SolveError> {
        let (read_mask, first) = (self.codec.get_mask(&cache.reads), states.keys()[0]);
        let varying_bits = states.keys().iter().fold(0, |bits, key| bits | (key ^ first));
        self.codec.check_overflow(first | varying_bits)?;
        // Fast path: if all states take one edge and none merge, as with a shared timer, only the keys change.
        let projection_index = self.intern_projection(node, cache, first & read_mask)?;
        if let ([edge @ Edge { probability: EdgeProbability::Uniform(1.0), .. }], 0.0) = cache.get(projection_index)
            && let (target, kept_mask) = &mut destinations.0[edge.destination as usize]
            && target.is_empty()
            && varying_bits & (read_mask | !*kept_mask) == 0
        {
            states.map_keys(|key| (key & *kept_mask) + edge.bits);
            *target = states;
            return self.charge_work(target.len() as u64);
        }

        let (keys, pages) = states.into_parts();
        let previous_lengths: Vec<usize> = destinations.0.iter().map(|(states, _)| states.len()).collect();
        for ((states, _), fan_out) in destinations.0.iter_mut().zip(&cache.fan_out) {
            states.reserve(states.len() + (keys.len() as f32 * fan_out) as usize);
        }
        let mut projection_indices = [0; PAGE_SIZE];
        for (keys, page) in keys.chunks(PAGE_SIZE).zip(pages) {
            for (projection_index, key) in projection_indices.iter_mut().zip(keys) {
                *projection_index = self.intern_projection(node, cache, key & read_mask)?;
            }
            let rows = || keys.iter().zip(page.iter()).zip(&projection_indices);
            if W::WIDTH == 1 && cache.has_tests {
                self.histogram.test_count += rows()
                    .map(|((_, weight), projection_index)| weight.sum_weights() * cache.get(*projection_index).1)
                    .sum::<f64>();
            }
            let rows = rows().map(|((key, weights), projection_index)| (*key, weights, cache.get(*projection_index).0));
            let work = match &mut self.rng {
                None => propagate_weights(rows, &cache.rows, destinations, &mut self.pages),
                Some(rng) => sample_transitions(rows, rng, destinations, &mut self.pages),
            };
            self.pages.release_page(page);
            self.charge_work(work)?;
        }
        for (((states, _), previous_len), fan_out) in
            destinations.0.iter().zip(previous_lengths).zip(&mut cache.fan_out)
        {
            *fan_out = ((states.len() - previous_len) as f32 / keys.len() as f32).min(3.0);
        }
        Ok(())
    }
}

/// Distributes each weight over its edges by their probabilities, and returns the work done.
#[multiversion(targets("x86_64+avx512f+avx512dq+avx512vl+bmi2", "x86_64+avx2+bmi2"))]
fn propagate_weights<'a, W: Weights + 'a, R: Iterator<Item = (StateKey, &'a W, &'a [Edge])>>(
    rows: R,
    chances: &[W],
    destinations: &mut Destinations<W>,
    pages: &mut PagePool<W>,
) -> u64 {
    let mut work = 0;
    for (key, weights, edges) in rows {
        work += cost::EDGE * (1 + edges.len() as u64);
        for edge in edges {
            let mut shares = W::ZERO;
            match &edge.probability {
                EdgeProbability::Uniform(chance) => {
                    destinations.get_target_weights(key, edge, pages).add_scaled(weights, *chance);
                    continue;
                }
                EdgeProbability::PerLane(row) => shares.add_product(weights, &chances[*row as usize]),
                EdgeProbability::Matrix(first, rows) => {
                    let rows = &chances[rows.start as usize..rows.end as usize];
                    for (row, weight) in rows.iter().zip(&weights.as_ref()[usize::from(*first)..]) {
                        shares.add_scaled(row, *weight);
                    }
                    work += rows.len() as u64;
                }
            }
            if !shares.is_zero() {
                destinations.get_target_weights(key, edge, pages).add_scaled(&shares, 1.0);
            }
        }
    }
    work
}

/// Distributes each key's trials over its edges by multinomial sampling, and returns the work done.
fn sample_transitions<'a, W: Weights + 'a>(
    rows: impl Iterator<Item = (StateKey, &'a W, &'a [Edge])>,
    rng: &mut Xoshiro256PlusPlus,
    destinations: &mut Destinations<W>,
    pages: &mut PagePool<W>,
) -> u64 {
    let mut work = 0;
    for (key, weights, edges) in rows {
        let mut add_trials =
            |edge: &Edge, trials: u64| destinations.get_target_weights(key, edge, pages).as_mut()[0] += trials as f64;
        let mut trials = weights.sum_weights() as u64;
        work += 2 * cost::EDGE;
        match edges {
            [only] => add_trials(only, trials),
            _ if trials <= 2 || (edges.len() > 64 && trials <= (MAX_ALIAS_TRIALS_PER_EDGE * edges.len()) as u64) => {
                (0..trials).for_each(|_| add_trials(&edges[sample_edge(edges, rng)], 1));
            }
            _ if trials <= (MAX_ALIAS_TRIALS_PER_EDGE * edges.len()) as u64 => {
                let (mut counts, mut sampled_mask) = ([0_u16; 64], 0_u64);
                for _ in 0..trials {
                    let edge_index = sample_edge(edges, rng) % 64;
                    counts[edge_index] += 1;
                    sampled_mask |= 1 << edge_index;
                }
                while sampled_mask != 0 {
                    let edge_index = sampled_mask.trailing_zeros() as usize;
                    add_trials(&edges[edge_index], counts[edge_index].into());
                    sampled_mask &= sampled_mask - 1;
                }
            }
            _ => {
                let mut remaining_probability = 1.0;
                for (edge_index, edge) in edges.iter().enumerate() {
                    let binomial = Binomial::new(trials, edge.get_uniform_probability() / remaining_probability)
                        .ok()
                        .filter(|_| edge_index + 1 < edges.len());
                    let sampled_count = binomial.map_or(trials, |binomial| binomial.sample(rng));
                    if sampled_count > 0 {
                        add_trials(edge, sampled_count);
                    }
                    (trials, remaining_probability) =
                        (trials - sampled_count, remaining_probability - edge.get_uniform_probability());
                    if trials == 0 {
                        break;
                    }
                }
            }
        }
    }
    work
}

/// Samples an edge index from the alias table.
#[inline(always)]
fn sample_edge(edges: &[Edge], rng: &mut Xoshiro256PlusPlus) -> usize {
    let product = u128::from(rng.next_u64()) * edges.len() as u128;
    let (column, fraction) = ((product >> 64) as usize, product as u64);
    let (threshold, alias) = edges[column].alias;
    std::hint::select_unpredictable(fraction < threshold, column, alias as usize)
}
