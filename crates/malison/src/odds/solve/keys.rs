//! Packs sheets into integer keys.
//!
//! Each slot is a dictionary-encoded column, as are the records and the clock. A column indexes its values in order
//! of appearance, and allocates another key bit whenever its indices overflow, so a constant column uses none. A dead
//! column is reset to its first value, which lets states merge.
//!
//! A counter is stored as a plain integer instead, so that adding to the key adds to the counter.

use std::collections::BTreeSet;
use std::hash::Hash;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::engine::{DynamicState, Record, Sheet, Slot, Timer, Var};
use crate::odds::question::SolveError;

pub type StateKey = u128;

/// The width of a counter in bits. The highest bit is set only on overflow.
const COUNTER_BITS: u32 = 12;
const OVERFLOW: SolveError = SolveError::SolverLimitExceeded { resource: "counter range", limit: None };

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum StatePart {
    Slot(Slot),
    Records,
    /// The time, the timers and the fate.
    Clock,
}

impl StatePart {
    /// Returns the distinct parts that store `vars`.
    pub fn from_vars<'a>(vars: impl IntoIterator<Item = &'a Var>) -> Vec<Self> {
        let to_part = |var: &Var| match var {
            Var::Slot(slot) => Self::Slot(*slot),
            Var::Records(_) | Var::Names(_) | Var::Field(..) => Self::Records,
            Var::Timer(_) | Var::Now | Var::Fate => Self::Clock,
        };
        let mut parts: Vec<Self> = vars.into_iter().map(to_part).collect();
        parts.sort_unstable();
        parts.dedup();
        parts
    }
}

struct Column<T> {
    mask: StateKey,
    values: IndexSet<T, FixedState>,
}

impl<T: Clone + Hash + Eq> Column<T> {
    fn new(initial_value: T) -> Self {
        Self { mask: 0, values: [initial_value].into_iter().collect() }
    }

    fn iter_bits(&self) -> impl Iterator<Item = (usize, StateKey)> {
        let remaining_masks =
            std::iter::successors(Some(self.mask), |remaining| Some(remaining & remaining.wrapping_sub(1)));
        remaining_masks
            .take_while(|remaining| *remaining != 0)
            .map(|remaining| remaining.isolate_lowest_one())
            .enumerate()
    }

    fn decode(&self, key: StateKey) -> &T {
        &self.values[self.iter_bits().map(|(bit_index, bit)| usize::from(key & bit != 0) << bit_index).sum::<usize>()]
    }

    /// Returns the key bits for `value`, and whether it is new to the column.
    fn encode(&mut self, value: &T, used_bit_count: &mut u32) -> Result<(StateKey, bool), SolveError> {
        let existing_index = self.values.get_index_of(value);
        let value_index = existing_index.unwrap_or_else(|| self.values.insert_full(value.clone()).0);
        if value_index >> self.mask.count_ones() != 0 {
            self.mask |= StateKey::checked_shl(1, *used_bit_count).ok_or(SolveError::SolverLimitExceeded {
                resource: "state size in bits",
                limit: Some(StateKey::BITS as u64),
            })?;
            *used_bit_count += 1;
        }
        Ok((
            self.iter_bits().filter(|(bit_index, _)| value_index >> bit_index & 1 == 1).map(|(_, bit)| bit).sum(),
            existing_index.is_none(),
        ))
    }
}

pub struct KeyCodec {
    slots: Vec<Column<i64>>,
    /// The bits of all counters. `overflow_mask` has the highest bit of each.
    counter_mask: StateKey,
    overflow_mask: StateKey,
    records: Column<Vec<Vec<Record>>>,
    /// Dynamic states without their records.
    clocks: Column<DynamicState>,
    /// The vectorized slot, with `lane_width` consecutive values per key. Its column stores the first of them.
    pub lane: Option<Slot>,
    lane_width: i64,
    /// The number of key bits allocated to columns.
    pub used_bit_count: u32,
    /// The approximate memory use of the columns.
    pub bytes: usize,
}

impl KeyCodec {
    /// Creates a codec whose columns start with the values of `sheet`.
    pub fn new(sheet: &Sheet, lane: Option<Slot>, lane_width: usize, counters: &BTreeSet<Slot>) -> Self {
        let lane_width = lane_width as i64;
        let get_initial_value =
            |(slot, &value): (Slot, &i64)| value - if lane == Some(slot) { value.rem_euclid(lane_width) } else { 0 };
        let mut slots: Vec<_> = sheet.slots.iter().enumerate().map(get_initial_value).map(Column::new).collect();
        let records = Column::new(sheet.state.records.clone());
        let clocks = Column::new(DynamicState { records: Vec::new(), ..sheet.state.clone() });
        let (mut used_bit_count, mut overflow_mask) = (0, 0);
        for counter in counters {
            slots[*counter].mask = ((1 << COUNTER_BITS) - 1) << used_bit_count;
            used_bit_count += COUNTER_BITS;
            overflow_mask |= 1 << (used_bit_count - 1);
        }
        Self {
            slots,
            counter_mask: (1 << used_bit_count) - 1,
            overflow_mask,
            records,
            clocks,
            lane,
            lane_width,
            used_bit_count,
            bytes: 0,
        }
    }

