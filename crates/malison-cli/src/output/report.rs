//! The results of actions and amendments.

use std::io;

use anyhow::Result;
use malison::play::Command;
use malison::time::format_timestamp;
use malison_app::{ActionReport, AmendmentReport, Entry, EntryCommand, Snapshot, StateChanges};
use serde_json::json;

use super::events::EventPrinter;
use super::terminal::{BOLD, DIM, Output, PLAIN, WARNING, join_with_dots};

/// Prints an entry's events. Returns whether they were condensed to a digest.
pub fn print_entry(out: &mut Output, entry: &Entry, snapshot: &Snapshot, shows_rolls: bool) -> io::Result<bool> {
    if entry.scenes.is_empty() {
        let has_time_passed =
            entry.end > entry.start && !matches!(entry.command, EntryCommand::Command(Command::Clock { .. }));
        out.print_text(
            PLAIN,
            if has_time_passed { "Nothing happens.".into() } else { format!("Done: {}.", entry.summary) },
        )?;
    }
    EventPrinter {
        groups: &entry.scenes,
        start: entry.start,
        end: entry.end,
        rules: &snapshot.rules,
        party: &snapshot.party,
    }
    .print_events(out, shows_rolls)
}

pub fn print_action(out: &mut Output, report: &ActionReport, shows_rolls: bool) -> Result<()> {
    let ActionReport { entry, after, standing_alerts } = report;
    if out.json {
        return out.print_result(&json!({ "entry": entry, "characters": after.view_party().characters }), |_| Ok(()));
    }
    let is_digest = print_entry(out, entry, after, shows_rolls)?;
    for (alert, names) in standing_alerts {
        out.print_text(WARNING, format!("All this while, {}: {alert}", names.join(", ")))?;
    }
    let hint = if is_digest { format!(" Every roll: malison log {} --rolls", entry.number) } else { String::new() };
    Ok(out.print_text(DIM, format!("Entry {}. It is {}.{hint}", entry.number, format_timestamp(entry.end)))?)
}

pub fn print_amendment(out: &mut Output, report: &AmendmentReport, shows_rolls: bool) -> Result<()> {
    let AmendmentReport { number, struck, entries, dropped, changes, changed_ids, after, .. } = report;
    if out.json {
        let characters = after.view_party().characters;
        let json = json!({ "struck": struck, "entries": entries, "dropped": dropped, "changes": changes, "now": after.party.now, "characters": characters });
        return out.print_result(&json, |_| Ok(()));
    }
    if let Some(struck) = struck {
        let renumbering = if entries.is_empty() { "" } else { ". The later entries move up by one" };
        out.print_text(WARNING, format!("Struck out: {struck}{renumbering}."))?;
    }
    for (index, mut entry) in entries.iter().cloned().enumerate() {
        // The rolls of characters that the amendment does not affect are unchanged, so they are omitted.
        entry.scenes.retain(|group| changed_ids.contains(&group.who) || index == 0 && changed_ids.is_empty());
        out.print_text(BOLD, entry.format_heading())?;
        if !entry.scenes.is_empty() {
            print_entry(out, &entry, after, shows_rolls)?;
        }
    }
    match after.number - number + 1 - entries.len() as i64 {
        0 => {}
        omitted_count => out.print_text(DIM, format!("And {omitted_count} more."))?,
    }
    dropped.iter().try_for_each(|reason| out.print_text(WARNING, format!("No longer as it was: {reason}")))?;
    out.print_text(BOLD, "What changes")?;
    for StateChanges { name, changes } in changes {
        let changes = join_with_dots(changes.iter().map(|change| (PLAIN, change.clone())));
        out.print_line(2, [(BOLD, format!("{name}: "))].into_iter().chain(changes))?;
    }
    if changes.is_empty() {
        out.print_line(2, [(PLAIN, "Nothing.".into())])?;
    }
    Ok(())
}
