//! The lab's questions.

use itertools::Itertools;
use malison::Error;
use malison::lab::{Case, Chart, Comparison, Lab, Quantity, Report, Sweep, Timeline, Tuning};
use schemars::JsonSchema;
use serde::Serialize;

use super::budget::Budget;
use super::job::{OddsContext, OddsJob};
use super::request::{DEFAULT_RISK, LabQuestion, LabRequest};

/// The answer to a lab question, with what it is for.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "{T}Report")]
pub struct LabReport<T = LabResult> {
    /// The rules, before any case or parameter changes them.
    pub rules: String,
    /// When it is for.
    #[serde(flatten)]
    pub context: OddsContext,
    /// The answer.
    #[serde(flatten)]
    pub result: T,
}

/// The answer to each question.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum LabResult {
    /// To `Timeline`.
    Timeline(Timeline),
    /// To `Party` and `Compare`.
    Comparison(Comparison),
    /// To `Sweep`.
    Sweep(Sweep),
    /// To `Tune`.
    Tuning(Box<Tuning>),
}

impl LabReport {
    /// The answer as a chart.
    pub fn build_chart(&self) -> Chart {
        match &self.result {
            LabResult::Timeline(report) => report.to_chart(),
            LabResult::Comparison(report) => report.to_chart(),
            LabResult::Sweep(report) => report.to_chart(),
            LabResult::Tuning(report) => report.to_chart(),
        }
    }

    /// The answer as CSV, with the rules in the last column.
    pub fn format_csv(&self) -> String {
        let rows = match &self.result {
            LabResult::Timeline(report) => report.to_rows(),
            LabResult::Comparison(report) => report.to_rows(),
            LabResult::Sweep(report) => report.to_rows(),
            LabResult::Tuning(report) => report.to_rows(),
        };
        let last_column = ["rules"].into_iter().chain(std::iter::repeat(self.rules.as_str()));
        rows.iter()
            .zip(last_column)
            .map(|(row, last)| malison_files::format_csv_line(row.iter().map(String::as_str).chain([last])))
            .collect()
    }
}

impl OddsJob {
    /// Answers a lab question.
    pub fn run_lab(&self, request: &LabRequest) -> Result<LabReport, Error> {
        let setup = self.load_setup()?;
        let (rules, plan) = (setup.rules(), setup.build_plan()?);
        let has_many_points = matches!(request.question, LabQuestion::Sweep { .. } | LabQuestion::Tune { .. });
        let question = request.solver.build_question(if has_many_points { Budget::Reduced } else { Budget::Full });
        let lab = Lab::new(question, &self.watch).with_character(request.character.clone());
        let parse_axes =
            |axes: &[String]| axes.iter().map(|text| setup.parse_axis(text)).collect::<Result<Vec<_>, _>>();
        let or_default =
            |measure: &Option<Quantity>| measure.clone().unwrap_or_else(|| Quantity::list_defaults().remove(0));
        let result = match &request.question {
            LabQuestion::Timeline { risk } => {
                LabResult::Timeline(lab.timeline(rules, &plan, risk.unwrap_or(DEFAULT_RISK))?)
            }
            LabQuestion::Party { measures } => LabResult::Comparison(lab.compare_characters(rules, &plan, measures)?),
            LabQuestion::Compare { measures, cases, axes } => {
                let mut cases: Vec<_> = cases.iter().map(|text| self.parse_case(text)).try_collect()?;
                cases.splice(..0, (!cases.is_empty()).then(Case::as_written));
                cases.extend(parse_axes(axes)?.iter().flat_map(Case::list_from_axis));
                LabResult::Comparison(lab.compare_cases(&setup, &cases, measures)?)
            }
            LabQuestion::Sweep { measure, axes } => {
                LabResult::Sweep(lab.sweep(&setup, &parse_axes(axes)?, &or_default(measure))?)
            }
            LabQuestion::Tune { measure, parameter, target } => {
                LabResult::Tuning(lab.tune(&setup, parameter, &or_default(measure), *target)?.into())
            }
        };
        let mut context = self.build_context(&setup, &plan);
        if plan.get_max_duration() > 0
            && !matches!(request.question, LabQuestion::Timeline { .. } | LabQuestion::Party { .. })
        {
            context.horizon += " (unless the time is varied)";
        }
        Ok(LabReport { rules: rules.describe(), context, result })
    }
}
