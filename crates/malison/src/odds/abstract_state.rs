//! The abstract state for constant propagation: what holds for a sheet at a program point, for all dice results.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bounds::Bounds;
use super::program::{TimerKey, VarSet};
use crate::dice::Operator;
use crate::engine::{Access, AssignOp, Change, Expr, Location, Op, Sheet, Slot, Var};
use crate::time::Seconds;

#[derive(Clone)]
pub struct AbstractState {
    /// Valid except for its clock, its timers and `unknown_vars`.
    pub sheet: Sheet,
    pub unknown_vars: VarSet,
    /// The bounds of each slot, whether or not its value is known.
    pub bounds: Vec<Bounds>,
    /// The timers that may be running.
    pub timers: BTreeMap<TimerKey, DueBound>,
}

#[derive(Clone, Copy, PartialEq)]
pub struct DueBound {
    /// The timer cannot fire before this time.
    pub earliest: Seconds,
    /// Whether the timer may fire before the clock next advances.
    pub may_fire_immediately: bool,
}

impl AbstractState {
    pub fn new(sheet: Sheet) -> Self {
        let due = |due| DueBound { earliest: due, may_fire_immediately: due <= sheet.state.now };
        let timers =
            sheet.state.timers.iter().map(|timer| ((timer.kind, Some(timer.record)), due(timer.deadline))).collect();
        Self {
            bounds: sheet.slots.iter().copied().map(Bounds::from_constant).collect(),
            sheet,
            unknown_vars: VarSet::new(),
            timers,
        }
    }

    pub fn are_known(&self, vars: &VarSet) -> bool {
        vars.iter().all(|var| !matches!(var, Var::Timer(_) | Var::Now) && !self.unknown_vars.contains(var))
    }

    /// Returns the id of the record at `cursor` if it is known, or 0 if `cursor` is `None`.
    pub fn get_record_id(&self, cursor: Option<Slot>) -> Option<i64> {
        cursor.map_or(Some(0), |slot| (!self.unknown_vars.contains(&Var::Slot(slot))).then(|| self.sheet.slots[slot]))
    }

    /// Records that the timer `timer_key` may be running, and returns whether the state changed.
    pub fn merge_timer(&mut self, timer_key: TimerKey, due: DueBound) -> bool {
        let old = self.timers.get(&timer_key).copied();
        let merge_bound = |old: DueBound| DueBound {
            earliest: old.earliest.min(due.earliest),
            may_fire_immediately: old.may_fire_immediately || due.may_fire_immediately,
        };
        let new = old.map_or(due, merge_bound);
        self.timers.insert(timer_key, new) != Some(new)
    }

    /// Keeps only what also holds in `other`, and returns whether the state changed.
    pub fn merge_from(&mut self, other: &Self, merge: fn(Bounds, Bounds) -> Bounds) -> bool {
        let unknown_count = self.unknown_vars.len();
        let bounds: Vec<_> = self
            .bounds
            .iter()
            .zip(&other.bounds)
            .map(|(left, right)| if left == right { *left } else { merge(*left, *right) })
            .collect();
        let has_widened = std::mem::replace(&mut self.bounds, bounds) != self.bounds;
        self.unknown_vars.extend(&other.unknown_vars);
        let slots = self.sheet.slots.iter().zip(&other.sheet.slots).enumerate();
        self.unknown_vars.extend(slots.filter(|(_, (left, right))| left != right).map(|(slot, _)| Var::Slot(slot)));
        for (kind, (left, right)) in self.sheet.state.records.iter().zip(&other.sheet.state.records).enumerate() {
            if !left.iter().map(|record| record.id).eq(right.iter().map(|record| record.id)) {
                self.unknown_vars.insert(Var::Records(kind));
                continue;
            }
            for (left, right) in left.iter().zip(right) {
                self.unknown_vars.extend((left.description != right.description).then_some(Var::Names(kind)));
                let differing = (0..left.fields.len()).filter(|&field| left.fields[field] != right.fields[field]);
                self.unknown_vars.extend(differing.map(|field| Var::Field(kind, field)));
            }
        }
        let changed_timer_count =
            other.timers.iter().filter(|(timer_key, due)| self.merge_timer(**timer_key, **due)).count();
        has_widened || changed_timer_count > 0 || self.unknown_vars.len() > unknown_count
    }

    pub fn compute_bounds(&self, expr: &Expr) -> Bounds {
        Bounds::from_expr(expr, &|slot| self.bounds[slot])
    }

