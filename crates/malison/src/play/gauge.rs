//! A character's distance from each threshold and fate condition.

use serde::Serialize;

use super::Character;
use crate::Rules;
use crate::dice::Operator;
use crate::engine::{Expr, Fate, Game};

/// A value and the limit that it approaches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub struct Gauge {
    /// The name of its track or measure.
    pub key: String,
    /// Its display name.
    pub label: String,
    /// The current value.
    pub value: i64,
    /// The threshold.
    pub limit: i64,
    /// The start of its scale: above the limit, if the value descends.
    pub from: i64,
    /// The fate that reaching the limit causes, if any.
    pub fate: Option<Fate>,
}

impl Gauge {
    /// Whether the value descends towards its limit.
    pub fn is_descending(&self) -> bool {
        self.from > self.limit
    }

    /// Returns the distance from the value to the limit, or 0 if it is reached.
    pub fn get_distance_to_limit(&self) -> i64 {
        if self.is_descending() { self.value.saturating_sub(self.limit) } else { self.limit.saturating_sub(self.value) }
            .max(0)
    }
}

/// Splits `condition` into the operands of its top-level `or`s.
fn list_disjuncts(condition: &Expr) -> Vec<&Expr> {
    match condition {
        Expr::Binary(Operator::Or, left, right) => [list_disjuncts(left), list_disjuncts(right)].concat(),
        other => vec![other],
    }
}

impl Character {
    /// A gauge for each track or measure that a fate compares with a number, then for each other track with a limit.
    ///
    /// ```
    /// use malison::play::{Command, Hand, Party};
    /// let rules = malison::Rules::standard();
    /// let add = Command::Add { name: "Vex".into(), game: Some("maledictum".into()), options: Default::default() };
    /// let (party, _) = Party::default().play(&rules, &add, &Hand::seeded(1)).unwrap();
    /// let gauges = party.characters[0].list_gauges(&rules).into_iter();
    /// let distances: Vec<_> = gauges.map(|gauge| (gauge.get_distance_to_limit(), gauge.key)).collect();
    /// assert_eq!(distances, [(4, "mutations".into()), (4, "malignancies".into()), (7, "corruption".into())]);
    /// ```
    pub fn list_gauges(&self, rules: &Rules) -> Vec<Gauge> {
        let game = &self.get_ruleset(rules).game;
        let fate_conditions = game.fate_conditions.iter().flat_map(|(fate, condition)| {
            list_disjuncts(condition).into_iter().map(|disjunct| (game.get_fate(*fate), disjunct))
        });
        let mut gauges: Vec<Gauge> =
            fate_conditions.filter_map(|(fate, condition)| self.build_fate_gauge(game, fate, condition)).collect();
        for track in self.iter_track_views(game) {
            let Some((limit, definition)) = track.limit.zip(game.find_track(&track.key).map(|slot| &game.tracks[slot]))
            else {
                continue;
            };
            let bound = |bound: &Option<Expr>| bound.as_ref().map(|bound| bound.evaluate(&self.sheet));
            let max = bound(&definition.ceiling).filter(|_| bound(&definition.floor) == Some(limit));
            let from = max.unwrap_or(limit.min(0));
            match gauges.iter_mut().find(|gauge| gauge.key == track.key) {
                // If the track's limit differs from the fate's threshold, reaching the limit does not cause the fate.
                Some(gauge) => {
                    *gauge = Gauge {
                        limit,
                        from,
                        fate: gauge.fate.clone().filter(|_| gauge.limit == limit),
                        ..gauge.clone()
                    }
                }
                None => gauges.push(Gauge {
                    key: track.key,
                    label: track.label,
                    value: track.value,
                    limit,
                    from,
                    fate: None,
                }),
            }
        }
        gauges
    }

    fn build_fate_gauge(&self, game: &Game, fate: &Fate, condition: &Expr) -> Option<Gauge> {
        let Expr::Binary(operator, subject, bound) = condition else { return None };
        let (key, label) = match &**subject {
            Expr::Slot(slot) => game.tracks.get(*slot).map(|track| (&track.key, &track.label))?,
            other => {
                let measure = game.measures.iter().find(|measure| measure.expr.as_ref() == Some(other))?;
                (&measure.key, &measure.label)
            }
        };
        let (value, bound) = (subject.evaluate(&self.sheet), bound.evaluate(&self.sheet));
        let (limit, is_descending) = match operator {
            Operator::Greater => (bound.saturating_add(1), false),
            Operator::GreaterOrEqual => (bound, false),
            Operator::Equal => (bound, value > bound || bound == 0),
            Operator::LessOrEqual => (bound, true),
            Operator::Less => (bound.saturating_sub(1), true),
            _ => return None,
        };
        let from = if is_descending { value.max(limit.saturating_add(1)) } else { 0 };
        Some(Gauge { key: key.clone(), label: label.clone(), value, limit, from, fate: Some(fate.clone()) })
    }
}
