//! Replays entries with their recorded rolls, after an earlier entry has changed.

use std::collections::VecDeque;
use std::sync::Arc;

use itertools::Itertools;
use malison::Rules;
use malison::engine::EntityId;
use malison::play::{Ask, Command, EventGroup, Hand, Origin, RollKey, RollResult, Step, list_keyed_rolls};
use malison::time::Seconds;

use super::dice_pool::DicePool;
use crate::error::Error;
use crate::model::command::{Draft, EntryCommand};
use crate::model::entry::Entry;
use crate::model::state::{Outcome, RowId, State};
use crate::storage::transaction::Transaction;

/// The maximum number of entries kept for the report, so that memory use does not grow with the replay's length.
const MAX_REPORTED_ENTRIES: usize = 30;
/// The maximum number of rounds of matching unused dice to new rolls in one entry. A match can change later rolls.
const MAX_MATCHING_ROUNDS: usize = 4;

/// An entry, the rows of its predecessor and of itself, and the characters who acted in it.
type QueuedEntry = (Entry, [RowId; 2], Vec<EntityId>);

/// A replay in progress.
pub struct Replay<'a> {
    transaction: &'a Transaction<'a>,
    /// The state after the last entry that was written.
    pub state: State,
    /// The GM's input for new rolls. Its `recorded_rolls` is unused: those are in `overrides`.
    input: Hand,
    /// Dice that replace recorded ones.
    overrides: Vec<(RollKey, RollResult)>,
    pool: DicePool,
    /// Entries whose dice are in the pool, with their row ids and without their events.
    loaded: VecDeque<(RowId, Entry, Vec<EntityId>)>,
    unloaded: VecDeque<RowId>,
    /// The row of the entry before the next one, and the recorded end of the last one loaded.
    previous_row: RowId,
    loaded_end: Seconds,
    /// The minimum time shift of any entry so far. It is 0 or negative.
    min_shift: Seconds,
    next_id: EntityId,
    pub added_rows: Vec<RowId>,
    pub entries: Vec<Entry>,
    /// Each entry that could not be replayed in full, with the reason.
    pub dropped: Vec<String>,
}

fn list_actors(groups: &[EventGroup]) -> Vec<EntityId> {
    groups.iter().filter(|group| !group.timed).map(|group| group.who).unique().collect()
}

impl<'a> Replay<'a> {
    /// Prepares to replay `rows`, which follow `previous_row`. `overrides` replace the recorded dice with their keys.
    pub fn new(
        transaction: &'a Transaction,
        previous_row: RowId,
        rows: &[RowId],
        mut input: Hand,
        overrides: &[(RollKey, RollResult)],
    ) -> Result<Self, Error> {
        let state = transaction.load_state(previous_row)?;
        Ok(Self {
            overrides: overrides.iter().cloned().chain(input.recorded_rolls.drain()).collect(),
            pool: DicePool::default(),
            loaded: VecDeque::new(),
            unloaded: rows.iter().copied().collect(),
            loaded_end: state.party.now,
            min_shift: 0,
            next_id: transaction.get_next_entity_id()?,
            added_rows: Vec::new(),
            entries: Vec::new(),
            dropped: Vec::new(),
            transaction,
            state,
            input,
            previous_row,
        })
    }

    /// Loads the dice of one more entry, after `edit` has had the chance to change its events.
    pub fn load_next_entry(&mut self, edit: impl FnOnce(&mut Entry) -> Result<(), Error>) -> Result<(), Error> {
        let Some(row) = self.unloaded.pop_front() else { return Ok(()) };
        let mut entry = self.transaction.load_entry(row)?;
        edit(&mut entry)?;
        let groups = std::mem::take(&mut entry.scenes);
        self.pool.load_entry_rolls(
            list_keyed_rolls(&groups, entry.get_origin()).map(|(key, roll)| (key, roll.clone())).collect(),
        );
        self.pool.rolls.extend(self.overrides.iter().cloned());
        self.loaded_end = entry.end;
        self.loaded.push_back((row, entry, list_actors(&groups)));
        Ok(())
    }

    /// Takes the next entry out of the queue.
    pub fn pop_next_entry(&mut self) -> Result<Option<QueuedEntry>, Error> {
        if self.loaded.is_empty() {
            self.load_next_entry(|_| Ok(()))?;
        }
        let Some((row, entry, actors)) = self.loaded.pop_front() else { return Ok(None) };
        self.pool.begin_entry();
        self.min_shift = self.min_shift.min(self.state.party.now - entry.start);
        Ok(Some((entry, [std::mem::replace(&mut self.previous_row, row), row], actors)))
    }

    /// Replays every remaining entry, and checks that all of the GM's dice were used.
    pub fn finish(&mut self) -> Result<(), Error> {
        while let Some((entry, rows, actors)) = self.pop_next_entry()? {
            self.replay_entry(&entry, rows, &actors)?;
        }
        match self.input.preset_faces.iter().chain(&self.input.answers).join(", ") {
            unused if unused.is_empty() => self.transaction.reserve_entity_ids(self.next_id),
            unused => malison::bail!(
                InvalidInput,
                "more dice were given than the amendment newly rolls; left over: {value}",
                value = unused
            ),
        }
    }

