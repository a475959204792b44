//! Interval analysis of expressions, used to find timers that cannot fire early enough to affect the result.

use crate::dice::{DiceRoll, Operator};
use crate::engine::{AssignOp, Change, Expr, Slot};

/// A multiple of `step` (unless it has overflowed) in `min..=max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: i64,
    pub max: i64,
    step: u64,
}

/// Whether `change` adds a non-negative amount and has no ceiling.
pub fn is_non_decreasing(change: &Change) -> bool {
    change.operator == AssignOp::Add
        && change.ceiling.is_none()
        && Bounds::from_expr_on_any_sheet(&change.amount).min >= 0
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Bounds {
    pub const ANY: Self = Self { min: i64::MIN, max: i64::MAX, step: 1 };

    pub fn from_constant(value: i64) -> Self {
        Self { min: value, max: value, step: value.unsigned_abs() }
    }

    /// Computes the bounds of `expr` from the bounds of each slot.
    pub fn from_expr(expr: &Expr, get_slot_bounds: &impl Fn(Slot) -> Self) -> Self {
        match expr {
            Expr::Number(value) => Self::from_constant(*value),
            Expr::Slot(slot) => get_slot_bounds(*slot),
            Expr::Roll(DiceRoll::Plain(dice)) => {
                Self { min: dice.count.into(), max: i64::from(dice.count) * i64::from(dice.sides), step: 1 }
            }
            Expr::Roll(DiceRoll::Exploding(dice)) => Self { min: dice.count.into(), ..Self::ANY },
            Expr::Binary(operator, a, b) => {
                Self::from_expr(a, get_slot_bounds).apply_operator(*operator, Self::from_expr(b, get_slot_bounds))
            }
            Expr::Choose(_, branches) => branches
                .iter()
                .map(|branch| Self::from_expr(branch, get_slot_bounds))
                .reduce(Self::union)
                .unwrap_or(Self::ANY),
            _ => Self::ANY,
        }
    }

    pub fn from_expr_on_any_sheet(expr: &Expr) -> Self {
        Self::from_expr(expr, &|_| Self::ANY)
    }

    /// Returns the number of integers in `min..=max`.
    pub fn count_values(self) -> u64 {
        self.max.abs_diff(self.min).saturating_add(1)
    }

    pub fn apply_operator(self, operator: Operator, other: Self) -> Self {
        let step = match operator {
            Operator::Add | Operator::Subtract | Operator::Min | Operator::Max => gcd(self.step, other.step),
            Operator::Multiply => self.step.checked_mul(other.step).unwrap_or(1),
            Operator::Divide if other.min > 0 => 1,
            Operator::Divide | Operator::Remainder => return Self::ANY,
            _ => return Self { min: 0, max: 1, step: 1 },
        };
        // These operators are monotonic in each operand, so the extremes are at the corners.
        let corners = [self.min, self.max].map(|a| [other.min, other.max].map(|b| operator.apply(a, b)));
        let (min, max) = corners.as_flattened().iter().fold((i64::MAX, i64::MIN), |(a, b), c| (a.min(*c), b.max(*c)));
        Self { min, max, step }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max), step: gcd(self.step, other.step) }
    }

    /// Like [`Self::union`], but a bound that changes jumps to 0 or its extreme, so that loops reach a fixed point fast.
    pub fn widen(self, other: Self) -> Self {
        let min = if other.min >= self.min { self.min } else { [0, i64::MIN][usize::from(other.min < 0)] };
        Self { min, max: if other.max > self.max { i64::MAX } else { self.max }, ..self.union(other) }
    }

    /// Narrows the bounds to values greater than `threshold`.
    pub fn restrict_above(self, threshold: i64) -> Self {
        let step = i64::try_from(self.step).unwrap_or(1).max(1);
        let min = self.min.max(threshold.div_euclid(step).saturating_add(1).saturating_mul(step));
        Self { min, max: self.max.max(min), ..self }
    }
}
