//! Parallel map-reduce, which is sequential without the `threads` feature.

/// Calls `map` for each index in `0..count` and combines the results with `reduce`, in order but in any grouping.
///
/// Uses `thread_count` threads (0 for one per core), and processes at most `max_concurrency` indices concurrently.
#[cfg_attr(not(feature = "threads"), expect(unused_variables))]
pub fn map_reduce<T: Send, E: Send>(
    (thread_count, max_concurrency): (usize, usize),
    count: usize,
    map: impl Fn(usize) -> Result<T, E> + Sync,
    reduce: impl Fn(T, T) -> T + Sync,
) -> Result<Option<T>, E> {
    #[cfg(feature = "threads")]
    if thread_count != 1 && count > 1 {
        use rayon::prelude::*;
        let run_parallel = || {
            let results = (0..count).into_par_iter().with_min_len((count / max_concurrency).max(1)).map(&map);
            results.try_reduce_with(|a, b| Ok(reduce(a, b))).transpose()
        };
        if rayon::current_thread_index().is_some() {
            return run_parallel();
        }
        let core_count = std::thread::available_parallelism().map_or(1, usize::from);
        if let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(thread_count.min(core_count)).build() {
            return pool.install(run_parallel);
        }
    }
    itertools::process_results((0..count).map(map), |results| results.reduce(reduce))
}
