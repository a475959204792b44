//! A map from packed states to weights.

use super::keys::StateKey;

/// The weights of the states that share a key: one for each of `WIDTH` consecutive values of the lane's track.
pub trait Weights: Copy + AsRef<[f64]> + AsMut<[f64]> {
    const WIDTH: usize;
    const ZERO: Self;

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.as_ref().iter().fold(0, |bits, weight| bits | weight.to_bits()) == 0
    }

    #[inline(always)]
    fn sum_weights(&self) -> f64 {
        self.as_ref().iter().sum()
    }

    #[inline(always)]
    fn add_scaled(&mut self, other: &Self, factor: f64) {
        self.as_mut().iter_mut().zip(other.as_ref()).for_each(|(sum, weight)| *sum += weight * factor);
    }

    #[inline(always)]
    fn add_product(&mut self, a: &Self, b: &Self) {
        self.as_mut().iter_mut().zip(a.as_ref()).zip(b.as_ref()).for_each(|((sum, a), b)| *sum += a * b);
    }
}

/// One state per key.
pub type ScalarWeight = [f64; 1];

impl Weights for ScalarWeight {
    const WIDTH: usize = 1;
    const ZERO: Self = [0.0];
}

/// Enough states per key to fill the SIMD registers.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct LaneWeights([f64; Self::WIDTH]);

impl Weights for LaneWeights {
    const WIDTH: usize = 16;
    const ZERO: Self = Self([0.0; Self::WIDTH]);
}

impl AsRef<[f64]> for LaneWeights {
    #[inline(always)]
    fn as_ref(&self) -> &[f64] {
        &self.0
    }
}

impl AsMut<[f64]> for LaneWeights {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}

/// Keys indexed in insertion order. The order never depends on a key's bits, so neither does any result.
#[derive(Default)]
pub struct KeyIndex {
    pub keys: Vec<StateKey>,
    /// Open addressing with a load factor of at most 1/4. An entry is a key's index plus one, or 0 if empty.
    table: Vec<u32>,
}

impl KeyIndex {
    #[inline(always)]
    fn hash_to_bucket(&self, key: StateKey) -> usize {
        let mixed =
            (key as u64 ^ ((key >> 64) as u64).wrapping_mul(0xD134_2543_DE82_EF95)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (((mixed >> 32) * self.table.len() as u64) >> 32) as usize
    }

    /// Returns the index of `key`, appending it if it is new.
    #[inline(always)]
    pub fn get_or_insert(&mut self, key: StateKey) -> usize {
        if self.keys.len() * 4 >= self.table.len() {
            self.grow(0);
        }
        let mut bucket = self.hash_to_bucket(key);
        loop {
            match self.table[bucket] as usize {
                0 => break,
                entry if self.keys[entry - 1] == key => return entry - 1,
                _ => bucket = (bucket + 1) & (self.table.len() - 1),
            }
        }
        self.keys.push(key);
        self.table[bucket] = self.keys.len() as u32;
        self.keys.len() - 1
    }

    #[cold]
    fn grow(&mut self, min_capacity: usize) {
        self.table.clear();
        self.table.resize((self.keys.len().max(min_capacity) * 4 + 16).next_power_of_two(), 0);
        for (entry, key) in (1..).zip(&self.keys) {
            let mut bucket = self.hash_to_bucket(*key);
            while self.table[bucket] != 0 {
                bucket = (bucket + 1) & (self.table.len() - 1);
            }
            self.table[bucket] = entry;
        }
    }
}

/// The number of keys whose weights fit in one page.
pub const PAGE_SIZE: usize = 64;
type Page<W> = Box<[W; PAGE_SIZE]>;

/// A pool of pages. The pages of a consumed map are reused for the next while they are still in the CPU cache.
pub struct PagePool<W> {
    free: Vec<Page<W>>,
    allocated_count: usize,
}

impl<W: Weights> PagePool<W> {
    pub fn new() -> Self {
        Self { free: Vec::new(), allocated_count: 0 }
    }

    /// Estimates the peak memory use of all state maps.
    pub fn estimate_peak_bytes(&self) -> usize {
        self.allocated_count * PAGE_SIZE * (size_of::<W>() + 3 * size_of::<StateKey>())
    }

