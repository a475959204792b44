//! A subject with the campaign data that it needs, ready to be computed on any thread.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use malison::lab::{Case, Setup};
use malison::odds::Watch;
use malison::play::Plan;
use malison::time::format_duration;
use malison::{Error, Rules, Scenario, bail};
use schemars::JsonSchema;
use serde::Serialize;

use super::request::{Overrides, Subject};
use crate::app::App;
use crate::files::load_pack;
use crate::scenario::ignores_house_rules;

/// Long work that does not hold the campaign.
#[derive(Debug)]
pub struct OddsJob {
    pub(super) subject: Subject,
    pub(super) overrides: Overrides,
    pub(super) campaign_rules: Option<Arc<Rules>>,
    party: malison::play::Party,
    pub(super) watch: Arc<Watch>,
}

/// What a result is for, besides its rules.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OddsContext {
    /// When the odds are for, with any follow-up steps that they assume.
    pub horizon: String,
    /// Whether it is for a scenario that did not use the house rules that the campaign has.
    pub ignores_house_rules: bool,
    /// The scenario's title.
    #[serde(skip)]
    pub title: Option<String>,
}

impl App {
    /// Copies what `subject` needs from the campaign.
    pub fn prepare_odds_job(&self, subject: Subject, overrides: Overrides) -> Result<OddsJob, Error> {
        let (campaign_rules, party) = match &subject {
            Subject::Party { steps, .. } if steps.is_empty() => {
                bail!(InvalidInput, "`{option}` is empty", option = "steps")
            }
            Subject::Party { before, .. } => {
                self.get_snapshot(*before).map(|snapshot| (Some(snapshot.rules), snapshot.party))?
            }
            Subject::Scenario(request) => (self.find_campaign_rules(request)?, Default::default()),
        };
        Ok(OddsJob { subject, overrides, campaign_rules, party, watch: Arc::default() })
    }
}

impl OddsJob {
    /// Lets another thread follow the job's progress and cancel it.
    pub fn get_watch(&self) -> Arc<Watch> {
        self.watch.clone()
    }

    /// The subject and its rules, without the overrides.
    pub fn load_subject(&self) -> Result<Setup, Error> {
        match &self.subject {
            Subject::Party { steps, repeat_count, .. } => {
                let counts = [*repeat_count].into_iter().chain(std::iter::repeat(1));
                let scenario = Scenario::from_steps(&steps.iter().cloned().zip(counts).collect_vec())?;
                let rules = self.campaign_rules.clone().expect("a job for the party has the campaign's rules");
                Ok(Setup::new(scenario, rules).with_party(self.party.clone()))
            }
            Subject::Scenario(request) => request.load_setup(self.campaign_rules.as_deref()),
        }
    }

    /// The subject with the overrides applied.
    pub(super) fn load_setup(&self) -> Result<Setup, Error> {
        let mut case = self.parse_case(&self.overrides.text)?;
        case.changes.extend(self.overrides.values.clone());
        Ok(case.apply(&self.load_subject()?)?.0)
    }

    pub(super) fn parse_case(&self, text: &str) -> Result<Case, Error> {
        let read_file = if let Subject::Scenario(request) = &self.subject { request.read_file } else { None };
        Case::parse(text, |name| load_pack(name, Path::new(""), read_file))
    }

    pub(super) fn build_context(&self, setup: &Setup, plan: &Plan) -> OddsContext {
        let (horizon, ignores_house_rules) = match &self.subject {
            Subject::Party { before: None, .. } => (plan.format_horizon(), false),
            Subject::Party { before: Some(number), .. } => {
                (format!("{}, counted from before entry {number}", plan.format_horizon()), false)
            }
            Subject::Scenario(request) => {
                let bound = if plan.has_random_duration() || plan.stops_at_event() { "at most " } else { "" };
                let duration = if plan.get_max_duration() == 0 {
                    String::new()
                } else {
                    format!(", after {bound}{}", format_duration(plan.get_max_duration()))
                };
                (
                    format!("at the scenario's end{duration}"),
                    !request.uses_house_rules && ignores_house_rules(setup.rules(), self.campaign_rules.as_deref()),
                )
            }
        };
        OddsContext { horizon, ignores_house_rules, title: setup.scenario().title().map(Into::into) }
    }
}
