//! The odds of how a subject ends.

use itertools::Itertools;
use malison::odds::{CharacterOdds, Distribution, Method, Odds, Question, odds};
use malison::play::{Plan, Step};
use malison::{Error, Rules};
use schemars::JsonSchema;
use serde::Serialize;

use super::budget::Budget;
use super::job::{OddsContext, OddsJob};
use super::request::{OddsRequest, Subject};

/// The odds, with what they are for.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct OddsReport {
    /// When they are for.
    #[serde(flatten)]
    pub context: OddsContext,
    /// The odds. For the party, those who act come first, followed by any others whom the steps may change.
    #[serde(flatten)]
    pub odds: Odds,
}

/// Whether a measure is certain to end at its initial value.
pub fn is_unchanged(distribution: &Distribution) -> bool {
    matches!(&distribution.outcomes[..], [only] if Some(only.value) == distribution.start)
}

fn select_affected_characters(plan: &Plan, characters: Vec<CharacterOdds>) -> Vec<CharacterOdds> {
    let requested_moves = || plan.iter_steps().filter(|step| !step.is_assumed && step.action != Step::ADVANCE);
    let actors =
        requested_moves().flat_map(|step| &step.character_actions).map(|(index, _)| *index).unique().collect_vec();
    let in_play = characters.into_iter().enumerate().filter(|(index, _)| plan.party.characters[*index].is_in_play());
    let (acting, mut others): (Vec<_>, Vec<_>) =
        in_play.partition(|(index, _)| actors.is_empty() || actors.contains(index));
    others.retain(|(_, odds)| !odds.measures.iter().all(is_unchanged));
    acting.into_iter().chain(others).map(|(_, odds)| odds).collect()
}

impl OddsJob {
    /// Computes the distribution of each measure at the end.
    pub fn compute_odds(&self, request: &OddsRequest) -> Result<OddsReport, Error> {
        let setup = self.load_setup()?;
        let (rules, plan) = (setup.rules(), setup.build_plan()?);
        let is_for_party = matches!(self.subject, Subject::Party { .. });
        let question = Question {
            measures: request.measures.iter().map(|name| name.trim().into()).collect(),
            sample_times: request
                .sample_times
                .iter()
                .map(|text| rules.parse_fixed_duration(text, plan.party.iter_games()))
                .try_collect()?,
            ..request.solver.build_question(if is_for_party { Budget::Reduced } else { Budget::Full })
        };
        let odds = if is_for_party {
            self.compute_party_odds(rules, &plan, question)?
        } else {
            odds(rules, &plan, &question, &self.watch)?
        };
        Ok(OddsReport { context: self.build_context(&setup, &plan), odds })
    }

    fn compute_party_odds(&self, rules: &Rules, plan: &Plan, mut question: Question) -> Result<Odds, Error> {
        let mut with_gauges = None;
        if question.measures.is_empty() {
            question.measures = plan.select_default_measures(rules, 0);
            // Each gauge multiplies the work, so the gauges are added only where all can be solved quickly.
            let (measures, effort) = (plan.select_default_measures(rules, usize::MAX), Budget::Optional as u64);
            with_gauges = (question.method == Method::Auto).then(|| Question {
                measures,
                method: Method::Exact,
                effort,
                ..question.clone()
            });
        }
        let solved = with_gauges.and_then(|question| odds(rules, plan, &question, &self.watch).ok());
        let odds = solved.map_or_else(|| odds(rules, plan, &question, &self.watch), Ok)?;
        Ok(Odds { characters: select_affected_characters(plan, odds.characters), ..odds })
    }
}
