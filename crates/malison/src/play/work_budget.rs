//! The limits on the work of one command.

use super::{EventKind, Halt, RollResult};
use crate::engine::{Access, Op, Sheet, Var};
use crate::error;

/// The maximum number of effects that one command may run, and of event groups and events that it may emit.
const MAX_EFFECTS: usize = 30_000_000;
const MAX_EVENTS: usize = 750_000;

/// Counts the work of a command, so that no pack can make it run indefinitely.
#[derive(Default)]
pub struct WorkBudget {
    pub effect_count: usize,
    record_read_count: usize,
    pub event_count: usize,
}

impl WorkBudget {
    /// An op may scan every record of a kind. Computing its read set is slow, so only one op in this many is sampled.
    const SAMPLE_INTERVAL: usize = 61;

    pub fn charge_op(&mut self, op: &Op, sheet: &Sheet) {
        self.effect_count += 1;
        if self.effect_count.is_multiple_of(Self::SAMPLE_INTERVAL) {
            let count_records = |var| if let Var::Records(kind) = var { sheet.state.records[kind].len() } else { 0 };
            self.record_read_count +=
                Self::SAMPLE_INTERVAL * Access::from_op(op).reads.into_iter().map(count_records).sum::<usize>();
        }
    }

    /// Events stay in memory, so a long text counts as several events.
    pub fn charge_event(&mut self, kind: &EventKind) {
        let text_length =
            if let EventKind::Told { text } | EventKind::Row { result: text, .. } = kind { text.len() } else { 0 };
        self.event_count += 1 + text_length / 400;
    }

    /// Rolls also stay in memory, so they count as events in proportion to their size.
    pub fn charge_rolls(&mut self, rolls: &[RollResult]) {
        self.event_count += rolls.iter().map(|roll| 16 + roll.faces.len()).sum::<usize>() / 64;
    }

    /// Returns an error if a limit has been exceeded.
    pub fn check_limits(&self) -> Result<(), Halt> {
        match (self.effect_count + self.record_read_count / 128, self.event_count) {
            (_, event_count) if event_count > MAX_EVENTS => Err(build_work_budget_error(MAX_EVENTS, "events")),
            (effect_count, _) if effect_count > MAX_EFFECTS => Err(build_work_budget_error(MAX_EFFECTS, "effects")),
            _ => Ok(()),
        }
    }
}

pub fn build_work_budget_error(limit: usize, unit: &str) -> Halt {
    error!(
        LimitExceeded,
        "the command exceeded its work budget (the limit is {limit} {unit})",
        limit = limit,
        unit = unit
    )
    .with_hint("Split it into shorter steps")
    .into()
}
