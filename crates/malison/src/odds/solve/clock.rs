//! Advances the clock for a set of states, and records states in the histogram.

use std::collections::BTreeMap;

use super::keys::{StateKey, StatePart};
use super::state_map::{KeyIndex, PAGE_SIZE, StateMap, Weights};
use super::{Solver, cost, list_live_parts};
use crate::engine::{DynamicState, Sheet, Timer, Var};
use crate::odds::histogram::Histogram;
use crate::odds::program::{Node, VarSet};
use crate::odds::question::SolveError;
use crate::time::Seconds;

const DYNAMIC_PARTS: [StatePart; 2] = [StatePart::Records, StatePart::Clock];

/// The state of a wait in progress.
struct WaitState<'a, W> {
    node: &'a Node,
    end: Seconds,
    /// The variables live during the wait.
    live: VarSet,
    /// States in which a timer has just fired, by timer. Processing the earliest first keeps states synchronized, so
    /// that they merge.
    fired: BTreeMap<Timer, StateMap<W>>,
    /// States in which no more timers fire during this wait.
    finished: &'a mut StateMap<W>,
}

impl<W> WaitState<'_, W> {
    fn get_states_mut(&mut self, timer: Option<Timer>) -> &mut StateMap<W> {
        timer.map_or(self.finished, |timer| self.fired.entry(timer).or_default())
    }
}

/// Clears everything that is not `live`, so that states which differ only in dead variables merge.
fn clear_dead_vars(state: &mut DynamicState, live: &VarSet) {
    state.timers.retain(|timer| live.contains(&Var::Timer(timer.kind)));
    for (kind, records) in state.records.iter_mut().enumerate() {
        records.retain(|_| live.contains(&Var::Records(kind)));
        for (field, value) in records.iter_mut().flat_map(|record| record.fields.iter_mut().enumerate()) {
            *value *= i64::from(live.contains(&Var::Field(kind, field)));
        }
    }
}

