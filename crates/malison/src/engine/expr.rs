//! Integer expressions over a sheet and dice.

use std::sync::Arc;

use super::{Description, EntityId, Record, RecordKindId, Sheet, Slot, TimerId};
use crate::dice::{DiceRoll, Operator, Pmf, RollSource};
use crate::names;

/// A compiled expression. Only [`Expr::Binary`] and the branches of [`Expr::Choose`] may contain dice.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    /// A constant.
    Number(i64),
    /// Dice.
    Roll(DiceRoll),
    /// A track or a local variable.
    Slot(Slot),
    /// A record's field, or 0 if the record does not exist.
    Field(RecordKindId, Cursor, usize),
    /// The game clock.
    Now,
    /// The time until a timer fires, or -1 if it is not running.
    TimeRemaining(TimerId, Option<Cursor>),
    /// A binary operation.
    Binary(Operator, Box<Expr>, Box<Expr>),
    /// The branch whose index is the first expression's value, or else the last.
    Choose(Box<Expr>, Vec<Expr>),
    /// An expression aggregated over every record of a kind, with each in turn as [`Cursor::Current`].
    Aggregate(RecordKindId, Fold, Box<Expr>),
    /// The id of the record after the one whose id is in the slot, or 0.
    NextRecord(RecordKindId, Slot),
    /// Whether the record whose id is in the slot has this name.
    HasName(RecordKindId, Slot, NameSource),
}

/// A reference to a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cursor {
    /// The record whose id is in this slot.
    Slot(Slot),
    /// The current record of an iteration.
    Current,
}

/// How [`Expr::Aggregate`] combines its values. With no records, both give 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    /// The total.
    Sum,
    /// The minimum.
    Min,
}

/// Where a record's name comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum NameSource {
    /// This description.
    Literal(Arc<Description>),
    /// The name of the record whose id is in the slot.
    FromRecord(RecordKindId, Slot),
    /// The records with these ids, which are sorted. It selects records, and never names a new one.
    Ids(Arc<[EntityId]>),
}

impl NameSource {
    /// The description for a new record.
    pub fn resolve_description(&self, sheet: &Sheet) -> Arc<Description> {
        match self {
            Self::Literal(description) => description.clone(),
            Self::FromRecord(kind, slot) => {
                let record = sheet.state.get_record(*kind, sheet.slots[*slot]);
                let derive = |source: &Description| Description {
                    name: source.name.clone(),
                    source: source.get_subject_id(),
                    ..Description::default()
                };
                Arc::new(record.map(|record| derive(&record.description)).unwrap_or_default())
            }
            Self::Ids(_) => Arc::default(),
        }
    }

    fn matches_record(&self, candidate: &Description, sheet: &Sheet) -> bool {
        match self {
            Self::Literal(literal) => names::names_match(&candidate.name, &literal.name),
            Self::FromRecord(kind, slot) => (sheet.state.get_record(*kind, sheet.slots[*slot]))
                .is_some_and(|other| candidate.has_same_subject(&other.description)),
            Self::Ids(ids) => ids.binary_search(&candidate.id).is_ok(),
        }
    }
}

impl Cursor {
    pub(super) fn find_record<'a>(
        self,
        kind: RecordKindId,
        sheet: &'a Sheet,
        current_record: Option<&'a Record>,
    ) -> Option<&'a Record> {
        match self {
            Self::Slot(slot) => sheet.state.get_record(kind, sheet.slots[slot]),
            Self::Current => current_record,
        }
    }
}

impl Expr {
    /// Builds a binary expression, with constant folding.
    pub fn join(self, operator: Operator, other: Self) -> Self {
        use Operator::{Add, And, Divide, Multiply, Or, Subtract};
        match (self, operator, other) {
            (Self::Number(a), _, Self::Number(b)) => Self::Number(operator.apply(a, b)),
            (Self::Number(0), Multiply | And, _) | (_, Multiply | And, Self::Number(0)) => Self::Number(0),
            (Self::Number(constant), Or, _) | (_, Or, Self::Number(constant)) if constant != 0 => Self::Number(1),
            (Self::Number(0), Add, operand) | (operand, Add | Subtract, Self::Number(0)) => operand,
            (Self::Number(1), Multiply, operand) | (operand, Multiply | Divide, Self::Number(1)) => operand,
            (a, _, b) => Self::Binary(operator, Box::new(a), Box::new(b)),
        }
    }

    /// Selects a branch by this expression's value. An index out of range selects the last, so `[no, yes]` is an `if`.
    pub fn choose(self, mut branches: Vec<Self>) -> Self {
        match self {
            Self::Number(index) => branches.swap_remove(Self::get_branch_index(index, branches.len())),
            _ if branches.iter().all(|branch| *branch == branches[0]) => branches.swap_remove(0),
            index => Self::Choose(Box::new(index), branches),
        }
    }

    /// `index` if it is in `0..count`, and otherwise `count - 1`.
    pub fn get_branch_index(index: i64, count: usize) -> usize {
        usize::try_from(index).map_or(count - 1, |index| index.min(count - 1))
    }

