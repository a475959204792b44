//! The primitive operations that every rule compiles to.

use std::sync::Arc;

use super::{Expr, FateId, Kind, NameSource, Overlap, RecordKindId, Sheet, Slot, Table, Test, Text, Timer, TimerId};
use crate::dice::{DASHES, Pmf};
use crate::time::Seconds;

/// Effects that happen in order.
pub type Block = Vec<Effect>;

/// One step of a rule, and the branches that it chooses among.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// The operation.
    pub op: Op,
    /// The branches that `op` selects from.
    pub arms: Vec<Block>,
}

impl From<Op> for Effect {
    fn from(op: Op) -> Self {
        Self { op, arms: Vec::new() }
    }
}

/// The operation of one effect. A record is identified by its kind and the slot that holds its id.
#[derive(Clone, Debug, PartialEq)]
pub enum Op {
    /// Changes a number.
    Change(Arc<Change>),
    /// Runs the arm whose index is the expression's value, or else the last. The arms of an `if` are `[else, then]`.
    Choose(Expr),
    /// Repeats its one arm while the expression is nonzero.
    While(Expr),
    /// Rolls against a target, and runs the arm of the band.
    Test(Arc<Test>),
    /// Rolls on a table, and runs the arm of the row.
    Table(Arc<Table>),
    /// Starts a timer.
    StartTimer(Arc<TimerStart>),
    /// Stops a timer: the character's own, or that of the record in the slot.
    CancelTimer(TimerId, Option<Slot>),
    /// Adds a record, and puts its id in the slot.
    AddRecord {
        /// The kind of record.
        kind: RecordKindId,
        /// The slot that receives its id.
        cursor: Slot,
        /// The source of its name.
        naming: NameSource,
        /// Whether the player knows of it.
        known: bool,
        /// The number of its fields.
        field_count: usize,
    },
    /// Removes a record and its timers.
    RemoveRecord {
        /// The kind of record.
        kind: RecordKindId,
        /// The slot with its id.
        cursor: Slot,
        /// The timers of its kind.
        timers: Vec<TimerId>,
    },
    /// Runs its one arm if this is the exposure to test among those that overlap.
    Overlap(Arc<Overlap>),
    /// Makes a record visible to the player. No rule can read that flag.
    Reveal(RecordKindId, Slot),
    /// Logs a message for the GM.
    Message {
        /// The message.
        text: Text,
        /// Whether the player sees it.
        known: bool,
        /// Whether it stops the clock under `until_event`.
        milestone: bool,
    },
    /// Adds a reminder for the GM, which remains until any character takes the action.
    Remind {
        /// The message.
        text: Text,
        /// The action that clears it.
        action: String,
    },
    /// Rejects the action, with the reason.
    Refuse(Text),
    /// Sets the character's fate, which stops execution.
    End(FateId),
}

/// A change to a number.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// The assignment's target.
    pub location: Location,
    /// The assignment operator.
    pub operator: AssignOp,
    /// The right-hand side.
    pub amount: Expr,
    /// The lower bound of the result.
    pub floor: Option<Expr>,
    /// The upper bound of the result.
    pub ceiling: Option<Expr>,
    /// The name of its roll.
    pub name: String,
    /// The type of the value.
    pub kind: Kind,
    /// Whether it is hidden from the player, even on a track that is visible to them.
    pub secret: bool,
}

/// Where a number is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// In a slot.
    Slot(Slot),
    /// In a field of the record whose id is in the slot.
    Field(RecordKindId, Slot, usize),
}

/// An assignment operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssignOp {
    /// `=`.
    Set,
    /// `+=`.
    Add,
    /// `-=`.
    Subtract,
}

/// The start of a timer.
#[derive(Clone, Debug, PartialEq)]
pub struct TimerStart {
    /// The kind of timer.
    pub timer: TimerId,
    /// The slot with the id of its record, if it has one.
    pub record: Option<Slot>,
    /// The time until it fires.
    pub delay: Expr,
    /// The minimum delay: 0 for a timer that may fire at the timestamp it starts, otherwise 1 second.
    pub min_delay: Seconds,
    /// What to do if it is running already.
    pub restart_policy: RestartPolicy,
}

/// Which deadline a running timer keeps when it is restarted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RestartPolicy {
    /// The new deadline.
    #[default]
    Replace,
    /// The later of the two.
    KeepLater,
    /// The earlier of the two.
    KeepEarlier,
}

/// The control flow after an op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ControlFlow {
    /// Continue with the next effect.
    Continue,
    /// Run this arm, then the next effect; after [`Op::While`], this effect again.
    Arm(usize),
    /// Stop: the character has a fate, and no more effects run.
    Terminate,
}

impl AssignOp {
    /// Splits the text before an assignment's `=`, such as `ci -`, into the operator and the target.
    pub fn parse_target(left: &str) -> (Self, &str) {
        match (left.trim_end().strip_suffix('+'), left.trim_end().strip_suffix(DASHES)) {
            (Some(target), _) => (Self::Add, target.trim()),
            (_, Some(target)) => (Self::Subtract, target.trim()),
            _ => (Self::Set, left.trim()),
        }
    }
}

impl Location {
    /// The value stored at this location.
    pub fn get_value(self, sheet: &Sheet) -> i64 {
        if let Self::Slot(slot) = self { sheet.slots[slot] } else { self.to_expr().evaluate(sheet) }
    }

    /// The expression that reads it.
    pub fn to_expr(self) -> Expr {
        match self {
            Self::Slot(slot) => Expr::Slot(slot),
            Self::Field(kind, cursor, field) => Expr::Field(kind, super::Cursor::Slot(cursor), field),
        }
    }

