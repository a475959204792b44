//! Finds the parameter value at which a measure just meets a target.
//!
//! An exponential search from the current value is followed by bisection. The measure is assumed to be monotonic.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use super::axis::{self, Range};
use super::sweep::format_heading;
use super::{
    Axis, Chart, Estimate, Lab, Parameter, ParameterType, ParameterValue, Point, Quantity, Report, Setup, Sweep, Unit,
};
use crate::time::{DAY, HOUR, MAX_DURATION, MINUTE};
use crate::{Error, error};

/// Exact estimates that differ by less than this are treated as equal.
pub(super) const TOLERANCE: f64 = 1e-9;
/// By default, a duration is searched up to this multiple of its current value, and a number this far each way.
const DEFAULT_SEARCH_EXTENT: i64 = 100;

/// What a figure should be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// This or less.
    AtMost(f64),
    /// This or more.
    AtLeast(f64),
}

/// What a search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// The value meets the target, and the one below it does not.
    OrMore,
    /// The value meets the target, and the one above it does not.
    OrLess,
    /// Every value tried meets it.
    Always,
    /// No value tried does.
    Never,
}

/// The outcome of a search.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Tuning {
    /// The requested target.
    pub target: Target,
    /// Whether any value meets it.
    pub verdict: Verdict,
    /// The value that just meets it, if there is one.
    pub found: Option<Point>,
    /// Whether a simulated figure that the verdict rests on has the target inside its interval.
    pub within_error: bool,
    /// Every value tried, lowest first.
    pub tried: Sweep,
}

/// Parses `10%`, `1 in 10`, `1/10` or `0.1`.
pub fn parse_amount(text: &str) -> Result<f64, Error> {
    let fraction = text.split_once(" in ").or(text.split_once('/'));
    let (numerator, denominator) =
        fraction.or(text.trim().strip_suffix('%').map(|numerator| (numerator, "100"))).unwrap_or((text, "1"));
    let parse_number = |part: &str| part.trim().parse::<f64>().ok();
    let amount = parse_number(numerator)
        .zip(parse_number(denominator))
        .map(|(numerator, denominator)| numerator / denominator)
        .filter(|value| value.is_finite());
    amount
        .ok_or_else(|| error!(InvalidInput, "`{value}` is not an amount such as 10%, \"1 in 10\" or 0.1", value = text))
}

impl Target {
    /// The threshold value.
    pub fn threshold(self) -> f64 {
        let (Self::AtMost(threshold) | Self::AtLeast(threshold)) = self;
        threshold
    }

    /// Whether `estimate` meets it.
    pub fn is_met(self, estimate: &Estimate) -> bool {
        match self {
            Self::AtMost(threshold) => estimate.value <= threshold * (1.0 + TOLERANCE.copysign(threshold)),
            Self::AtLeast(threshold) => estimate.value >= threshold * (1.0 - TOLERANCE.copysign(threshold)),
        }
    }

    /// Formats it as in `at most 10.0%`.
    pub fn format_with_unit(self, unit: Unit) -> String {
        format!(
            "at {} {}",
            if matches!(self, Self::AtMost(_)) { "most" } else { "least" },
            unit.format_value(self.threshold())
        )
    }
}

/// The state of the search in one direction. Positions are multiples of the step, counted from zero.
struct SearchDirection {
    position: i64,
    limit: i64,
    stride: i64,
}

