//! What each effect reads and writes.

use std::collections::BTreeSet;

use super::Test;
use super::{AssignOp, Cursor, Effect, Expr, Location, NameSource, Op, RecordKindId, RestartPolicy, Slot, TimerId};

/// A part of a sheet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Var {
    /// One slot.
    Slot(Slot),
    /// The set of records of a kind.
    Records(RecordKindId),
    /// The names of the records of a kind.
    Names(RecordKindId),
    /// One field, in all records of a kind.
    Field(RecordKindId, usize),
    /// All timers of a kind.
    Timer(TimerId),
    /// The clock.
    Now,
    /// The fate.
    Fate,
}

/// The read set and write set of an effect. Reads for message text are excluded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// What it depends on.
    pub reads: BTreeSet<Var>,
    /// What it may change.
    pub writes: BTreeSet<Var>,
}

impl Access {
    /// What an expression reads.
    pub fn from_expr(expr: &Expr) -> Self {
        let mut access = Self::default();
        access.read_expr(expr);
        access
    }

    /// What one op reads and writes, apart from its effect's arms.
    pub fn from_op(op: &Op) -> Self {
        let mut access = Self::default();
        access.visit_op(op);
        access
    }

    /// All that a block may read and write, on any path.
    pub fn from_block(block: &[Effect]) -> Self {
        let mut access = Self::default();
        let mut stack: Vec<&Effect> = block.iter().collect();
        while let Some(effect) = stack.pop() {
            access.visit_op(&effect.op);
            stack.extend(effect.arms.iter().flatten());
        }
        access
    }

    fn read_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Number(_) | Expr::Roll(_) => {}
            Expr::Slot(slot) => self.reads.extend([Var::Slot(*slot)]),
            Expr::Field(kind, cursor, field) => {
                self.reads.extend([Var::Records(*kind), Var::Field(*kind, *field)]);
                self.read_cursor(Some(*cursor));
            }
            Expr::Now => self.reads.extend([Var::Now]),
            Expr::TimeRemaining(timer, cursor) => {
                self.reads.extend([Var::Timer(*timer), Var::Now]);
                self.read_cursor(*cursor);
            }
            Expr::Binary(_, a, b) => [a, b].into_iter().for_each(|operand| self.read_expr(operand)),
            Expr::Choose(index, branches) => {
                branches.iter().chain([&**index]).for_each(|operand| self.read_expr(operand))
            }
            Expr::Aggregate(kind, _, inner) => {
                self.reads.insert(Var::Records(*kind));
                self.read_expr(inner);
            }
            Expr::NextRecord(kind, slot) => self.read_record(*kind, *slot),
            Expr::HasName(kind, slot, name_source) => {
                self.read_name(*kind, *slot);
                self.read_name_source(name_source);
            }
        }
    }

    fn read_cursor(&mut self, cursor: Option<Cursor>) {
        if let Some(Cursor::Slot(slot)) = cursor {
            self.reads.insert(Var::Slot(slot));
        }
    }

    fn read_record(&mut self, kind: RecordKindId, cursor: Slot) {
        self.reads.extend([Var::Records(kind), Var::Slot(cursor)]);
    }

    fn read_name(&mut self, kind: RecordKindId, cursor: Slot) {
        self.read_record(kind, cursor);
        self.reads.insert(Var::Names(kind));
    }

    fn read_name_source(&mut self, name_source: &NameSource) {
        if let NameSource::FromRecord(kind, cursor) = name_source {
            self.read_name(*kind, *cursor);
        }
    }

    /// Records writes to the `written` slots, and the reads of `exprs` other than those slots.
    fn read_after_writes<'a>(&mut self, written: &[Slot], exprs: impl Iterator<Item = &'a Expr>) {
        let written: Vec<Var> = written.iter().copied().map(Var::Slot).collect();
        self.reads.extend(exprs.flat_map(|expr| Self::from_expr(expr).reads).filter(|var| !written.contains(var)));
        self.writes.extend(written);
    }

    fn visit_op(&mut self, op: &Op) {
        op.get_draw_expr().into_iter().for_each(|draw| self.read_expr(draw));
        match op {
            Op::Change(change) => {
                change.floor.iter().chain(&change.ceiling).for_each(|bound| self.read_expr(bound));
                if change.operator != AssignOp::Set {
                    self.read_expr(&change.location.to_expr());
                }
                match change.location {
                    Location::Slot(slot) => self.writes.extend([Var::Slot(slot)]),
                    Location::Field(kind, cursor, field) => {
                        self.read_record(kind, cursor);
                        self.writes.insert(Var::Field(kind, field));
                    }
                }
            }
            Op::Test(test) => {
                test.score.iter().chain([&test.target]).for_each(|sum| self.read_expr(&sum.total));
                let criticals =
                    test.critical_success.iter().chain(&test.critical_failure).map(|(condition, _)| condition);
                self.read_after_writes(
                    &[test.target_slot, test.roll_slot, test.margin_slot],
                    criticals.chain(&test.effective_roll),
                );
            }
            Op::Table(table) => {
                self.read_expr(&table.modifier.total);
                self.writes.insert(Var::Slot(table.total_slot));
                if let Some((kind, cursor)) = table.target_record {
                    self.read_record(kind, cursor);
                    self.reads.extend(table.rerolls_duplicates.then_some(Var::Names(kind)));
                    self.writes.insert(Var::Names(kind));
                }
            }
            Op::StartTimer(start) => {
                self.reads.extend(start.record.map(Var::Slot).into_iter().chain([Var::Now]));
                self.reads.extend((start.restart_policy != RestartPolicy::Replace).then_some(Var::Timer(start.timer)));
                self.writes.insert(Var::Timer(start.timer));
            }
            Op::CancelTimer(timer, record) => {
                self.reads.extend(record.map(Var::Slot));
                self.writes.insert(Var::Timer(*timer));
            }
            Op::AddRecord { kind, cursor, naming: name_source, .. } => {
                self.read_name_source(name_source);
                self.reads.insert(Var::Records(*kind));
                self.writes.extend([Var::Records(*kind), Var::Names(*kind), Var::Slot(*cursor)]);
            }
            Op::RemoveRecord { kind, cursor, timers } => {
                self.read_record(*kind, *cursor);
                self.writes.extend(timers.iter().copied().map(Var::Timer).chain([Var::Records(*kind)]));
            }
            Op::Overlap(overlap) => {
                let flags = Var::Field(overlap.kind, overlap.flags);
                [&overlap.interval, &overlap.rank, &overlap.rank_modifier, &overlap.duration]
                    .into_iter()
                    .for_each(|expr| self.read_expr(expr));
                self.read_record(overlap.kind, overlap.cursor);
                self.reads.extend([flags, Var::Timer(overlap.timer), Var::Now]);
                self.writes.insert(flags);
            }
            Op::End(_) => self.writes.extend([Var::Fate]),
            Op::Choose(_) | Op::While(_) | Op::Reveal(..) | Op::Message { .. } | Op::Remind { .. } | Op::Refuse(_) => {}
        }
    }
}

impl Test {
    /// Whether it reads the sheet only for its target and score.
    pub fn is_self_contained(&self) -> bool {
        let own_slots = [self.target_slot, self.roll_slot, self.margin_slot].map(Var::Slot);
        let criticals = self.critical_success.iter().chain(&self.critical_failure).map(|(condition, _)| condition);
        let mut reads = criticals.chain(&self.effective_roll).flat_map(|expr| Access::from_expr(expr).reads);
        reads.all(|var| own_slots.contains(&var)) && Access::from_expr(&self.dice).reads.is_empty()
    }
}
