//! Sends each change of the campaign to the open event streams.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use malison_app::{App, CampaignStatus, DataVersion, GmAccess, PlayerState};
use serde::Serialize;
use tokio::sync::{Notify, Semaphore, watch};

use crate::http::error::Result;

/// The most streams that one player's link may hold open.
pub const MAX_PLAYER_STREAMS: usize = 32;

/// What the streams send. It is read once for each change, however many streams are open.
#[derive(Default)]
pub struct LiveState {
    version: Option<DataVersion>,
    pub status: CampaignStatus,
    pub gm_access: GmAccess,
    /// By the secret in each player's link.
    pub players: HashMap<String, PlayerSubscription>,
}

#[derive(Clone)]
pub struct PlayerSubscription {
    pub state: PlayerState,
    pub stream_permits: Arc<Semaphore>,
}

#[derive(Default)]
pub struct Broadcaster {
    state: watch::Sender<Arc<LiveState>>,
    changed: Notify,
}

impl Broadcaster {
    /// Makes the next poll happen now.
    pub fn notify_change(&self) {
        self.changed.notify_one();
    }

    /// Waits for a notification or for `timeout`.
    pub(super) async fn wait_for_change(&self, timeout: Duration) {
        let _ = tokio::time::timeout(timeout, self.changed.notified()).await;
    }

    pub(super) fn refresh(&self, app: &mut App) -> Result<Arc<LiveState>> {
        let (old, version) = (self.state.borrow().clone(), Some(app.get_data_version()?));
        if old.version == version {
            return Ok(old);
        }
        let subscribe = |(secret, state): (String, _)| {
            let permits = old.players.get(&secret).map(|player| player.stream_permits.clone());
            (
                secret,
                PlayerSubscription {
                    state,
                    stream_permits: permits.unwrap_or_else(|| Semaphore::new(MAX_PLAYER_STREAMS).into()),
                },
            )
        };
        // This also revokes again any link in a file that was copied over the campaign.
        let gm_access = app.get_gm_access()?;
        let players = app.list_player_states()?.into_iter().map(subscribe).collect();
        let state = Arc::new(LiveState { version, status: app.get_status()?, gm_access, players });
        self.state.send_replace(state.clone());
        Ok(state)
    }

    /// Streams the value that `select` returns: at once, and then whenever it differs. The stream ends at `None`.
    pub fn open_stream<T: Clone + PartialEq + Serialize + Send + Sync + 'static>(
        &self,
        select: impl Fn(&LiveState) -> Option<T> + Send + Sync + 'static,
    ) -> Response {
        let events = futures_util::stream::unfold(
            (self.state.subscribe(), select, None),
            async |(mut receiver, select, previous)| {
                loop {
                    let value = select(&receiver.borrow_and_update())?;
                    if previous.as_ref() != Some(&value) {
                        return Some((Event::default().json_data(&value), (receiver, select, Some(value))));
                    }
                    receiver.changed().await.ok()?;
                }
            },
        );
        // Without this header, nginx buffers the events.
        ([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response()
    }
}