impl Lab<'_> {
    /// Finds the value that just meets `target`. `parameter_spec` is a name, optionally with a range such as
    /// `test_interval=1 turn..1 hour by 1 turn`.
    pub fn tune(
        &self,
        setup: &Setup,
        parameter_spec: &str,
        quantity: &Quantity,
        target: Target,
    ) -> Result<Tuning, Error> {
        let (name, range_text) =
            parameter_spec.split_once('=').map_or((parameter_spec, None), |(name, range)| (name, Some(range)));
        let (parameter, party) = (setup.find_parameter(name)?, setup.build_plan()?.party);
        quantity.validate(&setup.rules, &party)?;
        let unit = quantity.get_unit(&setup.rules, &party);
        if unit == Unit::Chance && !(0.0..=1.0).contains(&target.threshold()) {
            return Err(error!(
                InvalidInput,
                "`{quantity}` is a chance, so its target is from 0 to 100%, as in 10%",
                quantity = quantity
            ));
        }
        let (low, high, step, current) = compute_search_bounds(setup, &parameter, range_text)?;
        let value_at = |index: i64| ParameterValue::from_number(&parameter, (index * step).clamp(low, high));
        let build_plan_at = |index: i64| setup.build_plan_with_values(&[(&parameter, &value_at(index).value)]);
        let (first, last) = (low.div_euclid(step), -(-high).div_euclid(step));
        self.begin_series(2 * (last - first + 1).ilog2() as usize);

        let start = (current / step).clamp(first, last);
        let (rules, plan) = build_plan_at(start)?;
        let mut estimates = BTreeMap::from([(start, self.compute_estimate(&rules, &plan, quantity)?)]);
        let is_met_at_start = target.is_met(&estimates[&start]);
        let stride = if parameter.takes == ParameterType::Duration { (start / 2).max(1) } else { 4 };
        let mut directions = [last, first].map(|limit| SearchDirection { position: start, limit, stride });
        let mut crossing = None;
        while crossing.is_none() && directions.iter().any(|direction| direction.position != direction.limit) {
            for direction in directions.iter_mut().filter(|direction| direction.position != direction.limit) {
                let next = direction.position
                    + (direction.limit - direction.position).clamp(-direction.stride, direction.stride);
                let Ok((rules, plan)) = build_plan_at(next) else {
                    // The rules reject this value, so the valid range is narrower than the declared one.
                    let gap = next - direction.position;
                    (direction.limit, direction.stride) = (next - gap.signum(), (gap.abs() / 2).max(1));
                    continue;
                };
                let (previous, estimate) =
                    (estimates[&direction.position], self.compute_estimate(&rules, &plan, quantity)?);
                estimates.insert(next, estimate);
                if target.is_met(&estimate) != is_met_at_start {
                    crossing = Some((direction.position, next));
                    break;
                }
                let has_risen = estimate.low() > previous.high() + TOLERANCE;
                let has_fallen = estimate.high() < previous.low() - TOLERANCE;
                let is_diverging = if previous.value > target.threshold() { has_risen } else { has_fallen };
                // An explicit range is searched to its bounds.
                let limit = if is_diverging && range_text.is_none() { next } else { direction.limit };
                *direction = SearchDirection { position: next, limit, stride: direction.stride * 2 };
            }
        }
        while let Some((near, far)) = crossing.filter(|(near, far)| near.abs_diff(*far) > 1) {
            let middle = near.midpoint(far);
            let (rules, plan) = build_plan_at(middle)?;
            let estimate = self.compute_estimate(&rules, &plan, quantity)?;
            crossing = Some(if target.is_met(&estimate) == is_met_at_start { (middle, far) } else { (near, middle) });
            estimates.insert(middle, estimate);
        }

        let point = |index: &i64| Point { at: vec![value_at(*index).value], figure: estimates[index] };
        let boundary = crossing.map(|(near, far)| if is_met_at_start { (near, far) } else { (far, near) });
        let verdict = match boundary {
            Some((meets, fails)) if meets > fails => Verdict::OrMore,
            Some(_) => Verdict::OrLess,
            None if is_met_at_start => Verdict::Always,
            None => Verdict::Never,
        };
        let is_decisive = |index: &i64| boundary.is_none_or(|(meets, fails)| [meets, fails].contains(index));
        let contains_target = |(low, high): (f64, f64)| (low..=high).contains(&target.threshold());
        let within_error = estimates
            .iter()
            .any(|(index, estimate)| is_decisive(index) && estimate.interval.is_some_and(contains_target));
        let (values, points) = estimates.keys().map(|index| (value_at(*index), point(index))).unzip();
        let (found, axes) = (boundary.map(|(meets, _)| point(&meets)), vec![Axis { knob: parameter.clone(), values }]);
        let tried = Sweep { measure: quantity.to_string(), unit, about: self.describe_subject(&party)?, axes, points };
        Ok(Tuning { target, verdict, found, within_error, tried })
    }
}

