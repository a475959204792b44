//! Use cases for the campaign file as a whole: create, verify, back up and restore.

use std::io::Read;
use std::path::{Path, PathBuf};

use malison::time::Seconds;
use malison::{Error, ErrorKind, Rules, error};
use malison_campaign::{Backup, Campaign, CampaignOptions, RulesChange, VerificationReport};
use schemars::JsonSchema;
use serde::Serialize;

use crate::app::App;

/// The result of restoring a backup.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct RestoreReport {
    /// The number of entries that the campaign now has.
    #[serde(rename = "entries")]
    pub entry_count: i64,
    /// The file that holds the campaign as it was before, if there was one.
    pub previous: Option<String>,
}

/// Reads and verifies a campaign file, for [`App::restore_backup`].
pub fn load_backup(source: impl Read) -> Result<Backup, Error> {
    Backup::load(source).map_err(|error| {
        error!(InvalidFile, "the backup cannot be restored: {cause}", cause = Error::from(error).message())
    })
}

fn convert_io_error(cause: std::io::Error) -> Error {
    error!(Io, "cannot copy the campaign: {cause}", cause = cause)
}

impl App {
    /// Creates the campaign, under the printed rules with `house_rules`. Without a `seed`, its dice get a random one.
    pub fn create_campaign(
        &mut self,
        house_rules: &[RulesChange],
        start: Seconds,
        seed: Option<u64>,
    ) -> Result<(), Error> {
        let rules = RulesChange::apply_all(house_rules, &Rules::standard())?;
        self.campaign = Campaign::create(&self.path, CampaignOptions { rules, start, seed })?.into();
        Ok(())
    }

    /// Opens the campaign, or creates it if there is none. Returns whether it was created.
    pub fn open_or_create_campaign(&mut self) -> Result<bool, Error> {
        match self.get_campaign() {
            Err(error) if error.kind() == ErrorKind::NotFound => self.create_campaign(&[], 0, None).map(|()| true),
            result => result.map(|_| false),
        }
    }

    /// Replays the log, and checks that it gives the stored state.
    pub fn verify_campaign(&self) -> Result<VerificationReport, Error> {
        Ok(self.get_campaign()?.verify()?)
    }

    fn format_backup_name(&self) -> Result<String, Error> {
        Ok(format!("backup-{}.malison", self.read(|transaction| transaction.get_revision())?))
    }

    /// Writes a backup to `path`, or else beside the campaign. Returns its path.
    pub fn write_backup(&self, path: Option<PathBuf>) -> Result<PathBuf, Error> {
        let path = path.map_or_else(|| self.format_backup_name().map(|name| self.path.with_extension(name)), Ok)?;
        self.get_campaign()?.write_backup(&path)?;
        Ok(path)
    }

    /// Returns a file name for a backup, and its bytes.
    pub fn read_backup(&self) -> Result<(String, Vec<u8>), Error> {
        let (name, directory) = (self.format_backup_name()?, tempfile::tempdir().map_err(convert_io_error)?);
        let path = self.write_backup(Some(directory.path().join(&name)))?;
        Ok((name, std::fs::read(path).map_err(convert_io_error)?))
    }

    /// Replaces the campaign with a backup. The current file is first copied beside it, even if it is damaged.
    pub fn restore_backup(&mut self, backup: Backup) -> Result<RestoreReport, Error> {
        let entry_count = backup.get_campaign().read(|transaction| transaction.get_last_number())?;
        let copy_paths = (1..).map(|index| self.path.with_extension(format!("before-restore-{index}.malison")));
        let copy_path = copy_paths.into_iter().find(|path| !path.exists()).filter(|_| self.path.exists());
        let is_usable = match &copy_path {
            Some(path) => self.get_snapshot(None).and_then(|_| self.write_backup(Some(path.clone()))).is_ok(),
            None => self.path.as_os_str().is_empty(),
        };
        if is_usable {
            self.get_campaign_mut()?.restore_backup(backup)?;
        } else {
            self.replace_file(&backup, copy_path.as_deref())?;
        }
        Ok(RestoreReport { entry_count, previous: copy_path.map(|path| path.display().to_string()) })
    }

    /// Puts a backup in place of a file that is missing or cannot be read, which is moved to `copy_path`.
    fn replace_file(&mut self, backup: &Backup, copy_path: Option<&Path>) -> Result<(), Error> {
        let staged_path = self.path.with_extension(format!("restoring-{}", malison_campaign::generate_token()?));
        backup.get_campaign().write_backup(&staged_path)?;
        self.campaign.take();
        let result = copy_path
            .map_or(Ok(()), |path| std::fs::rename(&self.path, path))
            .and_then(|()| std::fs::rename(&staged_path, &self.path));
        result.inspect_err(|_| drop(std::fs::remove_file(&staged_path))).map_err(convert_io_error)
    }
}
