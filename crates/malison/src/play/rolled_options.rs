//! Options that are dice and are rolled once for a whole action, as `for = "2d6 hours"` is.

use itertools::Itertools;

use super::{Party, Step};
use crate::engine::{Expr, Kind};
use crate::pack::{Input, Ruleset, Value};
use crate::{Error, Rules, names};

/// An option of a step whose value is a dice expression.
#[derive(Clone, Debug)]
pub struct RolledOption {
    /// The key in the step's `own`, if the option is one character's.
    owner: Option<String>,
    key: String,
    /// The name of the roll.
    pub(super) label: String,
    pub(super) kind: Kind,
    pub(super) dice: Expr,
}

impl Step {
    /// The options with dice that set the step's duration. With `includes_other_durations`, every duration with dice.
    pub(super) fn list_rolled_options(
        &self,
        rules: &Rules,
        party: &Party,
        includes_other_durations: bool,
    ) -> Result<Vec<RolledOption>, Error> {
        if names::names_match(&self.action, Self::ADVANCE) {
            let Some(by) = self.options.get("by") else { return Ok(Vec::new()) };
            let dice = Some(rules.parse_duration(&by.to_string(), party.iter_games())?).filter(Expr::has_dice);
            let (key, label) = ("by".to_owned(), "time that passes".to_owned());
            return Ok(Vec::from_iter(dice.map(|dice| RolledOption {
                owner: None,
                key,
                label,
                kind: Kind::Duration,
                dice,
            })));
        }
        // An invalid value is skipped here, and reported when the action is compiled.
        let parse = |ruleset: &Ruleset, owner: Option<&String>, key: &String, value: &Value| {
            let option = ruleset.find_action(&self.action)?.find_option(key)?;
            let Input::Value(kind) = option.input else { return None };
            let is_shared = option.sets_duration || includes_other_durations && kind == Kind::Duration;
            let dice = is_shared
                .then(|| ruleset.parse_value(kind, value, option.min, option.max))?
                .ok()
                .filter(Expr::has_dice)?;
            Some(RolledOption { owner: owner.cloned(), key: key.clone(), label: option.label.clone(), kind, dice })
        };
        let rulesets = party.iter_games().unique().filter_map(|game| rules.get_ruleset(game).ok()).collect_vec();
        let groups = [(None, &self.options)].into_iter().chain(self.own.iter().map(|(name, own)| (Some(name), own)));
        let options = groups.flat_map(|(owner, options)| options.iter().map(move |(key, value)| (owner, key, value)));
        Ok(options
            .filter_map(|(owner, key, value)| rulesets.iter().find_map(|ruleset| parse(ruleset, owner, key, value)))
            .collect())
    }

    /// The step with each of these options set to its result.
    pub(super) fn with_results(&self, options: &[RolledOption], results: &[i64]) -> Self {
        let mut step = self.clone();
        for (option, result) in options.iter().zip(results) {
            let group = option.owner.as_ref().map_or(&mut step.options, |owner| &mut step.own[owner]);
            group[&option.key] = if option.kind == Kind::Duration {
                Value::Text(format!("{result} seconds"))
            } else {
                Value::Number(*result)
            };
        }
        step
    }

    /// Copies from `original` the dice that [`with_results`](Self::with_results) replaced.
    /// Each key of `own` in `original` is a reference that this step has too.
    pub(super) fn restore_dice(&mut self, options: &[RolledOption], original: &Self) {
        for RolledOption { owner, key, .. } in options {
            match owner {
                Some(owner) => self.own[owner][key] = original.own[owner][key].clone(),
                None => self.options[key] = original.options[key].clone(),
            }
        }
    }
}
