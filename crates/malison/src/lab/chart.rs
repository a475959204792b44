//! The data of a chart, before rendering.

use serde::Serialize;

use super::{Estimate, Unit};
use crate::time::{DAY, HOUR, MINUTE};

/// Lines over numbers or times, or bars beside names.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Chart {
    /// What it shows.
    pub title: String,
    /// The label of the x-axis.
    pub along: String,
    /// The type of the x values.
    pub scale: Scale,
    /// The unit of the estimates.
    pub unit: Unit,
    /// Its lines, or its colours of bar.
    pub series: Vec<Series>,
    /// Whether a line keeps its height until its next point.
    pub stepped: bool,
    /// A y value to mark, such as a target.
    pub level: Option<f64>,
}

/// The type of a chart's x values.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// Plain numbers.
    Number,
    /// Seconds.
    Time,
    /// Indexes into these names, from 0.
    Names(Vec<String>),
}

/// One line, or one colour of bar.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Series {
    /// Its name in the legend.
    pub name: String,
    /// The index of its colour.
    pub hue: usize,
    /// Which pattern of dashes it has, for those who cannot tell the colours apart. 0 is none.
    pub dash: usize,
    /// Its estimates by x value, in ascending order of x.
    pub points: Vec<(i64, Estimate)>,
}

impl Series {
    /// A series with the colour and the dash pattern at `index`.
    pub fn new(name: &str, index: usize, points: impl IntoIterator<Item = (i64, Estimate)>) -> Self {
        let mut points: Vec<_> = points.into_iter().collect();
        points.sort_by_key(|(x, _)| *x);
        Self { name: name.into(), hue: index, dash: index, points }
    }
}

impl Chart {
    /// A chart with straight lines and no level.
    pub fn new(title: String, (x_label, scale): (&str, Scale), unit: Unit, series: Vec<Series>) -> Self {
        Self { title, along: x_label.into(), scale, unit, series, stepped: false, level: None }
    }

    /// Every point.
    pub fn iter_points(&self) -> impl Iterator<Item = &(i64, Estimate)> {
        self.series.iter().flat_map(|series| &series.points)
    }

    /// Describes the method and the trial count of its estimates.
    pub fn describe_method(&self) -> String {
        Estimate::describe_method(self.iter_points().map(|(_, estimate)| estimate))
    }
}

/// The smallest round step that covers `range_length` in at most `interval_count` intervals.
pub(super) fn compute_round_step(range_length: i64, interval_count: i64, is_duration: bool) -> i64 {
    let time_steps = [(1, [1, 2, 5, 10, 20, 30]), (MINUTE, [1, 2, 5, 10, 20, 30]), (HOUR, [1, 2, 3, 4, 6, 12])];
    let sub_day_steps =
        time_steps.into_iter().filter(|_| is_duration).flat_map(|(unit, counts)| counts.map(|count| count * unit));
    let unit = if is_duration { DAY } else { 1 };
    let decimal_steps = (0..13).flat_map(|power| [1, 2, 5].map(|count| count * 10_i64.pow(power) * unit));
    sub_day_steps
        .chain(decimal_steps)
        .find(|step| step.saturating_mul(interval_count) >= range_length)
        .unwrap_or(range_length)
}
