//! A roll against a target, with bands and criticals.

use serde::{Deserialize, Serialize};

use super::{Expr, Sheet, Slot, Sum};
use crate::dice::Range;

/// A test. Its effect has an arm for each band, then one for each critical that has a row of its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Test {
    /// The display name.
    pub name: String,
    /// The dice expression.
    pub dice: Expr,
    /// The number that the roll is compared with.
    pub target: Sum,
    /// With a score, success is `score + roll >= target`. Without one, it is `roll <= target`.
    pub score: Option<Sum>,
    /// The value used instead of the raw roll, if they can differ.
    pub effective_roll: Option<Expr>,
    /// The condition for a critical success, and its arm if it has its own.
    pub critical_success: Option<(Expr, Option<usize>)>,
    /// The condition for a critical failure, and its arm if it has its own.
    pub critical_failure: Option<(Expr, Option<usize>)>,
    /// The margins of each band, with its arm. Together they cover every margin.
    pub bands: Vec<(Range, usize)>,
    /// The slot that receives the target, for the criticals and the rows to read.
    pub target_slot: Slot,
    /// The slot that receives the roll.
    pub roll_slot: Slot,
    /// The slot that receives the margin. Zero or more is a success, unless a critical overrides it.
    pub margin_slot: Slot,
    /// The pack's labels for a success, a failure, and the two criticals.
    pub outcome_labels: [Option<String>; 4],
    /// Whether its rows distinguish between margins.
    pub has_margin_bands: bool,
    /// Whether the player sees it.
    pub is_visible: bool,
}

/// A result that overrides the margin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Critical {
    /// It succeeds whatever the margin.
    Success,
    /// It fails whatever the margin.
    Failure,
}

impl Test {
    /// Whether the roll just made was a critical, and its own arm if it has one.
    pub fn find_critical(&self, sheet: &Sheet) -> Option<(Critical, Option<usize>)> {
        [(Critical::Success, &self.critical_success), (Critical::Failure, &self.critical_failure)].into_iter().find_map(
            |(critical, rule)| {
                let (condition, arm) = rule.as_ref()?;
                (condition.evaluate(sheet) != 0).then_some((critical, *arm))
            },
        )
    }

    /// The target and score on `sheet`. The score is 0 if the test has none.
    pub fn evaluate_target_and_score(&self, sheet: &Sheet) -> (i64, i64) {
        (self.target.total.evaluate(sheet), self.score.as_ref().map_or(0, |score| score.total.evaluate(sheet)))
    }

    pub(super) fn apply(&self, sheet: &mut Sheet, raw_roll: i64) -> usize {
        let target = self.target.total.evaluate(sheet);
        sheet.slots[self.target_slot] = target;
        sheet.slots[self.roll_slot] = raw_roll;
        let roll = self.effective_roll.as_ref().map_or(raw_roll, |effective_roll| effective_roll.evaluate(sheet));
        sheet.slots[self.roll_slot] = roll;
        let margin = match &self.score {
            Some(score) => score.total.evaluate(sheet).saturating_add(roll).saturating_sub(target),
            None => target.saturating_sub(roll),
        };
        sheet.slots[self.margin_slot] = margin;
        let margin = match self.find_critical(sheet) {
            Some((_, Some(arm))) => return arm,
            Some((Critical::Success, None)) => margin.max(0),
            Some((Critical::Failure, None)) => margin.min(-1),
            None => margin,
        };
        self.bands.iter().find(|(band, _)| band.contains(margin)).map_or(0, |&(_, arm)| arm)
    }
}