    #[cold]
    fn acquire_page(&mut self) -> Page<W> {
        self.allocated_count += usize::from(self.free.is_empty());
        self.free.pop().unwrap_or_else(|| Box::new([W::ZERO; PAGE_SIZE]))
    }

    pub fn release_page(&mut self, page: Page<W>) {
        self.free.push(page);
    }

    pub fn release_all(&mut self, states: StateMap<W>) {
        self.free.extend(states.pages);
    }
}

pub struct StateMap<W> {
    index: KeyIndex,
    pages: Vec<Page<W>>,
}

impl<W> Default for StateMap<W> {
    fn default() -> Self {
        Self { index: KeyIndex::default(), pages: Vec::new() }
    }
}

impl<W: Weights> StateMap<W> {
    pub fn len(&self) -> usize {
        self.index.keys.len()
    }

    pub fn is_empty(&self) -> bool {
        self.index.keys.is_empty()
    }

    pub fn keys(&self) -> &[StateKey] {
        &self.index.keys
    }

    pub fn iter(&self) -> impl Iterator<Item = (StateKey, &W)> {
        self.keys().iter().copied().zip(self.pages.iter().flat_map(|page| page.iter()))
    }

    /// Returns the keys and the pages of their weights.
    pub fn into_parts(self) -> (Vec<StateKey>, Vec<Page<W>>) {
        (self.index.keys, self.pages)
    }

    /// Splits into `partition_count` maps. Keys that are equal under `group_mask` go to the same map.
    pub fn split(self, group_mask: StateKey, partition_count: usize, pages: &mut PagePool<W>) -> Vec<Self> {
        let mut partitions: Vec<Self> = (0..partition_count).map(|_| Self::default()).collect();
        let mut groups = KeyIndex::default();
        for (keys, page) in self.index.keys.chunks(PAGE_SIZE).zip(self.pages) {
            for (key, weights) in keys.iter().zip(page.iter()) {
                let states = &mut partitions[groups.get_or_insert(key & group_mask) % partition_count];
                let index = states.len();
                states.index.keys.push(*key);
                *states.get_or_allocate_row(index, pages) = *weights;
            }
            pages.release_page(page);
        }
        partitions
    }

    /// Applies `transform` to every key. Keys that become equal are not merged until the next step.
    pub fn map_keys(&mut self, transform: impl Fn(StateKey) -> StateKey) {
        self.index.keys.iter_mut().for_each(|key| *key = transform(*key));
        self.index.table.clear();
    }

    /// Keeps only the keys whose weights satisfy `predicate`.
    pub fn retain(&mut self, pages: &mut PagePool<W>, mut predicate: impl FnMut(&W) -> bool) {
        let mut kept_count = 0;
        for index in 0..self.len() {
            let weights = self.pages[index / PAGE_SIZE][index % PAGE_SIZE];
            if predicate(&weights) {
                (self.index.keys[kept_count], self.pages[kept_count / PAGE_SIZE][kept_count % PAGE_SIZE]) =
                    (self.index.keys[index], weights);
                kept_count += 1;
            }
        }
        self.index.keys.truncate(kept_count);
        self.index.table.clear();
        pages.free.extend(self.pages.drain(kept_count.div_ceil(PAGE_SIZE)..));
    }

    /// Reserves space for a total of `capacity` keys.
    pub fn reserve(&mut self, capacity: usize) {
        if capacity * 4 > self.index.table.len() {
            self.index.grow(capacity);
            self.index.keys.reserve(capacity.saturating_sub(self.len()));
        }
    }

    #[inline(always)]
    fn get_or_allocate_row(&mut self, index: usize, pages: &mut PagePool<W>) -> &mut W {
        if index == self.pages.len() * PAGE_SIZE {
            self.pages.push(pages.acquire_page());
        }
        &mut self.pages[index / PAGE_SIZE][index % PAGE_SIZE]
    }

    /// Returns the weights of `key`, inserting zeros if it is new.
    #[inline(always)]
    pub fn get_or_insert(&mut self, key: StateKey, pages: &mut PagePool<W>) -> &mut W {
        let (next_index, index) = (self.len(), self.index.get_or_insert(key));
        let weights = self.get_or_allocate_row(index, pages);
        if index == next_index {
            *weights = W::ZERO;
        }
        weights
    }
}
