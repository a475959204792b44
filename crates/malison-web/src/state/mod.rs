//! What the handlers share.

pub mod live;
pub mod site;
pub mod workers;

use std::sync::Arc;
use std::time::Duration;

use malison_app::{App, GmAccess, Snapshot};
use tokio::sync::{Mutex, watch};

use crate::http::error::Result;
use live::{Broadcaster, LiveState};
use site::Site;
use workers::OddsWorkers;

/// How often to look for changes that another program made.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

pub struct ServerState {
    app: Arc<Mutex<App>>,
    /// The GM's credentials as last read.
    gm_access: watch::Sender<GmAccess>,
    pub site: Site,
    pub broadcaster: Broadcaster,
    pub workers: OddsWorkers,
}

pub type SharedState = Arc<ServerState>;

impl ServerState {
    pub fn new(app: App, site: Site, gm_access: GmAccess) -> Self {
        let (broadcaster, workers) = Default::default();
        Self { app: Arc::new(Mutex::new(app)), gm_access: watch::Sender::new(gm_access), site, broadcaster, workers }
    }

    /// Runs `work` on the app, off the threads that serve requests.
    pub async fn with_app<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut App) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut app = self.app.clone().lock_owned().await;
        tokio::task::spawn_blocking(move || work(&mut app)).await?
    }

    /// Runs `work` on a snapshot, without holding the campaign.
    pub async fn with_snapshot<T: Send + 'static>(
        &self,
        work: impl FnOnce(Snapshot) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let snapshot = self.with_app(|app| Ok(app.get_snapshot(None)?)).await?;
        tokio::task::spawn_blocking(move || work(snapshot)).await?
    }

    /// The GM's current credentials. While the campaign cannot be read, they are the last known ones.
    pub async fn get_gm_access(&self) -> GmAccess {
        if let Ok(access) = self.with_app(|app| Ok(app.get_gm_access()?)).await {
            self.gm_access.send_replace(access);
        }
        self.gm_access.borrow().clone()
    }

    /// Reads the live state if the campaign has changed, and sends it to the open streams.
    pub async fn refresh_live_state(self: &Arc<Self>) -> Result<Arc<LiveState>> {
        let state = self.clone();
        self.with_app(move |app| state.broadcaster.refresh(app)).await
    }

    pub async fn poll_changes(self: Arc<Self>) {
        loop {
            self.broadcaster.wait_for_change(POLL_INTERVAL).await;
            // This runs with no stream open too, so that revocations are written to a file that replaces the campaign.
            // A file that cannot be read now is tried again, and the next request reports the error.
            let _ = self.refresh_live_state().await;
        }
    }
}
