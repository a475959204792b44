//! An open campaign: creating and opening it, and transactions on it.

use std::cell::{Cell, Ref, RefCell};
use std::path::{Path, PathBuf};

use malison::play::Party;
use malison::time::Seconds;
use malison::{Rules, error};
use rusqlite::Connection;

use crate::error::Error;
use crate::migration::{migrate_database, needs_migration};
use crate::model::amendment::{Amendment, AmendmentResult};
use crate::model::credentials::GmAccess;
use crate::model::request::{RequestOptions, RequestStatus, RollReply, WriteRequest};
use crate::operations::verify::{VerificationReport, verify_entry};
use crate::operations::{act, amend, request};
use crate::storage::file::{self, Fingerprint, read_fingerprint};
use crate::storage::transaction::{RulesCache, Transaction, TransactionMode};

/// An open campaign.
pub struct Campaign {
    pub(crate) connection: RefCell<Connection>,
    /// The file, unless the caller provided the connection.
    path: Option<PathBuf>,
    /// The file as this connection last left it.
    fingerprint: Cell<Option<Fingerprint>>,
    /// How often the database has been reopened or restored.
    generation: Cell<u64>,
    rules_cache: RulesCache,
    /// The GM's credentials as last read.
    pub(crate) gm_access: GmAccess,
}

/// The initial state of a campaign.
#[derive(Clone, Debug)]
pub struct CampaignOptions {
    /// The rules, of which the campaign keeps a copy.
    pub rules: Rules,
    /// The time on its clock.
    pub start: Seconds,
    /// Seeds all of its dice. Without one, it is random.
    pub seed: Option<u64>,
}

/// A value that differs after any write to the database, by any program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataVersion(u64, (i64, u64));

impl Default for CampaignOptions {
    fn default() -> Self {
        Self { rules: Rules::standard(), start: 0, seed: None }
    }
}

fn initialize_database(connection: &Connection, options: CampaignOptions) -> Result<(), Error> {
    let seed = options.seed.map_or_else(getrandom::u64, Ok)?;
    Transaction::run(connection, &RulesCache::default(), TransactionMode::Commit, |transaction| {
        file::set_application_id(transaction.sql)?;
        migrate_database(transaction)?;
        transaction.initialize_counters(seed)?;
        act::append_first_entry(transaction, options.rules, Party { now: options.start, characters: Vec::new() })
    })
}

/// Checks that a database is a campaign, and migrates an older format.
fn prepare_database(
    connection: Connection,
    path: Option<&Path>,
    rules_cache: &RulesCache,
) -> Result<Connection, Error> {
    if needs_migration(file::read_format(&connection, path)?)? {
        Transaction::run(&connection, rules_cache, TransactionMode::Commit, migrate_database)?;
    }
    Ok(connection)
}

impl Campaign {
    /// Creates a campaign file. It never replaces a file, and leaves none if it fails.
    pub fn create(path: &Path, options: CampaignOptions) -> Result<Self, Error> {
        file::create_file(path, |temporary_path| initialize_database(&file::connect(temporary_path)?, options))?;
        Self::open(path)
    }

    /// Opens a campaign file. A missing file is [`NotFound`](malison::ErrorKind::NotFound).
    pub fn open(path: &Path) -> Result<Self, Error> {
        if !path.exists() {
            let error = error!(NotFound, "there is no campaign at {path}", path = path.display());
            return Err(error.with_hint("Start one with `malison new`, or name another with -c").into());
        }
        let fingerprint = read_fingerprint(path);
        Self::new(file::connect(path)?, Some(path), fingerprint)
    }

    /// Creates a campaign in an empty database that the caller has opened, such as one in memory.
    pub fn create_in(connection: Connection, options: CampaignOptions) -> Result<Self, Error> {
        initialize_database(&connection, options)?;
        Self::from_connection(connection)
    }

    /// Opens the campaign in a database that the caller has opened.
    pub fn from_connection(connection: Connection) -> Result<Self, Error> {
        file::configure_connection(&connection)?;
        Self::new(connection, None, None)
    }

    fn new(connection: Connection, path: Option<&Path>, fingerprint: Option<Fingerprint>) -> Result<Self, Error> {
        let rules_cache = RulesCache::default();
        Ok(Self {
            connection: prepare_database(connection, path, &rules_cache)?.into(),
            path: path.map(Into::into),
            fingerprint: fingerprint.into(),
            generation: 0.into(),
            rules_cache,
            gm_access: GmAccess::default(),
        })
    }

