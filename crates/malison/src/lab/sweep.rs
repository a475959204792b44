//! Evaluates one measure while one or two parameters vary.

use itertools::Itertools;
use serde::Serialize;

use super::axis::MAX_POINTS;
use super::{Axis, Chart, Estimate, Lab, ParameterType, Quantity, Report, Scale, Series, Setup, Unit};
use crate::pack::Value;
use crate::{Error, error};

/// The maximum number of values on a sweep's second axis, each of which is a column and a line.
pub const MAX_SERIES: usize = 12;

/// A measure at every value of one parameter, or every pair of values of two.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Sweep {
    /// What was measured.
    pub measure: String,
    /// Whether that is a chance or a mean.
    pub unit: Unit,
    /// Whom it is about.
    pub about: String,
    /// What was varied.
    pub axes: Vec<Axis>,
    /// The figures, with the last axis changing fastest.
    pub points: Vec<Point>,
}

/// One figure of a sweep.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Point {
    /// The value on each axis.
    pub at: Vec<Value>,
    /// The measure there.
    #[serde(flatten)]
    pub figure: Estimate,
}

impl Lab<'_> {
    /// Evaluates `quantity` at each point of one or two `axes`.
    pub fn sweep(&self, setup: &Setup, axes: &[Axis], quantity: &Quantity) -> Result<Sweep, Error> {
        let point_count = axes.iter().map(|axis| axis.values.len()).fold(1, usize::saturating_mul);
        match axes {
            [] | [_, _, _, ..] => return Err(error!(InvalidInput, "a sweep varies one thing, or two")),
            _ if !(1..=MAX_POINTS).contains(&point_count) => {
                return Err(error!(
                    LimitExceeded,
                    "a sweep has from 1 to {limit} points, and this has {value}",
                    limit = MAX_POINTS,
                    value = point_count
                ));
            }
            [_, second] if second.values.len() > MAX_SERIES => {
                return Err(error!(
                    LimitExceeded,
                    "the second axis may take {limit} values at most",
                    limit = MAX_SERIES
                ));
            }
            [a, b] if a.knob.sets.iter().any(|set| b.knob.sets.contains(set)) => {
                return Err(error!(
                    InvalidInput,
                    "`{first}` and `{second}` vary the same thing",
                    first = a.knob.name,
                    second = b.knob.name
                ));
            }
            _ => self.begin_series(point_count),
        }
        let axis_values =
            axes.iter().map(|axis| axis.values.iter().map(|point_value| (&axis.knob, &point_value.value)));
        let points = axis_values.multi_cartesian_product().map(|changes| {
            let (rules, plan) = setup.build_plan_with_values(&changes)?;
            let at = changes.iter().map(|(_, value)| (*value).clone()).collect();
            Ok::<_, Error>(Point { at, figure: self.compute_estimate(&rules, &plan, quantity)? })
        });
        let party = setup.build_plan()?.party;
        Ok(Sweep {
            measure: quantity.to_string(),
            unit: quantity.get_unit(&setup.rules, &party),
            about: self.describe_subject(&party)?,
            axes: axes.to_vec(),
            points: points.try_collect()?,
        })
    }
}

impl Sweep {
    /// The name of each column: the second axis's values, or else the measure.
    pub fn list_column_names(&self) -> Vec<String> {
        let format_names =
            |axis: &Axis| axis.values.iter().map(|entry| format!("{} {}", axis.knob.name, entry.value)).collect();
        self.axes.get(1).map_or_else(|| vec![self.measure.clone()], format_names)
    }
}

impl Report for Sweep {
    fn to_chart(&self) -> Chart {
        let (x_axis, columns) = (&self.axes[0], self.list_column_names());
        let numbers: Option<Vec<i64>> = x_axis.values.iter().map(|point_value| point_value.number).collect();
        let scale = match (&numbers, &x_axis.knob.takes) {
            (Some(_), ParameterType::Duration) => Scale::Time,
            (Some(_), _) => Scale::Number,
            (None, _) => Scale::Names(x_axis.values.iter().map(|point_value| point_value.value.to_string()).collect()),
        };
        let numbers = numbers.unwrap_or_else(|| (0..x_axis.values.len() as i64).collect());
        let series = columns.iter().enumerate().map(|(column, name)| {
            let estimates = self.points.iter().skip(column).step_by(columns.len()).map(|point| point.figure);
            Series::new(name, column, numbers.iter().copied().zip(estimates))
        });
        let parameter_names = self.axes.iter().map(|axis| &axis.knob.name).join(" and ");
        let title = format!("{}, by {parameter_names}", format_heading(self.unit, &self.measure, &self.about));
        Chart::new(title, (&x_axis.knob.name, scale), self.unit, series.collect())
    }

    fn to_rows(&self) -> Vec<Vec<String>> {
        let header = Estimate::format_header(self.axes.iter().map(|axis| axis.knob.name.as_str()).chain(["measure"]));
        let rows = self.points.iter().map(|Point { at, figure }| {
            figure.format_row(at.iter().map(Value::to_string).chain([self.measure.clone()]))
        });
        [header].into_iter().chain(rows).collect()
    }
}

/// The start of a chart title, which names the measure and its subject.
pub(super) fn format_heading(unit: Unit, measure: &str, subject: &str) -> String {
    match (unit, subject) {
        (Unit::Chance, super::PARTY_LABEL) => format!("Anyone in {subject}: chance of {measure}"),
        (Unit::Chance, _) => format!("{subject}: chance of {measure}"),
        (Unit::Mean, _) => format!("Mean {measure} for {subject}"),
    }
}