    /// The value, if the expression is a constant.
    pub fn as_constant(&self) -> Option<i64> {
        if let Self::Number(value) = self { Some(*value) } else { None }
    }

    /// Whether it contains dice.
    pub fn has_dice(&self) -> bool {
        match self {
            Self::Roll(_) => true,
            Self::Binary(_, a, b) => a.has_dice() || b.has_dice(),
            Self::Choose(_, branches) => branches.iter().any(Self::has_dice),
            _ => false,
        }
    }

    /// The value of an expression without dice.
    #[inline]
    pub fn evaluate(&self, sheet: &Sheet) -> i64 {
        self.evaluate_with_record(sheet, None)
    }

    /// The value of an expression without dice, with `current_record` as [`Cursor::Current`].
    #[inline(always)]
    pub fn evaluate_with_record(&self, sheet: &Sheet, current_record: Option<&Record>) -> i64 {
        match self {
            Self::Number(value) => *value,
            Self::Slot(slot) => sheet.slots[*slot],
            Self::Binary(operator, a, b) => Self::evaluate_binary(*operator, a, b, sheet, current_record),
            _ => self.evaluate_lookup(sheet, current_record),
        }
    }

    /// Most expressions are only arithmetic, which is much faster in a function separate from the lookups.
    fn evaluate_binary(operator: Operator, a: &Self, b: &Self, sheet: &Sheet, current_record: Option<&Record>) -> i64 {
        operator.apply(a.evaluate_with_record(sheet, current_record), b.evaluate_with_record(sheet, current_record))
    }

    #[inline(never)]
    fn evaluate_lookup(&self, sheet: &Sheet, current_record: Option<&Record>) -> i64 {
        let state = &sheet.state;
        match self {
            Self::Number(_) | Self::Slot(_) | Self::Binary(..) => self.evaluate_with_record(sheet, current_record),
            Self::Roll(_) => unreachable!("pack validation rejects dice in conditions, targets and texts"),
            Self::Field(kind, cursor, field) => {
                cursor.find_record(*kind, sheet, current_record).map_or(0, |record| record.fields[*field])
            }
            Self::Now => state.now,
            Self::TimeRemaining(timer, cursor) => {
                let record = match cursor {
                    None => 0,
                    Some(Cursor::Slot(slot)) => sheet.slots[*slot],
                    Some(Cursor::Current) => current_record.map_or(0, |record| record.id),
                };
                state.get_deadline(*timer, record).map_or(-1, |deadline| (deadline - state.now).max(0))
            }

            Self::Choose(index, branches) => branches
                [Self::get_branch_index(index.evaluate_with_record(sheet, current_record), branches.len())]
            .evaluate_with_record(sheet, current_record),
            Self::Aggregate(kind, fold, inner) => {
                let values = state.records[*kind].iter().map(|record| inner.evaluate_with_record(sheet, Some(record)));
                match fold {
                    Fold::Sum => values.fold(0, i64::saturating_add),
                    Fold::Min => values.min().unwrap_or(0),
                }
            }
            Self::NextRecord(kind, slot) => {
                let records = &state.records[*kind];
                records.get(records.partition_point(|record| record.id <= sheet.slots[*slot])).map_or(0, |next| next.id)
            }
            Self::HasName(kind, slot, name_source) => {
                let has_name = |record: &Record| name_source.matches_record(&record.description, sheet);
                i64::from(state.get_record(*kind, sheet.slots[*slot]).is_some_and(has_name))
            }
        }
    }

    /// Evaluates once, calling `roll_dice` for each group of dice.
    pub fn roll<E>(&self, sheet: &Sheet, roll_dice: &mut impl RollSource<E>) -> Result<i64, E> {
        match self {
            Self::Roll(roll) => roll.roll(roll_dice),
            Self::Binary(operator, a, b) => Ok(operator.apply(a.roll(sheet, roll_dice)?, b.roll(sheet, roll_dice)?)),
            Self::Choose(index, branches) => {
                branches[Self::get_branch_index(index.evaluate(sheet), branches.len())].roll(sheet, roll_dice)
            }
            _ => Ok(self.evaluate(sheet)),
        }
    }

    /// The distribution of results, or `None` if it exceeds the size limits of [`Pmf`].
    pub fn compute_pmf(&self, sheet: &Sheet) -> Option<Pmf> {
        match self {
            Self::Roll(roll) => Pmf::from_roll(*roll),
            _ if !self.has_dice() => Some(Pmf::from_constant(self.evaluate(sheet))),
            Self::Binary(operator, a, b) => {
                a.compute_pmf(sheet)?.combine(&b.compute_pmf(sheet)?, |a, b| operator.apply(a, b))
            }
            Self::Choose(index, branches) => {
                branches[Self::get_branch_index(index.evaluate(sheet), branches.len())].compute_pmf(sheet)
            }
            _ => unreachable!("no other `Expr` variant contains dice"),
        }
    }
}