    /// Runs `work` on a consistent view of the campaign.
    pub fn read<T, E: From<Error>>(&self, work: impl FnOnce(&Transaction) -> Result<T, E>) -> Result<T, E> {
        Transaction::run(&*self.get_connection()?, &self.rules_cache, TransactionMode::Read, work)
    }

    /// Executes a request in one transaction.
    pub fn submit_request(&mut self, request: WriteRequest, options: RequestOptions) -> Result<RequestStatus, Error> {
        self.write(|transaction| request::submit_request(transaction, request, options))
    }

    /// Replies to the prompt with this ticket. It is a conflict if the prompt has been answered already.
    pub fn answer_roll(&mut self, ticket: &str, reply: RollReply) -> Result<RequestStatus, Error> {
        self.write(|transaction| request::answer_roll(transaction, ticket, reply))
    }

    /// Discards the request that waits on this ticket. It has had no effect.
    pub fn cancel_request(&mut self, ticket: &str) -> Result<(), Error> {
        self.write(|transaction| request::cancel_request(transaction, ticket))
    }

    /// Makes an amendment in a transaction that is rolled back. At the same revision, the same amendment with the same
    /// dice gives the same result.
    pub fn preview_amendment(&self, amendment: &Amendment, options: &RequestOptions) -> Result<AmendmentResult, Error> {
        Transaction::run(&*self.get_connection()?, &self.rules_cache, TransactionMode::RollBack, |transaction| {
            act::check_revision(transaction, options.expected_revision)?;
            let mut amendment = amend::resolve_amendment(transaction, amendment)?;
            amend::apply_amendment(transaction, &mut amendment, act::create_hand(transaction, &options.dice, &[])?)
        })
    }

    /// Checks the database, replays each entry on its recorded dice, and compares the result with the stored state.
    pub fn verify(&self) -> Result<VerificationReport, Error> {
        self.read(|transaction| transaction.check_integrity())?;
        let mut report = VerificationReport::default();
        // Each entry is read in its own transaction, so that a long check does not block play.
        while let Some(stored) = self.read(|transaction| transaction.load_entry_to_verify(report.entry_count + 1))? {
            verify_entry(&stored, &mut report)?;
        }
        Ok(report)
    }

    /// The current [`DataVersion`].
    pub fn get_data_version(&self) -> Result<DataVersion, Error> {
        let counters = file::read_change_counters(&*self.get_connection()?)?;
        Ok(DataVersion(self.generation.get(), counters))
    }

    /// Runs `work` in a write transaction.
    pub(crate) fn write<T>(&mut self, work: impl FnOnce(&Transaction) -> Result<T, Error>) -> Result<T, Error> {
        let result = Transaction::run(&*self.get_connection()?, &self.rules_cache, TransactionMode::Commit, work)?;
        // After its own commit the file is the one that it opened, unless it has just been replaced.
        let fingerprint = self.path.as_deref().and_then(read_fingerprint);
        if fingerprint.map(|new| new.file_id) == self.fingerprint.get().map(|old| old.file_id) {
            self.fingerprint.set(fingerprint);
        }
        Ok(result)
    }

    /// The connection, reopened if anything else has touched the file. SQLite does not notice that a file was copied or
    /// moved over its own, and would write from its cache of the old one.
    pub(crate) fn get_connection(&self) -> Result<Ref<'_, Connection>, Error> {
        if let Some(path) = &self.path {
            let fingerprint = read_fingerprint(path).ok_or_else(|| {
                error!(Io, "{path} has been moved or deleted, so nothing was changed", path = path.display())
                    .with_hint("Put it back, or open it at its new path")
            })?;
            if Some(fingerprint) != self.fingerprint.get() {
                self.invalidate_caches();
                self.connection.replace(prepare_database(file::connect(path)?, Some(path), &self.rules_cache)?);
                self.fingerprint.set(Some(fingerprint));
            }
        }
        Ok(self.connection.borrow())
    }

    /// For when the whole database may have been replaced.
    pub(crate) fn invalidate_caches(&self) {
        self.rules_cache.clear_row_ids();
        self.generation.update(|generation| generation + 1);
    }
}
