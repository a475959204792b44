//! Extra cost of ops far larger than any in a rulebook, so that the work budgets also stop those early.

use crate::dice::{DiceRoll, Pmf};
use crate::engine::{Expr, Op, Sheet};

/// An op with at most this many terms and dice costs one step.
const MAX_TERMS_PER_STEP: u64 = 200;
/// The PMF of a roll with at most this many pairs of results costs no extra steps.
const MAX_PAIRS_PER_STEP: usize = 10_000;

/// The number of terms and dice in an op: those evaluated once, and those evaluated per record.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OpCost {
    fixed_terms: u64,
    terms_per_record: u64,
}

impl OpCost {
    /// Returns `None` if `op` costs one step on any sheet, as nearly all ops do.
    pub fn from_op(op: &Op) -> Option<Self> {
        let mut cost = Self::default();
        let mut add_expr = |expr| cost.add_expr(expr);
        op.get_draw_expr().into_iter().for_each(&mut add_expr);
        match op {
            Op::Change(change) => change.floor.iter().chain(&change.ceiling).for_each(add_expr),
            Op::Table(table) => add_expr(&table.modifier.total),
            Op::Test(test) => {
                let sums = test.score.iter().chain([&test.target]).map(|sum| &sum.total);
                let criticals =
                    test.critical_success.iter().chain(&test.critical_failure).map(|(condition, _)| condition);
                sums.chain(criticals).chain(&test.effective_roll).for_each(add_expr);
            }
            _ => {}
        }
        (cost.fixed_terms > MAX_TERMS_PER_STEP || cost.terms_per_record > 0).then_some(cost)
    }

    fn add_expr(&mut self, expr: &Expr) {
        self.fixed_terms += 1;
        match expr {
            Expr::Roll(DiceRoll::Plain(dice) | DiceRoll::Exploding(dice)) => self.fixed_terms += u64::from(dice.count),
            Expr::Binary(_, a, b) => [a, b].into_iter().for_each(|operand| self.add_expr(operand)),
            Expr::Choose(index, branches) => {
                self.add_expr(index);
                let before = *self;
                for branch in branches {
                    let mut branch_cost = before;
                    branch_cost.add_expr(branch);
                    *self = Self {
                        fixed_terms: self.fixed_terms.max(branch_cost.fixed_terms),
                        terms_per_record: self.terms_per_record.max(branch_cost.terms_per_record),
                    };
                }
            }
            Expr::Aggregate(_, _, inner) => {
                let mut record_cost = Self::default();
                record_cost.add_expr(inner);
                self.terms_per_record += record_cost.fixed_terms;
            }
            _ => {}
        }
    }

    /// Returns the op's cost on `sheet` in steps, in addition to its own step.
    #[cold]
    pub fn count_extra_steps(self, sheet: &Sheet) -> u64 {
        let record_count = sheet.state.records.iter().map(Vec::len).max().unwrap_or(0);
        let term_count = self.fixed_terms + self.terms_per_record * record_count as u64;
        if term_count > MAX_TERMS_PER_STEP { term_count / 2 } else { 0 }
    }
}

/// Returns the cost in steps of computing `pmf`, or 0 up to `MAX_PAIRS_PER_STEP` pairs.
pub fn count_pmf_steps(pmf: &Pmf) -> u64 {
    if pmf.pair_count() > MAX_PAIRS_PER_STEP { 5 * pmf.pair_count() as u64 } else { 0 }
}
