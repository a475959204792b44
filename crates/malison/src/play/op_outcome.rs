//! What an op did, for its events.

use super::RollResult;
use crate::engine::{Change, ControlFlow, Game, Location, Op, Record, Sheet};

/// The state that an event needs and that is available only before the op is applied.
pub enum PriorState {
    /// A number's previous value, and its new value before clamping.
    Number {
        previous: i64,
        unbounded: i64,
        /// What the player believed it to be, if its track has a `seems`.
        believed: Option<i64>,
    },
    /// A record that is about to be removed.
    Record(Record),
    Nothing,
}

impl PriorState {
    pub fn capture_for_op(game: &Game, op: &Op, sheet: &Sheet, drawn: i64) -> Self {
        match op {
            Op::Change(change) => Self::Number {
                previous: change.location.get_value(sheet),
                unbounded: change.compute_unclamped(sheet, drawn),
                believed: get_believed_value(game, change, sheet),
            },
            Op::RemoveRecord { kind, cursor, .. } => {
                sheet.state.get_record(*kind, sheet.slots[*cursor]).cloned().map_or(Self::Nothing, Self::Record)
            }
            _ => Self::Nothing,
        }
    }
}

/// What the player believes the changed track to be, if that may differ from its value.
pub fn get_believed_value(game: &Game, change: &Change, sheet: &Sheet) -> Option<i64> {
    let Location::Slot(slot) = change.location else { return None };
    Some(game.tracks.get(slot).filter(|_| !change.secret)?.apparent_value.as_ref()?.evaluate(sheet))
}

/// The outcome of applying an op.
pub struct OpOutcome {
    pub drawn: i64,
    pub dice: Vec<RollResult>,
    pub flow: ControlFlow,
    pub prior_state: PriorState,
}
