//! Analyses for game designers, each of which runs one or more [odds](crate::odds) queries.
//!
//! ```
//! use malison::lab::{Lab, Report, Setup};
//! use malison::odds::{Question, Watch};
//! use malison::{Rules, Scenario};
//! let text = r#"
//!     characters = [{ name = "Gunther", game = "wfrp", ci = 50 }]
//!     steps = [{ do = "expose", kind = "handling-pure", for = "5 turns" }]"#;
//! let setup = Setup::new(Scenario::parse("handling.toml", text)?, Rules::standard());
//! let watch = Watch::default();
//! let lab = Lab::new(Question::default(), &watch);
//! let sweep = lab.sweep(&setup, &[setup.parse_axis("ci=30..70 by 20")?], &"mutated".parse()?)?;
//! assert!(sweep.points[0].figure.value > sweep.points[2].figure.value);
//! assert!(sweep.to_chart().to_svg().starts_with("<svg"));
//! # Ok::<(), malison::Error>(())
//! ```

mod axis;
mod chart;
mod compare;
mod estimate;
mod lookup;
mod parameter;
mod quantity;
mod setup;
mod steps;
mod svg;
mod sweep;
mod timeline;
mod tune;

pub use axis::{Axis, MAX_POINTS, ParameterValue};
pub use chart::{Chart, Scale, Series};
pub use compare::{Case, Comparison, MAX_CASES, Row};
pub use estimate::{Estimate, Unit, format_percent};
pub use parameter::{Parameter, ParameterType};
pub use quantity::Quantity;
pub use setup::Setup;
pub use sweep::{MAX_SERIES, Point, Sweep};
pub use timeline::{CharacterTimeline, Curve, TimeAxisUnit, TimeEstimate, Timeline};
pub use tune::{Target, Tuning, Verdict, parse_amount};

use itertools::Itertools;

use crate::odds::{Odds, Question, Watch, odds};
use crate::play::{Party, Plan};
use crate::{Error, Rules, error};

/// The subject of a report that covers several characters.
const PARTY_LABEL: &str = "the party";

/// Runs analyses with one method, seed and work budget.
#[derive(Debug)]
pub struct Lab<'a> {
    question: Question,
    watch: &'a Watch,
    character_name: Option<String>,
}

/// A result that can also be exported as a chart or a spreadsheet.
pub trait Report: serde::Serialize {
    /// Builds its chart.
    fn to_chart(&self) -> Chart;
    /// A header row, and then a row for each estimate. The cells are not escaped.
    fn to_rows(&self) -> Vec<Vec<String>>;
}

impl<'a> Lab<'a> {
    /// The method, trials, seed, threads and effort of `question` apply to each point. Its measures and sample times
    /// are ignored.
    pub fn new(question: Question, watch: &'a Watch) -> Self {
        Self { question, watch, character_name: None }
    }

    /// Selects one character. With `None`, a probability is for anyone in the party, and a mean is over all of them.
    pub fn with_character(self, character_name: Option<String>) -> Self {
        Self { character_name, ..self }
    }

    fn begin_series(&self, question_count: usize) {
        self.watch.begin_series(question_count);
    }

    fn compute_odds(&self, rules: &Rules, plan: &Plan, question: &Question) -> Result<Odds, Error> {
        let odds = odds(rules, plan, question, self.watch)?;
        self.watch.complete_question();
        Ok(odds)
    }

    /// The indexes in `party` of the selected characters.
    fn select_characters(&self, party: &Party) -> Result<Vec<usize>, Error> {
        let named = self.character_name.as_deref().map(|name| party.find_character_index(name)).transpose()?;
        let is_selected = |index: &usize| {
            party.characters[*index].is_in_play() && named.is_none_or(|named_index| named_index == *index)
        };
        let indexes: Vec<usize> = (0..party.characters.len()).filter(is_selected).collect();
        match named {
            _ if !indexes.is_empty() => Ok(indexes),
            Some(named_index) => Err(error!(
                NotAllowed,
                "{character} is no longer in play",
                character = party.characters[named_index].name
            )),
            None => Err(error!(NotAllowed, "nobody is in play")),
        }
    }

    /// The odds of the measures that `quantities` need, for the selected characters.
    fn compute_measures(&self, rules: &Rules, plan: &Plan, quantities: &[Quantity]) -> Result<Odds, Error> {
        let (plan, indexes) = steps::restrict_plan(plan, self.select_characters(&plan.party)?);
        quantities.iter().try_for_each(|quantity| quantity.validate(rules, &plan.party))?;
        let measures =
            quantities.iter().flat_map(|quantity| quantity.list_measures(rules, &plan.party)).unique().collect();
        let mut odds =
            self.compute_odds(rules, &plan, &Question { measures, sample_times: Vec::new(), ..self.question.clone() })?;
        for party in odds.cases.iter_mut().map(|(_, party)| party).chain([&mut odds.characters]) {
            *party = indexes.iter().map(|index| party[*index].clone()).collect();
        }
        Ok(odds)
    }

    /// One estimate over all selected characters.
    fn compute_estimate(&self, rules: &Rules, plan: &Plan, quantity: &Quantity) -> Result<Estimate, Error> {
        let odds = self.compute_measures(rules, plan, std::slice::from_ref(quantity))?;
        quantity.estimate_for_party(rules, &odds).ok_or_else(|| {
            error!(UnknownName, "no selected character has the measure `{quantity}`", quantity = quantity)
        })
    }

    /// The name of the only selected character, or else `PARTY_LABEL`.
    fn describe_subject(&self, party: &Party) -> Result<String, Error> {
        Ok(match self.select_characters(party)?[..] {
            [index] => party.characters[index].name.clone(),
            _ => PARTY_LABEL.into(),
        })
    }
}
