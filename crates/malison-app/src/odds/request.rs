//! What an odds or lab request asks.

use malison::lab::{Quantity, Target};
use malison::pack::Options;
use malison::play::Step;

use super::budget::SolverOptions;
use crate::scenario::ScenarioRequest;

/// The risk that a timeline stays within, unless the request gives one.
pub const DEFAULT_RISK: f64 = 0.1;

/// What is to happen, and to whom.
#[derive(Clone, Debug)]
pub enum Subject {
    /// Steps for the campaign's party, under the campaign's rules.
    Party {
        /// The steps, in order.
        steps: Vec<Step>,
        /// How many times the first step is taken.
        repeat_count: usize,
        /// Starts from the party before this entry, and not from the present.
        before: Option<i64>,
    },
    /// A scenario, which has its own characters.
    Scenario(ScenarioRequest),
}

/// Changes to a subject's options and rules.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// New values, by the names that `lab names` lists.
    pub values: Options,
    /// More changes as text, such as `ci=40, pack=gentler`.
    pub text: String,
}

/// A request for the distribution of each measure at the end.
#[derive(Clone, Debug, Default)]
pub struct OddsRequest {
    /// The measures. By default they are each game's own, and for an action also what it puts at stake.
    pub measures: Vec<String>,
    /// Durations after the start at which to give the probability of each fate.
    pub sample_times: Vec<String>,
    /// How to compute it.
    pub solver: SolverOptions,
}

/// A request to the lab.
#[derive(Clone, Debug)]
pub struct LabRequest {
    /// The question.
    pub question: LabQuestion,
    /// The one character that it is about. Otherwise a probability is that of anyone in the party.
    pub character: Option<String>,
    /// How to compute it.
    pub solver: SolverOptions,
}

/// The lab's questions. Without measures, a question uses `mutated`, and `lost` too if it takes several.
#[derive(Clone, Debug)]
pub enum LabQuestion {
    /// The probability of a mutation and of each fate over time.
    Timeline {
        /// The risk for which to find the longest safe time.
        risk: Option<f64>,
    },
    /// Each character's odds, and anyone's.
    Party {
        /// What to compute.
        measures: Vec<Quantity>,
    },
    /// The same measures in several cases.
    Compare {
        /// What to compute.
        measures: Vec<Quantity>,
        /// Changes to compare with the subject as it is, such as `clothing, aura=2`.
        cases: Vec<String>,
        /// Parameters with a case for each value, such as `species=human,dwarf`.
        axes: Vec<String>,
    },
    /// One measure as one or two parameters vary.
    Sweep {
        /// What to compute.
        measure: Option<Quantity>,
        /// The parameters and their values, such as `ci=30..70 by 10`.
        axes: Vec<String>,
    },
    /// The value of a parameter at which a measure meets a target.
    Tune {
        /// What to compute.
        measure: Option<Quantity>,
        /// The parameter, with a range or without.
        parameter: String,
        /// The target.
        target: Target,
    },
}

impl Subject {
    /// One action for the party, followed by a wait if `wait` is given.
    pub fn from_action(step: Step, wait: Option<&str>, before: Option<i64>) -> Self {
        Self::Party { steps: [step].into_iter().chain(wait.map(Step::advance)).collect(), repeat_count: 1, before }
    }
}
