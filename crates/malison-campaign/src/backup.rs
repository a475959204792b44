//! Writing a backup, and restoring one.

use std::io::Read;
use std::path::Path;

use malison::error;
use tempfile::TempDir;

use crate::campaign::Campaign;
use crate::error::Error;
use crate::model::credentials::GmAccess;
use crate::storage::file;
use crate::storage::transaction::{RulesCache, Transaction, TransactionMode};

/// A verified, temporary copy of a campaign file, in the current format.
pub struct Backup {
    campaign: Campaign,
    _directory: TempDir,
}

impl Backup {
    /// Copies a campaign file from `source`, migrates the copy and verifies it.
    pub fn load(mut source: impl Read) -> Result<Self, Error> {
        let to_error = |cause: std::io::Error| error!(Io, "cannot copy the backup: {cause}", cause = cause);
        let directory = tempfile::tempdir().map_err(to_error)?;
        let path = directory.path().join("backup.malison");
        std::fs::File::create(&path).and_then(|mut copy| std::io::copy(&mut source, &mut copy)).map_err(to_error)?;
        let campaign = Campaign::open(&path)?;
        campaign.verify()?;
        Ok(Self { campaign, _directory: directory })
    }

    /// The copy.
    pub fn get_campaign(&self) -> &Campaign {
        &self.campaign
    }
}

/// If `backup` is of the `current` campaign, gives it the current id counters and players' links, so that no id is
/// issued twice and no revoked link works again.
fn copy_ids_and_links(current: &Transaction, backup: &Transaction) -> Result<(), Error> {
    if current.get_seed()? != backup.get_seed()? {
        return Ok(());
    }
    backup.reserve_ids_of(current)?;
    let old_links = backup.list_player_links()?;
    old_links.keys().try_for_each(|id| backup.delete_player_link(*id))?;
    let [current_party, backup_party] = [current.get_state()?.party, backup.get_state()?.party];
    for (id, secret) in current.list_player_links()? {
        // A copy that was played elsewhere may have given the same id to another character.
        let [current_name, backup_name] =
            [&current_party, &backup_party].map(|party| Some(&party.get_character(id)?.name));
        if current_name.is_some() && current_name == backup_name || old_links.get(&id) == Some(&secret) {
            backup.set_link(id, &secret)?;
        }
    }
    Ok(())
}

impl Campaign {
    /// Writes a complete copy to a new file, without the GM's key. Other programs may use the campaign meanwhile.
    pub fn write_backup(&self, path: &Path) -> Result<(), Error> {
        file::create_file(path, |temporary_path| {
            let copy = file::copy_database(&*self.get_connection()?, temporary_path)?;
            Transaction::run(&copy, &RulesCache::default(), TransactionMode::Commit, |copy| {
                copy.set_gm_access(&GmAccess::default())
            })
        })
    }

    /// Replaces the whole campaign with a backup, in one transaction. The GM's key is kept.
    pub fn restore_backup(&mut self, mut backup: Backup) -> Result<(), Error> {
        let access = self.get_gm_access()?;
        backup.campaign.write(|backup| {
            backup.set_gm_access(&access)?;
            self.read(|current| backup.reserve_revisions_of(current).and_then(|()| copy_ids_and_links(current, backup)))
        })?;
        file::overwrite_database(&*backup.campaign.get_connection()?, self.connection.get_mut())?;
        self.invalidate_caches();
        Ok(())
    }
}
