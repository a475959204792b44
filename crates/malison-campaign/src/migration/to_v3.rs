//! Format 2 to 3: gives records ids, and rewrites each entry's command in resolved form.
//!
//! Each entry is played again on its own dice, which resolves its names and issues its ids. The stored sheets stay as
//! they are, apart from gaining those ids.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use malison::play::{
    Ask, Character, Command, EventGroup, Hand, IdAllocator, RollResult, format_reference, parse_reference,
};
use malison::{Rules, engine::Record};
use rusqlite::params;
use serde_json::{Value, from_value};

use crate::error::Error;
use crate::model::command::{Draft, EntryCommand};
use crate::model::request::{DiceInput, IdempotencyKey, RequestOptions, RequestStatus, RollReply, WriteRequest};
use crate::model::state::{Outcome, RowId, State};
use crate::operations::act::execute_draft;
use crate::operations::request::{answer_roll, submit_request};
use crate::storage::events::EventPage;
use crate::storage::packed::{Json, Packed};
use crate::storage::records::{Stored, StoredRef};
use crate::storage::transaction::Transaction;

pub fn convert_data(transaction: &Transaction) -> Result<(), Error> {
    let sql = transaction.sql;
    // A new database has no row in `campaign` yet.
    let query = "SELECT (SELECT coalesce(max(id), 0) FROM sheets) FROM campaign";
    let Some(last_old_sheet) = transaction.find_value::<RowId>(query, [])? else { return Ok(()) };
    sql.execute_batch(
        "UPDATE entries SET stable_id = id, summary = 'new';
         UPDATE campaign SET next_entry_id = (SELECT max(id) + 1 FROM entries),
             next_entity_id = (SELECT max(json_array_length(sheets)) + 1 FROM entries)",
    )?;
    // The journal says which entry each one followed, including those that were undone or replaced.
    let mut live: BTreeMap<i64, RowId> =
        [(0, sql.query_row("SELECT min(id) FROM entries", [], |row| row.get(0))?)].into();
    let mut converted = HashSet::new();
    let mut journal = sql.prepare("SELECT added FROM journal ORDER BY id")?;
    for added in journal.query_map([], |row| row.get::<_, Value>(0))? {
        for id in from_value::<Vec<RowId>>(added?)? {
            let number: i64 = sql.query_row("SELECT number FROM entries WHERE id = ?", [id], |row| row.get(0))?;
            if converted.insert(id) {
                let previous = live.get(&(number - 1)).ok_or_else(|| Error::damaged("its journal skips an entry"))?;
                convert_entry(transaction, &transaction.load_state(*previous)?, id)?;
            }
            live.insert(number, id);
        }
    }
    sql.execute("DELETE FROM sheets WHERE id <= ?", [last_old_sheet])?;
    convert_pending_request(transaction)
}

fn convert_entry(transaction: &Transaction, before: &State, id: RowId) -> Result<(), Error> {
    let (entry, mut after) = (transaction.load_entry(id)?, transaction.load_state(id)?);
    let mut draft = Draft { command: entry.command.clone(), entry_id: id, allocations: Vec::new() };
    if let EntryCommand::Command(Command::Step(step)) = &mut draft.command {
        step.resolution.duration = Some(entry.end - entry.start);
    }
    // Characters had their position in the party as their id.
    let new_characters = after.party.characters.iter().skip(before.party.characters.len());
    draft.allocations.extend(new_characters.map(|character| (Default::default(), character.id)));

    let answers =
        entry.scenes.iter().flat_map(EventGroup::iter_rolls).map(|roll| roll.faces.iter().join(" ")).collect();
    let hand = Hand { ask: Ask::All, answers, ..Hand::default() };
    let rules = matches!(entry.command, EntryCommand::Rules(_)).then(|| after.rules.clone());
    let replayed = execute_draft(transaction, &mut draft, before, hand, rules)
        .ok()
        .filter(|outcome| outcome.execution.check_dice_used().is_ok());

    let mut ids = IdAllocator::new(transaction.get_next_entity_id()?, &[]);
    let is_failed_reveal = replayed.is_none() && matches!(entry.command, EntryCommand::Command(Command::Reveal { .. }));
    for character in &mut after.party.characters {
        let parties = replayed
            .iter()
            .map(|outcome| (&outcome.execution.party, &*outcome.rules))
            .chain([(&before.party, &*before.rules)]);
        let sources =
            parties.filter_map(|(party, rules)| Some((party.get_character(character.id)?, rules))).collect_vec();
        copy_ids(character, &after.rules, &sources, &mut ids, is_failed_reveal);
    }
    transaction.reserve_entity_ids(ids.get_next_id())?;

    let is_same = |outcome: &&Outcome| {
        outcome.find_difference(&after).is_none() && outcome.execution.event_groups.len() == entry.scenes.len()
    };
    let reproduced = replayed.as_ref().filter(is_same);
    reproduced.map(|outcome| copy_origins(transaction, id, &outcome.execution.event_groups)).transpose()?;
    transaction.store_sheets(before, &mut after)?;
    let (command, allocations, sheets) =
        (Json(StoredRef(&draft.command)), Json(StoredRef(&draft.allocations)), Json(&after.sheet_rows));
    let values = params![command, entry.command.to_string(), reproduced.is_some(), allocations, sheets, id];
    let update =
        "UPDATE entries SET deed = ?, summary = ?, is_reproducible = ?, allocations = ?, sheets = ? WHERE id = ?";
    transaction.execute(update, values)
}