    /// Replays `entry` unchanged, or else without the characters who can no longer act, or else as only its duration.
    fn replay_entry(
        &mut self,
        entry: &Entry,
        [previous_row, row]: [RowId; 2],
        actors: &[EntityId],
    ) -> Result<(), Error> {
        // A change of rules over the same packs gives the same packs, with no check that may since have become stricter.
        let is_same_change = matches!(entry.command, EntryCommand::Rules(_))
            && self.transaction.load_rules(previous_row)?.packs() == self.state.rules.packs();
        let known_rules = is_same_change.then(|| self.transaction.load_rules(row)).transpose()?;
        let reason = match self.commit_draft(&mut entry.to_draft(), known_rules, entry.amended) {
            Err(error) if error.is_refusal() => error,
            result => {
                let new_actors = result?;
                let absent = actors
                    .iter()
                    .filter(|id| !new_actors.contains(id))
                    .filter_map(|id| self.state.party.get_character(*id));
                let names = absent.map(|character| &character.name).join(", ");
                let is_step =
                    matches!(&entry.command, EntryCommand::Command(Command::Step(step)) if !step.is_advance());
                self.dropped.extend(
                    (is_step && !names.is_empty())
                        .then(|| format!("{}: {names} can no longer take part", entry.format_heading())),
                );
                return Ok(());
            }
        };
        self.dropped.push(format!("{}: {reason}", entry.format_heading()));
        for command in self.list_fallbacks(entry) {
            match self.commit_draft(&mut Draft { command, ..entry.to_draft() }, None, entry.amended) {
                Err(error) if error.is_refusal() => {}
                result => return result.map(drop),
            }
        }
        Ok(())
    }

    fn list_fallbacks(&mut self, entry: &Entry) -> Vec<EntryCommand> {
        let EntryCommand::Command(command) = &entry.command else { return Vec::new() };
        let mut is_possible = |command: &Command| {
            self.execute_draft(&mut Draft { command: command.clone().into(), ..entry.to_draft() }, None, false).is_ok()
        };
        let partial = match command {
            Command::Step(step) if !step.is_advance() => {
                let restrict = |who: Vec<String>| {
                    let own = step.own.clone().into_iter().filter(|(name, _)| who.contains(name)).collect();
                    Command::Step(Step { who, own, ..step.clone() })
                };
                let eligible = step
                    .who
                    .iter()
                    .filter(|name| is_possible(&restrict(vec![name.to_string()])))
                    .cloned()
                    .collect_vec();
                (!eligible.is_empty()).then(|| restrict(eligible))
            }
            Command::Together(commands) => {
                let mut possible = Vec::new();
                for command in commands {
                    possible.push(command.clone());
                    if !is_possible(&Command::Together(possible.clone())) {
                        possible.pop();
                    }
                }
                (!possible.is_empty()).then_some(Command::Together(possible))
            }
            _ => None,
        };
        let advance = Command::Step(Step::advance(&format!("{} seconds", entry.end - entry.start)));
        partial.into_iter().chain((entry.end > entry.start).then_some(advance)).map(EntryCommand::from).collect()
    }

    /// Executes `draft` and appends it to the log. Returns the ids of its actors.
    pub fn commit_draft(
        &mut self,
        draft: &mut Draft,
        known_rules: Option<Arc<Rules>>,
        is_amended: bool,
    ) -> Result<Vec<EntityId>, Error> {
        let origin = Origin { entry: draft.entry_id, start: self.state.party.now };
        let uses_input = self.input.ask != Ask::Never || !self.input.preset_faces.is_empty();
        self.input.seed = self.input.seed.wrapping_add(1);
        self.pool.rolls.extend(self.overrides.iter().cloned());
        let mut round_count = 0;
        let (mut executed_draft, mut outcome) = loop {
            let mut trial = draft.clone();
            let outcome = self.execute_draft(&mut trial, known_rules.clone(), false)?;
            round_count += 1;
            // A roll that now falls in this entry may have been recorded in a later one.
            let mut has_loaded = false;
            while self.loaded_end < outcome.execution.party.now - self.min_shift
                && !self.unloaded.is_empty()
                && outcome.execution.party.now > origin.start
            {
                self.load_next_entry(|_| Ok(()))?;
                has_loaded = true;
            }
            if !has_loaded
                && (round_count > MAX_MATCHING_ROUNDS
                    || !self.pool.reassign_unused(&outcome.execution.event_groups, origin))
            {
                break (trial, outcome);
            }
        };
        if uses_input {
            outcome = self.execute_draft(draft, Some(outcome.rules), true)?;
            executed_draft = draft.clone();
            (self.input.preset_faces, self.input.answers) =
                (outcome.execution.unused_faces.clone(), outcome.execution.unused_answers.clone());
        }
        self.pool.remove_used(&outcome.execution.event_groups, origin);
        self.pool.remove_expired(&outcome.execution.party);
        let (entry, mut after) = self.state.build_next_entry(executed_draft, outcome, is_amended);
        self.added_rows.push(self.transaction.append_entry(&self.state, &entry, &mut after)?);
        self.state = after;
        let actors = list_actors(&entry.scenes);
        self.entries.extend((self.entries.len() < MAX_REPORTED_ENTRIES).then_some(entry));
        Ok(actors)
    }

    /// Executes `draft` without writing it. New rolls are generated, unless `uses_input`.
    fn execute_draft(
        &mut self,
        draft: &mut Draft,
        known_rules: Option<Arc<Rules>>,
        uses_input: bool,
    ) -> Result<Outcome, Error> {
        let mut hand = if uses_input { self.input.clone() } else { Hand::seeded(self.input.seed) };
        hand.recorded_rolls = std::mem::take(&mut self.pool.rolls);
        let outcome = self.state.execute_draft(draft, &mut hand, known_rules, &mut self.next_id);
        self.pool.rolls = hand.recorded_rolls;
        outcome
    }
}
