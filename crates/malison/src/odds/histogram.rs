//! Accumulates the weights of final states and timeline samples.

use std::collections::BTreeMap;

use super::program::Slice;
use crate::engine::Sheet;

/// The key of the measure that a timeline reports in addition to fate.
pub const MUTATED: &str = "mutated";

/// Weights per value. A weight is a probability or a trial count.
#[derive(Clone, Debug)]
pub struct Histogram {
    /// For each measure of a slice, the weight of each value at the end.
    pub values: Vec<BTreeMap<i64, f64>>,
    /// For each sample time, the weight of each fate up to the highest id seen, and the weight of having mutated.
    pub samples: Vec<(Vec<f64>, f64)>,
    /// The number of tests rolled.
    pub test_count: f64,
}

impl Histogram {
    pub fn new(slice: &Slice) -> Self {
        let values = vec![BTreeMap::new(); slice.measures.len()];
        Self { values, samples: vec![Default::default(); slice.sample_times.len()], test_count: 0.0 }
    }

    /// Adds `weight` for a final `sheet`, to `values` and to the samples from `first_sample_index` on.
    pub fn record_final_state(&mut self, slice: &Slice, sheet: &Sheet, weight: f64, first_sample_index: usize) {
        for (values, measure) in self.values.iter_mut().zip(&slice.measures) {
            *values.entry(measure.evaluate(sheet)).or_insert(0.0) += weight;
        }
        self.record_samples(slice, sheet, weight, first_sample_index..slice.sample_times.len());
    }

    /// Adds `weight` for `sheet` to the samples in `sample_range`.
    pub fn record_samples(&mut self, slice: &Slice, sheet: &Sheet, weight: f64, sample_range: std::ops::Range<usize>) {
        if sample_range.is_empty() {
            return;
        }
        let has_mutated = slice.measures.iter().any(|measure| measure.key == MUTATED && measure.evaluate(sheet) != 0);
        for (fates, mutated) in &mut self.samples[sample_range] {
            fates.resize(fates.len().max(sheet.state.fate.0 + 1), 0.0);
            fates[sheet.state.fate.0] += weight;
            *mutated += if has_mutated { weight } else { 0.0 };
        }
    }

    /// Returns 1 minus the total probability recorded.
    pub fn get_unaccounted_probability(&self) -> f64 {
        (1.0 - self.values[0].values().sum::<f64>()).max(0.0)
    }

    pub fn merge(mut self, other: Self) -> Self {
        for (totals, other_values) in self.values.iter_mut().zip(other.values) {
            other_values.into_iter().for_each(|(value, weight)| *totals.entry(value).or_insert(0.0) += weight);
        }
        for (sample, (fates, mutated)) in self.samples.iter_mut().zip(other.samples) {
            sample.0.resize(sample.0.len().max(fates.len()), 0.0);
            sample.0.iter_mut().zip(fates).for_each(|(total, weight)| *total += weight);
            sample.1 += mutated;
        }
        self.test_count += other.test_count;
        self
    }
}