    /// Updates the bounds of the slots that `op` writes.
    pub fn update_bounds(&mut self, op: &Op, writes: &VarSet) {
        let bounds = if let Op::Change(change) = op { self.compute_bounds_after(change) } else { Bounds::ANY };
        for var in writes {
            if let Var::Slot(slot) = var {
                self.bounds[*slot] = bounds;
            }
        }
    }

    fn compute_bounds_after(&self, change: &Change) -> Bounds {
        let Location::Slot(slot) = change.location else { return Bounds::ANY };
        let (old_bounds, amount) = (self.bounds[slot], self.compute_bounds(&change.amount));
        let unbounded = match change.operator {
            AssignOp::Set => amount,
            AssignOp::Add => old_bounds.apply_operator(Operator::Add, amount),
            AssignOp::Subtract => old_bounds.apply_operator(Operator::Subtract, amount),
        };
        let limits = [(Operator::Min, &change.ceiling), (Operator::Max, &change.floor)].into_iter();
        limits.fold(unbounded, |bounds, (operator, limit)| {
            limit.as_ref().map_or(bounds, |limit| bounds.apply_operator(operator, self.compute_bounds(limit)))
        })
    }

    /// Narrows the bounds, assuming that `condition` evaluates to `is_true`.
    pub fn assume_condition(&mut self, condition: &Expr, is_true: bool) {
        let (slot, threshold) = match (condition, is_true) {
            (Expr::Slot(slot), true) if self.bounds[*slot].min == 0 => (*slot, 0),
            (Expr::Binary(operator, a, b), _) => match (&**a, operator, &**b, is_true) {
                (Expr::Slot(slot), Operator::Greater, Expr::Number(threshold), true)
                | (Expr::Slot(slot), Operator::LessOrEqual, Expr::Number(threshold), false) => (*slot, *threshold),
                _ => return,
            },
            _ => return,
        };
        self.bounds[slot] = self.bounds[slot].restrict_above(threshold);
    }

    /// Returns `expr` with all known values constant-folded.
    pub fn fold_expr(&self, expr: &Expr) -> Expr {
        match expr {
            Expr::Number(_) | Expr::Roll(_) => expr.clone(),
            Expr::Slot(slot) => self.get_record_id(Some(*slot)).map_or(Expr::Slot(*slot), Expr::Number),
            Expr::Binary(operator, a, b) => self.fold_expr(a).join(*operator, self.fold_expr(b)),
            Expr::Choose(index, branches) => match self.fold_expr(index) {
                Expr::Number(index) => self.fold_expr(&branches[Expr::get_branch_index(index, branches.len())]),
                index => index.choose(branches.iter().map(|branch| self.fold_expr(branch)).collect()),
            },
            _ if self.are_known(&Access::from_expr(expr).reads) => Expr::Number(expr.evaluate(&self.sheet)),
            _ => expr.clone(),
        }
    }

    /// Returns `op` with all known values constant-folded.
    pub fn fold_op(&mut self, op: &Op) -> Op {
        let mut op = op.clone();
        match &mut op {
            Op::Choose(expr) | Op::While(expr) => self.fold_in_place([expr]),
            Op::StartTimer(start) => self.fold_in_place([&mut Arc::make_mut(start).delay]),
            Op::Change(change) => {
                let change = Arc::make_mut(change);
                self.fold_in_place(
                    [&mut change.amount].into_iter().chain(&mut change.floor).chain(&mut change.ceiling),
                );
            }
            Op::Table(table) if table.dice.has_dice() && table.modifier.terms.is_empty() => {}
            Op::Table(table) => {
                let table = Arc::make_mut(table);
                self.fold_in_place([&mut table.dice, &mut table.modifier.total]);
            }
            Op::Test(test) => {
                let test = Arc::make_mut(test);
                let sums = test.score.iter_mut().chain([&mut test.target]);
                self.fold_in_place(sums.map(|sum| &mut sum.total).chain([&mut test.dice]));
                // The remaining expressions read these slots after the test has written them.
                self.unknown_vars.extend([test.target_slot, test.roll_slot, test.margin_slot].map(Var::Slot));
                let criticals = test.critical_success.iter_mut().chain(&mut test.critical_failure);
                self.fold_in_place(criticals.map(|(condition, _)| condition).chain(&mut test.effective_roll));
            }
            _ => {}
        }
        op
    }

    fn fold_in_place<'a>(&self, exprs: impl IntoIterator<Item = &'a mut Expr>) {
        exprs.into_iter().for_each(|expr| *expr = self.fold_expr(expr));
    }
}
