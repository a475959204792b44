//! The values that a parameter takes in a sweep.

use serde::Serialize;

use super::chart::compute_round_step;
use super::{Parameter, ParameterType, Setup};
use crate::pack::Value;
use crate::time::{DAY, HOUR, MINUTE, format_duration};
use crate::{Error, error};

/// The maximum number of points in a sweep.
pub const MAX_POINTS: usize = 400;

/// The maximum number of intervals that a range with no step is divided into.
const MAX_DEFAULT_INTERVALS: i64 = 12;

/// A parameter, and the values to try.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Axis {
    /// What is varied.
    #[serde(flatten)]
    pub knob: Parameter,
    /// Its values, in order.
    pub values: Vec<ParameterValue>,
}

/// One value of a parameter.
#[derive(Clone, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct ParameterValue {
    /// As a scenario would have it.
    pub value: Value,
    /// As a number or in seconds, if it is either.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub number: Option<i64>,
}

/// `LOW..HIGH by STEP`.
pub(super) struct Range {
    pub low: i64,
    pub high: i64,
    pub step: Option<i64>,
}

impl ParameterValue {
    pub(super) fn from_number(parameter: &Parameter, number: i64) -> Self {
        let value = match parameter.takes {
            ParameterType::Duration => {
                // `format_duration` keeps at most two units, and would drop the rest.
                let parts = [number / DAY * DAY, number % DAY / HOUR * HOUR, number % HOUR / MINUTE * MINUTE];
                let parts = parts.into_iter().chain([number % MINUTE]).filter(|part| *part > 0);
                let text = parts.map(format_duration).reduce(|a, b| format!("{a} {b}"));
                Value::Text(text.unwrap_or_else(|| "0 seconds".into()))
            }
            _ => Value::Number(number),
        };
        Self { value, number: Some(number) }
    }
}

/// Parses a number, or a duration in the scenario's units.
pub(super) fn parse_number(setup: &Setup, parameter: &Parameter, text: &str) -> Result<i64, Error> {
    match parameter.takes {
        ParameterType::Duration => setup.rules.parse_fixed_duration(text, setup.build_plan()?.party.iter_games()),
        ParameterType::Number => match text.trim().parse::<i32>() {
            Ok(number) => Ok(number.into()),
            Err(_) => {
                Err(error!(InvalidInput, "`{value}` is not a whole number of up to nine digits", value = text.trim()))
            }
        },
        _ => Err(error!(
            InvalidInput,
            "`{option}` is neither a number nor a duration, so it has no range",
            option = parameter.name
        )),
    }
}

pub(super) fn parse_range(setup: &Setup, parameter: &Parameter, text: &str) -> Result<Range, Error> {
    let (bounds, step) = text.split_once(" by ").map_or((text, None), |(bounds, step)| (bounds, Some(step)));
    let (low, high) = bounds
        .split_once("..")
        .ok_or_else(|| error!(InvalidInput, "`{value}` is not a range such as 30..70", value = text))?;
    let parse_bound = |part: &str| parse_number(setup, parameter, &append_unit(parameter, part, high));
    let range = Range { low: parse_bound(low)?, high: parse_bound(high)?, step: step.map(parse_bound).transpose()? };
    if range.low > range.high || range.step.is_some_and(|step| step < 1) {
        return Err(error!(InvalidInput, "`{value}` should go from low to high, by a step above 0", value = text));
    }
    Ok(range)
}

/// In `1..10 turns` and `1,2,5 days`, a bare number has the unit of the last.
fn append_unit(parameter: &Parameter, part: &str, last: &str) -> String {
    match last.split(|c: char| !c.is_alphabetic()).rfind(|non_numeric| !non_numeric.is_empty()) {
        Some(unit) if parameter.takes == ParameterType::Duration && part.trim().parse::<f64>().is_ok() => {
            format!("{} {unit}", part.trim())
        }
        _ => part.trim().into(),
    }
}

fn parse_axis(setup: &Setup, text: &str) -> Result<Axis, Error> {
    let (name, values_text) = text.split_once('=').unwrap_or((text, ""));
    let parameter = setup.find_parameter(name)?;
    let parts: Vec<&str> = values_text.split(',').map(str::trim).filter(|part| !part.is_empty()).collect();
    if parts.len() > MAX_POINTS {
        return Err(build_value_limit_error(&parameter));
    }
    let non_numeric = |value: Value| ParameterValue { value, number: None };
    let values = match (&parts[..], &parameter.takes, parameter.min.zip(parameter.max)) {
        ([], ParameterType::Flag, _) => vec![non_numeric(false.into()), non_numeric(true.into())],
        ([], ParameterType::Choice(choices), _) => {
            choices.iter().map(|choice| non_numeric(choice.as_str().into())).collect()
        }
        ([], ParameterType::Number, Some((low, high))) => expand_range(&parameter, Range { low, high, step: None })?,
        ([], parameter_type, _) => {
            let example = if *parameter_type == ParameterType::Duration { "1..10 hours" } else { "1..10" };
            return Err(error!(InvalidInput, "`{option}` has no values", option = name)
                .with_hint(format!("Give it some values, as in \"{name}={example}\" or a list with commas")));
        }
        ([range_text], ..) if range_text.contains("..") => {
            expand_range(&parameter, parse_range(setup, &parameter, range_text)?)?
        }
        ([.., last], ..) => {
            let texts = parts.iter().map(|part| append_unit(&parameter, part, last));
            texts
                .map(|text| ParameterValue {
                    value: Value::from_input(&text),
                    number: parse_number(setup, &parameter, &text).ok(),
                })
                .collect()
        }
    };
    Ok(Axis { knob: parameter, values })
}

/// Both bounds of a range, and between them its steps or else round numbers.
fn expand_range(parameter: &Parameter, Range { low, high, step }: Range) -> Result<Vec<ParameterValue>, Error> {
    let is_duration = parameter.takes == ParameterType::Duration;
    // The default step is no finer than the bounds' unit: `1..3 hours` has no quarter hours.
    let unit = [DAY, HOUR, MINUTE].into_iter().find(|unit| is_duration && low % unit == 0 && high % unit == 0);
    let default_step = compute_round_step(high - low, MAX_DEFAULT_INTERVALS, is_duration).max(unit.unwrap_or(1));
    let (step, second) =
        step.map_or((default_step, (low.div_euclid(default_step) + 1) * default_step), |step| (step, low + step));
    if (high - low) / step >= MAX_POINTS as i64 {
        return Err(build_value_limit_error(parameter));
    }
    let numbers = [low].into_iter().chain((second..high).step_by(step as usize)).chain((high > low).then_some(high));
    Ok(numbers.map(|number| ParameterValue::from_number(parameter, number)).collect())
}

fn build_value_limit_error(parameter: &Parameter) -> Error {
    error!(LimitExceeded, "`{option}` may take {limit} values at most", option = parameter.name, limit = MAX_POINTS)
}

impl Setup {
    /// Parses an axis such as `ci=30..70 by 10`, `for=1..20 turns`, `species=human,dwarf` or `clothing`.
    pub fn parse_axis(&self, text: &str) -> Result<Axis, Error> {
        parse_axis(self, text)
    }
}
