//! The body of an odds or lab request.

use itertools::Itertools;
use malison::lab::Quantity;
use malison::odds::Method;
use malison::pack::Options;
use malison::play::Step;
use malison::{bail, error};
use malison_app::odds::{MAX_REMOTE_TRIALS, OddsJob, Overrides, SolverOptions, Subject};
use malison_app::{ScenarioRequest, ScenarioSource};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::http::error::Result;
use crate::state::SharedState;

/// A question about `steps`, a `scenario` or an `example`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct OddsBody {
    /// What happens to the party, under the campaign's rules.
    steps: Vec<Step>,
    /// With `steps`: how many times the first is taken.
    repeat: Option<usize>,
    /// With `steps`: start from the party before this entry.
    before: Option<i64>,
    /// The text of a scenario, which has its own characters and runs under the printed rules.
    scenario: Option<String>,
    /// The name of one of Malison's scenarios, such as `mine`.
    example: Option<String>,
    /// With a scenario or an example: run it under the campaign's rules.
    house_rules: bool,
    /// Other values for options or settings, by name.
    set: Options,
    /// The measures. The lab also takes the likes of `lost` and `insanity>=6`; a sweep or a tune takes one.
    pub measures: Vec<String>,
    method: Method,
    /// The number of trials, if it is simulated.
    #[schemars(range(min = 1, max = MAX_REMOTE_TRIALS))]
    trials: Option<u64>,
    /// Seeds the trials.
    seed: u64,
    /// Odds: durations after the start, such as `2 weeks`, at which to give each fate's chance.
    pub moments: Vec<String>,
    /// Lab: the one character to ask about.
    pub who: Option<String>,
    /// Timeline: the risk to stay within, such as `10%`.
    pub risk: Option<String>,
    /// Compare: changes to compare with the question as it is, such as `clothing, aura=2`.
    pub cases: Vec<String>,
    /// Sweep, tune and compare: what to vary, such as `barrier=0..40 by 10`.
    pub vary: Vec<String>,
    /// Tune: the target as an upper bound, such as `10%` or `1 in 10`.
    pub at_most: Option<String>,
    /// Tune: the target as a lower bound.
    pub at_least: Option<String>,
}

impl OddsBody {
    /// Refuses any field that applies to some questions only, unless it is among `applicable`.
    pub fn check_fields(&self, applicable: &[&str]) -> Result<()> {
        let has_steps = !self.steps.is_empty();
        let given = [
            ("measures", !self.measures.is_empty()),
            ("moments", !self.moments.is_empty()),
            ("who", self.who.is_some()),
            ("risk", self.risk.is_some()),
            ("cases", !self.cases.is_empty()),
            ("vary", !self.vary.is_empty()),
            ("at_most", self.at_most.is_some()),
            ("at_least", self.at_least.is_some()),
            ("repeat", self.repeat.is_some() && !has_steps),
            ("before", self.before.is_some() && !has_steps),
            ("house_rules", self.house_rules && has_steps),
        ];
        match given.into_iter().find(|(name, is_given)| *is_given && !applicable.contains(name)) {
            Some((name, _)) => {
                bail!(InvalidInput, "the field `{option}` does not apply to this question", option = name)
            }
            None => Ok(()),
        }
    }

    pub fn parse_solver_options(&self) -> Result<SolverOptions> {
        if let Some(trials) = self.trials.filter(|trials| *trials > MAX_REMOTE_TRIALS) {
            let error = error!(
                LimitExceeded,
                "`trials` is {value}, and the server runs {limit} trials at most",
                value = trials,
                limit = MAX_REMOTE_TRIALS
            );
            return Err(error.with_hint("For more, use the command line").into());
        }
        Ok(SolverOptions { method: self.method, trials: self.trials, seed: self.seed, ..SolverOptions::default() })
    }

    pub fn parse_measures(&self) -> Result<Vec<Quantity>> {
        Ok(self.measures.iter().map(|measure| measure.parse()).collect::<std::result::Result<_, malison::Error>>()?)
    }

    pub fn parse_single_measure(&self) -> Result<Option<Quantity>> {
        let measure = self.parse_measures()?.into_iter().at_most_one();
        Ok(measure.map_err(|_| error!(InvalidInput, "this question takes one of `{option}`", option = "measures"))?)
    }

    pub async fn prepare_job(self, state: &SharedState) -> Result<OddsJob> {
        let to_subject = |source| {
            Subject::Scenario(ScenarioRequest { uses_house_rules: self.house_rules, ..ScenarioRequest::new(source) })
        };
        let subject = match (self.steps.is_empty(), self.scenario, self.example) {
            (false, None, None) => {
                Subject::Party { steps: self.steps, repeat_count: self.repeat.unwrap_or(1), before: self.before }
            }
            (true, Some(text), None) => to_subject(ScenarioSource::Text(text)),
            (true, None, Some(name)) => to_subject(ScenarioSource::Name(name)),
            _ => bail!(InvalidInput, "give one of `steps`, a `scenario` or an `example`"),
        };
        state
            .with_app(|app| Ok(app.prepare_odds_job(subject, Overrides { values: self.set, ..Overrides::default() })?))
            .await
    }
}
