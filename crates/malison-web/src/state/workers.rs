//! Runs odds jobs in bounded queues, away from play.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use malison::error;
use malison::odds::Watch;
use malison_app::odds::OddsJob;
use tokio::sync::Semaphore;

use crate::http::error::{HttpError, Result};

const ODDS_TIMEOUT: Duration = Duration::from_mins(5);
const MAX_QUEUED_JOBS: usize = 16;

pub struct JobQueue {
    queue_permits: Semaphore,
    worker_permits: Arc<Semaphore>,
}

/// Forms have their own queue, so that the lab cannot delay the odds at the table.
pub struct OddsWorkers {
    pub forms: JobQueue,
    pub lab: JobQueue,
}

impl Default for OddsWorkers {
    fn default() -> Self {
        let core_count = std::thread::available_parallelism().map_or(1, usize::from);
        let create_queue = |worker_count| JobQueue {
            queue_permits: Semaphore::new(MAX_QUEUED_JOBS),
            worker_permits: Semaphore::new(worker_count).into(),
        };
        Self { forms: create_queue(2), lab: create_queue((core_count / 2).clamp(1, 4)) }
    }
}

/// Cancels a job when its request is dropped, as it is when the client disconnects.
struct CancelOnDrop(Arc<Watch>);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl JobQueue {
    pub async fn run_job<T: Send + 'static>(
        &self,
        job: OddsJob,
        work: impl FnOnce(&OddsJob) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let to_unavailable = |error| HttpError::new(StatusCode::SERVICE_UNAVAILABLE, error);
        let _queue_permit = self.queue_permits.try_acquire().map_err(|_| {
            to_unavailable(
                error!(LimitExceeded, "too many questions are waiting; the limit is {limit}", limit = MAX_QUEUED_JOBS)
                    .with_hint("Try again shortly"),
            )
        })?;
        let _guard = CancelOnDrop(job.get_watch());
        let result = async {
            let worker_permit = self.worker_permits.clone().acquire_owned().await;
            tokio::task::spawn_blocking(move || (work(&job), worker_permit).0).await?
        };
        tokio::time::timeout(ODDS_TIMEOUT, result).await.map_err(|_| {
            let error = error!(LimitExceeded, "the question took over {limit} seconds", limit = ODDS_TIMEOUT.as_secs());
            to_unavailable(error.with_hint("Ask for less, or use `malison odds`"))
        })?
    }
}
