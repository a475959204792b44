//! The handle on which the use cases are methods.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::sync::Arc;

use malison::{Error, ErrorKind, Rules};
use malison_campaign::{Campaign, Transaction};

use crate::snapshot::Snapshot;

/// A campaign that is opened on first use. Use cases that need no campaign work without one.
pub struct App {
    /// The campaign's file. It is empty if the caller provided the campaign.
    pub(crate) path: PathBuf,
    pub(crate) campaign: OnceCell<Campaign>,
}

impl From<Campaign> for App {
    fn from(campaign: Campaign) -> Self {
        Self { path: PathBuf::new(), campaign: campaign.into() }
    }
}

impl App {
    /// An app for the campaign file at `path`, which need not exist.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), campaign: OnceCell::new() }
    }

    pub(crate) fn get_campaign(&self) -> Result<&Campaign, Error> {
        match self.campaign.get() {
            Some(campaign) => Ok(campaign),
            None => Ok(Campaign::open(&self.path).map(|campaign| self.campaign.get_or_init(|| campaign))?),
        }
    }

    pub(crate) fn get_campaign_mut(&mut self) -> Result<&mut Campaign, Error> {
        self.get_campaign()?;
        Ok(self.campaign.get_mut().expect("get_campaign has opened it"))
    }

    pub(crate) fn read<T>(
        &self,
        work: impl FnOnce(&Transaction) -> Result<T, malison_campaign::Error>,
    ) -> Result<T, Error> {
        Ok(self.get_campaign()?.read(work)?)
    }

    /// The rules and the party before the entry with number `before`, or else now.
    pub fn get_snapshot(&self, before: Option<i64>) -> Result<Snapshot, Error> {
        let state = self.read(|transaction| match before {
            Some(number) => transaction.get_state_after(number.saturating_sub(1)),
            None => transaction.get_state(),
        });
        state.map(Snapshot::from)
    }

    /// The current snapshot. Without a campaign, it has the printed rules and no characters.
    pub fn get_snapshot_or_default(&self) -> Result<Snapshot, Error> {
        match self.get_snapshot(None) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Snapshot::default()),
            result => result,
        }
    }

    /// The rules to list commands from. If the campaign cannot be read they are the printed rules, and the use case
    /// that needs the campaign reports the error.
    pub fn get_rules_or_default(&self) -> Arc<Rules> {
        self.read(|transaction| transaction.get_rules()).unwrap_or_else(|_| Rules::standard().into())
    }
}