impl<W: Weights> Solver<'_, W> {
    pub(super) fn run_wait(
        &mut self,
        node: &Node,
        duration: Seconds,
        states: StateMap<W>,
        finished: &mut StateMap<W>,
    ) -> Result<(), SolveError> {
        let live = node.access.reads.clone();
        let mut wait =
            WaitState { node, end: self.now.saturating_add(duration), live, fired: BTreeMap::new(), finished };
        self.fire_next_timers(states, &mut wait)?;
        loop {
            self.now = wait.fired.first_key_value().map_or(wait.end, |(timer, _)| timer.deadline);
            self.record_passed_samples(wait.fired.values().chain([&*wait.finished]));
            let Some((timer, mut states)) = wait.fired.pop_first() else { return Ok(()) };
            if let Some(arm) = node.find_handler_index(timer) {
                let mut output = StateMap::default();
                self.run_block(&node.arms[arm], states, &mut output)?;
                states = output;
            }
            self.fire_next_timers(states, &mut wait)?;
        }
    }

    /// Fires each state's next timer, or advances the state to the end of `wait` if none is due.
    fn fire_next_timers(&mut self, mut states: StateMap<W>, wait: &mut WaitState<W>) -> Result<(), SolveError> {
        self.prune(&mut states);
        self.charge_work(cost::EDGE * states.len() as u64)?;
        let (mask, cursor) = (self.codec.get_mask(&DYNAMIC_PARTS), StatePart::Slot(self.slice.game.timer_cursor()));
        let get_kept_mask =
            |live| self.codec.get_mask(&list_live_parts(live)) & !mask & !self.codec.get_mask(&[cursor]);
        let kept_masks = (get_kept_mask(&wait.live), get_kept_mask(&wait.node.live));
        let mut dynamic_states = KeyIndex::default();
        let state_indices: Vec<u32> =
            states.keys().iter().map(|key| dynamic_states.get_or_insert(key & mask) as u32).collect();
        // For each dynamic state: the timer that fires, the mask of the key bits to keep, and the bits to set.
        let mut transitions = Vec::new();
        for state_key in dynamic_states.keys {
            self.codec.unpack(state_key, 0, &DYNAMIC_PARTS, &mut self.sheet);
            clear_dead_vars(&mut self.sheet.state, &wait.live);
            transitions.push(if let Some(timer) = self.sheet.fire_next_timer(self.slice.game, wait.end) {
                let bits = self.codec.pack(&[StatePart::Records, StatePart::Clock, cursor], &mut self.sheet)?;
                (Some(Timer { deadline: self.sheet.state.now, ..timer }), kept_masks.0, bits)
            } else {
                clear_dead_vars(&mut self.sheet.state, &wait.node.live);
                self.sheet.state.now = wait.end;
                (None, kept_masks.1, self.codec.pack(&DYNAMIC_PARTS, &mut self.sheet)?)
            });
            self.charge_work(2 * cost::DYNAMIC_STATE)?;
        }
        if let [(timer @ Some(_), kept_mask, bits)] = transitions[..]
            && wait.get_states_mut(timer).is_empty()
        {
            states.map_keys(|key| key & kept_mask | bits);
            *wait.get_states_mut(timer) = states;
            return Ok(());
        }
        let (keys, pages) = states.into_parts();
        for ((keys, state_indices), page) in keys.chunks(PAGE_SIZE).zip(state_indices.chunks(PAGE_SIZE)).zip(pages) {
            for ((key, state_index), weights) in keys.iter().zip(state_indices).zip(page.iter()) {
                let (timer, kept_mask, bits) = transitions[*state_index as usize];
                wait.get_states_mut(timer)
                    .get_or_insert(key & kept_mask | bits, &mut self.pages)
                    .add_scaled(weights, 1.0);
            }
            self.pages.release_page(page);
            self.charge_work(4 * cost::EDGE * keys.len() as u64)?;
        }
        Ok(())
    }

    /// Clamps deadlines past the end of the plan to one value, for each timer whose remaining time is never read.
    pub(super) fn clamp_late_timers(&mut self) {
        let (past_end, timers) = (self.slice.program.end_time.saturating_add(1), &mut self.sheet.state.timers);
        let late_timers = timers
            .iter_mut()
            .filter(|timer| timer.deadline > past_end && !self.read_timers.contains(&Var::Timer(timer.kind)));
        late_timers.for_each(|timer| timer.deadline = past_end);
        timers.sort_unstable();
    }

    /// Records the states for the sample times that the clock has just passed.
    fn record_passed_samples<'s>(&mut self, state_maps: impl Iterator<Item = &'s StateMap<W>>)
    where
        W: 's,
    {
        let (slice, start) = (self.slice, self.slice.program.sheet.state.now);
        self.progress.report((self.now - start) as f64 / (slice.program.end_time - start).max(1) as f64);
        let passed = self.next_sample_index..slice.sample_times.partition_point(|&time| time < self.now);
        if !passed.is_empty() {
            self.record_ended_states();
            self.next_sample_index = passed.end;
            self.record_states(state_maps, |histogram, sheet, weight| {
                histogram.record_samples(slice, sheet, weight, passed.clone())
            });
        }
    }

    /// Moves the final states in `ended` to the histogram.
    pub(super) fn record_ended_states(&mut self) {
        let (ended, slice, first_sample_index) = (std::mem::take(&mut self.ended), self.slice, self.next_sample_index);
        self.record_states([&ended].into_iter(), |histogram, sheet, weight| {
            histogram.record_final_state(slice, sheet, weight, first_sample_index)
        });
        self.pages.release_all(ended);
    }

    fn record_states<'s>(
        &mut self,
        state_maps: impl Iterator<Item = &'s StateMap<W>>,
        mut count: impl FnMut(&mut Histogram, &Sheet, f64),
    ) where
        W: 's,
    {
        let parts = list_live_parts(&self.measured_vars);
        let (mask, mut merged): (StateKey, StateMap<W>) = (self.codec.get_mask(&parts), StateMap::default());
        for (key, weights) in state_maps.flat_map(StateMap::iter) {
            merged.get_or_insert(key & mask, &mut self.pages).add_scaled(weights, 1.0);
            self.work += cost::EDGE;
        }
        for (key, weights) in merged.iter() {
            for (lane_index, weight) in weights.as_ref().iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
                self.codec.unpack(key, lane_index, &parts, &mut self.sheet);
                count(&mut self.histogram, &self.sheet, *weight);
                self.work += cost::DRAW;
            }
        }
        self.pages.release_all(merged);
    }
}
