//! The mechanism of ongoing exposures: where several overlap, only the worst is tested.

use super::{Expr, Record, RecordKindId, Sheet, Slot, TimerId};
use crate::time::Seconds;

/// Skip this exposure's next test: an overlapping test covered it.
const COVERED: i64 = 1;
/// Another exposure skipped its test in favour of this one, so this one's next test cannot be skipped in turn.
const MUST_TEST: i64 = 2;
/// The exposure's first interval has elapsed.
const FIRST_INTERVAL_ELAPSED: i64 = 4;

/// Decides whether an exposure whose test has fallen due is the one to roll.
#[derive(Clone, Debug, PartialEq)]
pub struct Overlap {
    /// The kind of record that holds the exposures.
    pub kind: RecordKindId,
    /// The slot with the id of the exposure that is due.
    pub cursor: Slot,
    /// The index of the record field that stores the bit flags.
    pub flags: usize,
    /// The timer of each exposure's tests.
    pub timer: TimerId,
    /// Each exposure's test interval.
    pub interval: Expr,
    /// Each exposure's modifier. The lowest is the worst.
    pub rank: Expr,
    /// What this test alone adds to its rank.
    pub rank_modifier: Expr,
    /// The duration that this test covers. If it is 0, as for a wound, the test is always rolled.
    pub duration: Expr,
    /// How far ahead a test can cover another's: the game's `overlap_window`.
    pub window: Seconds,
}

impl Overlap {
    pub(super) fn apply(&self, sheet: &mut Sheet) -> bool {
        let id = sheet.slots[self.cursor];
        let Some(due_record) = sheet.state.get_record(self.kind, id) else { return false };
        let (flags, duration) = (due_record.fields[self.flags], self.duration.evaluate(sheet));
        let rank = (
            self.rank.evaluate_with_record(sheet, Some(due_record)).saturating_add(self.rank_modifier.evaluate(sheet)),
            id,
        );
        let window = self.window.max(self.interval.evaluate_with_record(sheet, Some(due_record)));

        let others = sheet.state.records[self.kind].iter().filter(|other| other.id != id);
        let ranked = others.map(|other| ((self.rank.evaluate_with_record(sheet, Some(other)), other.id), other));
        let (worse, milder): (Vec<_>, Vec<_>) = ranked.partition(|(other_rank, _)| *other_rank < rank);
        let worst =
            worse.iter().map(|(other_rank, _)| *other_rank).min().filter(|_| duration > 0 && flags & MUST_TEST == 0);
        let is_covered = flags & COVERED != 0 && duration > 0;
        let flag_updates: Vec<(i64, i64)> = match worst {
            _ if is_covered => Vec::new(),
            Some((_, worst)) => vec![(worst, MUST_TEST)],
            None => {
                let equal = worse.iter().filter(|((other_rank, _), _)| duration == 0 && *other_rank == rank.0);
                let covered_records =
                    milder.iter().chain(equal).filter(|(_, other)| self.is_covered(sheet, other, duration, window));
                covered_records.map(|(_, other)| (other.id, COVERED)).collect()
            }
        };

        for record in &mut sheet.state.records[self.kind] {
            if record.id == id {
                record.fields[self.flags] = FIRST_INTERVAL_ELAPSED;
            } else if let Some((_, flag)) = flag_updates.iter().find(|(record_id, _)| *record_id == record.id) {
                record.fields[self.flags] |= flag;
            }
        }
        !is_covered && worst.is_none()
    }

    /// Whether the last `duration` seconds lie in the interval that the next test of `other` covers.
    fn is_covered(&self, sheet: &Sheet, other: &Record, duration: Seconds, window: Seconds) -> bool {
        let Some(deadline) = sheet.state.get_deadline(self.timer, other.id) else { return false };
        let remaining = deadline - sheet.state.now;
        let elapsed = self.interval.evaluate_with_record(sheet, Some(other)).saturating_sub(remaining);
        remaining <= window && (other.fields[self.flags] & FIRST_INTERVAL_ELAPSED == 0 || elapsed >= duration.max(1))
    }
}
