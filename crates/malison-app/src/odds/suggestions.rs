//! Defaults for a lab question that the user has not filled in.

use itertools::Itertools;
use malison::Error;
use malison::engine::Kind;
use malison::lab::{ParameterType, Setup};
use malison::pack::Input;
use malison::play::{Plan, Step};

use crate::snapshot::Snapshot;

/// A parameter with some values worth trying, such as `barrier=0..20`.
pub fn suggest_axis(setup: &Setup, name: &str) -> Result<String, Error> {
    let parameter = setup.find_parameter(name)?;
    let current = parameter.now.as_ref().map(ToString::to_string).unwrap_or_default();
    Ok(match (&parameter.takes, parameter.min.zip(parameter.max)) {
        (ParameterType::Duration, _) => {
            let seconds = setup.rules().parse_fixed_duration(&current, []).unwrap_or(600);
            format!("{name}={}..{} seconds", (seconds / 5).max(1), seconds * 2)
        }
        (ParameterType::Number, bounds) if bounds.is_none_or(|(min, max)| max.saturating_sub(min) > 100) => {
            let max = current
                .parse::<i64>()
                .map_or(0, |value| value.saturating_mul(2))
                .max(20)
                .min(parameter.max.unwrap_or(i64::MAX));
            format!("{name}={}..{max}", parameter.min.unwrap_or(0).max(-20))
        }
        _ => name.into(),
    })
}

impl Snapshot {
    /// A first lab subject: the main action for the whole party, with the first choice that the rules accept. Returns
    /// the step and how often to repeat it.
    pub fn suggest_lab_step(&self) -> Option<(Step, usize)> {
        let ruleset = self.rules.get_ruleset(self.party.iter_games().next()?).ok()?;
        let action = ruleset.get_main_action()?;
        let (key, list) = action.options.iter().find_map(|option| match option.input {
            Input::Value(Kind::Choice(list)) if option.required => Some((option.key.as_str(), list)),
            _ => None,
        })?;
        let names =
            self.list_active_characters(ruleset).into_iter().map(|character| character.name.as_str()).collect_vec();
        let lengths = [(Some(("for", "10 minutes".into())), 1), (None, 10)];
        let mut candidates = lengths.into_iter().cartesian_product(&ruleset.game.lists[list].entries).map(
            |((duration, count), choice)| {
                (Step::new(&action.key, &names, [(key, choice.key.as_str().into())].into_iter().chain(duration)), count)
            },
        );
        candidates.find(|(step, _)| Plan::at_table(&self.rules, &self.party, std::slice::from_ref(step)).is_ok())
    }
}
