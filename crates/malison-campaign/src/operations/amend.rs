//! Applies an amendment: changes one entry, and replays the later ones.

use itertools::Itertools;
use malison::formatting::format_count;
use malison::play::{Command, Hand, RollResult, format_reference, list_keyed_rolls};
use malison::{bail, error};

use super::act::create_draft;
use super::replay::Replay;
use crate::error::Error;
use crate::model::amendment::{Amendment, AmendmentResult, Edit, ResolvedAmendment};
use crate::model::command::EntryCommand;
use crate::model::diff::{StateChanges, compare_states};
use crate::model::entry::OperationKind;
use crate::storage::transaction::Transaction;

/// Refuses a command that adds a character, because the order of the party decides the order of rolls.
fn check_adds_no_character(command: &EntryCommand) -> Result<(), Error> {
    fn adds_character(command: &Command) -> bool {
        matches!(command, Command::Add { .. })
            || matches!(command, Command::Together(commands) if commands.iter().any(adds_character))
    }
    if matches!(command, EntryCommand::Command(command) if adds_character(command)) {
        let error = error!(NotAllowed, "a character cannot join or be struck out in the past");
        return Err(error.with_hint("Add them now, or `retire` them").into());
    }
    Ok(())
}

/// Replaces an amendment's entry number, roll numbers and names with ids.
pub fn resolve_amendment(transaction: &Transaction, amendment: &Amendment) -> Result<ResolvedAmendment, Error> {
    let present = transaction.get_state()?;
    let number = amendment.number.unwrap_or(present.number);
    if number == 0 {
        bail!(NotAllowed, "there is no action to amend");
    }
    let (entry, past) = (transaction.get_entry(number)?, transaction.get_state_after(number - 1)?);
    let edit = match (amendment.has_corrections(), &amendment.insert, amendment.strike) {
        (true, None, false) => {
            let resolve_roll = |(roll_number, faces): &(usize, String)| {
                let (key, roll) = list_keyed_rolls(&entry.scenes, entry.get_origin())
                    .find(|(_, roll)| roll.number == *roll_number)
                    .ok_or_else(|| {
                        error!(
                            InvalidInput,
                            "{entry} has no roll {value}",
                            entry = entry.format_heading(),
                            value = roll_number
                        )
                    })?;
                let faces = roll
                    .dice
                    .parse_faces(faces)
                    .map_err(|error| error.with_context(format!("roll {roll_number}, {}", roll.name)))?;
                Ok::<_, Error>((key, RollResult { faces, typed: true, ..roll.clone() }))
            };
            if let Some(roll_number) = amendment.dice.iter().map(|(roll_number, _)| roll_number).duplicates().next() {
                return Err(error!(InvalidInput, "roll {value} is given twice", value = roll_number).into());
            }
            // The GM uses the characters' current names.
            let resolve_name = |name: &str| {
                let current_id =
                    present.party.find_character_index(name).ok().map(|index| present.party.characters[index].id);
                match current_id.filter(|id| past.party.get_character(*id).is_some()) {
                    Some(id) => Ok(format_reference(id)),
                    None => past
                        .party
                        .find_character_index(name)
                        .map(|index| format_reference(past.party.characters[index].id)),
                }
            };
            let changes = amendment.resolve_names(&entry.command, &past, &present.party, resolve_name)?.into();
            Edit::Correct { changes, rolls: amendment.dice.iter().map(resolve_roll).try_collect()? }
        }
        (false, Some(command), false) => {
            check_adds_no_character(command)?;
            let mut draft = create_draft(transaction, command.clone())?;
            if let EntryCommand::Command(command) = &mut draft.command {
                command.resolve_current_names(&present.rules, &present.party, &past.party);
            }
            Edit::Insert(draft)
        }
        (false, None, true) => check_adds_no_character(&entry.command).map(|()| Edit::Strike)?,
        (false, None, false) => bail!(InvalidInput, "say what to amend: an option, or a die"),
        _ => bail!(InvalidInput, "correct an entry, strike it or insert before it, one at a time"),
    };
    Ok(ResolvedAmendment { target: entry.id, edit })
}

pub fn apply_amendment(
    transaction: &Transaction,
    amendment: &mut ResolvedAmendment,
    hand: Hand,
) -> Result<AmendmentResult, Error> {
    let before = transaction.get_state()?;
    let number = transaction.find_entry_number(amendment.target)?.ok_or_else(|| {
        error!(NotAllowed, "the entry that this amendment is for is no longer in the log")
            .with_hint("Call the amendment off, or `redo` the entry")
    })?;
    let removed_rows: Vec<_> =
        (number..=before.number).map(|number| transaction.get_entry_row(number)).try_collect()?;
    let overrides = if let Edit::Correct { rolls, .. } = &amendment.edit { &rolls[..] } else { &[] };
    let mut replay = Replay::new(transaction, transaction.get_entry_row(number - 1)?, &removed_rows, hand, overrides)?;
    transaction.set_entries_live(&removed_rows, false)?;
    let later_count = removed_rows.len() - usize::from(!matches!(amendment.edit, Edit::Insert(_)));
    let mut struck = None;
    let mut summary = match &mut amendment.edit {
        Edit::Correct { changes, rolls } => {
            let past = replay.state.clone();
            replay.load_next_entry(|entry| Ok(changes.correct_entry(entry, &past, rolls)?))?;
            if let Some((entry, ..)) = replay.pop_next_entry()? {
                replay.commit_draft(&mut entry.to_draft(), None, true)?;
            }
            format!("amend {}", replay.entries[0].format_heading())
        }
        Edit::Insert(draft) => {
            replay.commit_draft(draft, None, true)?;
            format!("insert {}", replay.entries[0].format_heading())
        }
        Edit::Strike => {
            format!(
                "strike {}",
                struck.insert(replay.pop_next_entry()?.map(|(entry, ..)| entry.format_heading()).unwrap_or_default())
            )
        }
    };
    replay.finish()?;
    let Replay { added_rows, entries, dropped, .. } = replay;
    if !dropped.is_empty() {
        summary += &format!(" ({} changed or dropped)", format_count(dropped.len(), "later action"));
    }
    transaction.record_operation(OperationKind::Amend, &summary, &removed_rows, &added_rows)?;
    Ok(AmendmentResult {
        number,
        summary,
        deleted_heading: struck,
        entries,
        later_count,
        dropped,
        before,
        after: transaction.get_state()?,
    })
}

impl Transaction<'_> {
    /// How the last operation changed the present, if it was an amendment.
    pub fn get_last_amendment_changes(&self) -> Result<Option<Vec<StateChanges>>, Error> {
        let row = self.find_journal_row(self.get_revision()?)?.filter(|row| row.operation.kind == OperationKind::Amend);
        let replaced_row = row.and_then(|row| row.removed_rows.last().copied());
        replaced_row.map(|row| Ok(compare_states(&self.load_state(row)?, &self.get_state()?))).transpose()
    }
}