/// The minimum and maximum values to try, the step between values, and the starting value.
fn compute_search_bounds(
    setup: &Setup,
    parameter: &Parameter,
    range_text: Option<&str>,
) -> Result<(i64, i64, i64, i64), Error> {
    let is_duration = parameter.takes == ParameterType::Duration;
    if !is_duration && parameter.takes != ParameterType::Number {
        return Err(error!(
            InvalidInput,
            "only a number or a duration can be tuned, and `{option}` is neither",
            option = parameter.name
        )
        .with_hint(format!("Sweep `{}` instead", parameter.name)));
    }
    let current =
        parameter.now.as_ref().and_then(|current| axis::parse_number(setup, parameter, &current.to_string()).ok());
    let current = current.unwrap_or(if is_duration {
        HOUR
    } else {
        parameter.min.unwrap_or(0).midpoint(parameter.max.unwrap_or(0))
    });
    let extent = if is_duration {
        current.max(MINUTE) * (DEFAULT_SEARCH_EXTENT - 1)
    } else {
        DEFAULT_SEARCH_EXTENT.max(current.abs())
    };
    let Range { low, high, step } = match range_text {
        Some(range) => axis::parse_range(setup, parameter, range)?,
        None => Range {
            low: if is_duration {
                parameter.min.unwrap_or(0)
            } else {
                parameter.min.unwrap_or(i64::MIN).max(current - extent)
            },
            high: parameter.max.unwrap_or(MAX_DURATION).min(current + extent),
            step: None,
        },
    };
    let scale = if range_text.is_some() { high } else { current };
    let units = [(30 * DAY, DAY), (2 * DAY, HOUR), (MINUTE, MINUTE)];
    let step = step.or(units.into_iter().find(|(from, _)| is_duration && scale >= *from).map(|(_, unit)| unit));
    let step = step.unwrap_or(1);
    // A duration below one step would not be a round number.
    let low = if is_duration && range_text.is_none() { low.max(step) } else { low };
    Ok((low.min(high), high, step, current))
}

impl Tuning {
    /// The result as a sentence.
    pub fn format_summary(&self) -> String {
        let Sweep { measure, unit, axes, points, .. } = &self.tried;
        let (name, target_text) = (&axes[0].knob.name, format!("{measure} {}", self.target.format_with_unit(*unit)));
        let (low, high) = (&points[0].at[0], &points[points.len() - 1].at[0]);
        let distance = |point: &&Point| (point.figure.value - self.target.threshold()).abs();
        let nearest = self.found.as_ref().or(points.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))));
        let (value, estimate) = nearest
            .map(|point| (point.at.iter().join(""), point.figure.format_with_interval(*unit)))
            .unwrap_or_default();
        match self.verdict {
            Verdict::OrMore => {
                format!("For {target_text}, `{name}` should be {value} or more. There it is {estimate}.")
            }
            Verdict::OrLess => {
                format!("For {target_text}, `{name}` should be {value} or less. There it is {estimate}.")
            }
            Verdict::Always => format!("Every {name} tried, from {low} to {high}, gives {target_text}."),
            Verdict::Never => {
                format!(
                    "No {name} tried, from {low} to {high}, gives {target_text}. The nearest is {estimate}, at {value}."
                )
            }
        }
    }
}

impl Report for Tuning {
    fn to_chart(&self) -> Chart {
        let Sweep { measure, unit, about, .. } = &self.tried;
        let title = format!("{} {}", format_heading(*unit, measure, about), self.target.format_with_unit(*unit));
        Chart { title, level: Some(self.target.threshold()), ..self.tried.to_chart() }
    }

    fn to_rows(&self) -> Vec<Vec<String>> {
        let marks = self.tried.points.iter().map(|point| match &self.found {
            Some(found) if found.at == point.at => "just",
            _ if self.target.is_met(&point.figure) => "yes",
            _ => "no",
        });
        let marked = self.tried.to_rows().into_iter().zip(["meets"].into_iter().chain(marks));
        marked.map(|(row, mark)| [row, vec![mark.into()]].concat()).collect()
    }
}