    /// Fails if a counter has overflowed in `bits`.
    pub fn check_overflow(&self, bits: StateKey) -> Result<(), SolveError> {
        if bits & self.overflow_mask == 0 { Ok(()) } else { Err(OVERFLOW) }
    }

    /// Returns the bit offset of `slot`, if it is a counter.
    fn get_counter_shift(&self, slot: Slot) -> Option<u32> {
        let mask = self.slots[slot].mask;
        (mask & self.counter_mask != 0).then(|| mask.trailing_zeros())
    }

    /// Returns the key bits allocated to `parts` so far.
    pub fn get_mask(&self, parts: &[StatePart]) -> StateKey {
        let get_part_mask = |part: &StatePart| match *part {
            StatePart::Slot(slot) => self.slots[slot].mask,
            StatePart::Records => self.records.mask,
            StatePart::Clock => self.clocks.mask,
        };
        parts.iter().map(get_part_mask).fold(0, |combined, mask| combined | mask)
    }

    /// Returns the index of `sheet` among the states that share its key.
    pub fn lane_index(&self, sheet: &Sheet) -> usize {
        self.lane.map_or(0, |lane| sheet.slots[lane].rem_euclid(self.lane_width) as usize)
    }

    /// Decodes `parts` of `key` into `sheet`.
    pub fn unpack(&self, key: StateKey, lane_index: usize, parts: &[StatePart], sheet: &mut Sheet) {
        for part in parts {
            match *part {
                StatePart::Slot(slot) if let Some(shift) = self.get_counter_shift(slot) => {
                    sheet.slots[slot] = ((key & self.slots[slot].mask) >> shift) as i64
                }
                StatePart::Slot(slot) => {
                    sheet.slots[slot] =
                        self.slots[slot].decode(key) + if self.lane == Some(slot) { lane_index as i64 } else { 0 };
                }
                StatePart::Records => sheet.state.records.clone_from(self.records.decode(key)),
                StatePart::Clock => {
                    let clock = self.clocks.decode(key);
                    (sheet.state.now, sheet.state.fate) = (clock.now, clock.fate);
                    sheet.state.timers.clone_from(&clock.timers);
                }
            }
        }
    }

    /// Encodes `parts` of `sheet`, which is unchanged on return.
    pub fn pack(&mut self, parts: &[StatePart], sheet: &mut Sheet) -> Result<StateKey, SolveError> {
        const ENTRY_OVERHEAD_BYTES: usize = 40;
        let mut key = 0;
        for part in parts {
            let ((bits, is_new), bytes) = match *part {
                StatePart::Slot(slot) if let Some(shift) = self.get_counter_shift(slot) => {
                    let fits = (0..1 << (COUNTER_BITS - 1)).contains(&sheet.slots[slot]);
                    ((fits.then(|| (sheet.slots[slot] as StateKey) << shift).ok_or(OVERFLOW)?, false), 0)
                }
                StatePart::Slot(slot) => {
                    let lane_index = if self.lane == Some(slot) { self.lane_index(sheet) as i64 } else { 0 };
                    (self.slots[slot].encode(&(sheet.slots[slot] - lane_index), &mut self.used_bit_count)?, 0)
                }
                StatePart::Records => {
                    let records = &sheet.state.records;
                    let record_sizes =
                        records.iter().flatten().map(|record| size_of::<Record>() + 8 * record.fields.len() + 32);
                    (
                        self.records.encode(records, &mut self.used_bit_count)?,
                        size_of_val(&records[..]) + record_sizes.sum::<usize>(),
                    )
                }
                StatePart::Clock => {
                    let records = std::mem::take(&mut sheet.state.records);
                    let encoded = self.clocks.encode(&sheet.state, &mut self.used_bit_count);
                    sheet.state.records = records;
                    (encoded?, size_of::<DynamicState>() + size_of::<Timer>() * sheet.state.timers.len())
                }
            };
            self.bytes += if is_new { bytes + ENTRY_OVERHEAD_BYTES } else { 0 };
            key |= bits;
        }
        Ok(key)
    }
}