    /// Stores `value` at this location.
    pub fn set_value(self, sheet: &mut Sheet, value: i64) {
        match self {
            Self::Slot(slot) => sheet.slots[slot] = value,
            Self::Field(kind, cursor, field) => {
                if let Some(record) = sheet.state.get_record_mut(kind, sheet.slots[cursor]) {
                    record.fields[field] = value;
                }
            }
        }
    }
}

impl Change {
    /// The result before `floor` and `ceiling` are applied.
    #[inline]
    pub fn compute_unclamped(&self, sheet: &Sheet, amount: i64) -> i64 {
        match self.operator {
            AssignOp::Set => amount,
            AssignOp::Add => self.location.get_value(sheet).saturating_add(amount),
            AssignOp::Subtract => self.location.get_value(sheet).saturating_sub(amount),
        }
    }

    fn apply(&self, sheet: &mut Sheet, amount: i64) {
        let mut value = self.compute_unclamped(sheet, amount);
        if let Some(ceiling) = &self.ceiling {
            value = value.min(ceiling.evaluate(sheet));
        }
        if let Some(floor) = &self.floor {
            value = value.max(floor.evaluate(sheet));
        }
        self.location.set_value(sheet, value);
    }
}

impl TimerStart {
    fn apply(&self, sheet: &mut Sheet, delay: Seconds) {
        let record = self.record.map_or(0, |slot| sheet.slots[slot]);
        let new_deadline = sheet.state.now.saturating_add(delay.max(self.min_delay));
        let get_old_deadline = || sheet.state.get_deadline(self.timer, record).unwrap_or(new_deadline);
        let deadline = match self.restart_policy {
            RestartPolicy::Replace => new_deadline,
            RestartPolicy::KeepLater => new_deadline.max(get_old_deadline()),
            RestartPolicy::KeepEarlier => new_deadline.min(get_old_deadline()),
        };
        sheet.state.start_timer(Timer { deadline, kind: self.timer, record });
    }
}

impl Op {
    /// The one expression that must be evaluated or rolled before the op is applied, if any.
    pub fn get_draw_expr(&self) -> Option<&Expr> {
        match self {
            Self::Change(change) => Some(&change.amount),
            Self::Choose(expr) | Self::While(expr) => Some(expr),
            Self::Test(test) => Some(&test.dice),
            Self::Table(table) => Some(&table.dice),
            Self::StartTimer(start) => Some(&start.delay),
            _ => None,
        }
    }

    /// Whether `drawn` is accepted. A rejected draw is rerolled.
    pub fn accepts_draw(&self, sheet: &Sheet, drawn: i64) -> bool {
        !matches!(self, Self::Table(table) if table.rerolls_duplicates && !table.accepts_roll(sheet, drawn))
    }

    /// The distribution of accepted draws, or `None` if it exceeds the size limits of [`Pmf`].
    pub fn compute_pmf(&self, sheet: &Sheet) -> Option<Pmf> {
        let pmf = self.get_draw_expr().map_or(Some(Pmf::from_constant(0)), |draw| draw.compute_pmf(sheet))?;
        if !matches!(self, Self::Table(table) if table.rerolls_duplicates) {
            return Some(pmf);
        }
        let accepted: Vec<_> = pmf.outcomes().iter().filter(|(drawn, _)| self.accepts_draw(sheet, *drawn)).collect();
        let total_probability: f64 = accepted.iter().map(|(_, probability)| probability).sum();
        Some(accepted.into_iter().map(|(drawn, probability)| (*drawn, probability / total_probability)).collect())
    }

    /// Applies the op to `sheet`. `drawn` is 0 if the op has no draw; `arm_count` is the number of its effect's arms.
    #[inline]
    pub fn apply(&self, sheet: &mut Sheet, drawn: i64, arm_count: usize) -> ControlFlow {
        match self {
            Self::Change(change) => change.apply(sheet, drawn),
            Self::Choose(_) => return ControlFlow::Arm(Expr::get_branch_index(drawn, arm_count)),
            Self::While(_) if drawn != 0 => return ControlFlow::Arm(0),
            Self::Test(test) => return ControlFlow::Arm(test.apply(sheet, drawn)),
            Self::Table(table) => return table.apply(sheet, drawn).map_or(ControlFlow::Continue, ControlFlow::Arm),
            Self::StartTimer(start) => start.apply(sheet, drawn),
            Self::CancelTimer(timer, record) => {
                sheet.state.cancel_timer(*timer, record.map_or(0, |slot| sheet.slots[slot]))
            }
            Self::AddRecord { kind, cursor, naming, known, field_count } => {
                sheet.slots[*cursor] =
                    sheet.state.add_record(*kind, naming.resolve_description(sheet), *known, *field_count);
            }
            Self::RemoveRecord { kind, cursor, timers } => {
                sheet.state.remove_record(*kind, sheet.slots[*cursor], timers)
            }
            Self::Overlap(overlap) => {
                return if overlap.apply(sheet) { ControlFlow::Arm(0) } else { ControlFlow::Continue };
            }
            Self::Reveal(kind, cursor) => {
                if let Some(record) = sheet.state.get_record_mut(*kind, sheet.slots[*cursor]) {
                    record.known = true;
                }
            }
            Self::End(fate) => {
                sheet.state.fate = *fate;
                return ControlFlow::Terminate;
            }
            Self::While(_) | Self::Message { .. } | Self::Remind { .. } | Self::Refuse(_) => {}
        }
        ControlFlow::Continue
    }
}
