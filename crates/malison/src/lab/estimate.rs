//! A probability or a mean, with its confidence interval.

use serde::Serialize;

use crate::odds::{Distribution, Method, MethodUsed};

/// A chance or a mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub struct Estimate {
    /// The number.
    pub value: f64,
    /// `Exact` or `Simulate`.
    pub method: Method,
    /// How many trials, if it was simulated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<u64>,
    /// Its 95% interval, if it was simulated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interval: Option<(f64, f64)>,
}

/// What sort of number a figure is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// From 0 to 1.
    Chance,
    /// A measure's mean.
    Mean,
}

/// Formats `probability` as a percentage, without rounding an uncertain value to 0% or 100%.
pub fn format_percent(probability: f64) -> String {
    match probability * 100.0 {
        ..=0.0 => "0%".into(),
        ..0.001 => "<0.001%".into(),
        percent @ ..0.1 => format!("{percent:.3}%"),
        percent @ ..99.95 => format!("{percent:.1}%"),
        ..99.999_999_9 => ">99.9%".into(),
        _ => "100%".into(),
    }
}

impl Unit {
    /// Formats `value` in this unit for display.
    pub fn format_value(self, value: f64) -> String {
        match self {
            Self::Chance => format_percent(value),
            Self::Mean => format!("{value:.2}"),
        }
    }
}

impl Estimate {
    /// The column names for [`Estimate::format_row`].
    pub(super) const COLUMN_NAMES: [&str; 5] = ["value", "method", "trials", "low", "high"];

    pub(super) fn from_probability(basis: MethodUsed, chance: f64) -> Self {
        let probability = chance.clamp(0.0, 1.0) + 0.0; // An empty sum is −0.
        let (method, trials) = match basis {
            MethodUsed::Exact { .. } => (Method::Exact, None),
            MethodUsed::Simulate { trials, .. } => (Method::Simulate, Some(trials)),
        };
        Self { value: probability, method, trials, interval: basis.compute_confidence_interval(probability) }
    }

    pub(super) fn from_mean(basis: MethodUsed, distribution: &Distribution) -> Self {
        let (value, template) = (distribution.mean(), Self::from_probability(basis, 0.0));
        let variance: f64 =
            distribution.outcomes.iter().map(|outcome| (outcome.value as f64 - value).powi(2) * outcome.chance).sum();
        let half_width = template.trials.map(|trials| 1.96 * (variance / (trials - 1).max(1) as f64).sqrt());
        Self { value, interval: half_width.map(|half_width| (value - half_width, value + half_width)), ..template }
    }

    /// The probability of any of several independent events, or the mean of several means.
    ///
    /// Characters are simulated from one seed, so their errors may be correlated. The interval bounds are therefore
    /// combined directly, which is conservative.
    pub(super) fn combine(unit: Unit, estimates: &[Self]) -> Option<Self> {
        let combine_by = |get_value: fn(&Self) -> f64| match unit {
            Unit::Chance => {
                estimates.iter().map(get_value).fold(0.0, |union, probability| union + (1.0 - union) * probability)
            }
            Unit::Mean => estimates.iter().map(get_value).sum::<f64>() / estimates.len() as f64,
        };
        let least_precise = estimates.iter().min_by_key(|estimate| estimate.trials.unwrap_or(u64::MAX))?;
        let interval = least_precise.interval.map(|_| (combine_by(Self::low), combine_by(Self::high)));
        Some(Self { value: combine_by(|estimate| estimate.value), interval, ..*least_precise })
    }

    /// The lower bound of its interval, or the value if it is exact.
    pub fn low(&self) -> f64 {
        self.interval.map_or(self.value, |(low, _)| low)
    }

    /// The upper bound of its interval, or the value if it is exact.
    pub fn high(&self) -> f64 {
        self.interval.map_or(self.value, |(_, high)| high)
    }

    /// Formats the value for display, with any interval in parentheses.
    pub fn format_with_interval(&self, unit: Unit) -> String {
        let interval =
            self.interval.map(|(low, high)| format!(" ({} to {})", unit.format_value(low), unit.format_value(high)));
        unit.format_value(self.value) + &interval.unwrap_or_default()
    }

    /// Describes the method and the trial count of `estimates`.
    pub fn describe_method<'a>(estimates: impl IntoIterator<Item = &'a Self>) -> String {
        let trials: Vec<Option<u64>> = estimates.into_iter().map(|estimate| estimate.trials).collect();
        let Some(min_trials) = trials.iter().flatten().min() else { return "Exact".into() };
        let suffix = if trials.iter().flatten().all(|trials| trials == min_trials) { "" } else { " or more" };
        match trials.contains(&None) {
            true => format!("Exact, or simulated ({min_trials} trials{suffix}) where there is a 95% interval"),
            false => format!("Simulated, {min_trials} trials{suffix}, with 95% intervals"),
        }
    }

    /// A spreadsheet row: `leading_cells`, which identify the estimate, and then its columns.
    pub(super) fn format_row(&self, leading_cells: impl IntoIterator<Item = String>) -> Vec<String> {
        // Further digits are below the solver's precision, and would differ between processors.
        let number = |number: f64| ((number * 1e10).round() / 1e10).to_string();
        let (low, high) = self.interval.map(|(low, high)| (number(low), number(high))).unwrap_or_default();
        let method = if self.trials.is_some() { "simulate" } else { "exact" };
        let trials = self.trials.map(|trials| trials.to_string()).unwrap_or_default();
        leading_cells.into_iter().chain([number(self.value), method.into(), trials, low, high]).collect()
    }

    /// The header row of a spreadsheet.
    pub(super) fn format_header<'a>(leading_cells: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        leading_cells.into_iter().chain(Self::COLUMN_NAMES).map(String::from).collect()
    }
}