/// Gives a stored character the ids, reveals and timer origins of the first of `sources` that has them.
fn copy_ids(
    character: &mut Character,
    rules: &Rules,
    sources: &[(&Character, &Rules)],
    ids: &mut IdAllocator,
    keeps_old_reveals: bool,
) {
    let game = &character.get_ruleset(rules).game;
    // Format 2 revealed a record as `kind:local id:name`, which a later record could match.
    let (old_reveals, score_reveals): (HashSet<_>, HashSet<_>) =
        std::mem::take(&mut character.revealed).into_iter().partition(|secret| secret.contains(':'));
    character.revealed.extend(score_reveals);
    for (kind, records) in game.records.iter().zip(&mut character.sheet.state.records) {
        for Record { id: local_id, description, .. } in records {
            let source = sources.iter().find_map(|(source, rules)| {
                let record = source
                    .sheet
                    .state
                    .get_record(source.get_ruleset(rules).game.find_record_kind(&kind.key)?, *local_id)?;
                (record.description.name == description.name).then_some(&record.description)
            });
            let description = Arc::make_mut(description);
            (description.id, description.source) =
                source.map_or_else(|| (ids.allocate(Default::default()), 0), |source| (source.id, source.source));
            if keeps_old_reveals && old_reveals.contains(&format!("{}:{local_id}:{}", kind.key, description.name)) {
                character.revealed.insert(format_reference(description.id));
            }
        }
    }
    let Some((source, source_rules)) = sources.first() else { return };
    if !keeps_old_reveals {
        character.revealed.extend(source.revealed.iter().filter(|secret| parse_reference(secret).is_some()).cloned());
    }
    if source_rules.packs() == rules.packs() {
        let running = character.sheet.state.timers.iter().map(|timer| (timer.kind, timer.record));
        character.timer_origins =
            running.filter_map(|timer| Some((timer, *source.timer_origins.get(&timer)?))).collect();
    }
}

/// Gives the stored events of an entry the origins that they have when it is played again.
fn copy_origins(transaction: &Transaction, entry: RowId, groups: &[EventGroup]) -> Result<(), Error> {
    if groups.iter().all(|group| group.origin.is_none()) {
        return Ok(());
    }
    let mut query = transaction.sql.prepare_cached("SELECT id FROM passages WHERE entry = ?")?;
    for id in query.query_map([entry], |row| row.get::<_, RowId>(0))?.collect_vec() {
        let id = id?;
        let Packed(mut page): EventPage = transaction.query_value("SELECT packed FROM passages WHERE id = ?", [id])?;
        page.iter_mut().for_each(|(index, Stored(group))| group.origin = groups[*index].origin);
        let page = page.iter().map(|(index, Stored(group))| (index, StoredRef(group))).collect_vec();
        transaction.execute("UPDATE passages SET packed = ? WHERE id = ?", params![Packed(page), id])?;
    }
    Ok(())
}

/// Submits the waiting request again, with the dice typed so far as its answers.
fn convert_pending_request(transaction: &Transaction) -> Result<(), Error> {
    let pending = transaction.find_value::<Json<[Value; 2]>>("DELETE FROM pending RETURNING json", [])?;
    let Some(Json([pending, prompt])) = pending else { return Ok(()) };
    let rolls = from_value::<Vec<(Value, Stored<RollResult>)>>(pending["attempt"]["kept"].clone())?;
    let dice = DiceInput {
        ask: from_value(pending["attempt"]["ask"].clone())?,
        preset_faces: from_value(pending["attempt"]["ahead"].clone())?,
        answers: rolls.iter().map(|(_, Stored(roll))| roll.faces.iter().join(" ")).collect(),
        seed: None,
    };
    let request = match pending["order"].get("act") {
        Some(command) => WriteRequest::Act(from_value::<Stored<_>>(command.clone())?.0),
        None => WriteRequest::Amend(Box::new(from_value::<Stored<_>>(pending["order"]["amend"].clone())?.0)),
    };
    let key = pending["key"].as_str();
    transaction.delete_idempotency_key(key)?;
    let idempotency_key = key.map(|key| IdempotencyKey { key: key.into(), fingerprint: String::new() });
    let options = RequestOptions { dice, expected_revision: None, idempotency_key, can_suspend: true };
    let result = transaction.with_savepoint(|| match submit_request(transaction, request, options)? {
        RequestStatus::Waiting(pending_roll) => {
            answer_roll(transaction, &pending_roll.ticket, RollReply::Delegate(prompt["handed"] == true)).map(drop)
        }
        RequestStatus::Done(_) => Err(Error::stale()),
    });
    // A request that cannot wait at the same roll is dropped. It has had no effect.
    result.or_else(|error| if error.is_refusal() { Ok(()) } else { Err(error) })
}
