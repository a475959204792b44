//! Replays the whole log, and checks that it gives the stored state.

use malison::PackFile;
use malison::play::{Ask, EventGroup, Hand};
use serde::Serialize;

use crate::error::Error;
use crate::model::command::{EntryCommand, RulesChange, get_pack_name};
use crate::model::entry::Entry;
use crate::model::state::State;
use crate::storage::transaction::Transaction;

/// The size of a campaign that passed verification.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct VerificationReport {
    /// The number of entries.
    #[serde(rename = "entries")]
    pub entry_count: i64,
    /// The number of rolls in them.
    #[serde(rename = "rolls")]
    pub roll_count: usize,
    /// The numbers of the entries that an earlier Malison played differently. Only their checksums were checked.
    pub not_replayed: Vec<i64>,
}

/// An entry with the states around it.
pub struct StoredEntry {
    before: State,
    entry: Entry,
    after: State,
    is_reproducible: bool,
}

impl Transaction<'_> {
    /// Returns `None` past the end of the log.
    pub(crate) fn load_entry_to_verify(&self, number: i64) -> Result<Option<StoredEntry>, Error> {
        if number > self.get_last_number()? {
            return Ok(None);
        }
        let (before, row) = (self.get_state_after(number - 1)?, self.get_entry_row(number)?);
        Ok(Some(StoredEntry {
            before,
            entry: self.load_entry(row)?,
            after: self.load_state(row)?,
            is_reproducible: self.is_reproducible(row)?,
        }))
    }
}

/// Replays one entry, and adds it to `report`.
pub fn verify_entry(stored: &StoredEntry, report: &mut VerificationReport) -> Result<(), Error> {
    let entry = &stored.entry;
    if !stored.is_reproducible {
        report.not_replayed.push(entry.number);
    } else if let Some(reason) = find_mismatch(stored) {
        malison::bail!(
            Io,
            "the log and the stored state differ at {entry}: {reason}",
            entry = entry.format_heading(),
            reason = reason
        );
    }
    report.entry_count = entry.number;
    report.roll_count += count_rolls(&entry.scenes);
    Ok(())
}

fn count_rolls(groups: &[EventGroup]) -> usize {
    groups.iter().flat_map(EventGroup::iter_rolls).count()
}

fn find_mismatch(StoredEntry { before, entry, after, .. }: &StoredEntry) -> Option<String> {
    let mut hand = Hand { ask: Ask::All, entry: entry.id, ..Hand::default() };
    hand.record_rolls(&entry.scenes, entry.start);
    // The packs passed validation when they were stored, and the current validation may be stricter.
    let is_explained = matches!(&entry.command, EntryCommand::Rules(changes) if is_pack_diff_explained(changes, before.rules.packs(), after.rules.packs()));
    let known_rules = is_explained.then(|| after.rules.clone());
    match before.execute_draft(&mut entry.to_draft(), &mut hand, known_rules, &mut 0) {
        Err(error) => Some(error.to_string()),
        Ok(outcome) => outcome.find_difference(after).or_else(|| {
            let has_other_rolls = count_rolls(&outcome.execution.event_groups) != count_rolls(&entry.scenes);
            has_other_rolls.then(|| "the rolls are not what the entry gives".into())
        }),
    }
}

/// Whether the changes account for every difference between two lists of packs, and each has had its effect.
fn is_pack_diff_explained(changes: &[RulesChange], before: &[PackFile], after: &[PackFile]) -> bool {
    let adds = |change: &RulesChange, pack: &PackFile| match change {
        RulesChange::Add(added) => added == pack,
        RulesChange::Update(built_in) => built_in.contains(pack),
        // The program writes these packs, and another version may write them differently.
        RulesChange::Set(..) => !pack.built_in,
        RulesChange::Remove(_) => false,
    };
    let is_active = |pack: &PackFile| {
        let last = changes.iter().rev().find(|change| change.removes_pack(pack) || adds(change, pack));
        last.map_or(before.contains(pack), |change| !change.removes_pack(pack))
    };
    let is_replaced =
        |old: &PackFile| after.iter().any(|new| !before.contains(new) && get_pack_name(new) == get_pack_name(old));
    let is_accounted_for = |old: &PackFile| {
        let is_updated = old.built_in && changes.iter().any(|change| matches!(change, RulesChange::Update(_)));
        after.contains(old) || is_updated || changes.iter().any(|change| change.removes_pack(old)) || is_replaced(old)
    };
    let has_added = |change: &RulesChange| !matches!(change, RulesChange::Add(added) if !after.contains(added));
    after.iter().all(is_active) && before.iter().all(is_accounted_for) && changes.iter().all(has_added)
}
